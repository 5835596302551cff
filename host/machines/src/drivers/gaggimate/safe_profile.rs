//! The last check on a profile. The firmware checks nothing, reads `"150"` as a number and `100.0` as
//! no pumping, so the document is built anew from checked values and none of the given text is sent.

use serde_json::{Value, json};

use crate::device::checking::{AMOUNT, Checked, FLOW, Field, INHERIT, Ledger, MOST_PHASES, OFF, label};
use crate::device::limits::Bounds;
use crate::device::{Rules, SafeProfile};

const DURATION: Bounds = Bounds::new(0.5, 300.0, "s");
const RAMP_TIME: Bounds = Bounds::new(0.0, 300.0, "s");
const POWER: Bounds = Bounds::new(0.0, 100.0, "%");
/// A pressure or flow that means the value at the start of the phase.
const HOLD: f64 = -1.0;
const MOST_STOPS: usize = 20;

pub fn rebuild(document: &Value, stored: Option<&Value>, rules: &Rules) -> Checked<SafeProfile> {
    let (mut check, given) = (Check(Ledger::new(rules.limits, stored)), Field::root(document));
    let label = label(&given.child("label"), rules.mark)?;
    let document = check.profile(&given, &label)?;
    Ok(check.0.passed(document, label))
}

struct Check<'a>(Ledger<'a>);

impl Check<'_> {
    fn profile(&mut self, given: &Field, label: &str) -> Checked<Value> {
        let phases = given.child("phases").items(1, MOST_PHASES)?;
        let mut profile = json!({
            "label": label,
            "type": given.child("type").word(&["standard", "pro"])?,
            "description": given.child("description").or(&json!("")).text()?,
            "temperature": self.0.bounded(&given.child("temperature"), self.0.limits.temperature, &[])?,
            "utility": given.child("utility").or(&json!(false)).switch()?,
            "phases": phases.iter().map(|phase| self.phase(phase)).collect::<Checked<Vec<_>>>()?,
        });
        let dose = self.0.bounded(&given.child("dose").or(&json!(0)), AMOUNT, &[])?;
        if dose != 0 {
            profile["dose"] = dose;
        }
        self.0.finish(profile, given, &["id", "favorite", "selected", "dose"])
    }

    fn phase(&mut self, given: &Field) -> Checked<Value> {
        let (kind, pump) = (given.child("phase").text()?, self.pump(&given.child("pump"))?);
        let holds = ["pressure", "flow"].iter().any(|quantity| pump[quantity].as_f64() == Some(HOLD));
        let mut phase = json!({
            "name": given.child("name").text()?,
            "phase": if kind == "preinfusion" { kind } else { "brew" },
            "valve": u8::from(given.child("valve").switch()?),
            "duration": self.0.bounded(&given.child("duration"), DURATION, &[])?,
            "temperature": self.0.bounded(&given.child("temperature").or(&json!(0)), self.0.limits.temperature, &[INHERIT])?,
            "pump": pump,
            "transition": self.transition(&given.child("transition").or(&json!({})), holds)?,
        });
        let none = json!([]);
        let stops = given.child("targets").or(&none).items(0, MOST_STOPS)?;
        let stops = stops.iter().filter_map(|stop| self.stop(stop).transpose()).collect::<Checked<Vec<_>>>()?;
        if !stops.is_empty() {
            phase["targets"] = stops.into();
        }
        self.bound_pressure(&mut phase, given);
        self.0.finish(phase, given, &["targets"])
    }

    fn bound_pressure(&mut self, phase: &mut Value, given: &Field) {
        let mut stops = phase["targets"].as_array().into_iter().flatten();
        if stops.any(|stop| stop["type"] == "pressure" && stop["operator"] == "gte") {
            return;
        }
        let pump = &mut phase["pump"];
        if pump.is_number() && *pump != 0 {
            self.0.unbounded_pressure(given);
        } else if pump.is_object() && pump["target"] == "flow" && pump["flow"] != 0 && pump["pressure"] == 0 {
            pump["pressure"] = self.0.missing_pressure_limit(given, &given.child("pump").child("pressure"));
        }
    }

    fn pump(&mut self, given: &Field) -> Checked<Value> {
        if !given.value.is_object() {
            let power = self.0.bounded(given, POWER, &[])?;
            return Ok(json!(power.as_f64().map(|power| power.round() as u8)));
        }
        let pump = json!({
            "target": given.child("target").word(&["pressure", "flow"])?,
            "pressure": self.0.bounded(&given.child("pressure").or(&json!(0)), self.0.limits.pressure, &[OFF, HOLD])?,
            "flow": self.0.bounded(&given.child("flow").or(&json!(0)), FLOW, &[HOLD])?,
        });
        self.0.finish(pump, given, &[])
    }

    /// A phase that `holds` a value is adaptive by default. Otherwise it would hold the previous phase's setting.
    fn transition(&mut self, given: &Field, holds: bool) -> Checked<Value> {
        let (instant, time) = (json!("instant"), json!("time"));
        let over = given.child("target").or(&time).word(&["time", "volumetric", "pumped"])?;
        let length = if over == "time" { RAMP_TIME } else { AMOUNT };
        let mut transition = json!({
            "type": given.child("type").or(&instant).word(&["instant", "linear", "ease-in", "ease-out", "ease-in-out"])?,
            "duration": self.0.bounded(&given.child("duration").or(&json!(0)), length, &[])?,
            "adaptive": given.child("adaptive").or(&json!(holds)).switch()?,
        });
        if over != "time" && transition["type"] != instant {
            transition["target"] = over.into();
        }
        self.0.finish(transition, given, &["target"])
    }

    fn stop(&mut self, given: &Field) -> Checked<Option<Value>> {
        let kind = given.child("type").word(&["volumetric", "pressure", "flow", "pumped", "ratio"])?;
        let bounds = match kind {
            "pressure" => Bounds { least: 0.0, ..self.0.limits.pressure },
            "flow" => FLOW,
            _ => AMOUNT,
        };
        let stop = json!({
            "type": kind,
            "operator": given.child("operator").or(&json!("gte")).word(&["gte", "lte"])?,
            "value": self.0.bounded(&given.child("value"), bounds, &[])?,
        });
        if kind == "volumetric" && stop["value"] == 0 {
            self.0.mended.push(format!(
                "{}, a weight stop of 0, is left out: firmware 1.8.1 would end the phase at once.",
                given.path
            ));
            return Ok(None);
        }
        self.0.finish(stop, given, &[]).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::limits::Limits;

    const PHASE: &str = r#""name": "Brew", "phase": "brew", "valve": 1, "duration": 25"#;

    fn safe(top: &str, phase: &str, stored: Option<&Value>) -> Checked<SafeProfile> {
        let text = format!(r#"{{"label": "A", "type": "pro", {top}, "phases": [{{{PHASE}, {phase}}}]}}"#);
        rebuild(&serde_json::from_str(&text).unwrap(), stored, &Rules { limits: Limits::WIDEST, mark: " [AI]" })
    }

    #[test]
    fn a_repeated_key_is_sent_once() {
        let top = r#""temperature": 180, "temperature": 93, "id": "../x", "temperature\u0000": 150"#;
        let sent = safe(top, r#""pump": 100.0"#, None).unwrap().document.to_string();
        assert_eq!(sent.matches("temperature").count(), 2, "the profile's and the phase's: {sent}");
        assert!(sent.contains(r#""temperature":93,"#) && sent.contains(r#""pump":100,"#) && !sent.contains("../x"));
    }

    #[test]
    fn what_the_firmware_would_read_as_a_number_is_refused() {
        for disguised in [r#""150""#, "true", "[150]", r#"{"value": 150}"#] {
            let pump = format!(r#""pump": {{"target": "pressure", "pressure": {disguised}}}"#);
            assert!(safe(r#""temperature": 93"#, &pump, None).err().unwrap().starts_with("phases[0].pump.pressure"));
            assert!(safe(&format!(r#""temperature": {disguised}"#), r#""pump": 50"#, None).is_err());
        }
    }

    #[test]
    fn a_label_cannot_hide_its_mark() {
        assert!(safe(r#""temperature": 93, "label": "Mine\u0000 [AI]""#, r#""pump": 50"#, None).is_err());
    }

    #[test]
    fn an_unknown_field_is_kept_only_as_the_machine_has_it() {
        let stored = json!({"boost": 1, "phases": [{"colour": "red"}]});
        let safe = safe(r#""temperature": 93, "boost": 40"#, r#""pump": 50, "colour": "red""#, Some(&stored)).unwrap();
        assert_eq!(safe.dropped, ["boost"]);
        assert_eq!(safe.document["phases"][0]["colour"], "red");
    }
}
