//! The few words that answer, as the reader picks them from the best statements.

use std::ops::Range;

use chrono::NaiveDate;
use memlace_engine::{Result, Store};
use memlace_text::{Word, words};

use super::candidates::Candidate;
use super::dates;
use super::passage::Passage;

/// How many statements the reader reads.
const READ: usize = 7;

/// What form a question's short answer takes.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Span,
    /// A span that is no place.
    Person,
    /// A span that is no person.
    Place,
    /// A date. If the question is about the past, a statement that names none was said on the day.
    Date {
        is_past: bool,
    },
    /// Yes or no, which a reader cannot tell.
    Verdict,
}

impl Form {
    fn of(question: &str) -> Self {
        let words = words(question);
        let is_past = words.iter().any(|word| word.is_any(&["did", "was", "were"]));
        let opens = |word: &Word| {
            word.is_any(&["who", "whom", "whose", "what", "which", "where", "when", "why", "how"])
        };
        match words.iter().position(opens).map(|at| &words[at..]) {
            Some([first, ..]) if first.is_any(&["when"]) => Self::Date { is_past },
            Some([first, noun, ..])
                if first.is_any(&["what", "which"]) && noun.is_any(&["date", "day", "month", "year"]) =>
            {
                Self::Date { is_past }
            }
            Some([first, ..]) if first.is_any(&["who", "whom"]) => Self::Person,
            Some([first, ..]) if first.is_any(&["where"]) => Self::Place,
            None if question.trim_end().ends_with('?') && !words.iter().any(|word| word.text == "or") => {
                Self::Verdict
            }
            _ => Self::Span,
        }
    }

    /// Whether the graph knows the answer to be of the wrong type. With nothing better to pick, the reader says that
    /// someone lives in their manager.
    fn rules_out(self, passage: &Passage, answer: &str) -> bool {
        match self {
            Self::Person => passage.places.iter().any(|name| name == answer),
            Self::Place => passage.people.iter().any(|name| name == answer),
            _ => false,
        }
    }

    fn answer(self, passage: &Passage, span: &Range<usize>, said_on: NaiveDate) -> Option<String> {
        let Passage { text, statement, .. } = passage;
        let words = text[span.clone()]
            .trim_start_matches(['"', '“', '(', '[', '|', ' '])
            .trim_end_matches(['"', '”', '.', ',', ';', ':', '!', '?', ']', '|', ' ']);
        let words = if words.contains('(') { words } else { words.trim_end_matches(')') };
        match self {
            Self::Verdict => None,
            Self::Span | Self::Person | Self::Place => {
                Some(words.to_owned()).filter(|words| !words.is_empty())
            }
            // "Every Tuesday" is no single day.
            Self::Date { is_past: false }
                if !words.contains(char::is_numeric) && text[statement.clone()].contains("every ") =>
            {
                Some(words.to_owned())
            }
            Self::Date { is_past } => dates::nearest(text, said_on, span, statement)
                .or_else(|| dates::nearest(text, said_on, statement, &(0..text.len())))
                .or_else(|| is_past.then(|| dates::day_in_words(said_on)))
                .or_else(|| Some(words.to_owned())),
        }
    }
}

/// Has the reader read the best candidates, which come first, and notes in each what it found.
pub(super) fn read(store: &Store, question: &str, candidates: &mut [Candidate]) -> Result<()> {
    let mut read: Vec<usize> = Vec::new();
    for at in 0..candidates.len() {
        let is_new = read.iter().all(|&other| !candidates[other].overlaps(&candidates[at]));
        read.extend((is_new && read.len() < READ).then_some(at));
    }
    let spans = store
        .models()
        .read(question, read.iter().map(|&at| candidates[at].passage.text.clone()).collect())?;
    let form = Form::of(question);
    for (at, (span, odds)) in read.into_iter().zip(spans) {
        let candidate = &mut candidates[at];
        let answer = form.answer(&candidate.passage, &span, candidate.citation().day);
        candidate.is_about_other |=
            answer.as_ref().is_some_and(|answer| form.rules_out(&candidate.passage, answer));
        candidate.note_reading(answer, &span, if form == Form::Verdict { 0.0 } else { odds });
    }
    Ok(())
}
