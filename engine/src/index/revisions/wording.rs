//! Whether two phrases speak of the same thing, by their terms and their meanings.

use std::collections::BTreeSet;

use memlace_text::negation::is_negative;
use memlace_text::{Meaning, Mention, canonical_technology, is_stop_word, name_key, plain_words, words};
use serde::{Deserialize, Serialize};

// These are cosines. Unrelated short phrases have 0.1 to 0.3, "tabs" and "spaces" about 0.4, and "tea" and
// "coffee" 0.6.

/// A clause that only adds or drops a word is the same clause from here on.
const RESTATED: f32 = 0.85;
/// What a text needs to end a clause: first if one has all the terms of the other, then if each has its own.
const ENDED: [f32; 2] = [0.3, 0.65];
/// The same for a deed, which does not say that anything was promised.
const DONE: [f32; 2] = [0.5, 0.8];
/// A thing can take the place of another from here on.
pub(super) const ALTERNATIVE_THING: f32 = 0.33;
/// The same for a decision or a rule.
pub(super) const ALTERNATIVE_CLAUSE: f32 = 0.4;

/// The words before a technology that a decision turns away from.
const AWAY: [&str; 12] = [
    "from",
    "off",
    "of",
    "over",
    "than",
    "drop",
    "remove",
    "replace",
    "retire",
    "stop",
    "abandon",
    "deprecate",
];

/// The object of a fact, prepared for comparing.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wording {
    words: Vec<String>,
    pub terms: BTreeSet<String>,
    /// The names and numbers among the terms. No meaning tells "the Q1 report" from "the Q2 report".
    labels: BTreeSet<String>,
    meaning: Option<Meaning>,
}

impl Wording {
    pub fn of(mention: &Mention) -> Self {
        let is_label = |(at, word): &(usize, &str)| {
            word.contains(|c: char| c.is_ascii_digit()) || (*at > 0 && word.starts_with(char::is_uppercase))
        };
        let labels = mention.name.split_whitespace().enumerate().filter(is_label);
        let words = plain_words(&mention.name);
        Self {
            terms: words.iter().filter(|word| !is_stop_word(word)).cloned().collect(),
            labels: labels.flat_map(|(_, label)| plain_words(label)).collect(),
            meaning: mention.meaning.clone(),
            words,
        }
    }

    /// The cosine of the meanings, or without them, that of the terms.
    pub fn similarity(&self, other: &Self) -> f32 {
        match (&self.meaning, &other.meaning) {
            (Some(own), Some(other)) => own.similarity(other),
            _ => self.shared(other) as f32 / ((self.terms.len() * other.terms.len()) as f32).sqrt().max(1.0),
        }
    }

    fn shared(&self, other: &Self) -> usize {
        self.terms.intersection(&other.terms).count()
    }

    /// Whether they are the same words in the same order, but for a few that change nothing.
    pub fn restates(&self, other: &Self) -> bool {
        let (short, long) = if self.words.len() < other.words.len() { (self, other) } else { (other, self) };
        let mut wanted = short.words.iter().peekable();
        let added: Vec<_> = long.words.iter().filter(|word| wanted.next_if_eq(word).is_none()).collect();
        wanted.peek().is_none()
            && 2 * added.len() <= short.words.len()
            && !added.iter().any(|word| is_negative(word) || long.labels.contains(*word))
            && self.similarity(other) >= RESTATED
    }

    /// How well this ending or deed fits an open clause, if it does at all.
    pub fn fit(&self, open: &Self, is_deed: bool) -> Option<f32> {
        let shared = self.shared(open);
        let has_own_label = |a: &Self, b: &Self| a.labels.iter().any(|label| !b.words.contains(label));
        let fewest = if is_deed && self.terms != open.terms { 2 } else { 1 };
        if shared < fewest || (has_own_label(self, open) && has_own_label(open, self)) {
            return None;
        }
        let [nested, other] = if is_deed { DONE } else { ENDED };
        let least = if shared == self.terms.len().min(open.terms.len()) { nested } else { other };
        let similarity = self.similarity(open);
        (similarity >= least).then(|| similarity + shared as f32 / self.terms.len() as f32)
    }

    /// Whether this noun phrase is a shorter way to say `other`, as "cats" is for "two cats" and not "cat food".
    pub fn abridges(&self, other: &Self) -> bool {
        self.words.last() == other.words.last() && self.terms.is_subset(&other.terms)
    }
}

/// The keys of the words and pairs of words in a decision that may be a technology that it chooses.
pub(super) fn choices(clause: &str) -> BTreeSet<String> {
    let tokens: Vec<_> = clause.split_whitespace().collect();
    let turns_away =
        |token: &&str| words(token).iter().any(|word| word.is_any(&AWAY) || is_negative(word.text));
    let starts = (0..tokens.len()).filter(|&at| !tokens[at.saturating_sub(2)..at].iter().any(turns_away));
    let names = starts.flat_map(|at| [tokens.get(at..=at), tokens.get(at..=at + 1)]).flatten();
    let key = |name: &[&str]| {
        let name = name.join(" ");
        name_key(canonical_technology(name.trim_end_matches([',', '.', ';'])).unwrap_or(&name))
    };
    names.map(key).collect()
}
