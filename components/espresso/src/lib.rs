//! The espresso tools, by Gaggimate MCP's names, parameters and keys.

mod analyze;
mod connection;
mod history;
mod kept;
mod notes;
mod profiles;
mod reply;

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package demitasse:built-in;
            world espresso {
                import demitasse:coffee/machine-read@0.1.0;
                import demitasse:coffee/profile-write@0.1.0;
                import demitasse:coffee/profile-drafts@0.1.0;
                import demitasse:coffee/notes-write@0.1.0;
                import demitasse:coffee/shot-formats@0.1.0;
                import demitasse:coffee/shot-diagnostics@0.1.0;
                import demitasse:coffee/profile-validator@0.1.0;
            }",
        with: {
            "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures,
            "demitasse:coffee/shots@0.1.0": demitasse_sdk::contract::shots,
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
}
