//! The pilot's one tool. It can do everything but arm.

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::json;

use crate::commands::level;
use crate::host::roaster::{self, PilotRequest};
use crate::reply::{group, merged, object, pick, plain, reply};

const TARGETS: [&str; 5] = ["first_crack_s", "drop_c", "development_percent", "charge_c", "first_crack_c"];
const ONLY_A_PERSON: &str = "Only a person can arm the pilot, with `demitasse roast arm` in a terminal.";

pub fn call(arguments: &Arguments) -> Outcome {
    let groups = roaster::pilot(&request(arguments)?)?;
    let (plan, advice) = (group(&groups, "plan"), group(&groups, "advice"));
    let more = json!({
        "plan": (!plan.is_empty()).then(|| object(plan)),
        "warnings": group(&groups, "warnings").iter().map(|warning| &warning.value).collect::<Vec<_>>(),
        "note": ONLY_A_PERSON,
    });
    let status = merged(object(group(&groups, "proposal")), object(group(&groups, "pilot")));
    reply(merged(merged(status, pick(advice, "verdict verdict_reason")), more))
}

fn request(arguments: &Arguments) -> Result<PilotRequest, Failure> {
    if plain(arguments.text("action"))?.as_deref() == Some("arm") {
        return Err(Failure::Plain(ONLY_A_PERSON.into()));
    }
    let actions = ["status", "plan", "advise", "disarm"];
    Ok(match plain(arguments.required("action", |arguments, name| arguments.choice(name, &actions)))? {
        "plan" => {
            let mut targets = Vec::new();
            for name in TARGETS {
                targets.extend(plain(arguments.number(name))?.map(|value| Figure::new(name, value)));
            }
            let id = plain(arguments.text("session_id"))?.map(|id| id.trim().to_owned());
            PilotRequest::Plan((id.filter(|id| !id.is_empty()), targets))
        }
        "advise" => {
            let reason = plain(arguments.text("reason"))?.unwrap_or_default();
            PilotRequest::Advise((level(arguments, "heat")?, level(arguments, "fan")?, reason))
        }
        "disarm" => PilotRequest::Disarm,
        _ => PilotRequest::Status,
    })
}
