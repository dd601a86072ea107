//! What is measured of each candidate, and how those signals add up to the six factors.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

use memlace_engine::Weights;
use serde::{Deserialize, Serialize};

macro_rules! signals {
    ($($factor:literal { $($(#[$doc:meta])+ $signal:ident $name:literal,)+ })+) => {
        /// One measure of a candidate, from 0 to 1.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Signal {
            $($($(#[$doc])+ $signal,)+)+
        }

        /// Every signal with its name and the name of its factor.
        pub const SIGNALS: &[(Signal, &str, &str)] = &[$($((Signal::$signal, $name, $factor),)+)+];
    };
}

signals! {
    "semantic" {
        /// Its cosine with the question, relative to the best candidate's.
        Meaning "meaning",
        /// Like `Meaning`, but it falls off exponentially below the best cosine.
        CloseMeaning "close_meaning",
        /// The better `CloseMeaning` of the turns two before and two after.
        MeaningNearby "meaning_nearby",
        /// How well the session's best turns match.
        Session "session",
        /// It is long enough to say something.
        Substance "substance",
    }
    "keyword" {
        /// Its BM25 score, relative to the best candidate's.
        Words "words",
        /// The share of the question's neighbouring terms that are neighbours in it too.
        Phrases "phrases",
        /// The share of the question's terms that it holds, relative to the best candidate's. Rare ones count more,
        /// and a related word counts for part of one.
        Related "related",
        /// The share of the terms that it and its neighbours hold. The longer it is, the less they add.
        WindowCoverage "window_coverage",
        /// The same, with related words counting too.
        WindowRelated "window_related",
        /// The share of the terms that its session's hits hold between them.
        SessionCoverage "session_coverage",
        /// It replies to a question that matches.
        Reply "reply",
        /// It states rather than asks.
        Statement "statement",
    }
    "entity" {
        /// The share of the question's entities that it names, rare ones counting more.
        Overlap "overlap",
        /// The first entity that it names is one of the question's.
        About "about",
        /// The question names its title.
        Title "title",
        /// One of the question's entities said it.
        Speaker "speaker",
        /// They speak of themselves in it.
        SelfReport "self_report",
    }
    "path" {
        /// A best hit names its title, or a rare entity that it is about.
        Bridge "bridge",
        /// Like `Bridge`, where the hit introduces the entity with one of the question's words.
        CuedBridge "cued_bridge",
        /// It shares a rare entity with a best hit.
        SharedEntity "shared_entity",
        /// It is linked to a best hit, and holds the terms that the hit lacks.
        Completion "completion",
        /// It states a fact on a path from the question's entities.
        Fact "fact",
    }
    "recency" {
        /// It was said at the time that the question names.
        SaidThen "said_then",
        /// It names that time.
        NamesThen "names_then",
        /// It states a fact, of the kind asked for, that held at that time.
        HeldThen "held_then",
        /// The question asks when, and it names a time.
        Dated "dated",
        /// It is the latest, the first, or on the side of an event that the question asks for.
        Order "order",
        /// Nothing has replaced it.
        Current "current",
        /// It is new. This only breaks ties.
        Age "age",
    }
    "frequency" {
        /// How often it was used, saturating.
        Uses "uses",
    }
}

/// The inputs of the model that estimates whether a namespace holds any answer.
pub(crate) const EVIDENCE_NAMES: [&str; 4] = ["cosine", "coverage", "known_terms", "known_names"];
/// How many there are.
pub const EVIDENCE: usize = EVIDENCE_NAMES.len();

/// A value for each [`Signal`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Signals(pub [f32; SIGNALS.len()]);

impl Default for Signals {
    fn default() -> Self {
        Self([0.0; SIGNALS.len()])
    }
}

impl Signals {
    /// Keeps the greater of a signal's value and `value`. Returns whether that was `value`.
    pub(crate) fn raise(&mut self, signal: Signal, value: f32) -> bool {
        let is_greater = value > self[signal];
        self[signal] = self[signal].max(value);
        is_greater
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// The numbers that `scripts/bench fit` writes to `query/data/fitted.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fitted {
    /// Each signal's share of its factor.
    pub shares: BTreeMap<String, f32>,
    /// A logistic model of whether there is an answer: a weight for each measure, then the bias.
    pub strength: [f32; EVIDENCE + 1],
    #[serde(skip)]
    table: Vec<(usize, f32)>,
}

impl Fitted {
    /// Combines each signal's share of its factor with the logistic model's weights.
    pub fn new(shares: BTreeMap<String, f32>, strength: [f32; EVIDENCE + 1]) -> Self {
        let row = |(_, name, factor): &(Signal, &str, &str)| {
            (
                Weights::NAMES.iter().position(|known| known == factor).unwrap_or(0),
                shares.get(*name).copied().unwrap_or(0.0),
            )
        };
        Self { table: SIGNALS.iter().map(row).collect(), shares, strength }
    }

    /// The numbers that are compiled into this build.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Fitted> = LazyLock::new(|| {
            let read: Fitted = serde_json::from_str(include_str!("../../data/fitted.json"))
                .expect("every test of search reads this file");
            Fitted::new(read.shares, read.strength)
        });
        &SHIPPED
    }

    /// The six factors, before they are scaled.
    pub fn factors(&self, signals: &Signals) -> [f32; 6] {
        let mut factors = [0.0; 6];
        for ((factor, share), value) in self.table.iter().zip(signals.0) {
            factors[*factor] += share * value;
        }
        factors
    }

    /// The probability that the namespace holds an answer.
    pub fn strength(&self, evidence: &[f32; EVIDENCE]) -> f32 {
        let odds: f32 = self
            .strength
            .iter()
            .zip(evidence.iter().chain([&1.0]))
            .map(|(weight, value)| weight * value)
            .sum();
        1.0 / (1.0 + (-odds).exp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_shares_cover_every_signal_and_add_up_to_one_for_each_factor() {
        let fitted = Fitted::shipped();
        assert_eq!(fitted.shares.len(), SIGNALS.len());
        for (_, name, factor) in SIGNALS {
            assert!(fitted.shares.contains_key(*name) && Weights::NAMES.contains(factor), "{name}");
        }
        assert!(
            fitted.factors(&Signals([1.0; SIGNALS.len()])).iter().all(|factor| (factor - 1.0).abs() < 0.001)
        );
    }

    #[test]
    fn more_evidence_makes_an_answer_likelier() {
        let [none, some, all] = [0.0, 0.5, 1.0].map(|value| Fitted::shipped().strength(&[value; EVIDENCE]));
        assert!(0.0 < none && none < some && some < all && all <= 1.0);
    }
}
