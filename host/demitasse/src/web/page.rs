//! The page as one file: styles, script and components inline, under a policy that allows those alone.

use anyhow::Result;
use base64::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{bundle, parts};
use demitasse_sandbox::{Catalog, Sandbox};

/// Text that every page holds, and that a person's own page does not.
pub const MARK: &str = r#"<script id="payload" type="application/json">{"transpiled":"#;

/// The third shot of `simulate shots --seed 1 --profile lever --fault channel@19`. Simulating it here would make the
/// page, and its emergency stop, wait for the model to be compiled.
const SAMPLE: &[u8] = include_bytes!("sample.slog");

/// What the host writes into the page.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Payload {
    /// Installed components come first.
    transpiled: Vec<parts::Part>,
    /// The names of those that add findings to another's report.
    adding_detectors: Vec<String>,
    worker: String,
    sample: String,
    deadline_ms: u128,
    notice: Option<String>,
}

struct Edition {
    entry: &'static str,
    styles: &'static [&'static str],
    may_connect_to: &'static str,
}

const STATIC: Edition = Edition { entry: "static.js", styles: &["base", "analyzer"], may_connect_to: "'none'" };
const LOCAL: Edition =
    Edition { entry: "local/main.js", styles: &["base", "analyzer", "local", "dial-in"], may_connect_to: "'self'" };

/// The page that the local server gives. It carries the emergency stop, so no installed component can keep it away.
pub fn local(sandbox: &Sandbox) -> Result<String> {
    render(sandbox, &LOCAL, &sandbox.current(), None).or_else(|error| {
        let notice = format!("This page uses the built-in components, because {error:#}.");
        render(sandbox, &LOCAL, sandbox.built_in(), Some(notice))
    })
}

/// The analyzer, for any static host or none.
pub fn standalone(sandbox: &Sandbox) -> Result<String> {
    render(sandbox, &STATIC, &sandbox.current(), None)
}

fn render(sandbox: &Sandbox, edition: &Edition, catalog: &Catalog, notice: Option<String>) -> Result<String> {
    let (components, (detectors, left_out)) = (parts::needed(sandbox, catalog)?, parts::adding_detectors(catalog));
    let deadline = components.iter().map(|component| sandbox.time_limit(component)).max().unwrap_or_default();
    let payload = Payload {
        transpiled: parts::transpiled(sandbox, &components)?,
        adding_detectors: detectors.iter().map(|detector| detector.name.clone()).collect(),
        worker: bundle::pack(bundle::script("engine/worker.js").as_bytes())?,
        sample: bundle::pack(SAMPLE)?,
        deadline_ms: deadline.as_millis(),
        notice: notice.or(left_out),
    };
    let script = bundle::script(edition.entry);
    let sheets = edition.styles.iter().map(|name| bundle::source(&format!("style/{name}.css")));
    // A browser hashes the text after it has dropped carriage returns, which a Windows checkout adds.
    let style = sheets.collect::<String>().replace('\r', "");
    let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}' 'wasm-unsafe-eval'; style-src 'sha256-{}'; worker-src blob:; \
         img-src data:; connect-src {}; base-uri 'none'; form-action 'none'",
        hash(&script),
        hash(&style),
        edition.may_connect_to,
    );
    // The payload goes in last: it holds a stranger's words.
    Ok(bundle::source("page.html")
        .replacen("{{policy}}", &policy, 1)
        .replacen("{{style}}", &style, 1)
        .replacen("{{script}}", &script, 1)
        .replacen("{{payload}}", &serde_json::to_string(&payload)?.replace('<', "\\u003c"), 1))
}
