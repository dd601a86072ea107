//! Where a statement holds, and whose it is. Most of what is said in a project holds only there, and what an
//! assistant says overrules nothing that a user has said.

use std::ops::Range;

use memlace_text::vocabulary::{PERSON, Predicate, REQUIRES, THING, VALUE};
use memlace_text::{Analysis, Relation, Word, words};
use serde::{Deserialize, Serialize};

use super::reading::{is_speaker, sentence};
use crate::Memory;
use crate::digest::digest;

/// These may be meant for one project, as in "we prefer tabs". The other predicates of people are about their lives.
const TASTES: [&str; 3] = ["likes", "dislikes", "practices"];
const FIRST_PERSON: &[&str] = &["i", "me", "my"];

/// Stands for a project's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectId(u64);

impl ProjectId {
    /// The same for every namespace and every rebuild.
    pub fn of(name: &str) -> Self {
        Self(digest(&[name]))
    }
}

/// Who made a statement, and for where.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Voice {
    /// The only project in which it holds.
    pub project: Option<ProjectId>,
    pub is_assistants: bool,
}

impl Voice {
    pub fn of(memory: &Memory, analysis: &Analysis, relation: &Relation) -> Self {
        let is_assistants = memory.is_assistants();
        let project = memory
            .project
            .as_deref()
            .filter(|_| is_assistants || !is_about_person(memory, analysis, relation));
        Self { project: project.map(ProjectId::of), is_assistants }
    }

    /// Whether a statement in this voice may restate or end one in the `earlier`.
    pub fn may_revise(self, earlier: Self) -> bool {
        self.project.zip(earlier.project).is_none_or(|(own, other)| own == other)
            && (!self.is_assistants || earlier.is_assistants)
    }
}

/// Whether a relation is about a person and not their work, and so is true in every project.
fn is_about_person(memory: &Memory, analysis: &Analysis, relation: &Relation) -> bool {
    let (Some(subject), Some(object)) =
        (analysis.mentions.get(relation.subject), analysis.mentions.get(relation.object))
    else {
        return false;
    };
    let words_at = |bytes: &Range<usize>| words(memory.content.get(bytes.clone()).unwrap_or_default());
    let has = |words: &[Word], any: &[&str]| words.iter().any(|word| word.is_any(any));
    let is_own = || {
        let words = words_at(&sentence(analysis, relation.sentence));
        let is_local = has(&words, &["here", "we", "our"])
            || words.windows(2).any(|two| two[0].is_any(&["in", "for", "on"]) && two[1].is_any(&["this"]));
        is_speaker(memory, subject) && has(&words, FIRST_PERSON) && !is_local
    };
    match relation.predicate.as_str() {
        "leads" => false,
        "owns" => object.kind == THING && is_own(),
        // "The migrations folder" is one project's, whoever wants it left alone.
        REQUIRES => {
            is_own()
                && (has(&words_at(&object.bytes), FIRST_PERSON) || !has(&words_at(&object.bytes), &["the"]))
        }
        name if TASTES.contains(&name) || ["name", "age"].contains(&name) && is_speaker(memory, subject) => {
            is_own()
        }
        _ if object.kind == VALUE && is_speaker(memory, subject) => {
            has(&words_at(&subject.bytes), &["my"]) && is_own()
        }
        _ if object.kind == VALUE => subject.kind == PERSON,
        name => Predicate::named(name).is_some_and(|predicate| predicate.subjects == [PERSON]),
    }
}

/// The sentences in which a user, in a project, speaks of themselves and states nothing of the project.
pub(super) fn personal_sentences(memory: &Memory, analysis: &Analysis) -> Vec<Range<usize>> {
    if memory.project.is_none() || memory.is_assistants() {
        return Vec::new();
    }
    let has_speaker = |relation: &Relation| {
        let ends =
            [relation.subject, relation.object].into_iter().filter_map(|end| analysis.mentions.get(end));
        ends.into_iter().any(|mention| is_speaker(memory, mention))
    };
    let is_personal = |stated: &&[Relation]| {
        stated.iter().any(has_speaker) && stated.iter().all(|it| is_about_person(memory, analysis, it))
    };
    let by_sentence = analysis.relations.chunk_by(|a, b| a.sentence == b.sentence).filter(is_personal);
    by_sentence.filter_map(|stated| analysis.sentences.get(stated[0].sentence).cloned()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use memlace_text::Status;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::super::fixture::{Fixture, Triple, year};
    use super::super::{Codes, NamespaceIndex, Update};
    use super::*;
    use crate::Role;
    use crate::testing::seeded;

    const PORT: Triple = ("API:project", "port", "8080:value");
    const OTHER_PORT: Triple = ("API:project", "port", "3000:value");
    const POSTGRES: Triple = ("user", "uses", "Postgres");

    /// A project, which is empty for none and starts with `@` for an assistant's words, and what is said there.
    type Said = (&'static str, Triple<'static>, Status);

    fn told(story: &[Said]) -> Fixture {
        (2010..).zip(story).fold(Fixture::default(), |told, (said, &(place, fact, status))| {
            told.stating(year(said), fact, status).with(|memory| {
                memory.project =
                    Some(place.trim_start_matches('@').to_owned()).filter(|name| !name.is_empty());
                memory.role = place.starts_with('@').then_some(Role::Assistant);
            })
        })
    }

    /// The objects of the facts that hold in the projects `a`, `b` and `c`, and across all.
    fn holding(index: &NamespaceIndex) -> [String; 4] {
        [Some("a"), Some("b"), Some("c"), None].map(|project| {
            let graph = index.graph();
            let held = graph.facts().filter(|&edge| {
                graph
                    .edge(edge)
                    .periods_in(project.map(ProjectId::of))
                    .iter()
                    .any(|it| it.holds_at(index.clock()))
            });
            let names = BTreeSet::from_iter(held.map(|edge| graph.entity(graph.ends(edge).1).name.as_str()));
            Vec::from_iter(names).join(" ")
        })
    }

    fn after(story: &[Said]) -> [String; 4] {
        holding(&told(story).build())
    }

    #[test]
    fn a_value_holds_in_its_own_project_and_one_of_no_project_wherever_none_has_replaced_it() {
        let ports =
            |first, second| after(&[(first, PORT, Status::Holds), (second, OTHER_PORT, Status::Holds)]);
        assert_eq!(ports("a", "b"), ["8080", "3000", "", "3000 8080"]);
        assert_eq!(ports("a", "a"), ["3000", "", "", "3000"]);
        assert_eq!(ports("", "a"), ["3000", "8080", "8080", "3000"]);
        assert_eq!(ports("a", ""), ["3000"; 4]);
    }

    #[test]
    fn a_fact_of_two_projects_lasts_until_both_have_ended_it() {
        let story = [("a", Status::Holds), ("b", Status::Holds), ("b", Status::Ended), ("a", Status::Ended)];
        let story = story.map(|(project, status)| (project, POSTGRES, status));
        assert_eq!(after(&story[..3]), ["Postgres", "", "", "Postgres"]);
        assert_eq!(after(&story), [""; 4]);
    }

    #[test]
    fn a_persons_life_is_the_same_in_every_project() {
        let homes = [("a", "Oslo"), ("b", "Rome")]
            .map(|(project, home)| (project, ("user", "lives_in", home), Status::Holds));
        assert_eq!(after(&homes), ["Rome"; 4]);
    }

    #[test]
    fn a_decision_replaces_only_one_of_its_own_project() {
        let decided = |project| {
            let story = [("a", "store jobs in Redis"), (project, "store jobs in Kafka")];
            let story = story.map(|(project, what)| (project, ("user", "decided", what), Status::Holds));
            holding(&told(&story).replacing().build())[0].clone()
        };
        assert_eq!([decided("a"), decided("b")], ["store jobs in Kafka", "store jobs in Redis"]);
        assert!(decided("@a").contains("Redis"));
    }

    #[test]
    fn an_assistant_neither_ends_nor_revives_what_a_user_stated() {
        let first = |story: &[Said]| after(story)[0].clone();
        assert_eq!(first(&[("a", PORT, Status::Holds), ("@a", OTHER_PORT, Status::Holds)]), "3000 8080");
        assert_eq!(first(&[("a", POSTGRES, Status::Holds), ("@a", POSTGRES, Status::Ended)]), "Postgres");
        assert_eq!(first(&[("a", POSTGRES, Status::Ended), ("@a", POSTGRES, Status::Holds)]), "");
        assert_eq!(first(&[("@a", PORT, Status::Holds), ("a", OTHER_PORT, Status::Holds)]), "3000");
        assert_eq!(first(&[("@a", PORT, Status::Holds), ("@a", OTHER_PORT, Status::Holds)]), "3000");
    }

    #[test]
    fn a_taste_or_a_rule_is_personal_if_it_is_the_speakers_own_and_not_for_this_project() {
        for (text, fact, expected) in [
            ("I like tabs", ("user", "likes", "tabs:thing"), true),
            ("We like tabs", ("user", "likes", "tabs:thing"), false),
            ("I like tabs in this repo", ("user", "likes", "tabs:thing"), false),
            ("Always answer me in Welsh", ("user", "requires", "answer in Welsh"), true),
            ("Never push to main", ("user", "requires", "never push"), false),
            ("I say never touch the logs", ("user", "requires", "never touch the logs"), false),
            ("My locker is 7", ("user", "locker", "7:value"), true),
            ("I set the port to 80", ("user", "port", "80:value"), false),
            ("I use Postgres", POSTGRES, false),
            ("Ada lives in Oslo", ("Ada", "lives_in", "Oslo"), false),
        ] {
            let told = told(&[("a", fact, Status::Holds)]).with(|memory| memory.content = text.to_owned());
            let told = told.with_analysis(|analysis| {
                (analysis.sentences[0].end, analysis.mentions[0].bytes) =
                    (text.len(), 0..text.find(' ').unwrap_or(0));
                analysis.mentions[1].bytes =
                    text.len() - fact.2.split(':').next().map_or(0, str::len)..text.len();
            });
            let index = told.build();
            assert_eq!(!index.entry(0).personal.is_empty(), expected, "{text}");
        }
    }

    fn story(places: Vec<&'static str>) -> impl Strategy<Value = Vec<Said>> {
        let status = select(vec![Status::Holds, Status::Holds, Status::Ended]);
        prop::collection::vec((select(places), select(vec![PORT, OTHER_PORT, POSTGRES]), status), 1..10)
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn another_projects_words_change_nothing(story in story(vec!["a", "@a", "b", "@b", ""])) {
            let own = Vec::from_iter(story.iter().copied().filter(|(place, ..)| !place.ends_with('b')));
            prop_assert_eq!(&after(&story)[0], &after(&own)[0]);
        }

        #[test]
        fn updating_in_place_gives_what_a_rebuild_gives(
            story in story(vec!["a", "@a", "b", ""]),
            removed in prop::collection::vec(0..10_i64, 0..5),
        ) {
            let (mut fixture, mut index) = (told(&story), Fixture::default().build());
            for row in &fixture.rows {
                index.apply(Update { rows: vec![(row.clone(), Codes::default())], ..Update::default() }, year(2025));
            }
            prop_assert_eq!(holding(&index), holding(&fixture.build()));
            for key in removed {
                index.apply(Update { removed: vec![key], ..Update::default() }, year(2025));
                fixture.rows.retain(|row| row.key != key);
                prop_assert_eq!(holding(&index), holding(&fixture.build()));
            }
        }
    }
}
