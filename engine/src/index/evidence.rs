//! What an edge rests on: sentences, with their dates and sources.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EdgeId, Extent, NamespaceIndex, Origin, Period, Slot};

/// How many statements are quoted for an edge, or for one side of a dispute.
const MOST_QUOTED: usize = 2;
/// A longer sentence is cut.
const LONGEST_SENTENCE: usize = 500;

/// One statement of a fact, or of its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The words. An assertion has none.
    pub sentence: Option<String>,
    /// When they were said.
    pub day: NaiveDate,
    /// The outlet or speaker, and the URL or file, as far as they are known.
    pub source: Option<String>,
    /// Its memory's id. An assertion has none.
    pub memory: Option<String>,
}

/// What one source says in a dispute.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Side {
    /// It says that the fact is false.
    pub denies: bool,
    /// The object that it gives the fact, or denies.
    pub object: String,
    /// Where it says so.
    pub evidence: Evidence,
}

impl std::fmt::Display for Side {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Evidence { source, day, .. } = &self.evidence;
        let source = source.as_deref().unwrap_or("a memory");
        match self.denies {
            true => write!(f, "{source} denied it on {day}"),
            false => write!(f, "{source} said {} on {day}", self.object),
        }
    }
}

impl NamespaceIndex {
    /// The first statements of a period, and the first of its end.
    pub fn evidence(&self, edge: EdgeId, period: &Period) -> Vec<Evidence> {
        let origins = self
            .earliest(period.supports.iter().copied())
            .chain(self.earliest(period.endings.iter().copied()).take(1));
        let mut evidence: Vec<_> =
            origins.filter_map(|origin| self.statement_of(edge, origin, None)).collect();
        evidence.dedup();
        evidence
    }

    /// The first sentences that name both ends of a `mentioned_with` edge.
    pub fn evidence_of_mentions(&self, edge: EdgeId, extent: Extent) -> Vec<Evidence> {
        let slots =
            self.earliest(self.co_mentions(edge, extent).map(Origin::Memory)).filter_map(Origin::slot);
        slots
            .map(|slot| self.quoted(slot, self.sentence_naming(slot, self.graph.ends(edge).into())))
            .collect()
    }

    /// The sources that the assertions of a period name.
    pub fn asserted_sources(&self, period: &Period) -> Vec<String> {
        let sources = period.supports.iter().filter_map(|origin| match *origin {
            Origin::Assertion(number) => self.assertions[number].claim.as_ref()?.source.clone(),
            _ => None,
        });
        Vec::from_iter(BTreeSet::from_iter(sources))
    }

    /// Both sides of the dispute over a period, its own first. It is empty if there is none.
    pub fn sides(&self, edge: EdgeId, period: &Period) -> Vec<Side> {
        let own = self.earliest(period.supports.iter().copied().filter(|_| period.is_disputed()));
        let own = own.filter_map(|origin| self.side(edge, edge, origin, period.is_denial));
        own.chain(self.opposition(edge, period)).collect()
    }

    /// The other side of that dispute.
    pub fn opposition(&self, edge: EdgeId, period: &Period) -> Vec<Side> {
        let sides = period.disputed_by.chunk_by(|a, b| a.0 == b.0).flat_map(|about_one| {
            let (other, origins) =
                (about_one[0].0, self.earliest(about_one.iter().map(|(_, origin)| *origin)));
            origins
                .filter_map(move |origin| self.side(edge, other, origin, other == edge && !period.is_denial))
        });
        let mut sides: Vec<_> = sides.collect();
        sides.sort_by_cached_key(|side| (side.evidence.day, side.object.clone()));
        sides
    }

    fn side(&self, disputed: EdgeId, edge: EdgeId, origin: Origin, denies: bool) -> Option<Side> {
        let ((subject, object), ends) = (self.graph.ends(edge), <[_; 2]>::from(self.graph.ends(disputed)));
        // A rival marriage may have been stated from its other end.
        let differing = if edge != disputed && ends.contains(&object) { subject } else { object };
        let object = self.graph.entity(differing).name.clone();
        Some(Side { denies, object, evidence: self.statement_of(edge, origin, Some(denies))? })
    }

    fn earliest<I: Iterator<Item = Origin>>(&self, origins: I) -> impl Iterator<Item = Origin> + use<I> {
        let mut origins: Vec<_> = origins.filter(|origin| *origin != Origin::Retraction).collect();
        origins.sort_by_cached_key(|origin| (origin.slot().map(|slot| self.entry(slot).order()), *origin));
        origins.dedup();
        origins.into_iter().take(MOST_QUOTED)
    }

    /// With `denies`, the sentence must be of that side: one article may report both.
    fn statement_of(&self, edge: EdgeId, origin: Origin, denies: Option<bool>) -> Option<Evidence> {
        match origin {
            Origin::Memory(slot) => {
                let mut stating = self.relations_stating(slot, edge);
                let relation = stating.find(|it| {
                    denies.is_none_or(|denies| denies == (it.status == memlace_text::Status::Denied))
                });
                Some(self.quoted(
                    slot,
                    relation.and_then(|it| self.entry(slot).analysis.sentences.get(it.sentence).cloned()),
                ))
            }
            Origin::Assertion(number) => {
                let claim = self.assertions[number].claim.as_ref()?;
                Some(Evidence {
                    sentence: None,
                    day: claim.timezone.day(claim.at),
                    source: claim.source.clone(),
                    memory: None,
                })
            }
            Origin::Retraction => None,
        }
    }

    fn quoted(&self, slot: Slot, bytes: Option<Range<usize>>) -> Evidence {
        let entry = self.entry(slot);
        let bytes = bytes.unwrap_or(0..entry.memory.content.len());
        let text = entry.quotable().get(bytes.clone()).unwrap_or_default();
        let (kept, cut) = text.split_at(text.floor_char_boundary(LONGEST_SENTENCE));
        let sentence =
            Vec::from_iter(kept.split_whitespace()).join(" ") + if cut.is_empty() { "" } else { "…" };
        Evidence {
            sentence: Some(sentence),
            day: entry.memory.day_of(&bytes),
            source: entry.memory.attribution(),
            memory: Some(entry.memory.id.clone()),
        }
    }
}
