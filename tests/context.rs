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

#[test]
fn a_briefing_leads_with_what_stands_however_old() {
    let store = Store::new();
    for text in [
        "Never push directly to main.",
        "I am allergic to walnuts.",
        "We decided to use gRPC between services.",
        "Noor promised to book the hall by 20 January.",
        "Dariusz promised to send the floor plan.",
    ] {
        store.add(text, &["--at", "2020-01-06"]);
    }
    store.add("Dariusz sent the floor plan.", &["--at", "2020-01-08"]);
    store.import((0..60).map(|n| json!({"content": format!("Dusted shelf {n} and wiped its jars.")})));
    let briefing = store.text(&["context", "--max-tokens", "400"]);
    assert!(briefing.starts_with("## Rules\n- Rule: ") && !briefing.contains("floor plan"), "{briefing}");
    assert_has(
        &briefing,
        &[
            "push directly to main",
            "allergic to walnuts",
            "use gRPC",
            "book the hall (due 2020-01-20)",
            "Dusted",
        ],
    );
}

#[test]
fn search_context_and_ask_agree_on_a_revised_value() {
    let store = Store::new();
    let old = store.add("Kestrel is due on 14 March.", &["--at", "2025-01-08"]);
    let new = store.add("Kestrel slipped to 2 May.", &["--at", "2025-02-20"]);
    let (question, then) = ("When is Kestrel due?", ["--as-of", "2025-02-01"]);
    let answer = |flags: &[&str]| store.json(&[&["ask", question], flags].concat())["answer"].take();

    assert_eq!(store.search(question, &[])[0], new);
    assert_eq!(answer(&[]), "Kestrel slipped to 2 May.");
    let block = store.text(&["context", question]);
    assert_has(&block, &["## Facts\n- Kestrel: deadline 2 May", &format!("{old}, outdated]")]);

    assert_eq!(store.search(question, &then), [old]);
    assert_eq!(answer(&then), "Kestrel is due on 14 March.");
    let block = store.text(&[&["context", question], &then[..]].concat());
    assert!(block.contains("Kestrel: deadline 14 March") && !block.contains("outdated"), "{block}");
}

#[test]
fn a_kept_promise_leaves_its_memory_current() {
    let store = Store::new();
    let id = store
        .add("Dariusz promised to send the floor plan. The hall has a slate roof.", &["--at", "2025-05-05"]);
    store.add("Dariusz sent the floor plan.", &["--at", "2025-05-08"]);
    let hit = &store.json(&["search", "What roof does the hall have?"])["results"][0];
    assert_eq!((&hit["id"], &hit["replaced_by"]), (&json!(id), &json!([])));
    let block = store.text(&["context", "Dariusz and the floor plan"]);
    assert!(!block.contains("outdated") && !block.contains("committed to"), "{block}");
}

#[test]
fn a_task_brings_what_bears_on_it_and_an_unrelated_one_nothing() {
    let (store, _) = Store::with([
        "orders-api listens on port 8443.",
        "Never deploy on Fridays.",
        "Install packages with pnpm, not npm.",
    ]);
    let context = |prompt| store.text(&["context", prompt, "--min-score", "0.35"]);
    assert_has(&context("Deploy it"), &["Fridays"]);
    assert_has(&context("get react-query from npm and wire it into the provider"), &["pnpm"]);
    let pasted = context("orders-api hangs:\nTraceback (most recent call last):\nTimeoutError: [Errno 110]");
    assert!(pasted.starts_with("## Facts\n- orders-api: port 8443"), "{pasted}");
    assert_eq!(context("translate good morning into Japanese").trim(), "");
}

#[test]
fn basic_modes_facts_are_in_prompts() {
    let store = Store::basic();
    store.add("Maren Holt lives in Riga.", &["--at", "2020-01-01"]);
    assert_has(
        &store.text(&["context", "Where does Maren live?"]),
        &["## Facts\n- Maren Holt lives in Riga"],
    );
}
