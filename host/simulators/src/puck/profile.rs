//! A profile as the firmware reads it: what each phase asks of the pump, and when it ends.

use serde::Deserialize;

use super::Exit;

const SAFETY_TIMEOUT_S: f32 = 300.0;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub id: String,
    pub label: String,
    r#type: String,
    pub temperature: f32,
    pub utility: bool,
    pub phases: Vec<Phase>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Phase {
    pub name: String,
    pub valve: u8,
    pub temperature: f32,
    duration: f32,
    pump: Option<Pump>,
    transition: Transition,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Pump {
    Percent(f32),
    Controlled {
        target: String,
        #[serde(default)]
        pressure: f32,
        #[serde(default)]
        flow: f32,
    },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Transition {
    r#type: String,
    duration: f32,
    adaptive: bool,
    target: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    r#type: String,
    operator: Option<String>,
    value: f32,
}

/// What the pump is asked for. A pressure or a flow of 0 sets no bound.
#[derive(Clone, Copy, Default)]
pub struct Command {
    pub pressure_bar: f32,
    pub flow_ml_s: f32,
    /// The most power that it may use, from 0 to 1.
    pub power: f32,
}

/// What the firmware knows when it makes a decision.
#[derive(Clone, Copy)]
pub struct Readings {
    pub time_s: f32,
    pub pressure_bar: f32,
    pub flow_ml_s: f32,
    pub pumped_ml: f32,
    /// With the drips still to come. None without a scale.
    pub weight_g: Option<f32>,
}

impl Phase {
    pub fn stops_by_weight(&self, now: &Readings) -> bool {
        now.weight_g.is_some() && self.targets.iter().any(|target| target.r#type == "volumetric" && target.value > 0.0)
    }

    pub fn command(&self, previous: Command, start: &Readings, now: &Readings) -> Command {
        let (target, pressure, flow) = match &self.pump {
            Some(Pump::Controlled { target, pressure, flow }) => (target, *pressure, *flow),
            Some(Pump::Percent(percent)) => return Command { power: percent / 100.0, ..Command::default() },
            None => return Command::default(),
        };
        let progress = self.ramp_progress(start, now);
        let ramp = |goal: f32, previous: f32, measured: f32| {
            let from = if self.transition.adaptive { measured } else { previous };
            // A negative goal holds the value that the phase began with.
            if goal < 0.0 { from } else { from + (goal - from) * progress }
        };
        let bound = |goal, previous, measured| if goal == 0.0 { 0.0 } else { ramp(goal, previous, measured) };
        let (pressure_bar, flow_ml_s, setpoint);
        if target == "pressure" {
            pressure_bar = ramp(pressure, previous.pressure_bar, start.pressure_bar);
            flow_ml_s = bound(flow, previous.flow_ml_s, start.flow_ml_s);
            setpoint = pressure_bar;
        } else {
            flow_ml_s = ramp(flow, previous.flow_ml_s, start.flow_ml_s);
            pressure_bar = bound(pressure, previous.pressure_bar, start.pressure_bar);
            setpoint = flow_ml_s;
        }
        Command { pressure_bar, flow_ml_s, power: if setpoint > 0.0 { 1.0 } else { 0.0 } }
    }

    fn ramp_progress(&self, start: &Readings, now: &Readings) -> f32 {
        let Transition { r#type, duration, target, .. } = &self.transition;
        let elapsed_s = now.time_s - start.time_s;
        let x = match (target.as_str(), start.weight_g.zip(now.weight_g)) {
            _ if *duration <= 0.0 => elapsed_s / self.duration.max(0.1),
            ("pumped", _) => (now.pumped_ml - start.pumped_ml) / duration,
            ("volumetric", Some((start_g, now_g))) => (now_g - start_g) / duration,
            _ => elapsed_s / duration,
        }
        .clamp(0.0, 1.0);
        match r#type.as_str() {
            "linear" => x,
            "ease-in" => x * x,
            "ease-out" => 1.0 - (1.0 - x).powi(2),
            "ease-in-out" if x < 0.5 => 2.0 * x * x,
            "ease-in-out" => 1.0 - 2.0 * (1.0 - x).powi(2),
            _ => 1.0,
        }
    }

    pub fn exit(&self, profile: &Profile, start: &Readings, now: &Readings) -> Option<Exit> {
        let met = self.targets.iter().find_map(|target| {
            let (reading, exit) = match target.r#type.as_str() {
                "volumetric" if target.value > 0.0 => (now.weight_g?, Exit::Weight),
                "pressure" => (now.pressure_bar, Exit::Pressure),
                "flow" => (now.flow_ml_s, Exit::Flow),
                "pumped" => (now.pumped_ml - start.pumped_ml, Exit::WaterPumped),
                _ => return None,
            };
            let rising = target.operator.as_deref().is_none_or(|operator| operator == "gte");
            (if rising { reading >= target.value } else { reading <= target.value }).then_some(exit)
        });
        let elapsed_s = now.time_s - start.time_s;
        let timed = profile.r#type != "standard" || !self.stops_by_weight(now);
        met.or((timed && elapsed_s >= self.duration).then_some(Exit::Duration))
            .or((elapsed_s >= SAFETY_TIMEOUT_S).then_some(Exit::SafetyTimeout))
    }
}
