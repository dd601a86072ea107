//! The oxigraph view: one named graph a namespace, each stamped with the state that it shows.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use memlace_text::vocabulary::Predicate;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Quad, Term, Triple};
use oxigraph::store::{StorageError, Store, Transaction};
use parking_lot::{Mutex, MutexGuard};

use super::describer::Describer;
use crate::failpoint::failpoint;
use crate::index::{Delta, Extent, Stamp};
use crate::rdf::{Iris, describing_properties, property};
use crate::{NamespaceIndex, Result};

/// Holds the stamps. No query can reach it.
const STAMPS: NamedNodeRef = NamedNodeRef::new_unchecked("urn:memlace:stamps");
/// The most quads in one transaction. More are written straight into files, which is quicker.
const TRANSACTION_QUADS: usize = 10_000;
const BULK_MEGABYTES: usize = 100;
/// Oxigraph lets RocksDB keep 256 MB of recent writes in memory for each of seven indexes, and has no
/// setting for that. A quad takes about a kilobyte there, so they are flushed after this many.
const UNFLUSHED_QUADS: usize = 50_000;

/// A clone keeps the graph open, even once its files are deleted.
#[derive(Clone)]
pub(crate) struct GraphView {
    store: Store,
    /// Oxigraph detects no conflicts between transactions, so one thread writes at a time. Snapshots are
    /// taken under this lock too, so a change can be made in several steps.
    writing: Arc<Mutex<()>>,
    unflushed: Arc<AtomicUsize>,
}

impl GraphView {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self::of(Store::open(folder)?))
    }

    pub fn in_memory() -> Result<Self> {
        Ok(Self::of(Store::new()?))
    }

    fn of(store: Store) -> Self {
        Self { store, writing: Arc::default(), unflushed: Arc::default() }
    }

    /// Whether it has no clone.
    pub fn is_idle(&self) -> bool {
        Arc::strong_count(&self.writing) == 1
    }

    pub fn flush(&self) -> Result<()> {
        self.unflushed.store(0, Ordering::Relaxed);
        Ok(self.store.flush()?)
    }

    pub fn writer(&self) -> GraphWriter<'_> {
        GraphWriter { view: self, _guard: self.writing.lock() }
    }

    /// Makes a graph what its index says, writing only the difference.
    fn rebuild(&self, describer: &Describer) -> Result<()> {
        let graph = describer.iris.graph();
        let everything = || describer.everything().map(|triple| triple.in_graph(graph.clone()));
        self.remove_stamp(&graph)?;
        let mut held = self.store.quads_for_pattern(None, None, None, Some((&graph).into())).peekable();
        if held.peek().is_none() {
            self.insert(everything())?;
        } else {
            // Hashes, because the quads themselves would take fifty times the memory.
            let hasher = RandomState::new();
            let mut missing: HashSet<_> = everything().map(|quad| hasher.hash_one(quad)).collect();
            self.remove(
                held.filter(|quad| !quad.as_ref().is_ok_and(|quad| missing.remove(&hasher.hash_one(quad)))),
            )?;
            self.insert(everything().filter(|quad| missing.contains(&hasher.hash_one(quad))))?;
        }
        if everything().next().is_none() {
            // A stamp would keep the name of a namespace that was erased, or only ever asked about.
            return Ok(());
        }
        failpoint("graph-half-rebuilt");
        Ok(self.store.insert(&stamp_quad(&graph, describer.index.stamp()))?)
    }

    /// Replaces what the graph says about the things that changed, writing only the difference.
    fn update(&self, iris: &Iris, Change { delta, subjects, mut triples, stamp }: Change) -> Result<()> {
        let graph = iris.graph();
        let mut stale = held_about(&self.store.start_transaction()?, iris, &delta, &subjects)?;
        // A triple may be listed twice, and must not be taken for new the second time.
        triples = Vec::from_iter(HashSet::<_>::from_iter(triples));
        triples.retain(|triple| !stale.remove(triple));
        self.remove_stamp(&graph)?;
        // Removals come first: oxigraph gives some literals back in another spelling, so both lists have them.
        self.remove(stale.into_iter().map(|triple| Ok(triple.in_graph(graph.clone()))))?;
        failpoint("before-graph");
        self.insert(triples.into_iter().map(|triple| triple.in_graph(graph.clone())))?;
        self.store.insert(&stamp_quad(&graph, stamp))?;
        failpoint("after-graph");
        Ok(())
    }

    /// A graph with no stamp is rebuilt, so a change that is cut short does no harm.
    fn remove_stamp(&self, graph: &NamedNode) -> Result<()> {
        self.remove(self.store.quads_for_pattern(Some(graph.into()), None, None, Some(STAMPS.into())))
    }

    fn remove(&self, quads: impl Iterator<Item = std::result::Result<Quad, StorageError>>) -> Result<()> {
        let mut quads = quads.peekable();
        while quads.peek().is_some() {
            let (mut transaction, mut count) = (self.store.start_transaction()?, 0);
            for quad in quads.by_ref().take(TRANSACTION_QUADS) {
                transaction.remove(&quad?);
                count += 1;
            }
            transaction.commit()?;
            self.count_unflushed(count)?;
        }
        Ok(())
    }

    fn insert(&self, mut quads: impl Iterator<Item = Quad>) -> Result<()> {
        let first: Vec<_> = quads.by_ref().take(TRANSACTION_QUADS).collect();
        if first.len() < TRANSACTION_QUADS {
            let count = first.len();
            self.store.extend(first)?;
            return self.count_unflushed(count);
        }
        let loader =
            self.store.bulk_loader().with_num_threads(1).with_max_memory_size_in_megabytes(BULK_MEGABYTES);
        let mut loader = loader.without_atomicity();
        loader.load_quads(first.into_iter().chain(quads))?;
        Ok(loader.commit()?)
    }

    fn count_unflushed(&self, quads: usize) -> Result<()> {
        let unflushed = self.unflushed.fetch_add(quads, Ordering::Relaxed) + quads;
        if unflushed < UNFLUSHED_QUADS { Ok(()) } else { self.flush() }
    }
}

/// How many triples of `index` a snapshot lacks, and how many it has that are not of `index`.
pub(crate) fn compare(snapshot: &Transaction, index: &NamespaceIndex) -> Result<(usize, usize)> {
    let describer = Describer::new(index);
    let graph = describer.iris.graph();
    let (mut missing, mut found) = (0, 0);
    for triple in describer.everything() {
        *if snapshot.contains(triple.as_ref().in_graph(&graph))? { &mut found } else { &mut missing } += 1;
    }
    let mut held = snapshot.quads_for_pattern(None, None, None, Some((&graph).into()));
    let held = held.try_fold(0_usize, |count, quad| quad.map(|_| count + 1))?;
    Ok((missing, held.saturating_sub(found)))
}

/// The lock that a thread needs to bring a graph up to date.
pub(crate) struct GraphWriter<'a> {
    view: &'a GraphView,
    _guard: MutexGuard<'a, ()>,
}

/// What is left to do once the index has been read.
pub(crate) struct Plan {
    iris: Iris,
    update: Option<Change>,
    overlay: Vec<(Triple, bool)>,
}

/// What to replace in a graph.
struct Change {
    delta: Delta,
    /// All triples about these are replaced too.
    subjects: Vec<NamedNode>,
    triples: Vec<Triple>,
    stamp: Stamp,
}

impl Change {
    fn of(describer: &Describer, delta: Delta) -> Self {
        let (mut subjects, mut triples) = (Vec::new(), changed_triples(describer, &delta));
        // With an ontology, several facts may entail one triple, so an entity is described as a whole.
        if describer.index.holders_of_triples().next().is_some() {
            let ends = delta.facts.iter().flat_map(|(subject, predicate, object)| {
                [*subject].into_iter().chain(is_symmetric(predicate).then_some(*object))
            });
            for id in HashSet::<_>::from_iter(ends.chain(delta.entities.iter().copied())) {
                let (iris, about) = describer.all_about(id);
                subjects.extend(iris);
                triples.extend(about);
            }
        }
        Self { delta, subjects, triples, stamp: describer.index.stamp() }
    }
}

fn is_symmetric(predicate: &str) -> bool {
    Predicate::named(predicate).is_some_and(|predicate| predicate.symmetric)
}

impl<'a> GraphWriter<'a> {
    /// Reads what changed in `index`. If the graph is not where that change starts, it is rebuilt.
    pub fn plan(&self, index: &NamespaceIndex, extent: Extent) -> Result<Plan> {
        let describer = Describer::new(index);
        let delta = index.take_delta();
        let mut update = None;
        if delta.is_whole || !self.view.store.contains(&stamp_quad(&describer.iris.graph(), delta.since))? {
            self.view.rebuild(&describer)?;
        } else if delta.since != index.stamp() {
            update = Some(Change::of(&describer, delta));
        }
        let overlay = if extent == Extent::default() { Vec::new() } else { differences(&describer, extent) };
        Ok(Plan { iris: describer.iris, update, overlay })
    }

    /// Returns a snapshot with the plan's as-of changes laid over it. It must never be committed.
    pub fn carry_out(self, plan: Plan) -> Result<Transaction<'a>> {
        if let Some(change) = plan.update {
            self.view.update(&plan.iris, change)?;
        }
        let mut snapshot = self.view.store.start_transaction()?;
        for (triple, was_true) in plan.overlay {
            let quad = triple.in_graph(plan.iris.graph());
            if was_true { snapshot.insert(&quad) } else { snapshot.remove(&quad) }
        }
        Ok(snapshot)
    }
}

fn stamp_quad(graph: &NamedNode, stamp: Stamp) -> Quad {
    let value = format!("{} {}", stamp.position, stamp.due.map_or(0, |due| due.timestamp_micros()));
    Quad::new(graph.clone(), rdf::VALUE, Literal::new_simple_literal(value), STAMPS)
}

fn changed_triples(describer: &Describer, delta: &Delta) -> Vec<Triple> {
    let (index, graph) = (describer.index, describer.index.graph());
    let memories = delta
        .memories
        .iter()
        .filter_map(|id| index.slot_of(id))
        .flat_map(|slot| describer.memory(index.entry(slot)));
    let entities = delta
        .entities
        .iter()
        .filter_map(|&id| graph.node(id))
        .filter(|&node| !graph.entity(node).is_literal());
    let edges = delta.facts.iter().filter_map(|(subject, predicate, object)| {
        graph.find_edge(graph.node(*subject)?, predicate, graph.node(*object)?)
    });
    // "5 MB" and "5 GB" have one plain triple, which must not go with the one while the other holds.
    let subjects: HashSet<_> = delta.facts.iter().filter_map(|(subject, ..)| graph.node(*subject)).collect();
    let nouns: HashSet<_> = delta.facts.iter().map(|(_, predicate, _)| predicate).collect();
    let values =
        subjects.into_iter().flat_map(|subject| graph.facts_of(subject)).filter(|&(edge, object)| {
            graph.entity(object).value().is_some_and(|value| value.number.is_some())
                && nouns.contains(&graph.edge(edge).predicate)
                && graph.edge(edge).holding_at(index.clock()).is_some()
        });
    memories
        .chain(values.flat_map(|(edge, _)| describer.plain(edge)))
        .chain(entities.flat_map(|node| describer.entity(node)))
        .chain(edges.flat_map(|edge| describer.fact(edge)))
        .collect()
}

/// The plain triples that `extent` has and the present lacks, or the reverse, each with whether it has them.
fn differences(describer: &Describer, extent: Extent) -> Vec<(Triple, bool)> {
    let (index, graph) = (describer.index, describer.index.graph());
    let counts = |edge, extent| {
        index.periods_within(edge, extent).next().is_some()
            || index.co_mentions(edge, extent).next().is_some()
    };
    let differing = graph.edges().filter(|&edge| counts(edge, extent) != counts(edge, Extent::default()));
    // Another fact between the same two may entail the same triple.
    let with_parallels =
        differing.flat_map(|edge| graph.parallel(edge).filter(move |&it| it == edge || counts(it, extent)));
    let mut differences: Vec<_> = with_parallels
        .flat_map(|edge| describer.plain(edge).into_iter().map(move |triple| (triple, counts(edge, extent))))
        .collect();
    // Two values may have one triple, so what was true then is added last.
    differences.sort_by_key(|(_, was_true)| *was_true);
    differences
}

/// What a graph says now about the memories, entities and facts in `delta`, and about `subjects`.
fn held_about(
    snapshot: &Transaction,
    iris: &Iris,
    delta: &Delta,
    subjects: &[NamedNode],
) -> Result<HashSet<Triple>> {
    let (graph, describing, mut held) = (iris.graph(), describing_properties(), HashSet::new());
    let about = |subject: &NamedNode, property: Option<&NamedNode>| -> Result<Vec<Triple>> {
        let (property, graph) = (property.map(Into::into), Some((&graph).into()));
        snapshot
            .quads_for_pattern(Some(subject.into()), property, None, graph)
            .map(|quad| Ok(quad?.into()))
            .collect()
    };
    for subject in subjects {
        held.extend(about(subject, None)?);
    }
    for id in &delta.memories {
        held.extend(about(&iris.memory(id), None)?);
    }
    for &id in &delta.entities {
        for property in &describing {
            held.extend(about(&iris.entity(id), Some(property))?);
        }
    }
    for fact in &delta.facts {
        let (subject, property) = (iris.entity(fact.0), property(&fact.1));
        for period in 0.. {
            let described = about(&iris.fact(fact, period), None)?;
            let Some(Triple { object, .. }) = described.iter().find(|triple| triple.predicate == rdf::OBJECT)
            else {
                break;
            };
            let mut plain = vec![Triple::new(subject.clone(), property.clone(), object.clone())];
            if let (Term::NamedNode(object), true) = (object, is_symmetric(&fact.1)) {
                plain.push(Triple::new(object.clone(), property.clone(), subject.clone()));
            }
            for triple in plain {
                if snapshot.contains(triple.as_ref().in_graph(&graph))? {
                    held.insert(triple);
                }
            }
            held.extend(described);
        }
    }
    Ok(held)
}
