//! Deleting what is no longer live: memories that have expired, old turns, and sections that have left their files.
//!
//! A sync only moves a section to the trash, as its file may be half saved or out of reach. There it is in
//! no reply, and it has all that it had if its text comes back.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::Eraser;
use super::deletion::{Reason, delete};
use crate::ledger::{Key, Reader, without_borrowed};
use crate::time::{self, Time};
use crate::{Result, check_namespace};

/// How long a section stays in the trash, unless an erasure is asked for first.
pub(super) const TIME_IN_TRASH: TimeDelta = TimeDelta::days(30);

impl Eraser<'_> {
    /// Deletes a namespace's memories that have expired, and returns how many.
    pub fn prune(&self, namespace: &str) -> Result<usize> {
        check_namespace(namespace)?;
        self.delete_listed(Some(namespace), Reason::Expired, |reader| reader.expired(time::now()))
    }

    /// Deletes the memories that have expired or outlived `retention_days` in every namespace, and returns how many.
    pub fn prune_everywhere(&self) -> Result<usize> {
        let expired = self.delete_listed(None, Reason::Expired, |reader| reader.expired(time::now()))?;
        Ok(expired + self.prune_old_turns(None)?)
    }

    /// Deletes the captured turns that have outlived `retention_days`, and returns how many.
    pub fn prune_old_turns(&self, only: Option<&str>) -> Result<usize> {
        match self.core.settings.get().retention_days {
            0 => Ok(0),
            days => {
                let oldest = time::now() - TimeDelta::days(days as i64);
                self.delete_listed(only, Reason::Expired, |reader| reader.old_turns(oldest))
            }
        }
    }

    /// Deletes those of these expired rows that a later turn has borrowed from, whose names would otherwise be
    /// in replies until the next sweep.
    pub fn prune_lenders(&self, expired: &[Key]) -> Result<()> {
        let lenders = |reader: &dyn Reader| {
            let mut lenders = Vec::new();
            for row in expired.iter().filter_map(|key| reader.row(*key).transpose()) {
                let row = row?;
                let has_lent =
                    reader.turns_after(&row)?.iter().any(|later| without_borrowed(&later.analysis).is_some());
                lenders.extend(
                    (has_lent && !row.memory.is_live(time::now())).then_some((row.memory.namespace, row.key)),
                );
            }
            Ok(lenders)
        };
        self.delete_listed(None, Reason::Expired, lenders).map(drop)
    }

    /// Deletes all that has expired, and the sections that went to the trash by `time`.
    pub(super) fn sweep(&self, time: Time) -> Result<()> {
        self.prune_everywhere()?;
        self.delete_listed(None, Reason::TrashEmptied, |reader| reader.removed(time)).map(drop)
    }

    fn delete_listed(
        &self,
        only: Option<&str>,
        reason: Reason,
        list: impl Fn(&dyn Reader) -> Result<Vec<(String, Key)>>,
    ) -> Result<usize> {
        let mut counts: BTreeMap<_, _> =
            list(&*self.core.ledger.read()?)?.into_iter().map(|(name, _)| (name, 0)).collect();
        counts.retain(|namespace, _| only.is_none_or(|only| only == namespace));
        for (namespace, count) in &mut counts {
            let mut writer = self.core.write(&[namespace])?;
            let rows = writer.rows_in(namespace, list(&*writer)?)?;
            if !rows.is_empty() {
                delete(self.core, &mut *writer, namespace, &rows, reason)?;
            }
            self.core.commit(writer, &[namespace])?;
            *count = rows.len();
        }
        if !counts.is_empty() {
            self.finish_deletion(reason, counts.values().sum())?;
        }
        Ok(counts.values().sum())
    }
}
