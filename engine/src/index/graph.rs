//! A namespace's entities and the edges between them, on petgraph.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use memlace_text::Value;
use memlace_text::vocabulary::{DATE, MENTIONED_WITH, PREDICATES, Predicate};
use petgraph::Direction;
use petgraph::stable_graph::{NodeIndex, StableDiGraph};
use petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoNodeReferences};
use serde::{Deserialize, Serialize};

use super::timeline::Statement;
use super::{EdgeId, FactKey, PassageId, Period, ProjectId, Slot};
use crate::digest::digest;
use crate::paging::{Paged, PagedMap, json};
use crate::time::Time;

/// An entity's position in its index's graph.
pub type Node = NodeIndex;

/// One period of one fact.
pub type Dated<'a> = (EdgeId, &'a Period);

/// An entity's id: a hash of its namespace and the key of its first name, so every rebuild gives
/// the same one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(u64);

impl EntityId {
    pub(crate) fn of(namespace: &str, key: &str) -> Self {
        Self(digest(&[namespace, key]))
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix("e_").filter(|digits| digits.len() == 16)?;
        u64::from_str_radix(digits, 16).ok().map(Self)
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "e_{:016x}", self.0)
    }
}

/// A thing that memories speak of.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entity {
    /// Stable across renames and rebuilds.
    pub id: EntityId,
    /// What it is called.
    pub name: String,
    /// Its entity type.
    pub kind: String,
    /// What else it is called.
    pub aliases: Vec<String>,
    /// The memories that mention it, or that it spoke.
    pub memories: BTreeSet<Slot>,
    /// The passages that mention it.
    pub passages: BTreeSet<PassageId>,
    pub(crate) key: String,
    /// The keys of the forms in which it is written, each with its number of uses. For a value or a clause,
    /// they are the spellings themselves.
    pub(crate) forms: BTreeMap<String, usize>,
    #[serde(with = "json")]
    pub(super) value: Option<Box<Value>>,
    /// How many facts have it for their subject.
    subject_uses: i32,
    /// How many have it for their object, as a common noun phrase.
    common_uses: i32,
}

impl Entity {
    /// Whether it is a date, such as the object of `born_on`. Its name is then its ISO 8601 value.
    pub fn is_date(&self) -> bool {
        self.kind == DATE
    }

    /// Whether it is a date, a value or a clause. Those are no entities, and paths do not lead through them.
    pub fn is_literal(&self) -> bool {
        self.is_date() || self.value.is_some()
    }

    /// What it stands for, if it is the object of an attribute or a clause. Its name is then as written.
    pub fn value(&self) -> Option<&Value> {
        self.value.as_deref()
    }
}

/// Everything said about one subject, predicate and object.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Edge {
    /// A predicate of the vocabulary, a sentence's own verb, or `mentioned_with`.
    pub predicate: String,
    /// When it held or was denied, in order, in any project. Empty for `mentioned_with`, and for what was never true.
    pub periods: Vec<Period>,
    /// For `mentioned_with`, the memories that name both ends in one sentence.
    pub mentions: Vec<Slot>,
    /// Its object is a common noun phrase, such as "bank", and not a name.
    pub has_common_object: bool,
    pub(super) statements: Vec<Statement>,
    pub(super) by_project: Option<Box<ByProject>>,
    /// The memories whose statements of it have all been retracted as never true.
    pub(super) void: BTreeSet<Slot>,
}

impl Edge {
    /// The confidence of a `mentioned_with` edge. Being named in one sentence says little.
    pub const WEAK_CONFIDENCE: f32 = 0.3;

    /// Whether it only says that its ends were named together.
    pub fn is_weak(&self) -> bool {
        self.predicate == MENTIONED_WITH
    }

    /// Whether it runs both ways.
    pub fn is_symmetric(&self) -> bool {
        is_symmetric(&self.predicate)
    }

    /// Whether a user has said that what this memory states of it was never true.
    pub fn is_void_in(&self, slot: Slot) -> bool {
        self.void.contains(&slot)
    }

    /// Its periods within one project, or without one across all.
    pub fn periods_in(&self, project: Option<ProjectId>) -> &[Period] {
        self.by_project.as_ref().zip(project).map_or(&self.periods, |(all, project)| all.periods(project))
    }

    /// The period in which it is true at `time`.
    pub fn holding_at(&self, time: Time) -> Option<&Period> {
        self.periods.iter().find(|period| period.holds_at(time))
    }
}

/// The periods of a fact that projects have spoken of, or of whose rivals they have.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ByProject {
    pub own: BTreeMap<ProjectId, Vec<Period>>,
    /// In any other project.
    pub elsewhere: Vec<Period>,
}

impl ByProject {
    pub fn periods(&self, project: ProjectId) -> &[Period] {
        self.own.get(&project).unwrap_or(&self.elsewhere)
    }
}

fn is_symmetric(predicate: &str) -> bool {
    predicate == MENTIONED_WITH || Predicate::named(predicate).is_some_and(|predicate| predicate.symmetric)
}

/// The nodes and edges that a memory or an assertion is linked to, kept so that it can be unlinked again.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Links {
    pub nodes: Vec<Node>,
    /// Its facts.
    pub edges: Vec<EdgeId>,
    /// The facts that it ends without speaking of them.
    pub replaced: Vec<EdgeId>,
    pub weak_edges: Vec<EdgeId>,
    pub forms: Vec<(Node, String)>,
}

/// Entities and edges, with the indexes that keep updates local.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    inner: StableDiGraph<Paged<Entity>, Paged<Edge>>,
    by_id: PagedMap<EntityId, Node>,
    by_ends: PagedMap<(Node, Node), Vec<EdgeId>>,
    /// A node's edges in either direction, without `mentioned_with`, which most of a hub's edges are.
    facts_by_node: PagedMap<Node, BTreeSet<EdgeId>>,
    /// A node's edges in either direction, by the number of a predicate of the vocabulary.
    by_predicate: PagedMap<(Node, usize), BTreeSet<EdgeId>>,
}

impl Graph {
    /// The entity at a node of this graph.
    pub fn entity(&self, node: Node) -> &Entity {
        &self.inner[node]
    }

    /// The entities, without literals.
    pub fn entities(&self) -> impl Iterator<Item = (Node, &Entity)> {
        self.nodes().filter(|(_, entity)| !entity.is_literal())
    }

    /// The entities and the literals.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (Node, &Entity)> {
        self.inner.node_references().map(|(node, entity)| (node, &**entity))
    }

    pub(super) fn has_edge(&self, edge: EdgeId) -> bool {
        self.inner.edge_weight(edge).is_some()
    }

    /// An edge of this graph.
    pub fn edge(&self, edge: EdgeId) -> &Edge {
        &self.inner[edge]
    }

    /// An edge's subject and object.
    pub fn ends(&self, edge: EdgeId) -> (Node, Node) {
        self.inner.edge_endpoints(edge).expect("no link outlives its edge")
    }

    /// The edges that are facts, past or present.
    pub fn facts(&self) -> impl Iterator<Item = EdgeId> {
        self.inner.edge_references().filter(|edge| !edge.weight().is_weak()).map(|edge| edge.id())
    }

    /// The facts, and the `mentioned_with` edges.
    pub fn edges(&self) -> impl Iterator<Item = EdgeId> {
        self.inner.edge_indices()
    }

    /// An edge, and the others that have its subject and object.
    pub(crate) fn parallel(&self, edge: EdgeId) -> impl Iterator<Item = EdgeId> {
        self.by_ends.get(&self.ends(edge)).into_iter().flatten().copied()
    }

    /// A node's edges in both directions, each with its far end.
    pub fn around(&self, node: Node) -> impl Iterator<Item = (EdgeId, Node)> {
        let outgoing =
            self.inner.edges_directed(node, Direction::Outgoing).map(|edge| (edge.id(), edge.target()));
        outgoing.chain(
            self.inner.edges_directed(node, Direction::Incoming).map(|edge| (edge.id(), edge.source())),
        )
    }

    /// A node's facts, past or present, each with its far end.
    pub fn facts_of(&self, node: Node) -> impl DoubleEndedIterator<Item = (EdgeId, Node)> {
        self.facts_by_node.get(&node).into_iter().flatten().map(move |&edge| (edge, self.far_end(edge, node)))
    }

    /// Whether a node is a common noun that facts only point at, such as "nurse". Those who share it are not
    /// connected by it.
    pub fn is_generic(&self, node: Node) -> bool {
        let Entity { common_uses, subject_uses, .. } = *self.inner[node];
        common_uses > 0 && subject_uses == 0
    }

    /// Notes whether a fact's statements, as they are now, have a common noun phrase for its object.
    pub(super) fn note_common_object(&mut self, edge: EdgeId) {
        let is_common = self.inner[edge].statements.iter().any(|statement| statement.is_common);
        let was_common = std::mem::replace(&mut self.inner[edge].has_common_object, is_common);
        let object = self.ends(edge).1;
        self.inner[object].common_uses += i32::from(is_common) - i32::from(was_common);
    }

    /// The end of an edge that is not `near`.
    pub fn far_end(&self, edge: EdgeId, near: Node) -> Node {
        let (subject, object) = self.ends(edge);
        if subject == near { object } else { subject }
    }

    /// The node of an entity.
    pub fn node(&self, id: EntityId) -> Option<Node> {
        self.by_id.get(&id).copied()
    }

    pub(crate) fn find_edge(&self, subject: Node, predicate: &str, object: Node) -> Option<EdgeId> {
        let edges = self.by_ends.get(&self.oriented(subject, predicate, object))?;
        edges.iter().copied().find(|&edge| self.inner[edge].predicate == predicate)
    }

    pub(crate) fn fact_key(&self, edge: EdgeId) -> FactKey {
        let (subject, object) = self.ends(edge);
        (self.inner[subject].id, self.inner[edge].predicate.clone(), self.inner[object].id)
    }

    /// A node's facts with one predicate of the vocabulary.
    pub fn with_predicate(
        &self,
        node: Node,
        predicate: &'static str,
    ) -> impl DoubleEndedIterator<Item = EdgeId> {
        let edges = predicate_number(predicate).and_then(|number| self.by_predicate.get(&(node, number)));
        edges.into_iter().flatten().copied()
    }

    /// A symmetric edge runs from the lower key, whichever way it was said.
    fn oriented(&self, subject: Node, predicate: &str, object: Node) -> (Node, Node) {
        let swaps = is_symmetric(predicate) && self.inner[object].key < self.inner[subject].key;
        if swaps { (object, subject) } else { (subject, object) }
    }

    pub(super) fn ensure_node(&mut self, namespace: &str, key: &str) -> Node {
        let id = EntityId::of(namespace, key);
        *self.by_id.entry(id).or_insert_with(|| {
            self.inner.add_node(Paged::new(Entity {
                id,
                name: String::new(),
                kind: String::new(),
                aliases: Vec::new(),
                memories: BTreeSet::new(),
                passages: BTreeSet::new(),
                key: key.to_owned(),
                forms: BTreeMap::new(),
                value: None,
                subject_uses: 0,
                common_uses: 0,
            }))
        })
    }

    pub(super) fn ensure_edge(&mut self, subject: Node, predicate: &str, object: Node) -> EdgeId {
        self.find_edge(subject, predicate, object).unwrap_or_else(|| {
            let (subject, object) = self.oriented(subject, predicate, object);
            let edge = self.inner.add_edge(
                subject,
                object,
                Paged::new(Edge { predicate: predicate.to_owned(), ..Edge::default() }),
            );
            self.by_ends.entry((subject, object)).or_default().push(edge);
            self.inner[subject].subject_uses += i32::from(predicate != MENTIONED_WITH);
            for node in [subject, object].into_iter().filter(|_| predicate != MENTIONED_WITH) {
                self.facts_by_node.entry(node).or_default().insert(edge);
            }
            for key in indexed_under(subject, predicate, object) {
                self.by_predicate.entry(key).or_default().insert(edge);
            }
            edge
        })
    }

    pub(super) fn entity_mut(&mut self, node: Node) -> &mut Entity {
        &mut self.inner[node]
    }

    pub(super) fn edge_mut(&mut self, edge: EdgeId) -> &mut Edge {
        &mut self.inner[edge]
    }

    pub(super) fn remove_edge(&mut self, edge: EdgeId) {
        let (subject, object) = self.ends(edge);
        let Some(removed) = self.inner.remove_edge(edge) else { return };
        self.inner[subject].subject_uses -= i32::from(!removed.is_weak());
        self.inner[object].common_uses -= i32::from(removed.has_common_object);
        let parallel = self.by_ends.entry((subject, object)).or_default();
        parallel.retain(|&other| other != edge);
        if parallel.is_empty() {
            self.by_ends.remove(&(subject, object));
        }
        for node in [subject, object] {
            self.facts_by_node.entry(node).or_default().remove(&edge);
        }
        for key in indexed_under(subject, &removed.predicate, object) {
            self.by_predicate.entry(key).or_default().remove(&edge);
        }
    }

    /// Removes a node whose edges have gone already.
    pub(super) fn remove_node(&mut self, node: Node) {
        if let Some(entity) = self.inner.remove_node(node) {
            self.by_id.remove(&entity.id);
        }
    }

    /// The number of its nodes and edges.
    pub(crate) fn size(&self) -> usize {
        self.inner.node_count() + self.inner.edge_count()
    }

    pub(super) fn release(&mut self) {
        self.inner.node_weights_mut().for_each(Paged::release);
        self.inner.edge_weights_mut().for_each(Paged::release);
        self.by_id.release();
        self.by_ends.release();
        self.facts_by_node.release();
        self.by_predicate.release();
    }
}

fn predicate_number(name: &str) -> Option<usize> {
    PREDICATES.iter().position(|predicate| predicate.name == name)
}

fn indexed_under(
    subject: Node,
    predicate: &str,
    object: Node,
) -> impl Iterator<Item = (Node, usize)> + use<> {
    predicate_number(predicate).into_iter().flat_map(move |number| [(subject, number), (object, number)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_depends_on_the_namespace_and_reads_back_as_it_is_written() {
        let id = EntityId::of("default", "ola");
        assert_ne!(id, EntityId::of("other", "ola"));
        assert_ne!(EntityId::of("ab", "c"), EntityId::of("a", "bc"));
        assert_eq!(EntityId::parse(&id.to_string()), Some(id));
        assert_eq!(EntityId::parse("e_12"), None);
    }

    #[test]
    fn a_removed_edge_leaves_every_lookup_and_its_parallel_edge_stays() {
        let mut graph = Graph::default();
        let [ola, acme] = ["ola", "acme"].map(|key| graph.ensure_node("default", key));
        let [works, leads] = ["works_for", "leads"].map(|predicate| graph.ensure_edge(ola, predicate, acme));
        graph.remove_edge(works);
        assert_eq!(graph.find_edge(ola, "works_for", acme), None);
        assert_eq!(graph.with_predicate(acme, "works_for").count(), 0);
        assert_eq!(Vec::from_iter(graph.facts_of(acme)), [(leads, ola)]);
    }
}
