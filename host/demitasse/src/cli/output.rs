//! Files that a command writes where the person says. It replaces an earlier one of its own, and no other unasked.

use std::path::Path;

use anyhow::Result;

use super::terminal;
use demitasse_store::files;

const LARGEST_OUTPUT_MIB: u64 = 64;

/// The PNG text entry that the built-in charts carry.
pub const CHART_MARK: &str = "tEXtSoftware\0Demitasse";

/// Fails if writing to `file` would replace something without `mark`, a text that the command's own output holds.
pub fn check(file: &Path, mark: &str, force: bool) -> Result<()> {
    let earlier = file.is_file().then(|| files::read_at_most(file, LARGEST_OUTPUT_MIB).ok()).flatten();
    let is_ours = earlier.is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(mark));
    terminal::check_is_free(file, force || is_ours)
}
