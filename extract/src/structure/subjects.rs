//! Whom or what each line is about: the nearest title, heading, parent item or row that is no more than a name.

use std::ops::Range;

use memlace_text::fields::{Key, Purpose, type_named};
use memlace_text::vocabulary::{PERSON, THING};
use memlace_text::{Document, words};

use crate::layout::{Field, Form, Line};
use crate::mentions::{Name, Source, is_name_shaped};
use crate::passage::Passage;
use crate::prose::Prose;
use crate::reading::Reading;

/// The most words and signs in a label.
const LONGEST_LABEL: usize = 16;
/// A label may have these beside its name.
const AROUND_NAME: &[&str] = &[
    "the",
    "about",
    "project",
    "team",
    "department",
    "service",
    "app",
    "repo",
    "dr",
    "prof",
    "mr",
    "mrs",
    "ms",
];

/// The passages to read for [`Subjects::of`]: one for each title, heading, parent item and row.
pub(crate) fn labels(document: &Document, prose: &Prose) -> Vec<Passage> {
    let passage = |text: &str, links| {
        // The bar is between a first name and a surname.
        let text = text.split(['(', '（']).next().unwrap_or_default().replace('|', " ");
        let may_be_name = words(&text).len() <= LONGEST_LABEL && text.contains(char::is_alphabetic);
        let text = if may_be_name { &text } else { "" };
        Passage { is_title: true, ..Passage::new("", text, document.said_on).with_links(text, links) }
    };
    let own = prose.lines.iter().filter_map(label_of);
    let own = own.map(|bytes| passage(&prose.plain.as_str()[bytes.clone()], prose.links_in(bytes)));
    document.note.titles.iter().map(|title| passage(title, Vec::new())).chain(own).collect()
}

fn label_of(line: &Line) -> Option<&Range<usize>> {
    match &line.form {
        Form::Label(bytes) => Some(bytes),
        Form::Row(row) => Some(&row.name.value),
        _ => None,
    }
}

struct Label {
    passage: Passage,
    /// The entity that it names.
    name: Option<Name>,
    /// A field or a link says what it is, so the tagger's doubt does not count.
    is_declared: bool,
    /// The label that it stands under.
    outer: Option<usize>,
}

/// The subjects of one text.
#[derive(Default)]
pub(crate) struct Subjects {
    /// The note's titles come first.
    labels: Vec<Label>,
    titles: usize,
    /// For each line, the nearest label above it, and whether that is its own.
    nearest: Vec<(Option<usize>, bool)>,
}

impl Subjects {
    /// `read` has each of the [`labels`] with its reading.
    pub fn of(document: &Document, prose: &Prose, read: impl Iterator<Item = (Passage, Reading)>) -> Self {
        let labels = read.map(|(passage, reading)| Label {
            name: sole_name(&passage, &reading),
            is_declared: !passage.links.is_empty(),
            passage,
            outer: None,
        });
        let mut subjects =
            Self { labels: labels.collect(), titles: document.note.titles.len(), nearest: Vec::new() };
        subjects.nest(prose);
        if let Some((kind, title)) = document.note.kind.zip(subjects.labels[..subjects.titles].first_mut()) {
            title.suggest(kind);
        }
        let mut fields = Vec::new();
        for (line, &(nearest, _)) in prose.lines.iter().zip(&subjects.nearest) {
            match (&line.form, nearest) {
                (Form::Field(field), Some(label)) => fields.push((label, field)),
                (Form::Row(row), Some(label)) => {
                    subjects.labels[label].name_row(type_named(&row.name.key.noun));
                    fields.extend(row.fields.iter().map(|field| (label, field)));
                }
                _ => {}
            }
        }
        fields.iter().for_each(|(label, field)| subjects.note_declaration(*label, field, prose));
        subjects.drop_doubtful();
        fields.iter().for_each(|(label, field)| subjects.note_personal_key(*label, &field.key));
        subjects
    }

    /// The subjects that a line stands under, the nearest first.
    pub fn around(&self, line: usize) -> impl Iterator<Item = &Name> {
        self.outwards(self.nearest.get(line).and_then(|(nearest, _)| *nearest))
            .filter_map(|label| self.labels[label].name.as_ref())
    }

    /// The subject that this very line names.
    pub fn named_by(&self, line: usize) -> Option<&Name> {
        let (nearest, is_own) = *self.nearest.get(line)?;
        self.labels[nearest.filter(|_| is_own)?].name.as_ref()
    }

    /// The same, if a field says that it is a name.
    pub fn declared_by(&self, line: usize) -> Option<&Name> {
        let label = self.nearest.get(line)?.0?;
        self.named_by(line).filter(|_| self.labels[label].is_declared)
    }

    /// The subjects that only the note's titles name.
    pub fn of_titles(&self) -> impl Iterator<Item = &Name> {
        self.labels[..self.titles].iter().filter_map(|label| label.name.as_ref())
    }

    fn outwards(&self, label: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(label, |&label| self.labels[label].outer)
    }

    fn nest(&mut self, prose: &Prose) {
        (1..self.titles).for_each(|title| self.labels[title].outer = Some(title - 1));
        // Front matter stands above the heading that it is about.
        let first_label = prose.lines.iter().find(|line| label_of(line).is_some());
        let top = first_label.filter(|line| line.depth == 1 && prose.plain.as_str().starts_with("---"));
        let (mut open, mut next) = (Vec::from_iter(top.map(|_| (1, self.titles))), self.titles);
        for line in &prose.lines {
            let own = label_of(line).map(|_| next);
            next += usize::from(own.is_some());
            // A short first line that is no name and no lead-in is an ordinary line.
            let is_ordinary = |&own: &usize| {
                line.opens_paragraph()
                    && self.labels[own].name.is_none()
                    && !prose.plain.as_str()[line.bytes.clone()].ends_with(':')
            };
            let (own, is_passed_over) =
                (own.filter(|own| !is_ordinary(own)), own.as_ref().is_some_and(is_ordinary));
            let depth = line.depth + usize::from(is_passed_over);
            open.truncate(open.partition_point(|&(above, _)| above < depth));
            let outer = open.last().map(|&(_, label)| label).or(self.titles.checked_sub(1));
            if let Some(own) = own {
                self.labels[own].outer = outer;
                open.push((depth, own));
            }
            self.nearest.push((own.or(outer), own.is_some()));
        }
    }

    fn nearest_named(&self, label: usize) -> Option<usize> {
        self.outwards(Some(label)).find(|&label| self.labels[label].name.is_some())
    }

    /// A label that has a type or aliases is a name.
    fn note_declaration(&mut self, nearest: usize, field: &Field, prose: &Prose) {
        let named = self.nearest_named(nearest);
        match (
            field.key.purpose(),
            type_named(prose.plain.as_str()[field.value.clone()].trim_matches(['"', '\''])),
        ) {
            (Purpose::Type, Some(kind)) => {
                // Under "Kite" and then "Overview", the type is Kite's.
                let agrees =
                    |&label: &usize| self.labels[label].name.as_ref().is_some_and(|it| it.kind == kind);
                let label = named.filter(agrees).unwrap_or(nearest);
                self.labels[label].declare(kind);
            }
            (Purpose::Aliases, _) if named.is_none() => self.labels[nearest].declare(THING),
            _ => {}
        }
    }

    /// What has a birthday is a person.
    fn note_personal_key(&mut self, nearest: usize, key: &Key) {
        let Some(named) = self.nearest_named(nearest) else { return };
        let name =
            self.labels[named].name.as_mut().filter(|name| name.source == Source::Model && !name.common);
        if let Some(name) =
            name.filter(|name| key.implies_person() || (key.suggests_person() && name.kind == THING))
        {
            *name = name.clone().retyped(PERSON);
        }
    }

    /// "Basic Info" in a person's note is a heading, though it has a name's capitals.
    fn drop_doubtful(&mut self) {
        for at in 0..self.labels.len() {
            let label = &self.labels[at];
            let is_doubtful =
                !label.is_declared && label.name.as_ref().is_some_and(|name| name.kind == THING);
            if is_doubtful && self.outwards(label.outer).any(|outer| self.labels[outer].name.is_some()) {
                self.labels[at].name = None;
            }
        }
    }
}

impl Label {
    /// A row is about its own name, whatever heading the table has. `kind` is what the column's header names.
    fn name_row(&mut self, kind: Option<&'static str>) {
        self.suggest(kind.unwrap_or(THING));
        let common = common_name(&self.passage.text);
        let typed = kind.filter(|_| common.is_some()).and_then(|kind| self.whole(kind));
        (self.name, self.is_declared) = (self.name.take().or(typed).or(common), true);
    }

    /// It is a name of this type, unless the tagger knows better or it has no name's shape.
    fn suggest(&mut self, kind: &'static str) {
        match self.name.take() {
            Some(name) if name.kind == THING && kind != THING => self.name = Some(name.retyped(kind)),
            None if is_name_shaped(&self.passage.text) => self.name = self.whole(kind),
            name => self.name = name,
        }
    }

    /// It is a name of this type, as sure as one in the store's settings.
    fn declare(&mut self, kind: &'static str) {
        if self.name.as_ref().is_none_or(|name| name.source != Source::Config) {
            let name = self.name.take().map(|name| name.retyped(kind)).or_else(|| self.whole(kind));
            let source = if kind == THING { Source::Model } else { Source::Config };
            (self.name, self.is_declared) = (name.map(|name| Name { source, common: false, ..name }), true);
        }
    }

    fn whole(&self, kind: &'static str) -> Option<Name> {
        let words = words(&self.passage.text);
        let name = Name::typed(&self.passage.text, &words, 0..words.len(), kind)?;
        Some(Name { common: false, ..name })
    }
}

/// The name that a label consists of.
fn sole_name(passage: &Passage, reading: &Reading) -> Option<Name> {
    let name = reading.arguments.iter().find_map(|argument| argument.name().filter(|name| !name.common))?;
    let words = words(&passage.text);
    let mut others = words.iter().enumerate().filter(|(at, _)| !name.words.contains(at));
    others.all(|(_, word)| !word.is_alphanumeric() || word.is_any(AROUND_NAME)).then(|| name.clone())
}

/// A row may be about "rent" or "staging database".
fn common_name(cell: &str) -> Option<Name> {
    let parts: Vec<_> = cell.split_whitespace().collect();
    let is_noun = (1..=3).contains(&parts.len()) && cell.starts_with(char::is_alphabetic);
    is_noun.then(|| Name::common(parts.join(" ")))
}
