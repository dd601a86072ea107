//! The parts of a sentence that a relation can link: names, dates, pronouns, values and clauses.

use std::ops::Range;

use chrono::NaiveDate;
use memlace_text::Word;
use memlace_text::dates::find_dates;
use memlace_text::vocabulary::{CLAUSE, DATE, NAME_TYPES, ORGANIZATION, PROJECT, TECHNOLOGY, THING};

use crate::mentions::{Name, Source, overlap};
use crate::network::pairs::{Role, Span};
use crate::pronouns::Pronoun;

/// Types that the tagger confuses, so a relation may take one for another.
pub(crate) const LOOK_ALIKES: [&str; 4] = [ORGANIZATION, PROJECT, TECHNOLOGY, THING];

#[derive(Debug, Clone)]
pub(crate) enum Referent {
    Name(Name),
    /// An ISO 8601 value.
    Date(String),
    Pronoun(Pronoun),
    Literal(Literal),
}

/// A value or a clause.
#[derive(Debug, Clone)]
pub(crate) struct Literal {
    pub kind: &'static str,
    pub text: String,
    pub certainty: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Argument {
    /// Empty for the subject that is left out, and for what lies in the sentence's context.
    pub words: Range<usize>,
    pub referent: Referent,
}

impl Argument {
    pub fn named(name: Name) -> Self {
        Self { words: name.words.clone(), referent: Referent::Name(name) }
    }

    pub fn name(&self) -> Option<&Name> {
        match &self.referent {
            Referent::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn pronoun(&self) -> Option<Pronoun> {
        match self.referent {
            Referent::Pronoun(pronoun) => Some(pronoun),
            _ => None,
        }
    }

    pub fn is_date(&self) -> bool {
        matches!(self.referent, Referent::Date(_))
    }

    pub fn is_in_context(&self) -> bool {
        self.words.is_empty() && self.pronoun().is_none()
    }

    pub fn role(&self) -> Role {
        match &self.referent {
            Referent::Name(_) => Role::Name,
            Referent::Pronoun(Pronoun::Unstated) => Role::Unstated,
            Referent::Pronoun(_) => Role::Pronoun,
            Referent::Literal(literal) if literal.kind == CLAUSE => Role::Clause,
            Referent::Literal(_) | Referent::Date(_) => Role::Value,
        }
    }

    pub fn span(&self) -> Span {
        Span { words: self.words.clone(), role: self.role() }
    }

    /// The probability that its words are an argument at all.
    pub fn certainty(&self) -> f32 {
        match &self.referent {
            Referent::Name(name) if name.source == Source::Model => name.odds.iter().sum::<f32>().min(1.0),
            Referent::Literal(literal) => literal.certainty,
            _ => 1.0,
        }
    }

    /// Whether it could be of one of `types`.
    pub fn may_be(&self, types: &[&str]) -> bool {
        let any_of = |kinds: &[&str]| kinds.iter().any(|kind| types.contains(kind));
        match &self.referent {
            Referent::Date(_) => any_of(&[DATE]),
            Referent::Literal(literal) => any_of(&[literal.kind]),
            Referent::Pronoun(pronoun) => any_of(pronoun.types()),
            // "Uncle" may stand for a person, "bank" for an employer, and "farm" for a place.
            Referent::Name(name) if name.common => any_of(&NAME_TYPES),
            Referent::Name(name) if !NAME_TYPES.contains(&name.kind.as_str()) => any_of(&LOOK_ALIKES),
            Referent::Name(name) if name.source == Source::Config => any_of(&[&name.kind]),
            Referent::Name(name) => {
                let is_plausible = |(kind, odds): (&&str, f32)| odds > 0.05 && types.contains(kind);
                NAME_TYPES.iter().zip(name.odds).any(is_plausible)
                    || (LOOK_ALIKES.contains(&name.kind.as_str()) && any_of(&LOOK_ALIKES))
            }
        }
    }
}

/// The sentence's dates, as ranges of words with their ISO 8601 values.
pub(crate) fn dates(text: &str, words: &[Word], said_on: NaiveDate) -> Vec<(Range<usize>, String)> {
    let found = find_dates(text, said_on).into_iter().filter_map(|date| {
        let start = words.iter().position(|word| word.bytes.start == date.bytes.start)?;
        let end = words.iter().rposition(|word| word.bytes.start < date.bytes.end)?;
        Some((start..end + 1, date.period.iso()))
    });
    found.collect()
}

/// The sentence's arguments in order: the subject that it may leave out, names, dates and pronouns.
pub(crate) fn arguments(
    words: &[Word],
    names: Vec<Name>,
    dates: Vec<(Range<usize>, String)>,
) -> Vec<Argument> {
    let mut found = vec![Argument { words: 0..0, referent: Referent::Pronoun(Pronoun::Unstated) }];
    // "March" in "in March" is a date, but "2020" in "Expo 2020" is part of a name.
    let is_date = |name: &Name| {
        dates.iter().any(|(date, _)| date.start <= name.words.start && name.words.end <= date.end)
    };
    let names: Vec<_> =
        names.into_iter().filter(|name| name.source == Source::Config || !is_date(name)).collect();
    let names = names.into_iter().map(|name| (name.words.clone(), Referent::Name(name)));
    let dates = dates.into_iter().map(|(words, value)| (words, Referent::Date(value)));
    let pronouns =
        (0..words.len()).filter_map(|at| Some((at..at + 1, Referent::Pronoun(Pronoun::at(words, at)?))));
    for (words, referent) in names.chain(dates).chain(pronouns) {
        if found.iter().all(|taken| !overlap(&taken.words, &words)) {
            found.push(Argument { words, referent });
        }
    }
    found.sort_by_key(|argument| (argument.words.start, argument.words.end));
    // In "Orrery, the company where ..." and "the Orrery company" the noun refers to nothing new.
    let names: Vec<_> = found.iter().filter_map(|argument| Some(argument.name()?.words.clone())).collect();
    found.retain(|argument| {
        let is_near =
            |name: &Range<usize>| name.end + 3 > argument.words.start && name.start < argument.words.end + 1;
        !matches!(argument.pronoun(), Some(Pronoun::Described(_))) || !names.iter().any(is_near)
    });
    found
}
