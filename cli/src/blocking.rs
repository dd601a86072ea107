//! The same API without `async`.
//!
//! ```
//! use memlace::blocking::Memlace;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let notes = Memlace::open(folder.path())?.namespace("default");
//! notes.add("Maren Holt works at Quillon Systems.")?;
//!
//! let answer = notes.sparql("SELECT ?name { ?person schema:worksFor/rdfs:label ?name }")?;
//! assert_eq!(answer.rows().unwrap()[0]["name"], "Quillon Systems");
//! # Ok(())
//! # }
//! ```

use std::path::Path;
use std::sync::Arc;

pub use memlace_api::blocking::Namespace;
use memlace_api::blocking::StoreHandle;
use memlace_api::{Intelligence, Precision, Result};
use memlace_engine::{Mode, Store};
use memlace_extract::BertModels;
use memlace_models::Downloads;

/// An open store. Clones share it, and it closes when the last clone or [`Namespace`] is dropped.
#[derive(Debug, Clone)]
pub struct Memlace(pub(crate) StoreHandle);

impl Memlace {
    /// Opens the store in `folder`, making it if there is none.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        StoreHandle::open(folder.as_ref(), Arc::new(BertModels::new(Downloads::Fetch))).map(Self)
    }

    /// Opens `folder` as a replica of the ledger at a `postgres://` URL, which it then remembers.
    pub fn open_replica(folder: impl AsRef<Path>, url: &str) -> Result<Self> {
        Store::attach(folder.as_ref(), url)?;
        Self::open(folder)
    }

    /// Makes the store in `folder`, which must not be open, what a backup holds. Unless `replace`,
    /// it must be new or empty. Returns how many memories it has.
    pub fn restore(backup: impl AsRef<Path>, folder: impl AsRef<Path>, replace: bool) -> Result<usize> {
        Store::restore(backup.as_ref(), folder.as_ref(), replace)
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
