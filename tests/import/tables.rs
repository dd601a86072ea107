//! CSV and TSV, as people and spreadsheets save them.

use serde_json::json;

use super::{in_format, read, read_named, refusal};
use crate::support::{assert_has, utf16};

const PLAIN: &str =
    "id,content,created_at,tags\n1,Café’s €5,2025-03-14,a|b\n2,\"Say \"\"hi\"\",\nthen go\",,\n";

#[test]
fn every_way_of_saving_gives_the_same_rows() {
    let expected = json!([
        {"id": "1", "content": "Café’s €5", "created_at": "2025-03-14T00:00:00Z", "timezone": "UTC", "tags": ["a", "b"], "metadata": {}},
        {"id": "2", "content": "Say \"hi\",\nthen go", "metadata": {}},
    ]);
    let windows_1252 = PLAIN.chars().map(|c| match c {
        '’' => 0x92,
        '€' => 0x80,
        other => other as u8,
    });
    let separated = |by: &str| PLAIN.replace(',', by).replace(&format!("hi\"\"{by}"), "hi\"\",").into();
    let forms: [Vec<u8>; 13] = [
        PLAIN.into(),
        format!("\u{FEFF}{PLAIN}").into(),
        PLAIN.replace('\n', "\r\n").into(),
        PLAIN.replace('\n', "\r").into(),
        utf16(PLAIN, u16::to_le_bytes),
        utf16(PLAIN, u16::to_be_bytes),
        windows_1252.collect(),
        separated(";"),
        separated("\t"),
        separated(", "),
        format!("Memory,,,\nSaved on Friday\n\n{PLAIN},,,\n\n").into(),
        PLAIN.replace("id,content,created_at,tags", "ID,Text,Created At,Tags").into(),
        PLAIN.replace("content,created_at", "MEMORY,date").into(),
    ];
    for (number, form) in forms.iter().enumerate() {
        for reading in [read(form), read_named("notes.CSV", form)] {
            assert_eq!((&reading.rows, reading.errors.len()), (&expected, 0), "form {number}");
        }
    }
}

#[test]
fn a_stray_quote_or_comma_costs_one_row() {
    let table = read("id,text\n1,\"open\n2,fine\n3,one, two\n4,\"Quoted\" at first\n5,\"open again\n6,last");
    assert_eq!(table.texts(), ["fine", "\"Quoted\" at first", "last"]);
    assert_eq!(table.places(), ["line 2", "line 4", "line 6"]);
}

#[test]
fn no_cell_is_lost_or_rewritten() {
    let table = read_named("a.csv", "text,mood,,source,metadata\n'=1+1,calm,x,web,\"{\"\"n\"\": 1}\"\n");
    let metadata = json!({"n": 1, "mood": "calm", "column 3": "x", "source": "web"});
    assert_eq!(table.rows, json!([{"content": "'=1+1", "metadata": metadata}]));
    assert_eq!(read_named("a.csv", "text\nOne, two; three\n").texts(), ["One, two; three"]);
}

#[test]
fn a_table_without_a_column_of_texts_or_names_is_refused() {
    assert_has(&refusal("id,remark\n1,Hello\n", in_format("tsv")), &["header", "`content`"]);
}
