//! Text to chunks, entities, relations, dates and vectors. This is the only crate that links libtorch.
//!
//! [`BertModels`] is the way in. It strips a document's Markdown and cuts it into sentences. A NER model runs over
//! each, and then a fine-tuned network that tags names, values and clauses, and links them. Rules add what is
//! regular: dates, known names, and what pronouns refer to. In basic mode, patterns stand in for both models.
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

mod arguments;
mod assembly;
mod bert_models;
mod calibration;
mod context;
mod documents;
mod error;
mod full_names;
mod inference;
mod layout;
mod links;
mod literals;
mod mentions;
mod network;
mod own_predicates;
mod page_links;
mod passage;
mod patterns;
mod pronouns;
mod prose;
mod qualifiers;
mod quotations;
mod reader;
mod reading;
#[cfg(test)]
mod rules_digest;
mod structure;
mod topic;
pub mod training;

pub use bert_models::BertModels;
pub use error::{Error, Result};

const EXTRACTOR_VERSION: &str = env!("EXTRACTOR_VERSION");
