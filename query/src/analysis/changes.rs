//! What began, ended and appeared between two times.

use std::cmp::Reverse;
use std::collections::HashSet;

use memlace_engine::time::{self, TICK, Time};
use memlace_engine::{NamespaceIndex, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::timeline::{Turn, by_names, span, turns};
use crate::{Entity, Fact};

const DEFAULT_LIMIT: usize = 50;

/// Which span of time to look at.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ChangesRequest {
    /// Its start; the beginning by default.
    #[serde(deserialize_with = "time::optional")]
    pub from: Option<Time>,
    /// Its end; now by default.
    #[serde(deserialize_with = "time::optional_until")]
    pub to: Option<Time>,
    /// The most to list of each kind; 50 by default.
    pub limit: Option<usize>,
}

/// Facts come in order of time, and the limit keeps the latest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    /// The facts that began to hold.
    pub began: Vec<Fact>,
    /// Those that stopped.
    pub ended: Vec<Fact>,
    /// Those that were said to be false.
    pub denied: Vec<Fact>,
    /// The entities that were first spoken of, the most mentioned first.
    pub new_entities: Vec<Entity>,
    /// How many facts began, before the limit.
    pub total_began: usize,
    /// How many ended.
    pub total_ended: usize,
    /// How many were denied.
    pub total_denied: usize,
    /// How many entities are new.
    pub total_new_entities: usize,
}

/// A fact that began and ended within the span is in both lists.
pub fn changes(index: &NamespaceIndex, request: &ChangesRequest) -> Result<Changes> {
    let (graph, limit) = (index.graph(), request.limit.unwrap_or(DEFAULT_LIMIT));
    let span = span(request.from, request.to.or(Some(index.clock())))?;
    let mut turns: Vec<_> = turns(index, graph.facts(), &span).collect();
    turns.sort_by_cached_key(|&(at, _, _, (edge, _))| (at, by_names(index, edge)));
    let [(began, total_began), (ended, total_ended), (denied, total_denied)] =
        [Turn::Began, Turn::Ended, Turn::Denied].map(|wanted| {
            let facts: Vec<_> =
                turns.iter().filter(|(_, turn, ..)| *turn == wanted).map(|(.., fact)| *fact).collect();
            let latest = facts[facts.len().saturating_sub(limit)..].iter();
            (
                latest.map(|&(edge, period)| Fact::new(index, edge, period, *span.end(), None)).collect(),
                facts.len(),
            )
        });

    let said = |span| index.said_within(span).map(|(_, slot)| slot).collect::<HashSet<_>>();
    let before = request.from.map(|from| said(Time::MIN_UTC..=from - TICK)).unwrap_or_default();
    let within = said(span.clone());
    let named = graph.entities().filter(|(node, _)| !graph.is_generic(*node));
    let mut new: Vec<_> = named
        .filter(|(_, it)| {
            it.memories.iter().any(|slot| within.contains(slot))
                && !it.memories.iter().any(|slot| before.contains(slot))
        })
        .collect();
    new.sort_by_key(|(_, entity)| (Reverse(entity.memories.len()), &entity.name, entity.id));
    let new_entities = new.iter().take(limit).map(|(node, _)| Entity::new(index, *node)).collect();
    Ok(Changes {
        began,
        ended,
        denied,
        new_entities,
        total_began,
        total_ended,
        total_denied,
        total_new_entities: new.len(),
    })
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn a_move_ends_one_home_and_brings_in_another() -> Result<()> {
        let homes = [(2018, "Oslo"), (2020, "Rome"), (2024, "Riga")];
        let index = homes
            .iter()
            .fold(Fixture::default(), |told, &(said, home)| told.fact(year(said), ("Ola", "lives_in", home)))
            .build();
        let found =
            changes(&index, &ChangesRequest { from: Some(year(2019)), to: Some(year(2021)), limit: None })?;
        let objects = |facts: &[Fact]| facts.iter().map(|fact| fact.object.clone()).collect::<String>();
        assert_eq!((objects(&found.began), objects(&found.ended)), ("Rome".into(), "Oslo".into()));
        assert_eq!((found.new_entities[0].name.as_str(), found.total_new_entities), ("Rome", 1));
        assert!(
            changes(&index, &ChangesRequest { from: Some(year(2021)), to: Some(year(2019)), limit: None })
                .is_err()
        );
        Ok(())
    }
}
