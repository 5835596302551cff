use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::terminal;
use demitasse_machines::drafts::Drafts;
use tokio::runtime::Handle;

/// Show a draft and, if you agree, send it to the machine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse approve 1")]
pub struct Args {
    /// From `demitasse drafts`
    id: u32,
}

pub fn run(drafts: &Arc<Drafts>, runtime: &Handle, args: Args) -> Result<ExitCode> {
    let (draft, token) = drafts.offer(args.id)?;
    terminal::print(&draft.text())?;
    // One that no longer waits never will again, so approving it only says what became of it.
    if draft.status == "waiting" && !terminal::confirm("Send it to the machine?")? {
        terminal::print(&format!("Nothing was sent. `demitasse drafts --discard {}` drops the draft.", draft.id))?;
        return Ok(ExitCode::FAILURE);
    }
    let done = runtime.block_on(drafts.clone().approve(token, "terminal"));
    terminal::print(&done?)?;
    Ok(ExitCode::SUCCESS)
}
