//! Listing and calling tools. MCP, the terminal and the web page all come through here.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{JsonObject, Tool};
use serde_json::{Value, json};

use crate::components::Component;
use crate::contract::tools::{Failure, Image, Problem, Reply};
use crate::host::Host;
use crate::sandbox::{Call, Export, Fault};

const ARGUMENTS_LIMIT: usize = 2 << 20;
const REPLY_LIMIT: usize = 8 << 20;
/// On top of a component's deadline, before a call that is stuck inside the host is given up.
const GRACE: Duration = Duration::from_secs(1);

pub static CALL: Export<(String, String), Result<Reply, Failure>> = Export::new("tools", "call", |outcome, _| {
    let size = match outcome {
        Ok(reply) => reply.json.len() + reply.images.iter().map(|image| image.bytes.len()).sum::<usize>(),
        Err(Failure::Problem(problem)) => problem.code.len() + problem.message.len() + problem.suggestion.len(),
        Err(Failure::Plain(text)) => text.len(),
    };
    let mut images = outcome.iter().flat_map(|reply| &reply.images);
    if size > REPLY_LIMIT {
        Err(format!("it is over {} MiB", REPLY_LIMIT >> 20))
    } else if images.any(|image| !["image/png", "image/jpeg"].contains(&image.media_type.as_str())) {
        Err("an image is neither PNG nor JPEG".into())
    } else {
        Ok(())
    }
});

/// What a tool said, ready for any front door.
pub struct Answer {
    /// Always an object.
    pub json: Value,
    /// What a model reads: the JSON, or the sentence of a plain failure.
    pub text: String,
    pub images: Vec<Image>,
    pub failed: bool,
}

impl Answer {
    pub fn problem(code: &str, message: &str, suggestion: &str) -> Self {
        let error = format!("[{code}] {message}");
        let json = json!({"success": false, "error": error, "error_code": code, "suggestion": suggestion});
        Self { text: json.to_string(), json, images: Vec::new(), failed: true }
    }

    pub fn plain_failure(text: String) -> Self {
        Self { json: json!({"success": false, "error": text}), text, images: Vec::new(), failed: true }
    }
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        tracing::warn!("{:?}", fault.to_string());
        let suggestion = format!(
            "Other tools still work. If '{0}' was installed by hand, `demitasse component remove {0}` takes it out.",
            fault.component
        );
        Self::problem("component_failed", &fault.to_string(), &suggestion)
    }
}

/// Tools that the host answers itself, and that no component may claim.
pub fn is_native(tool: &str) -> bool {
    tool == "emergency_stop"
}

pub fn list(host: &Host) -> Vec<Tool> {
    let catalog = host.components.current();
    let offered = catalog.components.iter().filter(|component| is_offered(host, component));
    offered.flat_map(|component| component.description.tools.clone()).collect()
}

fn is_offered(host: &Host, component: &Component) -> bool {
    host.settings.only.zip(component.description.area()).is_none_or(|(only, area)| only == area)
}

pub async fn call(host: &Arc<Host>, tool: &str, arguments: JsonObject) -> Answer {
    let call = Call::new(host, tool);
    let Some(component) = call.catalog.tool_owner(tool).filter(|owner| is_offered(host, owner)).cloned() else {
        return Answer::plain_failure(format!("Unknown tool: {tool:.100}"));
    };
    let arguments = Value::Object(arguments).to_string();
    if arguments.len() > ARGUMENTS_LIMIT {
        let message = format!("The arguments are over the limit of {} MiB.", ARGUMENTS_LIMIT >> 20);
        return Answer::problem("invalid_input", &message, "Send less in one call.");
    }
    call_component(call, component, arguments).await.unwrap_or_else(Answer::from)
}

/// The sandbox stops a guest at its deadline. This also covers a thread that is stuck inside a capability.
async fn call_component(call: Call, component: Arc<Component>, arguments: String) -> Result<Answer, Fault> {
    let name = component.name.clone();
    let limit = call.host.sandbox.time_limit(&component);
    let turn = component.turns.clone().acquire_owned().await;
    let (started, has_started) = tokio::sync::oneshot::channel::<()>();
    let mut work = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        let mut running = call.start(&component)?;
        drop(started);
        let outcome = running.call(&CALL, (call.tool.to_string(), arguments))?;
        let answer = answer(&call.tool, outcome).map_err(|flaw| Fault::new(&component.name, flaw))?;
        Ok(match if answer.failed { Ok(()) } else { running.commit() } {
            Ok(()) => answer,
            Err(error) => Answer::problem(
                "storage_error",
                &format!("{error:#}"),
                "Free some space or fix the folder, then call again.",
            ),
        })
    });
    let overdue = async {
        // Compiling on first use is not the component's time.
        let _ = has_started.await;
        tokio::time::sleep(limit + GRACE).await;
    };
    tokio::select! {
        biased;
        finished = &mut work => finished.unwrap_or_else(|panic| Err(Fault::new(&name, panic.to_string()))),
        () = overdue => Err(Fault::new(&name, format!("it was still waiting for the host after its deadline of {limit:?}"))),
    }
}

fn answer(tool: &str, outcome: Result<Reply, Failure>) -> Result<Answer, String> {
    Ok(match outcome {
        Ok(Reply { json: text, images }) => {
            let object =
                serde_json::from_str(&text).map_err(|error| format!("its reply is not a JSON object: {error}"))?;
            Answer { json: Value::Object(object), text, images, failed: false }
        }
        Err(Failure::Problem(Problem { code, message, suggestion })) => Answer::problem(&code, &message, &suggestion),
        Err(Failure::Plain(text)) => Answer::plain_failure(format!("Error executing tool {tool}: {text}")),
    })
}
