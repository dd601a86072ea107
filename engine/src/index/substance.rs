//! Tells a captured turn that only keeps a conversation going, such as "ok, go ahead", from one that says something.

use memlace_text::{Analysis, Word, terms, words};

use super::reading::is_speaker;
use crate::Memory;

/// A turn with more terms or bytes than this says something, whatever they are.
const MOST_TERMS: usize = 3;
const MOST_BYTES: usize = 200;

/// Whether a captured turn is short, names nothing, and states nothing.
pub(super) fn is_idle(memory: &Memory, analysis: &Analysis) -> bool {
    let text = memory.content.as_str();
    if memory.role.is_none() || text.len() > MOST_BYTES || terms(text).len() > MOST_TERMS {
        return false;
    }
    // The models may not have read it yet, so its spelling and its grammar count too.
    let words = words(text);
    let has_terms = |words: &[Word]| words.iter().any(|word| !terms(word.text).is_empty());
    let is_specific = |(at, word): (usize, &Word)| {
        let is_name =
            word.is_capitalised() && at > 0 && words[at - 1].is_alphanumeric() && has_terms(&words[at..=at]);
        let is_copula =
            word.is_any(&["is", "are", "was", "were"]) && has_terms(&words[..at]) && has_terms(&words[at..]);
        is_name || is_copula || word.text.contains(char::is_numeric) || word.is_any(&["`", "/", "_", "@"])
    };
    analysis.relations.is_empty()
        && analysis.mentions.iter().all(|mention| is_speaker(memory, mention))
        && !words.iter().enumerate().any(is_specific)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Role;
    use crate::testing::memory;

    #[test]
    fn a_turn_is_idle_unless_it_names_or_states_something() {
        let is_idle = |text: &str, role| is_idle(&Memory { role, ..memory(text) }, &Analysis::default());
        for text in [
            "ok",
            "Continue.",
            "Yes, please do that",
            "Looks good, thanks!",
            "That is great",
            "Done. Anything else?",
        ] {
            assert!(is_idle(text, Some(Role::User)) && !is_idle(text, None), "{text}");
        }
        for text in [
            "port 8080",
            "ask Maren",
            "the codeword is heron",
            "see src/a.rs",
            "rotate the backup keys weekly",
        ] {
            assert!(!is_idle(text, Some(Role::User)), "{text}");
        }
    }
}
