use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::terminal;
use crate::host::Host;
use crate::sandbox::Call;
use crate::settings::{Area, Settings};
use crate::tools;

/// Check the set-up and print the configuration for MCP clients
#[derive(clap::Args)]
pub struct Args {
    /// Check and configure only one half
    #[arg(long)]
    pub only: Option<Area>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    ok: bool,
    detail: String,
}

/// How a client starts the server. Clients pass on neither the shell's variables nor its folder.
#[derive(Serialize)]
struct Launch {
    command: String,
    args: Vec<String>,
    env: Map<String, Value>,
}

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let mut results = vec![("data folder", data_folder(&host.settings)), ("components", components(host))];
    if args.only != Some(Area::Roast) {
        results.push(("espresso machine", espresso_machine(host)));
    }
    if args.only != Some(Area::Espresso) {
        results.push(("roaster", roaster(host)));
    }
    let checks: Vec<_> = results
        .into_iter()
        .map(|(name, result)| Check {
            name,
            ok: result.is_ok(),
            detail: result.unwrap_or_else(|error| format!("{error:#}")),
        })
        .collect();
    let launch = launch(&host.settings)?;
    if args.json {
        terminal::print_json(&json!({"checks": checks, "mcpServers": {"demitasse": launch}}))?;
    } else {
        let rows: Vec<_> = checks
            .iter()
            .map(|check| [if check.ok { "ok" } else { "FAILED" }, check.name, &check.detail].map(String::from))
            .collect();
        terminal::print(&format!("{}\n{}", terminal::table(&rows), client_configurations(&launch)?))?;
    }
    Ok(terminal::exit_code(checks.iter().all(|check| check.ok)))
}

fn data_folder(settings: &Settings) -> Result<String> {
    let folder = settings.data.display();
    std::fs::create_dir_all(&settings.data)
        .and_then(|()| tempfile::tempfile_in(&settings.data))
        .with_context(|| format!("cannot write to {folder}; set DEMITASSE_HOME to a folder that you own"))?;
    Ok(folder.to_string())
}

/// Starting each one also fills the compile cache, so that the assistant's first call is quick.
fn components(host: &Arc<Host>) -> Result<String> {
    let call = Call::new(host, "doctor");
    ensure!(call.catalog.problems.is_empty(), "{}", call.catalog.problems.join("; "));
    for component in &call.catalog.components {
        call.start(component)?;
    }
    Ok(format!("{} start, offering {} tools", call.catalog.components.len(), tools::list(host).len()))
}

fn reply(host: &Arc<Host>, tool: &str) -> Result<Value> {
    let answer = host.runtime.block_on(tools::call(host, tool, Map::new()));
    ensure!(!answer.failed, "{}", text(&answer.json["error"]));
    Ok(answer.json)
}

fn espresso_machine(host: &Arc<Host>) -> Result<String> {
    let found = &reply(host, "diagnose_connection")?["diagnostics"];
    let (address, status) = (text(&found["host"]), text(&found["status"]));
    let advice = ["issues", "recommendations"].iter().flat_map(|key| found[key].as_array().into_iter().flatten());
    let advice = advice.map(text).collect::<Vec<_>>().join(" ");
    if !["healthy", "connected_with_warnings"].contains(&status) {
        bail!("{address}: {advice}");
    }
    Ok(format!("{address}: {}", if status == "healthy" { "answers" } else { &advice }))
}

fn roaster(host: &Arc<Host>) -> Result<String> {
    let config = reply(host, "get_runtime_config")?;
    Ok(match text(&config["roaster_driver"]) {
        "mock" => "simulated; set COFFEE_ROASTER_DRIVER and COFFEE_ROASTER_PORT for a Hottop".into(),
        driver => format!("{driver} on {}, not opened; `hottop-validate` tests it", text(&config["roaster_port"])),
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn launch(settings: &Settings) -> Result<Launch> {
    let mut args = vec!["serve".to_owned()];
    if settings.demo {
        args.push("--demo".into());
    }
    if let Some(area) = settings.only {
        args.extend(["--only".into(), format!("{area:?}").to_lowercase()]);
    }
    if let Some(file) = &settings.named_config {
        args.extend(["--config".into(), std::path::absolute(file)?.display().to_string()]);
    }
    let mut env: Map<_, _> =
        settings.variables().into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    if let Some(home) = env.get_mut("DEMITASSE_HOME") {
        *home = settings.home.display().to_string().into();
    }
    Ok(Launch { command: std::env::current_exe()?.display().to_string(), args, env })
}

fn client_configurations(launch: &Launch) -> Result<String> {
    let quoted = |json: String| format!("'{}'", json.replace('\'', r"'\''"));
    Ok(format!(
        "Claude Desktop (claude_desktop_config.json) and Cursor (.cursor/mcp.json):\n{:#}\n\n\
         VS Code (.vscode/mcp.json):\n{}\n\n\
         Claude Code:\nclaude mcp add-json demitasse {}\n\n\
         Codex (~/.codex/config.toml):\n{}",
        json!({"mcpServers": {"demitasse": launch}}),
        json!({"servers": {"demitasse": launch}}),
        quoted(serde_json::to_string(launch)?),
        toml::to_string(&json!({"mcp_servers": {"demitasse": launch}}))?,
    ))
}
