//! The memories of an index, and the passages that they are searched by.

use std::ops::Range;

use memlace_text::markdown::Outline;
use memlace_text::{Analysis, Relation};
use serde::{Deserialize, Serialize};

use super::graph::Links;
use super::reading::{day_of, sentence};
use super::{EdgeId, Literal, Node, PassageId, ProjectId};
use crate::Memory;
use crate::ledger::{Key, Sequence};
use crate::paging::json;
use crate::time::Time;

/// A live memory.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    /// The memory.
    #[serde(with = "json")]
    pub memory: Memory,
    /// Its passages, in order.
    pub passages: Range<PassageId>,
    /// Its speaker's entity.
    pub speaker: Option<Node>,
    /// Basic mode read it, with no model.
    pub is_read_by_patterns: bool,
    /// It is a captured turn that says nothing, such as "ok".
    pub is_idle: bool,
    /// The project in which it was said.
    pub project: Option<ProjectId>,
    /// If it has a project, the sentences that are for every other one too.
    pub personal: Vec<Range<usize>>,
    /// The first and the last of the memory's times, copied here to save the ranker a pointer dereference.
    pub(super) said: [Time; 2],
    pub(crate) key: Key,
    pub(crate) revision: Sequence,
    #[serde(with = "json")]
    pub(crate) analysis: Analysis,
    /// The mention of what its note is about, if only the note's title names that.
    pub(super) subject: Option<usize>,
    /// Its text without comments, if it has any.
    pub(super) uncommented: Option<String>,
    pub(super) links: Links,
}

impl Entry {
    /// When it was first said.
    pub fn first_said(&self) -> Time {
        self.said[0]
    }

    /// When it was last said.
    pub fn last_said(&self) -> Time {
        self.said[1]
    }

    /// Orders memories by when they were said, then by arrival.
    pub fn order(&self) -> impl Ord + use<> {
        (self.memory.created_at, self.key)
    }

    /// The entities that it mentions, and its speaker.
    pub fn entities(&self) -> &[Node] {
        &self.links.nodes
    }

    /// The facts that it speaks of.
    pub fn edges(&self) -> &[EdgeId] {
        &self.links.edges
    }

    /// The names, dates and relations that were read out of it.
    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    /// Whom or what its note is about, if only the note's title says so.
    pub fn subject(&self) -> Option<&String> {
        Some(&self.analysis.mentions[self.subject?].name)
    }

    /// Its text as prompts and pages may show it, with spaces in place of its comments.
    pub fn quotable(&self) -> &str {
        self.uncommented.as_ref().unwrap_or(&self.memory.content)
    }

    /// Every time that it stated a relation. What a turn borrowed is true only where it was read.
    pub(super) fn times_stating(&self, relation: &Relation) -> impl Iterator<Item = Time> {
        let times = self.memory.times_of(&sentence(&self.analysis, relation.sentence)).iter().copied();
        times.filter(|said| !relation.borrowed || *said == self.memory.created_at)
    }

    /// The value or the clause that is a relation's object.
    pub(super) fn literal(&self, relation: &Relation) -> Option<Literal> {
        Literal::stated(&self.analysis, relation, day_of(&self.memory, &self.analysis, relation.sentence))
    }

    /// Where one of its passages lies in its text.
    pub fn bytes_of(&self, passage: PassageId) -> Range<usize> {
        let chunk = self.analysis.chunks.get((passage - self.passages.start) as usize);
        chunk.map(|chunk| chunk.bytes.clone()).unwrap_or_default()
    }

    /// The text of one of its passages.
    pub fn text_of(&self, passage: PassageId) -> &str {
        self.memory.content.get(self.bytes_of(passage)).unwrap_or_default()
    }

    /// The text of one of its passages, after its note's subject and the headings that it stands under.
    pub fn text_with_headings(&self, passage: PassageId) -> String {
        let chunk = self.analysis.chunks.get((passage - self.passages.start) as usize);
        let text = chunk.map(|chunk| chunk.with_headings(&self.memory.content)).unwrap_or_default();
        self.subject().map(|subject| format!("{subject}\n{text}")).unwrap_or(text)
    }
}

/// A text with spaces in place of its comments, if it has any. Every other byte, and every line, stays where it is.
pub(super) fn without_comments(text: &str) -> Option<String> {
    let comments = (text.contains("<!--") || text.contains("%%")).then(|| Outline::of(text).comments)?;
    let mut left = text.to_owned();
    for comment in comments {
        let blank = text[comment.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        left.replace_range(comment, &blank.collect::<String>());
    }
    Some(left)
}

/// One chunk of a memory.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Passage {
    /// The entities in it and in its headings, in order of appearance.
    pub entities: Vec<Node>,
    /// The spans of days that it names. They are calendar days, held as if the speaker were in UTC.
    pub dates: Box<[Range<Time>]>,
    /// The length of its text in bytes.
    pub length: u32,
    /// How often it says "I", "my", "we" or "our".
    pub first_persons: u8,
    /// Its text holds a question mark.
    pub asks: bool,
    /// Its text ends with a question mark.
    pub is_question: bool,
}
