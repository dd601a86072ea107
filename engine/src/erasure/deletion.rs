//! The one way to delete memories. The caller picks the rows and gives a [`Reason`], which decides the rest.

use std::borrow::Cow;
use std::collections::HashSet;

use memlace_text::name_key;

use super::Eraser;
use super::headings::disinherit;
use crate::core::Core;
use crate::correction::Correction;
use crate::index::{NamespaceIndex, keys_in, plain_key};
use crate::ledger::{Reader, Row, Writer, without_borrowed};
use crate::records::bound_ids::note_deleted_id;
use crate::records::erasure::note_erasure;
use crate::records::mem0::erase_digests;
use crate::records::pages::mark_for_withdrawal;
use crate::records::sections::withhold_sections;
use crate::records::sessions::seal_turns;
use crate::{Memory, Result, time};

/// Why memories leave the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// A user asked for it.
    Forgotten,
    /// A user asked for it, and waits until the text is out of the files.
    Purged,
    /// Their time is up.
    Expired,
    /// They were no longer live, and a new memory takes their id.
    Replaced,
    /// They are sections that their file no longer has. They only go to the trash, as the file may be half saved.
    LeftFile,
    /// They are sections in the trash that have not come back.
    TrashEmptied,
    /// They are duplicates, whose text lives on among the versions of the memory that they were merged into.
    Merged,
}

/// What a deletion does besides taking its rows out of every reply.
struct Cleanup {
    /// The rows are deleted, with their ids' lookups and their digests for Mem0. Otherwise they go to the trash.
    deletes_rows: bool,
    /// The generated pages that drew on them are withdrawn, and the unanswered questions dropped.
    withdraws_pages: bool,
    /// Their text must leave the files, and so must the corrections and section records that quote it.
    erases_text: bool,
    /// No sync may bring them back from a file that still has them.
    blocks_sync: bool,
    /// The erasure is due at once, and also covers what has expired or is in the trash.
    is_urgent: bool,
}

impl Reason {
    fn cleanup(self) -> Cleanup {
        let full = Cleanup {
            deletes_rows: true,
            withdraws_pages: true,
            erases_text: true,
            blocks_sync: true,
            is_urgent: false,
        };
        match self {
            Self::Forgotten | Self::Expired | Self::Replaced => full,
            Self::Purged => Cleanup { is_urgent: true, ..full },
            Self::TrashEmptied => Cleanup { blocks_sync: false, ..full },
            Self::LeftFile => Cleanup { deletes_rows: false, erases_text: false, blocks_sync: false, ..full },
            Self::Merged => {
                Cleanup { withdraws_pages: false, erases_text: false, blocks_sync: false, ..full }
            }
        }
    }
}

/// Deletes rows, and cleans up after them as `reason` requires, all in the transaction of `writer`. Returns the
/// synced files that still hold their text.
///
/// The clean-up runs even with no rows, because forgetting an entity may delete only corrections.
pub(crate) fn delete(
    core: &Core,
    writer: &mut dyn Writer,
    namespace: &str,
    rows: &[Row],
    reason: Reason,
) -> Result<Vec<String>> {
    let (cleanup, mut still_in) = (reason.cleanup(), Vec::new());
    if cleanup.erases_text {
        // A correction spells out the names that it is about, so it goes with the last memory that has them.
        let earlier = corrected_names_in_versions(writer, namespace, rows)?;
        let lost_names = core.indexes.with_index(namespace, |index| {
            let lost_names = names_lost_with(writer, index, rows, earlier)?;
            still_in = withhold_sections(writer, index, rows, cleanup.blocks_sync)?;
            Ok(lost_names)
        })?;
        drop_corrections(writer, namespace, |correction| is_about_any(correction, &lost_names))?;
    }
    if cleanup.blocks_sync {
        disinherit(core, writer, namespace, rows)?;
    }
    if cleanup.withdraws_pages {
        mark_for_withdrawal(writer, namespace, rows)?;
    }
    if cleanup.deletes_rows {
        seal_turns(writer, rows.iter().map(|row| &row.memory))?;
        rows.iter().try_for_each(|row| note_deleted_id(writer, &row.memory))?;
        rows.iter().try_for_each(|row| writer.delete(namespace, row.key))?;
        rows.iter().try_for_each(|row| erase_digests(writer, row))?;
    } else {
        let removed_at = Some(time::now());
        rows.iter()
            .try_for_each(|row| writer.update(row.key, &Memory { removed_at, ..row.memory.clone() }, None))?;
    }
    if cleanup.erases_text {
        note_erasure(writer, namespace, false)?;
    }
    if cleanup.is_urgent {
        delete_hidden(core, writer, namespace)?;
        note_erasure(writer, namespace, true)?;
    }
    Ok(still_in)
}

impl Eraser<'_> {
    /// Does the part of a deletion that lies outside the ledger, once it is committed. If this is never reached,
    /// the next erasure does it.
    pub fn finish_deletion(&self, reason: Reason, count: usize) -> Result<()> {
        if count > 0 {
            tracing::info!(count, ?reason, "memories were deleted");
        }
        match reason.cleanup() {
            Cleanup { is_urgent: true, .. } => self.finish_erasure(),
            Cleanup { withdraws_pages: true, .. } => self.pages.withdraw_marked(),
            _ => Ok(()),
        }
    }
}

/// Deletes what has expired or is in the trash. It may hold a text that is being erased, and the user cannot see
/// it there.
pub(super) fn delete_hidden(core: &Core, writer: &mut dyn Writer, namespace: &str) -> Result<()> {
    let now = time::now();
    for (keys, reason) in
        [(writer.expired(now)?, Reason::Expired), (writer.removed(now)?, Reason::TrashEmptied)]
    {
        let rows = writer.rows_in(namespace, keys)?;
        if !rows.is_empty() {
            delete(core, writer, namespace, &rows, reason)?;
        }
    }
    Ok(())
}

/// The keys of the names that go with these rows, with `others`, and with what later turns have borrowed from
/// the rows. It is empty if there are no corrections, as only those need it.
pub(super) fn names_lost_with(
    reader: &dyn Reader,
    index: &NamespaceIndex,
    rows: &[Row],
    others: Vec<String>,
) -> Result<HashSet<String>> {
    if reader.corrections(index.namespace(), 0)?.is_empty() {
        return Ok(HashSet::new());
    }
    let mut seen: HashSet<_> = rows.iter().map(|row| row.key).collect();
    let (mut going, mut staying) = (Cow::Borrowed(rows), HashSet::new());
    for row in rows {
        for later in reader.turns_after(row)?.into_iter().filter(|later| seen.insert(later.key)) {
            let Some(own) = without_borrowed(&later.analysis) else { continue };
            staying.extend(keys_in(&later.memory, &own));
            going.to_mut().push(later);
        }
    }
    Ok(&index.names_only_in(&going, others) - &staying)
}

/// The keys of the corrected names that are in the rows' earlier versions. A version keeps no analysis, so the
/// names are looked for in its text.
fn corrected_names_in_versions(reader: &dyn Reader, namespace: &str, rows: &[Row]) -> Result<Vec<String>> {
    let (corrections, mut keys) = (reader.corrections(namespace, 0)?, Vec::new());
    for row in rows.iter().filter(|_| !corrections.is_empty()) {
        for (version, _) in reader.versions(row.key)? {
            let names = corrections.iter().flat_map(Correction::names);
            keys.extend(names.filter(|name| version.content.contains(name)).map(name_key));
            let literals = corrections.iter().filter_map(Correction::literal);
            keys.extend(literals.filter(|it| version.content.contains(&it.name)).map(|it| it.key.clone()));
        }
    }
    Ok(keys)
}

/// Whether a correction is about a name with one of these keys, as a place or as anything else.
pub(super) fn is_about_any(correction: &Correction, keys: &HashSet<String>) -> bool {
    correction.keys().any(|key| keys.contains(plain_key(key)))
}

/// Deletes the corrections that `goes` picks, and keeps the others in their order.
pub(super) fn drop_corrections(
    writer: &mut dyn Writer,
    namespace: &str,
    goes: impl Fn(&Correction) -> bool,
) -> Result<()> {
    let (gone, kept): (Vec<_>, Vec<_>) = writer.corrections(namespace, 0)?.into_iter().partition(goes);
    if gone.is_empty() {
        return Ok(());
    }
    writer.clear_corrections(namespace)?;
    kept.iter().try_for_each(|correction| writer.add_correction(namespace, correction))
}
