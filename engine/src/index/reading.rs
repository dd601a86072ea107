//! What a memory and its analysis say together: when a sentence was written, and who is speaking.

use std::ops::Range;

use chrono::NaiveDate;
use memlace_text::vocabulary::USER;
use memlace_text::{Analysis, Mention};

use crate::Memory;

/// Where the sentence with this number lies.
pub(super) fn sentence(analysis: &Analysis, number: usize) -> Range<usize> {
    analysis.sentences.get(number).cloned().unwrap_or_default()
}

/// The day on which the sentence with this number was written, from which its relative dates count.
pub(super) fn day_of(memory: &Memory, analysis: &Analysis, number: usize) -> NaiveDate {
    memory.day_of(&sentence(analysis, number))
}

/// Whether a mention stands for whoever said the memory.
pub(super) fn is_speaker(memory: &Memory, mention: &Mention) -> bool {
    mention.name == USER || Some(&mention.name) == memory.speaker.as_ref()
}
