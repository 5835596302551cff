//! Watches a stdio client's two streams, so that the roaster is safe before the MCP server has wound down.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use demitasse_roaster::{Caller, Roaster};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Sleep;

use super::shutdown;

const GONE: &str = "the client went away";
/// A client that takes no byte of a waiting reply for this long is no longer in control.
const LONGEST_STALL: Duration = Duration::from_secs(5);

pub struct Watched<Stream> {
    stream: Stream,
    roaster: Arc<Roaster>,
    stall: Option<Pin<Box<Sleep>>>,
}

impl<Stream> Watched<Stream> {
    pub fn new(roaster: &Arc<Roaster>, stream: Stream) -> Self {
        Self { stream, roaster: roaster.clone(), stall: None }
    }

    fn watch_write<T>(&mut self, context: &mut Context<'_>, progress: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        match &progress {
            Poll::Ready(Ok(_)) => self.stall = None,
            Poll::Ready(Err(_)) => shutdown::begin(&self.roaster, GONE, false),
            Poll::Pending => {
                let stall = self.stall.get_or_insert_with(|| Box::pin(tokio::time::sleep(LONGEST_STALL)));
                if stall.as_mut().poll(context).is_ready() {
                    self.roaster.hold_heat(&Caller::automatic("client_stalled"), "The client stopped reading replies.");
                    // Its requests still arrive, and may yet begin a roast, so the watch lasts as long as the stall.
                    self.stall = None;
                    context.waker().wake_by_ref();
                }
            }
        }
        progress
    }
}

impl<Stream: AsyncRead + Unpin> AsyncRead for Watched<Stream> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let outcome = ready!(Pin::new(&mut self.stream).poll_read(context, buffer));
        if room > 0 && buffer.remaining() == room {
            shutdown::begin(&self.roaster, GONE, false);
        }
        Poll::Ready(outcome)
    }
}

impl<Stream: AsyncWrite + Unpin> AsyncWrite for Watched<Stream> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let progress = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.watch_write(context, progress)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let progress = Pin::new(&mut self.stream).poll_flush(context);
        self.watch_write(context, progress)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
