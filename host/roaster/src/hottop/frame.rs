//! The 36-byte frames of both directions.

use crate::driver::{Simulation, Status};
use crate::policy::Controls;

pub const LENGTH: usize = 36;
pub type Frame = [u8; LENGTH];

const COMMAND_HEADER: [u8; 7] = [0xA5, 0x96, 0xB0, 0xA0, 0x01, 0x01, 0x24];
/// A real machine's is unpublished. It is known only to differ from the command's.
const SIMULATED_STATUS_HEADER: [u8; 7] = [0xA5, 0x96, 0xA0, 0xB0, 0x01, 0x01, 0x24];
const HEAT: usize = 10;
const FAN: usize = 12;
const DOOR: usize = 16;
const DRUM: usize = 17;
const STIRRER: usize = 18;
const ENVIRONMENT: usize = 23;
const BEAN: usize = 25;
/// Our simulator signs its frames in bytes that no driver reads, so that its roasts are never taken for real.
const SIGNATURE_AT: usize = 27;
const SIGNATURE: &[u8] = b"SIMUL";
const SPEED: usize = 32;
const CRACKING: usize = 33;
const CHECKSUM: usize = 35;

pub fn command(controls: Controls) -> Frame {
    sealed(with_controls(COMMAND_HEADER, controls))
}

pub fn is_command(frame: &Frame) -> bool {
    frame.starts_with(&COMMAND_HEADER)
}

pub fn controls(frame: &Frame) -> Controls {
    Controls {
        heat: frame[HEAT],
        fan: frame[FAN].saturating_mul(10),
        door: frame[DOOR] != 0,
        drum: frame[DRUM] != 0,
        cooling: frame[STIRRER] != 0,
    }
}

pub fn decode_status(frame: &Frame) -> Status {
    let degrees = |at: usize| u16::from_be_bytes([frame[at], frame[at + 1]]).into();
    let simulation = Simulation { speed: frame[SPEED].max(1), cracking: frame[CRACKING] != 0 };
    Status {
        controls: controls(frame),
        bean: degrees(BEAN),
        environment: degrees(ENVIRONMENT),
        simulation: frame[SIGNATURE_AT..].starts_with(SIGNATURE).then_some(simulation),
    }
}

pub fn encode_status(status: &Status) -> Frame {
    let mut frame = with_controls(SIMULATED_STATUS_HEADER, status.controls);
    frame[ENVIRONMENT..BEAN].copy_from_slice(&(status.environment as u16).to_be_bytes());
    frame[BEAN..SIGNATURE_AT].copy_from_slice(&(status.bean as u16).to_be_bytes());
    if let Some(Simulation { speed, cracking }) = status.simulation {
        frame[SIGNATURE_AT..SPEED].copy_from_slice(SIGNATURE);
        (frame[SPEED], frame[CRACKING]) = (speed, cracking.into());
    }
    sealed(frame)
}

fn with_controls(header: [u8; 7], controls: Controls) -> Frame {
    let mut frame = [0; LENGTH];
    frame[..header.len()].copy_from_slice(&header);
    frame[HEAT] = controls.heat.min(100);
    frame[FAN] = (controls.fan.min(100) + 5) / 10;
    frame[DOOR] = controls.door.into();
    // Whatever was asked, no frame heats a still drum.
    frame[DRUM] = (controls.drum || controls.heat > 0).into();
    frame[STIRRER] = controls.cooling.into();
    frame
}

fn checksum(frame: &Frame) -> u8 {
    frame[..CHECKSUM].iter().fold(0, |sum, byte| sum.wrapping_add(*byte))
}

fn sealed(mut frame: Frame) -> Frame {
    frame[CHECKSUM] = checksum(&frame);
    frame
}

/// Finds whole frames in a stream that may be noisy or cut anywhere.
#[derive(Default)]
pub struct Splitter {
    pending: Vec<u8>,
    /// Frames that began well and failed their checksum.
    pub damaged: u64,
}

impl Splitter {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Frame> {
        self.pending.extend_from_slice(bytes);
        let (mut frames, mut at) = (Vec::new(), 0);
        while let Some(frame) = self.pending[at..].first_chunk() {
            let begins_well = frame.starts_with(&COMMAND_HEADER[..2]);
            if begins_well && checksum(frame) == frame[CHECKSUM] {
                frames.push(*frame);
                at += LENGTH;
            } else {
                self.damaged += u64::from(begins_well);
                at += 1;
            }
        }
        self.pending.drain(..at);
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_have_the_published_checksums() {
        let roasting = Controls { heat: 100, fan: 30, ..Controls::OFF };
        let still_stop = Controls { drum: false, ..Controls::STOP };
        for (controls, sum) in [(Controls::OFF, 0xB1), (roasting, 0x19), (Controls::DROP, 0xBE), (still_stop, 0xBC)] {
            assert_eq!(command(controls)[35], sum, "{controls:?}");
        }
    }

    #[test]
    fn the_fan_rounds_halves_up() {
        assert_eq!([4, 5, 24, 25, 100].map(|fan| command(Controls { fan, ..Controls::OFF })[12]), [0, 1, 2, 3, 10]);
    }

    #[test]
    fn temperatures_are_big_endian() {
        for (bytes, degrees) in [([0, 255], 255.0), ([1, 0], 256.0), ([1, 1], 257.0)] {
            let mut frame = [0; LENGTH];
            frame[25..27].copy_from_slice(&bytes);
            assert_eq!((decode_status(&frame).bean, decode_status(&frame).environment), (degrees, 0.0));
        }
    }

    #[test]
    fn frames_are_found_after_noise_however_the_stream_is_cut() {
        let frame =
            encode_status(&Status { controls: Controls::OFF, bean: 150.0, environment: 165.0, simulation: None });
        let stream = [&[0xA5, 0x96, 7][..], &frame, &frame[..20], &frame, &[0xA5], &frame].concat();
        for size in 1..=stream.len() {
            let mut splitter = Splitter::default();
            let found: Vec<_> = stream.chunks(size).flat_map(|chunk| splitter.feed(chunk)).collect();
            assert_eq!((found, splitter.damaged), (vec![frame; 3], 2), "in pieces of {size}");
        }
    }
}
