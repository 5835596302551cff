//! Files of settings, as editors save them and people type them.

use std::fs;

use serde_json::Value;

use crate::support::{Home, Ran};

fn home_with(file: &str, content: impl AsRef<[u8]>) -> Home {
    let home = Home::new();
    fs::write(home.path().join(file), content).unwrap();
    home
}

fn roast_settings(home: &Home) -> Value {
    home.run(&["call", "get_runtime_config"]).ok().json()
}

#[test]
fn a_dotenv_that_is_not_utf_8_is_an_error_only_if_it_is_ours() {
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for ours in [utf_16("\u{feff}GAGGIMATE_MAX_PRESSURE=9"), b"# caf\xe9\nGAGGIMATE_MAX_PRESSURE=9".to_vec()] {
        let ran = home_with(".env", ours).run(&["drafts"]);
        assert!(!ran.succeeded && ran.stderr.contains(".env is not UTF-8"), "{ran:?}");
    }
    home_with(".env", utf_16("\u{feff}OTHER=1")).run(&["drafts"]).ok();
}

#[cfg(unix)]
#[test]
fn a_dotenv_that_is_a_pipe_is_not_waited_for() {
    let home = Home::new();
    nix::unistd::mkfifo(&home.path().join(".env"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    home.run(&["drafts"]).ok();
}

#[test]
fn yaml_copied_from_a_web_page_keeps_its_sections() {
    let home = home_with("coffee-roaster-mcp.yaml", "safety:\n\u{a0}\u{a0}max_bean_temp_c:\u{a0}210\n");
    assert_eq!(roast_settings(&home)["max_bean_temp_c"], 210);
}

#[test]
fn a_misspelt_roast_key_in_the_config_file_is_reported() {
    let home = home_with("config.toml", "[safety]\nmax_bean_temp = 210\nmax_env_temp_c = 240\n[gaggimate]\nx = 1");
    let warnings = roast_settings(&home)["warnings"].take();
    assert!(warnings[0].as_str().unwrap().ends_with("The nearest is safety.max_bean_temp_c."), "{warnings}");
    assert!(warnings[1].is_null(), "{warnings}");
}

#[cfg(unix)]
#[test]
fn a_roast_path_may_have_quotes_and_a_tilde() {
    let home = home_with("mine.yaml", "logging:\n  log_dir: ~/roasts\n");
    let mut command = home.command();
    command.env("HOME", home.path()).env("COFFEE_ROASTER_MCP_CONFIG", "\"~/mine.yaml\"");
    let settings = Ran::from(command.args(["call", "get_runtime_config"])).ok().json();
    assert_eq!(settings["log_dir"].as_str(), home.path().join("roasts").to_str());
}

#[test]
fn a_blank_variable_hides_no_setting_but_clears_the_port() {
    let home = home_with("config.toml", "[roaster]\ndriver = 'hottop_kn8828b_2k_plus'\nport = 'none'");
    let settings = roast_settings(&home.with("COFFEE_ROASTER_DRIVER", " ").with("COFFEE_ROASTER_PORT", ""));
    assert_eq!(settings["roaster_driver"], "hottop_kn8828b_2k_plus");
    assert!(settings["roaster_port"].is_null());

    let home = home_with("config.toml", "[gaggimate]\nmax_temperature = 'warm'").with("GAGGIMATE_MAX_TEMPERATURE", "");
    let ran = home.run(&["doctor", "--only=espresso"]);
    assert!(ran.stdout.contains("GAGGIMATE_MAX_TEMPERATURE is 'warm'"), "{ran:?}");
}

#[test]
fn a_roast_limit_outside_its_table_is_reported_and_fails_the_doctor() {
    for config in ["max_bean_temp_c = 215", "[saftey]\nmax_bean_temp_c = 215"] {
        let ran = home_with("config.toml", config).run(&["doctor", "--only=roast"]);
        assert!(!ran.succeeded && ran.stdout.contains("The nearest is safety.max_bean_temp_c."), "{ran:?}");
    }
}

#[test]
fn a_safeguard_holds_or_stops_writes_however_it_is_typed() {
    let phases = r#"[{"name": "a", "phase": "brew", "duration": 20}]"#;
    let create = format!(r#"{{"action": "create", "profile_name": "X", "temperature": 99, "phases": {phases}}}"#);
    for (file, line, outcome) in [
        ("config.toml", "[gaggimate]\nmax_temp = 92", "GAGGIMATE_MAX_TEMP is not a setting"),
        ("config.toml", "GAGGIMATE_MAX_TEMPERATURE = 92", "is not a setting"),
        ("config.toml", "[espresso]\napproval = 'always'", "ESPRESSO_APPROVAL is not a setting"),
        (".env", "GAGGIMATE_MAX_TEMP=92", "GAGGIMATE_MAX_TEMP is not a setting"),
        (".env", "set GAGGIMATE_MAX_TEMPERATURE=92", "25 to 92"),
        (".env", "GAGGIMATE_MAX_TEMPERATURE: 92", "25 to 92"),
        (".env", "DEMITASSE_APPROVAL=always", "draft"),
    ] {
        let ran = home_with(file, line).run(&["--demo", "call", "manage_profile", &create]);
        assert!(ran.stdout.contains(outcome), "{line}: {ran:?}");
    }
}

#[test]
fn the_doctor_names_a_misspelt_setting() {
    let ran = home_with(".env", "GAGGIMATE_HOTS=x\nGAGGIMATE_ENABLE_METRICS=true").run(&["doctor", "--only=roast"]);
    assert!(!ran.succeeded && ran.stdout.contains("no effect: GAGGIMATE_HOTS."), "{ran:?}");
}
