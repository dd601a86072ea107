//! Reads a question as a path through the graph, and runs it as SPARQL: "Where does Ravi's manager live?" is
//! `ml:reportsTo/schema:homeLocation`.

mod grammar;
mod planning;
mod query;
mod reading;
#[cfg(test)]
mod tests;
mod walk;
mod wordings;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use memlace_engine::index::{EdgeId, EntityId, Origin, PassageId, Period, Slot};
use memlace_engine::{NamespaceIndex, Result, Store, time};

use self::planning::Planner;
pub(crate) use self::reading::Wish;
use self::reading::{Reading, readings};
pub(crate) use self::walk::Trail;
use self::walk::{Step, Walker};
use crate::filter::Filter;
use crate::outdated::overlap;
use crate::{Search, Sparql, Viewpoint, sparql};

/// Each hop before the last gives its memories this share of the next one's path factor.
const EARLIER_HOP: f32 = 0.8;
/// How many of the memories that state one fact count as its evidence.
const LATEST_SOURCES: usize = 2;

/// A question's path, with what oxigraph found at its end.
#[derive(Debug)]
pub(crate) struct PropertyPath {
    pub query: String,
    pub wish: Wish,
    start: EntityId,
    steps: Vec<Step>,
    viewpoint: Viewpoint,
    answers: HashSet<String>,
}

/// Whether a question asks only for facts of the vocabulary, whether or not the graph has them.
pub(crate) fn asks_for_facts(index: &NamespaceIndex, question: &str, now: time::Time) -> bool {
    readings(index, question, now).iter().any(|reading| reading.unknown.is_empty())
}

impl PropertyPath {
    /// `None` unless every word of the search's query is part of a path that the graph has.
    pub fn of(store: &Store, namespace: &str, search: &Search) -> Result<Option<Self>> {
        let viewpoint = Viewpoint::new(search.as_of.unwrap_or_else(time::now), search.project.as_deref());
        let plan = |readings: &[Reading]| {
            store.with_index(namespace, |index| Ok(Self::planned(index, readings, viewpoint, search)))
        };
        let mut readings =
            store.with_index(namespace, |index| Ok(readings(index, &search.query, viewpoint.now)))?;
        let mut path = if readings.is_empty() { None } else { plan(&readings)? };
        // A word with a capital is a name that the graph lacks.
        readings.retain(|it| {
            !it.unknown.is_empty() && it.unknown.iter().all(|(_, word)| word.starts_with(char::is_lowercase))
        });
        if path.is_none() && !readings.is_empty() {
            let unknown = readings.iter().flat_map(|it| &it.unknown).map(|(_, word)| word.clone()).collect();
            let mut closest = wordings::closest(store, unknown)?.into_iter();
            for Reading { phrases, unknown, .. } in &mut readings {
                unknown.iter().for_each(|(at, _)| phrases[*at].example = closest.next().flatten());
            }
            path = plan(&readings)?;
        }
        // A store that cannot be written has no oxigraph, and is still searched.
        let rows =
            path.as_ref().and_then(|path| sparql(store, namespace, &Sparql::from(&path.query)).ok()?.rows());
        let answers = rows.into_iter().flatten().filter_map(|mut row| row.remove("answer")).collect();
        Ok(path.map(|path| Self { answers, ..path }).filter(|path| !path.answers.is_empty()))
    }

    fn planned(
        index: &NamespaceIndex,
        readings: &[Reading],
        viewpoint: Viewpoint,
        search: &Search,
    ) -> Option<Self> {
        readings.iter().find_map(|reading| {
            let steps = Planner { walker: Walker { index, viewpoint }, reading }.plan()?;
            let start = &index.graph().entity(index.graph().node(reading.start)?).name;
            let query = query::written(start, &steps, search.as_of);
            Some(Self {
                query,
                wish: reading.wish,
                start: reading.start,
                steps,
                viewpoint,
                answers: HashSet::new(),
            })
        })
    }

    /// The facts that lead to each answer, provided that the filter allows a source of each.
    pub fn trails<'a>(&self, index: &'a NamespaceIndex, filter: &Filter) -> Vec<Trail<'a>> {
        let mut trails = self.walk(index);
        let is_allowed = |(_, period): &(EdgeId, &Period)| {
            period
                .stating()
                .iter()
                .any(|origin| origin.slot().map_or(filter.allows_assertions(), |slot| filter.allows(slot)))
        };
        trails.retain(|Trail { facts, end }| {
            // RDF has a value's number, and not its words.
            let end = index.graph().entity(*end);
            (end.is_literal() || self.answers.contains(&end.name)) && facts.iter().all(is_allowed)
        });
        trails
    }

    fn walk<'a>(&self, index: &'a NamespaceIndex) -> Vec<Trail<'a>> {
        let walker = Walker { index, viewpoint: self.viewpoint };
        self.steps.iter().fold(walker.start(self.start), |trails, step| walker.advance(&trails, step))
    }

    /// Whether its ends are all that there can be, so that any other entity is not one.
    pub fn has_one_end(&self) -> bool {
        let is_single = |step: &Step| {
            memlace_text::vocabulary::Predicate::named(&step.predicate).is_some_and(|it| it.single)
        };
        self.steps.iter().all(|step| !step.is_inverse && is_single(step))
    }

    /// The path factor of the passages that state its facts.
    pub fn passages(&self, index: &NamespaceIndex, filter: &Filter) -> HashMap<PassageId, f32> {
        let mut factors = HashMap::new();
        for trail in self.trails(index, filter) {
            for (hops_left, &fact) in (0..).zip(trail.facts.iter().rev()) {
                for (slot, sentence) in evidence(index, filter, fact) {
                    let entry = index.entry(slot);
                    let passage =
                        entry.passages.clone().find(|&it| overlap(&[entry.bytes_of(it)], &sentence));
                    let factor = factors.entry(passage.unwrap_or(entry.passages.start)).or_insert(0.0);
                    *factor = EARLIER_HOP.powi(hops_left).max(*factor);
                }
            }
        }
        factors
    }
}

/// The latest sentences that state a fact, each with its memory.
pub(crate) fn evidence(
    index: &NamespaceIndex,
    filter: &Filter,
    (edge, period): (EdgeId, &Period),
) -> Vec<(Slot, Range<usize>)> {
    let sources = period.stating().iter().rev().copied().filter_map(Origin::slot);
    let sources = sources.filter(|&slot| filter.allows(slot) && !index.entry(slot).memory.is_assistants());
    sources
        .filter_map(|slot| Some((slot, index.sentences_stating(slot, edge).pop()?)))
        .take(LATEST_SOURCES)
        .collect()
}
