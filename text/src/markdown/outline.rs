//! The structure of one text.

use std::ops::Range;

use super::blocks::{Fences, Heading, LineKind, heading};
use super::front_matter::FrontMatter;
use super::inline::{Span, SpanKind, page_name, spans};

/// What opens and closes a comment in HTML, and in Obsidian.
pub(super) const COMMENT_MARKS: [(&str, &str); 2] = [("<!--", "-->"), ("%%", "%%")];

/// Where a text has its headings, code, comments and links. Ranges count bytes, and each list is in order.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// The headings that have a title, outside front matter, code and comments.
    pub headings: Vec<Heading>,
    /// The fenced code.
    pub code_blocks: Vec<CodeBlock>,
    /// The inline code, with its backticks.
    pub code_spans: Vec<Range<usize>>,
    /// The comments, with their marks. An opening mark that nothing closes is ordinary text.
    pub comments: Vec<Range<usize>>,
    /// What each `[[wiki link]]` outside code and comments points to, without its label.
    pub wiki_links: Vec<Range<usize>>,
    pub(super) spans: Vec<Span>,
}

/// Code between two fences.
#[derive(Debug, Clone, PartialEq)]
pub struct CodeBlock {
    /// Its lines and those of its fences, without the last line end.
    pub bytes: Range<usize>,
    /// Whether it has a closing fence. One that has none may be a row of tildes that was meant as a divider.
    pub is_closed: bool,
}

impl Outline {
    /// Takes time in proportion to the text's length. Text with no sign of markup is not parsed at all.
    pub fn of(text: &str) -> Self {
        let mut outline = Self::default();
        outline.find_blocks(text);
        outline.find_spans(text);
        outline.find_comments(text);
        let Self { headings, comments, spans, wiki_links, .. } = &mut outline;
        headings.retain(|heading| !covers(comments, heading.bytes.start));
        spans.retain(|span| !covers(comments, span.bytes.start) && !covers(comments, span.bytes.end - 1));
        wiki_links.extend(spans.iter().filter_map(|span| match &span.kind {
            SpanKind::WikiLink(target) => Some(target.clone()),
            _ => None,
        }));
        outline
    }

    /// Each wiki link that embeds nothing: the name of its page, then the words that it shows.
    pub fn linked_pages<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Range<usize>)> {
        self.spans.iter().filter_map(|span| match &span.kind {
            SpanKind::WikiLink(target) if !text[span.bytes.clone()].starts_with('!') => {
                Some((&text[page_name(text, target.clone())], span.words.clone()))
            }
            _ => None,
        })
    }

    /// The heading whose marks start at this byte.
    pub fn heading_at(&self, start: usize) -> Option<&Heading> {
        let found = self.headings.binary_search_by_key(&start, |heading| heading.bytes.start);
        found.ok().map(|index| &self.headings[index])
    }

    /// Whether this byte is in a code block or on one of its fences.
    pub fn is_in_code_block(&self, at: usize) -> bool {
        let next = self.code_blocks.partition_point(|block| block.bytes.end <= at);
        self.code_blocks.get(next).is_some_and(|block| block.bytes.start <= at)
    }

    /// Whether any of these bytes is in inline code.
    pub fn overlaps_code_span(&self, bytes: &Range<usize>) -> bool {
        let next = self.code_spans.partition_point(|span| span.end <= bytes.start);
        self.code_spans.get(next).is_some_and(|span| span.start < bytes.end)
    }

    /// Whether this byte is in a comment.
    pub fn is_in_comment(&self, at: usize) -> bool {
        covers(&self.comments, at)
    }

    fn find_blocks(&mut self, text: &str) {
        let front_lines = FrontMatter::of(text).map_or(0, |front| front.lines);
        let (mut fences, mut next_start) = (Fences::default(), 0);
        for (number, line) in text.split_inclusive('\n').enumerate() {
            let (start, end) = (next_start, next_start + line.trim_end().len());
            next_start += line.len();
            if number < front_lines {
                continue;
            }
            let shifted = |bytes: Range<usize>| start + bytes.start..start + bytes.end;
            match (fences.push(line), self.code_blocks.last_mut()) {
                (LineKind::OpeningFence, _) => {
                    self.code_blocks.push(CodeBlock { bytes: start..end, is_closed: false })
                }
                (kind @ (LineKind::Code | LineKind::ClosingFence), Some(block)) => {
                    block.bytes.end = end;
                    block.is_closed = kind == LineKind::ClosingFence;
                }
                _ => {
                    if let Some(Heading { level, bytes, title }) = heading(line)
                        && !title.is_empty()
                    {
                        self.headings.push(Heading { level, bytes: shifted(bytes), title: shifted(title) });
                    }
                }
            }
        }
    }

    fn find_spans(&mut self, text: &str) {
        let mut start = 0;
        for block in &self.code_blocks {
            self.spans.extend(spans(text, start..block.bytes.start));
            start = block.bytes.end;
        }
        self.spans.extend(spans(text, start..text.len()));
        let code = self.spans.iter().filter(|span| span.kind == SpanKind::Code);
        self.code_spans = code.map(|span| span.bytes.clone()).collect();
    }

    /// The parser cannot find these: it does not know Obsidian's, and a comment may span paragraphs.
    fn find_comments(&mut self, text: &str) {
        // Once a closing mark is known to be missing, the rest of the text is not searched for it again.
        let mut may_close = [true; COMMENT_MARKS.len()];
        for (start, _) in text.match_indices(['<', '%']) {
            let (before, rest) = text.split_at(start);
            let Some(kind) = COMMENT_MARKS.iter().position(|(open, _)| rest.starts_with(open)) else {
                continue;
            };
            let (open, close) = COMMENT_MARKS[kind];
            // "100%%" is a format string, and a longer row of the sign is a divider.
            let is_percent = open == "%%"
                && (before.ends_with(|c: char| c.is_numeric() || c == '%') || rest.starts_with("%%%"));
            let is_literal = is_percent
                || before.ends_with('\\')
                || self.is_in_code_block(start)
                || covers(&self.code_spans, start);
            if !may_close[kind] || is_literal || self.is_in_comment(start) {
                continue;
            }
            let mut ends = rest[open.len()..].match_indices(close).map(|(at, _)| start + open.len() + at);
            match ends.find(|&at| !self.is_in_code_block(at)) {
                Some(at) => self.comments.push(start..at + close.len()),
                None => may_close[kind] = false,
            }
        }
    }
}

/// Whether one of `ranges`, which are in order and apart, holds this byte.
fn covers(ranges: &[Range<usize>], at: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<&str> {
        ranges.into_iter().map(|bytes| &text[bytes]).collect()
    }

    #[test]
    fn headings_are_outside_front_matter_code_and_comments() {
        let text =
            "---\n# yaml\na: b\n---\n# One\r\n```\n# code\n```\n<!--\n\n# old\n-->\nText\n---\n  ## Two";
        let outline = Outline::of(text);
        assert_eq!(written(text, outline.headings.iter().map(|it| it.title.clone())), ["One", "Two"]);
        assert_eq!(
            written(text, outline.code_blocks.iter().map(|it| it.bytes.clone())),
            ["```\n# code\n```"]
        );
        assert_eq!(outline.heading_at(text.len() - 6).map(|heading| heading.level), Some(2));
    }

    #[test]
    fn wiki_links_are_outside_code_and_comments() {
        let text = "[[a]], [[b#part|label]] `[[no]]` \\[\\[no\\]\\] %% [[no]] %%\n\n\t![[c.png]]\n\
            <div>\n| [[d\\|label]] |\n~~~\n[[no]]\n~~~\n- [[e_f_|E]]: [[g]](aside)";
        assert_eq!(written(text, Outline::of(text).wiki_links), ["a", "b#part", "c.png", "d", "e_f_", "g"]);
    }

    #[test]
    fn a_comment_needs_both_its_marks_outside_code() {
        let comments = |text| written(text, Outline::of(text).comments);
        assert_eq!(comments("a <!-- b %% --> c %%d\n\ne%% f"), ["<!-- b %% -->", "%%d\n\ne%%"]);
        for text in [
            "<!-- open",
            "`<!--` and `-->`",
            "\\<!-- shown -->",
            "50%% of 80%%",
            "%%%%%%\nTitle\n%%%%%%",
            "%% a\n```\n%%time\n```",
        ] {
            assert_eq!(comments(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_long_text_is_read_to_its_end() {
        for gap in [" ", "\n", "\n\n"] {
            assert_eq!(Outline::of(&format!("[[é]]{gap}").repeat(3000)).wiki_links.len(), 3000);
        }
    }
}
