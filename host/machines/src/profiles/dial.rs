//! What a person has dialled on the machine's display and not saved. Any save or selection resets it.

use std::fmt;

use crate::device::outline::quoted;
use crate::device::{Device, Status, StoredProfile, Targets, hundredths};

/// The display moves in whole units, and the machine's numbers have 32 bits.
const SAME_WITHIN: f64 = 0.05;

pub struct Dial {
    /// The selected profile, as it is stored.
    pub profile: StoredProfile,
    /// Those that differ from the profile's.
    targets: Targets,
}

impl Dial {
    pub fn find(device: &dyn Device, profiles: &[StoredProfile], status: &Status) -> Option<Self> {
        let profile = selected(profiles, status)?;
        let targets = status.targets.unlike(device.targets_of(&profile.document))?;
        Some(Self { profile: profile.clone(), targets })
    }

    /// A warning for a write, if the selected profile's temperature can be dialled and the status does not tell it.
    pub fn unseen(device: &dyn Device, profiles: &[StoredProfile], status: &Status) -> Option<&'static str> {
        let stored = device.targets_of(&selected(profiles, status)?.document);
        (stored.temperature_c.is_some() && status.targets.temperature_c.is_none() && !status.shot_running).then_some(
            "Outside brew mode the machine does not tell a temperature that was dialled on its display. If one was \
             dialled and not saved, this write resets it.",
        )
    }

    pub fn applied_to(&self, device: &dyn Device, profile: &StoredProfile) -> StoredProfile {
        let document = device.dialled(&profile.document, self.targets);
        StoredProfile::new(profile.id.clone(), profile.label.clone(), profile.selected, document)
    }

    /// What a write does to it, if it leaves the profile with the targets `after`.
    pub fn reset_to(&self, after: Targets) -> Option<String> {
        let (lost, instead) = self.targets.unlike(after).zip(after.unlike(self.targets))?;
        let label = quoted(&self.profile.label);
        Some(format!("The display had {lost} dialled for {label}, and not saved. This write resets that to {instead}."))
    }

    /// For a write that failed.
    pub fn at_risk(&self) -> String {
        format!("Check the display: it had {} dialled, which may have been reset.", self.targets)
    }
}

fn selected<'a>(profiles: &'a [StoredProfile], status: &Status) -> Option<&'a StoredProfile> {
    profiles.iter().find(|profile| Some(&profile.id) == status.selected_profile.as_ref())
}

impl Targets {
    /// Those that `other` has too, with another value.
    fn unlike(self, other: Self) -> Option<Self> {
        let own = |own: Option<f64>, other: Option<f64>| {
            Some(hundredths(own?)).filter(|own| other.is_some_and(|other| (own - other).abs() > SAME_WITHIN))
        };
        let unlike = Self {
            temperature_c: own(self.temperature_c, other.temperature_c),
            weight_g: own(self.weight_g, other.weight_g),
            duration_s: own(self.duration_s, other.duration_s),
        };
        (unlike != Self::default()).then_some(unlike)
    }
}

impl fmt::Display for Targets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let amounts = [(self.temperature_c, "°C"), (self.weight_g, "g"), (self.duration_s, "s")];
        let amounts: Vec<_> =
            amounts.iter().filter_map(|(amount, unit)| Some(format!("{} {unit}", (*amount)?))).collect();
        formatter.write_str(&amounts.join(" and "))
    }
}
