//! What a memory says that no longer holds. The periods of its facts decide, so search, answers, prompts and
//! pages agree.

use std::collections::BTreeSet;
use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Origin, Period, Slot};
use memlace_engine::time::Time;
use memlace_text::vocabulary::COMMITTED_TO;

use crate::Viewpoint;
pub use crate::spans::overlap;
use crate::wording::is_attribute;

/// A fact that a memory states, and that later words or a user have since ended.
pub(crate) struct Lapse<'a> {
    slot: Slot,
    pub edge: EdgeId,
    /// The period that ended. There is none if a user has said that it was never true.
    pub period: Option<&'a Period>,
    /// The memories that ended it.
    pub successors: Vec<Slot>,
    /// A user retracted it, or asserted another value.
    pub is_corrected: bool,
    /// It is a commitment that was met or called off. That it was made is still true.
    pub is_settled: bool,
    /// A later sentence of the same memory ended it.
    is_ended_within: bool,
}

impl Lapse<'_> {
    /// The sentences that it makes untrue. A note that has grown may also hold the one that ended the fact.
    pub fn sentences(&self, index: &NamespaceIndex) -> Vec<Range<usize>> {
        let memory = &index.entry(self.slot).memory;
        let mut stating = index.sentences_stating(self.slot, self.edge);
        if let Some(end) = self.period.and_then(|period| period.to).filter(|_| self.is_ended_within) {
            stating.retain(|sentence| memory.time_of(sentence) < end);
        }
        stating
    }
}

/// The facts of a memory that have lapsed. Those of a project's memory are judged within that project.
pub(crate) fn lapses(
    index: &NamespaceIndex,
    slot: Slot,
    viewpoint: impl Into<Viewpoint>,
) -> impl Iterator<Item = Lapse<'_>> {
    let (entry, Viewpoint { now, project }) = (index.entry(slot), viewpoint.into());
    entry.edges().iter().filter_map(move |&edge| {
        let fact = index.graph().edge(edge);
        let never = Lapse {
            slot,
            edge,
            period: None,
            successors: Vec::new(),
            is_corrected: true,
            is_settled: false,
            is_ended_within: false,
        };
        if fact.is_void_in(slot) {
            return Some(never);
        }
        let periods = fact.periods_in(entry.project.or(project));
        if periods.iter().any(|period| period.holds_at(now)) {
            return None;
        }
        let begun = periods.iter().filter(|period| period.from.is_none_or(|from| from <= now));
        let period = begun.rev().find(|period| period.supports.contains(&Origin::Memory(slot)));
        let period = period.filter(|period| period.to.is_some_and(|to| to <= now))?;
        let causes = || period.replacements.iter().chain(&period.endings).map(|origin| origin.slot());
        let successors =
            causes().flatten().filter(|&newer| newer != slot && index.entry(newer).first_said() <= now);
        let lapse = Lapse {
            period: Some(period),
            successors: successors.collect(),
            is_corrected: causes().any(|slot| slot.is_none()),
            is_settled: fact.predicate == COMMITTED_TO,
            is_ended_within: entry.memory.has_sentence_times() && causes().any(|cause| cause == Some(slot)),
            ..never
        };
        (lapse.is_corrected || lapse.is_ended_within || !lapse.successors.is_empty()).then_some(lapse)
    })
}

/// The memory that had explicitly replaced this one by `now`.
pub fn superseder(index: &NamespaceIndex, slot: Slot, now: Time) -> Option<Slot> {
    index.superseder(slot).filter(|&newer| index.entry(newer).first_said() <= now)
}

/// The memories that have replaced this one: they supersede it, or ended a fact that it states.
pub(crate) fn replacements(
    index: &NamespaceIndex,
    slot: Slot,
    viewpoint: impl Into<Viewpoint>,
) -> BTreeSet<Slot> {
    let viewpoint = viewpoint.into();
    let revised = lapses(index, slot, viewpoint).filter(|lapse| !lapse.is_settled);
    revised.flat_map(|lapse| lapse.successors).chain(superseder(index, slot, viewpoint.now)).collect()
}

/// The sentences of a memory whose facts have lapsed, settled commitments included, or all of one that is superseded.
pub fn lapsed_sentences(
    index: &NamespaceIndex,
    slot: Slot,
    viewpoint: impl Into<Viewpoint>,
) -> Vec<Range<usize>> {
    sentences_of(index, slot, viewpoint.into(), |_| true)
}

/// Those of them that would mislead a reader.
pub(crate) fn outdated_sentences(
    index: &NamespaceIndex,
    slot: Slot,
    viewpoint: Viewpoint,
) -> Vec<Range<usize>> {
    sentences_of(index, slot, viewpoint, |lapse| !lapse.is_settled)
}

fn sentences_of(
    index: &NamespaceIndex,
    slot: Slot,
    viewpoint: Viewpoint,
    counts: fn(&Lapse) -> bool,
) -> Vec<Range<usize>> {
    let whole = superseder(index, slot, viewpoint.now).map(|_| 0..index.entry(slot).memory.content.len());
    lapses(index, slot, viewpoint)
        .filter(counts)
        .flat_map(|lapse| lapse.sentences(index))
        .chain(whole)
        .collect()
}

/// The fact that took the place of a period, such as the next budget or the next home.
pub fn successor<'a>(
    index: &'a NamespaceIndex,
    edge: EdgeId,
    period: &Period,
) -> Option<(EdgeId, &'a Period)> {
    let (graph, end) = (index.graph(), period.to?);
    let ((subject, _), predicate) = (graph.ends(edge), &graph.edge(edge).predicate);
    let rivals = BTreeSet::from_iter(&period.replacements);
    let stated = rivals.iter().flat_map(|origin| match origin.slot() {
        Some(slot) => index.entry(slot).edges().to_vec(),
        None => graph.facts_of(subject).map(|(other, _)| other).collect(),
    });
    // A revision may name its attribute otherwise, and its memory may give other values too.
    let is_rival = |&other: &EdgeId| {
        let are_values = is_attribute(index, edge) && is_attribute(index, other);
        other != edge && (are_values || graph.edge(other).predicate == *predicate)
    };
    let holding =
        stated.filter(is_rival).filter_map(|other| Some((other, graph.edge(other).holding_at(end)?)));
    holding.filter(|(_, next)| next.supports.iter().any(|origin| rivals.contains(origin))).max_by_key(
        |&(other, next)| {
            let ((its_subject, object), its_predicate) = (graph.ends(other), &graph.edge(other).predicate);
            let shared = predicate.split('_').filter(|word| its_predicate.split('_').any(|its| its == *word));
            (
                its_subject == subject,
                its_predicate == predicate,
                shared.count(),
                next.from,
                graph.entity(object).id,
            )
        },
    )
}

/// The sentences that say what had become of a period by `now`: those that state its last successor, or that
/// one's end.
pub(crate) fn latest_news<'a>(
    index: &'a NamespaceIndex,
    (mut edge, mut period): (EdgeId, &'a Period),
    now: Time,
) -> Vec<(Slot, Range<usize>)> {
    // A successor holds at the end of the period before it, so the ends only grow.
    while period.to.is_some_and(|to| to <= now)
        && let Some(next) = successor(index, edge, period)
    {
        (edge, period) = next;
    }
    let origins = if period.holds_at(now) { &period.supports } else { &period.endings };
    let said = origins
        .iter()
        .filter_map(|origin| origin.slot())
        .filter(|&slot| index.entry(slot).first_said() <= now);
    let Some(slot) = said.max_by_key(|&slot| index.entry(slot).order()) else { return Vec::new() };
    index.sentences_stating(slot, edge).into_iter().map(|sentence| (slot, sentence)).collect()
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};
    use memlace_text::Status;
    use proptest::prelude::*;

    use super::*;

    fn budgets(amounts: &[u8]) -> NamespaceIndex {
        let said = (2000..).zip(amounts.iter().map(|amount| format!("${amount}:value")));
        said.fold(Fixture::default(), |told, (at, amount)| {
            told.fact(year(at), ("Atlas:project", "budget", &amount))
        })
        .build()
    }

    #[test]
    fn a_memory_is_replaced_only_from_when_the_newer_one_was_said() {
        assert_eq!(replacements(&budgets(&[1, 2, 3]), 0, year(2000)), BTreeSet::new());
        assert_eq!(replacements(&budgets(&[1, 2, 3]), 0, year(2025)), BTreeSet::from([1]));
    }

    #[test]
    fn a_users_correction_is_told_from_a_newer_memory() {
        let (oslo, rome) = (("Ola", "lives_in", "Oslo"), ("Ola", "lives_in", "Rome"));
        let told = || Fixture::default().fact(year(2020), oslo);
        let found = |fixture: Fixture, now| {
            Vec::from_iter(
                lapses(&fixture.build(), 0, year(now)).map(|it| (it.is_corrected, it.period.is_none())),
            )
        };
        assert_eq!(found(told().retract(None, oslo), 2025), [(true, true)]);
        assert_eq!(found(told().assert(year(2022), rome), 2025), [(true, false)]);
        assert!(found(told().assert(year(2022), rome), 2021).is_empty());
        assert_eq!(found(told().fact(year(2022), rome), 2025), [(false, false)]);
    }

    #[test]
    fn a_kept_promise_lapses_but_leaves_its_memory_current() {
        let promise = ("Ola", "committed_to", "send the plan");
        let told = Fixture::default().fact(year(2020), promise).stating(year(2021), promise, Status::Ended);
        let (index, now) = (told.build(), year(2025));
        assert_eq!(lapsed_sentences(&index, 0, now).len(), 1);
        assert!(
            replacements(&index, 0, now).is_empty() && outdated_sentences(&index, 0, now.into()).is_empty()
        );
    }

    #[test]
    fn a_line_keeps_its_time_when_its_note_grows() {
        let note = Fixture::default().fact(year(2020), ("Atlas:project", "budget", "$8:value"));
        let grown = note.note(year(2022), "It is blue.").appended();
        let index = grown.fact(year(2021), ("Atlas:project", "budget", "$9:value")).build();
        let lapsed =
            |slot| Vec::from_iter(lapsed_sentences(&index, slot, year(2025)).into_iter().map(|it| it.len()));
        assert_eq!([lapsed(0), lapsed(1)], [vec!["Atlas budget $8.".len()], vec![]]);
    }

    #[test]
    fn an_assistants_echo_goes_out_of_date_with_the_users_words() {
        let told = Fixture::default()
            .fact(year(2020), ("Atlas:project", "budget", "$8:value"))
            .fact(year(2021), ("Atlas:project", "budget", "$9:value"))
            .fact(year(2022), ("Atlas:project", "budget", "$8:value"))
            .with(|memory| memory.role = Some(memlace_engine::Role::Assistant));
        assert_eq!(replacements(&told.build(), 2, year(2025)), BTreeSet::from([1]));
    }

    #[test]
    fn a_successor_may_name_its_attribute_otherwise() {
        let told = Fixture::default()
            .fact(year(2020), ("Ola:person", "warfarin_dose", "6 mg:value"))
            .fact(year(2021), ("Ola:person", "warfarin", "3 mg:value"));
        let index = told.build();
        let lapse = lapses(&index, 0, year(2025)).next().expect("the first dose has ended");
        let next = successor(&index, lapse.edge, lapse.period.expect("it held"));
        assert_eq!(next.map(|(edge, _)| edge), Some(index.entry(1).edges()[0]));
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn every_other_value_is_outdated_and_leads_to_the_last(amounts in prop::collection::vec(1..5_u8, 1..9)) {
            let (index, now, last) = (budgets(&amounts), year(2025), amounts.len() - 1);
            for (slot, amount) in (0..).zip(&amounts) {
                prop_assert_eq!(outdated_sentences(&index, slot, now.into()).is_empty(), *amount == amounts[last]);
                for lapse in lapses(&index, slot, now) {
                    let news = latest_news(&index, (lapse.edge, lapse.period.expect("it held")), now);
                    prop_assert_eq!(Vec::from_iter(news.iter().map(|(slot, _)| *slot as usize)), [last]);
                }
            }
        }
    }
}
