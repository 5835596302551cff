//! `start_coffee` and `suggest_next_shot`: the adviser's word, with a draft where it changes the profile.

mod draft;
mod past;

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::{Map, Value, json};

use crate::beans::{self, Beans};
use crate::bindings::dial_in_advice::{Advice, AdviceError, Basis, Confidence, Evidence};
use crate::bindings::library::{Bag, Filter};
use crate::bindings::{dial_in, library_read, library_write, machine_read};
use crate::contact::Contact;
use crate::history::CATCH_UP;
use crate::record::Row;
use crate::reply::{Result, given, success};
use crate::shots::{self, NOT_COFFEE, ShotId};
use crate::stops;

const MOST_FINDINGS: usize = 20;

pub fn start_coffee(arguments: &Arguments) -> Outcome {
    let coffee = beans::find(&arguments.required("coffee", Arguments::text)?)?;
    let (chosen, today) = (beans::chosen_bag(arguments, &coffee)?, beans::today());
    let bag = chosen.unwrap_or_else(|| beans::bag_on(&coffee, today));
    let mut figures = numbers(arguments, &["dose_g", "ratio", "temperature_c"])?;
    figures.extend(past::describe(&coffee).chain([Figure::new("coffee", coffee.id())]));
    figures
        .extend(beans::days_off_roast(&coffee, bag, today).map(|days| Figure::new("days_off_roast", f64::from(days))));
    figures.extend(arguments.flag("with_milk")?.map(|milk| Figure::new("with_milk", milk)));
    let words = format!("{} {}", coffee.full_name(), coffee.field("Process").unwrap_or_default());
    figures.push(Figure::new("decaf", words.to_lowercase().contains("decaf")));
    let (findings, wants_draft) = (findings(arguments)?, arguments.flag("draft")? != Some(false));

    // First, so that the shots pulled until now keep the bag that they were made from.
    let (mut contact, beans) = (Contact::default(), Beans::default());
    contact.catch_up(CATCH_UP)?;
    library_read::analyse()?;
    let readings = contact.ask(machine_read::status).ok().flatten().unwrap_or_default();
    figures.extend(readings.into_iter().filter(|reading| reading.name == "pressure_sensor"));
    let advice = dial_in::start(&figures, &findings, &past::history(None, &beans)?)?;
    library_write::choose_bag(&Bag { coffee: coffee.id().into(), number: chosen.unwrap_or(0) })?;
    let draft = wants_draft.then(|| draft::for_start(&advice, &mut contact)).flatten();
    let reply = shown(advice).with("current_bag", json!({"coffee": coffee.id(), "bag": bag}));
    success(reply.with("draft", draft).with("machine_offline", contact.notice()))
}

pub fn suggest_next_shot(arguments: &Arguments) -> Outcome {
    let mut goal = numbers(arguments, &["target_time_s", "yield_g", "ratio", "grinder_step"])?;
    goal.extend(arguments.choice("finer_is", &["lower", "higher"])?.map(|end| Figure::new("finer_is", end)));
    let wants_draft = arguments.flag("draft")? != Some(false);
    let (mut contact, beans) = (Contact::default(), Beans::default());
    contact.catch_up(CATCH_UP)?;
    library_read::analyse()?;
    let id = match (given(arguments, "shot_id")?.map(|id| ShotId::parse(&id)).transpose()?, given(arguments, "coffee")?)
    {
        (None | Some(ShotId::Latest), Some(coffee)) => latest_of(&coffee, &beans)?,
        (id, _) => id.unwrap_or(ShotId::Latest),
    };
    let mut last = shots::open(id, &mut contact)?;
    if let Some(kind) = NOT_COFFEE.into_iter().find(|kind| last.kind() == kind) {
        let message = format!("Shot {} is no coffee ({kind}).", last.record.id());
        return Err(Failure::invalid_input(message, "Leave shot_id out for the latest coffee."));
    }
    if last.record.stored.number.is_some() && stops::add(&mut last.shot, &mut contact) {
        last.record.update("details", &last.shot.details);
    }
    last.read_notes(&mut contact)?;
    let advice = dial_in::next(&past::history(Some(&last), &beans)?, &goal)?;
    let draft = wants_draft.then(|| draft::for_change(&advice, &last.record, &mut contact)).flatten();
    let reply = shown(advice).with("shot", last.record.row(&beans).0).with("latest", contact.latest.take());
    success(reply.with("draft", draft).with("machine_offline", contact.notice()))
}

fn latest_of(coffee: &str, beans: &Beans) -> Result<ShotId> {
    let filter = Filter { coffees: Some(beans.names_in_library(coffee)?), ..shots::coffee_filter() };
    let newest = library_read::newest(&filter, 1)?.pop().map(|shot| ShotId::Stored(shot.key));
    newest.ok_or_else(|| {
        Failure::new(
            "shot_not_found",
            format!("'{coffee:.200}' has no shot yet."),
            "start_coffee gives a first recipe.",
        )
    })
}

fn numbers(arguments: &Arguments, names: &[&str]) -> Result<Vec<Figure>> {
    let read = |name: &&str| Ok(arguments.number(name)?.map(|number| Figure::new(name, number)));
    names.iter().map(read).filter_map(Result::transpose).collect()
}

fn findings(arguments: &Arguments) -> Result<Vec<Evidence>> {
    let finding = |item: &Value| {
        let text = item["text"].as_str().or(item.as_str())?;
        let source = item["source"].as_str().map(|source| format!("{source:.300}"));
        Some(Evidence { basis: Basis::Reported, text: format!("{text:.500}"), source })
    };
    let Some(listed) = arguments.value("findings") else { return Ok(Vec::new()) };
    let read = listed
        .as_array()
        .filter(|items| items.len() <= MOST_FINDINGS)
        .and_then(|items| items.iter().map(finding).collect());
    read.ok_or_else(|| {
        let message = format!("findings must be a list of at most {MOST_FINDINGS} objects with text and source.");
        Failure::invalid_input(message, "Call again with such a list.")
    })
}

fn shown(advice: Advice) -> Row {
    let evidence = advice.evidence.into_iter().map(|Evidence { basis, text, source }| {
        let basis = match basis {
            Basis::Measured => "measured",
            Basis::Reported => "reported",
            Basis::Inferred => "inferred",
        };
        Row::default().with("basis", basis).with("text", text).with("source", source).0
    });
    let confidence = match advice.confidence {
        Confidence::Low => "low",
        Confidence::Medium => "medium",
        Confidence::High => "high",
    };
    Row::default()
        .with("change", advice.change)
        .with("summary", advice.summary)
        .with("confidence", confidence)
        .with(
            "figures",
            advice.figures.into_iter().map(|figure| (figure.name, json!(figure.value))).collect::<Map<_, _>>(),
        )
        .with("evidence", evidence.collect::<Vec<_>>())
}

impl From<AdviceError> for Failure {
    fn from(error: AdviceError) -> Self {
        match error {
            AdviceError::NoShot(why) => Self::new("shot_not_found", why, "start_coffee gives a first recipe."),
            AdviceError::BadInput(why) => Self::invalid_input(why, "Correct it and call again."),
        }
    }
}
