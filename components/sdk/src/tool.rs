//! Plumbing for components that export `tools`.

mod arguments;

#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package demitasse:sdk-tools;
            world tooling { export demitasse:coffee/tools@0.1.0; }",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_tools",
        default_bindings_module: "demitasse_sdk::tool::bindings",
    });
}

pub use arguments::Arguments;
pub use bindings::exports::demitasse::coffee::tools::{Failure, Guest, Hints, Image, Problem, Reply, Tool};

pub type Outcome = Result<Reply, Failure>;

impl Reply {
    pub fn json(value: &impl serde::Serialize) -> Self {
        Self { json: serde_json::to_string(value).expect("replies have string keys"), images: Vec::new() }
    }
}

impl Failure {
    pub fn new(code: &str, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::Problem(Problem { code: code.to_owned(), message: message.into(), suggestion: suggestion.into() })
    }

    pub fn invalid_input(message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::new("invalid_input", message, suggestion)
    }
}

impl Tool {
    /// Reads a file of the crate's `tools` folder, which has the form of an MCP `tools/list` entry.
    pub fn from_declaration(json: &str) -> Self {
        let declared: serde_json::Value = serde_json::from_str(json).expect("the build checks declarations");
        let text = |key: &str| declared[key].as_str().unwrap_or_default().to_owned();
        let hints = [
            ("readOnlyHint", Hints::READ_ONLY),
            ("destructiveHint", Hints::DESTRUCTIVE),
            ("idempotentHint", Hints::IDEMPOTENT),
        ];
        Self {
            name: text("name"),
            description: text("description"),
            input_schema: declared["inputSchema"].to_string(),
            hints: hints
                .into_iter()
                .filter(|(key, _)| declared["annotations"][key] == true)
                .fold(Hints::empty(), |all, (_, hint)| all | hint),
        }
    }
}

/// Exports `tools` from `"name" => handler` pairs. Each name is declared in `tools/NAME.json`, and
/// each handler is a `fn(&Arguments) -> Outcome`.
#[macro_export]
macro_rules! tools {
    ($($name:literal => $handler:expr),+ $(,)?) => {
        pub struct Tools;

        impl $crate::tool::Guest for Tools {
            fn list_tools() -> Vec<$crate::tool::Tool> {
                [$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/", $name, ".json"))),+]
                    .map($crate::tool::Tool::from_declaration)
                    .into()
            }

            fn call(name: String, arguments: String) -> $crate::tool::Outcome {
                let arguments = $crate::tool::Arguments::parse(&arguments)?;
                match name.as_str() {
                    $($name => $handler(&arguments),)+
                    _ => Err($crate::tool::Failure::Plain(format!("Unknown tool: {name}"))),
                }
            }
        }

        #[cfg(target_arch = "wasm32")]
        $crate::tool::bindings::export_tools!(Tools);
    };
}
