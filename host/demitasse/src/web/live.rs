//! What is happening now: the roaster and its roast, in whichever process has them, the espresso machine, and its drafts.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, Sender};
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::ReceiverStream;

use crate::roasting::follow::Follower;
use crate::roasting::owner;
use demitasse_contract::to_object;
use demitasse_machines::drafts::Drafts;
use demitasse_machines::{Machine, Outcome, detached};
use demitasse_roaster::Roaster;

const LOOK_FOR_OWNER: Duration = Duration::from_millis(500);
const BETWEEN_READINGS: Duration = Duration::from_millis(200);
const LOOK_FOR_DRAFTS: Duration = Duration::from_millis(500);
const LOOK_AT_ROASTER: Duration = Duration::from_millis(250);
const HEARTBEAT: Duration = Duration::from_millis(500);
const READINGS_FRESH_FOR: Duration = Duration::from_secs(2);
/// The pause after a failure doubles up to this.
const LONGEST_RETRY: Duration = Duration::from_secs(5);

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

/// The same message again and again, by which the page knows that it is still being spoken to.
pub fn heartbeat(message: Value) -> ReceiverStream<Value> {
    feed(async move |feed| -> Option<()> {
        loop {
            feed.send(message.clone()).await.ok()?;
            sleep(HEARTBEAT).await;
        }
    })
}

/// Looks again and again, and passes on what has changed.
fn changes<Looking>(pause: Duration, look: impl Fn() -> Looking + Send + 'static) -> ReceiverStream<Value>
where
    Looking: Future<Output = Value> + Send,
{
    feed(async move |feed| -> Option<()> {
        let mut sent = Value::Null;
        loop {
            let looking = look();
            let news = looking.await;
            if news != sent {
                feed.send(news.clone()).await.ok()?;
                sent = news;
            }
            sleep(pause).await;
        }
    })
}

/// The roaster's status, at each change.
pub fn roaster(roaster: Arc<Roaster>, data: PathBuf) -> ReceiverStream<Value> {
    changes(LOOK_AT_ROASTER, move || {
        let (roaster, data) = (roaster.clone(), data.clone());
        async move { json!(owner::status(&roaster, &data).await) }
    })
}

/// A [`Follower`]'s changes. `null` means that no roast is in sight: the next change begins from the start.
pub fn roast(roaster: Arc<Roaster>, data: PathBuf) -> ReceiverStream<Value> {
    feed(async move |feed| -> Option<()> {
        let (mut own, mut has_spoken) = (Follower::new(&roaster), false);
        loop {
            if !roaster.is_connected()
                && let Some(mut changes) = owner::follow(&data).await
            {
                while let Some(change) = changes.next().await {
                    feed.send(change).await.ok()?;
                }
                (own, has_spoken) = (Follower::new(&roaster), true);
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
pub fn machine(machine: Arc<Machine>) -> ReceiverStream<Value> {
    feed(async move |feed| -> Option<()> {
        let mut pause = BETWEEN_READINGS;
        loop {
            let mut next = pin!(next_readings(&machine));
            let outcome = match timeout(READINGS_FRESH_FOR, &mut next).await {
                Ok(outcome) => outcome,
                Err(_) => {
                    feed.send(json!({"error": "No fresh readings: the machine has sent none for 2 s."})).await.ok()?;
                    next.await
                }
            };
            pause = if outcome.is_ok() { BETWEEN_READINGS } else { LONGEST_RETRY.min(2 * pause) };
            feed.send(outcome.unwrap_or_else(|error| json!({"error": error.message()}))).await.ok()?;
            sleep(pause).await;
        }
    })
}

async fn next_readings(machine: &Machine) -> Outcome<Value> {
    let device = machine.device()?;
    let status = device.status_since(Instant::now()).await?;
    let mut readings = Value::from(to_object(&status.readings));
    readings["shot_running"] = status.shot_running.into();
    readings["simulated"] = device.link().describe().simulated.into();
    Ok(readings)
}

/// The waiting `drafts`, or `error`, at each change. Any process may make one.
pub fn drafts(drafts: Arc<Drafts>) -> ReceiverStream<Value> {
    changes(LOOK_FOR_DRAFTS, move || {
        let drafts = drafts.clone();
        async move {
            match detached(async move || drafts.waiting()).await {
                Ok(drafts) => json!({"drafts": drafts}),
                Err(error) => json!({"error": error.message()}),
            }
        }
    })
}
