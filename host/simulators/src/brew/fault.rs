//! A shot's fault, as a person types it.

use demitasse_contract::shot_runs::Fault;

/// When a timed fault strikes if no time is given: mid-extraction on every built-in profile but the turbo.
const DEFAULT_AT_S: f32 = 20.0;

pub fn parse(text: &str) -> Result<Fault, &'static str> {
    let (name, time) = text.split_once('@').map_or((text, None), |(name, time)| (name, Some(time)));
    let at_s = time.map_or(Some(DEFAULT_AT_S), |time| time.parse().ok().filter(|s| (0.0..=300.0).contains(s)));
    match (name, at_s, time) {
        ("channel", Some(at_s), _) => Ok(Fault::Channel(at_s)),
        ("scale-dropout", Some(at_s), _) => Ok(Fault::ScaleDropout(at_s)),
        ("choked", _, None) => Ok(Fault::Choked),
        ("gusher", _, None) => Ok(Fault::Gusher),
        ("cold-boiler", _, None) => Ok(Fault::ColdBoiler),
        _ => Err("use channel[@SECONDS], choked, gusher, cold-boiler or scale-dropout[@SECONDS]"),
    }
}

pub fn name(fault: Fault) -> String {
    match fault {
        Fault::Channel(at_s) => format!("channel@{at_s}"),
        Fault::Choked => "choked".into(),
        Fault::Gusher => "gusher".into(),
        Fault::ColdBoiler => "cold-boiler".into(),
        Fault::ScaleDropout(at_s) => format!("scale-dropout@{at_s}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_are_read_as_they_are_printed() {
        for text in ["channel@12.5", "choked", "gusher", "cold-boiler", "scale-dropout@9"] {
            assert_eq!(name(parse(text).unwrap()), text);
        }
        assert!(["choked@3", "channel@nan", "leak"].iter().all(|text| parse(text).is_err()));
    }
}
