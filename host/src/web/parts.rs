//! The pure components, transpiled for the browser.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use flate2::Compression;
use flate2::write::GzEncoder;
use js_component_bindgen::{InstantiationMode, TranspileOpts};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bundle;
use crate::components::{Catalog, Component, Origin};
use crate::host::Host;
use crate::pure;
use crate::store::files;

const INTERFACES: [&str; 4] = ["shot-formats", "shot-diagnostics", "roast-formats", "roast-metrics"];

#[derive(Serialize, Deserialize)]
struct Transpiled {
    glue: String,
    cores: BTreeMap<String, String>,
}

/// The providers of what the page calls, then the built-ins that they import. Installed ones come first.
pub fn needed(host: &Host, catalog: &Catalog) -> Result<Vec<Arc<Component>>> {
    let built_in = host.components.built_in();
    let mut waiting: Vec<_> = INTERFACES.iter().filter_map(|interface| catalog.provider(interface)).collect();
    let mut needed: Vec<Arc<Component>> = Vec::new();
    while let Some(component) = waiting.pop() {
        ensure!(
            !component.description.uses_wasi(),
            "the component '{0}' needs WASI, which a browser does not have. Build it for wasm32-unknown-unknown, or \
             take it out with `demitasse component remove {0}`",
            component.name
        );
        if !needed.iter().any(|known| Arc::ptr_eq(known, component)) {
            let imports = component.description.contract_imports().filter(|import| pure::is_interface(import));
            waiting.extend(imports.filter_map(|import| built_in.provider(import)));
            needed.push(component.clone());
        }
    }
    needed.sort_by_key(|component| component.origin == Origin::BuiltIn);
    Ok(needed)
}

/// The page's `Part` for each component.
pub fn describe(host: &Host, components: &[Arc<Component>]) -> Result<Vec<Value>> {
    let part = |component: &Arc<Component>| {
        let Transpiled { glue, cores } = cached(host, component)
            .with_context(|| format!("the component '{}' cannot be made to run in a browser", component.name))?;
        Ok(json!({
            "name": component.name,
            "version": component.description.version,
            "installed": component.origin == Origin::Installed,
            "imports": component.description.contract_imports().collect::<Vec<_>>(),
            "exports": component.description.pure_exports().collect::<Vec<_>>(),
            "glue": glue,
            "cores": cores,
        }))
    };
    components.par_iter().map(part).collect()
}

fn cached(host: &Host, component: &Component) -> Result<Transpiled> {
    let file = host.sandbox.cache_folder().join(format!("{}-{}.transpiled", component.hash, env!("CARGO_PKG_VERSION")));
    if let Some(known) = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(known);
    }
    let transpiled = transpile(&component.wasm)?;
    // A full disk must not keep the page away.
    if let Err(error) = files::replace(&file, &serde_json::to_vec(&transpiled)?) {
        tracing::warn!("{error:#}");
    }
    Ok(transpiled)
}

fn transpile(wasm: &[u8]) -> Result<Transpiled> {
    let options = TranspileOpts {
        name: "part".into(),
        instantiation_mode: Some(InstantiationMode::Sync),
        no_typescript: true,
        nodejs_compat_disabled: true,
        ..TranspileOpts::default()
    };
    let mut files: BTreeMap<_, _> = js_component_bindgen::transpile(wasm, options)?.files.into_iter().collect();
    let module = String::from_utf8(files.remove("part.js").context("it gave no bindings")?)?;
    Ok(Transpiled {
        glue: pack(format!("GLUE.push({});\n", bundle::as_expression(&module)).as_bytes())?,
        cores: files.into_iter().map(|(name, core)| Ok((name, pack(&core)?))).collect::<Result<_>>()?,
    })
}

/// Gzip in base64: small on a host that does not compress, and no larger on one that does.
pub fn pack(bytes: &[u8]) -> Result<String> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    gzip.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(gzip.finish()?))
}
