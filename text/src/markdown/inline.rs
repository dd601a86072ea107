//! Finds the emphasis, code spans and links in a stretch of text that has no fenced code.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, TagEnd};

use crate::gazetteer::TECHNOLOGIES;
use crate::words::is_unspaced;

/// The most bytes that are parsed at once, so that no input can make the parser take quadratic time.
const WINDOW: usize = 4 << 10;
/// Stands in for a character that the parser must not act on. It is punctuation, as they are to emphasis.
const INERT: char = ';';

/// Words between an opening and a closing mark.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub kind: SpanKind,
    pub bytes: Range<usize>,
    /// The part that a reader sees.
    pub words: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum SpanKind {
    Emphasis,
    Code,
    Link,
    /// Holds what stands between its `[[` and its `|` or `]]`.
    WikiLink(Range<usize>),
}

impl Span {
    /// Whether the marks were meant as markup, unlike those of `2*3*4`, `src/*.rs, lib/*.rs` or `f[0](x)`.
    pub fn is_markup(&self, text: &str) -> bool {
        let joins = |c: char| c.is_alphanumeric() && !is_unspaced(c);
        let (before, after) = (&text[..self.bytes.start], &text[self.bytes.end..]);
        let is_inside_word = before.ends_with(joins) || after.starts_with(joins);
        // Text from TeX has ``quotations'', whose backticks pair up by accident.
        let is_quotation =
            || text[self.bytes.start..].starts_with("``") && text[self.words.clone()].contains("''");
        match self.kind {
            SpanKind::Emphasis => !is_inside_word && !text[..self.words.end].ends_with('/'),
            SpanKind::Code => !is_inside_word && !is_quotation(),
            SpanKind::Link => !before.ends_with(joins),
            SpanKind::WikiLink(_) => true,
        }
    }
}

/// The spans within these bytes of `text`, in the order in which they end.
pub(super) fn spans(text: &str, mut bytes: Range<usize>) -> Vec<Span> {
    let mut found = Vec::new();
    while !bytes.is_empty() {
        let (start, window) = (bytes.start, first_window(&text[bytes.clone()]));
        bytes.start += window.len();
        if !window.contains(['*', '_', '`', '[']) {
            continue;
        }
        let mut last_end = start;
        let prose = as_prose(window);
        for (event, place) in Parser::new_ext(&prose, Options::ENABLE_WIKILINKS).into_offset_iter() {
            let place = start + place.start..start + place.end;
            found.extend(span(text, &event, place.clone(), last_end));
            last_end = if matches!(event, Event::Start(_)) { place.start } else { place.end };
        }
    }
    found
}

/// Ends between two paragraphs if it can, since no span crosses from one to the next.
fn first_window(text: &str) -> &str {
    if text.len() <= WINDOW {
        return text;
    }
    let head = &text[..text.floor_char_boundary(WINDOW)];
    let end = ["\n\n", "\n", " "].iter().find_map(|gap| Some(head.rfind(gap)? + gap.len()));
    &head[..end.unwrap_or(head.len())]
}

/// A copy with the same offsets, in which the parser finds no HTML and no indented code.
fn as_prose(text: &str) -> String {
    let mut prose = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_indented = line.starts_with("    ") || line.trim_start_matches(' ').starts_with('\t');
        let is_masked = is_indented && !line.trim().is_empty();
        prose.extend(is_masked.then_some(INERT));
        prose.extend(line[usize::from(is_masked)..].chars().map(|c| if c == '<' { INERT } else { c }));
    }
    prose
}

/// The part of a wiki link's target that names its page: no folder, no file ending and no heading.
pub(super) fn page_name(text: &str, target: Range<usize>) -> Range<usize> {
    let whole = &text[target.clone()];
    if TECHNOLOGIES.get(whole).is_some() {
        return target;
    }
    let path = whole.split('#').next().unwrap_or_default().trim_end();
    let path = path.strip_suffix(".md").unwrap_or(path);
    let name = path.rsplit('/').next().unwrap_or_default().trim_start();
    target.start + path.len() - name.len()..target.start + path.len()
}

/// The span that `event` ends, if any. `last_end` is where the event before it ended.
fn span(text: &str, event: &Event, bytes: Range<usize>, last_end: usize) -> Option<Span> {
    let written = text.get(bytes.clone())?;
    let within = |marks: usize| bytes.start + marks..bytes.end.saturating_sub(marks);
    let (kind, words) = match event {
        Event::End(TagEnd::Emphasis) => (SpanKind::Emphasis, within(1)),
        Event::End(TagEnd::Strong) => (SpanKind::Emphasis, within(2)),
        Event::Code(_) => (SpanKind::Code, within(written.len() - written.trim_start_matches('`').len())),
        Event::End(TagEnd::Link | TagEnd::Image) if written.ends_with(')') => {
            let start = bytes.start + written.find('[')? + 1;
            (SpanKind::Link, start..last_end.max(start))
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            let inner = written.trim_start_matches('!').strip_prefix("[[")?.strip_suffix("]]")?;
            let (start, end) = (bytes.end - 2 - inner.len(), bytes.end - 2);
            let (target, label) = inner.split_once('|').unwrap_or((inner, ""));
            // Inside a table, the bar is written `\|`.
            let target = start..start + target.trim_end_matches('\\').len();
            let page = Some(page_name(text, target.clone())).filter(|page| !page.is_empty());
            let words =
                if label.trim().is_empty() { page.unwrap_or(target.clone()) } else { end - label.len()..end };
            (SpanKind::WikiLink(target), words)
        }
        _ => return None,
    };
    (words.end <= bytes.end && text.get(words.clone()).is_some()).then_some(Span { kind, bytes, words })
}
