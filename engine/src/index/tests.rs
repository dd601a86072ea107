//! Properties of a whole index, over random stories.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use memlace_text::Status;
use proptest::prelude::*;
use proptest::sample::select;

use super::fixture::{Fixture, Triple, claim, named, year};
use super::{Codes, NamespaceIndex, Update};
use crate::correction::Correction;
use crate::testing::seeded;

type Story = Vec<(i32, Triple<'static>, Status)>;

const OSLO: Triple = ("Ola Berg", "lives_in", "Oslo");

/// A bare "Ola" means someone else as the two full names come and go.
fn story() -> impl Strategy<Value = Story> {
    let subject = select(vec!["Ola", "Ola Berg", "Ola Berg", "Ola Lund"]);
    let rest = select(vec![("lives_in", "Oslo"), ("lives_in", "Bergen"), ("works_for", "Acme")]);
    let status = select(vec![Status::Holds, Status::Holds, Status::Ended, Status::Denied]);
    let line =
        (2010..2020, subject, rest, status).prop_map(|(said, subject, (predicate, object), status)| {
            (said, (subject, predicate, object), status)
        });
    prop::collection::vec(line, 1..10)
}

fn rule() -> impl Strategy<Value = Correction> {
    let entity = || {
        let names =
            vec!["Ola:person", "Ola Berg:person", "Ola Lund:person", "Oslo:place", "Bergen:place", "Acme"];
        select(names).prop_map(|name| named(name, &[]))
    };
    let name = || select(vec!["Ola", "Ola Lund", "Olav Berg", "Oslo", "Kari"]).prop_map(str::to_owned);
    prop_oneof![
        (entity(), entity()).prop_map(|(entity, into)| Correction::Merge { entity, into }),
        entity().prop_map(|entity| Correction::Detach { key: entity.key }),
        (entity(), name()).prop_map(|(entity, name)| Correction::Rename { entity, name }),
        (entity(), name()).prop_map(|(entity, alias)| Correction::Alias { entity, alias }),
        entity().prop_map(|entity| Correction::Retype { entity, to: "project".to_owned() }),
        (entity(), 0..4, entity()).prop_map(|(from, memory, to)| Correction::Reassign {
            keys: vec![from.key],
            memories: vec![format!("m{memory}")],
            to,
        }),
    ]
}

fn told(story: &Story) -> Fixture {
    story
        .iter()
        .fold(Fixture::default(), |told, &(said, fact, status)| told.stating(year(said), fact, status))
}

/// All that a reader can see of the graph, without the numbers that depend on the order of arrival.
fn contents(index: &NamespaceIndex) -> BTreeSet<String> {
    let graph = index.graph();
    let entities = graph
        .entities()
        .map(|(_, it)| format!("{} {} {} {:?} {}", it.id, it.name, it.kind, it.aliases, it.memories.len()));
    let facts = graph.facts().map(|edge| {
        let periods =
            graph.edge(edge).periods.iter().map(|it| (it.from, it.to, it.is_denial, it.supports.len()));
        format!("{:?} {:?}", graph.fact_key(edge), Vec::from_iter(periods))
    });
    entities.chain(facts).collect()
}

/// The years in whose autumn a fact holds.
fn years_of(index: &NamespaceIndex, fact: Triple) -> BTreeSet<i32> {
    let edge = index.edge_of(&claim(year(2000), fact)).map(|edge| index.graph().edge(edge));
    let holds =
        |&when: &i32| edge.is_some_and(|edge| edge.holding_at(year(when) + TimeDelta::days(300)).is_some());
    (2005..2025).filter(holds).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_order_of_arrival_changes_nothing(
        (story, shuffled) in story().prop_flat_map(|story| (Just(story.clone()), Just(story).prop_shuffle())),
    ) {
        prop_assert_eq!(contents(&told(&story).build()), contents(&told(&shuffled).build()));
    }

    #[test]
    fn updating_in_place_gives_what_a_rebuild_gives(
        story in story(),
        removed in prop::collection::vec(0..10_i64, 0..5),
    ) {
        let (mut fixture, mut index) = (told(&story), Fixture::default().build());
        for row in &fixture.rows {
            index.apply(
                Update { rows: vec![(row.clone(), Codes::default())], ..Update::default() },
                year(2025),
            );
        }
        prop_assert_eq!(contents(&index), contents(&fixture.build()));
        for key in removed {
            index.apply(Update { removed: vec![key], ..Update::default() }, year(2025));
            fixture.rows.retain(|row| row.key != key);
        }
        prop_assert_eq!(contents(&index), contents(&fixture.build()));
    }

    #[test]
    fn correcting_in_place_gives_what_a_rebuild_gives(
        story in story(),
        sessions in prop::collection::vec(prop::option::of("[ab]"), 10),
        rules in prop::collection::vec(rule(), 1..5),
    ) {
        let mut fixture = told(&story).note(year(2020), "Kari and Olav Berg met in Oslo.").assert(year(2012), OSLO);
        fixture.rows.iter_mut().zip(sessions).for_each(|(row, session)| row.memory.session = session);
        let mut index = fixture.build();
        for rule in rules {
            fixture.corrections.push(rule.clone());
            index.apply(Update { corrections: vec![rule], ..Update::default() }, year(2025));
            index = index.reopened().expect("a temporary file");
            prop_assert_eq!(contents(&index), contents(&fixture.build()));
        }
    }

    #[test]
    fn the_periods_in_which_a_fact_holds_are_in_order_and_do_not_overlap(story in story()) {
        let index = told(&story).build();
        for edge in index.graph().facts() {
            let periods: Vec<_> =
                index.graph().edge(edge).periods.iter().filter(|it| !it.is_denial).collect();
            prop_assert!(periods.iter().all(|period| period.to.is_none() || period.from <= period.to));
            prop_assert!(periods.windows(2).all(|two| two[0].to.is_some() && two[0].to <= two[1].from));
        }
    }

    #[test]
    fn a_retraction_never_lengthens_a_period(story in story(), from in prop::option::of(2009..2021)) {
        let fixture = told(&story).fact(year(2014), OSLO);
        let before = years_of(&fixture.build(), OSLO);
        let summer = from.map(|from| year(from) + TimeDelta::days(200));
        let after = years_of(&fixture.retract(summer, OSLO).build(), OSLO);
        prop_assert!(after.is_subset(&before), "{after:?} {before:?}");
        prop_assert!(from.is_some() || after.is_empty());
    }
}

#[test]
fn an_expired_memory_takes_its_entities_and_facts_with_it() {
    let expiring =
        Fixture::default().fact(year(2020), OSLO).with(|memory| memory.expires_at = Some(year(2030)));
    let mut index = expiring.build();
    assert_eq!((contents(&index).len(), index.stamp().due), (3, Some(year(2030))));
    index.apply(Update::default(), year(2030));
    assert_eq!((contents(&index).len(), index.memory_count(), index.keywords().passage_count()), (0, 0, 0));
}
