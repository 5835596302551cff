//! One session: its timeline, and what was fixed when it began.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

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
use demitasse_contract::figures::{Figure, Group};
use demitasse_contract::roasts::Roast;

pub struct Session {
    pub id: String,
    pub cold: bool,
    pub started_unix_s: f64,
    pub began: Instant,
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
    /// The status as it was when the session was finalised, so that the result can be given again.
    pub at_finalising: OnceLock<Vec<Group>>,
    /// The keys of `t0_status` that differ from their resting values.
    pub t0_status: Mutex<Vec<Figure>>,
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
            began: Instant::now(),
            simulated: moment.is_simulated(),
            timeline: Mutex::default(),
            device: Mutex::new(moment),
            log: LiveLog::default(),
            exporting: Mutex::default(),
            charge_watch: ChargeWatch::default(),
            pilot: Pilot::default(),
            senses: OnceLock::new(),
            at_finalising: OnceLock::new(),
            t0_status: Mutex::default(),
            id,
            cold,
            options,
            catalog,
            label,
        }
    }

    pub fn reported(&self, subject: &str) -> Vec<Figure> {
        match subject {
            "t0" => self.t0_status.lock().clone(),
            _ => self.senses.get().map(|senses| senses.status(subject)).unwrap_or_default(),
        }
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
