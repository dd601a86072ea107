//! The entities that matter most to the network.

use memlace_engine::{NamespaceIndex, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::network::{Network, NetworkRequest};
use crate::Entity;

/// How many steps along edges betweenness may take. A larger network gets an estimate from some of its entities.
const STEP_BUDGET: usize = 50_000_000;
const FEWEST_SOURCES: usize = 32;

/// What makes an entity central.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// Being linked to entities that are well linked themselves.
    #[default]
    PageRank,
    /// The share of all others that it is linked to.
    Degree,
    /// The share of the shortest paths between others that pass through it.
    Betweenness,
}

/// Which entities to rank, and by what.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CentralRequest {
    /// `pagerank` by default.
    #[serde(default)]
    pub by: Measure,
    /// The network.
    #[serde(flatten)]
    pub network: NetworkRequest,
}

/// The most central entities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Central {
    /// The measure.
    pub by: Measure,
    /// The most central first.
    pub entities: Vec<Ranked>,
    /// The scores are estimates, since the network is large.
    pub estimated: bool,
    /// The entities in the network.
    pub total_nodes: usize,
    /// The pairs of them that are linked.
    pub total_edges: usize,
}

/// An entity with its score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ranked {
    /// The entity.
    #[serde(flatten)]
    pub entity: Entity,
    /// From 0 to 1.
    pub score: f64,
    /// How many entities it is linked to.
    pub degree: usize,
}

/// Ranks the entities that have an edge.
pub fn central(
    index: &NamespaceIndex,
    CentralRequest { by, network: request }: &CentralRequest,
) -> Result<Central> {
    let network = Network::of(index, request)?;
    let (count, total_edges) = (network.nodes.len(), network.edge_count());
    let sources = (STEP_BUDGET / (count + 2 * total_edges).max(1)).max(FEWEST_SOURCES).min(count);
    let scores: Vec<_> = match by {
        Measure::PageRank => {
            leiden_rs::compute_flow(&network.data()?, 0.15, 1e-10, 200).iter().map(|it| it.flow).collect()
        }
        Measure::Degree => network.neighbours.iter().map(|it| it.len() as f64 / (count - 1) as f64).collect(),
        Measure::Betweenness => betweenness(&network.neighbours, sources),
    };
    let mut places = Vec::from_iter(0..count);
    places.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let lists = request.lists(index);
    let entities =
        places.into_iter().filter(|&at| lists(network.nodes[at])).take(request.limit()).map(|at| Ranked {
            entity: Entity::new(index, network.nodes[at]),
            score: scores[at],
            degree: network.neighbours[at].len(),
        });
    let estimated = *by == Measure::Betweenness && sources < count;
    Ok(Central { by: *by, entities: entities.collect(), estimated, total_nodes: count, total_edges })
}

/// Brandes's algorithm from the first `sources` nodes. They are in the order of a hash, and so a fair sample. The
/// libraries have only the exact form, which takes minutes on a large network.
fn betweenness(neighbours: &[Vec<u32>], sources: usize) -> Vec<f64> {
    #[derive(Clone, Copy, Default)]
    struct Visit {
        /// One more than the distance from the source, and 0 until it is reached.
        depth: u32,
        paths: f64,
        dependency: f64,
    }
    let count = neighbours.len();
    let (mut scores, mut visits, mut order) = (vec![0.0; count], vec![Visit::default(); count], Vec::new());
    let scale =
        count as f64 / sources as f64 / (count.saturating_sub(1) * count.saturating_sub(2)).max(1) as f64;
    for source in 0..sources {
        visits[source] = Visit { depth: 1, paths: 1.0, dependency: 0.0 };
        order.push(source);
        let mut next = 0;
        while let Some(&near) = order.get(next) {
            let Visit { depth, paths, .. } = visits[near];
            for &far in &neighbours[near] {
                let visit = &mut visits[far as usize];
                if visit.depth == 0 {
                    visit.depth = depth + 1;
                    order.push(far as usize);
                }
                visit.paths += if visit.depth == depth + 1 { paths } else { 0.0 };
            }
            next += 1;
        }
        while let Some(far) = order.pop() {
            let Visit { depth, paths, dependency } = std::mem::take(&mut visits[far]);
            if far != source {
                scores[far] += dependency * scale;
                for &near in &neighbours[far] {
                    let visit = &mut visits[near as usize];
                    visit.dependency +=
                        if visit.depth + 1 == depth { visit.paths / paths * (1.0 + dependency) } else { 0.0 };
                }
            }
        }
    }
    scores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn betweenness_is_the_share_of_shortest_paths_between_others() {
        assert_eq!(betweenness(&[vec![1], vec![0, 2], vec![1]], 3), [0.0, 1.0, 0.0]);
        assert_eq!(betweenness(&[vec![1, 3], vec![0, 2], vec![1, 3], vec![0, 2]], 4), [1.0 / 6.0; 4]);
        assert_eq!(betweenness(&[vec![1], vec![0]], 2), [0.0; 2]);
    }
}
