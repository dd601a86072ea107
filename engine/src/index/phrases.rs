//! Finds known names and titles in a text, with no model.

use std::collections::BTreeMap;
use std::ops::Range;

use memlace_text::{fold, words};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::paging::PagedMap;

/// How surely a phrase stands for a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Strength {
    /// A first name or a surname.
    Part,
    /// The whole name, though it may also be ordinary words.
    Whole,
    /// The whole name, and unlikely to be anything else.
    Distinctive,
}

#[derive(Debug, Serialize, Deserialize)]
struct Phrase<K: Ord> {
    /// What it may stand for.
    keys: BTreeMap<K, Strength>,
    /// How many longer phrases start with it.
    continuations: usize,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(bound = "K: Serialize + DeserializeOwned")]
pub(super) struct Phrases<K: Ord>(PagedMap<String, Phrase<K>>);

/// A text's folded words. Punctuation is left out, except the signs of C++ and C#.
fn phrase_words(text: &str) -> Vec<(Range<usize>, String)> {
    let mut found: Vec<(Range<usize>, String)> = Vec::new();
    for word in words(text) {
        match found.last_mut() {
            _ if word.is_alphanumeric() => found.push((word.bytes, fold(word.text))),
            Some((bytes, folded)) if word.is_any(&["+", "#"]) && bytes.end == word.bytes.start => {
                bytes.end = word.bytes.end;
                folded.push_str(word.text);
            }
            _ => {}
        }
    }
    found
}

/// The form in which a name is looked for.
pub(super) fn phrase(name: &str) -> String {
    phrase_words(name).into_iter().map(|(_, word)| word).collect::<Vec<_>>().join(" ")
}

fn beginnings(phrase: &str) -> impl Iterator<Item = &str> {
    phrase.match_indices(' ').map(|(at, _)| &phrase[..at])
}

impl<K: Ord + Clone + DeserializeOwned> Phrases<K> {
    pub fn release(&mut self) {
        self.0.release();
    }

    fn entry(&mut self, phrase: &str) -> &mut Phrase<K> {
        self.0.entry(phrase.to_owned()).or_insert_with(|| Phrase { keys: BTreeMap::new(), continuations: 0 })
    }

    pub fn insert(&mut self, phrase: &str, key: &K, strength: Strength) {
        self.entry(phrase).keys.insert(key.clone(), strength);
        for beginning in beginnings(phrase) {
            self.entry(beginning).continuations += 1;
        }
    }

    pub fn remove(&mut self, phrase: &str, key: &K) {
        for text in beginnings(phrase).chain([phrase]) {
            let Some(known) = self.0.get_mut(text) else { continue };
            if text == phrase {
                known.keys.remove(key);
            } else {
                known.continuations -= 1;
            }
            if known.keys.is_empty() && known.continuations == 0 {
                self.0.remove(text);
            }
        }
    }

    pub fn is_distinctive(&self, phrase: &str) -> bool {
        self.0
            .get(phrase)
            .is_some_and(|known| known.keys.values().any(|strength| *strength == Strength::Distinctive))
    }

    /// The longest phrases in `text` of at least that strength, each with its likeliest keys.
    pub fn find(&self, text: &str, weakest: Strength) -> Vec<(Range<usize>, Strength, Vec<&K>)> {
        let words = phrase_words(text);
        let mut found = Vec::new();
        let mut start = 0;
        while start < words.len() {
            let mut so_far = String::new();
            let mut longest = None;
            for (end, (_, word)) in words.iter().enumerate().skip(start) {
                so_far.push_str(word);
                let Some(phrase) = self.0.get(&so_far) else { break };
                if let Some(&strength) = phrase.keys.values().max().filter(|strength| **strength >= weakest) {
                    longest = Some((end, strength, phrase));
                }
                so_far.push(' ');
            }
            if let Some((end, strength, phrase)) = longest {
                let keys = phrase.keys.iter().filter(|(_, other)| **other >= strength.min(Strength::Whole));
                found.push((
                    words[start].0.start..words[end].0.end,
                    strength,
                    keys.map(|(key, _)| key).collect(),
                ));
                start = end;
            }
            start += 1;
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_name_wins_and_a_removed_one_leaves_nothing() {
        let mut phrases = Phrases::default();
        phrases.insert(&phrase("Orrery"), &1, Strength::Whole);
        phrases.insert(&phrase("Orrery Labs"), &2, Strength::Distinctive);
        assert_eq!(
            phrases.find("at ORRERY-labs.", Strength::Part),
            [(3..14, Strength::Distinctive, vec![&2])]
        );
        assert_eq!(phrases.find("an orrery", Strength::Distinctive), []);
        phrases.remove("orrery labs", &2);
        phrases.remove("orrery", &1);
        assert!(["orrery", "orrery labs"].iter().all(|phrase| phrases.0.get(*phrase).is_none()));
    }

    #[test]
    fn the_signs_of_a_language_are_part_of_its_name() {
        let mut phrases = Phrases::default();
        for (key, name) in ["C", "C++", "C#"].into_iter().enumerate() {
            phrases.insert(&phrase(name), &key, Strength::Whole);
        }
        let found =
            phrases.find("c#, then C++ and C + Go", Strength::Whole).into_iter().map(|(.., keys)| *keys[0]);
        assert_eq!(Vec::from_iter(found), [2, 1, 0]);
    }

    #[test]
    fn a_whole_name_is_preferred_to_a_part_of_another() {
        let mut phrases = Phrases::default();
        phrases.insert("berg", &1, Strength::Part);
        phrases.insert("berg", &2, Strength::Whole);
        assert_eq!(phrases.find("Bérg, not Bergen", Strength::Part), [(0..5, Strength::Whole, vec![&2])]);
    }
}
