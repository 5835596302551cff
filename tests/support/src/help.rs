//! Every command that the binary has, as `--help` tells it.

use super::Home;

pub struct Help {
    /// Such as `demitasse roast listen`.
    pub command: String,
    pub examples: Vec<String>,
    pub has_subcommands: bool,
}

pub fn of_every_command() -> Vec<Help> {
    below(&Home::new(), &[])
}

fn below(home: &Home, words: &[&str]) -> Vec<Help> {
    let text = home.run(&[words, &["--help"]].concat()).ok().stdout.replace("\\\n    ", "");
    // A description follows two spaces, and goes on in lines that are indented further.
    let entries = |heading: &str| -> Vec<&str> {
        let section = text.split("\n\n").find(|section| section.starts_with(heading)).unwrap_or_default();
        let entries = section.lines().filter_map(|line| line.strip_prefix("  ")?.split("  ").next());
        entries.filter(|entry| !["", "help"].contains(entry)).collect()
    };
    let subcommands = entries("Commands:");
    let mut found = vec![Help {
        command: [&["demitasse"], words].concat().join(" "),
        examples: entries("Example").into_iter().map(String::from).collect(),
        has_subcommands: !subcommands.is_empty(),
    }];
    found.extend(subcommands.iter().flat_map(|name| below(home, &[words, &[name]].concat())));
    found
}
