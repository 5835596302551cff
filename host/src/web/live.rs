//! What is happening now: the roast, in whichever process runs it, the espresso machine, and its drafts.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, Sender};
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::ReceiverStream;

use crate::host::Host;
use crate::machine;
use crate::pure::figures::to_object;
use crate::roasting::follow::Follower;
use crate::roasting::owner;

const LOOK_FOR_OWNER: Duration = Duration::from_millis(500);
const BETWEEN_READINGS: Duration = Duration::from_millis(200);
const LOOK_FOR_DRAFTS: Duration = Duration::from_millis(500);
const RETRY_MACHINE: Duration = Duration::from_secs(10);

/// Runs `produce` for as long as somebody listens.
fn feed<Producing>(produce: impl FnOnce(Sender<Value>) -> Producing) -> ReceiverStream<Value>
where
    Producing: Future<Output: Send> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(16);
    let producing = produce(sender.clone());
    tokio::spawn(async move {
        tokio::select! {
            _ = producing => {}
            () = sender.closed() => {}
        }
    });
    receiver.into()
}

/// A [`Follower`]'s changes. `null` means that no roast is in sight: the next change begins from the start.
pub fn roast(host: &Arc<Host>) -> ReceiverStream<Value> {
    let host = host.clone();
    feed(async move |feed| -> Option<()> {
        let (mut own, mut has_spoken) = (Follower::new(&host), false);
        loop {
            if !host.roasting.is_owner()
                && let Some(mut changes) = owner::follow(&host).await
            {
                while let Some(change) = changes.next().await {
                    feed.send(change).await.ok()?;
                }
                (own, has_spoken) = (Follower::new(&host), true);
                feed.send(Value::Null).await.ok()?;
            }
            let change = timeout(LOOK_FOR_OWNER, own.next()).await;
            if change.is_ok() || !has_spoken {
                feed.send(change.unwrap_or_default()).await.ok()?;
            }
            has_spoken = true;
        }
    })
}

/// The machine's readings, or `error`.
pub fn machine(host: &Arc<Host>) -> ReceiverStream<Value> {
    let host = host.clone();
    feed(async move |feed| -> Option<()> {
        loop {
            let (message, pause) = match next_readings(&host).await {
                Ok(readings) => (readings, BETWEEN_READINGS),
                Err(error) => (json!({"error": error.message()}), RETRY_MACHINE),
            };
            feed.send(message).await.ok()?;
            sleep(pause).await;
        }
    })
}

async fn next_readings(host: &Host) -> machine::Outcome<Value> {
    let device = machine::device(host)?;
    device.refresh_status().await?;
    let status = device.status().await?;
    let mut readings = Value::from(to_object(&status.readings));
    readings["shot_running"] = status.shot_running.into();
    readings["simulated"] = device.describe().simulated.into();
    Ok(readings)
}

/// The waiting `drafts`, or `error`, at each change. Any process may make one.
pub fn drafts(host: &Arc<Host>) -> ReceiverStream<Value> {
    let host = host.clone();
    feed(async move |feed| -> Option<()> {
        let mut sent = Value::Null;
        loop {
            let news = match machine::detached(&host, async |host| machine::drafts::waiting(host)).await.ok()? {
                Ok(drafts) => json!({"drafts": drafts}),
                Err(error) => json!({"error": error.message()}),
            };
            if news != sent {
                feed.send(news.clone()).await.ok()?;
                sent = news;
            }
            sleep(LOOK_FOR_DRAFTS).await;
        }
    })
}
