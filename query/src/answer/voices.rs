//! Who said what. In a conversation, "I ran a race" is no answer to a question about the other speaker.

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Entry, Node};
use memlace_text::fields::Key;
use memlace_text::vocabulary::PERSON;
use memlace_text::{Word, name_words, terms, words};

use crate::rank::Question;

const FIRST_PERSON: &[&str] = &["i", "me", "my", "mine", "we", "us", "our"];
const SECOND_PERSON: &[&str] = &["you", "your", "yours"];
const THIRD_PERSON: &[&str] = &["he", "him", "his", "she", "her"];

/// The one speaker whom a question is about.
pub(super) struct Subject {
    node: Node,
    pub name: String,
}

impl Subject {
    /// `entries` are the memories that may answer. A question that names two speakers may be answered by either.
    pub fn of<'a>(
        index: &NamespaceIndex,
        question: &Question,
        entries: impl Iterator<Item = &'a Entry> + Clone,
    ) -> Option<Self> {
        let speakers = question
            .entities
            .iter()
            .filter_map(|named| entries.clone().find(|entry| entry.speaker == Some(named.node)));
        let [entry] = Vec::from_iter(speakers)[..] else { return None };
        let node = entry.speaker.filter(|&node| index.user() != Some(node))?;
        Some(Self { node, name: entry.memory.speaker.clone()? })
    }

    /// Whether a statement is another speaker's, and not about this one.
    pub fn is_absent_from(&self, entry: &Entry, statement: &str) -> bool {
        let words = words(statement);
        let has = |list: &[&str]| words.iter().any(|word| word.is_any(list));
        // "Thanks, Ola!" only addresses Ola.
        let is_named = words.iter().enumerate().any(|(at, word)| {
            let goes_on =
                words.get(at + 1).is_some_and(|next| next.is_alphanumeric() || next.is_any(&["'", "’"]));
            goes_on && name_words(&self.name).iter().any(|part| word.is_any(&[part]))
        });
        let is_meant = is_named
            || (has(SECOND_PERSON) && !has(FIRST_PERSON))
            || (has(THIRD_PERSON) && !has(FIRST_PERSON) && entry.entities().contains(&self.node));
        entry.speaker.is_some_and(|speaker| speaker != self.node) && !is_meant
    }
}

/// Someone whom a question names through another, as "Ola's manager" does. What is said of Ola is no answer.
pub(super) struct Associate {
    terms: Vec<String>,
    predicates: Vec<&'static str>,
}

impl Associate {
    pub fn in_question(text: &str) -> Option<Self> {
        let words = words(text);
        let sign = words.windows(3).position(|three| {
            three[0].is_capitalised() && three[1].is_any(&["'", "’"]) && three[2].text == "s"
        })?;
        let noun: Vec<_> =
            words[sign + 3..].iter().take(2).take_while(|word| !terms(word.text).is_empty()).collect();
        let predicates: Vec<_> = noun.iter().flat_map(|word| ties(word.text)).collect();
        // In "Where does Ola's deputy live?", any noun is someone else.
        let is_subject = words[..sign]
            .iter()
            .rev()
            .find(|word| !word.is_capitalised())
            .is_some_and(|word| word.is_any(&["do", "does", "did"]));
        let terms = terms(noun.first()?.text);
        (is_subject || !predicates.is_empty()).then_some(Self { terms, predicates })
    }

    /// Whether a text has the same word, or another for the same tie, as "mum" is for "mother".
    pub fn is_in(&self, text: &str) -> bool {
        terms(text).iter().any(|term| self.terms.contains(term))
            || words(text).iter().flat_map(|word| ties(word.text)).any(|tie| self.predicates.contains(&tie))
    }
}

/// The predicates between two people that a noun may name.
fn ties(noun: &str) -> impl Iterator<Item = &'static str> + use<> {
    let between_people = Key::read(noun).senses().filter(|sense| sense.types() == [[PERSON]; 2]);
    between_people.map(|sense| sense.predicate.name)
}

/// A speaker's words as another would report them, so that a reader can tell whom they are about.
pub(super) fn reported(text: &str, speaker: &str) -> String {
    let (all, mut reported, mut done) = (words(text), String::new(), 0);
    for (at, word) in all.iter().enumerate() {
        let contraction = all.get(at + 1..at + 3).filter(|two| two[0].is_any(&["'", "’"])).map(|two| &two[1]);
        let verb = |word: &Word| match word.text {
            "m" => " is",
            "ve" => " has",
            "ll" => " will",
            _ => " would",
        };
        let (ending, end) = match (word.text, contraction) {
            ("I", Some(short)) => (verb(short), short.bytes.end),
            ("I" | "me", _) => ("", word.bytes.end),
            ("my" | "My", _) => ("'s", word.bytes.end),
            _ => continue,
        };
        reported.extend([text.get(done..word.bytes.start).unwrap_or_default(), speaker, ending]);
        done = end;
    }
    reported + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_about_someones_associate_needs_a_statement_about_them() {
        let fits = |question, text| Associate::in_question(question).is_none_or(|it| it.is_in(text));
        assert!(!fits("Where does Ola Berg's deputy live?", "Ola Berg lives in Riga."));
        assert!(!fits("Where can I find Ola's line manager?", "Ola lives in Riga."));
        assert!(fits("What did Ola's mother bake?", "My mum baked a pie."));
        assert!(fits("What are Ola's plans?", "I will sail."));
    }

    #[test]
    fn the_first_person_becomes_the_speakers_name() {
        assert_eq!(reported("I'm sure my kiln suits me.", "Ola"), "Ola is sure Ola's kiln suits Ola.");
    }
}
