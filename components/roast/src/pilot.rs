//! The pilot's one tool. It can do everything but arm.

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::tool::{Failure, Others, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::host::roaster::{self, PilotRequest};
use crate::reply::{group, merged, naming_ignored, object, pick};

const ONLY_A_PERSON: &str = "Only a person can arm the pilot, with `demitasse roast arm` in a terminal.";

/// Flies a plan. It only advises until a person runs `demitasse roast arm`.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Pilot {
    Status,
    /// follow a past roast, or targets
    Plan(Plan),
    /// log heat and fan, moving nothing
    Advise {
        /// Percent
        #[schemars(range(max = 100))]
        heat: u8,
        /// Percent
        #[schemars(range(max = 100))]
        fan: u8,
        /// For the log
        reason: Option<String>,
    },
    /// give control back
    Disarm(Others),
    #[schemars(extend("unlisted" = true, "additionalProperties" = true))]
    Arm,
}

#[derive(Deserialize, JsonSchema)]
pub struct Plan {
    /// The roast to follow
    session_id: Option<String>,
    /// From the charge
    first_crack_s: Option<f64>,
    /// Target
    first_crack_c: Option<f64>,
    /// Target
    charge_c: Option<f64>,
    /// Target
    drop_c: Option<f64>,
    /// Target
    development_percent: Option<f64>,
}

pub fn call(action: Pilot) -> Outcome {
    match action {
        Pilot::Status => ask(&PilotRequest::Status),
        Pilot::Plan(plan) => ask(&plan.request()),
        Pilot::Advise { heat, fan, reason } => {
            ask(&PilotRequest::Advise((heat.into(), fan.into(), reason.unwrap_or_default())))
        }
        Pilot::Disarm(others) => Ok(naming_ignored(ask(&PilotRequest::Disarm)?, &others)),
        Pilot::Arm => Err(Failure::Plain(ONLY_A_PERSON.into())),
    }
}

fn ask(request: &PilotRequest) -> Outcome {
    let groups = roaster::pilot(request)?;
    let (plan, advice) = (group(&groups, "plan"), group(&groups, "advice"));
    let more = json!({
        "plan": (!plan.is_empty()).then(|| object(plan)),
        "warnings": group(&groups, "warnings").iter().map(|warning| &warning.value).collect::<Vec<_>>(),
        "note": ONLY_A_PERSON,
    });
    let status = merged(object(group(&groups, "proposal")), object(group(&groups, "pilot")));
    Ok(merged(merged(status, pick(advice, "verdict verdict_reason")), more))
}

impl Plan {
    fn request(self) -> PilotRequest {
        let targets = [
            ("first_crack_s", self.first_crack_s),
            ("drop_c", self.drop_c),
            ("development_percent", self.development_percent),
            ("charge_c", self.charge_c),
            ("first_crack_c", self.first_crack_c),
        ];
        let targets = targets.into_iter().filter_map(|(name, value)| Some(Figure::new(name, value?)));
        PilotRequest::Plan((self.session_id.map(|id| id.trim().to_owned()), targets.collect()))
    }
}
