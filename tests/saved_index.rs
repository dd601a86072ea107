//! A namespace's index is saved among the views, and opened from there.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::residue::in_bytes;
use crate::support::{Store, assert_has, column, eventually, failed, files_under};

/// Enough for an index to be worth saving.
const MEMORIES: usize = 300;

/// A stopped store, and its index's file.
fn saved() -> (Store, PathBuf) {
    let store = Store::basic();
    store.import((0..MEMORIES).map(|n| {
        json!({"id": format!("m{n}"), "session": format!("chat{n}x"), "content": format!("Ola{n} Berg lives in Town{n}x.")})
    }));
    store.stop();
    let [file] = files_under(&store.view("indexes")).try_into().unwrap();
    (store, file)
}

/// A batch counts as no access, so asking changes nothing.
fn answers(store: &Store) -> (Value, Vec<String>, Value) {
    let questions =
        ["Who lives in Town7x?", "Where does Ola9 Berg live?"].map(|query| json!({"query": query}));
    // Each has two answers, and all other memories tie.
    let file = store.jsonl("questions.jsonl", questions);
    let found = store.text(&["--json", "search", "--top-k", "2", "--batch", &file]);
    let found = found.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    (found, store.facts(&[]), store.json(&["list", "--offset", "5"]))
}

#[test]
fn a_saved_index_catches_up_and_answers_as_a_rebuilt_one() {
    let (store, file) = saved();
    let before = fs::read(&file).unwrap();
    store.json(&["get", "--id", "m7"]);
    store.add("Ola9 Berg lives in Oslo.", &[]);
    store.json(&["edit", "--id", "m8", "--text", "Ola8 Berg lives in Town7x."]);
    store.json(&["entities", "rename", "Town7x", "Newtown"]);
    store.stop();
    let opened = answers(&store);
    assert!(
        fs::read(&file).unwrap() == before,
        "a few changes are not worth a save, and no rebuild replaced it"
    );
    assert_eq!(store.json(&["check"])["ok"], true);

    store.stop();
    fs::remove_file(&file).unwrap();
    assert_eq!(answers(&store), opened);
    eventually(|| file.exists());
    store.signal_daemon(Signal::KILL);
    assert_eq!(answers(&store), opened);
}

#[test]
fn a_damaged_index_is_reported_by_check_and_replaced_by_a_search() {
    let (store, _) = saved();
    let before = answers(&store);
    let damage = |change: fn(&mut Vec<u8>)| {
        store.stop();
        let [file] = files_under(&store.view("indexes")).try_into().unwrap();
        let mut bytes = fs::read(&file).unwrap();
        change(&mut bytes);
        fs::write(file, bytes).unwrap();
    };
    damage(|bytes| bytes.truncate(bytes.len() / 2));
    assert_eq!(answers(&store), before);
    // The root comes last, and stays whole.
    damage(|bytes| bytes[200..100_000].fill(0x55));
    assert_eq!(answers(&store), before);
    damage(|bytes| bytes[200] ^= 1);
    let checked = store.run(&["check"]);
    assert_has(&String::from_utf8_lossy(&checked.stdout), &["saved index is damaged"]);
    failed(1, checked);
    assert_eq!(store.json(&["check", "--repair"])["ok"], true);
}

#[test]
fn a_purge_leaves_nothing_in_a_saved_index_then_or_after_later_saves() {
    let (store, _) = saved();
    let traces = || ["Town7x", "chat7x", "Ola7 "].map(|text| in_bytes(&store, text)).concat();
    assert!(traces().iter().any(|file| file.contains("indexes")));
    store.json(&["forget", "--id", "m7", "--purge"]);
    assert_eq!((traces(), files_under(&store.view("indexes")).len()), (Vec::new(), 1));
    store.import((0..MEMORIES).map(|n| json!({"content": format!("Note {n}.")})));
    store.stop();
    assert_eq!(traces(), [""; 0]);
    assert_eq!(column(&store.json(&["search", "Town8x"])["results"], "id")[0], "m8");
}
