//! A starting recipe for a coffee, and exactly one change after each shot.

mod goal;
mod grind;
mod grinder;
mod next;
pub mod poroelastic;
mod reply;
pub mod setting;
mod shot;
mod start;
mod taste;
mod templates;

use demitasse_sdk::contract::figures::Figure;

pub use demitasse::coffee::dial_in_advice::{Advice, AdviceError, Basis, Confidence, Evidence, PastShot};
pub use exports::demitasse::coffee::dial_in::Guest;
use next::Case;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "package demitasse:built-in; world advice { export demitasse:coffee/dial-in@0.1.0; }",
    with: { "demitasse:coffee/figures@0.1.0": demitasse_sdk::contract::figures },
    generate_all,
});

pub struct DialIn;

impl Guest for DialIn {
    fn start(coffee: Vec<Figure>, findings: Vec<Evidence>, history: Vec<PastShot>) -> Result<Advice, AdviceError> {
        start::recipe(&coffee, findings, &shot::coffees(&history))
    }

    fn next(history: Vec<PastShot>, goal: Vec<Figure>) -> Result<Advice, AdviceError> {
        Ok(Case::new(&shot::coffees(&history), &goal)?.advise())
    }

    fn forecast(history: Vec<PastShot>, goal: Vec<Figure>, grind_setting: String) -> Result<Vec<Figure>, AdviceError> {
        grind::forecast(&Case::new(&shot::coffees(&history), &goal)?, &grind_setting)
    }
}

demitasse_sdk::component!();
#[cfg(target_arch = "wasm32")]
export!(DialIn);
