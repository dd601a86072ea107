//! The facts of a `Key: value` line, and of a table's row.

use std::ops::Range;

use memlace_text::fields::{Key, Purpose, type_named};
use memlace_text::vocabulary::{ORGANIZATION, PERSON, Predicate, VALUE};
use memlace_text::{Status, bare, name_words};

use super::Sentence;
use crate::arguments::{Argument, Literal, Referent};
use crate::layout::Field;
use crate::links::Link;
use crate::mentions::{Name, Source, overlap};
use crate::network::outputs::LinkKind;
use crate::network::pairs::Role;
use crate::patterns::PREPOSITIONS;
use crate::pronouns::Pronoun;

/// The most words in the value of a line that has only a colon to show that it is a field.
const LONGEST_LOOSE_VALUE: usize = 8;
/// A value this short is taken whole, whatever part of it the model chose.
const SHORT_VALUE: usize = 3;
/// What people write in a field that they have nothing for.
const BLANKS: &[&str] = &["", "na", "none", "null", "nil", "unknown", "tbd", "tba", "tbc"];

impl Sentence<'_> {
    pub(super) fn read_field(&mut self, subject: Option<Argument>, field: &Field) {
        let Some(value) = self.whole(&field.value) else { return };
        let purpose = field.key.purpose();
        let is_about_file = match purpose {
            Purpose::Housekeeping | Purpose::Name => field.is_explicit,
            Purpose::Type if field.is_explicit || type_named(self.written(&value)).is_some() => {
                return self.reading.remove(|_| true);
            }
            _ => field.is_explicit && field.key.noun == "title" && !self.is_job(&subject, &value),
        };
        match subject {
            _ if is_about_file => self.reading.links.clear(),
            Some(subject) if field.is_explicit || self.is_field(&subject, &field.key, &value) => {
                self.reading.links.clear();
                self.reading.remove(|argument| overlap(&argument.words, &(0..value.start)));
                self.read_value(&subject, &field.key, value);
            }
            // The company in the front matter of a meeting's note is nobody's employer, nor an article's URL the user's.
            None if field.is_explicit && matches!(purpose, Purpose::Relation | Purpose::Attribute) => {
                self.reading.links.clear()
            }
            _ => {}
        }
    }

    /// A label that has a type is that name, whatever part of it the tagger found.
    pub(super) fn read_label(&mut self, subject: &Name, label: &Range<usize>) {
        let is_found =
            self.reading.arguments.iter().any(|it| it.name().is_some_and(|name| name.name == subject.name));
        if let Some(words) = self.whole(label).filter(|_| !is_found) {
            self.reading.remove(|argument| overlap(&argument.words, &words));
            self.reading.insert(Argument::named(Name { words, ..subject.clone() }));
        }
    }

    /// `fields` are the row's, less those that are prose.
    pub(super) fn read_row(&mut self, subject: &Name, cell: &Range<usize>, fields: &[&Field]) {
        let values: Vec<_> =
            fields.iter().filter_map(|field| Some((&field.key, self.whole(&field.value)?))).collect();
        let words = self.whole(cell).unwrap_or_default();
        if values.is_empty() && words.is_empty() {
            return;
        }
        let subject = Argument::named(Name { words, ..subject.clone() });
        self.reading.links.clear();
        self.reading.remove(|argument| overlap(&argument.words, &subject.words));
        self.reading.insert(subject.clone());
        values.into_iter().for_each(|(key, value)| self.read_value(&subject, key, value));
    }

    /// Whether a `title` is a person's job, and not the note's own.
    fn is_job(&self, subject: &Option<Argument>, value: &Range<usize>) -> bool {
        let person = subject.as_ref().and_then(Argument::name).filter(|name| name.kind == PERSON);
        let title = name_words(self.written(value));
        person.is_some_and(|person| name_words(&person.name).iter().all(|word| !title.contains(word)))
    }

    /// Whether `Key: value` is a field, and not a line of a dialogue or a labelled sentence.
    fn is_field(&self, subject: &Argument, key: &Key, value: &Range<usize>) -> bool {
        let is_plain = key.purpose() == Purpose::Relation && self.length(value) <= SHORT_VALUE;
        if is_plain || key.purpose() == Purpose::Aliases || !self.objects(subject, key, value).is_empty() {
            return true;
        }
        let (length, arguments) = (self.length(value), &self.reading.arguments);
        let key_words = self.words[..value.start].iter().filter(|word| word.is_alphanumeric()).count();
        let is_label = |name: &Name| name.kind == PERSON || (name.words.len() >= key_words && length > 2);
        // Under a key such as "Office", the model guesses from the value alone, and a guessed home would end the true
        // one. "Moved to" is the start of a sentence, which it can read.
        let is_verbal = key.noun.rsplit('_').next().is_some_and(|word| PREPOSITIONS.contains(&word));
        let is_better = |link: &Link| {
            let object = &arguments[link.object];
            let is_guess = |predicate: &Predicate| predicate.single && object.words == *value && !is_verbal;
            (Predicate::named(&link.predicate).is_some_and(|it| !is_guess(it))
                && overlap(&object.words, value))
                || (length > SHORT_VALUE && object.role() == Role::Value && object.words != *value)
        };
        key.purpose() != Purpose::Housekeeping
            && key.purpose() != Purpose::Name
            && length <= LONGEST_LOOSE_VALUE
            && !self.text.ends_with('?')
            && !self.names_in(&(0..value.start)).any(is_label)
            && !self.arguments_in(value).any(|argument| argument.pronoun() == Some(Pronoun::Speaker))
            && !self.reading.links.iter().any(is_better)
    }

    fn read_value(&mut self, subject: &Argument, key: &Key, value: Range<usize>) {
        let objects = self.objects(subject, key, &value);
        let status = if key.has_ended { Status::Ended } else { Status::Holds };
        let is_in_value = |argument: &Argument| overlap(&argument.words, &value);
        match key.purpose() {
            _ if is_blank(self.written(&value)) => self.reading.remove(is_in_value),
            Purpose::Type if type_named(self.written(&value)).is_some() => self.reading.remove(is_in_value),
            Purpose::Aliases => self.read_aliases(subject, &value),
            _ if !objects.is_empty() => {
                objects.into_iter().for_each(|(sense, object)| self.relate(subject, sense, object, status));
            }
            // From here on the key is the predicate, which must not pass for one of the vocabulary.
            _ if !key.noun.starts_with(char::is_alphabetic) || LinkKind::named(&key.noun).is_some() => {}
            _ if self.is_only_entities(&value) => {
                for entity in Vec::from_iter(self.names_in(&value).cloned()) {
                    self.reading.state(subject.clone(), &key.noun, Argument::named(entity), status);
                }
            }
            _ => {
                let Some(words) = self.without_aside(value) else { return };
                // The tagger takes "Remote" or "Logistics" for a name when it stands alone.
                self.reading.remove(|it| {
                    it.words == words && it.name().is_some_and(|name| name.source == Source::Model)
                });
                let literal = Literal { kind: VALUE, text: self.written(&words).to_owned(), certainty: 1.0 };
                let object = Argument { words, referent: Referent::Literal(literal) };
                self.reading.state(subject.clone(), &key.noun, object, status);
            }
        }
    }

    /// Whether a value only lists links, and full names of people and organizations.
    fn is_only_entities(&self, value: &Range<usize>) -> bool {
        let is_sure = |name: &Name| {
            name.is_linked || (name.words.len() > 1 && [PERSON, ORGANIZATION].contains(&name.kind.as_str()))
        };
        let is_in_name = |at: usize| self.names_in(&(at..at + 1)).any(is_sure);
        let is_joint = |at: usize| !self.words[at].is_alphanumeric() || self.words[at].text == "and";
        value.clone().all(|at| is_in_name(at) || is_joint(at))
    }

    fn read_aliases(&mut self, subject: &Argument, value: &Range<usize>) {
        let Some(name) = subject.name() else { return };
        let aliases = self.items(value, true, false).into_iter().map(|item| self.written(&item).to_owned());
        let name = Name { aliases: aliases.collect(), common: false, ..name.clone() };
        self.reading.remove(|argument| overlap(&argument.words, value));
        self.reading.insert(Argument::named(name));
    }
}

pub(super) fn is_blank(value: &str) -> bool {
    BLANKS.contains(&bare(value).as_str())
}
