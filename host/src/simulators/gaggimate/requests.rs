//! What the firmware says on its WebSocket.

use serde_json::{Value, json};

use super::{Firmware, State};

impl State {
    /// `None` where the firmware stays silent.
    pub(super) fn answer(&mut self, request: &Value) -> Option<Value> {
        let name = request["tp"].as_str()?.strip_prefix("req:")?;
        let id = request["id"].as_str().unwrap_or_default();
        let mut reply = json!({});
        match name {
            "profiles:list" => reply["profiles"] = self.profiles.list(),
            "profiles:load" => match self.profiles.load(id) {
                Some(profile) => reply["profile"] = profile,
                None => reply["error"] = "Profile not found".into(),
            },
            "profiles:save" => reply["profile"] = self.profiles.save(&request["profile"]),
            "profiles:delete" if !self.profiles.delete(id) => reply["error"] = "Delete failed".into(),
            "profiles:select" => self.profiles.selected = id.into(),
            "profiles:favorite" => drop(self.profiles.favourites.insert(id.into())),
            "profiles:unfavorite" => drop(self.profiles.favourites.remove(id)),
            "history:notes:get" => reply["notes"] = self.notes.get(id).cloned().unwrap_or_default(),
            "history:notes:save" => {
                self.save_notes(id, &request["notes"]);
                reply["msg"] = "Ok".into();
            }
            "history:delete" => {
                if let Some(shot) = id.parse().ok().and_then(|id| self.history.shots.get_mut(&id)) {
                    shot.entry.deleted = true;
                }
                reply["msg"] = "Ok".into();
            }
            _ if name.starts_with("profiles:") || name.starts_with("history") => {}
            _ => return None,
        }
        Some(addressed(request, reply))
    }

    /// Replaces the whole note, even of a shot that does not exist.
    fn save_notes(&mut self, id: &str, note: &Value) {
        self.notes.insert(id.into(), note.clone());
        let Some(shot) = id.parse().ok().and_then(|id| self.history.shots.get_mut(&id)) else { return };
        shot.entry.rating = note["rating"].as_u64().unwrap_or(0) as u8;
        shot.entry.has_notes |= shot.entry.rating > 0;
        let typed = note["doseOut"].as_str().and_then(|grams| grams.parse().ok()).filter(|grams| *grams > 0.0);
        shot.entry.weight_g = typed.unwrap_or(shot.entry.weight_g);
    }

    /// The frames of one tick. New firmware sends its settings apart, and only if they differ from `last_settings`.
    pub(super) fn status_frames(&self, last_settings: &mut Value) -> Vec<Value> {
        let label = self.profiles.selected().map_or(&Value::Null, |profile| &profile["label"]);
        let settings =
            json!({"tp": "evt:status", "m": 1, "p": label, "puid": self.profiles.selected, "cp": true, "bc": true});
        let target = self.target_temperature();
        let readings = match self.history.live() {
            Some(now) => json!({
                "tp": "evt:status", "ct": now.temperature_c, "tt": now.target_temperature_c, "pr": now.pressure_bar,
                "pt": now.target_pressure_bar, "fl": now.pump_flow_ml_s, "cw": now.weight_g,
                "process": {"a": 1, "s": "brew", "e": now.time_ms},
            }),
            None => json!({"tp": "evt:status", "ct": target, "tt": target, "pr": 0, "pt": 0, "fl": 0, "process": null}),
        };
        if self.firmware == Firmware::Old {
            let fields = [&settings, &readings].into_iter().filter_map(Value::as_object).flatten();
            vec![fields.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, value.clone())).collect()]
        } else if std::mem::replace(last_settings, settings.clone()) == settings {
            vec![readings]
        } else {
            vec![settings, readings]
        }
    }

    pub(super) fn target_temperature(&self) -> Value {
        self.profiles.selected().map_or(json!(0), |profile| profile["temperature"].clone())
    }
}

/// Makes `fields` the reply to `request`.
pub fn addressed(request: &Value, mut fields: Value) -> Value {
    fields["tp"] = request["tp"].as_str().unwrap_or_default().replacen("req:", "res:", 1).into();
    fields["rid"] = request["rid"].as_str().unwrap_or_default().into();
    fields
}
