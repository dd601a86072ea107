//! `find-connections` and `get-knowledge-graph`.

use serde_json::{Value, json};

use crate::support::{Store, column};

fn paths(store: &Store, flags: &[&str]) -> Vec<String> {
    let hop = |hop: &Value| ["from", "type", "to"].map(|part| hop[part].as_str().unwrap()).join(" ");
    let paths = store.json(&[&["find-connections"], flags].concat());
    paths["paths"]
        .as_array()
        .unwrap()
        .iter()
        .map(|path| path.as_array().unwrap().iter().map(hop).collect::<Vec<_>>().join(", "))
        .collect()
}

#[test]
fn paths_come_shortest_first_with_each_edge_as_stated() {
    let (store, ids) = Store::with([
        "Maren Holt works at Quillon Systems.",
        "Idris Bello works at Quillon Systems.",
        "Maren Holt lives in Riga.",
        "Tessel Bank is based in Riga.",
        "Idris Bello founded Tessel Bank.",
    ]);
    let between = ["--from", "Maren", "--to", "Idris"];
    let expected = [
        "Maren Holt works_for Quillon Systems, Idris Bello works_for Quillon Systems",
        "Maren Holt lives_in Riga, Tessel Bank located_in Riga, Idris Bello founded Tessel Bank",
    ];
    assert_eq!(paths(&store, &between), expected);
    assert_eq!(paths(&store, &[&between[..], &["--max-depth", "2"]].concat()), expected[..1]);
    assert_eq!(paths(&store, &["--from", "Riga", "--max-depth", "1"]).len(), 2);
    assert_eq!(
        store.json(&["find-connections", "--from", "Maren", "--to", "Idris"])["paths"][0][1]["memories"],
        json!([ids[1]])
    );

    let graph =
        store.json(&["get-knowledge-graph", "--relationship-type", "WORKS_FOR", "--entity-type", "people"]);
    assert_eq!(
        (column(&graph["nodes"], "name"), column(&graph["edges"], "to")),
        (vec!["Idris Bello".into(), "Maren Holt".into()], vec!["Quillon Systems".into(); 2])
    );
}

#[test]
fn a_shared_sentence_joins_weakly_and_a_denial_or_a_date_joins_nothing() {
    let (store, _) = Store::with([
        "There is a photo of Maren Holt next to a map of Peru.",
        "Idris Bello does not work at Tessel Bank.",
        "Yuki Arai was born on 3 May 1990.",
        "Paulo Reis was born on 3 May 1990.",
    ]);
    assert_eq!(paths(&store, &["--from", "Peru", "--to", "Maren"]), ["Peru mentioned_with Maren Holt"]);
    assert_eq!(paths(&store, &["--from", "Idris", "--to", "Tessel Bank"]), [""; 0]);
    assert_eq!(paths(&store, &["--from", "Yuki", "--to", "Paulo"]), [""; 0]);
}

#[test]
fn a_hub_is_crossed_and_the_answer_stays_small() {
    let store = Store::new();
    store.import(
        (0..400).map(|n| json!({"content": "I work at Quillon Systems.", "speaker": format!("Clerk{n}")})),
    );
    assert_eq!(
        paths(&store, &["--from", "Clerk7", "--to", "Clerk399"]),
        ["Clerk7 works_for Quillon Systems, Clerk399 works_for Quillon Systems"]
    );
    assert_eq!(paths(&store, &["--from", "Quillon Systems", "--to", "Clerk399"]).len(), 1);
    assert_eq!(paths(&store, &["--from", "Clerk7", "--max-depth", "6"]).len(), 20);
}
