use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use crate::cli::terminal;
use demitasse_sandbox::{Catalog, Component, Sandbox};

/// Show each component's origin, version, hash and grants
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component list")]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(sandbox: &Sandbox, args: Args) -> Result<ExitCode> {
    let catalog = sandbox.current();
    if args.json {
        terminal::print_json(
            &catalog.components.iter().map(|component| to_json(component, &catalog)).collect::<Value>(),
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut rows = vec![["NAME", "ORIGIN", "VERSION", "HASH", "GRANTS"].map(String::from)];
    rows.extend(catalog.components.iter().map(|component| {
        let replaced = catalog.replacement_of(component).map(|new| format!(", replaced by {}", new.name));
        let role =
            if adds_findings(component, &catalog) { ", adds findings".into() } else { replaced.unwrap_or_default() };
        [
            component.name.clone(),
            format!("{}{role}", component.origin),
            component.description.version.clone(),
            component.short_hash().to_owned(),
            if component.grants.is_empty() { "none".into() } else { component.grants.join(", ") },
        ]
    }));
    terminal::print(&terminal::table(&rows))?;
    Ok(ExitCode::SUCCESS)
}

fn adds_findings(component: &Component, catalog: &Catalog) -> bool {
    catalog.adding_detectors().iter().any(|detector| detector.name == component.name)
}

fn to_json(component: &Component, catalog: &Catalog) -> Value {
    let description = &component.description;
    json!({
        "name": component.name,
        "origin": component.origin.to_string(),
        "version": description.version,
        "hash": component.hash,
        "grants": component.grants,
        "summary": description.summary,
        "provides": description.sole_exports().collect::<Vec<_>>(),
        "tools": description.tools.iter().map(|tool| &tool.name).collect::<Vec<_>>(),
        "replaced_by": catalog.replacement_of(component).map(|new| &new.name),
        "adds_findings": adds_findings(component, catalog),
    })
}
