//! Text to vectors, by a model on this machine or by a service.

mod choice;
mod keys;
mod local;
mod protocol;
pub(crate) mod recipe;
mod remote;
mod retry;
mod tokenizer;

pub use choice::{EmbedderChoice, Provider};
pub(crate) use local::LocalEmbedder;
pub(crate) use remote::RemoteEmbedders;

/// What a text is embedded for. Some models place a question apart from the same words stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// To search with.
    Query,
    /// To be found.
    Document,
}
