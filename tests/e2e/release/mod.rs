//! Each way to install, outside the checkout, in an empty home folder and with no variable from this one.

mod doctor;
mod git;
mod packages;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::espresso::rig::{CHANNELED_SHOT, Rig};
use crate::support::{Mcp, PATIENCE, Ran};

/// Somebody who has never run Demitasse, and has no ONNX Runtime.
struct Newcomer(TempDir);

impl Newcomer {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn home(&self) -> &Path {
        self.0.path()
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.home()).env("HOME", self.home());
        command.env("GAGGIMATE_HOST", "127.0.0.1:0").env("DEMITASSE_DEADLINE_MS", PATIENCE.as_millis().to_string());
        command
    }

    /// Starts a server as a client does from its `command`, `args` and `env`.
    fn launch(&self, entry: &Value) -> Mcp {
        let mut command = self.command(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
        command.envs(entry["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
        Mcp::start(&mut command)
    }
}

/// Both simulated machines have a shot of this number with a channel in it.
#[track_caller]
fn assert_finds_the_channel(server: &mut Mcp) {
    let reply = server.call("analyze_shot", json!({"shot_id": CHANNELED_SHOT.to_string()}));
    assert!(reply["findings"].to_string().contains("channeling"), "{reply}");
}

fn assert_does_the_main_job(binary: &Path) {
    let (person, rig) = (Newcomer::new(), Rig::new());
    let shot = rig.http("GET", &format!("/api/history/{CHANNELED_SHOT:06}.slog"), "").1;
    std::fs::write(person.home().join("shot.slog"), &shot).unwrap();
    let report = Ran::from(person.command(binary).args(["analyze", "shot.slog", "--json"])).ok().json();
    // The header of a log holds its number of samples.
    assert_eq!(report[0]["facts"]["samples"], u32::from_le_bytes(shot[16..20].try_into().unwrap()));

    let mut server = Mcp::start(person.command(binary).arg("serve").env("GAGGIMATE_HOST", &rig.address));
    assert_finds_the_channel(&mut server);
    server.call("manage_profile", json!({"action": "create", "template": "turbo", "profile_name": "First"}));
    assert!(rig.profiles().iter().any(|profile| profile["label"] == "First [AI]"));
    server.call("read_knowledge", json!({"action": "read", "filename": "PRESSURE_GUIDE"}));
    assert_eq!(server.call("start_roast_session", json!({}))["session"]["simulated"], true);
    assert!(person.home().join(".local/share/demitasse/cache").is_dir());
}
