//! Loading a namespace's index from its file or from the ledger, and keeping it up to date.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use parking_lot::{RwLockReadGuard, RwLockWriteGuard};

use super::accesses::AccessCounts;
use super::backlog::Backlog;
use super::index_cache::{Cell, IndexCache};
use super::index_saving;
use super::settings::{Settings, read_config};
use crate::index::{Codes, Update};
use crate::labels::EVERY_NAMESPACE;
use crate::ledger::{Ledger, Reader, Row, SETTINGS, Sequence, dimension};
use crate::paging::unless_damaged;
use crate::time::{self, Time};
use crate::views::Layout;
use crate::{Error, ErrorKind, NamespaceIndex, Result, check_namespace};

/// An opened index may take little memory, but a process may hold only so many files.
const MOST_OPEN_FILES: usize = 256;

/// The indexes that are in memory. Each catches up with the ledger before it is read.
pub(crate) struct LoadedIndexes {
    cache: IndexCache,
    ledger: Arc<dyn Ledger>,
    settings: Arc<Settings>,
    accesses: Arc<AccessCounts>,
    backlog: Arc<Backlog>,
}

impl LoadedIndexes {
    pub fn new(
        ledger: Arc<dyn Ledger>,
        settings: Arc<Settings>,
        accesses: Arc<AccessCounts>,
        backlog: Arc<Backlog>,
    ) -> Self {
        Self { cache: IndexCache::default(), ledger, settings, accesses, backlog }
    }

    pub fn is_loaded(&self, namespace: &str) -> bool {
        self.cache.holds(namespace)
    }

    pub fn evict(&self, namespace: &str) {
        self.cache.evict(namespace);
    }

    /// Has indexes saved by another layout from now on, and evicts those that do not keep their file in it.
    pub fn move_to(&self, layout: Option<&Layout>) {
        self.cache.move_to(layout);
    }

    /// The memory that all indexes may take.
    pub fn budget(&self) -> usize {
        self.settings.get().cache_mb << 20
    }

    /// Saves the indexes that are worth it, and frees memory if they are over their budget.
    pub fn tend(&self, is_closing: bool) {
        index_saving::tend(&self.cache.cells(), self.budget(), is_closing);
    }

    /// Like [`check_namespace`], but accepts the name `*` if the store has such a namespace. Format 1 allowed
    /// that name, and its memories must stay readable and deletable.
    pub fn check_existing_namespace(&self, namespace: &str) -> Result<()> {
        let is_held = namespace == EVERY_NAMESPACE && self.ledger.read()?.position(namespace)? > 0;
        if is_held { Ok(()) } else { check_namespace(namespace) }
    }

    /// Runs `read` on a namespace's index, once that has every acknowledged write and every expiry that is
    /// due. The index is locked meanwhile, so `read` must not ask for it again or start a write.
    pub fn with_index<T>(
        &self,
        namespace: &str,
        read: impl FnOnce(&NamespaceIndex) -> Result<T>,
    ) -> Result<T> {
        self.check_existing_namespace(namespace)?;
        let cell = self.cache.cell(namespace);
        let guard = self.lock_current(&cell, namespace)?;
        let index = guard.as_ref().expect("a current index is a loaded one");
        let size = index.bytes();
        let Some(outcome) = unless_damaged(|| read(index)) else {
            cell.path.iter().for_each(|path| drop(std::fs::remove_file(path)));
            self.cache.evict(namespace);
            return Err(Error::view("index", "its file is damaged"));
        };
        if index.bytes() > size {
            self.note_size(index);
            self.backlog.wake(None);
        }
        outcome
    }

    fn note_size(&self, index: &NamespaceIndex) {
        let least = if index.needs_file() { self.budget() / MOST_OPEN_FILES } else { 0 };
        self.cache.resize(index.namespace(), index.bytes().max(least), self.budget());
    }

    fn lock_current<'a>(
        &self,
        cell: &'a Cell,
        namespace: &str,
    ) -> Result<RwLockReadGuard<'a, Option<NamespaceIndex>>> {
        let wanted = position(&*self.ledger.read()?, namespace)?;
        let is_current = |index: &NamespaceIndex| {
            index.stamp().position >= wanted && index.stamp().due.is_none_or(|due| time::now() < due)
        };
        if let Some(shared) = Some(cell.index.read()).filter(|index| index.as_ref().is_some_and(is_current)) {
            return Ok(shared);
        }
        let mut exclusive = cell.index.write();
        // The index is taken out of its cell, so that a failure leaves none there rather than a half-updated
        // one.
        let followed = match (exclusive.take(), &cell.path) {
            (Some(index), _) if !is_current(&index) => self.catch_up(index)?,
            (None, Some(path)) => self.open(path, namespace)?,
            (held, _) => held,
        };
        let index = followed.map_or_else(|| self.build(namespace, time::now()), Ok)?;
        self.note_size(&index);
        if index.is_worth_saving(false) {
            self.backlog.wake(None);
        }
        *exclusive = Some(index);
        Ok(RwLockWriteGuard::downgrade(exclusive))
    }

    /// The saved index, brought up to date, unless it cannot be.
    fn open(&self, path: &Path, namespace: &str) -> Result<Option<NamespaceIndex>> {
        let Some(saved) = NamespaceIndex::open(path) else { return Ok(None) };
        let (reader, accesses) = self.accesses.snapshot(namespace)?;
        let is_ahead = saved.stamp().position > position(&*reader, namespace)? || saved.clock() > time::now();
        drop(reader);
        if is_ahead || saved.namespace() != namespace {
            return Ok(None);
        }
        accesses.into_iter().for_each(|(key, count)| saved.add_accesses(key, count));
        // The graph view has had these changes already, or else is rebuilt.
        Ok(self.catch_up(saved)?.inspect(|index| drop(index.take_delta())))
    }

    /// Applies the ledger's newer changes. Returns `None` if the index must be built anew instead.
    pub fn catch_up(&self, mut index: NamespaceIndex) -> Result<Option<NamespaceIndex>> {
        let reader = self.ledger.read()?;
        let (namespace, since) = (index.namespace(), index.stamp().position);
        let changes = reader.changes(Some(namespace), since, usize::MAX)?;
        let corrections = reader.corrections(namespace, since)?;
        // A change with no row that is no new correction has deleted some, or changed `me`.
        let has_lost_rules =
            changes.iter().filter(|change| change.key.is_none()).count() != corrections.len();
        let dimension = dimension(&*reader)?;
        if has_lost_rules
            || reader.position(SETTINGS)? > since
            || index.is_sparse()
            || dimension != index.vectors().dimension
        {
            return Ok(None);
        }
        let mut update =
            Update { position: position(&*reader, namespace)?, corrections, ..Update::default() };
        for key in changes.iter().filter_map(|change| change.key).collect::<BTreeSet<_>>() {
            match reader.row(key)? {
                Some(row) => update.rows.push(with_vectors(row, dimension, &*reader)?),
                None => update.removed.push(key),
            }
        }
        let user = index.user_key().to_owned();
        let applied = unless_damaged(|| index.apply(update, time::now()));
        Ok((applied.is_some() && index.user_key() == user && !index.has_lost_identities()).then_some(index))
    }

    /// Builds an index from the ledger, as it stands at the time `now`.
    pub fn build(&self, namespace: &str, now: Time) -> Result<NamespaceIndex> {
        let (reader, accesses) = self.accesses.snapshot(namespace)?;
        let (rows, dimension) = (reader.rows(namespace, 0, usize::MAX)?, dimension(&*reader)?);
        let contents = Update {
            rows: rows
                .into_iter()
                .map(|row| with_vectors(row, dimension, &*reader))
                .collect::<Result<_>>()?,
            position: position(&*reader, namespace)?,
            corrections: reader.corrections(namespace, 0)?,
            removed: Vec::new(),
        };
        let index = NamespaceIndex::build(namespace, &read_config(&*reader)?, contents, dimension, now);
        accesses.into_iter().for_each(|(key, count)| index.add_accesses(key, count));
        Ok(index)
    }
}

fn position(reader: &dyn Reader, namespace: &str) -> Result<Sequence> {
    Ok(reader.position(namespace)?.max(reader.position(SETTINGS)?))
}

fn with_vectors(row: Row, dimension: usize, reader: &dyn Reader) -> Result<(Row, Codes)> {
    let vectors = reader
        .vectors(row.key)?
        .filter(|vectors| vectors.values.len() == row.analysis.chunks.len() * dimension);
    let damaged = || {
        Error::new(
            ErrorKind::Storage,
            format!("the vectors of memory {:?} are damaged; forget it, and add it again", row.memory.id),
        )
    };
    let codes = Codes::of(&vectors.ok_or_else(damaged)?.values, dimension);
    Ok((row, codes))
}
