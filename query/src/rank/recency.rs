//! The signals of the recency factor: how well each candidate fits the time that a question asks about.

use chrono::TimeDelta;
use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Origin, PassageId, Slot};
use memlace_engine::time::Time;

use super::time_frame::{Order, Span};
use super::{Candidate, Candidates, Question, Signal};
use crate::wording::is_attribute;

/// A candidate this close to the best in relevance takes part in "latest" and "first".
const CONTENDER: f32 = 0.7;

pub(super) fn measure(index: &NamespaceIndex, question: &Question, candidates: &mut Candidates) {
    let times: Vec<_> = candidates.keys().map(|&passage| said(index, question, passage)).collect();
    let newest = times.iter().copied().max().unwrap_or(question.now);
    for ((&id, Candidate { signals, .. }), said) in candidates.iter_mut().zip(times) {
        let passage = &index.passages()[id as usize];
        let years = (newest - said).num_seconds() as f32 / 31_557_600.0;
        signals[Signal::Age] = 1.0 / (1.0 + years.sqrt());
        signals[Signal::Dated] =
            f32::from(question.asks_when && !passage.dates.is_empty()) * signals[Signal::Meaning];
        if let Some(span) = &question.span {
            signals[Signal::SaidThen] = span.fit(index.entry(index.slot_of_passage(id)));
            signals[Signal::NamesThen] =
                passage.dates.iter().map(|named| span.overlap(named)).fold(0.0, f32::max);
            signals[Signal::HeldThen] =
                f32::from(held_during(index, question, span, index.slot_of_passage(id)));
        }
    }
    if let Some(order) = question.order {
        measure_order(index, question, order, candidates);
    }
}

/// When a passage was last said, ignoring repetitions after the time from which the question is asked. In a note
/// that has grown, that is the time of the sentence that matches best.
pub(super) fn said(index: &NamespaceIndex, question: &Question, passage: PassageId) -> Time {
    let entry = index.entry(index.slot_of_passage(passage));
    if entry.memory.has_sentence_times() {
        let timed = question
            .bearing(entry, passage)
            .into_iter()
            .map(|(it, weight)| (weight, entry.memory.time_of(&it)));
        let best = timed
            .filter(|(_, said)| *said <= question.now)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        return best.map_or(entry.first_said(), |(_, said)| said);
    }
    if entry.last_said() <= question.now {
        return entry.last_said();
    }
    entry.memory.said_at.iter().copied().rfind(|said| *said <= question.now).unwrap_or(entry.first_said())
}

fn held_during(index: &NamespaceIndex, question: &Question, span: &Span, slot: Slot) -> bool {
    let graph = index.graph();
    index.entry(slot).edges().iter().any(|&edge| {
        let mut periods =
            graph.edge(edge).periods.iter().filter(|period| period.supports.contains(&Origin::Memory(slot)));
        let (subject, object) = graph.ends(edge);
        // A log repeats a value day after day, and then the day's own note is the best source.
        let is_value = is_attribute(index, edge);
        periods.any(|period| span.meets(period) && !(is_value && period.supports.len() > 1))
            && (question.names(subject) || question.names(object))
            && question.cues.ask_for(&graph.edge(edge).predicate)
    })
}

/// Among the candidates that match about equally well, prefers those at the wanted end of time.
fn measure_order(index: &NamespaceIndex, question: &Question, order: Order, candidates: &mut Candidates) {
    let relevance = |candidate: &Candidate| {
        candidate.signals[Signal::Meaning]
            + candidate.signals[Signal::WindowCoverage]
            + candidate.signals[Signal::Fact]
    };
    let is_event = |passage: PassageId| matches!(order, Order::Around { event, .. } if event == index.slot_of_passage(passage));
    let others = || candidates.iter().filter(|(passage, _)| !is_event(**passage));
    let best = others().map(|(_, candidate)| relevance(candidate)).fold(f32::EPSILON, f32::max);
    let contenders = others().filter(|(_, candidate)| relevance(candidate) >= CONTENDER * best);
    let time = |passage: PassageId| match (order, index.entry(index.slot_of_passage(passage))) {
        (Order::First, entry) if !entry.memory.has_sentence_times() => entry.first_said(),
        _ => said(index, question, passage),
    };
    let mut timed: Vec<_> = contenders.map(|(&passage, _)| (time(passage), passage)).collect();
    timed.sort();
    // Memories stored within an hour have no meaningful order, unless the question says "latest".
    let range = timed.last().zip(timed.first()).map_or(TimeDelta::zero(), |(last, first)| last.0 - first.0);
    match order {
        Order::Latest => timed.reverse(),
        Order::Around { event, is_before } => {
            let pivot = index.entry(event).first_said();
            timed.retain(|(time, _)| {
                (*time < pivot) == is_before && (*time - pivot).abs() >= TimeDelta::hours(1)
            });
            timed.sort_by_key(|(time, _)| (*time - pivot).abs());
        }
        _ if range < TimeDelta::hours(1) => return,
        Order::Last | Order::Present => timed.reverse(),
        Order::First => {}
    }
    let strength = if order == Order::Present { 0.4 } else { 1.0 };
    for (rank, together) in timed.chunk_by(|a, b| a.0 == b.0).enumerate() {
        for (_, passage) in together {
            candidates.entry(*passage).or_default().signals[Signal::Order] =
                strength / (1.0 + rank as f32).powi(2);
        }
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn among_equal_matches_the_end_of_time_that_is_asked_for_leads() {
        let index = [2021, 2020, 2022]
            .into_iter()
            .fold(Fixture::default(), |told, said| told.note(year(said), "Fired."))
            .build();
        let orders = |text: &str| {
            let mut candidates: Candidates = (0..3).map(|passage| (passage, Candidate::default())).collect();
            candidates.values_mut().for_each(|candidate| candidate.signals[Signal::Meaning] = 1.0);
            measure(&index, &Question::new(&index, text, Some(year(2025))), &mut candidates);
            Vec::from_iter(candidates.values().map(|candidate| candidate.signals[Signal::Order]))
        };
        assert_eq!(orders("the latest firing"), [0.25, 1.0 / 9.0, 1.0]);
        assert_eq!(orders("the first firing"), [0.25, 1.0, 1.0 / 9.0]);
        assert_eq!(orders("a firing"), [0.0; 3]);
    }
}
