//! Which pucks suit a profile.

use demitasse_sdk::contract::profiles::{Control, Level, Profile, Pump};

use crate::puck::Likely;
use crate::run::{MOST_BREWING_S, Run};
use crate::{Concern, Machine, Range, Warning, warnings, words};

/// The pucks that are tried, each a fifth tighter than the last: from a turbo's 3 s to about 65 s.
const COARSEST_S: f32 = 3.0;
const STEP: f32 = 1.2;
const TRIES: usize = 18;
/// A usual puck passes under 2 ml/s. A pour that asks for this much, or has a limit this high, is for a coarser one.
const FAST_SETPOINT_ML_S: f32 = 3.0;
const FAST_LIMIT_ML_S: f32 = 4.5;
/// Three in four of the usual pucks are under this.
const MOST_USUAL_S: f32 = 30.0;

/// The pucks to run a profile on when the coffee has none yet, and a word on them if they are not the usual ones.
pub fn typical(profile: &Profile, machine: Machine) -> (Likely, Option<String>) {
    let usual = Likely::TYPICAL;
    let coarser = is_fast(profile).then(|| suiting(profile, machine, usual)).flatten();
    let Some(pucks) = coarser.filter(|pucks| pucks.high < MOST_USUAL_S) else { return (usual, None) };
    let middle_s = middle(pucks);
    let note = format!(
        "Its fast flow needs a coarse grind, so it was run on pucks of about {middle_s:.0} s, where {:.0} s is usual.",
        usual.middle_s()
    );
    (usual.moved_to(middle_s), Some(note))
}

/// The change of grind that would settle the warnings about the pour, if one would.
pub fn remedy(profile: &Profile, machine: Machine, likely: Likely, found: &[Warning]) -> Option<String> {
    let pucks = troubles_pour(profile, found).then(|| suiting(profile, machine, likely))??;
    let now_s = likely.middle_s();
    let way = if middle(pucks) < now_s { "coarser" } else { "finer" };
    Some(format!("It suits a puck of {}, which is a {way} grind than {now_s:.0} s.", words::range(pucks, "s")))
}

fn middle(pucks: Range) -> f32 {
    (pucks.low * pucks.high).sqrt()
}

fn is_fast(profile: &Profile) -> bool {
    warnings::pour(profile).is_some_and(|place| match profile.phases[place].pump {
        Pump::Flow(Control { setpoint: Level::Fixed(flow), .. }) => flow >= FAST_SETPOINT_ML_S,
        Pump::Pressure(Control { limit: Some(Level::Fixed(flow)), .. }) => flow >= FAST_LIMIT_ML_S,
        _ => false,
    })
}

fn troubles_pour(profile: &Profile, found: &[Warning]) -> bool {
    use Concern::{PumpTooWeak, ReliefValveOpens, WeightNotReached};
    let pour = warnings::pour(profile).map(|place| profile.phases[place].number);
    found.iter().any(|warning| {
        Some(warning.phase) == pour && matches!(warning.concern, PumpTooWeak | ReliefValveOpens | WeightNotReached)
    })
}

/// The seconds of the pucks on which the pour goes as it should.
fn suiting(profile: &Profile, machine: Machine, likely: Likely) -> Option<Range> {
    let (mut suited, mut brewed_s) = (Vec::new(), 0.0);
    for seconds in std::iter::successors(Some(COARSEST_S), |seconds| Some(seconds * STEP)).take(TRIES) {
        let run = Run::new(profile, machine, likely.moved_to(seconds).at([0.0; 3]), 0.0, None);
        brewed_s += run.time_s;
        if brewed_s > MOST_BREWING_S {
            return None;
        }
        let yield_g = Range { low: run.yield_g, high: run.yield_g };
        if !troubles_pour(profile, &warnings::list(profile, machine, &[run], yield_g)) {
            suited.push(seconds);
        }
    }
    Some(Range { low: *suited.first()?, high: *suited.last()? })
}
