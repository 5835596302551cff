//! Writing a component, by the commands that docs/components.md shows.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{add_as, simulated_shots};
use crate::support::{Home, Mcp, Ran, guest_cargo, markdown, repository, shared};

/// The lines of the first shell block after a heading.
fn documented(heading: &str) -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs/components.md")).unwrap();
    let blocks = markdown::code_blocks(page.split_once(heading).unwrap().1);
    let (_, block) = blocks.iter().find(|(language, _)| language == "sh").unwrap();
    block.lines().map(String::from).collect()
}

/// Builds a scaffold where it lies. Only the intermediate files are kept between runs.
fn cargo_in(folder: &Path) -> Command {
    let mut cargo = guest_cargo(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaffolds"));
    cargo.env_remove("CARGO_TARGET_DIR").env("RUSTFLAGS", "-Dwarnings").current_dir(folder);
    cargo
}

fn build_and_add(home: &Home, name: &str) {
    Ran::from(cargo_in(&home.path().join(name)).args(["build", "--release", "--target=wasm32-unknown-unknown"])).ok();
    let file = format!("{name}/target/wasm32-unknown-unknown/release/{}.wasm", name.replace('-', "_"));
    home.run(&["component", "add", &file]).ok();
}

fn latest_analysis(server: &mut Mcp) -> Value {
    server.call("analyze_shot", json!({"shot_id": "latest"}))
}

#[test]
fn the_documented_commands_swap_the_detector_of_a_running_server() {
    let home = Home::new();
    let mut server = Mcp::start(home.command().args(["serve", "--demo"]));
    let before = latest_analysis(&mut server);
    assert_eq!(before["produced_by"]["component"], "shot-diagnostics");

    let commands = documented("## Write a detector");
    assert!(commands.len() <= 5);
    let empty = tempfile::tempdir().unwrap();
    let mut folder = empty.path().to_owned();
    for line in commands {
        match line.split(' ').collect::<Vec<_>>().split_first().unwrap() {
            (&"cd", [into]) => folder.push(into),
            (&"cargo", arguments) => drop(Ran::from(cargo_in(&folder).args(arguments)).ok()),
            (&"demitasse", arguments) => drop(Ran::from(home.command().current_dir(&folder).args(arguments)).ok()),
            _ => panic!("unexpected command: {line}"),
        }
    }
    server.expect("notifications/tools/list_changed");
    let after = latest_analysis(&mut server);
    assert_eq!(after["produced_by"]["component"], "my-detector");
    assert_eq!(after["produced_by"]["version"], "0.1.0");
    assert_eq!(after["facts"], before["facts"]);

    home.run(&["component", "remove", "my-detector"]).ok();
    let candidate = folder.join("target/wasm32-unknown-unknown/release/my_detector.wasm");
    let diff =
        |shots| Ran::from(home.command().args(["component", "diff", "--json"]).arg(&candidate).arg(shots)).ok().json();
    let gained = |shots: &Value| {
        shots.as_array().unwrap().iter().filter(|shot| shot["gained"][0]["name"] == "pressure_dip").count()
    };
    let [channeled, clean] = ["channel", "none"].map(|fault| gained(&diff(simulated_shots(&home, fault, "20"))));
    assert!(channeled > clean, "{channeled} and {clean} of 20");
}

#[test]
fn the_tool_scaffold_builds_and_answers() {
    let home = Home::new();
    home.run(&["component", "new", "brew-ratio", "--tool"]).ok();
    assert!(!home.run(&["component", "new", "brew-ratio"]).succeeded, "it must not overwrite");
    build_and_add(&home, "brew-ratio");
    assert_eq!(home.run(&["call", "brew_ratio", r#"{"dose_g": 18, "yield_g": 45}"#]).ok().json()["ratio"], 2.5);
    let refused = home.serve().fails("brew_ratio", json!({"dose_g": 18, "cup_g": 45}));
    assert!(refused.contains("cup_g") && refused.contains("yield_g"), "{refused}");
}

#[test]
fn the_released_scaffolds_still_build_load_and_answer() {
    let Some(released) = shared("released/2bc9783") else { return };
    let home = Home::new();
    for name in ["my-tool", "my-detector"] {
        Ran::from(Command::new("cp").arg("-R").arg(released.join(name)).arg(home.path())).ok();
        build_and_add(&home, name);
    }
    let mut server = Mcp::start(home.command().args(["serve", "--demo"]));
    assert_eq!(server.call("my_tool", json!({"dose_g": 18, "yield_g": 45}))["ratio"], 2.5);
    assert_eq!(latest_analysis(&mut server)["produced_by"]["component"], "my-detector");
    drop(server);

    let built = home.path().join("my-detector/target/wasm32-unknown-unknown/release/my_detector.wasm");
    add_as(&home, "twin.wasm", &fs::read(built).unwrap()).ok();
    // Under a pump that holds its flow, a channel lets the pressure fall.
    home.run(&["simulate", "shots", "--profile=flow", "--count=20", "--fault=channel", "--out=channel"]).ok();
    let report = home.run(&["analyze", "channel"]).ok().stdout;
    assert!(report.contains("(from my-detector)") && report.contains("(from twin)"), "{report}");
    assert!(!report.contains("was left out") && !report.contains("Only the findings"), "{report}");
}

#[test]
fn the_python_example_runs_with_its_output_in_our_log() {
    let home = Home::new();
    let wasm = home.path().join("python-detector.wasm");
    let build = documented("## Other languages").remove(0);
    let words: Vec<_> = build.split(' ').collect();
    if Command::new(words[0]).arg("--version").output().is_err() {
        return crate::support::skip("componentize-py is not on PATH; ./dev test installs it");
    }
    Ran::from(Command::new(words[0]).args(&words[1..words.len() - 1]).arg(&wasm).current_dir(repository())).ok();
    home.run(&["component", "add", "python-detector.wasm"]).ok();

    simulated_shots(&home, "channel", "20");
    let ran = home.run(&["analyze", "channel", "--json"]).ok();
    assert_eq!(ran.json()[0]["produced_by"]["component"], "python-detector");
    assert!(ran.stdout.contains("conductance_jump") && !ran.stdout.contains("looked at"));
    assert!(ran.stderr.contains("looked at"), "{}", ran.stderr);
}
