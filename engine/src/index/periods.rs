//! Decides which facts compete, and redoes the periods of those that a change touches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::NaiveDate;
use memlace_text::vocabulary::Predicate;

use super::graph::ByProject;
use super::ordering::{Rival, Starts, in_order};
use super::timeline::{self, Period, Statement};
use super::{Due, EdgeId, NamespaceIndex, Node, Origin, ProjectId};
use super::{disputes, projects};
use crate::time::Time;

const LOCATED_IN: &str = "located_in";
const MAY_BE_UNNAMED: [&str; 3] = ["works_for", "lives_in", "born_in"];
/// "Also" adds one of these to the others.
const JOBS: [&str; 2] = ["works_for", "works_as"];
/// Places within places are followed this far: venue, district, city, region, country, continent.
const DEEPEST_NESTING: usize = 6;

/// A set of facts of which a newer one ends an older one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Contest<'a> {
    /// A subject's values for one predicate, such as a person's homes.
    Values(Node, &'static str),
    /// A subject's values for one of the user's own predicates.
    Own(Node, &'a str),
    /// The values of an attribute, by the number of their group.
    Attribute(usize),
    /// Whoever leads or owns this.
    Holders(Node, &'static str),
    /// Whether a subject likes or dislikes an object.
    Taste(Node, Node),
}

impl NamespaceIndex {
    pub(super) fn redo_periods(&mut self, mut touched: BTreeSet<EdgeId>) {
        // An edge that fell due may have been removed since.
        touched.retain(|&edge| self.graph.has_edge(edge));
        touched.iter().for_each(|&edge| self.graph.note_common_object(edge));
        let (mut affected, mut contests) = (touched.clone(), BTreeSet::new());
        affected.extend(self.attributes_near(&touched));
        let facts = touched.iter().filter(|&&edge| !self.graph.edge(edge).is_weak());
        self.unsynced.get_mut().facts.extend(facts.map(|&edge| self.graph.fact_key(edge)));
        for &edge in &touched {
            contests.extend(self.contests(edge));
            if self.graph.edge(edge).predicate == LOCATED_IN {
                let places = self.reach(self.graph.ends(edge).0, false);
                let residents = places
                    .into_iter()
                    .flat_map(|place| ["lives_in", "born_in"].map(|predicate| (place, predicate)));
                let residences =
                    residents.flat_map(|(place, predicate)| self.graph.with_predicate(place, predicate));
                contests.extend(residences.flat_map(|edge| self.contests(edge)));
            }
        }
        affected.extend(contests.into_iter().flat_map(|contest| self.contestants(contest)));
        let (stated, unstated): (Vec<_>, Vec<_>) =
            affected.into_iter().partition(|&edge| !self.graph.edge(edge).statements.is_empty());
        for edge in unstated {
            if self.graph.edge(edge).mentions.is_empty() {
                self.graph.remove_edge(edge);
            }
        }
        // Nesting is read from the periods of `located_in`, so those come first.
        let (nesting, others): (Vec<_>, Vec<_>) =
            stated.into_iter().partition(|&edge| self.graph.edge(edge).predicate == LOCATED_IN);
        for edges in [nesting, others].into_iter().filter(|edges| !edges.is_empty()) {
            let retractions = self.apply_retractions(&edges);
            let groups = self.attribute_groups(&edges);
            let numbered = groups.iter().enumerate();
            let group_of: HashMap<_, _> =
                numbered.flat_map(|(number, group)| group.iter().map(move |edge| (edge, number))).collect();
            // An unnamed employer or home may well be the named one, so each kind has its own contest.
            let contests = |edge: EdgeId| {
                let fact = self.graph.edge(edge);
                let is_unnamed =
                    MAY_BE_UNNAMED.contains(&fact.predicate.as_str()).then_some(fact.has_common_object);
                let attribute = group_of.get(&edge).map(|&number| vec![Contest::Attribute(number)]);
                attribute
                    .unwrap_or_else(|| self.contests(edge))
                    .into_iter()
                    .map(move |contest| (contest, is_unnamed))
            };
            let all: BTreeSet<_> = edges.iter().flat_map(|&edge| contests(edge)).collect();
            let starts: BTreeMap<_, _> =
                all.into_iter().map(|key| (key, self.starts(key, &groups))).collect();
            let redone = edges.iter().map(|&edge| {
                let starts: Vec<_> = contests(edge).map(|key| &starts[&key]).collect();
                (edge, self.periods_of(edge, retractions.get(&edge).map_or(&[], Vec::as_slice), &starts))
            });
            let changed: Vec<_> = redone
                .filter(|(edge, (periods, by_project))| {
                    let fact = self.graph.edge(*edge);
                    touched.contains(edge) || (periods, by_project) != (&fact.periods, &fact.by_project)
                })
                .collect();
            for (edge, (periods, by_project)) in changed {
                self.unsynced.get_mut().facts.insert(self.graph.fact_key(edge));
                let upcoming = periods.iter().flat_map(Period::boundaries).filter(|time| *time > self.clock);
                self.due.extend(upcoming.map(|time| (time, Due::Boundary(edge))));
                let fact = self.graph.edge_mut(edge);
                (fact.periods, fact.by_project) = (periods, by_project);
            }
        }
    }

    /// The contests of a fact, apart from that of an attribute.
    fn contests(&self, edge: EdgeId) -> Vec<Contest<'_>> {
        let ((subject, object), name) = (self.graph.ends(edge), &self.graph.edge(edge).predicate);
        let Some(predicate) = Predicate::named(name) else {
            let is_single = self.own_predicates.get(name) == Some(&true);
            return is_single.then_some(Contest::Own(subject, name)).into_iter().collect();
        };
        let values = |node| Contest::Values(node, predicate.name);
        match predicate.name {
            _ if self.graph.entity(object).value().is_some() => Vec::new(),
            "likes" | "dislikes" => vec![Contest::Taste(subject, object)],
            "leads" | "owns" => vec![Contest::Holders(object, predicate.name)],
            _ if predicate.single && predicate.symmetric => vec![values(subject), values(object)],
            name if predicate.single || name == "member_of" => vec![values(subject)],
            _ => Vec::new(),
        }
    }

    fn contestants(&self, contest: Contest) -> Vec<EdgeId> {
        let graph = &self.graph;
        match contest {
            Contest::Values(node, predicate) => (graph.with_predicate(node, predicate))
                .filter(|&edge| graph.ends(edge).0 == node || graph.edge(edge).is_symmetric())
                .collect(),
            Contest::Own(node, predicate) => (graph.facts_of(node).map(|(edge, _)| edge))
                .filter(|&edge| graph.ends(edge).0 == node && graph.edge(edge).predicate == predicate)
                .collect(),
            Contest::Attribute(_) => Vec::new(),
            Contest::Holders(node, predicate) => {
                graph.with_predicate(node, predicate).filter(|&edge| graph.ends(edge).1 == node).collect()
            }
            Contest::Taste(subject, object) => ["likes", "dislikes"]
                .iter()
                .filter_map(|taste| graph.find_edge(subject, taste, object))
                .collect(),
        }
    }

    fn starts(&self, (contest, is_unnamed): (Contest, Option<bool>), groups: &[Vec<EdgeId>]) -> Starts<'_> {
        let edges = match contest {
            Contest::Attribute(number) => groups[number].clone(),
            _ => self.contestants(contest),
        };
        let facts = (edges.into_iter().map(|edge| (edge, self.graph.edge(edge))))
            .filter(|(_, fact)| is_unnamed.is_none_or(|is_unnamed| is_unnamed == fact.has_common_object));
        Starts::new(facts.map(|(edge, fact)| (edge, &fact.statements[..])), |statement| match contest {
            Contest::Holders(..) | Contest::Values(_, "member_of") => statement.replaces,
            Contest::Values(_, predicate) if JOBS.contains(&predicate) => !statement.also,
            _ => true,
        })
    }

    fn periods_of<'a>(
        &'a self,
        edge: EdgeId,
        retractions: &'a [Statement],
        starts: &[&Starts<'a>],
    ) -> (Vec<Period>, Option<Box<ByProject>>) {
        let own = self.graph.edge(edge).statements.iter().chain(retractions).filter(|it| !it.is_void);
        projects::periods(own.collect(), starts, &|own, counts| self.timeline(edge, own, starts, counts))
    }

    /// The periods that a fact has by these statements, and by the rivals of the projects that `counts` accepts.
    fn timeline<'a>(
        &'a self,
        edge: EdgeId,
        own: Vec<&'a Statement>,
        starts: &[&Starts<'a>],
        counts: &dyn Fn(ProjectId) -> bool,
    ) -> Vec<Period> {
        let fact = self.graph.edge(edge);
        // Once a user has spoken of a fact, an assistant has no say in when it held.
        let is_users =
            own.iter().any(|it| !it.voice.is_assistants && !it.is_rival && it.origin != Origin::Retraction);
        let (echoes, own): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|it| is_users && it.voice.is_assistants);
        let holds = own
            .iter()
            .filter(|_| JOBS.contains(&fact.predicate.as_str()))
            .filter_map(|statement| statement.hold());
        let mut jobs: Vec<_> = holds.map(|hold| (hold.time, hold.statement.also)).collect();
        jobs.sort();
        let ends = |rival: Rival, start: Time| {
            // A second job, once declared with "also", survives the first being mentioned again.
            let last = jobs[..jobs.partition_point(|(time, _)| *time <= start)].last();
            let is_second_job = last.is_some_and(|&(declared, also)| also && declared >= rival.first_start);
            let is_heard = rival.voice.project.is_none_or(counts) && !(is_users && rival.voice.is_assistants);
            rival.edge != edge && is_heard && !is_second_job && !self.is_nested(edge, rival.edge)
        };
        let is_timeless = Predicate::named(&fact.predicate).is_some_and(|predicate| predicate.timeless);
        let mut periods = timeline::periods(&in_order(&own, starts, &ends), is_timeless);
        let rivals = |first, last| starts.iter().flat_map(|it| it.within(first, last, &ends)).collect();
        disputes::mark(&mut periods, (edge, &own), &rivals, is_timeless);
        // What repeats a fact goes out of date with it.
        for echo in echoes.into_iter().filter(|it| it.only_holds()) {
            let mut held = periods.iter_mut().filter(|period| !period.is_denial);
            let first = held.next();
            let latest = held.rfind(|period| period.from <= Some(echo.said));
            latest.or(first).into_iter().for_each(|period| period.supports.push(echo.origin));
        }
        // No one has been born, and nothing founded, before the date of it.
        let object =
            Some(self.graph.entity(self.graph.ends(edge).1)).filter(|it| is_timeless && it.is_date());
        let day = object.and_then(|date| first_day(&date.name));
        if let Some(start) = own.iter().filter_map(|statement| Some(statement.timezone.midnight(day?))).min()
        {
            periods.iter_mut().for_each(|period| period.not_before(start));
        }
        periods
    }

    /// Whether one edge's object lies within the other's: Lisbon in Portugal, May 1990 in 1990, or
    /// "$5M net" in "$5M".
    fn is_nested(&self, a: EdgeId, b: EdgeId) -> bool {
        let (a, b) = (self.graph.ends(a).1, self.graph.ends(b).1);
        let (first, second) = (self.graph.entity(a), self.graph.entity(b));
        if first.value().is_some() && second.value().is_some() {
            let begins =
                |whole: &str, part: &str| whole.strip_prefix(part).is_some_and(|rest| rest.starts_with(' '));
            return begins(&first.name, &second.name) || begins(&second.name, &first.name);
        }
        match first.is_date() && second.is_date() {
            true => first.name.starts_with(&second.name) || second.name.starts_with(&first.name),
            false => a != b && (self.encloses(a, b) || self.encloses(b, a)),
        }
    }

    fn encloses(&self, outer: Node, inner: Node) -> bool {
        self.graph.entity(inner).kind == memlace_text::vocabulary::PLACE
            && self.graph.with_predicate(inner, LOCATED_IN).next().is_some()
            && self.reach(inner, true).contains(&outer)
    }

    /// With `outwards`, a place and the places that contain it now. Otherwise, a place and all that were ever
    /// said to lie within it.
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

/// The day on which an ISO 8601 day, week, month, year or range starts.
fn first_day(iso: &str) -> Option<NaiveDate> {
    let start = iso.split('/').next()?;
    let forms = [("", "%F"), ("-01", "%F"), ("-01-01", "%F"), ("-1", "%G-W%V-%u")];
    forms.iter().find_map(|(rest, form)| NaiveDate::parse_from_str(&format!("{start}{rest}"), form).ok())
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Fixture, Triple, claim, year};
    use super::*;

    /// When the first fact ends, if each of the others is said a year after the one before.
    fn end_of_first(facts: &[Triple]) -> Option<Time> {
        let told =
            (2020..).zip(facts).fold(Fixture::default(), |told, (said, fact)| told.fact(year(said), *fact));
        let index = told.build();
        let edge = index.edge_of(&claim(year(2020), facts[0])).expect("a stated fact");
        index.graph().edge(edge).periods[0].to
    }

    #[test]
    fn a_newer_value_ends_an_older_one_only_where_there_can_be_just_one() {
        assert_eq!(
            end_of_first(&[("Ola", "lives_in", "Oslo"), ("Ola", "lives_in", "Bergen")]),
            Some(year(2021))
        );
        assert_eq!(end_of_first(&[("Ola", "lives_in", "Oslo"), ("Kari", "lives_in", "Bergen")]), None);
        assert_eq!(end_of_first(&[("Ola", "knows", "Kari"), ("Ola", "knows", "Per")]), None);
    }

    #[test]
    fn a_marriage_ends_when_either_partner_marries_again() {
        for again in [("Ola", "married_to", "Liv"), ("Per", "married_to", "Kari")] {
            assert_eq!(end_of_first(&[("Ola", "married_to", "Kari"), again]), Some(year(2021)));
        }
    }

    #[test]
    fn an_unnamed_employer_and_a_named_one_are_no_rivals() {
        let bank = ("Ola", "works_for", "bank:thing");
        let told =
            Fixture::default().fact(year(2020), bank).common().fact(year(2021), ("Ola", "works_for", "Acme"));
        let index = told.fact(year(2022), ("Ola", "works_for", "school:thing")).common().build();
        let ends = index.graph().facts().map(|edge| index.graph().edge(edge).periods[0].to);
        assert_eq!(Vec::from_iter(ends), [Some(year(2022)), None, None]);
    }

    #[test]
    fn a_founding_does_not_hold_before_its_date() {
        for date in ["2022", "2022-03", "2022-03-05", "2022-W10", "2022-04/2022-06"] {
            let index = Fixture::default().fact(year(2024), ("Acme", "founded_on", date)).build();
            let fact = index.graph().edge(index.graph().facts().next().expect("a fact"));
            assert_eq!([2021, 2023].map(|when| fact.holding_at(year(when)).is_some()), [false, true]);
        }
    }

    #[test]
    fn disliking_ends_liking() {
        assert_eq!(
            end_of_first(&[("Ola", "likes", "tea:thing"), ("Ola", "dislikes", "tea:thing")]),
            Some(year(2021))
        );
    }

    #[test]
    fn a_country_does_not_end_a_city_within_it() {
        let homes = [("Ola", "lives_in", "Lisbon"), ("Ola", "lives_in", "Portugal")];
        assert_eq!(end_of_first(&homes), Some(year(2021)));
        assert_eq!(end_of_first(&[homes[0], homes[1], ("Lisbon:place", "located_in", "Portugal")]), None);
    }
}
