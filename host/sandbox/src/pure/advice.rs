//! `dial-in`.

use super::figures::{self, Checked};
use crate::catalog::Component;
use crate::run::{Export, Function};
use demitasse_contract::dial_in_advice::{
    Advice, AdviceError, Comparison, Evidence, ExpectedTime, NewCoffee, PastShot, StatedGoal,
};

type Adviser<Arguments, T = Advice> = Export<Arguments, Result<T, AdviceError>>;

static START: Adviser<(NewCoffee, Vec<Evidence>, Vec<PastShot>)> = Export::new("dial-in", "start", check_advice);
static NEXT: Adviser<(Vec<PastShot>, StatedGoal)> = Export::new("dial-in", "next", check_advice);
static FORECAST: Adviser<(Vec<PastShot>, StatedGoal, String), ExpectedTime> =
    Export::new("dial-in", "forecast", |forecast, _| {
        forecast.iter().try_for_each(|it| check_finite([it.time_s, it.spread_s]))
    });
static COMPARE: Export<(Vec<PastShot>,), Option<Comparison>> = Export::new("dial-in", "compare", |_, _| Ok(()));

pub static FUNCTIONS: &[&dyn Function] = &[&START, &NEXT, &COMPARE, &FORECAST];

fn check_advice(advice: &mut Result<Advice, AdviceError>, _: &Component) -> Checked {
    let Ok(Advice { recipe, longer_s, figures, .. }) = advice else { return Ok(()) };
    check_finite([recipe.dose_g, recipe.yield_g, recipe.temperature_c, *longer_s].into_iter().flatten())?;
    figures::check_figures(figures)
}

fn check_finite(numbers: impl IntoIterator<Item = f64>) -> Checked {
    numbers.into_iter().all(f64::is_finite).then_some(()).ok_or_else(|| "one of its numbers is not finite".into())
}
