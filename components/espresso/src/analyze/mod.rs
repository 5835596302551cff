//! `analyze_shot`: lays a report out in Gaggimate MCP's shape. Any group may be missing, since the
//! detector may be someone else's.

mod samples;
mod tree;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Figure, Finding, Group, Severity, Value};
use demitasse_sdk::contract::shots::{Report, Shot};
use demitasse_sdk::tool::{Arguments, Outcome};

use crate::beans::Beans;
use crate::contact::Contact;
use crate::kept::Kept;
use crate::reply::{rounded, success_about};
use crate::shots::{self, Analysed, ShotId};
use samples::Sampling;
use tree::{Node, Object};

const FACTS: [&str; 7] = [
    "samples",
    "duration_s",
    "peak_pressure_bar",
    "final_weight_g",
    "pump_off_s",
    "first_drip_s",
    "max_pressure_overshoot_bar",
];
/// The annotations of a summary, which prompts look up by name.
const BANDS: [&str; 8] = [
    "resistance_level",
    "resistance_erosion",
    "channeling_risk",
    "temperature_stability",
    "pressure_adherence",
    "pressure_overshoot",
    "flow_adherence",
    "flow_overshoot",
];
/// The groups that have a place of their own in the reply. All others are diagnostics.
const PLACED: [&str; 4] = ["facts", "run", "overview", "produced_by"];
/// Gaggimate MCP's nested diagnostics, which `overview` stands for in a summary.
const SUMMARISED: [&str; 6] = ["resistance", "channeling", "temperature", "extraction", "weight", "profile_compliance"];

pub fn analyze_shot(arguments: &Arguments) -> Outcome {
    let detail =
        arguments.choice("detail", &["summary", "per_phase", "per_phase_detailed", "detailed", "time_series"])?;
    let detail = detail.map_or("summary", |detail| if detail == "time_series" { "detailed" } else { detail });
    let (id, mut contact) = (ShotId::read(arguments)?, Contact::default());
    let mut analysed = shots::open(id, &mut contact)?;
    analysed.read_notes(&mut contact)?;
    let Analysed { shot, report, record, skipped } = &analysed;
    let number = record.stored.number;
    let kept = Kept::read(number);
    let noted = number.and_then(|number| kept.on(number, Some(record.stored.raw_start.into())));
    let in_library = || record.stored.rating.filter(|_| number.is_none() || !shots::keeps_notes());
    let rating = noted.map(|note| note.entry()).or_else(|| {
        Some(serde_json::json!({"shot_id": record.id(), "rating": rounded(in_library()?, 1), "notes": record.note["notes"]}))
    });
    let mut brew = record.brew(&Beans::default()).0;
    leave_out_text(&mut brew, rating.as_ref().and_then(|rating| rating["notes"].as_str()));
    let (rating, offline) = (rating.map(Node::Json), contact.notice());
    let reply = Object::default()
        .with("facts", facts(report))
        .with("run", report.group("run"))
        .with("findings", Node::List(report.findings.iter().map(finding).collect()))
        .with("shot", layout(number.map_or_else(|| record.id(), |number| format!("{number:06}")), shot, report, detail))
        .with("rating", rating)
        .with("brew", Node::Json(brew.into()))
        .with("library_id", record.library_id().filter(|_| record.stored.has_file).map(|id| Node::Json(id.into())))
        .with("incomplete", Node::Flag(shot.details.flag("incomplete") == Some(true)))
        .with("produced_by", report.group("produced_by"))
        .with_any("why_null", reasons(report))
        .with_any("skipped", skipped)
        .with_any("warnings", shot.warnings.iter().chain(&kept.warnings));
    let notices = [("latest", &contact.latest), ("machine_offline", &offline)];
    let notices = notices.into_iter().filter_map(|(key, notice)| Some((key, notice.as_deref()?)));
    success_about(
        record.is_simulated(),
        notices.fold(reply, |reply, (key, notice)| reply.with(key, Node::Text(notice))),
    )
}

/// A note can be as long as the rest of the reply, so what `rating` shows is not said twice.
fn leave_out_text(brew: &mut serde_json::Map<String, serde_json::Value>, shown: Option<&str>) {
    let Some((all, shown)) = brew.get("notes").and_then(|notes| notes.as_str()).zip(shown) else { return };
    let rest = format!("\n{all}\n").replacen(&format!("\n{shown}\n"), "\n", 1);
    match rest.trim() {
        "" => brew.shift_remove("notes"),
        rest => brew.insert("notes".into(), rest.into()),
    };
}

fn facts(report: &Report) -> Object<'_> {
    at_least(&FACTS, report.group("facts").map_or(&[], |facts| &facts.figures))
}

/// `given`, with a null for each of `names` that it lacks.
fn at_least<'a>(names: &[&'a str], given: &'a [Figure]) -> Object<'a> {
    let missing = names.iter().filter(|name| given.value(name).is_none());
    missing.fold(Object::of(given), |all, name| all.with(name, Node::Null))
}

/// Why figures are null, each reason once.
fn reasons(report: &Report) -> Vec<&String> {
    let shown = ["facts", "overview"].into_iter().filter_map(|name| report.group(name));
    let mut reasons = Vec::new();
    for figure in shown.flat_map(|group| &group.figures) {
        match &figure.value {
            Value::Absent(reason) if !reasons.contains(&reason) => reasons.push(reason),
            _ => {}
        }
    }
    reasons
}

fn finding(finding: &Finding) -> Node<'_> {
    let at_s = finding.at_s.map(|at| Node::Json(((f64::from(at) * 100.0).round() / 100.0).into()));
    Object::default()
        .with("name", Node::Text(&finding.name))
        .with("severity", Node::Text(if finding.severity == Severity::Warning { "warning" } else { "info" }))
        .with("at_s", at_s)
        .with("message", Node::Text(&finding.message))
        .with("evidence", Object::of(&finding.evidence))
        .into()
}

fn layout<'a>(id: String, shot: &'a Shot, report: &'a Report, detail: &'a str) -> Object<'a> {
    let sampling = match detail {
        "per_phase" => Some(Sampling::FirstMiddleLast),
        "per_phase_detailed" => Some(Sampling::Five),
        "detailed" => Some(Sampling::All),
        _ => None,
    };
    let phase = |(at, groups): (usize, &'a Vec<Group>)| {
        let mut phase = Group::find(groups, "phase").map(|phase| Object::of(&phase.figures)).unwrap_or_default();
        if let Some(sampling) = sampling {
            groups.iter().filter(|group| group.name != "phase").for_each(|group| phase.set(&group.name, group));
            phase.set("samples", Node::Samples(samples::of_phase(shot, at, sampling)));
        }
        Node::from(phase)
    };
    let fact = |name| report.group("facts").and_then(|facts| facts.figures.value(name)).or(shot.details.value(name));
    let summary = report.groups.iter().filter_map(|group| Some((group.name.strip_prefix("summary.")?, group.into())));
    Object::default()
        .with("shot_id", Node::Json(id.into()))
        .with("profile_name", shot.details.value("profile_name"))
        .with("profile_id", shot.details.value("profile_id"))
        .with("timestamp", shot.details.value("started_at_unix_s"))
        .with("duration_seconds", fact("duration_s"))
        .with("final_weight_g", fact("final_weight_g"))
        .with("summary", summary.collect::<Object>().or_null())
        .with("phases", Node::List(report.phases.iter().enumerate().map(phase).collect()))
        .with("diagnostics", diagnostics(report, sampling.is_none()))
        .with("detail_level", Node::Text(detail))
}

fn diagnostics(report: &Report, in_summary: bool) -> Node<'_> {
    let overview = report.group("overview").filter(|_| in_summary);
    let is_shown = |group: &&Group| {
        let name = group.name.as_str();
        !(PLACED.contains(&name) || name.starts_with("summary.") || (overview.is_some() && SUMMARISED.contains(&name)))
    };
    let start = overview.map(|flat| Object::of(&flat.figures).with("annotations", at_least(&BANDS, &flat.annotations)));
    let start = start.unwrap_or_default();
    report.groups.iter().filter(is_shown).fold(start, |all, group| all.with(&group.name, group)).or_null()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_detector_may_leave_out_every_group_and_add_its_own() {
        let shot = Shot { time_s: vec![0.0], channels: vec![], phases: vec![], details: vec![], warnings: vec![] };
        let own = Group { name: "crema".into(), figures: vec![Figure::new("mm", 4.0)], annotations: vec![] };
        let report = Report { groups: vec![own], phases: vec![vec![]; 2], findings: vec![], channels: vec![] };
        assert_eq!(
            json!(facts(&report)),
            FACTS.map(|name| (name, json!(null))).into_iter().collect::<serde_json::Value>()
        );
        for detail in ["summary", "per_phase", "per_phase_detailed", "detailed"] {
            let shown = json!(layout("7".into(), &shot, &report, detail));
            assert_eq!((&shown["diagnostics"], &shown["summary"]), (&json!({"crema": {"mm": 4}}), &json!(null)));
        }
    }
}
