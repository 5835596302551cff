//! Pictures of made-up shots and roasts, decoded again to see what they show.

use std::io::Cursor;

use charts::{ChartError, RoastPlot, ShotPlot, draw_roasts, draw_shots};
use demitasse_sdk::contract::figures::{Channel, Figure, Finding, Group, Severity};
use demitasse_sdk::contract::roasts::{Roast, RoastReport};
use demitasse_sdk::contract::shots::{Phase, Report, Shot};

const BLUE: [u8; 3] = [0x00, 0x72, 0xb2];
const RED: [u8; 3] = [0xd5, 0x5e, 0x00];
const ALERT: [u8; 3] = [0xb3, 0x26, 0x1e];

/// The places of the pixels that have about this colour.
fn places(file: &[u8], colour: [u8; 3]) -> Vec<(usize, usize)> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let matching =
        pixels.chunks(3).enumerate().filter(|(_, pixel)| pixel.iter().zip(colour).all(|(a, b)| a.abs_diff(b) < 8));
    matching.map(|(index, _)| (index % width, index / width)).collect()
}

fn shot(time_s: Vec<f32>, value: impl Fn(f32) -> f32) -> ShotPlot {
    let channels = vec![Channel { name: "pressure_bar".into(), values: time_s.iter().copied().map(value).collect() }];
    let phases = vec![Phase { name: "Brew".into(), number: 0, first_sample: 0, details: Vec::new() }];
    let shot = Shot { time_s, channels, phases, details: Vec::new(), warnings: Vec::new() };
    ShotPlot { label: "Shot".into(), shot, report: None }
}

fn ramp() -> ShotPlot {
    shot((0..=30u8).map(f32::from).collect(), |time_s| time_s * 0.3)
}

/// A curve whose lowest point is at the charge.
fn roast(charge_s: u32, lowest_c: f64) -> RoastPlot {
    let time_s: Vec<f64> = (0..charge_s + 600).map(f64::from).collect();
    let values = time_s.iter().map(|t| (lowest_c + (t - f64::from(charge_s)).abs() / 6.0) as f32).collect();
    let channels = vec![Channel { name: "bean_temp_c".into(), values }];
    let figures = vec![Figure::new("charge_s", f64::from(charge_s))];
    let groups = vec![Group { name: "roast".into(), figures, annotations: Vec::new() }];
    RoastPlot {
        label: "Roast".into(),
        roast: Roast { time_s, channels, events: Vec::new(), details: Vec::new(), warnings: Vec::new() },
        report: RoastReport { groups, findings: Vec::new(), channels: Vec::new() },
    }
}

#[test]
fn a_rising_pressure_rises_across_the_picture() {
    let line = places(&draw_shots(&[ramp()]).unwrap(), BLUE);
    let height_at = |x| line.iter().find(|place| place.0 == x).unwrap().1;
    let [left, middle, right] = [200, 500, 800].map(height_at);
    assert!(left > middle + 50 && (left - middle).abs_diff(middle - right) <= 3);
}

#[test]
fn the_badge_and_the_flags_appear_only_when_due() {
    assert_eq!(places(&draw_shots(&[ramp()]).unwrap(), ALERT), []);

    let mut simulated = ramp();
    simulated.shot.details.push(Figure::new("simulated", true));
    assert!(
        places(&draw_shots(&[ramp(), simulated]).unwrap(), ALERT).iter().filter(|place| place.1 < 50).count() > 1000
    );

    let finding = Finding {
        name: "channeling".into(),
        severity: Severity::Warning,
        at_s: Some(15.0),
        message: "Why".into(),
        evidence: Vec::new(),
    };
    let report = Report { groups: Vec::new(), phases: Vec::new(), findings: vec![finding], channels: Vec::new() };
    let flagged = places(&draw_shots(&[ShotPlot { report: Some(report), ..ramp() }]).unwrap(), ALERT);
    assert!(flagged.iter().any(|place| place.0 == 480), "halfway through the shot is the middle of the picture");
}

#[test]
fn roasts_are_aligned_at_their_charge() {
    let picture = draw_roasts(&[roast(100, 100.0), roast(400, 120.0)]).unwrap();
    let [first, second] =
        [BLUE, RED].map(|colour| places(&picture, colour).into_iter().max_by_key(|place| place.1).unwrap());
    assert!(first.0.abs_diff(second.0) < 25 && first.1 > second.1);
}

#[test]
fn six_long_noisy_shots_stay_small() {
    let noisy = |seed: u8| {
        let time_s = (0..6000u16).map(|index| f32::from(index) / 100.0).collect();
        shot(time_s, |t| f32::from(seed) + t / 10.0 + (t * 37.0).sin() / 5.0)
    };
    assert!(draw_shots(&[0, 1, 2, 3, 4, 5].map(noisy)).unwrap().len() < 60_000);
}

#[test]
fn absurd_values_and_labels_still_give_a_picture() {
    for (end_s, value) in
        [(0.0, 0.0), (3e38, 3e38), (1e-30, -3e38), (-5.0, f32::NAN), (9e5, 999_999.0), (30.0, -999_999.0)]
    {
        let mut plot = shot(vec![0.0, end_s], |_| value);
        plot.shot.channels.push(Channel { name: "temperature_c".into(), values: vec![value, -value] });
        plot.label = "酸\n<b>".repeat(10_000);
        assert!(draw_shots(&[plot]).unwrap().starts_with(b"\x89PNG"));
    }
}

#[test]
fn too_little_and_too_much_are_refused() {
    assert!(matches!(draw_roasts(&[]), Err(ChartError::NothingToDraw(_))));
    assert!(matches!(draw_shots(&[shot(vec![0.0], |_| 1.0)]), Err(ChartError::NothingToDraw(_))));
    assert!(matches!(draw_shots(&vec![ramp(); 7]), Err(ChartError::TooMany(_))));
}

#[test]
fn a_shots_time_ends_when_the_pump_stops() {
    let titled = |name, seconds: f64| {
        let mut plot = ramp();
        plot.shot.details = vec![Figure::new("duration_s", 30.0)];
        plot.shot.details.insert(0, Figure::new(name, seconds));
        draw_shots(&[plot]).unwrap()
    };
    assert!(titled("pump_off_s", 27.0) == titled("duration_s", 27.0));
    assert!(titled("pump_off_s", 27.0) != titled("pump_off_s", 30.0));
}
