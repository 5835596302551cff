use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use crate::cli::terminal;
use demitasse_sandbox::is_name;

static WIT: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
const TOOL_DEPENDENCIES: &str = r#"schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
"#;

/// Start a Rust component in ./NAME: shot diagnostics, or a tool
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse component new my-detector")]
pub struct Args {
    /// Letters, digits, - and _
    name: String,
    /// Make a tool in place of diagnostics
    #[arg(long)]
    tool: bool,
}

pub fn run(Args { name, tool }: Args) -> Result<ExitCode> {
    ensure!(
        is_name(&name) && name.starts_with(char::is_alphabetic),
        "a component's name begins with a letter and holds only letters, digits, - and _"
    );
    let (source, dependencies) = if tool {
        (include_str!("../../../scaffold/tool.rs"), TOOL_DEPENDENCIES)
    } else {
        (include_str!("../../../scaffold/diagnostics.rs"), "")
    };
    let manifest = include_str!("../../../scaffold/Cargo.toml.in")
        .replace("EXTRA_DEPENDENCIES", dependencies)
        .replace("NAME", &name);

    let folder = Path::new(&name);
    fs::create_dir(folder).with_context(|| format!("cannot make the folder {name}; choose another name or place"))?;
    fs::create_dir(folder.join("src"))?;
    fs::create_dir(folder.join("wit"))?;
    WIT.extract(folder.join("wit"))?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join(".gitignore"), "/target\n")?;
    fs::write(folder.join("src/lib.rs"), source)?;
    fs::write(folder.join("src/about.rs"), include_str!("../../../scaffold/about.rs"))?;

    terminal::print(&format!(
        "Made {name}. Edit {name}/src/lib.rs, then:\n  cd {name}\n  cargo build --release --target wasm32-unknown-unknown\n  \
         demitasse component add target/wasm32-unknown-unknown/release/{}.wasm",
        name.replace('-', "_")
    ))?;
    Ok(ExitCode::SUCCESS)
}
