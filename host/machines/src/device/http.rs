//! HTTP requests to a machine, on kept-alive connections.

use std::io::ErrorKind;
use std::time::Instant;

use futures_util::future::BoxFuture;
use reqwest::{Client, Method, StatusCode, header, redirect};
use tokio::net::TcpStream;

use super::Link;
use super::pacing::{Gate, retrying};
use crate::outcome::Outcome;
use demitasse_contract::machines::{MachineError, ProbeStep};

const REPLY_LIMIT: usize = 16 << 20;

pub struct Http {
    pub link: Link,
    client: Client,
    gate: Gate,
}

impl Http {
    pub fn new(link: &Link) -> anyhow::Result<Self> {
        let builder = Client::builder().no_proxy().no_gzip().redirect(redirect::Policy::none());
        // The pool is swept once in each such period, so a connection can last for two.
        let builder = builder.pool_idle_timeout(link.idle / 2);
        // Loading the system's certificates takes milliseconds.
        let client = if link.is_secure() { builder } else { builder.tls_certs_only([]) }.build()?;
        Ok(Self { link: link.clone(), client, gate: Gate::new(link) })
    }

    /// `None` for a 404.
    pub async fn get(&self, path: &str) -> Outcome<Option<Vec<u8>>> {
        retrying(|| self.gate.pass(self.request(Method::GET, path, None))).await
    }

    /// A write, which is never repeated. `None` for a 404.
    pub async fn send(&self, method: Method, path: &str, json: Option<String>) -> Outcome<Option<Vec<u8>>> {
        self.gate.pass(self.request(method, path, json)).await
    }

    async fn request(&self, method: Method, path: &str, json: Option<String>) -> Outcome<Option<Vec<u8>>> {
        let failed = |error: reqwest::Error| self.link.error(&error, error.is_connect());
        let mut url = self.link.origin.clone();
        url.set_path(path);
        let is_write = !method.is_safe();
        let mut request = self.client.request(method, url);
        if let Some(json) = json {
            request = request.header(header::CONTENT_TYPE, "application/json").body(json);
        } else if is_write {
            // A Gaggiuino's server refuses a write that does not state its length, or waits for ever for the body.
            request = request.header(header::CONTENT_LENGTH, 0);
        }
        let mut response = request.send().await.map_err(failed)?;
        self.link.note_answer(response.headers());
        let too_large =
            || MachineError::Device(format!("The machine's {path} is over the limit of {} MiB.", REPLY_LIMIT >> 20));
        let announced = response.content_length().unwrap_or(0);
        if announced > REPLY_LIMIT as u64 {
            return Err(too_large());
        }
        let mut body = Vec::with_capacity(announced as usize);
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            if body.len() + chunk.len() > REPLY_LIMIT {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
        }
        match response.status() {
            status if status.is_success() => Ok(Some(body)),
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::SERVICE_UNAVAILABLE => Err(MachineError::Interrupted(
                "The machine is busy (HTTP 503), perhaps with an update or a shot to store.".into(),
            )),
            status => Err(MachineError::Device(format!("The machine answered {path} with HTTP {status}."))),
        }
    }

    /// The steps `host` and `port`, then `further` ones, up to the first failure.
    pub async fn probe(&self, further: Vec<(&str, BoxFuture<'_, Outcome<()>>)>) -> Vec<ProbeStep> {
        let mut steps = self.probe_port().await;
        for (name, step) in further {
            if steps.iter().all(|step| step.error.is_none()) {
                let began = Instant::now();
                steps.push(probe_step(name, began, step.await.err().map(|error| error.message().into())));
            }
        }
        steps
    }

    /// The steps `host` and `port`, from one connection: a refusal proves that something is there.
    async fn probe_port(&self) -> Vec<ProbeStep> {
        let (began, origin) = (Instant::now(), &self.link.origin);
        let target = format!("{}:{}", origin.host_str().unwrap_or(""), origin.port_or_known_default().unwrap_or(80));
        let connected = tokio::time::timeout(self.link.timeout, TcpStream::connect(target)).await;
        match connected.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            Err(error) if error.kind() != ErrorKind::ConnectionRefused => {
                vec![probe_step("host", began, Some(error.to_string()))]
            }
            connected => vec![
                probe_step("host", began, None),
                probe_step("port", began, connected.err().map(|error| error.to_string())),
            ],
        }
    }
}

fn probe_step(name: &str, began: Instant, error: Option<String>) -> ProbeStep {
    ProbeStep { name: name.into(), milliseconds: began.elapsed().as_secs_f64() * 1e3, error }
}
