use memlace_engine::index::fixture::{Fixture, year};
use proptest::prelude::*;

use super::*;

fn company() -> NamespaceIndex {
    let facts = [
        (2018, ("Ola Berg", "lives_in", "Riga")),
        (2020, ("Ola Berg", "lives_in", "Ghent")),
        (2022, ("Ola Berg", "lives_in", "Oslo")),
        (2020, ("Ola Berg", "reports_to", "Ida Lund")),
        (2020, ("Ola Berg", "works_on", "Pier")),
        (2020, ("Ola Berg", "works_for", "Tamber")),
        (2020, ("Pim Roos", "works_on", "Pier")),
        (2020, ("Pim Roos", "lives_in", "Oslo")),
        (2020, ("Ida Lund", "lives_in", "Turin")),
        (2020, ("Ida Lund", "married_to", "Eli Moss")),
        (2020, ("Ida Lund", "leads", "Pier:project")),
        (2020, ("Ida Lund:person", "mentors", "Pim Roos:person")),
        (2020, ("Pier:project", "port", "7000:value")),
        (2020, ("Pier:project", "read_timeout", "5 s:value")),
        (2020, ("Pier:project", "write_timeout", "9 s:value")),
        (2020, ("user", "reports_to", "Ola Berg")),
    ];
    facts.into_iter().fold(Fixture::default(), |told, (at, fact)| told.fact(year(at), fact)).build()
}

fn planned(index: &NamespaceIndex, question: &str) -> Option<PropertyPath> {
    PropertyPath::planned(
        index,
        &readings(index, question, year(2025)),
        year(2025).into(),
        &Search::new(question),
    )
}

fn assert_answers(cases: &[(&str, &str)]) {
    let index = company();
    let ends = |question| {
        let trails = planned(&index, question).map(|path| path.walk(&index)).unwrap_or_default();
        Vec::from_iter(trails.iter().map(|trail| index.graph().entity(trail.end).name.as_str())).join(", ")
    };
    let wrong = cases.iter().map(|&(question, right)| (question, right, ends(question)));
    assert_eq!(Vec::from_iter(wrong.filter(|(_, right, found)| right != found)), []);
}

#[test]
fn hops_are_taken_outwards_from_the_entity() {
    assert_answers(&[
        ("Where does Ola's manager live?", "Turin"),
        ("In which city does the boss of Ola Berg live now?", "Turin"),
        ("Where does the person who manages Ola live?", "Turin"),
        ("Where does the person Ola reports to live?", "Turin"),
        ("Where is the lead of Pim's project based?", "Turin"),
        ("Who is married to the leader of the project that Pim works on?", "Eli Moss"),
        ("Who is my manager's manager?", "Ida Lund"),
        ("Who lives in the same city as Pim?", "Ola Berg"),
        ("who is in charge of the pier project", "Ida Lund"),
    ]);
}

#[test]
fn grammar_gives_a_hop_its_direction() {
    assert_answers(&[
        ("Who does Ola report to?", "Ida Lund"),
        ("To whom does Ola report?", "Ida Lund"),
        ("Who reports to Ola?", "user"),
        ("Who manages Ola?", "Ida Lund"),
        ("Who does Ola manage?", "user"),
        ("Who is Ola managed by?", "Ida Lund"),
        ("Who is Ola employed by?", "Tamber"),
        ("How many direct reports does Ida have?", "Ola Berg"),
        ("Who mentors Pim?", "Ida Lund"),
        ("Which people are working on Pier?", "Ola Berg, Pim Roos"),
        ("What project is Pim on?", "Pier"),
        ("Who's on Project Pier?", "Ola Berg, Pim Roos"),
        ("What is the number of people on Pier?", "Ola Berg, Pim Roos"),
        ("Is Ida Ola's manager?", "Ida Lund"),
        ("Does Ola's manager live in Oslo?", "Turin"),
    ]);
}

#[test]
fn values_and_times_are_part_of_a_path() {
    assert_answers(&[
        ("What port does Pier run on?", "7000"),
        ("What is the read timeout of Pim's project?", "5 s"),
        ("Where did Ola live before moving?", "Ghent"),
        ("Where did Ola live before she moved to Ghent?", "Riga"),
        ("Where did Ola move from?", "Ghent"),
        ("Where did Ola live after Riga?", "Ghent"),
        ("Where did Ola live in 2021?", "Ghent"),
        ("What is Ola's previous city?", "Ghent"),
    ]);
}

#[test]
fn a_question_with_more_in_it_has_no_path() {
    let questions = [
        "Where does Eli live?",
        "Where does Ola Smith live?",
        "Who does Ola live with?",
        "Who does Ola work with?",
        "Why does Ola live in Oslo?",
        "Where does Ola's sister live?",
        "Where does Ola want to live?",
        "Who does not work on Pier?",
        "What is Pier's timeout?",
        "What is Pier's staging port?",
        "Where do Ola and Ida live?",
        "Ola lives somewhere",
    ];
    assert_answers(&questions.map(|question| (question, "")));
}

#[test]
fn the_query_is_a_property_path_and_keeps_a_name_text() {
    let query =
        planned(&company(), "Where does Ola's manager live?").map(|path| path.query).unwrap_or_default();
    assert!(query.contains("?start ml:reportsTo/schema:homeLocation ?end"), "{query}");
    assert!(query::written("a\" } #", &[], None).contains(r#"rdfs:label "a\" } #" ."#));
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn any_words_give_no_path_or_one_that_has_an_end(
        text in "(Who |Is |How many )(Ola|Pier|my|'s|’|the|of|manager|lives|in|before|2021|port|to|same|former|é|\\?| ){0,12}",
    ) {
        static INDEX: std::sync::LazyLock<NamespaceIndex> = std::sync::LazyLock::new(company);
        prop_assert!(planned(&INDEX, &text).is_none_or(|path| !path.walk(&INDEX).is_empty()));
    }
}
