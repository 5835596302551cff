//! Rewrites the messages that rmcp would not pass on. It drops one that nests too deeply unanswered, and refuses a call
//! whose arguments are `null` or text, even if that call is an emergency stop.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures_util::stream;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

use crate::tools::arguments::parse;

/// In bytes. Parsed, a message can take 200 times as much memory.
pub const MESSAGE_LIMIT: usize = 4 << 20;
/// The one argument of a rewritten call: the arguments as they were given, as text.
pub const AS_GIVEN: &str = "demitasse/as-given";

/// The method of a request that cannot be read even so. Its one parameter is the `reason`.
pub const UNREADABLE: &str = "demitasse/unreadable";

type Members = BTreeMap<String, Box<RawValue>>;

/// A line over the limit goes through in pieces, and rmcp refuses it.
pub fn lines(input: impl AsyncRead + Send + Unpin + 'static) -> impl AsyncRead + Send + Unpin {
    StreamReader::new(Box::pin(stream::try_unfold(BufReader::new(input), async |mut input| {
        let mut line = Vec::new();
        (&mut input).take(MESSAGE_LIMIT as u64).read_until(b'\n', &mut line).await?;
        std::io::Result::Ok((!line.is_empty()).then(|| (message(line.into()), input)))
    })))
}

pub fn message(given: Bytes) -> Bytes {
    let is_usual = |message: Value| message.pointer("/params/arguments").is_none_or(Value::is_object);
    if parse(&given).is_ok_and(is_usual) { given } else { rewritten(&given).map_or(given, Bytes::from) }
}

fn rewritten(message: &[u8]) -> Option<String> {
    let mut members: Members = serde_json::from_slice(message).ok()?;
    if members.get("method")?.get() == r#""tools/call""#
        && let Some(params) = members.get_mut("params")
        && let Ok(mut call) = serde_json::from_str::<Members>(params.get())
        && let Some(arguments) = call.get_mut("arguments")
    {
        *arguments = to_raw_value(&json!({AS_GIVEN: arguments.get()})).ok()?;
        *params = to_raw_value(&call).ok()?;
    }
    let id = parse(members.get("id")?.get().as_bytes()).ok()?;
    let message = parse(&serde_json::to_vec(&members).ok()?).unwrap_or_else(|flaw| {
        json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": {"reason": format!("The message {flaw}.")}})
    });
    Some(format!("{message}\n"))
}
