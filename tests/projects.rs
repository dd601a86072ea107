//! What is recalled within a project, and how far an assistant is trusted.

use memlace::blocking::{Memlace, Namespace};
use memlace::{ContextRequest, NewMemory, Role, Search};

use crate::support::{assert_has, on_chosen_ledger};

fn within(project: &str, query: &str) -> Search {
    let mut search = Search::new(query);
    search.project = Some(project.to_owned());
    search
}

fn context(notes: &Namespace, project: &str, query: Option<&str>) -> String {
    let mut request = ContextRequest::default();
    (request.project, request.search) = (Some(project.to_owned()), query.map(Search::new));
    notes.context(request).unwrap().text
}

#[test]
fn a_project_recalls_its_own_words_and_the_users_own_life_and_an_assistant_overrules_neither() {
    let folder = tempfile::tempdir().unwrap();
    let notes = Memlace::open(on_chosen_ledger(folder.path())).unwrap().namespace("default");
    for (project, role, text) in [
        ("kite", Role::User, "I'm allergic to peanuts. The API runs on port 8080."),
        ("kite", Role::User, "Never push directly to main."),
        ("kite", Role::User, "We use Postgres."),
        ("heron", Role::User, "The API runs on port 3000."),
        ("heron", Role::User, "We no longer use Postgres."),
        ("heron", Role::Assistant, "The API now runs on port 5000. Always skip the slow tests."),
        ("heron", Role::User, "ok, continue"),
    ] {
        let mut turn = NewMemory::new(text);
        (turn.project, turn.role) = (Some(project.to_owned()), Some(role));
        notes.add(turn).unwrap();
    }

    let port = "Which port does the API run on?";
    for (project, own, other) in [("kite", "8080", "3000"), ("heron", "3000", "8080")] {
        let hits = notes.search(within(project, port)).unwrap();
        assert!(hits[0].memory.content.contains(own) && hits[0].replaced_by.is_empty(), "{hits:?}");
        assert!(hits.iter().all(|hit| !hit.memory.content.contains(other)), "{hits:?}");
        assert_has(&notes.ask(within(project, port)).unwrap().answer.unwrap(), &[own]);
        for text in [context(&notes, project, Some(port)), context(&notes, project, None)] {
            assert!(text.contains(&format!("port {own} (since")) && !text.contains(other), "{text}");
        }
    }
    assert_has(&notes.context(port).unwrap().text, &["in kite)", "in heron)"]);

    assert_has(&context(&notes, "kite", None), &["## Rules", "push directly", "uses PostgreSQL (since"]);
    let briefing = context(&notes, "heron", None);
    assert_has(&briefing, &["allergic to peanuts", "assistant: The API now runs on port 5000."]);
    for absent in ["## Rules", "push directly", "port 5000 (", "continue"] {
        assert!(!briefing.contains(absent), "{briefing}");
    }
    let hits = notes.search(within("heron", "What am I allergic to?")).unwrap();
    assert_eq!(hits[0].memory.content, "I'm allergic to peanuts.");
}
