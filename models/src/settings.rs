//! The choices that users have about models, and their defaults.

use memlace_text::KnownName;
use memlace_text::vocabulary::OwnPredicate;
use serde::{Deserialize, Serialize};

/// The NER model whose hidden states the fact model reads.
pub const DEFAULT_NER: &str = "dslim/distilbert-NER";
/// In place of a NER model: extract by patterns alone.
pub const PATTERNS: &str = "patterns";
/// The embedding model, unless another is chosen.
pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The model that the fact model was fine-tuned from, and whose word embeddings it still uses.
pub const FACT_ENCODER: &str = DEFAULT_EMBEDDER;
/// The cross-encoder that reranks.
pub const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
/// The model that picks a short answer out of a passage.
pub const READER: &str = "deepset/tinyroberta-squad2";

/// What to do about a model that is not on this machine, or a key that was not supplied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Downloads {
    /// Download the model, with progress on stderr. Read keys from the environment.
    Fetch,
    /// Fail with [`crate::Error::ModelMissing`] or [`crate::Error::KeyMissing`], so that a caller that has
    /// the user's terminal and environment can supply what is missing.
    Report,
}

/// The arithmetic that a model runs in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    /// As the model was trained.
    F32,
    /// Faster and nearly the same. It needs an x86-64 processor with AVX2, and is `F32` elsewhere.
    #[default]
    Int8,
}

/// The choices that change what is extracted.
#[derive(Debug, Clone, Default)]
pub struct ExtractorSettings {
    /// The model that finds people, organizations and places: a hub name, an absolute folder, or
    /// [`PATTERNS`].
    pub ner: String,
    /// The user's own names.
    pub names: Vec<KnownName>,
    /// The user's own predicates.
    pub predicates: Vec<OwnPredicate>,
    /// The arithmetic of the models that find names and facts.
    pub precision: Precision,
}
