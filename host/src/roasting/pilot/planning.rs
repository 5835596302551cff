//! From a past roast, a log file or a few targets to a plan.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::contract::figures::Figure;
use crate::contract::roast_plans::Plan;
use crate::contract::roast_sessions::RoasterError;
use crate::contract::roast_timeline::Extent;
use crate::contract::roasts::Roast;
use crate::host::Host;
use crate::pure::figures::to_object;
use crate::pure::pilot::MAKE_PLAN;
use crate::pure::roasts::ANALYZE;
use crate::roasting::session::Session;
use crate::roasting::timeline::{self, CHARGE, DROP, figures};
use crate::roasting::{logs, view};
use crate::sandbox::{Call, Fault};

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
        let (source, past) = match (&self.log, &self.session_id) {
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
        let past = past.map(|past| with_ends(&call, past)).transpose().map_err(failed)?;
        let planned = call.run(&MAKE_PLAN, (past, figures(targets))).map_err(failed)?;
        let plan = planned.map_err(|error| RoasterError::Rejected(error.message()))?;
        Ok(Arc::new(Route { plan, source }))
    }
}

fn is_simulated(details: &[Figure]) -> bool {
    to_object(details).get("simulated") == Some(&json!(true))
}

/// Takes the charge and the drop from the curve where nobody marked them.
fn with_ends(call: &Call, mut roast: Roast) -> Result<Roast, Fault> {
    for (kind, name) in [(CHARGE, "charge_s"), (DROP, "drop_s")] {
        if timeline::mark(&roast.events, kind).is_none() {
            let report = call.run(&ANALYZE, (roast.clone(),))?;
            let found = report.groups.iter().find(|group| group.name == "roast");
            let time_s = found.and_then(|group| to_object(&group.figures).get(name)?.as_f64());
            roast.events.extend(time_s.map(|time_s| timeline::event(kind, time_s, Vec::new())));
        }
    }
    Ok(roast)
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
