//! The ranker's promises.

use serde_json::{Value, json};

use crate::support::{Store, assert_has, sorted};

const FACTORS: [&str; 6] = ["semantic", "keyword", "entity", "path", "recency", "frequency"];

#[test]
fn merit_is_the_weighted_mean_of_six_live_factors() {
    let (store, [_, boss, _]) = Store::with([
        "Idris Bello reports to Yuki Arai.",
        "Yuki Arai lives in Kyoto.",
        "The kettle is descaled monthly.",
    ]);
    store.json(&["get", "--id", &boss]);
    let reply = store.json(&["search", "Where does Idris Bello's manager live?", "--explain"]);
    let results = reply["results"].as_array().unwrap();
    for result in results {
        let product = |factor: &&str| {
            result["factors"][factor].as_f64().unwrap()
                * result["explanation"]["weights"][factor].as_f64().unwrap()
        };
        assert!(
            (FACTORS.iter().map(product).sum::<f64>() - result["explanation"]["merit"].as_f64().unwrap())
                .abs()
                < 1e-5
        );
    }
    for factor in FACTORS {
        let values = || results.iter().map(|result| result["factors"][factor].as_f64().unwrap());
        assert!(
            values().any(|value| value > 0.0) && values().all(|value| (0.0..=1.0).contains(&value)),
            "{factor}"
        );
    }
    let answer = results.iter().find(|result| result["id"] == boss).unwrap();
    assert_has(&answer["explanation"]["path"].to_string(), &["Idris Bello", "Yuki Arai"]);
}

#[test]
fn the_graph_brings_in_what_words_and_meaning_miss() {
    let store = Store::new();
    let others = ["Paulo Reis", "Noor Aziz", "Emil Strand", "Lena Vogt"]
        .map(|name| format!("{name}'s manager has to live with the decision."));
    store.import(others.map(|text| json!({"content": text})));
    let ids =
        ["Idris Bello reports to Yuki Arai.", "Yuki Arai moved to Kyoto."].map(|text| store.add(text, &[]));
    let best_two = |weights| {
        sorted(
            store.search("Where does Idris Bello's manager live?", &["--top-k", "2", "--weights", weights]),
        )
    };
    assert_eq!(best_two("default"), sorted(ids.to_vec()));
    assert!(!best_two("default,path=0").contains(&ids[1]));
}

#[test]
fn a_hit_leads_to_the_note_whose_title_it_names() {
    let (store, [_, linked, _]) = Store::with([
        "When the pump stalls, follow the cold restart drill.",
        "# Cold restart drill\nClose both valves, then hold the red button.",
        "# Holiday rota\nNobody is away in March.",
    ]);
    let path = || {
        let results = store.json(&["search", "the pump stalls", "--explain"])["results"].take();
        results.as_array().unwrap().iter().find(|result| result["id"] == linked).unwrap()["explanation"]["path"].to_string()
    };
    assert_has(&path(), &["mentions its title"]);
    store.json(&["edit", "--id", &linked, "--text", "# Valves\nClose both."]);
    assert_eq!(path(), "[]");
}

#[test]
fn filters_apply_before_the_top_k_is_cut() {
    let store = Store::new();
    store.import(
        (0..300).map(|n| json!({"content": format!("Blockers for launch {n}."), "created_at": "2024-01-01"})),
    );
    store.import([
        json!({"id": "a", "content": "Idris Bello reports to Yuki Arai.", "tags": ["org"], "created_at": "2025-03-01T18:00:00Z"}),
        json!({"id": "b", "content": "Idris Bello bought a kayak.", "tags": ["fun"], "created_at": "2025-04-01"}),
        json!({"id": "c", "content": "The cache runs on Redis.", "created_at": "2025-05-01"}),
    ]);
    for (flags, expected) in [
        (&["--entity", "idris"][..], &["a", "b"][..]),
        (&["--entity", "Idris", "--entity", "Yuki Arai"], &["a"]),
        (&["--entity-type", "Technologies"], &["c"]),
        (&["--tag", "org", "--tag", "fun"], &["a", "b"]),
        (&["--since", "2025-04-01"], &["b", "c"]),
        (&["--since", "2025-01-01", "--until", "2025-03-01"], &["a"]),
        (&["--where", "?entity ml:reportsTo+/rdfs:label 'Yuki Arai'"], &["a", "b"]),
        (&["--where", "?memory schema:keywords 'fun'"], &["b"]),
    ] {
        assert_eq!(
            sorted(store.search("launch blockers", &[flags, &["--top-k", "3"]].concat())),
            expected,
            "{flags:?}"
        );
    }
    assert_eq!(store.search("launch blockers", &["--top-k", "1000"]).len(), 303);
}

#[test]
fn a_turn_borrows_from_its_session_and_a_chunk_from_its_headings() {
    let store = Store::new();
    let turn = |id: &str, session: &str, text: &str| json!({"id": id, "session": session, "speaker": "Noor", "content": text});
    store.import([
        turn("asked", "one", "Which paint did you pick for the hallway?"),
        turn("answer", "one", "The sage one, in the end."),
        turn("decoy", "two", "The sage one, in the end!"),
        json!({"id": "manual", "content": "# Boiler\nBought new.\n## Upkeep\nEvery October.\n# Roof\nSlate.\n## Upkeep\nEvery spring."}),
    ]);
    assert_eq!(store.search("hallway paint", &[])[..2], ["asked", "answer"]);
    assert_eq!(store.json(&["find", "roof upkeep"])["result"]["passage"], "## Upkeep\nEvery spring.");
    assert_eq!(store.search("anything", &["--entity", "Noor"]).len(), 3);
}

#[test]
fn a_replacement_outranks_what_it_replaced_which_is_marked() {
    let store = Store::new();
    let old = store.add("The deadline for the grant report is 3 May.", &["--at", "2025-01-01"]);
    let new = store.add("Pushed back to 9 June.", &["--at", "2025-02-01", "--supersedes", &old]);
    let home = store.add("Maren Holt lives in Riga and plays the oboe.", &["--at", "2020-01-01"]);
    let moved = store.add("Maren Holt relocated to Perth.", &["--at", "2024-01-01"]);
    for flags in [&[][..], &["--rerank"]] {
        let results = store
            .json(&[&["search", "When is the deadline for the grant report?"], flags].concat())["results"]
            .take();
        assert_eq!(
            (&results[0]["id"], &results[1]["id"], &results[1]["replaced_by"]),
            (&json!(new), &json!(old), &json!([new]))
        );
        assert_eq!(store.search("Where does Maren live?", flags)[0], moved);
    }
    assert_eq!(store.search("What was the original deadline for the grant report?", &[])[0], old);
    assert_eq!(store.search("Where did Maren live in 2022?", &[])[0], home);
    assert_eq!(store.search("Does Maren play the oboe?", &[])[0], home);
}

#[test]
fn questions_about_time_choose_among_equals() {
    let store = Store::new();
    let days = ["2024-02-10", "2024-06-10", "2025-01-10", "2025-08-10"];
    store.import(days.iter().zip(["filling", "cleaning", "crown", "x-ray"]).map(|(day, what)| {
        json!({"id": day, "created_at": day, "content": format!("Dentist visit: had a {what}.")})
    }));
    store.add("Bought a kayak.", &["--at", "2024-09-01"]);
    for (question, day) in [
        ("first dentist visit", 0),
        ("latest dentist visit", 3),
        ("dentist visit in June", 1),
        ("dentist visit between November 2024 and March 2025", 2),
        ("dentist visit after March 2025", 3),
        ("dentist visit before the kayak", 1),
        ("dentist visit after the kayak", 2),
    ] {
        assert_eq!(store.search(question, &[])[0], days[day], "{question}");
    }
}

#[test]
fn popularity_saturates_and_cannot_lock_out_the_right_memory() {
    let (store, [popular, right]) =
        Store::with(["The office wifi is slow.", "The office wifi password is in the blue binder."]);
    let frequency = || {
        store.json(&["search", "--batch", &store.jsonl("q", [json!({"query": "slow wifi"})])])["results"][0]["factors"]["frequency"].take()
    };
    assert_eq!((frequency(), frequency()), (json!(0.0), json!(0.0)));
    (0..60).for_each(|_| drop(store.json(&["get", "--id", &popular])));
    let used = frequency();
    store.stop();
    assert!(used.as_f64().unwrap() > 0.0 && frequency() == used);
    assert_eq!(store.search("office wifi password", &[])[0], right);
    assert_eq!(store.search("office wifi password", &["--weights", "frequency=1"])[0], popular);
}

#[test]
fn a_minimum_score_says_when_nothing_is_relevant() {
    let (store, [id, _]) =
        Store::with(["The spare key is under the blue flowerpot.", "Maren Holt lives in Riga."]);
    let find = |question| store.json(&["find", question, "--min-score", "0.5"])["result"].take();
    assert_eq!(store.search("Where is the spare key?", &["--min-score", "0.2"]), [id.as_str()]);
    assert!(find("Where is the spare key?")["score"].as_f64().unwrap() > 0.9);
    let perfect = ["find", "Where is the spare key?", "--min-score", "0.8"];
    for flags in [&["--weights", "r3"][..], &["--rerank"], &["--intelligence", "basic"]] {
        assert_eq!(store.json(&[&perfect, flags].concat())["result"]["id"], id);
    }
    assert_eq!(find("What is the boiling point of nitrogen?"), Value::Null);
    let ferry = store.add("The ferry leaves at dawn.", &["--tag", "trips", "--session", "chat"]);
    for excluded in [["--exclude-tag", "trips"], ["--exclude-session", "chat"]] {
        assert!(!store.search("ferry", &excluded).contains(&ferry));
    }
    assert_eq!(store.search("boat departure time", &["--min-score", "0.3"])[0], ferry);
}

#[test]
fn profiles_and_the_stores_own_weights_are_used() {
    let (store, _) = Store::with(["The kettle is descaled monthly."]);
    let weights = |flags: &[&str]| {
        store.json(&[&["find", "kettle", "--explain"], flags].concat())["result"]["explanation"]["weights"]
            .take()
    };
    let r3 = json!({"semantic": 0.5, "keyword": 0.2, "entity": 0.15, "path": 0.0, "recency": 0.1, "frequency": 0.05});
    assert_eq!(weights(&["--weights", "r3"]), r3);
    assert_eq!(weights(&["--weights", "timeless"])["recency"], 0.0);
    store.json(&["config", "set", "weights", "r3"]);
    assert_eq!(weights(&[]), r3);
}
