//! A recording in the firmware's own files, `.slog` and `index.bin`.

use demitasse_contract::shot_runs::Ending;

use super::{Recording, Sample};

/// Ends each header and index entry, in bytes that the firmware leaves at zero, so that readers can tell.
const SIMULATED_MARK: &[u8] = b"SIMULATE";
const MAX_TRANSITIONS: usize = 12;

/// A record of fixed size, filled by offset.
struct Record(Vec<u8>);

impl Record {
    fn marked(size: usize) -> Self {
        let mut record = Self(vec![0; size]);
        record.put(size - SIMULATED_MARK.len(), SIMULATED_MARK);
        record
    }

    fn put(&mut self, at: usize, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0[at..at + bytes.len()].copy_from_slice(bytes);
        self
    }

    /// Cuts at a byte count, as the firmware does, and leaves room for the closing NUL.
    fn text(&mut self, at: usize, size: usize, text: &str) -> &mut Self {
        self.put(at, &text.as_bytes()[..text.len().min(size - 1)])
    }
}

fn tenths(value: f32) -> [u8; 2] {
    ((value * 10.0).round() as u16).to_le_bytes()
}

fn hundredths(value: f32) -> [u8; 2] {
    ((value * 100.0).round() as i16).to_le_bytes()
}

/// The firmware's number for why a phase ended.
fn exit_code(ending: Ending) -> u8 {
    match ending {
        Ending::Weight | Ending::Ratio => 1,
        Ending::Pressure => 2,
        Ending::Flow => 3,
        Ending::WaterPumped => 4,
        Ending::Duration => 5,
        Ending::SafetyTimeout => 6,
        // No simulated shot ends so.
        Ending::Manual | Ending::Unknown => 0,
    }
}

impl Sample {
    /// The weight and its flow as logged: version 8 fills in for a missing scale from its model.
    fn logged_scale(&self, version: u8) -> (f32, f32) {
        if version >= 8 && !self.scale_connected {
            (self.estimated_weight_g, self.puck_flow_ml_s)
        } else {
            (self.weight_g, self.scale_flow_g_s)
        }
    }

    fn status(&self, version: u8) -> u16 {
        let bits = |is_set: bool, bits: u16| if is_set { bits } else { 0 };
        let all = bits(self.scale_connected, 0x14D) | bits(self.stops_by_weight, 0x82) | bits(self.settling, 0x10);
        if version >= 8 { all | 0x20 } else { all & 0x1F }
    }

    fn write(&self, version: u8, tick: usize, file: &mut Vec<u8>) {
        if version >= 6 {
            file.extend(self.time_ms.to_le_bytes());
        } else {
            file.extend((tick as u16).to_le_bytes());
        }
        let (weight_g, scale_flow_g_s) = self.logged_scale(version);
        let resistance = (self.pressure_bar.sqrt() / self.puck_flow_ml_s * 100.0) as u16;
        let leading = [self.target_temperature_c, self.temperature_c, self.target_pressure_bar, self.pressure_bar];
        let flows = [self.pump_flow_ml_s, self.target_flow_ml_s, self.puck_flow_ml_s, scale_flow_g_s];
        file.extend(leading.map(tenths).as_flattened());
        file.extend(flows.map(hundredths).as_flattened());
        file.extend([weight_g, self.estimated_weight_g].map(tenths).as_flattened());
        file.extend([resistance, self.status(version)].map(u16::to_le_bytes).as_flattened());
        if version >= 7 {
            file.extend(tenths(self.water_pumped_ml));
        }
    }
}

impl Recording {
    /// The log in a version from 5 to 8. Version 5 has no exit reasons, like firmware 1.8.1.
    pub fn slog(&self, version: u8, started_at_unix_s: u32) -> Vec<u8> {
        let (sample_size, mask): (u8, u32) = match version {
            ..=5 => (26, 0x1FFF),
            6 => (28, 0x1FFF),
            _ => (30, 0x3FFF),
        };
        let code = |ending: Option<Ending>| ending.filter(|_| version >= 6).map_or(0, exit_code);
        let phases = &self.phases[..self.phases.len().min(MAX_TRANSITIONS)];
        let mut header = Record::marked(512);
        header
            .put(0, b"SHOT")
            .put(4, [version, sample_size])
            .put(6, [512, 250].map(u16::to_le_bytes).as_flattened())
            .put(12, [mask, self.samples.len() as u32, self.duration_ms].map(u32::to_le_bytes).as_flattened())
            .put(24, started_at_unix_s.to_le_bytes())
            .text(28, 32, &self.profile_id)
            .text(60, 48, &self.profile_name)
            .put(108, tenths(self.samples.last().map_or(0.0, |last| last.logged_scale(version).0)))
            .put(458, [phases.len() as u8, code(self.ending)]);
        for (at, (phase, ending_before)) in (110..).step_by(29).zip(phases) {
            header.put(at, (phase.first_sample as u16).to_le_bytes());
            header.put(at + 2, [phase.number as u8, code(*ending_before)]).text(at + 4, 25, &phase.name);
        }
        let mut file = header.0;
        for (tick, sample) in self.samples.iter().enumerate() {
            sample.write(version, tick, &mut file);
        }
        file
    }

    pub fn index_entry(&self, id: u32, started_at_unix_s: u32) -> IndexEntry {
        IndexEntry {
            id,
            started_at_unix_s,
            duration_ms: self.duration_ms,
            weight_g: self.samples.last().map_or(0.0, |last| last.weight_g),
            completed: true,
            profile_id: self.profile_id.clone(),
            profile_name: self.profile_name.clone(),
            ..IndexEntry::default()
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct IndexEntry {
    pub id: u32,
    pub started_at_unix_s: u32,
    pub duration_ms: u32,
    pub weight_g: f32,
    pub rating: u8,
    pub completed: bool,
    pub deleted: bool,
    pub has_notes: bool,
    pub profile_id: String,
    pub profile_name: String,
}

pub fn index_bin(entries: &[IndexEntry], next_id: u32) -> Vec<u8> {
    let mut header = Record::marked(32);
    header.put(0, b"SIDX").put(4, [1, 128].map(u16::to_le_bytes).as_flattened());
    header.put(8, [entries.len() as u32, next_id].map(u32::to_le_bytes).as_flattened());
    let mut file = header.0;
    for entry in entries {
        let flags = u8::from(entry.completed) | u8::from(entry.deleted) << 1 | u8::from(entry.has_notes) << 2;
        let mut record = Record::marked(128);
        record.put(0, [entry.id, entry.started_at_unix_s, entry.duration_ms].map(u32::to_le_bytes).as_flattened());
        record.put(12, tenths(entry.weight_g)).put(14, [entry.rating, flags]);
        record.text(16, 32, &entry.profile_id).text(48, 48, &entry.profile_name);
        file.extend(record.0);
    }
    file
}
