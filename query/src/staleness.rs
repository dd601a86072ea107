//! How much of a whole memory is outdated, for callers that have no passages.

use std::collections::HashSet;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::Slot;
use memlace_engine::time::Time;
use serde::{Deserialize, Serialize};

use crate::outdated::{outdated_sentences, overlap, replacements};
use crate::spans::sentences_in;

/// What has become of a memory that says something which no longer holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct Staleness {
    /// Its other sentences.
    pub remainder: String,
    /// The id of the newest memory that replaced any of it.
    pub replaced_by: Option<String>,
}

/// `None` if all that the memory said still holds, now or at the time `as_of`.
pub fn staleness(index: &NamespaceIndex, slot: Slot, as_of: Option<Time>) -> Option<Staleness> {
    let now = as_of.unwrap_or_else(memlace_engine::time::now);
    let lapsed = Some(outdated_sentences(index, slot, now.into())).filter(|lapsed| !lapsed.is_empty())?;
    let text = &index.entry(slot).memory.content;
    let holding =
        sentences_in(text, 0..text.len()).into_iter().filter(|sentence| !overlap(&lapsed, sentence));
    let newest =
        replacements(index, slot, now).into_iter().map(|it| index.entry(it)).max_by_key(|it| it.order());
    Some(Staleness {
        remainder: Vec::from_iter(holding.map(|sentence| &text[sentence])).join(" "),
        replaced_by: newest.map(|entry| entry.memory.id.clone()),
    })
}

/// The ids of the memories of which nothing holds.
pub fn wholly_outdated(index: &NamespaceIndex, as_of: Option<Time>) -> HashSet<String> {
    let is_outdated = |slot| staleness(index, slot, as_of).is_some_and(|it| it.remainder.is_empty());
    index.entries().filter(|(slot, _)| is_outdated(*slot)).map(|(_, entry)| entry.memory.id.clone()).collect()
}
