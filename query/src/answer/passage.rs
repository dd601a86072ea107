//! What the reader reads for a statement: the sentences around it, in the third person.

use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::Slot;
use memlace_text::markdown::{Outline, PlainText, without_marker};
use memlace_text::vocabulary::{PERSON, PLACE};

use super::citations::Citation;
use super::voices::reported;
use crate::Viewpoint;
use crate::outdated::outdated_sentences;
use crate::spans::{overlap, sentences_in};

/// Sentences within this many bytes before and after a statement are read with it.
const REACH: [usize; 2] = [120, 200];

/// A statement that starts within this many bytes of its turn may be a reply.
const REPLY: usize = 160;

#[derive(Debug, Default, Clone)]
pub(super) struct Passage {
    pub text: String,
    /// Where the statement lies in it.
    pub statement: Range<usize>,
    /// The question in the turn before, with a space after it. It says what a reply is about, but holds no answer.
    pub replies_to: String,
    /// The names in its memory that are of people, and those that are of places.
    pub people: Vec<String>,
    pub places: Vec<String>,
    /// Where each of the other sentences lies, and how it was written.
    neighbours: Vec<(Range<usize>, String)>,
}

impl Passage {
    pub fn whole(text: &str) -> Self {
        Self { text: text.to_owned(), statement: 0..text.len(), ..Self::default() }
    }

    pub fn around(
        index: &NamespaceIndex,
        viewpoint: Viewpoint,
        (slot, bytes): (Slot, Range<usize>),
        citation: &Citation,
    ) -> Self {
        let (entry, speaker) = (index.entry(slot), index.entry(slot).memory.speaker.as_deref());
        let text = entry.quotable();
        let read = |bytes: Range<usize>| {
            let plain = PlainText::new(&text[bytes.clone()], &Outline::of(&text[bytes]));
            let Some(speaker) = speaker else { return plain.as_str().to_owned() };
            reported(plain.as_str().strip_prefix(&format!("{speaker}: ")).unwrap_or(plain.as_str()), speaker)
        };
        // Another line is another matter.
        let start = text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[bytes.end..].find('\n').map_or(text.len(), |at| bytes.end + at);
        let outdated = outdated_sentences(index, slot, viewpoint);
        let is_shown =
            |sentence: &Range<usize>| viewpoint.shows(entry, sentence) && !overlap(&outdated, sentence);
        let mut before = sentences_in(text, start..bytes.start);
        before.retain(|it| bytes.start - it.start <= REACH[0] && is_shown(it));
        let mut after = sentences_in(text, bytes.end..end);
        after.retain(|it| it.end - bytes.end <= REACH[1] && is_shown(it));
        let setting = [speaker, citation.context.as_deref()].into_iter().flatten();
        let named = |kind| {
            entry.analysis().mentions.iter().filter(|it| it.kind == kind).map(|it| it.name.clone()).collect()
        };
        let mut passage = Self {
            replies_to: question_before(index, slot).filter(|_| bytes.start < REPLY).unwrap_or_default(),
            people: named(PERSON),
            places: named(PLACE),
            text: setting.map(|it| format!("{}: ", it.trim_end_matches(':'))).collect(),
            ..Self::default()
        };
        for sentence in before.into_iter().chain([bytes.clone()]).chain(after) {
            let start = passage.text.len();
            passage.text += &read(sentence.clone());
            let place = start..passage.text.len();
            match sentence == bytes {
                true => passage.statement = place,
                false => passage.neighbours.push((place, without_marker(&text[sentence]).to_owned())),
            }
            passage.text.push(' ');
        }
        passage
    }

    /// The statement as it is cited, with its neighbours as far as a span of the passage.
    pub fn widened(&self, statement: &str, span: &Range<usize>) -> String {
        let within = |bytes: Range<usize>| {
            let reached = self
                .neighbours
                .iter()
                .filter(move |(place, _)| bytes.start < place.end && place.start < bytes.end);
            reached.map(|(_, written)| written.as_str())
        };
        let (before, after) =
            (within(span.start..self.statement.start), within(self.statement.end..span.end));
        Vec::from_iter(before.chain([statement]).chain(after)).join(" ")
    }
}

fn question_before(index: &NamespaceIndex, slot: Slot) -> Option<String> {
    let [mut before, _] = index.turns().around(slot);
    let text = index.entry(before.next()?).quotable();
    let question =
        sentences_in(text, 0..text.len()).into_iter().rfind(|it| text[it.clone()].ends_with('?'))?;
    Some(format!("{} ", &text[question]))
}
