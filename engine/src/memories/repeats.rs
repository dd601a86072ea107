//! Texts that are said again within one transaction.

use std::collections::{BTreeMap, HashMap};

use super::outcome::{Outcome, stored};
use crate::ids::fingerprint;
use crate::ledger::{Key, Row, Writer};
use crate::{Memory, Result, time};

/// A namespace, a fingerprint, the question that is answered, and whether the memory is live.
pub(super) type RepeatKey = (String, Vec<u8>, Option<String>, bool);

/// The key that duplicate drafts share. A draft with a caller's id or a source has none.
pub(super) fn repeat_key(memory: &Memory, question: Option<&str>) -> Option<RepeatKey> {
    let print = fingerprint(memory).filter(|_| memory.id.is_empty() && memory.source.is_none())?;
    Some((memory.namespace.clone(), print, question.map(str::to_owned), memory.is_live(time::now())))
}

/// The memories that a transaction has found said again. Each is written once, however often that was.
#[derive(Default)]
pub(super) struct Repeats {
    keys: HashMap<RepeatKey, Key>,
    /// Each row as it is stored, and its memory as it will be.
    rows: BTreeMap<Key, (Row, Memory)>,
}

impl Repeats {
    pub fn begin(&mut self, row: Row, again: &Memory, question: Option<&str>) -> Outcome {
        self.keys.extend(repeat_key(again, question).map(|repeated| (repeated, row.key)));
        let (row, memory) = self.rows.entry(row.key).or_insert_with(|| (row.clone(), row.memory));
        memory.repeat(again);
        stored(memory, &row.analysis, &row.extractor, true)
    }

    /// Records a repeat of one of these memories. Returns `None` if it is a repeat of none.
    pub fn add_if_known(&mut self, again: &Memory, question: Option<&str>) -> Option<Outcome> {
        let (row, memory) = self.rows.get_mut(self.keys.get(&repeat_key(again, question)?)?)?;
        memory.repeat(again);
        Some(stored(memory, &row.analysis, &row.extractor, true))
    }

    pub fn save(&mut self, writer: &mut dyn Writer) -> Result<()> {
        let mut changed =
            std::mem::take(self).rows.into_values().filter(|(row, memory)| row.memory != *memory);
        changed.try_for_each(|(row, memory)| writer.update(row.key, &memory, None))
    }
}
