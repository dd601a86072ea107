//! The [`Models`] interface, and all about models that needs no libtorch: choosing one, downloading and
//! checking its files, and calling an embedding service.
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

mod allocator;
pub mod embedding;
mod error;
pub mod folder;
mod hub;
mod hub_settings;
mod interface;
mod locator;
mod pinned;
pub mod recipe;
mod settings;
pub mod tokenizer_files;

pub use self::allocator::release_freed_memory;
pub use embedding::{EmbedderChoice, Provider, Purpose, RemoteEmbedders, service};
pub use error::{Error, Result};
pub use hub::download_model;
pub use hub_settings::HUB_VARIABLES;
pub use interface::Models;
pub use locator::Locator;
pub use settings::{
    DEFAULT_EMBEDDER, DEFAULT_NER, Downloads, ExtractorSettings, FACT_ENCODER, PATTERNS, Precision, READER,
    RERANKER,
};
