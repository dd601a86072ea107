//! The namespaces that are in memory, with the least recently used evicted first.

use std::path::PathBuf;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::{Mutex, RwLock};

use crate::NamespaceIndex;
use crate::views::Layout;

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
    layout: Option<Layout>,
}

/// The loaded namespaces, and the sum of their sizes.
pub(super) struct IndexCache(Mutex<Cells>);

impl Default for IndexCache {
    fn default() -> Self {
        Self(Mutex::new(Cells { by_namespace: LruCache::unbounded(), total: 0, layout: None }))
    }
}

impl IndexCache {
    pub fn cell(&self, namespace: &str) -> Arc<Cell> {
        let Cells { by_namespace, layout, .. } = &mut *self.0.lock();
        let new = || {
            let path = layout.as_ref().map(|layout| layout.index(namespace));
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

    /// Has indexes saved by another layout from now on, and evicts those that do not keep their file in it.
    pub fn move_to(&self, layout: Option<&Layout>) {
        let mut cells = self.0.lock();
        cells.layout = layout.cloned();
        let stays =
            |namespace: &str, cell: &Cell| layout.is_some_and(|it| cell.path == Some(it.index(namespace)));
        let moved = cells.by_namespace.iter().filter(|(namespace, (cell, _))| !stays(namespace, cell));
        let moved: Vec<_> = moved.map(|(namespace, _)| namespace.clone()).collect();
        let evicted: Vec<_> =
            moved.iter().filter_map(|namespace| cells.by_namespace.pop(namespace)).collect();
        cells.total -= evicted.iter().map(|(_, size)| size).sum::<usize>();
        // Freeing them takes a while, so the lock is let go first.
        drop(cells);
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
