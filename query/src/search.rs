//! A search, from its request to its results.

use std::collections::HashSet;

use memlace_engine::index::PassageId;
use memlace_engine::{Error, Memory, NamespaceIndex, Result, Store, Weights};

use crate::Search;
use crate::filter::Filter;
use crate::hit::{Explanation, Hit, explain, hit};
use crate::property_path::PropertyPath;
use crate::rank::{self, Question, Scored, SummarySources};
use crate::relevance::{calibrate, relevance};
use crate::reliability::credit;
use crate::rerank::{CrossEncoder, Reranker, rerank, reranker_text};
use crate::sparql::bound_by;

/// How many results a reranker reads, unless more are wanted.
const RERANKED: usize = 30;

/// The best memories for a query. `reranker` stands in for the cross-encoder.
pub fn search(
    store: &Store,
    namespace: &str,
    request: &Search,
    reranker: Option<&dyn Reranker>,
) -> Result<Vec<Hit>> {
    search_among(store, namespace, request, reranker, None)
}

/// Like [`search`], but only among the memories for which `is_wanted` is true.
pub fn search_among(
    store: &Store,
    namespace: &str,
    request: &Search,
    reranker: Option<&dyn Reranker>,
    is_wanted: Option<&dyn Fn(&Memory) -> bool>,
) -> Result<Vec<Hit>> {
    store.config().limits.check_query(&request.query)?;
    let path = PropertyPath::of(store, namespace, request)?;
    search_along(store, namespace, (request, path.as_ref()), reranker, is_wanted)
}

/// Like [`search_among`], for a caller that has checked the query and read it as a path already.
pub(crate) fn search_along(
    store: &Store,
    namespace: &str,
    (request, path): (&Search, Option<&PropertyPath>),
    reranker: Option<&dyn Reranker>,
    is_wanted: Option<&dyn Fn(&Memory) -> bool>,
) -> Result<Vec<Hit>> {
    let config = store.config();
    if !(0.0..=1.0).contains(&request.min_score) {
        return Err(Error::invalid(format!(
            "the minimum score is {}; give one from 0 to 1",
            request.min_score
        )));
    }
    let weights = request.weights.map_or_else(|| config.weights.parse(), Ok)?.normalised()?;
    let bound = bound_by(store, namespace, ("--where", &request.pattern), request.as_of)?;
    let boosted = bound_by(store, namespace, ("--boost", &request.boost), request.as_of)?;
    if request.rerank && reranker.is_none() && store.is_basic() {
        return Err(Error::invalid(
            "reranking needs a model, and basic intelligence uses none; leave one of them out",
        ));
    }
    let cross_encoder = CrossEncoder(store);
    let reranker = reranker.or(request.rerank.then_some(&cross_encoder));
    let wanted = request.top_k.max(reranker.map_or(0, |_| RERANKED));

    // Models run outside the index's lock, so that nothing waits for them. An empty namespace needs none.
    let is_empty = store.with_index(namespace, |index| Ok(index.memory_count() == 0))?;
    let summaries = if request.coarse { store.pages(namespace)? } else { Vec::new() };
    let embedder = store.embedder();
    let vector =
        if is_empty { Vec::new() } else { store.embed_query(&embedder, namespace, &request.query)? };
    let (mut hits, best) = store.with_index(namespace, |index| {
        let question = Question::of(index, request);
        let sources = SummarySources::new(index, &question, &summaries);
        let filter = Filter::new(index, request, bound.as_deref())?.among(is_wanted);
        let mut on_path = path.map(|path| path.passages(index, &filter)).unwrap_or_default();
        let is_solved = !on_path.is_empty();
        let boosted = boosted.iter().flatten().flat_map(|iri| index.memories_reached_by(iri));
        on_path.extend(
            boosted.flat_map(|slot| index.entry(slot).passages.clone()).map(|passage| (passage, 1.0)),
        );
        let gathered = rank::gather(store, index, &question, vector, &filter, (&sources, on_path), wanted)?;
        let mut factors = gathered.factors();
        for (passage, factors) in &mut factors {
            let slot = index.slot_of_passage(*passage);
            let summarised = if sources.is_empty() { 1.0 } else { sources.score_factor(slot) };
            *factors = factors.scaled(summarised * credit(index.entry(slot)));
        }
        // Other weights may put first what the fitted ones would not call relevant.
        let fitted = Weights::default().normalised()?;
        let greatest =
            factors.iter().map(|(_, factors)| merit(*factors, fitted)).fold(f32::MIN_POSITIVE, f32::max);
        let ranked = rank::demote_near_duplicates(index, best_of_each_text(index, factors, weights));
        let ranked: Vec<_> = ranked.take(wanted).collect();
        let share = ranked.first().map_or(0.0, |(_, factors, _)| merit(*factors, fitted) / greatest);
        let hits = ranked.into_iter().map(|(passage, factors, merit)| {
            let explanation = request.explain.then(|| explain(index, &question, passage, &gathered, weights));
            let explanation =
                explanation.map(|it| Explanation { query: path.map(|path| path.query.clone()), ..it });
            let text = reranker.map(|_| reranker_text(index, passage)).unwrap_or_default();
            (Hit { merit, factors, explanation, ..hit(index, passage, &question) }, text)
        });
        Ok((hits.collect::<Vec<_>>(), relevance(if is_solved { 1.0 } else { gathered.strength() }, share)))
    })?;
    drop(embedder);
    if let Some(reranker) = reranker.filter(|_| !hits.is_empty()) {
        rerank(reranker, &request.query, &mut hits)?;
    }
    let mut hits: Vec<_> = hits.into_iter().map(|(hit, _)| hit).take(request.top_k).collect();
    calibrate(&mut hits, best);
    hits.retain(|hit| hit.score >= request.min_score);
    if let Some(first) = hits.first().filter(|_| request.counts_as_access) {
        store.with_index(namespace, |index| {
            Ok(index.slot_of(&first.memory.id).map(|slot| store.note_access(index, slot)))
        })?;
    }
    Ok(hits)
}

/// The weighted mean of some factors.
fn merit(factors: Weights, weights: Weights) -> f32 {
    factors.to_array().iter().zip(weights.to_array()).map(|(factor, weight)| factor * weight).sum()
}

/// The passages in order of merit, without duplicates: of those with the same speaker, subject and text, only
/// the best is kept.
fn best_of_each_text(
    index: &NamespaceIndex,
    factors: Vec<(PassageId, Weights)>,
    weights: Weights,
) -> impl Iterator<Item = Scored> {
    let entry = |passage: PassageId| index.entry(index.slot_of_passage(passage));
    let mut scored: Vec<_> =
        factors.into_iter().map(|(passage, factors)| (passage, factors, merit(factors, weights))).collect();
    scored.sort_by(|a, b| b.2.total_cmp(&a.2).then_with(|| entry(b.0).order().cmp(&entry(a.0).order())));
    let mut texts = HashSet::new();
    scored.into_iter().filter(move |(passage, ..)| {
        let entry = entry(*passage);
        texts.insert((entry.speaker, entry.subject(), entry.memory.content.trim()))
    })
}
