//! The order of each session's turns. A search asks for hundreds of neighbours, so the turns form a doubly
//! linked list.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{PassageId, Slot};
use crate::ledger::Key;
use crate::paging::Paged;
use crate::time::Time;

/// One memory's passages and its position in its session.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Turn {
    passages: Range<PassageId>,
    session: Option<u32>,
    /// The turns before and after it.
    neighbours: [Option<Slot>; 2],
}

/// Each memory's passages, session and neighbours, by slot.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Turns {
    turns: Vec<Turn>,
    numbers: Paged<HashMap<String, u32>>,
    order: Paged<BTreeMap<(u32, Time, Key), Slot>>,
}

impl Turns {
    /// Adds the memory in the next slot.
    pub(super) fn insert(
        &mut self,
        passages: Range<PassageId>,
        session: Option<&String>,
        (said, key): (Time, Key),
    ) {
        let (slot, unused) = (self.turns.len() as Slot, self.numbers.len() as u32);
        let session = session.map(|name| *self.numbers.entry(name.clone()).or_insert(unused));
        self.turns.push(Turn { passages, session, neighbours: [None; 2] });
        let Some(session) = session else { return };
        let place = (session, said, key);
        let nearest = [self.order.range(..place).next_back(), self.order.range(place..).next()];
        let [before, after] =
            nearest.map(|turn| turn.filter(|(other, _)| other.0 == session).map(|(_, slot)| *slot));
        self.link(before, Some(slot));
        self.link(Some(slot), after);
        self.order.insert(place, slot);
    }

    pub(super) fn remove(&mut self, slot: Slot, (said, key): (Time, Key)) {
        let Turn { session, neighbours: [before, after], .. } = self.turns[slot as usize];
        self.link(before, after);
        session.map(|session| self.order.remove(&(session, said, key)));
    }

    fn link(&mut self, before: Option<Slot>, after: Option<Slot>) {
        before.into_iter().for_each(|slot| self.turns[slot as usize].neighbours[1] = after);
        after.into_iter().for_each(|slot| self.turns[slot as usize].neighbours[0] = before);
    }

    /// A memory's passages.
    #[inline]
    pub fn passages(&self, slot: Slot) -> Range<PassageId> {
        self.turns[slot as usize].passages.clone()
    }

    /// A number that stands for a memory's session.
    #[inline]
    pub fn session(&self, slot: Slot) -> Option<u32> {
        self.turns[slot as usize].session
    }

    /// The turns before a memory in its session, and those after it, the nearest first.
    pub fn around(&self, slot: Slot) -> [impl Iterator<Item = Slot>; 2] {
        [0, 1].map(|side| {
            let next = move |slot: &Slot| self.turns[*slot as usize].neighbours[side];
            std::iter::successors(next(&slot), next)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::fixture::year;
    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn a_turns_neighbours_are_its_sessions_live_turns_in_order_of_time(
            said in prop::collection::vec(("[ab]", 2020..2024, any::<bool>()), 0..12),
        ) {
            let mut turns = Turns::default();
            let order = |slot: Slot| (year(said[slot as usize].1), Key::from(slot));
            for (slot, (session, ..)) in (0..).zip(&said) {
                turns.insert(slot..slot + 1, Some(session), order(slot));
            }
            let (mut live, removed): (Vec<Slot>, Vec<_>) =
                (0..said.len() as Slot).partition(|&slot| said[slot as usize].2);
            removed.into_iter().for_each(|slot| turns.remove(slot, order(slot)));
            live.sort_by_key(|&slot| order(slot));
            for &slot in &live {
                let [before, after] = turns.around(slot).map(Vec::from_iter);
                let linked: Vec<_> = before.into_iter().rev().chain([slot]).chain(after).collect();
                let session =
                    live.iter().copied().filter(|&other| said[other as usize].0 == said[slot as usize].0);
                prop_assert_eq!(linked, Vec::from_iter(session));
            }
        }
    }
}
