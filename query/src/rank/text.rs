//! How well a passage's own text matches the question, in meaning and in words.

use memlace_engine::space::{PassageId, Slot};
use memlace_engine::{Result, Similarity, Space};
use memlace_extract::text::terms;

use super::{EVIDENCE, Question, Signal, Signals};
use crate::filter::Filter;

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.5;
/// A cosine this far below the best counts for nothing.
const MEANING_RANGE: f32 = 0.6;
/// With each step of this size below the best, closeness falls by a factor of e.
const CLOSENESS_STEP: f32 = 0.12;
/// Phrases are looked for only in passages that hold this share of the terms.
const PHRASE_COVERAGE: f32 = 0.3;
/// The length, in bytes, at which a passage has half of full substance.
const HALF_SUBSTANCE: f32 = 100.0;
/// Stands in for the best cosine when there are no vectors.
const COSINE_OF_FULL_COVERAGE: f32 = 0.7;

/// Which of the question's terms a text holds, a bit each.
pub(super) type TermSet = u64;

pub(super) struct TextScores<'a> {
    space: &'a Space,
    question: &'a Question,
    similarity: Similarity<'a>,
    closest: Vec<(PassageId, f32)>,
    /// By passage: BM25, and the terms that it holds.
    matches: Vec<(f32, TermSet)>,
    /// The allowed passages that hold any term, the best first as far as `depth`.
    matching: Vec<PassageId>,
    depth: usize,
}

impl<'a> TextScores<'a> {
    pub fn new(
        mut similarity: Similarity<'a>,
        space: &'a Space,
        question: &'a Question,
        filter: &Filter,
        depth: usize,
    ) -> Result<Self> {
        let closest = similarity.best(depth, &|slot| filter.allows(slot))?;
        let mut matches = vec![(0.0_f32, 0); space.passages().len()];
        let mut matching = Vec::new();
        for (bit, (term, weight)) in question.terms.iter().enumerate() {
            for &(passage, count) in space.keywords().postings(term) {
                let damping = SATURATION
                    * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * space.keywords().relative_length(passage));
                let (score, held) = &mut matches[passage as usize];
                matching.extend((*held == 0).then_some(passage));
                *score += weight * count as f32 / (count as f32 + damping);
                *held |= 1 << bit;
            }
        }
        matching.retain(|&passage| filter.allows(space.slot_of_passage(passage)));
        let order = |a: &PassageId, b: &PassageId| {
            matches[*b as usize].0.total_cmp(&matches[*a as usize].0).then(a.cmp(b))
        };
        let depth = depth.min(matching.len());
        if depth < matching.len() {
            matching.select_nth_unstable_by(depth, order);
        }
        matching[..depth].sort_unstable_by(order);
        Ok(Self { space, question, similarity, closest, matches, matching, depth })
    }

    /// The best passages by meaning, and the best by words.
    pub fn best(&self) -> Vec<PassageId> {
        self.closest
            .iter()
            .map(|(passage, _)| *passage)
            .chain(self.matching[..self.depth].iter().copied())
            .collect()
    }

    pub fn closest(&mut self, count: usize, allowed: &dyn Fn(Slot) -> bool) -> Result<Vec<PassageId>> {
        Ok(self.similarity.best(count, allowed)?.into_iter().map(|(passage, _)| passage).collect())
    }

    /// Whether there is no vector to compare with, so that meaning counts for nothing.
    pub fn is_blind(&self) -> bool {
        self.closest.is_empty()
    }

    fn shortfall(&mut self, passage: PassageId) -> Result<f32> {
        if self.is_blind() {
            return Ok(f32::INFINITY);
        }
        Ok((self.closest.first().map_or(0.0, |(_, best)| *best) - self.similarity.of(passage)?).max(0.0))
    }

    pub fn closeness(&mut self, passage: PassageId) -> Result<f32> {
        Ok((-self.shortfall(passage)? / CLOSENESS_STEP).exp())
    }

    pub fn words(&self, passage: PassageId) -> f32 {
        self.matching
            .first()
            .map_or(0.0, |&best| (self.matches[passage as usize].0 / self.matches[best as usize].0).min(1.0))
    }

    /// Meaning and words in one number.
    pub fn direct(&mut self, passage: PassageId) -> Result<f32> {
        Ok((self.closeness(passage)? + self.words(passage)) / 2.0)
    }

    pub fn held(&self, passage: PassageId) -> TermSet {
        self.matches[passage as usize].1
    }

    /// The share of the question's weight that these terms have.
    pub fn coverage(&self, held: TermSet) -> f32 {
        let weights = self.question.terms.iter().enumerate();
        let (covered, all) = weights.fold((0.0, 0.0), |(covered, all), (bit, (_, weight))| {
            (covered + weight * (held >> bit & 1) as f32, all + weight)
        });
        covered / f32::max(all, f32::EPSILON)
    }

    pub fn measure(&mut self, passage: PassageId, signals: &mut Signals) -> Result<()> {
        let text = self.space.entry(self.space.slot_of_passage(passage)).text_of(passage);
        signals[Signal::Meaning] = (1.0 - self.shortfall(passage)? / MEANING_RANGE).max(0.0);
        signals[Signal::CloseMeaning] = self.closeness(passage)?;
        signals[Signal::Substance] =
            signals[Signal::Meaning] * text.len() as f32 / (text.len() as f32 + HALF_SUBSTANCE);
        signals[Signal::Words] = self.words(passage);
        signals[Signal::Coverage] = self.coverage(self.held(passage));
        signals[Signal::Statement] = signals[Signal::Words] * f32::from(!text.ends_with('?'));
        if signals[Signal::Coverage] >= PHRASE_COVERAGE && self.held(passage).count_ones() > 1 {
            let (own, asked) = (terms(text), &self.question.sequence);
            let kept = asked.windows(2).filter(|pair| own.windows(2).any(|other| other == *pair)).count();
            signals[Signal::Phrases] = kept as f32 / (asked.len() - 1) as f32;
        }
        Ok(())
    }

    /// The best cosine, the best coverage, and the shares of the terms and names that occur anywhere.
    pub fn evidence(&self) -> [f32; EVIDENCE] {
        let best = &self.matching[..self.depth];
        let coverage = best.iter().map(|&passage| self.coverage(self.held(passage))).fold(0.0, f32::max);
        let anywhere = self.matching.iter().fold(0, |held, &passage| held | self.held(passage));
        [
            self.closest.first().map_or(COSINE_OF_FULL_COVERAGE * coverage, |(_, best)| *best),
            coverage,
            self.coverage(anywhere),
            self.question.known_names,
        ]
    }
}
