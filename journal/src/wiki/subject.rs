//! What a page is about: an entity, or a topic.

use std::collections::{BTreeMap, BTreeSet};

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Node, Slot};
use memlace_text::markdown::section_heading;
use memlace_text::vocabulary::{PROJECT, TECHNOLOGY};
use memlace_text::{fold, is_unspaced, name_key, terms};

use super::folder::Folder;
use super::rubrics::is_rubric;

/// The categories that a page may have. They are the same as in Recall's wiki.
pub const CATEGORIES: [&str; 5] = ["entity", "concept", "project", "reference", "theme"];
/// A heading of more words than this is a sentence rather than a topic.
const LONGEST_TOPIC: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct Subject {
    pub slug: String,
    pub name: String,
    pub category: String,
    pub node: Option<Node>,
    pub aliases: Vec<String>,
    /// The keys of all its names.
    pub keys: BTreeSet<String>,
    pub memories: BTreeSet<Slot>,
}

impl Subject {
    pub fn entity(index: &NamespaceIndex, node: Node) -> Self {
        let entity = index.graph().entity(node);
        let category = match entity.kind.as_str() {
            PROJECT => "project",
            TECHNOLOGY => "reference",
            _ => "entity",
        };
        let mut subject = Self { node: Some(node), ..Self::named(&entity.name, category) };
        entity.aliases.iter().for_each(|alias| subject.add_alias(alias));
        Self { memories: entity.memories.clone(), ..subject }
    }

    pub fn named(name: &str, category: &str) -> Self {
        let keys = BTreeSet::from([name_key(name)]);
        Self { name: name.to_owned(), category: category.to_owned(), keys, ..Self::default() }
    }

    pub fn add_alias(&mut self, alias: &str) {
        if self.keys.insert(name_key(alias)) {
            self.aliases.push(alias.to_owned());
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    /// What tells it from another subject of the same name.
    pub fn identity(&self, index: &NamespaceIndex) -> String {
        self.node.map_or_else(|| name_key(&self.name), |node| index.graph().entity(node).id.to_string())
    }
}

/// The headings and tags, by their keys.
pub(super) fn topics(index: &NamespaceIndex, folder: &Folder) -> BTreeMap<String, Subject> {
    let mut entries: Vec<_> =
        index.entries().filter(|(_, entry)| folder.page_of(&entry.memory).is_none()).collect();
    entries.sort_by_key(|(_, entry)| entry.order());
    let mut found: BTreeMap<String, Subject> = BTreeMap::new();
    for (slot, entry) in entries {
        let own = entry.quotable().lines().next().and_then(|line| Some(&line[section_heading(line)?.title]));
        let outer = entry.memory.metadata.get("headings").and_then(|titles| titles.as_array());
        let outer = outer.into_iter().flatten().filter_map(|title| title.as_str());
        let tags = entry.memory.tags.iter().map(|tag| (tag.as_str(), "theme"));
        for (name, category) in
            outer.map(before_comment).chain(own).map(|title| (title.trim(), "concept")).chain(tags)
        {
            let topic = found.entry(name_key(name)).or_insert_with(|| Subject::named(name, category));
            topic.memories.insert(slot);
        }
    }
    found
        .retain(|_, topic| topic.name.split_whitespace().count() <= LONGEST_TOPIC && !is_rubric(&topic.name));
    found
}

/// A heading up to its comment, which may go on below it.
fn before_comment(title: &str) -> &str {
    ["<!--", "%%"].iter().fold(title, |title, mark| title.split(mark).next().unwrap_or(title))
}

/// Whether a text holds a name as whole words, in any case.
pub(super) fn says(text: &str, name: &str) -> bool {
    let (text, name) = (fold(text), fold(name));
    let joins = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let is_whole =
        |(at, _): (usize, &str)| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins);
    !name.is_empty() && text.match_indices(&name).any(is_whole)
}

/// The memories that hold a name.
pub(super) fn mentions(index: &NamespaceIndex, name: &str) -> BTreeSet<Slot> {
    let terms = terms(name);
    let rarest =
        terms.iter().map(|term| index.keywords().postings(term)).min_by_key(|postings| postings.len());
    let passages =
        rarest.into_iter().flatten().map(|(passage, _)| (index.slot_of_passage(*passage), *passage));
    passages
        .filter(|&(slot, passage)| says(index.entry(slot).text_of(passage), name))
        .map(|(slot, _)| slot)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_stand_as_whole_words() {
        assert!(says("Ask SØREN's team", "Soren") && says("東京へ行く", "東京"));
        assert!(!says("Atlases", "Atlas") && !says("anything", ""));
    }
}
