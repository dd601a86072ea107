//! The path factor, by spreading activation: the question's entities and the best hits activate their
//! neighbours in the graph, and each passage keeps the strongest path that reached it.
//!
//! Unlike PageRank's sum over all walks, a single path can be shown to the user, and many faint paths through
//! a hub cannot add up to a high score.

use std::collections::{BTreeSet, HashMap};

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Node, Origin, PassageId};
use memlace_text::terms;

use super::question::{rarity, title_weight};
use super::text::TextScores;
use super::{Candidates, Question, Signal};
use crate::filter::Filter;

/// The best hits that activation starts from.
const SEEDS: usize = 5;
/// A hit's initial activation is its share of the best score, raised to this power.
const SEED_FALLOFF: i32 = 3;
/// Activation does not pass through an entity that is in more passages than this.
const HUB: usize = 400;
/// What a shared name counts for in a turn. People drop names in passing, where a note is about those that it has.
const NAME_IN_TURN: f32 = 0.3;
/// Weaker activation is dropped.
const WEAKEST_ACTIVATION: f32 = 0.03;
/// How many bytes before a name are searched for one of the question's words, such as "directed by".
const CUE_WINDOW: usize = 40;
/// How many of one entity's facts are followed, in general and for each predicate that is asked for.
const HUB_FACTS: usize = 100;
const FACT_HOPS: usize = 3;
/// The beam width: how many entities each hop along facts continues from.
const FACT_BEAM: usize = 12;
/// The share of activation that crosses a fact whose predicate the question asks for, and any other fact.
const ASKED_FOR: f32 = 0.9;
const UNASKED: f32 = 0.25;
/// The share that crosses a fact which no longer holds, unless the question is about the past.
const OUTDATED: f32 = 0.6;

/// How the graph led to a passage.
#[derive(Debug, Clone)]
pub(crate) struct GraphPath {
    pub strength: f32,
    /// The hit that it starts from, unless it starts from the question.
    pub hit: Option<PassageId>,
    /// The first entity on the path. It is `None` if the hit names the passage's title instead.
    pub start: Option<Node>,
    pub edges: Vec<EdgeId>,
}

/// Every path that reached a passage, with the signal that it counts towards.
pub(super) type Reached = Vec<(PassageId, Signal, GraphPath)>;

fn reach(reached: &mut Reached, passage: PassageId, signal: Signal, path: GraphPath) {
    if path.strength >= WEAKEST_ACTIVATION {
        reached.push((passage, signal, path));
    }
}

/// Gives the candidates their paths, and adds up to `room` more of those that were reached. Measuring
/// a candidate is the costly part of a search, and a faint path to a poor match never wins.
pub(super) fn admit(reached: Reached, room: usize, text: &TextScores, candidates: &mut Candidates) {
    let mut newcomers = Vec::new();
    for (passage, _, path) in reached.iter().filter(|(passage, ..)| !candidates.contains_key(passage)) {
        newcomers.push((path.strength + text.direct(*passage), *passage));
    }
    newcomers.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let full = candidates.len() + room;
    for (_, passage) in newcomers {
        if candidates.len() < full {
            candidates.entry(passage).or_default();
        }
    }
    for (passage, signal, path) in reached {
        let Some(candidate) = candidates.get_mut(&passage) else { continue };
        candidate.signals.raise(signal, path.strength.min(1.0));
        // A path of facts that the question asks for says more than a shared name.
        let merit = |path: &GraphPath| (path.hit.is_none() && path.strength > 2.0 * UNASKED, path.strength);
        if candidate.path.as_ref().is_none_or(|known| merit(known) < merit(&path)) {
            candidate.path = Some(path);
        }
    }
}

/// From the best hits, through the entities and titles that they name, to other passages.
pub(super) fn from_hits(
    index: &NamespaceIndex,
    question: &Question,
    filter: &Filter,
    text: &TextScores,
    hits: &[(PassageId, f32)],
    candidates: &mut Candidates,
) -> Reached {
    let mut reached = Vec::new();
    for &(hit, score) in hits.iter().take(SEEDS) {
        let activation =
            (score / hits[0].1.max(f32::EPSILON)).powi(SEED_FALLOFF).max(question.title_weight(hit).powi(2));
        let (slot, lacking) = (index.slot_of_passage(hit), !text.held(hit));
        for hop in hops(index, question, hit) {
            let other = index.slot_of_passage(hop.to);
            if other == slot || !filter.is_visible(other) {
                continue;
            }
            let (bridge, shared) = (activation * hop.bridge, activation * hop.shared);
            let casual = if index.turns().session(other).is_some() { NAME_IN_TURN } else { 1.0 };
            let completion = text.coverage(text.held(hop.to) & lacking) / text.coverage(lacking).max(0.2);
            let strengths = [
                (Signal::SharedEntity, casual * shared),
                (Signal::Bridge, bridge),
                (Signal::CuedBridge, bridge * f32::from(hop.is_cued)),
                (Signal::Completion, casual * bridge.max(shared).sqrt() * completion),
            ];
            if hit == hits[0].0 {
                // Merely sharing a name with the best hit must not lift a passage above that hit.
                let own = &mut candidates.entry(hit).or_default().signals;
                own.raise(Signal::SharedEntity, (casual * shared).min(1.0));
                own.raise(Signal::Bridge, bridge.min(1.0));
            }
            for (signal, strength) in strengths {
                reach(
                    &mut reached,
                    hop.to,
                    signal,
                    GraphPath { strength, hit: Some(hit), start: hop.through, edges: Vec::new() },
                );
            }
        }
    }
    reached
}

/// A link from a hit to another passage.
struct Hop {
    to: PassageId,
    /// The entity that both name, unless the hit names the other's title.
    through: Option<Node>,
    /// How surely the other passage is about what the hit names.
    bridge: f32,
    /// How few passages share that name.
    shared: f32,
    /// The hit brings it up in the question's own words, or by a fact that the question asks for.
    is_cued: bool,
}

fn hops(index: &NamespaceIndex, question: &Question, hit: PassageId) -> Vec<Hop> {
    let (graph, passages) = (index.graph(), index.passages());
    let entry = index.entry(index.slot_of_passage(hit));
    let text = entry.text_of(hit);
    let follows_cue = |start: usize| {
        question
            .cues
            .share_a_word(&terms(&text[text.ceil_char_boundary(start.saturating_sub(CUE_WINDOW))..start]))
    };
    let names = index.names_in(text);
    let asked = entry.edges().iter().filter(|&&edge| question.cues.ask_for(&graph.edge(edge).predicate));
    let after_cue = names
        .iter()
        .filter(|name| !name.is_part && follows_cue(name.bytes.start))
        .flat_map(|name| name.nodes.iter().copied());
    let cued: Vec<_> = after_cue.chain(asked.flat_map(|&edge| <[Node; 2]>::from(graph.ends(edge)))).collect();

    let mut hops = Vec::new();
    for &node in &passages[hit as usize].entities {
        let others = &graph.entity(node).passages;
        if others.len() > HUB || question.names(node) {
            continue;
        }
        let is_about = |other: PassageId| passages[other as usize].entities.first() == Some(&node);
        let subjects = others.iter().filter(|&&other| other != hit && is_about(other)).count().max(1);
        let bridge = rarity(index, node) / (subjects as f32).sqrt();
        hops.extend(others.iter().map(|&to| Hop {
            to,
            through: Some(node),
            bridge: if is_about(to) { bridge } else { 0.0 },
            shared: 1.0 / (others.len().saturating_sub(1).max(1) as f32).sqrt(),
            is_cued: cued.contains(&node),
        }));
    }
    for title in index
        .titles_in(text)
        .into_iter()
        .filter(|title| title.passages.len() <= HUB && !title.passages.contains(&hit))
    {
        // "Oslo" in "Oslo Harbour Board" is not a link to Oslo.
        let overlapping = || {
            names
                .iter()
                .filter(|name| name.bytes.start < title.bytes.end && title.bytes.start < name.bytes.end)
        };
        if overlapping().all(|name| name.bytes.len() <= title.bytes.len()) {
            let is_cued = follows_cue(title.bytes.start)
                || overlapping().flat_map(|name| &name.nodes).any(|node| cued.contains(node));
            let bridge = title_weight(index, text, &title);
            let others = title.passages.into_iter().filter(|other| !question.titled.contains_key(other));
            hops.extend(others.map(|to| Hop { to, through: None, bridge, shared: 0.0, is_cued }));
        }
    }
    hops
}

/// From the question's entities along typed facts, to the passages that state those facts.
pub(super) fn along_facts(index: &NamespaceIndex, question: &Question, reached: &mut Reached) {
    let graph = index.graph();
    let start = |node| (node, GraphPath { strength: 1.0, hit: None, start: Some(node), edges: Vec::new() });
    let mut frontier: Vec<_> = question.entities.iter().map(|named| start(named.node)).collect();
    let mut visited: Vec<_> = frontier.iter().map(|(node, _)| *node).collect();
    let mut is_asked: HashMap<&str, bool> = HashMap::new();
    for _ in 0..FACT_HOPS {
        let mut next = Vec::new();
        for (node, path) in frontier {
            let facts = followed(index, question, node)
                .into_iter()
                .filter(|edge| !path.edges.contains(edge))
                .map(|edge| {
                    let far = graph.far_end(edge, node);
                    let predicate = graph.edge(edge).predicate.as_str();
                    (
                        edge,
                        far,
                        *is_asked.entry(predicate).or_insert_with(|| question.cues.ask_for(predicate)),
                    )
                });
            let facts: Vec<_> = facts.collect();
            let asked = facts.iter().filter(|(.., is_asked)| *is_asked).count();
            for &(edge, far, is_asked) in &facts {
                let (kept, alike) = if is_asked { (ASKED_FOR, asked) } else { (UNASKED, facts.len()) };
                let is_outdated =
                    !question.past.is_asked_about && question.viewpoint().holding(index, edge).is_none();
                let strength = path.strength * kept * if is_outdated { OUTDATED } else { 1.0 }
                    / (alike as f32).powf(0.3);
                if strength < WEAKEST_ACTIVATION {
                    continue;
                }
                let path = GraphPath { strength, edges: [path.edges.as_slice(), &[edge]].concat(), ..path };
                for passage in stating(index, edge) {
                    reach(reached, passage, Signal::Fact, path.clone());
                }
                next.extend(
                    (!graph.entity(far).is_literal() && !visited.contains(&far)).then_some((far, path)),
                );
            }
        }
        next.sort_by(|a, b| {
            b.1.strength.total_cmp(&a.1.strength).then(graph.entity(a.0).id.cmp(&graph.entity(b.0).id))
        });
        next.truncate(FACT_BEAM);
        visited.extend(next.iter().map(|(node, _)| *node));
        frontier = next;
    }
}

/// The facts to follow from an entity. A hub is limited to its latest ones, and the latest for each predicate
/// that the question asks for.
fn followed(index: &NamespaceIndex, question: &Question, node: Node) -> BTreeSet<EdgeId> {
    let graph = index.graph();
    let asked = question
        .cues
        .predicates()
        .flat_map(|predicate| graph.with_predicate(node, predicate).rev().take(HUB_FACTS));
    graph.facts_of(node).rev().take(HUB_FACTS).map(|(edge, _)| edge).chain(asked).collect()
}

/// The passages that state a fact. If there are many, only the latest.
fn stating(index: &NamespaceIndex, edge: EdgeId) -> impl Iterator<Item = PassageId> {
    let (subject, object) = index.graph().ends(edge);
    let sources = index
        .graph()
        .edge(edge)
        .periods
        .iter()
        .rev()
        .flat_map(|period| period.supports.iter().rev().chain(&period.endings));
    sources.copied().filter_map(Origin::slot).take(FACT_BEAM).filter_map(move |slot| {
        let named = |passage: &PassageId| {
            index.passages()[*passage as usize]
                .entities
                .iter()
                .filter(|node| [subject, object].contains(node))
                .count()
        };
        let mut passages = index.turns().passages(slot);
        if passages.len() == 1 { passages.next() } else { passages.rev().max_by_key(named) }
    })
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn activation_follows_the_facts_that_the_question_asks_for() {
        let facts = [
            ("Ola", "works_for", "Acme"),
            ("Acme", "located_in", "Oslo"),
            ("Ola", "knows", "Kari"),
            ("Per", "knows", "Liv"),
        ];
        let index =
            facts.into_iter().fold(Fixture::default(), |told, fact| told.fact(year(2020), fact)).build();
        let (question, mut reached) =
            (Question::new(&index, "In which city is the employer of Ola?", None), Vec::new());
        along_facts(&index, &question, &mut reached);
        reached.sort_by(|a, b| b.2.strength.total_cmp(&a.2.strength));
        let paths = reached.iter().map(|(passage, _, path)| (*passage, path.edges.len()));
        assert_eq!(Vec::from_iter(paths), [(0, 1), (1, 2), (2, 1)]);
    }
}
