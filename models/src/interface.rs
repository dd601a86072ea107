//! What the rest of memlace asks of the models.

use std::ops::Range;

use memlace_text::{Analysis, Document};

use crate::{EmbedderChoice, ExtractorSettings, Locator, Purpose, Result};

/// The extractor, the embedder, the reranker and the reader. `memlace-extract` implements this on libtorch, and only
/// the programs that run a model depend on that crate.
pub trait Models: Send + Sync {
    /// Chunks, names, dates and relations of each document, whatever else is in the batch.
    fn analyse(&self, documents: &[Document], settings: &ExtractorSettings) -> Result<Vec<Analysis>>;

    /// One unit vector a text, in order and all of one length.
    fn embed(&self, choice: &EmbedderChoice, purpose: Purpose, texts: Vec<String>) -> Result<Vec<Vec<f32>>>;

    /// The cross-encoder's logit for each passage as an answer to `query`.
    fn rerank(&self, query: &str, passages: Vec<String>) -> Result<Vec<f32>>;

    /// The bytes of each passage that best answer `question`, with the log odds of that against no answer.
    fn read(&self, question: &str, passages: Vec<String>) -> Result<Vec<(Range<usize>, f32)>>;

    /// A digest of the rules and weights, which changes whenever they might read old texts differently.
    fn extractor_version(&self) -> &'static str;

    /// The names of the models that are in memory.
    fn loaded(&self) -> Vec<String>;

    /// Where the models' files are looked for.
    fn locator(&self) -> &Locator;

    /// Gives the key that [`Error::KeyMissing`](crate::Error::KeyMissing) asked for. It is kept in memory
    /// until it is refused.
    fn supply_key(&self, variable: &str, key: &str);

    /// Makes libtorch load its kernels for this processor, with no model. Says whether int8 runs here.
    fn try_kernels(&self) -> Result<bool>;
}
