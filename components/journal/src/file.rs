//! What every tool can do with one document: read it, rewrite it, and bring back an earlier text.

use demitasse_notebook::contract::documents::{DocumentError, Reader, Writer};
use demitasse_notebook::markdown::Document;
use demitasse_sdk::tool::{self, Failure};
use serde_json::{Value, json};

use crate::reply::Result;

const MOST_VERSIONS_LISTED: usize = 20;

pub struct File<'a> {
    pub reader: &'a Reader,
    pub name: &'a str,
}

impl File<'_> {
    /// The stored text, if the file exists.
    pub fn text(&self) -> Result<Option<String>> {
        self.if_found(self.reader.read(self.name))
    }

    /// The text for the assistant, the same however the file was saved.
    pub fn show(&self) -> Result<Option<String>> {
        Ok(self.if_found(self.reader.show(self.name))?.as_deref().map(plain))
    }

    /// [`Self::show`], or an earlier text.
    pub fn show_version(&self, version: Option<i64>) -> Result<Option<String>> {
        match version {
            Some(number) => Ok(Some(plain(&self.version(number)?))),
            None => self.show(),
        }
    }

    /// Returns the file's path.
    pub fn write(&self, writer: &Writer, text: &str) -> Result<String> {
        writer.write(self.name, text).map_err(|error| error.about(self.name))
    }

    /// Replaces the whole text with the assistant's, unless that would undo an edit it has not seen.
    pub fn rewrite(&self, writer: &Writer, content: &str) -> Result<String> {
        if self.reader.is_stale(self.name) {
            let message = format!("{} has been edited since you last saw it, so it was left as it is.", self.name);
            return Err(Failure::new("edited_meanwhile", message, "Read it again, keep those edits, then write."));
        }
        let stored = self.text()?.unwrap_or_default();
        if lacks_later_pages(content, &plain(&stored)) {
            let message =
                format!("{} has several pages, and the new text lacks the later ones. Nothing was written.", self.name);
            return Err(Failure::new(
                "incomplete_text",
                message,
                "Read on with offset, and keep the file's last line.",
            ));
        }
        self.write(writer, &Document::parse(&stored).restyle(content))
    }

    pub fn history(&self) -> Result<Value> {
        let versions = self.reader.versions(self.name).map_err(|error| error.about(self.name))?;
        let listed = versions.iter().take(MOST_VERSIONS_LISTED).map(|version| {
            let ended_by = if version.deleted { "deleted_at" } else { "replaced_at" };
            json!({"version": version.number, ended_by: version.replaced_at, "bytes": version.bytes})
        });
        Ok(json!({"versions": listed.collect::<Vec<_>>(), "count": versions.len()}))
    }

    /// Brings back `version`, or else the last text that differs from the present one.
    pub fn restore(&self, writer: &Writer, version: Option<i64>) -> Result<Value> {
        let present = self.text()?;
        let (number, text) = match version {
            Some(number) => (number, self.version(number)?),
            None => self.last_other_than(present.as_deref())?,
        };
        let kept = if present.is_some() { " The text that it replaced is in the history." } else { "" };
        let message = format!("Restored version {number} of {}.{kept}", self.name);
        Ok(json!({"path": self.write(writer, &text)?, "version": number, "message": message}))
    }

    fn last_other_than(&self, present: Option<&str>) -> Result<(i64, String)> {
        for version in self.reader.versions(self.name).map_err(|error| error.about(self.name))? {
            let text = self.version(version.number.into())?;
            if present != Some(&text) {
                return Ok((version.number.into(), text));
            }
        }
        Err(Failure::new("not_found", format!("{} has no earlier version.", self.name), "There is nothing to undo."))
    }

    fn version(&self, number: i64) -> Result<String> {
        self.if_found(self.reader.read_version(self.name, number.try_into().unwrap_or(0)))?.ok_or_else(|| {
            Failure::new("not_found", format!("{} has no version {number}.", self.name), "Call history to see them.")
        })
    }

    fn if_found(&self, read: std::result::Result<String, DocumentError>) -> Result<Option<String>> {
        match read {
            Err(DocumentError::NotFound) => Ok(None),
            read => read.map(Some).map_err(|error| error.about(self.name)),
        }
    }
}

/// Whether `new` looks like an edit of only the first page that a reply shows of `stored`.
fn lacks_later_pages(new: &str, stored: &str) -> bool {
    let (first_page, more) = tool::page_of_text(stored, 0);
    let unseen = stored.len() - first_page.len();
    let last_line = stored.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    more.is_some() && new.len() < stored.len() - unseen / 2 && !new.contains(last_line)
}

pub fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
