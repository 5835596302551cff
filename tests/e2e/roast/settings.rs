//! RoastPilot's settings, right and wrong.

use super::*;
use crate::support::Ran;

#[test]
fn a_variable_beats_the_file_and_an_empty_one_clears_it() {
    let yaml = "\u{feff}roaster:\r\n  port: /dev/null\r\n  baudrate: '9600'\r\nsession:\r\n  \
        auto_t0_detection_enabled: Yes\r\n  auto_t0_drop_threshold_c: 10\r\nlogging:\r\n  log_dir: ./kept\r\n";
    let home = home_with(yaml).with("COFFEE_ROASTER_PORT", "").with("COFFEE_AUTO_T0_DROP_THRESHOLD_C", " 12 ");
    std::fs::write(home.path().join("config.toml"), "[safety]\nmax_bean_temp_c = 215\n[roaster]\nbaudrate = 300")
        .unwrap();
    let config = home.run(&["call", "get_runtime_config"]).ok().json();
    let keys = [
        "roaster_port",
        "roaster_baudrate",
        "auto_t0_detection_enabled",
        "auto_t0_drop_threshold_c",
        "max_bean_temp_c",
    ];
    assert_eq!(json!(keys.map(|key| &config[key])), json!([null, 9600, true, 12, 215]));
    assert!(config["log_dir"].as_str().unwrap().ends_with("kept"));
}

#[test]
fn a_misspelt_key_is_reported_and_the_export_formats_count() {
    let home = home_with("roaster:\n  drivr: mock\nlogging:\n  export_formats: [csv, alog]\n");
    assert_says(&home.run(&["serve"]).stderr, "The nearest is roaster.driver.");
    let mut server = home.serve();
    assert_says(&server.run("get_runtime_config")["warnings"].to_string(), "roaster.drivr");
    server.begin();
    server.alerted("unknown_setting");
    let paths = server.run("export_roast_log");
    assert!(paths["summary_path"].is_null() && !read(&paths["csv_path"]).is_empty());
    assert_says(&read(&paths["alog_path"]), "timex");
}

#[test]
fn a_misspelt_or_misplaced_limit_allows_no_heat_until_it_is_corrected() {
    let cases = [
        ("config.toml", "[safety]\nmax_bean_temp = 205"),
        ("config.toml", "[roaster]\nmax_bean_temp_c = 205"),
        ("config.toml", "[saftey]\nmax_temp = 205"),
        ("config.toml", "unattended_minutes = 5"),
        ("config.toml", "[roast]\nmax_temp_c = 205"),
        ("config.toml", "[hottop]\nmax_temp = 205"),
        ("config.toml", "[roaster]\nmaxBeanTempC = 205"),
        ("config.toml", "[roaster]\nmax_bt = 205"),
        ("coffee-roaster-mcp.yaml", "limits:\n  temperature: 205"),
        ("coffee-roaster-mcp.yaml", "max_bean_temp_c: 205"),
        ("coffee-roaster-mcp.yaml", "roaster:\n  safety:\n    max_env_temp_c: 230"),
    ];
    let homes = cases.into_iter().map(|(file, text)| {
        let home = Home::new();
        std::fs::write(home.path().join(file), text).unwrap();
        home
    });
    for home in homes.chain([Home::new().with("COFFEE_SAFETY_MAX_BEAN_TEMP_C", "205")]) {
        let mut server = home.serve();
        server.begin();
        assert_says(
            &server.fails("set_heat", json!({"heat_level_percent": 10})),
            "Heat stays off until that is corrected",
        );
        server.heat(0);
    }

    let home = home_with("safety:\n  max_bean_temp: 205\n");
    let mut server = home.serve();
    server.begin();
    assert_says(&server.fails("set_heat", json!({"heat_level_percent": 10})), "nearest is safety.max_bean_temp_c");
    let corrected = "safety:\n  max_bean_temp_c: 205\nfirst_crack:\n  min_bean_temp: 150\n";
    std::fs::write(home.path().join("coffee-roaster-mcp.yaml"), corrected).unwrap();
    server.run("drop_beans");
    server.run("stop_cooling");
    server.begin();
    assert_eq!(server.heat(10)["verdict"], "allow");
}

#[test]
fn a_bad_value_is_one_line_and_stops_nothing_else() {
    for (yaml, complaint) in [
        ("roaster:\n  driver: toaster\n", "roaster.driver is 'toaster'"),
        ("safety:\n  max_bean_temp_c: 300\n", "it must be a number from 100 to 230"),
        ("roaster: [\n", "is not valid YAML"),
        ("roaster:\n  driver: hottop_kn8828b_2k_plus\n", "the Hottop needs its port"),
    ] {
        let home = home_with(yaml);
        let mut server = home.serve();
        let refusal = server.fails("start_roast_session", json!({}));
        assert!(refusal.contains(complaint) && !refusal.contains('\n'), "{refusal}");
        std::fs::write(home.path().join("coffee-roaster-mcp.yaml"), "# nothing\n").unwrap();
        server.begin();
    }
}

#[test]
fn a_missing_roaster_is_an_error_and_demo_never_looks_for_one() {
    let home = Home::new();
    let port = home.path().join("no-such-port");
    let file = home.path().join("named.yaml");
    std::fs::write(&file, format!("roaster:\n  driver: hottop_kn8828b_2k_plus\n  port: {}\n", port.display())).unwrap();
    let mut server = Mcp::start(home.command().args(["serve", "--config"]).arg(&file));
    assert_says(&server.fails("start_roast_session", json!({})), "Cannot open the roaster's port");
    assert_says(&server.fails("emergency_stop", json!({})), "unplug USB");

    let mut demo = Mcp::start(home.command().args(["serve", "--demo", "--config"]).arg(&file));
    demo.begin();
    assert_eq!(demo.run("get_roast_state")["device_state"]["driver"], "mock");
    let named =
        Ran::from(home.command().env("COFFEE_ROASTER_MCP_CONFIG", "gone.yaml").args(["call", "get_runtime_config"]));
    assert_says(&named.stdout, "cannot read gone.yaml");
}
