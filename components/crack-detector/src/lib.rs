//! Audio in, evidence of first crack out. One instance hears one stream.

mod acoustic;
mod model;

use std::cell::RefCell;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;

use demitasse::coffee::inference::{self, InferenceError};
use exports::demitasse::coffee::crack_detector::{DetectorError, Evidence, EvidenceKind, Guest};

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in;
        world detector {
            import demitasse:coffee/inference@0.1.0;
            export demitasse:coffee/crack-detector@0.1.0;
        }",
    with: { "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures },
    generate_all,
});

const SAMPLE_RATE: f64 = 16_000.0;

type Result<T> = std::result::Result<T, DetectorError>;

enum Detector {
    Acoustic(Box<acoustic::Detector>),
    Model(Box<model::Detector>),
}

thread_local! {
    static DETECTOR: RefCell<Option<Detector>> = const { RefCell::new(None) };
}

fn setting(settings: &[Figure], name: &str) -> Result<f64> {
    settings.number(name).ok_or_else(|| DetectorError::BadSetting(format!("{name} is missing; give it as a number")))
}

fn seconds(samples: u64) -> f64 {
    samples as f64 / SAMPLE_RATE
}

fn run_model(shape: &[u32], features: &[f32]) -> Result<Vec<f32>> {
    inference::run(shape, features)
        .map_err(|(InferenceError::NoModel(cause) | InferenceError::Failed(cause))| DetectorError::Model(cause))
}

pub struct CrackDetector;

impl Guest for CrackDetector {
    fn start(settings: Vec<Figure>) -> Result<()> {
        DETECTOR.set(Some(match settings.text("detector") {
            Some("acoustic") => Detector::Acoustic(acoustic::Detector::new(&settings).into()),
            Some("model") => Detector::Model(model::Detector::new(&settings)?.into()),
            _ => return Err(DetectorError::BadSetting("detector must be acoustic or model".into())),
        }));
        Ok(())
    }

    fn hear(first_sample: u64, samples: Vec<f32>, bean_temp_c: Option<f32>) -> Result<Vec<Evidence>> {
        DETECTOR.with_borrow_mut(|detector| match detector {
            Some(Detector::Acoustic(detector)) => Ok(detector.hear(first_sample, &samples, bean_temp_c)),
            Some(Detector::Model(detector)) => detector.hear(first_sample, &samples, run_model),
            None => Err(DetectorError::BadSetting("there are no settings; call start first".into())),
        })
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(CrackDetector);
