//! One process owns the roaster. The others reach it through a socket in a folder that only the user can enter.
//!
//! A connection sends one JSON line. `{"version":1,"tool":..,"arguments":..}` gets one line back;
//! `{"version":1,"follow":true}` gets a line for each change of the timeline, until the roaster is let go.
//! `{"version":1,"pilot":..}` is a [`Step`] of arming, and gets one line. No tool leads there.

use std::fs::{self, DirBuilder, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use futures_util::stream::{self, BoxStream};
use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::runtime::Handle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::follow::Follower;
use super::pilot::Step;
use crate::contract::tools::Image;
use crate::host::Host;
use crate::tools::{self, Answer};

const VERSION: u32 = 1;
const SOCKET: &str = "owner.sock";
/// A socket's path must fit in 104 bytes on macOS and 108 on Linux.
const LONGEST_PATH: usize = 100;
const LONGEST_LINE: u64 = 32 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Question {
    version: u32,
    tool: String,
    arguments: JsonObject,
    follow: bool,
    pilot: Option<Step>,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    json: Json,
    text: String,
    /// Media types and base64.
    images: Vec<(String, String)>,
    failed: bool,
}

/// The right to the roaster, for as long as it is held.
pub struct Claim {
    socket: PathBuf,
    _serving: DropGuard,
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.socket);
    }
}

/// Not under `TMPDIR` when too long, because MCP clients start a server with other variables than a terminal has.
fn folder(data: &Path) -> Result<PathBuf> {
    let data = data.canonicalize()?;
    let inside = data.join("roaster");
    if inside.join(SOCKET).as_os_str().len() <= LONGEST_PATH {
        return Ok(inside);
    }
    Ok(format!("/tmp/demitasse-{:.24}", hex::encode(Sha256::digest(data.as_os_str().as_bytes()))).into())
}

fn check_private(folder: &Path, data: &Path) -> Result<()> {
    let found = fs::symlink_metadata(folder)?;
    let is_private = found.is_dir() && found.uid() == fs::metadata(data)?.uid() && found.mode() & 0o077 == 0;
    ensure!(is_private, "{} must be a folder that only you can enter; remove it", folder.display());
    Ok(())
}

pub fn claim(host: &Arc<Host>, runtime: &Handle) -> Result<Claim> {
    let data = &host.settings.data;
    let make_folder = || -> Result<PathBuf> {
        fs::create_dir_all(data)?;
        let folder = folder(data)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        check_private(&folder, data).map(|()| folder)
    };
    let folder = make_folder().with_context(|| format!("Cannot make the roaster's socket for {}", data.display()))?;
    let lock = File::open(&folder)?;
    lock.try_lock().context("Another Demitasse process holds the roaster. Try again once it has let go")?;

    let socket = folder.join(SOCKET);
    let _ = fs::remove_file(&socket);
    let _inside = runtime.enter();
    let listener = UnixListener::bind(&socket).with_context(|| format!("Cannot make {}", socket.display()))?;
    let (host, let_go) = (host.clone(), CancellationToken::new());
    let serving = let_go.clone().drop_guard();
    runtime.spawn(async move {
        while let Some(accepted) = let_go.run_until_cancelled(listener.accept()).await {
            match accepted {
                Ok((stream, _)) => drop(tokio::spawn(answer(host.clone(), stream, let_go.clone()))),
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    });
    Ok(Claim { socket, _serving: serving, _lock: lock })
}

async fn answer(host: Arc<Host>, mut stream: UnixStream, let_go: CancellationToken) -> Result<()> {
    let Question { tool, arguments, follow, pilot, .. } = read_line(&mut stream).await?;
    if let Some(step) = pilot {
        let taken = tokio::task::spawn_blocking(move || step.take(&host)).await?;
        return write_line(&mut stream, &taken.map_err(|error| error.message().to_owned())).await;
    }
    if follow {
        let mut follower = Follower::new(&host);
        while let Some(change) = let_go.run_until_cancelled(follower.next()).await {
            write_line(&mut stream, &change).await?;
        }
        return Ok(());
    }
    let Answer { json, text, images, failed } = tools::call_for_another_process(&host, &tool, arguments).await;
    let images = images.into_iter().map(|image| (image.media_type, BASE64_STANDARD.encode(image.bytes))).collect();
    write_line(&mut stream, &Reply { json, text, images, failed }).await
}

/// The owner's answer, or `None` if no process owns the roaster.
pub async fn ask(host: &Host, tool: &str, arguments: &JsonObject, patience: Duration) -> Option<Result<Answer>> {
    let mut stream = connect(host).await?;
    let question =
        Question { version: VERSION, tool: tool.to_owned(), arguments: arguments.clone(), ..Question::default() };
    let exchange = async {
        write_line(&mut stream, &question).await?;
        let Reply { json, text, images, failed } = read_line(&mut stream).await?;
        let decode = |(media_type, bytes)| Ok(Image { media_type, bytes: BASE64_STANDARD.decode::<String>(bytes)? });
        Ok(Answer { json, text, images: images.into_iter().map(decode).collect::<Result<_>>()?, failed })
    };
    Some(tokio::time::timeout(patience, exchange).await.unwrap_or_else(|late| Err(late.into())))
}

/// The changes of the owner's [`Follower`] until it lets go, or `None` if no process owns the roaster.
pub async fn follow(host: &Host) -> Option<BoxStream<'static, Json>> {
    let mut stream = connect(host).await?;
    write_line(&mut stream, &Question { version: VERSION, follow: true, ..Question::default() }).await.ok()?;
    let changes = stream::unfold(BufReader::new(stream).lines(), async |mut lines| {
        Some((serde_json::from_str(&lines.next_line().await.ok()??).ok()?, lines))
    });
    Some(Box::pin(changes))
}

/// What the owner made of a step of arming, or `None` if no process owns the roaster.
pub async fn arm(host: &Host, step: Step) -> Option<Result<Json>> {
    let mut stream = connect(host).await?;
    let exchange = async {
        write_line(&mut stream, &Question { version: VERSION, pilot: Some(step), ..Question::default() }).await?;
        read_line::<Result<Json, String>>(&mut stream).await?.map_err(anyhow::Error::msg)
    };
    Some(exchange.await)
}

async fn connect(host: &Host) -> Option<UnixStream> {
    let folder = folder(&host.settings.data).ok()?;
    check_private(&folder, &host.settings.data).ok()?;
    UnixStream::connect(folder.join(SOCKET)).await.ok()
}

async fn read_line<T: serde::de::DeserializeOwned>(stream: &mut UnixStream) -> Result<T> {
    let mut line = String::new();
    BufReader::new(stream.take(LONGEST_LINE)).read_line(&mut line).await?;
    Ok(serde_json::from_str(&line)?)
}

async fn write_line(stream: &mut UnixStream, message: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    Ok(stream.write_all(line.as_bytes()).await?)
}
