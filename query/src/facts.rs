//! Facts with their periods and sources.

use chrono::NaiveDate;
use memlace_engine::index::{EdgeId, Node, Origin, Period, Side, Slot};
use memlace_engine::time::{self, Time};
use memlace_engine::triples::snake_case;
use memlace_engine::{Claim, NamespaceIndex, Result};
use memlace_text::{Status, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reliability::is_assistants;

/// Which facts to list. By default, all that hold now.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct FactsRequest {
    /// Only those with this entity at either end.
    pub entity: Option<String>,
    /// Only those with this predicate.
    pub predicate: Option<String>,
    /// Those that were true then.
    #[serde(deserialize_with = "time::optional_until")]
    pub as_of: Option<Time>,
    /// Also those that have ended, are denied, or are yet to begin.
    pub all: bool,
}

impl FactsRequest {
    /// What holds now of one entity.
    pub fn about(entity: impl Into<String>) -> Self {
        Self { entity: Some(entity.into()), ..Self::default() }
    }
}

/// One period of one fact.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fact {
    /// The name that it is about.
    pub subject: String,
    /// A predicate of the vocabulary, an attribute's noun, or a sentence's own verb.
    pub predicate: String,
    /// A name, an ISO 8601 date, or a value or clause as written.
    pub object: String,
    /// What the object stands for, if it is a value or a clause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The last day for a commitment, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<NaiveDate>,
    /// As seen from now, or from the time asked about.
    pub status: Status,
    /// When it began, if it has a known start.
    pub valid_from: Option<Time>,
    /// When it ended.
    pub valid_to: Option<Time>,
    /// The day of `valid_from`, in the time zone of whoever said so.
    pub from_day: Option<NaiveDate>,
    /// The day of `valid_to`, likewise.
    pub to_day: Option<NaiveDate>,
    /// From 0 to 1.
    pub confidence: f32,
    /// The ids of the memories that state it or its end.
    pub memories: Vec<String>,
    /// The subject's id.
    pub subject_id: String,
    /// The object's id; a date, a value or a clause has none.
    pub object_id: Option<String>,
    /// When the store first learned of it.
    pub learned_at: Time,
    /// A user asserted it.
    pub asserted: bool,
    /// Only an assistant has said so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_assistant: bool,
    /// If sources contradict each other, what each side says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputed: Vec<Side>,
    /// The sources that its assertions name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asserted_by: Vec<String>,
    /// In the reply to a retraction: when and why the fact holds all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub still_holds: Option<String>,
}

impl Fact {
    /// A period as seen from a time. One that runs both ways starts at `focus`.
    #[doc(hidden)]
    pub fn new(
        index: &NamespaceIndex,
        edge: EdgeId,
        period: &Period,
        seen_from: Time,
        focus: Option<Node>,
    ) -> Self {
        let graph = index.graph();
        let (mut subject, mut object) = graph.ends(edge);
        if graph.edge(edge).is_symmetric() && focus == Some(object) {
            (subject, object) = (object, subject);
        }
        let (subject, object) = (graph.entity(subject), graph.entity(object));
        Self {
            subject: subject.name.clone(),
            predicate: graph.edge(edge).predicate.clone(),
            object: object.name.clone(),
            value: object.value().cloned(),
            due: period.due,
            status: period.status_at(seen_from),
            valid_from: period.from,
            valid_to: period.to,
            from_day: period.from_day,
            to_day: period.to_day,
            confidence: period.confidence,
            memories: memory_ids(index, period.sources().filter_map(Origin::slot)),
            subject_id: subject.id.to_string(),
            object_id: (!object.is_literal()).then(|| object.id.to_string()),
            learned_at: period.learned,
            asserted: period.is_asserted(),
            by_assistant: is_assistants(index, period),
            disputed: index.sides(edge, period),
            asserted_by: index.asserted_sources(period),
            still_holds: None,
        }
    }
}

/// The memories' ids, in the order they were said.
pub(crate) fn memory_ids(index: &NamespaceIndex, slots: impl IntoIterator<Item = Slot>) -> Vec<String> {
    let mut entries: Vec<_> = slots.into_iter().map(|slot| index.entry(slot)).collect();
    entries.sort_by_key(|entry| entry.order());
    entries.dedup_by_key(|entry| entry.order());
    entries.into_iter().map(|entry| entry.memory.id.clone()).collect()
}

/// The facts that `request` asks for, by subject, predicate and time.
pub fn facts(index: &NamespaceIndex, request: &FactsRequest) -> Result<Vec<Fact>> {
    let (graph, at) = (index.graph(), request.as_of.unwrap_or(index.clock()));
    let focus = request.entity.as_ref().map(|name| index.find_entity(name)).transpose()?;
    let mut edges: Vec<_> = match focus {
        Some(node) => graph.facts_of(node).map(|(edge, _)| edge).collect(),
        None => graph.facts().collect(),
    };
    if let Some(wanted) = request.predicate.as_deref().map(snake_case) {
        edges.retain(|&edge| index.implies(&graph.edge(edge).predicate, &wanted));
    }
    let periods =
        edges.into_iter().flat_map(|edge| graph.edge(edge).periods.iter().map(move |period| (edge, period)));
    let wanted = periods.filter(|(_, period)| request.all || period.holds_at(at));
    let mut facts: Vec<_> = wanted.map(|(edge, period)| Fact::new(index, edge, period, at, focus)).collect();
    facts.sort_by_cached_key(|fact| {
        (
            fact.subject.clone(),
            fact.predicate.clone(),
            fact.valid_from,
            fact.object.clone(),
            fact.valid_to.is_none(),
        )
    });
    Ok(facts)
}

/// Every period of the fact that a user's statement is about.
pub fn periods_of(index: &NamespaceIndex, claim: &Claim) -> Vec<Fact> {
    let periods = index
        .edge_of(claim)
        .into_iter()
        .flat_map(|edge| index.graph().edge(edge).periods.iter().map(move |period| (edge, period)));
    periods.map(|(edge, period)| Fact::new(index, edge, period, index.clock(), None)).collect()
}

/// Like [`periods_of`] for a retraction. Each period that holds in spite of it gets the reason in
/// `still_holds`.
pub fn periods_after(index: &NamespaceIndex, retraction: &Claim) -> Vec<Fact> {
    let mut facts = periods_of(index, retraction);
    for fact in facts.iter_mut().filter(|fact| fact.status != Status::Denied) {
        let (from, to) = (fact.valid_from, fact.valid_to);
        if to.is_none_or(|to| to > retraction.at && from != Some(to)) {
            fact.still_holds = Some(stated_again(index, fact));
        } else if to.is_some_and(|to| to > index.clock()) && from.is_none_or(|from| from <= index.clock()) {
            let day = retraction.timezone.day(retraction.at);
            fact.still_holds =
                Some(format!("It still holds now, because the retraction is dated ahead, to {day}."));
        }
    }
    facts
}

fn stated_again(index: &NamespaceIndex, fact: &Fact) -> String {
    let since = fact.from_day.map(|day| format!(" from {day}")).unwrap_or_default();
    let until = fact.to_day.map(|day| format!(" until {day}")).unwrap_or_default();
    let source = match fact.memories.first().and_then(|id| index.slot_of(id)).map(|slot| index.entry(slot)) {
        Some(entry) if !fact.asserted => {
            format!(
                "the memory {}, said on {},",
                entry.memory.id,
                entry.memory.timezone.day(entry.last_said())
            )
        }
        _ => "an assertion".to_owned(),
    };
    format!(
        "It still holds{since}{until}, because {source} states it for a time after the retraction. \
         Retract it with a later date, or as never true."
    )
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    fn moved() -> NamespaceIndex {
        Fixture::default()
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .fact(year(2022), ("Ola", "lives_in", "Rome"))
            .build()
    }

    #[test]
    fn facts_are_listed_as_they_stood_at_the_time_asked_about() -> Result<()> {
        let listed = |as_of, all| -> Result<Vec<String>> {
            let found = facts(&moved(), &FactsRequest { as_of, all, ..FactsRequest::default() })?;
            Ok(found.iter().map(|fact| format!("{} {}", fact.object, fact.status.as_str())).collect())
        };
        assert_eq!(listed(None, false)?, ["Rome holds"]);
        assert_eq!(listed(Some(year(2021)), false)?, ["Oslo holds"]);
        assert_eq!(listed(None, true)?, ["Oslo ended", "Rome holds"]);
        Ok(())
    }
}
