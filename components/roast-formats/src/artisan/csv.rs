//! Artisan's tab-separated export.

use demitasse_sdk::contract::roasts::{LogError, Roast, RoastEvent};
use demitasse_sdk::roasts::{BEAN, CHARGE, ENVIRONMENT, FAN, HEAT, TURNING_POINT};
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::{FAN_NAMES, HEAT_NAMES, MARKS, Unit, local_start, nearest_sample, require_samples, unix_s};
use crate::builder::{Builder, Sample};
use crate::table::{self, Table, column_key, decimal};

pub const FORMAT: &str = "artisan-csv";
pub const REQUIRED_COLUMNS: [&str; 2] = ["Time1", "BT"];
const DATE_FORMAT: &str = "%d.%m.%Y";

/// The profile's marks with the turning point after the charge, as the first line lists them.
fn marks() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    MARKS[..1].iter().copied().chain([(TURNING_POINT, "TP", "TP")]).chain(MARKS[1..].iter().copied())
}

pub fn read(table: &Table) -> Result<Roast, LogError> {
    let field = |name: &str| {
        let mut fields = table.preamble.iter().flatten().filter_map(|cell| cell.split_once(':'));
        fields.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    };
    let unit = Unit::parse(field("Unit"), "Put a line with Unit:C or Unit:F above the header.")?;
    let [time, bean, environment, event] = ["Time1", "BT", "ET", "Event"].map(|name| table.column(&[name]));
    let (heat, fan) = (table.column(HEAT_NAMES), table.column(FAN_NAMES));

    let mut builder = Builder::new(FORMAT);
    table.read_rows(&mut builder, |row, builder| {
        let time_s = row.parsed(time, "a time like 12:34", seconds)?.ok_or_else(|| row.malformed("has no Time1"))?;
        builder.samples.push(Sample {
            time_s,
            bean: unit.read(row.number(bean)?),
            environment: unit.read(row.number(environment)?),
            heat: row.number(heat)?,
            fan: row.number(fan)?,
            cooling: None,
        });
        let label = row.text(event).map(column_key);
        let mark = label.and_then(|label| marks().find(|(_, _, name)| column_key(name) == label));
        builder.events.extend(mark.map(|(kind, ..)| RoastEvent::new(kind, time_s)));
        Ok(())
    })?;
    for (kind, name, _) in marks() {
        // Marks with no rows under them are an export that failed, which `finish` then refuses.
        let is_missing = !builder.samples.is_empty() && !builder.events.iter().any(|event| event.kind == kind);
        let Some(typed) = field(name).filter(|typed| is_missing && !typed.is_empty()) else { continue };
        match seconds(typed) {
            Some(time_s) => builder.events.push(RoastEvent::new(kind, time_s)),
            None => builder.warnings.push(format!("Left out the {name} mark '{typed:.40}'. Write it like 12:34.")),
        }
    }

    let date = field("Date").and_then(|date| Date::strptime(DATE_FORMAT, date).or_else(|_| date.parse()).ok());
    let date = date.filter(|date| date.year() >= 100);
    if let Some(typed) = field("Date").filter(|typed| date.is_none() && !typed.is_empty()) {
        builder.warnings.push(format!("Left out the date '{typed:.40}'. Write it as DD.MM.YYYY, as Artisan does."));
    }
    let time = field("Time").and_then(|time| time.parse().ok()).unwrap_or(Time::midnight());
    builder.started_at(date.and_then(|date| unix_s(date.to_datetime(time), Offset::UTC)));
    builder.detail("unit", Some(unit.name()));
    builder.detail("simulated", field("Simulated").map(|_| true));
    builder.stop_at_last_sample();
    builder.finish()
}

/// Reads `mm:ss`. A spreadsheet takes that for hours and minutes, and saves it as `mm:ss:00`.
/// Artisan rounds the seconds alone, so 59.6 s is `00:60`.
fn seconds(text: &str) -> Option<f64> {
    let (minutes, rest) = text.split_once(':')?;
    let seconds: f64 = rest.strip_suffix(":00").unwrap_or(rest).parse().ok()?;
    let minutes: u32 = minutes.parse().ok()?;
    (0.0..=60.0).contains(&seconds).then(|| f64::from(minutes) * 60.0 + seconds)
}

fn clock(seconds: i64) -> String {
    format!("{:02}:{:02}", seconds / 60, seconds % 60)
}

pub fn write(roast: &Roast) -> Result<Vec<u8>, LogError> {
    require_samples(roast)?;
    let unit = Unit::of(roast);
    let second_of = |sample: usize| (roast.time_s[sample] - roast.time_s[0]).round() as i64;
    let mark_second = |kind| roast.mark_s(kind).map(|time_s| second_of(nearest_sample(roast, time_s)));
    let marked: Vec<_> = marks().map(|(kind, name, label)| (mark_second(kind), name, label)).collect();
    let start = |format| local_start(roast).map(|start| start.strftime(format).to_string()).unwrap_or_default();

    let mut first_line = vec![format!("Date:{}", start(DATE_FORMAT)), format!("Unit:{}", unit.name())];
    first_line.extend(marked.iter().map(|(at, name, _)| format!("{name}:{}", at.map(clock).unwrap_or_default())));
    first_line.push(format!("Time:{}", start("%H:%M")));
    first_line.extend(roast.is_simulated().then(|| "Simulated:yes".to_owned()));

    // Extra columns come in pairs.
    let has_controls = roast.channel(HEAT).or(roast.channel(FAN)).is_some();
    let width = if has_controls { 7 } else { 5 };
    let header = ["Time1", "Time2", "ET", "BT", "Event", "Heater", "Fan"].map(String::from)[..width].to_vec();

    let charge = mark_second(CHARGE);
    let samples = (0..roast.time_s.len()).filter(|&sample| sample == 0 || second_of(sample) > second_of(sample - 1));
    let rows = samples.map(|sample| {
        let second = second_of(sample);
        let temperature = |name| decimal(Some(unit.write(roast.reading(name, sample))));
        let level = |name| decimal(roast.reading(name, sample).or(Some(super::NO_READING)));
        let mut row = vec![
            clock(second),
            charge.filter(|&charge| charge <= second).map(|charge| clock(second - charge)).unwrap_or_default(),
            temperature(ENVIRONMENT),
            temperature(BEAN),
            marked.iter().find(|(at, ..)| *at == Some(second)).map_or("", |(_, _, label)| label).to_owned(),
            level(HEAT),
            level(FAN),
        ];
        row.truncate(width);
        row
    });
    Ok(table::write(b'\t', [first_line, header].into_iter().chain(rows)))
}
