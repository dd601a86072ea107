//! RDF that people write. What memlace exports is read back in `stores`.

use std::io::ErrorKind;
use std::net::TcpListener;

use memlace::ImportOptions;
use serde_json::json;

use super::{in_format, read, read_with, refusal};
use crate::support::assert_has;

pub const TURTLE: &str = r#"@prefix schema: <https://schema.org/> .
@prefix ml: <urn:memlace:vocab:> .
@prefix : <urn:example:> .
:note a ml:Memory ; schema:text "Ada naps." ; schema:keywords "rest" ; schema:identifier "n1" .
:ada a schema:Person ; schema:name "Ada" ; schema:knows :bo .
:broken schema:name nonsense .
:bo a schema:Person ; schema:name "Bo" ; schema:knows :ada .
"#;

#[test]
fn plain_triples_become_entities_and_facts() {
    let reading = read(TURTLE);
    assert_eq!(reading.places(), ["line 6"]);
    let declared = |key, name| {
        let entity = json!({"key": key, "name": name, "type": "person"});
        json!({"namespace": null, "correction": {"action": "declare", "entity": entity}})
    };
    let expected = json!([
        {"id": "n1", "content": "Ada naps.", "tags": ["rest"], "written_by": null, "supersedes": [], "metadata": {}},
        declared("ada", "Ada"),
        declared("bo", "Bo"),
        {"fact": {"subject": "Ada", "predicate": "knows", "object": "Bo", "at": null}, "retracted": false},
    ]);
    assert_eq!(reading.rows, expected);
}

#[test]
fn a_bad_value_is_reported_at_its_subject() {
    let reading = read(TURTLE.replace("schema:keywords \"rest\"", "schema:dateCreated \"soon\""));
    assert_eq!(reading.places(), ["line 6", "line 4"]);
}

#[test]
fn another_vocabulary_is_kept_and_xml_entities_are_refused() {
    assert_eq!(
        read("<urn:a> <urn:b> <urn:c> .").rows[0]["metadata"]["rdf_triples"],
        "<urn:a> <urn:b> <urn:c> .\n"
    );
    let xml = "<?xml version=\"1.0\"?><!DOCTYPE r [<!ENTITY a \"b\">]><r/>";
    assert_has(&refusal(xml, ImportOptions::default()), &["XML entities"]);
}

#[test]
fn a_remote_context_is_not_fetched() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let document = json!({"@context": format!("http://{}/", server.local_addr().unwrap()), "@id": "urn:a"});
    assert_has(&read_with(document.to_string(), in_format("json-ld")).errors[0], &["JSON-LD"]);
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
