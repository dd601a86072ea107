//! Each reason for a deletion, on a store with a stand-in for the models.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::stand_in::open;
use super::*;
use crate::core::Verdict;
use crate::pages::{Cited, Page, PageKind};
use crate::{Forget, Memory, NewMemory};

const NAMESPACE: &str = "default";

fn add(store: &Store, text: &str) -> Result<Memory> {
    store.get(NAMESPACE, &store.add(NAMESPACE, text.into())?.id, false)
}

fn write_page_from(store: &Store, folder: &TempDir, source: &Memory) -> Result<PathBuf> {
    let path = folder.path().join("wiki/page.md");
    let page = Page {
        path: path.clone(),
        kind: PageKind::Wiki,
        fields: Default::default(),
        text: source.content.clone(),
        sources: vec![Cited::of(source)],
        has_other_sources: false,
        fingerprint: String::new(),
    };
    store.write_page(NAMESPACE, page).map(|_| path)
}

#[test]
fn a_merged_memorys_page_stays_until_the_memory_that_took_it_in_is_forgotten() -> Result<()> {
    let (folder, store) = open()?;
    let (kept, duplicate) = (add(&store, "The kettle is red.")?, add(&store, "The kettle's red.")?);
    let page = write_page_from(&store, &folder, &duplicate)?;

    assert_eq!(store.fold(&kept, vec![duplicate])?.len(), 1);
    assert_eq!(store.list(NAMESPACE, 0, usize::MAX)?.len(), 1);
    assert!(page.exists() && !store.eraser().is_erasure_due()?);

    store.forget(NAMESPACE, &Forget::id(kept.id))?;
    assert!(!page.exists() && store.eraser().is_erasure_due()?);
    Ok(())
}

#[test]
fn a_section_that_left_its_file_can_come_back_and_a_forgotten_one_cannot() -> Result<()> {
    let (folder, store) = open()?;
    let file = folder.path().join("notes.md");
    let sync = |text: &str| {
        fs::write(&file, text).expect("the folder can be written");
        store.sync(NAMESPACE, &file, true).and_then(|_| store.list(NAMESPACE, 0, usize::MAX))
    };
    let section = sync("The kiln needs a door.")?.remove(0);
    let page = write_page_from(&store, &folder, &section)?;

    assert!(sync("")?.is_empty() && !page.exists() && !store.eraser().is_erasure_due()?);
    assert_eq!(sync(&section.content)?[0].id, section.id);

    let forgotten = store.forget(NAMESPACE, &Forget::id(section.id).purged())?;
    assert!(forgotten.still_in.len() == 1 && !store.eraser().is_erasure_due()?);
    assert!(sync(&section.content)?.is_empty());
    Ok(())
}

#[test]
fn writes_that_wait_together_share_a_transaction_and_one_that_fails_takes_no_other_with_it() -> Result<()> {
    let (_folder, store) = open()?;
    let (core, taken) = (&store.parts.core, add(&store, "The first.")?.id);
    let mut clash = NewMemory::new("Its id is taken.");
    clash.id = Some(taken);
    let blocker = core.ledger.write()?;
    let queued = |count| {
        while core.waiting_writes() < count {
            std::thread::yield_now();
        }
    };
    let (added, sees_uncommitted) = std::thread::scope(|scope| {
        let batches =
            [vec!["Before.".into()], vec!["Beside the clash.".into(), clash], vec!["After.".into()]];
        let mut adds = Vec::new();
        for batch in batches {
            adds.push(scope.spawn(|| store.add_batch(NAMESPACE, batch).is_ok()));
            queued(adds.len());
        }
        let last = scope.spawn(|| {
            core.write_in_group(&[], |core, writer| {
                Ok(Verdict::Commit(writer.head()? - core.ledger.read()?.head()?))
            })
        });
        queued(4);
        drop(blocker);
        (Vec::from_iter(adds.into_iter().filter_map(|add| add.join().ok())), last.join().ok())
    });
    assert_eq!((added, sees_uncommitted.transpose()?), (vec![true, false, true], Some(2)));
    let mut texts =
        Vec::from_iter(store.list(NAMESPACE, 0, usize::MAX)?.into_iter().map(|memory| memory.content));
    texts.sort();
    assert_eq!(texts, ["After.", "Before.", "The first."]);
    Ok(())
}
