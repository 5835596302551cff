//! Another process's end of the socket. Each function gives `None` if no process owns the roaster.

use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_util::stream::{self, BoxStream};
use rmcp::model::JsonObject;
use serde_json::Value as Json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;

use super::messages::{Question, Reply, read_line, understand, write_with_version};
use super::{SOCKET, check_private, folder};
use crate::host::Host;
use crate::roasting::native;
use crate::roasting::pilot::Step;
use crate::roasting::status::Status;
use crate::tools::Answer;

const ARMING_PATIENCE: Duration = Duration::from_secs(120);
const HANDING_OVER_PATIENCE: Duration = Duration::from_secs(3);

pub async fn ask(host: &Host, tool: &str, arguments: &JsonObject, patience: Duration) -> Option<Result<Answer>> {
    let question = Question { tool: tool.to_owned(), arguments: arguments.clone(), ..Question::default() };
    let read = |line| -> Result<Reply> {
        if native::cuts_heat(tool, arguments) { Ok(serde_json::from_value(line)?) } else { understand(line) }
    };
    Some(exchange(host, question, patience).await?.and_then(read).and_then(Reply::into_answer))
}

pub async fn status(host: &Host, patience: Duration) -> Option<Result<Status>> {
    Some(exchange(host, Question { status: true, ..Question::default() }, patience).await?.and_then(understand))
}

/// What the owner made of a step of arming.
pub async fn arm(host: &Host, step: Step) -> Option<Result<Json>> {
    let line = exchange(host, Question { pilot: Some(step), ..Question::default() }, ARMING_PATIENCE).await?;
    Some(line.and_then(understand::<Result<Json, String>>).and_then(|taken| taken.map_err(anyhow::Error::msg)))
}

/// The owner's reason, if it refuses. One that agrees may exit before it has answered.
pub async fn ask_to_hand_over(host: &Host) -> Option<Result<(), String>> {
    let line = exchange(host, Question { hand_over: true, ..Question::default() }, HANDING_OVER_PATIENCE).await?;
    Some(line.map_or(Ok(()), |line| {
        understand(line).unwrap_or_else(|error| Err(format!("Another Demitasse process holds the roaster: {error}.")))
    }))
}

/// The changes of the owner's `Follower` until it lets go.
pub async fn follow(host: &Host) -> Option<BoxStream<'static, Json>> {
    let mut stream = connect(host).await?;
    write_with_version(&mut stream, Question { follow: true, ..Question::default() }).await.ok()?;
    let changes = stream::unfold(BufReader::new(stream).lines(), async |mut lines| {
        Some((understand(serde_json::from_str(&lines.next_line().await.ok()??).ok()?).ok()?, lines))
    });
    Some(Box::pin(changes))
}

async fn exchange(host: &Host, question: Question, patience: Duration) -> Option<Result<Json>> {
    let mut stream = connect(host).await?;
    let exchange = async {
        write_with_version(&mut stream, question).await?;
        read_line(&mut stream).await
    };
    Some(tokio::time::timeout(patience, exchange).await.unwrap_or_else(|_| Err(anyhow!("no reply in {patience:?}"))))
}

async fn connect(host: &Host) -> Option<UnixStream> {
    let folder = folder(&host.settings.data).ok()?;
    check_private(&folder, &host.settings.data).ok()?;
    UnixStream::connect(folder.join(SOCKET)).await.ok()
}
