//! The reply of both tools.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::beans::CurrentBag;
use crate::bindings::dial_in_advice::{Advice, Basis, Confidence, Evidence};
use crate::profiles::ShownDraft;
use crate::shot_row::ShotRow;

#[derive(Serialize, JsonSchema)]
pub struct ShownAdvice {
    pub change: String,
    pub summary: String,
    #[serde(with = "ConfidenceName")]
    pub confidence: Confidence,
    pub figures: Map<String, Value>,
    pub evidence: Vec<ShownEvidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_bag: Option<CurrentBag>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ShotRow>")]
    pub shot: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<ShownDraft>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine_offline: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ShownEvidence {
    #[serde(with = "BasisName")]
    basis: Basis,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(remote = "Confidence", rename_all = "snake_case")]
enum ConfidenceName {
    Low,
    Medium,
    High,
}

#[derive(Serialize, JsonSchema)]
#[serde(remote = "Basis", rename_all = "snake_case")]
enum BasisName {
    Measured,
    Reported,
    Inferred,
}

impl ShownAdvice {
    pub fn new(advice: Advice, draft: Option<ShownDraft>, machine_offline: Option<String>) -> Self {
        let shown = |Evidence { basis, text, source }| ShownEvidence { basis, text, source };
        Self {
            change: advice.change,
            summary: advice.summary,
            confidence: advice.confidence,
            figures: advice.figures.into_iter().map(|figure| (figure.name, json!(figure.value))).collect(),
            evidence: advice.evidence.into_iter().map(shown).collect(),
            current_bag: None,
            shot: None,
            latest: None,
            draft,
            machine_offline,
        }
    }
}
