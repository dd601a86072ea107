//! Reads the rows of Markdown tables by their headers.

use std::ops::Range;

use super::{Field, Form, Line, Row, Task, place, touch};
use memlace_text::fields::{Key, Purpose};

/// Over the second of two columns, these make a table a list of fields.
const VALUE_HEADERS: [&str; 6] = ["", "value", "values", "detail", "details", "info"];
/// In a table of tasks, a cell with one of these closes its row.
const CLOSED: [&str; 9] =
    ["done", "complete", "completed", "closed", "cancelled", "canceled", "[x]", "✅", "✓"];

pub(super) fn mark(text: &str, lines: &mut [Line]) {
    let mut headers: Option<Vec<Key>> = None;
    for at in 1..lines.len() {
        let line = &text[lines[at].bytes.clone()];
        let goes_on = line.contains('|') && touch(text, &lines[at - 1], &lines[at].bytes);
        if !goes_on {
            headers = None;
        } else if line.contains('-') && line.chars().all(|c| "|-: \t".contains(c)) {
            let titles = cells(text, &lines[at - 1]).into_iter().map(|cell| Key::read(&text[cell]));
            headers = Some(titles.collect());
            (lines[at - 1].form, lines[at].form) = (Form::Inert, Form::Inert);
        } else if let Some(headers) = headers.as_ref().filter(|_| lines[at].form != Form::Inert) {
            lines[at].form = row(text, headers, cells(text, &lines[at])).unwrap_or(Form::Prose);
        }
    }
}

fn cells(text: &str, line: &Line) -> Vec<Range<usize>> {
    let line = &text[line.bytes.clone()];
    let inner = line.strip_prefix('|').unwrap_or(line);
    let inner = inner.strip_suffix('|').unwrap_or(inner);
    let bars = inner.match_indices('|').map(|(at, _)| at).filter(|&at| !inner[..at].ends_with('\\'));
    let mut start = 0;
    let cells = bars.chain([inner.len()]).map(|end| {
        let cell = &inner[start..end];
        start = end + 1;
        place(text, cell.trim())
    });
    cells.collect()
}

fn row(text: &str, headers: &[Key], cells: Vec<Range<usize>>) -> Option<Form> {
    if let ([_, header], [key, value]) = (headers, &cells[..])
        && VALUE_HEADERS.contains(&header.noun.as_str())
    {
        let key = Key::read(&text[key.clone()]);
        return Some(Form::Field(Field { key, value: value.clone(), is_explicit: true }));
    }
    let fields =
        headers.iter().zip(cells).map(|(key, value)| Field { key: key.clone(), value, is_explicit: true });
    let mut fields: Vec<_> = fields.collect();
    let column = |purpose| fields.iter().position(|field| field.key.purpose() == purpose);
    let first = fields.iter().position(|field| {
        let cell = &text[field.value.clone()];
        field.key.purpose() != Purpose::Housekeeping && cell.contains(char::is_alphabetic)
    });
    let assignee = column(Purpose::Assignee)
        .or_else(|| fields.iter().position(|field| ["owner", "who"].contains(&field.key.noun.as_str())));
    if let Some(task) = column(Purpose::Task).filter(|&task| assignee.is_some() || Some(task) == first) {
        let is_closed =
            fields.iter().any(|field| CLOSED.contains(&text[field.value.clone()].to_lowercase().as_str()));
        let assignee = assignee.map(|at| fields[at].value.clone());
        return Some(Form::Task(Task { text: fields[task].value.clone(), is_closed, assignee }));
    }
    let at = column(Purpose::Name).or(first)?;
    let mut name = fields.remove(at);
    if fields.get(at).is_some_and(|next| next.key.purpose() == Purpose::Surname) {
        name.value.end = fields.remove(at).value.end;
    }
    fields.retain(|field| !field.value.is_empty());
    Some(Form::Row(Row { name, fields }))
}
