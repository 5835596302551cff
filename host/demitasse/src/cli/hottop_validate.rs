use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use demitasse_contract::{to_figures, to_object};
use demitasse_roast_log::utc;
use demitasse_roaster::timeline::unix_now_s;
use demitasse_roaster::{Caller, Request, Session, hottop};
use demitasse_store::files;
use serde_json::{Value, json};

use super::{output, terminal};
use crate::roasting::options::Options;
use crate::roasting::{self, Roasting, ShutdownGuard, abandoned, groups};
use demitasse_sandbox::{Call, Sandbox};
use demitasse_settings::Settings;

const HOTTOP: &str = hottop::MODEL.name;
/// The least time that a roaster is given to report a new state.
const READBACK_TIME: Duration = Duration::from_secs(2);

/// Try each command on a cold, empty, watched Hottop, and print the evidence as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:
  demitasse hottop-validate --i-understand-this-controls-hardware \\
    --include-drop --include-emergency-stop")]
pub struct Args {
    /// Required: this heats the roaster and runs its motors
    #[arg(long)]
    i_understand_this_controls_hardware: bool,
    /// Also save the evidence here
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Replace that file even if it is not earlier evidence
    #[arg(long, requires = "output")]
    force: bool,
    /// The heat to try
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u8).range(0..=100))]
    heat_percent: u8,
    /// The fan to try
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u8).range(0..=100))]
    fan_percent: u8,
    /// How long each step lasts
    #[arg(long, default_value = "2", value_parser = seconds)]
    step_duration_seconds: f64,
    /// How long to read the probes first
    #[arg(long, default_value = "5", value_parser = seconds)]
    telemetry_wait_seconds: f64,
    /// Open the door and run the cooling tray
    #[arg(long)]
    include_drop: bool,
    /// Send the emergency stop
    #[arg(long)]
    include_emergency_stop: bool,
    /// The evidence is JSON with or without this
    #[arg(long, hide = true)]
    json: bool,
}

fn seconds(text: &str) -> Result<f64> {
    text.parse().ok().filter(|seconds| (0.0..=60.0).contains(seconds)).ok_or_else(|| anyhow!("give 0 to 60 seconds"))
}

pub fn run(settings: &Settings, sandbox: &Sandbox, roasting: &Arc<Roasting>, args: Args) -> Result<ExitCode> {
    let guard = ShutdownGuard::resident(roasting);
    ensure!(!abandoned::take_over(roasting), "the roaster was left running. Validate it once it is cool and empty");
    ensure!(
        args.i_understand_this_controls_hardware,
        "this heats the roaster and runs its motors. Stand beside it, and add --i-understand-this-controls-hardware"
    );
    args.output.iter().try_for_each(|file| output::check(file, "\"final_driver_decisions\":", args.force))?;
    let Options { connection, config, .. } = Options::load(settings)?;
    ensure!(
        connection.model.name == HOTTOP,
        "there is no hardware to validate. Set roaster.driver to {HOTTOP} and roaster.port"
    );

    let started = utc(unix_now_s());
    let call = sandbox.call("hottop-validate");
    let mut trial = Trial { roasting, caller: roasting::caller(&call.tool, "host"), call, steps: Vec::new() };
    let error = trial.run(&args).err().map(|error| format!("{error:#}"));
    drop(guard);

    let passed = error.is_none() && trial.steps.iter().all(|step| step["status"] == "passed");
    let simulated = trial.steps.iter().any(|step| step["state"]["simulated"] == true);
    let decision = match (passed, &error) {
        (true, _) if simulated => "Every step passed on the simulator, which says nothing about a real roaster.",
        (true, _) => "Every step passed, and the roaster reported each state that it was sent.",
        (false, None) => "Steps were skipped. Run again with --include-drop and --include-emergency-stop.",
        (false, Some(_)) => "A step failed. Do not roast with this set-up.",
    };
    let mut report = json!({
        "driver": connection.model.name,
        "port": connection.named_port(),
        "baudrate": connection.baudrate,
        "temperature_unit": connection.unit,
        "command_interval_seconds": connection.interval_s,
        "config_source": config.source.as_ref().map(|file| file.to_string_lossy()),
        "heat_percent": args.heat_percent,
        "fan_percent": args.fan_percent,
        "step_duration_seconds": args.step_duration_seconds,
        "telemetry_wait_seconds": args.telemetry_wait_seconds,
        "started_at_utc": started,
        "completed_at_utc": utc(unix_now_s()),
        "steps": trial.steps,
        "error": error,
        "simulated": simulated,
        "final_driver_decisions": [decision],
        "hardware_ready_release_label_allowed": passed && !simulated,
    });
    report.sort_all_objects();
    let saved = args.output.map(|file| files::replace(&file, format!("{report:#}\n").as_bytes()));
    terminal::print_json(&report)?;
    saved.transpose().map(|_| terminal::exit_code(passed))
}

struct Trial<'a> {
    roasting: &'a Arc<Roasting>,
    call: Call,
    caller: Caller,
    steps: Vec<Value>,
}

impl Trial<'_> {
    fn run(&mut self, args: &Args) -> Result<()> {
        let (pause, heat, fan) = (args.step_duration_seconds, args.heat_percent, args.fan_percent);
        let send = |request| move |trial: &Self| trial.send(request);
        self.step("connect", "Open the port and hear the roaster.", Self::begin, 0.0)?;
        self.step("stable_telemetry", "Read both probes.", |_| Ok(()), args.telemetry_wait_seconds)?;
        self.step("heat", &format!("Set heat to {heat} percent."), send(Request::Heat(heat.into())), pause)?;
        self.step("heat_off", "Set heat to zero.", send(Request::Heat(0)), pause)?;
        self.step("fan", &format!("Set the fan to {fan} percent."), send(Request::Fan(fan.into())), pause)?;
        if args.include_drop {
            self.step("drop", "Open the door and start cooling.", send(Request::Drop), pause)?;
            self.step("cooling_stop", "Stop cooling.", send(Request::StopCooling(None)), 0.0)?;
            self.begin()?;
        } else {
            self.note("drop", "skipped", "Needs --include-drop.", Value::Null);
            self.note("cooling_stop", "skipped", "Needs --include-drop.", Value::Null);
        }
        if args.include_emergency_stop {
            let stop = send(Request::Stop("hottop-validate".into()));
            self.step("emergency_stop", "Send the emergency stop.", stop, pause)?;
            self.send(Request::StopCooling(None))
        } else {
            self.note("emergency_stop", "skipped", "Needs --include-emergency-stop.", Value::Null);
            self.send(Request::Fan(0))?;
            self.send(Request::Finalise(self.session()?.id.clone()))
        }
    }

    fn step(&mut self, name: &str, note: &str, action: impl FnOnce(&Self) -> Result<()>, pause_s: f64) -> Result<()> {
        eprintln!("{note}");
        let outcome = action(self).and_then(|()| {
            std::thread::sleep(Duration::from_secs_f64(pause_s));
            await_readback(&*self.session()?)
        });
        let state = self.session().map(|session| state(&session)).unwrap_or_default();
        self.note(name, if outcome.is_ok() { "passed" } else { "failed" }, note, state);
        outcome
    }

    fn begin(&self) -> Result<()> {
        Ok(self.roasting.begin(&self.call, &self.caller, true).map(drop)?)
    }

    fn send(&self, request: Request) -> Result<()> {
        Ok(self.roasting.submit(&self.caller, &request).map(drop)?)
    }

    fn session(&self) -> Result<Arc<Session>> {
        self.roasting.roaster.latest().context("no session has begun")
    }

    fn note(&mut self, name: &str, status: &str, note: &str, state: Value) {
        let at = utc(unix_now_s());
        self.steps.push(json!({"name": name, "status": status, "note": note, "recorded_at_utc": at, "state": state}));
    }
}

fn await_readback(session: &Session) -> Result<()> {
    let began = Instant::now();
    loop {
        let snapshot = *session.device.lock();
        ensure!(snapshot.reading.is_ok(), "the roaster gives no usable readings. Check roaster.temperature_unit");
        if snapshot.traffic.obeyed {
            return Ok(());
        }
        ensure!(began.elapsed() <= READBACK_TIME, "the roaster does not report the state that it was sent");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn state(session: &Session) -> Value {
    let snapshot = *session.device.lock();
    let mut vendor = to_figures(groups::vendor(&session.setup.connection, &snapshot));
    vendor.iter_mut().for_each(|figure| figure.name.insert_str(0, "raw."));
    to_object(&[to_figures(groups::device(&session.setup.connection, &snapshot)), vendor].concat()).into()
}
