//! The one ONNX model that the person configured, run by an ONNX Runtime that is loaded only when needed.

mod files;
mod settings;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use demitasse_settings::Settings;
use ort::environment::Environment;
use ort::session::{RunOptions, Session};
use ort::value::Tensor;
use parking_lot::Mutex;
use tokio::runtime::Handle;

pub use settings::{ModelSettings, PUBLISHED_MODEL};

pub struct Inference {
    settings: Arc<Settings>,
    runtime: Handle,
    /// ONNX Runtime allows a process one. It is held while a model loads, so loads take turns.
    environment: Mutex<Option<Environment>>,
    loaded: Mutex<Option<Arc<Model>>>,
}

pub struct Model {
    settings: ModelSettings,
    scaling: Scaling,
    session: Mutex<Session>,
    timing: Mutex<Timing>,
}

/// How the model's features are normalised, from its `preprocessor_config.json`.
#[derive(Clone, Copy, serde::Deserialize)]
pub struct Scaling {
    pub mean: f64,
    pub std: f64,
}

/// Time spent inside the model.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub last: Duration,
    pub total: Duration,
}

impl Inference {
    pub fn new(settings: Arc<Settings>, runtime: Handle) -> Self {
        Self { settings, runtime, environment: Mutex::default(), loaded: Mutex::default() }
    }

    /// Makes this the model that the `inference` capability runs, fetching it if need be.
    pub fn load(&self, settings: &ModelSettings) -> Result<Scaling> {
        let mut environment = self.environment.lock();
        if let Some(model) = self.model().filter(|model| model.settings == *settings) {
            return Ok(model.scaling);
        }
        // The runtime comes first: without it a download would be wasted.
        let environment = match &mut *environment {
            Some(started) => started,
            empty => empty.insert(start_runtime(&self.settings, settings)?),
        };
        let config = files::fetch(self, settings, &settings.config_file())?;
        let scaling = read_scaling(&config).with_context(|| replace_it(&config))?;
        let file = files::fetch(self, settings, settings.model_file())?;
        let open = || -> ort::Result<Session> {
            let builder = Session::builder(environment)?.with_intra_threads(settings.threads)?;
            // Spinning between windows would take a core from the roaster's loop.
            builder.with_intra_op_spinning(false)?.commit_from_file(&file)
        };
        let session = open().map_err(|error| anyhow!("{error}")).with_context(|| replace_it(&file))?;
        let model = Model { settings: settings.clone(), scaling, session: session.into(), timing: Mutex::default() };
        *self.loaded.lock() = Some(Arc::new(model));
        Ok(scaling)
    }

    pub fn model(&self) -> Option<Arc<Model>> {
        self.loaded.lock().clone()
    }

    pub fn timing(&self) -> Timing {
        self.model().map(|model| *model.timing.lock()).unwrap_or_default()
    }
}

impl Model {
    /// `options` lets another thread end the run.
    pub fn run(&self, shape: Vec<i64>, values: Vec<f32>, options: &RunOptions) -> ort::Result<Vec<f32>> {
        let mut session = self.session.lock();
        let began = Instant::now();
        let outputs = session.run_with_options(ort::inputs![Tensor::from_array((shape, values))?], options)?;
        let first = outputs.values().next().ok_or_else(|| ort::Error::new("the model has no output"))?;
        let output = first.try_extract_tensor::<f32>()?.1.to_vec();
        let (mut timing, last) = (self.timing.lock(), began.elapsed());
        *timing = Timing { last, total: timing.total + last };
        Ok(output)
    }
}

fn start_runtime(general: &Settings, settings: &ModelSettings) -> Result<Environment> {
    let named = settings.runtime.clone().or(general.path("ORT_DYLIB_PATH"));
    let library = named.unwrap_or_else(|| PathBuf::from(format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}")));
    let builder = ort::init_from(library).map_err(|error| {
        anyhow!(
            "ONNX Runtime is missing or too old ({error}). Install version 1.22 or later and set ORT_DYLIB_PATH to \
             its library, or set first_crack.detector to acoustic, which needs none"
        )
    })?;
    builder.with_telemetry(false).build().map_err(|error| anyhow!("ONNX Runtime did not start: {error}"))
}

fn read_scaling(config: &Path) -> Result<Scaling> {
    let bytes = demitasse_store::files::read_at_most(config, 1)?;
    let scaling: Scaling = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))?;
    ensure!(scaling.std > 0.0, "std is not over 0");
    Ok(scaling)
}

fn replace_it(file: &Path) -> String {
    format!("{} is unusable; replace it, or delete it if it was downloaded", file.display())
}
