//! What a person should look over: facts that a model is unsure of, and entities that may be one.

use memlace_engine::index::Evidence;
use memlace_engine::{NamespaceIndex, Result};
use memlace_query::reliability::{is_assistants, is_reliable};
use memlace_query::{Entity, Fact, entity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::doubts::likely_duplicates;

/// The start of the queue.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// Each pair has the entity to merge, and then the one that should stay.
    pub duplicates: Vec<Vec<Entity>>,
    /// The facts that hold, but are too unsure for prompts. The least sure come first.
    pub unsure: Vec<Unsure>,
    /// How many of both there are, before the limit.
    pub total: usize,
}

/// A fact, and what it was read from.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Unsure {
    /// The fact.
    pub fact: Fact,
    /// Its first statements.
    pub evidence: Vec<Evidence>,
}

/// Up to `limit` of each kind.
pub fn review(index: &NamespaceIndex, limit: usize) -> Result<Review> {
    let (graph, now, pairs) = (index.graph(), index.clock(), likely_duplicates(index));
    let holding = graph.facts().filter_map(|edge| Some((edge, graph.edge(edge).holding_at(now)?)));
    let mut unsure: Vec<_> =
        holding.filter(|(_, period)| !is_reliable(index, period) && !is_assistants(index, period)).collect();
    unsure.sort_by(|a, b| a.1.confidence.total_cmp(&b.1.confidence).then(b.1.learned.cmp(&a.1.learned)));
    let described =
        |pair: &[_; 2]| pair.iter().map(|&node| entity(index, &graph.entity(node).id.to_string())).collect();
    Ok(Review {
        total: pairs.len() + unsure.len(),
        duplicates: pairs.iter().take(limit).map(described).collect::<Result<_>>()?,
        unsure: (unsure.into_iter().take(limit))
            .map(|(edge, period)| Unsure {
                fact: Fact::new(index, edge, period, now, None),
                evidence: index.evidence(edge, period),
            })
            .collect(),
    })
}
