//! Looking at whole roasts: one, a list, side by side, or as a picture.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::{Roast, RoastReport};
use demitasse_sdk::roasts::{BEAN, ENVIRONMENT, FAN, HEAT, RATE_OF_RISE, round3};
use demitasse_sdk::tool::{Arguments, Failure, Image, Outcome, Reply};
use serde_json::{Value, json};

use crate::host::charts::{self, ChartError, RoastPlot};
use crate::host::roast_metrics;
use crate::host::roast_sessions::{RoasterError, Session};
use crate::host::roast_timeline::{self, Extent};
use crate::reply::{group, merged, object, pick, plain, reply};

const MOST_LISTED: i64 = 50;
const MOST_COMPARED: usize = 6;
const CURVE_ROWS: usize = 40;

pub struct Analysed {
    pub session: Session,
    report: RoastReport,
}

impl Analysed {
    pub fn read(id: Option<&str>) -> Result<Self, RoasterError> {
        let session = Session::read(id, Extent::Whole)?;
        Ok(Self { report: roast_metrics::analyze(&session.roast), session })
    }

    pub fn figures(&self) -> &[Figure] {
        group(&self.report.groups, "roast")
    }

    fn heading(&self) -> Value {
        let roast = &self.session.roast;
        json!({
            "session_id": self.session.id(),
            "started_at_utc": roast.utc(0.0),
            "phase": self.session.phase,
            "beans": roast.details.text("beans"),
            "simulated": roast.is_simulated(),
            "interrupted": roast.details.flag("interrupted").unwrap_or(false),
        })
    }

    fn findings(&self) -> Value {
        let findings = self.report.findings.iter();
        findings
            .map(|found| json!({"name": found.name, "at_s": found.at_s.map(f32::round), "message": found.message}))
            .collect()
    }
}

pub fn list(arguments: &Arguments) -> Outcome {
    let limit = plain(arguments.integer("limit"))?.unwrap_or(10).clamp(1, MOST_LISTED);
    let offset = usize::try_from(plain(arguments.integer("offset"))?.unwrap_or(0))
        .map_err(|_| Failure::Plain("offset must be 0 or more.".into()))?;
    let ids = roast_timeline::ids()?;
    let row = |id: &String| match Analysed::read(Some(id)) {
        Ok(roast) => merged(roast.heading(), pick(roast.figures(), "total_s first_crack_c drop_c development_percent")),
        Err(error) => json!({"session_id": id, "error": error.message()}),
    };
    let roasts: Vec<_> = ids.iter().skip(offset).take(limit as usize).map(row).collect();
    let next_offset = Some(offset + roasts.len()).filter(|next| *next < ids.len());
    reply(json!({"roasts": roasts, "total": ids.len(), "next_offset": next_offset}))
}

pub fn analyze(arguments: &Arguments) -> Outcome {
    let roast = Analysed::read(plain(arguments.text("session_id"))?.as_deref())?;
    let groups = roast.report.groups.iter().map(|group| (&group.name, object(&group.figures))).collect();
    let more = json!({"findings": roast.findings(), "curve": curve(&roast.session.roast, &roast.report)});
    reply(merged(merged(roast.heading(), groups), more))
}

/// Evenly spaced samples, the last among them.
fn curve(roast: &Roast, report: &RoastReport) -> Value {
    let rates = report.channels.iter().find(|channel| channel.name == RATE_OF_RISE);
    let row = |sample: usize| {
        let readings = [BEAN, ENVIRONMENT, HEAT, FAN].map(|channel| roast.reading(channel, sample));
        let rate = rates.and_then(|rates| rates.values.get(sample)).map(|rate| f64::from(*rate));
        let values = [Some(roast.time_s[sample])].into_iter().chain(readings).chain([rate]);
        values.map(|value| value.map(|value| (value * 10.0).round() / 10.0)).collect::<Value>()
    };
    let count = roast.time_s.len();
    let rows: Value = (0..count).rev().step_by(count.div_ceil(CURVE_ROWS).max(1)).rev().map(row).collect();
    json!({"columns": ["monotonic_seconds", BEAN, ENVIRONMENT, HEAT, FAN, RATE_OF_RISE], "rows": rows})
}

/// The roasts named, or else the latest `default`, oldest first.
fn chosen(arguments: &Arguments, default: usize) -> Result<Vec<Analysed>, Failure> {
    let given = arguments.value("session_ids").or(arguments.value("session_id"));
    let mut ids: Vec<String> = match given {
        None => Vec::new(),
        Some(Value::String(id)) => vec![id.clone()],
        Some(list) => serde_json::from_value(list.clone())
            .map_err(|_| Failure::Plain("session_ids must be a list of ids from list_roasts.".into()))?,
    };
    if ids.len() > MOST_COMPARED {
        return Err(Failure::Plain(format!("session_ids holds at most {MOST_COMPARED} roasts. Pick fewer.")));
    }
    if ids.is_empty() && default == 1 {
        return Ok(vec![Analysed::read(None)?]);
    }
    if ids.is_empty() {
        ids = roast_timeline::ids()?.into_iter().take(default).rev().collect();
    }
    ids.iter().map(|id| Ok(Analysed::read(Some(id))?)).collect()
}

pub fn compare(arguments: &Arguments) -> Outcome {
    let roasts = chosen(arguments, 2)?;
    let [first, _, ..] = &roasts[..] else {
        return Err(Failure::Plain("A comparison needs two roasts. list_roasts shows what there is.".into()));
    };
    let row = |(place, roast): (usize, &Analysed)| {
        // The rest are times on each session's own clock, which do not compare.
        let is_comparable = |figure: &&Figure| {
            group(&roast.report.groups, "marked").value(&figure.name).is_none() || figure.name.ends_with("percent")
        };
        let figures = || roast.figures().iter().filter(is_comparable);
        let difference = |name: &str| Some(round3(roast.figures().number(name)? - first.figures().number(name)?));
        let differences: Value = figures().map(|figure| (&figure.name, difference(&figure.name))).collect();
        let more = json!({
            "figures": object(figures()),
            "difference_from_first": (place > 0).then_some(differences),
            "findings": roast.findings(),
        });
        merged(roast.heading(), more)
    };
    reply(json!({"roasts": roasts.iter().enumerate().map(row).collect::<Value>()}))
}

pub fn chart(arguments: &Arguments) -> Outcome {
    let roasts = chosen(arguments, 1)?;
    let headings: Value = roasts.iter().map(Analysed::heading).collect();
    let plot = |Analysed { session, report }| {
        let name = session.roast.details.text("beans").unwrap_or("Roast");
        RoastPlot { label: format!("{name:.30} {:.8}", session.id()), roast: session.roast, report }
    };
    let bytes = charts::draw_roasts(&roasts.into_iter().map(plot).collect::<Vec<_>>())
        .map_err(|(ChartError::NothingToDraw(message) | ChartError::TooMany(message))| Failure::Plain(message))?;
    Ok(Reply {
        images: vec![Image { media_type: "image/png".into(), bytes }],
        ..Reply::json(&json!({"roasts": headings}))
    })
}
