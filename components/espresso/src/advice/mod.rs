//! `start_coffee` and `suggest_next_shot`: the adviser's word, with a draft where it changes the profile.

mod draft;
mod past;
mod shown;

use demitasse_sdk::Named;
use demitasse_sdk::contract::figures::Severity;
use demitasse_sdk::tool::Failure;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::beans::{self, Beans, CurrentBag};
use crate::bindings::dial_in_advice::{Advice, AdviceError, Basis, Evidence, NewCoffee, StatedGoal};
use crate::bindings::library::{Bag, Filter, StoredShot};
use crate::bindings::{dial_in, library_read, library_write, machine_read};
use crate::contact::Contact;
use crate::library::{self, CATCH_UP};
use crate::reply::{Outcome, Result, known, success};
use crate::shot_row::ShotRow;
use crate::shots::{self, ShotId};
pub use past::past_shot;
use shown::ShownAdvice;

/// A first recipe for a journal coffee, with a profile draft for the person to approve. New shots join it.
#[derive(Deserialize, JsonSchema)]
pub struct StartCoffee {
    /// Name
    coffee: String,
    /// Default: last opened
    bag: Option<i64>,
    /// If known
    dose_g: Option<f64>,
    /// The roaster's
    ratio: Option<f64>,
    /// The roaster's
    temperature_c: Option<f64>,
    /// For milk drinks
    with_milk: Option<bool>,
    /// From the bag or a page
    #[serde(default)]
    #[schemars(length(max = 20))]
    findings: Vec<Reported>,
    /// false: no draft
    draft: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Reported {
    text: String,
    source: Option<String>,
}

pub fn start_coffee(given: StartCoffee) -> Outcome<ShownAdvice> {
    let coffee = beans::find(&given.coffee)?;
    let (chosen, today) = (beans::chosen_bag(given.bag, &coffee)?, beans::today());
    let bag = chosen.unwrap_or_else(|| beans::bag_on(&coffee, today));
    let findings = Vec::from_iter(given.findings.into_iter().map(|Reported { text, source }| Evidence {
        basis: Basis::Reported,
        text: format!("{text:.500}"),
        source: source.map(|source| format!("{source:.300}")),
    }));

    // First, so that the shots pulled until now keep the bag that they were made from.
    let (mut contact, beans) = (Contact::default(), Beans::default());
    contact.catch_up(CATCH_UP)?;
    library_read::analyse()?;
    let readings = contact.ask(machine_read::status).ok().flatten().unwrap_or_default();
    let words = format!("{} {}", coffee.full_name(), coffee.field("Process").unwrap_or_default());
    let new = NewCoffee {
        beans: past::described(&coffee),
        days_off_roast: beans::days_off_roast(&coffee, bag, today).map(f64::from),
        decaf: words.to_lowercase().contains("decaf"),
        with_milk: given.with_milk == Some(true),
        no_pressure_sensor: readings.flag("pressure_sensor") == Some(false),
        dose_g: given.dose_g,
        ratio: given.ratio,
        temperature_c: given.temperature_c,
    };
    let advice = dial_in::start(&new, &findings, &past::history(None, &beans)?)?;
    library_write::choose_bag(&Bag { coffee: coffee.id().into(), number: chosen.unwrap_or(0) })?;
    let draft = (given.draft != Some(false)).then(|| draft::for_start(&advice, &mut contact)).flatten();
    let current_bag = Some(CurrentBag { coffee: coffee.id().into(), bag: Some(bag) });
    success(ShownAdvice { current_bag, ..ShownAdvice::new(advice, draft, contact.notice()) })
}

/// One change after a shot, or none, with evidence. Note grind, dose and taste first. A profile change comes as a
/// draft. Give a target only if the person stated it.
#[derive(Deserialize, JsonSchema)]
pub struct SuggestNextShot {
    /// Default latest
    shot_id: Option<String>,
    /// Its latest shot
    coffee: Option<String>,
    /// Target
    target_time_s: Option<f64>,
    /// Target
    yield_g: Option<f64>,
    /// Target
    ratio: Option<f64>,
    /// One step on the dial
    grinder_step: Option<f64>,
    /// On the dial
    finer_is: Option<DialEnd>,
    /// false: no draft
    draft: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum DialEnd {
    Lower,
    Higher,
}

pub fn suggest_next_shot(given: SuggestNextShot) -> Outcome<ShownAdvice> {
    let SuggestNextShot { target_time_s, yield_g, ratio, grinder_step, finer_is, .. } = given;
    let higher_is_finer = finer_is.map(|end| end == DialEnd::Higher);
    let goal = StatedGoal { target_time_s, tolerance_s: None, yield_g, ratio, grinder_step, higher_is_finer };
    let (mut contact, beans) = (Contact::default(), Beans::default());
    contact.catch_up(CATCH_UP)?;
    library_read::analyse()?;
    let id = match (given.shot_id.as_deref().map(ShotId::parse).transpose()?, &given.coffee) {
        (None | Some(ShotId::Latest), Some(coffee)) => latest_of(coffee, &beans)?,
        (id, _) => id.unwrap_or(ShotId::Latest),
    };
    let mut last = shots::open(id, &mut contact)?;
    if let Some(kind) = last.other_kind() {
        let message = format!("Shot {} is no coffee ({kind}).", last.stored.id());
        return Err(Failure::invalid_input(message, "Leave shot_id out for the latest coffee."));
    }
    last.read_profile(&mut contact);
    last.read_notes(&mut contact)?;
    last.fit_puck();
    if let Some(coffee) = &given.coffee
        && !beans.names_in_library(coffee)?.into_iter().any(|name| last.stored.coffee == Some(name))
    {
        let message = format!("Shot {} is not noted as a shot of '{coffee:.200}'.", last.stored.id());
        return Err(Failure::invalid_input(
            message,
            "Leave one of the two out, or set its coffee with manage_shot_notes.",
        ));
    }
    let mut advice = dial_in::next(&past::history(Some(&last.stored), &beans)?, goal)?;
    keep_for_grading(&advice, &last.stored)?;
    let source = Some(format!("shot {}", last.stored.id()));
    // The adviser speaks of the puck itself, but knows the other findings only by name.
    let is_news = |name: &str| !["choked", "too_fine", "gusher", "channeling", "low_temperature"].contains(&name);
    let warnings = last.report.findings.iter().filter(|it| it.severity == Severity::Warning && is_news(&it.name));
    advice.evidence.extend(warnings.map(|finding| Evidence {
        basis: Basis::Measured,
        text: finding.message.clone(),
        source: source.clone(),
    }));
    let draft = (given.draft != Some(false)).then(|| draft::for_change(&advice, &last, &mut contact)).flatten();
    let (shot, latest) = (Some(known(ShotRow::new(&last.stored, &beans))), contact.latest.take());
    success(ShownAdvice { shot, latest, ..ShownAdvice::new(advice, draft, contact.notice()) })
}

/// Only advice that was given before the coffee's next shot can be graded by it.
fn keep_for_grading(advice: &Advice, shot: &StoredShot) -> Result<()> {
    let same_coffee = Filter { coffees: shot.coffee.clone().map(|name| vec![name]), ..library::coffee_filter() };
    if library_read::newest(&same_coffee, 1)?.first().is_some_and(|newest| newest.key == shot.key) {
        library_write::keep_advice(shot.key, advice)?;
    }
    Ok(())
}

fn latest_of(coffee: &str, beans: &Beans) -> Result<ShotId> {
    let filter = Filter { coffees: Some(beans.names_in_library(coffee)?), ..library::coffee_filter() };
    let newest = library_read::newest(&filter, 1)?.pop().map(|shot| ShotId::Stored(shot.key));
    newest.ok_or_else(|| {
        Failure::new(
            "shot_not_found",
            format!("'{coffee:.200}' has no shot yet."),
            "start_coffee gives a first recipe.",
        )
    })
}

impl From<AdviceError> for Failure {
    fn from(error: AdviceError) -> Self {
        match error {
            AdviceError::NoShot(why) => Self::new("shot_not_found", why, "start_coffee gives a first recipe."),
            AdviceError::BadInput(why) => Self::invalid_input(why, "Correct it and call again."),
        }
    }
}
