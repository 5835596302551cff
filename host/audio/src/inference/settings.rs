//! Which model, and how to run it.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use demitasse_settings::roastpilot::RoastConfig;

pub const PUBLISHED_MODEL: &str = "syamaner/coffee-first-crack-detection";

#[derive(Clone, PartialEq)]
pub struct ModelSettings {
    pub repo_id: String,
    pub precision: &'static str,
    revision: Option<String>,
    pub(super) folder: Option<PathBuf>,
    pub(super) threads: usize,
    pub(super) runtime: Option<PathBuf>,
}

impl ModelSettings {
    pub fn read(config: &RoastConfig) -> Result<Self> {
        // Both become parts of an address and of a path.
        let name = |key| {
            let is_plain = |part: &str| {
                part.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
                    && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
            };
            match config.get::<String>(key)? {
                Some(name) if !name.split('/').all(is_plain) => {
                    Err(config.invalid(key, "it must be a name as Hugging Face shows it, not an address or a path"))
                }
                name => Ok(name),
            }
        };
        let is_count = |threads: f64| (1.0..=256.0).contains(&threads) && threads.fract() == 0.0;
        let threads = config.number("first_crack.onnx_threads", "a whole number from 1 to 256", is_count)?;
        Ok(Self {
            repo_id: name("first_crack.repo_id")?.unwrap_or_else(|| PUBLISHED_MODEL.into()),
            revision: name("first_crack.revision")?,
            precision: config.choice("first_crack.precision", &["int8", "fp32"])?,
            folder: config.path("first_crack.local_model_dir")?,
            threads: threads.map_or(2, |threads| threads as usize),
            runtime: config.path("first_crack.onnx_runtime")?,
        })
    }

    /// The keys of a first crack's payload that name the model.
    pub fn provenance(&self) -> impl Iterator<Item = (String, Value)> {
        let keys = [
            ("repo_id", json!(self.repo_id)),
            ("revision", json!(self.revision)),
            ("precision", json!(self.precision)),
            ("onnx_model_filename", json!(self.model_file())),
            ("feature_extractor_filename", json!(self.config_file())),
        ];
        keys.into_iter().map(|(key, value)| (key.to_owned(), value))
    }

    pub(super) fn revision(&self) -> &str {
        self.revision.as_deref().unwrap_or("main")
    }

    pub(super) fn model_file(&self) -> &'static str {
        if self.precision == "int8" { "onnx/int8/model_quantized.onnx" } else { "onnx/fp32/model.onnx" }
    }

    pub(super) fn config_file(&self) -> String {
        format!("onnx/{}/preprocessor_config.json", self.precision)
    }
}
