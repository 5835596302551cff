//! One process owns the roaster, and the others reach it through a socket.

mod answering;
mod asking;
#[cfg(not(unix))]
mod lock_only;
mod messages;
#[cfg(unix)]
mod unix;

use std::sync::Arc;

pub use answering::answer;
pub use asking::{arm, ask_to_hand_over, exchange, follow, status};
use futures_util::future::BoxFuture;
#[cfg(not(unix))]
use lock_only as platform;
pub use messages::{Question, read_line, understand, write_with_version};
pub use platform::{Stream, claim, is_held};
use tokio_util::sync::CancellationToken;
#[cfg(unix)]
use unix as platform;

const HELD_BY_ANOTHER: &str = "Another Demitasse process holds the roaster. Try again once it has let go";

/// Serves one connection. The token is cancelled when this process lets go of the roaster.
pub type Answerer = Arc<dyn Fn(Stream, CancellationToken) -> BoxFuture<'static, anyhow::Result<()>> + Send + Sync>;
