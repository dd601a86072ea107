//! Cutting and normalising text, with no model.

mod chunks;
mod names;
mod sentences;
mod terms;
mod words;

pub use chunks::chunks;
pub(crate) use names::LEGAL_SUFFIXES;
pub use names::{fold, name_key, name_words};
pub use sentences::sentences;
pub use terms::{is_stop_word, terms};
pub use words::{Word, is_unspaced, words};
