//! A note of the port that is in use, which outlasts only a process that did not let the roaster go.
//! A terminal seldom has the variables and the working folder that a client gave the server, so without
//! it a stop from there would reach the mock.

use std::path::PathBuf;

use serde_json::json;

use super::config::RoastConfig;
use super::options::{HOTTOP, Options};
use crate::host::Host;
use crate::settings::Settings;
use crate::store::files;

const VERSION: u32 = 1;

fn file(settings: &Settings) -> PathBuf {
    settings.data.join("roaster-in-use.json")
}

/// Has the shape of RoastPilot's settings, since JSON is YAML.
pub fn note(host: &Host, options: &Options) {
    let Some(port) = options.port.as_ref().filter(|_| options.driver == HOTTOP) else { return };
    let roaster = json!({
        "driver": HOTTOP, "port": port, "baudrate": options.baudrate, "temperature_unit": options.temperature_unit,
    });
    let (file, note) = (file(&host.settings), json!({"version": VERSION, "roaster": roaster}));
    host.roasting.disk.run(move || drop(files::replace(&file, note.to_string().as_bytes())));
}

pub fn forget(host: &Host, options: &Options) {
    if options.driver == HOTTOP {
        let file = file(&host.settings);
        host.roasting.disk.run(move || drop(std::fs::remove_file(file)));
    }
}

pub fn options(settings: &Settings) -> Option<Options> {
    RoastConfig::of_file(&file(settings)).and_then(|config| Options::check(config, settings)).ok()
}
