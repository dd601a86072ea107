//! How close each passage is to a query: from memory, or for a large namespace from LanceDB.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Store;
use crate::ledger::Sequence;
use crate::space::{PassageId, Slot};
use crate::{Result, Space};

/// With a filter that leaves this few passages, fetching each is quicker than searching.
const FEW: usize = 2000;

/// The cosines between one query and a space's passages. They are the same from either source.
pub struct Similarity<'a> {
    store: &'a Store,
    space: &'a Space,
    query: Vec<f32>,
    fetched: HashMap<PassageId, f32>,
}

impl Store {
    /// How alike two memories are: the least cosine between their passages, taken in order.
    pub fn likeness(&self, space: &Space, a: Slot, b: Slot) -> Result<f32> {
        let (a, b) = (self.vectors_of(space, a)?, self.vectors_of(space, b)?);
        let cosines = a.chunks(space.dimension()).zip(b.chunks(space.dimension())).map(|(a, b)| dot(a, b));
        Ok(cosines.reduce(f32::min).filter(|_| a.len() == b.len()).unwrap_or(0.0))
    }

    fn vectors_of<'a>(&self, space: &'a Space, slot: Slot) -> Result<Cow<'a, [f32]>> {
        let entry = space.entry(slot);
        Ok(match space.vectors() {
            Some(held) => held[entry.passages.start as usize * space.dimension()
                ..entry.passages.end as usize * space.dimension()]
                .into(),
            None => self
                .ledger
                .read()?
                .vectors(entry.key)?
                .map(|vectors| vectors.values)
                .unwrap_or_default()
                .into(),
        })
    }

    /// Compares the unit vector `query` with the passages of `space`.
    pub fn similarity<'a>(&'a self, space: &'a Space, query: Vec<f32>) -> Similarity<'a> {
        Similarity { store: self, space, query, fetched: HashMap::new() }
    }
}

impl Similarity<'_> {
    /// Whether the query has no vector, as when no model is used.
    pub fn is_blind(&self) -> bool {
        self.query.iter().all(|value| *value == 0.0)
    }

    /// The cosine of one live passage.
    pub fn of(&mut self, passage: PassageId) -> Result<f32> {
        if let Some(vectors) = self.space.vectors() {
            return Ok(dot(
                &self.query,
                &vectors[passage as usize * self.space.dimension()..][..self.space.dimension()],
            ));
        }
        if !self.fetched.contains_key(&passage) {
            self.fetch(self.space.slot_of_passage(passage))?;
        }
        Ok(self.fetched.get(&passage).copied().unwrap_or(0.0))
    }

    /// The closest `count` of the live passages whose memories are `allowed`, the closest first.
    pub fn best(&mut self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Result<Vec<(PassageId, f32)>> {
        if self.is_blind() {
            return Ok(Vec::new());
        }
        let passages =
            (0..).zip(self.space.passages()).filter(|(_, passage)| passage.is_live && allowed(passage.slot));
        let mut passages: Vec<PassageId> = passages.map(|(id, _)| id).collect();
        if self.space.vectors().is_none() && passages.len() > FEW.min(self.space.passages().len() / 2) {
            self.search_view(count, allowed)?;
            passages.retain(|passage| self.fetched.contains_key(passage));
        }
        let mut scored = passages
            .into_iter()
            .map(|passage| Ok((passage, self.of(passage)?)))
            .collect::<Result<Vec<_>>>()?;
        let order = |a: &(PassageId, f32), b: &(PassageId, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < scored.len() {
            scored.select_nth_unstable_by(count, order);
            scored.truncate(count);
        }
        scored.sort_unstable_by(order);
        Ok(scored)
    }

    fn search_view(&mut self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Result<()> {
        let space = self.space;
        let Ok(views) = self.store.views() else { return self.fetch_after(0, allowed) };
        let position = views.vectors.position();
        let mut asked = count.saturating_mul(2);
        loop {
            let nearest = views.vectors.nearest(space.namespace(), &self.query, asked)?;
            let usable = nearest.iter().filter_map(|chunk| {
                let entry = space.entry(space.slot_of_key(chunk.key).filter(|&slot| allowed(slot))?);
                let passage =
                    entry.passages.clone().nth(chunk.index).filter(|_| entry.revision == chunk.revision)?;
                Some((passage, dot(&self.query, &chunk.vector)))
            });
            let usable: Vec<_> = usable.collect();
            if usable.len() >= count || nearest.len() < asked {
                self.fetched.extend(usable);
                break;
            }
            asked = asked.saturating_mul(4);
        }
        self.fetch_after(position, allowed)
    }

    /// Fetches what a view that has come as far as `position` lacks.
    fn fetch_after(&mut self, position: Sequence, allowed: &dyn Fn(Slot) -> bool) -> Result<()> {
        let mut newer =
            self.space.entries().filter(|(slot, entry)| entry.revision > position && allowed(*slot));
        newer.try_for_each(|(slot, _)| self.fetch(slot))
    }

    fn fetch(&mut self, slot: Slot) -> Result<()> {
        let entry = self.space.entry(slot);
        let vectors = self.store.vectors_of(self.space, slot)?;
        self.fetched.extend(
            entry
                .passages
                .clone()
                .zip(vectors.chunks(self.space.dimension()).map(|vector| dot(&self.query, vector))),
        );
        Ok(())
    }
}

/// Independent sums, which the compiler turns into SIMD.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0_f32; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().copied().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
