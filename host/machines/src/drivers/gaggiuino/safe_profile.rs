//! The last check on a profile. The firmware takes 910 °C and reads anything malformed as 0, so the
//! document is built anew from checked values. Zeros are left out, as the machine leaves them out.

use serde_json::{Value, json};

use crate::device::checking::{AMOUNT, Checked, FLOW, Field, INHERIT, Ledger, MOST_PHASES, OFF, label};
use crate::device::limits::Bounds;
use crate::device::{Rules, SafeProfile};

/// In the order of their numbers on the WebSocket.
pub const TYPES: [&str; 3] = ["FLOW", "PRESSURE", "MANUAL"];
pub const CURVES: [&str; 5] = ["EASE_IN_OUT", "EASE_IN", "EASE_OUT", "LINEAR", "INSTANT"];
/// The second is spelt this way on the wire.
pub const SWITCHES: [&str; 2] = ["switchToManualPressureCtrl", "switchToManuaFlowCtrl"];
/// The firmware states no bound, so this is a GaggiMate's.
const PHASE_TIME: Bounds = Bounds::new(0.0, 300_000.0, "ms");
const SHOT_TIME: Bounds = Bounds::new(0.0, 3_600_000.0, "ms");

pub fn rebuild(document: &Value, rules: &Rules) -> Checked<SafeProfile> {
    let (mut check, given) = (Check(Ledger::new(rules.limits, None)), Field::root(document));
    let label = label(&given.child("name"), rules.mark)?;
    let mut document = check.profile(&given, &label)?;
    leave_out_zeros(&mut document);
    Ok(check.0.passed(document, label))
}

struct Check<'a>(Ledger<'a>);

impl Check<'_> {
    fn profile(&mut self, given: &Field, label: &str) -> Checked<Value> {
        let (phases, nothing) = (given.child("phases").items(1, MOST_PHASES)?, json!({}));
        let stops = given.child("globalStopConditions").or(&nothing);
        let mut shot_stops = self.numbers(&stops, &[("weight", AMOUNT), ("waterPumped", AMOUNT)])?;
        shot_stops["time"] = self.milliseconds(&stops, SHOT_TIME)?;
        for key in SWITCHES {
            shot_stops[key] = stops.child(key).or(&json!(false)).switch()?.into();
        }
        let recipe = given.child("recipe").or(&nothing);
        let amounts = self.numbers(&recipe, &[("coffeeIn", AMOUNT), ("coffeeOut", AMOUNT), ("ratio", AMOUNT)])?;
        let profile = json!({
            "name": label,
            "waterTemperature": self.0.bounded(&given.child("waterTemperature"), self.0.limits.temperature, &[])?,
            "phases": phases.iter().map(|phase| self.phase(phase)).collect::<Checked<Vec<_>>>()?,
            "globalStopConditions": self.0.finish(shot_stops, &stops, &[])?,
            "recipe": self.0.finish(amounts, &recipe, &[])?,
        });
        self.0.finish(profile, given, &["id", "selected"])
    }

    /// A skipped phase is checked too, since one tap on the machine brings it back.
    fn phase(&mut self, given: &Field) -> Checked<Value> {
        let (kind, pressure, nothing) = (given.child("type").word(&TYPES)?, self.0.limits.pressure, json!({}));
        let (setpoint, limit) = match kind {
            "FLOW" => (FLOW, pressure),
            "PRESSURE" => (pressure, FLOW),
            // Which of the two is a pressure is not documented.
            _ => (pressure, pressure),
        };
        let mut phase = json!({
            "name": given.child("name").or(&json!("")).text()?,
            "type": kind,
            "target": self.target(&given.child("target").or(&nothing), setpoint)?,
            "restriction": self.0.bounded(&given.child("restriction").or(&json!(0)), limit, &[OFF])?,
            "stopConditions": self.stops(&given.child("stopConditions").or(&nothing))?,
            "waterTemperature":
                self.0.bounded(&given.child("waterTemperature").or(&json!(0)), self.0.limits.temperature, &[INHERIT])?,
            "skip": given.child("skip").or(&json!(false)).switch()?,
        });
        let pumps = phase["target"]["start"] != 0 || phase["target"]["end"] != 0;
        if kind == "FLOW" && pumps && phase["restriction"] == 0 && phase["stopConditions"]["pressureAbove"] == 0 {
            phase["restriction"] = self.0.missing_pressure_limit(given, &given.child("restriction"));
        }
        self.0.finish(phase, given, &[])
    }

    fn target(&mut self, given: &Field, setpoint: Bounds) -> Checked<Value> {
        let mut target = self.numbers(given, &[("start", setpoint), ("end", setpoint), ("volume", AMOUNT)])?;
        target["curve"] = given.child("curve").or(&json!(CURVES[0])).word(&CURVES)?.into();
        target["time"] = self.milliseconds(given, PHASE_TIME)?;
        self.0.finish(target, given, &[])
    }

    fn stops(&mut self, given: &Field) -> Checked<Value> {
        let pressure = Bounds { least: 0.0, ..self.0.limits.pressure };
        let keys = [
            ("pressureAbove", pressure),
            ("pressureBelow", pressure),
            ("flowAbove", FLOW),
            ("flowBelow", FLOW),
            ("weight", AMOUNT),
            ("waterPumpedInPhase", AMOUNT),
        ];
        let mut stops = self.numbers(given, &keys)?;
        stops["time"] = self.milliseconds(given, PHASE_TIME)?;
        self.0.finish(stops, given, &[])
    }

    /// An object of numbers for which 0 and absence both mean off.
    fn numbers(&mut self, given: &Field, keys: &[(&str, Bounds)]) -> Checked<Value> {
        let number = |&(key, bounds)| Ok((key, self.0.bounded(&given.child(key).or(&json!(0)), bounds, &[OFF])?));
        keys.iter().map(number).collect()
    }

    /// Whole, and rounded up, so that a short time does not become none.
    fn milliseconds(&mut self, given: &Field, bounds: Bounds) -> Checked<Value> {
        let time = self.0.bounded(&given.child("time").or(&json!(0)), bounds, &[])?;
        Ok(json!(time.as_f64().map(|time| time.ceil() as u32)))
    }
}

fn leave_out_zeros(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(leave_out_zeros),
        Value::Object(fields) => {
            fields.retain(|_, field| *field != 0 && *field != false && *field != "");
            fields.values_mut().for_each(leave_out_zeros);
        }
        _ => {}
    }
}
