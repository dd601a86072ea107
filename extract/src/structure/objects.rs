//! Reads a field's value as the objects of a predicate of the vocabulary.

use std::ops::Range;

use memlace_text::fields::{Key, Sense};
use memlace_text::negation::{ENDINGS, is_negative};
use memlace_text::vocabulary::{CLAUSE, DATE, ORGANIZATION, PLACE, PROJECT, THING};
use memlace_text::{LEGAL_SUFFIXES, Status};

use super::Sentence;
use super::fields::is_blank;
use crate::arguments::{Argument, LOOK_ALIKES, Referent};
use crate::mentions::{Name, Source, is_name_shaped, overlap};
use crate::qualifiers::has_year;

/// These stand where a place or an employer would, and are neither.
const NO_NAMES: &[&str] =
    &["remote", "hybrid", "online", "various", "retired", "freelance", "self", "unemployed"];
/// The most words in a common noun phrase, such as a job's title.
const LONGEST_PHRASE: usize = 7;
/// With more, a value is a sentence that happens to have a name in it.
const WORDS_AROUND_NAME: usize = 2;
const QUOTES_AND_BRACKETS: &[&str] = &["\"", "'", "“", "”", "[", "]", "~"];

impl Sentence<'_> {
    /// What a value lists, each with the sense of the key that fits it.
    pub(super) fn objects(
        &self,
        subject: &Argument,
        key: &Key,
        value: &Range<usize>,
    ) -> Vec<(Sense, Argument)> {
        let Some(name) = subject.name().filter(|name| !name.common) else { return Vec::new() };
        let exact: Vec<_> =
            key.senses().filter(|sense| sense.types()[0].contains(&name.kind.as_str())).collect();
        // A project is often taken for a tool or a firm.
        let near = key.senses().filter(|sense| {
            LOOK_ALIKES.contains(&name.kind.as_str())
                && [PROJECT, ORGANIZATION].iter().any(|it| sense.types()[0].contains(it))
        });
        let senses: Vec<_> = exact.into_iter().chain(near).collect();
        let Some(first) = senses.first() else { return Vec::new() };
        let (objects, is_single) = (first.types()[1], first.predicate.single && !first.is_reversed);
        // "Smith, Lund and Berg" is one employer, and "Oslo, Norway" one place.
        let at_commas = !is_single || !(objects == [ORGANIZATION] || objects == [THING] || objects == [DATE]);
        let mut items =
            self.items(value, at_commas, at_commas && objects != [ORGANIZATION] && objects != [PLACE]);
        items.truncate(if objects == [PLACE] { 1 } else { items.len() });
        items.iter().filter_map(|item| self.best_sense(&senses, item)).collect()
    }

    pub(super) fn relate(&mut self, subject: &Argument, sense: Sense, object: Argument, status: Status) {
        let is_struck_out = self.words[..object.words.start].last().is_some_and(|word| word.text == "~");
        self.reading.remove(|argument| overlap(&argument.words, &object.words));
        let (from, to) =
            if sense.is_reversed { (object, subject.clone()) } else { (subject.clone(), object) };
        self.reading.state(
            from,
            sense.predicate.name,
            to,
            if is_struck_out { Status::Ended } else { status },
        );
    }

    /// The first sense that agrees with the tagger about the item, or else the first that can take it.
    fn best_sense(&self, senses: &[Sense], item: &Range<usize>) -> Option<(Sense, Argument)> {
        let agrees =
            |sense: &&Sense| self.names_in(item).any(|name| sense.types()[1].contains(&name.kind.as_str()));
        let mut ordered = senses.iter().filter(agrees).chain(senses);
        ordered.find_map(|sense| Some((*sense, self.object(item, sense.types()[1])?)))
    }

    fn object(&self, item: &Range<usize>, types: &'static [&'static str]) -> Option<Argument> {
        let words = &self.words[item.clone()];
        let date = self.arguments_in(item).find(|argument| argument.is_date());
        if types == [DATE] {
            // A birthday with no year would be read as this year's.
            return date.filter(|_| has_year(words)).cloned();
        }
        let denies = words.iter().any(|word| is_negative(word.text) || word.is_any(ENDINGS));
        if types == [CLAUSE]
            || denies
            || words[0].is_any(NO_NAMES)
            || date.is_some_and(|date| date.words == *item)
        {
            return None;
        }
        let fitted = |name: &Name| match types.contains(&name.kind.as_str()) || name.source == Source::Config
        {
            true => name.clone(),
            false => name.clone().retyped(types[0]),
        };
        let mut names = self.names_in(item);
        let known = names
            .clone()
            .find(|name| name.is_linked || (name.words == *item && name.source != Source::TechnologyList));
        let tagged = names.find(|name| types.contains(&name.kind.as_str()));
        let name = match (known, tagged) {
            (Some(name), _) if name.is_linked || types != [THING] => fitted(name),
            (_, Some(name)) if name.words == *item => name.clone(),
            _ if types.contains(&THING) => {
                let phrase = Name::typed(self.text, &self.words, item.clone(), THING);
                Name { common: true, ..phrase.filter(|_| self.length(item) <= LONGEST_PHRASE)? }
            }
            _ if is_name_shaped(self.written(item)) => {
                Name::typed(self.text, &self.words, item.clone(), types[0])?
            }
            (_, tagged) => tagged
                .filter(|name| item.len() - name.words.len().min(item.len()) <= WORDS_AROUND_NAME)?
                .clone(),
        };
        Some(Argument::named(name))
    }

    /// The members of a list, each without its aside. No link is cut.
    pub(super) fn items(&self, value: &Range<usize>, at_commas: bool, at_and: bool) -> Vec<Range<usize>> {
        let links: Vec<_> =
            self.names_in(value).filter(|name| name.is_linked).map(|name| &name.words).collect();
        let (mut items, mut start, mut depth) = (Vec::new(), value.start, 0);
        for at in value.clone() {
            let (word, next) = (&self.words[at], self.words.get(at + 1));
            depth += i32::from(word.text == "(") - i32::from(word.text == ")");
            let is_comma = word.text == "," && !next.is_some_and(|next| next.is_any(LEGAL_SUFFIXES));
            let is_and = word.is_any(&["and", "&"]);
            let ends_struck_out = at > value.start && self.words[at - 1].text == "~";
            let divides = word.text == ";"
                || (ends_struck_out && is_comma)
                || ((at_commas || links.len() > 1) && is_comma)
                || ((at_and || links.len() > 1) && is_and);
            if divides && depth <= 0 && !links.iter().any(|link| link.contains(&at)) {
                items.push(start..at);
                start = at + 1;
            }
        }
        items.push(start..value.end);
        let items = items.into_iter().filter_map(|item| self.without_aside(item));
        items.filter(|item| !is_blank(self.written(item))).collect()
    }

    /// Leaves out quotation marks, a list's brackets, a full stop, and what follows in brackets or after "since".
    pub(super) fn without_aside(&self, mut item: Range<usize>) -> Option<Range<usize>> {
        let opens_aside = |&at: &usize| {
            let is_apart = self.words[at - 1].bytes.end < self.words[at].bytes.start;
            let closes_last = self.words[item.end - 1].text == ")" || self.words[item.end - 2].text == ")";
            let is_in_name = self.names_in(&(at..at + 1)).any(|name| name.is_linked);
            let is_date =
                |it: &Argument| matches!(it.referent, Referent::Date(_)) && it.words.start == at + 1;
            let dates =
                self.words[at].is_any(&["since", "until"]) && self.reading.arguments.iter().any(is_date);
            !is_in_name && (dates || (is_apart && closes_last && self.words[at].text == "("))
        };
        item.end = (item.start + 1..item.end).find(opens_aside).unwrap_or(item.end);
        while item.start < item.end
            && self.words[item.start].is_any(QUOTES_AND_BRACKETS)
            && !self.is_lone_tilde(item.start)
        {
            item.start += 1;
        }
        while item.start < item.end
            && (self.words[item.end - 1].is_any(QUOTES_AND_BRACKETS)
                || self.words[item.end - 1].is_any(&[".", ","]))
        {
            item.end -= 1;
        }
        (!item.is_empty()).then_some(item)
    }

    /// One tilde starts a path or means "about". Two strike a value out.
    fn is_lone_tilde(&self, at: usize) -> bool {
        let is_tilde =
            |at: Option<usize>| at.and_then(|at| self.words.get(at)).is_some_and(|word| word.text == "~");
        is_tilde(Some(at)) && !is_tilde(Some(at + 1)) && !is_tilde(at.checked_sub(1))
    }
}
