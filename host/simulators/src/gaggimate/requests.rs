//! What the firmware answers on its WebSocket.

use serde_json::{Value, json};

use super::{Firmware, State, dial};

impl State {
    /// `None` where the firmware stays silent.
    pub(super) fn answer(&mut self, request: &Value) -> Option<Value> {
        let name = request["tp"].as_str()?.strip_prefix("req:")?;
        let id = request["id"].as_str().unwrap_or_default();
        let mut reply = json!({});
        match name {
            "profiles:list" => reply["profiles"] = self.list_profiles(),
            "profiles:load" => match self.profiles.load(id) {
                Some(profile) => reply["profile"] = profile,
                None => reply["error"] = "Profile not found".into(),
            },
            "profiles:save" => reply["profile"] = self.profiles.save(&request["profile"]),
            "profiles:delete" if !self.profiles.delete(id) => reply["error"] = "Delete failed".into(),
            "profiles:select" => self.profiles.select(id),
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
            "ota-settings" => {
                let version = if self.firmware == Firmware::Old { "v1.8.1-simulated" } else { "nightly-simulated" };
                return Some(json!({"tp": "res:ota-settings", "displayVersion": version}));
            }
            _ if name.starts_with("profiles:") || name.starts_with("history") => {}
            _ => {
                self.turn_dial(name);
                return None;
            }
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

    fn list_profiles(&mut self) -> Value {
        match &mut self.condition.listings_left {
            Some(0) => return json!([]),
            Some(left) => *left -= 1,
            None => {}
        }
        self.profiles.list()
    }

    /// The display's + and −, if `name` is one of them.
    fn turn_dial(&mut self, name: &str) {
        let Some(profile) = &mut self.profiles.active else { return };
        match name {
            "raise-temp" => dial::turn_temperature(profile, 1.0),
            "lower-temp" => dial::turn_temperature(profile, -1.0),
            "raise-brew-target" => dial::turn_target(profile, 1.0, self.condition.scale),
            "lower-brew-target" => dial::turn_target(profile, -1.0, self.condition.scale),
            _ => {}
        }
    }
}

/// Makes `fields` the reply to `request`.
pub fn addressed(request: &Value, mut fields: Value) -> Value {
    fields["tp"] = request["tp"].as_str().unwrap_or_default().replacen("req:", "res:", 1).into();
    fields["rid"] = request["rid"].as_str().unwrap_or_default().into();
    fields
}
