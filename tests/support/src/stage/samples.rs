//! Made-up inputs of any size.

use std::path::Path;

use serde_json::{Value, json};

/// A GaggiMate profile that steps down from 9 bar.
pub fn profile(phases: u32, seconds: u32) -> Value {
    let phase = |number: u32| {
        let pump = json!({"target": "pressure", "pressure": 9.0 - 0.25 * f64::from(number), "flow": 0});
        json!({"name": format!("Step {number}"), "phase": "brew", "valve": 1, "duration": seconds / phases, "pump": pump})
    };
    let phases: Value = (0..phases).map(phase).collect();
    json!({"id": "steps", "label": "Steps", "type": "pro", "temperature": 93, "phases": phases})
}

pub fn session_id(number: u32) -> String {
    format!("{number:032x}")
}

/// A RoastPilot log of a roast of twelve minutes.
pub fn roast_log(number: u32, rows: u32) -> String {
    let row = |time_s: f64, mut fields: Value| {
        let at = jiff::Timestamp::from_second(1_780_000_000 + 86_400 * i64::from(number) + time_s as i64).unwrap();
        fields["monotonic_seconds"] = time_s.into();
        fields["recorded_at_utc"] = at.to_string().into();
        fields["session_id"] = session_id(number).into();
        fields["simulated"] = true.into();
        (time_s, format!("{fields}\n"))
    };
    let reading = |time_s: f64| {
        let since_charge_s = (time_s - 60.0).max(0.0);
        let bean_c = 250.0 - 200.0 * (-since_charge_s / 480.0).exp() + 130.0 * (-since_charge_s / 25.0).exp();
        let fields = json!({"type": "telemetry", "bean_temp_c": bean_c.round(), "env_temp_c": 220,
            "heat_level_percent": 70, "fan_level_percent": 30, "cooling_on": false});
        row(time_s, fields)
    };
    let mut log: Vec<_> = (0..rows).map(|at| reading(720.0 * f64::from(at) / f64::from(rows))).collect();
    let marks = [(60, "beans_added"), (560, "first_crack_detected"), (700, "beans_dropped"), (720, "cooling_stopped")];
    log.extend(marks.map(|(time_s, kind)| row(time_s.into(), json!({"type": "event", "kind": kind, "payload": {}}))));
    log.sort_by(|one, other| one.0.total_cmp(&other.0));
    log.into_iter().map(|(_, line)| line).collect()
}

pub fn write_noise(path: &Path, sample_rate: u32, seconds: u32) {
    let format =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let (mut wav, mut random) = (hound::WavWriter::create(path, format).unwrap(), fastrand::Rng::with_seed(1));
    let mut writer = wav.get_i16_writer(seconds * sample_rate);
    (0..seconds * sample_rate).for_each(|_| writer.write_sample(random.i16(-2000..2000)));
    writer.flush().unwrap();
    wav.finalize().unwrap();
}
