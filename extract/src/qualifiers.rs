//! What a sentence adds to a link: when it began, ended or is due, and whether it joins others.

use chrono::NaiveDate;
use memlace_text::vocabulary::{COMMITTED_TO, Predicate, VALUE};
use memlace_text::{Status, Word, words};

use crate::arguments::{Argument, Literal, Referent};
use crate::links::Link;
use crate::mentions::{overlap, written};
use crate::network::pairs::Role;
use crate::reading::Reading;

/// A date beyond one of these belongs to another clause.
const CLAUSE_BREAKS: &[&str] = &[
    ";", "|", "but", "who", "which", "where", "when", "while", "because", "so", "then", "before", "after",
    "now", "is", "was", "are", "were", "has", "had", "will", "due", "said", "says", "not",
];
const START_CUES: &[&str] = &["since", "from", "starting", "effective", "of"];
const DUE_CUES: &[&str] = &["by", "before", "due"];
const END_CUES: &[&str] = &["until", "till", "through", "to", "–", "-"];
const LASTING_VERBS: &[&str] = &["worked", "lived", "studied", "led", "ran"];
const FURTHEST_DATE: usize = 7;

/// The arguments that date a link. When it starts and ends at the same one, it held during that period.
#[derive(Default)]
pub(crate) struct Dates {
    pub since: Option<usize>,
    pub until: Option<usize>,
    pub due: Option<usize>,
}

pub(crate) fn dates(words: &[Word], reading: &Reading, link: &Link, said_on: NaiveDate) -> Dates {
    let Reading { arguments, links, .. } = reading;
    // In "slipped from March to May" the dates are values, and date nothing.
    let is_value = |date: &Argument| {
        let mut objects = links.iter().map(|link| &arguments[link.object]);
        objects.any(|object| {
            object.role() == Role::Value && !object.is_date() && overlap(&object.words, &date.words)
        })
    };
    let dates = (0..arguments.len())
        .filter(|&at| arguments[at].is_date() && !arguments[at].is_in_context() && !is_value(&arguments[at]));
    let follows = |date: usize, cues: &[&str]| {
        word_before(words, &arguments[date]).is_some_and(|word| word.is_any(cues))
    };
    match (arguments[link.object].role(), Predicate::named(&link.predicate)) {
        (Role::Clause, _) if link.predicate == COMMITTED_TO && link.status == Status::Holds => {
            let is_ahead = |date: usize| matches!(&arguments[date].referent, Referent::Date(day) if *day > said_on.to_string());
            let clause = &arguments[link.object].words;
            let is_other_clause = |at: usize| at != link.object && arguments[at].role() == Role::Clause;
            let own =
                dates.filter(|&date| !(date.min(link.object)..date.max(link.object)).any(is_other_clause));
            let (after, others): (Vec<_>, Vec<_>) =
                own.partition(|&date| arguments[date].words.start >= clause.end);
            let mut others = others.into_iter().filter(|&date| follows(date, DUE_CUES) || is_ahead(date));
            Dates { due: after.first().copied().or_else(|| others.next()), ..Dates::default() }
        }
        // A date beside a value or a clause is more often what it is about than when it began.
        (Role::Value | Role::Clause, _) if !arguments[link.object].is_date() => {
            let mut starts =
                dates.filter(|&date| link.status == Status::Holds && follows(date, &["since", "effective"]));
            Dates { since: starts.next(), ..Dates::default() }
        }
        (_, Some(predicate)) if predicate.timeless && predicate.name != "founded" => Dates::default(),
        _ => period(words, arguments, link, dates),
    }
}

fn word_before<'a>(words: &'a [Word<'a>], date: &Argument) -> Option<&'a Word<'a>> {
    words[..date.words.start].iter().rev().find(|word| !word.is_any(&["the", "early", "late"]))
}

fn period(words: &[Word], arguments: &[Argument], link: &Link, dates: impl Iterator<Item = usize>) -> Dates {
    let (mut since, mut until) = (None, None);
    for (index, date) in dates.map(|index| (index, &arguments[index])) {
        if !belongs(words, arguments, link, index) {
            continue;
        }
        let before = word_before(words, date);
        let follows = |cues: &[&str]| before.is_some_and(|word| word.is_any(cues));
        let is_end_of = date.words.start > 1 && words[date.words.start - 2].is_any(&["end"]);
        if is_end_of && link.status == Status::Holds {
            continue;
        }
        if follows(END_CUES) && (since.is_some() || !follows(&["-", "–", "to"])) {
            until = Some(index);
        } else if link.status != Status::Ended || (follows(&["from"]) && since.is_none()) {
            since = since.or(Some(index));
        } else if !follows(START_CUES) && words.iter().any(|word| word.is_any(LASTING_VERBS)) {
            (since, until) = (since.or(Some(index)), Some(index));
        } else {
            until = until.or(Some(index));
        }
    }
    Dates { since, until, due: None }
}

fn belongs(words: &[Word], arguments: &[Argument], link: &Link, date: usize) -> bool {
    let (first, last) = (link.subject.min(link.object), link.subject.max(link.object));
    let is_argument =
        |at: usize| arguments.iter().any(|it| it.role() != Role::Clause && it.words.contains(&at));
    let gap = |from: usize, to: usize| {
        (arguments[from].words.end..arguments[to].words.start).filter(|&at| !is_argument(at))
    };
    // "And" continues a list of names, but otherwise starts a new clause.
    let is_new_clause = |at: usize| words[at].is_any(&["and"]) && !is_argument(at + 1);
    let breaks = |at: usize| words[at].is_any(CLAUSE_BREAKS) || is_new_clause(at);
    if date > last {
        let start = arguments[date].words.start;
        let is_aside = gap(last, date).any(|at| words[at].text == "," && at + 2 < start);
        return gap(last, date).count() <= FURTHEST_DATE && !is_aside && !gap(last, date).any(breaks);
    }
    let opens_sentence =
        arguments[..date].iter().all(|earlier| earlier.words.is_empty() || earlier.role() == Role::Value);
    let is_weak = |at: usize| words[at].is_any(&["is", "was", "are", "were", "has", "had", "now", "not"]);
    (date > first || opens_sentence) && !gap(date, last).any(|at| breaks(at) && !is_weak(at))
}

/// "Her birthday is 2 May" gives no year of birth, so the day is a value as it is written.
pub(crate) fn keep_birthday_as_written(text: &str, reading: &mut Reading) {
    let Reading { arguments, links, .. } = reading;
    for link in links.iter_mut().filter(|link| link.predicate == "born_on") {
        let (words, date) = (words(text), &mut arguments[link.object]);
        if words.iter().any(|word| word.is_any(&["birthday", "bday"]))
            && !date.words.is_empty()
            && !has_year(&words[date.words.clone()])
        {
            let text = written(text, &words, &date.words).to_owned();
            date.referent = Referent::Literal(Literal { kind: VALUE, text, certainty: 1.0 });
            link.predicate = "birthday".to_owned();
        }
    }
}

pub(crate) fn has_year(date: &[Word]) -> bool {
    date.iter().any(|word| word.text.len() == 4 && word.text.parse::<u16>().is_ok())
}

/// Whether the sentence adds a value beside earlier ones.
pub(crate) fn says_also(words: &[Word]) -> bool {
    let pairs = [("as", "well"), ("the", "side"), ("second", "job"), ("in", "addition")];
    words.iter().any(|word| word.is_any(&["also", "too", "additionally", "moonlights", "moonlighting"]))
        || words.windows(2).any(|two| pairs.iter().any(|(a, b)| two[0].is_any(&[a]) && two[1].is_any(&[b])))
}
