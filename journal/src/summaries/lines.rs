//! Cuts Markdown into lines that can be quoted alone: sentences and list items, each with the headings
//! and the lead-in that give it its meaning.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use memlace_text::markdown::{Outline, without_marker};
use memlace_text::sentences;

use super::notes::{Note, NoteId};

/// The sentences of a list item or a quotation stay together up to this many bytes.
const LONGEST_ITEM: usize = 280;
/// A sentence that starts with one of these needs the one before it.
const BACK_REFERENCES: &[&str] = &["he", "she", "it", "they", "his", "her", "their", "this", "that", "those"];

/// A line's place among all of them, which are in the order they were said.
pub(super) type LineId = usize;

/// A heading, and the note whose text holds it.
pub(super) type Heading<'a> = (&'a str, NoteId);

pub(super) struct Line<'a> {
    pub note: NoteId,
    pub text: &'a str,
    /// Where the text lies in its note.
    pub bytes: Range<usize>,
    /// What introduces its list, its table's header, or the sentence that it refers back to.
    pub lead: &'a str,
    /// The innermost two headings above it.
    pub topic: Vec<Heading<'a>>,
}

/// The lines of all the notes.
pub(super) fn lines(notes: &[Note]) -> Vec<Line<'_>> {
    // A section inherits headings from earlier ones. Those are quoted only while a memory still says them.
    let mut holders: HashMap<(Option<&Path>, &str), NoteId> = HashMap::new();
    let mut lines = Vec::new();
    for (id, note) in notes.iter().enumerate() {
        let markdown = Outline::of(&note.text);
        let own: Vec<_> = markdown.headings.iter().map(|it| &note.text[it.title.clone()]).collect();
        let listed = note.memory.metadata.get("headings").and_then(|titles| titles.as_array());
        let outer = listed.into_iter().flatten().filter_map(|title| title.as_str());
        let outer = outer.take_while(|title| !own.contains(title));
        let outer = outer.filter_map(|title| Some((0, (title, *holders.get(&(note.file(), title))?))));
        let mut read = Vec::new();
        Reader { note: id, content: &note.text, headings: outer.collect(), ..Reader::default() }.read(
            &markdown,
            &note.day().to_string(),
            &mut read,
        );
        lines.extend(read.into_iter().filter(|line| note.has(&line.bytes)));
        if note.file().is_some() {
            holders.extend(own.into_iter().map(|title| ((note.file(), title), id)));
        }
    }
    lines
}

#[derive(Default)]
struct Reader<'a> {
    note: NoteId,
    content: &'a str,
    /// The open headings, by level.
    headings: Vec<(usize, Heading<'a>)>,
    /// What may introduce the next list item, by indentation. Prose has none.
    leads: Vec<(Option<usize>, &'a str)>,
    table_header: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn read(mut self, markdown: &Outline, date: &str, lines: &mut Vec<Line<'a>>) {
        let content = self.content;
        let sentences = sentences(content);
        for row in sentences.chunk_by(|a, b| !content[a.end..b.start].contains('\n')) {
            let bytes = row[0].start..row[row.len() - 1].end;
            let text = &content[bytes.clone()];
            if markdown.is_in_code_block(bytes.start) {
                continue;
            }
            if let Some(heading) = markdown.heading_at(bytes.start) {
                let (level, title) = (heading.level, &content[heading.title.clone()]);
                self.headings.retain(|(outer, _)| *outer < level);
                self.headings.extend((title != date).then_some((level, (title, self.note))));
                (self.leads, self.table_header) = (Vec::new(), None);
            } else if text.starts_with('|') {
                match self.table_header {
                    Some(header) => lines.extend(self.line(bytes, header)),
                    None => self.table_header = Some(text),
                }
            } else {
                self.table_header = None;
                self.read_row(row, lines);
            }
        }
        // A memory that is all heading or code still has something to say.
        if lines.is_empty() {
            self.headings.clear();
            lines.extend(sentences.into_iter().find_map(|bytes| self.line(bytes, "")));
        }
    }

    /// Takes the sentences of one paragraph, list item or quotation.
    fn read_row(&mut self, row: &[Range<usize>], lines: &mut Vec<Line<'a>>) {
        let (content, whole) = (self.content, row[0].start..row[row.len() - 1].end);
        let start = whole.end - without_marker(&content[whole.clone()]).len();
        let is_item = start > whole.start;
        let indent = content[..whole.start].bytes().rev().take_while(|byte| b" \t".contains(byte)).count();
        let depth = is_item.then_some(indent);
        self.leads.retain(|(outer, _)| *outer < depth);
        let lead = self.leads.last().map_or("", |(_, lead)| lead);
        let parts: Vec<_> = match is_item && whole.len() <= LONGEST_ITEM {
            true => std::iter::once(start..whole.end).collect(),
            false => row
                .iter()
                .filter(|part| part.end > start)
                .map(|part| part.start.max(start)..part.end)
                .collect(),
        };
        let mut before = None;
        for bytes in parts {
            let text = &content[bytes.clone()];
            if !introduces(text) {
                lines.extend(self.line(bytes, before.filter(|_| refers_back(text)).unwrap_or(lead)));
            }
            before = Some(text);
        }
        self.leads.extend(before.filter(|last| is_item || introduces(last)).map(|last| (depth, last)));
    }

    fn line(&self, bytes: Range<usize>, lead: &'a str) -> Option<Line<'a>> {
        let text = &self.content[bytes.clone()];
        let topic =
            self.headings[self.headings.len().saturating_sub(2)..].iter().map(|(_, heading)| *heading);
        let line = Line { note: self.note, text, bytes, lead, topic: topic.collect() };
        text.contains(char::is_alphanumeric).then_some(line)
    }
}

/// Whether a sentence starts with a word that needs the one before it.
pub(super) fn refers_back(text: &str) -> bool {
    let first_word = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    BACK_REFERENCES.iter().any(|word| first_word.eq_ignore_ascii_case(word))
}

fn introduces(text: &str) -> bool {
    text.trim_end_matches(['*', '_']).ends_with([':', '：'])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line as "headings|lead|text".
    fn read(content: &str) -> Vec<String> {
        let mut lines = Vec::new();
        Reader { content, ..Reader::default() }.read(&Outline::of(content), "2026-01-05", &mut lines);
        let topic = |line: &Line| line.topic.iter().map(|(title, _)| *title).collect::<Vec<_>>().join("/");
        lines.iter().map(|line| format!("{}|{}|{}", topic(line), line.lead, line.text)).collect()
    }

    #[test]
    fn a_line_has_its_headings_and_its_lead_in() {
        assert_eq!(
            read("# 2026-01-05\n## Kiln\nTo buy:\n- cones\n### Door\nAda came. She fixed it."),
            ["Kiln|To buy:|cones", "Kiln/Door||Ada came.", "Kiln/Door|Ada came.|She fixed it."]
        );
    }

    #[test]
    fn code_is_quoted_only_if_there_is_nothing_else() {
        assert_eq!(read("````\n```\n# log\n````\nLit."), ["||Lit."]);
        assert_eq!(read("```\nmake all\n```"), ["||make all"]);
    }
}
