//! Builds every crate under `components/` into a WebAssembly component and describes it, so that the
//! binary can list tools without compiling anything.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use sha2::{Digest, Sha256};
use wit_component::{ComponentEncoder, DecodedWasm};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-unknown-unknown";
/// The heap is enough for most calls, since growing it takes system calls.
const RUSTFLAGS: &str = "-Ctarget-feature=+simd128 -Clink-arg=--initial-heap=1048576";

struct Guests {
    target_dir: PathBuf,
    rustc: PathBuf,
}

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for watched in ["wit", "components", "knowledge", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(watched).display());
    }

    // Beside the outer build's folders: inside them, each profile and clippy would build the guests anew.
    let target_dir = match env::var_os("DEMITASSE_GUEST_TARGET_DIR") {
        Some(folder) => PathBuf::from(folder),
        None => out.ancestors().nth(4).ok_or("OUT_DIR is too shallow")?.join("guests"),
    };
    let guests = Guests { target_dir, rustc: guest_rustc()? };
    // The tests build guests of their own in the same way.
    println!("cargo::rustc-env=GUEST_TARGET_DIR={}", guests.target_dir.display());
    println!("cargo::rustc-env=GUEST_RUSTC={}", guests.rustc.display());
    println!("cargo::rustc-env=GUEST_RUSTFLAGS={RUSTFLAGS}");

    let packages = component_packages(&root, &guests)?;
    let mut build = cargo(&root, &guests);
    build.args(["build", "--locked", "--bins", "--features=demitasse-sdk/component", "--profile=guest"]);
    build.args(["--target", TARGET]).args(packages.iter().flat_map(|package| ["-p", text(&package["name"])]));
    if !build.status()?.success() {
        return Err("the components did not build".into());
    }
    let (mut table, mut code) = (String::from("&[\n"), Vec::new());
    for package in &packages {
        table += &built_in(package, &guests, &mut code)?;
    }
    fs::write(out.join("built_ins.bin"), code)?;
    Ok(fs::write(out.join("built_ins.rs"), table + "]")?)
}

/// What Cargo says of each crate that is named after its folder in `components/`. The others there are libraries.
fn component_packages(root: &Path, guests: &Guests) -> Result<Vec<Value>> {
    let metadata = cargo(root, guests).args(["metadata", "--no-deps", "--format-version=1"]).output()?;
    let mut metadata: Value = serde_json::from_slice(&metadata.stdout)?;
    let mut packages: Vec<Value> = serde_json::from_value(metadata["packages"].take())?;
    packages.retain(|package| root.join("components").join(text(&package["name"])).is_dir());
    Ok(packages)
}

/// Makes a component of a package's module, appends it to `code`, and returns its entry in the table of built-ins.
fn built_in(package: &Value, guests: &Guests, code: &mut Vec<u8>) -> Result<String> {
    let name = text(&package["name"]);
    let module = fs::read(guests.target_dir.join(TARGET).join("guest").join(name).with_extension("wasm"))?;
    let component = ComponentEncoder::default().module(&module)?.encode()?;
    let place = code.len()..code.len() + component.len();
    code.extend(&component);

    let DecodedWasm::Component(resolve, world) = wit_component::decode(&component)? else {
        return Err(format!("{name} is not a component").into());
    };
    let world = &resolve.worlds[world];
    let imports: Vec<_> = world.imports.keys().map(|key| resolve.name_world_key(key)).collect();
    let exports: Vec<_> = world.exports.keys().map(|key| resolve.name_world_key(key)).collect();
    let grants: Vec<_> =
        package["metadata"]["demitasse"]["grants"].as_array().into_iter().flatten().map(text).collect();
    let tools = tools(&module)?;
    Ok(format!(
        "BuiltIn {{ name: {name:?}, version: {:?}, summary: {:?}, hash: {:?}, place: {place:?},
            imports: &{imports:?}, exports: &{exports:?}, grants: &{grants:?}, tools: &{tools:?} }},\n",
        text(&package["version"]),
        text(&package["description"]),
        hex::encode(Sha256::digest(&component)),
    ))
}

/// What a module's `list-tools` returns: each tool's name, description and schema, and its hints. An interpreter runs
/// it, since building wasmtime a second time would take many minutes.
fn tools(module: &[u8]) -> Result<Vec<([String; 3], u8)>> {
    const EXPORT: &str = "demitasse:coffee/tools@0.1.0#list-tools";
    /// In the canonical ABI: an address and a length for each text, then the flags.
    const RECORD_BYTES: usize = 28;
    let engine = wasmi::Engine::default();
    let (module, mut store) = (wasmi::Module::new(&engine, module)?, wasmi::Store::new(&engine, ()));
    if module.get_export(EXPORT).is_none() {
        return Ok(Vec::new());
    }
    let mut linker = wasmi::Linker::new(&engine);
    for import in module.imports() {
        let signature = import.ty().func().ok_or("it imports more than functions")?.clone();
        let refusal = format!("list-tools called {}", import.module());
        linker.func_new(import.module(), import.name(), signature, move |_, _, _| Err(wasmi::Error::new(&refusal)))?;
    }
    let instance = linker.instantiate_and_start(&mut store, &module)?;
    let list = instance.get_typed_func::<(), u32>(&store, EXPORT)?.call(&mut store, ())? as usize;

    let memory = instance.get_memory(&store, "memory").ok_or("it exports no memory")?.data(&store);
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|byte| memory[at + byte])) as usize;
    let text = |at: usize| String::from_utf8_lossy(&memory[word(at)..][..word(at + 4)]).into_owned();
    let records = (word(list)..).step_by(RECORD_BYTES).take(word(list + 4));
    Ok(records.map(|at| ([at, at + 8, at + 16].map(text), memory[at + 24])).collect())
}

/// The compiler in use if it has the wasm target, else the one that `./dev` installs where rustup cannot add it.
fn guest_rustc() -> Result<PathBuf> {
    let from_dev = env::home_dir().unwrap_or_default().join(".cache/demitasse-dev/rust/bin/rustc");
    let has_target = |rustc: &PathBuf| {
        let printed = Command::new(rustc).args(["--print=target-libdir", "--target", TARGET]).output();
        printed.is_ok_and(|printed| Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir())
    };
    let found = [PathBuf::from(env::var("RUSTC")?), from_dev].into_iter().find(has_target);
    Ok(found.ok_or(format!("the {TARGET} target is missing: run `rustup target add {TARGET}` or `./dev setup`"))?)
}

/// A cargo for the guests, free of the outer build's flags, which are meant for the native target.
fn cargo(root: &Path, guests: &Guests) -> Command {
    const KEPT: [&str; 5] = ["CARGO_HOME", "CARGO_MAKEFLAGS", "CARGO_REGISTR", "CARGO_NET_", "CARGO_HTTP_"];
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        let outer_cargo = name.starts_with("CARGO_") && !KEPT.iter().any(|kept| name.starts_with(kept));
        if outer_cargo || ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"].contains(&name.as_str()) {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(root).env("RUSTC", &guests.rustc).env("RUSTFLAGS", RUSTFLAGS);
    cargo.env("CARGO_TARGET_DIR", &guests.target_dir).env("CARGO_BUILD_BUILD_DIR", &guests.target_dir);
    cargo
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
