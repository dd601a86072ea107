//! JSON Lines and JSON lists, as Mem0, r3 and the reference server write them.

use std::io::{self, Read};

use memlace::ImportOptions;
use memlace_engine::Limits;
use memlace_engine::import::Rows;
use serde_json::json;

use super::{Reading, read, refusal};
use crate::support::assert_has;

#[test]
fn a_mem0_memory_keeps_all_its_fields_in_any_wrapping() {
    let item = json!({
        "id": 7, "memory": "Likes tea.", "user_id": "ada", "agent_id": "butler", "run_id": "r1",
        "metadata": {"source": "app"}, "categories": ["food"], "updated_at": null,
        "created_at": "2025-03-14T09:00:00-07:00", "expiration_date": "2030-01-01",
    });
    let expected = json!([{
        "id": 7, "content": "Likes tea.", "namespace": "ada", "session": "r1", "tags": ["food"],
        "metadata": {"source": "app", "agent_id": "butler"},
        "created_at": "2025-03-14T16:00:00Z", "timezone": "-07:00", "mem0_owner": "user",
        "expires_at": "2030-01-01T23:59:59.999999Z",
    }]);
    for document in [json!([item]), json!({"count": 1, "results": [item]}), json!({"memories": [item]}), item]
    {
        assert_eq!(read(document.to_string()).rows, expected);
        assert_eq!(read(format!("{document:#}")).rows, expected);
    }
}

#[test]
fn a_mem0_memory_without_a_date_takes_a_sure_one_from_its_metadata() {
    let rows = [(None, "2024-05-01"), (Some("2025-01-01"), "2024-05-01"), (None, "soon")]
        .map(|(own, inner)| json!({"memory": "Tea.", "created_at": own, "metadata": {"Timestamp": inner}}));
    let rows = read(json!(rows).to_string()).rows;
    let times = json!([0, 1, 2].map(|at| &rows[at]["created_at"]));
    assert_eq!(times, json!(["2024-05-01T00:00:00Z", "2025-01-01T00:00:00Z", null]));
    assert_eq!(rows[2]["metadata"], json!({"Timestamp": "soon"}));
}

#[test]
fn another_tools_role_and_project_stay_metadata() {
    let fields = json!({"role": "user", "project": "Kite"});
    assert_eq!(read(r#"{"memory": "Tea.", "role": "user", "project": "Kite"}"#).rows[0]["metadata"], fields);
    let ours = read(r#"{"content": "Tea.", "role": "CTO", "project": "Kite"}"#).rows;
    assert_eq!(ours, json!([{"content": "Tea.", "project": "Kite", "metadata": {"role": "CTO"}}]));
}

#[test]
fn an_r3_item_loses_only_its_vector_and_its_appended_sentence() {
    let memory = json!({"content": "Tea. I'll remember that.", "priority": "normal", "source": "local"});
    let index = json!({"version": 1, "items": [{"id": "a", "vector": [0.5], "norm": 1, "metadata": memory}]});
    assert_eq!(
        read(index.to_string()).rows,
        json!([{"id": "a", "content": "Tea.", "priority": "medium", "metadata": {"source": "local"}}])
    );
    assert_eq!(read(memory.to_string()).texts(), ["Tea. I'll remember that."]);
}

#[test]
fn a_row_with_a_list_of_its_own_stays_one_row() {
    let row = json!({"content": "Packing list.", "items": [{"text": "rope"}]});
    for text in [row.to_string(), format!("{row:#}")] {
        assert_eq!(read(text).rows[0]["metadata"], json!({"items": [{"text": "rope"}]}));
    }
}

#[test]
fn a_bad_item_is_named_and_the_rest_are_kept() {
    let list = read(
        "[\n{\"text\": \"a ] }\"},\n{\"text\": nope},\n7,\n{\"text\": \"open\n},\n\"bare\",\n{\"text\": \"last\"},\n",
    );
    assert_eq!(list.texts(), ["a ] }", "bare", "last"]);
    assert_eq!(list.places(), ["line 3, item 2", "line 4, item 3", "line 5, item 4", "line 9"]);
    assert_has(&list.errors[3], &["ends too early"]);
    assert_eq!(read("oops\n{\"text\": \"a\"}\n{\"text\": \"b\"}").places(), ["line 1"]);
}

#[test]
fn an_oversized_row_costs_only_itself() {
    let limits = Limits { request_bytes: 1 << 16, ..Limits::default() };
    let long = json!({"text": "x".repeat(1 << 15)});
    for text in [format!("[{long},\n{{\"text\": \"a\"}}]"), format!("{long}\n{{\"text\": \"a\"}}")] {
        let rows = Rows::from_reader(text.as_bytes(), ImportOptions::default(), limits.clone());
        let reading = Reading::of(rows.unwrap());
        assert_eq!(reading.texts(), ["a"]);
        assert_has(&reading.errors[0], &["line 1", "limits.request_bytes"]);
    }
}

#[test]
fn rows_come_before_the_input_ends() {
    struct Unplugged;
    impl Read for Unplugged {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    for (start, row) in [
        ("{\"results\": [", "{\"memory\": \"A note.\"},"),
        ("", "{\"text\": \"A note.\"}\n"),
        ("id,text\n", "1,A note.\n"),
        ("", "# A note\nIt is short.\n"),
    ] {
        let text = start.to_owned() + &row.repeat(20_000);
        let input = text.as_bytes().chain(Unplugged);
        let mut rows = Rows::from_reader(input, ImportOptions::default(), Limits::default()).unwrap();
        assert!(rows.read().unwrap().unwrap().iter().all(|line| line.object().is_ok()));
        let error = std::iter::repeat_with(|| rows.read().map(Option::unwrap)).find_map(Result::err);
        assert_has(&error.unwrap().to_string(), &["unplugged"]);
    }
}

#[test]
fn what_is_not_text_is_refused() {
    for input in [&b"PK\x03\x04\x14\0\0\0\x08\0"[..], b"%PDF-1.7\n"] {
        assert_has(&refusal(input, ImportOptions::default()), &["not text"]);
    }
    assert_has(&refusal(b"SQLite format 3\0", ImportOptions::default()), &["name its file"]);
}
