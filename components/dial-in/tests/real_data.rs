//! The models against published values and real shots. `-- --nocapture` prints the errors.

use std::io::Write;
use std::path::{Path, PathBuf};

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Channel;
use demitasse_sdk::contract::shots::Shot;
use dial_in::poroelastic::{Cup, Fit, flow_g_s, settled_flow_g_s};
use dial_in::{BeanFacts, DialIn, Ending, Guest, PastShot, Recipe, Run, StatedGoal, Verdict};

fn corpus(path: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(path);
    if !path.exists() {
        // Written directly, because the test runner hides what a passing test prints.
        writeln!(std::io::stderr(), "skipped: {} is absent", path.display()).expect("stderr is open");
    }
    path.exists().then_some(path)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn curves(shot: &Shot) -> Vec<Channel> {
    shot.channels.iter().cloned().chain([Channel { name: "time_s".into(), values: shot.time_s.clone() }]).collect()
}

#[test]
fn the_flow_model_gives_the_published_values() {
    for (time_s, flow) in [(10.0, 0.0), (20.0, 0.108), (25.0, 0.561), (30.0, 1.194), (40.0, 1.780), (60.0, 1.881)] {
        assert!((flow_g_s(8.7, time_s) - flow).abs() < 0.001, "{time_s} s: {}", flow_g_s(8.7, time_s));
    }
    assert!((settled_flow_g_s(12.39155) - 1.89699).abs() < 1e-6);
}

#[test]
fn the_flow_model_has_its_known_error_on_the_papers_data() {
    let Some(path) = corpus("poroelastic/formatted_measurements/time_dependent.csv") else { return };
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<f64>> =
        text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap_or(0.0)).collect()).collect();
    let known = [
        (1.0, 0.25),
        (2.0, 0.37),
        (3.5, 0.36),
        (4.0, 0.36),
        (5.0, 0.46),
        (6.0, 0.48),
        (7.0, 0.21),
        (8.0, 0.11),
        (9.0, 0.11),
        (11.0, 0.16),
        (13.0, 0.32),
    ];
    for (nominal_bar, expected) in known {
        let series = || rows.iter().filter(|row| row[0] == nominal_bar);
        let at_puck_bar = mean(series().map(|row| row[4]));
        let error = mean(series().map(|row| (flow_g_s(at_puck_bar, row[1]) - row[8]).powi(2))).sqrt();
        println!("{nominal_bar} bar: {error:.3} g/s");
        assert!((error - expected).abs() < 0.01, "{nominal_bar} bar: {error}");
    }
}

#[test]
fn a_cup_outside_the_models_pressures_is_not_fitted() {
    let steady = |bar: f32| {
        let channel = |name: &str, value: &dyn Fn(f32) -> f32| Channel {
            name: name.into(),
            values: (0..30_u8).map(|second| value(second.into())).collect(),
        };
        [
            channel("time_s", &|second| second),
            channel("pressure_bar", &|_| bar),
            channel("weight_g", &|second| 1.5 * second),
        ]
    };
    assert!(Cup::under_steady_pressure(&steady(6.0), 30.0).is_none());
    let fit = Fit::to(&[Cup::under_steady_pressure(&steady(9.0), 30.0).unwrap()]).unwrap();
    assert!((fit.seconds_for(6.0).unwrap() - 4.0).abs() < 0.3 && (fit.seconds_for(-3.0).unwrap() + 2.0).abs() < 0.3);
}

#[test]
fn the_fitted_model_foresees_the_last_seconds_of_real_shots() {
    const HIDDEN_S: f64 = 3.0;
    let Some(folder) = corpus("espresso/slog") else { return };
    let errors = |path: &PathBuf| {
        let shot = shot_formats::decode(&std::fs::read(path).unwrap()).ok()?;
        let end_s = shot.details.number("pump_off_s")? - 0.25;
        let weights = shot.channel("weight_g")?;
        let grams = |at_s: f64| f64::from(weights[shot.time_s.partition_point(|seconds| f64::from(*seconds) < at_s)]);
        let (seen_s, seen_g) = (end_s - HIDDEN_S, grams(end_s - HIDDEN_S));
        let fit = Fit::to(&[Cup::under_steady_pressure(&curves(&shot), seen_s + 0.1)?]).filter(|_| seen_g > 10.0)?;
        let by_rule = seen_s * ((grams(end_s) / seen_g).powf(0.6) - 1.0);
        Some([fit.error_g, (fit.seconds_for(grams(end_s) - seen_g)? - HIDDEN_S).abs(), (by_rule - HIDDEN_S).abs()])
    };
    let errors: Vec<_> = files(&folder).iter().filter_map(errors).collect();
    let [fit_g, model_s, rule_s] = [0, 1, 2].map(|column| mean(errors.iter().map(|row| row[column])));
    println!(
        "{} shots: fitted to {fit_g:.2} g; off by {model_s:.2} s, and the power law by {rule_s:.2} s",
        errors.len()
    );
    assert!(model_s < rule_s);
}

/// A real shot with its owner's notes.
fn noted_shot(notes: &Path, logs: &Path) -> PastShot {
    let log = std::fs::read(logs.join(notes.with_extension("slog").file_name().unwrap())).unwrap();
    let shot = shot_formats::decode(&log).unwrap();
    let report = shot_diagnostics::diagnose(&shot);
    let notes: serde_json::Value = serde_json::from_slice(&std::fs::read(notes).unwrap()).unwrap();
    let (details, noted) = (&shot.details, |key: &str| notes[key].as_str().map(String::from));
    PastShot {
        started: details.number("started_at_unix_s").map(|second| second as i64),
        beans: BeanFacts { name: noted("beanType"), ..BeanFacts::default() },
        recipe: Recipe {
            grind_setting: noted("grindSetting"),
            dose_g: noted("doseIn").map(|dose| dose.parse().unwrap()),
            ..Recipe::default()
        },
        brews_as: details.text("profile_name").unwrap().into(),
        run: Run {
            time_s: details.number("pump_off_s"),
            yield_g: details.number("final_weight_g"),
            ending: match report.group("run").unwrap().figures.text("ended_by") {
                Some("manual") => Some(Ending::ByHand),
                Some("duration") => Some(Ending::OutOfTime),
                _ => None,
            },
            findings: report.findings.into_iter().map(|finding| finding.name).collect(),
            ..Run::default()
        },
        verdict: Verdict { rating: notes["rating"].as_f64(), ..Verdict::default() },
        ..PastShot::default()
    }
}

#[test]
fn real_shot_times_are_forecast_from_the_shots_before() {
    let Some((notes, logs)) = corpus("espresso/gaggimate-json/notes").zip(corpus("espresso/slog")) else { return };
    let shots: Vec<_> = files(&notes).iter().map(|notes| noted_shot(notes, &logs)).collect();
    let errors = |index: usize| {
        let (before, shot) = (&shots[index - 1], &shots[index]);
        let setting = shot.recipe.grind_setting.clone().filter(|_| before.beans == shot.beans)?;
        let forecast = DialIn::forecast(shots[..index].to_vec(), StatedGoal::default(), setting).ok()?;
        let time_s = shot.run.time_s?;
        let error_s = (forecast.time_s - time_s).abs();
        Some([error_s, (before.run.time_s? - time_s).abs(), f64::from(error_s <= forecast.spread_s)])
    };
    let errors: Vec<_> = (1..shots.len()).filter_map(errors).collect();
    let [ours_s, same_s, covered] = [0, 1, 2].map(|column| mean(errors.iter().map(|row| row[column])));
    println!(
        "{} shots: off by {ours_s:.1} s, same as last by {same_s:.1} s; {covered:.2} within the spread",
        errors.len()
    );
    assert!(errors.len() >= 10 && ours_s < 1.05 * same_s);
}
