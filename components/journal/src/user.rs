//! The three documents about the person: setup, grind map and brewing insights.

use demitasse_notebook::contract::{user_read, user_write};
use demitasse_notebook::markdown::{self, Document, Table};
use demitasse_sdk::tool::{Arguments, Failure, Outcome};
use serde_json::{Value, json};

use crate::file::File;
use crate::{Result, given, reply};

pub struct Page {
    pub uri: &'static str,
    pub file: &'static str,
    /// What a reader is told while there is no file.
    pub advice: &'static str,
    actions: &'static [&'static str],
    outline: fn() -> String,
}

pub const SETUP: Page = Page {
    uri: "gaggimate://user/setup",
    file: "user-setup.md",
    advice: "There is no setup yet. Ask the person for their machine, grinder (and which way is finer), basket, \
        scale, puck preparation and favourite drinks, then save them with manage_user_setup write.",
    actions: &["read", "write", "history", "restore"],
    outline: String::new,
};

pub const GRIND_MAP: Page = Page {
    uri: "gaggimate://user/grind-map",
    file: "grind-map.md",
    advice: "There is no grind map yet. manage_grind_map add_entry starts it, with the first 4 or 5 star shot.",
    actions: &["read", "add_entry", "write", "init", "history", "restore"],
    outline: || format!("# Grind Map\n\n## {SETTINGS}\n\n{}\n", empty_grind_table()),
};

pub const INSIGHTS: Page = Page {
    uri: "gaggimate://user/brewing-insights",
    file: "brewing-insights.md",
    advice: "There are no insights yet. manage_brewing_insights init writes an outline, and write fills it.",
    actions: &["read", "write", "init", "history", "restore"],
    outline: || "# Brewing Insights\n\n## By Origin & Process\n\n## By Profile Style\n\n## General Patterns\n".into(),
};

const SETTINGS: &str = "Successful Settings";
/// The argument for each column is its name in snake case.
const GRIND_COLUMNS: [&str; 11] =
    ["Coffee", "Roast", "Process", "Origin", "Days Off Roast", "Grind", "Profile", "Ratio", "Temp", "Rating", "Date"];

impl Page {
    pub fn manage(&self, arguments: &Arguments) -> Outcome {
        let action = arguments.choice("action", self.actions)?.unwrap_or("read");
        let file = File { reader: &user_read::open(), name: self.file };
        let writer = || user_write::open().map_err(|error| error.about("The user folder"));
        let saved = |path: String, message: &str| json!({"path": path, "message": message});
        let outcome = match action {
            "read" => self.read(&file, arguments)?,
            "history" => file.history()?,
            "restore" => file.restore(&writer()?, arguments)?,
            "write" => {
                let content = arguments.required("content", given)?;
                saved(file.rewrite(&writer()?, &content)?, "Saved.")
            }
            "init" => {
                let writer = writer()?;
                if file.text()?.is_some() {
                    let message = format!("{} already exists.", self.file);
                    return Err(Failure::new("already_exists", message, "Read it, and use write to change it."));
                }
                saved(file.write(&writer, &(self.outline)())?, "Wrote an empty outline.")
            }
            _ => {
                let writer = writer()?;
                let row = grind_row(arguments, writer.today())?;
                let text = file.text()?.filter(|text| !text.trim().is_empty()).unwrap_or_else(self.outline);
                saved(file.write(&writer, &with_grind_row(&text, &row))?, "Added the entry.")
            }
        };
        reply(action, [outcome, json!({"resource_uri": self.uri})])
    }

    fn read(&self, file: &File, arguments: &Arguments) -> Result<Value> {
        if let Some(content) = file.show_version(arguments)? {
            return Ok(json!({"content": content}));
        }
        let mut missing = json!({"content": null, "message": self.advice});
        if self.file == SETUP.file {
            missing["example_available"] = file.reader.read("user-setup.example.md").is_ok().into();
        }
        Ok(missing)
    }
}

fn grind_row(arguments: &Arguments, today: String) -> Result<Vec<(&'static str, String)>> {
    let mut row = Vec::new();
    for column in GRIND_COLUMNS {
        row.extend(given(arguments, &column.to_lowercase().replace(' ', "_"))?.map(|value| (column, value)));
    }
    if row.is_empty() {
        return Err(Failure::invalid_input("The entry is empty.", "Call again with at least coffee and grind."));
    }
    for (column, default) in [("Days Off Roast", "—".to_owned()), ("Date", today)] {
        if row.iter().all(|(filled, _)| *filled != column) {
            row.push((column, default));
        }
    }
    Ok(row)
}

fn empty_grind_table() -> String {
    markdown::empty_table(&GRIND_COLUMNS)
}

fn with_grind_row(text: &str, row: &[(&str, String)]) -> String {
    let document = Document::parse(text);
    let section = document.section(SETTINGS);
    let has = |table: &Table, name| table.column(name, &GRIND_COLUMNS).is_some();
    // A table of grinders may have a column that starts with `Grind`, but has none for the coffee.
    let is_grind_table = |table: &Table| has(table, "Grind") && has(table, "Coffee");
    let in_section = section.clone().and_then(|section| document.tables(section).find(|table| has(table, "Grind")));
    if let Some(table) = in_section.or_else(|| document.tables(document.everything()).find(is_grind_table)) {
        let values: Vec<_> = row.iter().map(|(column, value)| (*column, value.as_str())).collect();
        return document.with_row(&table, &values);
    }
    let with_table = match section {
        Some(section) => document.with_block_in(section, &empty_grind_table(), None),
        None => document.with_section(&format!("## {SETTINGS}\n\n{}", empty_grind_table()), None),
    };
    with_grind_row(&with_table, row)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(text: &str) -> String {
        with_grind_row(text, &[("Coffee", "A|B\nC".into()), ("Grind", "12".into()), ("Temp", "93".into())])
    }

    #[test]
    fn a_row_follows_the_columns_that_the_person_chose() {
        let text =
            "| Grinder | Burr |\n|-|-|\n| Mine | 64 |\n\nGrind | Temperature | coffee\n--|--|--\n9 | 90 | Old\n\nEnd";
        assert_eq!(added(text), text.replace("Old\n", "Old\n| 12 | 93 | A\\|B C |\n"));
    }

    #[test]
    fn a_setting_is_not_put_under_the_grinder() {
        assert!(added("| Coffee | Grinder | Grind setting | Temp |\n|-|-|-|-|\n").ends_with(" C |  | 12 | 93 |\n"));
    }

    #[test]
    fn a_value_whose_column_was_removed_is_kept() {
        assert!(added("| Coffee | Grind |\n|-|-|\n").ends_with("| A\\|B C | 12 (Temp: 93) |\n"));
    }

    #[test]
    fn a_map_without_a_table_gets_one() {
        for text in
            ["My notes", "## Successful Settings\nNone yet.\n\n## Other\n", "```\n| Coffee | Grind |\n|-|-|\n```\n"]
        {
            let result = added(text);
            assert!(result.contains("|------|\n| A\\|B C |  |  |  |  | 12 |  |  | 93 |  |  |\n"), "{result}");
            assert!(text.lines().all(|line| result.contains(line)));
        }
    }
}
