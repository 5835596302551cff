//! Compression that a browser can undo. `host/web/engine/payload.js` is the other half.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use base64::prelude::*;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

const SHORTEST_COPY: usize = 32;
const GZIP_WINDOW: usize = 32_000;

/// Gzip in base64: small on a host that does not compress, and no larger on one that does.
pub fn gzip(bytes: &[u8]) -> Result<String> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    gzip.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(gzip.finish()?))
}

/// The components share their bindings' runtime and Rust's tables, further apart than gzip looks.
/// Storing those once saves three tenths of the page.
#[derive(Serialize, Deserialize)]
pub struct Archive {
    length: usize,
    literals: String,
    /// JSON: for each step, how many literals to take, then where to copy from and how much.
    steps: String,
}

impl Archive {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let (mut literals, mut steps, mut blocks) = (Vec::new(), Vec::new(), HashMap::new());
        let (mut stored, mut at, mut indexed) = (0, 0, 0);
        while let Some(block) = bytes.get(at..at + SHORTEST_COPY) {
            while indexed + GZIP_WINDOW < at {
                blocks.insert(&bytes[indexed..indexed + SHORTEST_COPY], indexed);
                indexed += SHORTEST_COPY;
            }
            let Some(&found) = blocks.get(block) else {
                at += 1;
                continue;
            };
            let is_same = |(one, other): &(&u8, &u8)| one == other;
            let before = bytes[stored..at].iter().rev().zip(bytes[..found].iter().rev()).take_while(is_same).count();
            let (from, start) = (found - before, at - before);
            let length = bytes[from..start].iter().zip(&bytes[start..]).take_while(is_same).count();
            literals.extend(&bytes[stored..start]);
            steps.push([start - stored, from, length]);
            (stored, at) = (start + length, start + length);
        }
        literals.extend(&bytes[stored..]);
        steps.push([bytes.len() - stored, 0, 0]);
        Ok(Self { length: bytes.len(), literals: gzip(&literals)?, steps: gzip(&serde_json::to_vec(&steps)?)? })
    }
}
