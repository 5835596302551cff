//! A first recipe: rules of thumb, overruled by the roaster and by what this person has liked.

use crate::goal::bounded;
use crate::reply::tenths;
use crate::shot::{Shot, key};
use crate::templates::{self, TEMPLATE_DOSE_G, Template};
use crate::{Advice, AdviceError, Basis, BeanFacts, Change, Confidence, Evidence, NewCoffee, Recipe};

const FRESH_UNTIL_DAYS: f64 = 7.0;
const STALE_FROM_DAYS: f64 = 45.0;

/// What is known of a coffee, from free text.
struct Bean {
    /// 1 (light) to 5 (dark).
    roast: Option<u8>,
    /// Dried or fermented in the fruit.
    natural: Option<bool>,
    origin: String,
}

impl Bean {
    fn of(beans: &BeanFacts) -> Self {
        let (roast, process) = (key(beans.roast_level.as_deref()), key(beans.process.as_deref()));
        let says = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
        let light = says(&roast, &["light", "filter", "nordic", "blond", "cinnamon"]);
        let dark = says(&roast, &["dark", "french", "italian", "vienna", "full city"]);
        let medium = says(&roast, &["med", "omni", "city"]);
        let washed = says(&process, &["wash", "wet"]);
        // Every washed coffee is fermented and dried too, and bags often say how.
        let natural =
            says(&process, &["natural", "unwashed", "honey", "anaerob", "co-ferment", "coferment", "carbonic"])
                || !washed && says(&process, &["dry", "ferment"]);
        Self {
            roast: match (light, medium, dark) {
                (true, false, false) => Some(1),
                (true, true, false) => Some(2),
                (false, true, true) => Some(4),
                (false, false, true) => Some(5),
                (false, false, false) => None,
                _ => Some(3),
            },
            natural: (natural || washed).then_some(natural),
            origin: key(beans.origin.as_deref()),
        }
    }

    /// `None` unless the roasts are within a level of each other and the processes do not clash.
    fn likeness(&self, other: &Self) -> Option<u8> {
        let roast = 1_u8.checked_sub(self.roast?.abs_diff(other.roast?))?;
        let process = self.natural.zip(other.natural).map(|(own, other)| own == other);
        let origin = !self.origin.is_empty() && self.origin == other.origin;
        (process != Some(false)).then_some(3 * roast + 2 * u8::from(process.is_some()) + u8::from(origin))
    }

    fn template(&self, coffee: &NewCoffee) -> (Template, &'static str) {
        let sets_pressure = !coffee.no_pressure_sensor;
        match (self.roast, self.natural) {
            _ if coffee.decaf => {
                (templates::GENTLE, "Decaf gives up its solubles easily, so it starts cool and gentle.")
            }
            (Some(5), _) => {
                (templates::GENTLE, "A dark roast extracts easily and turns bitter, so it starts cool and short.")
            }
            _ if coffee.with_milk => (templates::RISTRETTO, "A short shot stands up to milk."),
            (Some(4), _) if sets_pressure => {
                (templates::LEVER, "Falling pressure keeps the end of a medium-dark shot from turning harsh.")
            }
            (_, Some(true)) if sets_pressure => {
                (templates::NATURAL, "A coffee dried or fermented in its fruit does well at a lower pressure.")
            }
            (Some(1 | 2), _) => {
                (templates::BLOOM, "A light roast is hard to extract, so it starts hot and long, with a bloom.")
            }
            (Some(_), _) => (templates::CLASSIC, "A medium roast suits the classic recipe."),
            (None, _) => (templates::CLASSIC, "The roast level is not known, so this is the classic recipe."),
        }
    }
}

pub fn recipe(coffee: &NewCoffee, findings: Vec<Evidence>, shots: &[Shot]) -> Result<Advice, AdviceError> {
    let bean = Bean::of(&coffee.beans);
    let (template, reason) = bean.template(coffee);
    let name = key(coffee.beans.name.as_deref());
    let is_same = |shot: &Shot| !name.is_empty() && shot.coffee == name;
    // Among equals `max_by_key` takes the last, which is the newest.
    let precedent = shots
        .iter()
        .filter(|shot| shot.liked() && !shot.channeled())
        .filter_map(|shot| {
            Some((shot, if is_same(shot) { u8::MAX } else { bean.likeness(&Bean::of(&shot.past.beans))? }))
        })
        .filter(|(shot, _)| is_same(shot) || !(coffee.decaf || coffee.with_milk))
        .max_by_key(|(shot, likeness)| (*likeness, shot.rating == Some(5.0)))
        .map(|(shot, _)| shot);
    let own = precedent.filter(|shot| is_same(shot));

    let roaster =
        (bounded("ratio", coffee.ratio, 0.5, 20.0)?, bounded("temperature_c", coffee.temperature_c, 25.0, 100.0)?);
    let temperature = |shot: &Shot| shot.temperature_c.filter(|degrees| (25.0..=100.0).contains(degrees));
    let usual_dose = || precedent.into_iter().chain(shots.iter().rev()).find_map(|shot| shot.dose_g);
    let dose_g = tenths(bounded("dose_g", coffee.dose_g, 5.0, 30.0)?.or_else(usual_dose).unwrap_or(TEMPLATE_DOSE_G));
    let ratio = own
        .and_then(Shot::ratio)
        .or(roaster.0)
        .or(precedent.and_then(Shot::ratio))
        .unwrap_or(template.yield_g / TEMPLATE_DOSE_G);
    let temperature_c =
        own.and_then(temperature).or(roaster.1).or(precedent.and_then(temperature)).unwrap_or(template.temperature_c);
    let (yield_g, temperature_c) = ((dose_g * ratio).round(), tenths(temperature_c));
    let profile = precedent.and_then(|shot| shot.past.recipe.profile_name.as_deref());
    let time_s = precedent.and_then(|shot| shot.time_s).unwrap_or(template.time_s).round();
    let grind = precedent.and_then(|shot| shot.grind);

    let summary = format!(
        "Start with {dose_g} g in and {yield_g} g out at {temperature_c} °C on {}{}, aiming for about {time_s} s.",
        profile.unwrap_or(template.label),
        grind.map(|grind| format!(", grind {grind}")).unwrap_or_default(),
    );
    let confidence = match (own, precedent) {
        (Some(_), _) => Confidence::High,
        (_, Some(_)) => Confidence::Medium,
        _ => Confidence::Low,
    };
    let recipe = Recipe {
        profile_name: profile.map(Into::into),
        grind_setting: grind.map(Into::into),
        dose_g: Some(dose_g),
        yield_g: Some(yield_g),
        temperature_c: Some(temperature_c),
    };
    let mut advice =
        Advice { recipe, template: Some(template.name.into()), ..Advice::new(Change::Start, confidence, summary) }
            .with("ratio", (yield_g / dose_g * 100.0).round() / 100.0)
            .with("target_time_s", time_s);

    advice.evidence.extend(findings.into_iter().map(|finding| {
        let sourced = finding.source.as_ref().is_some_and(|source| !source.trim().is_empty());
        Evidence {
            basis: if sourced && finding.basis != Basis::Inferred { Basis::Reported } else { Basis::Inferred },
            ..finding
        }
    }));
    advice
        .evidence
        .push(precedent.map_or_else(|| Evidence::new(Basis::Inferred, reason), |shot| recall(shot, own.is_some())));
    if own.is_none() && roaster != (None, None) {
        advice
            .evidence
            .push(Evidence::new(Basis::Reported, "The roaster's own recipe is followed as far as it was given."));
    }
    Ok(match bounded("days_off_roast", coffee.days_off_roast, 0.0, 3650.0)? {
        Some(days @ ..FRESH_UNTIL_DAYS) => advice.with("grind_offset_steps", -1.0).inferring(format!(
            "At {days:.0} days it is still gassy: start a step coarser than usual, and expect the times to drift."
        )),
        Some(days @ STALE_FROM_DAYS..) => advice.with("grind_offset_steps", 1.0).inferring(format!(
            "At {days:.0} days it has lost its gas and will run fast: start a step finer than usual."
        )),
        _ => advice,
    })
}

fn recall(shot: &Shot, same_coffee: bool) -> Evidence {
    let which = match &shot.past.beans.name {
        _ if same_coffee => "this coffee".into(),
        Some(name) => format!("a similar coffee, {name},"),
        None => "a similar coffee".into(),
    };
    shot.evidence(
        Basis::Reported,
        format!("You rated {which} {}/5, so the recipe starts from that shot.", shot.rating.unwrap_or_default()),
    )
}
