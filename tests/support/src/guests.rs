//! The built-in components' modules, and the test guests in `fixtures/guests`, which are built on first use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use super::{Home, Ran, from_cargo, repository};

/// A cargo that can build for wasm32, as the host's build found one.
pub fn guest_cargo(target_dir: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .env("RUSTC", from_cargo("GUEST_RUSTC"))
        .env("CARGO_TARGET_DIR", target_dir)
        .env("CARGO_BUILD_BUILD_DIR", target_dir);
    cargo
}

/// Where the binary's build script builds the components.
pub fn guest_target_dir() -> PathBuf {
    from_cargo("GUEST_TARGET_DIR").into()
}

/// A built-in's own module. Installed as a file, it has another hash than the built-in.
pub fn built_in(name: &str) -> PathBuf {
    modules().join(name).with_extension("wasm")
}

fn modules() -> PathBuf {
    guest_target_dir().join("wasm32-unknown-unknown/guest")
}

pub fn guest(name: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        let mut cargo = guest_cargo(&guest_target_dir());
        // The same flags as the built-ins have, so that their dependencies are not built again.
        cargo.current_dir(repository()).env("RUSTFLAGS", from_cargo("GUEST_RUSTFLAGS"));
        cargo.args(["build", "--locked", "-p", "test-guests", "--examples", "--profile=guest"]);
        Ran::from(cargo.arg("--target=wasm32-unknown-unknown")).ok();
    });
    modules().join("examples").join(name).with_extension("wasm")
}

impl Home {
    /// Installs a test guest that needs no grant, or whose grants are in the config file.
    #[track_caller]
    pub fn install(&self, guest_name: &str) {
        Ran::from(self.command().args(["component", "add"]).arg(guest(guest_name))).ok();
    }
}
