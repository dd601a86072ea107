//! What is read out of one text. The ledger stores this as JSON, so fields may only be added.

use std::collections::HashSet;
use std::ops::Range;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dates::{Period, find_dates};
use crate::markdown::{Outline, PlainText};
use crate::vocabulary::{DATE, is_literal_kind};
use crate::{Chunk, Meaning};

/// A text to analyse, with what is needed to resolve "I", "she" and "yesterday".
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// The text.
    pub text: String,
    /// Who said it.
    pub speaker: Option<String>,
    /// The day it was said.
    pub said_on: NaiveDate,
    /// The turns before it in its session, the latest last. At most [`Turn::REACH`] are read.
    pub earlier: Vec<Turn>,
    /// The note that it is a section of.
    pub note: Note,
}

/// What a section's file says about it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Note {
    /// The file's name and title, and the headings between those and the text, outermost first.
    pub titles: Vec<String>,
    /// The entity type that its folder, tags or front matter suggest for the first title.
    pub kind: Option<&'static str>,
    /// It is a pattern for other notes, and states nothing.
    pub is_template: bool,
}

/// An earlier turn of a conversation.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Turn {
    /// What was said.
    pub text: String,
    /// Who said it.
    pub speaker: Option<String>,
}

impl Turn {
    /// How many turns back a pronoun or a reply may reach.
    pub const REACH: usize = 3;
}

/// Everything extracted from one text. Ranges count bytes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// The pieces that are embedded and searched.
    pub chunks: Vec<Chunk>,
    /// The sentences outside code blocks and comments. Mentions and relations refer to them by index.
    pub sentences: Vec<Range<usize>>,
    /// Names, dates, values and clauses.
    pub mentions: Vec<Mention>,
    /// Links between mentions.
    pub relations: Vec<Relation>,
}

impl Analysis {
    /// The period that a date mention stands for when `text` is said on `said_on`.
    pub fn period(&self, text: &str, mention: usize, said_on: NaiveDate) -> Option<Period> {
        let mention = self.mentions.get(mention).filter(|m| m.kind == DATE)?;
        let sentence = self.sentences.get(mention.sentence)?;
        let written = text.get(sentence.clone())?;
        let start = mention.bytes.start.checked_sub(sentence.start)?;
        let plain = PlainText::new(written, &Outline::of(written));
        let mut dates = find_dates(plain.as_str(), said_on).into_iter();
        // An analysis by an earlier release has the dates that were found with the markup in place.
        let as_written = || find_dates(written, said_on).into_iter().find(|date| date.bytes.start == start);
        let date = dates.find(|date| plain.source(date.bytes.clone()).start == start).or_else(as_written)?;
        Some(date.period)
    }

    /// Drops the mentions that `stays` refuses, with their relations. Then drops those that were mentions only for
    /// the sake of a relation and now have none: values, clauses, common nouns, and what is not written.
    pub fn retain_mentions(&mut self, stays: impl Fn(&Mention) -> bool) {
        let Self { mentions, relations, .. } = self;
        relations
            .retain(|it| [it.subject, it.object].iter().all(|&end| mentions.get(end).is_some_and(&stays)));
        let ends: HashSet<_> =
            relations.iter().flat_map(|it| [Some(it.subject), Some(it.object), it.due]).flatten().collect();
        let mut numbers = Vec::new();
        for (number, mention) in std::mem::take(mentions).into_iter().enumerate() {
            let is_unwritten = mention.bytes.is_empty() && !mention.is_subject;
            let needs_relation = mention.common || is_unwritten || is_literal_kind(&mention.kind);
            let is_kept = stays(&mention) && (!needs_relation || ends.contains(&number));
            numbers.push(is_kept.then_some(mentions.len()));
            mentions.extend(is_kept.then_some(mention));
        }
        let renumbered = |mention: usize| *numbers.get(mention)?;
        for Relation { subject, object, since, until, due, .. } in relations {
            [*subject, *object] = [*subject, *object].map(|end| renumbered(end).unwrap_or(end));
            [*since, *until, *due] = [*since, *until, *due].map(|date| renumbered(date?));
        }
    }
}

/// One occurrence of a name, a date, a value or a clause.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// The canonical form; for a date, its ISO 8601 value; for a value or a clause, its words.
    pub name: String,
    /// The entity type, or `date`, `value` or `clause`.
    pub kind: String,
    /// The words as written. Empty for a speaker whom the sentence leaves out, and if borrowed.
    pub bytes: Range<usize>,
    /// The sentence that it is in.
    pub sentence: usize,
    /// From 0 to 1.
    pub confidence: f32,
    /// Whether these words are unlikely to be anything but this name, wherever they occur.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub distinctive: bool,
    /// It is a common noun phrase, such as "two cats" or "staging database", and not a name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub common: bool,
    /// It comes from an earlier turn, and must go when that turn does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub borrowed: bool,
    /// The text is about it, though only a title or a heading may name it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_subject: bool,
    /// Other names that this text gives to the entity, by a link's label or a field.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Kept for the objects that a later text may revise in other words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<Meaning>,
}

/// Whether a relation is true, was true, or is said to be false.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It is true.
    #[default]
    Holds,
    /// It was true once.
    Ended,
    /// It is said not to be true.
    Denied,
}

impl Status {
    /// Every status.
    pub const ALL: [Self; 3] = [Self::Holds, Self::Ended, Self::Denied];

    /// The name used in JSON and RDF.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Ended => "ended",
            Self::Denied => "denied",
        }
    }
}

/// A link that one sentence states. Its ends and dates are indexes of mentions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Relation {
    /// Who or what it is about.
    pub subject: usize,
    /// A predicate of the vocabulary or of the user's own, an attribute's noun, or the sentence's own verb.
    pub predicate: String,
    /// The other end.
    pub object: usize,
    /// Whether it holds.
    pub status: Status,
    /// From 0 to 1.
    pub confidence: f32,
    /// The sentence that states it.
    pub sentence: usize,
    /// The date on which it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<usize>,
    /// The date on which it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<usize>,
    /// The text says "also", so this value joins earlier ones.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub also: bool,
    /// The text says "actually", "moved to" or "took over", so this takes the place of an earlier one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replaces: bool,
    /// The date by which a commitment is to be met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<usize>,
    /// It was read with an earlier turn's help, and must go when that turn does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub borrowed: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_through_its_markup() {
        let text = "Hi. Since _March_ **2021**.";
        let date = Mention {
            name: "2021-03".to_owned(),
            kind: DATE.to_owned(),
            bytes: 11..24,
            sentence: 1,
            ..Mention::default()
        };
        let analysis = Analysis { sentences: vec![0..3, 4..27], mentions: vec![date], ..Analysis::default() };
        let said_on = "2025-06-10".parse().expect("a day");
        assert_eq!(analysis.period(text, 0, said_on).map(|period| period.iso()).as_deref(), Some("2021-03"));
    }
}
