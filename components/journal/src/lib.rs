//! The coffee, setup, grind map, insight and knowledge tools, and the `gaggimate://` resources.

mod coffees;
mod file;
mod grind_map;
mod knowledge;
mod reply;
mod resources;
mod search;
mod user;

use demitasse_sdk::tool::{Definition, Hints};

demitasse_sdk::component!();
demitasse_sdk::tools!(tools);

pub fn tools() -> Vec<Definition> {
    vec![
        Definition::new("manage_coffee", Hints::DESTRUCTIVE, coffees::manage),
        Definition::new("manage_user_setup", Hints::DESTRUCTIVE, user::manage_setup),
        Definition::new("manage_grind_map", Hints::DESTRUCTIVE, user::manage_grind_map),
        Definition::new("manage_brewing_insights", Hints::DESTRUCTIVE, user::manage_insights),
        Definition::new("read_knowledge", Hints::READ_ONLY, knowledge::manage),
    ]
}

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world journal { export demitasse:coffee/resources@0.1.0; }",
    generate_all,
});

pub use resources::Resources;
#[cfg(target_arch = "wasm32")]
export!(Resources);
