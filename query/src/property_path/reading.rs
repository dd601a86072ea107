//! Splits a question into its entity, the phrases that lead from it, what it wants, and its time.

use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EntityId, Node};
use memlace_engine::time::{self, Time};
use memlace_text::dates::find_dates;
use memlace_text::vocabulary::THING;
use memlace_text::{Word, words};

use super::grammar::{Phrase, outwards, phrases, starts_with_auxiliary};
use super::wordings::stem;

/// A longer text asks for more than a path.
const LONGEST_QUESTION: usize = 200;
/// The most words that are not among the examples, and the most ways to read one question.
const MOST_UNKNOWN: usize = 2;
const MOST_READINGS: usize = 3;
/// "Before moving", "before she moved away".
const LONGEST_TIME_CLAUSE: usize = 2;

/// What a question wants to know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wish {
    Who,
    Where,
    When,
    What,
    /// A value: "how much", "how old".
    Amount,
    Count,
    /// Whether this entity is among the answers.
    Whether(EntityId),
}

/// When a fact must have held.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Tense {
    Present,
    /// Now or, if nothing holds now, at any time.
    Past,
    During(Range<Time>),
    /// The last that ended, or the last before the fact with this far end.
    Before(Option<EntityId>),
    After(EntityId),
}

/// One way to read a question.
#[derive(Debug)]
pub(super) struct Reading {
    pub start: EntityId,
    pub phrases: Vec<Phrase>,
    /// The places among the phrases of those that are no example, with their words.
    pub unknown: Vec<(usize, String)>,
    pub wish: Wish,
    pub tense: Tense,
}

struct Name {
    words: Range<usize>,
    node: Node,
    /// It cannot be read as ordinary words, as "manager" can though it is someone's job.
    is_proper: bool,
}

/// The likeliest first. Most texts have none.
pub(super) fn readings(index: &NamespaceIndex, text: &str, now: Time) -> Vec<Reading> {
    let words = if text.len() <= LONGEST_QUESTION { words(text) } else { Vec::new() };
    let counting = words.windows(2).position(|two| two[0].is_any(&["number"]) && two[1].text == "of");
    let counting = counting
        .filter(|&at| words[..at].iter().all(|word| stem(word.text).is_none() || word.text == "total"));
    let wish = wish(&words).map(|wish| if counting.is_some() { Wish::Count } else { wish });
    if wish.is_none() && !starts_with_auxiliary(&words) {
        return Vec::new();
    }
    let mut names = names(index, text, &words);
    let Some((tense, mut spent)) = tense(index, (text, &words), &names, now) else { return Vec::new() };
    spent.extend(counting.map(|at| at..at + 2));
    names.retain(|name| !spent.iter().any(|it| it.contains(&name.words.start)));
    let (id, proper) = (
        |name: &Name| index.graph().entity(name.node).id,
        names.iter().filter(|name| name.is_proper).count(),
    );
    let others = |start: usize| {
        names.iter().enumerate().filter(move |(other, _)| *other != start).map(|(_, name)| Some(name))
    };
    let pairs = names.iter().enumerate().flat_map(|(at, start)| {
        let expected: Vec<_> = if wish.is_some() { vec![None] } else { others(at).collect() };
        expected.into_iter().map(move |expected| (start, expected))
    });
    let readings = pairs.filter_map(|(start, expected): (&Name, Option<&Name>)| {
        let used = || [start].into_iter().chain(expected);
        let is_left_out = |at: usize| used().map(|name| &name.words).chain(&spent).any(|it| it.contains(&at));
        let phrases = outwards(&words, start.words.clone(), phrases(&words, is_left_out));
        let unknown = phrases.iter().enumerate().filter(|(_, phrase)| phrase.example.is_none());
        let unknown: Vec<_> =
            unknown.map(|(at, phrase)| (at, words[phrase.words.start].text.to_owned())).collect();
        // The words between two entities must be the one's that the path starts from.
        let is_owner = |name: &Name| {
            words.get(name.words.end).is_some_and(|next| next.is_any(&["'", "’"]))
                || (words[..name.words.start].last().is_some_and(|before| before.is_any(&["of"]))
                    && words[..name.words.start].iter().any(|word| word.is_any(&["the"])))
        };
        let is_whole =
            used().filter(|name| name.is_proper).count() == proper && !expected.is_some_and(is_owner);
        let is_in_order =
            expected.is_none_or(|expected| start.words.start < expected.words.start || is_owner(start));
        (is_whole && is_in_order && !phrases.is_empty() && unknown.len() <= MOST_UNKNOWN).then(|| Reading {
            start: id(start),
            wish: expected.map(|expected| Wish::Whether(id(expected))).or(wish).unwrap_or(Wish::What),
            tense: tense.clone(),
            phrases,
            unknown,
        })
    });
    readings.take(MOST_READINGS).collect()
}

fn wish(words: &[Word]) -> Option<Wish> {
    let opens =
        |word: &Word| word.is_any(&["who", "whom", "where", "when", "what", "which", "how", "why", "whose"]);
    let is_request = words.first()?.is_any(&["list", "name", "show", "tell", "give"]);
    let first = words
        .iter()
        .position(opens)
        .filter(|&at| !starts_with_auxiliary(words) || words[..at].iter().any(|word| word.is_any(&["you"])));
    let Some(at) = first else { return is_request.then_some(Wish::What) };
    Some(match (words[at].text.to_lowercase().as_str(), words.get(at + 1)?) {
        ("who" | "whom", _) => Wish::Who,
        ("where", _) => Wish::Where,
        ("when", _) => Wish::When,
        ("how", next) if next.is_any(&["many"]) => Wish::Count,
        ("how", next) if next.is_any(&["much"]) || stem(next.text).is_some() => Wish::Amount,
        ("what" | "which", _) => Wish::What,
        _ => return None,
    })
}

fn names(index: &NamespaceIndex, text: &str, words: &[Word]) -> Vec<Name> {
    let at = |byte: usize| words.partition_point(|word| word.bytes.start < byte);
    let found = index.names_in(text).into_iter().filter_map(|name| {
        let (words, written) = (at(name.bytes.start)..at(name.bytes.end), &text[name.bytes.clone()]);
        let is_capitalised = words.start > 0 && written.starts_with(char::is_uppercase);
        let &[node] = &name.nodes[..] else { return None };
        let is_proper = is_capitalised || (name.is_distinctive && index.graph().entity(node).kind != THING);
        (!words.is_empty() && memlace_text::words(written).iter().any(|word| stem(word.text).is_some()))
            .then_some(Name { words, node, is_proper })
    });
    // "Tell me" is not about the user.
    let is_user = |&(at, word): &(usize, &Word)| {
        word.is_any(&["i", "my", "we", "our"]) || (at > 3 && word.is_any(&["me", "us"]))
    };
    let user = words.iter().enumerate().find(is_user).zip(index.user());
    let mut names: Vec<_> =
        found.chain(user.map(|((at, _), node)| Name { words: at..at + 1, node, is_proper: true })).collect();
    names.sort_by_key(|name| (!name.is_proper, name.words.start));
    names
}

/// The question's time with the words that give it, unless they say something that a path cannot.
fn tense(
    index: &NamespaceIndex,
    (text, words): (&str, &[Word]),
    names: &[Name],
    now: Time,
) -> Option<(Tense, Vec<Range<usize>>)> {
    let at = |byte: usize| words.partition_point(|word| word.bytes.start < byte);
    let pivot = words.iter().position(|word| word.is_any(&["before", "after", "prior"]));
    match (&find_dates(text, time::day(now))[..], pivot) {
        ([date], _) if !date.period.start.eq(&time::day(now)) => {
            let (start, end) = (time::midnight(date.period.start), time::midnight(date.period.end));
            let first = at(date.bytes.start);
            let cue = first
                .checked_sub(1)
                .filter(|&cue| stem(words[cue].text).is_none() || words[cue].is_any(&["since"]));
            let span = match cue.map(|cue| words[cue].text.to_lowercase()).as_deref() {
                Some("before") => start - time::TICK..start,
                Some("after") => end..now,
                Some("since") => start..now,
                _ => start..end,
            };
            Some((Tense::During(span), Vec::from_iter(Some(cue.unwrap_or(first)..at(date.bytes.end)))))
        }
        ([today], _) => {
            Some((Tense::Present, Vec::from_iter(Some(at(today.bytes.start)..at(today.bytes.end)))))
        }
        ([], Some(pivot)) => {
            let named = names
                .iter()
                .filter(|name| name.words.start > pivot && Some(name.node) != index.user())
                .max_by_key(|name| name.words.start);
            let is_other = |at: &usize| {
                stem(words[*at].text).is_some() && named.is_none_or(|name| !name.words.contains(at))
            };
            let landmark = named.map(|name| index.graph().entity(name.node).id);
            let tense = if words[pivot].is_any(&["after"]) {
                Tense::After(landmark?)
            } else {
                Tense::Before(landmark)
            };
            ((pivot + 1..words.len()).filter(is_other).count() <= LONGEST_TIME_CLAUSE)
                .then(|| (tense, Vec::from_iter(Some(pivot..words.len()))))
        }
        ([], None) => {
            let is_habit = |at: &usize| {
                words[*at].is_any(&["use", "used"]) && words.get(at + 1).is_some_and(|next| next.text == "to")
            };
            let habit = (0..words.len()).find(is_habit).map(|at| at..at + 2);
            let adverb =
                words.iter().position(|word| word.is_any(&["previously", "formerly"])).map(|at| at..at + 1);
            let is_past = words.iter().any(|word| {
                word.is_any(&["did", "was", "were"]) || word.text.ends_with("ed") || word.text == "led"
            });
            // "Where did Ola move from?"
            let origin =
                words.windows(2).position(|two| two[0].is_any(&["move", "moved"]) && two[1].text == "from");
            Some(match habit.or(adverb).or(origin.map(|at| at + 1..at + 2)) {
                Some(words) => (Tense::Before(None), vec![words]),
                None => (
                    if is_past && !words.iter().any(|word| word.is_any(&["is", "are", "does", "do"])) {
                        Tense::Past
                    } else {
                        Tense::Present
                    },
                    Vec::new(),
                ),
            })
        }
        _ => None,
    }
}
