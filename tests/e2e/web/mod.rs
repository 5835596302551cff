//! The web front door without a browser. `tests/browser` has the pages themselves.

mod access;
mod artisan;

use crate::support::{Background, Home};

/// A running server, as its first line names it.
struct Site {
    address: String,
    token: String,
    _process: Background,
}

impl Site {
    fn start(home: &Home, arguments: &[&str]) -> Self {
        let (process, link) = Background::announcing(home.command().args(arguments));
        let part = |separator, index| link.split(separator).nth(index).unwrap().to_owned();
        Self { address: part("/", 2), token: part("?token=", 1), _process: process }
    }

    fn page(home: &Home, options: &[&str]) -> Self {
        Self::start(home, &[&["web", "--port", "0"], options].concat())
    }
}

#[test]
fn the_export_is_one_page_that_may_reach_nothing() {
    let home = Home::new();
    home.run(&["web", "--export", "site"]).ok();
    assert_eq!(std::fs::read_dir(home.path().join("site")).unwrap().count(), 1);
    let page = std::fs::read_to_string(home.path().join("site/index.html")).unwrap();
    assert!(page.contains("default-src 'none'") && page.contains("connect-src 'none'"));
    assert!(!page.contains(home.path().to_str().unwrap()));
}
