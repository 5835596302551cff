//! `inference`: runs the model that the host has loaded, and no other.

use std::sync::Arc;

use ort::session::RunOptions;

use crate::contract::inference::{self, InferenceError};
use demitasse_audio::inference::Inference;
use demitasse_sandbox::{Capability, Guest};
use demitasse_settings::Area;

pub const CAPABILITIES: &[Capability] = &[Capability {
    interface: "inference",
    allows: Some("run the first-crack model that you configured"),
    area: Some(Area::Roast),
    link: super::linking!(inference, model),
}];

const DIMENSION_LIMIT: usize = 8;

pub struct ModelAccess {
    pub guest: Arc<Guest>,
    pub inference: Arc<Inference>,
}

impl inference::Host for ModelAccess {
    fn run(&mut self, shape: Vec<u32>, values: Vec<f32>) -> wasmtime::Result<Result<Vec<f32>, InferenceError>> {
        let Some(model) = self.inference.model() else {
            let cause = "no model is loaded. One is while a roast listens with first_crack.detector set to model";
            return Ok(Err(InferenceError::NoModel(cause.into())));
        };
        let size = shape.iter().try_fold(1_usize, |size, length| size.checked_mul(*length as usize));
        if shape.len() > DIMENSION_LIMIT || values.is_empty() || size != Some(values.len()) {
            return Ok(Err(InferenceError::Failed(format!("the shape does not describe {} values", values.len()))));
        }
        let options = Arc::new(RunOptions::new()?);
        let running = tokio::task::spawn_blocking({
            let (shape, options) = (shape.into_iter().map(i64::from).collect(), options.clone());
            move || model.run(shape, values, &options)
        });
        let output = self.guest.wait_for(running).inspect_err(|_| drop(options.terminate()))??;
        Ok(output.map_err(|error| InferenceError::Failed(format!("the model did not run: {error}. Use another model"))))
    }
}
