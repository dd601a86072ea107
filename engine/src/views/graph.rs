//! The oxigraph view: one named graph a namespace, each stamped with the state that it shows.

use std::path::Path;

use memlace_extract::vocabulary::Predicate;
use oxigraph::model::vocab::rdf;
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Quad, QuadRef, Term, Triple};
use oxigraph::store::{Store, Transaction};
use parking_lot::{Mutex, MutexGuard};

use super::rdf::{Describer, Iris, describing_properties, property};
use crate::failpoint::failpoint;
use crate::space::{Delta, FactKey, Stamp};
use crate::time::Time;
use crate::{Result, Space};

/// Holds the stamps. No query can reach it.
const STAMPS: NamedNodeRef = NamedNodeRef::new_unchecked("urn:memlace:stamps");
/// Quads beyond this many are written straight into files, which is quicker and takes less memory.
const SMALL_GRAPH: usize = 20_000;
const BULK_MEGABYTES: usize = 200;

pub(crate) struct GraphView {
    store: Store,
    /// Oxigraph detects no conflicts between transactions, so one thread writes at a time.
    writing: Mutex<()>,
}

impl GraphView {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { store: Store::open(folder)?, writing: Mutex::new(()) })
    }

    pub fn flush(&self) -> Result<()> {
        Ok(self.store.flush()?)
    }

    pub fn writer(&self) -> GraphWriter<'_> {
        GraphWriter { view: self, _turn: self.writing.lock() }
    }

    fn rebuild(&self, describer: &Describer) -> Result<()> {
        let graph = describer.iris.graph();
        let mut clearing = self.store.start_transaction()?;
        remove_about(&mut clearing, &graph, None, STAMPS)?;
        clearing.clear_graph(&graph)?;
        clearing.commit()?;
        let mut quads = describer.everything().map(|triple| triple.in_graph(graph.clone())).peekable();
        if quads.peek().is_none() {
            // A stamp would keep the name of a namespace that was erased, or only ever asked about.
            return Ok(());
        }
        self.store.extend(quads.by_ref().take(SMALL_GRAPH))?;
        if quads.peek().is_some() {
            let loader = self
                .store
                .bulk_loader()
                .with_num_threads(1)
                .with_max_memory_size_in_megabytes(BULK_MEGABYTES);
            let mut loader = loader.without_atomicity();
            loader.load_quads(quads)?;
            loader.commit()?;
        }
        failpoint("graph-half-rebuilt");
        Ok(self.store.insert(&stamp_quad(&graph, describer.space.stamp()))?)
    }

    fn update(&self, iris: &Iris, delta: &Delta, triples: Vec<Triple>, stamp: Stamp) -> Result<()> {
        let graph = iris.graph();
        let mut transaction = self.store.start_transaction()?;
        for id in &delta.memories {
            remove_about(&mut transaction, &iris.memory(id), None, graph.as_ref())?;
        }
        for &id in &delta.entities {
            for property in describing_properties() {
                remove_about(&mut transaction, &iris.entity(id), Some(&property), graph.as_ref())?;
            }
        }
        for fact in &delta.facts {
            remove_fact(&mut transaction, iris, fact)?;
        }
        for triple in &triples {
            transaction.insert(triple.as_ref().in_graph(&graph));
        }
        transaction.remove(&stamp_quad(&graph, delta.since));
        transaction.insert(&stamp_quad(&graph, stamp));
        failpoint("before-graph");
        transaction.commit()?;
        failpoint("after-graph");
        Ok(())
    }
}

/// How many triples of `space` a snapshot lacks, and how many it has that are not of `space`.
pub(crate) fn compare(snapshot: &Transaction, space: &Space) -> Result<(usize, usize)> {
    let describer = Describer::new(space);
    let graph = describer.iris.graph();
    let (mut missing, mut found) = (0, 0);
    for triple in describer.everything() {
        *if snapshot.contains(triple.as_ref().in_graph(&graph))? { &mut found } else { &mut missing } += 1;
    }
    let mut held = snapshot.quads_for_pattern(None, None, None, Some((&graph).into()));
    let held = held.try_fold(0_usize, |count, quad| quad.map(|_| count + 1))?;
    Ok((missing, held.saturating_sub(found)))
}

/// The sole right to bring a graph up to date.
pub(crate) struct GraphWriter<'a> {
    view: &'a GraphView,
    _turn: MutexGuard<'a, ()>,
}

/// What is left to do once the space has been read.
pub(crate) struct Plan {
    iris: Iris,
    update: Option<(Delta, Vec<Triple>, Stamp)>,
    overlay: Vec<(Triple, bool)>,
}

impl<'a> GraphWriter<'a> {
    /// Reads what changed in `space`. If the graph is not where that change starts, it is rebuilt.
    pub fn plan(&self, space: &Space, as_of: Option<Time>) -> Result<Plan> {
        let describer = Describer::new(space);
        let delta = space.take_delta();
        let mut update = None;
        if !self.view.store.contains(&stamp_quad(&describer.iris.graph(), delta.since))? {
            self.view.rebuild(&describer)?;
        } else if delta.since != space.stamp() {
            let triples = changed_triples(&describer, &delta);
            update = Some((delta, triples, space.stamp()));
        }
        let overlay = as_of.map(|time| differences(&describer, time)).unwrap_or_default();
        Ok(Plan { iris: describer.iris, update, overlay })
    }

    /// Returns a snapshot with the plan's as-of changes laid over it. It must never be committed.
    pub fn carry_out(self, plan: Plan) -> Result<Transaction<'a>> {
        if let Some((delta, triples, stamp)) = plan.update {
            self.view.update(&plan.iris, &delta, triples, stamp)?;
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
    let (space, graph) = (describer.space, describer.space.graph());
    let memories = delta
        .memories
        .iter()
        .filter_map(|id| space.slot_of(id))
        .flat_map(|slot| describer.memory(space.entry(slot)));
    let entities = delta
        .entities
        .iter()
        .filter_map(|&id| Some(graph.entity(graph.node(id)?)))
        .filter(|entity| !entity.is_date());
    let edges = delta.facts.iter().filter_map(|(subject, predicate, object)| {
        graph.find_edge(graph.node(*subject)?, predicate, graph.node(*object)?)
    });
    memories
        .chain(entities.flat_map(|entity| describer.entity(entity)))
        .chain(edges.flat_map(|edge| describer.fact(edge)))
        .collect()
}

/// The plain triples whose truth at `time` is not their truth now, each with its truth then.
fn differences(describer: &Describer, time: Time) -> Vec<(Triple, bool)> {
    let graph = describer.space.graph();
    let differing = graph.facts().filter_map(|edge| {
        let [then, now] =
            [time, describer.space.clock()].map(|time| graph.edge(edge).holding_at(time).is_some());
        (then != now).then(|| describer.plain(edge).into_iter().map(move |triple| (triple, then)))
    });
    differing.flatten().collect()
}

fn remove_about(
    transaction: &mut Transaction,
    subject: &NamedNode,
    property: Option<&NamedNode>,
    graph: NamedNodeRef,
) -> Result<Vec<Quad>> {
    let found = transaction.quads_for_pattern(
        Some(subject.into()),
        property.map(Into::into),
        None,
        Some(graph.into()),
    );
    let quads = found.collect::<std::result::Result<Vec<_>, _>>()?;
    quads.iter().for_each(|quad| transaction.remove(quad));
    Ok(quads)
}

fn remove_fact(transaction: &mut Transaction, iris: &Iris, fact: &FactKey) -> Result<()> {
    let (graph, subject, property) = (iris.graph(), iris.entity(fact.0), property(&fact.1));
    for period in 0.. {
        let removed = remove_about(transaction, &iris.fact(fact, period), None, graph.as_ref())?;
        let Some(object) = removed.iter().find(|quad| quad.predicate == rdf::OBJECT).map(|quad| &quad.object)
        else {
            break;
        };
        transaction.remove(QuadRef::new(&subject, &property, object, &graph));
        if let (Term::NamedNode(object), Some(Predicate { symmetric: true, .. })) =
            (object, Predicate::named(&fact.1))
        {
            transaction.remove(QuadRef::new(object, &property, &subject, &graph));
        }
    }
    Ok(())
}
