//! The web front door without a browser. `tests/browser` has the pages themselves.

use crate::support::Home;

#[test]
fn the_export_is_one_page_that_may_reach_nothing() {
    let home = Home::new();
    home.run(&["web", "--export", "site"]).ok();
    assert_eq!(std::fs::read_dir(home.path().join("site")).unwrap().count(), 1);
    let page = std::fs::read_to_string(home.path().join("site/index.html")).unwrap();
    assert!(page.contains("default-src 'none'") && page.contains("connect-src 'none'"));
    assert!(!page.contains(home.path().to_str().unwrap()));
}
