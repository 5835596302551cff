//! The WebSocket, as far as replacing a profile needs it. Other actions get no reply, as unknown ones do.

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};

use super::Simulator;
use crate::trouble::Kind;

enum Type {
    Text,
    Float,
    Whole,
    Switch,
    Word(&'static [&'static str]),
    Nested(Schema),
    Repeated(Schema),
}
use Type::*;

/// The fields in the order of their numbers, from 1.
type Schema = &'static [(&'static str, Type)];

const PROFILE: Schema = &[
    ("name", Text),
    ("phases", Repeated(PHASE)),
    ("globalStopConditions", Nested(SHOT_STOPS)),
    ("waterTemperature", Float),
    ("recipe", Nested(&[("coffeeIn", Float), ("coffeeOut", Float), ("ratio", Float)])),
    ("id", Whole),
];
const PHASE: Schema = &[
    ("type", Word(&["FLOW", "PRESSURE", "MANUAL"])),
    ("target", Nested(&[("start", Float), ("end", Float), ("curve", CURVE), ("time", Whole), ("volume", Float)])),
    ("restriction", Float),
    ("stopConditions", Nested(PHASE_STOPS)),
    ("waterTemperature", Float),
    ("name", Text),
    ("skip", Switch),
];
const CURVE: Type = Word(&["EASE_IN_OUT", "EASE_IN", "EASE_OUT", "LINEAR", "INSTANT"]);
const PHASE_STOPS: Schema = &[
    ("time", Whole),
    ("pressureAbove", Float),
    ("pressureBelow", Float),
    ("flowAbove", Float),
    ("flowBelow", Float),
    ("weight", Float),
    ("waterPumpedInPhase", Float),
];
const SHOT_STOPS: Schema = &[
    ("time", Whole),
    ("weight", Float),
    ("waterPumped", Float),
    ("switchToManualPressureCtrl", Switch),
    ("switchToManuaFlowCtrl", Switch),
];
const ENVELOPE: Schema = &[("action", Text), ("data", Nested(PROFILE))];

/// The machine sends its settings to every client, unasked.
const SETTINGS: &[u8] = b"\x0a\x0ad_settings\x12\x12\x0a\x10simulated-secret";
const PROFILES_CHANGED: &[u8] = b"\x0a\x0bd_prof_dict";

pub async fn upgrade(State(simulator): State<Simulator>, upgrade: WebSocketUpgrade) -> Result<Response, StatusCode> {
    let place = simulator.sockets.clone().try_acquire_owned().map_err(|_| StatusCode::TOO_MANY_REQUESTS)?;
    Ok(upgrade.on_upgrade(|socket| async move {
        let _place = place;
        attend(&simulator, socket).await;
    }))
}

async fn attend(simulator: &Simulator, mut socket: WebSocket) -> Option<()> {
    socket.send(Message::binary(SETTINGS)).await.ok()?;
    loop {
        let Message::Binary(frame) = socket.recv().await?.ok()? else { continue };
        let mut request = decode(&frame, ENVELOPE).unwrap_or_default();
        let action = request["action"].as_str().unwrap_or_default().to_owned();
        let trouble = simulator.network.receive(&action, json!({"ws": request})).await;
        let id = request["data"]["id"].as_u64().unwrap_or(0) as u32;
        if action == "c_upd_prof" && trouble == Some(Kind::Forget) {
            request["data"]["waterTemperature"] = 0.into();
        }
        if action == "c_upd_prof" && matches!(trouble, None | Some(Kind::Cut | Kind::Forget)) {
            let mut state = simulator.state.lock();
            if state.profiles.contains_key(&id) {
                state.store(id, request["data"].clone());
            }
        }
        match trouble {
            Some(Kind::Drop | Kind::Cut) => return None,
            None if action == "c_upd_prof" => socket.send(Message::binary(PROFILES_CHANGED)).await.ok()?,
            _ => {}
        }
    }
}

fn decode(mut bytes: &[u8], schema: Schema) -> Option<Value> {
    let mut message = json!({});
    while !bytes.is_empty() {
        let tag = varint(&mut bytes)?;
        let (name, kind) = schema.get((tag as usize >> 3).checked_sub(1)?)?;
        message[name] = match (kind, tag & 7) {
            (Whole, 0) => varint(&mut bytes)?.into(),
            (Switch, 0) => (varint(&mut bytes)? != 0).into(),
            (Word(words), 0) => (*words.get(varint(&mut bytes)? as usize)?).into(),
            (Float, 5) => f32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?).into(),
            (Text, 2) => str::from_utf8(delimited(&mut bytes)?).ok()?.into(),
            (Nested(schema), 2) => decode(delimited(&mut bytes)?, schema)?,
            (Repeated(schema), 2) => {
                let mut items: Vec<Value> = serde_json::from_value(message[name].take()).unwrap_or_default();
                items.push(decode(delimited(&mut bytes)?, schema)?);
                items.into()
            }
            _ => return None,
        };
    }
    Some(message)
}

fn delimited<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = varint(bytes)? as usize;
    bytes.split_off(..length)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| *byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}
