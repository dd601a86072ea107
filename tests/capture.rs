//! The hooks that record conversations, run as agents run them. `clients/test_agents.py` has the real agents.

use std::fs;

use memlace::blocking::Memlace;
use serde_json::{Value, json};

use crate::residue::{assert_erased, in_bytes};
use crate::setup::{CLAUDE_HOOKS, GEMINI, Home, shell};
use crate::support::{Store, assert_has, eventually, succeeded};

const CURSOR_HOOKS: &str = ".cursor/hooks.json";
const PORT: &str = "The staging server listens on port 8443.";

/// A home folder in which these clients record into a store that uses no model.
fn recording(clients: &[&str]) -> Home {
    let home = Home::beside(Store::basic());
    clients.iter().for_each(|client| drop(home.setup(&[client, "--hooks", "--capture"])));
    home
}

/// Makes a folder to work in, which is a project of its own.
fn project(home: &Home, name: &str) -> String {
    fs::create_dir_all(home.store.beside(name)).unwrap();
    home.store.beside(name)
}

/// Submits a prompt to Claude Code's hook, and returns what that prints.
fn prompt(home: &Home, session: &str, cwd: &str, text: &str) -> String {
    let input = json!({"session_id": session, "cwd": cwd, "prompt": text});
    succeeded(shell(&home.hook(CLAUDE_HOOKS, "UserPromptSubmit"), input))
}

fn capture(home: &Home, arguments: &[&str]) -> Value {
    let output = home.any_command(&[&["--json", "capture"], arguments].concat()).output().unwrap();
    serde_json::from_str(&succeeded(output)).unwrap()
}

#[test]
fn each_turn_is_stored_once_whichever_hooks_report_it() {
    let home = recording(&["claude-code", "gemini", "cursor"]);
    let orchard = project(&home, "orchard");
    let cursor = json!({"conversation_id": "c", "workspace_roots": [orchard], "cursor_version": "3.2"});
    let others = json!({"session_id": "s", "cwd": orchard});
    for (file, event, common, fields) in [
        (CLAUDE_HOOKS, "UserPromptSubmit", &others, json!({"prompt": "One?"})),
        (CLAUDE_HOOKS, "UserPromptSubmit", &others, json!({"prompt": "For a subagent.", "agent_id": "a1"})),
        (CLAUDE_HOOKS, "Stop", &others, json!({"last_assistant_message": "Two."})),
        (CLAUDE_HOOKS, "Stop", &others, json!({"last_assistant_message": null})),
        (GEMINI, "BeforeAgent", &others, json!({"prompt": "<hook_context>Notes</hook_context>\n\nThree?"})),
        (GEMINI, "AfterAgent", &others, json!({"prompt": "Three?", "prompt_response": "Four."})),
        (CLAUDE_HOOKS, "UserPromptSubmit", &cursor, json!({"prompt": "Five?"})),
        (CURSOR_HOOKS, "beforeSubmitPrompt", &cursor, json!({"prompt": "Five?"})),
        (CURSOR_HOOKS, "afterAgentResponse", &cursor, json!({"text": "Six."})),
    ] {
        let mut input = common.as_object().unwrap().clone();
        input.extend(fields.as_object().unwrap().clone());
        succeeded(shell(&home.hook(file, event), json!(input)));
    }
    let listed = home.store.json(&["list"]);
    let turns = listed["memories"].as_array().unwrap().iter().rev().map(|turn| {
        assert_eq!((turn["said_at"].as_array().unwrap().len(), &turn["project"]), (1, &json!(orchard)));
        ["written_by", "session", "role", "content"].map(|field| turn[field].as_str().unwrap()).join(" ")
    });
    assert_eq!(
        turns.collect::<Vec<_>>(),
        [
            "claude-code s user One?",
            "claude-code s assistant Two.",
            "gemini s user Three?",
            "gemini s assistant Four.",
            "cursor c user Five?",
            "cursor c assistant Six."
        ]
    );
    assert_has(&home.store.text(&["search", "Six"]), &[&format!("assistant in {orchard}")]);
}

#[test]
fn a_prompt_is_recalled_in_its_project_but_not_to_itself_and_is_forgotten_with_its_session_or_project() {
    let home = recording(&["claude-code"]);
    let (store, [orchard, mill]) = (&home.store, ["orchard", "mill"].map(|name| project(&home, name)));
    let question = "Which port does the staging server listen on?";
    store.stop();
    assert_eq!(prompt(&home, "monday", &orchard, PORT), "");
    assert_has(&prompt(&home, "friday", &orchard, question), &["8443"]);
    assert_eq!(prompt(&home, "elsewhere", &mill, question), "");

    let own = store.add("The staging server is called Heron.", &["--project", &mill]);
    let (from_mill, from_orchard) = (["--project", &mill], ["--project", &orchard]);
    assert!(store.search("Heron", &[]).contains(&own) && store.search("Heron", &from_mill).contains(&own));
    assert!(!store.search("Heron", &from_orchard).contains(&own));
    assert!(!store.text(&["context", "--project", &orchard]).contains("Heron"));

    assert_eq!(store.json(&["forget", "--session", "friday"])["deleted"], 1);
    fs::remove_dir(&mill).unwrap();
    assert_eq!(store.json(&["forget", "--project", &mill])["deleted"], 2);
    assert_has(&store.error(2, &["forget", "--project", "/"]), &["belongs to no project"]);
    assert_eq!(store.contents(&[]), [PORT]);
}

#[test]
fn a_turn_waits_without_its_secret_while_the_store_cannot_be_opened() {
    let home = recording(&["claude-code"]);
    let (store, secret) = (&home.store, "postgres://app:kumquat9931@db.internal/app");
    let reply = |text: &str| {
        let output = shell(&home.hook(CLAUDE_HOOKS, "Stop"), json!({"last_assistant_message": text}));
        assert_has(&String::from_utf8_lossy(&output.stderr), &["keeps this turn"]);
        succeeded(output);
    };
    store.stop();
    let library = Memlace::open(&store.path).unwrap();
    reply("First.");
    eventually(|| library.namespace("default").stats().unwrap().memories == 1);
    drop(library);

    let lock = fs::File::open(store.path.join("owner.lock")).unwrap();
    lock.lock().unwrap();
    reply(&format!("Use {secret}"));
    assert!(in_bytes(store, "kumquat9931").is_empty() && !in_bytes(store, "db.internal").is_empty());
    drop(lock);
    assert_eq!(store.contents(&[]), ["First.", "Use postgres://app:[secret]@db.internal/app"]);
    store.json(&["forget", "--all", "--purge"]);
    assert_erased(store, &["db.internal"]);

    let added = store.run(&["add", secret]);
    assert_has(&String::from_utf8_lossy(&added.stderr), &["seems to hold a secret"]);
    assert_eq!(store.contents(&[]), [secret]);
}

#[test]
fn every_switch_stops_the_recording_and_setup_says_what_it_does() {
    let home = recording(&[]);
    let (private, inner) = (project(&home, "private"), project(&home, "private/src"));
    let stored = |cwd: &str, text: &str| {
        prompt(&home, "s", cwd, text);
        home.store.contents(&[]).contains(&text.to_owned())
    };
    home.setup(&["claude-code", "--hooks"]);
    assert!(!stored(&inner, "Hooks alone.") && capture(&home, &["status"])["capturing"] == false);
    let said = home.setup(&["claude-code", "--capture"]);
    assert_has(&said, &["each final reply", home.store.path.to_str().unwrap(), "capture pause"]);
    home.setup(&["claude-code"]);
    assert!(stored(&inner, "On."));

    assert_eq!(capture(&home, &["pause"])["paused"], true);
    assert!(!stored(&inner, "Paused."));
    assert_eq!(capture(&home, &["resume"])["capturing"], true);
    capture(&home, &["pause", &private]);
    assert!(!stored(&inner, "Opted out.") && stored("/", "Elsewhere."));
    assert_has(
        capture(&home, &["resume", &inner])["reason"].as_str().unwrap(),
        &["private/.memlace-no-capture"],
    );
    capture(&home, &["resume", &private]);
    let hook = home.hook(CLAUDE_HOOKS, "UserPromptSubmit");
    succeeded(shell(&format!("MEMLACE_CAPTURE=0 {hook}"), json!({"prompt": "Variable."})));

    let status = capture(&home, &["status"]);
    assert_eq!([&status["clients"], &status["turns"]], [&json!(["claude-code"]), &json!(2)]);
    assert_has(&home.setup(&["claude-code", "--hooks"]), &["stops recording"]);
    assert!(!stored(&inner, "Off again.") && !home.read(CLAUDE_HOOKS).contains("Stop"));
}

#[test]
fn no_import_brings_back_a_turn_that_was_removed_or_said_off_the_record() {
    let home = recording(&["claude-code"]);
    let (store, orchard) = (&home.store, project(&home, "orchard"));
    let mut turns = Vec::new();
    let mut say = |session: &'static str, text: &'static str| {
        prompt(&home, session, &orchard, text);
        turns.push((session, text, memlace_engine::time::now()));
    };
    say("forgotten", "Kept.");
    say("forgotten", "The safe opens with 4471.");
    say("redacted", "The door opens with 9902.");
    say("edited", "The gate opens with 3318.");
    capture(&home, &["pause"]);
    say("paused", "Off the record.");
    capture(&home, &["resume"]);
    turns.push((
        "forgotten",
        "Said later.",
        memlace_engine::time::now() + std::time::Duration::from_secs(60),
    ));
    turns.push(("other", "Never captured.", memlace_engine::time::now()));
    let transcripts = turns.iter().enumerate().map(|(number, (session, text, at))| {
        let record = json!({"parentUuid": null, "uuid": "1", "sessionId": session, "timestamp": at.to_rfc3339(),
            "type": "user", "message": {"content": text}});
        store.jsonl(&format!("{number}.jsonl"), [record])
    });
    let transcripts: Vec<_> = transcripts.collect();
    let import = Vec::from_iter(["import"].into_iter().chain(transcripts.iter().map(String::as_str)));

    let id = |word: &str| store.search(word, &[]).remove(0);
    store.json(&["forget", "--id", &id("safe")]);
    store.json(&["redact", "--id", &id("door"), "--remove", " with 9902"]);
    store.json(&["edit", "--id", &id("gate"), "--text", "The gate opens."]);
    assert_has(&store.text(&import), &["Imported 2 memories; skipped 1", "4 turns", "--readmit"]);
    assert_eq!(
        store.contents(&[]),
        ["Kept.", "Never captured.", "Said later.", "The door opens.", "The gate opens."]
    );
    assert_eq!(store.json(&[&import[..], &["--readmit"]].concat())["imported"], 4);
}

#[test]
fn a_repository_keeps_its_memories_when_it_gets_a_remote() {
    let home = recording(&["claude-code"]);
    let (orchard, git) = (project(&home, "orchard"), project(&home, "orchard/.git"));
    prompt(&home, "monday", &orchard, PORT);
    fs::write(format!("{git}/config"), "[remote \"origin\"]\n\turl = git@example.org:acme/orchard.git\n")
        .unwrap();
    succeeded(shell(
        &home.hook(CLAUDE_HOOKS, "SessionStart"),
        json!({"session_id": "friday", "cwd": orchard}),
    ));
    assert_has(
        &prompt(&home, "friday", &orchard, "Which port does the staging server listen on?"),
        &["8443"],
    );
    assert_eq!(
        capture(&home, &["status"])["projects"],
        json!([{"name": "example.org/acme/orchard", "turns": 2}])
    );
}

#[test]
fn retention_deletes_only_old_turns_that_are_not_of_high_priority() {
    let (store, long_ago) = (Store::basic(), "2020-01-01T00:00:00Z");
    let memories = store.jsonl(
        "memories.jsonl",
        [
            json!({"content": "Old turn.", "role": "user", "created_at": long_ago}),
            json!({"content": "Pinned turn.", "role": "user", "created_at": long_ago, "priority": "high"}),
            json!({"content": "New turn.", "role": "assistant"}),
            json!({"content": "Old note.", "created_at": long_ago}),
        ],
    );
    store.json(&["add", "--batch", &memories]);
    assert_eq!(store.json(&["prune"])["deleted"], 0);
    store.json(&["config", "set", "retention_days", "30"]);
    eventually(|| store.contents(&[]) == ["New turn.", "Old note.", "Pinned turn."]);
}
