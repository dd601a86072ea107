//! The rows that the models have yet to read, and the background thread that reads them.
//!
//! A deferred write leaves such rows, and so does a change to the turn before a row. The only record of them is
//! the mark [`STALE`] in the ledger, so they outlast a kill, and any replica can read them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{ActiveEmbedder, Core, Mode};
use crate::ledger::{Key, Row, STALE, UnreadKeys, Writer};
use crate::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How often the ledger is searched for rows that failed, or that another replica has left.
const SEARCH_INTERVAL: Duration = Duration::from_secs(30);
/// A batch is small, because closing the store waits for it, and so may other writes.
const BATCH_ROWS: usize = 64;
const BATCH_BYTES: usize = 16 << 10;

/// What this process knows of the unread rows.
#[derive(Default)]
pub(crate) struct Unread(Mutex<State>);

#[derive(Default)]
struct State {
    /// The namespaces to read next.
    due: BTreeSet<String>,
    is_reading: bool,
    failures: HashMap<String, Failure>,
}

/// The rows of a namespace that could not be read. They go last, so that none holds up the others.
struct Failure {
    keys: HashSet<Key>,
    cause: Error,
}

impl Unread {
    /// Whether the thread has work in hand. Rows that have failed do not count.
    pub fn is_busy(&self) -> bool {
        let state = self.0.lock();
        state.is_reading || !state.due.is_empty()
    }

    /// Why a row of this namespace could not be read.
    pub fn failure(&self, namespace: &str) -> Option<String> {
        self.0.lock().failures.get(namespace).map(|failure| failure.cause.to_string())
    }

    /// A model that a failure was for want of.
    pub fn missing_model(&self) -> Option<String> {
        self.0.lock().failures.values().find_map(|failure| failure.cause.missing_model().map(str::to_owned))
    }

    /// Has what failed tried again now, as its cause may be gone.
    pub fn retry(&self) {
        let State { due, failures, .. } = &mut *self.0.lock();
        due.extend(failures.keys().cloned());
    }

    pub(super) fn note(&self, namespaces: impl IntoIterator<Item = String>) {
        self.0.lock().due.extend(namespaces);
    }

    fn take_due(&self) -> BTreeSet<String> {
        let mut state = self.0.lock();
        state.is_reading = !state.due.is_empty();
        std::mem::take(&mut state.due)
    }
}

impl Core {
    /// How the extractor's name starts in the rows that wait for the background thread.
    pub(super) fn unread_mark(&self) -> String {
        format!("{STALE}{}", self.replaceable(Mode::default()))
    }

    /// Like [`Self::commit`], but the caller itself reads the turns after those that it changed, unless it
    /// defers. The write stands whatever happens then, so a failure only leaves them to the background thread.
    pub fn commit_and_read(
        &self,
        writer: Box<dyn Writer + '_>,
        namespaces: &[&str],
        mode: Mode,
        embedder: &ActiveEmbedder,
    ) -> Result<()> {
        self.commit_leaving_unread(writer, namespaces)
            .map(|unread| self.read_or_defer(unread, mode, embedder))
    }

    /// Does that for the rows that a committed write has left unread.
    pub fn read_or_defer(&self, unread: UnreadKeys, mode: Mode, embedder: &ActiveEmbedder) {
        for (namespace, keys) in unread {
            let is_replaceable = self.outdated_test(mode);
            let read_all = |keys: &[Key]| -> Result<bool> {
                let mut rows = self.rows(keys)?;
                rows.retain(|row| is_replaceable(&row.extractor));
                Ok(self.read_again(mode, embedder, &namespace, &rows)? == keys.len())
            };
            if self.settings.defers(mode)
                || !keys.chunks(BATCH_ROWS).all(|keys| read_all(keys).unwrap_or(false))
            {
                self.unread.note([namespace]);
            }
        }
    }

    /// Reads a namespace's unread rows now, for a caller that must know all that they mention.
    pub fn read_backlog(&self, mode: Mode, namespace: &str) -> Result<()> {
        if self.settings.is_basic(mode) {
            return Ok(());
        }
        let keys = self.ledger.read()?.keys_by_extractor(namespace, STALE, usize::MAX)?;
        for keys in keys.chunks(BATCH_ROWS) {
            let mut rows = self.rows(keys)?;
            rows.retain(|row| row.extractor.starts_with(STALE));
            self.read_again(mode, &self.embeddings.active(), namespace, &rows)?;
        }
        Ok(())
    }

    fn rows(&self, keys: &[Key]) -> Result<Vec<Row>> {
        let reader = self.ledger.read()?;
        keys.iter().filter_map(|key| reader.row(*key).transpose()).collect()
    }

    /// Reads one batch from each namespace that is due. Returns whether there was any such namespace.
    pub fn read_next_batches(&self) -> bool {
        let due = self.unread.take_due();
        let is_stopped =
            || self.backlog.is_closing() || self.ledger.is_read_only() || !self.folder.is_in_place();
        for namespace in due.iter().take_while(|_| !is_stopped()) {
            let failures = self.unread.0.lock().failures.get(namespace).map(|failure| failure.keys.clone());
            let mut failed = failures.unwrap_or_default();
            let outcome = self.read_batch(namespace, &mut failed);
            let mut state = self.unread.0.lock();
            match outcome {
                Ok(true) => drop(state.due.insert(namespace.clone())),
                Ok(false) => drop(state.failures.remove(namespace)),
                Err(cause) => {
                    if !state.failures.contains_key(namespace) {
                        tracing::warn!(error = %cause.for_log(), "the models could not read a memory; `memlace stats` says why");
                    }
                    state.failures.insert(namespace.clone(), Failure { keys: failed, cause });
                }
            }
        }
        !due.is_empty()
    }

    /// Returns whether there was a row to read. One that fails is added to `failed`.
    fn read_batch(&self, namespace: &str, failed: &mut HashSet<Key>) -> Result<bool> {
        let mark = self.unread_mark();
        let mut keys = self.ledger.read()?.keys_by_extractor(namespace, &mark, BATCH_ROWS + failed.len())?;
        if keys.iter().all(|key| failed.contains(key)) {
            failed.clear();
        }
        keys.retain(|key| !failed.contains(key));
        let rows = self.rows(&keys[..keys.len().min(BATCH_ROWS)])?;
        let Some(first) = rows.first() else { return Ok(!keys.is_empty()) };
        let totals = rows.iter().scan(0, |bytes, row| {
            *bytes += row.memory.content.len();
            Some(*bytes)
        });
        let mut count = totals.take_while(|bytes| *bytes <= BATCH_BYTES).count().max(1);
        // Halving finds the row that is at fault.
        while let Err(error) =
            self.read_again(Mode::default(), &self.embeddings.active(), namespace, &rows[..count])
        {
            if count == 1 || self.backlog.is_closing() {
                failed.insert(first.key);
                return Err(error);
            }
            count /= 2;
        }
        Ok(true)
    }
}

/// Runs until the store closes.
pub(crate) fn run_reading(core: &Core) {
    let search = || {
        let found = core.ledger.read().and_then(|reader| reader.first_by_extractor(&core.unread_mark()));
        HashSet::from_iter(found.unwrap_or_default())
    };
    let (mut oldest, mut searched_at): (HashSet<(String, Key)>, _) = (search(), Instant::now());
    core.unread.note(oldest.iter().map(|(namespace, _)| namespace.clone()));
    while !core.backlog.is_closing_within(POLL_INTERVAL) {
        while core.read_next_batches() {}
        if searched_at.elapsed() > SEARCH_INTERVAL {
            // Where the oldest row is another one by now, the replica that wrote them is at work.
            let before = std::mem::replace(&mut oldest, search());
            core.unread.note(oldest.intersection(&before).map(|(namespace, _)| namespace.clone()));
            searched_at = Instant::now();
        }
    }
}
