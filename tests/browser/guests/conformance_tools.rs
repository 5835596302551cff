//! The tools that the MCP conformance suite calls by name, as far as a component can answer them.
#![cfg(target_arch = "wasm32")]

use exports::demitasse::coffee::tools::{Failure, Guest, Hints, Image, Reply, Tool};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package test:guest; world conformance { export demitasse:coffee/tools@0.1.0; }",
    generate_all,
});

struct Tools;
export!(Tools);
demitasse_sdk::component!();

const SCHEMA: &str = r##"{
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {"address": {"type": "object", "properties": {"street": {"type": "string"}, "city": {"type": "string"}}}},
    "properties": {"name": {"type": "string"}, "address": {"$ref": "#/$defs/address"}},
    "additionalProperties": false
}"##;

impl Guest for Tools {
    fn list_tools() -> Vec<Tool> {
        let tool = |name: &str| Tool {
            name: name.into(),
            description: "For the conformance suite".into(),
            input_schema: SCHEMA.into(),
            hints: Hints::READ_ONLY,
        };
        ["test_simple_text", "test_image_content", "test_error_handling", "json_schema_2020_12_tool"].map(tool).into()
    }

    fn call(name: String, _: String) -> Result<Reply, Failure> {
        let images = match name.as_str() {
            "test_error_handling" => return Err(Failure::Plain("it fails on purpose".into())),
            "test_image_content" => vec![Image { media_type: "image/png".into(), bytes: b"\x89PNG\r\n\x1a\n".into() }],
            _ => Vec::new(),
        };
        Ok(Reply { json: "{}".into(), images })
    }
}
