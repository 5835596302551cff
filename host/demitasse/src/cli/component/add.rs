use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::cli::terminal;
use demitasse_sandbox::{Catalog, Component, DIAGNOSTICS, Origin, Sandbox};
use demitasse_store::{Audit, files};

/// Check a .wasm file, show what it asks for, and install it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component add my_detector.wasm")]
pub struct Args {
    /// The .wasm file
    file: PathBuf,
    /// Allow it one capability; you are asked to confirm
    #[arg(long = "grant", value_name = "CAPABILITY")]
    grants: Vec<String>,
}

pub fn run(sandbox: &Sandbox, audit: &Audit, args: Args) -> Result<ExitCode> {
    args.grants.iter().try_for_each(|grant| sandbox.check_grant(grant))?;
    let (file, mut component) = super::open(sandbox, &args.file)?;
    let catalog = sandbox.current();
    terminal::print(&explain(&component, &catalog))?;

    // A grant that it does not use is not given.
    let new_grants: Vec<_> =
        component.ungranted().map(String::from).filter(|name| args.grants.contains(name)).collect();
    component.grants.extend(new_grants.clone());
    let component = Arc::new(component);
    catalog.with(component.clone()).with_context(|| format!("'{}' was not installed", component.name))?;

    if !new_grants.is_empty() {
        let question = format!("Grant {} to this file?", new_grants.join(", "));
        ensure!(
            terminal::confirm(&question).context("nothing was granted or installed")?,
            "nothing was granted or installed"
        );
        sandbox.grant(&component.hash, new_grants)?;
    }
    files::replace(&sandbox.installed_path(&component.name), &file.bytes)?;
    if let Some(old) =
        catalog.named(&component.name).filter(|old| old.origin == Origin::Installed && old.hash != component.hash)
    {
        sandbox.revoke(&old.hash)?;
    }
    let installed = format!("{} {} [{}]", component.name, component.short_hash(), component.grants.join(", "));
    super::record(audit, "component add", "install component", &installed);
    terminal::print(&format!("Installed. `demitasse component remove {}` takes it out again.", component.name))?;
    Ok(ExitCode::SUCCESS)
}

fn explain(component: &Component, catalog: &Catalog) -> String {
    let description = &component.description;
    let mut lines = vec![
        format!("{} {}: {}", component.name, description.version, description.summary),
        format!("SHA-256 {}", component.hash),
    ];
    let others = Vec::from_iter(catalog.detectors().map(|other| &*other.name).filter(|&name| name != component.name));
    let has_company = description.exports(DIAGNOSTICS) && !others.is_empty();
    let taken_over = description.sole_exports().filter(|&export| !(has_company && export == DIAGNOSTICS));
    let mut replaced: Vec<_> = taken_over.filter_map(|export| catalog.provider(export)).collect();
    replaced.extend(catalog.named(&component.name));
    replaced.dedup_by_key(|old| &old.name);
    lines.extend(
        replaced.iter().map(|old| format!("It replaces {} {} ({}).", old.name, old.description.version, old.origin)),
    );
    if has_company {
        lines.push(format!(
            "It runs beside {}. With several detectors, {DIAGNOSTICS} makes the report and each of the others adds \
             its findings, but changes nothing else. To have yours make the report, add it as {DIAGNOSTICS}.wasm.",
            others.join(", ")
        ));
    }
    lines.extend(description.tools.iter().map(|tool| format!("It offers the tool {}.", tool.name)));
    let asks: Vec<_> =
        component.asks.iter().map(|ask| format!("It asks to {} (grant: {}).", ask.allows, ask.interface)).collect();
    if asks.is_empty() {
        lines.push("It asks for nothing: it can compute, and cannot reach a machine, a file or the network.".into());
    }
    [lines, asks].concat().join("\n")
}
