//! Which facts a prompt is given, and in which order.

use std::cmp::Reverse;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Dated, EdgeId, Node};
use memlace_text::terms;

use super::block::holding;
use crate::Search;
use crate::asserted::asserted;
use crate::filter::Filter;
use crate::rank::Question;

/// Of an entity with more facts than this, only those that the prompt bears on are listed.
const FEW_FACTS: usize = 12;

/// The facts of the entities that a prompt names, and then those that its best hits have `stated`. If nothing was
/// found, only a name that is surely meant brings its facts. Each must be stated by a memory that the filter allows.
pub(super) fn facts_for<'a>(
    index: &'a NamespaceIndex,
    question: &Question,
    (search, filter): (&Search, &Filter),
    stated: Option<&[EdgeId]>,
) -> Vec<Dated<'a>> {
    let graph = index.graph();
    let named = question.entities.iter().filter(|it| stated.is_some() || it.is_topic);
    let mut edges: Vec<_> = named.flat_map(|it| graph.facts_of(it.node)).map(|(edge, _)| edge).collect();
    edges.extend(stated.into_iter().flatten());

    let ends = |edge: EdgeId| <[Node; 2]>::from(graph.ends(edge));
    let is_asked_for = |edge: EdgeId| question.cues.ask_for(&graph.edge(edge).predicate);
    let is_hub = |node: Node| question.names(node) && graph.facts_of(node).nth(FEW_FACTS).is_some();
    edges.retain(|&edge| match ends(edge).map(is_hub) {
        [true, false] | [false, true] if !is_asked_for(edge) => ends(edge).into_iter().any(|end| {
            !is_hub(end)
                && (question.names(end) || question.cues.share_a_word(&terms(&graph.entity(end).name)))
        }),
        _ => true,
    });
    edges.extend(asserted(index, question, search).into_iter().map(|(edge, _)| edge));
    edges.sort_by_cached_key(|&edge| {
        let is_topic = question.entities.iter().any(|it| it.is_topic && ends(edge).contains(&it.node));
        let merit = 2 * u8::from(is_asked_for(edge))
            + u8::from(stated.is_some_and(|stated| stated.contains(&edge)))
            + u8::from(ends(edge).into_iter().any(|end| question.names(end)));
        (Reverse((is_topic, merit)), ends(edge).map(|end| &graph.entity(end).name))
    });
    let is_allowed = |(_, period): &Dated| {
        period
            .stating()
            .iter()
            .any(|origin| origin.slot().map_or(filter.allows_assertions(), |it| filter.allows(it)))
    };
    holding(index, edges, question.viewpoint()).filter(is_allowed).collect()
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;
    use crate::wording::in_words;

    fn listed(told: &Fixture, search: &Search) -> Vec<String> {
        let index = told.build();
        let filter = Filter::new(&index, search, None).expect("the filters are valid");
        let facts = facts_for(&index, &Question::of(&index, search), (search, &filter), None);
        facts.into_iter().map(|(edge, _)| in_words(&index, edge)).collect()
    }

    #[test]
    fn a_name_brings_its_facts_unless_a_filter_keeps_them_out() {
        let told = Fixture::default()
            .fact(year(2020), ("Kestrel:project", "port", "7000:value"))
            .with(|memory| memory.session = Some("chat".to_owned()))
            .fact(year(2020), ("user", "likes", "tea:thing"));
        let task = || Search::new("Help me restart Kestrel");
        assert_eq!(listed(&told, &task()), ["Kestrel: port 7000"]);
        assert!(listed(&told, &Search { tags: vec!["work".to_owned()], ..task() }).is_empty());
        assert!(listed(&told, &Search { sessions: vec!["other".to_owned()], ..task() }).is_empty());
        assert!(listed(&told, &Search { exclude_sessions: vec!["chat".to_owned()], ..task() }).is_empty());
    }

    #[test]
    fn of_many_facts_only_those_that_a_prompt_bears_on_are_listed() {
        let told = (0..20)
            .fold(Fixture::default(), |told, it| told.fact(year(2020), ("Ola", "knows", &format!("P{it}"))));
        let told = told
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .fact(year(2020), ("Ola", "owns", "red kayak:thing"));
        assert_eq!(
            listed(&told, &Search::new("Send the kayak to where Ola lives")),
            ["Ola lives in Oslo", "Ola owns red kayak"]
        );
    }
}
