//! Getting deleted text out of the store's files.
//!
//! Deleting leaves old bytes in the ledger's log and in the namespace's views. The transaction that deletes records
//! that an erasure is due, and it is marked as done only at the end. So an erasure that is cut short is done
//! again, and every replica does its own.

use std::collections::HashSet;
use std::fs::File;
use std::time::{Duration, Instant};

use chrono::TimeDelta;

use super::Eraser;
use super::expiry::TIME_IN_TRASH;
use crate::core::RebuildGuard;
use crate::failpoint::failpoint;
use crate::folder::LOG;
use crate::ledger::{ERASED, Reader, SETTINGS};
use crate::reach::Reach;
use crate::records::erasure::{PendingErasure, pending_erasure, pending_reach, recorded_erasure};
use crate::time::{self, Time};
use crate::{Error, Result};

/// How often the background thread checks whether an erasure is due.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// After an automatic erasure, the thread waits this many times as long as that took.
const IDLE_FACTOR: u32 = 20;
/// How often old turns are looked for. It takes a scan of the ledger.
const RETENTION_INTERVAL: Duration = Duration::from_secs(3600);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);

impl Eraser<'_> {
    /// Erases whatever has been deleted, has expired or is in the trash by writing every file anew, while
    /// reads and writes go on.
    pub fn vacuum(&self) -> Result<()> {
        // A failure to delete more must not keep what is deleted already in the files.
        let swept = self.sweep(time::now());
        swept.and(self.erase_files(&self.core.views.lock_rebuilds(), Some(Reach::Everything))?)
    }

    /// Returns once all that was deleted before this call is erased, by this call or another.
    pub(super) fn finish_erasure(&self) -> Result<()> {
        failpoint("erasure-recorded");
        self.erase(|due| due.is_some())
            .map_err(|error| error.at("the text is deleted, but not yet erased from the files"))
    }

    /// Whether deleted text may still be in the files.
    pub fn is_erasure_due(&self) -> Result<bool> {
        Ok(pending_erasure(&*self.core.ledger.read()?)?.is_some())
    }

    fn erase(&self, is_needed: impl Fn(Option<&PendingErasure>) -> bool) -> Result<()> {
        let guard = self.core.views.lock_rebuilds();
        if !is_needed(pending_erasure(&*self.core.ledger.read()?)?.as_ref()) {
            return Ok(());
        }
        self.erase_files(&guard, None)?
    }

    /// Erases what was deleted while this replica was down. A page that cannot be changed does not keep it
    /// from serving.
    pub fn erase_before_serving(&self) -> Result<()> {
        self.erase_files(&self.core.views.lock_rebuilds(), None).map(drop)
    }

    /// Covers what is due, unless it is given a `wider` reach. The inner result is that of the work outside the store's folder: on
    /// generated pages, and on a team's ledger. A failure there leaves the erasure due, but the store's own files are still erased.
    fn erase_files(&self, guard: &RebuildGuard, wider: Option<Reach>) -> Result<Result<()>> {
        let reader = self.core.ledger.read()?;
        let reached = recorded_erasure(&*reader)?.map(|due| due.through);
        let reach = wider.map_or_else(|| pending_reach(&*reader), Ok)?;
        drop(reader);
        let outside = self.clear_empty_namespaces(&reach).and(self.pages.withdraw_marked());
        self.core.ledger.scrub(reach == Reach::Everything)?;
        failpoint("ledger-scrubbed");
        self.core.views.renew(guard, &reach)?;
        let log = self.core.folder.path.join(LOG);
        if log.exists() {
            File::create(&log)
                .and_then(|emptied| emptied.sync_all())
                .map_err(|error| Error::file(&log, error))?;
        }
        if let Some(reached) = reached.filter(|_| outside.is_ok()) {
            let mut writer = self.core.ledger.write_locally()?;
            writer.set_meta(ERASED, &reached.to_string())?;
            writer.commit()?;
        }
        Ok(outside)
    }

    /// Takes the names of empty namespaces out of the change list, since a name can be personal too.
    fn clear_empty_namespaces(&self, reach: &Reach) -> Result<()> {
        let empty = |reader: &dyn Reader| -> Result<Vec<String>> {
            let (config, mut empty) = (self.core.settings.get(), Vec::new());
            for namespace in reader.namespaces()?.into_iter().filter(|namespace| reach.covers(namespace)) {
                if !config.me.contains_key(&namespace)
                    && reader.rows(&namespace, 0, 1)?.is_empty()
                    && reader.corrections(&namespace, 0)?.is_empty()
                {
                    empty.push(namespace);
                }
            }
            Ok(empty)
        };
        if empty(&*self.core.ledger.read()?)?.is_empty() {
            return Ok(());
        }
        let mut writer = self.core.ledger.write()?;
        for namespace in empty(&*writer)? {
            // The index must catch up first, because it cannot once the changes are gone.
            self.core.indexes.with_index(&namespace, |_| Ok(()))?;
            writer.clear_changes(&namespace)?;
        }
        if self.core.ledger.is_shared() {
            // For the same reason, the other replicas must load their indexes anew.
            writer.note_change(SETTINGS)?;
        }
        writer.commit()
    }

    /// Runs until the store closes, and carries out the erasures that no caller is waiting for.
    pub fn vacuum_when_due(&self) {
        let (mut pause, mut rested_at) = (Duration::ZERO, Instant::now());
        // What expired while the store was closed has waited since then.
        let patience =
            TimeDelta::try_seconds(self.core.settings.get().vacuum_seconds as i64).unwrap_or(TimeDelta::MAX);
        let mut expired_since = time::now().checked_sub_signed(patience).filter(|then| {
            self.core
                .ledger
                .read()
                .and_then(|reader| reader.expired(*then))
                .is_ok_and(|found| !found.is_empty())
        });
        let mut seen_expired = HashSet::new();
        let mut retention_applied = None::<(usize, Instant)>;
        while !self.core.backlog.is_closing_within(pause) {
            let (started, now) = (Instant::now(), time::now());
            let days = self.core.settings.get().retention_days;
            if retention_applied
                .is_none_or(|(before, at)| before != days || at.elapsed() > RETENTION_INTERVAL)
            {
                retention_applied = Some((days, started));
                if let Err(error) = self.prune_old_turns(None) {
                    tracing::warn!(error = %error.for_log(), "old turns could not be deleted; `memlace prune` says why");
                }
            }
            let has_waited =
                |since: Time| (now - since).num_seconds() >= self.core.settings.get().vacuum_seconds as i64;
            let is_rested = rested_at <= started;
            let is_time = |due: Option<&PendingErasure>| {
                due.is_some_and(|due| due.is_urgent || (is_rested && has_waited(due.since)))
            };
            let look = |reader: Box<dyn Reader + '_>| {
                Ok((pending_erasure(&*reader)?, reader.expired(now)?, reader.removed(now - TIME_IN_TRASH)?))
            };
            pause = POLL_INTERVAL;
            let Ok((erasure, expired, old_trash)) = self.core.ledger.read().and_then(look) else { continue };
            expired_since = expired_since.or(Some(now)).filter(|_| !expired.is_empty());
            let seen_before =
                std::mem::replace(&mut seen_expired, expired.iter().map(|(_, key)| *key).collect());
            let newly_expired: Vec<_> = seen_expired.difference(&seen_before).copied().collect();
            if let Err(error) = self.prune_lenders(&newly_expired) {
                tracing::warn!(error = %error.for_log(), "an expired turn could not be deleted; `memlace prune` says why");
            }
            let outcome = if is_rested && (expired_since.is_some_and(has_waited) || !old_trash.is_empty()) {
                self.sweep(now - TIME_IN_TRASH).and(self.erase(|due| due.is_some()))
            } else if is_time(erasure.as_ref()) {
                self.erase(is_time)
            } else {
                continue;
            };
            if let Err(error) = outcome {
                tracing::warn!(error = %error.for_log(), "deleted text could not be erased; `memlace vacuum` says why");
                pause = PAUSE_AFTER_FAILURE;
            }
            rested_at = Instant::now() + started.elapsed() * IDLE_FACTOR;
        }
    }
}
