//! From a past roast, a log file or a few targets to a plan.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::host::Host;
use crate::pure::pilot::MAKE_PLAN;
use crate::pure::roasts::ANALYZE;
use crate::roasting::session::Session;
use crate::roasting::timeline::{self, CHARGE, DROP, figures};
use crate::roasting::{logs, view};
use crate::sandbox::{Call, Fault};
use demitasse_contract::figures::Figure;
use demitasse_contract::roast_plans::Plan;
use demitasse_contract::roast_sessions::Extent;
use demitasse_contract::roast_sessions::RoasterError;
use demitasse_contract::roasts::{Roast, RoastReport};
use demitasse_contract::to_object;

/// What a plan is to be made from.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    pub session_id: Option<String>,
    /// Only a person names a file.
    pub log: Option<PathBuf>,
    pub targets: BTreeMap<String, f64>,
}

/// A plan, and where it came from.
pub struct Route {
    pub plan: Plan,
    source: String,
}

impl Wish {
    pub(super) fn route(self, host: &Arc<Host>, session: &Session) -> Result<Arc<Route>, RoasterError> {
        let call = Call::with_catalog(host, session.catalog.clone(), "roast_pilot");
        let (source, mut past) = match (&self.log, &self.session_id) {
            (Some(file), _) => {
                (file.display().to_string(), Some(logs::read_past(&call, file).map_err(RoasterError::storage)?))
            }
            (_, Some(id)) => (format!("roast {id}"), Some(view::read(&call, Some(id), Extent::Whole)?.roast)),
            _ => ("targets".to_owned(), None),
        };
        let is_simulated = past.as_ref().is_some_and(|past| is_simulated(&past.details));
        let source = if is_simulated { format!("{source} (simulated)") } else { source };

        let mut targets = json!(self.targets);
        targets["max_bean_temp_c"] = session.options.limits.bean_c.into();
        targets["max_env_temp_c"] = session.options.limits.env_c.into();
        let failed = |fault: Fault| RoasterError::Unavailable(fault.to_string());
        let corrections = past.as_mut().map(|past| mend_ends(&call, past)).transpose().map_err(failed)?;
        let planned = call.run(&MAKE_PLAN, (past, figures(targets))).map_err(failed)?;
        let mut plan = planned.map_err(|error| RoasterError::Rejected(error.message()))?;
        plan.warnings.extend(corrections.into_iter().flatten());
        Ok(Arc::new(Route { plan, source }))
    }
}

fn is_simulated(details: &[Figure]) -> bool {
    to_object(details).get("simulated") == Some(&json!(true))
}

/// Takes the charge and the drop from the curve where nobody marked them, and the charge also where the curve
/// contradicts its mark. Gives a sentence for each.
fn mend_ends(call: &Call, roast: &mut Roast) -> Result<Vec<String>, Fault> {
    let mut corrections = Vec::new();
    let mut report = call.run(&ANALYZE, (roast.clone(),))?;
    let marked_s = timeline::mark(&roast.events, CHARGE).map(|mark| mark.time_s);
    let is_off = report.findings.iter().any(|finding| finding.name == "charge_mark_off");
    if let Some(shown_s) = time_s(&report, "detected", "charge_s").filter(|_| is_off || marked_s.is_none()) {
        let mark = match marked_s.map(|marked_s| marked_s - shown_s) {
            None => "is not marked".into(),
            Some(late_s @ 0.0..) => format!("is marked {late_s:.0} s late"),
            Some(late_s) => format!("is marked {:.0} s early", -late_s),
        };
        corrections.push(format!("Its charge {mark}, so the plan takes it from the curve."));
        roast.events.push(timeline::event(CHARGE, shown_s, Vec::new()));
        report = call.run(&ANALYZE, (roast.clone(),))?;
    }
    if let (None, Some(shown_s)) = (timeline::mark(&roast.events, DROP), time_s(&report, "roast", "drop_s")) {
        corrections.push("Its drop is not marked, so the plan takes it from the curve.".into());
        roast.events.push(timeline::event(DROP, shown_s, Vec::new()));
    }
    Ok(corrections)
}

fn time_s(report: &RoastReport, group: &str, name: &str) -> Option<f64> {
    to_object(&report.groups.iter().find(|found| found.name == group)?.figures).get(name)?.as_f64()
}

impl Route {
    pub fn figures(&self) -> Vec<Figure> {
        [self.plan.figures.clone(), figures(json!({"source": self.source}))].concat()
    }

    /// One line for the logs.
    pub fn summary(&self) -> String {
        let all = json!(to_object(&self.plan.figures));
        format!("The plan is from {}: drop at {} °C after {} s.", self.source, all["drop_c"], all["drop_s"])
    }
}
