//! `dial-in`.

use super::figures::{self, Checked};
use crate::catalog::Component;
use crate::run::{Export, Function};
use demitasse_contract::dial_in_advice::{Advice, AdviceError, Evidence, PastShot};
use demitasse_contract::figures::Figure;

type Adviser<Arguments, T = Advice> = Export<Arguments, Result<T, AdviceError>>;
type Figures = Vec<Figure>;

static START: Adviser<(Figures, Vec<Evidence>, Vec<PastShot>)> = Export::new("dial-in", "start", check_advice);
static NEXT: Adviser<(Vec<PastShot>, Figures)> = Export::new("dial-in", "next", check_advice);
static FORECAST: Adviser<(Vec<PastShot>, Figures, String), Figures> =
    Export::new("dial-in", "forecast", |forecast, _| forecast.iter().try_for_each(|all| figures::check_figures(all)));

pub static FUNCTIONS: &[&dyn Function] = &[&START, &NEXT, &FORECAST];

fn check_advice(advice: &mut Result<Advice, AdviceError>, _: &Component) -> Checked {
    advice.iter().try_for_each(|advice| figures::check_figures(&advice.figures))
}
