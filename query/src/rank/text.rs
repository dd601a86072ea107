//! How well a passage's own text matches the question, in meaning and in words.

use memlace_engine::index::{Passage, PassageId, Slot};
use memlace_engine::{NamespaceIndex, Result, Similarity};

use super::bm25::{Bm25, Match, TermSet};
use super::related::Expansion;
use super::{EVIDENCE, Question, Signal, Signals};
use crate::filter::Filter;

/// A cosine this far below the best counts for nothing.
const MEANING_RANGE: f32 = 0.6;
/// With each step of this size below the best, closeness falls by a factor of e.
const CLOSENESS_STEP: f32 = 0.12;
/// Phrases are looked for only in passages that hold this share of the terms.
const PHRASE_COVERAGE: f32 = 0.3;
/// The length, in bytes, at which a passage has half of full substance.
const HALF_SUBSTANCE: f32 = 100.0;
/// Stands in for the cosine of a passage that holds all the terms, when it or the question has no vector.
const COSINE_OF_FULL_COVERAGE: f32 = 0.7;

pub(super) struct TextScores<'a> {
    index: &'a NamespaceIndex,
    question: &'a Question,
    similarity: Similarity<'a>,
    closest: Vec<(PassageId, f32)>,
    best_cosine: f32,
    bm25: Bm25,
    pub expansion: Expansion,
    /// The best BM25 matches that the filter allows, in order.
    matching: Vec<Match>,
    /// The terms that any allowed passage holds.
    anywhere: TermSet,
}

/// Keeps the best `count` matches in order, and returns the lowest of their scores.
fn keep_best(matches: &mut Vec<Match>, count: usize) -> f32 {
    matches.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.passage.cmp(&b.passage)));
    matches.truncate(count);
    matches.last().map_or(0.0, |last| last.score)
}

impl<'a> TextScores<'a> {
    pub fn new(
        similarity: Similarity<'a>,
        index: &'a NamespaceIndex,
        question: &'a Question,
        filter: &Filter,
        depth: usize,
    ) -> Result<Self> {
        let closest = similarity.best(depth, &|slot| filter.allows(slot))?;
        let bm25 = Bm25::new(index, &question.terms);
        let (mut matching, mut anywhere, mut least) = (Vec::new(), 0, 0.0);
        for found in bm25.matches() {
            let has_new_term = found.held & !anywhere != 0;
            if (found.score > least || has_new_term) && filter.allows(index.slot_of_passage(found.passage)) {
                anywhere |= found.held;
                matching.push(*found);
                if matching.len() > 4 * depth {
                    least = keep_best(&mut matching, depth);
                }
            }
        }
        keep_best(&mut matching, depth);
        let best_cosine = closest.first().map_or(0.0, |(_, cosine)| *cosine);
        let expansion = Expansion::of(question);
        let mut scores =
            Self { index, question, similarity, closest, best_cosine, bm25, expansion, matching, anywhere };
        for found in scores.matching.clone() {
            scores.best_cosine = scores.cosine(found.passage).max(scores.best_cosine);
        }
        Ok(scores)
    }

    /// A memory that waits for the models has a vector of zeros, and is judged by its words meanwhile.
    fn cosine(&self, passage: PassageId) -> f32 {
        let cosine = if self.lacks_vectors() { 0.0 } else { self.similarity.of(passage) };
        if cosine == 0.0 { COSINE_OF_FULL_COVERAGE * self.coverage(self.held(passage)) } else { cosine }
    }

    /// The best passages by meaning, and the best by words.
    pub fn best(&self) -> Vec<PassageId> {
        self.closest
            .iter()
            .map(|(passage, _)| *passage)
            .chain(self.matching.iter().map(|found| found.passage))
            .collect()
    }

    /// The best `count` of some memories' passages by meaning, and as many by words.
    pub fn best_among(&self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Result<Vec<PassageId>> {
        let is_allowed = |found: &&Match| allowed(self.index.slot_of_passage(found.passage));
        let mut matching = self.bm25.matches().iter().filter(is_allowed).copied().collect();
        keep_best(&mut matching, count);
        let closest = self.similarity.best(count, allowed)?.into_iter().map(|(passage, _)| passage);
        Ok(closest.chain(matching.into_iter().map(|found| found.passage)).collect())
    }

    /// Whether there is no vector to compare with, so that meaning counts for nothing.
    pub fn lacks_vectors(&self) -> bool {
        self.closest.is_empty()
    }

    fn cosine_below_best(&self, passage: PassageId) -> f32 {
        if self.lacks_vectors() {
            return f32::INFINITY;
        }
        (self.best_cosine - self.cosine(passage)).max(0.0)
    }

    pub fn closeness(&self, passage: PassageId) -> f32 {
        (-self.cosine_below_best(passage) / CLOSENESS_STEP).exp()
    }

    pub fn words(&self, passage: PassageId) -> f32 {
        self.matching.first().map_or(0.0, |best| (self.bm25.of(passage).score / best.score).min(1.0))
    }

    /// The mean of the passage's semantic and keyword scores.
    pub fn direct(&self, passage: PassageId) -> f32 {
        (self.closeness(passage) + self.words(passage)) / 2.0
    }

    pub fn held(&self, passage: PassageId) -> TermSet {
        self.bm25.of(passage).held
    }

    /// The share of the question's weight that these terms have.
    pub fn coverage(&self, held: TermSet) -> f32 {
        let weights = self.question.terms.iter().enumerate();
        let (covered, all) = weights.fold((0.0, 0.0), |(covered, all), (bit, (_, weight))| {
            (covered + weight * (held >> bit & 1) as f32, all + weight)
        });
        covered / f32::max(all, f32::EPSILON)
    }

    pub fn measure(&self, passage: PassageId, signals: &mut Signals) {
        let Passage { length, is_question, .. } = self.index.passages()[passage as usize];
        signals[Signal::Meaning] = (1.0 - self.cosine_below_best(passage) / MEANING_RANGE).max(0.0);
        signals[Signal::CloseMeaning] = self.closeness(passage);
        signals[Signal::Substance] =
            signals[Signal::Meaning] * length as f32 / (length as f32 + HALF_SUBSTANCE);
        signals[Signal::Words] = self.words(passage);
        signals[Signal::Statement] = signals[Signal::Words] * f32::from(!is_question);
        if self.coverage(self.held(passage)) >= PHRASE_COVERAGE && self.held(passage).count_ones() > 1 {
            let (own, asked) = (self.index.keywords().sequence(passage), &self.question.sequence);
            let kept = asked.windows(2).filter(|pair| own.windows(2).any(|other| other == *pair)).count();
            signals[Signal::Phrases] = kept as f32 / (asked.len() - 1) as f32;
        }
    }

    /// The best cosine, the best coverage, and the shares of the terms and names that occur anywhere.
    pub fn evidence(&self) -> [f32; EVIDENCE] {
        let coverage = self.matching.iter().map(|found| self.coverage(found.held)).fold(0.0, f32::max);
        [self.best_cosine, coverage, self.coverage(self.anywhere), self.question.known_names]
    }
}
