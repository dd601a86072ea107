//! Decides which values are of one attribute, although its noun, and the split between subject and noun, vary
//! from one sentence to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use memlace_text::vocabulary::USER;
use memlace_text::{Value, ValueKind, common_key, plain_words};

use super::{EdgeId, NamespaceIndex, Node};
use crate::paging::PagedMap;
use crate::time::Time;

/// The nouns that say no more than the value itself does.
const VAGUE: [&str; 8] = ["amount", "count", "number", "setting", "date", "time", "value", "total"];
/// Those that say no more than a web address does.
const VAGUE_FOR_URL: [&str; 4] = ["url", "address", "link", "host"];
/// Those that say no more than "27 singers" does.
const VAGUE_FOR_COUNT: [&str; 2] = ["size", "headcount"];

/// The attribute facts by *topic*, which is subject and noun run together: the limit of "upload" and the user's
/// `upload_limit` have the same one.
pub(super) type Topics = PagedMap<String, BTreeMap<Node, BTreeSet<EdgeId>>>;

/// An attribute of one subject, as far as it has been told.
struct Attribute<'a> {
    /// The terms of all its nouns, without the vague ones.
    terms: BTreeSet<String>,
    latest: (Time, &'a Value),
    /// It shares this with the attributes of other subjects that have its topic.
    group: usize,
}

/// The terms of an attribute's noun, without the vague ones.
struct Noun {
    terms: BTreeSet<String>,
    /// The last of them.
    head: String,
}

impl Attribute<'_> {
    /// How well a value under a noun with these terms fits: they are the same, nested, or on one side absent.
    /// Two nouns that are given values at one time are two attributes. So are "budget" and a later "travel budget",
    /// which narrows it.
    fn fit(&self, noun: &Noun, (said, value): (Time, &Value)) -> Option<u8> {
        let Noun { terms, head } = noun;
        match terms {
            _ if said == self.latest.0 || !value.is_like(self.latest.1) => None,
            _ if *terms == self.terms => Some(2),
            _ if terms.is_empty() || self.terms.is_empty() => Some(0),
            _ if terms.is_subset(&self.terms) => Some(1),
            _ => (terms.is_superset(&self.terms) && !self.terms.contains(head)).then_some(1),
        }
    }
}

/// The attributes told so far. They are known by their places in `attributes`.
#[derive(Default)]
struct Told<'a> {
    attributes: Vec<Attribute<'a>>,
    by_noun: HashMap<(Node, &'a str), usize>,
    /// An attribute that began with a vague noun is under the empty term.
    by_term: BTreeMap<(Node, String), BTreeSet<usize>>,
    by_subject: HashMap<Node, Vec<usize>>,
    by_topic: HashMap<String, (Node, usize)>,
}

impl<'a> Told<'a> {
    /// Returns the group of a value. Values must come in the order in which they were said.
    fn add(&mut self, subject: Node, noun: &'a str, topic: String, latest: (Time, &'a Value)) -> usize {
        let number = self.by_noun.get(&(subject, noun)).copied().unwrap_or_else(|| {
            let also_vague: &[_] = match (latest.1.kind, &latest.1.unit) {
                (ValueKind::Url, _) => &VAGUE_FOR_URL,
                (ValueKind::Count, Some(_)) => &VAGUE_FOR_COUNT,
                _ => &[],
            };
            let is_vague = |word: &&str| VAGUE.contains(word) || also_vague.contains(word);
            let terms = noun.split('_').filter(|word| !is_vague(word)).flat_map(plain_words);
            let read = Noun { head: terms.clone().last().unwrap_or_default(), terms: terms.collect() };
            let number =
                self.fitting(subject, &read, latest).unwrap_or_else(|| self.begin(subject, &topic, latest));
            let terms = read.terms;
            // What a vague noun stands for is decided anew each time.
            self.by_noun.extend((!terms.is_empty()).then_some(((subject, noun), number)));
            let is_termless = terms.is_empty() && self.attributes[number].terms.is_empty();
            for term in terms.iter().cloned().chain(is_termless.then(String::new)) {
                self.by_term.entry((subject, term)).or_default().insert(number);
            }
            self.attributes[number].terms.extend(terms);
            number
        });
        self.by_topic.insert(topic, (subject, number));
        self.attributes[number].latest = latest;
        self.attributes[number].group
    }

    /// The subject's attribute that fits better than any other.
    fn fitting(&self, subject: Node, noun: &Noun, latest: (Time, &Value)) -> Option<usize> {
        let terms = &noun.terms;
        let under = |term: String| self.by_term.get(&(subject, term));
        let candidates: BTreeSet<_> = match terms.is_empty() {
            true => self.by_subject.get(&subject)?.iter().collect(),
            false => terms.iter().cloned().chain([String::new()]).filter_map(under).flatten().collect(),
        };
        let fits =
            candidates.into_iter().filter_map(|&it| Some((self.attributes[it].fit(noun, latest)?, it)));
        let mut fits: Vec<_> = fits.collect();
        fits.sort();
        let (fit, number) = fits.pop()?;
        fits.last().is_none_or(|(next, _)| *next < fit).then_some(number)
    }

    fn begin(&mut self, subject: Node, topic: &str, latest: (Time, &'a Value)) -> usize {
        let number = self.attributes.len();
        let twin = self.by_topic.get(topic).filter(|(other, _)| *other != subject && !topic.is_empty());
        let twin =
            twin.map(|(_, twin)| &self.attributes[*twin]).filter(|twin| twin.latest.1.is_like(latest.1));
        let group = twin.map_or(number, |twin| twin.group);
        self.attributes.push(Attribute { terms: BTreeSet::new(), latest, group });
        self.by_subject.entry(subject).or_default().push(number);
        number
    }
}

impl NamespaceIndex {
    /// The value of a fact that is an attribute. A user's own predicate keeps its own rule.
    fn attribute_value(&self, edge: EdgeId) -> Option<&Value> {
        let value = self.graph.entity(self.graph.ends(edge).1).value()?;
        (value.kind != ValueKind::Clause
            && !self.own_predicates.contains_key(&self.graph.edge(edge).predicate))
        .then_some(value)
    }

    fn topic(&self, edge: EdgeId) -> String {
        let subject = self.graph.entity(self.graph.ends(edge).0).key.as_str();
        let subject = if subject == self.names.rules.follow(USER) { "" } else { subject };
        let noun = common_key(&self.graph.edge(edge).predicate.replace('_', " "));
        let whole = format!("{}{noun}", subject.strip_suffix(&noun).unwrap_or(subject));
        let mut topic = whole.as_str();
        while let Some(rest) = VAGUE.iter().find_map(|vague| topic.strip_suffix(vague)) {
            topic = rest;
        }
        topic.to_owned()
    }

    /// Notes the topics of the attribute facts among `touched`. Returns all those that they may bear on.
    pub(super) fn attributes_near(&mut self, touched: &BTreeSet<EdgeId>) -> Vec<EdgeId> {
        let mut waiting = BTreeSet::<Node>::new();
        for &edge in touched {
            if self.attribute_value(edge).is_none() {
                continue;
            }
            let (subject, topic) = (self.graph.ends(edge).0, self.topic(edge));
            let subjects = self.topics.entry(topic.clone()).or_default();
            let edges = subjects.entry(subject).or_default();
            if self.graph.edge(edge).statements.is_empty() {
                edges.remove(&edge)
            } else {
                edges.insert(edge)
            };
            waiting.extend(subjects.keys());
            subjects.retain(|_, edges| !edges.is_empty());
            if subjects.is_empty() {
                self.topics.remove(&topic);
            }
        }
        let (mut seen, mut nouns, mut near) = (waiting.clone(), BTreeSet::new(), Vec::new());
        while let Some(subject) = waiting.pop_first() {
            for (edge, _) in
                self.graph.facts_of(subject).filter(|(edge, _)| self.attribute_value(*edge).is_some())
            {
                near.push(edge);
                if nouns.insert((subject, &self.graph.edge(edge).predicate)) {
                    let others = self.topics.get(&self.topic(edge)).into_iter().flat_map(BTreeMap::keys);
                    waiting.extend(others.filter(|other| seen.insert(**other)));
                }
            }
        }
        near
    }

    /// Sorts the attribute facts among `edges` into groups, in which a later value ends an earlier one.
    pub(super) fn attribute_groups(&self, edges: &[EdgeId]) -> Vec<Vec<EdgeId>> {
        let values = edges.iter().filter_map(|&edge| {
            let value = self.attribute_value(edge)?;
            let statements = self.graph.edge(edge).statements.iter().filter(|statement| !statement.is_void);
            Some((statements.map(|statement| statement.said).min()?, value, edge))
        });
        let mut values: Vec<_> = values.collect();
        values.sort_by_cached_key(|&(said, _, edge)| (said, self.graph.fact_key(edge)));
        let (mut told, mut groups) = (Told::default(), BTreeMap::<_, Vec<_>>::new());
        for (said, value, edge) in values {
            let (subject, noun) = (self.graph.ends(edge).0, &self.graph.edge(edge).predicate);
            groups.entry(told.add(subject, noun, self.topic(edge), (said, value))).or_default().push(edge);
        }
        groups.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Fixture, Triple, year};

    /// The values that hold, if each fact is said a year after the one before.
    fn holding(facts: &[Triple]) -> String {
        let told = (2010..).zip(facts).fold(Fixture::default(), |told, (said, &(subject, noun, value))| {
            told.fact(year(said), (subject, noun, &format!("{value}:value")))
        });
        let index = told.build();
        let graph = index.graph();
        let held = graph.facts().filter(|&edge| graph.edge(edge).holding_at(index.clock()).is_some());
        Vec::from_iter(held.map(|edge| graph.entity(graph.ends(edge).1).name.as_str())).join(", ")
    }

    #[test]
    fn a_later_value_ends_an_earlier_one_though_the_noun_varies() {
        for (first, second) in [
            (("Atlas", "budget", "$5"), ("Atlas", "budget", "frozen")),
            (("Atlas", "budget", "$5"), ("Atlas", "amount", "$6")),
            (("Ola", "insulin_dose", "6 mg"), ("Ola", "insulin", "1 g")),
            (("Ola", "insulin", "6 mg"), ("Ola", "insulin_dose", "1 g")),
            (("choir", "count", "27 singers"), ("choir", "singers", "29")),
            (("choir", "singers", "27"), ("choir", "size", "29 singers")),
            (("user", "upload_limit", "1 GB"), ("upload", "limit", "2 GB")),
            (("locker number", "number", "7"), ("user", "locker_number", "8")),
        ] {
            assert_eq!(holding(&[first, second]), second.2);
        }
    }

    #[test]
    fn other_attributes_and_other_subjects_stay_apart() {
        for (first, second) in [
            (("flat", "rent", "£950"), ("flat", "deposit", "£1,400")),
            (("Atlas", "budget", "$9M"), ("Atlas", "budget", "$9M net")),
            (("Atlas", "budget", "$9"), ("Atlas", "travel_budget", "$2")),
            (("flat", "rent", "£950"), ("flat", "date", "2 May")),
            (("flat", "rent", "£950"), ("user", "rent", "£700")),
            (("proxy", "read_timeout", "5s"), ("proxy", "write_timeout", "9s")),
            (("proxy", "log_limit", "5 MB"), ("proxy", "limit", "9s")),
        ] {
            assert_eq!(holding(&[first, second]), format!("{}, {}", first.2, second.2));
        }
    }

    #[test]
    fn a_noun_that_fits_two_attributes_ends_neither() {
        let [read, write, plain] =
            [("proxy", "read_timeout", "1s"), ("proxy", "write_timeout", "2s"), ("proxy", "timeout", "3s")];
        assert_eq!(holding(&[read, write, plain]), "1s, 2s, 3s");
        assert_eq!(holding(&[plain, read, write]), "3s, 1s, 2s");
    }

    #[test]
    fn a_value_is_one_fact_however_it_is_spelt_and_is_no_name() {
        let told = Fixture::default()
            .fact(year(2020), ("Atlas", "budget", "$55,000:value"))
            .fact(year(2021), ("Atlas", "budget", "$55k:value"))
            .fact(year(2021), ("Heron", "port", "5433:value"));
        let index = told.build();
        assert_eq!((index.graph().facts().count(), index.graph().entities().count()), (2, 2));
        assert!(index.find_entity("5433").is_err() && index.names_in("5433").is_empty());
    }
}
