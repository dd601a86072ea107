//! `redact`, `forget --purge` and `vacuum` leave the text in no file.

use std::collections::BTreeSet;

use serde_json::json;

use crate::residue::{assert_erased, in_bytes, in_graphs, in_vectors, vector_of};
use crate::support::{Store, assert_has, column, eventually};

const KEPT: &str = "Maren Holt works at Quillon Systems.";
const SECRET: &str = "zq7-4821-xylophone";

/// Enough other memories to split the ledger's pages.
fn pad(store: &Store) {
    let rows = (0..150).map(|n| json!({"namespace": "other", "content": format!("Filler number {n}.")}));
    store.json(&["import", "--intelligence", "basic", &store.jsonl("filler.jsonl", rows)]);
}

#[test]
fn a_redacted_text_is_in_no_file_version_or_vector() {
    let (store, _) = Store::with([KEPT]);
    let (tag, note) = (format!("key-{SECRET}"), format!("note=it is {SECRET}"));
    let id =
        store.add(&format!("The vault code is {SECRET}, says Maren."), &["--tag", &tag, "--metadata", &note]);
    pad(&store);
    store.json(&["edit", "--id", &id, "--text", &format!("Maren changed the vault code to {SECRET} today.")]);
    store.stop();
    let vector = vector_of(&store, &id);
    assert!(in_graphs(&store, SECRET) && in_vectors(&store, &vector) && !in_bytes(&store, SECRET).is_empty());

    store.search(SECRET, &[]);
    let redacted = store.json(&["redact", "--id", &id, "--remove", SECRET]);
    assert_eq!(
        (&redacted["content"], &redacted["removed"]),
        (&json!("Maren changed the vault code to  today."), &json!(6))
    );
    assert_erased(&store, &[SECRET]);
    assert!(!in_vectors(&store, &vector) && in_bytes(&store, &vector).is_empty());
    assert_eq!(
        column(&store.json(&["history", "--id", &id])["versions"], "content")[0],
        "The vault code is , says Maren."
    );
    assert_eq!(store.search("vault code", &[])[0], id);
    assert_eq!(store.json(&["check"])["ok"], true);
}

#[test]
fn redaction_refuses_what_it_cannot_do_and_names_other_holders() {
    let store = Store::basic();
    let [id, twin] = ["Code aabb and ab.", "Another ab."].map(|text| store.add(text, &[]));
    assert_has(&store.error(1, &["redact", "--id", &id, "--remove", "AB"]), &["letter case"]);
    assert_has(&store.error(1, &["redact", "--id", &twin, "--remove", "Another ab."]), &["forget --purge"]);
    let redacted = store.json(&["redact", "--id", &id, "--remove", "ab"]);
    assert_eq!((&redacted["content"], &redacted["also_in"]), (&json!("Code  and ."), &json!([twin])));
}

#[test]
fn a_purge_takes_aliases_corrections_and_the_namespace_with_it() {
    let (store, [_, id]) = Store::with([KEPT, "Dr. Zebulon Quarrystone lives in Ouagadougou."]);
    store.json(&["entities", "alias", "Zebulon", "Zebbiedebbie"]);
    store.json(&["facts", "retract", "Zebulon", "lives_in", "Ouagadougou"]);
    store.json(&["entities", "alias", "Maren", "Mazza"]);
    assert_eq!(store.json(&["forget", "--id", &id, "--purge"])["deleted"], 1);
    assert_erased(&store, &["Zebulon", "Quarrystone", "Ouagadougou", "Zebbiedebbie"]);
    assert_eq!(store.facts(&["Mazza"]), ["Maren Holt works_for Quillon Systems"]);

    let id = store.add("Cornelius Underhill lives in Perth.", &[]);
    store.json(&["entities", "retype", "Cornelius Underhill", "client"]);
    store.json(&["edit", "--id", &id, "--text", "Someone lives in Perth."]);
    store.json(&["forget", "--id", &id, "--purge"]);
    assert_erased(&store, &["Underhill"]);

    store.json(&["facts", "assert", "Thaddeus Wrenfield", "knows", "Maren"]);
    store.json(&["forget", "--entity", "Thaddeus Wrenfield", "--purge"]);
    assert_erased(&store, &["Wrenfield"]);

    let theirs = ["--namespace", "perpetua.vanterpool"];
    store.add("I like marzipan.", &theirs);
    store.json(&[&["config", "set", "me", "Perpetua Vanterpool"], &theirs[..]].concat());
    store.json(&[&["forget", "--all", "--purge"], &theirs[..]].concat());
    assert_erased(&store, &["vanterpool", "marzipan"]);
    store.stop();
    assert_erased(&store, &["vanterpool"]);
    assert_eq!((store.contents(&[]), &store.json(&["check"])["ok"]), (vec![KEPT.to_owned()], &json!(true)));
}

#[test]
fn a_plain_forget_is_erased_by_vacuum_or_in_time_by_itself() {
    let store = Store::basic();
    let forget = || {
        let id = store.add(&format!("The code is {SECRET}."), &[]);
        store.triples(&[]);
        store.json(&["forget", "--id", &id]);
    };
    assert_eq!(store.json(&["forget", "--tag", "unused"])["deleted"], 0);
    assert_eq!(store.json(&["check"])["erasure_due"], false);
    forget();
    assert_eq!(store.json(&["check"])["erasure_due"], true);
    store.stop();
    assert!(in_graphs(&store, SECRET));
    store.json(&["vacuum"]);
    assert_erased(&store, &[SECRET]);

    forget();
    store.json(&["config", "set", "vacuum_seconds", "1"]);
    eventually(|| store.json(&["check"])["erasure_due"] == false);
    assert_erased(&store, &[SECRET]);
}

#[test]
fn a_purge_renews_only_its_own_namespace_and_the_small_ones_graph() {
    let store = Store::basic();
    let rows = (0..3000)
        .map(|n| json!({"id": format!("m{n}"), "content": format!("Ola{n} Berg lives in Town{n}x.")}));
    store.import(rows);
    let [small, other] = [["--namespace", "small"], ["--namespace", "other"]];
    let id = store.add(&format!("The code is {SECRET}."), &small);
    store.add(KEPT, &other);
    let (others_graph, checked) = (store.triples(&other), store.json(&["check"]));
    store.stop();
    let parts = || -> BTreeSet<_> {
        let folders = ["graphs", "indexes"].into_iter().flat_map(|name| store.view(name).read_dir().unwrap());
        folders.map(|entry| entry.unwrap().path()).collect()
    };
    let (before, free_pages) = (parts(), || {
        let ledger = rusqlite::Connection::open(store.path.join("ledger.sqlite3")).unwrap();
        ledger.pragma_query_value(None, "freelist_count", |row| row.get::<_, i64>(0)).unwrap()
    });
    assert!(before.len() == 3 && checked["ok"] == true && in_graphs(&store, SECRET));

    store.json(&[&["forget", "--id", &id, "--purge"], &small[..]].concat());
    assert_erased(&store, &[SECRET]);
    assert_eq!(Vec::from_iter(before.difference(&parts())), [&store.view("graphs/shared-0")]);
    assert_eq!(store.triples(&other), others_graph);

    let id = store.add(&format!("The code is {SECRET}. ").repeat(2000), &[]);
    store.json(&["forget", "--id", &id, "--purge"]);
    store.json(&["forget", "--id", "m7", "--purge"]);
    assert_erased(&store, &[SECRET, "Town7x"]);
    assert!(before.is_disjoint(&parts()) && store.json(&["check"])["ok"] == true);

    store.stop();
    assert!(free_pages() > 0, "the ledger was not rewritten");
    store.json(&["vacuum"]);
    store.stop();
    assert_eq!(free_pages(), 0);
}

#[test]
fn an_emptied_namespace_leaves_no_vector_beside_those_of_others() {
    let (store, [kept]) = Store::with([KEPT]);
    let theirs = ["--namespace", "theirs"];
    let id = store.add("I like marzipan.", &theirs);
    store.stop();
    let [kept, theirs_vector] = [kept, id].map(|id| vector_of(&store, &id));
    assert!(in_vectors(&store, &theirs_vector));
    store.json(&[&["forget", "--all", "--purge"], &theirs[..]].concat());
    assert!(in_vectors(&store, &kept) && !in_vectors(&store, &theirs_vector));
    assert_eq!(in_bytes(&store, &theirs_vector), [""; 0]);
}

#[test]
fn an_erasure_that_is_cut_short_goes_on_by_itself() {
    let store = Store::basic();
    store.add(KEPT, &[]);
    for failpoint in ["erasure-recorded", "ledger-scrubbed", "views-built", "views-swapped"] {
        let id = store.add(&format!("The code is {SECRET}."), &[]);
        store.arm(failpoint);
        store.error(1, &["forget", "--id", &id, "--purge"]);
        store.await_crash();
        eventually(|| store.json(&["check"])["erasure_due"] == false);
        assert_erased(&store, &[SECRET]);
        assert_eq!(
            (store.contents(&[]), &store.json(&["check"])["ok"]),
            (vec![KEPT.to_owned()], &json!(true)),
            "{failpoint}"
        );
    }
}

#[test]
fn reads_and_writes_go_on_while_views_are_rebuilt() {
    let store = Store::basic();
    pad(&store);
    let count = "SELECT (COUNT(*) AS ?n) { [] a ml:Memory }";
    let written = std::thread::scope(|scope| {
        let vacuums = scope.spawn(|| (0..8).for_each(|_| drop(store.json(&["vacuum"]))));
        let mut written = 0;
        while !vacuums.is_finished() {
            written += 1;
            store.add(&format!("Note number {written}."), &[]);
            assert_eq!(
                store.json(&["sparql", count])["results"]["bindings"][0]["n"]["value"],
                written.to_string()
            );
        }
        written
    });
    assert_eq!((store.contents(&[]).len(), &store.json(&["check"])["ok"]), (written, &json!(true)));
}
