//! Deferred writes, with the background thread's steps taken by hand.

use proptest::prelude::*;
use tempfile::TempDir;

use super::conversation_tests::{NAMESPACE, readings, rewording, say, turn};
use super::stand_in::{REFUSED, open};
use super::*;
use crate::Forget;
use crate::testing::seeded;

/// One store, for a caller that waits for the models and for one that defers.
fn open_both() -> Result<(TempDir, Store, Store)> {
    let (folder, basic) = open()?;
    let waiting = Store { mode: Mode::default(), ..basic };
    Ok((folder, waiting.clone(), waiting.in_mode(Mode { defer: true, ..Mode::default() })))
}

/// Lets the background thread's work run out, and returns the backlog that is left.
fn settle(store: &Store) -> Result<usize> {
    while store.parts.core.read_next_batches() {}
    assert!(!store.is_reading());
    Ok(store.stats(NAMESPACE)?.backlog)
}

/// Each row's text, and all that the models made of it.
fn derived(store: &Store) -> Result<Vec<String>> {
    let reader = store.parts.core.ledger.read()?;
    let rows = reader.rows(NAMESPACE, 0, usize::MAX)?.into_iter().map(|row| {
        let vectors = reader.vectors(row.key)?.map(|vectors| vectors.values);
        Ok(format!("{:?}", (row.memory.content, row.extractor, row.analysis, vectors)))
    });
    rows.collect()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn deferring_some_writes_changes_nothing_in_the_end(
        writes in prop::collection::vec(("[ab]", 0..6_i64, any::<[bool; 3]>()), 1..10),
    ) {
        let ((_one, plain, _), (_other, waiting, deferring)) = (open_both()?, open_both()?);
        for (number, (session, tenths, [defers, edits, pauses])) in writes.into_iter().enumerate() {
            for store in [&plain, if defers { &deferring } else { &waiting }] {
                let added = store.add(NAMESPACE, turn(&session, tenths, &format!("t{number}")))?;
                if edits {
                    store.edit(NAMESPACE, &added.id, &rewording(&format!("e{number}")))?;
                }
            }
            if pauses {
                settle(&waiting)?;
            }
        }
        prop_assert!(!plain.is_reading());
        prop_assert_eq!(settle(&waiting)?, 0);
        prop_assert_eq!(derived(&waiting)?, derived(&plain)?);
    }
}

#[test]
fn a_writer_that_waits_leaves_the_backlog_alone_and_a_forgotten_row_stays_gone() -> Result<()> {
    let (_folder, waiting, deferring) = open_both()?;
    let ids = say(&deferring, ["a", "b", "c"])?;
    assert!(!waiting.add(NAMESPACE, turn("s", 3, "d"))?.deferred);
    waiting.edit(NAMESPACE, &ids[1], &rewording("B"))?;
    waiting.forget(NAMESPACE, &Forget::id(&ids[0]))?;
    let stats = waiting.stats(NAMESPACE)?;
    assert_eq!((stats.backlog, stats.outdated, waiting.is_reading()), (1, 0, true));
    assert_eq!(settle(&waiting)?, 0);
    assert_eq!(readings(&waiting)?, ["B", "B c", "d"]);
    Ok(())
}

#[test]
fn a_row_that_the_models_refuse_holds_up_no_other() -> Result<()> {
    let (_folder, store, deferring) = open_both()?;
    let ids = say(&deferring, ["a", "b", REFUSED, "c", "d"])?;
    settle(&store)?;
    store.parts.core.unread.retry();
    assert_eq!(settle(&store)?, 1);
    assert!(store.stats(NAMESPACE)?.backlog_error.is_some_and(|cause| cause.contains(REFUSED)));
    assert_eq!(store.stats("other")?.backlog_error, None);

    deferring.edit(NAMESPACE, &ids[2], &rewording("taken"))?;
    assert_eq!((settle(&store)?, store.stats(NAMESPACE)?.backlog_error), (0, None));
    Ok(())
}

#[test]
fn with_no_model_nothing_is_deferred() -> Result<()> {
    let (_folder, basic) = open()?;
    let added = basic.in_mode(Mode { defer: true, ..Mode::default() }).add(NAMESPACE, "a".into())?;
    assert!(!added.deferred && basic.stats(NAMESPACE)?.backlog == 0);
    Ok(())
}
