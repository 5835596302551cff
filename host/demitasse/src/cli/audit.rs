use std::process::ExitCode;

use anyhow::Result;

use super::terminal;
use demitasse_store::Audit;

/// Show the latest writes to a device or the store
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse audit --limit 10")]
pub struct Args {
    /// How many
    #[arg(long, default_value_t = 50)]
    limit: u32,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(audit: &Audit, args: Args) -> Result<ExitCode> {
    let writes = audit.latest(args.limit)?;
    if args.json {
        terminal::print_json(&writes)?;
    } else {
        let mut rows = vec![["WHEN", "COMPONENT", "TOOL", "ACTION", "TARGET", "VERDICT"].map(String::from)];
        rows.extend(writes.into_iter().map(|recorded| {
            let write = recorded.write;
            [recorded.at, write.component, write.tool, write.action, write.target, write.verdict]
        }));
        terminal::print(&terminal::table(&rows))?;
    }
    Ok(ExitCode::SUCCESS)
}
