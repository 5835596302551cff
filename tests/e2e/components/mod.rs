//! Installing, swapping and containing components.

mod authoring;
mod cache;
mod detectors;
pub mod grants;
mod limits;
mod swapping;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Home, Ran, guest};

const UNRULY_TOOL: &str = "misbehave_once";

fn hash(file: &Path) -> String {
    hex::encode(Sha256::digest(fs::read(file).unwrap()))
}

/// A test guest's bytes with one piece of text changed: another file, with another hash.
fn edited(guest_name: &str, from: &str, to: &str) -> Vec<u8> {
    let mut bytes = fs::read(guest(guest_name)).unwrap();
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(from.as_bytes())).collect();
    assert!(!places.is_empty());
    for at in places {
        bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    }
    bytes
}

fn add_as(home: &Home, file_name: &str, bytes: &[u8]) -> Ran {
    fs::write(home.path().join(file_name), bytes).unwrap();
    home.run(&["component", "add", file_name])
}

fn listed(home: &Home, name: &str) -> Option<Value> {
    let list = home.run(&["component", "list", "--json"]).ok().json();
    list.as_array().unwrap().iter().find(|component| component["name"] == name).cloned()
}

fn simulated_shots(home: &Home, fault: &str, count: &str) -> PathBuf {
    home.run(&["simulate", "shots", "--profile=flat-9", "--count", count, "--fault", fault, "--out", fault]).ok();
    home.path().join(fault)
}
