//! The entities as a plain network: undirected, unweighted, and with one edge for each pair that is linked.

use std::collections::HashMap;

use leiden_rs::{GraphData, GraphDataBuilder};
use memlace_engine::index::{Extent, Node};
use memlace_engine::time::{self, Time};
use memlace_engine::{Error, ErrorKind, NamespaceIndex, Result};
use memlace_text::vocabulary::entity_type;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::links::LinkFilter;

const DEFAULT_LIMIT: usize = 20;

/// Which network to analyse, and how much to list.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NetworkRequest {
    /// Use the facts that were true then.
    #[serde(deserialize_with = "time::optional_until")]
    pub as_of: Option<Time>,
    /// Also use the facts that have ended.
    pub ever: bool,
    /// Also link entities that are named in one sentence.
    pub mentions: bool,
    /// Use only these predicates.
    pub predicates: Vec<String>,
    /// Use only edges that are at least this sure, from 0 to 1.
    pub min_confidence: Option<f32>,
    /// List only entities of this type. The others are still part of the network.
    pub entity_type: Option<String>,
    /// The most entities or clusters to list; 20 by default.
    pub limit: Option<usize>,
}

impl NetworkRequest {
    pub(super) fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub(super) fn lists(&self, index: &NamespaceIndex) -> impl Fn(Node) -> bool {
        let kind = self.entity_type.as_deref().map(entity_type);
        move |node| kind.as_ref().is_none_or(|kind| index.is_a(node, kind))
    }
}

pub(super) struct Network {
    /// The entities that have an edge, in the order of their ids, so that every build of an index gives the same results.
    pub nodes: Vec<Node>,
    /// For each, its neighbours' places in `nodes`.
    pub neighbours: Vec<Vec<u32>>,
}

impl Network {
    /// Common nouns such as "nurse" are left out, as they join no path either.
    pub fn of(index: &NamespaceIndex, request: &NetworkRequest) -> Result<Self> {
        let extent = Extent { as_of: request.as_of, ever: request.ever, mentions: request.mentions };
        let (graph, filter) =
            (index.graph(), LinkFilter::new(index, extent, &request.predicates, request.min_confidence)?);
        let mut linked = Vec::new();
        for (node, entity) in graph.entities().filter(|(node, _)| !graph.is_generic(*node)) {
            let edges = filter
                .around(node)
                .filter(|&(edge, far)| filter.confidence(edge).is_some() && !graph.is_generic(far));
            let far: Vec<_> = edges.map(|(_, far)| far).collect();
            linked.extend((!far.is_empty()).then_some((entity.id, node, far)));
        }
        linked.sort_unstable_by_key(|(id, ..)| *id);
        let places: HashMap<_, _> = linked.iter().map(|(_, node, _)| *node).zip(0..).collect();
        let rows = linked.into_iter().map(|(_, node, far)| {
            let mut neighbours: Vec<u32> = far.iter().filter_map(|far| places.get(far).copied()).collect();
            neighbours.sort_unstable();
            neighbours.dedup();
            (node, neighbours)
        });
        let (nodes, neighbours) = rows.unzip();
        Ok(Self { nodes, neighbours })
    }

    pub fn edge_count(&self) -> usize {
        self.neighbours.iter().map(Vec::len).sum::<usize>() / 2
    }

    /// The network in the form that `leiden_rs` takes.
    pub fn data(&self) -> Result<GraphData> {
        let mut builder = GraphDataBuilder::new(self.nodes.len());
        for (near, neighbours) in self.neighbours.iter().enumerate() {
            for far in neighbours.iter().map(|&far| far as usize).filter(|far| near < *far) {
                builder.add_edge(near, far, 1.0).map_err(failed)?;
            }
        }
        builder.build().map_err(failed)
    }
}

pub(super) fn failed(error: leiden_rs::LeidenError) -> Error {
    Error::new(
        ErrorKind::Storage,
        format!("the network could not be analysed ({error}); run `memlace check`"),
    )
}
