//! When first crack and the drop will come, if the rate of rise holds.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::contract::roasts::Roast;
use demitasse_sdk::roasts::measured;

use crate::curve::Curve;
use crate::milestones::Milestones;
use crate::rise;

/// What a Hottop's probe reads at first crack. Other roasters need the setting.
const FIRST_CRACK_C: f64 = 180.0;
const DEVELOPMENT_PERCENT: f64 = 20.0;
/// In °C a minute. Below this a forecast is noise divided by noise.
const LEAST_RATE: f64 = 1.0;

pub fn figures(roast: &Roast, curve: &Curve, best: &Milestones, latest_rate: Option<f64>) -> Vec<Figure> {
    let setting = |name| roast.details.number(name);
    let is_under_way = best.drop_s.is_none() && setting("stopped_s").is_none();
    let rate = latest_rate.filter(|_| is_under_way);
    let now_s = roast.end_s();
    let seconds_to = |target_c: f64| {
        let rate = rate.filter(|&rate| rate >= LEAST_RATE && best.turning_point_s.is_some())?;
        Some((60.0 * (target_c - curve.bean_c.last()?) / rate).max(0.0))
    };

    let first_crack_c = setting("expected_first_crack_c").unwrap_or(FIRST_CRACK_C);
    let first_crack_in_s = seconds_to(first_crack_c).filter(|_| best.first_crack_s.is_none());

    // The drop comes at the first target reached. The usual development stands in when none is set.
    let drop_c = setting("target_drop_c");
    let development = setting("target_development_percent").or(drop_c.is_none().then_some(DEVELOPMENT_PERCENT));
    let by_development =
        development.filter(|percent| is_under_way && (0.0..100.0).contains(percent)).and_then(|percent| {
            let (charge_s, crack_s) =
                (best.charge_s?, best.first_crack_s.or(first_crack_in_s.map(|in_s| now_s + in_s))?);
            Some((charge_s + (crack_s - charge_s) / (1.0 - percent / 100.0) - now_s).max(0.0))
        });
    let drop_in_s = by_development.into_iter().chain(drop_c.and_then(seconds_to)).reduce(f64::min);

    let reason = if is_under_way { "the beans are not climbing towards it" } else { "the roast is over" };
    vec![
        measured("ror_c_per_min", rate, if is_under_way { "too few samples" } else { reason }),
        Figure::new("ror_window_s", rise::WINDOW_S),
        measured("first_crack_in_s", first_crack_in_s, reason),
        Figure::new("expected_first_crack_c", first_crack_c),
        measured("drop_in_s", drop_in_s, reason),
        measured("target_drop_c", drop_c, "not set"),
        measured("target_development_percent", development, "not set"),
    ]
}
