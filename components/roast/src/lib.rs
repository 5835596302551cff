//! The roast tools. Those that RoastPilot has keep its names, parameters and keys; what is ours is under new keys.

mod commands;
mod finalise;
mod history;
mod info;
mod journal;
mod pilot;
mod reply;
mod state;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in;
        world roast-tools {
            import demitasse:coffee/roaster@0.1.0;
            import demitasse:coffee/roast-timeline@0.1.0;
            import demitasse:coffee/roast-export@0.1.0;
            import demitasse:coffee/roast-metrics@0.1.0;
            import demitasse:coffee/charts@0.1.0;
        }",
    with: {
        "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
        "demitasse:coffee/roasts@0.1.0": demitasse_sdk::contract::roasts,
        "demitasse:coffee/shots@0.1.0": demitasse_sdk::contract::shots,
    },
    generate_all,
});

use demitasse::coffee as host;

demitasse_sdk::component!();

demitasse_sdk::tools! {
    "get_server_info" => info::server,
    "get_runtime_config" => info::config,
    "start_roast_session" => commands::start,
    "get_roast_state" => state::get,
    "wait_for_roast_event" => state::wait,
    "set_heat" => commands::heat,
    "set_fan" => commands::fan,
    "mark_beans_added" => commands::mark_charge,
    "mark_first_crack" => commands::mark_first_crack,
    "correct_roast_mark" => commands::correct,
    "roast_pilot" => pilot::call,
    "start_cooling" => commands::start_cooling,
    "stop_cooling" => commands::stop_cooling,
    "export_roast_log" => commands::export,
    "set_recording_metadata" => commands::label,
    "finalise_cold_characterisation_session" => finalise::finalise,
    "list_roasts" => history::list,
    "analyze_roast" => history::analyze,
    "compare_roasts" => history::compare,
    "get_roast_chart" => history::chart,
    "save_roast_as_coffee" => journal::save,
}
