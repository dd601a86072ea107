//! How close each passage is to a query. The closest are found by their sketches or, past the memory budget, in
//! LanceDB.

use std::cell::OnceCell;

use super::Core;
use crate::index::{Codes, PassageId, Slot};
use crate::{NamespaceIndex, Result};

/// With a filter that leaves this few passages, fetching each is quicker than searching.
const FEW: usize = 2000;
/// The binary sketches shortlist this many passages for an exact comparison, and one more for every
/// `SHORTLIST_SHARE` in the index.
const SHORTLIST: usize = 1000;
const SHORTLIST_SHARE: usize = 200;
/// How many distances are sampled to estimate the one at which the shortlist ends.
const SAMPLE: usize = 4096;

/// The cosines between one query and an index's passages.
pub struct Similarity<'a> {
    core: &'a Core,
    index: &'a NamespaceIndex,
    query: Codes,
    distances: OnceCell<Option<Vec<u16>>>,
}

/// Whether an index's sketches would take over half of the memory budget, so that LanceDB is searched instead.
pub(crate) fn is_searched_in_view(core: &Core, index: &NamespaceIndex) -> bool {
    index.vectors().sketch_bytes() > core.indexes.budget() / 2
}

/// The passages that are no farther than `reach`. Few are, so they are looked for 32 at a time.
fn within(distances: &[u16], reach: u16) -> Vec<PassageId> {
    let mut found = Vec::new();
    for (start, run) in (0..).step_by(32).zip(distances.chunks(32)) {
        if run.iter().fold(false, |any, distance| any | (*distance <= reach)) {
            found.extend(
                (start..).zip(run).filter(|(_, distance)| **distance <= reach).map(|(passage, _)| passage),
            );
        }
    }
    found
}

impl<'a> Similarity<'a> {
    /// Compares the unit vector `query` with the passages of `index`.
    pub(crate) fn new(core: &'a Core, index: &'a NamespaceIndex, query: &[f32]) -> Self {
        Self { core, index, query: Codes::of(query, index.vectors().dimension), distances: OnceCell::new() }
    }

    /// The cosine of one live passage.
    pub fn of(&self, passage: PassageId) -> f32 {
        self.index.vectors().cosine(passage as usize, &self.query)
    }

    /// The closest `count` of the live passages whose memories are `allowed`, the closest first.
    /// There are none if the query has no vector, as when no model is used.
    pub fn best(&self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Result<Vec<(PassageId, f32)>> {
        let index = self.index;
        let is_wanted = |passage: &PassageId| index.live_slot(*passage).is_some_and(allowed);
        let every = || (0..index.passages().len() as PassageId).filter(is_wanted).collect::<Vec<_>>();
        let passages = match is_searched_in_view(self.core, index) {
            _ if self.query.is_zero() => Vec::new(),
            false => self.shortlist(count, &is_wanted).unwrap_or_else(every),
            true => match every() {
                few if few.len() <= FEW.min(index.passages().len() / 2) => few,
                all => self.search_view(count, allowed)?.unwrap_or(all),
            },
        };
        let mut scored: Vec<_> = passages.into_iter().map(|passage| (passage, self.of(passage))).collect();
        let order = |a: &(PassageId, f32), b: &(PassageId, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < scored.len() {
            scored.select_nth_unstable_by(count, order);
            scored.truncate(count);
        }
        scored.sort_unstable_by(order);
        Ok(scored)
    }

    /// The wanted passages whose sketches are nearest, if there are sketches.
    fn shortlist(&self, count: usize, is_wanted: &impl Fn(&PassageId) -> bool) -> Option<Vec<PassageId>> {
        let distances =
            self.distances.get_or_init(|| self.index.vectors().distances(&self.query)).as_ref()?;
        let enough = count.saturating_mul(4).max(SHORTLIST + distances.len() / SHORTLIST_SHARE);
        // An odd step keeps the sample from following a pattern, such as two speakers taking turns.
        let step = (distances.len() / SAMPLE) | 1;
        let sample = (0..).zip(distances).step_by(step).filter(|(passage, _)| is_wanted(passage));
        let mut sample: Vec<_> = sample.map(|(_, distance)| *distance).collect();
        let mut place = enough / step;
        loop {
            let reach = if place < sample.len() { *sample.select_nth_unstable(place).1 } else { u16::MAX };
            let mut found = within(distances, reach);
            found.retain(is_wanted);
            if found.len() >= enough / 2 || reach == u16::MAX {
                return Some(found);
            }
            place = 2 * place + 1;
        }
    }

    /// The nearest passages in LanceDB, and those that it does not have yet. `None` if the store has no views.
    fn search_view(&self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Result<Option<Vec<PassageId>>> {
        let (index, Ok(views)) = (self.index, self.core.views.current()) else { return Ok(None) };
        if views.vectors.ask_for_index() {
            self.core.backlog.wake(None);
        }
        let (position, query) = (views.vectors.position(), self.query.values(0).collect::<Vec<_>>());
        let mut asked = count.saturating_mul(2);
        loop {
            let nearest = views.vectors.nearest(index.namespace(), &query, asked)?;
            let usable = nearest.iter().filter_map(|chunk| {
                let entry = index.entry(index.slot_of_key(chunk.key).filter(|&slot| allowed(slot))?);
                entry
                    .passages
                    .clone()
                    .nth(chunk.index)
                    .filter(|_| entry.revision == chunk.revision && entry.revision <= position)
            });
            let mut usable: Vec<_> = usable.collect();
            if usable.len() >= count || nearest.len() < asked {
                let newer =
                    self.core.ledger.read()?.changes(Some(index.namespace()), position, usize::MAX)?;
                let newer = newer.into_iter().filter_map(|change| index.slot_of_key(change.key?));
                usable.extend(
                    newer.filter(|&slot| allowed(slot)).flat_map(|slot| index.turns().passages(slot)),
                );
                usable.sort_unstable();
                usable.dedup();
                return Ok(Some(usable));
            }
            asked = asked.saturating_mul(4);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_scan_by_runs_finds_what_a_plain_scan_does(
            distances in prop::collection::vec(0..50_u16, 0..200),
            reach in 0..8_u16,
        ) {
            let plain = (0..).zip(&distances).filter(|(_, distance)| **distance <= reach);
            prop_assert_eq!(within(&distances, reach), Vec::from_iter(plain.map(|(passage, _)| passage)));
        }
    }
}
