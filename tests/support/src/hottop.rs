//! A stand-in for a Hottop on a pseudo-terminal, written from the protocol and sharing no code with the driver.
//! It records every frame that it is sent, and reports whatever the test sets.

use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use nix::fcntl::OFlag;
use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{PtyMaster, grantpt, posix_openpt, unlockpt};
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};

use crate::{Home, eventually};

pub type Frame = [u8; 36];
/// Heat, fan, door, drum and stirrer.
pub type Wire = [u8; 5];

#[derive(Default)]
pub struct State {
    pub frames: Vec<(Instant, Frame)>,
    pub bean: u16,
    pub environment: u16,
    pub silent: bool,
    /// It goes on as it was, whatever it is sent.
    pub deaf: bool,
    obeyed: Option<Frame>,
    /// Every status frame fails its checksum.
    pub garbled: bool,
    pub unplugged: bool,
    /// Sent before each status frame.
    pub noise: Vec<u8>,
    /// Simulated seconds in a real one; 0 passes for a real machine.
    pub speed: u8,
    pub statuses_sent: u64,
}

pub struct Rig {
    state: Arc<Mutex<State>>,
    /// A link to the pseudo-terminal, so that the port can come back under the same name.
    pub port: PathBuf,
}

impl Rig {
    /// Starts at room temperature, and points the RoastPilot settings of `home` at itself.
    pub fn start(home: &Home, more_yaml: &str) -> Self {
        let port = home.path().join("port");
        let yaml = format!("roaster:\n  driver: hottop_kn8828b_2k_plus\n  port: {}\n{more_yaml}", port.display());
        std::fs::write(home.path().join("coffee-roaster-mcp.yaml"), yaml).unwrap();
        let state = Arc::new(Mutex::new(State { bean: 24, environment: 24, ..State::default() }));
        let (shared, link, terminal) = (state.clone(), port.clone(), plug_in(&port));
        std::thread::spawn(move || run(&shared, &link, terminal));
        Self { state, port }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn read(&self, bean: u16, environment: u16) {
        let mut state = self.state();
        (state.bean, state.environment) = (bean, environment);
    }

    pub fn unplug(&self) {
        self.state().unplugged = true;
        eventually("the port has gone", || (!self.port.is_symlink()).then_some(()));
    }

    pub fn recover(&self) {
        let mut state = self.state();
        (state.unplugged, state.silent, state.deaf) = (false, false, false);
    }

    /// A killed program's exclusive hold outlasts it on a pseudo-terminal, though not on a real port.
    pub fn replug(&self) {
        self.unplug();
        self.recover();
        eventually("the port is back", || self.port.exists().then_some(()));
    }

    /// Every state that was sent, each checked as a frame.
    pub fn sent(&self) -> Vec<Wire> {
        let frames = self.state().frames.clone();
        let checked = |(_, frame): (_, Frame)| {
            assert_eq!((&frame[..7], frame[35]), (&[0xA5, 0x96, 0xB0, 0xA0, 1, 1, 0x24][..], checksum(&frame)));
            assert!(frame[10] == 0 || frame[17] == 1, "heat in a still drum");
            [10, 12, 16, 17, 18].map(|at| frame[at])
        };
        frames.into_iter().map(checked).collect()
    }

    #[track_caller]
    pub fn shows(&self, wire: Wire) {
        eventually(&format!("the wire shows {wire:?}"), || (self.sent().last() == Some(&wire)).then_some(()));
    }

    /// Waits for so many more frames, and returns them.
    pub fn next(&self, count: usize) -> Vec<Wire> {
        let from = self.sent().len();
        eventually("more frames are sent", || self.sent().get(from..from + count).map(<[Wire]>::to_vec))
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.port);
    }
}

pub fn checksum(frame: &Frame) -> u8 {
    frame[..35].iter().map(|byte| u32::from(*byte)).sum::<u32>() as u8
}

fn plug_in(link: &Path) -> PtyMaster {
    let terminal = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC | OFlag::O_NONBLOCK).unwrap();
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    let mut mode = tcgetattr(&terminal).unwrap();
    cfmakeraw(&mut mode);
    tcsetattr(&terminal, SetArg::TCSANOW, &mode).unwrap();
    std::os::unix::fs::symlink(nix::pty::ptsname_r(&terminal).unwrap(), link).unwrap();
    terminal
}

fn run(shared: &Arc<Mutex<State>>, link: &Path, terminal: PtyMaster) {
    let (mut plugged, mut unread, mut due) = (Some(terminal), Vec::new(), Instant::now());
    while Arc::strong_count(shared) > 1 {
        let mut bytes = [0; 1024];
        let count = plugged.as_mut().and_then(|terminal| {
            poll(&mut [PollFd::new(terminal.as_fd(), PollFlags::POLLIN)], 5_u8).ok()?;
            terminal
                .read(&mut bytes)
                .map_or_else(|error| (error.kind() == std::io::ErrorKind::WouldBlock).then_some(0), Some)
        });
        // With nobody at the other end, `poll` does not wait.
        if count.is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        unread.extend(&bytes[..count.unwrap_or(0)]);
        let Ok(mut state) = shared.lock() else { return };
        while let Some(frame) = unread.first_chunk().copied() {
            state.frames.push((Instant::now(), frame));
            if !state.deaf {
                state.obeyed = Some(frame);
            }
            unread.drain(..36);
        }
        match &mut plugged {
            Some(_) if state.unplugged => {
                std::fs::remove_file(link).unwrap();
                plugged = None;
            }
            None if !state.unplugged => plugged = Some(plug_in(link)),
            Some(terminal) if !state.silent && due <= Instant::now() => {
                due = (due + Duration::from_millis(100) / state.speed.max(1).into()).max(Instant::now());
                let bytes = [&state.noise[..], &status(&state)].concat();
                state.statuses_sent += u64::from(terminal.write_all(&bytes).is_ok());
            }
            _ => {}
        }
    }
}

fn status(state: &State) -> Frame {
    let mut frame = state.obeyed.unwrap_or([0; 36]);
    frame[..7].copy_from_slice(&[0xA5, 0x96, 0, 0, 1, 0, 0]);
    frame[23..25].copy_from_slice(&state.environment.to_be_bytes());
    frame[25..27].copy_from_slice(&state.bean.to_be_bytes());
    if state.speed > 0 {
        frame[27..32].copy_from_slice(b"SIMUL");
        frame[32] = state.speed;
    }
    frame[35] = checksum(&frame) ^ u8::from(state.garbled);
    frame
}
