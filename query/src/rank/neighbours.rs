//! The signals that a passage gets from its surroundings: a turn from the rest of its session, and a chunk
//! from the rest of its memory.

use std::array::from_fn;
use std::collections::BTreeMap;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{PassageId, Slot};

use super::bm25::TermSet;
use super::text::TextScores;
use super::{Signal, Signals};
use crate::filter::Filter;

/// How many neighbours on each side are looked at.
const WINDOW: usize = 3;
/// A note outside any session has no neighbours. Its own signals, times this, stand in for theirs, so that it
/// competes fairly with turns.
const OWN_CONTEXT: f32 = 0.5;
/// The length, in bytes, at which a passage gets half of what its neighbours add. A long one stands by itself.
const HALF_CONTEXT: f32 = 400.0;
/// What a session's best, second and third hits count for.
const SESSION_SHARES: [f32; 3] = [0.6, 0.25, 0.15];

/// The passages before and after one, the nearest first.
pub(super) fn around(
    index: &NamespaceIndex,
    filter: &Filter,
    passage: PassageId,
) -> [[Option<PassageId>; WINDOW]; 2] {
    let (slot, turns) = (index.slot_of_passage(passage), index.turns());
    let own = turns.passages(slot);
    let [earlier, later] = turns.around(slot).map(|side| {
        side.take(WINDOW).filter(|&turn| filter.is_visible(turn)).map(|turn| turns.passages(turn))
    });
    let mut before = (own.start..passage).rev().chain(earlier.flat_map(Iterator::rev));
    let mut after = (passage + 1..own.end).chain(later.flatten());
    [from_fn(|_| before.next()), from_fn(|_| after.next())]
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Session(u32),
    Memory(Slot),
}

fn group(index: &NamespaceIndex, passage: PassageId) -> Group {
    let slot = index.slot_of_passage(passage);
    index.turns().session(slot).map_or(Group::Memory(slot), Group::Session)
}

/// For each session among the hits, their scores in order and the terms that they hold.
pub(super) struct Sessions(BTreeMap<Group, (Vec<f32>, TermSet)>);

impl Sessions {
    pub fn new(index: &NamespaceIndex, text: &TextScores, hits: &[(PassageId, f32)]) -> Self {
        let mut sessions: BTreeMap<_, (Vec<f32>, TermSet)> = BTreeMap::new();
        for &(passage, score) in hits {
            let (scores, held) = sessions.entry(group(index, passage)).or_default();
            scores.push(score / hits[0].1.max(f32::EPSILON));
            *held |= text.held(passage);
        }
        Self(sessions)
    }
}

/// Whether a passage answers the one before it. Where no speakers are known, one that asks too is taken for the
/// same person's next question.
fn is_reply(index: &NamespaceIndex, before: PassageId, passage: PassageId) -> bool {
    let asks = |passage: PassageId| index.passages()[passage as usize].asks;
    let voice = |passage: PassageId| {
        let entry = index.entry(index.slot_of_passage(passage));
        (entry.speaker, entry.memory.role)
    };
    asks(before)
        && match (voice(before), voice(passage)) {
            ((None, None), (None, None)) => !asks(passage),
            (asker, own) => asker != own,
        }
}

pub(super) fn measure(
    index: &NamespaceIndex,
    filter: &Filter,
    text: &TextScores,
    sessions: &Sessions,
    passage: PassageId,
    signals: &mut Signals,
) {
    let [before, after] = around(index, filter, passage);
    let own_group = group(index, passage);
    let stand_in = if matches!(own_group, Group::Memory(_)) { OWN_CONTEXT } else { 0.0 };
    signals[Signal::MeaningNearby] = stand_in * signals[Signal::CloseMeaning];
    for neighbour in [before[1], after[1]].into_iter().flatten() {
        signals.raise(Signal::MeaningNearby, text.closeness(neighbour));
    }
    let neighbours = || before.iter().chain(&after).flatten().copied();
    let window = neighbours().map(|it| text.held(it)).fold(text.held(passage), |held, more| held | more);
    let [related, window_related] = text.expansion.coverages(index.keywords(), passage, neighbours());
    signals[Signal::Related] = related;
    let need = HALF_CONTEXT / (HALF_CONTEXT + index.passages()[passage as usize].length as f32);
    let with_context = |own: f32, together: f32| own + need * (together - own);
    signals[Signal::WindowCoverage] = with_context(text.coverage(text.held(passage)), text.coverage(window));
    signals[Signal::WindowRelated] = with_context(related, window_related);
    if let Some(asked) = before[0].filter(|&asked| is_reply(index, asked, passage)) {
        signals[Signal::Reply] = text.direct(asked);
    }
    if let Some((scores, held)) = sessions.0.get(&own_group) {
        let score = |rank: usize| scores.get(rank).copied().unwrap_or(0.0).max(stand_in * scores[0]);
        signals[Signal::Session] =
            SESSION_SHARES.iter().enumerate().map(|(rank, share)| share * score(rank)).sum();
        signals[Signal::SessionCoverage] = text.coverage(held | window);
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use memlace_engine::Result;

    use super::*;
    use crate::Search;

    #[test]
    fn a_turns_neighbours_are_of_its_session_and_had_been_said() -> Result<()> {
        let turns =
            (2020..).zip(["a", "b", "a", "a", "a"]).fold(Fixture::default(), |told, (said, session)| {
                told.note(year(said), "Hello.").with(|memory| memory.session = Some(session.to_owned()))
            });
        let (index, search) = (turns.build(), Search { as_of: Some(year(2023)), ..Search::default() });
        assert_eq!(
            around(&index, &Filter::new(&index, &search, None)?, 2),
            [[Some(0), None, None], [Some(3), None, None]]
        );
        Ok(())
    }
}
