//! A GaggiMate's phase, as the tool's schema shows it. The phases that are given stay JSON, since a Gaggiuino's are
//! taken too and the validator checks both.
#![expect(dead_code, reason = "these only declare the schema")]

use schemars::JsonSchema;

#[derive(JsonSchema)]
#[schemars(extend("additionalProperties" = true))]
pub struct Phase {
    name: Option<String>,
    #[schemars(extend("enum" = ["preinfusion", "brew"]))]
    phase: Option<String>,
    duration: Option<f64>,
    valve: Option<u32>,
    temperature: Option<f64>,
    pump: Option<Pump>,
    transition: Option<Transition>,
    targets: Option<Vec<Stop>>,
}

#[derive(JsonSchema)]
struct Pump {
    #[schemars(extend("enum" = ["pressure", "flow"]))]
    target: Option<String>,
    pressure: Option<f64>,
    flow: Option<f64>,
}

#[derive(JsonSchema)]
struct Transition {
    #[schemars(extend("enum" = ["instant", "linear", "ease-in", "ease-out", "ease-in-out"]))]
    r#type: Option<String>,
    duration: Option<f64>,
    adaptive: Option<bool>,
}

#[derive(JsonSchema)]
struct Stop {
    #[schemars(extend("enum" = ["volumetric", "pumped", "pressure", "flow"]))]
    r#type: Option<String>,
    #[schemars(extend("enum" = ["gte", "lte"]))]
    operator: Option<String>,
    value: Option<f64>,
}
