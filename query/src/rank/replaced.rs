//! A memory that was replaced ranks below what replaced it, even if its words match better.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, PassageId, Slot};

use super::recency::said;
use super::{Candidates, Question, SIGNALS, Signal};
use crate::outdated::{lapses, overlap, replacements, superseder};
use crate::wording::is_attribute;

/// A replacement whose meaning signal is within this of the old memory's is about the same thing.
const SAME_SUBJECT: f32 = 0.15;
/// A note of more sentences is about more than one value, so its revision counts only if that value is asked for.
const SHORT_NOTE: usize = 3;
/// Replacements of replacements are followed this far.
const LONGEST_CHAIN: usize = 16;

/// The sentences in which a memory states a fact, kept because a long memory has many passages.
type Stated = HashMap<(Slot, EdgeId), Vec<Range<usize>>>;

/// The memories that replaced a passage and that the question would rather have, each with whether the question
/// asks for what it changed.
fn successors(
    index: &NamespaceIndex,
    question: &Question,
    passage: PassageId,
    stated: &mut Stated,
) -> Vec<(Slot, bool)> {
    let (slot, graph) = (index.slot_of_passage(passage), index.graph());
    let is_asked_for = |edge: EdgeId| question.cues.ask_for(&graph.edge(edge).predicate);
    let newer = superseder(index, slot, question.now).filter(|_| !question.past.is_asked_about);
    let mut found = Vec::from_iter(newer.map(|newer| (newer, true)));
    let (entry, viewpoint) = (index.entry(slot), question.viewpoint());
    let mut is_here = |edge: EdgeId| {
        let sentences = || index.sentences_stating(slot, edge);
        entry.passages.len() == 1
            || overlap(stated.entry((slot, edge)).or_insert_with(sentences), &entry.bytes_of(passage))
    };
    let mut still_answers = None;
    for lapse in lapses(index, slot, viewpoint).filter(|lapse| !lapse.is_settled) {
        let (is_value, is_asked) = (is_attribute(index, lapse.edge), is_asked_for(lapse.edge));
        let sentences = entry.analysis().sentences.len();
        let is_aside = || match is_value {
            true => sentences > SHORT_NOTE,
            false => sentences > 1 && question.is_beside(entry, passage, &lapse.sentences(index)),
        };
        if !question.rejects_replaced(is_value)
            || (is_value && !is_here(lapse.edge))
            || (!is_asked && is_aside())
        {
            continue;
        }
        // A note often gives several values, and revising one leaves it the best source for the others.
        let mut holds_answer = || {
            let mut edges = index.entry(slot).edges().iter();
            edges.any(|&edge| viewpoint.holding(index, edge).is_some() && is_asked_for(edge) && is_here(edge))
        };
        if is_asked || !is_value || !*still_answers.get_or_insert_with(&mut holds_answer) {
            found.extend(lapse.successors.into_iter().map(|newer| (newer, is_asked)));
        }
    }
    found
}

/// Makes sure that what replaced a candidate is a candidate too.
pub(super) fn add_replacements(index: &NamespaceIndex, question: &Question, candidates: &mut Candidates) {
    let mut slots: BTreeSet<_> = candidates.keys().map(|&passage| index.slot_of_passage(passage)).collect();
    let mut newest: Vec<_> = slots.iter().copied().collect();
    for _ in 0..LONGEST_CHAIN {
        newest = newest
            .into_iter()
            .flat_map(|slot| replacements(index, slot, question.viewpoint()))
            .filter(|&slot| slots.insert(slot))
            .collect();
        candidates.extend(newest.iter().map(|&slot| (index.entry(slot).passages.start, Default::default())));
    }
}

/// Marks what is current, and lets a replacement match at least as well as what it replaced.
pub(super) fn measure(index: &NamespaceIndex, question: &Question, candidates: &mut Candidates) {
    let mut passages: Vec<_> = candidates.keys().copied().collect();
    // The oldest comes first, so that its signals are passed along a whole chain of replacements.
    passages.sort_by_cached_key(|&passage| said(index, question, passage));
    let mut stated = Stated::new();
    for passage in passages {
        let old = candidates[&passage].signals;
        let mut is_current = true;
        for (newer, is_asked_for) in successors(index, question, passage, &mut stated) {
            let newer_passages = candidates.range_mut(index.entry(newer).passages.clone());
            let successor = newer_passages
                .map(|(_, successor)| &mut successor.signals)
                .max_by(|a, b| a[Signal::Meaning].total_cmp(&b[Signal::Meaning]));
            let is_alike = successor
                .as_ref()
                .is_some_and(|successor| successor[Signal::Meaning] + SAME_SUBJECT >= old[Signal::Meaning]);
            is_current &= !is_asked_for && !is_alike;
            if let Some(successor) = successor.filter(|_| is_asked_for || is_alike) {
                for &(signal, ..) in SIGNALS {
                    successor.raise(signal, old[signal]);
                }
            }
        }
        candidates.entry(passage).or_default().signals[Signal::Current] = f32::from(is_current);
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, Triple, year};

    use super::*;

    /// The `Words` and `Current` signals of a chain of three facts, when only the first matches.
    fn measured(facts: [Triple; 3], text: &str) -> Vec<(f32, f32)> {
        let told =
            (2020..).zip(facts).fold(Fixture::default(), |told, (said, fact)| told.fact(year(said), fact));
        let index = told.build();
        let (question, mut candidates) = (Question::new(&index, text, Some(year(2025))), Candidates::new());
        candidates.entry(0).or_default().signals[Signal::Words] = 1.0;
        add_replacements(&index, &question, &mut candidates);
        measure(&index, &question, &mut candidates);
        candidates.values().map(|it| (it.signals[Signal::Words], it.signals[Signal::Current])).collect()
    }

    const INHERITED: [(f32, f32); 3] = [(1.0, 0.0), (1.0, 0.0), (1.0, 1.0)];
    const UNTOUCHED: [(f32, f32); 3] = [(1.0, 1.0), (0.0, 1.0), (0.0, 1.0)];

    #[test]
    fn the_end_of_a_chain_inherits_the_match_unless_the_question_is_about_the_past() {
        let homes = ["Oslo", "Bergen", "Tromsø"].map(|home| ("Ola", "lives_in", home));
        assert_eq!(measured(homes, "Where does Ola live?"), INHERITED);
        assert_eq!(measured(homes, "Where did Ola live?"), UNTOUCHED);
    }

    #[test]
    fn the_past_tense_alone_does_not_ask_for_an_earlier_value() {
        let prices = ["$1:value", "$2:value", "$3:value"].map(|price| ("Atlas:project", "price", price));
        assert_eq!(measured(prices, "What did Atlas cost?"), INHERITED);
        for earlier in ["What was the original price?", "What is the old price?", "What did it cost in 2020?"]
        {
            assert_eq!(measured(prices, earlier), UNTOUCHED, "{earlier}");
        }
    }
}
