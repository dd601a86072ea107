//! Clear links that the vocabulary has no predicate for keep their own verb: "Ola visited Oslo".

use memlace_text::negation::negates_verb;
use memlace_text::{Status, Word, is_stop_word};

use crate::arguments::Argument;
use crate::links::Link;
use crate::pronouns::Pronoun;

/// A pattern knows less than the trained model, and its links say so.
const CONFIDENCE: f32 = 0.6;
const IRREGULAR_PAST: &[&str] = &[
    "beat", "bought", "brought", "built", "chose", "drew", "drove", "flew", "fought", "found", "gave",
    "lost", "made", "paid", "read", "sang", "saw", "sent", "sold", "spoke", "taught", "told", "took", "went",
    "won", "wrote", "written", "drawn", "sung", "beaten",
];
pub(crate) const HELPERS: &[&str] = &[
    "has", "have", "had", "is", "was", "are", "were", "been", "also", "just", "then", "later", "already",
    "recently", "finally", "first", "often",
];
pub(crate) const PREPOSITIONS: &[&str] =
    &["to", "with", "for", "at", "in", "on", "from", "into", "against", "about", "by"];
pub(crate) const UNREAL: &[&str] = &[
    "if", "unless", "whether", "might", "may", "maybe", "perhaps", "could", "should", "would", "will",
    "suppose", "hope", "hopes", "wish", "once", "when", "assuming",
];
/// Verbs that state a wish, or that the vocabulary covers.
const NOT_LINKS: &[&str] = &[
    "want", "need", "plan", "hope", "wish", "consider", "think", "seem", "mean", "say", "said", "thank",
    "work", "live", "use", "like", "dislike", "love", "hate", "prefer", "join", "lead", "own", "know",
    "report", "depend", "move", "marri", "found", "studi", "base", "locate", "propose", "suggest", "call",
    "name",
];

/// The links between neighbouring arguments that one plain verb joins and `known` leaves apart.
pub(crate) fn verb_links(words: &[Word], arguments: &[Argument], known: &[Link]) -> Vec<Link> {
    let mut found = Vec::new();
    for object in 2..arguments.len() {
        let (before, after) = (&arguments[object - 1], &arguments[object]);
        let is_possessor = words.get(after.words.end).is_some_and(|word| word.is_any(&["'", "’"]));
        let is_unreal =
            words[..after.words.start].iter().any(|word| word.is_any(UNREAL) && word.text != "May");
        if after.name().is_none_or(|name| name.common) || is_possessor || is_unreal {
            continue;
        }
        let gap = &words[before.words.end..after.words.start];
        let can_act = before.name().is_some()
            || (matches!(
                before.pronoun(),
                Some(Pronoun::Speaker | Pronoun::User | Pronoun::He | Pronoun::She | Pronoun::It)
            ) && !words[before.words.start]
                .is_any(&["my", "our", "his", "her", "its", "me", "him", "us"]));
        let clause = match (verb_phrase(gap).filter(|_| can_act), gap) {
            (Some(phrase), _) => Some((object - 1, phrase)),
            // "Vertigo is a 1958 film directed by Hitchcock" is about the sentence's subject.
            (None, [.., verb, by])
                if by.text == "by" && is_past(verb.text) && opens_with_definition(words, arguments) =>
            {
                verb_phrase(&gap[gap.len() - 2..]).map(|phrase| (1, phrase))
            }
            _ => None,
        };
        let Some((subject, phrase)) = clause else { continue };
        let is_linked =
            |link: &Link| [(subject, object), (object, subject)].contains(&(link.subject, link.object));
        if !known.iter().any(is_linked) {
            let (subject, object) = if phrase.passive { (object, subject) } else { (subject, object) };
            found.push(Link {
                subject,
                predicate: phrase.predicate,
                object,
                status: phrase.status,
                confidence: CONFIDENCE,
                replaces: false,
            });
        }
    }
    found
}

fn opens_with_definition(words: &[Word], arguments: &[Argument]) -> bool {
    let first = &arguments[1];
    let is_verb_next = words.get(first.words.end).is_some_and(|word| word.is_any(&["is", "was", "("]));
    first.words.start <= 1 && !first.is_date() && is_verb_next
}

struct VerbPhrase {
    predicate: String,
    passive: bool,
    status: Status,
}

fn verb_phrase(mut gap: &[Word]) -> Option<VerbPhrase> {
    let mut status = Status::Holds;
    loop {
        gap = match gap {
            [word, rest @ ..] if word.is_any(HELPERS) => rest,
            [word, rest @ ..] if negates_verb(word.text) => {
                status = Status::Denied;
                rest
            }
            [rest @ .., word] if word.is_any(&["the", "a", "an", "project"]) => rest,
            _ => break,
        };
    }
    let (verb, preposition) = match gap {
        [verb] => (verb.text, None),
        [verb, preposition] if PREPOSITIONS.contains(&preposition.text) => {
            (verb.text, Some(preposition.text))
        }
        _ => return None,
    };
    // With a preposition, a word in -s is as often a noun: "Orrery offices in Oslo".
    let is_present = verb.len() > 3
        && verb.ends_with('s')
        && !verb.ends_with("ss")
        && matches!(preposition, None | Some("with"));
    let is_covered = NOT_LINKS
        .iter()
        .any(|stem| verb.strip_prefix(stem).is_some_and(|ending| ["s", "d", "ed", ""].contains(&ending)));
    if !verb.chars().all(|c| c.is_ascii_lowercase())
        || is_stop_word(verb)
        || is_covered
        || !(is_past(verb) || is_present)
    {
        return None;
    }
    let passive = preposition == Some("by");
    let predicate =
        preposition.filter(|_| !passive).map_or_else(|| verb.to_owned(), |to| format!("{verb}_{to}"));
    Some(VerbPhrase { predicate, passive, status })
}

pub(crate) fn is_past(verb: &str) -> bool {
    (verb.len() > 4 && verb.ends_with("ed")) || IRREGULAR_PAST.contains(&verb)
}

#[cfg(test)]
mod tests {
    use memlace_text::words;

    use super::*;

    fn read(gap: &str) -> Option<(String, bool, Status)> {
        verb_phrase(&words(gap)).map(|phrase| (phrase.predicate, phrase.passive, phrase.status))
    }

    #[test]
    fn a_plain_verb_becomes_the_predicate() {
        assert_eq!(read("recently flew to"), Some(("flew_to".to_owned(), false, Status::Holds)));
        assert_eq!(read("was directed by"), Some(("directed".to_owned(), true, Status::Holds)));
        assert_eq!(read("has never visited the"), Some(("visited".to_owned(), false, Status::Denied)));
    }

    #[test]
    fn nouns_wishes_and_verbs_of_the_vocabulary_do_not() {
        for gap in ["offices in", "wants", "joined", "has no problems with"] {
            assert_eq!(read(gap), None, "{gap}");
        }
    }
}
