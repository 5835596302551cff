//! One session: its timeline, and what was fixed when it began.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use super::charge::ChargeWatch;
use super::control::Moment;
use super::live_log::LiveLog;
use super::options::Options;
use super::pilot::Pilot;
use super::senses::Senses;
use super::timeline::{self, Timeline, figures};
use crate::components::Catalog;
use crate::contract::figures::Figure;
use crate::contract::roasts::Roast;

pub struct Session {
    pub id: String,
    pub cold: bool,
    pub started_unix_s: f64,
    pub folder: PathBuf,
    pub options: Arc<Options>,
    /// The components that it began with, which it keeps.
    pub catalog: Arc<Catalog>,
    pub simulated: bool,
    /// The origin and number from `set_recording_metadata`.
    pub label: Option<(String, u32)>,
    /// Held only to copy or to append.
    pub timeline: Mutex<Timeline>,
    /// The roaster as it is, or as it was when its port was closed.
    pub device: Mutex<Moment>,
    pub log: LiveLog,
    pub exporting: Mutex<()>,
    pub charge_watch: ChargeWatch,
    pub pilot: Pilot,
    pub senses: OnceLock<Senses>,
    statuses: Mutex<BTreeMap<&'static str, Vec<Figure>>>,
}

impl Session {
    pub fn new(
        cold: bool,
        options: Arc<Options>,
        catalog: Arc<Catalog>,
        label: Option<(String, u32)>,
        moment: Moment,
    ) -> Self {
        let id = format!("{:032x}", fastrand::u128(..));
        Self {
            folder: options.log_dir.join("roasts").join(&id),
            started_unix_s: timeline::unix_now_s(),
            simulated: moment.facts.last.is_some_and(|status| status.simulation.is_some()),
            timeline: Mutex::default(),
            device: Mutex::new(moment),
            log: LiveLog::default(),
            exporting: Mutex::default(),
            charge_watch: ChargeWatch::default(),
            pilot: Pilot::default(),
            senses: OnceLock::new(),
            statuses: Mutex::default(),
            id,
            cold,
            options,
            catalog,
            label,
        }
    }

    /// Sets the keys of `t0_status` that differ from their resting values.
    pub fn report(&self, subject: &'static str, status: Vec<Figure>) {
        self.statuses.lock().insert(subject, status);
    }

    pub fn reported(&self, subject: &str) -> Vec<Figure> {
        let reported = self.statuses.lock().get(subject).cloned();
        reported.or_else(|| Some(self.senses.get()?.status(subject))).unwrap_or_default()
    }

    /// Waits at most `patience` for the recordings to be whole.
    pub fn stop_senses(&self, patience: Duration) {
        self.senses.get().into_iter().for_each(|senses| senses.stop(patience));
    }

    pub fn roast(&self, from_s: f64) -> Roast {
        let details = figures(self.details());
        self.timeline.lock().roast(from_s, details)
    }

    pub fn details(&self) -> Json {
        let options = &self.options;
        let mut details = json!({
            "session_id": self.id,
            "session_purpose": if self.cold { "cold_characterisation" } else { "roast" },
            "started_at_unix_s": self.started_unix_s,
            "roaster_driver": options.driver,
            "simulated": self.simulated,
            "sample_interval_seconds": options.sample_interval_s,
            "ror_window_seconds": options.ror_window_s,
            "ror_min_sample_seconds": options.ror_min_sample_s,
            "auto_t0_drop_threshold_c": options.auto_t0_drop_c,
        });
        if let Some((origin, number)) = &self.label {
            details["beans"] = origin.as_str().into();
            details["roast_num"] = (*number).into();
        }
        details
    }

    pub fn utc(&self, time_s: f64) -> String {
        timeline::utc(self.started_unix_s + time_s)
    }
}
