//! `read_knowledge`.

use demitasse_notebook::contract::documents::Reader;
use demitasse_notebook::contract::knowledge_read;
use demitasse_notebook::names::{fold, stem};
use demitasse_sdk::tool::{Failure, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::file::plain;
use crate::reply::{self, Result, reply};
use crate::search;

pub struct Guides {
    reader: Reader,
    pub files: Vec<String>,
}

impl Guides {
    pub fn open() -> Result<Self> {
        let reader = knowledge_read::open();
        Ok(Self { files: reader.names().map_err(|error| error.about("The knowledge folder"))?, reader })
    }

    pub fn names(&self) -> Vec<&str> {
        self.files.iter().map(|file| stem(file)).collect()
    }

    pub fn text(&self, file: &str) -> Result<String> {
        Ok(plain(&self.reader.read(file).map_err(|error| error.about(file))?))
    }

    /// A guide's file, by its name with or without `.md` or its folder, in any letter case.
    pub fn find(&self, name: &str) -> Result<&str> {
        let name = stem(name.trim());
        let loose = |name: &str| fold(name).replace([' ', '-'], "_");
        let (whole, ending) = (loose(name), format!("/{}", loose(name)));
        let files = || self.files.iter();
        let found = files()
            .find(|file| stem(file) == name)
            .or_else(|| files().find(|file| loose(stem(file)) == whole))
            .or_else(|| files().find(|file| loose(stem(file)).ends_with(&ending)));
        found.map(String::as_str).ok_or_else(|| {
            let message = format!("No guide is called '{name:.200}'. There are: {}.", self.names().join(", "));
            Failure::new("not_found", message, "Use one of those, or search.")
        })
    }
}

/// Guides to espresso, tasting, profiles, diagnostics and roasting.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum ReadKnowledge {
    List {
        #[serde(default)]
        #[schemars(extend("unlisted" = true))]
        offset: u32,
    },
    Read {
        /// e.g. PRESSURE_GUIDE
        filename: String,
        #[serde(default)]
        offset: u32,
    },
    /// the best passages
    Search {
        /// A few words
        query: String,
    },
}

pub fn manage(action: ReadKnowledge) -> Outcome {
    let guides = Guides::open()?;
    match action {
        ReadKnowledge::List { offset } => {
            let message = json!({"message": "Read one by its name, or search them all."});
            reply("list", [reply::names("files", guides.names(), offset), vec![message]].concat())
        }
        ReadKnowledge::Read { filename, offset } => {
            let file = guides.find(&filename)?;
            reply("read", [vec![json!({"filename": stem(file)})], reply::content(&guides.text(file)?, offset)].concat())
        }
        ReadKnowledge::Search { query } => {
            // One unreadable file of the person's does not stop a search of the others.
            let texts: Vec<_> =
                guides.files.iter().filter_map(|file| Some((stem(file), guides.text(file).ok()?))).collect();
            let results: Vec<_> = search::best(&texts, &query)
                .into_iter()
                .map(|hit| json!({"filename": hit.guide, "section": hit.heading, "text": hit.text}))
                .collect();
            reply("search", [json!({"count": results.len(), "results": results})])
        }
    }
}
