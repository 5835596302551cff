//! Checks a stranger's file against the contract and asks it who it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use sha2::{Digest, Sha256};

use super::description::Description;
use super::{Component, Origin, grants};
use crate::contract::tools::{self, Hints};
use crate::host::Host;
use crate::sandbox::{Call, Export, Function};
use crate::{audio, mcp, pure};
use demitasse_contract::about::Identity;
use demitasse_contract::{PACKAGE, VERSION};
use demitasse_store::files;

const FILE_LIMIT_MIB: u64 = 64;
const TOOL_LIMIT: usize = 64;
const DECLARATION_LIMIT: usize = 16 << 10;

static DESCRIBE: Export<(), Identity> = Export::new("about", "describe", |identity, _| {
    let is_line = |text: &str, most| text.chars().count() <= most && !text.contains(char::is_control);
    let fits = is_name(&identity.name) && is_line(&identity.version, 40) && is_line(&identity.summary, 200);
    fits.then_some(()).ok_or_else(|| "its name, version or summary breaks the limits in about.wit".into())
});
static LIST_TOOLS: Export<(), Vec<tools::Tool>> = Export::new("tools", "list-tools", |_, _| Ok(()));

pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
}

/// A file that has been read but not yet trusted with anything.
pub struct File {
    pub bytes: Vec<u8>,
    pub hash: String,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read_at_most(path, FILE_LIMIT_MIB)?;
        Ok(Self { hash: hex::encode(Sha256::digest(&bytes)), bytes })
    }

    /// [`Self::inspect`], but a refusal is remembered: a file that is slow to fail would delay every command.
    pub fn inspect_once(&self, host: &Arc<Host>, name: &str) -> Result<Component> {
        let (refusal, is_described) = (self.note(host, "refused"), || self.note(host, "described").exists());
        if let Some(cause) = std::fs::read_to_string(&refusal).ok().filter(|_| !is_described()) {
            bail!(cause);
        }
        self.inspect(host, name).map_err(|error| {
            if is_described() {
                return error;
            }
            let cause = format!("{error:#} (`demitasse component add` checks it again)");
            let _ = files::replace(&refusal, cause.as_bytes());
            anyhow!(cause)
        })
    }

    /// Where the cache keeps what was found out about this file.
    fn note(&self, host: &Host, kind: &str) -> PathBuf {
        host.sandbox.cache_folder().join(format!("{}-{}.{kind}", self.hash, env!("CARGO_PKG_VERSION")))
    }

    /// The component in this file, with the grants that its hash has been given.
    pub fn inspect(&self, host: &Arc<Host>, name: &str) -> Result<Component> {
        ensure!(self.bytes.starts_with(b"\0asm"), "it is not a WebAssembly file");
        let remembered = self.note(host, "described");
        let description = match std::fs::read(&remembered).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
            Some(description) => description,
            None => {
                let description = describe(host, name, &self.hash, &self.bytes)?;
                files::replace(&remembered, &serde_json::to_vec(&description)?)?;
                description
            }
        };
        let mut component = Component::new(name, Origin::Installed, &self.hash, self.bytes.clone().into(), description);
        component.grants = grants::of(&host.settings, &self.hash)?;
        Ok(component)
    }
}

fn describe(host: &Arc<Host>, name: &str, hash: &str, wasm: &[u8]) -> Result<Description> {
    let compiled = host.sandbox.compiled(wasm, hash)?;
    let (shape, engine) = (compiled.component_type(), compiled.engine());
    let mut description = Description {
        imports: shape.imports(engine).map(|(name, _)| name.to_owned()).collect(),
        exports: shape.exports(engine).map(|(name, _)| name.to_owned()).collect(),
        ..Description::default()
    };
    check_interfaces(&description)?;

    let component = Arc::new(Component::new(name, Origin::Installed, hash, wasm.to_vec().into(), description.clone()));
    let mut running = Call::new(host, "component add").start_muzzled(&component, &compiled)?;
    let entry_points: [&dyn Function; 1] = [&crate::tools::CALL];
    for function in pure::functions().chain(entry_points).chain([mcp::FUNCTIONS, audio::FUNCTIONS].concat()) {
        if description.exports(function.interface()) {
            function.verify(&mut running)?;
        }
    }
    Identity { name: description.name, version: description.version, summary: description.summary } =
        running.call(&DESCRIBE, ())?;
    if description.exports("tools") {
        let declared = running.call(&LIST_TOOLS, ())?;
        ensure!(declared.len() <= TOOL_LIMIT, "it declares more than {TOOL_LIMIT} tools");
        for tool in declared {
            ensure!(description.tools.iter().all(|other| other.name != tool.name), "it declares {} twice", tool.name);
            description.tools.push(listed(tool)?);
        }
    }
    Ok(description)
}

fn check_interfaces(description: &Description) -> Result<()> {
    const WASI: [&str; 6] =
        ["wasi:cli/", "wasi:clocks/", "wasi:filesystem/", "wasi:io/", "wasi:random/", "wasi:sockets/"];
    let mut names = description.imports.iter().chain(&description.exports);
    if let Some(other) = names.find(|name| name.starts_with(PACKAGE) && demitasse_contract::short_name(name).is_none())
    {
        bail!("it was built for {other}, and this Demitasse speaks {VERSION}. Rebuild it against the current WIT");
    }
    for import in &description.imports {
        let ours = demitasse_contract::short_name(import)
            .is_some_and(|interface| demitasse_contract::INTERFACES.contains(&interface));
        ensure!(
            ours || WASI.iter().any(|package| import.starts_with(package)),
            "it imports {import}, which Demitasse grants to no component"
        );
    }
    ensure!(
        description.exports("about") && description.contract_exports().count() > 1,
        "it is not a Demitasse component: it must export {} and at least one more interface of that package",
        demitasse_contract::full_name("about")
    );
    Ok(())
}

pub(super) fn listed(tool: tools::Tool) -> Result<Tool> {
    let name = tool.name;
    let well_named = name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    ensure!(well_named && (1..=64).contains(&name.len()), "the tool name {name:.70?} is not 1 to 64 of a-z, 0-9 and _");
    ensure!(
        tool.description.len() + tool.input_schema.len() <= DECLARATION_LIMIT,
        "the description and schema of {name} are over {} KiB",
        DECLARATION_LIMIT >> 10
    );
    let schema = serde_json::from_str::<JsonObject>(&tool.input_schema)
        .ok()
        .filter(|schema| schema.get("type").is_some_and(|kind| kind == "object"))
        .ok_or_else(|| anyhow!("the input schema of {name} is not a JSON Schema of type object"))?;
    // A hint that would tell a client nothing is left out, since a model reads every byte.
    let is_read_only = tool.hints.contains(Hints::READ_ONLY);
    let mut annotations = ToolAnnotations::new().read_only(is_read_only);
    annotations.destructive_hint = (!is_read_only).then_some(tool.hints.contains(Hints::DESTRUCTIVE));
    annotations.idempotent_hint = tool.hints.contains(Hints::IDEMPOTENT).then_some(true);
    Ok(Tool::new(name, tool.description, Arc::new(schema)).with_annotations(annotations))
}
