//! Sessions of agents, and exports of chat apps.

use std::fs;
use std::io::Write;
use std::path::Path;

use memlace_engine::capture::{OPT_OUT, Turn};
use memlace_engine::{Limits, Role};
use serde_json::{Value, json};

use super::{read, read_file, read_named};
use crate::support::{Store, assert_has, column, succeeded};

const AT: &str = "2026-03-10T09:00:00Z";

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// Each record is the child of the one before it, unless it names a parent.
fn claude_code(cwd: &Path, records: &[(&str, Value, Option<usize>)]) -> String {
    lines((1..).zip(records).map(|(id, (kind, content, parent))| {
        let (parent, at) = (parent.unwrap_or(id - 1), format!("2026-03-10T09:{id:02}:00Z"));
        json!({"parentUuid": parent.to_string(), "uuid": id.to_string(), "sessionId": "s1", "cwd": cwd,
            "timestamp": at, "type": kind, "message": {"content": content}})
    }))
}

pub fn codex(cwd: &Path) -> String {
    let record = |kind, payload| json!({"timestamp": AT, "type": kind, "payload": payload});
    let event = |kind, text| record("event_msg", json!({"type": kind, "message": text, "num_turns": 1}));
    let item = |kind, text| {
        let item = json!({"type": kind, "content": [{"type": "Text", "text": text}]});
        record("event_msg", json!({"type": "item_completed", "item": item}))
    };
    lines([
        record(
            "session_meta",
            json!({"id": "s2", "cwd": cwd, "git": {"repository_url": "git@example.org:a/b.git"}}),
        ),
        event("user_message", "Undone."),
        event("thread_rolled_back", ""),
        item("UserMessage", "Which queue?"),
        event("agent_message", "Looking."),
        item("AgentMessage", "Kafka."),
    ])
}

pub fn gemini() -> [Value; 2] {
    let message =
        |id, kind, text| json!({"id": id, "timestamp": AT, "type": kind, "content": [{"text": text}]});
    let messages =
        [message("a", "user", "Which port?"), message("b", "info", "Saved."), message("c", "gemini", "81.")];
    [json!({"sessionId": "s3", "projectHash": "0"}), json!(messages)]
}

pub fn chatgpt(id: &str) -> Value {
    let node = |parent, role, text| {
        let content = json!({"content_type": "text", "parts": [text]});
        json!({"parent": parent, "message": {"author": {"role": role}, "content": content}})
    };
    let reply = "Try \u{E200}entity\u{E202}[\"city\",\"Porto\"]\u{E201}.\u{E200}cite\u{E202}turn0\u{E201}";
    let mapping = json!({"a": node("c", "user", "Where to?"), "b": node("a", "assistant", "Home."), "c": node("a", "assistant", reply)});
    json!([{"create_time": 1770055200.5, "mapping": mapping, "current_node": "c", "id": id}])
}

#[test]
fn only_prompts_and_final_replies_that_were_kept_are_read() {
    let tool = json!([{"type": "text", "text": "Looking."}, {"type": "tool_use"}]);
    let records = [
        ("user", json!("Use DB_PASSWORD=hunter2"), None),
        ("assistant", tool, None),
        ("assistant", json!([{"type": "text", "text": "Done."}]), None),
        ("user", json!("Edited away."), None),
        ("assistant", json!("Gone too."), None),
        ("user", json!("Thanks."), Some(3)),
    ];
    let gone = Path::new("/no/such/orchard");
    let session = read(claude_code(gone, &records) + "{\"parentUuid\": \"6\", \"torn");
    assert_eq!(session.texts(), ["Use DB_PASSWORD=[secret]", "Done.", "Thanks."]);
    assert_eq!(
        (column(&session.rows, "role"), session.errors.len()),
        (vec!["user".into(), "assistant".into(), "user".into()], 0)
    );
    assert_eq!(read(claude_code(gone, &records).replacen('\n', "\ntorn\n", 1)).places(), ["line 2"]);

    let rollout = read_named("a.jsonl", codex(gone));
    assert_eq!(rollout.texts(), ["Which queue?", "Kafka."]);
    assert_eq!(column(&rollout.rows, "project"), ["example.org/a/b"; 2]);

    let [mut start, messages] = gemini();
    let log = lines([start.clone(), json!({"$set": {"messages": messages}})]);
    start["messages"] = messages;
    for form in [log, format!("{start:#}")] {
        assert_eq!(read(form).texts(), ["Which port?", "81."]);
    }
    let chat = read(chatgpt("c1").to_string());
    assert_eq!(chat.texts(), ["Where to?", "Try Porto."]);
    assert_eq!(column(&chat.rows, "created_at"), ["2026-02-02T18:00:00.500Z"; 2]);
}

#[test]
fn an_export_is_read_from_its_archive() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("export");
    let mut archive = zip::ZipWriter::new(fs::File::create(&path).unwrap());
    let message = json!({"sender": "human", "text": "Bees?", "content": []});
    for (name, text) in [
        ("x/conversations-001.json", json!([{"uuid": "c2", "chat_messages": [message]}])),
        ("x/conversations-000.json", chatgpt("c1")),
        ("x/user.json", json!({"content": "Not a turn."})),
    ] {
        archive.start_file(name, zip::write::FileOptions::default()).unwrap();
        archive.write_all(text.to_string().as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    assert_eq!(read_file(&path).texts(), ["Where to?", "Try Porto.", "Bees?"]);

    let store = Store::basic();
    let cut = store.file("cut.zip", &fs::read(&path).unwrap()[..100]);
    assert_has(&store.error(1, &["import", &cut]), &["ZIP", "download it again"]);
}

#[test]
fn local_history_is_found_and_adds_nothing_that_was_captured_or_imported() {
    let (store, folder) = (Store::basic(), tempfile::tempdir().unwrap());
    let home = folder.path().canonicalize().unwrap();
    let write = |path: &str, text: &str| {
        fs::create_dir_all(home.join(path).parent().unwrap()).unwrap();
        fs::write(home.join(path), text).unwrap();
    };
    let (orchard, [start, messages]) = (home.join("orchard"), gemini());
    let records = ["Use port 81.", "Done.", "Use port 82.", "Fine.", "Use port 81."];
    let records = Vec::from_iter(
        ["user", "assistant"].into_iter().cycle().zip(records).map(|(kind, text)| (kind, json!(text), None)),
    );
    write(".claude/projects/orchard/s1.jsonl", &claude_code(&orchard, &records));
    write("moved/sessions/2026/03/10/rollout.jsonl", &codex(&home.join("private")));
    write(&format!("private/{OPT_OUT}"), "");
    write(".gemini/tmp/orchard/chats/session.jsonl", &lines([start, json!({"messages": messages})]));
    write(".gemini/tmp/orchard/.project_root", orchard.to_str().unwrap());
    write(
        ".gemini/tmp/orchard/logs.json",
        "[{\"sessionId\": \"s3\", \"type\": \"user\", \"message\": \"/help\"}]",
    );

    let captured = [("s1", Role::User, "Use port 82."), ("s3", Role::Assistant, "Looking.\n81.")].map(
        |(session, role, text)| {
            let (session, at) = (Some(session.to_owned()), memlace::parse_time("2026-03-10T09:00:01Z").ok());
            let turn = Turn { text: text.into(), role, session, at, client: "hook".into(), cwd: None };
            json!(turn.into_memory(&Limits::default()))
        },
    );
    store.import(captured);
    let import = || {
        let mut command = store.command(&["import", "--history", "--defer"]);
        command.env("HOME", &home).env("CODEX_HOME", home.join("moved"));
        let output = command.env_remove("CLAUDE_CONFIG_DIR").env_remove("GEMINI_CLI_HOME").output().unwrap();
        String::from_utf8_lossy(&output.stderr).into_owned() + &succeeded(output)
    };
    let found = ["1 session of Claude Code", "1 session of Codex", "1 session of Gemini CLI"];
    assert_has(&import(), &[&found[..], &["Imported 4 memories; skipped 3"]].concat());
    let export = store.text(&["export"]);
    assert_has(&import(), &["Imported 0 memories; skipped 7"]);
    assert_eq!(store.text(&["export"]), export);
    let rows: Vec<Value> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["said_at"].as_array().unwrap().len())),
        [1, 1, 2, 1, 1, 1]
    );
    assert_eq!(column(&json!(rows[2..]), "project"), ["~/orchard"; 4]);

    let copy = Store::basic();
    copy.json(&["import", &copy.file("export", &export)]);
    assert_eq!(copy.text(&["export"]), export);
}
