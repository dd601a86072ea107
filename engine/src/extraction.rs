//! What was found in a text, as users see it.

use chrono::NaiveDate;
use memlace_text::vocabulary::{DID, is_literal_kind};
use memlace_text::{Analysis, Status, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::index::{Literal, due};
use crate::time::{self, Time, Timezone};

/// A text to read without storing it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Utterance {
    /// The text.
    pub text: String,
    /// When it was said, for relative dates; now by default.
    #[serde(deserialize_with = "time::optional")]
    pub at: Option<Time>,
    /// The speaker's time zone. By default it is the offset written in `at`, or else the machine's.
    pub timezone: Option<Timezone>,
    /// Who said it.
    pub speaker: Option<String>,
}

impl<T: AsRef<str>> From<T> for Utterance {
    fn from(text: T) -> Self {
        Self { text: text.as_ref().to_owned(), ..Self::default() }
    }
}

/// The names, dates and relations in one text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Extraction {
    /// Names and dates, in the order of the text.
    pub entities: Vec<ExtractedEntity>,
    /// What the text states about them.
    pub relations: Vec<ExtractedRelation>,
}

/// One name or date in a text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExtractedEntity {
    /// The canonical form; for a date, its ISO 8601 value.
    pub name: String,
    /// The words as written.
    pub text: String,
    /// Its entity type.
    #[serde(rename = "type")]
    pub entity_type: String,
    /// Where it starts, in code points.
    pub start: usize,
    /// The code point after it.
    pub end: usize,
    /// From 0 to 1.
    pub confidence: f32,
}

/// One relation that a text states.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExtractedRelation {
    /// The name that it is about.
    pub subject: String,
    /// A predicate of the vocabulary, an attribute's noun, or the sentence's own verb.
    pub predicate: String,
    /// The name or date at its other end, or a value or clause as written.
    pub object: String,
    /// What the object stands for, if it is a value or a clause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The last day for a commitment, if one is given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<NaiveDate>,
    /// Whether it holds.
    pub status: Status,
    /// From 0 to 1.
    pub confidence: f32,
}

impl Extraction {
    pub(crate) fn of(text: &str, analysis: &Analysis, said_on: NaiveDate) -> Self {
        let mut written: Vec<_> = analysis
            .mentions
            .iter()
            .filter(|mention| !mention.bytes.is_empty() && !is_literal_kind(&mention.kind))
            .collect();
        written.sort_by_key(|mention| mention.bytes.start);
        let (mut byte, mut start) = (0, 0);
        let entities = written.into_iter().filter_map(|mention| {
            start += text.get(byte..mention.bytes.start)?.chars().count();
            byte = mention.bytes.start;
            let words = text.get(mention.bytes.clone())?;
            Some(ExtractedEntity {
                name: mention.name.clone(),
                text: words.to_owned(),
                entity_type: mention.kind.clone(),
                start,
                end: start + words.chars().count(),
                confidence: mention.confidence,
            })
        });
        let relations =
            analysis.relations.iter().filter(|relation| relation.predicate != DID).filter_map(|relation| {
                Some(ExtractedRelation {
                    subject: analysis.mentions.get(relation.subject)?.name.clone(),
                    predicate: relation.predicate.clone(),
                    object: analysis.mentions.get(relation.object)?.name.clone(),
                    value: Literal::stated(analysis, relation, said_on).map(|literal| literal.value),
                    due: due(text, analysis, relation, said_on),
                    status: relation.status,
                    confidence: relation.confidence,
                })
            });
        Self { entities: entities.collect(), relations: relations.collect() }
    }
}
