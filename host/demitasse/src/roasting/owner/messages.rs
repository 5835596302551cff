//! What crosses the owner's socket: one line of JSON each way, or for `follow` a line for each change.
//! A line of a newer version is refused, unless it is about a stop, a drop or turning the heat off.

use anyhow::{Result, ensure};
use base64::prelude::*;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

use crate::contract::tools::Image;
use crate::roasting::pilot::Step;
use crate::tools::Answer;

const VERSION: u64 = 1;
const LONGEST_LINE: u64 = 32 << 20;

/// A call of `tool`, unless one of the later fields is set.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    pub tool: String,
    pub arguments: JsonObject,
    /// For each change of the timeline, until the roaster is let go.
    pub follow: bool,
    pub status: bool,
    /// For an owner with no session to let go at once, so that the asker can begin one.
    pub hand_over: bool,
    /// A step of arming. No tool leads there.
    pub pilot: Option<Step>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    json: Json,
    text: String,
    /// Media types and base64.
    images: Vec<(String, String)>,
    failed: bool,
}

impl From<Answer> for Reply {
    fn from(Answer { json, text, images, failed }: Answer) -> Self {
        let images = images.into_iter().map(|image| (image.media_type, BASE64_STANDARD.encode(image.bytes))).collect();
        Self { json, text, images, failed }
    }
}

impl Reply {
    pub fn into_answer(self) -> Result<Answer> {
        let Self { json, text, images, failed } = self;
        let decode = |(media_type, bytes)| Ok(Image { media_type, bytes: BASE64_STANDARD.decode::<String>(bytes)? });
        Ok(Answer { json, text, images: images.into_iter().map(decode).collect::<Result<_>>()?, failed })
    }
}

/// A line with no version is of the first.
pub fn understand<T: DeserializeOwned>(line: Json) -> Result<T> {
    let version = line["version"].as_u64().unwrap_or(1);
    ensure!(
        version <= VERSION,
        "a newer Demitasse (socket version {version}) shares this data folder with an older one; upgrade the older"
    );
    Ok(serde_json::from_value(line)?)
}

pub async fn read_line(stream: &mut UnixStream) -> Result<Json> {
    let mut line = String::new();
    BufReader::new(stream.take(LONGEST_LINE)).read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}

pub async fn write_line(stream: &mut UnixStream, message: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    Ok(stream.write_all(line.as_bytes()).await?)
}

/// The first line of a connection names the version, and so does a tool's reply.
pub async fn write_with_version(stream: &mut UnixStream, message: impl Serialize) -> Result<()> {
    let mut line = serde_json::to_value(message)?;
    line["version"] = VERSION.into();
    write_line(stream, &line).await
}
