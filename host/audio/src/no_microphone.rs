//! What stands in for `microphone.rs` in a build without the `microphone` feature.

use std::convert::Infallible;

use anyhow::{Result, bail};

use super::Overflow;

pub struct Microphone {
    pub name: String,
    pub rate: u32,
    never: Infallible,
}

pub fn names() -> Vec<String> {
    Vec::new()
}

impl Microphone {
    pub fn open(_wanted: Option<&str>) -> Result<Self> {
        bail!("this Demitasse was built without microphone support. Build it with the `microphone` feature")
    }

    pub fn read(&mut self) -> Result<(Vec<f32>, Overflow)> {
        match self.never {}
    }
}
