//! The espresso tools: Gaggimate MCP's, by its names, parameters and keys, and those of the library and dial-in.

mod advice;
mod analyze;
mod beans;
mod compare;
mod connection;
mod contact;
mod history;
mod kept;
mod latest;
mod notes;
mod profiles;
mod record;
mod reply;
mod shots;
mod status;
mod stops;
mod trend;
mod unstored;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package demitasse:built-in;
            world espresso {
                import demitasse:coffee/machine-read@0.1.0;
                import demitasse:coffee/profile-write@0.1.0;
                import demitasse:coffee/profile-drafts@0.1.0;
                import demitasse:coffee/notes-write@0.1.0;
                import demitasse:coffee/library-read@0.1.0;
                import demitasse:coffee/library-write@0.1.0;
                import demitasse:coffee/charts@0.1.0;
                import demitasse:coffee/dial-in@0.1.0;
                import demitasse:coffee/shot-formats@0.1.0;
                import demitasse:coffee/shot-diagnostics@0.1.0;
                import demitasse:coffee/profile-validator@0.1.0;
            }",
        with: {
            "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
            "demitasse:coffee/shots@0.1.0": demitasse_sdk::contract::shots,
            "demitasse:coffee/roasts@0.1.0": demitasse_sdk::contract::roasts,
        },
        generate_all,
    });
    pub use demitasse::coffee::*;
}

demitasse_sdk::component!();
demitasse_sdk::tools! {
    "analyze_shot" => analyze::analyze_shot,
    "list_recent_shots" => history::list_recent_shots,
    "diagnose_connection" => connection::diagnose_connection,
    "manage_profile" => profiles::manage_profile,
    "manage_shot_notes" => notes::manage_shot_notes,
    "search_shots" => history::search_shots,
    "compare_shots" => compare::compare_shots,
    "get_shot_chart" => compare::get_shot_chart,
    "get_machine_status" => status::get_machine_status,
    "start_coffee" => advice::start_coffee,
    "suggest_next_shot" => advice::suggest_next_shot,
}
