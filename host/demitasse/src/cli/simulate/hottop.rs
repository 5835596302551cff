use std::process::ExitCode;

use anyhow::Result;

use demitasse_simulators::hottop::{FASTEST, Simulator};

/// A Hottop on a pseudo-terminal; prints the port. Enter pours the beans in
///
/// Type deaf and it obeys nothing, mute and it reports nothing, or well to end either.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse simulate hottop --speed 20")]
pub struct Args {
    /// Simulated seconds in a real one
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=FASTEST.into()))]
    speed: u8,
    /// Pour the beans in when the bean probe first reads this
    #[arg(long, value_name = "CELSIUS")]
    charge_at: Option<f64>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    serve(Simulator::new(args.speed, args.charge_at)).map(|()| ExitCode::SUCCESS)
}

#[cfg(unix)]
fn serve(simulator: Simulator) -> Result<()> {
    use demitasse_simulators::hottop::terminal::{Cue, Terminal};

    let terminal = Terminal::open()?;
    crate::cli::terminal::print(&terminal.address())?;
    let cue = |line: String| match line.trim() {
        "well" => Cue::Trouble(None),
        word => clap::ValueEnum::from_str(word, true).map_or(Cue::Pour, |trouble| Cue::Trouble(Some(trouble))),
    };
    let (sender, cues) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(cue(line)))
    });
    terminal.serve(simulator, &cues)
}

#[cfg(not(unix))]
fn serve(_: Simulator) -> Result<()> {
    anyhow::bail!("this system has no pseudo-terminals; `demitasse serve --demo` runs the same simulator")
}
