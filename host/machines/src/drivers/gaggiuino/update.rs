//! Replacing a profile, which HTTP cannot do. This is the one message that is ever sent on the WebSocket.
//! Nothing that the machine sends there is decoded or kept: some of it holds passwords.

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio_tungstenite::tungstenite::Message;

use super::safe_profile::{CURVES, SWITCHES, TYPES};
use crate::device::{Link, WebSocket};
use crate::outcome::Outcome;

const FRAME_LIMIT: usize = 1 << 20;

pub struct Socket<'a> {
    link: &'a Link,
    stream: WebSocket,
}

impl<'a> Socket<'a> {
    pub async fn open(link: &'a Link) -> Outcome<Self> {
        Ok(Self { link, stream: link.open_socket(FRAME_LIMIT).await.map_err(|error| link.error(&error, true))? })
    }

    /// `profile` has passed the last check. The machine's answers carry no ids, so read it back to know.
    pub async fn replace(&mut self, id: u32, profile: &Value) -> Outcome<()> {
        self.stream.send(Message::binary(frame(id, profile))).await.map_err(|error| self.link.error(&error, false))
    }

    /// Closing with frames unread would reset the connection.
    pub async fn close(mut self) {
        let _ = self.stream.close(None).await;
        while let Some(Ok(_)) = self.stream.next().await {}
    }
}

fn frame(id: u32, profile: &Value) -> Vec<u8> {
    let mut message = Protobuf::default().bytes(1, profile["name"].as_str().unwrap_or_default().as_bytes());
    for each in profile["phases"].as_array().into_iter().flatten() {
        message = message.bytes(2, &phase(each));
    }
    let stops = &profile["globalStopConditions"];
    let stops = Protobuf::default()
        .whole(1, stops["time"].as_u64())
        .floats(2, stops, &["weight", "waterPumped"])
        .whole(4, stops[SWITCHES[0]].as_bool().map(u64::from))
        .whole(5, stops[SWITCHES[1]].as_bool().map(u64::from));
    let recipe = Protobuf::default().floats(1, &profile["recipe"], &["coffeeIn", "coffeeOut", "ratio"]);
    let message = message
        .bytes(3, &stops.0)
        .floats(4, profile, &["waterTemperature"])
        .bytes(5, &recipe.0)
        .whole(6, Some(id.into()));
    Protobuf::default().bytes(1, b"c_upd_prof").bytes(2, &message.0).0
}

fn phase(phase: &Value) -> Vec<u8> {
    let number = |words: &[&str], word: &Value| words.iter().position(|known| word == known).map(|at| at as u64);
    let (target, stops) = (&phase["target"], &phase["stopConditions"]);
    let target = Protobuf::default()
        .floats(1, target, &["start", "end"])
        .whole(3, number(&CURVES, &target["curve"]))
        .whole(4, target["time"].as_u64())
        .floats(5, target, &["volume"]);
    let keys = ["pressureAbove", "pressureBelow", "flowAbove", "flowBelow", "weight", "waterPumpedInPhase"];
    let stops = Protobuf::default().whole(1, stops["time"].as_u64()).floats(2, stops, &keys);
    Protobuf::default()
        .whole(1, number(&TYPES, &phase["type"]))
        .bytes(2, &target.0)
        .floats(3, phase, &["restriction"])
        .bytes(4, &stops.0)
        .floats(5, phase, &["waterTemperature"])
        .bytes(6, phase["name"].as_str().unwrap_or_default().as_bytes())
        .whole(7, phase["skip"].as_bool().map(u64::from))
        .0
}

/// A message, for field numbers below 16.
#[derive(Default)]
struct Protobuf(Vec<u8>);

impl Protobuf {
    fn whole(mut self, field: u8, value: Option<u64>) -> Self {
        if let Some(value) = value {
            self.0.push(field << 3);
            self.varint(value);
        }
        self
    }

    /// `keys` of `object`, as fields numbered from `first`.
    fn floats(mut self, first: u8, object: &Value, keys: &[&str]) -> Self {
        for (field, key) in (first..).zip(keys) {
            if let Some(value) = object[key].as_f64() {
                self.0.push(field << 3 | 5);
                self.0.extend((value as f32).to_le_bytes());
            }
        }
        self
    }

    fn bytes(mut self, field: u8, bytes: &[u8]) -> Self {
        self.0.push(field << 3 | 2);
        self.varint(bytes.len() as u64);
        self.0.extend(bytes);
        self
    }

    fn varint(&mut self, mut value: u64) {
        while value > 0x7f {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_profile_is_encoded_by_the_documented_field_numbers() {
        let phase =
            json!({"type": "PRESSURE", "target": {"end": 9, "curve": "INSTANT"}, "stopConditions": {"time": 300}});
        let profile =
            json!({"name": "A", "waterTemperature": 92, "phases": [phase], "globalStopConditions": {"weight": 36}});
        let phase = "0801 1207 1500001041 1804 2203 08ac02 3200";
        let expected =
            format!("0a0a 635f7570645f70726f66 1227 0a0141 1212 {phase} 1a05 1500001042 250000b842 2a00 3007");
        assert_eq!(hex::encode(super::frame(7, &profile)), expected.replace(' ', ""));
    }
}
