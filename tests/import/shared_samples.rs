//! The sample exports in `../shared/samples`. They are not in the repository, so these tests run with
//! `scripts/test --with-shared`.

use std::path::PathBuf;

use super::{read, read_file};
use crate::support::{Store, assert_has, column, files_under, root};

fn sample(name: &str) -> PathBuf {
    root().join("../shared/samples").join(name)
}

#[test]
fn the_samples_of_four_formats_hold_the_same_notes() {
    let notes = read_file(&sample("notes.jsonl"));
    assert_eq!(notes.texts().len(), 4);
    assert_eq!(read_file(&sample("notes.csv")), notes);
    for name in ["mem0-export.json", "r3-index.json"] {
        let other = read_file(&sample(name));
        assert_eq!(other.texts(), notes.texts());
        assert_eq!(column(&other.rows, "namespace"), ["default_user"; 4]);
        assert_eq!(read(std::fs::read(sample(name)).unwrap()), other);
    }
}

#[test]
fn an_export_with_history_has_the_same_live_memories() {
    let whole = read_file(&sample("recall-export-history.jsonl"));
    let live = read_file(&sample("recall-export.jsonl"));
    for field in ["id", "content", "namespace", "created_at"] {
        assert_eq!(column(&whole.rows, field), column(&live.rows, field));
    }
    assert_eq!(
        column(&whole.rows[5]["history"], "content"),
        ["User prefers short responses", "User prefers concise responses"]
    );
    assert!(whole.errors.is_empty() && !whole.rows.to_string().contains("FAKE-TOKEN"));
}

#[test]
fn of_each_transcript_only_what_was_typed_and_the_final_replies_are_stored_once() {
    let store = Store::basic();
    let mut files = files_under(&sample("transcripts"));
    files.retain(|file| !file.ends_with("README.md"));
    let import: Vec<_> =
        ["import"].into_iter().chain(files.iter().map(|file| file.to_str().unwrap())).collect();
    assert_has(&store.text(&import), &["Imported 30 memories; skipped 0"]);
    assert_has(&store.text(&import), &["Imported 0 memories; skipped 30"]);
    let export = store.text(&["export"]);
    for marker in (1..=15).flat_map(|number| ["USER", "REPLY"].map(|side| format!("KEEP{side}{number}"))) {
        assert_eq!(
            export.split(|c: char| !c.is_alphanumeric()).filter(|word| *word == marker).count(),
            1,
            "{marker}"
        );
    }
    assert!(!export.contains("DROPME"));
}

#[test]
fn other_tools_files_arrive_together() {
    let store = Store::new();
    let [graph, recall] = ["mcp-memory.jsonl", "recall-export-history.jsonl"].map(sample);
    let import = ["import", graph.to_str().unwrap(), recall.to_str().unwrap()];
    assert_has(&store.text(&import), &["12 memories and 4 changes to the graph"]);
    assert_has(&store.text(&import), &["0 memories; skipped 12"]);
    assert_has(
        &store.facts(&["Noor Haddad"]).join("\n"),
        &["works_at Brightwater Logistics", "sponsors Lantern"],
    );
    let best = &store.json(&["find", "Which languages does Noor speak?"])["result"];
    assert_eq!(best["content"], "Noor Haddad: Speaks Dutch and Arabic");
    let standup =
        store.json(&["history", "--id", "7f05143ac5404a278f84b837a26c05a7", "--user-id", "user_abc"]);
    assert_eq!(column(&standup["versions"], "content"), ["Standup is at 09:00", "Standup is at 09:30"]);
}
