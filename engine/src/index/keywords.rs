//! A namespace's inverted index. Each namespace keeps its own term statistics, so that writes to another one
//! cannot change a score.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

use super::PassageId;
use crate::paging::{Paged, PagedMap};

/// For each term, the passages that hold it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Keywords {
    postings: PagedMap<String, Paged<Vec<(PassageId, u32)>>>,
    /// The [`Keywords::term_hash`] of each term of each passage, in order and concatenated.
    term_hashes: Vec<u32>,
    /// Where each passage ends in `term_hashes`.
    ends: Vec<u32>,
    passages: usize,
    total_length: usize,
}

impl Keywords {
    /// Passages arrive in the order of their ids, which keeps each list sorted.
    pub(super) fn insert(&mut self, passage: PassageId, terms: Vec<String>) {
        self.term_hashes.extend(terms.iter().map(|term| Self::term_hash(term)));
        self.ends.push(self.term_hashes.len() as u32);
        self.passages += 1;
        self.total_length += terms.len();
        for term in terms {
            let postings = self.postings.entry(term).or_default();
            match postings.last_mut() {
                Some((last, count)) if *last == passage => *count += 1,
                _ => postings.push((passage, 1)),
            }
        }
    }

    pub(super) fn remove(&mut self, passage: PassageId, terms: Vec<String>) {
        self.passages -= 1;
        self.total_length -= terms.len();
        for term in terms {
            let Some(postings) = self.postings.get_mut(&term) else { continue };
            if let Ok(at) = postings.binary_search_by_key(&passage, |(passage, _)| *passage) {
                postings.remove(at);
            }
            if postings.is_empty() {
                self.postings.remove(&term);
            }
        }
    }

    pub(super) fn release(&mut self) {
        self.postings.release_values();
    }

    /// The passages that hold a term, in order, each with how often.
    pub fn postings(&self, term: &str) -> &[(PassageId, u32)] {
        self.postings.get(term).map_or(&[], |postings| postings.as_slice())
    }

    /// How often a passage holds a term.
    pub fn count(&self, term: &str, passage: PassageId) -> u32 {
        let postings = self.postings(term);
        postings.binary_search_by_key(&passage, |(passage, _)| *passage).map_or(0, |at| postings[at].1)
    }

    /// The passages that hold every one of `terms`.
    pub fn with_all(&self, terms: &[String]) -> Vec<PassageId> {
        let rarest = terms.iter().map(|term| self.postings(term)).min_by_key(|postings| postings.len());
        let passages = rarest.unwrap_or_default().iter().map(|(passage, _)| *passage);
        passages.filter(|&passage| terms.iter().all(|term| self.count(term, passage) > 0)).collect()
    }

    /// The number of live passages.
    pub fn passage_count(&self) -> usize {
        self.passages
    }

    /// A term's hash. Collisions are too rare to matter to a ranking.
    pub fn term_hash(term: &str) -> u32 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(term) as u32
    }

    /// The hashes of a passage's terms, in order.
    #[inline]
    pub fn sequence(&self, passage: PassageId) -> &[u32] {
        let start = passage.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.term_hashes[start as usize..self.ends[passage as usize] as usize]
    }

    /// A passage's length in terms, as a multiple of the mean.
    #[inline]
    pub fn relative_length(&self, passage: PassageId) -> f32 {
        self.sequence(passage).len() as f32 * (self.passages as f32 / self.total_length.max(1) as f32)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn the_index_agrees_with_a_scan_of_the_live_passages(
            passages in prop::collection::vec((prop::collection::vec("[a-d]", 0..6), any::<bool>()), 0..12),
        ) {
            let mut keywords = Keywords::default();
            (0..).zip(&passages).for_each(|(id, (terms, _))| keywords.insert(id, terms.clone()));
            let (live, removed): (Vec<_>, Vec<_>) =
                (0..).zip(&passages).partition(|(_, (_, is_live))| *is_live);
            removed.into_iter().for_each(|(id, (terms, _))| keywords.remove(id, terms.clone()));

            let wanted = ["a".to_owned(), "b".to_owned()];
            let holders =
                live.iter().filter(|(_, (terms, _))| wanted.iter().all(|term| terms.contains(term)));
            prop_assert_eq!(keywords.with_all(&wanted), Vec::from_iter(holders.map(|(id, _)| *id)));
            prop_assert_eq!(keywords.passage_count(), live.len());
            let total: usize = live.iter().map(|(_, (terms, _))| terms.len()).sum();
            for (id, (terms, _)) in &live {
                prop_assert_eq!(
                    keywords.count("a", *id) as usize,
                    terms.iter().filter(|term| *term == "a").count()
                );
                let relative = (terms.len() * live.len()) as f32 / total.max(1) as f32;
                prop_assert!((keywords.relative_length(*id) - relative).abs() < 1e-4);
            }
        }
    }
}
