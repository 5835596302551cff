use std::process::ExitCode;

use anyhow::Result;

use super::terminal;
use demitasse_machines::drafts::Drafts;

/// List the profile changes that wait for your approval
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  demitasse drafts\n  demitasse drafts --discard 1")]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Throw this draft away first
    #[arg(long, value_name = "ID")]
    discard: Option<u32>,
}

pub fn run(drafts: &Drafts, args: Args) -> Result<ExitCode> {
    if let Some(id) = args.discard {
        drafts.discard(id, "terminal")?;
        eprintln!("Draft {id} is discarded.");
    }
    let waiting = drafts.waiting()?;
    if args.json {
        terminal::print_json(&waiting)?;
    } else if waiting.is_empty() {
        terminal::print("No draft is waiting.")?;
    } else {
        let texts: String = waiting.iter().map(|draft| format!("{}\n\n", draft.text())).collect();
        terminal::print(&format!(
            "{texts}`demitasse approve ID` sends one; `demitasse drafts --discard ID` drops it."
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
