//! Where a guest's `log` calls and its WASI stdout and stderr go: our log, bounded for each call.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};

use crate::contract::log::{self, Level};

const BYTES_PER_CALL: usize = 16 << 10;
/// What a line costs on top of its text, so that empty lines cannot flood either.
const LINE_COST: usize = 100;

#[derive(Clone)]
pub struct GuestLog(Arc<Mutex<State>>);

struct State {
    component: String,
    allowance: usize,
    panic: Option<String>,
}

impl GuestLog {
    pub fn new(component: &str) -> Self {
        Self(Arc::new(Mutex::new(State { component: component.to_owned(), allowance: BYTES_PER_CALL, panic: None })))
    }

    pub fn take_panic(&self) -> Option<String> {
        self.0.lock().panic.take()
    }

    fn record(&self, level: Level, message: &str) {
        let state = &mut *self.0.lock();
        if level == Level::Panic {
            state.panic = Some(format!("{:.500}", message).replace('\n', " "));
            return;
        }
        if state.allowance == 0 {
            return;
        }
        // Debug formatting keeps a guest from forging lines or sending escape codes to a terminal.
        let (component, text) = (&state.component, message[..message.floor_char_boundary(state.allowance)].trim_end());
        match level {
            Level::Debug => tracing::debug!("{component}: {text:?}"),
            Level::Info => tracing::info!("{component}: {text:?}"),
            Level::Warn | Level::Panic => tracing::warn!("{component}: {text:?}"),
        }
        state.allowance = state.allowance.saturating_sub(message.len() + LINE_COST);
        if state.allowance == 0 {
            tracing::warn!("{component} logged over {} KiB in one call; the rest is dropped", BYTES_PER_CALL >> 10);
        }
    }
}

impl log::Host for GuestLog {
    fn write(&mut self, level: Level, message: String) -> wasmtime::Result<()> {
        self.record(level, &message);
        Ok(())
    }
}

impl IsTerminal for GuestLog {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for GuestLog {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }
}

impl AsyncWrite for GuestLog {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.record(Level::Info, &String::from_utf8_lossy(bytes));
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
