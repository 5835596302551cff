use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Value, json};

use super::{output, terminal};
use crate::host::Host;
use crate::roasting::options::{HOTTOP, Options};
use crate::roasting::timeline::{unix_now_s, utc};
use crate::roasting::{Caller, Request, Stay, abandoned, submit, view};
use crate::sandbox::Call;
use demitasse_contract::roast_sessions::Extent;
use demitasse_contract::roast_sessions::Session;
use demitasse_contract::to_object;
use demitasse_store::files;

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

pub fn run(host: &Arc<Host>, args: Args) -> Result<ExitCode> {
    let stay = Stay::resident(host);
    ensure!(!abandoned::take_over(host), "the roaster was left running. Validate it once it is cool and empty");
    ensure!(
        args.i_understand_this_controls_hardware,
        "this heats the roaster and runs its motors. Stand beside it, and add --i-understand-this-controls-hardware"
    );
    args.output.iter().try_for_each(|file| output::check(file, "\"final_driver_decisions\":", args.force))?;
    let options = Arc::new(Options::load(&host.settings)?);
    ensure!(
        options.driver == HOTTOP,
        "there is no hardware to validate. Set roaster.driver to {HOTTOP} and roaster.port"
    );

    let started = utc(unix_now_s());
    let mut trial = Trial { call: Call::new(host, "hottop-validate"), options: options.clone(), steps: Vec::new() };
    let error = trial.run(&args).err().map(|error| format!("{error:#}"));
    drop(stay);

    let passed = error.is_none() && trial.steps.iter().all(|step| step["status"] == "passed");
    let simulated = trial.steps.iter().any(|step| step["state"]["simulated"] == true);
    let decision = match (passed, &error) {
        (true, _) if simulated => "Every step passed on the simulator, which says nothing about a real roaster.",
        (true, _) => "Every step passed, and the roaster reported each state that it was sent.",
        (false, None) => "Steps were skipped. Run again with --include-drop and --include-emergency-stop.",
        (false, Some(_)) => "A step failed. Do not roast with this set-up.",
    };
    let mut report = json!({
        "driver": options.driver,
        "port": options.port,
        "baudrate": options.baudrate,
        "temperature_unit": options.temperature_unit,
        "command_interval_seconds": options.command_interval_s,
        "config_source": options.config.source.as_ref().map(|file| file.to_string_lossy()),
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

struct Trial {
    call: Call,
    options: Arc<Options>,
    steps: Vec<Value>,
}

impl Trial {
    fn run(&mut self, args: &Args) -> Result<()> {
        let pause = args.step_duration_seconds;
        let (heat, fan) = (args.heat_percent, args.fan_percent);
        let begin = Request::Begin { cold: true, options: self.options.clone() };
        self.step("connect", "Open the port and hear the roaster.", Some(begin.clone()), 0.0)?;
        self.step("stable_telemetry", "Read both probes.", None, args.telemetry_wait_seconds)?;
        self.step("heat", &format!("Set heat to {heat} percent."), Some(Request::Heat(heat.into())), pause)?;
        self.step("heat_off", "Set heat to zero.", Some(Request::Heat(0)), pause)?;
        self.step("fan", &format!("Set the fan to {fan} percent."), Some(Request::Fan(fan.into())), pause)?;
        let stop_cooling = Request::StopCooling { expected: None };
        if args.include_drop {
            self.step("drop", "Open the door and start cooling.", Some(Request::Drop), pause)?;
            self.step("cooling_stop", "Stop cooling.", Some(stop_cooling.clone()), 0.0)?;
            self.send(begin)?;
        } else {
            self.note("drop", "skipped", "Needs --include-drop.", Value::Null);
            self.note("cooling_stop", "skipped", "Needs --include-drop.", Value::Null);
        }
        if args.include_emergency_stop {
            let stop = Request::Stop("hottop-validate".into());
            self.step("emergency_stop", "Send the emergency stop.", Some(stop), pause)?;
            self.send(stop_cooling)
        } else {
            self.note("emergency_stop", "skipped", "Needs --include-emergency-stop.", Value::Null);
            self.send(Request::Fan(0))?;
            let id = self.detail("session_id")?;
            self.send(Request::Finalise { id })
        }
    }

    fn step(&mut self, name: &str, note: &str, request: Option<Request>, pause_s: f64) -> Result<()> {
        eprintln!("{note}");
        let outcome = request.map_or(Ok(()), |request| self.send(request)).and_then(|()| {
            std::thread::sleep(Duration::from_secs_f64(pause_s));
            self.await_readback()
        });
        self.note(name, if outcome.is_ok() { "passed" } else { "failed" }, note, self.state().unwrap_or_default());
        outcome
    }

    fn await_readback(&self) -> Result<()> {
        let began = std::time::Instant::now();
        loop {
            let state = self.state()?;
            ensure!(
                state["bean_temp_c"].is_number(),
                "the roaster gives no usable readings. Check roaster.temperature_unit"
            );
            if state["raw.readback_matches"] == true {
                return Ok(());
            }
            if began.elapsed() > READBACK_TIME {
                bail!("the roaster does not report the state that it was sent");
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn send(&self, request: Request) -> Result<()> {
        submit(&Caller::new(&self.call, "host"), request).map(drop).map_err(|error| anyhow!("{}", error.message()))
    }

    fn session(&self) -> Result<Session> {
        view::read(&self.call, None, Extent::Recent).map_err(|error| anyhow!("{}", error.message()))
    }

    fn detail(&self, name: &str) -> Result<String> {
        Ok(Value::from(to_object(&self.session()?.roast.details))[name].as_str().unwrap_or_default().to_owned())
    }

    fn state(&self) -> Result<Value> {
        let mut state = serde_json::Map::new();
        for group in self.session()?.status {
            let prefix = match group.name.as_str() {
                "device" => "",
                "vendor" => "raw.",
                _ => continue,
            };
            state.extend(to_object(&group.figures).into_iter().map(|(name, value)| (format!("{prefix}{name}"), value)));
        }
        Ok(state.into())
    }

    fn note(&mut self, name: &str, status: &str, note: &str, state: Value) {
        let at = utc(unix_now_s());
        self.steps.push(json!({"name": name, "status": status, "note": note, "recorded_at_utc": at, "state": state}));
    }
}
