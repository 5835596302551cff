//! Without Unix sockets no other process can reach a roast. The serial port's own lock keeps it to one owner.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::stream::BoxStream;
use rmcp::model::JsonObject;
use tokio::runtime::Handle;

use crate::host::Host;
use crate::tools::Answer;

pub struct Claim;

pub fn claim(_: &Arc<Host>, _: &Handle) -> Result<Claim> {
    Ok(Claim)
}

pub async fn ask(_: &Host, _: &str, _: &JsonObject, _: Duration) -> Option<Result<Answer>> {
    None
}

pub async fn follow(_: &Host) -> Option<BoxStream<'static, serde_json::Value>> {
    None
}

pub async fn arm(_: &Host, _: super::pilot::Step) -> Option<Result<serde_json::Value>> {
    Some(Err(anyhow::anyhow!("the pilot cannot be armed on this system; set heat and fan by its advice instead")))
}
