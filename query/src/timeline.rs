//! What was said, and how facts changed, in order.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use chrono::NaiveDate;
use memlace_engine::index::{Dated, EdgeId, Entry, Node, Origin, Period, Slot};
use memlace_engine::time::{self, Time};
use memlace_engine::{Error, NamespaceIndex, Result};
use memlace_text::sentences;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::facts::Fact;
use crate::spans::joined;

/// How many events of a whole namespace are told, unless more are asked for.
const DEFAULT_EVENTS: usize = 200;

/// Which events to tell.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TimelineRequest {
    /// Only those of this entity, by name or id.
    pub entity: Option<String>,
    /// Leave out what happened before.
    #[serde(deserialize_with = "time::optional")]
    pub since: Option<Time>,
    /// Leave out what happened after.
    #[serde(deserialize_with = "time::optional_until")]
    pub until: Option<Time>,
    /// Only the latest this many. By default it is all of an entity's, and 200 of a namespace's.
    pub limit: Option<usize>,
}

/// Events in order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    /// The earliest first.
    pub events: Vec<Event>,
    /// How many there are, before the limit.
    pub total: usize,
}

/// One step in a story.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A fact began to hold. One with no start is placed when it was first said.
    #[non_exhaustive]
    Began {
        /// When.
        at: Time,
        /// The day of that, for whoever said so.
        day: NaiveDate,
        /// The fact.
        fact: Fact,
    },
    /// A fact stopped holding.
    #[non_exhaustive]
    Ended {
        /// When.
        at: Time,
        /// The day of that, for whoever said so.
        day: NaiveDate,
        /// The fact.
        fact: Fact,
    },
    /// A fact was said to be false.
    #[non_exhaustive]
    Denied {
        /// When.
        at: Time,
        /// The day of that, for whoever said so.
        day: NaiveDate,
        /// The fact.
        fact: Fact,
    },
    /// A memory was said.
    #[non_exhaustive]
    Said {
        /// When.
        at: Time,
        /// The day of that, for whoever said so.
        day: NaiveDate,
        /// The memory's id.
        id: String,
        /// Its text.
        content: String,
    },
}

impl Event {
    /// When it happened.
    pub fn at(&self) -> Time {
        match self {
            Self::Began { at, .. }
            | Self::Ended { at, .. }
            | Self::Denied { at, .. }
            | Self::Said { at, .. } => *at,
        }
    }

    /// The day on which it happened.
    pub fn day(&self) -> NaiveDate {
        match self {
            Self::Began { day, .. }
            | Self::Ended { day, .. }
            | Self::Denied { day, .. }
            | Self::Said { day, .. } => *day,
        }
    }
}

/// What a memory said at one of its times: all of it, unless it is a note that has grown.
fn said_at(Entry { memory, .. }: &Entry, time: Time) -> String {
    match memory.has_sentence_times() {
        true => {
            joined(&memory.content, sentences(&memory.content).iter().filter(|it| memory.time_of(it) == time))
        }
        false => memory.content.clone(),
    }
}

/// What happens to a fact. At one moment, they are told in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Turn {
    Ended,
    Denied,
    Began,
}

/// An event before it is described, which only those within the limit are.
#[derive(Clone, Copy)]
enum Moment<'a> {
    Said(Slot),
    Turned(Turn, NaiveDate, Dated<'a>),
}

/// The turns of these facts within a span of time.
pub(crate) fn turns<'a>(
    index: &'a NamespaceIndex,
    edges: impl Iterator<Item = EdgeId>,
    span: &RangeInclusive<Time>,
) -> impl Iterator<Item = (Time, Turn, NaiveDate, Dated<'a>)> {
    let periods =
        edges.flat_map(|edge| index.graph().edge(edge).periods.iter().map(move |period| (edge, period)));
    let turns = periods.flat_map(move |fact @ (_, period)| {
        let (at, day) = start(index, period);
        let first = match period.is_denial {
            true => Some(Turn::Denied),
            false => period.to.is_none_or(|to| at < to).then_some(Turn::Began),
        };
        let end = period.to.zip(period.to_day).filter(|_| !period.is_denial);
        first
            .map(|turn| (at, turn, day, fact))
            .into_iter()
            .chain(end.map(|(at, day)| (at, Turn::Ended, day, fact)))
    });
    turns.filter(|(at, ..)| span.contains(at))
}

/// A period with no start is placed when it was first said.
fn start(index: &NamespaceIndex, period: &Period) -> (Time, NaiveDate) {
    let first_said = || {
        let first = period
            .sources()
            .filter_map(Origin::slot)
            .map(|slot| index.entry(slot))
            .min_by_key(|entry| entry.order())?;
        Some((first.first_said(), first.memory.timezone.day(first.first_said())))
    };
    period
        .from
        .zip(period.from_day)
        .or_else(first_said)
        .unwrap_or_else(|| (period.learned, time::day(period.learned)))
}

/// Orders facts the same way in every build of an index.
pub(crate) fn by_names(index: &NamespaceIndex, edge: EdgeId) -> [&str; 3] {
    let (graph, (subject, object)) = (index.graph(), index.graph().ends(edge));
    [&graph.entity(subject).name, &graph.edge(edge).predicate, &graph.entity(object).name].map(String::as_str)
}

pub(crate) fn span(first: Option<Time>, last: Option<Time>) -> Result<RangeInclusive<Time>> {
    let span = first.unwrap_or(Time::MIN_UTC)..=last.unwrap_or(Time::MAX_UTC);
    if span.is_empty() {
        Err(Error::invalid("the span of time ends before it starts; swap the two dates"))
    } else {
        Ok(span)
    }
}

/// What was said of an entity or in a whole namespace, and how the facts changed.
pub fn timeline(index: &NamespaceIndex, request: &TimelineRequest) -> Result<Timeline> {
    let (graph, span) = (index.graph(), span(request.since, request.until)?);
    let focus = request.entity.as_ref().map(|name| index.find_entity(name)).transpose()?;
    let (said, edges): (BTreeSet<_>, Vec<_>) = match focus {
        Some(node) => {
            let said = graph
                .entity(node)
                .memories
                .iter()
                .flat_map(|&slot| index.entry(slot).memory.times().map(move |at| (at, slot)));
            (
                said.filter(|(at, _)| span.contains(at)).collect(),
                graph.facts_of(node).map(|(edge, _)| edge).collect(),
            )
        }
        None => (index.said_within(span.clone()).collect(), graph.facts().collect()),
    };
    let turned = turns(index, edges.into_iter(), &span)
        .map(|(at, turn, day, fact)| (at, Moment::Turned(turn, day, fact)));
    let mut moments: Vec<_> =
        said.into_iter().map(|(at, slot)| (at, Moment::Said(slot))).chain(turned).collect();
    let (total, limit) =
        (moments.len(), request.limit.unwrap_or(focus.map_or(DEFAULT_EVENTS, |_| usize::MAX)));
    // Ties are settled by reading memories and names, so only for those that may be told.
    moments.sort_by_key(|(at, _)| *at);
    let earliest = moments.get(total.saturating_sub(limit)).map_or(Time::MAX_UTC, |(at, _)| *at);
    moments.retain(|(at, _)| *at >= earliest);
    moments.sort_by_cached_key(|&(at, moment)| match moment {
        Moment::Said(slot) => (at, None, Some(index.entry(slot).order())),
        Moment::Turned(turn, _, (edge, _)) => (at, Some((turn, by_names(index, edge))), None),
    });
    let told = &moments[moments.len().saturating_sub(limit)..];
    Ok(Timeline { events: told.iter().map(|&(at, moment)| event(index, at, moment, focus)).collect(), total })
}

fn event(index: &NamespaceIndex, at: Time, moment: Moment, focus: Option<Node>) -> Event {
    match moment {
        Moment::Said(slot) => {
            let entry = index.entry(slot);
            Event::Said {
                at,
                day: entry.memory.timezone.day(at),
                id: entry.memory.id.clone(),
                content: said_at(entry, at),
            }
        }
        Moment::Turned(turn, day, (edge, period)) => {
            let fact = Fact::new(index, edge, period, index.clock(), focus);
            match turn {
                Turn::Ended => Event::Ended { at, day, fact },
                Turn::Denied => Event::Denied { at, day, fact },
                Turn::Began => Event::Began { at, day, fact },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    fn told(request: TimelineRequest) -> Result<Timeline> {
        let told = Fixture::default()
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .fact(year(2022), ("Ola", "lives_in", "Rome"));
        timeline(&told.fact(year(2023), ("Kari", "knows", "Per")).build(), &request)
    }

    #[test]
    fn at_one_moment_the_memory_comes_first_then_what_ended_then_what_began() -> Result<()> {
        let events = told(TimelineRequest {
            entity: Some("Ola".into()),
            since: Some(year(2021)),
            ..Default::default()
        })?
        .events;
        assert!(
            matches!(events[..], [Event::Said { .. }, Event::Ended { .. }, Event::Began { .. }]),
            "{events:?}"
        );
        Ok(())
    }

    #[test]
    fn a_limit_keeps_the_latest_events_of_a_namespace() -> Result<()> {
        let all = told(TimelineRequest::default())?;
        for limit in 0..9 {
            let cut = told(TimelineRequest { limit: Some(limit), ..Default::default() })?;
            assert_eq!((&cut.events[..], cut.total), (&all.events[7_usize.saturating_sub(limit)..], 7));
        }
        Ok(())
    }
}
