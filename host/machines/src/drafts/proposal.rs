//! What a draft would do. Both what the person reads and what the machine is sent come from this alone.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::target::Target;
use crate::device::outline::{differences, quoted};
use crate::profiles::{Plan, Step, content};
use demitasse_contract::machines::{ProfileChange, ProfileSave};

#[derive(Deserialize, Serialize)]
pub struct Proposal {
    pub target: Target,
    /// The profile's label afterwards.
    pub label: String,
    /// The profile that the change starts from, as it was on the machine.
    before: Option<Value>,
    action: Action,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outlook: Vec<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    /// `document` has passed the last check.
    Save {
        id: Option<String>,
        document: Value,
        undo: bool,
        replaces: bool,
        select: bool,
    },
    Select(String),
    Delete(String),
}

impl Proposal {
    /// `None` if the machine is that way already.
    pub fn of(target: Target, change: &ProfileChange, plan: &Plan, select: bool) -> Option<Self> {
        let id = plan.profile.id.clone();
        let action = match (change, &plan.step) {
            (ProfileChange::Save(save), Step::Save { safe, .. }) => Action::Save {
                id: save.id.clone(),
                document: safe.document.clone(),
                undo: save.undo,
                replaces: plan.replaced.is_some(),
                select,
            },
            (_, Step::Delete) => Action::Delete(id),
            (_, step) if (select || matches!(step, Step::Select)) && !plan.profile.selected => Action::Select(id),
            _ => return None,
        };
        let (label, warnings) = (plan.profile.label.clone(), plan.warnings());
        Some(Self { target, label, before: starting_point(plan), action, warnings, outlook: plan.outlook.clone() })
    }

    pub fn change(&self) -> ProfileChange {
        match &self.action {
            Action::Save { id, document, undo, .. } => ProfileChange::Save(ProfileSave {
                id: id.clone(),
                document: document.to_string(),
                based_on: None,
                undo: *undo,
            }),
            Action::Select(id) => ProfileChange::Select(id.clone()),
            Action::Delete(id) => ProfileChange::Delete(id.clone()),
        }
    }

    pub fn selects_after_saving(&self) -> bool {
        matches!(self.action, Action::Save { select: true, .. })
    }

    /// Whether a plan made now finds the profile as it was, or as an unconfirmed delivery left it.
    pub fn is_current(&self, plan: &Plan) -> bool {
        matches!(plan.step, Step::Nothing) || starting_point(plan) == self.before
    }

    /// Whether a plan made now would send just what the person saw.
    pub fn is_sent_by(&self, plan: &Plan) -> bool {
        match (&self.action, &plan.step) {
            (Action::Save { document, replaces, .. }, Step::Save { safe, .. }) => {
                safe.document == *document && plan.replaced.is_some() == *replaces
            }
            _ => plan.clamps.is_empty() && plan.profile.label == self.label,
        }
    }

    pub fn title(&self) -> String {
        let label = quoted(&self.label);
        let what = match &self.action {
            Action::Select(_) => format!("Select {label} for the next shot"),
            Action::Delete(_) => format!("Delete {label}"),
            Action::Save { replaces: true, .. } => format!("Change {label}"),
            Action::Save { .. } if self.before.is_some() => format!("Save a changed copy of your profile as {label}"),
            Action::Save { .. } => format!("Save the new profile {label}"),
        };
        if self.selects_after_saving() { format!("{what} and select it") } else { what }
    }

    /// For a save, the differences; otherwise what the profile does.
    pub fn changes(&self) -> Vec<String> {
        let outline = self.target.kind.outline;
        let before = self.before.as_ref().map(outline).unwrap_or_default();
        let lines = match &self.action {
            Action::Save { document, .. } => differences(&before, &outline(document)),
            _ => differences(&[], &before),
        };
        if lines.is_empty() { vec!["No setting of the shot changes".into()] } else { lines }
    }
}

fn starting_point(plan: &Plan) -> Option<Value> {
    plan.before.as_ref().map(|before| content(&before.document))
}
