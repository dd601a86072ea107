//! The facts that users asserted, which no search finds since they have no text.

use std::collections::BTreeSet;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Period};

use crate::Search;
use crate::rank::Question;

/// The periods that users asserted of a question's entities, for the time that it asks about.
pub(crate) fn asserted<'a>(
    index: &'a NamespaceIndex,
    question: &Question,
    request: &Search,
) -> Vec<(EdgeId, &'a Period)> {
    let Search { entities, entity_type, pattern, tags, written_by, metadata, since, until, .. } = request;
    // An assertion has none of what these filters look at.
    if pattern.is_some() || written_by.is_some() || !tags.is_empty() || !metadata.is_empty() {
        return Vec::new();
    }
    let graph = index.graph();
    let kind = entity_type.as_deref().map(memlace_text::vocabulary::entity_type);
    let required: Vec<_> = entities.iter().filter_map(|name| index.find_entity(name).ok()).collect();
    let passes = |edge: &EdgeId| {
        let ends = <[_; 2]>::from(graph.ends(*edge));
        required.iter().all(|node| ends.contains(node))
            && kind.as_ref().is_none_or(|kind| ends.iter().any(|&end| index.is_a(end, kind)))
    };
    let is_timely = |period: &Period| {
        let said = period.from.unwrap_or(period.learned);
        let is_past = period.to.is_some_and(|to| to <= question.now && period.from != Some(to));
        let holds = period.holds_at(question.now);
        let is_asked_about = match &question.span {
            Some(span) => span.meets(period),
            None => holds || (is_past && question.past.is_asked_about),
        };
        is_asked_about && since.is_none_or(|since| since <= said) && until.is_none_or(|until| said <= until)
    };
    let about = question.entities.iter().flat_map(|named| graph.facts_of(named.node)).map(|(edge, _)| edge);
    let edges: BTreeSet<_> = about.filter(passes).collect();
    let periods = edges
        .into_iter()
        .flat_map(|edge| question.viewpoint().periods(index, edge).map(move |period| (edge, period)));
    periods.filter(|(_, period)| period.is_asserted() && is_timely(period)).collect()
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn an_assertion_that_has_ended_answers_only_a_question_about_the_past() {
        let told = Fixture::default().assert(year(2020), ("Ola", "lives_in", "Oslo"));
        let index = told.assert(year(2022), ("Ola", "lives_in", "Rome")).build();
        let count =
            |text: &str| asserted(&index, &Question::new(&index, text, None), &Search::new(text)).len();
        assert_eq!([count("Where does Ola live?"), count("Where did Ola live?")], [1, 2]);
    }
}
