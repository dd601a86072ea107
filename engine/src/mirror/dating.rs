//! Finds, for the sections that have changed, the sentences that their file had before.

use std::collections::HashMap;

use super::plan::{FileSection, StoredSection};
use crate::memory::{Dating, Earlier};

/// A sentence is looked for in its own section, and then among those that have left the file's other sections, as
/// they do when a heading is added or a line is moved.
pub(super) fn recognise_sentences(wanted: &mut [FileSection], unclaimed: &[StoredSection]) {
    let mut gone: HashMap<&str, Vec<_>> = HashMap::new();
    for held in unclaimed.iter().filter(|held| !held.is_in_trash()) {
        gone.entry(held.memory.file()).or_default().push(&held.memory);
    }
    for file in wanted.chunk_by_mut(|a, b| a.path() == b.path()) {
        let gone = gone.remove(file[0].path()).unwrap_or_default();
        let is_changed = |section: &&mut FileSection| {
            section.held.as_ref().is_none_or(|held| held.file_text() != section.memory.content)
        };
        let mut changed: Vec<_> = file.iter_mut().filter(is_changed).collect();
        if changed.is_empty() || (gone.is_empty() && changed.iter().all(|section| section.held.is_none())) {
            continue;
        }
        let mut left = Earlier::default();
        gone.into_iter().for_each(|memory| left.extend(Earlier::of(memory)));
        for section in &mut changed {
            let dating = section.dating.insert(Dating::of(&section.memory.content));
            if let Some(held) = &section.held {
                let mut own = Earlier::of(&held.memory);
                dating.recognise(&mut own, section.saved);
                left.extend(own);
            }
        }
        for section in changed.into_iter().filter(|section| section.day.is_none()) {
            section.dating.iter_mut().for_each(|dating| dating.recognise(&mut left, section.saved));
        }
    }
}
