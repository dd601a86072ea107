//! The graph as nodes and edges.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use memlace_engine::index::{Extent, Node};
use memlace_engine::time::{self, Time};
use memlace_engine::{Error, NamespaceIndex, Result};
use memlace_text::fold;
use memlace_text::vocabulary::entity_type;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::links::{Link, LinkFilter};

/// Which part of the graph to show.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct GraphRequest {
    /// Only entities of this type.
    pub entity_type: Option<String>,
    /// Only entities with this in their name or in an alias.
    pub entity_name: Option<String>,
    /// Only facts with this predicate, and the entities that have one.
    pub relationship_type: Option<String>,
    /// Only this entity, by name or id, and its neighbours.
    pub around: Option<String>,
    /// Only the entities that the memory with this id mentions.
    pub memory: Option<String>,
    /// Also the weak `mentioned_with` edges.
    pub mentions: bool,
    /// The graph as it stood then.
    #[serde(deserialize_with = "time::optional_until")]
    pub as_of: Option<Time>,
    /// Also the facts that have ended, with an edge for each period.
    pub ever: bool,
    /// The most entities to show; the most mentioned come first.
    pub limit: usize,
}

impl Default for GraphRequest {
    fn default() -> Self {
        Self {
            entity_type: None,
            entity_name: None,
            relationship_type: None,
            around: None,
            memory: None,
            mentions: false,
            as_of: None,
            ever: false,
            limit: 100,
        }
    }
}

/// Entities, and the facts that hold of them now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct KnowledgeGraph {
    /// The entities that match.
    pub nodes: Vec<Entity>,
    /// The facts between them. With a filter on name or type, also those that lead elsewhere.
    pub edges: Vec<Link>,
    /// How many entities match, before the limit.
    pub total_nodes: usize,
}

/// A thing that memories speak of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entity {
    /// Opaque and lasting. It works wherever a name does.
    pub id: String,
    /// What it is called.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub entity_type: String,
    /// What else it is called.
    pub aliases: Vec<String>,
    /// How many memories mention it.
    pub mentions: usize,
}

impl Entity {
    pub(crate) fn new(index: &NamespaceIndex, node: Node) -> Self {
        let entity = index.graph().entity(node);
        Self {
            id: entity.id.to_string(),
            name: entity.name.clone(),
            entity_type: entity.kind.clone(),
            aliases: entity.aliases.clone(),
            mentions: entity.memories.len(),
        }
    }
}

/// The entity with this name or id.
pub fn entity(index: &NamespaceIndex, name: &str) -> Result<Entity> {
    Ok(Entity::new(index, index.find_entity(name)?))
}

/// The part of the graph that `request` asks for.
pub fn knowledge_graph(index: &NamespaceIndex, request: &GraphRequest) -> Result<KnowledgeGraph> {
    let graph = index.graph();
    let kind = request.entity_type.as_deref().map(entity_type);
    let part = request.entity_name.as_deref().map(fold);
    let extent = Extent { as_of: request.as_of, ever: request.ever, mentions: request.mentions };
    let filter = LinkFilter::new(index, extent, request.relationship_type.as_slice(), None)?;
    let edges_of = |node: Node| filter.around(node).filter(|&(edge, _)| filter.confidence(edge).is_some());
    let centre = request.around.as_ref().map(|name| index.find_entity(name)).transpose()?;
    // The centre comes first, then those with a fact about it, then those only named with it.
    let mut nearness: HashMap<Node, u8> = centre.map(|centre| (centre, 0)).into_iter().collect();
    for (edge, far) in centre.into_iter().flat_map(edges_of) {
        let rank = 1 + u8::from(graph.edge(edge).is_weak());
        nearness.entry(far).and_modify(|known| *known = rank.min(*known)).or_insert(rank);
    }
    let unknown =
        |id: &str| Error::not_found(format!("no memory has the id {id:?}; `memlace list` shows the ids"));
    let slot =
        request.memory.as_deref().map(|id| index.slot_of(id).ok_or_else(|| unknown(id))).transpose()?;
    let matches = graph.entities().filter(|(node, entity)| {
        Some(*node) == centre
            || (centre.is_none() || nearness.contains_key(node))
                && slot.is_none_or(|slot| entity.memories.contains(&slot))
                && index.is_known_within(*node, extent)
                && kind.as_ref().is_none_or(|kind| index.is_a(*node, kind))
                && part.as_ref().is_none_or(|part| {
                    entity.aliases.iter().chain([&entity.name]).any(|name| fold(name).contains(part))
                })
                && (request.relationship_type.is_none() || edges_of(*node).next().is_some())
    });
    let mut matches: Vec<_> = matches.collect();
    let total_nodes = matches.len();
    matches.sort_by_cached_key(|(node, entity)| {
        let is_exact = part.as_ref().is_some_and(|part| fold(&entity.name) == *part);
        let merit = (is_exact, entity.memories.len(), graph.facts_of(*node).count());
        (nearness.get(node), Reverse(merit), &entity.name, entity.id)
    });
    matches.truncate(request.limit);

    let shown: HashSet<_> = matches.iter().map(|(node, _)| *node).collect();
    let leads_out = kind.is_some() || part.is_some();
    let edges =
        shown.iter().flat_map(|&node| edges_of(node)).filter(|(_, far)| leads_out || shown.contains(far));
    let edges: BTreeSet<_> = edges.map(|(edge, _)| edge).collect();
    let mut edges: Vec<_> = edges.into_iter().flat_map(|edge| filter.links(edge, None)).collect();
    edges.sort_by(|a, b| (&a.from, &a.predicate, &a.to).cmp(&(&b.from, &b.predicate, &b.to)));
    Ok(KnowledgeGraph {
        nodes: matches.into_iter().map(|(node, _)| Entity::new(index, node)).collect(),
        edges,
        total_nodes,
    })
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    fn shown(request: GraphRequest) -> Result<(Vec<String>, usize)> {
        let told = Fixture::default()
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .fact(year(2022), ("Ola", "knows", "Kari"));
        let graph = knowledge_graph(&told.build(), &request)?;
        Ok((graph.nodes.into_iter().map(|node| node.name).collect(), graph.edges.len()))
    }

    #[test]
    fn the_most_mentioned_come_first_and_edges_stay_within_those_shown() -> Result<()> {
        let (names, edges) = shown(GraphRequest { limit: 2, ..GraphRequest::default() })?;
        assert_eq!((names.join(" "), edges), ("Ola Kari".to_owned(), 1));
        Ok(())
    }

    #[test]
    fn an_earlier_graph_lacks_what_was_said_later() -> Result<()> {
        let (names, edges) = shown(GraphRequest { as_of: Some(year(2021)), ..GraphRequest::default() })?;
        assert_eq!((names.join(" "), edges), ("Ola Oslo".to_owned(), 1));
        Ok(())
    }
}
