//! The two tools that the host answers itself, so that no component stands between them and the wire.

use demitasse_arguments::describe;
use demitasse_contract::roasts::RoastEvent;
use demitasse_roaster::{Receipt, Request};
use rmcp::model::{JsonObject, Tool};
use schemars::JsonSchema;
use serde_json::{Value as Json, json};

use super::answer::Answer;
use crate::roasting::{self, Roasting};

const STOP: &str = "emergency_stop";
const DROP: &str = "drop_beans";
/// No component may claim these.
pub const NAMES: [&str; 2] = [STOP, DROP];

/// Whether a call is a stop, a drop or `set_heat` to 0, which nothing may stand in the way of.
pub fn cuts_heat(tool: &str, arguments: &JsonObject) -> bool {
    let is_zero = |level: &Json| level.as_f64().or_else(|| level.as_str()?.trim().parse().ok()) == Some(0.0);
    NAMES.contains(&tool) || (tool == "set_heat" && arguments.get("heat_level_percent").is_some_and(is_zero))
}

/// Heat off, fan up, drum turning, door shut. Works in any state. If nothing burns, drop_beans next.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only declares the schema")]
struct Stop {
    /// For the log
    reason: Option<String>,
    /// Never a reason to refuse
    expected_session_id: Option<String>,
}

/// Heat off, eject the beans, start cooling. Works in any state.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only declares the schema")]
struct DropBeans {
    /// Never a reason to refuse
    expected_session_id: Option<String>,
}

pub fn tools() -> Vec<Tool> {
    let listed = |name, (description, schema): (String, Json)| {
        Tool::new(name, description, rmcp::model::object(schema))
            .with_annotations(rmcp::model::ToolAnnotations::new().read_only(false))
    };
    vec![listed(STOP, describe::<Stop>()), listed(DROP, describe::<DropBeans>())]
}

/// No argument can make either fail: a wrong `expected_session_id` is no reason to leave a roaster hot.
pub fn call(roasting: &Roasting, account: &str, tool: &str, arguments: &JsonObject) -> Answer {
    let reason = arguments.get("reason").and_then(Json::as_str).map(str::trim).filter(|reason| !reason.is_empty());
    let request = match tool {
        DROP => Request::Drop,
        _ => Request::Stop(format!("{:.500}", reason.unwrap_or("manual emergency stop"))),
    };
    match roasting.submit(&roasting::caller(account, "host"), &request) {
        Ok(receipt) => {
            let json = event_result(receipt);
            Answer { text: json.to_string(), json, images: Vec::new(), failed: false }
        }
        Err(error) => Answer::plain_failure(format!("Error executing tool {tool}: {}", error.message())),
    }
}

fn event_result(receipt: Receipt) -> Json {
    let mut event = receipt.event.as_ref().map_or_else(|| json!({}), RoastEvent::to_json);
    event["recorded_at_utc"] = receipt.event_at_utc.into();
    json!({
        "session_id": receipt.session_id,
        "phase": receipt.phase,
        "event": event,
        "event_count": receipt.event_count,
        "verdict": receipt.decision.verdict,
        "verdict_reason": receipt.decision.verdict_reason,
        "cooling_runs_on_seconds": receipt.decision.cooling_runs_on_seconds,
    })
}
