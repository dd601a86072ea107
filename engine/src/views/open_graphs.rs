//! The oxigraph databases that are open. RocksDB lets a process open each only once.

use std::path::{Path, PathBuf};

use lru::LruCache;
use parking_lot::Mutex;

use super::GraphView;
use crate::Result;

/// Each holds files, and recent writes in memory.
const MOST_IDLE: usize = 16;

pub(super) struct OpenGraphs(Mutex<LruCache<PathBuf, GraphView>>);

impl Default for OpenGraphs {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl OpenGraphs {
    /// The database in `folder`, which is made if there is none.
    pub fn get(&self, folder: &Path) -> Result<GraphView> {
        let mut open = self.0.lock();
        let graph = open.try_get_or_insert_ref(folder, || GraphView::open(folder))?.clone();
        let idle = open.iter().filter(|(_, graph)| graph.is_idle()).map(|(folder, _)| folder.clone());
        Vec::from_iter(idle.skip(MOST_IDLE)).iter().for_each(|folder| drop(open.pop(folder)));
        Ok(graph)
    }

    /// Lets go of a database that will not be asked for again.
    pub fn close(&self, folder: &Path) {
        let graph = self.0.lock().pop(folder);
        // Closing takes a while, so the lock is let go first.
        drop(graph);
    }

    pub fn flush(&self) -> Result<()> {
        self.0.lock().iter().try_for_each(|(_, graph)| graph.flush())
    }
}
