//! The blocking form of the API, on which the async form and the daemon are built.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use memlace_engine::{Mode, OpenStore, Store};
use memlace_models::Models;

use crate::{ExportRequest, Reranker, Result};

/// An open store. Clones share it, and it closes when the last clone or [`Namespace`] is dropped.
#[derive(Clone)]
pub struct StoreHandle {
    pub(crate) store: Store,
    open: Arc<OpenStore>,
}

/// One namespace of a store: a user's, an agent's or a project's memories.
#[derive(Clone)]
pub struct Namespace {
    pub(crate) store: Store,
    _open: Arc<OpenStore>,
    pub(crate) name: String,
    pub(crate) reranker: Option<Arc<dyn Reranker>>,
}

impl StoreHandle {
    /// Opens the store in `folder`, making it if there is none.
    pub fn open(folder: &Path, models: Arc<dyn Models>) -> Result<Self> {
        let open = Arc::new(OpenStore::open(folder, models)?);
        Ok(Self { store: Store::clone(&open), open })
    }

    /// The same store, with `mode` overriding its settings for intelligence and precision.
    #[doc(hidden)]
    pub fn in_mode(&self, mode: Mode) -> Self {
        Self { store: self.store.in_mode(mode), open: self.open.clone() }
    }

    /// The engine's store, for what the daemon does besides operations.
    #[doc(hidden)]
    pub fn engine(&self) -> &Store {
        &self.store
    }

    /// Runs before each write. It does nothing, so that a replica can be backed up and repaired while
    /// PostgreSQL is down.
    pub(crate) fn prepare_to_write(&self) -> Result<()> {
        Ok(())
    }

    /// A namespace, by any non-empty name. It exists once it has a memory.
    pub fn namespace(&self, name: impl Into<String>) -> Namespace {
        Namespace { store: self.store.clone(), _open: self.open.clone(), name: name.into(), reranker: None }
    }
}

impl Namespace {
    /// The same namespace, with `reranker` in the cross-encoder's place for searches that rerank.
    pub fn with_reranker(self, reranker: Arc<dyn Reranker>) -> Self {
        Self { reranker: Some(reranker), ..self }
    }

    /// Runs before each write. A write may read before it takes the ledger's lock, so a replica catches up
    /// first.
    pub(crate) fn prepare_to_write(&self) -> Result<()> {
        self.store.catch_up_with_team()
    }

    /// Streams the namespace to `out`, and gives `out` back. A format alone is a request too.
    pub fn export<W: Write>(&self, request: impl Into<ExportRequest>, mut out: W) -> Result<W> {
        self.store.export(&self.name, request, &mut out).map(|()| out)
    }

    /// Reads old memories again with the present model and names. Returns how many it read.
    pub fn reextract(&self) -> Result<usize> {
        let (mut next, mut updated) = (Some(0), 0);
        while let Some(after) = next {
            let step = self.store.reextract(&self.name, after)?;
            (next, updated) = (step.next, updated + step.updated);
        }
        Ok(updated)
    }
}

impl fmt::Debug for StoreHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreHandle").finish_non_exhaustive()
    }
}

impl fmt::Debug for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Namespace").field("name", &self.name).finish_non_exhaustive()
    }
}
