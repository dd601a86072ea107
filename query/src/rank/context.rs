//! What a passage borrows from its surroundings: a turn from its session, a chunk from its memory.

use std::collections::HashMap;

use memlace_engine::space::{PassageId, Slot};
use memlace_engine::{Result, Space};

use super::text::{TermSet, TextScores};
use super::{Signal, Signals};
use crate::filter::Filter;

/// Neighbours on each side that a passage borrows from.
const REACH: usize = 3;
/// A lone note has no neighbours. It stands in for them at this share, to compete fairly with turns.
const OWN_CONTEXT: f32 = 0.5;
/// What a session's best, second and third hits count for.
const SESSION_SHARES: [f32; 3] = [0.6, 0.25, 0.15];

/// The passages before and after one, the nearest first.
pub(super) fn around(space: &Space, filter: &Filter, passage: PassageId) -> [Vec<PassageId>; 2] {
    let slot = space.slot_of_passage(passage);
    let own = &space.entry(slot).passages;
    let [earlier, later] = space.turns_around(slot, REACH).map(|turns| {
        turns
            .into_iter()
            .filter(|&turn| filter.is_visible(turn))
            .map(|turn| space.entry(turn).passages.clone())
    });
    [
        (own.start..passage).rev().chain(earlier.flat_map(Iterator::rev)).take(REACH).collect(),
        (passage + 1..own.end).chain(later.flatten()).take(REACH).collect(),
    ]
}

#[derive(PartialEq, Eq, Hash)]
enum Group<'a> {
    Session(&'a str),
    Memory(Slot),
}

fn group(space: &Space, passage: PassageId) -> Group<'_> {
    let slot = space.slot_of_passage(passage);
    space.entry(slot).memory.session.as_deref().map_or(Group::Memory(slot), Group::Session)
}

/// For each session among the hits, their scores in order and the terms that they hold.
pub(super) struct Sessions<'a>(HashMap<Group<'a>, (Vec<f32>, TermSet)>);

impl<'a> Sessions<'a> {
    pub fn new(space: &'a Space, text: &TextScores, hits: &[(PassageId, f32)]) -> Self {
        let mut sessions: HashMap<_, (Vec<f32>, TermSet)> = HashMap::new();
        for &(passage, score) in hits {
            let (scores, held) = sessions.entry(group(space, passage)).or_default();
            scores.push(score / hits[0].1.max(f32::EPSILON));
            *held |= text.held(passage);
        }
        Self(sessions)
    }
}

pub(super) fn measure(
    space: &Space,
    filter: &Filter,
    text: &mut TextScores,
    sessions: &Sessions,
    passage: PassageId,
    signals: &mut Signals,
) -> Result<()> {
    let [before, after] = around(space, filter, passage);
    let own_group = group(space, passage);
    let stand_in = if matches!(own_group, Group::Memory(_)) { OWN_CONTEXT } else { 0.0 };
    let nearby: Vec<_> = before.iter().skip(1).take(1).chain(after.iter().skip(1).take(1)).copied().collect();
    let sides = [
        (before.get(..1).unwrap_or_default(), Signal::MeaningBefore, Signal::WordsBefore),
        (after.get(..1).unwrap_or_default(), Signal::MeaningAfter, Signal::WordsAfter),
        (&nearby, Signal::MeaningNearby, Signal::WordsNearby),
    ];
    for (neighbours, meaning, words) in sides {
        signals[meaning] = stand_in * signals[Signal::CloseMeaning];
        signals[words] = stand_in * signals[Signal::Words];
        for &neighbour in neighbours {
            signals.raise(meaning, text.closeness(neighbour)?);
            signals.raise(words, text.words(neighbour));
        }
    }
    let window =
        before.iter().chain(&after).fold(text.held(passage), |held, &neighbour| held | text.held(neighbour));
    signals[Signal::WindowCoverage] = text.coverage(window);
    if let Some(&asked) = before.first() {
        let is_question = space.entry(space.slot_of_passage(asked)).text_of(asked).contains('?');
        signals[Signal::Reply] = f32::from(is_question) * text.direct(asked)?;
    }
    if let Some((scores, held)) = sessions.0.get(&own_group) {
        let score = |rank: usize| scores.get(rank).copied().unwrap_or(0.0).max(stand_in * scores[0]);
        signals[Signal::Session] =
            SESSION_SHARES.iter().enumerate().map(|(rank, share)| share * score(rank)).sum();
        signals[Signal::SessionCoverage] = text.coverage(held | window);
    }
    Ok(())
}
