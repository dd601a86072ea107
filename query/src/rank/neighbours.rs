//! The signals that a passage gets from its surroundings: a turn from the rest of its session, and a chunk
//! from the rest of its memory.

use std::array::from_fn;
use std::collections::BTreeMap;

use memlace_engine::index::{PassageId, Slot};
use memlace_engine::{NamespaceIndex, Result};

use super::bm25::TermSet;
use super::text::TextScores;
use super::{Signal, Signals};
use crate::filter::Filter;

/// How many neighbours on each side are looked at.
const WINDOW: usize = 3;
/// A note outside any session has no neighbours. Its own signals, times this, stand in for theirs, so that it
/// competes fairly with turns.
const OWN_CONTEXT: f32 = 0.5;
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

pub(super) fn measure(
    index: &NamespaceIndex,
    filter: &Filter,
    text: &mut TextScores,
    sessions: &Sessions,
    passage: PassageId,
    signals: &mut Signals,
) -> Result<()> {
    let [before, after] = around(index, filter, passage);
    let own_group = group(index, passage);
    let stand_in = if matches!(own_group, Group::Memory(_)) { OWN_CONTEXT } else { 0.0 };
    let sides = [([after[0], None], Signal::MeaningAfter), ([before[1], after[1]], Signal::MeaningNearby)];
    for (neighbours, meaning) in sides {
        signals[meaning] = stand_in * signals[Signal::CloseMeaning];
        for neighbour in neighbours.into_iter().flatten() {
            signals.raise(meaning, text.closeness(neighbour)?);
        }
    }
    let window = before
        .iter()
        .chain(&after)
        .flatten()
        .fold(text.held(passage), |held, &neighbour| held | text.held(neighbour));
    signals[Signal::WindowCoverage] = text.coverage(window);
    if let Some(asked) = before[0].filter(|&asked| index.passages()[asked as usize].asks) {
        signals[Signal::Reply] = text.direct(asked)?;
    }
    if let Some((scores, held)) = sessions.0.get(&own_group) {
        let score = |rank: usize| scores.get(rank).copied().unwrap_or(0.0).max(stand_in * scores[0]);
        signals[Signal::Session] =
            SESSION_SHARES.iter().enumerate().map(|(rank, share)| share * score(rank)).sum();
        signals[Signal::SessionCoverage] = text.coverage(held | window);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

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
