//! The model against real shots, each judged only from its owner's earlier ones, beside a naive baseline.
//! `cargo test --release -p shot-model real_shots -- --nocapture` prints the table.

use std::collections::BTreeMap;

use demitasse_sdk::contract::figures::Channel;
use demitasse_sdk::contract::profiles::Profile;
use demitasse_sdk::contract::shots::Shot;
use demitasse_sdk::{Named, instruments};
use shot_model::{Basis, Calibration, Ending, Fit, Guest, Machine, PhaseRun, Puck, ShotModel};

use crate::corpus::{self, Coffee, Part};
use crate::support::{so_far, without_scale};

const PARTS: [Part; 3] = [Part::Tuned, Part::HeldOutFirstOwner, Part::HeldOutOthers];

/// Each row's errors. A row with `% of` or `% with` in its name holds 100 for each hit and 0 for each miss.
#[derive(Default)]
struct Table(BTreeMap<&'static str, Vec<(Part, f32)>>);

impl Table {
    fn values(&self, row: &str, parts: &[Part]) -> Vec<f32> {
        self.0[row].iter().filter(|(part, _)| parts.contains(part)).map(|(_, value)| *value).collect()
    }

    fn print(&self) {
        println!("| Median / 90th percentile (count) | Tuned | Held out, first owner | Held out, other owners |");
        for row in self.0.keys() {
            let cells = PARTS.map(|part| match self.values(row, &[part]) {
                values if values.is_empty() => "-".into(),
                values if row.contains('%') && !row.ends_with('%') => {
                    format!("{:.0} % ({})", mean(&values), values.len())
                }
                values => format!("{:.1} / {:.1} ({})", quantile(&values, 0.5), quantile(&values, 0.9), values.len()),
            });
            println!("| {row:58} | {:20} | {:20} | {:20} |", cells[0], cells[1], cells[2]);
        }
    }
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

fn quantile(values: &[f32], share: f32) -> f32 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f32::total_cmp);
    let place = share * (sorted.len() - 1) as f32;
    sorted[place as usize] + place.fract() * (sorted[place.ceil() as usize] - sorted[place as usize])
}

/// A coffee, and what was made of it.
struct Known<'a> {
    coffee: &'a Coffee,
    fit: Option<Fit>,
    phases: Vec<PhaseRun>,
}

impl Known<'_> {
    /// In real seconds, unless a person chose the moment.
    fn pump_off_s(&self) -> Option<f32> {
        let last = self.phases.last().filter(|last| last.ending != Ending::Manual)?;
        Some(last.end_s * instruments::clock_stretch(&self.coffee.shot))
    }

    fn yield_g(&self) -> Option<f32> {
        self.pump_off_s().and(self.coffee.shot.details.number("final_weight_g")).map(|grams| grams as f32)
    }
}

/// One coffee's turn to be judged.
struct Case<'a> {
    now: &'a Known<'a>,
    shot: &'a Shot,
    calibration: Calibration,
    recent: Vec<Puck>,
    /// The owner's earlier shots of the same profile that ended by themselves.
    alike: Vec<&'a Known<'a>>,
    table: &'a mut Table,
}

impl Case<'_> {
    fn error(&mut self, row: &'static str, error: f32) {
        self.table.0.entry(row).or_default().push((self.now.coffee.part, error.abs()));
    }

    fn hit(&mut self, row: &'static str, is_hit: bool) {
        self.error(row, if is_hit { 100.0 } else { 0.0 });
    }

    fn puck_number(&mut self) {
        self.hit("puck: % of coffees with a number", self.now.fit.is_some());
        let Some(weighed) = self.now.fit.filter(|fit| fit.basis == Basis::PressureAndScale) else { return };
        let percent = |puck: &Puck| 100.0 * (puck.seconds / weighed.puck.seconds - 1.0);
        let unweighed = shot_model::fit_calibrated(without_scale(self.shot), self.calibration);
        self.error("puck: without the scale, error in %", unweighed.map_or(100.0, |fit| percent(&fit.puck)));
        if let Some(previous) = self.recent.last() {
            self.error("puck: ~ baseline, the shot before, error in %", percent(previous));
        }
    }

    fn endings(&mut self, profile: &Profile) {
        let phases = &self.now.phases;
        self.hit("endings: % of shots unknown", phases.last().unwrap().ending == Ending::Unknown);
        self.hit("endings: % of shots stopped by hand", phases.last().unwrap().ending == Ending::Manual);
        phases.iter().for_each(|phase| self.hit("endings: % of phases unknown", phase.ending == Ending::Unknown));
        if self.shot.phases.len() > 1 {
            let unmarked = ShotModel::endings(Shot { phases: vec![], ..self.shot.clone() }, profile.clone()).unwrap();
            self.phase_lengths("endings: % of phases within 1.5 s, marks removed", &unmarked);
        }
    }

    fn phase_lengths(&mut self, row: &'static str, guessed: &[PhaseRun]) {
        let length_s = |phase: &PhaseRun| phase.end_s - phase.start_s;
        for (place, phase) in self.now.phases.iter().enumerate() {
            self.hit(row, (guessed.get(place).map_or(0.0, length_s) - length_s(phase)).abs() <= 1.5);
        }
    }

    /// The root mean square error of a curve until the pump stops. `guessed` is on the clock `time_s`.
    fn curve(&mut self, row: &'static str, logged: Option<&[f32]>, time_s: &[f32], guessed: Option<&[f32]>) {
        let (Some(logged), Some(guessed)) = (logged, guessed) else { return };
        let pump_off_s = self.now.phases.last().unwrap().end_s;
        let samples = self.shot.time_s.iter().zip(logged).filter(|(at_s, _)| **at_s < pump_off_s);
        let guess = |at_s: f32| guessed[time_s.partition_point(|&other_s| other_s < at_s).min(time_s.len() - 1)];
        self.error(row, mean(&samples.map(|(&at_s, value)| (guess(at_s) - value).powi(2)).collect::<Vec<_>>()).sqrt());
    }

    fn replay(&mut self, profile: &Profile, pump_off_s: f32) {
        let shot = self.shot;
        let Ok(rerun) = ShotModel::replay(shot.clone(), profile.clone(), self.calibration) else { return };
        let (pressure, weight) = (shot.channel("pressure_bar"), instruments::weight(shot).map(|weight| weight.values));
        let end_s = rerun.phases.last().unwrap().end_s * instruments::clock_stretch(shot);
        self.error("replay: pump-off, s", end_s - pump_off_s);
        self.curve("replay: pressure, bar", pressure, &shot.time_s, Channel::find(&rerun.channels, "pressure_bar"));
        self.curve("replay: weight, g", weight.as_deref(), &shot.time_s, Channel::find(&rerun.channels, "weight_g"));
        self.phase_lengths("replay: % of phases within 1.5 s", &rerun.phases);

        let Some(&before) = self.alike.last() else { return };
        let (other, other_weight) = (&before.coffee.shot, instruments::weight(&before.coffee.shot));
        let other_weight = other_weight.as_ref().map(|weight| &weight.values[..]);
        self.error("replay: ~ baseline, the shot before: pump-off, s", before.pump_off_s().unwrap() - pump_off_s);
        self.curve("replay: ~ baseline: pressure, bar", pressure, &other.time_s, other.channel("pressure_bar"));
        self.curve("replay: ~ baseline: weight, g", weight.as_deref(), &other.time_s, other_weight);
        self.phase_lengths("replay: ~ baseline: % of phases within 1.5 s", &before.phases);
    }

    fn time_left(&mut self, profile: &Profile, pump_off_s: f32) -> Option<()> {
        let (weight, final_g) = (instruments::weight(self.shot)?.values, self.now.yield_g()?);
        let now = (0..weight.len()).find(|&at| weight[at] >= 10.0)?;
        // As soon as the model accepts that there are 10 g.
        let (live, left_s) = (now..weight.len()).find_map(|at| {
            let live = so_far(self.shot, at + 1);
            let left_s = ShotModel::time_left(live.clone(), profile.clone(), self.calibration, self.recent.clone());
            Some((live, left_s.ok()?))
        })?;
        let now = live.time_s.len() - 1;
        let true_s = pump_off_s - live.time_s[now];
        self.error("time left: from 10 g, s", left_s - true_s);
        let earlier = live.time_s.partition_point(|&at_s| at_s < live.time_s[now] - 2.0);
        let rate_g_s = (weight[now] - weight[earlier]) / (live.time_s[now] - live.time_s[earlier]);
        self.error("time left: ~ baseline, a line through the last 2 s", (final_g - weight[now]) / rate_g_s - true_s);
        Some(())
    }

    fn dry_run(&mut self, profile: &Profile, pump_off_s: f32) {
        let has = |name| self.shot.channel(name).is_some();
        let machine =
            Machine { scale: has("weight_g"), pressure_sensor: has("pressure_bar"), calibration: self.calibration };
        let outlook = ShotModel::dry_run(profile.clone(), machine, self.recent.clone()).unwrap();
        let (time, cup) = (outlook.time_s, outlook.yield_g);
        // A phase's duration is kept only to about half a second.
        self.hit("dry run: % of times in range", (time.low - 0.5..=time.high + 0.5).contains(&pump_off_s));
        self.error("dry run: width of the time's range, s", time.high - time.low);
        self.hit("dry run: % with a warning", !outlook.warnings.is_empty());
        if let Some(grams) = self.now.yield_g() {
            self.hit("dry run: % of yields in range", (cup.low..=cup.high).contains(&grams));
        }
        let times: Vec<_> = self.alike.iter().rev().take(8).filter_map(|known| known.pump_off_s()).collect();
        if let [last_s, _, _, ..] = times[..] {
            let (low, high) = (quantile(&times, 0.1), quantile(&times, 0.9));
            self.hit(
                "dry run: ~ baseline, last 8 shots: % of times in range",
                (low - 0.5..=high + 0.5).contains(&pump_off_s),
            );
            self.error("dry run: ~ baseline: width, s", high - low);
            self.error("forecast: middle of the range, s", (time.low * time.high).sqrt() - pump_off_s);
            self.error("forecast: ~ baseline, the shot before, s", last_s - pump_off_s);
        }
    }
}

fn evaluate(coffees: &[Coffee]) -> Table {
    let (mut table, mut history) = (Table::default(), Vec::<Known>::new());
    for coffee in coffees {
        let Coffee { owner, shot, profile, .. } = coffee;
        let earlier = || history.iter().filter(|known| known.coffee.owner == *owner);
        let fits = || earlier().filter_map(|known| known.fit);
        let calibration = ShotModel::calibrate(coffee.firmware, fits().map(|fit| fit.observations).collect());
        let phases = profile.clone().map(|profile| ShotModel::endings(shot.clone(), profile).unwrap());
        let now = Known {
            coffee,
            fit: shot_model::fit_calibrated(shot.clone(), calibration).ok(),
            phases: phases.unwrap_or_default(),
        };
        let is_alike = |known: &&Known| {
            known.pump_off_s().is_some()
                && known.coffee.shot.details.text("profile_name") == shot.details.text("profile_name")
        };
        let (recent, alike) = (fits().map(|fit| fit.puck).collect(), earlier().filter(is_alike).collect());
        let mut case = Case { now: &now, shot, calibration, recent, alike, table: &mut table };
        case.puck_number();
        if let Some(profile) = profile {
            case.endings(profile);
            if let Some(pump_off_s) = now.pump_off_s() {
                case.replay(profile, pump_off_s);
                case.time_left(profile, pump_off_s);
                case.dry_run(profile, pump_off_s);
            }
        }
        history.push(now);
    }
    table
}

#[test]
fn real_shots_are_modelled_better_than_by_naive_baselines() {
    let Some(corpus) = corpus::shared("corpus/espresso") else { return };
    let table = evaluate(&corpus::coffees(&corpus));
    table.print();

    let held_out = |row| table.values(row, &PARTS[1..]);
    for (row, median, ninetieth) in [
        ("replay: pump-off, s", 1.0, 3.0),
        ("replay: pressure, bar", 1.0, 2.2),
        ("replay: weight, g", 0.8, 1.5),
        ("puck: without the scale, error in %", 6.0, 15.0),
    ] {
        assert!(quantile(&held_out(row), 0.5) <= median && quantile(&held_out(row), 0.9) <= ninetieth, "{row}");
    }
    for (row, percent) in [
        ("replay: % of phases within 1.5 s", 80.0..=100.0),
        ("dry run: % of times in range", 70.0..=90.0),
        ("dry run: % of yields in range", 70.0..=90.0),
        ("endings: % of shots unknown", 0.0..=10.0),
    ] {
        assert!(percent.contains(&mean(&held_out(row))), "{row}");
    }
    let [model, naive] =
        ["time left: from 10 g, s", "time left: ~ baseline, a line through the last 2 s"].map(held_out);
    assert!([0.5, 0.9].iter().all(|&share| quantile(&model, share) < 0.6 * quantile(&naive, share)));
}
