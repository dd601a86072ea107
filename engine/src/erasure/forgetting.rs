//! Deleting memories, and what users stated.

use std::collections::HashSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Eraser;
use super::deletion::{Reason, delete, drop_corrections};
use crate::correction::Correction;
use crate::index::Node;
use crate::ledger::Row;
use crate::memory::unknown_memory;
use crate::records::erasure::note_erasure;
use crate::{Error, Memory, Result, Setting, time};

/// Which memories to forget. A memory must meet every condition that is set.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Forget {
    /// The one with this id.
    pub id: Option<String>,
    /// Those with this tag.
    pub tag: Option<String>,
    /// Those that mention this entity, or that it said. Alone, also the corrections that name it.
    pub entity: Option<String>,
    /// Those that this client stored.
    pub written_by: Option<String>,
    /// The turns of this conversation.
    pub session: Option<String>,
    /// Those of this project.
    pub project: Option<String>,
    /// Those that came from this file, or from a file in this folder, by its whole path.
    pub file: Option<String>,
    /// With no other condition, the whole namespace and its corrections.
    pub all: bool,
    /// Erase them from the store's files before returning, not a few minutes later.
    pub purge: bool,
}

impl Forget {
    /// The memory with this id.
    pub fn id(id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..Self::default() }
    }

    /// The memories with this tag.
    pub fn tag(tag: impl Into<String>) -> Self {
        Self { tag: Some(tag.into()), ..Self::default() }
    }

    /// All that is known of this entity.
    pub fn entity(name: impl Into<String>) -> Self {
        Self { entity: Some(name.into()), ..Self::default() }
    }

    /// The turns of this conversation.
    pub fn session(id: impl Into<String>) -> Self {
        Self { session: Some(id.into()), ..Self::default() }
    }

    /// The memories of the project with this name.
    pub fn project(name: impl Into<String>) -> Self {
        Self { project: Some(name.into()), ..Self::default() }
    }

    /// The whole namespace.
    pub fn all() -> Self {
        Self { all: true, ..Self::default() }
    }

    /// This selection, to be erased from the files at once.
    pub fn purged(self) -> Self {
        Self { purge: true, ..self }
    }
}

/// What was forgotten.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Forgotten {
    /// How many memories.
    pub deleted: usize,
    /// The synced files that still hold their text. No sync brings it back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub still_in: Vec<String>,
}

impl Eraser<'_> {
    /// Deletes memories with their versions.
    pub fn forget(&self, namespace: &str, which: &Forget) -> Result<Forgotten> {
        let conditions =
            [&which.id, &which.tag, &which.written_by, &which.session, &which.project, &which.file];
        let is_narrowed = conditions.iter().any(|condition| condition.is_some());
        let is_whole = !is_narrowed && which.entity.is_none();
        if is_whole && !which.all {
            return Err(Error::invalid(
                "nothing is named to forget; give an id, a tag, an entity, a client, a session, a project, a file, or all",
            ));
        }
        let mut writer = self.core.write(&[namespace])?;
        let mut rows = match &which.id {
            Some(id) => vec![writer.find(namespace, id)?.ok_or_else(|| unknown_memory(namespace, id))?],
            None => writer.rows(namespace, 0, usize::MAX)?,
        };
        rows.retain(|Row { memory, .. }| {
            which.tag.as_ref().is_none_or(|tag| memory.tags.contains(tag))
                && (which.written_by.is_none() || which.written_by == memory.written_by)
                && (which.session.is_none() || which.session == memory.session)
                && (which.project.is_none() || which.project == memory.project)
                && which
                    .file
                    .as_ref()
                    .is_none_or(|file| !file.is_empty() && Path::new(memory.file()).starts_with(file))
        });
        if let Some(name) = &which.entity {
            self.core.indexes.with_index(namespace, |index| {
                let node = index.find_entity(name)?;
                let has_its_triples = index.triples_test(node);
                rows.retain(|row| index.speaks_of(row, node) || has_its_triples(&row.memory));
                let names_it = |correction: &Correction| {
                    correction.keys().any(|key| index.node_of_key(key) == Some(node))
                };
                drop_corrections(&mut *writer, namespace, |correction| !is_narrowed && names_it(correction))
            })?;
        } else if is_whole {
            writer.clear_corrections(namespace)?;
        }
        let reason = if which.purge { Reason::Purged } else { Reason::Forgotten };
        let mut still_in = Vec::new();
        // A condition that matches nothing should not cause an erasure. An entity or a namespace may have
        // only corrections, so those are cleaned up even with no rows.
        if !(is_narrowed && rows.is_empty()) {
            still_in = delete(self.core, &mut *writer, namespace, &rows, reason)?;
        }
        if is_whole {
            self.core.settings.commit_change(writer, namespace, Setting::Unset { key: "me".to_owned() })?;
            self.core.backlog.wake(Some(namespace));
        } else {
            self.core.commit(writer, &[namespace])?;
        }
        self.finish_deletion(reason, rows.len())?;
        let now = time::now();
        let is_counted = |row: &&Row| which.id.is_some() || row.memory.is_live(now);
        Ok(Forgotten { deleted: rows.iter().filter(is_counted).count(), still_in })
    }

    /// Deletes each time that a memory was said which `goes` accepts, and returns how many memories lost one.
    /// A memory is deleted with the last of its times.
    pub fn forget_where(&self, namespace: &str, goes: impl Fn(&Memory) -> bool) -> Result<usize> {
        let (mut writer, mut rows, mut shortened) = (self.core.write(&[namespace])?, Vec::new(), Vec::new());
        writer.each_row(namespace, &mut |mut row| {
            let gone = row.memory.sayings_where(&goes);
            if gone.len() >= row.memory.said_at.len().max(1) {
                rows.push(row);
            } else if !gone.is_empty() {
                row.memory.said_at.retain(|time| gone.binary_search(time).is_err());
                if gone.contains(&row.memory.created_at) {
                    row.memory.created_at = row.memory.said_at[0];
                }
                shortened.push(row);
            }
            Ok(())
        })?;
        shortened.iter().try_for_each(|row| writer.update(row.key, &row.memory, None))?;
        if !rows.is_empty() {
            delete(self.core, &mut *writer, namespace, &rows, Reason::Forgotten)?;
        }
        self.core.commit(writer, &[namespace])?;
        let count = rows.iter().chain(&shortened).filter(|row| row.memory.removed_at.is_none()).count();
        self.finish_deletion(Reason::Forgotten, count).map(|()| count)
    }

    /// Deletes these entities' declarations and asserted facts. Their other corrections stay for as long
    /// as they correct what memories say.
    pub fn withdraw_entities(&self, namespace: &str, names: &[String]) -> Result<()> {
        let mut writer = self.core.write(&[namespace])?;
        self.core.indexes.with_index(namespace, |index| {
            let nodes: HashSet<_> = names.iter().filter_map(|name| index.bearer_of_name(name)).collect();
            let is_mentioned = |node: Node| !index.graph().entity(node).memories.is_empty();
            drop_corrections(&mut *writer, namespace, |correction| {
                let named = || correction.keys().filter_map(|key| index.node_of_key(key));
                let is_stated = matches!(correction, Correction::Declare { .. } | Correction::Assert(_));
                named().any(|node| nodes.contains(&node)) && (is_stated || !named().all(is_mentioned))
            })
        })?;
        note_erasure(&mut *writer, namespace, false)?;
        self.core.commit(writer, &[namespace])
    }
}
