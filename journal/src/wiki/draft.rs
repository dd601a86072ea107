//! A page being written. Whatever puts a memory's words or a name on it also notes their source.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memlace_engine::index::{Entry, Node, Slot};
use memlace_engine::pages::{Cited, Page, PageKind};
use memlace_engine::time::Time;
use memlace_text::markdown::{escaped, without_marker};
use serde_json::{Map, Value, json};

use super::catalogue::Catalogue;
use super::slug::link;
use super::subject::{Subject, says};
use crate::links::{encoded, relative};

/// The most characters that are quoted.
const LONGEST_QUOTE: usize = 400;

pub(super) struct Draft<'a> {
    pub wiki: &'a Catalogue<'a>,
    /// The file; empty for a page that is only shown.
    path: PathBuf,
    /// Whether the catalogue's pages are about to exist, and so can be linked to.
    is_rebuild: bool,
    text: String,
    sources: BTreeSet<Slot>,
    /// Whether the page shows a name that no memory contains.
    has_unsourced_name: bool,
    /// The front matter's `sources`, in Recall's format.
    pub citations: Vec<Value>,
    /// The slugs that it links to.
    pub linked: BTreeSet<String>,
}

pub(super) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

impl<'a> Draft<'a> {
    pub fn new(wiki: &'a Catalogue<'a>, path: Option<PathBuf>, is_rebuild: bool) -> Self {
        Self {
            wiki,
            path: path.unwrap_or_default(),
            is_rebuild,
            text: String::new(),
            sources: BTreeSet::new(),
            has_unsourced_name: false,
            citations: Vec::new(),
            linked: BTreeSet::new(),
        }
    }

    pub fn paragraph(&mut self, text: &str) {
        self.text.extend([text, "\n\n"]);
    }

    /// A list under a heading, unless it is empty. `total` is how many items there are to show.
    pub fn section(&mut self, heading: &str, items: &[String], total: usize) {
        if items.is_empty() {
            return;
        }
        let mut lines: Vec<_> = items.iter().map(|item| format!("- {item}")).collect();
        lines.extend((total > items.len()).then(|| format!("- … and {} more", total - items.len())));
        self.paragraph(&format!("## {heading}"));
        self.paragraph(&lines.join("\n"));
    }

    pub fn rely_on(&mut self, slots: impl IntoIterator<Item = Slot>) {
        self.sources.extend(slots);
    }

    /// Records one memory that contains a name as its source. One is enough, since the name is not
    /// erased while that memory stays.
    pub fn witness(&mut self, name: &str, memories: &BTreeSet<Slot>) {
        let index = self.wiki.index;
        let first_that =
            |holds: &dyn Fn(&Entry) -> bool| memories.iter().find(|&&slot| holds(index.entry(slot)));
        let holder =
            first_that(&|entry| entry.analysis().mentions.iter().any(|mention| mention.name == name))
                .or_else(|| {
                    first_that(&|entry| {
                        entry.memory.content.contains(name) || entry.memory.tags.iter().any(|tag| tag == name)
                    })
                })
                .or_else(|| first_that(&|entry| says(&entry.memory.content, name)));
        self.sources.extend(holder.or(memories.first()));
    }

    /// Records a source for one of a subject's names.
    pub fn named(&mut self, subject: &Subject, name: &str) {
        match subject.node {
            Some(node) => self.witness_entity(node, name),
            None => self.witness(name, &subject.memories),
        }
    }

    pub fn witness_entity(&mut self, node: Node, name: &str) {
        let memories = &self.wiki.index.graph().entity(node).memories;
        self.has_unsourced_name |= memories.is_empty();
        self.witness(name, memories);
    }

    /// A subject's name, as a link if its page exists.
    pub fn link(&mut self, subject: &Subject) -> String {
        self.named(subject, &subject.name);
        let is_here = self.wiki.folder.path_of(&subject.slug).is_some_and(|path| path == self.path);
        if is_here || !(self.is_rebuild || self.wiki.folder.files.contains_key(&subject.slug)) {
            return escaped(&subject.name);
        }
        self.linked.insert(subject.slug.clone());
        link(&subject.slug, &subject.name)
    }

    pub fn entity(&mut self, node: Node) -> String {
        let wiki = self.wiki;
        if let Some(place) = wiki.place_of(node) {
            return self.link(&wiki.subjects[place]);
        }
        let entity = wiki.index.graph().entity(node);
        if !entity.is_date() {
            self.witness_entity(node, &entity.name);
        }
        escaped(&entity.name)
    }

    /// Where some bytes of a memory are: its file's path from this page and the lines, or its id.
    pub fn place(&mut self, slot: Slot, bytes: &Range<usize>) -> (String, Option<String>) {
        self.sources.insert(slot);
        let memory = &self.wiki.index.entry(slot).memory;
        let Some(source) = &memory.source else { return (memory.id.clone(), None) };
        let line =
            |start: u64, at: usize| start.saturating_add(memory.content[..at].matches('\n').count() as u64);
        // A note's lines move whenever its page is written.
        let start = source.start_line.filter(|_| self.wiki.folder.page_of(memory).is_none());
        let lines = start.map(|start| match (line(start, bytes.start), line(start, bytes.end)) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        (
            relative(Path::new(&source.path), self.path.parent().unwrap_or(&self.path)).display().to_string(),
            lines,
        )
    }

    /// A link to the file with its lines, or else the memory's id.
    pub fn cite(&mut self, slot: Slot, bytes: &Range<usize>) -> String {
        let (uri, lines) = self.place(slot, bytes);
        let citation =
            lines.as_ref().map_or_else(|| json!({"uri": uri}), |lines| json!({"uri": uri, "range": lines}));
        if !self.citations.contains(&citation) {
            self.citations.push(citation);
        }
        if self.wiki.index.entry(slot).memory.source.is_none() {
            return format!("memory {}", escaped(&uri));
        }
        let name = escaped(uri.rsplit('/').next().unwrap_or(&uri));
        format!(
            "[{name}{}]({})",
            lines.map_or_else(String::new, |lines| format!(":{lines}")),
            encoded(Path::new(&uri))
        )
    }

    /// A sentence, verbatim but for its list marker and its comments, with its day and citation.
    pub fn quote(&mut self, slot: Slot, bytes: &Range<usize>, at: Time) -> String {
        let memory = &self.wiki.index.entry(slot).memory;
        let page = self.wiki.folder.page_of(memory).and_then(|slug| self.wiki.folder.path_of(slug));
        if page.is_some_and(|page| page == self.path) {
            self.sources.insert(slot);
            return format!("a note on this page ({})", memory.timezone.day(at));
        }
        let sentence = without_marker(self.wiki.index.entry(slot).quotable()[bytes.clone()].trim());
        let mut shown: String = sentence.chars().take(LONGEST_QUOTE).collect();
        shown.extend((shown.len() < sentence.len()).then_some('…'));
        let speaker = if memory.is_assistants() { "the assistant, " } else { "" };
        format!("“{}” ({speaker}{}, {})", escaped(&shown), memory.timezone.day(at), self.cite(slot, bytes))
    }

    pub fn finish(self, kind: PageKind, fields: Value) -> Page {
        let index = self.wiki.index;
        let mut fields: Map<_, _> = fields.as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| !value.is_null());
        fields.insert("namespace".to_owned(), index.namespace().into());
        let mut sources: Vec<_> =
            self.sources.iter().map(|&slot| Cited::of(&index.entry(slot).memory)).collect();
        sources.sort();
        Page {
            path: self.path,
            // A name that only a correction holds has no source to go with, so any erasure must withdraw the page.
            kind,
            has_other_sources: self.has_unsourced_name || kind == PageKind::Dreams,
            fields,
            text: self.text.trim_end().to_owned(),
            sources,
            fingerprint: String::new(),
        }
    }
}
