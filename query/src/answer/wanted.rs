//! What a question asks for. A sentence can have all of its words and still not say that.

use std::collections::HashSet;

use chrono::NaiveDate;
use memlace_engine::NamespaceIndex;
use memlace_engine::time::{self, Time};
use memlace_text::dates::find_dates;
use memlace_text::{Word, terms, words};

use super::voices::Associate;
use crate::property_path::asks_for_facts;
use crate::rank::Question;

const QUANTITIES: &[&str] = &["much", "many", "long", "old", "big", "large", "far", "often", "high"];
/// Nouns whose value is a figure, as they are stemmed.
const MEASURES: &str = "amount budget cost count date deadline fee figure headcount limit number percentage port \
    price rate rent salary size sum time total value version";
/// The words of an open question, such as "What happened on Monday?".
const OPEN_QUESTION_WORDS: &str = "happen did go going say said note log logged write wrote work record";
const NUMBERS: &[&str] = &[
    "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "twenty", "hundred", "thousand", "million", "dozen", "half", "once", "twice", "daily", "weekly",
    "monthly", "noon",
];
/// These make a sentence a possibility or a wish.
const TENTATIVE: &[&str] = &[
    "might",
    "may",
    "maybe",
    "perhaps",
    "possibly",
    "would",
    "could",
    "wish",
    "wishes",
    "hope",
    "hopes",
    "want",
    "wants",
    "considering",
    "plan",
    "plans",
    "planning",
];

fn is_tentative(text: &str) -> bool {
    words(text).iter().any(|word| word.is_any(TENTATIVE) && word.text != "May")
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Figure,
    Name,
    Anything,
}

/// Splits a question such as "As of 3 March 2024, who leads?" into the rest of the question and the end of
/// that day.
pub(super) fn as_of(text: &str) -> Option<(String, Time)> {
    let dates = find_dates(text, time::day(time::now()));
    let (date, start) = dates.iter().find_map(|date| match &words(&text[..date.bytes.start])[..] {
        [.., first, second] if first.is_any(&["as"]) && second.is_any(&["of", "at"]) => {
            Some((date, first.bytes.start))
        }
        _ => None,
    })?;
    let rest = [&text[..start], text[date.bytes.end..].trim_start_matches([',', ' '])].concat();
    let is_whole = dates.len() == 1 && date.period.year_stated && !terms(&rest).is_empty();
    is_whole.then(|| (rest, time::midnight(date.period.end) - time::TICK))
}

pub(super) struct Wanted {
    /// The question without its dates, which are answered by when things were said.
    pub text: String,
    /// It asks for whatever was said at a time.
    pub is_open: bool,
    /// Its terms, with their weights.
    terms: Vec<(String, f32)>,
    /// The terms of each entity that it surely names.
    names: Vec<Vec<String>>,
    pub associate: Option<Associate>,
    kind: Kind,
    /// It asks what is so, in the words of the graph's own facts.
    wants_fact: bool,
    asked: HashSet<String>,
    today: NaiveDate,
}

impl Wanted {
    pub fn new(index: &NamespaceIndex, text: &str, question: &Question) -> Self {
        let (all, mut undated) = (words(text), text.to_owned());
        for date in find_dates(text, time::day(question.now)).iter().rev() {
            undated.replace_range(date.bytes.clone(), "");
        }
        let kept = terms(&undated);
        let has = |list: &[&str]| all.iter().any(|word| word.is_any(list));
        let (measures, open_words) = (terms(MEASURES), terms(OPEN_QUESTION_WORDS));
        let asks_measure = has(&["what", "which"]) && kept.iter().any(|term| measures.contains(term));
        let kind = match all.windows(2).any(|two| two[0].is_any(&["how"]) && two[1].is_any(QUANTITIES)) {
            true => Kind::Figure,
            _ if all.first().is_some_and(|word| word.is_any(&["who", "whom", "whose"])) => Kind::Name,
            _ if asks_measure || question.asks_when => Kind::Figure,
            _ => Kind::Anything,
        };
        let written = index.names_in(text).into_iter().map(|name| &text[name.bytes]);
        let names = written.filter(|name| name.starts_with(char::is_uppercase)).map(terms);
        // "Mail-service" is the name of something, though no memory speaks of mail.
        let joined = text.split_whitespace().filter(|part| part.contains(['-', '_'])).flat_map(terms);
        let unknown = joined.filter(|term| kept.contains(term) && index.keywords().postings(term).is_empty());
        let names = names.chain(unknown.map(|term| vec![term]));
        Self {
            is_open: question.span.is_some() && kept.iter().all(|term| open_words.contains(term)),
            terms: question.terms.iter().filter(|(term, _)| kept.contains(term)).cloned().collect(),
            names: names.filter(|name| !name.is_empty()).collect(),
            associate: Associate::in_question(text),
            text: undated,
            kind,
            wants_fact: !is_tentative(text) && asks_for_facts(index, text, question.now),
            asked: all.iter().map(|word| word.text.to_lowercase()).collect(),
            today: time::day(question.now),
        }
    }

    /// The share of the question's weight that a statement has, given how present each term is in it.
    pub fn coverage(&self, presence: impl Fn(&String) -> f32) -> f32 {
        let all: f32 = self.terms.iter().map(|(_, weight)| weight).sum();
        let held: f32 = self.terms.iter().map(|(term, weight)| weight * presence(term)).sum();
        if self.is_open { 1.0 } else { held / all.max(f32::EPSILON) }
    }

    /// Whether it asks for an amount, a date or the like.
    pub fn is_figure(&self) -> bool {
        self.kind == Kind::Figure
    }

    /// Whether it asks for a fact, and a statement only says what might be.
    pub fn is_only_supposed_by(&self, statement: &str) -> bool {
        self.wants_fact && is_tentative(statement)
    }

    /// Whether the question has no terms but these.
    pub fn is_within(&self, terms: &HashSet<String>) -> bool {
        self.terms.iter().all(|(term, _)| terms.contains(term))
    }

    /// Whether it asks something of one name, and a statement has none of its other terms.
    pub fn shares_only_name(&self, presence: impl Fn(&String) -> f32) -> bool {
        let [name] = &self.names[..] else { return false };
        let mut others = self.terms.iter().filter(|(term, _)| !name.contains(term)).peekable();
        others.peek().is_some() && others.all(|(term, _)| presence(term) == 0.0)
    }

    /// The share of the names in the question that a statement lacks.
    pub fn names_lacking(&self, presence: impl Fn(&String) -> f32) -> f32 {
        let lack = |name: &Vec<String>| 1.0 - name.iter().map(&presence).fold(0.0, f32::max);
        self.names.iter().map(lack).sum::<f32>() / self.names.len().max(1) as f32
    }

    /// Whether a statement has something of the wanted kind that the question did not say itself.
    pub fn is_offered_by(&self, statement: &str) -> bool {
        let mut new = words(statement);
        new.retain(|word| word.is_alphanumeric() && !self.asked.contains(&word.text.to_lowercase()));
        let is_figure = |word: &Word| word.text.contains(|c: char| c.is_numeric()) || word.is_any(NUMBERS);
        match self.kind {
            Kind::Figure => new.iter().any(is_figure) || !find_dates(statement, self.today).is_empty(),
            Kind::Name => new.iter().any(|word| word.is_capitalised() && !terms(word.text).is_empty()),
            Kind::Anything => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::Fixture;

    use super::*;

    #[test]
    fn a_statement_must_add_the_kind_of_value_that_is_asked_for() {
        let index = Fixture::default().build();
        let offers = |question: &str, statement: &str| {
            Wanted::new(&index, question, &Question::new(&index, question, None)).is_offered_by(statement)
        };
        assert!(offers("How many kilns are there?", "There are three kilns."));
        assert!(!offers("How many kilns are there?", "There are kilns."));
        assert!(
            offers("Who leads Atlas?", "Priya leads Atlas.")
                && !offers("Who leads Atlas?", "Atlas has a lead.")
        );
    }

    #[test]
    fn as_of_is_split_off_only_with_a_full_date() {
        let end = time::parse_until("2024-03-03").expect("a date");
        assert_eq!(as_of("As of 3 March 2024, who leads?"), Some(("who leads?".to_owned(), end)));
        assert_eq!(as_of("As of 3 March, who leads?"), None);
    }
}
