//! Memories that say the same thing in slightly other words.
//!
//! A statement and its denial are close as vectors, and so are two that differ in one figure. So
//! closeness only counts between memories that agree on everything that could change the meaning.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use memlace_engine::index::{Entry, Slot};
use memlace_engine::{Error, Memory, NamespaceIndex, Result, Store};
use memlace_text::negation::is_negative;
use memlace_text::vocabulary::DATE;
use memlace_text::{fold, terms, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A memory is compared with those that share one of its rarest few terms, up to `CANDIDATES` for each term.
const RARE_TERMS: usize = 3;
const CANDIDATES: usize = 200;

/// Signs that change the meaning of the number after them.
const SIGNS: [char; 9] = ['-', '−', '+', '<', '>', '$', '€', '£', '¥'];
/// Small words that change what a sentence claims. They must be in both memories, or in neither.
const PIVOTS: &str = "on off up down before after above below over under more less most least only always \
    sometimes rarely hardly former formerly used stopped quit against might may should would will if unless";
/// Words that name the two ends of one scale.
const OPPOSITES: &str = "love:hate like:hate prefer:hate enjoy:hate like:avoid prefer:avoid true:false yes:no \
    dark:light good:bad high:low long:short open:close start:stop start:end pass:fail succeed:fail win:lose \
    accept:reject approve:reject allow:deny allow:forbid add:remove buy:sell increase:decrease enable:disable \
    include:exclude import:export public:private left:right first:last early:late morning:evening min:max hot:cold";

/// Memories that say the same.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DuplicateGroup {
    /// The longest of them, which is kept.
    pub kept: Memory,
    /// The others.
    pub duplicates: Vec<Memory>,
}

/// The groups of memories whose cosine is at least `threshold`, and that say the same.
pub fn duplicates(store: &Store, namespace: &str, threshold: f32) -> Result<Vec<DuplicateGroup>> {
    if !(0.5..=1.0).contains(&threshold) {
        return Err(Error::invalid(format!("the threshold is {threshold}; give one from 0.5 to 1")));
    }
    store.with_index(namespace, |index| Ok(groups(index, threshold)))
}

fn groups(index: &NamespaceIndex, threshold: f32) -> Vec<DuplicateGroup> {
    // A memory that mirrors a file is left out, since the next sync would restore it.
    let mut entries: Vec<_> = index.entries().filter(|(_, entry)| entry.memory.source.is_none()).collect();
    entries.sort_by_key(|(_, entry)| (Reverse(entry.memory.content.len()), entry.order()));
    let mut free: HashSet<Slot> = entries.iter().map(|(slot, _)| *slot).collect();
    let mut found = Vec::new();
    for (slot, entry) in entries {
        if !free.remove(&slot) {
            continue;
        }
        let mut duplicates = Vec::new();
        for other in candidates(index, entry) {
            if !free.contains(&other) {
                continue;
            }
            // Rounding must not keep identical texts from a threshold of 1.
            let likeness = index.likeness(slot, other) + 0.002;
            if likeness >= threshold
                && says_the_same(entry, index.entry(other), likeness >= threshold.midpoint(1.0))
            {
                free.remove(&other);
                duplicates.push(index.entry(other).memory.clone());
            }
        }
        if !duplicates.is_empty() {
            found.push(DuplicateGroup { kept: entry.memory.clone(), duplicates });
        }
    }
    found
}

fn candidates(index: &NamespaceIndex, entry: &Entry) -> BTreeSet<Slot> {
    let terms: BTreeSet<_> = terms(entry.text_of(entry.passages.start)).into_iter().collect();
    let mut shared: Vec<_> = terms
        .iter()
        .map(|term| index.keywords().postings(term))
        .filter(|postings| postings.len() > 1)
        .collect();
    shared.sort_by_key(|postings| postings.len());
    let passages = shared.into_iter().take(RARE_TERMS).flat_map(|postings| postings.iter().take(CANDIDATES));
    passages.map(|(passage, _)| index.slot_of_passage(*passage)).collect()
}

/// Only very close memories may differ by having one word in another's place.
fn says_the_same(kept: &Entry, other: &Entry, is_very_close: bool) -> bool {
    let [ours, theirs] = [kept, other].map(|entry| BTreeSet::from_iter(terms(&entry.memory.content)));
    let is_reworded =
        |lost: &String| is_very_close && !ours.difference(&theirs).any(|new| are_opposed(lost, new));
    essentials(kept) == essentials(other) && theirs.difference(&ours).all(is_reworded)
}

/// What must match exactly: who spoke and where, of whom, which facts and dates, and the figures and pivots.
fn essentials(entry: &Entry) -> impl PartialEq {
    let analysis = entry.analysis();
    let words: Vec<_> = words(&entry.memory.content).iter().map(|word| fold(word.text)).collect();
    let denials = words.iter().filter(|word| is_negative(word)).count();
    let is_exact = |word: &String| {
        word.contains(char::is_numeric) || PIVOTS.split_whitespace().any(|pivot| pivot == word)
    };
    let exact: Vec<_> = words.into_iter().filter(is_exact).collect();
    let text = &entry.memory.content;
    let signs: Vec<_> = text
        .match_indices(SIGNS)
        .filter(|(at, sign)| text[at + sign.len()..].starts_with(char::is_numeric))
        .map(|(_, sign)| sign)
        .collect();
    let dates: Vec<_> =
        analysis.mentions.iter().filter(|mention| mention.kind == DATE).map(|date| &date.name).collect();
    let statuses: BTreeSet<_> = analysis.relations.iter().map(|relation| relation.status).collect();
    let voice = (&entry.memory.speaker, entry.memory.role, entry.project);
    (voice, entry.entities(), entry.edges(), statuses, dates, denials, exact, signs)
}

fn are_opposed(a: &str, b: &str) -> bool {
    // The stemmer keeps the last letter of "like", but not that of "dislike".
    let negates = |word: &str, other: &str| {
        let [word, other] = [word, other].map(|stem| stem.trim_end_matches('e'));
        ["un", "dis", "in", "im", "non", "anti", "de"]
            .iter()
            .any(|prefix| word.strip_prefix(prefix) == Some(other))
    };
    let is_listed = |(one, other): (&str, &str)| {
        let ends = [terms(one), terms(other)].concat();
        ends == [a, b] || ends == [b, a]
    };
    negates(a, b)
        || negates(b, a)
        || OPPOSITES.split_whitespace().filter_map(|pair| pair.split_once(':')).any(is_listed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposites_are_listed_or_made_with_a_prefix() {
        let opposed = |a, b| are_opposed(&terms(a)[0], &terms(b)[0]);
        assert!(opposed("disabled", "enables") && opposed("likes", "disliked") && opposed("unsafe", "safe"));
        assert!(!opposed("likes", "loves"));
    }
}
