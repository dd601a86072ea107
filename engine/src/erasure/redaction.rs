//! Taking a piece of text out of a memory and its past.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Eraser;
use super::deletion::{delete_hidden, drop_corrections, is_about_any, names_lost_with};
use crate::core::Mode;
use crate::correction::Correction;
use crate::index::keys_in;
use crate::ledger::{Reader, Row};
use crate::memory::unknown_memory;
use crate::records::erasure::note_erasure;
use crate::records::mem0::erase_digests;
use crate::records::pages::mark_for_withdrawal;
use crate::records::sections::mask_redaction;
use crate::records::sessions::seal_turns;
use crate::records::upgrade::replace_hashed_id;
use crate::{Error, Memory, Result, time};

/// What a redaction did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Redacted {
    /// The memory as it is now.
    #[serde(flatten)]
    pub memory: Memory,
    /// How often the text was in it and in its earlier versions.
    pub removed: usize,
    /// The ids of the namespace's other memories that hold the text, now or in a version.
    pub also_in: Vec<String>,
    /// The synced file that still holds the text. No sync brings it back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub still_in: Vec<String>,
}

/// Removes one text, and counts how often.
struct Remover<'a> {
    text: &'a str,
    removed: usize,
}

impl Remover<'_> {
    /// Taking out "ab" from "aabb" makes another, so this goes on until none is left.
    fn text(&mut self, from: &mut String) {
        let mut left = String::with_capacity(from.len());
        for character in from.chars() {
            left.push(character);
            if left.ends_with(self.text) {
                left.truncate(left.len() - self.text.len());
                self.removed += 1;
            }
        }
        *from = left;
    }

    fn memory(&mut self, mut memory: Memory) -> Memory {
        memory.rewrite(&mut |text| self.text(text));
        memory
    }
}

impl Eraser<'_> {
    /// Removes every literal match from a memory and its versions, and erases it from the files.
    pub fn redact(&self, mode: Mode, namespace: &str, id: &str, text: &str) -> Result<Redacted> {
        if text.trim().is_empty() {
            return Err(Error::invalid("the text to remove is empty; say what to remove"));
        }
        loop {
            if let Some(redacted) = self.try_redacting(mode, namespace, id, text)? {
                return self.finish_erasure().map(|()| redacted);
            }
        }
    }

    /// `None` if another write came between.
    fn try_redacting(&self, mode: Mode, namespace: &str, id: &str, text: &str) -> Result<Option<Redacted>> {
        let (embedder, reader) = (self.core.embeddings.active(), self.core.ledger.read()?);
        let row = reader.find_live(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?;
        let mut remover = Remover { text, removed: 0 };
        let (mut memory, earlier) = (remover.memory(row.memory.clone()), reader.versions(row.key)?);
        let versions: Vec<_> =
            earlier.iter().map(|(version, until)| (remover.memory(version.clone()), *until)).collect();
        // These messages leave the text out, as they may end up in a log.
        if remover.removed == 0 {
            return Err(Error::not_found(format!(
                "the memory {id:?} does not hold that text; letter case counts"
            )));
        }
        if memory.content.trim().is_empty() {
            return Err(Error::invalid(
                "that is the memory's whole text; use `memlace forget --purge` instead",
            ));
        }
        let also_in = others_holding(&*reader, &row, text)?;
        drop(reader);
        let derived = self.core.derive(mode, &embedder, &[&memory])?.pop();

        let mut writer = self.core.write(&[namespace])?;
        if writer.row(row.key)?.is_none_or(|current| current.revision != row.revision) {
            return Ok(None);
        }
        let mut gone = self.core.indexes.with_index(namespace, |index| {
            names_lost_with(&*writer, index, std::slice::from_ref(&row), Vec::new())
        })?;
        for key in derived.iter().flat_map(|derived| keys_in(&memory, &derived.analysis)) {
            gone.remove(&key);
        }
        let holds_it = |correction: &Correction| {
            also_in.is_empty() && correction.names().any(|name| name.contains(text))
        };
        drop_corrections(&mut *writer, namespace, |correction| {
            is_about_any(correction, &gone) || holds_it(correction)
        })?;
        writer.clear_versions(row.key)?;
        versions.iter().try_for_each(|(version, until)| writer.keep_version(row.key, version, *until))?;
        writer.update(row.key, &memory, derived.as_ref())?;
        mark_for_withdrawal(&mut *writer, namespace, std::slice::from_ref(&row))?;
        erase_digests(&mut *writer, &row)?;
        seal_turns(&mut *writer, [&row.memory])?;
        let states: Vec<_> = earlier.into_iter().map(|(version, _)| version).chain([row.memory]).collect();
        let still_in = mask_redaction(&mut *writer, &states, text)?;
        delete_hidden(self.core, &mut *writer, namespace)?;
        memory.id = replace_hashed_id(&mut *writer, &memory)?;
        note_erasure(&mut *writer, namespace, true)?;
        self.core.commit_and_read(writer, &[namespace], mode, &embedder)?;
        tracing::info!("a memory was redacted");
        Ok(Some(Redacted { memory, removed: remover.removed, also_in, still_in }))
    }
}

fn others_holding(reader: &dyn Reader, own: &Row, text: &str) -> Result<Vec<String>> {
    let (mut found, now) = (Vec::new(), time::now());
    reader.each_row(&own.memory.namespace, &mut |row| {
        let mut remover = Remover { text, removed: 0 };
        reader.versions(row.key)?.into_iter().for_each(|(version, _)| drop(remover.memory(version)));
        let other = remover.memory(row.memory);
        found.extend((remover.removed > 0 && row.key != own.key && other.is_live(now)).then_some(other.id));
        Ok(())
    })?;
    Ok(found)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn no_match_is_left_and_each_is_counted(mut from in "[abé]{0,12}", text in "[abé]{1,3}") {
            let (length, mut remover) = (from.len(), Remover { text: &text, removed: 0 });
            remover.text(&mut from);
            prop_assert!(!from.contains(&text));
            prop_assert_eq!(from.len() + remover.removed * text.len(), length);
        }
    }
}
