//! The block for a prompt.

use serde_json::json;

use crate::support::{Store, assert_has};

#[test]
fn current_facts_come_before_dated_sources_with_no_repeats() {
    let store = Store::new();
    store.import([
        json!({"id": "old", "content": "Maren Holt lives in Riga.", "created_at": "2020-01-01"}),
        json!({"id": "new", "content": "Maren Holt moved to Perth.", "created_at": "2024-01-01"}),
        json!({"id": "echo", "content": "maren holt moved to perth", "created_at": "2024-01-01"}),
    ]);
    let block = store.text(&["context", "Where does Maren live?"]);
    assert!(
        block.starts_with(
            "## Facts\n- Maren Holt lives in Perth (since 2024-01-01)\n\n## Memories\n- [2024-01-01, "
        ),
        "{block}"
    );
    assert!(
        block.ends_with("- [2020-01-01, old, outdated] Maren Holt lives in Riga.\n")
            && block.lines().count() == 6,
        "{block}"
    );
}

#[test]
fn the_block_stays_within_any_budget() {
    let store = Store::new();
    store.import((0..30).map(|n| json!({"content": format!("Shelf {n} holds jars.\n# Not a heading\n{}", "They are dusted often. ".repeat(n))})));
    for budget in [1, 40, 150, 2000] {
        let block = store.json(&["context", "dusted jars", "--max-tokens", &budget.to_string()]);
        let text = block["text"].as_str().unwrap();
        assert!(block["tokens"].as_u64().unwrap() <= budget && text.len() as u64 <= 4 * budget);
        assert_eq!(text.is_empty(), budget == 1);
        assert!(!text.contains("\n# Not"));
    }
}

#[test]
fn without_a_query_it_is_a_briefing() {
    let store = Store::new();
    store.add("I prefer green tea.", &["--at", "2020-01-01"]);
    store.add("Never deploy on Fridays.", &["--at", "2020-01-01", "--priority", "high"]);
    store.add("The old shed was painted.", &["--at", "2020-01-01"]);
    store.add("Maren Holt joined Quillon Systems.", &[]);
    let briefing = store.text(&["context"]);
    assert_has(
        &briefing,
        &[
            "user likes green tea",
            "Never deploy on Fridays.",
            "## Changed lately\n- Maren Holt works for Quillon Systems",
        ],
    );
    assert!(!briefing.contains("shed"));
}
