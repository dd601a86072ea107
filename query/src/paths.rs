//! The best few paths between entities.
//!
//! A breadth-first pass from the goal gives each nearby node its distance. A best-first search from
//! the start then follows those distances, so it rarely has to look at all of a hub's edges. If it passed
//! any over and found nothing, the first pass is made in full, which makes the second exact.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use memlace_engine::index::{EdgeId, EntityId, Extent, Node};
use memlace_engine::time::{self, Time};
use memlace_engine::{Error, Limits, NamespaceIndex, Result};
use memlace_text::Status;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::links::{Link, LinkFilter};

/// An entity in more memories than this is a hub, and at most this many of its edges are explored.
const HUB: usize = 300;
/// The pass from the goal stops before a level whose entities are in more memories than this.
const WIDEST_LEVEL: usize = 3000;
/// The most edges that one search looks at.
const EDGE_BUDGET: usize = 1_000_000;
const DEFAULT_DEPTH: usize = 4;
const DEFAULT_PATHS: usize = 5;
const DEFAULT_NEIGHBOURS: usize = 20;

/// Which paths to find.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Connections {
    /// A name or an id.
    pub from: String,
    /// A name or an id. Without one, the best path to each entity nearby.
    pub to: Option<String>,
    /// The most hops in a path; 4 by default.
    pub max_depth: Option<usize>,
    /// The most paths; 5 by default, or 20 without `to`.
    pub limit: Option<usize>,
    /// Use the facts that were true then.
    #[serde(default, deserialize_with = "time::optional_until")]
    pub as_of: Option<Time>,
    /// Also use the facts that have ended.
    #[serde(default)]
    pub ever: bool,
    /// Use only these predicates, and those that an imported ontology puts below them.
    #[serde(default)]
    pub predicates: Vec<String>,
    /// Use only edges that are at least this sure, from 0 to 1. Being named in one sentence counts as 0.3.
    pub min_confidence: Option<f32>,
    /// The names or ids of entities that no path may pass through.
    #[serde(default)]
    pub avoid: Vec<String>,
}

/// The paths that were found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Paths {
    /// The fewest hops first.
    pub paths: Vec<Vec<Link>>,
    /// If there are none, it says whether there are some through facts that have ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Connections {
    /// The paths between two entities.
    pub fn between(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self { to: Some(to.into()), ..Self::around(from) }
    }

    /// The paths that lead out from one entity.
    pub fn around(from: impl Into<String>) -> Self {
        Self { from: from.into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy)]
struct Step {
    edge: EdgeId,
    to: Node,
    /// Low for a sure edge to a rarely mentioned entity.
    cost: u32,
}

/// Each node's distance from the goal, with the steps that lead towards it. Every node nearer than `horizon`
/// is listed.
#[derive(Default)]
struct Distances {
    known: HashMap<Node, (usize, Vec<Step>)>,
    horizon: usize,
}

impl Distances {
    fn at_least(&self, node: Node) -> usize {
        self.known.get(&node).map_or(self.horizon, |(distance, _)| *distance)
    }
}

struct Walker<'a> {
    index: &'a NamespaceIndex,
    filter: LinkFilter<'a>,
    avoided: HashSet<Node>,
    edges_seen: usize,
    /// Some edges have been passed over.
    is_pruned: bool,
}

impl Walker<'_> {
    fn mentions(&self, node: Node) -> usize {
        self.index.graph().entity(node).memories.len()
    }

    fn step(&self, edge: EdgeId, to: Node) -> Option<Step> {
        let confidence = self.filter.confidence(edge).filter(|_| !self.avoided.contains(&to))?.max(0.01);
        let cost = -confidence.ln() + 0.1 * (self.mentions(to) as f32).ln_1p();
        Some(Step { edge, to, cost: (cost * 1000.0) as u32 })
    }

    /// One step to each neighbour: a fact rather than `mentioned_with`, and then the cheapest.
    fn steps(&mut self, node: Node) -> Vec<Step> {
        let graph = self.index.graph();
        let mut steps: Vec<_> = graph.around(node).filter_map(|(edge, to)| self.step(edge, to)).collect();
        self.edges_seen += steps.len();
        steps.sort_by_key(|step| {
            (step.to, graph.edge(step.edge).is_weak(), step.cost, &graph.edge(step.edge).predicate)
        });
        steps.dedup_by_key(|step| step.to);
        steps
    }

    fn distances(&mut self, goal: Node, depth: usize, widest: usize) -> Distances {
        let mut distances = Distances { known: HashMap::from([(goal, (0, Vec::new()))]), horizon: 1 };
        let mut level = vec![goal];
        while distances.horizon <= depth
            && level.iter().map(|&node| self.mentions(node)).sum::<usize>() <= widest
        {
            let distance = distances.horizon;
            for near in std::mem::take(&mut level) {
                if near != goal && self.index.graph().is_generic(near) {
                    continue;
                }
                for step in self.steps(near) {
                    let (known, towards) = distances.known.entry(step.to).or_insert_with(|| {
                        level.push(step.to);
                        (distance, Vec::new())
                    });
                    towards.extend(self.step(step.edge, near).filter(|_| *known == distance));
                }
            }
            distances.horizon += 1;
        }
        distances
    }

    fn onward(&mut self, node: Node, distances: &Distances) -> Vec<Step> {
        if let Some((_, towards)) = distances.known.get(&node).filter(|_| self.mentions(node) > HUB) {
            return towards.clone();
        }
        let mut steps = self.steps(node);
        if steps.len() > HUB {
            steps.sort_by_key(|step| {
                (distances.at_least(step.to), step.cost, self.index.graph().entity(step.to).id)
            });
            steps.truncate(HUB);
            self.is_pruned = true;
        }
        steps
    }

    /// Paths from `start`, the fewest hops first, then the lowest cost.
    fn search(&mut self, start: Node, goal: Option<Node>, depth: usize, limit: usize) -> Vec<Vec<Step>> {
        let guided = |walker: &mut Self, widest: usize| {
            let distances = goal.map(|goal| walker.distances(goal, depth, widest)).unwrap_or_default();
            walker.edges_seen = 0;
            walker.follow(start, goal, depth, limit, &distances)
        };
        let found = guided(self, WIDEST_LEVEL);
        let may_have_missed = found.is_empty() && (self.is_pruned || self.edges_seen > EDGE_BUDGET);
        if may_have_missed { guided(self, usize::MAX) } else { found }
    }

    fn follow(
        &mut self,
        start: Node,
        goal: Option<Node>,
        depth: usize,
        limit: usize,
        distances: &Distances,
    ) -> Vec<Vec<Step>> {
        let mut partial: Vec<Vec<Step>> = vec![Vec::new()];
        // By least hops to the goal, cost, the last entity's id, and place in `partial`.
        let mut queue = BinaryHeap::from([Reverse((0, 0, None::<EntityId>, 0))]);
        let mut visits: HashMap<Node, usize> = HashMap::new();
        let mut found = Vec::new();
        while let Some(Reverse((_, cost, _, index))) = queue.pop().filter(|_| found.len() < limit) {
            let path = std::mem::take(&mut partial[index]);
            let node = path.last().map_or(start, |step| step.to);
            let visits = visits.entry(node).or_default();
            *visits += 1;
            if *visits > goal.map_or(1, |_| limit) {
                continue;
            }
            if goal.map_or(node != start, |goal| goal == node) {
                found.push(path.clone());
            }
            let is_dead_end = node != start && self.index.graph().is_generic(node);
            if goal == Some(node) || is_dead_end || path.len() == depth || self.edges_seen > EDGE_BUDGET {
                continue;
            }
            for step in self.onward(node, distances) {
                let hops = path.len() + 1 + distances.at_least(step.to);
                if hops <= depth && step.to != start && path.iter().all(|earlier| earlier.to != step.to) {
                    queue.push(Reverse((
                        hops,
                        cost + step.cost,
                        Some(self.index.graph().entity(step.to).id),
                        partial.len(),
                    )));
                    partial.push([path.as_slice(), &[step]].concat());
                }
            }
        }
        found
    }
}

/// The best paths, the fewest hops first. Edges are walked either way, and reported as stated.
pub fn find_connections(
    index: &NamespaceIndex,
    limits: &Limits,
    request: &Connections,
) -> Result<Vec<Vec<Link>>> {
    let depth = request.max_depth.unwrap_or(DEFAULT_DEPTH.min(limits.hops));
    if depth > limits.hops {
        return Err(Limits::exceeded(
            &format!("a depth of {depth} is over the limit of {} hops", limits.hops),
            "ask for fewer",
            "hops",
        ));
    }
    let start = index.find_entity(&request.from)?;
    let goal = request.to.as_ref().map(|name| index.find_entity(name)).transpose()?;
    if goal == Some(start) {
        return Err(Error::invalid(format!(
            "both names mean {}; name two entities",
            index.graph().entity(start).name
        )));
    }
    let avoided = request.avoid.iter().map(|name| index.find_entity(name)).collect::<Result<HashSet<_>>>()?;
    if let Some(end) = goal.into_iter().chain([start]).find(|end| avoided.contains(end)) {
        let name = &index.graph().entity(end).name;
        return Err(Error::invalid(format!(
            "{name} is an end of the path, and so cannot be avoided; name another"
        )));
    }
    let extent = Extent { as_of: request.as_of, ever: request.ever, mentions: true };
    let filter = LinkFilter::new(index, extent, &request.predicates, request.min_confidence)?;
    let limit = request.limit.unwrap_or(if goal.is_some() { DEFAULT_PATHS } else { DEFAULT_NEIGHBOURS });
    let mut walker = Walker { index, filter, avoided, edges_seen: 0, is_pruned: false };
    let paths = walker.search(start, goal, depth, limit);
    let described = paths.iter().map(|path| {
        let starts = [start].into_iter().chain(path.iter().map(|step| step.to));
        path.iter()
            .zip(starts)
            .filter_map(|(step, from)| walker.filter.links(step.edge, Some(from)).next_back())
            .collect()
    });
    Ok(described.collect())
}

/// Like [`find_connections`], but tells of past paths where none holds.
pub fn paths(index: &NamespaceIndex, limits: &Limits, request: &Connections) -> Result<Paths> {
    let paths = find_connections(index, limits, request)?;
    let ever = Connections { ever: true, limit: Some(1), ..request.clone() };
    let past =
        if paths.is_empty() && !request.ever { find_connections(index, limits, &ever)? } else { Vec::new() };
    let note = past.iter().flatten().find(|link| link.status == Status::Ended).map(|link| {
        let Link { from, predicate, to, .. } = link;
        let until = link.to_day.map(|day| format!(" until {day}")).unwrap_or_default();
        let disputed = if link.disputed.is_empty() { "" } else { ", which is disputed" };
        format!("No connection holds, but there is a past one, through {from} {predicate} {to}{until}{disputed}. `--ever` shows it.")
    });
    Ok(Paths { paths, note })
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};
    use proptest::prelude::*;

    use super::*;

    const PEOPLE: [&str; 7] = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"];

    fn hops(index: &NamespaceIndex, request: &Connections) -> Result<Vec<usize>> {
        Ok(find_connections(index, &Limits::default(), request)?.iter().map(Vec::len).collect())
    }

    #[test]
    fn a_path_uses_only_the_facts_that_hold_at_its_time() -> Result<()> {
        let facts = [
            (2020, ("Ada", "lives_in", "Oslo")),
            (2020, ("Bo", "lives_in", "Oslo")),
            (2022, ("Bo", "lives_in", "Rome")),
        ];
        let index = facts
            .into_iter()
            .fold(Fixture::default(), |told, (said, fact)| told.fact(year(said), fact))
            .build();
        assert!(hops(&index, &Connections::between("Ada", "Bo"))?.is_empty());
        let then = Connections { as_of: Some(year(2021)), ..Connections::between("Ada", "Bo") };
        let path = find_connections(&index, &Limits::default(), &then)?.remove(0);
        assert_eq!(
            Vec::from_iter(path.iter().map(|link| (&*link.from, &*link.to))),
            [("Ada", "Oslo"), ("Bo", "Oslo")]
        );
        assert!(hops(&index, &Connections::between("Ada", "ada")).is_err());
        assert!(hops(&index, &Connections { max_depth: Some(usize::MAX), ..then }).is_err());
        Ok(())
    }

    #[test]
    fn a_past_path_is_told_of_and_comes_with_its_period_and_evidence() -> Result<()> {
        let marriage = ("Ada", "married_to", "Bo");
        let told = Fixture::default().fact(year(2015), marriage).stating(year(2019), marriage, Status::Ended);
        let (index, request) =
            (told.fact(year(2020), ("Bo", "knows", "Cy")).build(), Connections::between("Ada", "Cy"));
        let now = paths(&index, &Limits::default(), &request)?;
        assert!(
            now.paths.is_empty()
                && now.note.is_some_and(|note| note.contains("Ada married_to Bo until 2019-01-01"))
        );
        let ever = paths(&index, &Limits::default(), &Connections { ever: true, ..request })?;
        let link = &ever.paths[0][0];
        assert_eq!(
            (link.status, link.valid_from, link.valid_to),
            (Status::Ended, Some(year(2015)), Some(year(2019)))
        );
        assert_eq!(
            Vec::from_iter(link.evidence.iter().map(|it| it.memory.as_deref())),
            [Some("m0"), Some("m1")]
        );
        Ok(())
    }

    #[test]
    fn a_path_keeps_to_its_predicates_and_confidence_and_avoids_an_entity() -> Result<()> {
        let facts = [("Ada", "knows", "Bo"), ("Bo", "knows", "Cy"), ("Ada", "sibling_of", "Cy")];
        let told = facts.into_iter().fold(Fixture::default(), |told, fact| told.fact(year(2020), fact));
        let (index, any) = (told.read_by("model", 0.5).build(), Connections::between("Ada", "Cy"));
        assert_eq!(hops(&index, &any)?, [1, 2]);
        assert_eq!(hops(&index, &Connections { predicates: vec!["Sibling of".into()], ..any.clone() })?, [1]);
        assert_eq!(hops(&index, &Connections { min_confidence: Some(0.6), ..any.clone() })?, [2]);
        assert_eq!(hops(&index, &Connections { avoid: vec!["Bo".into()], ..any.clone() })?, [1]);
        assert!(hops(&index, &Connections { avoid: vec!["Cy".into()], ..any }).is_err());
        Ok(())
    }

    #[test]
    fn a_common_noun_or_a_value_joins_no_two_people() -> Result<()> {
        let index = ["Ada:person", "Bo:person"].into_iter().fold(Fixture::default(), |told, name| {
            told.fact(year(2020), (name, "works_as", "nurse"))
                .common()
                .fact(year(2020), (name, "age", "40:value"))
        });
        assert!(hops(&index.build(), &Connections::between("Ada", "Bo"))?.is_empty());
        assert_eq!(hops(&index.build(), &Connections::around("Ada"))?, [1]);
        assert_eq!(hops(&index.build(), &Connections::around("nurse"))?, [1, 1]);
        Ok(())
    }

    #[test]
    fn the_one_path_between_two_hubs_is_found_among_all_their_neighbours() -> Result<()> {
        let mut told = Fixture::default();
        for (hub, neighbours) in [("Ada", 2 * HUB), ("Bo", WIDEST_LEVEL + 1)] {
            for number in 0..neighbours {
                told = told.fact(year(2020), (hub, "knows", &format!("{hub}{number}")));
            }
        }
        // Being unsure, this is the last of Ada's edges to be tried.
        let told = told.fact(year(2020), ("Ada", "knows", "Cy")).read_by("model", 0.5);
        let index = told.fact(year(2020), ("Cy", "knows", "Bo")).build();
        assert_eq!(hops(&index, &Connections::between("Ada", "Bo"))?, [2]);
        Ok(())
    }

    /// The lengths of all paths from the end of `path` to the second person, by exhaustive search.
    fn every_path(pairs: &[(usize, usize)], path: &[usize]) -> Vec<usize> {
        match path[path.len() - 1] {
            1 => vec![path.len() - 1],
            _ if path.len() > DEFAULT_DEPTH => Vec::new(),
            last => (0..PEOPLE.len())
                .filter(|&next| {
                    !path.contains(&next) && (pairs.contains(&(last, next)) || pairs.contains(&(next, last)))
                })
                .flat_map(|next| every_path(pairs, &[path, &[next]].concat()))
                .collect(),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn without_a_limit_every_path_is_found_the_shortest_first(
            mut pairs in prop::collection::vec((0..7_usize, 0..7_usize), 0..12),
        ) {
            pairs.extend([(0, 2), (1, 3)]);
            pairs.retain(|(a, b)| a != b);
            let told = pairs.iter().fold(Fixture::default(), |told, &(a, b)| {
                told.fact(year(2020), (PEOPLE[a], "knows", PEOPLE[b]))
            });
            let mut expected = every_path(&pairs, &[0]);
            expected.sort();
            let request = Connections { limit: Some(usize::MAX), ..Connections::between("Ada", "Bo") };
            prop_assert_eq!(hops(&told.build(), &request).ok(), Some(expected));
        }
    }
}
