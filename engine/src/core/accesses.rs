//! How often each memory has been used. The counts are saved in batches, so that a read needs no write.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::backlog::Backlog;
use crate::index::Slot;
use crate::ledger::{Key, Ledger, Reader};
use crate::{ErrorKind, NamespaceIndex, Result};

/// The accesses that the ledger does not have yet.
pub(crate) struct AccessCounts {
    unsaved: Mutex<HashMap<Key, u32>>,
    /// Held while counts move to the ledger, so that an index that loads meanwhile counts each access once.
    saving: Mutex<()>,
    ledger: Arc<dyn Ledger>,
    backlog: Arc<Backlog>,
}

/// Memories with their counts. A memory may be listed twice, and its counts then add up.
type Counts = Vec<(Key, u32)>;

impl AccessCounts {
    pub fn new(ledger: Arc<dyn Ledger>, backlog: Arc<Backlog>) -> Self {
        Self { unsaved: Mutex::default(), saving: Mutex::default(), ledger, backlog }
    }

    /// Counts one use of a memory.
    pub fn note(&self, index: &NamespaceIndex, slot: Slot) {
        let key = index.entry(slot).key;
        *self.unsaved.lock().entry(key).or_default() += 1;
        index.add_accesses(key, 1);
        self.backlog.wake(None);
    }

    /// A snapshot of the ledger, with a namespace's saved and unsaved counts as of the same moment.
    pub fn snapshot(&self, namespace: &str) -> Result<(Box<dyn Reader + '_>, Counts)> {
        let _saving = self.saving.lock();
        let reader = self.ledger.read()?;
        let mut counts = reader.accesses(namespace)?;
        counts.extend(self.unsaved.lock().iter().map(|(key, count)| (*key, *count)));
        Ok((reader, counts))
    }

    pub fn save(&self) -> Result<()> {
        if self.unsaved.lock().is_empty() {
            return Ok(());
        }
        let mut writer = match self.ledger.write() {
            // The counts are kept for later, and the follower reports the outage.
            Err(error) if error.kind() == ErrorKind::Unavailable => return Ok(()),
            writer => writer?,
        };
        // A replica does without the lock, so that no search waits for another machine.
        let _saving = (!self.ledger.is_shared()).then(|| self.saving.lock());
        let counts = std::mem::take(&mut *self.unsaved.lock());
        let added = counts.iter().try_for_each(|(key, count)| writer.add_accesses(*key, *count));
        added.and_then(|()| writer.commit()).inspect_err(|_| {
            let mut unsaved = self.unsaved.lock();
            counts.into_iter().for_each(|(key, count)| *unsaved.entry(key).or_default() += count);
        })
    }
}
