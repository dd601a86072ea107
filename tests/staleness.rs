//! Time and staleness belong to a sentence, not to its section.

use std::fs::File;

use serde_json::json;

use crate::journal::{Vault, holding, id_of};
use crate::residue::assert_erased;
use crate::support::{Store, assert_has};

/// Writes a file as if on a day, and syncs.
fn save(store: &Store, vault: &Vault, name: &str, text: &str, day: &str) {
    let saved = memlace_engine::time::parse(&format!("{day}T12:00:00Z")).unwrap();
    File::open(vault.write(name, text).path(name)).unwrap().set_modified(saved.into()).unwrap();
    vault.sync(store);
}

#[test]
fn an_edit_elsewhere_in_a_note_revives_nothing_and_one_ended_fact_spares_its_neighbours() {
    let store = Store::new();
    let vault = Vault::beside(&store);
    let lines = "- The Kite budget is $8k.\n- Ada Voss lives in Oslo.\n";
    save(&store, &vault, "plans.md", lines, "2025-01-10");
    save(&store, &vault, "2025-03-10.md", "The Kite budget is now $9k.", "2025-03-10");
    let grown = format!("- The door code is 4471. %% Ask Zora %%\n\n# Later\n{lines}- The kiln is blue.\n");
    save(&store, &vault, "plans.md", &grown, "2025-06-01");

    let budgets = |store: &Store, flags: &[&str]| store.facts(&[&["Kite"], flags].concat());
    assert_eq!(budgets(&store, &[]), ["Kite budget $9k"]);
    assert_eq!(budgets(&store, &["--as-of", "2025-02-01"]), ["Kite budget $8k"]);

    let id = id_of(&store, "Oslo");
    let context = store.text(&["context", "Where does Ada Voss live, and what is the door code?"]);
    let current =
        format!("[2025-01-10, {id}] # Later - Ada Voss lives in Oslo. [2025-06-01] - The kiln is blue.");
    assert_has(
        &context,
        &[&current, &format!("{id}, outdated] # Later - The Kite budget is $8k.\n"), "4471"],
    );
    assert!(!context.contains("Zora"), "{context}");
    let hit = &store.json(&["search", "Where does Ada live?"])["results"][0];
    assert_eq!(json!([hit["replaced_by"], hit["outdated"]]), json!([[], ["- The Kite budget is $8k."]]));
    let cited = &store.json(&["ask", "Where does Ada live?"])["citations"][0];
    assert_eq!(json!([cited["day"], cited["outdated"]]), json!(["2025-01-10", false]));
    let earlier = store.text(&["--json", "search", "Ada and the kiln", "--as-of", "2025-02-01"]);
    assert!(earlier.contains("Oslo") && !earlier.contains("blue"), "{earlier}");

    // The times outlast a redaction, another sync and an export.
    store.json(&["redact", "--id", &id, "--remove", "Oslo"]);
    vault.write("plans.md", grown + "- It is hot.\n").sync(&store);
    assert_erased(&store, &["Oslo"]);
    let copy = Store::new();
    copy.json(&["import", &store.file("all.jsonl", store.text(&["export"]))]);
    assert_eq!(holding(&copy, "kiln")["sentence_times"], holding(&store, "kiln")["sentence_times"]);
    assert_eq!([budgets(&store, &[]), budgets(&copy, &[])], [["Kite budget $9k"]; 2]);
}

#[test]
fn a_tick_ends_a_commitment_in_place_or_from_a_later_note() {
    let store = Store::new();
    let vault = Vault::beside(&store);
    let tasks = "- [ ] Book the venue\n- [ ] Renew the insurance\n- [ ] Order the tents\n";
    save(&store, &vault, "2025-01-10.md", tasks, "2025-01-10");
    save(&store, &vault, "2025-01-10.md", &tasks.replacen("[ ]", "[x]", 1), "2025-01-15");
    save(&store, &vault, "2025-01-20.md", "- [x] Renew the insurance\n", "2025-01-20");
    let facts = store.json(&["facts", "--all"])["facts"].as_array().unwrap().clone();
    let periods = Vec::from_iter(facts.iter().map(|it| json!([it["from_day"], it["to_day"]])));
    assert_eq!(
        json!(periods),
        json!([["2025-01-10", "2025-01-15"], ["2025-01-10", null], ["2025-01-10", "2025-01-20"]]),
        "{facts:?}"
    );
}
