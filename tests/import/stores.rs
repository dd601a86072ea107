//! What reaches a store: resuming, conflicts, the graph, and round trips.

use memlace::{Conflict, ImportOptions};
use memlace_engine::Limits;
use memlace_engine::import::Rows;
use serde_json::{Value, json};

use crate::support::{Store, assert_has, column, failed, sorted};

fn exported(store: &Store, namespace: &str) -> String {
    store.text(&["export", "--include-history", "--namespace", namespace])
}

fn rows(export: &str) -> Vec<Value> {
    export.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn an_import_says_where_rows_went_that_name_their_own_user() {
    let store = Store::basic();
    let file = store
        .jsonl("users.jsonl", [json!({"content": "Tea.", "user_id": "ada"}), json!({"content": "Mine."})]);
    let note = || String::from_utf8(store.run(&["import", &file]).stderr).unwrap();
    assert_has(&note(), &["\"ada\"", "--namespace"]);
    assert_eq!(note(), "");
}

#[test]
fn a_second_run_finishes_the_first_and_a_third_changes_nothing() {
    let store = Store::new();
    let all = [
        json!({"content": "Undated."}),
        json!({"content": "Undated.", "tags": ["again"]}),
        json!({"content": "Fleeting.", "ttl_days": 3}),
        json!({"content": "Gone.", "expires_at": "2020-01-01"}),
        json!({"content": "Twice.", "created_at": "2025-01-01"}),
        json!({"content": "Twice.", "created_at": "2025-01-02"}),
        json!({"content": "Filed.", "source": {"path": "a.md", "start_line": 1}}),
        json!({"content": "Filed.", "source": {"path": "a.md", "start_line": 9}}),
        json!({"content": "Named.", "id": "taken"}),
        json!({"content": "Last."}),
    ];
    let (part, whole) = (store.jsonl("part", all[..9].to_vec()), store.jsonl("whole", all));
    // The row that has expired is in no export.
    for (conflict, memories, versions) in [("skip", 7, 0), ("overwrite", 7, 1), ("new", 8, 0)] {
        let import = |file| store.json(&["import", file, "--conflict", conflict, "--namespace", conflict]);
        store.add("Here first.", &["--id", "taken", "--namespace", conflict]);
        import(&part);
        assert_eq!(import(&whole)["imported"], 1, "{conflict}");
        let finished = exported(&store, conflict);
        assert_eq!(import(&whole)["skipped"], 10);
        assert_eq!(exported(&store, conflict), finished);

        let stored = rows(&finished);
        let count = |field: &str| stored.iter().map(|row| row[field].as_array().unwrap().len()).sum();
        assert_eq!((stored.len(), count("said_at"), count("history")), (memories, memories + 1, versions));
        assert_eq!(stored[1]["tags"], json!(["again"]));
    }
}

#[test]
fn a_paragraph_keeps_its_id_when_it_moves() {
    let store = Store::basic();
    let ids = |text: &str| {
        store.json(&["import", &store.file("notes.txt", text)]);
        let mut stored = rows(&exported(&store, "default"));
        stored.retain(|row| row["content"] == "Same.");
        sorted(column(&stored.into(), "id"))
    };
    let before = ids("Same.\n\nSame.");
    assert_ne!(before[0], before[1]);
    assert_eq!(ids("New.\n\nSame.\n\nSame."), before);
    assert_eq!(store.contents(&[]), ["New.", "Same.", "Same."]);
}

#[test]
fn two_runs_at_once_do_not_say_a_row_twice() {
    let store = Store::new();
    let file = store.jsonl("rows", (0..20).map(|n| json!({"content": format!("Shelf {n} is full.")})));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| store.json(&["import", &file]));
        }
    });
    let stored = rows(&exported(&store, "default"));
    assert_eq!(
        stored.iter().map(|row| row["said_at"].as_array().unwrap().len()).collect::<Vec<_>>(),
        [1; 20]
    );
}

#[test]
fn links_follow_rows_to_their_new_ids_and_rows_get_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let store = memlace_engine::OpenStore::open(
        folder.path(),
        crate::support::models(memlace_models::Downloads::Fetch),
    )
    .unwrap();
    let mut options = ImportOptions::default();
    options.conflict = Conflict::New;
    let to = json!({"key": "bo", "name": "Bo", "type": "person"});
    // Each is a batch of its own.
    for row in [
        json!({"id": "a", "content": "Here first.", "written_by": null}),
        json!({"id": "a", "content": "Second."}),
        json!({"id": "b", "content": "Third.", "supersedes": ["a"], "written_by": "own"}),
        json!({"correction": {"action": "reassign", "keys": ["ada"], "memories": ["a", "b"], "to": to}}),
    ] {
        let text = row.to_string();
        let lines = Rows::from_reader(text.as_bytes(), options, Limits::default()).unwrap().read().unwrap();
        store.import("default", &lines.unwrap(), options, Some("client")).unwrap();
    }
    let mut export = Vec::new();
    store.export("default", memlace::ExportFormat::JsonlWithHistory, &mut export).unwrap();
    let stored = rows(&String::from_utf8(export).unwrap());
    let moved = &stored[1]["id"];
    assert_ne!(moved, "a");
    assert_eq!(stored[2]["supersedes"], json!([moved]));
    assert_eq!(stored[3]["correction"]["memories"], json!([moved, "b"]));
    assert_eq!(json!([0, 1, 2].map(|at| &stored[at]["written_by"])), json!([null, "client", "own"]));
}

#[test]
fn repeated_corrections_are_restored_across_batches() {
    let store = Store::new();
    store.import(["Maren Holt likes olives.", "Tomas Berg likes figs."].map(|text| json!({"content": text})));
    store.json(&["entities", "merge", "Tomas Berg", "Maren Holt"]);
    store.import(
        (0..300).map(|n| json!({"type": "entity", "name": format!("Crate {n}"), "entityType": "thing"})),
    );
    store.json(&["entities", "split", "Maren Holt", "Tomas Berg"]);
    store.json(&["entities", "merge", "Tomas Berg", "Maren Holt"]);
    let backup = exported(&store, "default");
    let lines: Vec<_> = backup.lines().collect();
    assert_eq!(lines.iter().filter(|line| **line == lines[2]).count(), 2);

    let copy = Store::new();
    copy.json(&["import", &copy.file("interrupted", lines[..100].join("\n"))]);
    for _ in 0..2 {
        copy.json(&["import", &copy.file("backup", &backup)]);
        assert_eq!(exported(&copy, "default"), backup);
    }
}

#[test]
fn a_bad_file_or_row_does_not_stop_the_others() {
    let store = Store::basic();
    let table = store.file("a.csv", "Text;Date\nSure.;14/03/2025\nDoubtful.;03/04/2025\n");
    let picture = store.file("a.png", b"\x89PNG\0\0\0");
    let message = failed(1, store.run(&["import", &picture, &table, "--namespace", "table"]));
    assert_has(&message, &["a.png: it is not text", "a.csv, line 3: `Date`", "1 of the 2 files"]);
    let again = store.json(&["import", &table, "--namespace", "table", "--date-order", "dmy"]);
    assert_eq!((&again["imported"], &again["skipped"]), (&json!(1), &json!(1)));
}

#[test]
fn every_rdf_export_brings_back_memories_and_facts() {
    let store = Store::new();
    store.import([json!({
        "id": "a b/é", "content": "Maren Holt lives in Tallinn.\n \"<&>\" ", "created_at": "2025-03-14T09:30:00.5Z",
        "tags": ["x", "y"], "speaker": "Ada Voss", "session": "s1",
    })]);
    store.json(&["facts", "assert", "Tomas Berg", "visited", "Tallinn", "--at", "2024-01-01"]);
    store.json(&["facts", "assert", "Tomas Berg", "born_on", "1990-05"]);
    store.json(&["facts", "assert", "Maren Holt", "knows", "Tomas Berg", "--at", "2020-01-01"]);
    store.json(&["facts", "retract", "Maren Holt", "knows", "Tomas Berg", "--at", "2021-01-01"]);
    store.import([json!({"type": "entity", "name": "Biscuit", "entityType": "guide dog"})]);
    let contents = |namespace: &str| {
        let memory = store.json(&["get", "--id", "a b/é", "--namespace", namespace]);
        let summary = |command: &[&str], list: &str, fields: &[&str]| {
            let reply = store.json(&[command, &["--namespace", namespace]].concat());
            let line = |row: &Value| fields.iter().map(|field| row[field].to_string()).collect::<String>();
            sorted(reply[list].as_array().unwrap().iter().map(line).collect())
        };
        let fact = ["subject", "predicate", "object", "status", "valid_from", "valid_to", "memories"];
        (
            ["content", "created_at", "tags", "speaker", "session"].map(|field| memory[field].clone()),
            summary(&["facts", "--all"], "facts", &fact),
            summary(&["get-knowledge-graph"], "nodes", &["name", "type"]),
        )
    };
    let original = contents("default");
    assert_eq!(original.1.len(), 4);
    for format in ["turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld"] {
        // No extension helps to tell the format.
        let file = store.file(format, store.text(&["export", "--format", format]));
        store.json(&["import", &file, "--namespace", format]);
        assert_eq!(contents(format), original, "{format}");
        let again = store.json(&["import", &file, "--namespace", format]);
        assert_eq!((&again["imported"], &again["corrections"]), (&json!(0), &json!(0)));
    }
}
