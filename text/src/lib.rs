//! What can be read from text without a model or a store: words, sentences, search terms, dates and
//! Markdown, with the graph's vocabulary and the types in which an [`Analysis`] is kept.
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

mod analysis;
pub mod chunks;
pub mod dates;
pub mod fields;
pub mod gazetteer;
pub mod markdown;
mod meaning;
mod names;
pub mod negation;
pub mod sentences;
pub mod terms;
mod values;
pub mod vocabulary;
mod wording;
pub mod words;

pub use analysis::{Analysis, Document, Mention, Note, Relation, Status, Turn};
pub use chunks::{Chunk, chunks};
pub use gazetteer::{KnownName, canonical_technology};
pub use meaning::Meaning;
pub use names::{LEGAL_SUFFIXES, bare, fold, name_key, name_words};
pub use sentences::sentences;
pub use terms::{is_stop_word, terms};
pub use values::{Value, ValueKind, due_day};
pub use wording::{common_key, plain_words};
pub use words::{Word, is_unspaced, words};

/// Runs a property test on the same inputs every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
