//! Which folders hold the journal.

use serde_json::json;

use super::*;
use crate::support::{Home, corpus};

fn serve_in(home: &Home, folder: &Path) -> Mcp {
    Mcp::start(home.command().current_dir(folder).arg("serve"))
}

fn files_in(folder: &Path) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.path().strip_prefix(folder).unwrap().into())
        .collect()
}

#[test]
fn a_real_gaggimate_mcp_folder_opens_whole_and_only_grows() {
    let Some(original) = corpus("gaggimate-mcp-store") else { return };
    let copy = tempfile::tempdir().unwrap();
    for file in files_in(&original) {
        put(copy.path().join(&file), text(original.join(&file)));
    }
    let home = Home::new().with("GAGGIMATE_MCP_DIR", copy.path().to_str().unwrap());
    let server = &mut home.serve();
    let names = ["café-três-irmãos-são-joão-añejo-nº-2", "harbour-lane-roasters-kiamwangi-ab"];
    assert_eq!(listed(server), json!(names));
    assert_eq!(listed(&mut serve_in(&Home::new(), copy.path())), json!(names));
    for (page, file) in [("setup", "user-setup"), ("grind-map", "grind-map"), ("brewing-insights", "brewing-insights")]
    {
        assert_eq!(
            resource(server, &format!("gaggimate://user/{page}")),
            text(original.join(format!("user/{file}.md")))
        );
    }
    assert!(
        refused(server, "create", "São João Añejo Nº 2", json!({"roaster": "Café Três Irmãos"})).contains("exists")
    );

    coffee(server, "log_entry", "kiamwangi", json!({"entry_date": "2027-01-02", "entry_body": "New."}));
    server.call("manage_grind_map", json!({"action": "add_entry", "coffee": "New", "date": "Jan 02"}));
    for (file, after, added) in [
        ("coffees/harbour-lane-roasters-kiamwangi-ab.md", "dry finish\n", "\n### 2027-01-02\nNew.\n"),
        ("user/grind-map.md", "Jan 01 |\n", "| New |  |  |  | — |  |  |  |  |  | Jan 02 |\n"),
    ] {
        assert_eq!(text(copy.path().join(file)), text(original.join(file)).replace(after, &format!("{after}{added}")));
    }
}

#[test]
fn a_clone_as_the_working_folder_keeps_its_files_except_in_a_demo() {
    let (home, clone) = (Home::new(), tempfile::tempdir().unwrap());
    put(clone.path().join("src/gaggimate_mcp/server.py"), "");
    put(clone.path().join("coffees/old.md"), "Old.");
    put(clone.path().join("knowledge/BASKETS.md"), "My baskets.");
    put(clone.path().join("knowledge/mine/Water notes.md"), "Zebra water.");
    put(clone.path().join("knowledge/diagnostics/SHOT_DIAGNOSTICS_REFERENCE.md"), "Another program's figures.");
    let server = &mut serve_in(&home, clone.path());
    create(server, "Hill", "New");
    assert_eq!(files_in(&clone.path().join("coffees")), [".demitasse.lock", "hill-new.md", "old.md"].map(Path::new));
    assert_eq!(resource(server, "gaggimate://knowledge/BASKETS"), "My baskets.");
    assert_eq!(resource(server, "gaggimate://knowledge/mine/Water%20notes"), "Zebra water.");
    assert!(resource(server, "gaggimate://knowledge/PRESSURE_GUIDE").starts_with("# "));
    assert!(resource(server, "gaggimate://knowledge/diagnostics/SHOT_DIAGNOSTICS_REFERENCE").starts_with("# "));
    let found = server.call("read_knowledge", json!({"action": "search", "query": "zebra"}));
    assert_eq!(found["results"][0]["filename"], "mine/Water notes");

    let demo = &mut Mcp::start(home.command().current_dir(clone.path()).args(["serve", "--demo"]));
    assert!(!listed(demo).to_string().contains("\"old\""));
}

#[test]
fn another_programs_folder_is_neither_read_nor_written() {
    let (home, project) = (Home::new(), tempfile::tempdir().unwrap());
    for file in ["coffees/menu.md", "user/README.md", "data/ratings.json", "knowledge/BASKETS.md"] {
        put(project.path().join(file), "Theirs.");
    }
    let before = files_in(project.path());
    let server = &mut serve_in(&home, project.path());
    assert_eq!(listed(server), json!([]));
    assert_ne!(resource(server, "gaggimate://knowledge/BASKETS"), "Theirs.");
    assert!(Path::new(&create(server, "Hill", "New")).starts_with(home.path()));
    server.call("manage_grind_map", json!({"action": "init"}));
    assert_eq!(files_in(project.path()), before);
}

#[test]
fn each_folder_has_its_own_setting_and_a_mistyped_one_is_named() {
    let home = Home::new().with("gaggimate_coffees_dir", "./beans");
    put(home.path().join(".env"), "GAGGIMATE_USER_DIR=me\n");
    let server = &mut home.serve();
    create(server, "Hill", "New");
    server.call("manage_user_setup", json!({"action": "write", "content": "Mine."}));
    assert!(home.path().join("beans/hill-new.md").exists() && home.path().join("me/user-setup.md").exists());

    let home = Home::new().with("GAGGIMATE_MCP_DIR", "mistyped");
    assert!(
        refused(&mut home.serve(), "create", "New", json!({"roaster": "Hill"})).contains("GAGGIMATE_MCP_DIR names")
    );
    assert!(!home.path().join("mistyped").exists());
}
