//! The five invariants of docs/internals/architecture.md.

use std::fs;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Store, assert_has, column};

const STORY: [&str; 4] = [
    "Maren Holt works at Quillon Systems.",
    "Quillon Systems is based in Tallinn.",
    "Maren leads Project Osprey, which uses Redis.",
    "The kettle is descaled monthly.",
];

/// Results with their scores. A batch counts as no access, so asking changes nothing.
fn answers(store: &Store) -> Value {
    let file = store.jsonl("questions.jsonl", [json!({"query": "Which city is Maren's employer in?"})]);
    store.json(&["search", "--batch", &file])
}

#[test]
fn an_acknowledged_write_survives_a_killed_daemon() {
    let (store, ids) = Store::with(STORY);
    store.signal_daemon(Signal::KILL);
    assert_eq!(store.search("kettle", &[])[0], ids[3]);
    assert_eq!(
        store.json(&["check"]),
        json!({"ok": true, "namespaces": 1, "memories": 4, "erasure_due": false, "problems": []})
    );
}

#[test]
fn deleting_both_views_loses_nothing_and_needs_no_model() {
    let (store, _) = Store::with(STORY);
    store.json(&["entities", "rename", "Osprey", "Osprey II"]);
    let before = (store.triples(&[]), answers(&store));
    store.stop();
    fs::remove_dir_all(store.path.join("views")).unwrap();
    let mut without_models = store.command(&["check"]);
    assert!(
        without_models
            .env("HF_HOME", store.beside("no-models"))
            .env("HF_HUB_OFFLINE", "1")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!((store.triples(&[]), answers(&store)), before);

    fs::remove_dir_all(store.path.join("views")).unwrap();
    assert_eq!((store.triples(&[]), answers(&store)), before, "while the daemon runs");
    assert_eq!(store.json(&["check"])["ok"], true);
}

#[test]
fn views_that_are_damaged_foreign_or_from_before_a_reboot_are_rebuilt() {
    let (store, _) = Store::with(STORY);
    let before = store.triples(&[]);
    let (other, _) = Store::with(["One.", "Two.", "Three.", "Four."]);
    other.stop();
    let (views, marker) = (store.path.join("views"), || store.view("marker"));
    let reopened = || {
        let stamp = fs::read_to_string(views.join("stamp.json")).unwrap();
        fs::write(views.join("stamp.json"), stamp.replace("null", "\"an earlier boot\"")).unwrap();
    };
    let foreign = || {
        fs::remove_dir_all(&views).unwrap();
        fs::rename(other.path.join("views"), &views).unwrap();
    };
    let faults: [&dyn Fn(); 3] =
        [&|| fs::write(store.view("graphs/shared-0/CURRENT"), "nonsense").unwrap(), &reopened, &foreign];
    for fault in faults {
        store.stop();
        fault();
        fs::write(marker(), "").unwrap();
        assert_eq!(store.triples(&[]), before);
        assert!(!marker().exists());
    }
    store.stop();
    fs::write(marker(), "").unwrap();
    assert!(store.json(&["check"])["ok"] == true && marker().exists(), "sound views are kept");
}

#[test]
fn check_finds_a_view_that_disagrees_and_repair_mends_it() {
    let (store, _) = Store::with(STORY);
    store.stop();
    let ledger = rusqlite::Connection::open(store.path.join("ledger.sqlite3")).unwrap();
    ledger.execute("DELETE FROM memories WHERE key = 1", []).unwrap();
    drop(ledger);
    let output = store.run(&["check"]);
    assert_has(&String::from_utf8_lossy(&output.stdout), &["graph view", "vector view"]);
    assert_has(&crate::support::failed(1, output), &["--repair"]);
    assert_eq!(store.json(&["check", "--repair"])["ok"], true);
}

#[test]
fn neither_another_namespace_nor_eviction_changes_a_score() {
    let (store, _) = Store::with(STORY);
    let before = answers(&store);
    let crowd = (0..40).map(|n| json!({"namespace": "crowd", "content": format!("Maren Holt visited city number {n} with her employer.")}));
    store.import(crowd);
    assert_eq!(answers(&store), before);
    assert_eq!(store.facts(&["--namespace", "empty"]), [""; 0]);

    // With no room in memory, vectors come from LanceDB, and from the ledger until it has them.
    store.json(&["config", "set", "cache_mb", "0"]);
    store.stop();
    assert_eq!(answers(&store), before);
    let fresh = store.add("The ferry to Helsinki leaves at dawn.", &[]);
    assert_eq!(store.search("boat departure", &["--weights", "semantic=1"])[0], fresh);
    store.json(&["forget", "--id", &fresh]);
    assert_eq!(column(&answers(&store)["results"], "id"), column(&before["results"], "id"));
}

#[test]
fn a_newer_format_or_another_embedder_is_refused_with_the_remedy() {
    let store = Store::new();
    assert_eq!(store.json(&["stats"])["format_version"], 2);
    store.stop();
    let change = |sql: &str| {
        rusqlite::Connection::open(store.path.join("ledger.sqlite3")).unwrap().execute_batch(sql).unwrap()
    };
    change("UPDATE meta SET value = 'someone/else' WHERE name = 'embedder'");
    assert_has(&store.error(1, &["add", "A note."]), &["someone/else", "open it with", "rebuild-index"]);
    store.stop();
    change("PRAGMA user_version = 99");
    assert_has(&store.error(1, &["stats"]), &["format 99", "upgrade memlace"]);
    fs::write(
        store.path.join("ledger.sqlite3"),
        "not a database, and long enough to be looked at".repeat(40),
    )
    .unwrap();
    assert_has(&store.error(1, &["stats"]), &["damaged"]);
    fs::remove_file(store.path.join("ledger.sqlite3")).unwrap();
    assert_has(&store.error(1, &["stats"]), &["put the ledger back"]);
}
