//! Follows steps through the index's facts, to try a path and to find the memories behind it.

use std::cmp::Reverse;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, EntityId, Node, Period};
use memlace_text::vocabulary::Predicate;

use super::reading::Tense;
use crate::Viewpoint;
use crate::reliability::is_assistants;

/// A step that gives more trails than this is no answer to a question.
const MOST_TRAILS: usize = 2000;

/// One hop of a path.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Step {
    pub predicate: String,
    pub is_inverse: bool,
    pub tense: Tense,
}

/// The facts that lead from a path's start to one of its ends.
#[derive(Debug, Clone)]
pub(crate) struct Trail<'a> {
    pub facts: Vec<(EdgeId, &'a Period)>,
    pub end: Node,
}

#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub index: &'a NamespaceIndex,
    pub viewpoint: Viewpoint,
}

impl<'a> Walker<'a> {
    pub fn start(&self, entity: EntityId) -> Vec<Trail<'a>> {
        Vec::from_iter(self.index.graph().node(entity).map(|end| Trail { facts: Vec::new(), end }))
    }

    /// No trail goes back along a fact that it came by.
    pub fn advance(&self, trails: &[Trail<'a>], step: &Step) -> Vec<Trail<'a>> {
        let longer = trails.iter().flat_map(|trail| {
            let facts = self.facts(trail.end, step).into_iter();
            facts.filter(|(edge, _)| trail.facts.iter().all(|(known, _)| known != edge)).map(|fact| Trail {
                facts: [trail.facts.as_slice(), &[fact]].concat(),
                end: self.index.graph().far_end(fact.0, trail.end),
            })
        });
        Some(longer.take(MOST_TRAILS + 1).collect())
            .filter(|all: &Vec<_>| all.len() <= MOST_TRAILS)
            .unwrap_or_default()
    }

    fn facts(&self, node: Node, step: &Step) -> Vec<(EdgeId, &'a Period)> {
        let (index, graph, now) = (self.index, self.index.graph(), self.viewpoint.now);
        let edges: Vec<_> = match Predicate::named(&step.predicate) {
            Some(predicate) => graph.with_predicate(node, predicate.name).collect(),
            None => graph
                .facts_of(node)
                .map(|(edge, _)| edge)
                .filter(|&edge| graph.edge(edge).predicate == step.predicate)
                .collect(),
        };
        let leaves = |&edge: &EdgeId| {
            graph.edge(edge).is_symmetric() || (graph.ends(edge).0 == node) != step.is_inverse
        };
        let periods = edges
            .into_iter()
            .filter(leaves)
            .flat_map(|edge| self.viewpoint.periods(index, edge).map(move |it| (edge, it)));
        let all: Vec<_> = periods
            .filter(|(_, period)| !period.is_denial && !is_assistants(index, period))
            .filter(|(_, period)| period.holds_at(now) || period.to.is_some_and(|to| to <= now))
            .collect();
        let those = |is_meant: &dyn Fn(&Period) -> bool| {
            Vec::from_iter(all.iter().copied().filter(|(_, period)| is_meant(period)))
        };
        let of = |landmark: EntityId| {
            all.iter()
                .find(|(edge, _)| graph.entity(graph.far_end(*edge, node)).id == landmark)
                .map(|(_, it)| *it)
        };
        match &step.tense {
            Tense::Present => those(&|period| period.holds_at(now)),
            Tense::Past => {
                Some(those(&|period| period.holds_at(now))).filter(|it| !it.is_empty()).unwrap_or(all.clone())
            }
            Tense::During(span) => those(&|period| {
                period.holds_at(span.start) || period.from.is_some_and(|from| span.contains(&from))
            }),
            Tense::Before(landmark) => {
                let limit = landmark.map_or(Some(now), |landmark| of(landmark)?.from);
                let ended = those(&|period| period.to.is_some() && period.to <= limit);
                // Several people used to be on a team, but one person had one home before this.
                let is_list = landmark.is_none() && step.is_inverse && step.predicate != "leads";
                let last = ended.iter().map(|(_, period)| period.to).max();
                ended.into_iter().filter(|(_, period)| is_list || Some(period.to) == last).collect()
            }
            Tense::After(landmark) => {
                let limit = of(*landmark).and_then(|period| period.to);
                let later = those(&|period| limit.is_some() && period.from >= limit);
                Vec::from_iter(later.into_iter().max_by_key(|(_, period)| Reverse(period.from)))
            }
        }
    }
}
