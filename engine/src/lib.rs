//! Everything that writes: the ledger, its two views, entity resolution and fact history.
//!
//! A [`Store`] runs text through the models and commits it to the ledger. A [`NamespaceIndex`] is one
//! namespace of that ledger in memory, resolved into entities and dated facts. The oxigraph and
//! LanceDB views follow behind, and can be rebuilt at any time.
//!
//! The modules form layers, and each uses only those below it:
//!
//! 1. `store` assembles the parts, and states the order of their locks.
//! 2. The features are `memories`, `erasure`, `pages`, `mirror`, `importer`, `export`, `mem0_sync`, `tokens`,
//!    `replica`, `backup` and `maintenance`.
//! 3. `core` holds the ledger, the settings, the embedder, the loaded indexes and the views of an open store.
//! 4. `ledger`, `records`, `index`, `views` and `folder` are the storage. `import` and `markdown` read and
//!    write files.
//! 5. The other modules define values, such as a [`Memory`] and the [`Config`].
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

mod backup;
pub mod capture;
mod config;
mod core;
mod correction;
mod digest;
mod erasure;
mod error;
pub mod export;
mod extraction;
mod failpoint;
mod folder;
mod format_names;
mod ids;
pub mod import;
mod importer;
pub mod index;
pub mod json;
mod labels;
mod ledger;
mod limits;
mod maintenance;
mod markdown;
pub mod mem0_sync;
mod memories;
mod memory;
pub mod mirror;
mod note;
pub mod observation;
mod own_predicates;
pub mod pages;
mod paging;
pub mod rdf;
mod reach;
mod records;
mod replica;
mod store;
#[cfg(test)]
mod testing;
pub mod time;
mod tokens;
pub mod triples;
mod views;
mod weights;

pub use self::backup::StagedBackup;
pub use self::config::{Config, Intelligence, Setting};
pub use self::core::{ActiveEmbedder, Embedder, EmbedderInfo, Embedding, Mode, Similarity};
pub use self::correction::{Claim, EntityChange, FactChange};
pub use self::erasure::{Corrected, Forget, Forgotten, Redacted};
pub use self::error::{Error, ErrorKind, Result};
pub use self::extraction::{ExtractedEntity, ExtractedRelation, Extraction, Utterance};
pub use self::index::NamespaceIndex;
pub use self::labels::{EVERY_NAMESPACE, check_namespace};
pub use self::limits::Limits;
pub use self::maintenance::{CacheStats, Health, Pending, Reindexed, Stats};
pub use self::memories::{Added, Heard, HeldTurns, NamespaceSummary, Reextracted};
pub use self::memory::{Edit, Mem0Owner, Memory, NewMemory, Priority, Role, Source, Version};
pub use self::records::bound_ids::IdLocation;
pub use self::records::tokens::{Scope, Token};
pub use self::store::{OpenStore, Store};
pub use self::weights::Weights;
