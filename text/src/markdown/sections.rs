//! Splits Markdown into sections, and plain text into paragraphs, a line at a time.

use super::blocks::{Fences, LineKind, section_heading};
use super::outline::COMMENT_MARKS;

/// Past this many bytes, a section ends at the next blank line.
const LONG_SECTION: usize = 8 << 10;
/// Past this many, it ends at the next line.
const LONGEST_SECTION: usize = 64 << 10;

/// A run of lines that belong together, exactly as they are written.
#[derive(Debug, Default)]
pub struct Section {
    /// Its lines, without blank ones at either end.
    pub text: String,
    /// The number of its first line.
    pub start_line: usize,
    /// The number of its last line.
    pub end_line: usize,
    /// The headings that it stands under, outermost first, its own included.
    pub headings: Vec<String>,
}

/// Holds only the section that is open, so a file of any size can stream through it.
///
/// A synced file's memories are its sections. Cutting a file differently would replace them.
#[derive(Default)]
pub struct Splitter {
    is_markdown: bool,
    section: Section,
    /// Headings with nothing below them stay with the section that follows.
    has_body: bool,
    outline: Vec<(usize, String)>,
    fences: Fences,
    /// The mark that will close a comment which a line has opened. Half a comment could not be told from prose.
    comment_end: Option<&'static str>,
}

impl Splitter {
    /// Cuts Markdown at its headings.
    pub fn by_section() -> Self {
        Self { is_markdown: true, ..Self::default() }
    }

    /// Cuts plain text at its blank lines.
    pub fn by_paragraph() -> Self {
        Self::default()
    }

    /// Takes the next line, and returns the section that it ends, if any.
    pub fn push(&mut self, number: usize, line: &str) -> Option<Section> {
        let (is_blank, size) = (line.trim().is_empty(), self.section.text.len());
        let is_code = self.is_markdown && self.fences.push(line) != LineKind::Text;
        // With only one of the two open at a time, one line can close whatever a text ends in.
        self.comment_end.take_if(|_| is_code);
        let is_text = !self.is_markdown || !(is_code || self.is_in_comment(line));
        let heading = if self.is_markdown && is_text { section_heading(line) } else { None };
        let is_break = is_blank && is_text && (!self.is_markdown || size > LONG_SECTION);
        let ends = is_break || size > LONGEST_SECTION || (heading.is_some() && self.has_body);
        let ended = if ends { self.finish() } else { None };
        if let Some(heading) = &heading {
            self.outline.retain(|(outer, _)| *outer < heading.level);
            self.outline.push((heading.level, line[heading.title.clone()].to_owned()));
        }
        if self.section.text.is_empty() {
            self.section.start_line = number;
        }
        if !is_blank {
            self.has_body |= heading.is_none();
            self.section.end_line = number;
        }
        if !is_blank || !self.section.text.is_empty() {
            self.section.text.extend([line, "\n"]);
        }
        ended
    }

    /// Whether a line goes on with a comment that an earlier line started with.
    fn is_in_comment(&mut self, line: &str) -> bool {
        let was_open = self.comment_end.is_some();
        self.comment_end = match self.comment_end {
            Some(close) => Some(close).filter(|close| !line.contains(close)),
            None => COMMENT_MARKS.iter().find_map(|(open, close)| {
                let rest = line.trim_start().strip_prefix(open)?;
                (!rest.contains(close) && !rest.starts_with('%')).then_some(*close)
            }),
        };
        was_open
    }

    /// Ends the section that is open.
    pub fn finish(&mut self) -> Option<Section> {
        let mut section = std::mem::take(&mut self.section);
        (self.has_body, self.comment_end) = (false, None);
        section.text.truncate(section.text.trim_end().len());
        section.headings = self.outline.iter().map(|(_, title)| title.clone()).collect();
        // A rule such as `---` between paragraphs says nothing.
        section.text.contains(|c: char| !c.is_whitespace() && !"-=*_#".contains(c)).then_some(section)
    }

    /// The line that would close the code block that the lines so far have left open.
    pub fn closing_fence(&self) -> Option<&str> {
        self.fences.open()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn split(mut splitter: Splitter, text: &str) -> Vec<Section> {
        let mut sections: Vec<_> =
            (1..).zip(text.lines()).filter_map(|(number, line)| splitter.push(number, line)).collect();
        sections.extend(splitter.finish());
        sections
    }

    #[test]
    fn a_heading_begins_a_section_once_the_last_has_a_body() {
        let text = "# Kiln\n\n## Door\nSticks.\n```\n# code\n```\n\n## Shelf\nNew\n---\n  # aside\n";
        let sections = split(Splitter::by_section(), text);
        let found: Vec<_> =
            sections.iter().map(|it| (it.start_line, it.end_line, it.headings.join("/"))).collect();
        assert_eq!(found, [(1, 7, "Kiln/Door".to_owned()), (9, 12, "Kiln/Shelf".to_owned())]);
    }

    #[test]
    fn a_comment_is_not_cut_at_its_headings() {
        let sections = split(Splitter::by_section(), "a\n%%\n# b\n%%\n# c\n<!-- d -->\n# e\n<!--\n# f\n-->");
        assert_eq!(sections.iter().map(|it| it.start_line).collect::<Vec<_>>(), [1, 5, 7]);
    }

    #[test]
    fn plain_text_is_cut_at_blank_lines_only() {
        let sections = split(Splitter::by_paragraph(), "```\na\n# b\n\n---\n\nc");
        assert_eq!(sections.iter().map(|it| it.text.as_str()).collect::<Vec<_>>(), ["```\na\n# b", "c"]);
    }

    #[test]
    fn an_endless_code_block_is_cut_too() {
        let sections = split(Splitter::by_section(), &format!("```\n{}", "some code\n\n".repeat(20_000)));
        assert!(sections.len() == 4 && sections.iter().all(|it| it.text.len() < LONGEST_SECTION + 20));
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_section_is_exactly_the_lines_that_it_names(text in "(#{1,3} |```|~~~|- |> |\n|\n\n| |aé){0,40}") {
            let (lines, sections) = (Vec::from_iter(text.lines()), split(Splitter::by_section(), &text));
            for section in &sections {
                let named = lines[section.start_line - 1..section.end_line].join("\n");
                prop_assert_eq!(named.trim_end(), &section.text);
            }
            let kept: usize = sections.iter().map(|section| section.text.matches('é').count()).sum();
            prop_assert_eq!(kept, text.matches('é').count());
        }
    }
}
