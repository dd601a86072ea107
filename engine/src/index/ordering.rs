//! Sorts the events of one fact by time, together with the starts of its *rivals*: the facts that can end it,
//! such as the same person's other homes.
//!
//! A value that is revised often has thousands of rivals. They are sorted once for all the facts that
//! compete, and each fact then reads only the ones next to its own events.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use chrono::TimeDelta;
use memlace_text::Status;

use super::timeline::{Event, Kind, Statement};
use super::voices::Voice;
use super::{EdgeId, Origin, ProjectId};
use crate::time::{TICK, Time};

/// News of a change overrules what was said up to this long after the change, as merely out of date.
const STALE: TimeDelta = TimeDelta::days(60);
/// Of the rivals that start at one moment, a period names at most this many as having ended it.
const MOST_AT_ONCE: usize = 32;

/// A fact that competes with others.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rival {
    pub edge: EdgeId,
    /// The earliest start that any of its statements gives.
    pub first_start: Time,
    /// That of the statement which starts it this time.
    pub voice: Voice,
}

/// Whether a rival that starts at this time ends the fact that is being worked out.
pub(super) type EndsFact<'a> = &'a dyn Fn(Rival, Time) -> bool;

/// The starts of facts that end one another, such as one person's homes.
pub(super) struct Starts<'a> {
    /// In the order of the times that they state.
    events: Vec<Event<'a>>,
    /// The fact of each event.
    rivals: Vec<Rival>,
    /// Each time at which an event can fall within its span, with the event's index.
    timely: Vec<(Time, usize)>,
    /// Each later time at which an event can overrule an out-of-date statement, with the event's index.
    belated: Vec<(Time, usize)>,
    /// The projects in which any of them was said.
    pub projects: BTreeSet<ProjectId>,
}

impl<'a> Starts<'a> {
    /// `can_end` picks the statements that may end other facts.
    pub fn new(
        facts: impl Iterator<Item = (EdgeId, &'a [Statement])>,
        can_end: impl Fn(&Statement) -> bool,
    ) -> Self {
        let mut starts = Vec::new();
        for (edge, statements) in facts {
            let held =
                || statements.iter().filter(|statement| !statement.is_void).filter_map(Statement::hold);
            let Some(first_start) = held().map(|event| event.time).min() else { continue };
            let ending = held().filter(|event| can_end(event.statement));
            starts.extend(ending.map(|event| {
                let rival = Rival { edge, first_start, voice: event.statement.voice };
                (Event { kind: Kind::Rival, ..event }, rival)
            }));
        }
        starts.sort_by_key(|(event, _)| (event.time, event.statement.said));
        let (events, rivals): (Vec<_>, Vec<_>) = starts.into_iter().unzip();
        let (mut timely, mut belated) = (Vec::new(), Vec::new());
        for (index, event) in events.iter().enumerate() {
            timely.push((event.time, index));
            let (Some(span), said) = (&event.span, event.statement.said) else { continue };
            timely.extend((said > span.start).then_some((said.min(span.end - TICK), index)));
            belated.extend((said >= span.end).then_some((said, index)));
        }
        // A user's statement decides a tie, so it sorts first, to be among the `MOST_AT_ONCE` that are read.
        timely.sort_by_key(|&(time, index)| (time, events[index].statement.origin.slot().is_some()));
        belated.sort();
        let projects = rivals.iter().filter_map(|rival| rival.voice.project).collect();
        Self { events, rivals, timely, belated, projects }
    }

    /// The first few statements that start a rival from `first` to `last`, each with its fact.
    pub fn within(
        &self,
        first: Time,
        last: Time,
        ends: EndsFact,
    ) -> impl Iterator<Item = (EdgeId, &'a Statement)> {
        let found = self.events.partition_point(|it| it.time < first)
            ..self.events.partition_point(|it| it.time <= last);
        let rivals = found.filter(move |&index| self.counts(index, ends)).take(MOST_AT_ONCE);
        rivals.map(|index| (self.rivals[index].edge, self.events[index].statement))
    }

    fn counts(&self, index: usize, ends: EndsFact) -> bool {
        ends(self.rivals[index], self.events[index].time)
    }
}

/// A span of time in which a contradicting event moves a vaguely dated event to a later time.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Window {
    times: Range<Time>,
    /// Only events that give no date of their own count.
    wants_undated: bool,
}

impl Window {
    fn admits(&self, event: &Event) -> bool {
        self.times.contains(&event.time) && !(self.wants_undated && event.span.is_some())
    }
}

/// Tells whether any event in a window was said before a given time. The events are in order of time.
struct Earlier<'e, 'a> {
    events: &'e [Event<'a>],
    /// For each window, the next event to read and the earliest `said` so far. Many statements can share one
    /// window, so this avoids reading it again.
    progress: HashMap<Window, (usize, Time)>,
}

impl<'e, 'a> Earlier<'e, 'a> {
    fn new(events: &'e [Event<'a>]) -> Self {
        Self { events, progress: HashMap::new() }
    }

    /// `counts` takes an event's index, and must be the same on every call.
    fn any(&mut self, window: &Window, before: Time, counts: impl Fn(usize) -> bool) -> bool {
        let events = self.events;
        let index_at = |time: Time| events.partition_point(|event| event.time < time);
        let (first, end) = (index_at(window.times.start), index_at(window.times.end));
        if first == end {
            return false;
        }
        let (next, earliest) = self.progress.entry(window.clone()).or_insert((first, Time::MAX_UTC));
        while *earliest >= before && *next < end {
            let event = &events[*next];
            if event.statement.said < *earliest && window.admits(event) && counts(*next) {
                *earliest = event.statement.said;
            }
            *next += 1;
        }
        *earliest < before
    }
}

/// When an event counts as having happened. "Moved in 2024", said in June, comes after what was said to
/// the contrary in March 2024. `is_contradicted` tells whether anything in a window was said before it.
fn effective_time(event: &Event, mut is_contradicted: impl FnMut(&Window) -> bool) -> Time {
    let (Some(span), said) = (&event.span, event.statement.said) else { return event.time };
    let is_news = event.statement.status == Status::Holds || event.statement.since.is_none();
    if is_news && is_contradicted(&Window { times: span.end..span.end + STALE, wants_undated: true }) {
        said
    } else if is_contradicted(&Window { times: span.clone(), wants_undated: false }) {
        said.clamp(span.start, span.end - TICK)
    } else {
        event.time
    }
}

/// A fact's own events in order of time, with the rivals at each of them and the first rivals after it.
/// Later rivals find the fact ended already, and so change nothing.
pub(super) fn in_order<'a>(
    own: &[&'a Statement],
    contests: &[&Starts<'a>],
    ends: EndsFact,
) -> Vec<Event<'a>> {
    let mut events: Vec<_> = own.iter().copied().flat_map(Statement::events).collect();
    let (mut holds, others): (Vec<_>, Vec<_>) =
        events.iter().cloned().partition(|event| event.kind == Kind::Hold);
    let (retractions, mut endings): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|event| event.statement.origin == Origin::Retraction);
    holds.sort_by_key(|event| event.time);
    endings.sort_by_key(|event| event.time);

    let (mut held, mut ended) = (Earlier::new(&holds), Earlier::new(&endings));
    let mut rivalled: Vec<_> = contests.iter().map(|starts| (starts, Earlier::new(&starts.events))).collect();
    for event in &mut events {
        let Statement { said, known_until, .. } = *event.statement;
        // A statement is no news to a retraction that was made in view of it.
        let is_earlier = |retraction: &Statement| retraction.said < said && retraction.learned > known_until;
        event.time = effective_time(event, |window| match event.kind {
            Kind::Hold => {
                retractions.iter().any(|other| window.admits(other) && is_earlier(other.statement))
                    || ended.any(window, said, |_| true)
                    || (rivalled.iter_mut()).any(|(starts, earlier)| {
                        earlier.any(window, said, |index| starts.counts(index, ends))
                    })
            }
            _ => held.any(window, said, |_| true),
        });
    }
    events.sort_by_key(|event| event.time);

    let mut moments: Vec<_> = events.iter().map(|event| event.time).collect();
    moments.dedup();
    let can_be_stale = holds.iter().any(|event| event.span.is_none());
    for starts in contests {
        for candidates in [&starts.timely[..], if can_be_stale { &starts.belated[..] } else { &[] }] {
            let index_at = |time: Time| candidates.partition_point(|(at, _)| *at < time);
            // The stretches lie before the first moment, and then at and after each moment.
            let cuts = moments.iter().flat_map(|&moment| [index_at(moment), index_at(moment + TICK)]);
            let mut first = 0;
            for end in cuts.chain([candidates.len()]) {
                let (mut taken, mut moment) = (0, None);
                for &(time, index) in &candidates[first..end] {
                    if taken == MOST_AT_ONCE || moment.is_some_and(|moment| moment < time) {
                        break;
                    }
                    let event = &starts.events[index];
                    if effective_time(event, |window| held.any(window, event.statement.said, |_| true))
                        == time
                        && starts.counts(index, ends)
                    {
                        events.push(Event { time, ..event.clone() });
                        (taken, moment) = (taken + 1, Some(time));
                    }
                }
                first = end;
            }
        }
    }
    events.sort_by_key(|event| event.time);
    events
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::super::timeline::{Period, periods};
    use super::*;

    fn day(number: u64) -> Time {
        Time::UNIX_EPOCH + TimeDelta::days(number as i64)
    }

    fn starts(facts: &[Vec<Statement>]) -> Starts<'_> {
        Starts::new(facts.iter().enumerate().map(|(edge, said)| (EdgeId::new(edge), &said[..])), |_| true)
    }

    /// Every event of a fact and of its rivals, each compared with every other.
    fn all_in_order(facts: &[Vec<Statement>], own: usize) -> Vec<Event<'_>> {
        let mut events: Vec<_> = facts[own].iter().flat_map(Statement::events).collect();
        let rivals = facts.iter().enumerate().filter(|(other, _)| *other != own).flat_map(|(_, said)| said);
        events.extend(rivals.filter_map(Statement::hold).map(|event| Event { kind: Kind::Rival, ..event }));
        let stated = events.clone();
        for event in &mut events {
            let is_contrary = |other: &&Event| {
                (other.kind == Kind::Hold) != (event.kind == Kind::Hold)
                    && other.statement.said < event.statement.said
            };
            event.time = effective_time(event, |window| {
                stated.iter().filter(is_contrary).any(|other| window.admits(other))
            });
        }
        events.sort_by_key(|event| event.time);
        events
    }

    #[test]
    fn the_nearest_rivals_give_the_same_periods_as_all_of_them() {
        let state = Cell::new(1_u64);
        let below = |limit: u64| {
            state.set(state.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
            (state.get() >> 33) % limit
        };
        let span =
            || Some(20 * below(10)).map(|start| day(start)..day(start + [1, 20, 100][below(3) as usize]));
        let statement = |number: u32| {
            let status = [Status::Holds, Status::Holds, Status::Ended, Status::Denied][below(4) as usize];
            let said = day(20 * below(12));
            match below(8) {
                0 => Statement::new(Origin::Assertion(number as usize), said, Status::Holds),
                1 => Statement::new(Origin::Retraction, said, Status::Ended),
                _ => Statement {
                    since: span().filter(|_| below(2) == 0),
                    until: span().filter(|_| below(5) == 0),
                    withdrawn: (below(6) == 0).then(|| day(20 * below(12))),
                    ..Statement::new(Origin::Memory(number), said, status)
                },
            }
        };
        let comparable = |mut periods: Vec<Period>| {
            periods.iter_mut().for_each(|period| {
                [&mut period.supports, &mut period.endings, &mut period.replacements]
                    .into_iter()
                    .for_each(|origins| origins.sort())
            });
            periods
        };
        for case in 0..5000 {
            let facts: Vec<Vec<_>> = (0..4)
                .map(|fact| (0..=below(3) as u32).map(|said| statement(4 * fact + said)).collect())
                .collect();
            let own: Vec<_> = facts[0].iter().collect();
            let nearest = in_order(&own, &[&starts(&facts)], &|rival, _| rival.edge.index() != 0);
            let is_timeless = case % 3 == 0;
            assert_eq!(
                comparable(periods(&nearest, is_timeless)),
                comparable(periods(&all_in_order(&facts, 0), is_timeless)),
                "{facts:#?}"
            );
        }
    }

    #[test]
    fn the_rivals_that_are_read_grow_with_the_number_of_sayings() {
        let read = |values: u64, sayings: u64, is_dated: bool| {
            let statement = |number: u64| Statement {
                since: is_dated.then(|| day(number)..day(number + 1)),
                ..Statement::new(Origin::Memory(0), day(number + 1), Status::Holds)
            };
            let said = |value| (0..sayings).map(|round| statement(round * values + value)).collect();
            let facts: Vec<Vec<_>> = (0..values).map(said).collect();
            let (starts, count) = (starts(&facts), Cell::new(0));
            for (edge, own) in facts.iter().enumerate() {
                in_order(&own.iter().collect::<Vec<_>>(), &[&starts], &|rival, _| {
                    count.update(|count| count + 1);
                    rival.edge.index() != edge
                });
            }
            count.get()
        };
        for is_dated in [false, true] {
            assert!(read(2000, 1, is_dated) < 5 * read(500, 1, is_dated));
            assert!(read(2, 2000, is_dated) < 5 * read(2, 500, is_dated));
        }
    }
}
