//! Another process's end of the socket. `None` means that no process owns the roaster.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use demitasse_roaster::policy::{Activity, not_confirmed};
use demitasse_roaster::{Roaster, Status};
use futures_util::stream::{self, BoxStream};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{Instant, sleep, timeout};

use super::messages::{Question, read_line, understand, write_with_version};
use super::platform::{connect, is_held};
use crate::roasting::pilot::{Offer, Step};

const WAIT_FOR_STATUS: Duration = Duration::from_millis(1500);
const WAIT_FOR_ARMING: Duration = Duration::from_secs(120);
const WAIT_FOR_HAND_OVER: Duration = Duration::from_secs(3);

pub async fn exchange(data: &Path, question: Question, wait: Duration) -> Option<Result<Json>> {
    let mut stream = connect(data).await?;
    let exchange = async {
        write_with_version(&mut stream, question).await?;
        read_line(&mut stream).await
    };
    Some(timeout(wait, exchange).await.unwrap_or_else(|_| Err(anyhow!("no reply in {wait:?}"))))
}

/// The first release takes a question that it does not know for a tool's call, which fails.
fn understand_owner<T: DeserializeOwned>(line: Json) -> Result<T> {
    ensure!(line["failed"] != true, "it is an older Demitasse; finish its roast and close it, then try again");
    understand(line)
}

/// The roaster's status, in whichever process holds it.
pub async fn status(roaster: &Roaster, data: &Path) -> Status {
    let line = match roaster.is_connected() {
        true => None,
        false if cfg!(unix) => exchange(data, Question { status: true, ..Question::default() }, WAIT_FOR_STATUS).await,
        false => is_held(data).then(|| Err(anyhow!("on this system only `serve --web` can show its roast"))),
    };
    line.map_or_else(|| Ok(roaster.status()), |line| understand_owner(line?)).unwrap_or_else(|error| {
        let warning = not_confirmed(&format!("The process that holds the roaster does not answer ({error:#})"));
        Status::unread(Activity::Unknown, Some(warning))
    })
}

/// What the owner made of a step of arming.
pub async fn arm(data: &Path, step: Step) -> Result<Option<Offer>> {
    ensure!(cfg!(unix), "the pilot cannot be armed on this system; set heat and fan by its advice instead");
    let line = exchange(data, Question { pilot: Some(step), ..Question::default() }, WAIT_FOR_ARMING).await;
    let line = line.context("no roast is under way for this data folder; start a session from your assistant first")?;
    understand_owner::<Result<_, String>>(line?)?.map_err(anyhow::Error::msg)
}

/// Returns once any owner has let go, or gives its reason for refusing.
pub async fn ask_to_hand_over(data: &Path) -> Result<(), String> {
    let question = Question { hand_over: true, ..Question::default() };
    let Some(line) = exchange(data, question, WAIT_FOR_HAND_OVER).await else { return Ok(()) };
    // An owner that agrees may exit before it has answered.
    if let Ok(line) = line {
        understand_owner::<Result<(), String>>(line)
            .unwrap_or_else(|error| Err(format!("Another Demitasse process holds the roaster: {error}.")))?;
    }
    let began = Instant::now();
    while is_held(data) && began.elapsed() < WAIT_FOR_HAND_OVER {
        sleep(Duration::from_millis(5)).await;
    }
    Ok(())
}

/// The changes of the owner's `Follower` until it lets go.
pub async fn follow(data: &Path) -> Option<BoxStream<'static, Json>> {
    let mut stream = connect(data).await?;
    write_with_version(&mut stream, Question { follow: true, ..Question::default() }).await.ok()?;
    let changes = stream::unfold(BufReader::new(stream).lines(), async |mut lines| {
        Some((understand(serde_json::from_str(&lines.next_line().await.ok()??).ok()?).ok()?, lines))
    });
    Some(Box::pin(changes))
}
