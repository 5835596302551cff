//! Checks a stranger's file against the contract and asks it who it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use super::Sandbox;
use crate::catalog::{Component, Description, Origin};
use crate::run::{Export, Function};
use crate::{pure, tools};
use demitasse_contract::about::Identity;
use demitasse_contract::{PACKAGE, VERSION};
use demitasse_store::files;

const FILE_LIMIT_MIB: u64 = 64;
const TOOL_LIMIT: usize = 64;

static DESCRIBE: Export<(), Identity> = Export::new("about", "describe", |identity, _| {
    let is_line = |text: &str, most| text.chars().count() <= most && !text.contains(char::is_control);
    let fits = is_name(&identity.name) && is_line(&identity.version, 40) && is_line(&identity.summary, 200);
    fits.then_some(()).ok_or_else(|| "its name, version or summary breaks the limits in about.wit".into())
});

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
}

impl Sandbox {
    /// [`Self::inspect`], but a refusal is remembered: a file that is slow to fail would delay every command.
    pub(super) fn inspect_once(&self, file: &File, name: &str) -> Result<Component> {
        let (refusal, is_described) = (self.note(file, "refused"), || self.note(file, "described").exists());
        if let Some(cause) = std::fs::read_to_string(&refusal).ok().filter(|_| !is_described()) {
            bail!(cause);
        }
        self.inspect(file, name).map_err(|error| {
            if is_described() {
                return error;
            }
            let cause = format!("{error:#} (`demitasse component add` checks it again)");
            let _ = files::replace(&refusal, cause.as_bytes());
            anyhow!(cause)
        })
    }

    /// Where the cache keeps what was found out about a file.
    fn note(&self, file: &File, kind: &str) -> PathBuf {
        self.cache_folder().join(format!("{}-{}.{kind}", file.hash, env!("CARGO_PKG_VERSION")))
    }

    /// The component in a file, with the grants that its hash has been given.
    pub fn inspect(&self, file: &File, name: &str) -> Result<Component> {
        ensure!(file.bytes.starts_with(b"\0asm"), "it is not a WebAssembly file");
        let remembered = self.note(file, "described");
        let description = match std::fs::read(&remembered).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
            Some(description) => description,
            None => {
                let description = self.describe(file, name)?;
                files::replace(&remembered, &serde_json::to_vec(&description)?)?;
                description
            }
        };
        let mut component = self.component(file, name, description);
        component.grants = self.grants_of(&file.hash)?;
        Ok(component)
    }

    fn component(&self, file: &File, name: &str, description: Description) -> Component {
        let wasm = file.bytes.clone().into();
        super::component(&self.runner.capabilities, name, Origin::Installed, &file.hash, wasm, description)
    }

    fn describe(&self, file: &File, name: &str) -> Result<Description> {
        let compiled = self.runner.compiled(&file.bytes, &file.hash)?;
        let (shape, engine) = (compiled.component_type(), compiled.engine());
        let mut description = Description {
            imports: shape.imports(engine).map(|(name, _)| name.to_owned()).collect(),
            exports: shape.exports(engine).map(|(name, _)| name.to_owned()).collect(),
            ..Description::default()
        };
        check_interfaces(&description)?;

        let component = Arc::new(self.component(file, name, description.clone()));
        let mut running = self.call("component add").start_muzzled(&component, &compiled)?;
        for function in
            pure::functions().chain([&tools::CALL as &dyn Function]).chain(self.entry_points.iter().copied())
        {
            if description.exports(function.interface()) {
                function.verify(&mut running)?;
            }
        }
        Identity { name: description.name, version: description.version, summary: description.summary } =
            running.call(&DESCRIBE, ())?;
        if description.exports("tools") {
            let declared = running.call(&tools::LIST, ())?;
            ensure!(declared.len() <= TOOL_LIMIT, "it declares more than {TOOL_LIMIT} tools");
            for tool in declared {
                ensure!(
                    description.tools.iter().all(|other| other.name != tool.name),
                    "it declares {} twice",
                    tool.name
                );
                description.tools.push(tools::listed(tool)?);
            }
        }
        Ok(description)
    }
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
