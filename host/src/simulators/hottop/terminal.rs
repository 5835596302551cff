//! The simulator behind a pseudo-terminal, where any Hottop program can open it.

use std::io::{ErrorKind, Read, Write};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Context, Result};
use serialport::{ClearBuffer, SerialPort, TTYPort};

use super::Simulator;
use crate::roasting::hottop::Line;
use crate::roasting::policy::Controls;

/// After this long without a command, a Hottop is reported to eject its beans.
const SILENCE: Duration = Duration::from_secs(1);
const MOST_UNREAD_BYTES: u32 = 2048;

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

    /// Runs for ever. Each message in `pours` adds a batch of beans.
    pub fn serve(mut self, mut simulator: Simulator, pours: &Receiver<()>) -> Result<()> {
        let mut bytes = [0; 1024];
        loop {
            match self.ours.read(&mut bytes) {
                Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                count => simulator.send(&bytes[..count?])?,
            }
            if pours.try_recv().is_ok() {
                simulator.beans_marked();
            }
            if simulator.commanded.take_if(|at| at.elapsed() > SILENCE).is_some() {
                // What the heater does is unknown, so the simulator assumes the worst and leaves it as it was.
                simulator.controls = Controls { door: true, drum: true, ..simulator.controls };
                // Closing a copy lifts the exclusive hold that a killed program leaves on a pseudo-terminal.
                drop(self.theirs.try_clone_native()?);
            }
            if self.theirs.bytes_to_read()? > MOST_UNREAD_BYTES {
                self.theirs.clear(ClearBuffer::Input)?;
            }
            self.ours.write_all(&simulator.receive()?)?;
        }
    }
}
