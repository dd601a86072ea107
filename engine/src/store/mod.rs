//! [`Store`] assembles the core and the features. Its methods only pass each call on to the right part.
//!
//! A feature may use the core and the features listed above it, but never the store.
//!
//! | Module | Type | Job |
//! |---|---|---|
//! | `core` | `Core` | The ledger, settings, embedder, loaded indexes, views and access counts |
//! | `tokens` | `Tokens` | The tokens of callers over HTTP |
//! | `pages` | `Pages` | Generated pages |
//! | `erasure` | `Eraser` | Deleting, redacting and erasing |
//! | `memories` | `Ingester`, `Inbox` | Adding memories and captured turns; functions read, edit and correct them |
//! | `importer` | `Importer` | Storing imported rows |
//! | `mirror` | `Mirror` | Following a folder of Markdown |
//! | `mem0_sync` | `Mem0Sync` | Keeping a copy in a Mem0 account |
//! | `replica` | `Follower` | Following a team's ledger |
//! | `export`, `backup`, `maintenance` | | Functions of the core, with no state of their own |
//!
//! # Lock order
//!
//! A thread that holds one of these locks may take only those that come later in the list.
//!
//! 1. `Importer::importing`, `Inbox::collecting`, `Follower::followed` or `Tokens::reconciling`. No thread holds
//!    two of them.
//! 2. `CurrentViews::rebuilding`.
//! 3. `Embeddings::active`. A thread must not take it twice, even to read, as a writer may be queued between.
//! 4. `Pages::writing`, which is reentrant.
//! 5. The turn to lead a group commit, then the ledger's write transaction. For a replica that is the SQLite connection, then the PostgreSQL
//!    session, then the team's head row.
//! 6. `GraphView::writing` or `VectorView::commits`.
//! 7. One namespace's index, which `with_index` holds while its closure runs.
//! 8. `AccessCounts::saving`, `Settings::config`, `KeyFile::keys` or `Mem0Sync::pulls`.
//! 9. The locks under which no other is taken: the ledger's pool of readers, `CurrentViews::views`, the open
//!    graphs, `VectorView::reading`, the index cache, the query cache, an embedder's confirmations, an index's delta, storage and access counts,
//!    `AccessCounts::unsaved`, the epoch, the backlog and `Unread`.
//!
//! Two things are waited for like locks. A rebuild waits until no thread holds the old views, and an erasure
//! waits until no thread holds an old snapshot of the ledger. Both do so under lock 2, so a thread must drop
//! its views and its snapshots before it takes that lock.

mod administration;
#[cfg(test)]
mod conversation_tests;
#[cfg(test)]
mod deferring_tests;
mod features;
mod memories;
#[cfg(test)]
mod stand_in;
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use memlace_models::Models;

use crate::core::{Core, Mode, run_reading, run_upkeep};
use crate::erasure::Eraser;
use crate::folder::{LEDGER, LOG, VIEWS, lock_folder, prepare_folder};
use crate::importer::Importer;
use crate::ledger::{EPOCH, damaged};
use crate::maintenance::refuse_lost_changes;
use crate::mem0_sync::Mem0Sync;
use crate::memories::{Inbox, Ingester};
use crate::mirror::Mirror;
use crate::pages::Pages;
use crate::replica::{Follower, open_ledger};
use crate::tokens::Tokens;
use crate::views::Views;
use crate::{Error, ErrorKind, Result};

/// A store that this process has open, as one caller uses it. Clones share everything but the [`Mode`].
#[derive(Clone)]
pub struct Store {
    parts: Arc<Parts>,
    mode: Mode,
}

struct Parts {
    core: Arc<Core>,
    tokens: Arc<Tokens>,
    pages: Arc<Pages>,
    importer: Arc<Importer>,
    inbox: Inbox,
    mirror: Mirror,
    mem0_sync: Mem0Sync,
    follower: Follower,
}

impl Store {
    /// The log of a daemon that was started on demand, within the store's folder.
    pub const LOG: &str = LOG;

    fn open(folder: &Path, models: Arc<dyn Models>) -> Result<Self> {
        let folder = prepare_folder(folder)?;
        if !folder.join(LEDGER).exists() && Views::exist(&folder.join(VIEWS)) {
            let problem = format!(
                "{} has a `{VIEWS}` folder but no {LEDGER}; put the ledger back, run `memlace restore`, or choose another folder",
                folder.display()
            );
            return Err(Error::new(ErrorKind::Incompatible, problem));
        }
        let lock = lock_folder(&folder)?;
        let ledger = open_ledger(&folder)?;
        if ledger.read()?.meta(EPOCH)?.is_none() && !ledger.is_shared() && Views::exist(&folder.join(VIEWS)) {
            return Err(damaged(&folder.join(LEDGER), "it holds nothing, though the store has been used"));
        }
        let core = Core::open(ledger, folder, lock, models)?;
        refuse_lost_changes(&core)?;
        let store = Self::assemble(Arc::new(core));
        store.parts.tokens.reconcile().map(|()| store)
    }

    fn assemble(core: Arc<Core>) -> Self {
        let tokens = Arc::new(Tokens::new(core.clone()));
        let pages = Arc::new(Pages::new(core.clone()));
        let importer = Arc::new(Importer::new(core.clone()));
        let parts = Parts {
            inbox: Inbox::new(core.clone()),
            mirror: Mirror::new(core.clone(), pages.clone(), importer.clone()),
            mem0_sync: Mem0Sync::new(core.clone(), pages.clone()),
            follower: Follower::new(core.clone(), tokens.clone()),
            core,
            tokens,
            pages,
            importer,
        };
        Self { parts: Arc::new(parts), mode: Mode::default() }
    }

    /// The same store, for a caller that wants the models used in its own way.
    pub fn in_mode(&self, mode: Mode) -> Self {
        Self { parts: self.parts.clone(), mode: mode.or(self.mode) }
    }

    fn ingester(&self) -> Ingester<'_> {
        Ingester { core: &self.parts.core, mode: self.mode }
    }

    fn eraser(&self) -> Eraser<'_> {
        Eraser { core: &self.parts.core, pages: &self.parts.pages }
    }
}

/// A [`Store`] with its background threads. Dropping it brings the views up to date and closes them.
pub struct OpenStore {
    store: Store,
    threads: Vec<JoinHandle<()>>,
}

impl OpenStore {
    /// Opens the store in `folder`, making it if there is none.
    pub fn open(folder: &Path, models: Arc<dyn Models>) -> Result<Self> {
        let mut open = Self { store: Store::open(folder, models)?, threads: Vec::new() };
        if open.is_replica() && open.eraser().is_erasure_due()? {
            open.eraser().erase_before_serving()?;
        }
        // What cannot be stored now stays in the inbox, and its thread says why.
        let _ = open.collect_inbox();
        let background: [(_, fn(&Store)); 6] = [
            ("inbox", |store| store.parts.inbox.keep_collecting()),
            ("upkeep", |store| run_upkeep(&store.parts.core)),
            ("reading", |store| run_reading(&store.parts.core)),
            ("vacuum", |store| store.eraser().vacuum_when_due()),
            ("mem0-sync", |store| store.parts.mem0_sync.run_workers()),
            ("replica", |store| store.parts.follower.keep_following()),
        ];
        for (name, work) in background {
            let store = open.store.clone();
            let thread = std::thread::Builder::new().name(name.to_owned()).spawn(move || work(&store));
            open.threads.push(thread.map_err(|error| Error::file(folder, error))?);
        }
        Ok(open)
    }
}

impl Deref for OpenStore {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Drop for OpenStore {
    fn drop(&mut self) {
        self.parts.core.backlog.close();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
        // Views that fail to close stay marked as open, which is safe.
        let _ = self.parts.core.views.close();
    }
}
