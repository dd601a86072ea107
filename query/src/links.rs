//! The edges that a reader asks for, and how each is reported.

use std::cell::RefCell;
use std::collections::HashMap;

use chrono::NaiveDate;
use memlace_engine::index::{Edge, EdgeId, Evidence, Extent, Node, Origin, Period, Side};
use memlace_engine::time::Time;
use memlace_engine::triples::snake_case;
use memlace_engine::{Error, NamespaceIndex, Result};
use memlace_text::Status;
use memlace_text::vocabulary::MENTIONED_WITH;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::memory_ids;

/// An edge of the graph in one period, in the direction in which it was stated.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Link {
    /// The subject's name.
    pub from: String,
    /// The object's name.
    pub to: String,
    /// The predicate, or `mentioned_with`.
    #[serde(rename = "type")]
    pub predicate: String,
    /// From 0 to 1.
    pub confidence: f32,
    /// The ids of the memories behind it.
    pub memories: Vec<String>,
    /// The subject's id.
    pub from_id: String,
    /// The object's id.
    pub to_id: String,
    /// As seen from now, or from the time asked about.
    pub status: Status,
    /// When it began, if that is known.
    pub valid_from: Option<Time>,
    /// When it ended.
    pub valid_to: Option<Time>,
    /// The day of `valid_from`, in the time zone of whoever said so.
    pub from_day: Option<NaiveDate>,
    /// The day of `valid_to`, likewise.
    pub to_day: Option<NaiveDate>,
    /// Its first two statements, and the first of its end.
    pub evidence: Vec<Evidence>,
    /// If sources contradict each other, what each side says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputed: Vec<Side>,
}

/// Chooses edges between entities.
pub(crate) struct LinkFilter<'a> {
    pub index: &'a NamespaceIndex,
    pub extent: Extent,
    /// Any of these, or with none, all.
    predicates: Vec<String>,
    min_confidence: f32,
    /// Whether each predicate that has come up is wanted.
    verdicts: RefCell<HashMap<&'a str, bool>>,
}

impl<'a> LinkFilter<'a> {
    pub fn new(
        index: &'a NamespaceIndex,
        mut extent: Extent,
        predicates: &[String],
        min_confidence: Option<f32>,
    ) -> Result<Self> {
        let min_confidence = min_confidence.unwrap_or(0.0);
        if !(0.0..=1.0).contains(&min_confidence) {
            return Err(Error::invalid(format!(
                "the least confidence is {min_confidence}; give a number from 0 to 1"
            )));
        }
        let predicates: Vec<_> = predicates.iter().map(|name| snake_case(name)).collect();
        extent.mentions |= predicates.iter().any(|name| name == MENTIONED_WITH);
        Ok(Self { index, extent, predicates, min_confidence, verdicts: RefCell::default() })
    }

    /// An entity's edges, wanted or not, each with its far end. Most of a hub's are weak, and are not read in vain.
    pub fn around(&self, node: Node) -> impl Iterator<Item = (EdgeId, Node)> {
        let graph = self.index.graph();
        let all = self.extent.mentions.then(|| graph.around(node)).into_iter().flatten();
        all.chain((!self.extent.mentions).then(|| graph.facts_of(node)).into_iter().flatten())
    }

    fn periods(&self, edge: EdgeId) -> impl DoubleEndedIterator<Item = &'a Period> {
        self.index.periods_within(edge, self.extent).filter(|period| period.confidence >= self.min_confidence)
    }

    /// The confidence of an edge that is wanted.
    pub fn confidence(&self, id: EdgeId) -> Option<f32> {
        let (graph, edge) = (self.index.graph(), self.index.graph().edge(id));
        let is_wanted = || self.predicates.iter().any(|wanted| self.index.implies(&edge.predicate, wanted));
        if !self.predicates.is_empty()
            && !*self.verdicts.borrow_mut().entry(&edge.predicate).or_insert_with(is_wanted)
        {
            return None;
        }
        if edge.is_weak() {
            let is_named = self.index.co_mentions(id, self.extent).next().is_some();
            return (is_named && Edge::WEAK_CONFIDENCE >= self.min_confidence)
                .then_some(Edge::WEAK_CONFIDENCE);
        }
        self.periods(id)
            .next_back()
            .filter(|_| !graph.entity(graph.ends(id).1).is_literal())
            .map(|period| period.confidence)
    }

    /// A wanted edge in each of its periods, in order. One that runs both ways starts at `start`.
    pub fn links(&self, edge: EdgeId, start: Option<Node>) -> impl DoubleEndedIterator<Item = Link> {
        let weak = self.index.graph().edge(edge).is_weak().then_some(None);
        weak.into_iter().chain(self.periods(edge).map(Some)).map(move |period| self.link(edge, period, start))
    }

    pub fn link(&self, id: EdgeId, period: Option<&Period>, start: Option<Node>) -> Link {
        let (index, graph, edge) = (self.index, self.index.graph(), self.index.graph().edge(id));
        let (mut from, mut to) = graph.ends(id);
        if edge.is_symmetric() && start == Some(to) {
            (from, to) = (to, from);
        }
        let supports = period.into_iter().flat_map(Period::sources).filter_map(Origin::slot);
        Link {
            from: graph.entity(from).name.clone(),
            to: graph.entity(to).name.clone(),
            predicate: edge.predicate.clone(),
            confidence: period.map_or(Edge::WEAK_CONFIDENCE, |period| period.confidence),
            memories: memory_ids(index, supports.chain(index.co_mentions(id, self.extent))),
            from_id: graph.entity(from).id.to_string(),
            to_id: graph.entity(to).id.to_string(),
            status: period
                .map_or(Status::Holds, |it| it.status_at(self.extent.as_of.unwrap_or(index.clock()))),
            valid_from: period.and_then(|it| it.from),
            valid_to: period.and_then(|it| it.to),
            from_day: period.and_then(|it| it.from_day),
            to_day: period.and_then(|it| it.to_day),
            evidence: period
                .map_or_else(|| index.evidence_of_mentions(id, self.extent), |it| index.evidence(id, it)),
            disputed: period.map(|it| index.sides(id, it)).unwrap_or_default(),
        }
    }
}
