//! Reading memories by id or in a list.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::Core;
use crate::memory::unknown_memory;
use crate::records::bound_ids::{IdLocation, find_id};
use crate::{Memory, Result, Version, time};

/// A namespace that holds something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NamespaceSummary {
    /// Its name.
    pub name: String,
    /// Its live memories.
    pub memories: usize,
}

/// One live memory.
pub(crate) fn get(core: &Core, namespace: &str, id: &str, counts_as_access: bool) -> Result<Memory> {
    core.indexes.with_index(namespace, |index| {
        let slot = index.slot_of(id).ok_or_else(|| unknown_memory(namespace, id))?;
        if counts_as_access {
            core.accesses.note(index, slot);
        }
        Ok(index.entry(slot).memory.clone())
    })
}

/// The live memories, the latest said first.
pub(crate) fn list(core: &Core, namespace: &str, offset: usize, limit: usize) -> Result<Vec<Memory>> {
    core.indexes.with_index(namespace, |index| {
        Ok(index
            .newest_first()
            .skip(offset)
            .take(limit)
            .map(|slot| index.entry(slot).memory.clone())
            .collect())
    })
}

/// Calls `look` with the live memories that `is_wanted` accepts for at least one of the times they were said,
/// newest first.
pub(crate) fn with_matching<T>(
    core: &Core,
    namespace: &str,
    is_wanted: impl Fn(&Memory) -> bool,
    look: impl FnOnce(Vec<&Memory>) -> T,
) -> Result<T> {
    core.indexes.with_index(namespace, |index| {
        let memories = index.newest_first().map(|slot| &index.entry(slot).memory);
        Ok(look(memories.filter(|memory| !memory.sayings_where(&is_wanted).is_empty()).collect()))
    })
}

/// How many captured turns each project has, by name.
pub(crate) fn turns_by_project(core: &Core, namespace: &str) -> Result<Vec<(Option<String>, usize)>> {
    core.indexes.with_index(namespace, |index| {
        let mut counts = BTreeMap::new();
        let is_captured = |memory: &Memory| memory.role.is_some() && memory.mem0_owner.is_none();
        for (_, entry) in index.entries().filter(|(_, entry)| is_captured(&entry.memory)) {
            *counts.entry(&entry.memory.project).or_default() += 1;
        }
        Ok(counts.into_iter().map(|(project, count)| (project.clone(), count)).collect())
    })
}

/// Every version of a memory, the present one last.
pub(crate) fn history(core: &Core, namespace: &str, id: &str) -> Result<Vec<Version>> {
    let reader = core.ledger.read()?;
    let row = reader.find_live(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?;
    let mut versions = Version::earlier(reader.versions(row.key)?);
    versions.push(Version { version: versions.len() as u32 + 1, replaced_at: None, memory: row.memory });
    Ok(versions)
}

/// The namespaces that hold a memory or a correction, by name.
pub(crate) fn namespaces(core: &Core) -> Result<Vec<NamespaceSummary>> {
    let reader = core.ledger.read()?;
    let mut counts = BTreeMap::from_iter(reader.memory_counts()?);
    let now = time::now();
    for (namespace, _) in BTreeSet::from_iter(reader.expired(now)?.into_iter().chain(reader.removed(now)?)) {
        counts.entry(namespace).and_modify(|count| *count -= 1);
    }
    Ok(counts.into_iter().map(|(name, memories)| NamespaceSummary { name, memories }).collect())
}

/// The namespaces in which a memory has this id, as a caller in the namespace `own` sees them.
pub(crate) fn locate_id(core: &Core, id: &str, own: &str) -> Result<Vec<IdLocation>> {
    // Another replica may have just given the id out. If the team's ledger cannot be reached, the copy must do.
    if core.ledger.is_shared() && core.ledger.read()?.namespaces_with_id(id)?.is_empty() {
        let _ = core.ledger.catch_up();
    }
    find_id(&*core.ledger.read()?, id, own)
}
