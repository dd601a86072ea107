//! What each turn of a session is read with, as turns come, change and go.

use chrono::TimeDelta;
use proptest::prelude::*;

use super::stand_in::open;
use super::*;
use crate::ledger::Row;
use crate::testing::seeded;
use crate::time::{self, Time};
use crate::{Edit, EntityChange, Forget, NewMemory, Setting};

pub(super) const NAMESPACE: &str = "default";

/// A turn said so many tenths of a second into a minute, so that times differ in their length as text.
pub(super) fn turn(session: &str, tenths: i64, text: &str) -> NewMemory {
    let created_at = Some(Time::UNIX_EPOCH + TimeDelta::milliseconds(100 * tenths));
    NewMemory { created_at, session: Some(session.to_owned()), ..text.into() }
}

/// Adds each text as the next turn of one session, and returns their ids.
pub(super) fn say<const N: usize>(store: &Store, texts: [&str; N]) -> Result<Vec<String>> {
    (0..).zip(texts).map(|(tenths, text)| Ok(store.add(NAMESPACE, turn("s", tenths, text))?.id)).collect()
}

fn rows(store: &Store) -> Result<Vec<Row>> {
    let mut rows = store.parts.core.ledger.read()?.rows(NAMESPACE, 0, usize::MAX)?;
    rows.sort_by_key(|row| (row.memory.created_at, row.key));
    Ok(rows)
}

fn borrowed(row: &Row) -> Vec<&str> {
    row.analysis.mentions.iter().filter(|it| it.borrowed).map(|it| it.name.as_str()).collect()
}

/// Each turn in order, after those that it has borrowed from.
pub(super) fn readings(store: &Store) -> Result<Vec<String>> {
    Ok(rows(store)?.iter().map(|row| [borrowed(row), vec![&row.memory.content]].concat().join(" ")).collect())
}

pub(super) fn rewording(text: &str) -> Edit {
    Edit { content: Some(text.to_owned()), ..Edit::default() }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_turn_is_read_with_the_three_before_it_however_they_arrive(
        batches in prop::collection::vec(prop::collection::vec(("[ab]", 8..13_i64), 1..5), 1..6),
        edited in any::<prop::sample::Index>(),
    ) {
        let ((_folder, store), mut ids) = (open()?, Vec::new());
        for batch in batches {
            let turns = (ids.len()..).zip(batch).map(|(number, (session, tenths))| turn(&session, tenths, &format!("t{number}")));
            ids.extend(store.add_batch(NAMESPACE, turns.collect())?.into_iter().map(|added| added.id));
        }
        store.edit(NAMESPACE, edited.get::<String>(&ids), &rewording("edited"))?;
        let rows = rows(&store)?;
        for (place, row) in rows.iter().enumerate() {
            let session = rows[..place].iter().filter(|other| other.memory.session == row.memory.session);
            let earlier: Vec<_> = session.map(|other| other.memory.content.as_str()).collect();
            prop_assert_eq!(borrowed(row), &earlier[earlier.len().saturating_sub(3)..]);
        }
        prop_assert_eq!(store.stats(NAMESPACE)?.backlog, 0);
    }
}

#[test]
fn forgetting_a_turn_takes_its_name_from_later_turns_and_from_corrections() -> Result<()> {
    let (_folder, store) = open()?;
    let ids = say(&store, ["ada", "b", "c", "d", "e"])?;
    for (entity, alias) in [("ada", "the countess"), ("b", "bee")] {
        store.change_entity(NAMESPACE, entity, &EntityChange::Alias(alias.to_owned()))?;
    }
    store.forget(NAMESPACE, &Forget::id(&ids[0]))?;
    assert_eq!(readings(&store)?, ["b", "c", "d", "b c d e"]);
    let corrections = store.parts.core.ledger.read()?.corrections(NAMESPACE, 0)?;
    assert_eq!(corrections.iter().map(|it| it.names().any(|name| name == "b")).collect::<Vec<_>>(), [true]);
    assert_eq!(store.stats(NAMESPACE)?.backlog, 0);
    Ok(())
}

#[test]
fn the_turns_after_a_redaction_are_read_again() -> Result<()> {
    let (_folder, store) = open()?;
    let ids = say(&store, ["a-secret", "b"])?;
    store.redact(NAMESPACE, &ids[0], "-secret")?;
    assert_eq!(readings(&store)?, ["a", "a b"]);
    Ok(())
}

#[test]
fn an_expired_turn_lends_nothing_more_and_is_deleted_if_it_has_lent() -> Result<()> {
    let (_folder, store) = open()?;
    let ids = say(&store, ["a", "b"])?;
    store.edit(NAMESPACE, &ids[0], &Edit { expires_at: Some(time::now()), ..Edit::default() })?;
    store.add(NAMESPACE, turn("s", 9, "c"))?;
    assert_eq!(readings(&store)?, ["a", "a b", "b c"]);
    store.eraser().prune_lenders(&[rows(&store)?[0].key])?;
    assert_eq!(readings(&store)?, ["b", "c"]);
    Ok(())
}

#[test]
fn a_turn_that_is_forgotten_while_the_models_run_lends_nothing() -> Result<()> {
    let (_folder, store) = open()?;
    let (ids, core) = (say(&store, ["a"])?, &store.parts.core);
    let late = turn("s", 1, "b").into_memory(NAMESPACE, &Default::default())?;
    let derived = core.derive(store.mode, &core.embeddings.active(), &[&late])?;
    store.forget(NAMESPACE, &Forget::id(&ids[0]))?;
    let mut writer = core.write(&[NAMESPACE])?;
    writer.insert(&late, &derived[0])?;
    writer.commit()?;
    assert_eq!((readings(&store)?, store.stats(NAMESPACE)?.backlog), (vec!["b".to_owned()], 1));
    assert_eq!((store.reextract(NAMESPACE, 0)?.updated, store.stats(NAMESPACE)?.backlog), (1, 0));
    Ok(())
}

#[test]
fn a_reply_is_a_repeat_only_of_the_latest_answer_to_the_same_question() -> Result<()> {
    let (_folder, store) = open()?;
    let ids = say(&store, ["a?", "yes", "b?", "yes", "a?", "yes", "a?", "no", "a?", "yes"])?;
    assert!(ids[0] == ids[4] && ids[1] == ids[5] && ids[1] != ids[3] && ids[1] != ids[9]);
    // A question that was asked again stands before its new answer.
    assert!(readings(&store)?[4].ends_with("a? no"));

    let turns = (0..).zip(["a?", "yes", "b?", "yes"]).map(|(tenths, text)| turn("batch", tenths, text));
    let again = turns.clone().map(|turn| NewMemory { created_at: None, ..turn });
    for (turns, is_duplicate) in
        [(Vec::from_iter(turns.clone()), false), (turns.collect(), true), (again.collect(), true)]
    {
        assert!(store.add_batch(NAMESPACE, turns)?.iter().all(|added| added.duplicate == is_duplicate));
    }
    Ok(())
}

#[test]
fn a_text_said_again_does_not_restate_what_it_borrowed() -> Result<()> {
    let (_folder, store) = open()?;
    say(&store, ["a", "she left", "b", "she left"])?;
    store.with_index(NAMESPACE, |index| {
        let graph = index.graph();
        assert!(
            graph.facts().count() > 0
                && graph.facts().all(|edge| graph.edge(edge).periods[0].supports.len() == 1)
        );
        Ok(())
    })
}

#[test]
fn own_predicates_outdate_only_what_the_models_read() -> Result<()> {
    let (_folder, store) = open()?;
    let (core, full) = (&store.parts.core, Mode::default());
    let names = || [store.mode, full].map(|mode| core.extractor.name(mode));
    let (before, name) = (names(), || "mentors".to_owned());
    let examples = vec!["Ada mentors Bo.".to_owned()];
    store.configure(NAMESPACE, Setting::AddPredicate { name: name(), examples, single: false })?;
    assert!(names()[0] == before[0] && names()[1] != before[1]);
    store.configure(NAMESPACE, Setting::RemovePredicate { name: name() })?;
    assert_eq!(names(), before);
    Ok(())
}
