//! One instance of the `crack-detector` component, kept for a whole stream.

use anyhow::{Result, anyhow};
use serde_json::{Map, Value, json};

use demitasse_audio::inference::Inference;
use demitasse_audio::settings::{Detection, Method};
use demitasse_audio::{DETECTOR_RATE, rounded};
use demitasse_contract::crack_detector::{DetectorError, Evidence, EvidenceKind};
use demitasse_contract::figures::{self, Figure};
use demitasse_contract::to_object;
use demitasse_sandbox::pure::figures::{Checked, check_figures};
use demitasse_sandbox::{Call, Export, Function, Running};

const INTERFACE: &str = "crack-detector";
const EVIDENCE_LIMIT: usize = 1024;
const FIGURE_LIMIT: usize = 32;
const TEXT_LIMIT: usize = 200;

type Piece = (u64, Vec<f32>, Option<f32>);

static START: Export<(Vec<Figure>,), Result<(), DetectorError>> = Export::new(INTERFACE, "start", |_, _| Ok(()));
static HEAR: Export<Piece, Result<Vec<Evidence>, DetectorError>> =
    Export::new(INTERFACE, "hear", |heard, _| heard.iter().try_for_each(|evidence| check(evidence)));

pub static FUNCTIONS: &[&dyn Function] = &[&START, &HEAR];

/// A piece of evidence. Times are seconds on the stream's clock.
pub struct Finding {
    /// Otherwise it is a model's score for one window.
    pub is_first_crack: bool,
    pub onset_s: f64,
    pub known_s: f64,
    /// Flat, in RoastPilot's keys.
    pub payload: Map<String, Value>,
}

pub struct Detector {
    running: Running,
    /// Who heard it, for a first crack's payload.
    provenance: Map<String, Value>,
}

impl Detector {
    /// For a model this fetches and loads it, which can take minutes.
    pub fn start(call: &Call, inference: &Inference, method: Method, detection: &Detection) -> Result<Self> {
        let mut provenance = Map::from_iter([("source".into(), json!("first_crack_detector"))]);
        provenance.insert("detector".into(), json!(method));
        let (name, numbers) = match method {
            Method::Acoustic => {
                let given =
                    [("pop_threshold_db", detection.pop_threshold_db), ("min_bean_temp_c", detection.min_bean_temp_c)];
                ("acoustic", given.into_iter().filter_map(|(name, number)| Some((name, number?))).collect())
            }
            Method::Model => {
                let scaling = inference.load(&detection.model)?;
                provenance.extend(detection.model.provenance());
                let numbers = vec![
                    ("window_seconds", detection.window_seconds),
                    ("hop_seconds", detection.hop_seconds),
                    ("confidence_threshold", detection.confidence_threshold),
                    ("min_positive_windows", detection.min_positive_windows),
                    ("confirmation_window_seconds", detection.confirmation_window_seconds),
                    ("mean", scaling.mean),
                    ("std", scaling.std),
                ];
                ("model", numbers)
            }
        };
        let settings = numbers.into_iter().map(|(name, number)| (name, figures::Value::Number(number)));
        let settings = settings.chain([("detector", figures::Value::Text(name.into()))]);
        let settings = settings.map(|(name, value)| Figure { name: name.into(), value }).collect();
        let mut running = call.start_provider(INTERFACE)?;
        running.call(&START, (settings,))?.map_err(in_words)?;
        Ok(Self { running, provenance })
    }

    pub fn hear(&mut self, first_sample: u64, samples: Vec<f32>, bean_temp_c: Option<f32>) -> Result<Vec<Finding>> {
        let heard_s = seconds(first_sample + samples.len() as u64);
        let evidence = self.running.call(&HEAR, (first_sample, samples, bean_temp_c))?.map_err(in_words)?;
        let finding = |evidence: Evidence| {
            let is_first_crack = evidence.kind == EvidenceKind::FirstCrack;
            let mut payload = to_object(&evidence.figures);
            if is_first_crack {
                payload.extend(self.provenance.clone());
            }
            let [onset_s, known_s] = [evidence.onset_s, evidence.known_s].map(|at_s| rounded(at_s.min(heard_s)));
            Finding { is_first_crack, onset_s, known_s, payload }
        };
        Ok(evidence.into_iter().map(finding).collect())
    }
}

/// How long so many of a detector's samples last.
pub fn seconds(samples: u64) -> f64 {
    samples as f64 / f64::from(DETECTOR_RATE)
}

fn in_words((DetectorError::BadSetting(cause) | DetectorError::Model(cause)): DetectorError) -> anyhow::Error {
    anyhow!("the crack detector stopped: {cause:.600}")
}

/// Evidence ends up in the roast log, so its size is bounded too.
fn check(evidence: &[Evidence]) -> Checked {
    let is_long = |figure: &Figure| {
        figure.name.len() > TEXT_LIMIT || matches!(&figure.value, figures::Value::Text(text) if text.len() > TEXT_LIMIT)
    };
    let is_large = |it: &Evidence| it.figures.len() > FIGURE_LIMIT || it.figures.iter().any(is_long);
    if evidence.len() > EVIDENCE_LIMIT || evidence.iter().any(is_large) {
        return Err("it gave too much evidence for one piece of audio".into());
    }
    if !evidence.iter().all(|it| it.known_s.is_finite() && (0.0..=it.known_s).contains(&it.onset_s)) {
        return Err("an onset is not between the start of the stream and its confirmation".into());
    }
    evidence.iter().try_for_each(|it| check_figures(&it.figures))
}
