//! What the graph should not hold at once: facts that clash, and two entities for one thing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Dated, Node, Origin};
use memlace_query::reliability::is_reliable;
use memlace_query::wording::is_attribute;
use memlace_text::name_words;
use memlace_text::vocabulary::{PERSON, Predicate};

use super::nicknames::FirstName;

/// This many of the most mentioned entities are compared with each other.
const COMPARED: usize = 1500;
/// Names shorter than this that differ by one letter are different names, not misspellings.
const SHORTEST_MISSPELT: usize = 7;
/// Words that are often left out of a name.
const OPTIONAL: [&str; 12] = [
    "project",
    "team",
    "group",
    "labs",
    "systems",
    "company",
    "service",
    "app",
    "platform",
    "program",
    "initiative",
    "holdings",
];

/// Pairs of periods that cannot both be true, and of which neither is the later news. The latest
/// come first.
pub(super) fn clashes(index: &NamespaceIndex) -> Vec<[Dated<'_>; 2]> {
    let graph = index.graph();
    let mut rivals: BTreeMap<_, Vec<Dated>> = BTreeMap::new();
    for edge in graph.facts() {
        let ((subject, object), predicate) = (graph.ends(edge), &graph.edge(edge).predicate);
        let is_single = is_attribute(index, edge)
            || Predicate::named(predicate).is_some_and(|predicate| predicate.single);
        let key = (graph.entity(subject).id, predicate, (!is_single).then(|| graph.entity(object).id));
        let periods = graph.edge(edge).periods.iter().filter(|period| is_reliable(index, period));
        rivals.entry(key).or_default().extend(periods.map(|period| (edge, period)));
    }
    let mut found = Vec::new();
    for ((_, predicate, _), mut sides) in rivals {
        let entries = |side: &Dated| {
            side.1
                .supports
                .iter()
                .copied()
                .filter_map(Origin::slot)
                .map(|slot| index.entry(slot))
                .collect::<Vec<_>>()
        };
        let last_said = |&(edge, period): &Dated| {
            period.supports.iter().filter_map(|origin| Some(index.last_stated(origin.slot()?, edge))).max()
        };
        sides.sort_by_cached_key(|side| {
            let began = side.1.from.filter(|_| is_attribute(index, side.0));
            (began, last_said(side), graph.entity(graph.ends(side.0).1).id, side.1.is_denial)
        });
        let &[.., earlier, later] = sides.as_slice() else { continue };
        let is_explained = [earlier, later].iter().any(|side| {
            let mut relations = entries(side).into_iter().flat_map(|entry| &entry.analysis().relations);
            last_said(side).is_none()
                || !side.1.endings.is_empty()
                || relations.any(|said| {
                    said.predicate == *predicate && (said.also || said.replaces || said.since.is_some())
                })
        });
        let is_opposed = match earlier.0 == later.0 {
            true => earlier.1.is_denial != later.1.is_denial,
            false => !earlier.1.is_denial && !later.1.is_denial,
        };
        let is_timeless = Predicate::named(predicate).is_some_and(|predicate| predicate.timeless);
        let is_open = match is_attribute(index, later.0) {
            true => is_disputed(index, earlier, later),
            false => is_timeless || last_said(&earlier) == last_said(&later),
        };
        if is_opposed && !is_explained && is_open {
            found.push((last_said(&later), [earlier, later]));
        }
    }
    found.sort_by_key(|(said, _)| Reverse(*said));
    found.into_iter().map(|(_, sides)| sides).collect()
}

/// Whether two values hold at once without one sentence listing both, or the later is an old one that came back
/// and has not been said again.
fn is_disputed(index: &NamespaceIndex, earlier: Dated, later: Dated) -> bool {
    let is_listed = later.1.supports.iter().filter_map(|origin| origin.slot()).any(|slot| {
        let sentences = index.sentences_stating(slot, later.0);
        index.sentences_stating(slot, earlier.0).iter().any(|sentence| sentences.contains(sentence))
    });
    let is_return = later.1.supports.len() == 1 && index.graph().edge(later.0).periods.len() > 1;
    let is_simultaneous = earlier.1.from == later.1.from && earlier.1.to == later.1.to;
    later.1.to.is_none() && !is_listed && (is_return || is_simultaneous)
}

/// Pairs of entities that are likely one: the less mentioned or the one with no surname, then the one that should stay.
pub(super) fn likely_duplicates(index: &NamespaceIndex) -> Vec<[Node; 2]> {
    let graph = index.graph();
    let mut entities: Vec<_> = graph.entities().collect();
    entities.sort_by_key(|(_, entity)| (Reverse(entity.memories.len()), entity.id));
    entities.truncate(COMPARED);
    let names: Vec<_> = entities.iter().map(|(_, entity)| name_words(&entity.name)).collect();
    let spellings: Vec<_> = names.iter().map(|words| Spelling::of(words)).collect();
    let first_names: Vec<_> = (entities.iter().zip(&names))
        .map(|((_, entity), words)| {
            words.first().filter(|_| entity.kind == PERSON).map(|name| FirstName::of(name))
        })
        .collect();
    let share_first_name = |a: usize, b: usize| {
        first_names[a].as_ref().zip(first_names[b].as_ref()).is_some_and(|(a, b)| a.is_like(b))
    };
    let mut found = Vec::new();
    for (at, &(lesser, entity)) in entities.iter().enumerate() {
        // What is said to be related to a thing is not that thing.
        let is_unrelated = |other: &usize| {
            let other = entities[*other].0;
            !graph.facts_of(lesser).any(|(_, far)| far == other) && !index.are_distinct(lesser, other)
        };
        if entity.kind == PERSON && names[at].len() == 1 {
            let bearers = (0..entities.len()).filter(|&other| {
                let is_surname = first_names[other].is_some() && names[other].last() == names[at].last();
                names[other].len() > 1 && (is_surname || share_first_name(at, other))
            });
            if let [bearer] = Vec::from_iter(bearers.filter(is_unrelated))[..] {
                found.push([lesser, entities[bearer].0]);
                continue;
            }
        }
        let is_duplicate = |&other: &usize| match (entity.kind == PERSON, entities[other].1.kind == PERSON) {
            (true, true) => {
                let surnames = [at, other].map(|it| names[it].last().filter(|_| names[it].len() > 1));
                spellings[at].is_near(&spellings[other])
                    || is_shortened(&names[at], &names[other])
                    || (surnames[0] == surnames[1] && share_first_name(at, other))
            }
            (false, false) => {
                spellings[at].is_near(&spellings[other]) || spellings[at].core == spellings[other].core
            }
            _ => false,
        };
        found
            .extend((0..at).filter(is_duplicate).find(is_unrelated).map(|other| [lesser, entities[other].0]));
    }
    found
}

struct Spelling {
    whole: String,
    /// Without its optional words.
    core: String,
}

impl Spelling {
    fn of(words: &[String]) -> Self {
        let core: String = words.iter().map(String::as_str).filter(|word| !OPTIONAL.contains(word)).collect();
        Self { core: if core.is_empty() { words.concat() } else { core }, whole: words.concat() }
    }

    /// Whether the two are one typing error apart. "Pier 7" and "Pier 8" are not, nor are "Cluster A" and "Cluster B".
    fn is_near(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.whole, &other.whole);
        ours.len().min(theirs.len()) >= SHORTEST_MISSPELT
            && ours.len().abs_diff(theirs.len()) <= 1
            && ours.chars().next() == theirs.chars().next()
            && (ours.len() != theirs.len() || ours.chars().last() == theirs.chars().last())
            && ours.matches(char::is_numeric).eq(theirs.matches(char::is_numeric))
            && ours.is_ascii()
            && strsim::osa_distance(ours, theirs) == 1
    }
}

/// "M. Holt" or "Chris Holt" beside "Christine Holt", and "Maren K. Holt" beside "Maren Holt".
fn is_shortened(ours: &[String], theirs: &[String]) -> bool {
    let ([first, .., last], [other_first, .., other_last]) = (ours, theirs) else { return false };
    last == other_last && (first.starts_with(other_first.as_str()) || other_first.starts_with(first.as_str()))
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn values_clash_if_said_at_once_or_if_an_old_one_comes_back() {
        let count = |said: &[(i32, &str)]| {
            let tell = |told: Fixture, &(at, amount): &(i32, &str)| {
                told.fact(year(at), ("Atlas:project", "budget", &format!("{amount}:value")))
            };
            clashes(&said.iter().fold(Fixture::default(), tell).build()).len()
        };
        assert_eq!(count(&[(2020, "$40"), (2021, "$55")]), 0);
        assert_eq!(count(&[(2020, "$40"), (2020, "$55")]), 1);
        assert_eq!(count(&[(2020, "$40"), (2020, "$55"), (2021, "$60")]), 0);
        assert_eq!(count(&[(2020, "$40"), (2021, "$55"), (2022, "$40")]), 1);
        assert_eq!(count(&[(2020, "$40"), (2021, "$55"), (2022, "$40"), (2023, "$40")]), 0);
    }

    #[test]
    fn a_typing_error_is_near_but_another_number_or_letter_is_not() {
        let is_near = |a, b| Spelling::of(&name_words(a)).is_near(&Spelling::of(&name_words(b)));
        assert!(is_near("Quillon Systems", "Quilon Systems") && is_near("Fernwick", "Frenwick"));
        assert!(!is_near("Terminal 7b", "Terminal 8b") && !is_near("Cluster A", "Cluster B"));
    }

    #[test]
    fn a_nickname_is_proposed_for_the_only_full_name_that_it_fits() {
        let proposed = |people: &[&str]| {
            let name =
                |told: Fixture, name: &&str| told.naming(year(2020), name, &[&format!("{name}:person")]);
            let index = people.iter().fold(Fixture::default(), name).build();
            let names =
                |pair: [Node; 2]| pair.map(|node| index.graph().entity(node).name.as_str()).join(" is ");
            let mut pairs = Vec::from_iter(likely_duplicates(&index).into_iter().map(names));
            pairs.sort();
            pairs
        };
        let one = ["Bob", "Bob", "Bobby", "Robert Okafor", "Ada Voss"];
        assert_eq!(proposed(&one), ["Bob is Robert Okafor", "Bobby is Robert Okafor"]);
        assert_eq!(proposed(&[&one[..], &["Robert Lund"]].concat()), ["Bobby is Bob"]);
        assert_eq!(
            proposed(&["Bill Moe", "William Moe", "William Moe", "Bill Lund"]),
            ["Bill Moe is William Moe"]
        );
    }

    #[test]
    fn a_first_name_may_be_shortened() {
        let is_short = |a, b| is_shortened(&name_words(a), &name_words(b));
        assert!(is_short("C. Holt", "Christine Holt") && is_short("Maren K. Holt", "Maren Holt"));
        assert!(!is_short("Ola Holt", "Maren Holt") && !is_short("Holt", "Maren Holt"));
    }
}
