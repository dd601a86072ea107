//! The ledger's note that deleted text may still be in the store's files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::ledger::{ERASED, Reader, Sequence, Writer};
use crate::reach::{Reach, group_of};
use crate::time::{self, Time};

const DUE: &str = "erasure due";
/// Followed by a group, it names the number of the newest deletion there.
const DUE_IN: &str = "erasure in ";
const EVERY_GROUP: &str = "all";

/// Deleted text that the files may still hold.
#[derive(Serialize, Deserialize)]
pub(crate) struct PendingErasure {
    /// When the oldest of it was deleted.
    pub since: Time,
    /// A number for the newest deletion. Each replica records the last one that it has erased.
    pub through: Sequence,
    /// A caller asked for it to be erased at once.
    pub is_urgent: bool,
}

/// The last erasure that was recorded, whether or not it has been carried out.
pub(crate) fn recorded_erasure(reader: &dyn Reader) -> Result<Option<PendingErasure>> {
    let unreadable = |_| PendingErasure { since: Time::MIN_UTC, through: 0, is_urgent: true };
    Ok(reader.meta(DUE)?.map(|json| serde_json::from_str(&json).unwrap_or_else(unreadable)))
}

/// The erasure that this copy of the store has yet to carry out.
pub(crate) fn pending_erasure(reader: &dyn Reader) -> Result<Option<PendingErasure>> {
    let erased = last_erased(reader)?;
    Ok(recorded_erasure(reader)?.filter(|due| erased != Some(due.through)))
}

/// What that erasure must cover.
pub(crate) fn pending_reach(reader: &dyn Reader) -> Result<Reach> {
    let (erased, mut marks) = (last_erased(reader)?, reader.metas(DUE_IN)?);
    marks.retain(|(_, through)| through.parse().ok().is_none_or(|through| Some(through) > erased));
    let groups: Option<BTreeSet<_>> =
        marks.iter().map(|(name, _)| name[DUE_IN.len()..].parse().ok()).collect();
    Ok(groups.filter(|groups| !groups.is_empty()).map_or(Reach::Everything, Reach::Groups))
}

fn last_erased(reader: &dyn Reader) -> Result<Option<Sequence>> {
    Ok(reader.meta(ERASED)?.and_then(|number| number.parse().ok()))
}

/// Records that this transaction has deleted text of a namespace, which an erasure must take out of the files.
pub(crate) fn note_erasure(writer: &mut dyn Writer, namespace: &str, is_urgent: bool) -> Result<()> {
    note(writer, &group_of(namespace).to_string(), is_urgent)
}

/// Records that every file must be written anew.
pub(crate) fn note_erasure_everywhere(writer: &mut dyn Writer) -> Result<()> {
    note(writer, EVERY_GROUP, false)
}

fn note(writer: &mut dyn Writer, group: &str, is_urgent: bool) -> Result<()> {
    let earlier = pending_erasure(writer)?;
    let due = PendingErasure {
        since: earlier.as_ref().map_or_else(time::now, |due| due.since),
        through: writer.head()?.max(recorded_erasure(writer)?.map_or(0, |last| last.through + 1)),
        is_urgent: is_urgent || earlier.is_some_and(|due| due.is_urgent),
    };
    writer.set_meta(&format!("{DUE_IN}{group}"), &due.through.to_string())?;
    writer.set_meta(DUE, &serde_json::json!(due).to_string())
}
