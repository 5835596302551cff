//! The real driver, judged by the bytes that reach a stand-in for the roaster.

mod abandoned;
mod confirmation;
mod cooling;
mod driver;
mod fault_table;
mod http_clients;
mod processes;
mod real_logs;
mod rig;

use super::*;
use rig::Rig;

/// Heat, fan, door, drum and stirrer.
type Wire = [u8; 5];
const OFF: Wire = [0, 0, 0, 0, 0];
const HEATING: Wire = [100, 0, 0, 1, 0];
const HELD: Wire = [0, 10, 0, 1, 0];
const STOPPED: Wire = [0, 10, 0, 1, 1];
const DROPPED: Wire = [0, 10, 1, 1, 1];
const NOTE: &str = "roaster-in-use.json";

impl Rig {
    fn read(&self, bean: u16, environment: u16) {
        let mut state = self.state();
        (state.bean, state.environment) = (bean, environment);
    }

    fn unplug(&self) {
        self.state().unplugged = true;
        eventually("the port has gone", || (!self.port.is_symlink()).then_some(()));
    }

    fn recover(&self) {
        let mut state = self.state();
        (state.unplugged, state.silent, state.deaf) = (false, false, false);
    }

    /// A killed program's exclusive hold outlasts it on a pseudo-terminal, though not on a real port.
    fn replug(&self) {
        self.unplug();
        self.recover();
        eventually("the port is back", || self.port.exists().then_some(()));
    }

    /// Every state that was sent, each checked as a frame.
    fn sent(&self) -> Vec<Wire> {
        let frames = self.state().frames.clone();
        let checked = |(_, frame): (_, rig::Frame)| {
            assert_eq!((&frame[..7], frame[35]), (&[0xA5, 0x96, 0xB0, 0xA0, 1, 1, 0x24][..], rig::checksum(&frame)));
            assert!(frame[10] == 0 || frame[17] == 1, "heat in a still drum");
            [10, 12, 16, 17, 18].map(|at| frame[at])
        };
        frames.into_iter().map(checked).collect()
    }

    #[track_caller]
    fn shows(&self, wire: Wire) {
        eventually(&format!("the wire shows {wire:?}"), || (self.sent().last() == Some(&wire)).then_some(()));
    }

    /// Waits for so many more frames, and returns them.
    fn next(&self, count: usize) -> Vec<Wire> {
        let from = self.sent().len();
        eventually("more frames are sent", || self.sent().get(from..from + count).map(<[Wire]>::to_vec))
    }
}

struct Bench {
    server: Mcp,
    rig: Rig,
    home: Home,
}

impl Bench {
    /// A cold roaster with a session.
    fn cold(home: Home, more_yaml: &str) -> Self {
        let (rig, mut server) = (Rig::start(&home, more_yaml), home.serve());
        server.begin();
        Self { server, rig, home }
    }

    /// A roast at full heat, with beans in.
    fn roasting_in(home: Home, more_yaml: &str) -> Self {
        let mut bench = Self::cold(home, more_yaml);
        bench.rig.read(150, 190);
        bench.server.warm_to(150.0);
        bench.server.run("mark_beans_added");
        bench.server.heat(100);
        bench.rig.shows(HEATING);
        bench
    }

    fn roasting() -> Self {
        Self::roasting_in(Home::new(), "")
    }

    /// Causes a fault that takes `detection_s` to notice. Within a further second's worth of frames, and with
    /// no other state between, the wire must show `safe`. Counting frames keeps the test's own delays out of it.
    #[track_caller]
    fn expect(&mut self, safe: Wire, detection_s: f64, cause: impl FnOnce(&mut Self)) {
        cause(self);
        let from = self.rig.sent().len();
        self.rig.shows(safe);
        let between: Vec<_> = self.rig.sent()[from..].iter().copied().take_while(|wire| *wire != safe).collect();
        assert!(between.iter().all(|wire| wire[0] > 0), "{between:?}");
        assert!(between.len() as f64 * 0.3 <= detection_s + 1.0, "{} frames with heat", between.len());
    }

    fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.server.process.0.id() as i32), signal).unwrap();
    }
}
