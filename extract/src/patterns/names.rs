//! Names by their capitals, and their types by the words in and around them.

use std::ops::Range;

use memlace_text::gazetteer::TECHNOLOGIES;
use memlace_text::vocabulary::{
    NAME_TYPES, ORGANIZATION, PERSON, PLACE, PROJECT, TECHNOLOGY, THING, UNTYPED,
};
use memlace_text::{LEGAL_SUFFIXES, Word, fold, is_stop_word};

use super::phrases::{is_cue, is_liking};
use super::roles::Role;
use super::verbs::is_past;
use crate::inference::ner::{capitalised, is_caseless};
use crate::mentions::{Name, Source, overlap, written};
use crate::pronouns::Pronoun;

/// The confidence of a name whose type a cue gives, and of one that has only its capital.
pub(super) const CUED: f32 = 0.8;
const LONGEST_LIKING: usize = 3;

pub(super) const TEAM_NOUNS: &[&str] = &["team", "department", "squad", "group", "committee", "club"];
const PROJECT_NOUNS: &[&str] = &["project", "service", "app", "repo", "repository", "pipeline"];
const TITLES: &[&str] = &["mr", "mrs", "ms", "miss", "dr", "prof", "professor", "sir", "aunt", "uncle"];
const ORGANIZATION_WORDS: &[&str] = &[
    "academy",
    "agency",
    "airlines",
    "analytics",
    "associates",
    "association",
    "bank",
    "capital",
    "clinic",
    "club",
    "college",
    "company",
    "consulting",
    "council",
    "energy",
    "foods",
    "foundation",
    "group",
    "health",
    "holdings",
    "hospital",
    "industries",
    "institute",
    "insurance",
    "labs",
    "logistics",
    "media",
    "ministry",
    "motors",
    "partners",
    "robotics",
    "school",
    "society",
    "software",
    "solutions",
    "studio",
    "studios",
    "systems",
    "technologies",
    "union",
    "university",
    "ventures",
];
const PLACE_WORDS: &[&str] = &[
    "airport", "avenue", "bay", "beach", "city", "county", "island", "islands", "lake", "mount", "park",
    "republic", "river", "road", "san", "square", "street", "valley",
];
const PARTICLES: &[&str] = &["van", "von", "der", "den", "de", "del", "da", "di", "la", "bin", "al", "&"];
/// Capitalised, or first in a sentence, without being names.
const NOT_NAMES: &[&str] = &[
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
    "january",
    "february",
    "march",
    "april",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "today",
    "tomorrow",
    "yesterday",
    "tonight",
    "ok",
    "okay",
    "yes",
    "hi",
    "hey",
    "hello",
    "dear",
    "thanks",
    "please",
    "oh",
    "wow",
    "well",
    "everyone",
    "everybody",
    "someone",
    "somebody",
    "anyone",
    "nobody",
    "everything",
    "something",
    "nothing",
    "people",
    "maybe",
    "perhaps",
    "since",
    "although",
    "last",
    "next",
    "note",
    "remember",
    "ask",
    "tell",
    "call",
    "email",
    "ping",
    "meet",
    "remind",
    "let",
    "fyi",
    "todo",
    "ceo",
    "cto",
    "cfo",
    "coo",
    "vp",
    "api",
    "new",
    "whole",
    "entire",
    "main",
    "old",
    "first",
    "best",
    "one",
    "lot",
];

#[derive(Default)]
pub(super) struct Guesses {
    pub likely: Vec<Name>,
    /// Words that are names only if the sentence treats them so: its first, or any in lower case.
    pub doubtful: Vec<Name>,
}

pub(super) fn is_untyped(name: &Name) -> bool {
    name.source == Source::Model && name.confidence <= UNTYPED && !name.common
}

pub(super) fn guess_names(text: &str, words: &[Word], dates: &[(Range<usize>, String)]) -> Guesses {
    let sentence = Sentence { text, words, dates, is_caseless: is_caseless(words) };
    let mut guesses = Guesses::default();
    let mut at = 0;
    while at < words.len() {
        let capitals = sentence.capitalised(at);
        let guess = match &capitals {
            Some(range) => sentence.proper_name(range.clone()),
            None => sentence.lower_case_name(at),
        };
        at = capitals.or(guess.as_ref().map(|(name, _)| name.words.clone())).map_or(at + 1, |run| run.end);
        if let Some((name, is_likely)) = guess {
            if is_likely { &mut guesses.likely } else { &mut guesses.doubtful }.push(name);
        }
    }
    guesses
}

struct Sentence<'a> {
    text: &'a str,
    words: &'a [Word<'a>],
    dates: &'a [(Range<usize>, String)],
    is_caseless: bool,
}

impl Sentence<'_> {
    fn is(&self, at: usize, list: &[&str]) -> bool {
        self.words.get(at).is_some_and(|word| word.is_any(list))
    }

    fn follows(&self, at: usize, list: &[&str]) -> bool {
        at > 0 && self.is(at - 1, list)
    }

    /// Whether a word here has a capital whatever it is.
    fn is_opening(&self, at: usize) -> bool {
        self.words[..at].iter().all(|word| !word.is_alphanumeric()) || self.follows(at, &[":", "\"", "“"])
    }

    fn may_be_in_name(&self, at: usize) -> bool {
        self.words.get(at).is_some_and(|word| {
            word.text.starts_with(char::is_alphabetic)
                && Pronoun::of(word).is_none()
                && !word.is_any(NOT_NAMES)
                && self.dates.iter().all(|(date, _)| !overlap(date, &(at..at + 1)))
        })
    }

    /// A word that is neither grammar nor part of a phrase that links names.
    fn is_content(&self, at: usize) -> bool {
        self.may_be_in_name(at) && {
            let folded = fold(self.words[at].text);
            let is_first_name = Pronoun::usual_for(&folded).is_some();
            !is_stop_word(&folded)
                && (is_first_name || !is_cue(&folded))
                && Role::named(&self.words[at]).is_none()
        }
    }

    /// The end of the word at `at`, with whatever is joined on: "O'Neil", "auth-gateway", "C++".
    fn compound_end(&self, at: usize) -> usize {
        let touches =
            |at: usize| self.words.get(at).is_some_and(|w| self.words[at - 1].bytes.end == w.bytes.start);
        let mut end = at + 1;
        while touches(end) {
            let next = self.words.get(end + 1).filter(|next| touches(end + 1) && next.is_alphanumeric());
            end += match (self.words[end].text, next) {
                ("+" | "#", None) => 1,
                ("-" | "_" | "." | "&", Some(next)) if !next.is_any(&["based"]) => 2,
                ("'" | "’", Some(next)) if next.is_capitalised() && next.text.len() > 2 => 2,
                _ => break,
            };
        }
        end
    }

    /// The run of capitalised words that starts at `at`.
    fn capitalised(&self, at: usize) -> Option<Range<usize>> {
        let has_capital =
            |at: usize| self.may_be_in_name(at) && self.words[at].text.contains(char::is_uppercase);
        let first = &self.words[at];
        let is_adverb_or_verb =
            ["ly", "ing"].iter().any(|end| first.text.ends_with(end)) || is_past(&fold(first.text));
        let is_plain =
            !self.is_content(at) || (is_adverb_or_verb && Pronoun::usual_for(first.text).is_none());
        let is_new_place = first.text == "New" && has_capital(at + 1) && !self.is_opening(at);
        let is_name_start =
            has_capital(at) && !first.is_any(TITLES) && !first.is_any(&["project", "team", "the"]);
        let opens_title = first.is_any(ORGANIZATION_WORDS);
        if self.is_caseless
            || !(is_name_start || is_new_place)
            || (self.is_opening(at) && is_plain && !opens_title)
        {
            return None;
        }
        let mut end = self.compound_end(at);
        loop {
            let is_of = self.is(end, &["of"])
                && (self.follows(end, ORGANIZATION_WORDS) || self.follows(end, PLACE_WORDS));
            let particles =
                self.words[end..].iter().take_while(|word| PARTICLES.contains(&word.text)).count();
            let next = end + particles.max(usize::from(is_of));
            if !has_capital(next) || self.is(next, &["team", "project"]) {
                return Some(at..end);
            }
            end = self.compound_end(next);
        }
    }

    fn cued_type(&self, range: &Range<usize>) -> Option<&'static str> {
        let (words, start) = (&self.words[range.clone()], range.start);
        let has = |list: &[&str]| words.len() > 1 && words.iter().any(|word| word.is_any(list));
        let is_titled =
            self.follows(start, TITLES) || (self.follows(start, &["."]) && self.follows(start - 1, TITLES));
        if self.follows(start, &["project", "codename"]) || self.is(range.end, PROJECT_NOUNS) {
            Some(PROJECT)
        } else if self.is(range.end, TEAM_NOUNS)
            || (start > 0 && self.words[start - 1].text == "Team")
            || has(ORGANIZATION_WORDS)
            || (words.len() > 1 && self.follows(range.end, LEGAL_SUFFIXES))
        {
            Some(ORGANIZATION)
        } else if has(PLACE_WORDS) {
            Some(PLACE)
        } else {
            (is_titled || Pronoun::usual_for(words[0].text).is_some()).then_some(PERSON)
        }
    }

    /// A run of capitals as a name, and whether it is likely to be one.
    fn proper_name(&self, range: Range<usize>) -> Option<(Name, bool)> {
        let cued = self.cued_type(&range);
        let spelling = written(self.text, self.words, &range);
        if let Some(entry) = TECHNOLOGIES.get(spelling) {
            let is_used = self.follows(range.start, &["in", "use", "uses", "using"]);
            if !entry.ambiguous || cued.is_none() || (cued == Some(PERSON) && is_used) {
                let is_likely =
                    !entry.ambiguous || !self.is_opening(range.start) || self.is(range.end, &["is", "and"]);
                let listed = Name::listed(range, entry, Source::TechnologyList);
                let confidence = if entry.ambiguous { CUED } else { listed.confidence };
                return Some((Name { confidence, ..listed }, is_likely));
            }
        }
        let has_inner_capital = spelling.chars().skip(1).any(char::is_uppercase);
        let is_likely = cued.is_some() || has_inner_capital || !self.is_opening(range.start);
        (spelling.chars().count() > 1).then(|| (self.name(range, cued), is_likely))
    }

    fn lower_case_name(&self, at: usize) -> Option<(Name, bool)> {
        if !self.is_content(at)
            || self.is(at, TITLES)
            || self.is(at, PROJECT_NOUNS)
            || self.is(at, TEAM_NOUNS)
        {
            return None;
        }
        let range = at..self.compound_end(at);
        let spelling = written(self.text, self.words, &range);
        let is_object = at > 0 && is_cue(&fold(self.words[at - 1].text));
        if let Some(entry) = TECHNOLOGIES.get(spelling) {
            return is_object.then(|| (Name::listed(range, entry, Source::TechnologyList), false));
        }
        let cued = self.cued_type(&range);
        if cued.is_some_and(|kind| kind != PERSON) && self.follows(at, &["the"]) {
            return Some((self.name(range, cued), false));
        }
        if cued == Some(PERSON) && self.is_caseless {
            return Some((self.name(range, cued), false));
        }
        if at > 0 && is_liking(&self.words[at - 1]) {
            let is_noun = |at: usize| {
                self.is_content(at)
                    && !self.words[at].is_capitalised()
                    && TECHNOLOGIES.get(self.words[at].text).is_none()
            };
            let mut end = range.end;
            while end < at + LONGEST_LIKING && is_noun(end) {
                end = self.compound_end(end);
            }
            return Some((self.name(at..end, Some(THING)), false));
        }
        let is_identifier = spelling.contains(['-', '_']) && (is_object || self.is_opening(at));
        is_identifier.then(|| (self.name(range, Some(PROJECT)), false))
    }

    fn name(&self, range: Range<usize>, cued: Option<&'static str>) -> Name {
        let spelling =
            written(self.text, self.words, &range).split_whitespace().collect::<Vec<_>>().join(" ");
        let kind = cued.unwrap_or(THING);
        let confidence = if cued.is_some() { CUED } else { UNTYPED };
        let is_recased = kind == PERSON && self.is_caseless;
        Name {
            common: kind == THING
                && !self.words[range.clone()].iter().any(|word| word.text.contains(char::is_uppercase)),
            distinctive: range.len() > 1 && ![THING, TECHNOLOGY].contains(&kind) && !self.is_caseless,
            name: if is_recased { capitalised(&spelling) } else { spelling },
            words: range,
            kind: kind.to_owned(),
            odds: NAME_TYPES.map(|other| if other == kind { confidence } else { 0.0 }),
            confidence,
            ..Name::default()
        }
    }
}
