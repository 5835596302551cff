//! `shot-diagnostics`: one report from the built-in and the detectors, which are the installed components that export it.
//! `host/web/engine/detectors.js` follows the same rules in the browser.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::figures::{self, Checked, PRODUCED_BY};
use crate::catalog::{Component, DIAGNOSTICS, Origin};
use crate::run::{Call, Export, Fault, Function, Running};
use demitasse_contract::figures::{Figure, Finding, Group, Severity, Value};
use demitasse_contract::shots::{Report, Shot};
use demitasse_contract::{DETECTOR_FAILED, DETECTOR_WARNINGS, FOUND_BY};

/// These two keep one detector from crowding the rest out of a reply, or out of the library's summary.
const MOST_FINDINGS: usize = 20;
const MOST_KIB: usize = 8;
const LONGEST_NAME: usize = 64;

static DIAGNOSE: Export<(Shot,), Report> =
    Export::new(DIAGNOSTICS, "diagnose", check_report).answered_by(diagnose_once);

pub static FUNCTIONS: &[&dyn Function] = &[&DIAGNOSE];

fn check_report(report: &mut Report, component: &Component) -> Checked {
    figures::check_groups(&report.groups)?;
    report.phases.iter().try_for_each(|groups| figures::check_groups(groups))?;
    figures::check_findings(&report.findings)?;
    report.channels.iter().try_for_each(|channel| figures::check_series(&channel.name, &channel.values))?;
    figures::stamp(&mut report.groups, component);
    Ok(())
}

fn diagnose_once(call: &Call, (shot,): (Shot,)) -> Result<Report, Fault> {
    match call.catalog.detectors().next() {
        Some(_) => Diagnoser::new(call).diagnose(shot),
        None => call.run_provider(&DIAGNOSE, (shot,)),
    }
}

/// Keeps its instances from one shot to the next. One that fails is replaced.
pub struct Diagnoser<'a> {
    call: &'a Call,
    instances: HashMap<(Origin, String), Running>,
}

impl<'a> Diagnoser<'a> {
    pub fn new(call: &'a Call) -> Self {
        Self { call, instances: HashMap::new() }
    }

    /// Fails only if the component that makes the report does.
    pub fn diagnose(&mut self, shot: Shot) -> Result<Report, Fault> {
        let call = self.call;
        let (maker, adding) = (call.provider(DIAGNOSTICS)?, call.catalog.adding_detectors());
        if maker.origin == Origin::BuiltIn && adding.is_empty() {
            return self.run(maker, shot, Call::start);
        }

        let mut report = self.run(maker, shot.clone(), Call::start)?;
        // A detector starts from the built-in's report, so its own part is what differs from that.
        let built_in = match call.built_in().provider(DIAGNOSTICS).filter(|_| maker.origin == Origin::Installed) {
            Some(built_in) => self.run(built_in, shot.clone(), Call::start).ok(),
            None => Some(report.clone()),
        };
        let known = built_in.as_ref().map_or(&[][..], |built_in| &built_in.findings);
        report.findings.iter_mut().filter(|finding| !known.contains(finding)).for_each(|own| sign(own, maker));

        let mut warnings = Vec::new();
        for detector in adding {
            let name = &detector.name;
            let mut warn = |text| warnings.push(Figure::new(name, Value::Text(text)));
            let answer = call.spare(detector, || self.run(detector, shot.clone(), Call::start_briefly));
            match answer.and_then(|answer| Ok((own_findings(&answer, known, detector)?, answer))) {
                Ok((findings, answer)) => {
                    report.findings.extend(findings);
                    if built_in.as_ref().is_some_and(|built_in| changes_more(&answer, built_in, detector)) {
                        warn(format!(
                            "Only the findings that '{name}' adds are used, not its other changes to the report."
                        ));
                    }
                }
                Err(fault) => {
                    report.findings.push(failure(detector));
                    warn(format!("The detector '{name}' was left out. {fault}"));
                }
            }
        }
        report.findings.sort_by(|one, other| one.at_s.unwrap_or(-1.0).total_cmp(&other.at_s.unwrap_or(-1.0)));
        report.groups.retain(|group| group.name != DETECTOR_WARNINGS);
        if !warnings.is_empty() {
            report.groups.push(Group { name: DETECTOR_WARNINGS.into(), figures: warnings, annotations: Vec::new() });
        }
        Ok(report)
    }

    fn run(
        &mut self,
        component: &Arc<Component>,
        shot: Shot,
        start: fn(&Call, &Arc<Component>) -> Result<Running, Fault>,
    ) -> Result<Report, Fault> {
        let mut instance = match self.instances.entry((component.origin, component.name.clone())) {
            Entry::Occupied(kept) => kept,
            Entry::Vacant(new) => new.insert_entry(start(self.call, component)?),
        };
        let report = instance.get_mut().call(&DIAGNOSE, (shot,));
        if report.is_err() {
            instance.remove();
        }
        report
    }
}

/// The host names the source, so no detector can pass as another.
fn sign(finding: &mut Finding, detector: &Component) {
    finding.evidence.retain(|figure| figure.name != FOUND_BY);
    finding.evidence.push(Figure::new(FOUND_BY, Value::Text(detector.name.clone())));
}

fn own_findings(answer: &Report, known: &[Finding], detector: &Component) -> Result<Vec<Finding>, Fault> {
    let mut own = Vec::from_iter(answer.findings.iter().filter(|finding| !known.contains(finding)).cloned());
    check_added(&own).map_err(|flaw| Fault::new(&detector.name, format!("its result is unusable: {flaw}")))?;
    own.iter_mut().for_each(|finding| sign(finding, detector));
    Ok(own)
}

fn check_added(findings: &[Finding]) -> Checked {
    let bytes = || findings.iter().map(|finding| finding.to_json().to_string().len()).sum::<usize>();
    if findings.len() > MOST_FINDINGS || bytes() > MOST_KIB << 10 {
        return Err(format!("it adds more than {MOST_FINDINGS} findings, or {MOST_KIB} KiB of them"));
    }
    let is_snake_case = |name: &str| name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    match findings.iter().all(|it| (1..=LONGEST_NAME).contains(&it.name.len()) && is_snake_case(&it.name)) {
        true => Ok(()),
        false => Err(format!("a finding's name must be 1 to {LONGEST_NAME} small letters, digits and _")),
    }
}

/// Whether a detector gives figures or channels of its own, or takes away a finding of the report that it started from.
fn changes_more(answer: &Report, built_in: &Report, detector: &Component) -> bool {
    let starts_from_it = detector.description.contract_imports().any(|import| import == DIAGNOSTICS);
    answer.groups.iter().any(|group| group.name != PRODUCED_BY && !built_in.groups.contains(group))
        || answer.phases.iter().any(|phase| !phase.is_empty() && !built_in.phases.contains(phase))
        || answer.channels.iter().any(|channel| !built_in.channels.contains(channel))
        || starts_from_it && built_in.findings.iter().any(|finding| !answer.findings.contains(finding))
}

/// Marks the shot in the library too, which keeps only the names of findings.
fn failure(detector: &Component) -> Finding {
    let message = "A detector gave no usable answer, so its findings are missing.".into();
    let mut finding =
        Finding { name: DETECTOR_FAILED.into(), severity: Severity::Info, at_s: None, message, evidence: Vec::new() };
    sign(&mut finding, detector);
    finding
}
