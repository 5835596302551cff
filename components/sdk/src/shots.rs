//! Look-ups in a shot and its report.

use crate::Named;
use crate::contract::figures::{Channel, Group};
use crate::contract::profiles::Firmware;
use crate::contract::shots::{Report, Shot};

impl Shot {
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        Channel::find(&self.channels, name)
    }

    /// Of the machine that logged it, as far as its format tells.
    pub fn firmware(&self) -> Firmware {
        match self.details.text("format") {
            Some("gaggiuino") => Firmware::Gaggiuino,
            Some("decent") => Firmware::Decent,
            _ => Firmware::Gaggimate,
        }
    }

    /// Whether its log only names the profile, where others hold all of it.
    pub fn lacks_its_profile(&self) -> bool {
        self.firmware() == Firmware::Gaggimate
    }
}

impl Report {
    pub fn group(&self, name: &str) -> Option<&Group> {
        Group::find(&self.groups, name)
    }
}
