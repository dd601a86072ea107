//! Memory for AI agents, kept as a knowledge graph. Text goes in; entities and dated, sourced facts
//! come out, with no LLM and no server.
//!
//! A [`Memlace`] is an open store. Everything else happens in one of its [`Namespace`]s, which share
//! nothing with each other. [`blocking`] has the same API without `async`.
//!
//! ```
//! use memlace::{Connections, FactsRequest, Memlace};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let store = Memlace::open(folder.path()).await?;
//! let notes = store.namespace("default");
//! let job = notes.add("Maren Holt works at Quillon Systems.").await?;
//! notes.add("Quillon Systems is based in Tallinn.").await?;
//!
//! let hits = notes.search("Who employs Maren?").await?;
//! assert_eq!(hits[0].memory.id, job.id);
//!
//! let facts = notes.facts(FactsRequest::about("Maren")).await?;
//! assert_eq!((&*facts[0].predicate, &*facts[0].object), ("works_for", "Quillon Systems"));
//!
//! let paths = notes.find_connections(Connections::between("Maren", "Tallinn")).await?;
//! assert_eq!(paths[0].len(), 2);
//! # Ok(())
//! # }
//! ```
//!
//! One process holds a store at a time. Models download on first use, with progress on stderr.

pub mod blocking;
mod store_operations;

use std::path::Path;

pub use memlace_api::types::*;
pub use memlace_api::{LanguageModel, Namespace};
use memlace_api::{StoreHandle, unblock};
use memlace_engine::Mode;

/// An open store. Clones share it, and it closes when the last clone or [`Namespace`] is dropped.
#[derive(Debug, Clone)]
pub struct Memlace(StoreHandle);

impl Memlace {
    /// Opens the store in `folder`, making it if there is none.
    pub async fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        unblock(move || blocking::Memlace::open(folder)).await.map(|opened| Self(opened.0.into()))
    }

    /// Opens `folder` as a replica of the ledger at a `postgres://` URL, which it then remembers.
    pub async fn open_replica(folder: impl AsRef<Path>, url: &str) -> Result<Self> {
        let (folder, url) = (folder.as_ref().to_owned(), url.to_owned());
        unblock(move || blocking::Memlace::open_replica(folder, &url))
            .await
            .map(|opened| Self(opened.0.into()))
    }

    /// Makes the store in `folder`, which must not be open, what a backup holds. Unless `replace`,
    /// it must be new or empty. Returns how many memories it has.
    pub async fn restore(backup: impl AsRef<Path>, folder: impl AsRef<Path>, replace: bool) -> Result<usize> {
        let (backup, folder) = (backup.as_ref().to_owned(), folder.as_ref().to_owned());
        unblock(move || blocking::Memlace::restore(backup, folder, replace)).await
    }

    /// A namespace, by any non-empty name. It exists once it has a memory.
    pub fn namespace(&self, name: impl Into<String>) -> Namespace {
        self.0.namespace(name)
    }

    /// The same store, with or without models whatever its setting says.
    pub fn with_intelligence(self, intelligence: Intelligence) -> Self {
        Self(self.0.in_mode(Mode { intelligence: Some(intelligence), ..Mode::default() }))
    }

    /// The same store, finding names and facts in this arithmetic. The default is `Int8`, which is faster.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self(self.0.in_mode(Mode { precision: Some(precision), ..Mode::default() }))
    }

    /// The same store, whose writes return once they are on disk. Keywords find them at once, and the models read
    /// them in the background, now or when the store is next open. [`Stats::backlog`](crate::Stats) counts those.
    pub fn deferring(self) -> Self {
        Self(self.0.in_mode(Mode { defer: true, ..Mode::default() }))
    }
}
