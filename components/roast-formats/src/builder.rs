//! Collects what a reader finds, and makes a roast of it that keeps the contract's promises.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Channel, Figure, Value};
use demitasse_sdk::contract::roasts::{LogError, Roast, RoastEvent};
use demitasse_sdk::roasts::{BEAN, COOLING, COOLING_STOPPED, ENVIRONMENT, FAN, FAULT, HEAT};

const MAX_SAMPLES: usize = 100_000;
const MAX_EVENTS: usize = 20_000;
const MAX_TIME_S: f64 = 7.0 * 86_400.0;
/// A reading that is repeated for longer would pass for a level curve.
const LONGEST_SILENT_GAP_S: f64 = 30.0;
/// From 2000 to 2100. Anything else is a clock that was never set.
pub const PLAUSIBLE_UNIX_S: std::ops::Range<f64> = 946_684_800.0..4_102_444_800.0;

/// One row of a log, in Celsius.
#[derive(Default)]
pub struct Sample {
    pub time_s: f64,
    pub bean: Option<f64>,
    pub environment: Option<f64>,
    pub heat: Option<f64>,
    pub fan: Option<f64>,
    pub cooling: Option<bool>,
}

#[derive(Default)]
pub struct Builder {
    pub samples: Vec<Sample>,
    pub events: Vec<RoastEvent>,
    pub warnings: Vec<String>,
    details: Vec<Figure>,
}

pub fn check_size(samples: usize, events: usize) -> Result<(), LogError> {
    if samples > MAX_SAMPLES || events > MAX_EVENTS {
        return Err(LogError::TooLarge(format!(
            "The log has over {MAX_SAMPLES} samples or {MAX_EVENTS} events. Keep one roast in each log."
        )));
    }
    Ok(())
}

impl Builder {
    pub fn new(format: &str) -> Self {
        Self { details: vec![Figure::new("format", format)], ..Self::default() }
    }

    /// The first value given for a name stays.
    pub fn detail(&mut self, name: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value.filter(|_| self.details.value(name).is_none()) {
            self.details.push(Figure::new(name, value));
        }
    }

    pub fn started_at(&mut self, unix_s: Option<f64>) {
        self.detail("started_at_unix_s", unix_s.filter(|unix_s| PLAUSIBLE_UNIX_S.contains(unix_s)));
    }

    /// For logs that are only ever saved after the roast.
    pub fn stop_at_last_sample(&mut self) {
        self.detail("stopped_s", self.samples.iter().map(|sample| sample.time_s).reduce(f64::max));
    }

    pub fn check_size(&self) -> Result<(), LogError> {
        check_size(self.samples.len(), self.events.len())
    }

    pub fn finish(mut self) -> Result<Roast, LogError> {
        self.check_size()?;
        self.check_times()?;
        let rows = self.samples.len();
        self.detail("samples", Some(rows as f64));
        self.detail("unit", Some("C"));
        let end = self.events.iter().find(|event| [COOLING_STOPPED, FAULT].contains(&event.kind.as_str()));
        self.detail("stopped_s", end.map(|event| event.time_s));

        let Self { mut samples, events, mut warnings, details } = self;
        samples.retain(|sample| temperature(sample.bean).is_some());
        if samples.is_empty() && (rows > 0 || events.is_empty()) {
            return Err(LogError::NoSamples(
                "The log has no bean temperatures. Check that the probe was recording, or pick another log.".into(),
            ));
        }
        if samples.len() < rows {
            warnings.push(format!("Left out {} of {rows} samples for lack of a bean reading.", rows - samples.len()));
        }
        if !samples.is_sorted_by_key(|sample| sample.time_s) {
            samples.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
            warnings.push("The samples were out of order, and have been sorted by time.".into());
        }
        warnings.extend(environment_gap(&samples));
        let channels = [
            channel(BEAN, &samples, |sample| sample.bean),
            channel(ENVIRONMENT, &samples, |sample| temperature(sample.environment)),
            channel(HEAT, &samples, |sample| percent(sample.heat)),
            channel(FAN, &samples, |sample| percent(sample.fan)),
            channel(COOLING, &samples, |sample| sample.cooling.map(f64::from)),
        ];
        let mut channels: Vec<_> = channels.into_iter().flatten().collect();
        if samples.is_empty() {
            channels.push(Channel { name: BEAN.into(), values: Vec::new() });
        }
        Ok(Roast { time_s: samples.iter().map(|sample| sample.time_s).collect(), channels, events, details, warnings })
    }

    fn check_times(&self) -> Result<(), LogError> {
        let sampled = self.samples.iter().map(|sample| sample.time_s);
        let mut times = sampled.chain(self.events.iter().map(|event| event.time_s));
        times.find(|time_s| !(-MAX_TIME_S..=MAX_TIME_S).contains(time_s)).map_or(Ok(()), |time_s| {
            Err(LogError::Malformed(format!(
                "A time of {time_s} s is over a week from the start of the log. Correct or remove that row."
            )))
        })
    }
}

fn temperature(celsius: Option<f64>) -> Option<f64> {
    celsius.filter(|celsius| (-50.0..=1000.0).contains(celsius))
}

/// A warning about the first long stretch without an environment reading, in a log that has some.
fn environment_gap(samples: &[Sample]) -> Option<String> {
    let is_missing = |sample: &Sample| temperature(sample.environment).is_none();
    let stretches = samples.chunk_by(|one, next| is_missing(one) == is_missing(next));
    let (from_s, to_s) = stretches
        .filter(|stretch| is_missing(&stretch[0]) && stretch.len() < samples.len())
        .map(|gap| (gap[0].time_s, gap[gap.len() - 1].time_s))
        .find(|(from_s, to_s)| to_s - from_s > LONGEST_SILENT_GAP_S)?;
    Some(format!(
        "The environment probe gave no reading from {from_s:.0} to {to_s:.0} s. Its curve is drawn level there."
    ))
}

pub fn percent(level: Option<f64>) -> Option<f64> {
    level.filter(|level| (0.0..=100.0).contains(level))
}

/// A missing value repeats the one before it; those before the first repeat the first.
fn channel(name: &str, samples: &[Sample], read: impl Fn(&Sample) -> Option<f64>) -> Option<Channel> {
    let mut held = samples.iter().find_map(&read)?;
    let values = samples.iter().map(|sample| {
        held = read(sample).unwrap_or(held);
        held as f32
    });
    Some(Channel { name: name.into(), values: values.collect() })
}
