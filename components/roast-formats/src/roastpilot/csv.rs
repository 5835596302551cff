//! `roast.csv`: samples and events in order of time, with the running metrics.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::{LogError, Roast, RoastEvent};
use demitasse_sdk::roasts::{BEAN, CHARGE, COOLING, DROP, ENVIRONMENT, FAN, FIRST_CRACK, HEAT, Meter};

use super::{Controls, add_mark, exported_samples, parse_utc, phase, standing_events};
use crate::builder::{Builder, Sample};
use crate::table::{self, Row, Table, decimal, inert};

const TIMESTAMP: &str = "timestamp_utc";
pub const REQUIRED_COLUMNS: [&str; 2] = [TIMESTAMP, BEAN];
const HEADER: &str = "timestamp_utc,elapsed_seconds,phase,bean_temp_c,env_temp_c,heat_level_percent,\
    fan_level_percent,cooling_on,event,beans_added,first_crack_detected,beans_dropped,development_time_percent,\
    bean_ror_c_per_min,env_ror_c_per_min,bean_delta_60s_c,env_delta_60s_c,fc_model_repo,fc_model_revision,\
    fc_model_precision";
/// A column, and the key of the first-crack payload that fills it.
const MODEL_COLUMNS: [(&str, &str); 3] =
    [("fc_model_repo", "repo_id"), ("fc_model_revision", "revision"), ("fc_model_precision", "precision")];
/// Readers count on the columns, so this stands in the first row's last one, which is empty until first crack.
const SIMULATED: &str = "SIMULATED";

pub fn read(table: &Table) -> Result<Roast, LogError> {
    let [timestamp, bean, environment, heat, fan, cooling, event] =
        [TIMESTAMP, BEAN, ENVIRONMENT, HEAT, FAN, COOLING, "event"].map(|name| table.column(&[name]));
    let last = table.column(&[MODEL_COLUMNS[2].0]);
    let mut builder = Builder::new("roastpilot-csv");
    if event.is_none() {
        builder.warnings.push("The file has no `event` column, so nothing is marked.".into());
    }
    table.read_rows(&mut builder, |row, builder| {
        let time_s = row.parsed(timestamp, "a time like 2026-06-07T13:05:12+00:00", parse_utc)?;
        let time_s = time_s.ok_or_else(|| row.malformed("has no timestamp_utc"))?;
        let sample = Sample {
            time_s,
            bean: row.number(bean)?,
            environment: row.number(environment)?,
            heat: row.number(heat)?,
            fan: row.number(fan)?,
            cooling: row.parsed(cooling, "True or False", parse_flag)?,
        };
        builder.detail("simulated", (row.text(last) == Some(SIMULATED)).then_some(true));
        match row.text(event) {
            Some(kind) => add_mark(builder, read_event(&kind.to_lowercase(), &sample, table, row)),
            None => builder.samples.push(sample),
        }
        Ok(())
    })?;

    // The file does not say when the session began, so its clock starts at the earliest row.
    let sampled = builder.samples.iter_mut().map(|sample| &mut sample.time_s);
    let times: Vec<_> = sampled.chain(builder.events.iter_mut().map(|event| &mut event.time_s)).collect();
    let start_unix_s = times.iter().map(|unix_s| **unix_s).fold(f64::INFINITY, f64::min);
    for time_s in times {
        *time_s = ((*time_s - start_unix_s) * 1e6).round() / 1e6;
    }
    builder.started_at(Some(start_unix_s));
    builder.finish()
}

fn read_event(kind: &str, state: &Sample, table: &Table, row: &Row) -> RoastEvent {
    let mut event = RoastEvent::new(kind, state.time_s);
    if kind == FIRST_CRACK {
        let model = |(column, key)| Some(Figure::new(key, row.text(table.column(&[column]))?));
        event.payload.extend(MODEL_COLUMNS.into_iter().filter_map(model));
    } else if kind != CHARGE {
        event.payload.extend(state.heat.map(|heat| Figure::new(HEAT, heat)));
        event.payload.extend(state.fan.map(|fan| Figure::new(FAN, fan)));
        event.payload.extend(state.cooling.map(|cooling| Figure::new(COOLING, cooling)));
    }
    event
}

fn parse_flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

pub fn write(roast: &Roast) -> Vec<u8> {
    let events = standing_events(roast);
    let mut sheet = Sheet { roast, meter: roast.meter(), passed: Vec::new() };
    let mut pending = events.into_iter().peekable();
    let mut samples = exported_samples(roast).peekable();
    let mut rows = std::iter::from_fn(|| {
        let next_sample_s = samples.peek().map_or(f64::INFINITY, |&sample| roast.time_s[sample]);
        match pending.next_if(|event| event.time_s <= next_sample_s) {
            Some(event) => Some(sheet.event_row(event)),
            None => samples.next().map(|sample| sheet.row(roast.time_s[sample], Some(sample), None)),
        }
    });
    let mut first = rows.next();
    if let Some(cell) = first.as_mut().and_then(|row| row.last_mut()).filter(|_| roast.is_simulated()) {
        *cell = SIMULATED.into();
    }
    table::write(b',', std::iter::once(HEADER.split(',').map(String::from).collect()).chain(first).chain(rows))
}

struct Sheet<'a> {
    roast: &'a Roast,
    meter: Meter<'a>,
    /// The first event of each kind in the rows so far.
    passed: Vec<&'a RoastEvent>,
}

impl<'a> Sheet<'a> {
    fn event_row(&mut self, event: &'a RoastEvent) -> Vec<String> {
        if self.passed(&event.kind).is_none() {
            self.passed.push(event);
        }
        self.row(event.time_s, self.roast.sample_at(event.time_s), Some(event))
    }

    fn passed(&self, kind: &str) -> Option<&RoastEvent> {
        self.passed.iter().copied().find(|event| event.kind == kind)
    }

    fn row(&self, time_s: f64, sample: Option<usize>, event: Option<&RoastEvent>) -> Vec<String> {
        let Self { roast, meter, .. } = self;
        let controls = Controls::at(roast, sample, event);
        let temperature = |name| decimal(sample.and_then(|sample| roast.reading(name, sample)));
        let level = |level: Option<i64>| level.map(|level| level.to_string()).unwrap_or_default();
        let flag = |flag: bool| if flag { "True" } else { "False" }.to_owned();
        let mut row = vec![
            roast.utc(time_s),
            decimal(meter.roast_elapsed_s(time_s)),
            phase(self.passed.iter().copied()).into(),
            temperature(BEAN),
            temperature(ENVIRONMENT),
            level(controls.heat),
            level(controls.fan),
            flag(controls.cooling),
            event.map(|event| event.kind.clone()).unwrap_or_default(),
        ];
        row.extend([CHARGE, FIRST_CRACK, DROP].map(|kind| flag(self.passed(kind).is_some())));
        row.push(decimal(meter.development_percent(time_s)));
        row.extend([BEAN, ENVIRONMENT].map(|name| decimal(meter.rate_of_rise(name, time_s))));
        row.extend([BEAN, ENVIRONMENT].map(|name| decimal(meter.delta_60s(name, time_s))));
        let model = |key| self.passed(FIRST_CRACK)?.payload.text(key).map(|text| inert(&format!("{text:.200}")));
        row.extend(MODEL_COLUMNS.map(|(_, key)| model(key).unwrap_or_default()));
        row
    }
}
