//! The owner's answers to every question but a tool's call.

use std::sync::Arc;

use anyhow::Result;
use demitasse_roaster::Caller;
use demitasse_roaster::policy::Source;
use serde_json::Value as Json;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::Stream;
use super::messages::{Question, write_line, write_with_version};
use crate::roasting::follow::Follower;
use crate::roasting::{FROM_ANOTHER_PROCESS, Roasting};

pub async fn answer(
    roasting: &Roasting,
    question: Question,
    stream: &mut Stream,
    let_go: CancellationToken,
) -> Result<()> {
    let (roaster, pilot) = (Arc::clone(&roasting.roaster), roasting.pilot());
    match question {
        Question { pilot: Some(step), .. } => {
            let taken = spawn_blocking(move || step.take(pilot.as_deref())).await?;
            write_line(stream, &taken.map_err(|error| error.to_string())).await
        }
        Question { hand_over: true, .. } => {
            let tool = format!("start_roast_session{FROM_ANOTHER_PROCESS}");
            let caller = Caller { component: "host".into(), tool, source: Source::OtherProcess };
            let handed = spawn_blocking(move || roaster.hand_over(&caller)).await?;
            write_line(stream, &handed.map_err(|error| error.to_string())).await
        }
        Question { status: true, .. } => write_with_version(stream, roaster.status()).await,
        _ => {
            if roaster.latest().is_none() {
                write_line(stream, &Json::Null).await?;
            }
            let mut follower = Follower::new(&roaster);
            while let Some(change) = let_go.run_until_cancelled(follower.next()).await {
                write_with_version(stream, change).await?;
            }
            Ok(())
        }
    }
}
