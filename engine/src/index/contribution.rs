//! What one memory contributes to the graph: uses of names, statements of facts, and pairs of entities that
//! are only mentioned together.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::NaiveDate;
use memlace_text::vocabulary::{CLAUSE, COMMITTED_TO, DATE, DID, PERSON, TECHNOLOGY, USER, is_literal_kind};
use memlace_text::{Analysis, Mention, Relation, due_day, name_key, terms};
use petgraph::unionfind::UnionFind;

use super::form_keys::mention_key;
use super::names::Usage;
use super::phrases::Strength;
use super::reading::{day_of, sentence};
use super::timeline::Statement;
use super::voices::Voice;
use super::witness::Witness;
use super::{EdgeId, Entry, NamespaceIndex, Node, Origin, Slot};
use crate::correction::Named;
use crate::time::{TICK, Time};

/// In a long list of names, only those this near each other count as mentioned together.
const CO_MENTION_WINDOW: usize = 6;

/// An occurrence of an entity in a text.
pub(super) struct Occurrence {
    pub node: Node,
    pub start: usize,
    /// False for "I" and its like: the words there are not its name.
    pub is_written: bool,
}

impl NamespaceIndex {
    /// The uses of names in a memory: one for each mention, then its speaker.
    pub(super) fn usages(&self, entry: &Entry) -> Vec<Option<Usage>> {
        let mentions = (0..entry.analysis.mentions.len()).map(|index| self.usage_at(entry, index));
        let speaker = entry.memory.speaker.as_ref().map(|name| Mention {
            name: name.clone(),
            kind: PERSON.to_owned(),
            confidence: 1.0,
            ..Mention::default()
        });
        mentions.chain([speaker.map(|speaker| self.usage(entry, &speaker))]).collect()
    }

    /// The use of a name that one mention is. Values, clauses, dates that only qualify a relation, and the unnamed doer
    /// of a deed are `None`.
    fn usage_at(&self, entry: &Entry, index: usize) -> Option<Usage> {
        let Entry { memory, analysis, .. } = entry;
        let mention = analysis.mentions.get(index)?;
        let only_did = || {
            let mut own =
                analysis.relations.iter().filter(|it| it.subject == index || it.object == index).peekable();
            own.peek().is_some() && own.all(|relation| relation.predicate == DID)
        };
        match mention.kind.as_str() {
            DATE if analysis.relations.iter().all(|relation| relation.object != index) => None,
            // The analysis counted "yesterday" from the day on which the whole text was read.
            DATE if memory.has_sentence_times() => {
                let period =
                    analysis.period(&memory.content, index, day_of(memory, analysis, mention.sentence));
                let name = period.map_or_else(|| mention.name.clone(), |period| period.iso());
                Some(self.usage(entry, &Mention { name, ..mention.clone() }))
            }
            kind if is_literal_kind(kind) || (mention.bytes.is_empty() && only_did()) => None,
            _ => Some(self.usage(entry, mention)),
        }
    }

    pub(super) fn usage(&self, entry: &Entry, mention: &Mention) -> Usage {
        let name = self.names.rules.me.as_ref().filter(|_| mention.name == USER).unwrap_or(&mention.name);
        let key = mention_key(name, mention);
        if let Some(meant) = self.reassigned(entry, &key) {
            return named(meant);
        }
        let written = entry.memory.content.get(mention.bytes.clone()).filter(|_| mention.kind == TECHNOLOGY);
        Usage {
            written: written.filter(|it| !it.is_empty() && name_key(it) != key).map(str::to_owned),
            key,
            name: name.clone(),
            kind: mention.kind.clone(),
            confidence: mention.confidence,
            distinctive: mention.distinctive,
            is_declared: false,
            aliases: mention.aliases.clone(),
            has_note: mention.is_subject,
        }
    }

    fn reassigned(&self, entry: &Entry, key: &str) -> Option<&Named> {
        self.names.rules.reassigned.get(&entry.memory.id)?.get(key)
    }

    /// The known names in a text that the model missed, or found only a part of.
    pub(super) fn missed_names(&self, entry: &Entry) -> Vec<(Range<usize>, String)> {
        let Entry { memory, analysis, .. } = entry;
        let mut missed = Vec::new();
        for (index, sentence) in analysis.sentences.iter().enumerate() {
            let text = memory.content.get(sentence.clone()).unwrap_or_default();
            let first = analysis.mentions.partition_point(|mention| mention.sentence < index);
            let mentions =
                || analysis.mentions[first..].iter().take_while(|mention| mention.sentence == index);
            for (place, _, keys) in self.names.phrases.find(text, Strength::Distinctive) {
                let bytes = sentence.start + place.start..sentence.start + place.end;
                let yields_to = |mention: &Mention| {
                    let overlaps = mention.bytes.start < bytes.end && bytes.start < mention.bytes.end;
                    let is_part = bytes.start <= mention.bytes.start
                        && mention.bytes.end <= bytes.end
                        && mention.bytes != bytes;
                    overlaps && !is_part && mention.kind != CLAUSE
                };
                // In a sentence with capitals, "the water board" is not the Water Board.
                let written = &text[place];
                let is_name = written.contains(char::is_uppercase)
                    || !written.contains(' ')
                    || !text.contains(char::is_uppercase);
                let is_name = is_name && keys.iter().all(|key| self.names.may_be_written(key, written));
                let is_one_entity =
                    keys.iter().all(|key| self.names.resolve(key) == self.names.resolve(keys[0]));
                if is_name && is_one_entity && !mentions().any(yields_to) && !terms(written).is_empty() {
                    missed.push((
                        bytes,
                        self.reassigned(entry, keys[0]).map_or(keys[0], |meant| &meant.key).to_owned(),
                    ));
                }
            }
        }
        missed
    }

    /// The sentences in which a memory speaks of a fact.
    pub fn sentences_stating(&self, slot: Slot, edge: EdgeId) -> Vec<Range<usize>> {
        let sentences = &self.entry(slot).analysis.sentences;
        self.relations_stating(slot, edge)
            .filter_map(|relation| sentences.get(relation.sentence).cloned())
            .collect()
    }

    /// The first sentence of a memory that names both entities.
    pub(super) fn sentence_naming(&self, slot: Slot, nodes: [Node; 2]) -> Option<Range<usize>> {
        let entry = self.entry(slot);
        let found = entry.analysis.mentions.iter().enumerate().filter_map(|(index, mention)| {
            Some((mention.bytes.start, self.node_in(slot, &self.usage_at(entry, index)?.key)?))
        });
        let missed = self
            .missed_names(entry)
            .into_iter()
            .filter_map(|(bytes, key)| Some((bytes.start, self.node_of_key(&key)?)));
        let places: Vec<_> = found.chain(missed).filter(|(_, node)| nodes.contains(node)).collect();
        let names = |sentence: &Range<usize>, node: &Node| {
            places.iter().any(|(at, it)| it == node && sentence.contains(at))
        };
        entry
            .analysis
            .sentences
            .iter()
            .find(|sentence| nodes.iter().all(|node| names(sentence, node)))
            .cloned()
    }

    pub(super) fn relations_stating(&self, slot: Slot, edge: EdgeId) -> impl Iterator<Item = &Relation> {
        let entry = self.entry(slot);
        let predicate = &self.graph.edge(edge).predicate;
        let node = move |mention: usize| self.node_in(slot, &self.usage_at(entry, mention)?.key);
        let is_about = move |number: usize, relation: &Relation| {
            let own = || {
                let subject = (relation.predicate == *predicate).then(|| node(relation.subject))??;
                let object = match entry.literal(relation) {
                    Some(literal) => self.literal_node(subject, &literal.named.key)?,
                    None => node(relation.object)?,
                };
                self.graph.find_edge(subject, &relation.predicate, object)
            };
            let revised = |said: Time| self.revisions.effect(slot, number, said)?.about.as_ref();
            entry
                .times_stating(relation)
                .any(|said| revised(said).map_or_else(own, |fact| self.edge_of_triple(fact)) == Some(edge))
        };
        let numbered = entry.analysis.relations.iter().enumerate();
        numbered.filter(move |(number, it)| is_about(*number, it)).map(|(_, relation)| relation)
    }

    /// When a memory last spoke of a fact.
    pub fn last_stated(&self, slot: Slot, edge: EdgeId) -> Time {
        let own = self.graph.edge(edge).statements.iter().filter(|it| it.origin == Origin::Memory(slot));
        let entry = self.entry(slot);
        let latest = entry.memory.has_sentence_times().then(|| own.map(|it| it.said).max());
        latest.flatten().unwrap_or(entry.last_said())
    }

    /// What a relation of a memory states, on one of the times that the memory was said.
    pub(super) fn statement(&self, slot: Slot, relation: &Relation, said: Time) -> Statement {
        let Entry { memory, analysis, .. } = self.entry(slot);
        let (timezone, day) = (memory.timezone, memory.timezone.day(said));
        let span = |mention: Option<usize>| {
            let period = analysis.period(&memory.content, mention?, day)?;
            Some(timezone.midnight(period.start)..timezone.midnight(period.end))
        };
        let ticked = memory.sentence_time(&sentence(analysis, relation.sentence));
        let open_since = ticked.and_then(|it| it.open_since).filter(|_| relation.predicate == COMMITTED_TO);
        Statement {
            voice: Voice::of(memory, analysis, relation),
            witness: Witness::of(memory, analysis, relation),
            timezone,
            learned: memory.stored_at,
            confidence: relation.confidence,
            since: open_since.map(|time| time..time + TICK).or_else(|| span(relation.since)),
            until: span(relation.until),
            also: relation.also,
            replaces: relation.replaces,
            is_common: analysis.mentions.get(relation.object).is_some_and(|object| object.common),
            due: due(&memory.content, analysis, relation, open_since.map_or(day, |time| timezone.day(time))),
            withdrawn: self.superseder(slot).map(|newer| self.entry(newer).last_said()),
            ..Statement::new(Origin::Memory(slot), said, relation.status)
        }
    }
}

/// The last day for a commitment that `text` states on `said_on`.
pub(crate) fn due(
    text: &str,
    analysis: &Analysis,
    relation: &Relation,
    said_on: NaiveDate,
) -> Option<NaiveDate> {
    let mention = analysis.mentions.get(relation.due?)?;
    let written = text.get(mention.bytes.clone()).and_then(|written| due_day(written, said_on));
    written.or_else(|| due_day(&mention.name, said_on))
}

pub(super) fn named(entity: &Named) -> Usage {
    let Named { key, name, kind } = entity.clone();
    Usage { key, name, kind, confidence: 1.0, ..Usage::default() }
}

pub(super) fn distinct(nodes: impl Iterator<Item = Node>) -> Vec<Node> {
    let mut seen = BTreeSet::new();
    nodes.filter(|node| seen.insert(*node)).collect()
}

pub(super) fn within<'a>(occurrences: &'a [Occurrence], bytes: &Range<usize>) -> &'a [Occurrence] {
    let before = |limit: usize| occurrences.partition_point(|occurrence| occurrence.start < limit);
    &occurrences[before(bytes.start)..before(bytes.end)]
}

/// The entities that share a sentence, and that its relations do not connect.
pub(super) fn weak_pairs(
    entry: &Entry,
    nodes: &[Option<Node>],
    occurrences: &[Occurrence],
) -> BTreeSet<(Node, Node)> {
    let relations = &entry.analysis.relations;
    let mut pairs = BTreeSet::new();
    for (index, sentence) in entry.analysis.sentences.iter().enumerate() {
        let named = distinct(
            within(occurrences, sentence)
                .iter()
                .filter(|occurrence| occurrence.is_written)
                .map(|occurrence| occurrence.node),
        );
        let stated = &relations[relations.partition_point(|relation| relation.sentence < index)..];
        let stated = stated.iter().take_while(|relation| relation.sentence == index);
        let stated: Vec<_> = stated
            .filter_map(|relation| Some([(*nodes.get(relation.subject)?)?, (*nodes.get(relation.object)?)?]))
            .collect();
        let all = distinct(named.iter().chain(stated.iter().flatten()).copied());
        let place = |node: Node| all.iter().position(|&other| other == node).unwrap_or(0);
        let mut groups = UnionFind::new(all.len());
        for [subject, object] in stated {
            groups.union(place(subject), place(object));
        }
        for b in 0..named.len() {
            let apart = (b.saturating_sub(CO_MENTION_WINDOW)..b).filter(|&a| !groups.equiv(a, b));
            pairs.extend(apart.map(|a| (named[a].min(named[b]), named[a].max(named[b]))));
        }
    }
    pairs
}
