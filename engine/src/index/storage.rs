//! Saves an index in a file of pages, and opens it from there. Its memories, entities and vectors are then read as
//! they are used, and can be let go again.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::NamespaceIndex;
use crate::Memory;
use crate::paging::{PageFile, Paged, read_every_page};

const VERSION: &str = env!("INDEX_VERSION");
/// So few changes are applied about as quickly as a file is opened.
const FEWEST_CHANGES: usize = 256;
/// While writes go on, an index is saved whenever one in so many of its memories has changed.
const CHANGED_SHARE: usize = 8;

// Estimates of memory, in bytes.

/// For an empty index, so that empty ones are evicted from the cache too.
const BASE: usize = 8 << 10;
/// What is never let go: of a passage, and of a node or an edge.
const PASSAGE: usize = 300;
const GRAPH_PART: usize = 70;
/// All that a memory adds, beside six times its text.
const MEMORY: usize = 3000;

/// How an index stands to its file.
#[derive(Default)]
pub(super) struct Storage {
    file: Option<Arc<PageFile>>,
    /// How many memories would be linked or removed again to bring the file up to date.
    pub unsaved: usize,
    /// The memory taken by what was inserted since the last release.
    inserted: usize,
    /// A save has failed, as on a full disk, so the index stays in memory.
    has_failed: bool,
}

impl Storage {
    pub fn note_insertion(&mut self, memory: &Memory) {
        self.inserted += MEMORY + 6 * memory.content.len();
    }
}

impl NamespaceIndex {
    /// The index that was saved at `path`, unless there is none that this build can read.
    pub(crate) fn open(path: &Path) -> Option<Self> {
        Self::read(PageFile::new(File::options().read(true).write(true).open(path).ok()?))
    }

    fn read(file: Arc<PageFile>) -> Option<Self> {
        let mut index: Self = file.root(VERSION)?;
        index.storage.get_mut().file = Some(file);
        index.take_delta();
        Some(index)
    }

    /// Whether a save would spare the next process much work. Unless it `is_last` chance, more changes are awaited.
    pub(crate) fn is_worth_saving(&self, is_last: bool) -> bool {
        let Storage { file, unsaved, has_failed, .. } = &*self.storage.lock();
        let awaited = if is_last || file.is_none() { 0 } else { self.count / CHANGED_SHARE };
        !has_failed && *unsaved >= FEWEST_CHANGES.max(awaited)
    }

    /// Whether it has a file, or is about to get one.
    pub(crate) fn needs_file(&self) -> bool {
        self.is_worth_saving(true) || self.storage.lock().file.is_some()
    }

    /// Saves what has changed. If that began a new file in place of a wasteful one, it returns the index to use from
    /// now on, which should [`succeed`](Self::succeed) this one.
    pub(crate) fn save(&self, path: &Path) -> io::Result<Option<Self>> {
        let present = self.storage.lock().file.clone();
        let save = || {
            let file = match present.clone().filter(|file| !file.is_wasteful()) {
                Some(file) => file,
                None => {
                    // Whoever has the old file open reads on from it.
                    let _ = fs::remove_file(path);
                    PageFile::new(File::create_new(path)?)
                }
            };
            file.save(VERSION, self).map(|()| file)
        };
        let file = save().inspect_err(|_| {
            self.storage.lock().has_failed = true;
            let _ = fs::remove_file(path);
        })?;
        let mut storage = self.storage.lock();
        (storage.file, storage.unsaved) = (Some(file.clone()), 0);
        drop(storage);
        Ok(present.filter(|present| !Arc::ptr_eq(present, &file)).and_then(|_| Self::read(file)))
    }

    /// Takes over what an index in the same state knows beside its file.
    pub(crate) fn succeed(&mut self, earlier: Self) {
        (self.accesses, self.unsynced) = (earlier.accesses, earlier.unsynced);
    }

    /// The same index after a trip through a temporary file.
    pub(super) fn reopened(&self) -> Option<Self> {
        let file = PageFile::new(tempfile::tempfile().ok()?);
        file.save(VERSION, self).ok().and_then(|()| Self::read(file))
    }

    /// Whether all of its file can be read.
    pub(crate) fn is_readable(&self) -> bool {
        read_every_page(self)
    }

    /// An estimate of the memory that it uses.
    pub(crate) fn bytes(&self) -> usize {
        BASE + PASSAGE * self.passages.len() + GRAPH_PART * self.graph.size() + self.releasable_bytes(false)
    }

    /// How much of that [`Self::release`] frees, once the index is saved.
    pub(crate) fn releasable_bytes(&self, keeps_hot: bool) -> usize {
        let storage = self.storage.lock();
        storage.inserted + storage.file.as_deref().map_or(0, |file| file.releasable(keeps_hot))
    }

    /// Reads what searches use, ahead of need, until the index takes `budget`.
    pub(crate) fn read_ahead(&self, budget: usize) {
        let graph = self.graph.nodes().map(drop).chain(self.graph.facts().map(drop));
        let pages = self.vectors.pages().map(drop).chain(self.entries().map(drop)).chain(graph);
        pages.take_while(|()| self.bytes() < budget).for_each(drop);
    }

    /// Lets go of what is saved, or of all but the pages that most searches need.
    pub(crate) fn release(&mut self, keeps_hot: bool) {
        let Storage { file: Some(file), inserted, has_failed: false, .. } = self.storage.get_mut() else {
            return;
        };
        file.begin_release(keeps_hot);
        *inserted = 0;
        self.entries.iter_mut().flatten().for_each(Paged::release);
        self.by_key.release();
        self.by_id.release();
        self.vectors.release();
        self.keywords.release();
        self.titles.release();
        self.names.release();
        self.namesakes.release();
        self.revisions.release();
        self.axioms.release();
        self.graph.release();
    }
}
