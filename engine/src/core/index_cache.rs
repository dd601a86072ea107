//! The namespaces that are in memory, with the least recently used evicted first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lru::LruCache;
use parking_lot::{Mutex, RwLock};

use crate::NamespaceIndex;
use crate::views::index_file;

/// The place of one namespace's index.
pub(super) struct Cell {
    /// `None` until it is loaded.
    pub index: RwLock<Option<NamespaceIndex>>,
    /// Where it is saved. This never changes, so an index from before an erasure cannot reach the files after it.
    pub path: Option<PathBuf>,
}

struct Cells {
    /// Each with the size that is counted for it.
    by_namespace: LruCache<String, (Arc<Cell>, usize)>,
    total: usize,
    folder: Option<PathBuf>,
}

impl Cells {
    fn new(folder: Option<&Path>) -> Self {
        Self { by_namespace: LruCache::unbounded(), total: 0, folder: folder.map(Path::to_owned) }
    }
}

/// The loaded namespaces, and the sum of their sizes.
pub(super) struct IndexCache(Mutex<Cells>);

impl Default for IndexCache {
    fn default() -> Self {
        Self(Mutex::new(Cells::new(None)))
    }
}

impl IndexCache {
    pub fn cell(&self, namespace: &str) -> Arc<Cell> {
        let Cells { by_namespace, folder, .. } = &mut *self.0.lock();
        let new = || {
            let path = folder.as_ref().map(|folder| index_file(folder, namespace));
            (Arc::new(Cell { index: RwLock::default(), path }), 0)
        };
        by_namespace.get_or_insert_ref(namespace, new).0.clone()
    }

    /// Every cell, the least recently used first.
    pub fn cells(&self) -> Vec<Arc<Cell>> {
        self.0.lock().by_namespace.iter().rev().map(|(_, (cell, _))| cell.clone()).collect()
    }

    pub fn holds(&self, namespace: &str) -> bool {
        self.0.lock().by_namespace.contains(namespace)
    }

    /// Evicts every index. Those that are loaded from now on are saved in `folder`.
    pub fn reset(&self, folder: Option<&Path>) {
        let evicted = std::mem::replace(&mut *self.0.lock(), Cells::new(folder));
        // Freeing them takes a while, so the lock is let go first.
        drop(evicted);
    }

    pub fn evict(&self, namespace: &str) {
        let Cells { by_namespace, total, .. } = &mut *self.0.lock();
        *total -= by_namespace.pop(namespace).map_or(0, |(_, size)| size);
    }

    /// Records an index's size, and evicts the least recently used others to stay under `budget`.
    pub fn resize(&self, namespace: &str, bytes: usize, budget: usize) {
        let Cells { by_namespace, total, .. } = &mut *self.0.lock();
        // No index counts for over half, so that small ones can come and go without evicting a large one.
        let bytes = bytes.min(budget / 2);
        if let Some((_, size)) = by_namespace.get_mut(namespace) {
            *total = *total - *size + bytes;
            *size = bytes;
        }
        while *total >= budget && by_namespace.len() > 1 {
            *total -= by_namespace.pop_lru().map_or(0, |(_, (_, size))| size);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_go_first_and_small_ones_evict_no_large_one() {
        let cache = IndexCache::default();
        let load = |namespace, bytes| {
            cache.cell(namespace);
            cache.resize(namespace, bytes, 100);
        };
        let held = || ["a", "b", "c"].map(|namespace| cache.holds(namespace));
        for namespace in ["a", "b", "a", "c"] {
            load(namespace, 40);
        }
        assert_eq!(held(), [true, false, true]);
        load("b", 500);
        assert_eq!(held(), [false, true, true]);
        load("a", 600);
        assert_eq!(held(), [true, false, false]);
        load("b", 10);
        load("c", 10);
        assert_eq!(held(), [true, true, true]);
    }
}
