//! The writes that bring memories in line with their sections.

use super::plan::FileSection;
use super::report::Synced;
use crate::ids::{SECTION_ID, hashed_id_prefix, random_id};
use crate::ledger::{Derived, Reader, Record, Row, Writer};
use crate::note::note_of;
use crate::records::pages::mark_for_withdrawal;
use crate::records::sections::Masks;
use crate::records::upgrade::replace_hashed_id;
use crate::{Memory, Result, time};

/// The text that the models read in one step.
const STEP_BYTES: usize = 96 << 10;

/// One write of a step.
pub(super) struct Revision<'a> {
    section: &'a FileSection,
    pub memory: Memory,
    /// It only follows its section to another file, and gets the new text in a later step.
    is_partial: bool,
}

impl Revision<'_> {
    pub fn held(&self) -> Option<&Memory> {
        self.section.held.as_ref().map(|held| &held.memory)
    }

    /// Relative dates, "I" and a missing subject are read from a memory's day, speaker and note.
    pub fn needs_models(&self) -> bool {
        let new = &self.memory;
        self.held().is_none_or(|old| {
            (&old.content, &old.speaker, old.day(), note_of(old))
                != (&new.content, &new.speaker, new.day(), note_of(new))
        })
    }
}

/// The latest earlier version of a memory that had its present text.
fn same_version(reader: &dyn Reader, memory: &Memory) -> Result<Option<Memory>> {
    let Some(row) = reader.find(&memory.namespace, &memory.id)? else { return Ok(None) };
    let versions = reader.versions(row.key)?.into_iter().map(|(version, _)| version);
    Ok(versions.rev().find(|version| version.content == memory.content))
}

/// Returns the writes for this step, the files that need more steps, and the bytes that are left for those
/// steps.
pub(super) fn next_revisions<'a>(
    reader: &dyn Reader,
    wanted: &'a [FileSection],
) -> Result<(Vec<Revision<'a>>, Vec<&'a str>, usize)> {
    let (mut revisions, mut unfinished, mut bytes, mut bytes_left) = (Vec::new(), Vec::new(), 0, 0);
    for section in wanted {
        let memory = section.outcome(|memory| same_version(reader, memory))?;
        let revision = Revision { section, memory, is_partial: false };
        let cost = if revision.needs_models() { revision.memory.content.len() } else { 0 };
        // What was learnt of a section's secrets is stored at once, as the next step may not find them again.
        if cost > 0 && bytes >= STEP_BYTES && section.masks.is_none() {
            bytes_left += cost;
            unfinished.push(section.path());
            let moved = revision.held().filter(|held| held.file() != section.path());
            let moved = moved.map(|held| Memory { source: section.memory.source.clone(), ..held.clone() });
            revisions.extend(moved.map(|memory| Revision { section, memory, is_partial: true }));
        } else if revision.held() != Some(&revision.memory) || section.masks.is_some() {
            bytes += cost;
            revisions.push(revision);
        }
    }
    Ok((revisions, unfinished, bytes_left))
}

/// `rows` are those of the revisions that have a memory, and `derived` of those that need the models.
pub(super) fn revise(
    writer: &mut dyn Writer,
    revisions: &[Revision],
    rows: Vec<Row>,
    derived: Vec<Derived>,
    done: &mut Synced,
) -> Result<()> {
    let (mut rows, mut derived, mut masked) = (rows.into_iter(), derived.into_iter(), Vec::new());
    for revision in revisions {
        let mut memory = revision.memory.clone();
        let derived = revision.needs_models().then(|| derived.next()).flatten();
        match (revision.held().and_then(|_| rows.next()), derived) {
            (Some(row), _) if row.memory == memory => {}
            (Some(Row { key, memory: held, .. }), derived) => {
                let (was_removed, held) = (held.removed_at.is_some(), Memory { removed_at: None, ..held });
                if held.content != memory.content {
                    writer.keep_version(key, &held, time::now())?;
                }
                writer.update(key, &memory, derived.as_ref())?;
                // A section that others have only pushed down its file is not counted.
                let is_changed = held.file() != memory.file()
                    || Memory { source: memory.source.clone(), ..held } != memory;
                done.added += usize::from(was_removed && !revision.is_partial);
                done.updated += usize::from(is_changed && !was_removed && !revision.is_partial);
            }
            (None, Some(derived)) => {
                memory.id = random_id(SECTION_ID, &memory);
                writer.insert(&memory, &derived)?;
                done.added += 1;
            }
            (None, None) => {}
        }
        masked.extend(revision.section.masks.clone().map(|masks| (memory, masks)));
    }
    // This comes last, because giving a memory a new id rewrites the rows that link to it.
    masked.into_iter().try_for_each(|(memory, masks)| record_masks(writer, &memory, masks))
}

fn record_masks(writer: &mut dyn Writer, memory: &Memory, added: Masks) -> Result<()> {
    let namespace = &memory.namespace;
    let mut masks = Masks::get(writer, namespace, &memory.id)?.unwrap_or_default();
    masks.id.clone_from(&memory.id);
    masks.extend(added);
    masks.put(writer, namespace)?;
    if hashed_id_prefix(memory).is_some() {
        // Pages cite the old id.
        let row = writer.find(namespace, &memory.id)?;
        mark_for_withdrawal(writer, namespace, row.as_slice())?;
        replace_hashed_id(writer, memory)?;
    }
    Ok(())
}
