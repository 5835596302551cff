//! One WebSocket client of the simulated machine.

use axum::extract::ws::{Message, WebSocket};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::MissedTickBehavior;

use super::Simulator;
use super::requests::addressed;
use crate::trouble::Kind;

/// A newcomer beyond these pushes out the oldest.
const MOST_SOCKETS: usize = 3;

pub async fn attend(simulator: Simulator, mut socket: WebSocket) {
    let (place, mut pushed_out) = oneshot::channel();
    let mut events = {
        let mut state = simulator.state();
        state.sockets.retain(|socket| !socket.is_closed());
        state.sockets.push_back(place);
        state.sockets_opened += 1;
        if state.sockets.len() > MOST_SOCKETS {
            state.sockets.pop_front();
        }
        state.events.subscribe()
    };
    let mut ticks = tokio::time::interval(simulator.status_interval);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut last_settings = Value::Null;
    loop {
        let frames = tokio::select! {
            _ = &mut pushed_out => return,
            _ = ticks.tick() => match simulator.network.silences_status() {
                true => continue,
                false => simulator.state().status_frames(&mut last_settings),
            },
            Ok(event) = events.recv() => vec![event],
            message = socket.recv() => match message {
                Some(Ok(Message::Text(text))) => match respond(&simulator, &mut socket, &text).await {
                    Some(frames) => frames,
                    None => return,
                },
                Some(Ok(_)) => continue,
                _ => return,
            },
        };
        for frame in frames {
            if socket.send(Message::text(as_the_firmware_writes(&frame))).await.is_err() {
                return;
            }
        }
    }
}

/// Control characters that have no short escape such as `\n` go out as they are, which is not valid JSON.
fn as_the_firmware_writes(frame: &Value) -> String {
    let unescaped = |text: &str| {
        let mut text = text.to_owned();
        if text.contains(r"\u00") {
            for control in 1..0x20_u8 {
                text = text.replace(&format!(r"\u{control:04x}"), &char::from(control).to_string());
            }
        }
        text
    };
    frame.to_string().split(r"\\").map(unescaped).collect::<Vec<_>>().join(r"\\")
}

/// `None` closes the connection.
async fn respond(simulator: &Simulator, socket: &mut WebSocket, text: &str) -> Option<Vec<Value>> {
    let Ok(request) = serde_json::from_str::<Value>(text) else { return Some(Vec::new()) };
    let name = request["tp"].as_str().unwrap_or_default();
    let trouble = simulator.network.receive(name, json!({"ws": request, "text": text})).await;
    let reply = match trouble {
        Some(Kind::Drop) => return None,
        Some(Kind::Stall) => None,
        Some(Kind::Updating) => Some(addressed(&request, json!({"error": "Update in progress"}))),
        Some(Kind::Forget) => Some(addressed(&request, json!({"msg": "Ok"}))),
        Some(Kind::Cut) | None => simulator.state().answer(&request),
    };
    if trouble == Some(Kind::Cut) {
        let whole = reply.unwrap_or_default().to_string();
        let _ = socket.send(Message::text(&whole[..whole.floor_char_boundary(whole.len() / 2)])).await;
        return None;
    }
    Some(reply.into_iter().collect())
}
