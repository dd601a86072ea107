//! Choosing a store's embedder, changing it, and doing without one.

use memlace::blocking::Memlace;
use memlace::{Embedder, Embedding, ErrorKind};
use serde_json::json;

use crate::embedders::StandIn;
use crate::residue::in_bytes;
use crate::support::{Store, assert_has, failed, succeeded};

const FERRY: &str = "The ferry leaves at dawn.";
const BY_MEANING: [&str; 2] = ["--weights", "semantic=1"];

fn dimension(store: &Store) -> u64 {
    store.json(&["stats"])["embedder"]["dimension"].as_u64().unwrap()
}

#[test]
fn a_service_is_called_only_when_asked_for_with_the_commands_own_key() {
    let (service, store, url) = (StandIn::start(), Store::new(), "--embedder-url");
    service.require_key("sk-test-4821");
    let with_key = |store: &Store, arguments: &[&str]| {
        store.command(arguments).env("OPENAI_API_KEY", "sk-test-4821").output().unwrap()
    };
    let local = Store::new();
    succeeded(with_key(&local, &["add", FERRY]));
    assert_eq!(dimension(&local), 384);

    // The daemon is running already, and has no key.
    succeeded(store.command(&["stats"]).env_remove("OPENAI_API_KEY").output().unwrap());
    succeeded(with_key(&store, &["add", FERRY, "--embedder", "openai", url, &service.url()]));
    assert_eq!((dimension(&store), &store.json(&["stats"])["embedder"]["provider"]), (64, &json!("openai")));
    store.stop();
    assert_has(
        &failed(1, store.command(&["search", "ferry"]).env_remove("OPENAI_API_KEY").output().unwrap()),
        &["OPENAI_API_KEY"],
    );
    assert_has(&succeeded(with_key(&store, &["search", "ferry"])), &[FERRY]);
    assert_has(&store.error(1, &["search", "ferry", "--embedder", "local"]), &["rebuild-index"]);
    assert_eq!(in_bytes(&store, "sk-test-4821"), [""; 0]);
}

#[test]
fn another_model_behind_the_same_url_is_noticed() {
    let (service, store) = (StandIn::start(), Store::new());
    service.require_key("key");
    let run =
        |arguments: &[&str]| store.command(arguments).env("MEMLACE_EMBEDDER_KEY", "key").output().unwrap();
    store.json(&["config", "set", "ner", "patterns"]);
    succeeded(run(&["add", "It has no vector.", "--intelligence", "basic", "--embedder", &service.url()]));
    succeeded(run(&["add", FERRY]));
    succeeded(run(&["search", "ferry"]));
    let asked = service.requests().len();
    succeeded(run(&["search", "dawn"]));
    assert_eq!(service.requests().len(), asked + 1, "watching costs no further request");

    service.swap_model();
    // First under the daemon that saw the earlier model, and then under a new one.
    for _ in 0..2 {
        let output = run(&["check"]);
        assert_has(&String::from_utf8_lossy(&output.stdout), &["model has changed"]);
        assert_has(&failed(1, output), &["rebuild-index"]);
        for refused in [["search", "boat"], ["add", "The kettle is new."]] {
            assert_has(&failed(1, run(&refused)), &["model has changed", "rebuild-index"]);
        }
        store.stop();
    }
    service.swap_model();
    assert_has(&succeeded(run(&["search", "boat ferry"])), &[FERRY]);

    service.swap_model();
    succeeded(run(&["rebuild-index"]));
    assert_has(&succeeded(run(&[&["find", "ferry"][..], &BY_MEANING].concat())), &[FERRY]);
    assert!(!succeeded(run(&["check"])).contains("not checked"));
    service.fail_after(0, 404);
    assert_has(&succeeded(run(&["check"])), &["The embedder was not checked", "404"]);
}

#[test]
fn a_changed_model_in_the_same_folder_is_noticed() {
    let store = Store::new();
    let folder = store.beside("model");
    let model = crate::local_models::variant(store.beside("").as_ref(), "model", &[]);
    store.json(&["config", "set", "ner", "patterns"]);
    store.add(FERRY, &["--model", model.model()]);
    store.stop();
    for (file, content) in crate::local_models::pooled_by("cls_token") {
        std::fs::write(format!("{folder}/{file}"), content.to_string()).unwrap();
    }
    assert_has(&store.error(1, &["search", "ferry"]), &["model has changed"]);
    assert_has(&store.error(1, &["check"]), &["rebuild-index"]);
}

#[test]
fn an_interrupted_rebuild_leaves_the_old_index_and_the_next_goes_on() {
    let (service, (store, [ferry, _])) =
        (StandIn::start(), Store::with([FERRY, "The kettle is descaled monthly."]));
    let rows = (0..200).map(|n| json!({"namespace": "other", "content": format!("Filler number {n}.")}));
    store.json(&["import", "--intelligence", "basic", &store.jsonl("rows.jsonl", rows)]);
    let rebuild = ["rebuild-index", "--embedder", &service.url()];
    let assert_local_index = || {
        assert_eq!((dimension(&store), &store.search("boat departure", &BY_MEANING)[0]), (384, &ferry));
        assert_eq!(store.json(&["check"])["ok"], true);
    };
    service.fail_after(2, 400);
    store.error(1, &rebuild);
    assert_local_index();
    service.recover();
    store.arm("index-half-staged");
    store.error(1, &rebuild);
    store.await_crash();
    assert_local_index();

    store.json(&["edit", "--id", &ferry, "--text", "The ferry leaves at noon."]);
    let asked = service.requests().len();
    assert_eq!(store.json(&rebuild)["rebuilt"], 202);
    let sent: usize = service.requests()[asked..].iter().map(|request| request.texts().len()).sum();
    assert_eq!(sent, 1 + (202 - 128) + 1, "a trial, what was not staged, and the edit");
    assert_eq!((dimension(&store), &store.search("noon", &BY_MEANING)[0]), (64, &ferry));
    assert!(
        store.json(&["find", "filler", "--namespace", "other"])["result"]["factors"]["semantic"].as_f64()
            > Some(0.0)
    );

    store.arm("index-switched");
    store.error(1, &["rebuild-index", "--embedder", "local"]);
    store.await_crash();
    assert_local_index();
}

#[test]
fn basic_intelligence_needs_no_model_and_reextract_upgrades_it() {
    let store = Store::new();
    let offline = |arguments: &[&str]| {
        let mut command = store.command(&[&["--intelligence", "basic"], arguments].concat());
        command.env("HF_HOME", store.beside("no-models")).env("HF_HUB_OFFLINE", "1").output().unwrap()
    };
    for text in [FERRY, "Maren Holt works at Quillon Systems."] {
        succeeded(offline(&["add", text]));
    }
    assert_has(&succeeded(offline(&["facts"])), &["Maren Holt", "works_for", "Quillon Systems"]);
    assert_has(&succeeded(offline(&["find", "When does the ferry leave?", "--min-score", "0.5"])), &[FERRY]);
    assert_has(&succeeded(offline(&["search", "boat departure"])), &["No memories found"]);
    assert_has(&failed(1, offline(&["search", "ferry", "--rerank"])), &["needs a model"]);

    store.stop();
    assert_eq!(store.json(&["reextract"])["updated"], 2);
    assert_has(&store.text(&["find", "boat departure"]), &[FERRY]);
    assert_eq!(store.json(&["reextract", "--intelligence", "basic"])["updated"], 0);
}

/// Knows one thing: whether a text is about boats.
struct Nautical;

impl Embedder for Nautical {
    fn name(&self) -> String {
        "nautical".to_owned()
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error + Send + Sync>> {
        let is_nautical = |text: &String| ["ferry", "schooner"].iter().any(|word| text.contains(word));
        Ok(texts
            .iter()
            .map(|text| if is_nautical(text) { vec![5.0, 0.0, 0.0] } else { vec![0.0, 0.0, 2.0] })
            .collect())
    }
}

#[test]
fn the_library_takes_a_callers_own_embedder() {
    let folder = tempfile::tempdir().unwrap();
    let store = Memlace::open(crate::support::on_chosen_ledger(folder.path())).unwrap();
    store.use_embedder(Embedding::custom(Nautical)).unwrap();
    store.namespace("a").add_batch(vec!["The kettle is new.".into(), FERRY.into()]).unwrap();
    drop(store);

    let store = Memlace::open(folder.path()).unwrap();
    let best = || store.namespace("a").find("schooner").map(|hit| hit.unwrap().memory.content);
    assert_eq!(best().unwrap_err().kind(), ErrorKind::Incompatible);
    store.use_embedder(Embedding::custom(Nautical)).unwrap();
    assert_eq!(best().unwrap(), FERRY);
    assert_eq!(store.rebuild_index(Some(Embedding::named("local", None).unwrap())).unwrap(), 2);
    assert_eq!((best().unwrap().as_str(), store.check().unwrap().ok), (FERRY, true));
}
