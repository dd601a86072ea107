//! Tells a common noun from a word that only qualifies one. The extractor reads "per-seat price" as the price of a
//! "per seat", just as it reads "flat rent" as the rent of a flat.

use memlace_engine::NamespaceIndex;
use memlace_engine::index::Entity;
use memlace_text::{common_key, fold, is_stop_word};

use super::subject::says;

const DETERMINERS: [&str; 10] = ["the", "a", "an", "this", "that", "my", "our", "his", "her", "their"];

/// Whether no memory uses a name as a noun: by itself after a determiner, or as a compound of several words.
pub(super) fn is_modifier(index: &NamespaceIndex, entity: &Entity) -> bool {
    let mut texts = entity.memories.iter().map(|&slot| index.entry(slot).quotable());
    !entity.memories.is_empty() && !texts.any(|text| has_noun(text, &entity.name))
}

fn has_noun(text: &str, name: &str) -> bool {
    let is_grammar = |word: &str| is_stop_word(word) || word == "per";
    let is_compound = fold(name).split_once(' ').is_some_and(|(first, _)| !is_grammar(first));
    let key = common_key(name);
    let stands_alone = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        (1..words.len()).filter(|&at| DETERMINERS.contains(&words[at - 1])).any(|at| {
            let bare = words[at].trim_end_matches(|c: char| !c.is_alphanumeric());
            let bare = bare.strip_suffix("'s").or(bare.strip_suffix("’s")).unwrap_or(bare);
            let ends_phrase = bare != words[at] || words.get(at + 1).is_none_or(|next| is_grammar(next));
            ends_phrase && common_key(&bare.replace('-', " ")) == key
        })
    };
    (is_compound && says(text, name)) || fold(text).lines().any(stands_alone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_a_noun_where_it_ends_a_phrase_or_a_compound() {
        for (text, name) in [
            ("The flat is cold.", "flat"),
            ("We raised our flat's rent", "flat"),
            ("Book a follow-up.", "follow up"),
            ("The staging database port is 5433.", "staging database"),
        ] {
            assert!(has_noun(text, name), "{text}");
        }
        for (text, name) in [
            ("The per-seat price is $12, so we go per-seat.", "per seat"),
            ("It is $12 per seat.", "per seat"),
            ("The usage-based plan is $5.", "usage based"),
            ("Our enterprise price is $20.", "enterprise"),
        ] {
            assert!(!has_noun(text, name), "{text}");
        }
    }
}
