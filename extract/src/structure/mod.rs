//! What a note's structure states: whom it is about, and its fields, tables and tasks. Structure is surer than a
//! model, so it overrules the links of a reading, and takes only the types of names from it.

mod fields;
mod objects;
mod subjects;
mod tasks;
#[cfg(test)]
mod tests;

use std::ops::Range;

use memlace_text::vocabulary::{PERSON, THING};
use memlace_text::{Word, words};

pub(crate) use self::subjects::{Subjects, labels};
use crate::arguments::{Argument, Referent};
use crate::layout::Form;
use crate::mentions::{Name, Source, overlap};
use crate::prose::{Prose, Segment};
use crate::reading::Reading;

/// Inline code of this many words is a command or a sample. Less may be a name or a value.
const SHORTEST_SAMPLE: usize = 3;

/// One segment with its reading.
struct Sentence<'a> {
    text: &'a str,
    /// Where it lies in the plain text.
    bytes: Range<usize>,
    words: Vec<Word<'a>>,
    reading: &'a mut Reading,
}

/// Corrects the reading of one segment.
pub(crate) fn overrule(prose: &Prose, subjects: &Subjects, segment: &Segment, reading: &mut Reading) {
    let (plain, line) = (prose.plain.as_str(), &prose.lines[segment.line]);
    let text = &plain[segment.bytes.clone()];
    let mut sentence = Sentence { text, bytes: segment.bytes.clone(), words: words(text), reading };
    for code in prose.code_in(&segment.bytes) {
        if plain[code.clone()].split_whitespace().count() >= SHORTEST_SAMPLE {
            sentence.ignore_sample(code);
        }
    }
    subjects.around(segment.line).for_each(|subject| sentence.agree_with(subject));
    let unwritten = |name: &Name| Argument::named(Name { words: 0..0, ..name.clone() });
    match &line.form {
        Form::Task(task) => sentence.read_task(task),
        // A value that is wrapped onto the next line is prose.
        Form::Field(field) if segment.bytes.end <= line.bytes.end && !field.is_prose(plain) => {
            sentence.read_field(subjects.around(segment.line).next().map(unwritten), field);
        }
        Form::Label(bytes) if let Some(name) = subjects.declared_by(segment.line) => {
            sentence.read_label(name, bytes)
        }
        Form::Row(row) => {
            if let Some(name) = subjects.named_by(segment.line) {
                let fields: Vec<_> = row.fields.iter().filter(|field| !field.is_prose(plain)).collect();
                sentence.read_row(name, &row.name.value, &fields);
            }
        }
        _ => {}
    }
}

impl Sentence<'_> {
    /// The words within some bytes of the plain text.
    fn words_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self.words.partition_point(|word| self.bytes.start + word.bytes.start < bytes.start);
        start..self.words.partition_point(|word| self.bytes.start + word.bytes.end <= bytes.end).max(start)
    }

    /// Like [`Self::words_in`], provided that the bytes are all in this sentence and have words.
    fn whole(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let is_within = self.bytes.start <= bytes.start && bytes.end <= self.bytes.end;
        Some(self.words_in(bytes)).filter(|words| is_within && !words.is_empty())
    }

    fn written(&self, words: &Range<usize>) -> &str {
        crate::mentions::written(self.text, &self.words, words)
    }

    /// How many words a person would count.
    fn length(&self, words: &Range<usize>) -> usize {
        self.written(words).split_whitespace().count()
    }

    fn arguments_in(&self, words: &Range<usize>) -> impl Iterator<Item = &Argument> + Clone {
        let words = words.clone();
        self.reading.arguments.iter().filter(move |argument| overlap(&argument.words, &words))
    }

    fn names_in(&self, words: &Range<usize>) -> impl Iterator<Item = &Name> + Clone {
        self.arguments_in(words).filter_map(Argument::name).filter(|name| !name.common)
    }

    /// The sample as a whole may be a value, and a tool in it is still mentioned.
    fn ignore_sample(&mut self, code: &Range<usize>) {
        let code = self.words_in(code);
        let is_part = |it: &Argument| {
            overlap(&it.words, &code)
                && code.start <= it.words.start
                && it.words.end <= code.end
                && it.words != code
        };
        let Reading { arguments, links, .. } = self.reading;
        links.retain(|link| link.ends().iter().all(|&end| !is_part(&arguments[end])));
        self.reading.remove(|it| is_part(it) && it.name().is_none_or(|name| name.source == Source::Model));
    }

    /// A subject has one type, however its name is tagged in this sentence.
    fn agree_with(&mut self, subject: &Name) {
        for argument in &mut self.reading.arguments {
            if let Referent::Name(name) = &mut argument.referent
                && name.name.eq_ignore_ascii_case(&subject.name)
            {
                *name = Name { words: name.words.clone(), aliases: name.aliases.clone(), ..subject.clone() };
            }
        }
        // "Based in" says either, and the model chose by its own idea of the type.
        let Reading { arguments, links, .. } = self.reading;
        for link in
            links.iter_mut().filter(|link| ["lives_in", "located_in"].contains(&link.predicate.as_str()))
        {
            if arguments[link.subject]
                .name()
                .is_some_and(|name| name.name == subject.name && name.kind != THING)
            {
                link.predicate = if subject.kind == PERSON { "lives_in" } else { "located_in" }.to_owned();
            }
        }
    }
}
