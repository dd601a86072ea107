//! Soft matching: how near a passage comes to each of the question's terms, counting the words related to it.

use memlace_engine::index::{Keywords, PassageId};

use super::Question;
use super::question::MOST_TERMS;
use super::thesaurus::related;

/// The size of the filter that spares most of a passage's terms a lookup.
const FILTER_BITS: usize = 1 << 13;

/// For each of the question's terms, the closeness of the closest term that some passages have.
type Nearness = [u8; MOST_TERMS];

/// The question's terms and those related to them.
pub(super) struct Expansion {
    /// A term's hash, the number of the question's term that it is near, and how near. They are in order.
    terms: Vec<(u32, usize, u8)>,
    filter: Vec<bool>,
    /// What a step of closeness counts for, in each of the question's terms.
    weights: Vec<f32>,
}

impl Expansion {
    pub fn of(question: &Question) -> Self {
        let mut terms = Vec::new();
        for (number, (term, _)) in question.terms.iter().enumerate() {
            // One name is close to another, and stands for nothing like it.
            let others = related(term).filter(|_| !question.name_terms.contains(term));
            let all = others.map(|(other, closeness)| (Keywords::term_hash(other), closeness));
            let all = all.chain([(Keywords::term_hash(term), u8::MAX)]);
            terms.extend(all.map(|(hash, closeness)| (hash, number, closeness)));
        }
        terms.sort_unstable();
        let mut filter = vec![false; FILTER_BITS];
        terms.iter().for_each(|&(hash, ..)| filter[hash as usize % FILTER_BITS] = true);
        let whole = f32::from(u8::MAX) * question.terms.iter().map(|(_, weight)| weight).sum::<f32>();
        Self { terms, filter, weights: question.terms.iter().map(|(_, weight)| weight / whole).collect() }
    }

    /// The share of the question's weight that a passage matches, alone and then together with its neighbours.
    pub fn coverages(
        &self,
        keywords: &Keywords,
        passage: PassageId,
        neighbours: impl Iterator<Item = PassageId>,
    ) -> [f32; 2] {
        let mut nearness = [0; MOST_TERMS];
        self.scan(keywords.sequence(passage), &mut nearness);
        let alone = self.coverage(&nearness);
        neighbours.for_each(|neighbour| self.scan(keywords.sequence(neighbour), &mut nearness));
        [alone, self.coverage(&nearness)]
    }

    fn coverage(&self, nearness: &Nearness) -> f32 {
        self.weights.iter().zip(nearness).map(|(weight, near)| weight * f32::from(*near)).sum()
    }

    fn scan(&self, hashes: &[u32], nearness: &mut Nearness) {
        for &hash in hashes.iter().filter(|&&hash| self.filter[hash as usize % FILTER_BITS]) {
            let from = &self.terms[self.terms.partition_point(|(other, ..)| *other < hash)..];
            for &(_, number, closeness) in from.iter().take_while(|(other, ..)| *other == hash) {
                nearness[number] = closeness.max(nearness[number]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    fn coverages<const N: usize>(question: &str, texts: [&str; N]) -> [f32; N] {
        let index = texts.iter().fold(Fixture::default(), |all, text| all.note(year(2020), text)).build();
        let expansion = Expansion::of(&Question::new(&index, question, None));
        std::array::from_fn(|at| expansion.coverages(index.keywords(), at as PassageId, [].into_iter())[0])
    }

    #[test]
    fn a_related_word_counts_for_less_than_the_word_itself_and_more_than_any_other() {
        let [same, related, other] = coverages("Which doctor?", ["A doctor.", "A physician.", "A kiln."]);
        assert!((same - 1.0).abs() < 1e-6 && (0.4..1.0).contains(&related) && other == 0.0);
    }

    #[test]
    fn a_name_matches_only_itself() {
        assert_eq!(coverages("Who is in Norway?", ["Sweden."]), [0.0]);
    }
}
