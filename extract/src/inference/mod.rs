//! The pretrained networks, and the threads that they run on.

pub(crate) mod batches;
pub(crate) mod cross_encoder;
mod dense;
pub(crate) mod embedder;
pub(crate) mod int8;
pub(crate) mod ner;
pub(crate) mod resident;
pub(crate) mod span_reader;
mod system;
pub(crate) mod tokenizer;
pub(crate) mod torch;
pub(crate) mod weights;
pub(crate) mod workers;
