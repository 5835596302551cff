//! `roast.jsonl`, appended as the roast goes, so that a crash loses only the last seconds.
//! Its readers know only RoastPilot's rows, so commands and alerts ride on the next one as `annotations`.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::Value as Json;

use super::policy::Verdict;
use super::session::Session;
use super::timeline::{self, Cursor, Sample, event_json};
use super::{hold_heat, keeper};
use crate::host::Host;
use crate::sandbox::Call;
use demitasse_contract::to_object;

pub const FILE: &str = "roast.jsonl";
const LOG_VERSION: u32 = 1;

#[derive(Default)]
pub struct LiveLog {
    is_queued: AtomicBool,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    cursor: Cursor,
    last_slot: Option<f64>,
    has_rows: bool,
    annotations: Vec<Json>,
    /// Rows that the disk has not taken yet. They are kept until it does.
    unwritten: Vec<u8>,
    has_failed: bool,
}

pub fn flush(host: &Arc<Host>, session: &Arc<Session>) {
    if session.log.is_queued.swap(true, Ordering::SeqCst) {
        return;
    }
    let (writer, session) = (host.clone(), session.clone());
    host.roasting.disk.run(move || {
        session.log.is_queued.store(false, Ordering::SeqCst);
        let mut progress = session.log.progress.lock();
        let has_mark = progress.gather(&session);
        if progress.unwritten.is_empty() {
            return;
        }
        let outcome = append(&session.folder, &progress.unwritten, has_mark);
        let had_failed = std::mem::replace(&mut progress.has_failed, outcome.is_err());
        match outcome {
            Ok(()) => progress.unwritten.clear(),
            Err(_) if had_failed => {}
            Err(error) => {
                let message = format!(
                    "The log in {} cannot be written: {error}. The roast is kept, and saved once there is room.",
                    session.folder.display()
                );
                keeper::alert(&writer, Some(&session), (Verdict::Allow, "log_unwritable", &message));
                hold_heat(
                    Call::with_catalog(&writer, session.catalog.clone(), "log_unwritable"),
                    "The log cannot be written.",
                );
            }
        }
    });
}

impl Progress {
    /// Turns what is new into rows, and says whether a mark was among it.
    fn gather(&mut self, session: &Session) -> bool {
        let timeline = session.timeline.lock();
        let (samples, events) = timeline.since(&mut self.cursor);
        let last_of_all = timeline.samples.last().copied().filter(|_| timeline.closed);
        drop(timeline);

        let mut samples = samples.into_iter().peekable();
        for event in &events {
            while let Some(sample) = samples.next_if(|sample| sample.time_s <= event.time_s) {
                self.add_sample(session, sample);
            }
            if timeline::is_mark(event) {
                self.add_row(session, "event", event_json(event));
            } else if event.kind == timeline::WINDOW {
                let mut row = to_object(&event.payload);
                row.insert("monotonic_seconds".into(), event.time_s.into());
                self.add_row(session, timeline::WINDOW, row.into());
            } else {
                self.annotations.push(event_json(event));
            }
        }
        samples.for_each(|sample| self.add_sample(session, sample));
        if let Some(sample) = last_of_all.filter(|_| !self.annotations.is_empty()) {
            self.add_row(session, "telemetry", sample.to_json());
        }
        events.iter().any(timeline::is_mark)
    }

    fn add_sample(&mut self, session: &Session, sample: Sample) {
        let slot = Some((sample.time_s / session.options.sample_interval_s).floor());
        if std::mem::replace(&mut self.last_slot, slot) != slot {
            self.add_row(session, "telemetry", sample.to_json());
        }
    }

    fn add_row(&mut self, session: &Session, kind: &str, mut row: Json) {
        row["type"] = kind.into();
        row["session_id"] = session.id.as_str().into();
        row["recorded_at_utc"] = session.utc(row["monotonic_seconds"].as_f64().unwrap_or_default()).into();
        if session.simulated {
            row["simulated"] = true.into();
        }
        if !self.annotations.is_empty() {
            row["annotations"] = std::mem::take(&mut self.annotations).into();
        }
        if !std::mem::replace(&mut self.has_rows, true) {
            row["log_version"] = LOG_VERSION.into();
            row["details"] = session.details();
        }
        row.sort_all_objects();
        self.unwritten.extend(format!("{row}\n").bytes());
    }
}

/// Whole rows or none.
fn append(folder: &Path, rows: &[u8], is_precious: bool) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = OpenOptions::new().append(true).create(true).open(folder.join(FILE))?;
    let length = file.metadata()?.len();
    let written = file.write_all(rows).and_then(|()| if is_precious { file.sync_data() } else { Ok(()) });
    written.inspect_err(|_| drop(file.set_len(length)))
}
