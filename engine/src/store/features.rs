//! The store's methods for what goes in and out: imports, exports, folders of Markdown and Mem0.

use std::io::Write;
use std::path::Path;

use super::Store;
use crate::Result;
use crate::export::{ExportRequest, export};
use crate::import::{ImportOptions, Imported, Line};
use crate::mem0_sync::Mem0SyncStatus;
use crate::memories::preloading::{self, Precomputed};
use crate::mirror::{Synced, Syncing};
use crate::pages::{Generated, Layout, Page, Unanswered, Written, layout, questions};

impl Store {
    /// Stores the good lines of a batch, and reports the others. `written_by` is for rows without that field.
    pub fn import(
        &self,
        namespace: &str,
        lines: &[Line],
        options: ImportOptions,
        written_by: Option<&str>,
    ) -> Result<Imported> {
        self.parts.importer.import(self.mode, namespace, lines, options, written_by)
    }

    /// Streams a namespace to `out`.
    pub fn export(
        &self,
        namespace: &str,
        request: impl Into<ExportRequest>,
        out: &mut dyn Write,
    ) -> Result<()> {
        export(&self.parts.core, namespace, request.into(), out)
    }

    /// Mirrors a folder of Markdown, or one file. Unless `is_forced`, it refuses to remove most of a folder.
    pub fn sync(&self, namespace: &str, path: &Path, is_forced: bool) -> Result<Synced> {
        self.parts.mirror.sync(self.mode, namespace, path, is_forced)
    }

    /// Does one step of a sync, so that a command can show progress.
    pub fn sync_step(&self, namespace: &str, path: &Path, state: Syncing) -> Result<Syncing> {
        self.parts.mirror.sync_step(self.mode, namespace, path, state)
    }

    /// Lets forgotten and redacted text under `path` back in at the next sync.
    pub fn readmit(&self, namespace: &str, path: &Path) -> Result<()> {
        self.parts.mirror.readmit(namespace, path)
    }

    /// The layout of `folder`, or else of the namespace's journal.
    pub fn layout(&self, namespace: &str, folder: Option<&Path>) -> Result<Layout> {
        layout::layout(&self.parts.core, namespace, folder)
    }

    /// Makes `folder` the namespace's journal, unless it has one.
    pub fn adopt_journal(&self, namespace: &str, folder: &Path) -> Result<()> {
        layout::adopt_journal(&self.parts.core, namespace, folder)
    }

    /// The namespace's generated pages, in every folder.
    pub fn pages(&self, namespace: &str) -> Result<Vec<Generated>> {
        self.parts.pages.list(namespace)
    }

    /// Runs `edit` while no page is generated or withdrawn by another thread.
    pub fn with_pages_locked<T>(&self, edit: impl FnOnce() -> T) -> T {
        self.parts.pages.with_lock(edit)
    }

    /// Replaces the generated part of a file, and keeps what people wrote in it.
    pub fn write_page(&self, namespace: &str, page: Page) -> Result<Written> {
        self.parts.pages.write(namespace, page)
    }

    /// Takes the right to read the namespace's pages from those who cannot read their sources any more.
    pub fn restrict_pages(&self, namespace: &str) -> Result<()> {
        self.parts.pages.restrict(namespace)
    }

    /// Takes the generated text out of a file, and deletes the file unless a person wrote in it.
    pub fn withdraw_page(&self, namespace: &str, path: &Path) -> Result<()> {
        self.parts.pages.withdraw(namespace, path)
    }

    /// The questions that had no answer, the most often asked first.
    pub fn unanswered(&self, namespace: &str) -> Result<Vec<Unanswered>> {
        questions::unanswered(&self.parts.core, namespace)
    }

    /// Keeps a question until the namespace's next erasure.
    pub fn note_unanswered(&self, namespace: &str, question: &str) -> Result<()> {
        questions::note_unanswered(&self.parts.core, namespace, question)
    }

    /// Starts to push the namespace to a Mem0 user, or gives a sync that is on a new key.
    pub fn start_mem0_sync(
        &self,
        namespace: &str,
        url: &str,
        user: &str,
        key: String,
    ) -> Result<Mem0SyncStatus> {
        self.parts.mem0_sync.start(namespace, url, user, key)
    }

    /// Stops the sync and deletes its key. Returns how many changes had not been pushed.
    pub fn stop_mem0_sync(&self, namespace: &str) -> Result<usize> {
        self.parts.mem0_sync.stop(namespace)
    }

    /// Ends every pause that Mem0 did not ask for, and has what it refused tried again.
    pub fn retry_mem0_sync(&self, namespace: &str) -> Result<()> {
        self.parts.mem0_sync.retry(namespace)
    }

    /// How the namespace's sync stands, with every write so far counted. It asks nothing of Mem0.
    pub fn mem0_sync_status(&self, namespace: &str) -> Result<Mem0SyncStatus> {
        self.parts.mem0_sync.status(namespace)
    }

    /// Asks for a pull, and returns its result once it is done. The caller repeats this with one ticket.
    pub fn pull_from_mem0(&self, namespace: &str, ticket: &str) -> Result<Option<Imported>> {
        self.parts.mem0_sync.pull(self.mode, namespace, ticket)
    }
}

#[doc(hidden)]
impl Store {
    /// Visits a namespace's memories in the order in which they were stored.
    pub fn each_precomputed(&self, namespace: &str, visit: impl FnMut(Precomputed)) -> Result<()> {
        preloading::each_precomputed(&self.parts.core, namespace, visit)
    }

    /// Writes to the ledger alone, in one transaction and with no checks.
    pub fn preload(&self, rows: impl IntoIterator<Item = Precomputed>) -> Result<()> {
        preloading::preload(&self.parts.core, self.mode, rows)
    }

    /// The write that `add` makes once its models have run.
    pub fn add_precomputed(&self, row: Precomputed) -> Result<()> {
        preloading::add_precomputed(&self.parts.core, self.mode, row)
    }

    /// Brings both views up to date without waiting for the upkeep.
    pub fn feed_views_now(&self, namespace: &str) -> Result<()> {
        preloading::feed_views_now(&self.parts.core, namespace)
    }
}
