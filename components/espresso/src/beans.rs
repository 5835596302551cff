//! The journal's coffees, by the names that shots have for them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use demitasse_notebook::{Care, Coffee, Shelf, dates, pick};
use demitasse_sdk::tool::Failure;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::bindings::library_read;
use crate::reply::Result;

/// Reads each file once, and only when it is needed.
#[derive(Default)]
pub struct Beans {
    named: RefCell<BTreeMap<String, Option<Rc<Coffee>>>>,
    all: OnceCell<Vec<Coffee>>,
}

impl Beans {
    /// A name that was typed on the machine may be any words of the coffee's, or of none.
    pub fn get(&self, name: &str) -> Option<Rc<Coffee>> {
        if let Some(known) = self.named.borrow().get(name) {
            return known.clone();
        }
        let by_file = self.all.get().is_none().then(|| Shelf::open().coffee(&format!("{name}.md")).ok()).flatten();
        let found = by_file.or_else(|| pick(self.all(), name, Care::Replacing).ok()?.cloned()).map(Rc::new);
        self.named.borrow_mut().insert(name.into(), found.clone());
        found
    }

    fn all(&self) -> &[Coffee] {
        self.all.get_or_init(|| Shelf::open().all().unwrap_or_default())
    }

    /// The journal's name for a coffee, if it has it.
    pub fn id(&self, name: &str) -> String {
        self.get(name).map_or_else(|| name.into(), |coffee| coffee.id().into())
    }

    /// Every name under which the library has shots of the coffee that `asked` means.
    pub fn names_in_library(&self, asked: &str) -> Result<Vec<String>> {
        let mut names = library_read::coffees()?;
        let typed = asked.trim().to_lowercase();
        let is_own_name = |name: &String| name.to_lowercase() == typed && self.get(name).is_none();
        if names.iter().any(is_own_name) {
            names.retain(is_own_name);
        } else if let Some(coffee) = pick(self.all(), asked, Care::Reading)? {
            names.retain(|name| self.id(name) == coffee.id());
        } else {
            names.retain(|name| name.to_lowercase().contains(&typed));
            if names.is_empty() {
                return Err(Shelf::open().missing(asked));
            }
        }
        Ok(names)
    }
}

pub fn find(name: &str) -> Result<Coffee> {
    let shelf = Shelf::open();
    shelf.coffee(&shelf.find(name, Care::Reading)?)
}

/// The `bag` argument, if the coffee has such a bag.
pub fn chosen_bag(bag: Option<i64>, coffee: &Coffee) -> Result<Option<u32>> {
    match bag {
        Some(bag) if !(1..=coffee.bags.len() as i64).contains(&bag) => Err(Failure::invalid_input(
            format!("'{}' has no bag {bag}: its last is bag {}.", coffee.id(), coffee.bags.len()),
            "Add the bag with manage_coffee add_bag.",
        )),
        bag => Ok(bag.map(|bag| bag as u32)),
    }
}

pub fn today() -> Date {
    library_read::today().parse().unwrap_or_default()
}

/// The last bag that had been opened by that day.
pub fn bag_on(coffee: &Coffee, day: Date) -> u32 {
    let was_open = |bag: &demitasse_notebook::Bag| {
        let since = bag.opened.as_ref().or(bag.roast_date.as_ref());
        since.and_then(|since| dates::parse(since, today()).ok()).is_some_and(|since| since <= day)
    };
    coffee.bags[1..].iter().rposition(was_open).map_or(1, |later| later as u32 + 2)
}

pub fn days_off_roast(coffee: &Coffee, bag: u32, day: Date) -> Option<i32> {
    let written = coffee.bags.get((bag as usize).checked_sub(1)?)?.roast_date.as_ref()?;
    Some(day.since(dates::parse(written, day).ok()?).ok()?.get_days()).filter(|days| *days >= 0)
}

#[derive(Serialize, JsonSchema)]
pub struct CurrentBag {
    pub coffee: String,
    pub bag: Option<u32>,
}

/// A bag numbered 0 follows the journal: it is whichever was opened last.
pub fn current_bag(beans: &Beans) -> Result<Option<CurrentBag>> {
    Ok(library_read::current_bag()?.map(|bag| {
        let opened_last = || Some(bag_on(&*beans.get(&bag.coffee)?, today()));
        CurrentBag { bag: Some(bag.number).filter(|number| *number > 0).or_else(opened_last), coffee: bag.coffee }
    }))
}
