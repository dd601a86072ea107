//! Decides which facts compete, and redoes the periods of those that a change touches.

use std::collections::BTreeSet;

use memlace_extract::Status;
use memlace_extract::vocabulary::Predicate;

use super::timeline::{self, Statement};
use super::{Due, EdgeId, Node, Origin, Space};

const LOCATED_IN: &str = "located_in";
/// Places within places are followed this far: venue, district, city, region, country, continent.
const DEEPEST_NESTING: usize = 6;

impl Space {
    pub(super) fn redo_periods(&mut self, touched: BTreeSet<EdgeId>) {
        // An edge that fell due may have been removed since.
        let touched: Vec<_> =
            touched.into_iter().filter(|&edge| self.graph.petgraph().edge_weight(edge).is_some()).collect();
        let mut affected: BTreeSet<_> = touched.iter().copied().collect();
        for &edge in &touched {
            affected.extend(self.competitors(edge));
            if self.graph.edge(edge).predicate == LOCATED_IN {
                let places = self.reach(self.graph.ends(edge).0, false);
                let residents = places
                    .into_iter()
                    .flat_map(|place| ["lives_in", "born_in"].map(|predicate| (place, predicate)));
                let residences: Vec<_> = residents
                    .flat_map(|(place, predicate)| self.graph.with_predicate(place, predicate))
                    .collect();
                affected.extend(
                    residences.into_iter().flat_map(|edge| self.competitors(edge).into_iter().chain([edge])),
                );
            }
        }
        // Nesting is read from the periods of `located_in`, so those come first.
        let (nesting, others): (Vec<_>, Vec<_>) =
            affected.into_iter().partition(|&edge| self.graph.edge(edge).predicate == LOCATED_IN);
        let retracted: Vec<_> = self.retractions.iter().map(|claim| self.edge_of(claim)).collect();
        for edge in nesting.into_iter().chain(others) {
            if !self.graph.edge(edge).is_weak() {
                self.unsynced.get_mut().facts.insert(self.graph.fact_key(edge));
            }
            let mut own = self.graph.edge(edge).statements.clone();
            if own.is_empty() {
                if self.graph.edge(edge).mentions.is_empty() {
                    self.graph.remove_edge(edge);
                }
                continue;
            }
            let retractions =
                self.retractions.iter().zip(&retracted).filter(|(_, retracted)| **retracted == Some(edge));
            own.extend(
                retractions.map(|(claim, _)| Statement::by_user(Origin::Retraction, claim, Status::Ended)),
            );
            let is_timeless = Predicate::named(&self.graph.edge(edge).predicate)
                .is_some_and(|predicate| predicate.timeless);
            let periods = timeline::periods(&own, &self.rival_statements(edge), is_timeless);
            let upcoming =
                periods.iter().flat_map(|period| period.boundaries()).filter(|time| *time > self.clock);
            self.due.extend(upcoming.map(|time| (time, Due::Boundary(edge))));
            self.graph.edge_mut(edge).periods = periods;
        }
    }

    /// The edges that may end this one, which are also those that it may end.
    fn competitors(&self, edge: EdgeId) -> Vec<EdgeId> {
        let Some(predicate) = Predicate::named(&self.graph.edge(edge).predicate) else { return Vec::new() };
        let (subject, object) = self.graph.ends(edge);
        let at =
            |node: Node| self.graph.with_predicate(node, predicate.name).filter(move |&other| other != edge);
        match predicate.name {
            "likes" => self.graph.find_edge(subject, "dislikes", object).into_iter().collect(),
            "dislikes" => self.graph.find_edge(subject, "likes", object).into_iter().collect(),
            "leads" => at(object).filter(|&other| self.graph.ends(other).1 == object).collect(),
            _ if predicate.single && predicate.symmetric => at(subject).chain(at(object)).collect(),
            name if predicate.single || name == "member_of" => {
                at(subject).filter(|&other| self.graph.ends(other).0 == subject).collect()
            }
            _ => Vec::new(),
        }
    }

    fn rival_statements(&self, edge: EdgeId) -> Vec<&Statement> {
        let own = self.graph.edge(edge);
        let needs_saying = ["leads", "member_of"].contains(&own.predicate.as_str());
        let last_start = |before| {
            own.statements
                .iter()
                .filter(|statement| statement.start().is_some_and(|start| start <= before))
                .max_by_key(|statement| (statement.start(), statement.also))
        };
        let mut rivals = Vec::new();
        for other in self.competitors(edge).into_iter().filter(|&other| !self.is_nested(edge, other)) {
            let theirs = &self.graph.edge(other).statements;
            let first_start = theirs.iter().filter_map(Statement::start).min();
            rivals.extend(theirs.iter().filter(|rival| match own.predicate.as_str() {
                _ if needs_saying => rival.replaces,
                // A second job, once declared with "also", survives the first being mentioned again.
                "works_for" => {
                    let declared = rival.start().and_then(last_start).filter(|statement| statement.also);
                    !rival.also && declared.is_none_or(|declared| declared.start() < first_start)
                }
                _ => true,
            }));
        }
        rivals
    }

    /// Whether one edge's object lies within the other's: Lisbon in Portugal, or May 1990 in 1990.
    fn is_nested(&self, a: EdgeId, b: EdgeId) -> bool {
        let (a, b) = (self.graph.ends(a).1, self.graph.ends(b).1);
        let (first, second) = (self.graph.entity(a), self.graph.entity(b));
        match first.is_date() && second.is_date() {
            true => first.name.starts_with(&second.name) || second.name.starts_with(&first.name),
            false => a != b && (self.encloses(a, b) || self.encloses(b, a)),
        }
    }

    fn encloses(&self, outer: Node, inner: Node) -> bool {
        self.graph.entity(inner).kind == memlace_extract::vocabulary::PLACE
            && self.reach(inner, true).contains(&outer)
    }

    /// A place and those around it by facts that hold, or a place and all that were ever said to be in it.
    fn reach(&self, place: Node, outwards: bool) -> BTreeSet<Node> {
        let mut found = BTreeSet::from([place]);
        let mut frontier = vec![place];
        for _ in 0..DEEPEST_NESTING {
            let edges = frontier
                .iter()
                .flat_map(|&node| self.graph.with_predicate(node, LOCATED_IN).map(move |edge| (node, edge)));
            let steps = edges.filter_map(|(node, edge)| match self.graph.ends(edge) {
                (inner, outer) if outwards && inner == node => {
                    self.graph.edge(edge).holding_at(self.clock).map(|_| outer)
                }
                (inner, outer) if !outwards && outer == node => Some(inner),
                _ => None,
            });
            frontier = steps.filter(|node| found.insert(*node)).collect();
        }
        found
    }
}
