//! The ranker. It gathers candidates from vectors, BM25 and the graph, measures a few dozen signals
//! of each, and adds those up into the six factors. `docs/reference/search.md` describes the method.

mod activation;
mod bm25;
mod cues;
mod near_duplicates;
mod neighbours;
mod question;
mod recency;
mod related;
mod replaced;
mod signals;
mod summaries;
mod text;
mod thesaurus;
mod time_frame;

use std::collections::{BTreeMap, HashMap};

use memlace_engine::index::{Node, PassageId};
use memlace_engine::{Memory, NamespaceIndex, Result, Store, Weights};

pub(crate) use self::activation::GraphPath;
pub(crate) use self::near_duplicates::{Scored, demote_near_duplicates};
pub(crate) use self::question::Question;
pub(crate) use self::signals::EVIDENCE_NAMES;
pub use self::signals::{EVIDENCE, Fitted, SIGNALS, Signal, Signals};
pub(crate) use self::summaries::SummarySources;
use self::text::TextScores;
pub use self::thesaurus::RELATED_TERMS;
pub(crate) use self::time_frame::Order;
use crate::Search;
use crate::filter::{Filter, SlotSet};

/// Candidates taken from each source, unless more results than that are wanted.
const DEPTH: usize = 100;
/// How many of the best hits have their neighbouring turns added as candidates.
const EXPANDED_HITS: usize = 25;
/// The bonus for being about the question's subject, when choosing the hits that activation starts from.
const SUBJECT_BONUS: f32 = 0.3;
/// The cosine at which a text that shares no word with the question is as likely to answer it as not.
const PARAPHRASE: f32 = 0.35;
/// The width of the logistic curve around [`PARAPHRASE`].
const PARAPHRASE_SPREAD: f32 = 0.06;
/// The probability that a task needs the one passage that names something which the task names too.
const RARE_TOPIC: f32 = 0.9;
/// Once a query has found a path, what activation only guessed counts for this much.
const BESIDE_PATH: f32 = 0.3;
/// A passage that says "I" and its like this often is wholly about its speaker.
const WHOLLY_PERSONAL: f32 = 3.0;
/// Uses at which the frequency factor reaches a half.
const HALF_FREQUENT: f32 = 5.0;

/// A passage that may answer the question.
#[derive(Debug, Default)]
pub(crate) struct Candidate {
    pub signals: Signals,
    /// How the graph led to it.
    pub path: Option<GraphPath>,
}

pub(crate) type Candidates = BTreeMap<PassageId, Candidate>;

/// The candidates, and the evidence of whether any of them answers the question.
pub(crate) struct Gathered {
    pub candidates: Candidates,
    pub evidence: [f32; EVIDENCE],
    /// The probability that something is relevant in a way that the fitted sets have too few cases of.
    unfitted: f32,
    /// The path factor of the passages that a SPARQL query reached.
    on_path: HashMap<PassageId, f32>,
}

/// Collects the candidates for a question, and measures their signals.
pub(crate) fn gather(
    store: &Store,
    index: &NamespaceIndex,
    question: &Question,
    vector: Vec<f32>,
    filter: &Filter,
    (sources, on_path): (&SummarySources, HashMap<PassageId, f32>),
    wanted: usize,
) -> Result<Gathered> {
    let depth = DEPTH.max(2 * wanted.min(index.passages().len()));
    let text = TextScores::new(store.similarity(index, vector), index, question, filter, depth)?;
    let titled = question
        .titled
        .keys()
        .copied()
        .filter(|&passage| filter.allows(index.slot_of_passage(passage)))
        .take(depth);
    let mut candidates: Candidates =
        text.best().into_iter().chain(titled).map(|passage| (passage, Candidate::default())).collect();
    let mut hits = Vec::new();
    for &passage in candidates.keys() {
        let about = entity_signals(index, question, passage)[1];
        hits.push((passage, text.direct(passage) + SUBJECT_BONUS * (about + question.title_weight(passage))));
    }
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));

    let adjacent = hits
        .iter()
        .take(EXPANDED_HITS)
        .flat_map(|&(passage, _)| neighbours::around(index, filter, passage).into_iter().flatten().flatten());
    let named = question
        .entities
        .iter()
        .map(|named| &index.graph().entity(named.node).passages)
        .filter(|passages| passages.len() <= depth);
    let mut more: Vec<_> = adjacent.chain(named.flatten().copied()).collect();
    if let Some(span) = &question.span {
        let timely = span.said_around(index);
        more.extend(text.best_among(depth / 3, &|slot| timely.contains(slot) && filter.allows(slot))?);
    }
    if !sources.is_empty() {
        more.extend(text.best_among(depth / 3, &|slot| sources.contains(slot) && filter.allows(slot))?);
    }
    if on_path.len() <= depth {
        more.extend(on_path.keys());
    } else {
        let slots: SlotSet = on_path.keys().map(|&passage| index.slot_of_passage(passage)).collect();
        more.extend(text.best_among(depth, &|slot| slots.contains(slot) && filter.allows(slot))?);
    }
    candidates.extend(more.into_iter().map(|passage| (passage, Candidate::default())));
    let mut reached = activation::from_hits(index, question, filter, &text, &hits, &mut candidates);
    activation::along_facts(index, question, &mut reached);
    reached.retain(|(passage, ..)| filter.allows(index.slot_of_passage(*passage)));
    activation::admit(reached, depth, &text, &mut candidates);
    replaced::add_replacements(index, question, &mut candidates);
    candidates.retain(|&passage, _| {
        let slot = index.slot_of_passage(passage);
        filter.allows(slot) && question.sees(index.entry(slot), passage)
    });

    let sessions = neighbours::Sessions::new(index, &text, &hits);
    for (&passage, Candidate { signals, .. }) in &mut candidates {
        text.measure(passage, signals);
        neighbours::measure(index, filter, &text, &sessions, passage, signals);
        [signals[Signal::Overlap], signals[Signal::About], signals[Signal::Speaker]] =
            entity_signals(index, question, passage);
        let first_persons = f32::from(index.passages()[passage as usize].first_persons);
        signals[Signal::SelfReport] = signals[Signal::Speaker] * (first_persons / WHOLLY_PERSONAL).min(1.0);
        signals[Signal::Title] = question.title_weight(passage);
        let uses = index.accesses(index.slot_of_passage(passage)) as f32;
        signals[Signal::Uses] = uses / (uses + HALF_FREQUENT);
    }
    let most_related = candidates.values().map(|it| it.signals[Signal::Related]).fold(f32::EPSILON, f32::max);
    candidates.values_mut().for_each(|it| it.signals[Signal::Related] /= most_related);
    recency::measure(index, question, &mut candidates);
    replaced::measure(index, question, &mut candidates);
    let evidence @ [cosine, .., known_names] = text.evidence();
    // A shared name raises the cosine whatever is asked, so this is only for questions with none.
    let is_nameless = !text.lacks_vectors() && question.entities.is_empty() && known_names == 1.0;
    let paraphrased = 1.0 / (1.0 + ((PARAPHRASE - cosine) / PARAPHRASE_SPREAD).exp());
    let unfitted = match question.is_task {
        // Most of a task's words are about what is yet to be done, so that no memory has them says nothing.
        true => paraphrased.max(shared_topic(index, question, &candidates)),
        false => paraphrased * f32::from(is_nameless),
    };
    Ok(Gathered { candidates, evidence, unfitted, on_path })
}

/// The probability that a task needs what is known of an entity that it names. It is less for one that is everywhere.
fn shared_topic(index: &NamespaceIndex, question: &Question, candidates: &Candidates) -> f32 {
    let is_found =
        |node: &Node| candidates.keys().any(|&it| index.passages()[it as usize].entities.contains(node));
    let topics = question.entities.iter().filter(|named| named.is_topic && is_found(&named.node));
    topics.map(|named| RARE_TOPIC * named.weight.sqrt()).fold(0.0, f32::max)
}

/// The share of the question's entities that a passage names, whether it is about one of them, and
/// whether one of them said it.
fn entity_signals(index: &NamespaceIndex, question: &Question, passage: PassageId) -> [f32; 3] {
    if question.entities.is_empty() {
        return [0.0; 3];
    }
    let speaker = index.entry(index.slot_of_passage(passage)).speaker;
    let passage = &index.passages()[passage as usize];
    let named = |node: Option<Node>| question.entities.iter().find(|named| Some(named.node) == node);
    let shared: f32 = question
        .entities
        .iter()
        .filter(|named| speaker == Some(named.node) || passage.entities.contains(&named.node))
        .map(|named| named.weight)
        .sum();
    let total: f32 = question.entities.iter().map(|named| named.weight).sum();
    let subject = named(passage.entities.first().copied().filter(|&first| Some(first) != speaker));
    [
        shared / total.max(0.25),
        subject.map_or(0.0, |named| named.weight.sqrt()),
        named(speaker).map_or(0.0, |named| named.prominence),
    ]
}

impl Gathered {
    /// The probability that the namespace holds an answer.
    pub fn strength(&self) -> f32 {
        Fitted::shipped().strength(&self.evidence).max(self.unfitted)
    }

    /// Each candidate's factors. They are scaled together, so that the greatest is 1.
    pub fn factors(&self) -> Vec<(PassageId, Weights)> {
        let fitted = Fitted::shipped();
        let raw: Vec<_> = self
            .candidates
            .iter()
            .map(|(&passage, candidate)| (passage, fitted.factors(&candidate.signals)))
            .collect();
        let greatest = raw
            .iter()
            .flat_map(|(_, factors)| &factors[..5])
            .fold(f32::EPSILON, |greatest, value| greatest.max(*value));
        let scale = 1.0 / greatest;
        raw.into_iter()
            .map(|(passage, factors)| {
                let mut factors = Weights::from_array(factors.map(|value| (value * scale).min(1.0)));
                if !self.on_path.is_empty() {
                    factors.path = self.on_path.get(&passage).copied().unwrap_or(BESIDE_PATH * factors.path);
                }
                (passage, factors)
            })
            .collect()
    }
}

/// What the ranker measured for one question, for fitting its weights.
#[derive(Debug)]
pub struct Measurements {
    /// Each candidate's label and signals.
    pub candidates: Vec<(String, Signals)>,
    /// The inputs of the model that estimates whether any candidate answers the question.
    pub evidence: [f32; EVIDENCE],
}

/// Measures the candidates of a search. `label` names a candidate's memory.
pub fn measurements(
    store: &Store,
    namespace: &str,
    search: &Search,
    label: fn(&Memory) -> String,
) -> Result<Measurements> {
    let vector = store.embed_query(&store.embedder(), namespace, &search.query)?;
    store.with_index(namespace, |index| {
        let question = Question::of(index, search);
        let gathered = gather(
            store,
            index,
            &question,
            vector,
            &Filter::new(index, search, None)?,
            (&SummarySources::default(), HashMap::new()),
            search.top_k,
        )?;
        let id = |passage: PassageId| label(&index.entry(index.slot_of_passage(passage)).memory);
        let candidates =
            gathered.candidates.into_iter().map(|(passage, candidate)| (id(passage), candidate.signals));
        Ok(Measurements { candidates: candidates.collect(), evidence: gathered.evidence })
    })
}
