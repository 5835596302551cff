//! A tool's schema and its parser, both from the type of its arguments.
//!
//! The type derives `Deserialize` and `JsonSchema`. Its doc comment describes the tool, and each field's describes
//! that parameter. A tool with actions is an enum with `#[serde(tag = "action")]`, so that each action takes only its
//! own fields; a parameter that several share needs a doc comment on the first alone.
//!
//! | To say | Write |
//! |---|---|
//! | Other numbers are refused | `#[schemars(range(min = 1, max = 5))]` |
//! | 0 means something, and is not a proxy's filling | A required field, an unsigned one, or a range from 0 |
//! | One space clears a text | `#[schemars(extend("clearable" = true))]` |
//! | The action when none is given | `#[schemars(extend("defaultAction" = "read"))]` on the enum |
//! | A field or an action is accepted but not listed | `#[schemars(extend("unlisted" = true))]` |
//! | Unknown arguments are no reason to refuse | A `#[serde(flatten)]` field of type [`Others`] |

mod names;
mod object;
mod schema;
mod value;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use names::meant;

/// Why a call's arguments were not accepted. It names the cause and what is valid.
#[derive(Debug)]
pub struct Refusal(pub String);

/// A tool's description, and a JSON Schema of its arguments that is flat enough for every client.
pub fn describe<Arguments: JsonSchema>() -> (String, Value) {
    let schema = schema::of::<Arguments>();
    (schema::description(&schema), schema::flat(&schema))
}

/// Reads arguments as models and proxies write them, and refuses any that would have no effect.
pub fn read<Arguments: JsonSchema + DeserializeOwned>(given: Map<String, Value>) -> Result<Arguments, Refusal> {
    let tidied = object::arguments(given, &schema::of::<Arguments>())?;
    serde_json::from_value(tidied.into()).map_err(|error| Refusal(format!("An argument cannot be read: {error}.")))
}

/// The arguments that a tool does not know.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Others(pub Map<String, Value>);

impl Others {
    /// For a reply's `ignored_arguments`.
    pub fn names(&self) -> Option<Vec<String>> {
        (!self.0.is_empty()).then(|| self.0.keys().take(20).map(|name| format!("{name:.60}")).collect())
    }
}

#[cfg(test)]
mod tests;
