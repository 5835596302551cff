//! The owner's end of the socket.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value as Json;
use tokio::net::UnixStream;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::messages::{Question, Reply, read_line, understand, write_line, write_with_version};
use crate::host::Host;
use crate::roasting::follow::Follower;
use crate::roasting::status::Status;
use crate::roasting::{Caller, FROM_ANOTHER_PROCESS, Request, native, post};
use crate::sandbox::Call;
use crate::tools::{self, Answer};
use demitasse_contract::roast_sessions::RoasterError;

pub async fn answer(host: Arc<Host>, mut stream: UnixStream, let_go: CancellationToken) -> Result<()> {
    let question = match question(read_line(&mut stream).await?) {
        Ok(question) => question,
        Err(error) => {
            let refusal = Answer::plain_failure(format!("The roaster's owner cannot answer: {error:#}."));
            return write_with_version(&mut stream, Reply::from(refusal)).await;
        }
    };
    let in_words = |error: RoasterError| error.message().to_owned();
    match question {
        Question { pilot: Some(step), .. } => {
            write_line(&mut stream, &spawn_blocking(move || step.take(&host)).await?.map_err(in_words)).await
        }
        Question { hand_over: true, .. } => {
            write_line(&mut stream, &spawn_blocking(move || hand_over(&host)).await?.map_err(in_words)).await
        }
        Question { status: true, .. } => write_with_version(&mut stream, Status::here(&host)).await,
        Question { follow: true, .. } => {
            if host.roasting.latest().is_none() {
                write_line(&mut stream, &Json::Null).await?;
            }
            let mut follower = Follower::new(&host);
            while let Some(change) = let_go.run_until_cancelled(follower.next()).await {
                write_with_version(&mut stream, change).await?;
            }
            Ok(())
        }
        Question { tool, arguments, .. } => {
            let answer = tools::call_for_another_process(&host, &tool, arguments).await;
            write_with_version(&mut stream, Reply::from(answer)).await
        }
    }
}

fn hand_over(host: &Arc<Host>) -> Result<(), RoasterError> {
    let caller = Caller::new(&Call::new(host, &format!("start_roast_session{FROM_ANOTHER_PROCESS}")), "host");
    let _turn = host.roasting.turn.lock();
    // With no answer, the loop has just let go by itself.
    post(&caller, &Request::HandOver).recv().map_or(Ok(()), |outcome| outcome.map(drop))
}

fn question(line: Json) -> Result<Question> {
    let tool = line["tool"].as_str().unwrap_or_default().to_owned();
    let arguments = line["arguments"].as_object().cloned().unwrap_or_default();
    match native::cuts_heat(&tool, &arguments) {
        true => Ok(Question { tool, arguments, ..Question::default() }),
        false => understand(line),
    }
}
