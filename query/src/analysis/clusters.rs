//! Groups of entities that are linked more to each other than to the rest, by the Leiden algorithm.

use std::cmp::Reverse;

use leiden_rs::{Leiden, LeidenConfig};
use memlace_engine::{NamespaceIndex, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::network::{Network, NetworkRequest, failed};
use crate::Entity;

/// A later round moves the entities that an earlier one put in a group too soon.
const ROUNDS: usize = 3;
/// How many members of one cluster are listed.
const MOST_MEMBERS: usize = 100;

/// The largest clusters.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clusters {
    /// The largest first.
    pub clusters: Vec<Cluster>,
    /// How many there are, before the limit.
    pub total_clusters: usize,
    /// How clearly the network divides, up to 1. Under about 0.3 the clusters mean little.
    pub modularity: f64,
}

/// One group.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cluster {
    /// How many members it has, of the type that was asked for.
    pub size: usize,
    /// Up to a hundred of them, the best linked first.
    pub entities: Vec<Entity>,
}

/// Divides the entities that have an edge.
pub fn clusters(index: &NamespaceIndex, request: &NetworkRequest) -> Result<Clusters> {
    let (network, lists) = (Network::of(index, request)?, request.lists(index));
    if network.nodes.is_empty() {
        return Ok(Clusters::default());
    }
    let (leiden, data) =
        (Leiden::new(LeidenConfig { seed: Some(1), ..LeidenConfig::default() }), network.data()?);
    let mut found = leiden.run(&data).map_err(failed)?;
    for _ in 1..ROUNDS {
        found = leiden.run_with_initial_partition(&data, found.partition).map_err(failed)?;
    }
    let mut groups = vec![Vec::new(); network.nodes.len()];
    found
        .partition
        .iter()
        .filter(|(at, _)| lists(network.nodes[*at]))
        .for_each(|(at, group)| groups[group].push(at));
    groups.retain(|group| !group.is_empty());
    groups.sort_by_key(|group| (Reverse(group.len()), group[0]));
    let total_clusters = groups.len();
    let clusters = groups.into_iter().take(request.limit()).map(|mut group| {
        group.sort_by_key(|&at| Reverse(network.neighbours[at].len()));
        let entities = group.iter().take(MOST_MEMBERS).map(|&at| Entity::new(index, network.nodes[at]));
        Cluster { size: group.len(), entities: entities.collect() }
    });
    Ok(Clusters { clusters: clusters.collect(), total_clusters, modularity: found.quality })
}
