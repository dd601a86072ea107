//! `ask`.

use serde_json::{Value, json};

use crate::journal::Vault;
use crate::residue::assert_erased;
use crate::support::{Store, assert_has, column};

fn studio(store: &Store) -> Vault {
    let vault = Vault::beside(store);
    vault.write(
        "2026-03-02.md",
        "## Atlas\n\nIt rained.\nThe Atlas budget is $40,000. Priya Raman leads Atlas.\n",
    );
    vault.write(
        "2026-03-09.md",
        "## Packing\n\nFor the fair we must bring:\n- two trestles\n- the card reader\n",
    );
    vault.write("2026-04-01.md", "## Atlas\n\nAfter the review, we raised the Atlas budget to $55,000.\n");
    vault.sync(store);
    vault
}

#[test]
fn an_answer_is_a_cited_sentence_from_the_right_time() {
    let store = Store::new();
    let vault = studio(&store);
    let answer = |question: &str| store.json(&["ask", question])["answer"].as_str().unwrap().to_owned();

    let leader = store.json(&["ask", "Who runs Atlas?"]);
    assert_eq!(leader["answer"], "Priya Raman leads Atlas.");
    assert_eq!(
        leader["citations"][0]["source"],
        json!({"path": vault.path("2026-03-02.md"), "start_line": 4, "end_line": 4})
    );
    assert_has(&answer("What is the Atlas budget?"), &["$55,000"]);
    assert_has(&answer("What was the original Atlas budget?"), &["$40,000"]);
    assert_has(&answer("What was the Atlas budget on 5 March 2026?"), &["$40,000"]);
    assert_has(&answer("What must we bring to the fair?"), &["trestles", "card reader"]);
    assert_has(&answer("What happened on 9 March 2026?"), &["fair"]);
    assert_has(
        &store.text(&["ask", "What is the Atlas budget?", "--as-of", "2026-03-20"]),
        &["$40,000", "2026-03-02.md:4"],
    );
    assert_has(&store.text(&["ask", "What is the Atlas budget?"]), &["$40,000", "outdated"]);

    for unknown in ["What is the Zephyr budget?", "What is my blood type?", "When is the Atlas launch?"] {
        assert_eq!(
            store.json(&["ask", unknown]),
            json!({"answer": null, "short_answer": null, "citations": []}),
            "{unknown}"
        );
    }
    assert_has(&store.text(&["ask", "Who leads Borealis?"]), &["no record"]);
    assert_eq!(store.json(&["--namespace", "other", "ask", "Who runs Atlas?"])["answer"], Value::Null);
}

#[test]
fn a_wish_or_a_possibility_answers_only_a_question_about_one() {
    let (store, _) = Store::with([
        "Ravi Menon works on Lantern.",
        "Ravi might move to Lisbon next year.",
        "Noor Haddad wants to work at Fernwick Labs.",
    ]);
    let short = |question: &str| store.json(&["ask", question])["short_answer"].clone();
    assert_eq!([short("Where does Ravi live?"), short("Where does Noor work?")], [Value::Null, Value::Null]);
    assert_eq!(
        [short("Where might Ravi move?"), short("Where does Noor want to work?")],
        ["Lisbon", "Fernwick Labs"]
    );
}

#[test]
fn revising_one_value_of_a_sentence_leaves_it_the_answer_for_the_other() {
    let store = Store::new();
    store.add("The reporting database runs version 14.9 and listens on port 5544.", &["--at", "2025-02-04"]);
    store.add("We upgraded the reporting database to version 16.2.", &["--at", "2025-06-18"]);
    for (question, value) in [
        ("Which version does the reporting database run?", "16.2"),
        ("Which port does the reporting database listen on?", "5544"),
    ] {
        assert_has(store.json(&["ask", question])["answer"].as_str().unwrap(), &[value]);
        assert_has(store.json(&["search", question])["results"][0]["content"].as_str().unwrap(), &[value]);
    }
}

#[test]
fn asserted_jobs_allergies_decisions_and_promises_answer() {
    let store = Store::new();
    for (predicate, object, question) in [
        ("works_as", "nurse", "What does Maren Holt work as?"),
        ("allergic_to", "walnuts", "What is Maren Holt allergic to?"),
        ("decided", "sell the caravan", "What has Maren Holt decided?"),
        ("committed_to", "book the hall", "What has Maren Holt committed to?"),
    ] {
        store.json(&["facts", "assert", "Maren Holt", predicate, object]);
        assert_has(store.json(&["ask", question])["answer"].as_str().unwrap(), &[object]);
    }
}

#[test]
fn a_language_model_writes_from_the_citations_alone() {
    let store = Store::basic();
    studio(&store);
    let seen = store.beside("seen");
    let agent = |reply: &str| format!("sh {}", store.file("agent.sh", format!("cat > {seen}; {reply}")));
    let ask = |question, agent: &str| store.json(&["ask", question, "--agent", agent]);

    assert_eq!(ask("Who keeps bees?", &agent("echo Nobody."))["answer"], Value::Null);
    assert!(!std::path::Path::new(&seen).exists());
    let written = ask("Who leads Atlas?", &agent("echo 'Priya does [1].'"));
    assert_eq!(
        (&written["answer"], &written["citations"][0]["text"]),
        (&json!("Priya does [1]."), &json!("Priya Raman leads Atlas."))
    );
    let prompt = std::fs::read_to_string(&seen).unwrap();
    assert!(prompt.contains("Priya Raman leads Atlas.") && !prompt.contains("trestles"), "{prompt}");
    assert_eq!(ask("Who leads Atlas?", &agent("echo 'No record.'"))["answer"], Value::Null);
    assert_has(
        &store.error(1, &["ask", "Who leads Atlas?", "--agent", &agent("echo broke >&2; exit 3")]),
        &["broke"],
    );
}

#[test]
fn erasure_takes_the_unanswered_questions_with_it() {
    let store = Store::basic();
    let vault = studio(&store);
    store.json(&["ask", "Where is the zebraquartz hidden?"]);
    store.json(&["dream"]);
    assert_has(&std::fs::read_to_string(vault.path("DREAMS.md")).unwrap(), &["zebraquartz"]);
    store.json(&["forget", "--id", &store.add("A passing thought.", &[]), "--purge"]);
    assert!(!vault.0.join("DREAMS.md").exists());
    assert_erased(&store, &["zebraquartz"]);
}

#[test]
fn a_question_is_read_as_a_path_and_its_query_can_be_run() {
    let (store, [manager, home, _, gossip]) = Store::with([
        "Ravi Menon reports to Ingrid Solheim.",
        "Ingrid Solheim lives in Trondheim.",
        "Noor Haddad reports to Ingrid Solheim.",
        "Ravi asked why a manager should get a live demo.",
    ]);
    let found = store.json(&["ask", "Where does Ravi's manager live?", "--explain"]);
    assert_eq!(found["short_answer"], "Trondheim");
    assert_eq!(column(&found["citations"], "memory"), [home.clone(), manager.clone()]);
    let query = found["query"].as_str().unwrap();
    assert_has(query, &["ml:reportsTo/schema:homeLocation"]);
    assert_has(&store.text(&["sparql", query]), &["Trondheim"]);
    assert_eq!(store.search("Where does Ravi's manager live?", &["-k", "2"]), [home, manager]);

    for (question, expected) in [
        ("Which municipality does Ravi's manager live in?", json!("Trondheim")),
        ("How many people report to Ingrid?", json!("2")),
        ("Does Noor's boss live in Trondheim?", json!("Yes")),
        ("Where does Ravi Menon live?", Value::Null),
        ("Where was Ingrid born?", Value::Null),
        ("Who is Noor married to?", Value::Null),
    ] {
        assert_eq!(store.json(&["ask", question])["short_answer"], expected, "{question}");
    }
    assert_eq!(
        store.json(&["ask", "Where does Ravi's manager live?", "--tag", "none"])["answer"],
        Value::Null
    );
    let boost = "?memory schema:text ?text FILTER CONTAINS(?text, 'should')";
    assert_eq!(store.search("Ravi", &["--boost", boost])[0], gossip);
}

#[test]
fn the_reader_picks_a_few_words_and_knows_who_said_them() {
    let store = Store::new();
    for (speaker, text) in [
        ("Maren", "I went to a pottery fair yesterday. I bought a blue teapot there, and then it rained."),
        ("Idris", "Lovely! I stayed at home and mended my bicycle."),
    ] {
        store.add(text, &["--speaker", speaker, "--session", "s", "--at", "2023-05-08"]);
    }
    let short = |question| store.json(&["ask", question])["short_answer"].clone();
    assert_eq!(short("What did Maren buy at the pottery fair?"), "a blue teapot");
    assert_eq!(short("When did Maren go to the pottery fair?"), "7 May 2023");
    assert_eq!(store.json(&["ask", "What did Idris buy at the pottery fair?"])["answer"], Value::Null);
}
