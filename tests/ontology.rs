//! RDF in a user's own vocabulary, the sources of facts, and exports of the past.

use proptest::prelude::*;
use serde_json::json;

use crate::residue::assert_erased;
use crate::support::{Store, assert_has, column, for_all, sorted};

const PREFIXES: &str = "@prefix : <urn:ex:> . @prefix schema: <http://schema.org/> . @prefix ml: <urn:memlace:vocab:> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n";
const ONTOLOGY: &str = ":ShellCompany a owl:Class ; rdfs:label \"Shell company\" ; rdfs:subClassOf :Vehicle .
    :Vehicle rdfs:subClassOf schema:Organization .
    :directorOf rdfs:subPropertyOf :controls . ml:leads rdfs:subPropertyOf :controls .";
const DATA: &str =
    ":halden a :ShellCompany ; rdfs:label \"Halden Holdings\" ; :filing [ :year 2021 ; :code \"Zq7vbnx\" ] .
    :ada a schema:Person ; schema:name \"Ada Voss\" ; :directorOf :halden .
    :t1 :from :halden ; :amount 40000 .";
const LINKS: &str = ":hh a schema:Organization ; schema:name \"HH Cyprus\" ; owl:sameAs :halden .";

fn import(store: &Store, name: &str, triples: &str) -> String {
    let file = store.file(name, format!("{PREFIXES}{triples}"));
    store.json(&["import", &file]);
    file
}

fn values(store: &Store, pattern: &str) -> Vec<String> {
    let query = format!("PREFIX : <urn:ex:> SELECT DISTINCT ?x {{ {pattern} }}");
    sorted(store.text(&["sparql", &query, "--format", "csv"]).lines().skip(1).map(str::to_owned).collect())
}

fn of_type(store: &Store, kind: &str) -> Vec<String> {
    sorted(column(&store.json(&["get-knowledge-graph", "--entity-type", kind])["nodes"], "name"))
}

#[test]
fn any_rdf_is_kept_queried_exported_and_forgotten_by_file() {
    let store = Store::basic();
    let data = import(&store, "data.ttl", DATA);
    import(&store, "ontology.ttl", ONTOLOGY);
    assert_eq!(store.json(&["import", &data])["imported"], 0);
    assert_eq!(store.names(), ["Ada Voss", "Halden Holdings"]);
    assert_eq!(
        values(&store, "[] :amount 40000 ; :from [ a schema:Organization ; :filing/:year ?x ]"),
        ["2021"]
    );
    assert_eq!(values(&store, "?x :controls [ a :Vehicle ]"), ["urn:ex:ada"]);
    assert_eq!(of_type(&store, "organization"), ["Halden Holdings"]);
    assert_eq!(store.search("Halden", &["--where", "?entity a <urn:ex:Vehicle>"]).len(), 2);
    assert_has(&store.triples(&[]).join("\n"), &["<urn:ex:t1> <urn:ex:from> <urn:ex:halden> ."]);

    for format in ["jsonl", "turtle"] {
        let (copy, file) =
            (Store::basic(), store.file("export", store.text(&["export", "--format", format])));
        copy.json(&["import", &file, "--format", format]);
        assert_eq!(values(&copy, "?x :controls/:filing/:year 2021"), ["urn:ex:ada"], "{format}");
    }

    assert_eq!(store.json(&["forget", "--file", &data, "--purge"])["deleted"], 3);
    assert!(store.names().is_empty() && values(&store, "?x :amount []").is_empty());
    assert_eq!(values(&store, ":ShellCompany rdfs:subClassOf ?x"), ["urn:ex:Vehicle"]);
    assert_erased(&store, &["Zq7vbnx"]);
}

#[test]
fn forgetting_an_entity_takes_the_triples_that_refer_to_it_and_no_others() {
    let store = Store::basic();
    import(&store, "data.ttl", DATA);
    let transfers = ":t2 :to :ada ; :note [ :text [ :code \"Wk3pqzm\" ] ] . :t3 :amount 7 . _:a :next _:b . _:b :next _:a .";
    import(&store, "transfers.ttl", transfers);
    store.json(&["forget", "--entity", "Ada Voss", "--purge"]);
    assert!(values(&store, "?x ?property :ada").is_empty());
    assert_eq!(values(&store, "[] :amount ?x"), ["40000", "7"]);
    assert_eq!(values(&store, "?x :next/:next ?x").len(), 2);
    assert_erased(&store, &["Wk3pqzm"]);
}

#[test]
fn things_that_are_the_same_are_one_entity_for_as_long_as_a_file_says_so() {
    let store = Store::basic();
    import(&store, "data.ttl", DATA);
    import(
        &store,
        "more.ttl",
        ":hh a schema:Organization ; schema:name \"HH Cyprus\" ; :seat \"Limassol\" .",
    );
    let link = import(&store, "link.ttl", ":hh owl:sameAs :halden .");
    assert_eq!(store.names(), ["Ada Voss", "Halden Holdings"]);
    assert_eq!(values(&store, ":ada :directorOf/:seat ?x"), ["Limassol"]);
    assert_eq!(values(&store, ":hh rdfs:label ?x"), ["Halden Holdings"]);
    store.json(&["forget", "--file", &link]);
    assert_eq!(store.names(), ["Ada Voss", "HH Cyprus", "Halden Holdings"]);
    assert!(values(&store, ":ada :directorOf/:seat ?x").is_empty());
}

#[test]
fn a_retyped_entity_keeps_its_former_type_and_joins_the_class_of_that_name() {
    let store = Store::basic();
    store.json(&["facts", "assert", "Bo Lund", "works_for", "Fernwick"]);
    store.json(&["entities", "retype", "Fernwick", "shell_company"]);
    assert_eq!([of_type(&store, "organization"), of_type(&store, "shell_company")], [["Fernwick"]; 2]);
    assert_eq!(values(&store, "[] a schema:Organization , mlx:shell_company ; rdfs:label ?x"), ["Fernwick"]);
    import(&store, "ontology.ttl", ONTOLOGY);
    assert_eq!(
        [of_type(&store, "vehicle"), values(&store, "[] a :Vehicle ; rdfs:label ?x")],
        [["Fernwick"]; 2]
    );
    store.json(&["entities", "retype", "Fernwick", "place"]);
    assert!(of_type(&store, "organization").is_empty());
}

#[test]
fn the_graph_stays_what_a_rebuild_gives_through_any_changes() {
    let store = Store::basic();
    let files = [("o.ttl", ONTOLOGY), ("d.ttl", DATA), ("l.ttl", LINKS)]
        .map(|(name, text)| store.file(name, format!("{PREFIXES}{text}")));
    let mut steps: Vec<Vec<&str>> = files
        .iter()
        .flat_map(|file| [vec!["import", file], vec!["import", file], vec!["forget", "--file", file]])
        .collect();
    for (predicate, object) in
        [("leads", "Halden Holdings"), ("director_of", "HH Cyprus"), ("knows", "Bo Lund")]
    {
        steps
            .extend(["assert", "retract"].map(|change| vec!["facts", change, "Ada Voss", predicate, object]));
    }
    steps.extend([
        vec!["entities", "retype", "Bo Lund", "shell_company"],
        vec!["forget", "--entity", "Bo Lund"],
    ]);
    for_all(6, prop::collection::vec(0..steps.len(), 12), |chosen| {
        store.json(&["forget", "--all"]);
        for step in chosen {
            store.run(&steps[step]);
            store.json(&["check"]);
        }
    });
}

#[test]
fn an_assertion_has_a_source_and_a_date_or_an_amount_is_no_entity() {
    let store = Store::basic();
    let assert = |fact: [&str; 3], source: &str| {
        store.json(&[&["facts", "assert"], &fact[..], &["--at", "2024-03-04", "--source", source]].concat())["facts"][0].take()
    };
    assert_eq!(assert(["Halden", "founded", "2023-05-01"], "Register")["asserted_by"], json!(["Register"]));
    assert(["Halden", "owns", "40%"], "Register");
    assert(["Halden", "price", "$4m"], "Post");
    let sides = assert(["Halden", "price", "$5m"], "Herald")["disputed"].take();
    assert_eq!(
        (column(&sides, "object"), &sides[1]["evidence"]["source"]),
        (vec!["$5m".into(), "$4m".into()], &json!("Post"))
    );
    assert_eq!(store.names(), ["Halden"]);
    assert_eq!(values(&store, "[] ml:disputed true ; ml:assertedBy ?x"), ["Herald", "Post"]);
    assert_has(
        &store.text(&["context", "What is the price of Halden?"]),
        &["disputed: Post said $4m on 2024-03-04"],
    );
}

#[test]
fn every_export_takes_a_time_and_the_past() {
    let store = Store::basic();
    store.add("Ada Voss lives in Oslo.", &["--at", "2020-01-01"]);
    store.add("Ada Voss lives in Riga.", &["--at", "2022-01-01"]);
    store.add("There were [[Ada Voss]] and [[Bo Lund]].", &["--at", "2023-01-01"]);
    for (format, home, mention) in [
        ("ntriples", "homeLocation> <", "mentionedWith"),
        ("graphml", "edge_label\">lives_in", "mentioned_with"),
        ("dot", "label=\"lives_in", "mentioned_with"),
        ("edges-csv", ",lives_in,", "mentioned_with"),
    ] {
        let counts = |flags: &[&str]| {
            let text = store.text(&[&["export", "--format", format], flags].concat());
            (text.matches(home).count(), text.contains(mention))
        };
        assert_eq!(
            [counts(&[]), counts(&["--ever"]), counts(&["--mentions"])],
            [(1, false), (2, false), (1, true)],
            "{format}"
        );
        assert_eq!(
            [counts(&["--as-of", "2019-01-01"]), counts(&["--ever", "--mentions", "--as-of", "2021-01-01"])],
            [(0, false), (1, false)]
        );
    }
    assert_eq!(store.text(&["export", "--as-of", "2021-01-01"]).lines().count(), 1);
    assert_eq!(store.json(&["get-knowledge-graph", "--ever"])["edges"][0]["to_day"], "2022-01-01");
}
