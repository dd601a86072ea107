//! What the facts say of a memory's sentences: which are outdated, and which give the value that is asked for.

use std::ops::Range;
use std::slice::from_ref;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Entry, Origin, Slot};
use memlace_text::vocabulary::{Predicate, is_literal_kind};
use memlace_text::{Analysis, Relation};

use super::wanted::Wanted;
use crate::outdated::{lapses, latest_news, overlap, superseder};
use crate::rank::Question;
use crate::wording::is_attribute;

/// Sentences, each with its memory.
pub(super) type Places = Vec<(Slot, Range<usize>)>;

/// How one statement stands.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Standing {
    pub is_outdated: bool,
    /// A user has corrected what is asked for, so it is no answer even if there is no better one.
    pub is_overruled: bool,
    /// It states the value that is asked for, and that value holds.
    pub gives_value: bool,
    /// The sentences that answer the question in its place.
    pub revisions: Places,
}

/// A fact that has lapsed, with the sentences that state it.
struct Lapsed {
    sentences: Vec<Range<usize>>,
    is_asked_for: bool,
    is_overruled: bool,
    revisions: Places,
}

/// A fact that holds, likewise.
struct Holding {
    sentences: Vec<Range<usize>>,
    is_asked_for: bool,
    is_wanted_value: bool,
}

/// One memory's facts, as they bear on a question.
pub(super) struct Standings {
    is_superseded: bool,
    lapsed: Vec<Lapsed>,
    holding: Vec<Holding>,
}

impl Standings {
    pub fn new(index: &NamespaceIndex, question: &Question, wanted: &Wanted, slot: Slot) -> Self {
        let (graph, now, viewpoint) = (index.graph(), question.now, question.viewpoint());
        let is_asked_for = |edge: EdgeId| question.cues.ask_for(&graph.edge(edge).predicate);
        let lapsed = lapses(index, slot, viewpoint).map(|lapse| {
            let (is_value, is_asked_for) = (is_attribute(index, lapse.edge), is_asked_for(lapse.edge));
            let is_rejected = question.wants_present() && question.rejects_replaced(is_value);
            let is_revised =
                is_rejected && !lapse.is_settled && (is_asked_for || (is_value && wanted.is_figure()));
            let news = lapse
                .period
                .filter(|_| is_revised)
                .map(|period| latest_news(index, (lapse.edge, period), now));
            Lapsed {
                sentences: lapse.sentences(index),
                is_asked_for,
                is_overruled: is_asked_for && lapse.is_corrected && (lapse.period.is_none() || is_rejected),
                revisions: news.unwrap_or_default(),
            }
        });
        let lapsed: Vec<_> = lapsed.collect();
        let holding = index.entry(slot).edges().iter().filter_map(|&edge| {
            viewpoint
                .holding(index, edge)
                .filter(|period| period.supports.contains(&Origin::Memory(slot)))?;
            let is_asked_for = is_asked_for(edge);
            let is_wanted_value = is_asked_for
                && wanted.is_figure()
                && question.wants_present()
                && is_attribute(index, edge)
                && question.names(graph.ends(edge).0);
            (is_wanted_value || !lapsed.is_empty()).then(|| Holding {
                sentences: index.sentences_stating(slot, edge),
                is_asked_for,
                is_wanted_value,
            })
        });
        Self { holding: holding.collect(), lapsed, is_superseded: superseder(index, slot, now).is_some() }
    }

    pub fn of(&self, bytes: &Range<usize>) -> Standing {
        let holding = || self.holding.iter().filter(|fact| overlap(&fact.sentences, bytes));
        // A sentence with two facts still answers for the one that holds.
        let still_answers = holding().any(|fact| fact.is_asked_for);
        let is_relevant =
            |fact: &&Lapsed| overlap(&fact.sentences, bytes) && (fact.is_asked_for || !still_answers);
        let lapsed = || self.lapsed.iter().filter(is_relevant);
        let is_outdated = self.is_superseded || lapsed().next().is_some();
        let revised = lapsed().filter(|fact| fact.is_asked_for || holding().next().is_none());
        Standing {
            is_outdated,
            is_overruled: lapsed().any(|fact| fact.is_overruled),
            gives_value: !is_outdated && holding().any(|fact| fact.is_wanted_value),
            revisions: revised.flat_map(|fact| fact.revisions.clone()).collect(),
        }
    }
}

/// Whether the graph knows what some bytes of a memory say of two named things, and none of it is asked for. Where
/// Ola lives is then no answer to where Ola was born, though a reader would take it for one.
pub(super) fn states_other_facts(entry: &Entry, bytes: &Range<usize>, question: &Question) -> bool {
    let Analysis { sentences, mentions, relations, .. } = entry.analysis();
    let is_here = |it: &&Relation| sentences.get(it.sentence).is_some_and(|it| overlap(from_ref(it), bytes));
    let mut stated = relations.iter().filter(is_here).peekable();
    stated.peek().is_some()
        && stated.all(|it| {
            let is_named =
                mentions.get(it.object).is_some_and(|end| !end.common && !is_literal_kind(&end.kind));
            is_named && Predicate::named(&it.predicate).is_some() && !question.cues.ask_for(&it.predicate)
        })
}
