//! The simulator behind a pseudo-terminal, where any Hottop program can open it.

use std::io::{ErrorKind, Read, Write};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use demitasse_roaster::driver::Driver;
use demitasse_roaster::hottop::frame::{self, Splitter};
use demitasse_roaster::policy::Controls;
use serialport::{ClearBuffer, SerialPort, TTYPort};

use super::Simulator;

/// After this long without a command, a Hottop is reported to eject its beans.
const SILENCE: Duration = Duration::from_secs(1);
const MOST_UNREAD_BYTES: u32 = 2048;

/// What can go wrong between a roaster and its program.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Trouble {
    /// It reports as usual, and obeys nothing.
    Deaf,
    /// It obeys, and reports nothing.
    Mute,
}

/// What the person at the simulator does.
pub enum Cue {
    Pour,
    /// `None` ends the trouble.
    Trouble(Option<Trouble>),
}

pub struct Terminal {
    ours: TTYPort,
    /// Held open, so that programs can come and go.
    theirs: TTYPort,
}

impl Terminal {
    pub fn open() -> Result<Self> {
        let (mut ours, theirs) = TTYPort::pair().context("cannot make a pseudo-terminal")?;
        ours.set_timeout(Duration::from_millis(5))?;
        Ok(Self { ours, theirs })
    }

    pub fn address(&self) -> String {
        self.theirs.name().unwrap_or_default()
    }

    /// Runs for ever.
    pub fn serve(mut self, mut simulator: Simulator, cues: &Receiver<Cue>) -> Result<()> {
        let (mut bytes, mut splitter, mut trouble, mut commanded) = ([0; 1024], Splitter::default(), None, None);
        loop {
            let count = match self.ours.read(&mut bytes) {
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => 0,
                count => count?,
            };
            for command in splitter.feed(&bytes[..count]).into_iter().filter(frame::is_command) {
                commanded = Some(Instant::now());
                if trouble != Some(Trouble::Deaf) {
                    simulator.advance();
                    simulator.controls = frame::controls(&command);
                }
            }
            match cues.try_recv() {
                Ok(Cue::Pour) => simulator.beans_marked(),
                Ok(Cue::Trouble(new)) => trouble = new,
                Err(_) => {}
            }
            if commanded.take_if(|at| at.elapsed() > SILENCE).is_some() {
                // What the heater does is unknown, so the simulator assumes the worst and leaves it as it was.
                simulator.controls = Controls { door: true, drum: true, ..simulator.controls };
                // Closing a copy lifts the exclusive hold that a killed program leaves on a pseudo-terminal.
                drop(self.theirs.try_clone_native()?);
            }
            if self.theirs.bytes_to_read()? > MOST_UNREAD_BYTES {
                self.theirs.clear(ClearBuffer::Input)?;
            }
            for status in simulator.receive()?.iter().filter(|_| trouble != Some(Trouble::Mute)) {
                self.ours.write_all(&frame::encode_status(status))?;
            }
        }
    }
}
