//! The part of a text that is read for names and facts: its sentences, without markup, code, comments and logs.

use std::ops::Range;

use memlace_text::fields::Purpose;
use memlace_text::markdown::{Outline, PlainText};
use memlace_text::{Analysis, Document, sentences, words};

use crate::inference::ner::LONGEST_SEGMENT;
use crate::layout::{self, Field, Form, Line};
use crate::page_links::PageLink;

/// A text as the extractors read it.
pub(crate) struct Prose<'a> {
    pub outline: Outline,
    pub plain: PlainText<'a>,
    pub lines: Vec<Line>,
    pub segments: Vec<Segment>,
    /// These two have the plain text's offsets, and are in order.
    links: Vec<PageLink>,
    code: Vec<Range<usize>>,
}

/// A sentence, or a part of one that is too long for the encoder.
pub(crate) struct Segment {
    /// Where it lies in the plain text.
    pub bytes: Range<usize>,
    /// The index of the line that it starts on.
    pub line: usize,
    pub opens_heading: bool,
    pub starts_line: bool,
    pub starts_paragraph: bool,
}

impl<'a> Prose<'a> {
    pub fn of(text: &'a str) -> Self {
        let outline = Outline::of(text);
        let plain = PlainText::new(text, &outline);
        let links = outline
            .linked_pages(text)
            .map(|(page, words)| PageLink { bytes: plain.place(words), page: page.to_owned() });
        let links = links.collect();
        let code = outline.code_spans.iter().map(|span| plain.place(span.clone())).collect();
        let lines = layout::lines(plain.as_str(), |at| outline.overlaps_code_span(&plain.source(at..at + 1)));
        let mut prose = Self { outline, plain, lines, segments: Vec::new(), links, code };
        for sentence in prose.sentences() {
            prose.add_segments(sentence);
        }
        prose
    }

    /// A template has nothing to read.
    pub fn of_document(document: &'a Document) -> Self {
        let prose = Self::of(&document.text);
        if document.note.is_template {
            Self { lines: Vec::new(), segments: Vec::new(), ..prose }
        } else {
            prose
        }
    }

    fn sentences(&self) -> Vec<Range<usize>> {
        let text = self.plain.as_str();
        let cut = |bytes: Range<usize>| {
            sentences(&text[bytes.clone()])
                .into_iter()
                .map(move |it| bytes.start + it.start..bytes.start + it.end)
        };
        // Fields are not cut into sentences, as "Sr. Engineer" would be.
        let is_whole = |line: &Line| match &line.form {
            Form::Field(field) => {
                !field.is_prose(text) && (field.is_explicit || field.key.purpose() == Purpose::Relation)
            }
            form => matches!(form, Form::Row(_) | Form::Inert),
        };
        let mut found = Vec::new();
        // Only prose is wrapped from one line onto the next.
        for run in self.lines.chunk_by(|line, next| next.form == Form::Prose && !is_whole(line)) {
            let mut rest = run[0].bytes.start..run[run.len() - 1].bytes.end;
            match &run[0].form {
                Form::Inert => {}
                Form::Row(row) => {
                    for Field { value, .. } in row.fields.iter().filter(|field| field.is_prose(text)) {
                        found.push(rest.start..value.start);
                        found.extend(cut(value.clone()));
                        rest.start = value.end;
                    }
                    found.push(rest);
                }
                _ if is_whole(&run[0]) => found.push(rest),
                _ => found.extend(cut(rest)),
            }
        }
        found.retain(|bytes| text[bytes.clone()].contains(|c: char| c != '|' && !c.is_whitespace()));
        found
    }

    fn add_segments(&mut self, sentence: Range<usize>) {
        let Self { outline, plain, lines, segments, .. } = self;
        let words = words(&plain.as_str()[sentence.clone()]);
        // The encoder reads "## Ada" as the tail of a word, so a heading's marks are left out.
        let heading = outline.heading_at(plain.source(sentence.clone()).start);
        let mut rest = words.get(heading.map_or(0, |heading| heading.level)..).unwrap_or_default();
        let mut opens_heading = heading.is_some();
        while !rest.is_empty() {
            // A long sentence is cut at a comma or between cells, if it can be in the second half of what fits.
            let pause = rest.get(..LONGEST_SEGMENT).map(|head| {
                head.iter()
                    .rposition(|word| word.text == "|")
                    .or_else(|| head.iter().rposition(|word| word.is_any(&[",", ";"])))
            });
            let length = match pause {
                None => rest.len(),
                Some(Some(pause)) if pause > LONGEST_SEGMENT / 2 => pause + 1,
                Some(_) => LONGEST_SEGMENT,
            };
            let bytes = sentence.start + rest[0].bytes.start..sentence.start + rest[length - 1].bytes.end;
            let gap = segments.last().map(|last: &Segment| &plain.as_str()[last.bytes.end..bytes.start]);
            let breaks = gap.map_or(2, |gap| gap.matches('\n').count());
            segments.push(Segment {
                line: lines.partition_point(|line| line.bytes.end <= bytes.start),
                bytes,
                opens_heading,
                starts_line: breaks > 0,
                starts_paragraph: breaks > 1,
            });
            (rest, opens_heading) = (&rest[length..], false);
        }
    }

    /// The wiki links within some bytes of the plain text, counted from the first of those.
    pub fn links_in(&self, bytes: &Range<usize>) -> Vec<PageLink> {
        let after = &self.links[self.links.partition_point(|link| link.bytes.start < bytes.start)..];
        let within = after.iter().take_while(|link| link.bytes.end <= bytes.end);
        within
            .map(|link| PageLink {
                bytes: link.bytes.start - bytes.start..link.bytes.end - bytes.start,
                ..link.clone()
            })
            .collect()
    }

    /// The inline code that has any of these bytes.
    pub fn code_in(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Range<usize>> {
        let (after, end) =
            (&self.code[self.code.partition_point(|code| code.end <= bytes.start)..], bytes.end);
        after.iter().take_while(move |code| code.start < end)
    }

    /// The words of each segment.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(|segment| &self.plain.as_str()[segment.bytes.clone()])
    }

    /// Turns the offsets of an analysis's sentences and mentions from the plain text's into the original's.
    pub fn restore_offsets(&self, analysis: &mut Analysis) {
        for sentence in &mut analysis.sentences {
            *sentence = self.plain.source_with_marks(sentence.clone());
        }
        for mention in &mut analysis.mentions {
            mention.bytes = self.plain.source(mention.bytes.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_code_and_comments_are_left_out() {
        let prose = Prose::of("## [[Ada Roe]]\n```\n# Ola\n```\n<!-- Pim left. -->\n#tag uses `Redis`.");
        assert_eq!(prose.texts().collect::<Vec<_>>(), ["Ada Roe", "#tag uses Redis."]);
        assert_eq!(prose.segments.iter().map(|it| it.opens_heading).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn a_long_sentence_is_cut_at_commas_and_loses_no_word() {
        let text = "a b c, ".repeat(LONGEST_SEGMENT / 2) + "d";
        let prose = Prose::of(&text);
        let parts: Vec<_> = prose.texts().collect();
        assert!(parts[0].ends_with(',') && parts.iter().all(|part| words(part).len() <= LONGEST_SEGMENT));
        assert_eq!(parts.join(" "), text);
    }
}
