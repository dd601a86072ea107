//! One node for each thing: by rule, by the store's config, and by users' corrections.

use serde_json::json;

use crate::support::{Store, assert_has, sorted};

fn id_of(store: &Store, name: &str) -> String {
    store.json(&["get-knowledge-graph", "--entity-name", name])["nodes"][0]["id"].as_str().unwrap().to_owned()
}

/// The graph is the same when it is worked out from the ledger afresh.
fn assert_survives_a_rebuild(store: &Store) {
    let before = store.triples(&[]);
    assert_eq!(store.json(&["check"])["ok"], true);
    store.stop();
    std::fs::remove_dir_all(store.path.join("views")).unwrap();
    assert_eq!(store.triples(&[]), before);
}

#[test]
fn spellings_of_one_name_are_one_entity() {
    let (store, _) = Store::with([
        "Åsa Öberg works at Quillon Systems Inc.",
        "asa oberg lives in riga",
        "Idris Bello joined Quillon Systems.",
    ]);
    assert_eq!(store.names(), ["Idris Bello", "Quillon Systems", "Riga", "Åsa Öberg"]);
}

#[test]
fn an_abbreviated_place_is_that_place() {
    let (store, _) = Store::with(["Maren Holt lives in NYC.", "Idris Bello lives in New York."]);
    assert_eq!(store.facts(&["nyc"]), ["Idris Bello lives_in New York", "Maren Holt lives_in New York"]);
}

#[test]
fn a_second_bearer_detaches_a_first_name_until_it_is_forgotten() {
    let (store, _) = Store::with(["Maren lives in Riga.", "Maren Holt works at Quillon Systems."]);
    assert_eq!(store.facts(&[]), ["Maren Holt lives_in Riga", "Maren Holt works_for Quillon Systems"]);
    let second = store.add("Maren Vik lives in Perth.", &[]);
    assert_eq!(store.facts(&["Maren Holt"]), ["Maren Holt works_for Quillon Systems"]);
    assert_survives_a_rebuild(&store);
    store.json(&["forget", "--id", &second]);
    assert_eq!(store.facts(&["Maren Holt"]).len(), 2);
    assert_survives_a_rebuild(&store);
}

#[test]
fn an_ambiguous_name_lists_the_ids() {
    let (store, _) = Store::with(["Maren Holt lives in Riga.", "Maren Vik lives in Perth."]);
    let vik = id_of(&store, "Vik");
    assert_has(&store.error(1, &["facts", "Maren"]), &[&id_of(&store, "Holt"), &vik]);
    assert_eq!(store.facts(&[&vik]), ["Maren Vik lives_in Perth"]);
}

#[test]
fn a_known_name_is_found_where_the_model_missed_it() {
    let (store, ids) =
        Store::with(["see logs/quillonix/today for the errors", "Maren Holt works at Quillonix."]);
    assert_eq!(sorted(store.search("anything", &["--entity", "Quillonix"])), sorted(ids.to_vec()));
    assert_survives_a_rebuild(&store);
}

#[test]
fn merge_rename_retype_and_alias_keep_ids_working() {
    let (store, _) = Store::with(["Robert Lund works at Quillon Systems.", "Bob Lund lives in Riga."]);
    let (robert, bob) = (id_of(&store, "Robert"), id_of(&store, "Bob"));
    assert_eq!(store.json(&["entities", "merge", "Bob Lund", "Robert Lund"])["aliases"], json!(["Bob Lund"]));
    assert_eq!(store.json(&["entities", "rename", &bob, "Rob Lund"])["id"], robert);
    assert_eq!(store.json(&["entities", "retype", "Quillon Systems", "Client"])["type"], "client");
    store.json(&["entities", "alias", "Quillon Systems", "QS"]);
    store.add("Idris Bello works at QS.", &[]);
    let facts = [
        "Idris Bello works_for Quillon Systems",
        "Rob Lund lives_in Riga",
        "Rob Lund works_for Quillon Systems",
    ];
    assert_eq!(store.facts(&[]), facts);
    assert_eq!(store.json(&["sparql", "ASK { ?c a mlx:client ; skos:altLabel 'QS' }"])["boolean"], true);
    assert_has(&store.error(1, &["entities", "rename", "Riga", "Idris Bello"]), &["entities merge"]);
    assert_survives_a_rebuild(&store);
}

#[test]
fn split_goes_by_alias_or_by_memory() {
    let (store, ids) = Store::with([
        "Maren Holt works at Quillon Systems.",
        "Maren lives in Riga.",
        "Maren Holt studied at Ghent University.",
    ]);
    store.json(&["entities", "split", "Maren Holt", "Maren"]);
    store.json(&["entities", "split", "Maren Holt", "Maren Holt (the student)", "--memory", &ids[2]]);
    let facts = [
        "Maren lives_in Riga",
        "Maren Holt works_for Quillon Systems",
        "Maren Holt (the student) studied_at Ghent University",
    ];
    assert_eq!(store.facts(&[]), facts);
    assert_survives_a_rebuild(&store);
    store.json(&["entities", "merge", "Maren", "Maren Holt"]);
    assert_eq!(store.facts(&["Maren Holt"]).len(), 2);
}

#[test]
fn assertions_and_retractions_are_dated_and_win_ties() {
    let store = Store::new();
    let id = store.add("Maren Holt lives in Riga.", &["--at", "2020-01-01"]);
    store.json(&["facts", "assert", "Maren", "lives in", "Perth", "--at", "2020-01-01"]);
    store.json(&["facts", "assert", "Maren", "born_on", "17 May 1990"]);
    assert_eq!(store.facts(&[]), ["Maren Holt born_on 1990-05-17", "Maren Holt lives_in Perth"]);
    store.json(&["facts", "retract", "Maren", "lives_in", "Perth", "--at", "2022-01-01"]);
    assert_eq!(store.facts(&["Perth"]), [""; 0]);
    assert_has(&store.error(1, &["facts", "retract", "Maren", "likes", "Riga"]), &["nothing states"]);
    store.json(&["forget", "--id", &id]);
    assert_eq!(store.facts(&["Perth", "--as-of", "2021-01-01"]), ["Maren Holt lives_in Perth"]);
    assert_survives_a_rebuild(&store);
}

#[test]
fn the_config_names_the_user_and_adds_names() {
    let (store, _) = Store::with(["I live in Riga.", "the big blue one is due for a service"]);
    store.json(&["config", "set", "me", "Noor Aziz"]);
    assert_eq!(store.facts(&["user"]), ["Noor Aziz lives_in Riga"]);
    assert_eq!(store.json(&["config", "--namespace", "other"])["me"], json!(null));
    store.json(&["config", "add-name", "Bessie", "--type", "tractor", "--alias", "big blue one"]);
    assert_eq!(store.json(&["reextract"])["updated"], 2);
    assert_eq!(
        store.json(&["get-knowledge-graph", "--entity-type", "Tractor"])["nodes"][0]["name"],
        "Bessie"
    );
    assert_survives_a_rebuild(&store);
}
