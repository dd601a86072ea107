//! The names of one sentence: the tagger's spans, corrected by the lists of known names.

use std::ops::Range;

use memlace_text::gazetteer::{Entry, Gazetteer, TECHNOLOGIES};
use memlace_text::vocabulary::{NAME_TYPES, ORGANIZATION, PERSON, PLACE, PROJECT, TECHNOLOGY, THING};
use memlace_text::{Word, fold, is_stop_word, is_unspaced};

use crate::inference::ner::capitalised;
use crate::network::tags::{MARKS, PHRASE, Tagged};
use crate::pronouns::Pronoun;

const LONGEST_NAME: usize = 7;

/// Where a name's type comes from, and so what may overrule it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Source {
    #[default]
    Model,
    TechnologyList,
    /// The store's settings, or a note's `type` field.
    Config,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Name {
    pub words: Range<usize>,
    pub name: String,
    pub kind: String,
    pub odds: [f32; NAME_TYPES.len()],
    pub confidence: f32,
    pub source: Source,
    pub distinctive: bool,
    /// A common noun phrase, such as "green tea". It is a node only while a fact needs it.
    pub common: bool,
    /// It is written as a wiki link.
    pub is_linked: bool,
    /// The other names that a link's label or a field gives it.
    pub aliases: Vec<String>,
}

impl Name {
    pub fn listed(words: Range<usize>, entry: &Entry, source: Source) -> Self {
        Self {
            words,
            name: entry.name.clone(),
            kind: entry.kind.clone(),
            odds: NAME_TYPES.map(|kind| f32::from(kind == entry.kind)),
            confidence: if source == Source::Config { 1.0 } else { 0.95 },
            source,
            ..Self::default()
        }
    }

    /// A common noun phrase that has no words of its own in the sentence.
    pub fn common(name: String) -> Self {
        Self {
            name,
            kind: THING.to_owned(),
            odds: NAME_TYPES.map(|kind| f32::from(kind == THING)),
            confidence: 1.0,
            common: true,
            ..Self::default()
        }
    }

    /// The name that the tagger found, less what is not part of a name. Nothing may be left.
    pub fn tagged(text: &str, words: &[Word], tagged: &Tagged) -> Option<Self> {
        let is_phrase = MARKS[tagged.kind] == PHRASE;
        let kind = if is_phrase { THING } else { MARKS[tagged.kind] };
        let range = trimmed(words, tagged.words.clone(), kind)?;
        let written = written(text, words, &range);
        let known = TECHNOLOGIES.get(written).filter(|entry| {
            kind == TECHNOLOGY
                || (!entry.ambiguous
                    && !is_phrase
                    && (kind != ORGANIZATION || tagged.odds[tagged.kind] < 0.95))
        });
        if let Some(entry) = known {
            let listed = Self::listed(range, entry, Source::TechnologyList);
            let confidence = if entry.ambiguous {
                tagged.odds[tagged.kind]
            } else {
                listed.confidence.max(tagged.odds[tagged.kind])
            };
            return Some(Self { confidence, ..listed });
        }
        let is_proper = [PERSON, ORGANIZATION, PLACE].contains(&kind);
        let recase = is_proper && !written.contains(char::is_uppercase);
        let parts = written.split_whitespace().map(|part| match recase && !is_stop_word(part) {
            true => capitalised(part),
            false => part.to_owned(),
        });
        let mut odds = [0.0; NAME_TYPES.len()];
        // A phrase is a thing, the last of the types of names.
        for (mark, share) in tagged.odds.iter().enumerate().take(NAME_TYPES.len() + 1) {
            odds[mark.min(NAME_TYPES.len() - 1)] += share;
        }
        Some(Self {
            common: is_phrase || (kind == THING && !words[range.start].text.contains(char::is_uppercase)),
            words: range,
            name: parts.collect::<Vec<_>>().join(" "),
            kind: kind.to_owned(),
            odds,
            confidence: odds[tagged.kind.min(NAME_TYPES.len() - 1)].min(1.0),
            ..Self::default()
        })
    }

    /// Words that a note's structure shows to be a name of one of the vocabulary's types.
    pub fn typed(text: &str, words: &[Word], range: Range<usize>, kind: &str) -> Option<Self> {
        let odds = MARKS.map(|mark| f32::from(mark == kind)).to_vec();
        let tagged =
            Tagged { words: range, kind: MARKS.iter().position(|mark| *mark == kind)?, odds, ends: 1.0 };
        let mut name = Self::tagged(text, words, &tagged).filter(|_| !tagged.words.is_empty())?;
        // A file may be called "ada-voss".
        let written = written(text, words, &name.words);
        if [PERSON, PLACE].contains(&kind) && !written.contains(|c: char| c.is_uppercase() || c == ' ') {
            name.name = written.split(['-', '_']).map(capitalised).collect::<Vec<_>>().join(" ");
        }
        name.distinctive = !name.common && name.name.contains(' ') && is_name_shaped(&name.name);
        Some(name)
    }

    /// The same name, where a note's structure shows its type.
    pub fn retyped(self, kind: &str) -> Self {
        let odds = NAME_TYPES.map(|known| f32::from(known == kind));
        Self { kind: kind.to_owned(), odds, confidence: 1.0, ..self }
    }
}

/// Whether a few words start and end with a capital, or are one word such as "billing-api".
pub(crate) fn is_name_shaped(text: &str) -> bool {
    let is_marked = |part: &&str| part.contains(char::is_uppercase) || part.contains(is_unspaced);
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [only] => is_marked(&only) || (only.starts_with(char::is_alphabetic) && only.contains(['-', '_'])),
        ref parts @ [first, .., last] => {
            parts.len() <= LONGEST_NAME
                && is_marked(&first)
                && (is_marked(&last) || last.starts_with(char::is_numeric))
        }
        [] => false,
    }
}

pub(crate) fn written<'a>(text: &'a str, words: &[Word], range: &Range<usize>) -> &'a str {
    &text[words[range.start].bytes.start..words[range.end - 1].bytes.end]
}

pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

fn trimmed(words: &[Word], mut range: Range<usize>, kind: &str) -> Option<Range<usize>> {
    let is_generic = |word: &Word| match kind {
        PROJECT => word.is_any(&["project"]) || ["service", "app", "repo"].contains(&word.text),
        ORGANIZATION => ["team", "department"].contains(&word.text),
        _ => false,
    };
    while range.len() > 1 {
        let (first, last) = (&words[range.start], &words[range.end - 1]);
        let is_dotted_name = first.text == "." && kind == TECHNOLOGY;
        let is_possessive = kind == PERSON && last.text == "s" && words[range.end - 2].is_any(&["'", "’"]);
        let dangles = kind == THING && ["of", "and"].contains(&last.text);
        let closes = last.is_any(&["+", "#"])
            || (last.text == ")" && words[range.clone()].iter().any(|word| word.text == "("));
        // The noun is part of the name in "cart-service".
        let is_apart = |before: usize| words[before].bytes.end < words[before + 1].bytes.start;
        let is_determiner =
            first.is_any(&["the"]) || (kind == THING && ["a", "an", "my", "our"].contains(&first.text));
        if (!first.is_alphanumeric() && !is_dotted_name)
            || ((is_determiner || is_generic(first)) && is_apart(range.start))
        {
            range.start += 1;
        } else if (!last.is_alphanumeric() && !closes)
            || (is_generic(last) && is_apart(range.end - 2))
            || is_possessive
            || dangles
        {
            range.end -= 1;
        } else {
            break;
        }
    }
    let first = words.get(range.start)?;
    let is_word = first.is_alphanumeric() && Pronoun::of(first).is_none() && !is_generic(first);
    let is_name = is_word && (first.is_capitalised() || !is_stop_word(&fold(first.text)));
    let has_letters = words[range.clone()].iter().any(|word| word.text.contains(char::is_alphabetic));
    (has_letters && (range.len() > 1 || is_name)).then_some(range)
}

/// Adds the listed names that the tagger missed. The user's own overrule the tagger.
pub(crate) fn with_known_names(
    text: &str,
    words: &[Word],
    mut names: Vec<Name>,
    own: &Gazetteer,
) -> Vec<Name> {
    for (range, entry) in TECHNOLOGIES.find(text, words) {
        let covers = |name: &Name| {
            range.start <= name.words.start && name.words.end <= range.end && name.words != range
        };
        let is_free = names.iter().all(|name| !overlap(&name.words, &range) || covers(name));
        if is_free && !entry.ambiguous && !is_inside_identifier(words, &range) {
            names.retain(|name| !overlap(&name.words, &range));
            names.push(Name::listed(range, entry, Source::TechnologyList));
        }
    }
    for (range, entry) in own.find(text, words) {
        let is_inside_longer = |name: &Name| {
            name.words.start <= range.start
                && range.end <= name.words.end
                && name.words != range
                && [PERSON, ORGANIZATION, PLACE].contains(&name.kind.as_str())
        };
        if !names.iter().any(is_inside_longer) {
            names.retain(|name| !overlap(&name.words, &range));
            names.push(Name::listed(range, entry, Source::Config));
        }
    }
    names.sort_by_key(|name| name.words.start);
    names
}

/// Whether the words are part of a path, an address or a file name, like "json" in "a.json".
fn is_inside_identifier(words: &[Word], range: &Range<usize>) -> bool {
    let joins = |before: usize| {
        let Some([a, joiner, b]) = words.get(before..before + 3) else { return false };
        let is_tight = a.bytes.end == joiner.bytes.start && joiner.bytes.end == b.bytes.start;
        is_tight && joiner.is_any(&[".", "_", "\\", "@"]) && a.is_alphanumeric() && b.is_alphanumeric()
    };
    joins(range.end - 1) || range.start.checked_sub(2).is_some_and(joins)
}
