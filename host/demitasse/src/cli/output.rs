//! Files that a command writes where the person says. It replaces an earlier one of its own, and no other unasked.

use std::path::Path;

use anyhow::{Result, ensure};

use super::terminal;
use demitasse_store::files;

const LARGEST_OUTPUT_MIB: u64 = 64;

/// The PNG text entry that the built-in charts carry.
pub const CHART_MARK: &str = "tEXtSoftware\0Demitasse";

/// Writes the picture of a `--chart`.
pub fn write_chart(file: &Path, png: &[u8], force: bool) -> Result<()> {
    ensure!(file.extension().is_some_and(|end| end.eq_ignore_ascii_case("png")), "name the chart with .png");
    check(file, CHART_MARK, force)?;
    files::replace(file, png)
}

/// Fails if writing to `file` would replace something without `mark`, a text that the command's own output holds.
pub fn check(file: &Path, mark: &str, force: bool) -> Result<()> {
    let earlier = file.is_file().then(|| files::read_at_most(file, LARGEST_OUTPUT_MIB).ok()).flatten();
    let is_ours = earlier.is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(mark));
    terminal::check_is_free(file, force || is_ours)
}
