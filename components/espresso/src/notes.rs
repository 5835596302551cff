//! `manage_shot_notes`. What a GaggiMate's notes can hold goes there too; the rest stays in the library.

use demitasse_sdk::contract::figures::Figure;
use demitasse_sdk::tool::Failure;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::analysed::Analysed;
use crate::beans::{self, Beans};
use crate::bindings::library::{Bag, StoredShot};
use crate::bindings::machines::{Balance, MachineError, NotesEdit, NotesOutcome, ShotNotes};
use crate::bindings::{library_read, library_write, machine_read, notes_write};
use crate::contact::Contact;
use crate::kept::Kept;
use crate::library;
use crate::reply::{Outcome, Result, add_any, known, parsed, success};
use crate::shot_row::Brew;
use crate::shots::{self, ShotId};
use crate::stored::{BAG, TASTE_AXES, TDS};

/// A shot's rating and notes. Updates merge, keep the person's text, and wait if the machine is off.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
#[schemars(extend("defaultAction" = "update"))]
pub enum ManageNotes {
    Update(Box<Update>),
    Get { shot_id: String },
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    /// Number, or latest
    shot_id: String,
    /// Stars; 0 clears
    #[schemars(range(max = 5))]
    rating: Option<u8>,
    /// Replaces your last
    #[schemars(extend("clearable" = true))]
    notes: Option<String>,
    /// How it tasted
    balance_taste: Option<Balance>,
    /// Grinder setting
    #[schemars(extend("clearable" = true))]
    grind_setting: Option<String>,
    /// Ground coffee, g
    dose_in: Option<f64>,
    /// In the cup, g
    dose_out: Option<f64>,
    /// false: keep it local
    #[schemars(extend("default" = true))]
    sync_to_device: Option<bool>,
    /// Corrects it
    coffee: Option<String>,
    /// Corrects it
    bag: Option<i64>,
    /// Measured, %
    tds: Option<Clearable>,
    /// 1-5 each
    taste: Option<Taste>,
    /// A reply's `brew` has these three, which are worked out from the others.
    #[schemars(extend("unlisted" = true))]
    ratio: Option<f64>,
    #[schemars(extend("unlisted" = true))]
    extraction_yield_percent: Option<f64>,
    #[schemars(extend("unlisted" = true))]
    days_off_roast: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct Taste {
    acidity: Option<Clearable>,
    sweetness: Option<Clearable>,
    bitterness: Option<Clearable>,
    astringency: Option<Clearable>,
    body: Option<Clearable>,
    aroma: Option<Clearable>,
    finish: Option<Clearable>,
    overall: Option<Clearable>,
}

// 0 clears it.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct Clearable(#[schemars(range(min = 0))] f64);

/// A shot that is known to the machine, the library or both.
struct Target {
    /// Only while the machine can take notes under it.
    number: Option<u32>,
    stored: Option<StoredShot>,
    /// The newer runs that `latest` passed over.
    skipped: Vec<String>,
}

pub fn manage_shot_notes(action: ManageNotes) -> Outcome {
    let (shot_id, given) = match &action {
        ManageNotes::Update(given) => (&given.shot_id, Some(given)),
        ManageNotes::Get { shot_id } => (shot_id, None),
    };
    let mut contact = Contact::default();
    let target = Target::find(ShotId::parse(shot_id)?, &mut contact)?;
    let mut reply = match given {
        Some(given) => update(&target, given, &mut contact)?,
        None => get(&target, &contact)?,
    };
    let stored = match (&target.stored, target.number) {
        (Some(stored), _) => Some(stored.clone()),
        (None, number) => number.and_then(|number| contact.stored_as(number).ok()?),
    };
    // The note is saved, whatever else fails.
    if let Some(stored) = stored.and_then(|stored| library_read::analyse().and(library_read::get(stored.key)).ok()?) {
        (reply["library_id"], reply["brew"]) =
            (stored.library_id().into(), known(Brew::new(&stored, &Beans::default())).into());
    }
    let warnings = target.number.into_iter().flat_map(|number| Kept::read(Some(number)).warnings);
    add_any(
        &mut reply,
        "warnings",
        warnings.chain(contact.library_fault.clone()).chain(given.and_then(|given| given.ignored())),
    );
    add_any(&mut reply, "skipped", target.skipped);
    for (key, notice) in [("machine_offline", contact.notice()), ("latest", contact.latest)] {
        if let Some(notice) = notice {
            reply[key] = notice.into();
        }
    }
    success(reply)
}

impl Update {
    fn ignored(&self) -> Option<String> {
        let given = [
            ("ratio", self.ratio),
            ("extraction_yield_percent", self.extraction_yield_percent),
            ("days_off_roast", self.days_off_roast),
        ];
        let names: Vec<_> = given.into_iter().filter_map(|(name, value)| value.map(|_| name)).collect();
        (!names.is_empty()).then(|| format!("Ignored, as worked out from the rest: {}.", names.join(", ")))
    }
}

impl Target {
    fn find(id: ShotId, contact: &mut Contact) -> Result<Self> {
        let (number, key) = match id {
            ShotId::Latest => {
                let Analysed { stored: latest, skipped, .. } = shots::open(id, contact).map_err(without_latest)?;
                // None of the machine's shots is known, and this is an imported one or another machine's.
                if latest.number.is_none() {
                    return Err(without_latest(contact.or(|| library::not_in_library("from this machine"))));
                }
                let number = latest.number.filter(|_| library::keeps_notes());
                return Ok(Self { number, stored: Some(latest).filter(|stored| stored.has_file), skipped });
            }
            ShotId::Number(number) => (Some(number), None),
            ShotId::Stored(key) => (library::stored(key)?.number, Some(key)),
        };
        // The fetch stores the shot, and shows whether the number still means the one in the library.
        let fetched = number.map(|number| contact.ask(|| machine_read::shot_file(number)));
        if let Some(Ok(Some(file))) = &fetched
            && file.is_empty()
        {
            contact.catch_up_if_stored(0)?;
        }
        let stored = match key {
            Some(key) => Some(library::stored(key)?),
            None => number.map(|number| contact.stored_as(number)).transpose()?.flatten(),
        };
        let number = match (fetched, &stored) {
            (Some(Err(MachineError::ShotNotFound(_))), Some(_)) => None,
            (_, Some(stored)) => stored.number,
            (Some(Err(error)), None) if !library::keeps_notes() => return Err(error.into()),
            (_, None) => number,
        };
        Ok(Self { number: number.filter(|_| library::keeps_notes()), stored, skipped: Vec::new() })
    }

    fn in_library(&self, contact: &Contact) -> Result<&StoredShot> {
        self.stored.as_ref().ok_or_else(|| {
            contact.or(|| Failure::new("shot_not_found", "There is no such shot.", "search_shots shows the ids."))
        })
    }
}

/// A guess could rate the wrong shot.
fn without_latest(mut failure: Failure) -> Failure {
    if let Failure::Problem(problem) = &mut failure {
        problem.suggestion +=
            " Nothing was saved: with the shot's number, a note is kept even while the machine is off.";
    }
    failure
}

fn get(target: &Target, contact: &Contact) -> Result<Value> {
    let Some(shot) = target.number else {
        let stored = target.in_library(contact)?;
        return Ok(json!({"shot_id": stored.id(), "notes": whole(&stored.notes), "source": "local"}));
    };
    let on_machine = machine_read::notes(shot);
    let kept = Kept::read(Some(shot));
    let local = kept.on(shot, target.stored.as_ref().map(|stored| stored.raw_start));
    let in_library = target.stored.as_ref().and_then(|stored| whole(&stored.notes));
    let known = in_library.or_else(|| Some(whole(&local?.notes).unwrap_or(json!({}))));
    let mut reply = match (on_machine, known) {
        (Ok(note), _) => json!({"shot_id": shot.to_string(), "notes": whole(&note), "source": "device"}),
        (
            Err(MachineError::Unreachable(why) | MachineError::Timeout(why) | MachineError::Interrupted(why))
            | Err(MachineError::ShotNotFound(why)),
            known,
        ) if known.is_some() || target.stored.is_some() => {
            json!({"shot_id": shot.to_string(), "notes": known, "source": "local", "device_error": why})
        }
        (Err(error), _) => return Err(error.into()),
    };
    if let Some(local) = local {
        if local.waiting {
            reply["waiting"] = true.into();
        }
        add_any(&mut reply, "not_sent", local.withheld.clone());
    }
    Ok(reply)
}

/// With every key that the machine has.
fn whole(notes: &ShotNotes) -> Option<Value> {
    notes.document.as_deref().map(parsed)
}

fn update(target: &Target, given: &Update, contact: &mut Contact) -> Result<Value> {
    let edit = NotesEdit {
        rating: given.rating,
        text: given.notes.clone(),
        balance: given.balance_taste,
        grind: given.grind_setting.clone(),
        dose_in_g: given.dose_in,
        dose_out_g: given.dose_out,
    };
    let (extras, bag) = extras(given, target)?;
    let has_edit = extras.is_empty() || edit != NotesEdit::default();
    let key = if extras.is_empty() && target.number.is_some() { None } else { Some(target.in_library(contact)?.key) };
    let send = given.sync_to_device.unwrap_or(true);
    let outcome = match (target.number, key) {
        _ if !has_edit => None,
        (Some(number), _) => Some(notes_write::update(number, &edit, send)?),
        (None, Some(key)) => notes_write::update_elsewhere(key, &edit, send)?,
        (None, None) => None,
    };
    let library_edit = Some(&edit).filter(|_| has_edit && outcome.is_none());
    let own_id = target.stored.as_ref().map(StoredShot::id);
    let mut reply = match outcome {
        Some(outcome) => noted(outcome, send),
        None => json!({
            "message": "Saved in the library on this computer.",
            "rating": {"rating": edit.rating, "notes": edit.text},
            "sync_status": {"device_synced": false, "local_saved": true, "waiting": false, "device_error": null},
        }),
    };
    if target.number.is_none() || !has_edit {
        reply["shot_id"] = own_id.into();
    }
    if let Some(key) = key {
        library_write::annotate(key, library_edit, &extras)?;
        // Naming the coffee of the newest shot says what is in the grinder.
        if let Some(bag) = bag
            && contact.catch_up(library::to_fetch_for_a_list(1)).is_ok()
            && newest_coffee(contact)? == Some(key)
        {
            library_write::choose_bag(&bag)?;
            reply["current_bag"] = json!(beans::current_bag(&Beans::default())?);
        }
    }
    Ok(reply)
}

fn newest_coffee(contact: &Contact) -> Result<Option<i64>> {
    library_read::analyse()?;
    Ok(library_read::newest(&library::own_or_all(library::coffee_filter(), contact)?, 1)?.pop().map(|shot| shot.key))
}

/// What no machine keeps, and the bag if one was named.
fn extras(given: &Update, target: &Target) -> Result<(Vec<Figure>, Option<Bag>)> {
    let within = |name: &str, Clearable(value), least: f64, most: f64| match value {
        0.0 => Ok(Figure::absent(name, "cleared")),
        _ if (least..=most).contains(&value) => Ok(Figure::new(name, value)),
        _ => Err(Failure::invalid_input(
            format!("{name} must be {least} to {most}, not {value}."),
            "Correct it; 0 clears it.",
        )),
    };
    let mut extras = Vec::from_iter(given.tds.map(|tds| within(TDS, tds, 0.1, 30.0)).transpose()?);
    if let Some(Taste { acidity, sweetness, bitterness, astringency, body, aroma, finish, overall }) = given.taste {
        for (axis, score) in
            TASTE_AXES.into_iter().zip([acidity, sweetness, bitterness, astringency, body, aroma, finish, overall])
        {
            extras.extend(score.map(|score| within(axis, score, 1.0, 5.0)).transpose()?);
        }
    }
    let own = target.stored.as_ref().and_then(|stored| stored.coffee.clone());
    let name = match (given.coffee.clone(), given.bag) {
        (Some(name), _) => name,
        (None, None) => return Ok((extras, None)),
        (None, Some(_)) => {
            own.ok_or_else(|| Failure::invalid_input("This shot has no coffee yet.", "Give coffee with bag."))?
        }
    };
    let coffee = beans::find(&name)?;
    let number = beans::chosen_bag(given.bag, &coffee)?.unwrap_or(0);
    extras.extend([Figure::new("coffee", coffee.id()), Figure::new(BAG, f64::from(number))]);
    Ok((extras, Some(Bag { coffee: coffee.id().into(), number })))
}

fn noted(NotesOutcome { kept, undelivered }: NotesOutcome, send: bool) -> Value {
    let message = match (&undelivered, send) {
        (Some(_), _) => {
            "Saved on this computer. It is waiting for the machine and will be sent when that next answers."
        }
        (None, true) => "Saved on the machine and on this computer.",
        (None, false) => "Saved on this computer only.",
    };
    json!({
        "message": message,
        "shot_id": format!("{:06}", kept.shot),
        "api_id": kept.shot.to_string(),
        "rating": kept.entry(),
        "sync_status": {
            "device_synced": send && undelivered.is_none(),
            "local_saved": true,
            "waiting": kept.waiting,
            "device_error": undelivered,
        },
    })
}
