//! Sets out what was chosen for a page: its Markdown, its front matter and its sources.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use memlace_engine::pages::{Cited, Layout, Page};
use memlace_query::outdated::overlap;
use memlace_query::wording::speaker;
use memlace_text::markdown::{escaped, escaped_with_wiki_links};
use memlace_text::terms;
use serde_json::{Map, Value, json};

use super::SummaryLevel;
use super::calendar::{Span, Week};
use super::changes::Change;
use super::corpus::Corpus;
use super::lines::LineId;
use super::notes::{Note, NoteId};
use super::select::{Candidate, LONGEST_QUOTATION};
use crate::links::{encoded, relative};
use crate::wiki::rubrics::is_rubric;

/// In bytes.
const LONGEST_HEADING: usize = 100;
const LONGEST_LEAD: usize = 160;
/// A week with more files than this points only to those that it quotes.
const MOST_POINTERS: usize = 50;

pub(super) struct Contents<'a> {
    pub corpus: &'a Corpus<'a>,
    pub span: &'a Span,
    pub layout: &'a Layout,
    pub picks: Vec<Candidate>,
    pub changes: Vec<&'a Change>,
}

impl Contents<'_> {
    pub fn is_empty(&self) -> bool {
        self.picks.is_empty() && self.changes.is_empty()
    }

    pub fn title(&self) -> String {
        let (name, (first, last)) = (self.span.name(), self.span.days().into_inner());
        match self.span.level {
            SummaryLevel::Weekly => format!("# Week {name} ({first} to {last})"),
            SummaryLevel::Monthly => format!("# Month {name} ({first} to {last})"),
            SummaryLevel::Wisdom => "# Wisdom".to_owned(),
        }
    }

    /// The page in its memories' own words.
    pub fn extract(&self) -> String {
        let mut text = self.title() + "\n\n";
        let cited =
            |line| format!("{} {}", escaped_with_wiki_links(&self.quotation(line)), self.cite_line(line));
        if self.is_empty() {
            text += "Nothing stands out yet.\n";
        } else if self.span.level == SummaryLevel::Wisdom {
            for line in self.picks.iter().map(|pick| pick.line) {
                let topic = self
                    .topic(line)
                    .map_or_else(String::new, |topic| format!("**{}**: ", escaped_with_wiki_links(&topic)));
                text += &format!("- {topic}{}\n", cited(line));
            }
        } else {
            for (topic, lines) in self.by_topic() {
                text.extend(
                    topic.as_ref().map(|topic| format!("- **{}**\n", escaped_with_wiki_links(topic))),
                );
                let indent = if topic.is_some() { "  " } else { "" };
                text.extend(lines.into_iter().map(|line| format!("{indent}- {}\n", cited(line))));
            }
        }
        if !self.changes.is_empty() {
            text += "\n## Changed facts\n\n";
            for change in &self.changes {
                text += &format!(
                    "- {} {}\n",
                    escaped(&statement(change)),
                    self.cite(change.note, &change.sentence)
                );
            }
        }
        text
    }

    /// The picks in the order they were said, with those under one heading together.
    pub fn by_topic(&self) -> Vec<(Option<String>, Vec<LineId>)> {
        let mut groups: Vec<(Option<String>, Vec<LineId>)> = Vec::new();
        let mut picked: BTreeSet<_> = self.picks.iter().map(|pick| pick.line).collect();
        // A line that is quoted in full as another pick's lead-in is not listed again by itself.
        let leads: Vec<_> = picked.iter().map(|line| self.corpus.lines[*line].lead).collect();
        let is_lead =
            |text: &str| text.len() <= LONGEST_LEAD && leads.iter().any(|lead| std::ptr::eq(*lead, text));
        picked.retain(|line| !is_lead(self.corpus.lines[*line].text));
        for line in picked {
            let topic = self.topic(line);
            match groups.iter_mut().find(|(known, _)| *known == topic) {
                Some((_, lines)) => lines.push(line),
                None => groups.push((topic, vec![line])),
            }
        }
        groups
    }

    fn topic(&self, line: LineId) -> Option<String> {
        let titles = self.corpus.lines[line].topic.iter().map(|(title, _)| cut(title, LONGEST_HEADING));
        titles.reduce(|outer, inner| format!("{outer} › {inner}"))
    }

    /// Whom or what a line is about, if neither it nor its headings say. Out of its week, a line that names nothing
    /// is about its file.
    fn missing_subject(&self, id: LineId) -> Option<&str> {
        let (line, note) = (&self.corpus.lines[id], self.corpus.note_of(id));
        let file = || {
            let is_bare = self.span.level == SummaryLevel::Wisdom && !overlap(&note.names, &line.bytes);
            let name = note.file()?.file_stem()?.to_str()?;
            (is_bare && !name.starts_with(char::is_numeric) && !is_rubric(name)).then_some(name)
        };
        let subject = note.subject_of(&line.bytes).or_else(file)?;
        let shown = line.topic.iter().map(|(title, _)| *title).chain([line.lead, line.text]);
        let shown: BTreeSet<_> = shown.flat_map(terms).collect();
        terms(subject).iter().all(|term| !shown.contains(term)).then_some(subject)
    }

    /// A line with its project, its speaker, its subject and its lead-in, not yet escaped.
    pub fn quotation(&self, id: LineId) -> String {
        let (line, memory) = (&self.corpus.lines[id], &self.corpus.note_of(id).memory);
        let project = memory.project.as_ref().map(|name| format!("(in {})", cut(name, LONGEST_HEADING)));
        let speaker = speaker(memory).map(|name| cut(&name, LONGEST_HEADING) + ":");
        let subject = self.missing_subject(id).map(|name| format!("(on {})", cut(name, LONGEST_HEADING)));
        let joint = if line.lead.ends_with(char::is_alphanumeric) { ":" } else { "" };
        let lead = (!line.lead.is_empty()).then(|| cut(line.lead, LONGEST_LEAD) + joint);
        let parts = [project, speaker, subject, lead]
            .into_iter()
            .flatten()
            .chain([cut(line.text, LONGEST_QUOTATION)]);
        parts.collect::<Vec<_>>().join(" ")
    }

    pub fn cite_line(&self, id: LineId) -> String {
        let line = &self.corpus.lines[id];
        self.cite(line.note, &line.bytes)
    }

    /// A link to these bytes of a memory's file, or else its id.
    pub fn cite(&self, note: NoteId, bytes: &Range<usize>) -> String {
        let note = &self.corpus.notes[note];
        let (Some(file), Some(source)) = (note.file(), &note.memory.source) else {
            return format!("({}, memory {})", note.memory.day_of(bytes), escaped(&note.memory.id));
        };
        let page = self.span.path(self.layout);
        let target = encoded(&relative(file, page.parent().unwrap_or(&page)));
        let (name, day) =
            (file.file_stem().unwrap_or_default().to_string_lossy(), note.memory.day_of(bytes).to_string());
        let label = if name.contains(&day) { escaped(&name) } else { format!("{day}, {}", escaped(&name)) };
        let Some(start) = source.start_line else { return format!("([{label}]({target}))") };
        let line_at = |at: usize| {
            start.saturating_add(
                note.memory.content.bytes().take(at).filter(|byte| *byte == b'\n').count() as u64
            )
        };
        let (first, last) = (line_at(bytes.start), line_at(bytes.end));
        match first == last {
            true => format!("([{label}:{first}]({target}#L{first}))"),
            false => format!("([{label}:{first}-{last}]({target}#L{first}-L{last}))"),
        }
    }

    pub fn page(&self, text: String, fingerprint: String) -> Page {
        let Self { corpus, span, .. } = self;
        let lines = self.picks.iter().map(|pick| &corpus.lines[pick.line]);
        let quoted = lines.flat_map(|line| line.topic.iter().map(|(_, note)| *note).chain([line.note]));
        let stated = self.changes.iter().flat_map(|change| change.spellings.iter().chain([&change.note]));
        let mut sources: BTreeSet<_> = quoted.chain(stated.copied()).collect();

        let mut weights: BTreeMap<String, f64> = BTreeMap::new();
        for (pointer, note) in self.parts() {
            weights.insert(pointer, 0.0);
            // A file's name is private like its text, so the page that shows it depends on that file's memories.
            sources.extend((span.level == SummaryLevel::Weekly).then_some(note));
        }
        for pick in &self.picks {
            *weights.entry(self.pointer(corpus.note_of(pick.line))).or_default() += f64::from(pick.weight());
        }
        let total = weights.values().sum::<f64>().max(f64::MIN_POSITIVE);
        let share = |weight: &f64| Value::from((100.0 * weight / total).round() / 100.0);
        let salience: Map<_, _> =
            weights.iter().map(|(pointer, weight)| (pointer.clone(), share(weight))).collect();
        let fields = [
            ("type", json!(span.level)),
            ("period", Some(span.name()).filter(|name| !name.is_empty()).into()),
            ("pointers", weights.into_keys().collect()),
            ("salience", salience.into()),
            ("namespace", corpus.notes.first().map(|note| note.memory.namespace.as_str()).into()),
        ];
        let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
        Page {
            path: span.path(self.layout),
            kind: span.level.kind(),
            has_other_sources: false,
            fields: fields.map(|(name, value)| (name.to_owned(), value)).collect(),
            text,
            sources: sources.into_iter().map(|note| Cited::of(&corpus.notes[note].memory)).collect(),
            fingerprint,
        }
    }

    /// The files of the level below, each with one of its memories.
    fn parts(&self) -> BTreeMap<String, NoteId> {
        let (days, is_week) = (self.span.days(), self.span.level == SummaryLevel::Weekly);
        let notes = self.corpus.notes.iter().enumerate().filter(|(_, note)| days.contains(&note.day()));
        let mut notes: Vec<_> = notes.filter(|(_, note)| !is_week || note.file().is_some()).collect();
        notes.dedup_by_key(|(_, note)| (note.day(), note.file().filter(|_| is_week)));
        let parts: BTreeMap<_, _> = notes.into_iter().map(|(id, note)| (self.pointer(note), id)).collect();
        if is_week && parts.len() > MOST_POINTERS { BTreeMap::new() } else { parts }
    }

    /// What stands for a memory one level down, from the journal's root.
    fn pointer(&self, note: &Note) -> String {
        let week = Span::week(Week::of(note.day()));
        let file = match (self.span.level, note.file()) {
            (SummaryLevel::Weekly, Some(file)) => file.to_owned(),
            (SummaryLevel::Weekly, None) => return format!("memlace:{}", note.memory.id),
            (SummaryLevel::Monthly, _) => week.path(self.layout),
            (SummaryLevel::Wisdom, _) => Span { level: SummaryLevel::Monthly, ..week }.path(self.layout),
        };
        relative(&file, &self.layout.root).to_string_lossy().into_owned()
    }
}

/// A change in words, not yet escaped.
pub(super) fn statement(change: &Change) -> String {
    let since = if change.has_ended { "Until" } else { "From" };
    format!("{since} {}: {}", change.day, cut(&change.fact, LONGEST_LEAD))
}

/// Ends a long text between two words, so that no figure loses a digit.
fn cut(text: &str, longest: usize) -> String {
    if text.len() <= longest {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(longest)];
    let words = start.rsplit_once(char::is_whitespace).map(|(words, _)| words);
    let words = words.filter(|words| words.len() > longest / 2);
    format!(
        "{} …",
        words.unwrap_or_else(|| start.trim_end_matches(|c: char| c.is_numeric() || ",.".contains(c)))
    )
}
