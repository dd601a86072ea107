//! What every feature of an open store works with: the ledger, and what is derived from it.
//!
//! Each part has a type of its own, which owns its state and its locks and is given the parts that it needs.
//! Nothing here knows of a feature. The module `store` states the order of all locks.

mod accesses;
mod active_embedder;
mod backlog;
mod conversation;
mod current_views;
mod drift;
mod embedder;
mod embeddings;
mod extractor;
mod group_commit;
mod index_cache;
mod index_saving;
mod indexes;
mod reextraction;
mod settings;
mod similarity;
mod unread;
mod upkeep;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use memlace_models::Models;
use memlace_text::Turn;
use parking_lot::{Mutex, RwLockWriteGuard};

use self::accesses::AccessCounts;
pub use self::active_embedder::{ActiveEmbedder, EmbedderInfo};
use self::backlog::Backlog;
pub(crate) use self::conversation::earlier_turns;
use self::current_views::CurrentViews;
pub(crate) use self::current_views::RebuildGuard;
pub use self::embedder::{Embedder, Embedding};
use self::embeddings::Embeddings;
use self::extractor::Extractor;
pub(crate) use self::group_commit::Verdict;
use self::group_commit::WriteQueue;
use self::indexes::LoadedIndexes;
pub(crate) use self::reextraction::REEXTRACT_BATCH;
pub use self::settings::Mode;
use self::settings::Settings;
pub(crate) use self::settings::read_config;
pub use self::similarity::Similarity;
pub(crate) use self::similarity::is_searched_in_view;
use self::unread::Unread;
pub(crate) use self::unread::run_reading;
pub(crate) use self::upkeep::run_upkeep;
use crate::failpoint::failpoint;
use crate::folder::{Folder, VIEWS};
use crate::ledger::{Derived, EPOCH, Ledger, Reader, STALE, UnreadKeys, Writer};
use crate::records::upgrade::upgrade_rows;
use crate::views::{LedgerIdentity, Views};
use crate::{Error, ErrorKind, Intelligence, Memory, Result};

/// The parts of an open store that all its callers and features share.
pub(crate) struct Core {
    pub settings: Arc<Settings>,
    pub models: Arc<dyn Models>,
    pub extractor: Extractor,
    pub embeddings: Embeddings,
    pub accesses: Arc<AccessCounts>,
    pub indexes: Arc<LoadedIndexes>,
    pub views: CurrentViews,
    pub backlog: Arc<Backlog>,
    pub unread: Unread,
    write_queue: WriteQueue,
    /// The ledger's epoch that the embedder, the indexes and the views belong to.
    epoch: Mutex<String>,
    /// Whether the ledger's rows are known to be in the present format.
    is_upgraded: AtomicBool,
    pub ledger: Arc<dyn Ledger>,
    // This field is last, so that the folder is unlocked only once everything else is closed.
    pub folder: Arc<Folder>,
}

impl Core {
    /// Builds the parts around an open ledger. `lock` is the lock on its folder.
    pub fn open(
        ledger: Box<dyn Ledger>,
        folder: PathBuf,
        lock: File,
        models: Arc<dyn Models>,
    ) -> Result<Self> {
        initialize(&*ledger)?;
        // Older rows can be read as they are, for example on a full disk. Writes then try the upgrade again.
        let upgrade = upgrade_rows(&*ledger);
        if let Err(error) = &upgrade {
            tracing::warn!(error = %error.for_log(), "the ledger's rows could not be upgraded; they can still be read");
        }
        let reader = ledger.read()?;
        let (config, embedder) = (read_config(&*reader)?, ActiveEmbedder::recorded(&*reader)?);
        let identity = LedgerIdentity::of(&*reader)?;
        // Without views, memories can still be read, searched and forgotten.
        let views = (!ledger.is_read_only()).then(|| Views::open(&folder.join(VIEWS), &identity));
        let views = views.transpose().unwrap_or_else(|error| {
            tracing::warn!(error = %error.for_log(), "the views could not be opened; the store runs without them");
            None
        });
        drop(reader);

        let (ledger, folder) = (Arc::<dyn Ledger>::from(ledger), Arc::new(Folder::new(folder, lock)));
        let backlog = Arc::new(Backlog::default());
        let settings = Arc::new(Settings::new(config, models.clone()));
        let accesses = Arc::new(AccessCounts::new(ledger.clone(), backlog.clone()));
        let indexes =
            Arc::new(LoadedIndexes::new(ledger.clone(), settings.clone(), accesses.clone(), backlog.clone()));
        Ok(Self {
            extractor: Extractor::new(models.clone(), settings.clone()),
            embeddings: Embeddings::new(embedder, models.clone(), ledger.clone(), settings.clone()),
            views: CurrentViews::new(views, folder.clone(), ledger.clone(), indexes.clone(), backlog.clone()),
            epoch: Mutex::new(identity.epoch),
            is_upgraded: AtomicBool::new(upgrade.is_ok()),
            settings,
            models,
            accesses,
            indexes,
            backlog,
            unread: Unread::default(),
            write_queue: WriteQueue::default(),
            ledger,
            folder,
        })
    }

    /// Loads namespaces before a write, so that the graph view gets only the difference rather than being rebuilt.
    fn load(&self, namespaces: &[&str]) -> Result<()> {
        namespaces.iter().try_for_each(|namespace| self.indexes.with_index(namespace, |_| Ok(())))
    }

    /// Starts a write to these namespaces.
    pub fn write(&self, namespaces: &[&str]) -> Result<Box<dyn Writer + '_>> {
        if !self.is_upgraded.load(Ordering::Relaxed) {
            upgrade_rows(&*self.ledger)?;
            self.is_upgraded.store(true, Ordering::Relaxed);
        }
        self.load(namespaces)?;
        let writer = self.ledger.write()?;
        if self.is_of_another_epoch(&*writer)? {
            let problem = "another replica has just changed the embedder or replaced the ledger; try again";
            return Err(Error::new(ErrorKind::Unavailable, problem));
        }
        Ok(writer)
    }

    /// Commits a write, and tells the background threads that the views of these namespaces are behind, and
    /// of any rows that the models have yet to read.
    pub fn commit(&self, writer: Box<dyn Writer + '_>, namespaces: &[&str]) -> Result<()> {
        self.commit_leaving_unread(writer, namespaces).map(|unread| self.unread.note(unread.into_keys()))
    }

    fn commit_leaving_unread(
        &self,
        mut writer: Box<dyn Writer + '_>,
        namespaces: &[&str],
    ) -> Result<UnreadKeys> {
        let unread = writer.repair_turns()?;
        failpoint("before-ledger");
        writer.commit()?;
        failpoint("after-ledger");
        namespaces.iter().for_each(|namespace| self.backlog.wake(Some(namespace)));
        Ok(unread)
    }

    /// Runs the extractor and the embedder on memories. It is slow, so it is done before a write begins.
    /// For a caller that defers, only the patterns run, and the result is marked for the models to read later.
    pub fn derive(
        &self,
        mode: Mode,
        embedder: &ActiveEmbedder,
        memories: &[&Memory],
    ) -> Result<Vec<Derived>> {
        let earlier = earlier_turns(&*self.ledger.read()?, memories)?;
        self.derive_after(mode, embedder, memories, earlier)
    }

    /// Like [`Self::derive`], for a caller that has found each memory's earlier turns already.
    pub fn derive_after(
        &self,
        mode: Mode,
        embedder: &ActiveEmbedder,
        memories: &[&Memory],
        earlier: Vec<Vec<Turn>>,
    ) -> Result<Vec<Derived>> {
        let (mode, mark) = match self.settings.defers(mode) {
            true => (Mode { intelligence: Some(Intelligence::Basic), ..mode }, STALE),
            false => (mode, ""),
        };
        let extractor = format!("{mark}{}", self.extractor.name(mode));
        let analyses = self.extractor.analyse(mode, memories, &earlier)?;
        let vectors =
            self.embeddings.embed_chunks(mode, embedder, memories.iter().copied().zip(&analyses))?;
        let derived = analyses.into_iter().zip(vectors).zip(earlier).map(|((analysis, vectors), earlier)| {
            Derived { analysis, extractor: extractor.clone(), vectors, earlier: Some(earlier) }
        });
        Ok(derived.collect())
    }

    /// Whether another replica has changed the embedder or replaced the ledger, and this one has yet to follow.
    pub fn is_of_another_epoch(&self, reader: &dyn Reader) -> Result<bool> {
        Ok(self.ledger.is_shared() && LedgerIdentity::of(reader)?.epoch != *self.epoch.lock())
    }

    /// If the ledger has a new epoch, makes `embedder` the active one, drops all that was derived under the
    /// old epoch, and builds the views again.
    pub fn enter_new_epoch(
        &self,
        guard: &RebuildGuard,
        mut active: RwLockWriteGuard<ActiveEmbedder>,
        embedder: ActiveEmbedder,
    ) -> Result<()> {
        let epoch = LedgerIdentity::of(&*self.ledger.read()?)?.epoch;
        if std::mem::replace(&mut *self.epoch.lock(), epoch.clone()) == epoch {
            return Ok(());
        }
        // The new ledger may come from a backup in an older format.
        self.is_upgraded.store(false, Ordering::Relaxed);
        *active = embedder.activated();
        let retired = self.views.take();
        self.embeddings.clear_query_cache();
        drop(active);
        self.views.retire(guard, retired)?;
        self.views.rebuild(guard)
    }
}

/// Gives a new ledger its epoch and the default embedder.
fn initialize(ledger: &dyn Ledger) -> Result<()> {
    if ledger.read()?.meta(EPOCH)?.is_some() {
        return Ok(());
    }
    let mut writer = ledger.write()?;
    // Another replica may have come first.
    if writer.meta(EPOCH)?.is_none() {
        ActiveEmbedder::default().record(&mut *writer)?;
    }
    writer.commit()
}
