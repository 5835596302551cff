//! `manage_coffee`.

use demitasse_notebook::contract::documents::Writer;
use demitasse_notebook::names::{exact_slug, free_file, stem};
use demitasse_notebook::{Bag, Care, Coffee, NewCoffee, Shelf, dates, pick, with_bag, with_entry};
use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::{Value, json};

use crate::file::File;
use crate::resources::{COFFEES, uri};
use crate::{Result, given, reply};

const ACTIONS: [&str; 9] = ["list", "read", "create", "log_entry", "add_bag", "update", "delete", "history", "restore"];
/// Each row of the bean profile, and the argument that fills it.
const PROFILE: [(&str, &str); 7] = [
    ("Origin", "origin"),
    ("Variety", "variety"),
    ("Process", "process"),
    ("Roast level", "roast_level"),
    ("Roast date", "roast_date"),
    ("Bag size", "bag_size"),
    ("Roaster notes", "roaster_notes"),
];

pub fn manage(arguments: &Arguments) -> Outcome {
    let action = arguments.required("action", |arguments, name| arguments.choice(name, &ACTIONS))?;
    let name = || arguments.required("coffee_name", given);
    let parts = match action {
        "list" => vec![list(&Shelf::open())?],
        "read" => vec![read(&Shelf::open(), &name()?, arguments)?],
        "history" => history(&Shelf::open(), given(arguments, "coffee_name")?)?,
        _ => {
            let name = name()?;
            let (shelf, writer) = Shelf::open_to_write()?;
            let edit = Edit { shelf, writer, name: &name, arguments };
            match action {
                "create" => edit.create()?,
                "log_entry" => edit.log_entry()?,
                "add_bag" => edit.add_bag()?,
                "update" => edit.update()?,
                "delete" => edit.delete()?,
                _ => edit.restore()?,
            }
        }
    };
    reply(action, parts)
}

fn list(shelf: &Shelf) -> Result<Value> {
    let files = shelf.files()?;
    let mut coffees: Vec<_> = files.iter().map(|file| stem(file)).collect();
    coffees.sort_unstable();
    Ok(json!({"coffees": coffees, "count": coffees.len(), "resource_uri": COFFEES}))
}

fn read(shelf: &Shelf, name: &str, arguments: &Arguments) -> Result<Value> {
    let file = match arguments.value("version") {
        Some(_) => find_ever(shelf, name, Care::Reading)?,
        None => shelf.find(name, Care::Reading)?,
    };
    let content = File { reader: &shelf.reader, name: &file }.show_version(arguments)?;
    Ok(json!({"coffee_name": stem(&file), "content": content}))
}

fn history(shelf: &Shelf, name: Option<String>) -> Result<Vec<Value>> {
    let Some(name) = name else {
        return Ok(vec![json!({"deleted": deleted(shelf)?.iter().map(Coffee::id).collect::<Vec<_>>()})]);
    };
    let file = find_ever(shelf, &name, Care::Reading)?;
    Ok(vec![json!({"coffee_name": stem(&file)}), File { reader: &shelf.reader, name: &file }.history()?])
}

/// The coffees whose files are gone, as they last were.
fn deleted(shelf: &Shelf) -> Result<Vec<Coffee>> {
    let (reader, present) = (&shelf.reader, shelf.files()?);
    let files = reader.names_with_versions().map_err(|error| error.about("The journal's history"))?;
    let last_text = |file: &str| reader.read_version(file, reader.versions(file).ok()?.first()?.number).ok();
    let gone = files.iter().filter(|file| present.binary_search(file).is_err());
    Ok(gone.map(|file| Coffee::parse(file, &last_text(file).unwrap_or_default())).collect())
}

/// Finds a coffee whether or not it has been deleted.
fn find_ever(shelf: &Shelf, name: &str, care: Care) -> Result<String> {
    let coffees = [shelf.all()?, deleted(shelf)?].concat();
    pick(&coffees, name, care)?.map(|coffee| coffee.file.clone()).ok_or_else(|| shelf.missing(name))
}

fn located(file: &str) -> Value {
    json!({"filename": file, "resource_uri": uri(COFFEES, stem(file))})
}

/// A call that changes the folder, which is locked meanwhile.
struct Edit<'a> {
    shelf: Shelf,
    writer: Writer,
    name: &'a str,
    arguments: &'a Arguments,
}

impl Edit<'_> {
    fn create(&self) -> Result<Vec<Value>> {
        let mut new = NewCoffee {
            roaster: self.arguments.required("roaster", given)?,
            name: self.name.to_owned(),
            fields: Vec::new(),
            freshness_note: self.given("freshness_note")?,
            approach: self.given("approach")?,
        };
        for (field, argument) in PROFILE {
            new.fields.extend(self.given(argument)?.map(|value| (field.to_owned(), value)));
        }
        let saved = self.shelf.create(&self.writer, &new)?;
        Ok(vec![located(&saved.file), json!({"path": saved.path}), self.doubt_about_roast_date()?])
    }

    fn log_entry(&self) -> Result<Vec<Value>> {
        let file = self.shelf.find(self.name, Care::Reading)?;
        let headline = self.given("entry_headline")?.unwrap_or_default();
        let body = self.given("entry_body")?.unwrap_or_default();
        Shelf::save(&self.writer, &file, &with_entry(&self.shelf.text(&file)?, &self.date()?, &headline, &body))?;
        Ok(vec![located(&file)])
    }

    fn add_bag(&self) -> Result<Vec<Value>> {
        let file = self.shelf.find(self.name, Care::Reading)?;
        let bag = Bag {
            roast_date: self.given("roast_date")?,
            size: self.given("bag_size")?,
            opened: Some(self.date()?),
            note: self.given("freshness_note")?,
        };
        let text = with_bag(&self.shelf.text(&file)?, &bag);
        Shelf::save(&self.writer, &file, &text)?;
        let number = Coffee::parse(&file, &text).bags.len();
        Ok(vec![located(&file), json!({"bag": number}), self.doubt_about_roast_date()?])
    }

    fn update(&self) -> Result<Vec<Value>> {
        let content = self.arguments.required("content", given)?;
        let file = match self.shelf.look_up(self.name, Care::Replacing)? {
            Some(file) => file,
            None => free_file(&exact_slug(stem(self.name.trim())), &self.shelf.files()?),
        };
        Ok(vec![located(&file), json!({"path": self.file(&file).rewrite(&self.writer, &content)?})])
    }

    fn delete(&self) -> Result<Vec<Value>> {
        let file = self.shelf.find(self.name, Care::Replacing)?;
        // A file that is not text could not be restored.
        self.shelf.text(&file)?;
        self.writer.delete(&file).map_err(|error| error.about(&file))?;
        Ok(vec![json!({"message": format!("Deleted {file}. The action restore brings it back.")})])
    }

    fn restore(&self) -> Result<Vec<Value>> {
        let file = find_ever(&self.shelf, self.name, Care::Replacing)?;
        Ok(vec![located(&file), self.file(&file).restore(&self.writer, self.arguments)?])
    }

    /// The date is kept as it was typed, but no bean age can be worked out from it.
    fn doubt_about_roast_date(&self) -> Result<Value> {
        let today = self.writer.today().parse().map_err(|_| Failure::Plain("The host gave no date.".into()))?;
        let doubt = self.given("roast_date")?.and_then(|typed| dates::parse(&typed, today).err());
        Ok(doubt
            .map_or(Value::Null, |doubt| json!({"warning": format!("{doubt} Until then the bean age is unknown.")})))
    }

    fn date(&self) -> Result<String> {
        Ok(self.given("entry_date")?.unwrap_or_else(|| self.writer.today()))
    }

    fn given(&self, argument: &str) -> Result<Option<String>> {
        given(self.arguments, argument)
    }

    fn file<'a>(&'a self, name: &'a str) -> File<'a> {
        File { reader: &self.shelf.reader, name }
    }
}
