//! A ledger that has lost its contents is reported, and never taken for a new store.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Store, assert_has, files_under};

/// A stopped store with a token and 30 memories, and its backup.
fn backed_up() -> (Store, String) {
    let store = Store::alone();
    store.json(&["config", "set", "intelligence", "basic"]);
    store.json(&["token", "create", "agent"]);
    store.import((0..30).map(|number| json!({"content": format!("Parcel {number} came.")})));
    let backup = store.beside("backup");
    store.json(&["backup", &backup]);
    store.stop();
    (store, backup)
}

/// The files that hold data, with their bytes.
fn data_files(store: &Store) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = files_under(&store.path).into_iter().filter(|file| !file.ends_with("owner.log"));
    files.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

fn truncate(file: &Path, length: impl Fn(u64) -> u64) {
    let file = File::options().write(true).open(file).unwrap();
    file.set_len(length(file.metadata().unwrap().len())).unwrap();
}

fn assert_refused_untouched_and_restorable(store: &Store, backup: &str) {
    let before = data_files(store);
    for command in [&["list"][..], &["check"], &["add", "A note."], &["token", "list"]] {
        assert_has(&store.error(1, command), &["damaged", "memlace restore --force"]);
    }
    assert!(data_files(store) == before, "a file was changed");
    assert_eq!(store.json(&["restore", backup, "--force"])["memories"], 30);
    assert_eq!(store.json(&["check"])["ok"], true);
}

#[test]
fn an_emptied_shortened_or_replaced_ledger_is_refused_and_nothing_is_deleted() {
    let (store, backup) = backed_up();
    let ledger = store.path.join("ledger.sqlite3");
    let replace_with = |sql: &str| {
        fs::remove_file(&ledger).unwrap();
        rusqlite::Connection::open(&ledger).unwrap().execute_batch(sql).unwrap();
    };
    let faults: [&dyn Fn(); 7] = [
        &|| truncate(&ledger, |_| 0),
        &|| truncate(&ledger, |_| 1),
        &|| truncate(&ledger, |_| 8192),
        &|| truncate(&ledger, |length| length - 1),
        &|| fs::write(&ledger, vec![0; 65536]).unwrap(),
        &|| replace_with("VACUUM"),
        &|| replace_with("CREATE TABLE notes (text)"),
    ];
    for fault in faults {
        fault();
        assert_has(&store.error(1, &["restore", ledger.to_str().unwrap(), "--force"]), &["backup"]);
        assert_refused_untouched_and_restorable(&store, &backup);
        store.stop();
    }
}

#[test]
fn so_is_one_whose_daemon_was_killed_and_its_log_is_kept() {
    let (store, backup) = backed_up();
    for length in [0, 3 * 8192] {
        store.add("Only the log has this.", &[]);
        store.signal_daemon(Signal::KILL);
        truncate(&store.path.join("ledger.sqlite3"), |_| length);
        assert_refused_untouched_and_restorable(&store, &backup);
    }
}

#[test]
fn a_ledger_that_is_emptied_under_its_daemon_takes_no_more_writes() {
    let (store, _) = backed_up();
    store.json(&["check"]);
    truncate(&store.path.join("ledger.sqlite3"), |_| 0);
    assert_has(&store.error(1, &["add", "A note."]), &["damaged"]);
    assert!(store.view("graphs/shared-0").exists());
}

#[test]
fn a_ledger_that_is_behind_its_views_is_refused_until_they_are_deleted() {
    let (store, _) = backed_up();
    store.add("Only the log has this.", &[]);
    store.json(&["check"]);
    store.signal_daemon(Signal::KILL);
    fs::remove_file(store.path.join("ledger.sqlite3-wal")).unwrap();
    for _ in 0..2 {
        assert_has(&store.error(1, &["list"]), &["damaged", "older copy", "Nothing was deleted"]);
    }
    fs::remove_dir_all(store.path.join("views")).unwrap();
    assert_eq!(store.contents(&[]).len(), 30);
}
