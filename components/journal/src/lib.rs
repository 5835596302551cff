//! The coffee, setup, grind map, insight and knowledge tools, and the `gaggimate://` resources.

mod coffees;
mod file;
mod knowledge;
mod resources;
mod search;
mod user;

use demitasse_sdk::tool::{Arguments, Failure, Outcome, Reply};
use serde_json::{Map, Value};

demitasse_sdk::component!();
demitasse_sdk::tools! {
    "manage_coffee" => coffees::manage,
    "manage_user_setup" => |arguments| user::SETUP.manage(arguments),
    "manage_grind_map" => |arguments| user::GRIND_MAP.manage(arguments),
    "manage_brewing_insights" => |arguments| user::INSIGHTS.manage(arguments),
    "read_knowledge" => knowledge::manage,
}

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world journal { export demitasse:coffee/resources@0.1.0; }",
    generate_all,
});

pub use resources::Resources;
#[cfg(target_arch = "wasm32")]
export!(Resources);

type Result<T> = std::result::Result<T, Failure>;

/// A success, with the keys of each of `parts`.
fn reply(action: &str, parts: impl IntoIterator<Item = Value>) -> Outcome {
    let mut object = Map::from_iter([("success".into(), true.into()), ("action".into(), action.into())]);
    for part in parts {
        if let Value::Object(keys) = part {
            object.extend(keys);
        }
    }
    Ok(Reply::json(&object))
}

/// A text argument, where a blank one counts as absent.
fn given(arguments: &Arguments, name: &str) -> Result<Option<String>> {
    Ok(arguments.text(name)?.filter(|text| !text.trim().is_empty()))
}
