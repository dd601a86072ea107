//! A block of text for a prompt: current facts, then the passages behind them, within a budget.

mod block;
mod briefing;
mod facts;
mod quotation;

use memlace_engine::{Error, NamespaceIndex, Result, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::block::Context;
use self::block::{Block, MOST_PASSAGES};
use self::briefing::briefing;
use self::facts::facts_for;
use crate::filter::Filter;
use crate::rank::Question;
use crate::sparql::bound_by;
use crate::{Hit, Reranker, Search, search};

/// How many of the best hits have their facts listed.
const LEADING_HITS: usize = 5;
/// A passage with less than this share of the best one's merit is padding.
const WEAKEST_PASSAGE: f32 = 0.4;

/// What to build a context for.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct ContextRequest {
    /// The question and its filters. Without one, the block is a briefing.
    pub search: Option<Search>,
    /// The budget; 1000 by default.
    pub max_tokens: usize,
    /// The project that the block is for. It takes the place of the question's.
    pub project: Option<String>,
}

impl Default for ContextRequest {
    fn default() -> Self {
        Self { search: None, max_tokens: 1000, project: None }
    }
}

impl<T: AsRef<str>> From<T> for ContextRequest {
    fn from(query: T) -> Self {
        Self { search: Some(query.into()), ..Self::default() }
    }
}

/// The block for a question, or without one a briefing.
pub fn context(
    store: &Store,
    namespace: &str,
    request: &ContextRequest,
    reranker: Option<&dyn Reranker>,
) -> Result<Context> {
    if request.max_tokens == 0 {
        return Err(Error::invalid("the budget is 0 tokens; give a larger one"));
    }
    let asked = request.search.as_ref().map(|asked| Search {
        top_k: MOST_PASSAGES,
        is_for_prompt: true,
        project: request.project.clone().or_else(|| asked.project.clone()),
        ..asked.clone()
    });
    let hits = asked
        .as_ref()
        .map(|asked| search(store, namespace, asked, reranker.filter(|_| asked.rerank)))
        .transpose()?
        .unwrap_or_default();
    let bound = asked
        .as_ref()
        .map_or(Ok(None), |it| bound_by(store, namespace, ("--where", &it.pattern), it.as_of))?;
    store.with_index(namespace, |index| {
        Ok(match &asked {
            Some(asked) => answer(
                index,
                (asked, &Filter::new(index, asked, bound.as_deref())?),
                &hits,
                request.max_tokens,
            ),
            None => briefing(index, request.project.as_deref(), request.max_tokens),
        })
    })
}

fn answer(
    index: &NamespaceIndex,
    (asked, filter): (&Search, &Filter),
    hits: &[Hit],
    budget: usize,
) -> Context {
    let question = Question::of(index, asked);
    let mut block = Block::new(budget, question.viewpoint());
    let entry = |passage| index.entry(index.slot_of_passage(passage));
    let mut hits: Vec<_> = hits.iter().filter_map(|hit| Some((hit.passage_in(index)?, hit.merit))).collect();
    hits.retain(|&(passage, _)| !entry(passage).is_idle);
    let best = hits.first().map_or(0.0, |(_, merit)| *merit);
    hits.retain(|(_, merit)| *merit >= WEAKEST_PASSAGE * best);
    let stated: Vec<_> =
        hits.iter().take(LEADING_HITS).flat_map(|&(passage, _)| entry(passage).edges()).copied().collect();
    block.facts(
        index,
        "Facts",
        facts_for(index, &question, (asked, filter), (!hits.is_empty()).then_some(&stated)),
    );
    block.open("Memories");
    for (passage, _) in hits {
        block.quote(index, passage, |_| true);
    }
    block.context
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn a_question_gets_the_facts_that_hold_and_a_mark_on_what_is_outdated() {
        let moved = Fixture::default()
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .fact(year(2021), ("Ola", "lives_in", "Rome"));
        let (index, search) = (moved.build(), Search::new("Where does Ola live?"));
        let hits = [1, 0].map(|passage| crate::hit::hit(&index, passage, &Question::of(&index, &search)));
        assert_eq!(
            answer(&index, (&search, &Filter::new(&index, &search, None).expect("it has none")), &hits, 1000)
                .text,
            "## Facts\n- Ola lives in Rome (since 2021-01-01)\n\n## Memories\n\
             - [2021-01-01, m1] Ola lives in Rome.\n- [2020-01-01, m0, outdated] Ola lives in Oslo.\n"
        );
    }
}
