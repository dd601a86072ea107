//! A deferred write is found by keywords at once, and is read by the models whatever happens meanwhile.

use memlace::FactsRequest;
use memlace::blocking::Memlace;
use rustix::process::Signal;
use serde_json::json;

use crate::support::{Store, assert_has, database, eventually, succeeded};

const TURNS: [&str; 3] =
    ["I met Ada Voss today.", "She works at Fernwick Labs.", "Bram Oort lives in Porto."];
const ADA_WORKS: &str = "Ada Voss works_for Fernwick Labs";

/// Starts a daemon that finds no model, so that what is deferred stays unread. Returns the ids of `TURNS`.
fn defer_without_models(store: &Store) -> [String; 3] {
    store.stop();
    let no_models = [("HF_HUB_CACHE", store.beside("no-models")), ("HF_HUB_OFFLINE", "1".to_owned())];
    succeeded(store.command(&["stats"]).envs(no_models).output().unwrap());
    TURNS.map(|text| store.add(text, &["--defer", "--session", "s"]))
}

#[test]
fn deferred_turns_are_found_at_once_and_read_after_a_kill_by_a_daemon_that_stays_for_them() {
    let store = Store::new();
    let ids = defer_without_models(&store);
    assert_eq!(store.search("Fernwick", &["--intelligence", "basic"])[0], ids[1]);
    eventually(|| store.json(&["stats"])["backlog_error"].is_string());
    assert_has(&store.text(&["stats"]), &["is not on this machine", "memlace reextract"]);
    store.json(&["forget", "--id", &ids[2]]);
    assert_eq!(store.json(&["stats"])["backlog"], 2);

    store.signal_daemon(Signal::KILL);
    store.json(&["config", "set", "idle_seconds", "1"]);
    eventually(|| store.daemon().is_none());
    let stats = store.json(&["stats"]);
    assert_eq!([&stats["backlog"], &stats["outdated"], &stats["memories"]], [0, 0, 2]);
    assert!(store.facts(&[]).contains(&ADA_WORKS.to_owned()));
    assert_eq!(store.json(&["check"])["problems"], json!([]));
}

#[test]
fn a_replica_reads_what_another_left_and_forgetting_an_entity_reaches_what_is_unread() {
    let (url, writer, reader) = (database(), Store::alone(), Store::alone());
    writer.json(&["--ledger", &url, "stats"]);
    defer_without_models(&writer);
    reader.json(&["--ledger", &url, "stats"]);
    eventually(|| writer.json(&["stats"])["backlog"] == 0);
    assert!(writer.facts(&[]).contains(&ADA_WORKS.to_owned()));

    reader.stop();
    let library = Memlace::open(&reader.path).unwrap().deferring().namespace("default");
    let turn = serde_json::from_value::<memlace::NewMemory>(
        json!({"content": "He runs Quillon Systems.", "session": "s"}),
    );
    assert!(library.add(turn.unwrap()).unwrap().deferred);
    assert_eq!(library.forget(memlace::Forget::entity("Bram Oort")).unwrap().deleted, 2);
    assert!(library.facts(FactsRequest::about("Quillon Systems")).is_err());
}
