//! Reading, changing and forgetting single memories.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::ingest::fingerprint;
use super::{Store, check_namespace};
use crate::ledger::{Key, Row};
use crate::time;
use crate::{Edit, Error, Memory, Result, Version};

/// Memories read again in one transaction.
const REEXTRACT_BATCH: usize = 128;

/// Which memories to forget.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Forget {
    /// The one with this id.
    Id(String),
    /// Those with this tag.
    Tag(String),
    /// Those that mention this entity, or that it spoke.
    Entity(String),
    /// The whole namespace, with its corrections.
    All,
}

/// How far one step of `reextract` came.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Reextracted {
    /// Memories that it looked at.
    pub seen: usize,
    /// Those of them that it read again.
    pub updated: usize,
    /// Where the next step starts; `None` at the end.
    pub next: Option<i64>,
}

pub(super) fn unknown_memory(namespace: &str, id: &str) -> Error {
    Error::not_found(format!(
        "no memory has the id {id:?} in the namespace {namespace:?}; `memlace list` shows the ids"
    ))
}

impl Store {
    /// One live memory. This counts as an access.
    pub fn get(&self, namespace: &str, id: &str) -> Result<Memory> {
        self.with_space(namespace, |space| {
            let slot = space.slot_of(id).ok_or_else(|| unknown_memory(namespace, id))?;
            self.note_access(space, slot);
            Ok(space.entry(slot).memory.clone())
        })
    }

    /// The live memories, the latest said first.
    pub fn list(&self, namespace: &str, offset: usize, limit: usize) -> Result<Vec<Memory>> {
        self.with_space(namespace, |space| {
            let mut entries: Vec<_> = space.entries().map(|(_, entry)| entry).collect();
            entries.sort_by_key(|entry| Reverse(entry.order()));
            Ok(entries.into_iter().skip(offset).take(limit).map(|entry| entry.memory.clone()).collect())
        })
    }

    /// Every version of a memory, the present one last.
    pub fn history(&self, namespace: &str, id: &str) -> Result<Vec<Version>> {
        let reader = self.ledger.read()?;
        let row = reader.find(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?;
        let earlier =
            reader.versions(row.key)?.into_iter().map(|(memory, replaced_at)| (memory, Some(replaced_at)));
        let versions = (1..).zip(earlier.chain([(row.memory, None)]));
        Ok(versions
            .map(|(version, (memory, replaced_at))| Version { version, replaced_at, memory })
            .collect())
    }

    /// Changes a memory, and keeps what it was as a version.
    pub fn edit(&self, namespace: &str, id: &str, edit: &Edit) -> Result<Memory> {
        loop {
            let row =
                self.ledger.read()?.find(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?;
            let edited = edit.applied_to(&row.memory)?;
            edited.check(&self.config().limits)?;
            if edited == row.memory {
                return Ok(edited);
            }
            let derived =
                if edited.content == row.memory.content { None } else { self.derive(&[&edited])?.pop() };
            let mut writer = self.write(&[namespace])?;
            // If another write came between, this edit is applied to its result.
            if writer.row(row.key)?.is_some_and(|current| current.revision == row.revision) {
                writer.keep_version(row.key, &row.memory, time::now())?;
                writer.update(row.key, &edited, fingerprint(&edited).as_deref(), derived.as_ref())?;
                return self.commit(writer, &[namespace]).map(|()| edited);
            }
        }
    }

    /// Deletes memories with their versions, and returns how many.
    pub fn forget(&self, namespace: &str, which: &Forget) -> Result<usize> {
        let mut writer = self.write(&[namespace])?;
        let keys_where = |is_meant: &dyn Fn(&Row) -> bool| -> Result<Vec<Key>> {
            Ok(writer
                .rows(namespace, 0, usize::MAX)?
                .into_iter()
                .filter(is_meant)
                .map(|row| row.key)
                .collect())
        };
        let keys = match which {
            Forget::Id(id) => {
                vec![writer.find(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?.key]
            }
            Forget::Tag(tag) => keys_where(&|row| row.memory.tags.contains(tag))?,
            Forget::Entity(name) => self.with_space(namespace, |space| {
                let entity = space.graph().entity(space.find_entity(name)?);
                Ok(entity.memories.iter().map(|&slot| space.entry(slot).key).collect())
            })?,
            Forget::All => keys_where(&|_| true)?,
        };
        keys.iter().try_for_each(|&key| writer.delete(namespace, key))?;
        if matches!(which, Forget::All) {
            writer.clear_corrections(namespace)?;
        }
        self.commit(writer, &[namespace]).map(|()| keys.len())
    }

    /// Reads again the next batch of memories that another model or other settings extracted.
    pub fn reextract(&self, namespace: &str, after: i64) -> Result<Reextracted> {
        check_namespace(namespace)?;
        let mut rows = self.ledger.read()?.rows(namespace, after, REEXTRACT_BATCH)?;
        let mut step = Reextracted { seen: rows.len(), updated: 0, next: rows.last().map(|row| row.key) };
        let extractor = self.extractor_name();
        rows.retain(|row| row.extractor != extractor);
        let derived = self.derive(&rows.iter().map(|row| &row.memory).collect::<Vec<_>>())?;
        let mut writer = self.write(&[namespace])?;
        for (row, derived) in rows.iter().zip(&derived) {
            let Some(current) = writer.row(row.key)?.filter(|current| current.extractor != extractor) else {
                continue;
            };
            writer.update(
                row.key,
                &current.memory,
                fingerprint(&current.memory).as_deref(),
                Some(derived),
            )?;
            step.updated += 1;
        }
        self.commit(writer, &[namespace]).map(|()| step)
    }
}
