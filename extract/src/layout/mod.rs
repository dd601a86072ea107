//! What each line of a plain text is, by its shape alone: prose, a field, a table's row, a task, or something
//! that states nothing.

mod pastes;
mod tables;
#[cfg(test)]
mod tests;

use std::ops::Range;

use memlace_text::fields::{Key, Purpose};
use memlace_text::markdown::{FrontMatter, heading, without_marker};

/// The most words in a key, in a value, and in a line that may be no more than a name.
const LONGEST_KEY: usize = 4;
const LONGEST_VALUE: usize = 12;
const LONGEST_LABEL: usize = 8;
/// Headings have the depths 1 to 6.
const LABEL_DEPTH: usize = 7;
const PARAGRAPH_DEPTH: usize = 8;
const ITEM_DEPTH: usize = 9;

/// A line that is not blank. Ranges count the bytes of the whole text.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Line {
    /// Without the spaces around it.
    pub bytes: Range<usize>,
    /// A line stands under the nearest one above it that is less deep.
    pub depth: usize,
    /// What it is.
    pub form: Form,
}

/// The shape of a line.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Form {
    /// Sentences.
    Prose,
    /// A heading, or a short line with others under it. If these bytes name an entity, those lines are about it.
    Label(Range<usize>),
    /// `Key: value`, `key:: value`, a line of front matter, or a row of a table that lists such pairs.
    Field(Field),
    /// A row of a table.
    Row(Row),
    /// A checkbox, one of Logseq's tasks, or a row of a table of tasks.
    Task(Task),
    /// A template's line, pasted code or a log, a table's header, or a rule of front matter.
    Inert,
}

/// A key and its value.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Field {
    /// The key. An item of a list has that of the line above the list.
    pub key: Key,
    /// The value, which is empty if a list follows.
    pub value: Range<usize>,
    /// Its syntax leaves no doubt that it is a field. `Key: value` may also be a remark or a line of a dialogue.
    pub is_explicit: bool,
}

impl Field {
    /// Whether its value is to be read as sentences.
    pub fn is_prose(&self, text: &str) -> bool {
        let value = &text[self.value.clone()];
        let is_long = |part: &str| part.split_whitespace().count() > LONGEST_VALUE;
        match self.key.purpose() {
            Purpose::Remark | Purpose::Task => true,
            Purpose::Relation | Purpose::Aliases => value.split([',', ';']).any(is_long),
            _ => is_long(value),
        }
    }
}

/// A row that is about what one of its cells names.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Row {
    /// That cell, or the two cells of a first name and a surname.
    pub name: Field,
    /// The other cells that are not empty.
    pub fields: Vec<Field>,
}

/// Something to do.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Task {
    /// Its words.
    pub text: Range<usize>,
    /// It is done, or was called off.
    pub is_closed: bool,
    /// The cell that says whose it is.
    pub assignee: Option<Range<usize>>,
}

impl Line {
    /// Whether it is a label that only its place makes one.
    pub fn opens_paragraph(&self) -> bool {
        self.depth == LABEL_DEPTH
    }
}

/// The lines of a text that has no markup. `is_code` says whether a byte was in inline code.
pub(crate) fn lines(text: &str, is_code: impl Fn(usize) -> bool) -> Vec<Line> {
    let front_matter = FrontMatter::of(text).map_or(0, |front| front.lines);
    let mut lines: Vec<Line> = Vec::new();
    // The key whose values are being listed, with its depth.
    let mut listed: Option<(usize, Field)> = None;
    for (number, whole) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let (line, is_front) = (whole.trim(), number < front_matter);
        let (body, bytes) = (without_marker(line), place(text, line));
        let indent: usize = whole[..whole.len() - whole.trim_start().len()].replace('\t', "    ").len();
        let is_item = body.len() < line.len() && !line.starts_with('>');
        let title = heading(line).filter(|_| !is_front);
        let depth = match &title {
            Some(title) => title.level,
            None if is_item || indent > 0 => ITEM_DEPTH + indent,
            None => PARAGRAPH_DEPTH,
        };
        listed.take_if(|(above, _)| depth <= *above);
        let is_unfinished =
            |last: &Line| text[last.bytes.clone()].ends_with(|c: char| c.is_lowercase() || c == ',');
        let is_wrapped = !is_item
            && line.starts_with(char::is_lowercase)
            && lines.last().is_some_and(|last| {
                last.form == Form::Prose && is_unfinished(last) && touch(text, last, &bytes)
            });
        let form = if let Some(title) = title {
            Form::Label(place(text, &line[title.title]))
        } else if placeholder(line).is_some_and(|at| !is_code(bytes.start + at)) {
            Form::Inert
        } else if let Some(task) = task(text, body).filter(|_| is_item || body.starts_with('[')) {
            Form::Task(task)
        } else if let Some(field) =
            field(text, body, is_front).filter(|field| !is_wrapped || field.is_explicit)
        {
            let has_list = field.value.is_empty()
                && (is_front || matches!(field.key.purpose(), Purpose::Relation | Purpose::Aliases));
            listed = has_list.then(|| (depth, field.clone())).or(listed);
            if field.value.is_empty() && !has_list { Form::Prose } else { Form::Field(field) }
        } else if let Some((_, field)) = listed.as_ref().filter(|_| is_item) {
            Form::Field(Field { value: place(text, body), ..field.clone() })
        } else if is_front && !line.contains(char::is_alphanumeric) {
            Form::Inert
        } else {
            Form::Prose
        };
        lines.push(Line { bytes, depth, form });
    }
    tables::mark(text, &mut lines);
    pastes::mark(text, &mut lines);
    mark_labels(text, &mut lines);
    lines
}

/// Where a part of `text` lies in it.
fn place(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether no blank line comes between a line and the next.
fn touch(text: &str, line: &Line, next: &Range<usize>) -> bool {
    text[line.bytes.end..next.start].matches('\n').count() < 2
}

/// Where a line has a template's first placeholder.
fn placeholder(line: &str) -> Option<usize> {
    let marks = [("{{", "}}"), ("<%", "%>")];
    marks.iter().find_map(|(open, close)| line.find(open).filter(|&at| line[at..].contains(close)))
}

fn task(text: &str, body: &str) -> Option<Task> {
    let boxed = || {
        let mut rest = body.strip_prefix('[')?.chars();
        let mark = rest.next().filter(|mark| " xX-/>!?".contains(*mark))?;
        Some((rest.as_str().strip_prefix("] ")?, "xX-".contains(mark)))
    };
    let worded = || match body.split_once(' ')? {
        ("TODO" | "DOING" | "NOW" | "LATER" | "WAITING", rest) => Some((rest, false)),
        ("DONE" | "CANCELED" | "CANCELLED", rest) => Some((rest, true)),
        _ => None,
    };
    let (words, is_closed) = boxed().or_else(worded)?;
    Some(Task { text: place(text, words.trim()), is_closed, assignee: None })
}

fn field(text: &str, body: &str, is_front_matter: bool) -> Option<Field> {
    let (key, rest) = body.split_once(':')?;
    let value = rest.strip_prefix(':').unwrap_or(rest);
    let is_explicit = is_front_matter || value.len() < rest.len();
    let is_key = key.split_whitespace().count() <= LONGEST_KEY
        && key.contains(char::is_alphabetic)
        && !key.contains(['.', ',', '!', '?', '|', '[', '{', '='])
        && (is_explicit || !key.contains('"'));
    let is_apart = value.is_empty() || value.starts_with([' ', '\t']);
    (is_key && is_apart).then(|| Field { key: Key::read(key), value: place(text, value.trim()), is_explicit })
}

/// A short item with others nested in it, or a short line that opens a paragraph, may be a name like a heading.
fn mark_labels(text: &str, lines: &mut [Line]) {
    for at in 0..lines.len().saturating_sub(1) {
        let line = &lines[at];
        let words = without_marker(&text[line.bytes.clone()]).trim_start_matches(['#', ' ']);
        let label = words.trim_end_matches(':').trim_end();
        let opens_paragraph = line.depth == PARAGRAPH_DEPTH
            && (at == 0 || lines[at - 1].depth < LABEL_DEPTH || !touch(text, &lines[at - 1], &line.bytes));
        let is_parent = line.depth >= ITEM_DEPTH && lines[at + 1].depth > line.depth;
        let is_short = label.split_whitespace().count() <= LONGEST_LABEL;
        let is_sentence = label.ends_with(['.', '!', '?', ',']);
        if line.form == Form::Prose && (opens_paragraph || is_parent) && is_short && !is_sentence {
            let depth = if opens_paragraph { LABEL_DEPTH } else { line.depth };
            lines[at] = Line { bytes: line.bytes.clone(), depth, form: Form::Label(place(text, label)) };
        }
    }
}
