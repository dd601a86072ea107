//! Puts the words around a question's entity in the order in which they lead away from it. In "Where does the
//! lead of Ola's project live?" that is "project", "lead", "live".

use std::ops::Range;

use memlace_text::vocabulary::NAME_TYPES;
use memlace_text::{Word, fold};

use super::wordings::{PREPOSITIONS, WORDINGS, Wording, stem};

const AUXILIARIES: &[&str] = &["do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "can"];
const RELATIVES: &[&str] = &["who", "whom", "that", "which", "where"];
const DETERMINERS: &[&str] = &["the", "a", "an", "which", "what", "many", "all", "same", "whose", "any"];
/// Before a noun, these ask for what no longer holds.
const FORMER: &[&str] = &["former", "previous", "ex", "old", "earlier", "prior"];

/// How a phrase is joined to what lies nearer the entity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Joint {
    /// "Ola's manager", "the manager of Ola".
    Noun,
    /// "Ola manages". A noun may stand there too, as in "Kite budget".
    AfterSubject,
    /// "Who manages Ola".
    BeforeObject,
    /// "Which city …", "the city where …".
    Head,
}

/// A word, or the few words of one example.
#[derive(Debug, Clone)]
pub(super) struct Phrase {
    pub words: Range<usize>,
    pub stems: Vec<String>,
    /// The stems of the example that it is or that it is closest to.
    pub example: Option<&'static [String]>,
    pub preposition: Option<String>,
    pub joint: Joint,
    pub is_former: bool,
}

impl Phrase {
    fn is_type(&self) -> bool {
        let names_type = |it: &Wording| NAME_TYPES.contains(&it.meaning.as_str());
        WORDINGS.iter().any(|it| Some(it.stems.as_slice()) == self.example && names_type(it))
    }
}

/// The phrases among `words`, but for those that `is_left_out` picks.
pub(super) fn phrases(words: &[Word], is_left_out: impl Fn(usize) -> bool) -> Vec<Phrase> {
    let stems: Vec<_> = (0..words.len())
        .filter(|&at| !is_left_out(at))
        .filter_map(|at| Some((at, stem(words[at].text)?)))
        .collect();
    let (mut found, mut rest, mut is_former) = (Vec::new(), &stems[..], false);
    while let [(start, first), ..] = rest {
        let is_next = |stems: &[String]| {
            let run = rest.get(..stems.len()).unwrap_or_default();
            let is_unbroken = |&(end, _): &(usize, String)| {
                (*start..end).all(|at| !is_left_out(at) && words[at].is_alphanumeric())
            };
            run.last().is_some_and(is_unbroken) && run.iter().map(|(_, stem)| stem).eq(stems)
        };
        let example = WORDINGS.iter().filter(|it| is_next(&it.stems)).max_by_key(|it| it.stems.len());
        let length = example.map_or(1, |example| example.stems.len());
        let end = rest[length - 1].0 + 1;
        let is_age = words[..*start].last().is_some_and(|word| word.is_any(&["how"]));
        if words[*start].is_any(FORMER) && !is_age {
            is_former = true;
        } else if example.is_none_or(|example| example.meaning != "filler") {
            found.push(Phrase {
                words: *start..end,
                stems: example.map_or_else(|| vec![first.clone()], |example| example.stems.clone()),
                example: example.map(|example| example.stems.as_slice()),
                preposition: words
                    .get(end)
                    .filter(|word| word.is_any(PREPOSITIONS) && !is_left_out(end))
                    .map(|word| fold(word.text)),
                joint: Joint::Head,
                is_former: std::mem::take(&mut is_former),
            });
        }
        rest = &rest[length..];
    }
    found
}

/// Sorts the phrases outwards from the `entity`'s words, and notes how each is joined.
pub(super) fn outwards(words: &[Word], entity: Range<usize>, mut left: Vec<Phrase>) -> Vec<Phrase> {
    let mut right = left.split_off(left.partition_point(|phrase| phrase.words.start < entity.start));
    right.reverse();
    let has = |gap: Range<usize>, list: &[&str]| words[gap].iter().any(|word| word.is_any(list));
    let (mut span, mut ordered) = (entity.clone(), Vec::new());
    loop {
        let is_possessed = right.last().is_some_and(|next| {
            has(span.end..next.words.start, &["'", "’"])
                || (span == entity && words[span.start].is_any(&["my", "our"]))
        });
        let is_before = |phrase: &Phrase| {
            let gap = phrase.words.end..span.start;
            let is_noun = has(
                phrase.words.start.saturating_sub(1 + usize::from(phrase.is_former))..phrase.words.start,
                DETERMINERS,
            );
            match (is_noun, &phrase.preposition) {
                _ if has(gap.clone(), AUXILIARIES) || has(gap, RELATIVES) => None,
                (true, None) => None,
                (true, Some(_)) => Some(Joint::Noun),
                (false, _) => Some(Joint::BeforeObject),
            }
        };
        // "The Pier project".
        let is_apposed = right
            .last()
            .is_some_and(|next| span == entity && next.words.start == entity.end && next.is_type());
        // "Who is on Pier", and "the people on Pier", have a preposition for a verb.
        let bare = words[..span.start].iter().rposition(|word| !word.is_any(&["the"])).filter(|&at| {
            let is_free = left
                .last()
                .is_none_or(|last| last.words.end < at || (last.words.end == at && last.is_type()));
            at > 0
                && is_free
                && ordered.last().is_none_or(Phrase::is_type)
                && words[at].is_any(&["on", "at", "in"])
        });
        if let Some(at) = bare.filter(|_| !is_possessed && !is_apposed && right.is_empty()) {
            let (preposition, joint) = (Some(fold(words[at].text)), Joint::BeforeObject);
            ordered.push(Phrase {
                words: at..at + 1,
                stems: Vec::new(),
                example: Some(&[]),
                preposition,
                joint,
                is_former: false,
            });
            left.last_mut().into_iter().for_each(|last| last.preposition = None);
            span.start = at;
            continue;
        }
        // In "where does the person Ola reports to live", "person" comes before the last verb.
        let awaits_noun = ends_in_verb(&ordered) && !left.is_empty() && right.len() == 1;
        let (phrase, joint) = match left.last().and_then(is_before) {
            _ if is_possessed => (right.pop(), Joint::Noun),
            _ if is_apposed => (right.pop(), Joint::Head),
            Some(joint) => (left.pop(), joint),
            None if !right.is_empty() && !awaits_noun => (right.pop(), Joint::AfterSubject),
            None => (left.pop(), Joint::Head),
        };
        let Some(mut phrase) = phrase else { return ordered };
        // "For whom does Ola work?"
        if joint == Joint::AfterSubject && right.is_empty() && phrase.preposition.is_none() {
            phrase.preposition =
                words.first().filter(|word| word.is_any(PREPOSITIONS)).map(|word| fold(word.text));
        }
        span = span.start.min(phrase.words.start)..span.end.max(phrase.words.end);
        ordered.push(Phrase { joint, ..phrase });
    }
}

pub(super) fn ends_in_verb(ordered: &[Phrase]) -> bool {
    ordered.last().is_some_and(|last| matches!(last.joint, Joint::AfterSubject | Joint::BeforeObject))
}

pub(super) fn starts_with_auxiliary(words: &[Word]) -> bool {
    words.first().is_some_and(|word| word.is_any(AUXILIARIES))
}
