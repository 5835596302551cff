//! The Hottop KN-8828B-2K+.

pub mod frame;

use std::io;
use std::time::Duration;

use crate::driver::serial::Serial;
use crate::driver::{Driver, Model, Status};
use crate::policy::Controls;

pub const MODEL: Model = Model {
    name: "hottop_kn8828b_2k_plus",
    title: "Hottop",
    is_real: true,
    shortest_gap: Duration::from_millis(100),
    command_bytes: frame::LENGTH,
    rounded: |controls| frame::controls(&frame::command(controls)),
    open: |to| Ok(Box::new(Hottop { port: Serial::open(&to.port, to.baudrate)?, splitter: Default::default() })),
};

struct Hottop {
    port: Serial,
    splitter: frame::Splitter,
}

impl Driver for Hottop {
    fn receive(&mut self) -> io::Result<Vec<Status>> {
        let frames = self.splitter.feed(&self.port.receive()?);
        // Some adapters echo what they are sent.
        Ok(frames.iter().filter(|frame| !frame::is_command(frame)).map(frame::decode_status).collect())
    }

    fn send(&mut self, controls: Controls) -> io::Result<()> {
        self.port.send(&frame::command(controls))
    }

    fn damaged(&self) -> u64 {
        self.splitter.damaged
    }
}
