//! A sentence as the network reads it: after its context, if it has one.

use chrono::NaiveDate;
use memlace_text::{Word, words};

use crate::inference::ner::LONGEST_SEGMENT;
use crate::page_links::PageLink;

/// The most words of context. A longer one keeps its end.
const LONGEST_CONTEXT: usize = 30;

/// A sentence after its context.
#[derive(Debug, Clone, Default)]
pub(crate) struct Passage {
    pub text: String,
    /// How many of its words are context.
    pub context: usize,
    /// How many words were left out at the start of the sentence, since they only name its speaker.
    pub label: usize,
    /// It is a heading and no sentence, so it has names and states nothing.
    pub is_title: bool,
    /// The context is a question of the other speaker's.
    pub is_reply: bool,
    /// The context is a heading or a lead-in that is more than a subject's name.
    pub is_listed: bool,
    /// The context is from an earlier turn.
    pub is_borrowed: bool,
    pub said_on: NaiveDate,
    pub links: Vec<PageLink>,
}

impl Passage {
    pub fn new(context: &str, sentence: &str, said_on: NaiveDate) -> Self {
        let room = LONGEST_SEGMENT.saturating_sub(words(sentence).len() + 1).min(LONGEST_CONTEXT);
        let before = words(context);
        let context = match &before[before.len().saturating_sub(room)..] {
            [] => String::new(),
            // Without a sign between them, a name that ends one would run into a name that starts the other.
            kept @ [.., last] => {
                let closing = if last.is_alphanumeric() { ": " } else { " " };
                format!("{}{closing}", &context[kept[0].bytes.start..last.bytes.end])
            }
        };
        Self { context: words(&context).len(), text: context + sentence, said_on, ..Self::default() }
    }

    /// `links` count the bytes of `sentence`, which ends as the passage does.
    pub fn with_links(self, sentence: &str, mut links: Vec<PageLink>) -> Self {
        links.retain_mut(|link| {
            let moved = |at: usize| (self.text.len() + at).checked_sub(sentence.len());
            let bytes = moved(link.bytes.start).zip(moved(link.bytes.end)).map(|(start, end)| start..end);
            bytes.filter(|bytes| bytes.end <= self.text.len()).map(|bytes| link.bytes = bytes).is_some()
        });
        Self { links, ..self }
    }
}

pub(crate) fn is_question(words: &[Word]) -> bool {
    words.iter().rev().take_while(|word| !word.is_alphanumeric()).any(|word| word.is_any(&["?", "？"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn context_never_makes_a_passage_too_long() {
        for length in [1, 50, LONGEST_SEGMENT - 1, LONGEST_SEGMENT] {
            let passage = Passage::new(&"a ".repeat(99), &"b ".repeat(length), NaiveDate::default());
            assert_eq!(words(&passage.text).len(), passage.context + length);
            assert!(passage.context + length <= LONGEST_SEGMENT);
        }
    }
}
