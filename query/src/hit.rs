//! A search's results, and the explanation of their scores.

use std::collections::BTreeMap;

use memlace_engine::index::PassageId;
use memlace_engine::{Memory, NamespaceIndex, Weights};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::memory_ids;
use crate::outdated::{outdated_sentences, overlap, replacements};
use crate::rank::{EVIDENCE_NAMES, Gathered, GraphPath, Question, SIGNALS};
use crate::spans::sentences_in;

/// One result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hit {
    /// The memory. Its `content` lacks the sentences that the search's `project` or `as_of` hides.
    #[serde(flatten)]
    pub memory: Memory,
    /// How relevant it is, from 0 to 1. A perfect match is near 1, and the best result scores over 0.5 if an answer is likely.
    pub score: f32,
    /// What the results are ordered by. See [`Explanation::merit`].
    #[serde(skip)]
    pub(crate) merit: f32,
    /// The six factors, each from 0 to 1.
    pub factors: Weights,
    /// For a long memory, the chunk that matched.
    pub passage: Option<String>,
    /// The ids of the memories that supersede it, or that ended a fact that it states. It is empty if the query is
    /// about one of its other sentences.
    pub replaced_by: Vec<String>,
    /// The sentences of the chunk that no longer hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outdated: Vec<String>,
    /// How the score came about, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// The number of the chunk that matched.
    #[serde(skip)]
    pub(crate) chunk: u32,
}

/// How a score came about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The factors' weighted mean, with the reranker's share if there is one. It orders the results of one search.
    pub merit: f32,
    /// The factors' weights, which add up to 1.
    pub weights: Weights,
    /// The question's terms that the passage holds, as they are indexed.
    pub terms: Vec<String>,
    /// The question's entities that the memory mentions.
    pub entities: Vec<String>,
    /// The steps by which the graph led to it.
    pub path: Vec<String>,
    /// The SPARQL query that the question was read as, if it is a path through the graph.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The reranker's score.
    pub rerank: Option<f32>,
    /// The measures behind the factors, for diagnosis. Their names may change between versions.
    pub signals: BTreeMap<String, f32>,
}

/// The result for a passage, with its score still to be filled in.
pub(crate) fn hit(index: &NamespaceIndex, passage: PassageId, question: &Question) -> Hit {
    let (slot, viewpoint) = (index.slot_of_passage(passage), question.viewpoint());
    let (entry, lapsed) = (index.entry(slot), outdated_sentences(index, slot, viewpoint));
    let (memory, mut text) = (viewpoint.visible(entry), entry.text_of(passage).to_owned());
    if viewpoint.hides_part_of(entry) {
        text = viewpoint.excerpt(entry, entry.bytes_of(passage));
    }
    let (mut outdated, mut replaced_by) = (Vec::new(), Vec::new());
    if !lapsed.is_empty() {
        let sentences = sentences_in(&entry.memory.content, entry.bytes_of(passage)).into_iter();
        let sentences = sentences.filter(|it| overlap(&lapsed, it) && viewpoint.shows(entry, it));
        outdated.extend(sentences.map(|sentence| entry.memory.content[sentence].to_owned()));
    }
    if !outdated.is_empty() && !question.is_beside(entry, passage, &lapsed) {
        replaced_by = memory_ids(index, replacements(index, slot, viewpoint));
    }
    Hit {
        memory,
        score: 0.0,
        merit: 0.0,
        factors: Weights::from_array([0.0; 6]),
        passage: (entry.passages.len() > 1).then_some(text),
        replaced_by,
        outdated,
        explanation: None,
        chunk: passage - entry.passages.start,
    }
}

impl Hit {
    /// The passage that matched, unless its memory has changed since.
    pub(crate) fn passage_in(&self, index: &NamespaceIndex) -> Option<PassageId> {
        let entry = index.entry(index.slot_of(&self.memory.id)?);
        entry
            .passages
            .clone()
            .nth(self.chunk as usize)
            .filter(|_| entry.memory.stored_at == self.memory.stored_at)
    }
}

pub(crate) fn explain(
    index: &NamespaceIndex,
    question: &Question,
    passage: PassageId,
    gathered: &Gathered,
    weights: Weights,
) -> Explanation {
    let entry = index.entry(index.slot_of_passage(passage));
    let candidate = &gathered.candidates[&passage];
    let evidence =
        EVIDENCE_NAMES.iter().zip(gathered.evidence).map(|(name, value)| (format!("evidence.{name}"), value));
    let terms =
        question.terms.iter().map(|(term, _)| term).filter(|term| index.keywords().count(term, passage) > 0);
    let entities = question.entities.iter().filter(|named| entry.entities().contains(&named.node));
    let signals =
        SIGNALS.iter().map(|&(signal, name, factor)| (format!("{factor}.{name}"), candidate.signals[signal]));
    Explanation {
        merit: 0.0,
        weights,
        terms: terms.cloned().collect(),
        entities: entities.map(|named| index.graph().entity(named.node).name.clone()).collect(),
        path: candidate.path.as_ref().map(|path| steps(index, path)).unwrap_or_default(),
        query: None,
        rerank: None,
        signals: signals.chain(evidence).filter(|(_, value)| *value > 0.0).collect(),
    }
}

fn steps(index: &NamespaceIndex, path: &GraphPath) -> Vec<String> {
    let graph = index.graph();
    let name = |node| graph.entity(node).name.as_str();
    let first = path.start.map_or("its title", name);
    let start = match path.hit {
        Some(hit) => {
            format!("memory {} mentions {}", index.entry(index.slot_of_passage(hit)).memory.id, first)
        }
        None => format!("the question names {first}"),
    };
    let facts = path.edges.iter().map(|&edge| {
        format!("{} {} {}", name(graph.ends(edge).0), graph.edge(edge).predicate, name(graph.ends(edge).1))
    });
    [start].into_iter().chain(facts).collect()
}
