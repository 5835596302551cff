//! `demitasse simulate shots`: seeded shots as files, with the truth about each.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde::Serialize;
use serde_json::Value;

use crate::cli::terminal;
use demitasse_contract::shot_runs::Fault;
use demitasse_simulators::brew::{self, Brew, Model, fault};

const TRUTH_FILE: &str = "simulated-truth.csv";

/// Write simulated shots as .slog files, with a list of what was put into each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  demitasse simulate shots --out shots --fault none,channel")]
pub struct Args {
    /// How many shots
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The same seed gives the same files
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// none, channel[@SECONDS], choked, gusher, cold-boiler or scale-dropout[@SECONDS]. Several take turns.
    /// Without a time, a fault strikes at random during the pour
    #[arg(long = "fault", value_name = "FAULT", default_value = "none", value_delimiter = ',', value_parser = Choice::parse)]
    faults: Vec<Choice>,
    /// flat-9, flow, lever, bloom, turbo, backflush or flush [default: the five for coffee, at random]
    #[arg(long)]
    profile: Option<String>,
}

#[derive(Clone, Copy)]
struct Choice {
    fault: Option<Fault>,
    has_time: bool,
}

impl Choice {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self { fault: (text != "none").then(|| fault::parse(text)).transpose()?, has_time: text.contains('@') })
    }

    fn brew(self, model: &dyn Model, profile: &Value, rng: &mut Rng) -> Result<Brew> {
        let scale = rng.u8(..6) > 0 || matches!(self.fault, Some(Fault::ScaleDropout(_)));
        let brew = Brew { grind: rng.i8(-3..=3).into(), scale, ..Brew::new(rng.u64(..)) };
        let (mut fault, share_poured) = (self.fault, 0.15 + 0.6 * rng.f32());
        if let Some(Fault::Channel(at_s) | Fault::ScaleDropout(at_s)) = &mut fault
            && !self.has_time
        {
            let clean = Brew { scale: true, ..brew }.run(model, profile)?.samples;
            let weight_g = share_poured * clean.last().map_or(0.0, |last| last.weight_g);
            let moment = clean.iter().rfind(|sample| sample.weight_g <= weight_g);
            *at_s = moment.map_or(0.0, |sample| sample.time_ms as f32 / 1000.0);
        }
        Ok(Brew { fault, ..brew })
    }
}

#[derive(Serialize)]
struct Truth<'a> {
    file: String,
    profile: Option<&'a str>,
    grind: f32,
    scale: bool,
    fault: String,
    channel_gain_pct: Option<u32>,
}

pub fn run(model: &dyn Model, args: Args) -> Result<ExitCode> {
    let mut profiles = brew::profiles();
    profiles.retain(|profile| args.profile.as_deref().map_or(profile["utility"] != true, |id| profile["id"] == id));
    ensure!(!profiles.is_empty(), "there is no such profile; `demitasse simulate shots --help` lists them");
    let unwritable = || format!("cannot write to {}", args.out.display());
    fs::create_dir_all(&args.out).with_context(unwritable)?;

    let mut rng = Rng::with_seed(args.seed);
    let mut truth = csv::Writer::from_path(args.out.join(TRUTH_FILE)).with_context(unwritable)?;
    for (number, choice) in (1..=args.count).zip(args.faults.iter().cycle()) {
        let profile = &profiles[rng.u32(..profiles.len() as u32) as usize];
        let brew = choice.brew(model, profile, &mut rng)?;
        let shot = brew.run(model, profile)?;
        let file = format!("simulated-{number:06}.slog");
        // As from a machine whose clock was never set, so that no shot claims a date.
        fs::write(args.out.join(&file), shot.slog(rng.u8(5..=8), 60 * number)).with_context(unwritable)?;
        truth.serialize(Truth {
            file,
            profile: profile["id"].as_str(),
            grind: brew.grind,
            scale: brew.scale,
            fault: brew.fault.map_or("none".into(), fault::name),
            channel_gain_pct: shot.channel_gain.map(|gain| (gain * 100.0).round() as u32),
        })?;
    }
    truth.flush().with_context(unwritable)?;
    terminal::print(&format!("Wrote {} simulated shots and {TRUTH_FILE} to {}", args.count, args.out.display()))?;
    Ok(ExitCode::SUCCESS)
}
