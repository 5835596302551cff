//! The `gaggimate://` resources.

use demitasse_notebook::Shelf;
use demitasse_notebook::contract::user_read;
use demitasse_notebook::names::{fold, stem};
use demitasse_sdk::tool::Failure;
use percent_encoding::percent_decode_str;

use crate::exports::demitasse::coffee::resources::{Content, Guest, Offer, ResourceError};
use crate::file::File;
use crate::knowledge::Guides;
use crate::reply::{COFFEES, Result, uri};
use crate::user::{GRIND_MAP, INSIGHTS, SETUP};

const KNOWLEDGE: &str = "gaggimate://knowledge";
const COFFEE: &str = "gaggimate://coffees/{filename}";
const GUIDE: &str = "gaggimate://knowledge/{filename}";
const GUIDE_IN_FOLDER: &str = "gaggimate://knowledge/{subdir}/{filename}";

fn media_type(uri: &str) -> String {
    if [KNOWLEDGE, COFFEES].contains(&uri) { "text/plain" } else { "text/markdown" }.to_owned()
}

pub struct Resources;

impl Guest for Resources {
    fn offers() -> Vec<Offer> {
        let offers = [
            (KNOWLEDGE, "knowledge_index", "Every guide, with its URI"),
            (GUIDE, "knowledge_file", "A guide, such as PRESSURE_GUIDE"),
            (GUIDE_IN_FOLDER, "knowledge_subdir_file", "A guide under profiles, diagnostics, research or roasting"),
            (COFFEES, "coffees_index", "Every coffee in the journal, with its URI"),
            (COFFEE, "coffee_file", "One coffee's bean profile and brewing journal"),
            (SETUP.uri, "user_setup", "The person's equipment and preferences"),
            (GRIND_MAP.uri, "user_grind_map", "Settings that gave good shots"),
            (INSIGHTS.uri, "user_brewing_insights", "Patterns seen across coffees"),
        ];
        let offer = |(uri, name, description): (&str, &str, &str)| Offer {
            uri: uri.into(),
            name: name.into(),
            description: description.into(),
            media_type: media_type(uri),
        };
        offers.map(offer).into()
    }

    fn read(uri: String) -> std::result::Result<Content, ResourceError> {
        let uri = percent_decode_str(uri.trim_end_matches('/')).decode_utf8_lossy();
        text_at(&uri).map(|text| Content { media_type: media_type(&uri), text }).map_err(|failure| match failure {
            Failure::Problem(problem) if problem.code.ends_with("not_found") => {
                ResourceError::NotFound(problem.message)
            }
            Failure::Problem(problem) => {
                ResourceError::Unreadable(format!("{} {}", problem.message, problem.suggestion))
            }
            Failure::Plain(message) => ResourceError::Unreadable(message),
        })
    }

    fn complete(template: String, parameter: String, typed: String, chosen: Vec<(String, String)>) -> Vec<String> {
        let files = match template.as_str() {
            COFFEE => Shelf::open().files(),
            _ => Guides::open().map(|guides| guides.files),
        };
        let files = files.unwrap_or_default();
        let chosen_folder = chosen.iter().find(|(name, value)| name == "subdir" && !value.is_empty());
        let values = files.iter().map(|file| stem(file)).filter_map(|name| {
            match (template.as_str(), parameter.as_str(), name.split_once('/')) {
                (COFFEE | GUIDE, "filename", None) => Some(name),
                (GUIDE_IN_FOLDER, "subdir", Some((folder, _))) => Some(folder),
                (GUIDE_IN_FOLDER, "filename", Some((folder, name))) => {
                    chosen_folder.is_none_or(|(_, chosen)| chosen == folder).then_some(name)
                }
                _ => None,
            }
        });
        let typed = fold(&typed);
        let mut values: Vec<_> = values.filter(|value| fold(value).contains(&typed)).map(str::to_owned).collect();
        values.dedup();
        values.sort_by_cached_key(|value| !fold(value).starts_with(&typed));
        values
    }
}

fn text_at(uri: &str) -> Result<String> {
    if let Some(page) = [SETUP, GRIND_MAP, INSIGHTS].iter().find(|page| page.uri == uri) {
        return Ok(File { reader: &user_read::open(), name: page.file }.show()?.unwrap_or_else(|| page.advice.into()));
    }
    let inside = |folder: &str| uri.strip_prefix(folder)?.strip_prefix('/');
    if uri == KNOWLEDGE {
        Ok(index("Knowledge", KNOWLEDGE, &Guides::open()?.files))
    } else if uri == COFFEES {
        Ok(index("Coffees", COFFEES, &Shelf::open().files()?))
    } else if let Some(name) = inside(KNOWLEDGE) {
        let guides = Guides::open()?;
        guides.text(guides.find(name)?)
    } else if let Some(name) = inside(COFFEES) {
        coffee(&Shelf::open(), name)
    } else {
        let known: Vec<_> = Resources::offers().into_iter().map(|offer| offer.uri).collect();
        Err(Failure::new("not_found", format!("There is no resource {uri:.200}. There are: {}.", known.join(", ")), ""))
    }
}

/// A URI names a file exactly; a part of a name will not do.
fn coffee(shelf: &Shelf, name: &str) -> Result<String> {
    let (files, folded) = (shelf.files()?, fold(stem(name)));
    let found = files.iter().find(|file| stem(file) == stem(name));
    let found = found.or_else(|| files.iter().find(|file| fold(stem(file)) == folded));
    let text = found.map(|file| File { reader: &shelf.reader, name: file }.show()).transpose()?;
    text.flatten().ok_or_else(|| shelf.missing(name))
}

fn index(title: &str, folder: &str, files: &[String]) -> String {
    let lines: String =
        files.iter().map(|file| format!("- **{}** → {}\n", stem(file), uri(folder, stem(file)))).collect();
    format!("# {title}\n\n{}", if lines.is_empty() { "There are none yet.\n" } else { &lines })
}
