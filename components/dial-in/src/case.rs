//! A shot to advise on, with all that came before it.

use crate::goal::Goal;
use crate::grinder::Grinder;
use crate::shot::Shot;
use crate::{AdviceError, StatedGoal};

pub struct Case<'a> {
    shots: &'a [Shot<'a>],
    pub last: &'a Shot<'a>,
    pub goal: Goal,
}

impl<'a> Case<'a> {
    pub fn new(shots: &'a [Shot<'a>], goal: &StatedGoal) -> Result<Self, AdviceError> {
        let none = || {
            AdviceError::NoShot(
                "There is no coffee shot to go by; flushes and water do not count. Pull one first.".into(),
            )
        };
        let last = shots.last().ok_or_else(none)?;
        Ok(Self { shots, last, goal: Goal::new(goal, shots, last)? })
    }

    /// The shots of this coffee and profile, newest first.
    pub fn recent(&self) -> impl Iterator<Item = &'a Shot<'a>> {
        self.shots.iter().rev().filter(|shot| shot.same_recipe(self.last))
    }

    pub fn grinder(&self) -> Option<Grinder> {
        let yield_g = self.goal.yield_g.or_else(|| self.recent().find(|shot| shot.doubt(None).is_none())?.yield_g)?;
        Grinder::learn(self.shots, &self.goal, yield_g)
    }
}
