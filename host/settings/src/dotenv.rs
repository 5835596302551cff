//! The lines of a `.env` file.

/// Each name, in upper case, and its value. A value is the rest of its line, spaces included, as Gaggimate MCP's
/// example file has them (`[Updated by AI]: `).
pub fn pairs(text: &str) -> impl Iterator<Item = (String, String)> {
    text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter_map(|line| {
        let (name, value) = line.trim().split_once(['=', ':'])?;
        let name = name.to_uppercase();
        Some((
            name.trim_start_matches("EXPORT ").trim_start_matches("SET ").trim().to_owned(),
            unquoted(value)?.to_owned(),
        ))
    })
}

fn unquoted(value: &str) -> Option<&str> {
    match value.trim_start().split_at_checked(1) {
        Some((quote @ ("\"" | "'"), rest)) => rest.split(quote).next(),
        _ => value.split(" #").next()?.split("\t#").next().map(str::trim),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_people_write_them() {
        let text =
            "\u{feff}export a = 1 # one\r\nB=\"x # y \" # two\rC= # none\nD='é'\nE=[AI]: z\t# three\nnothing\nset F: 2";
        let read: Vec<_> = pairs(text).map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(read, ["A=1", "B=x # y ", "C=", "D=é", "E=[AI]: z", "F=2"]);
    }
}
