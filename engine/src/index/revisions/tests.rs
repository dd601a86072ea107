use memlace_text::Status;
use proptest::prelude::*;
use proptest::sample::select;

use crate::index::fixture::{Fixture, Triple, year};
use crate::index::{Codes, NamespaceIndex, Update};
use crate::testing::seeded;

/// The objects of all facts, with a mark after those that do not hold.
fn objects(told: &Fixture) -> String {
    let index = told.build();
    let graph = index.graph();
    let described = graph.facts().map(|edge| {
        let mark = if graph.edge(edge).holding_at(index.clock()).is_some() { "" } else { " (ended)" };
        format!("{}{mark}", graph.entity(graph.ends(edge).1).name)
    });
    Vec::from_iter(described).join(", ")
}

fn promised() -> Fixture {
    Fixture::default()
        .fact(year(2020), ("Ola", "committed_to", "send the floor plan"))
        .fact(year(2020), ("Kari", "committed_to", "write the Q1 report"))
}

const BOTH_OPEN: &str = "send the floor plan, write the Q1 report";

#[test]
fn a_deed_ends_its_doers_commitment_and_otherwise_leaves_no_trace() {
    let did =
        |who, what: &str| objects(&promised().fact(year(2021), (who, "did", &format!("{what}:clause"))));
    assert_eq!(did("Ola", "sent Per the floor plan"), "send the floor plan (ended), write the Q1 report");
    for (who, what) in [
        ("Kari", "sent the floor plan"),
        ("Ola", "sent the invoice"),
        ("Ola", "measured the floor plan"),
        ("Kari", "wrote the Q2 report"),
    ] {
        assert_eq!(did(who, what), BOTH_OPEN);
    }
    assert_eq!(
        objects(&promised().fact(year(2019), ("Ola", "did", "sent the floor plan:clause"))),
        BOTH_OPEN
    );
}

#[test]
fn an_ending_that_names_no_one_ends_anyones_clause_unless_two_fit() {
    let finish = |told: Fixture| {
        let told = told.stating(year(2021), ("user", "committed_to", "the report"), Status::Ended);
        objects(&told.with_analysis(|analysis| analysis.mentions[0].bytes = 0..0))
    };
    assert_eq!(finish(promised()), "send the floor plan, write the Q1 report (ended)");
    let two = promised().fact(year(2020), ("Per", "committed_to", "print the tax report"));
    assert_eq!(finish(two), format!("{BOTH_OPEN}, print the tax report, the report (ended)"));
}

#[test]
fn a_clause_said_again_is_the_same_fact_with_the_later_due_day() {
    let again = ("Ola", "committed_to", "send over the floor plans");
    let told = promised().fact(year(2021), again).due("5 March");
    assert_eq!(objects(&told), BOTH_OPEN);
    let index = told.build();
    let due = index.graph().facts().find_map(|edge| index.graph().edge(edge).periods[0].due);
    assert_eq!(due.map(|day| day.to_string()).as_deref(), Some("2021-03-05"));
    for other in ["never send the floor plan", "send the floor plan B", "plan the floor and send"] {
        let told = promised().fact(year(2021), ("Ola", "committed_to", other));
        assert_eq!(objects(&told), format!("{BOTH_OPEN}, {other}"));
    }
}

#[test]
fn a_replacement_ends_the_closest_fact_if_it_is_close_and_true() {
    let likes = |what| ("Ola", "likes", what);
    let told = Fixture::default().fact(year(2020), likes("tabs:thing")).meaning(0.0);
    let told = told.fact(year(2020), likes("tea:thing")).meaning(140.0);
    let prefers = |degrees| told.clone().fact(year(2021), likes("spaces:thing")).meaning(degrees).replacing();
    assert_eq!(objects(&prefers(65.0)), "tabs (ended), tea, spaces");
    assert_eq!(objects(&prefers(-80.0)), "tabs, tea, spaces");
    assert_eq!(objects(&prefers(65.0).retract(None, likes("spaces:thing"))), "tabs, tea, spaces (ended)");
}

#[test]
fn what_is_taken_over_ends_for_its_earlier_holder() {
    for (predicate, object) in [("committed_to", "book the hall"), ("owns", "Atlas")] {
        let told = Fixture::default().fact(year(2020), ("Ola", predicate, object));
        let told = told.fact(year(2021), ("Kari", predicate, object)).replacing();
        assert_eq!(objects(&told), format!("{object} (ended), {object}"));
    }
}

#[test]
fn giving_up_a_technology_ends_the_decision_for_it_and_not_one_against_it() {
    let told = Fixture::default()
        .fact(year(2020), ("Atlas", "decided", "keep orders in Postgres"))
        .fact(year(2021), ("Atlas", "decided", "move off Postgres"))
        .stating(year(2022), ("Atlas:project", "uses", "PostgreSQL"), Status::Ended);
    assert_eq!(objects(&told), "keep orders in Postgres (ended), move off Postgres, PostgreSQL (ended)");
}

#[test]
fn an_ended_common_noun_ends_the_phrase_that_it_abridges() {
    let owns = |what| ("Ola", "owns", what);
    let told = Fixture::default().fact(year(2020), owns("two cats:thing")).common();
    let told = told.fact(year(2020), owns("cat flap:thing")).common();
    let told = told.stating(year(2021), owns("cats:thing"), Status::Ended).common();
    assert_eq!(objects(&told), "two cats (ended), cat flap");
}

type Story = Vec<(i32, &'static str, (&'static str, &'static str), u8)>;

fn story() -> impl Strategy<Value = Story> {
    let subject =
        select(vec!["Ola:person", "Ola Berg:person", "Ola Lund:person", "user:person", "flat:thing"]);
    let rest = select(vec![
        ("committed_to", "send the floor plan"),
        ("committed_to", "send over the floor plan"),
        ("committed_to", "the plan"),
        ("did", "sent the floor plan:clause"),
        ("decided", "use Redis"),
        ("uses", "Redis"),
        ("uses", "Redis Stack"),
        ("rent", "£5:value"),
        ("flat_rent", "£6:value"),
        ("deposit", "£7:value"),
        ("amount", "£8:value"),
    ]);
    prop::collection::vec((2010..2016, subject, rest, 0..4_u8), 1..16)
}

fn told(story: &Story) -> Fixture {
    story.iter().fold(Fixture::default(), |told, &(said, subject, (predicate, object), manner)| {
        let fact: Triple = (subject, predicate, object);
        match manner {
            0 => told.stating(year(said), fact, Status::Ended),
            1 => told.fact(year(said), fact).replacing(),
            _ => told.fact(year(said), fact),
        }
    })
}

fn contents(index: &NamespaceIndex) -> Vec<String> {
    let graph = index.graph();
    let nodes = graph.nodes().map(|(_, it)| format!("{} {}", it.id, it.name));
    let facts = graph.facts().map(|edge| {
        let periods = graph.edge(edge).periods.iter().map(|it| (it.from, it.to, it.supports.len()));
        format!("{:?} {:?}", graph.fact_key(edge), Vec::from_iter(periods))
    });
    let mut contents: Vec<_> = nodes.chain(facts).collect();
    contents.sort();
    contents
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_order_of_arrival_changes_nothing_and_forgetting_undoes(
        (story, shuffled) in story().prop_flat_map(|story| (Just(story.clone()), Just(story).prop_shuffle())),
        removed in prop::collection::vec(0..16_i64, 0..6),
    ) {
        let (mut fixture, mut index) = (told(&shuffled), Fixture::default().build());
        for row in &fixture.rows {
            index.apply(Update { rows: vec![(row.clone(), Codes::default())], ..Update::default() }, year(2025));
        }
        prop_assert_eq!(contents(&index), contents(&told(&story).build()));
        for key in removed {
            index.apply(Update { removed: vec![key], ..Update::default() }, year(2025));
            fixture.rows.retain(|row| row.key != key);
        }
        prop_assert_eq!(contents(&index), contents(&fixture.build()));
    }
}
