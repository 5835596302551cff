//! From a past roast, a log file or a few targets to a plan.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use demitasse_contract::figures::Figure;
use demitasse_contract::roast_plans::Plan;
use demitasse_contract::roast_sessions::RoasterError;
use demitasse_contract::roasts::{Roast, RoastEvent, RoastReport};
use demitasse_contract::{to_figures, to_object};
use demitasse_roaster::timeline::MarkKind;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::roasting::context::Context;
use crate::roasting::logs;
use demitasse_sandbox::pure::pilot::MAKE_PLAN;
use demitasse_sandbox::pure::roasts::ANALYZE;
use demitasse_sandbox::{Call, Fault};

/// What a plan is to be made from.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct PlanRequest {
    pub session_id: Option<String>,
    /// Only a person names a file.
    pub log: Option<PathBuf>,
    pub targets: BTreeMap<String, f64>,
}

pub struct SourcedPlan {
    pub plan: Plan,
    source: String,
}

impl PlanRequest {
    pub(super) fn plan(
        self,
        Context { session, options, call, .. }: &Context,
    ) -> Result<Arc<SourcedPlan>, RoasterError> {
        let (source, mut past) = match (&self.log, &self.session_id) {
            (Some(file), _) => (file.display().to_string(), Some(logs::read_file(call, file)?)),
            (_, Some(id)) if *id == session.id => (format!("roast {id}"), Some(session.roast(0.0))),
            (_, Some(id)) => (format!("roast {id}"), Some(logs::read_session(call, &options.roasts_folder(), id)?)),
            _ => ("targets".to_owned(), None),
        };
        let is_simulated = past.as_ref().is_some_and(|past| json!(to_object(&past.details))["simulated"] == true);
        let source = if is_simulated { format!("{source} (simulated)") } else { source };

        let mut targets = json!(self.targets);
        targets["max_bean_temp_c"] = options.limits.bean_c.into();
        targets["max_env_temp_c"] = options.limits.env_c.into();
        let corrections =
            past.as_mut().map(|past| find_ends(call, past)).transpose().map_err(RoasterError::unavailable)?;
        let planned = call.run(&MAKE_PLAN, (past, to_figures(targets))).map_err(RoasterError::unavailable)?;
        let mut plan = planned.map_err(|error| RoasterError::Rejected(error.message()))?;
        plan.warnings.extend(corrections.into_iter().flatten());
        Ok(Arc::new(SourcedPlan { plan, source }))
    }
}

/// Takes the charge and the drop from the curve where nobody marked them, and the charge also where the curve
/// contradicts its mark. Gives a sentence for each.
fn find_ends(call: &Call, roast: &mut Roast) -> Result<Vec<String>, Fault> {
    let mark = |kind: MarkKind, time_s| RoastEvent { kind: kind.to_string(), time_s, payload: Vec::new() };
    let mut corrections = Vec::new();
    let mut report = call.run(&ANALYZE, (roast.clone(),))?;
    let marked_s = logs::mark_s(roast, MarkKind::Charge);
    let is_off = report.findings.iter().any(|finding| finding.name == "charge_mark_off");
    if let Some(shown_s) = time_s(&report, "detected", "charge_s").filter(|_| is_off || marked_s.is_none()) {
        let flaw = match marked_s.map(|marked_s| marked_s - shown_s) {
            None => "is not marked".into(),
            Some(late_s @ 0.0..) => format!("is marked {late_s:.0} s late"),
            Some(late_s) => format!("is marked {:.0} s early", -late_s),
        };
        corrections.push(format!("Its charge {flaw}, so the plan takes it from the curve."));
        roast.events.push(mark(MarkKind::Charge, shown_s));
        report = call.run(&ANALYZE, (roast.clone(),))?;
    }
    if let (None, Some(shown_s)) = (logs::mark_s(roast, MarkKind::Drop), time_s(&report, "roast", "drop_s")) {
        corrections.push("Its drop is not marked, so the plan takes it from the curve.".into());
        roast.events.push(mark(MarkKind::Drop, shown_s));
    }
    Ok(corrections)
}

fn time_s(report: &RoastReport, group: &str, name: &str) -> Option<f64> {
    to_object(&report.groups.iter().find(|found| found.name == group)?.figures).get(name)?.as_f64()
}

impl SourcedPlan {
    pub fn figures(&self) -> Vec<Figure> {
        [self.plan.figures.clone(), to_figures(json!({"source": self.source}))].concat()
    }

    /// One line for the logs.
    pub fn summary(&self) -> String {
        let all = json!(to_object(&self.plan.figures));
        format!("The plan is from {}: drop at {} °C after {} s.", self.source, all["drop_c"], all["drop_s"])
    }
}
