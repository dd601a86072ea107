//! Answers. Where a question is a path, the graph answers it. Otherwise a search finds the memories, their
//! statements are scored by the question's words and by the cross-encoder, and a reader picks a few words from the
//! best. The facts say which statements still hold.

mod by_path;
mod candidates;
mod citations;
mod dates;
mod passage;
mod short;
mod standing;
mod statements;
mod voices;
mod wanted;

use std::collections::HashSet;

use memlace_engine::index::Side;
use memlace_engine::pages::Unanswered;
use memlace_engine::{Result, Store};
use memlace_text::name_key;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::by_path::{PathAnswer, by_path};
use self::candidates::Candidate;
pub use self::citations::Citation;
use self::citations::dispute_in;
use self::wanted::{Wanted, as_of};
use crate::filter::Filter;
use crate::property_path::PropertyPath;
use crate::rank::{Order, Question};
use crate::rerank::{CrossEncoder, scores_of};
use crate::search::search_along;
use crate::sparql::bound_by;
use crate::{Link, Reranker, Search};

/// How many search results are split into statements.
const MEMORIES_READ: usize = 40;
/// A statement that scores within this of the best is quoted too.
const CLOSE: f32 = 0.2;
/// What the speaker who is asked about says must lead what the other says by this much.
const MIXED_UP: f32 = 0.03;
/// A statement that scores within this of the best, and has as many of the question's words, is taken to be
/// the same thing said at another time.
const RIVAL: f32 = 0.1;

/// What a namespace says to a question.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Answer {
    /// The best sentence, or what a language model wrote; `None` if there is no record.
    pub answer: Option<String>,
    /// The answer alone, in a few words. It is `None` also where no few words answer.
    pub short_answer: Option<String>,
    /// The SPARQL query that gave it, if the graph did and `explain` was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The edges between entities that the query followed, likewise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Link>,
    /// The sentences that support it, the best first.
    pub citations: Vec<Citation>,
    /// If sources contradict each other on a fact that it rests on, what each side says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputed: Vec<Side>,
}

/// Answers from the best results of a search. A question with no answer is noted, for `dream`.
pub fn answer(
    store: &Store,
    namespace: &str,
    request: &Search,
    reranker: Option<&dyn Reranker>,
) -> Result<Answer> {
    let mut found = best_answer(store, namespace, request, reranker)?;
    if let Some(first) = found.citations.first().filter(|_| found.disputed.is_empty()) {
        found.disputed = store.with_index(namespace, |index| Ok(dispute_in(index, first)))?;
    }
    match found.citations.first().filter(|_| request.counts_as_access) {
        Some(first) if first.asserted => {}
        Some(first) => drop(store.get(namespace, &first.memory, true)),
        // Failing to record the question must not fail the answer.
        None if request.counts_as_access => drop(store.note_unanswered(namespace, &request.query)),
        None => {}
    }
    Ok(found)
}

/// The questions that had no answer when they were asked, and have none now.
pub fn still_unanswered(store: &Store, namespace: &str) -> Result<Vec<Unanswered>> {
    let mut open = Vec::new();
    for asked in store.unanswered(namespace)? {
        open.extend(
            best_answer(store, namespace, &Search::new(&asked.question), None)?
                .answer
                .is_none()
                .then_some(asked),
        );
    }
    Ok(open)
}

fn best_answer(
    store: &Store,
    namespace: &str,
    request: &Search,
    reranker: Option<&dyn Reranker>,
) -> Result<Answer> {
    let mut wide = Search {
        top_k: MEMORIES_READ.max(request.top_k),
        rerank: false,
        counts_as_access: false,
        ..request.clone()
    };
    if let Some((query, time)) = as_of(&request.query).filter(|_| request.as_of.is_none()) {
        (wide.query, wide.as_of) = (query, Some(time));
    }
    store.config().limits.check_query(&wide.query)?;
    let path = PropertyPath::of(store, namespace, &wide)?;
    let asked = (&wide, path.as_ref());
    let Some(found) = from_graph(store, namespace, asked)? else {
        return from_text(store, namespace, asked, request.top_k, reranker);
    };
    let PathAnswer { short, mut citations, hops, has_changed, disputed, links } = found;
    // What a value was before is worth seeing beside it.
    if hops == 1 && has_changed {
        let (.., mut candidates) = ranked(store, namespace, asked, reranker)?;
        candidates
            .retain(|it| it.is_support() && it.citation().outdated && !citations.contains(it.citation()));
        citations.extend(quoted(candidates).iter().map(Candidate::citation).cloned());
    }
    citations.truncate(request.top_k.max(hops));
    Ok(Answer {
        answer: citations.first().map(|first| first.text.clone()),
        short_answer: Some(short),
        query: path.filter(|_| request.explain).map(|path| path.query),
        path: if request.explain { links } else { Vec::new() },
        citations,
        disputed,
    })
}

/// A search, and the path that its question reads as.
type Asked<'a> = (&'a Search, Option<&'a PropertyPath>);

fn from_graph(store: &Store, namespace: &str, (request, path): Asked) -> Result<Option<PathAnswer>> {
    let Some(path) = path else { return Ok(None) };
    let bound = bound_by(store, namespace, ("--where", &request.pattern), request.as_of)?;
    store.with_index(namespace, |index| {
        Ok(by_path(
            index,
            &Question::of(index, request),
            path,
            &Filter::new(index, request, bound.as_deref())?,
        ))
    })
}

fn from_text(
    store: &Store,
    namespace: &str,
    asked @ (request, _): Asked,
    most: usize,
    reranker: Option<&dyn Reranker>,
) -> Result<Answer> {
    let (question, wanted, mut candidates) = ranked(store, namespace, asked, reranker)?;
    if !store.is_basic() && !wanted.is_open && !candidates.is_empty() {
        short::read(store, &request.query, &mut candidates)?;
        Candidate::credit_revisions(&mut candidates);
        candidates.sort_by(|a, b| b.final_score().total_cmp(&a.final_score()));
    }
    candidates.retain(Candidate::is_support);
    break_tie_by_time(&question, &mut candidates);
    let mut quoted = quoted(candidates);
    quoted.truncate(most);
    Ok(Answer {
        disputed: Vec::new(),
        path: Vec::new(),
        answer: quoted.first().map(Candidate::answer),
        short_answer: quoted.first().and_then(|first| first.short_answer.clone()),
        query: None,
        citations: quoted.iter().map(Candidate::citation).cloned().collect(),
    })
}

/// The statements that may answer, the best first.
fn ranked(
    store: &Store,
    namespace: &str,
    asked @ (request, _): Asked,
    reranker: Option<&dyn Reranker>,
) -> Result<(Question, Wanted, Vec<Candidate>)> {
    let hits = search_along(store, namespace, asked, None, None)?;
    let (question, wanted, mut candidates) = store.with_index(namespace, |index| {
        let question = Question::of(index, request);
        let wanted = Wanted::new(index, &request.query, &question);
        let mut candidates = Candidate::likeliest(index, &question, &wanted, &hits);
        candidates.extend(Candidate::asserted(index, &question, &wanted, request));
        Ok((question, wanted, candidates))
    })?;
    let cross_encoder = CrossEncoder(store);
    let scorer = reranker.or((!store.is_basic()).then_some(&cross_encoder));
    if let Some(scorer) = scorer.filter(|_| !candidates.is_empty() && !wanted.is_open) {
        let texts: Vec<_> = candidates.iter().map(Candidate::reranker_text).collect();
        let scores = scores_of(scorer, &wanted.text, &texts)?;
        candidates.iter_mut().zip(scores).for_each(|(candidate, score)| candidate.relevance = score);
        Candidate::credit_revisions(&mut candidates);
    }
    // If none of the question's names occurs in the namespace, there is no answer, however well its other
    // words match.
    candidates.retain(|candidate| {
        (question.known_names > 0.0 || candidate.is_asserted()) && !candidate.is_about_other
    });
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));
    let (others, mut own): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|it| it.stand_in.is_some());
    // Where another speaker's own words fit as well, the question has mixed the two up.
    if others.first().zip(own.first()).is_some_and(|(other, own)| other.score() + MIXED_UP > own.score()) {
        own.clear();
    }
    Ok((question, wanted, own))
}

/// Among the statements that are about as good as the best, puts first the earliest or the latest, if the
/// question asks for either in so many words.
fn break_tie_by_time(question: &Question, candidates: &mut [Candidate]) {
    let Some(best) = candidates.first() else { return };
    let is_rival =
        |other: &Candidate| other.score() >= best.score() - RIVAL && other.coverage >= best.coverage;
    let rivals = candidates.iter().enumerate().filter(|(_, other)| is_rival(other));
    let leader = match question.order {
        _ if question.span.is_some() => None,
        Some(Order::First) => rivals.min_by_key(|(_, other)| other.when()),
        Some(Order::Latest | Order::Last | Order::Present) => rivals.max_by_key(|(_, other)| other.when()),
        _ => None,
    };
    if let Some((place, _)) = leader {
        candidates[..=place].rotate_right(1);
    }
}

/// The first statement, then those that are nearly as good and say something else.
fn quoted(candidates: Vec<Candidate>) -> Vec<Candidate> {
    let least = candidates.first().map_or(0.0, |first| first.timeless_score() - CLOSE);
    let (mut said, mut quoted) = (HashSet::new(), Vec::<Candidate>::new());
    for candidate in candidates.into_iter().filter(|candidate| candidate.timeless_score() >= least) {
        if !quoted.iter().any(|other| other.overlaps(&candidate))
            && said.insert((candidate.speaker(), name_key(candidate.text())))
        {
            quoted.push(candidate);
        }
    }
    quoted
}
