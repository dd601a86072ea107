//! Seeded property tests: no input makes a reader panic, and what is well formed comes through whole.

use std::io::Read;

use memlace::ImportOptions;
use memlace_engine::Limits;
use memlace_engine::import::Rows;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Map, json};

use super::{Reading, cards, in_format, rdf, read, read_with, transcripts};
use crate::support::for_all;

const SEEDS: [(&str, &str); 14] = [
    (
        "jsonl",
        r#"{"id": "a", "text": "é ab ab", "is_current": false, "created_at": "3 May 2025 1:30 pm +01"}
{"id": "b", "text": "é", "is_current": true, "replaces_id": "a", "tags": "['x']"}"#,
    ),
    (
        "jsonl",
        r#"{"type": "entity", "name": "A_b", "entityType": "person", "observations": ["x"]}
{"type": "relation", "from": "A_b", "to": "C", "relationType": "likes"}
{"correction": {"action": "detach", "key": "a"}}"#,
    ),
    ("json", r#"{"n": 1, "items": [{"id": 1, "metadata": {"content": "a\"b"}, "vector": [1]}, "b"]}"#),
    ("csv", "Title\nid;Text;Date;tags\n1;\"a\n\"\"b\"\"\";14/03/2025 10:00;x|y\n"),
    ("markdown", "---\ntags:\n - a\ndate: 2025-03-14\n---\n# A\n```\nb\n```\n## C\nd"),
    ("text", "One.\n\nTwo."),
    ("turtle", rdf::TURTLE),
    ("trig", rdf::TURTLE),
    ("ntriples", "<urn:memlace:ns:a:entity:b> <urn:memlace:x:c%20d> \"e\" .\n"),
    ("nquads", "_:a <https://schema.org/knows> _:b <urn:g> .\n"),
    (
        "rdfxml",
        r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="https://schema.org/">
<s:Person rdf:about="urn:a"><s:name>A</s:name></s:Person></rdf:RDF>"#,
    ),
    (
        "jsonld",
        r#"{"@context": {"s": "https://schema.org/"}, "@graph": [{"@id": "urn:a", "@type": "s:Person", "s:name": "A"}]}"#,
    ),
    ("csv", cards::GOOGLE),
    ("vcard", cards::VCARDS),
];

/// Where to cut, how many bytes, and what to put there.
type Damage = Vec<(Index, usize, Vec<u8>)>;

fn damage() -> impl Strategy<Value = Damage> {
    let signs = "[\\[\\]{}\"\\\\,;:<>@#`é🐝0-9 \n\r\t-]{0,3}".prop_map(String::into_bytes);
    vec((any::<Index>(), 0..6_usize, prop_oneof![signs, vec(any::<u8>(), 0..4)]), 0..5)
}

fn damaged(seed: &[u8], damage: Damage) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for (at, length, piece) in damage {
        let start = at.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + length), piece);
    }
    bytes
}

/// The input is refused with a reason, or each of its rows is an object or has a reason, and a line.
fn assert_orderly(rows: memlace::Result<Rows>) {
    let mut rows = match rows {
        Ok(rows) => rows,
        Err(error) => return assert!(error.to_string().contains("; "), "{error}"),
    };
    while let Some(lines) = rows.read().unwrap() {
        assert!(lines.iter().all(|line| line.number > 0 && line.text.is_ok() == line.object().is_ok()));
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    for_all(
        6000,
        (select(&SEEDS[..]), select(&SEEDS[..]), damage()),
        |((format, seed), (other, _), damage)| {
            let bytes = damaged(seed.as_bytes(), damage);
            for options in [ImportOptions::default(), in_format(format), in_format(other)] {
                assert_orderly(Rows::from_reader(&bytes[..], options, Limits::default()));
            }
        },
    );
}

#[test]
fn no_damage_to_a_transcript_makes_its_reader_panic() {
    let [start, messages] = transcripts::gemini();
    let gemini = format!("{start}\n{}\n{}", json!({"messages": messages}), json!({"$rewindTo": "c"}));
    let seeds = vec![transcripts::codex("/a".as_ref()), transcripts::chatgpt("c").to_string(), gemini];
    for_all(1000, (select(seeds), damage()), |(seed, damage)| {
        let bytes = damaged(seed.as_bytes(), damage);
        assert_orderly(Rows::from_reader(&bytes[..], in_format("transcript"), Limits::default()));
    });
}

#[test]
fn no_depth_overflows_the_stack() {
    let (depth, xml) = (20_000, SEEDS[10].1.lines().next().unwrap());
    for (format, start, opening, closing) in [
        ("json", "", "[{\"a\":", "}]"),
        ("jsonl", "", "{\"text\":", "}"),
        ("jsonld", "", "{\"urn:a\":", "}"),
        ("jsonld", "", "{\"@context\":", "}"),
        ("turtle", "<urn:a> <urn:b> ", "[ <urn:b> ", "]"),
        ("rdfxml", xml, "<s:a>", "</s:a>"),
    ] {
        let text = format!("{start}{}1{}", opening.repeat(depth), closing.repeat(depth));
        assert_orderly(Rows::from_reader(text.as_bytes(), in_format(format), Limits::default()));
    }
    for terms in [256, depth] {
        let chain: Map<_, _> =
            (0..terms).map(|n| (format!("t{n}"), json!(format!("t{}:x", n + 1)))).collect();
        let text = json!({"@context": [chain], "@id": "urn:a"}).to_string();
        let rows = Rows::from_reader(text.as_bytes(), in_format("jsonld"), Limits::default());
        assert_eq!(rows.is_ok(), terms == 256);
    }
}

#[test]
fn no_damage_to_a_database_makes_its_reader_panic() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let sql = "PRAGMA page_size = 512; CREATE TABLE memories (id, text, is_current);
        INSERT INTO memories VALUES ('a', 'One.', 1), (2, x'ff', 0.5)";
    rusqlite::Connection::open(&file).unwrap().execute_batch(sql).unwrap();
    let seed = std::fs::read(&file).unwrap();
    for_all(500, vec((any::<Index>(), any::<u8>()), 1..8), |changes| {
        let mut bytes = seed.clone();
        changes.iter().for_each(|(at, byte)| bytes[at.index(seed.len())] = *byte);
        std::fs::write(&file, bytes).unwrap();
        assert_orderly(Rows::from_file(file.path(), in_format("sqlite"), Limits::default()));
    });
}

#[test]
fn a_date_is_read_or_quoted_in_a_message() {
    let seeds =
        ["Fri, 14 Mar 2025 10:30:00 -0500", "3/14/2025 3:30 PM +01", "9999-12-31T23:59:59-2359", "45730.5"];
    for_all(5000, (select(seeds.to_vec()), damage()), |(seed, damage)| {
        let date = String::from_utf8_lossy(&damaged(seed.as_bytes(), damage)).into_owned() + " ";
        let reading = read(json!({"content": "x", "date": date}).to_string());
        match reading.rows[0]["created_at"].as_str() {
            Some(time) => assert!(memlace::parse_time(time).is_ok()),
            None => assert!(reading.errors[0].contains(&format!("{:?}", date.trim()))),
        }
    });
}

#[test]
fn any_text_survives_a_table_a_list_and_a_break_between_two_reads() {
    for_all(1000, (vec("x[a\"\\\\,;\\]}é🐝 \n\t]{0,12}x", 1..5), any::<Index>()), |(texts, at)| {
        let row = |text: &String| format!("\"{}\",1\r\n", text.replace('"', "\"\"").replace('\n', "\r\n"));
        let table = "text,id\r\n".to_owned() + &texts.iter().map(row).collect::<String>();
        for input in [table, format!("{:#}", json!({"results": texts}))] {
            let (first, second) = input.as_bytes().split_at(at.index(input.len()));
            let rows = Rows::from_reader(first.chain(second), ImportOptions::default(), Limits::default());
            assert_eq!(Reading::of(rows.unwrap()).texts(), texts);
        }
    });
}

#[test]
fn splitting_a_page_loses_no_word() {
    for_all(
        1000,
        ("(#{1,3} |```|~~~|\n|\n\n| |[a-c]é){0,40}", select(vec!["text", "md"])),
        |(page, format)| {
            let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
            assert_eq!(letters(&read_with(&page, in_format(format)).texts().concat()), letters(&page));
        },
    );
}
