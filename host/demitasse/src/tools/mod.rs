//! Calling tools. MCP, the terminal and the web page all come through here.

mod answer;
pub mod native;
mod other_process;
mod route;

use std::sync::Arc;
use std::time::Duration;

use demitasse_roaster::Caller;
use demitasse_roaster::policy::not_confirmed;
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::components::{Component, Origin};
use crate::contract::tools::{Failure, Reply};
use crate::host::Host;
use crate::roasting;
use crate::sandbox::{Call, Export, Fault};
pub use answer::Answer;
use demitasse_settings::Area;
use route::Route;
pub use route::{is_native, is_roast_tool, list};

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

pub async fn call(host: &Arc<Host>, tool: &str, arguments: JsonObject) -> Answer {
    let Some(route) = Route::to(host, tool).filter(|route| route.is_offered(host)) else { return unknown(tool) };
    if route.area() != Some(Area::Roast) {
        return run(host, route, tool, tool, arguments).await;
    }
    // A session lives in the server that starts it, which first asks any other owner to hand the roaster over.
    let begins_here = tool == "start_roast_session" && host.roasting.is_resident();
    if !begins_here
        && !host.roasting.roaster.is_connected()
        && let Some(answer) = other_process::ask(&host.settings.data, tool, &arguments).await
    {
        return answer;
    }
    run(host, route, tool, tool, arguments).await.with_roaster_warning(host.roasting.roaster.status().warning)
}

/// Lets other processes reach the roast tools while this one holds the roaster.
pub fn answer_other_processes(host: &Arc<Host>) {
    let owner = host.clone();
    let _ = host.roasting.answerer.set(Arc::new(move |stream, let_go| {
        let host = owner.clone();
        Box::pin(async move {
            let run = async |tool: String, arguments| call_for_another_process(&host, &tool, arguments).await;
            other_process::answer(&host.roasting, stream, let_go, run).await
        })
    }));
}

/// The owner's half of a roast tool that another process was asked for. `--only` does not hide one from there.
async fn call_for_another_process(host: &Arc<Host>, tool: &str, arguments: JsonObject) -> Answer {
    let Some(route) = Route::to(host, tool).filter(|route| route.area() == Some(Area::Roast)) else {
        return unknown(tool);
    };
    let account = format!("{tool}{}", roasting::FROM_ANOTHER_PROCESS);
    run(host, route, tool, &account, arguments).await.with_roaster_warning(host.roasting.roaster.status().warning)
}

fn unknown(tool: &str) -> Answer {
    Answer::plain_failure(format!("Unknown tool: {tool:.100}"))
}

/// `account` is the name under which the call is logged.
async fn run(host: &Arc<Host>, route: Route, tool: &str, account: &str, arguments: JsonObject) -> Answer {
    let Route::Component(catalog, component) = route else {
        return call_native(Call::new(host, account), tool.to_owned(), arguments).await;
    };
    let arguments = Value::Object(arguments).to_string();
    if arguments.len() > ARGUMENTS_LIMIT {
        let message = format!("The arguments are over the limit of {} MiB.", ARGUMENTS_LIMIT >> 20);
        return Answer::problem("invalid_input", &message, "Send less in one call.");
    }
    let call = Call::with_catalog(host, catalog, account);
    // Nobody knows what a stranger's tool had set out to do with the heat.
    let commands_roaster = component.origin == Origin::Installed && component.grants.iter().any(|it| it == "roaster");
    match call_component(call, component, tool.to_owned(), arguments).await {
        Ok(answer) => answer,
        Err(fault) => {
            if roasting::LIVE_TOOLS.contains(&tool) || commands_roaster {
                host.roasting.roaster.hold_heat(&Caller::automatic(account), &fault.to_string());
            }
            // It logs, and a full stderr must not hold up the threads that a stop arrives on.
            let logged = tokio::task::spawn_blocking(|| Answer::from(fault)).await;
            logged.unwrap_or_else(|panic| Answer::plain_failure(panic.to_string()))
        }
    }
}

/// On a thread of its own, because stuck calls can fill the runtime's pool.
async fn call_native(call: Call, tool: String, arguments: JsonObject) -> Answer {
    let (answer, answered) = tokio::sync::oneshot::channel();
    let _ = std::thread::Builder::new().spawn(move || drop(answer.send(native::call(&call, &tool, &arguments))));
    answered.await.unwrap_or_else(|_| Answer::plain_failure(not_confirmed("Demitasse failed")))
}

/// The sandbox stops a guest at its deadline. This also covers a thread that is stuck inside a capability.
async fn call_component(
    call: Call,
    component: Arc<Component>,
    tool: String,
    arguments: String,
) -> Result<Answer, Fault> {
    let name = component.name.clone();
    let limit = call.host.sandbox.time_limit(&component);
    let turn = component.turn(&tool).await;
    let (started, has_started) = tokio::sync::oneshot::channel::<()>();
    let mut work = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        let mut running = call.start(&component)?;
        drop(started);
        let outcome = running.call(&CALL, (tool.clone(), arguments))?;
        let answer = Answer::of_component(&tool, outcome).map_err(|flaw| Fault::new(&component.name, flaw))?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use demitasse_settings::Settings;

    #[test]
    fn a_stop_needs_no_thread_of_the_pool() {
        let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build().unwrap();
        let (folder, mut settings) = (tempfile::tempdir().unwrap(), Settings::of_roaster(None, true).unwrap());
        (settings.home, settings.data) = (folder.path().into(), folder.path().into());
        let host = Host::new(settings, runtime.handle().clone()).unwrap();
        let _guard = roasting::ShutdownGuard::one_shot(&host.roasting);
        let (_held, released) = std::sync::mpsc::channel::<()>();
        runtime.spawn_blocking(move || released.recv());

        let stop = run(&host, Route::Native, "emergency_stop", "test", JsonObject::new());
        assert_eq!(runtime.block_on(stop).json["verdict"], "emergency_stop");
    }
}
