//! Look-ups in a shot and its report.

use crate::contract::figures::{Channel, Group};
use crate::contract::shots::{Report, Shot};

impl Shot {
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        Channel::find(&self.channels, name)
    }
}

impl Report {
    pub fn group(&self, name: &str) -> Option<&Group> {
        Group::find(&self.groups, name)
    }
}
