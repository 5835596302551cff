//! One second's decision: preheat, follow the plan, or call the drop.

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::{Channel, Figure};
use demitasse_sdk::roasts::{BEAN, ENVIRONMENT, FAN, HEAT};

use crate::hottop::HEAT_PER_FAN;
use crate::tracker::{Tracker, settled};
use crate::{Cue, Plan, Proposal, Situation};

/// Levels move in steps, and only once the wish is a whole step away, so that they do not chatter.
const HEAT_STEP: f64 = 5.0;
const FAN_STEP: f64 = 10.0;
/// The fan helps a heater that is at either end. Once the beans have dried it clears their smoke, whatever the plan says.
const LEAST_FAN: f64 = 20.0;
const DRY_C: f64 = 150.0;
const MOST_EXTRA_FAN: f64 = 40.0;
/// Until this multiple of the turning point, the bean probe says more about the time of the mark than about the batch.
const DIP_IN_TURNS: f64 = 1.2;
/// An empty drum gets full heat until it is this near the charge temperature, and then the plan's.
const SOAK_C: f64 = 35.0;
/// An empty drum loses its heat over this many degrees past the charge temperature.
const PREHEAT_TAPER_C: f64 = 10.0;
/// Heat fades out between these distances from the environment's limit, judged 40 s ahead.
const ENV_TAPER_C: (f64, f64) = (8.0, 3.0);
const ENV_LAGS_S: [f64; 2] = [5.0, 25.0];
/// Development decides the drop only this far below and above the planned temperature.
const DROP_WINDOW_C: (f64, f64) = (15.0, 5.0);
/// A roast that has not reached its drop by this multiple of the planned time is baking.
const OVERDUE: f64 = 1.25;

/// What crosses from one call to the next.
struct Memory {
    now_s: f64,
    /// The environment probe through each of `ENV_LAGS_S`.
    env_c: [f64; 2],
    heat: f64,
    fan: f64,
    /// The charge that the rest belongs to: a corrected mark starts it afresh.
    charge_s: f64,
    hottest_c: f64,
    env_ahead_at_first_c: f64,
    tracker: Option<Tracker>,
}

impl Memory {
    fn read(numbers: &[f64], now: &Situation) -> Self {
        let fresh = [now.now_s, now.env_c, now.env_c, now.heat.into(), now.fan.into(), 0.0, 0.0, 0.0];
        let (&[now_s, fast_c, slow_c, heat, fan, charge_s, hottest_c, env_ahead_at_first_c], rest) =
            numbers.split_first_chunk().unwrap_or((&fresh, &[]));
        let tracker = <[f64; 4]>::try_from(rest).ok();
        let tracker = tracker.map(|[ahead_c, gaining, felt_heat, bias]| Tracker { ahead_c, gaining, felt_heat, bias });
        Self { now_s, env_c: [fast_c, slow_c], heat, fan, charge_s, hottest_c, env_ahead_at_first_c, tracker }
    }

    fn write(&self) -> Vec<f64> {
        let own = [
            self.now_s,
            self.env_c[0],
            self.env_c[1],
            self.heat,
            self.fan,
            self.charge_s,
            self.hottest_c,
            self.env_ahead_at_first_c,
        ];
        let tracker = self.tracker.iter().flat_map(|it| [it.ahead_c, it.gaining, it.felt_heat, it.bias]);
        own.into_iter().chain(tracker).collect()
    }
}

/// Levels as they would be with no bounds and no steps.
struct Wish {
    heat: f64,
    fan: f64,
    reason: String,
    cue: Option<Cue>,
    figures: Vec<Figure>,
}

pub fn steer(plan: &Plan, now: &Situation, memory: &[f64]) -> Proposal {
    let mut memory = Memory::read(memory, now);
    let elapsed_s = (now.now_s - std::mem::replace(&mut memory.now_s, now.now_s)).max(0.0);
    for (env_c, lag_s) in memory.env_c.iter_mut().zip(ENV_LAGS_S) {
        *env_c += (now.env_c - *env_c) * settled(elapsed_s, lag_s);
    }
    let Wish { mut heat, mut fan, mut reason, cue, figures } = match now.charge_s {
        None => preheat(plan, now),
        Some(charge_s) => follow(plan, now, charge_s, elapsed_s, &mut memory),
    };

    let [fast_c, slow_c] = memory.env_c;
    let room_c = plan.figure("max_env_temp_c") - (fast_c + 2.0 * (fast_c - slow_c));
    let most_heat = 100.0 * ((room_c - ENV_TAPER_C.1) / (ENV_TAPER_C.0 - ENV_TAPER_C.1)).max(0.0);
    if most_heat < heat.min(100.0) {
        heat = most_heat;
        reason += " Heat is held back, because the environment probe nears its limit.";
    }
    let beyond_heater = heat - heat.clamp(0.0, 100.0);
    fan = (fan - beyond_heater / 2.0).clamp(fan.min(LEAST_FAN), fan + MOST_EXTRA_FAN);
    (memory.heat, memory.fan) = (stepped(memory.heat, heat, HEAT_STEP), stepped(memory.fan, fan, FAN_STEP));
    if now.charge_s.is_some() && (memory.hottest_c >= DRY_C || now.first_crack_s.is_some()) {
        memory.fan = memory.fan.max(LEAST_FAN);
    }
    Proposal { heat: memory.heat as u8, fan: memory.fan as u8, reason, cue, figures, memory: memory.write() }
}

fn stepped(level: f64, wish: f64, step: f64) -> f64 {
    let wish = wish.clamp(0.0, 100.0);
    if (wish - level).abs() >= step || wish == 0.0 { (wish / step).round() * step } else { level }
}

fn preheat(plan: &Plan, now: &Situation) -> Wish {
    let charge_c = plan.figure("charge_c");
    let past_c = now.bean_c - charge_c.round();
    let heat = if past_c < -SOAK_C { 100.0 } else { plan.figure("preheat_percent") };
    Wish {
        heat: heat * (1.0 - past_c / PREHEAT_TAPER_C).clamp(0.0, 1.0),
        fan: plan.at(FAN, 0.0),
        reason: format!("Pour the beans at {charge_c:.0} °C, and mark the charge."),
        cue: (past_c >= 0.0).then_some(Cue::ChargeNow),
        figures: Vec::new(),
    }
}

fn follow(plan: &Plan, now: &Situation, charge_s: f64, elapsed_s: f64, memory: &mut Memory) -> Wish {
    let (roast_s, turn_s) = (now.now_s - charge_s, plan.figure("turning_point_s"));
    let has_env = Channel::find(&plan.channels, ENVIRONMENT).is_some();
    let env_ahead_c = if has_env { now.env_c - plan.at(ENVIRONMENT, roast_s) } else { 0.0 };
    if std::mem::replace(&mut memory.charge_s, charge_s) != charge_s || memory.tracker.is_none() {
        (memory.tracker, memory.hottest_c, memory.env_ahead_at_first_c) = (None, 0.0, env_ahead_c);
    }
    let (planned_c, heat, fan) = (plan.bean_c(roast_s), plan.at(HEAT, roast_s), plan.at(FAN, roast_s));
    let ahead_c = now.bean_c - planned_c;
    let extra_heat = f64::from(now.heat) - heat - HEAT_PER_FAN * (f64::from(now.fan) - fan);
    let trusted_s = roast_s - DIP_IN_TURNS * turn_s;
    let tracker = match memory.tracker.take() {
        Some(mut tracker) if trusted_s >= elapsed_s => {
            tracker.update(elapsed_s, extra_heat, ahead_c);
            tracker
        }
        before => Tracker {
            ahead_c: if trusted_s >= 0.0 { ahead_c } else { 0.0 },
            felt_heat: before.map_or(0.0, |tracker| tracker.felt_after(elapsed_s, extra_heat)),
            ..Tracker::opening(env_ahead_c - memory.env_ahead_at_first_c, roast_s)
        },
    };
    let tracker = memory.tracker.insert(tracker);
    // Until the dip is over the probe shows the empty drum, which may be hotter than the drop.
    if roast_s >= turn_s.max(60.0) {
        memory.hottest_c = memory.hottest_c.max(now.bean_c);
    }

    let (drop_in_s, why_drop) = drop_call(plan, roast_s, now.first_crack_s.map(|at| at - charge_s), memory.hottest_c);
    let figures = vec![
        Figure::new("planned_bean_temp_c", (planned_c * 10.0).round() / 10.0),
        Figure::new("heat_trim_percent", -tracker.bias.round()),
        Figure::new("drop_in_s", drop_in_s.round()),
    ];
    if let Some(why) = why_drop {
        return Wish { heat: 0.0, fan: 100.0, reason: format!("Drop now: {why}."), cue: Some(Cue::DropNow), figures };
    }
    let reason = match trusted_s >= 0.0 {
        true => {
            format!("The beans are {:+.1} °C and {:+.1} °C/min from the plan.", tracker.ahead_c, tracker.gaining * 60.0)
        }
        false => "The bean probe is in its dip: these are the plan's levels, trimmed by the environment probe.".into(),
    };
    Wish { heat: heat + tracker.correction(), fan, reason, cue: None, figures }
}

/// The time to the drop and, once it has come, why.
fn drop_call(plan: &Plan, roast_s: f64, crack_s: Option<f64>, hottest_c: f64) -> (f64, Option<&'static str>) {
    let (drop_s, short_c) = (plan.figure("drop_s"), plan.figure("drop_c") - hottest_c);
    let developed_s = crack_s.zip(plan.figures.number("development_percent"));
    let developed_s = developed_s.map(|(crack_s, percent)| crack_s / (1.0 - percent / 100.0));
    let why = match developed_s {
        Some(due_s) if roast_s >= due_s && short_c <= DROP_WINDOW_C.0 => Some("development has reached its target"),
        Some(_) if -short_c >= DROP_WINDOW_C.1 => Some("the beans are past the planned temperature"),
        None if short_c <= 0.0 => Some("the beans are at the planned temperature"),
        _ => (roast_s >= OVERDUE * drop_s).then_some("the roast has run a quarter longer than planned"),
    };
    (if why.is_some() { 0.0 } else { (developed_s.unwrap_or(drop_s) - roast_s).max(0.0) }, why)
}

impl Plan {
    fn figure(&self, name: &str) -> f64 {
        self.figures.number(name).unwrap_or_else(|| panic!("the plan has no {name}"))
    }

    fn at(&self, channel: &str, roast_s: f64) -> f64 {
        let values = Channel::find(&self.channels, channel).unwrap_or_else(|| panic!("the plan has no {channel}"));
        values[(roast_s.round() as usize).min(values.len() - 1)].into()
    }

    /// Past its end the plan climbs on as in its last minute.
    fn bean_c(&self, roast_s: f64) -> f64 {
        let drop_s = self.figure("drop_s");
        let rise = (self.at(BEAN, drop_s) - self.at(BEAN, drop_s - 60.0)) / 60.0;
        self.at(BEAN, roast_s) + rise * (roast_s - drop_s).max(0.0)
    }
}
