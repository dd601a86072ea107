//! Changing stored memories: editing one, merging duplicates, moving a project, and extracting them again.

use serde::{Deserialize, Serialize};

use crate::core::{Core, Mode, REEXTRACT_BATCH};
use crate::erasure::{Reason, delete};
use crate::memory::unknown_memory;
use crate::pages::Pages;
use crate::records::sections::Edits;
use crate::records::sessions::seal_turns;
use crate::{Edit, Memory, Result, check_namespace, time};

/// How far one step of `reextract` came.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Reextracted {
    /// Memories that it looked at.
    pub seen: usize,
    /// Those of them that it extracted again.
    pub updated: usize,
    /// Where the next step starts; `None` at the end.
    pub next: Option<i64>,
}

/// Changes a memory, and keeps what it was as a version.
pub(crate) fn edit(
    core: &Core,
    pages: &Pages,
    mode: Mode,
    namespace: &str,
    id: &str,
    edit: &Edit,
) -> Result<Memory> {
    let embedder = core.embeddings.active();
    loop {
        let row =
            core.ledger.read()?.find_live(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?;
        let edited = edit.applied_to(&row.memory)?;
        edited.check(&core.settings.get().limits)?;
        if edited == row.memory {
            return Ok(edited);
        }
        let derived = if edited.content == row.memory.content {
            None
        } else {
            core.derive(mode, &embedder, &[&edited])?.pop()
        };
        let mut writer = core.write(&[namespace])?;
        // If another write came between, this edit is applied to its result.
        if writer.row(row.key)?.is_some_and(|current| current.revision == row.revision) {
            writer.keep_version(row.key, &row.memory, time::now())?;
            writer.update(row.key, &edited, derived.as_ref())?;
            Edits::record(&mut *writer, &row.memory, &edited)?;
            seal_turns(&mut *writer, [&row.memory])?;
            core.commit_and_read(writer, &[namespace], mode, &embedder)?;
            return pages.mark_stale(namespace).map(|()| edited);
        }
    }
}

/// Merges duplicates into `kept`, as if it had been said each time. Their texts become earlier versions of
/// it. Returns those that were merged. One that has changed since it was read, or is another agent's, is left
/// alone.
pub(crate) fn fold(core: &Core, kept: &Memory, others: Vec<Memory>) -> Result<Vec<Memory>> {
    let namespace = kept.namespace.as_str();
    let mut writer = core.write(&[namespace])?;
    let Some(mut row) = writer.find(namespace, &kept.id)?.filter(|row| row.memory == *kept) else {
        return Ok(Vec::new());
    };
    let mut folded = Vec::new();
    for other in others.into_iter().filter(|other| other.shares_agent_with(kept)) {
        let Some(duplicate) =
            writer.find(namespace, &other.id)?.filter(|duplicate| duplicate.memory == other)
        else {
            continue;
        };
        for (version, replaced_at) in
            writer.versions(duplicate.key)?.into_iter().chain([(duplicate.memory.clone(), time::now())])
        {
            writer.keep_version(row.key, &version, replaced_at)?;
        }
        delete(core, &mut *writer, namespace, &[duplicate], Reason::Merged)?;
        row.memory.repeat(&other);
        folded.push(other);
    }
    writer.update(row.key, &row.memory, None)?;
    core.commit(writer, &[namespace]).map(|()| folded)
}

/// Gives the memories of one project to another, and returns how many there were.
pub(crate) fn move_project(core: &Core, namespace: &str, from: &str, to: &str) -> Result<usize> {
    let is_moving = |memory: &Memory| memory.project.as_deref() == Some(from);
    let keys: Vec<_> = core.indexes.with_index(namespace, |index| {
        Ok(index
            .entries()
            .filter(|(_, entry)| is_moving(&entry.memory))
            .map(|(_, entry)| entry.key)
            .collect())
    })?;
    if keys.is_empty() {
        return Ok(0);
    }
    let mut writer = core.write(&[namespace])?;
    for &key in &keys {
        if let Some(row) = writer.row(key)?.filter(|row| is_moving(&row.memory)) {
            writer.update(key, &Memory { project: Some(to.to_owned()), ..row.memory }, None)?;
        }
    }
    core.commit(writer, &[namespace]).map(|()| keys.len())
}

/// Extracts the next batch of memories again, if another model or other settings extracted them.
pub(crate) fn reextract(core: &Core, mode: Mode, namespace: &str, after: i64) -> Result<Reextracted> {
    check_namespace(namespace)?;
    let mut rows = core.ledger.read()?.rows(namespace, after, REEXTRACT_BATCH)?;
    let (seen, next) = (rows.len(), rows.last().map(|row| row.key));
    let is_outdated = core.outdated_test(mode);
    rows.retain(|row| is_outdated(&row.extractor));
    let updated = core.read_again(mode, &core.embeddings.active(), namespace, &rows)?;
    Ok(Reextracted { seen, updated, next })
}
