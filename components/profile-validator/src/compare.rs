//! The differences between two profiles, setting by setting.

use serde_json::Value;

use crate::Difference;
use crate::model::{HOLD, quoted, rounded};

/// One value as the firmware would store it.
pub struct Setting {
    pub field: String,
    /// Its name for a person, by which it is matched with its counterpart.
    pub label: String,
    pub value: Value,
    pub unit: &'static str,
}

impl Setting {
    fn same_value(&self, other: &Self) -> bool {
        match (self.value.as_f64(), other.value.as_f64()) {
            // The firmware keeps 32-bit floats, and prints about six of their digits.
            (Some(a), Some(b)) => (a - b).abs() <= 1e-5 * a.abs().max(1.0),
            _ => self.value == other.value,
        }
    }

    fn shown(&self) -> String {
        match self.value.as_f64() {
            Some(number) if number == HOLD => "hold".into(),
            Some(number) => format!("{} {}", rounded(number), self.unit).trim_end().to_owned(),
            None => quoted(&self.value),
        }
    }
}

struct PhaseSettings {
    title: String,
    settings: Vec<Setting>,
}

#[derive(Default)]
pub struct Settings {
    profile: Vec<Setting>,
    phases: Vec<PhaseSettings>,
}

impl Settings {
    pub fn begin_phase(&mut self, title: &str) {
        self.phases.push(PhaseSettings { title: title.to_owned(), settings: Vec::new() });
    }

    pub fn add(&mut self, phase: Option<usize>, setting: Setting) {
        phase.map_or(&mut self.profile, |index| &mut self.phases[index].settings).push(setting);
    }
}

pub fn differences(before: &Settings, after: &Settings) -> Vec<Difference> {
    let mut differences = describe("Profile", &before.profile, &after.profile);
    for pair in align(&before.phases, &after.phases) {
        let whole = |phases: &[PhaseSettings], index: usize, verb: &str| Difference {
            field: format!("phases[{index}]"),
            message: format!("{} {verb}: {}", phases[index].title, outline(&phases[index].settings)),
        };
        match pair {
            (Some(old), Some(new)) => {
                let (old, new) = (&before.phases[old], &after.phases[new]);
                differences.extend(describe(&new.title, &old.settings, &new.settings));
            }
            (Some(old), None) => differences.push(whole(&before.phases, old, "removed")),
            (None, new) => differences.extend(new.map(|new| whole(&after.phases, new, "added"))),
        }
    }
    differences
}

/// The quantities that a phase sets, so that whoever approves a new one sees what it does.
fn outline(settings: &[Setting]) -> String {
    let quantities = settings.iter().filter(|setting| !setting.unit.is_empty() && setting.value != 0.0);
    quantities.map(|setting| format!("{} {}", setting.label, setting.shown())).collect::<Vec<_>>().join(", ")
}

type Pair<T> = (Option<T>, Option<T>);

fn changed<'a>(before: &'a [Setting], after: &'a [Setting]) -> Vec<Pair<&'a Setting>> {
    let mut unmatched: Vec<_> = before.iter().collect();
    let mut pairs = Vec::new();
    for new in after {
        let old = unmatched.iter().position(|old| old.label == new.label).map(|index| unmatched.remove(index));
        if !old.is_some_and(|old| old.same_value(new)) {
            pairs.push((old, Some(new)));
        }
    }
    pairs.extend(unmatched.into_iter().map(|old| (Some(old), None)));
    pairs
}

fn describe(owner: &str, before: &[Setting], after: &[Setting]) -> Vec<Difference> {
    let shown = |setting: Option<&Setting>| setting.map_or_else(|| "none".into(), Setting::shown);
    let difference = |(old, new): Pair<&Setting>| {
        let Setting { field, label, .. } = new.or(old)?;
        let message = format!("{owner}: {label} {} → {}", shown(old), shown(new));
        Some(Difference { field: field.clone(), message })
    };
    changed(before, after).into_iter().filter_map(difference).collect()
}

/// Pairs phases for the fewest changes, so that one inserted phase does not shift all after it.
fn align(before: &[PhaseSettings], after: &[PhaseSettings]) -> Vec<Pair<usize>> {
    /// Adding or removing a phase counts as this many changed settings.
    const WHOLE_PHASE: usize = 4;
    // For each two places: the cost of the rest, and how far the best step moves in each list.
    let mut best = vec![vec![(0, 0, 0); after.len() + 1]; before.len() + 1];
    for old in (0..=before.len()).rev() {
        for new in (0..=after.len()).rev() {
            let (a, b) = (before.get(old), after.get(new));
            let steps = [
                a.zip(b).map(|(a, b)| (changed(&a.settings, &b.settings).len() + best[old + 1][new + 1].0, 1, 1)),
                a.map(|_| (WHOLE_PHASE + best[old + 1][new].0, 1, 0)),
                b.map(|_| (WHOLE_PHASE + best[old][new + 1].0, 0, 1)),
            ];
            best[old][new] = steps.into_iter().flatten().min_by_key(|step| step.0).unwrap_or_default();
        }
    }
    let (mut old, mut new, mut pairs) = (0, 0, Vec::new());
    while old < before.len() || new < after.len() {
        let (_, old_step, new_step) = best[old][new];
        pairs.push(((old_step == 1).then_some(old), (new_step == 1).then_some(new)));
        (old, new) = (old + old_step, new + new_step);
    }
    pairs
}
