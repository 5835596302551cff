//! How a machine is reached.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use demitasse_contract::SIMULATED_HEADER;
use demitasse_contract::machines::{Machine, MachineError};
use demitasse_settings::Settings;
use demitasse_settings::address::origin;
use reqwest::header::HeaderMap;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{self, protocol::WebSocketConfig};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use url::Url;

use super::Kind;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);

pub type WebSocket = WebSocketStream<MaybeTlsStream<TcpStream>>;

#[derive(Clone)]
pub struct Link {
    pub kind: &'static Kind,
    /// `http` or `https`, a host and perhaps a port.
    pub origin: Url,
    pub timeout: Duration,
    /// An unused connection is closed after this long.
    pub idle: Duration,
    /// Whether the last answer came from a simulator.
    simulated: Arc<AtomicBool>,
}

impl Link {
    /// `fallback` is the host if the settings name none.
    pub fn read(settings: &Settings, kind: &'static Kind, fallback: Option<&str>) -> Result<Self> {
        let (prefix, usual) = (kind.prefix, format!("{}.local", kind.name));
        let host = kind.setting(settings, "HOST").or(fallback).unwrap_or(&usual);
        let secure = kind.setting(settings, "PROTOCOL").is_some_and(|protocol| protocol.eq_ignore_ascii_case("wss"));
        let origin = origin(host, secure).with_context(|| {
            format!("{prefix}_HOST is '{host}'. Give a name or an address, such as 192.168.1.20 or {usual}:80")
        })?;
        let timeout = seconds(settings, &format!("{prefix}_REQUEST_TIMEOUT"))?.unwrap_or(REQUEST_TIMEOUT);
        let idle = seconds(settings, &format!("{prefix}_IDLE_TIMEOUT"))?.unwrap_or(IDLE_TIMEOUT);
        Ok(Self { kind, origin, timeout, idle, simulated: Arc::default() })
    }

    pub fn simulated(address: SocketAddr, kind: &'static Kind) -> Result<Self> {
        let origin = Url::parse(&format!("http://{address}"))?;
        Ok(Self { kind, origin, timeout: REQUEST_TIMEOUT, idle: IDLE_TIMEOUT, simulated: Arc::new(true.into()) })
    }

    pub fn address(&self) -> &str {
        self.origin.authority()
    }

    pub fn is_secure(&self) -> bool {
        self.origin.scheme() == "https"
    }

    pub fn describe(&self) -> Machine {
        let simulated = self.simulated.load(Ordering::Relaxed);
        Machine { kind: self.kind.name.into(), address: self.address().into(), secure: self.is_secure(), simulated }
    }

    pub fn note_answer(&self, headers: &HeaderMap) {
        self.simulated.store(headers.contains_key(SIMULATED_HEADER), Ordering::Relaxed);
    }

    /// `limit` is the size of the largest message that is taken.
    pub async fn open_socket(&self, limit: usize) -> tungstenite::Result<WebSocket> {
        let url = format!("{}://{}/ws", if self.is_secure() { "wss" } else { "ws" }, self.address());
        let limits = WebSocketConfig::default().max_message_size(Some(limit)).max_frame_size(Some(limit));
        let (socket, response) = tokio_tungstenite::connect_async_with_config(url, Some(limits), true).await?;
        self.note_answer(response.headers());
        Ok(socket)
    }

    pub fn error(&self, error: &(dyn Error + 'static), while_connecting: bool) -> MachineError {
        let (address, cause) = (self.address(), anyhow::Chain::new(error).last().unwrap_or(error));
        if while_connecting {
            MachineError::Unreachable(format!("Cannot reach the machine at {address}: {cause}."))
        } else {
            MachineError::Interrupted(format!("The connection to the machine at {address} broke: {cause}."))
        }
    }
}

fn seconds(settings: &Settings, name: &str) -> Result<Option<Duration>> {
    let Some(seconds) = settings.parse::<f64>(name)? else { return Ok(None) };
    ensure!(seconds > 0.0 && seconds <= 3600.0, "{name} is {seconds}. Give seconds, above 0 and at most 3600");
    Ok(Some(Duration::from_secs_f64(seconds)))
}
