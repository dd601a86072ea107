//! Turns dated statements about one fact, and about its rivals, into the periods when it was true.
//!
//! Only the statements' own times count, so the order in which they arrived does not.

use std::ops::Range;

use chrono::NaiveDate;
use memlace_text::Status;
use serde::{Deserialize, Serialize};

use super::voices::Voice;
use super::witness::Witness;
use super::{EdgeId, Origin};
use crate::correction::Claim;
use crate::time::{TICK, Time, Timezone};

/// What one memory, assertion or retraction said about a fact at one time.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Statement {
    pub origin: Origin,
    pub voice: Voice,
    pub witness: Witness,
    pub said: Time,
    pub timezone: Timezone,
    pub learned: Time,
    pub status: Status,
    pub confidence: f32,
    /// The span within which it began.
    pub since: Option<Range<Time>>,
    /// The span within which it ended. If that is `since`, it held throughout.
    pub until: Option<Range<Time>>,
    /// It adds a value without ending the others, as in "also works for".
    pub also: bool,
    /// It ends the others even where several can hold, as in "took over the team".
    pub replaces: bool,
    /// It states another fact, which takes the place of this one.
    pub is_rival: bool,
    /// Its object is a common noun phrase.
    pub is_common: bool,
    /// The last day for a commitment.
    pub due: Option<NaiveDate>,
    /// When its memory was superseded.
    pub withdrawn: Option<Time>,
    /// A user has said that it was never true, so it counts for nothing.
    pub is_void: bool,
    /// When the last retraction that knew of it was stored.
    pub known_until: Time,
}

impl Statement {
    /// A statement with full confidence and no dates.
    pub fn new(origin: Origin, said: Time, status: Status) -> Self {
        Self {
            origin,
            voice: Voice::default(),
            witness: Witness::default(),
            said,
            timezone: Timezone::UTC,
            learned: said,
            status,
            confidence: 1.0,
            since: None,
            until: None,
            also: false,
            replaces: false,
            is_rival: false,
            is_common: false,
            due: None,
            withdrawn: None,
            is_void: false,
            known_until: Time::MIN_UTC,
        }
    }

    pub fn by_user(origin: Origin, claim: &Claim, status: Status) -> Self {
        let is_common = claim.object.is_common();
        Self {
            timezone: claim.timezone,
            learned: claim.stored_at,
            witness: claim.source.as_deref().map(Witness::published).unwrap_or_default(),
            is_common,
            ..Self::new(origin, claim.at, status)
        }
    }

    /// When it says that the fact began to hold, if it does.
    pub fn hold(&self) -> Option<Event<'_>> {
        let hold = |time, span| Some(Event { time, kind: Kind::Hold, span, statement: self });
        match (&self.since, self.status) {
            _ if self.is_rival => None,
            (_, Status::Denied) => None,
            (Some(since), _) => hold(since.start, Some(since.clone())),
            (None, Status::Holds) if self.until.as_ref().is_none_or(|until| self.said < until.end) => {
                hold(self.said, None)
            }
            (None, _) => None,
        }
    }

    /// Whether it says that the fact holds, and nothing of an end.
    pub fn only_holds(&self) -> bool {
        self.status == Status::Holds && !self.is_rival && self.until.is_none()
    }

    pub fn events(&self) -> Vec<Event<'_>> {
        let event = |kind, time, span| Event { time, kind, span, statement: self };
        let dated = |kind, span: &Range<Time>| event(kind, span.start, Some(span.clone()));
        if self.is_rival {
            return vec![event(Kind::Rival, self.said, None)];
        }
        if self.status == Status::Denied {
            return vec![event(Kind::Denial, self.said, None)];
        }
        let (start, mut events) = (self.hold(), Vec::new());
        let end = match &self.until {
            // "Until June" includes June, and "from 2015 to 2015" is not empty.
            Some(until) if self.status == Status::Holds => Some(event(Kind::End, until.end, None)),
            Some(until) if start.as_ref().is_some_and(|start| until.start <= start.time) => {
                Some(event(Kind::End, until.end.min(self.said.max(until.start + TICK)), None))
            }
            Some(until) => Some(dated(Kind::End, until)),
            None => (self.status == Status::Ended).then(|| event(Kind::End, self.said, None)),
        };
        if let (Some(start), Some(withdrawn)) = (&start, self.withdrawn) {
            events.push(event(Kind::Withdrawal, withdrawn.max(start.time + TICK), None));
        }
        events.extend(start.into_iter().chain(end));
        events
    }
}

/// What happens to a fact. At one moment, a later kind overrules an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Withdrawal,
    Rival,
    Hold,
    End,
    Denial,
}

#[derive(Debug, Clone)]
pub(super) struct Event<'a> {
    pub time: Time,
    pub kind: Kind,
    /// The span that the sentence gave, if `time` is merely its start.
    pub span: Option<Range<Time>>,
    pub statement: &'a Statement,
}

impl Event<'_> {
    fn day(&self) -> NaiveDate {
        self.statement.timezone.day(self.time)
    }

    /// Orders the events of one moment. The greatest decides, and a user's outranks a memory's.
    fn rank(&self) -> (bool, Kind) {
        (self.statement.origin.slot().is_none(), self.kind)
    }
}

/// A span of time in which a fact was true, or was denied. It is half-open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Period {
    /// Its start, if it has one and that is known.
    pub from: Option<Time>,
    /// Its end, unless it is open.
    pub to: Option<Time>,
    /// The day of `from`, for whoever said so.
    pub from_day: Option<NaiveDate>,
    /// The day of `to`, for whoever said so.
    pub to_day: Option<NaiveDate>,
    /// The last day for a commitment, as it was last given.
    pub due: Option<NaiveDate>,
    /// The fact was said to be false.
    pub is_denial: bool,
    /// The highest confidence among its statements.
    pub confidence: f32,
    /// When the first of its statements was stored.
    pub learned: Time,
    /// What states it.
    pub supports: Vec<Origin>,
    /// What says that it ended.
    pub endings: Vec<Origin>,
    /// What states the rival that ended it.
    pub replacements: Vec<Origin>,
    /// What contradicts it, each with the fact that it speaks of: this one, or a rival.
    pub disputed_by: Vec<(EdgeId, Origin)>,
    /// From when it is taken to be true. This is `from`, or an assumed start if that is unknown.
    presumed_from: Time,
}

impl Period {
    fn new(event: &Event) -> Self {
        Self {
            from: Some(event.time),
            to: None,
            from_day: Some(event.day()),
            to_day: None,
            due: None,
            is_denial: event.kind == Kind::Denial,
            confidence: 0.0,
            learned: event.statement.learned,
            supports: Vec::new(),
            endings: Vec::new(),
            replacements: Vec::new(),
            disputed_by: Vec::new(),
            presumed_from: event.time,
        }
    }

    fn weigh(&mut self, statement: &Statement) {
        self.confidence = self.confidence.max(statement.confidence);
        self.learned = self.learned.min(statement.learned);
    }

    /// Whether this period makes the fact true at `time`.
    pub fn holds_at(&self, time: Time) -> bool {
        self.has_begun_by(time) && self.to.is_none_or(|to| time < to)
    }

    /// Whether it makes the fact true at `time` or before.
    pub fn has_begun_by(&self, time: Time) -> bool {
        !self.is_denial && self.presumed_from <= time
    }

    /// Whether another source contradicts it.
    pub fn is_disputed(&self) -> bool {
        !self.disputed_by.is_empty()
    }

    /// Its status as seen from `time`.
    pub fn status_at(&self, time: Time) -> Status {
        match self.to {
            _ if self.is_denial => Status::Denied,
            Some(to) if to <= time => Status::Ended,
            _ => Status::Holds,
        }
    }

    /// Whether a user asserted it.
    pub fn is_asserted(&self) -> bool {
        self.supports.iter().any(|origin| matches!(origin, Origin::Assertion(_)))
    }

    /// What states it. "Left Acme" states a fact by its end alone.
    pub fn stating(&self) -> &[Origin] {
        if self.supports.is_empty() { &self.endings } else { &self.supports }
    }

    /// What states it or its end.
    pub fn sources(&self) -> impl Iterator<Item = Origin> {
        self.supports.iter().chain(&self.endings).copied()
    }

    /// Keeps it from being true before `time`.
    pub(super) fn not_before(&mut self, time: Time) {
        self.presumed_from = self.presumed_from.max(time);
    }

    /// The times at which it changes what is true.
    pub(super) fn boundaries(&self) -> impl Iterator<Item = Time> {
        [self.presumed_from].into_iter().chain(self.to)
    }
}

/// The periods of a fact, from its own events and those of its rivals, in order of time.
pub(super) fn periods(events: &[Event], is_timeless: bool) -> Vec<Period> {
    let mut periods: Vec<Period> = Vec::new();
    // While the fact is true: when the last of the statements behind it is withdrawn.
    let mut true_until: Option<Time> = None;
    let mut follows_rival = false;
    for moment in events.chunk_by(|a, b| a.time == b.time) {
        let Some(decisive) = moment.iter().max_by_key(|event| event.rank()) else { continue };
        let time = decisive.time;
        let of_kind =
            |kind: Kind| moment.iter().filter(move |event| event.kind == kind).map(|event| event.statement);
        let was_true = true_until.is_some();
        true_until = true_until.filter(|withdrawn| time < *withdrawn);
        match decisive.kind {
            Kind::Withdrawal => {}
            Kind::Hold => {
                let withdrawals =
                    of_kind(Kind::Hold).map(|statement| statement.withdrawn.unwrap_or(Time::MAX_UTC));
                true_until = true_until.max(withdrawals.max());
            }
            _ => true_until = None,
        }
        let is_true = true_until.is_some();

        if let Some(open) = periods.last_mut().filter(|last| last.to.is_none() && was_true != is_true) {
            (open.to, open.to_day) = (Some(time), Some(decisive.day()));
            open.replacements.extend(of_kind(Kind::Rival).filter(|_| was_true).map(|rival| rival.origin));
        }
        let is_new_denial =
            decisive.kind == Kind::Denial && periods.last().is_none_or(|last| !last.is_denial);
        // An end with no known start, or a statement overruled at its own moment, still leaves a trace.
        let is_overruled = !is_true && !was_true && of_kind(Kind::Hold).next().is_some();
        let is_bare_end = decisive.kind == Kind::End
            && periods.is_empty()
            && decisive.statement.origin != Origin::Retraction;
        if (is_true && !was_true) || is_overruled || is_bare_end {
            let (to, to_day) = (!is_true).then(|| (time, decisive.day())).unzip();
            let mut period = Period { is_denial: false, to, to_day, ..Period::new(decisive) };
            if (is_bare_end && !is_overruled)
                || (is_timeless && periods.is_empty() && decisive.span.is_none())
            {
                (period.from, period.from_day) = (None, None);
                period.presumed_from = if follows_rival || is_overruled { time } else { Time::MIN_UTC };
            }
            periods.push(period);
        }
        if let Some(last) = periods.last_mut().filter(|last| !last.is_denial) {
            of_kind(Kind::Hold).for_each(|statement| last.weigh(statement));
            last.due = of_kind(Kind::Hold).filter_map(|statement| statement.due).max().or(last.due);
            last.supports.extend(of_kind(Kind::Hold).map(|statement| statement.origin));
            let is_ended = last.to.is_some();
            for ending in
                of_kind(Kind::End).chain(of_kind(Kind::Denial).filter(|_| was_true)).filter(|_| is_ended)
            {
                last.endings.push(ending.origin);
                if last.supports.is_empty() {
                    last.weigh(ending);
                }
            }
        }
        if is_new_denial {
            periods.push(Period::new(decisive));
        }
        if let Some(denial) = periods.last_mut().filter(|last| last.is_denial && last.to.is_none()) {
            for statement in of_kind(Kind::Denial).chain(of_kind(Kind::End)) {
                denial.weigh(statement);
                denial.supports.push(statement.origin);
            }
        }
        follows_rival |= decisive.kind == Kind::Rival;
    }
    periods
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::super::ordering::{Starts, in_order};
    use super::*;

    fn year(year: i32) -> Time {
        crate::time::parse(&format!("{year}-01-01T00:00:00Z")).expect("a valid date")
    }

    fn said(when: i32, status: Status) -> Statement {
        Statement::new(Origin::Memory(when as u32), year(when), status)
    }

    fn spans(own: &[Statement], rivals: &[&Statement]) -> Vec<(Option<Time>, Option<Time>, bool)> {
        let rivals = rivals.iter().map(|&rival| (EdgeId::new(0), std::slice::from_ref(rival)));
        let events = in_order(&Vec::from_iter(own), &[&Starts::new(rivals, |_| true)], &|_, _| true);
        periods(&events, false).iter().map(|period| (period.from, period.to, period.is_denial)).collect()
    }

    #[test]
    fn joining_leaving_and_joining_again_are_two_periods() {
        let own = [
            said(2022, Status::Holds),
            said(2015, Status::Holds),
            said(2017, Status::Ended),
            said(2016, Status::Holds),
        ];
        assert_eq!(
            spans(&own, &[]),
            [(Some(year(2015)), Some(year(2017)), false), (Some(year(2022)), None, false)]
        );
    }

    #[test]
    fn a_later_rival_ends_a_fact_and_a_simultaneous_one_does_not() {
        let own = [said(2020, Status::Holds)];
        assert_eq!(spans(&own, &[&said(2020, Status::Holds)]), [(Some(year(2020)), None, false)]);
        assert_eq!(spans(&own, &[&said(2021, Status::Holds)]), [(Some(year(2020)), Some(year(2021)), false)]);
        assert_eq!(spans(&own, &[&said(2021, Status::Ended)]), [(Some(year(2020)), None, false)]);
    }

    #[test]
    fn a_denial_ends_a_fact_and_lasts_until_it_is_stated_again() {
        let own = [said(2020, Status::Holds), said(2021, Status::Denied), said(2022, Status::Holds)];
        let (a, b, c) = (Some(year(2020)), Some(year(2021)), Some(year(2022)));
        assert_eq!(spans(&own, &[]), [(a, b, false), (b, c, true), (c, None, false)]);
    }

    #[test]
    fn a_user_wins_a_tie() {
        let asserted = Statement { origin: Origin::Assertion(0), ..said(2020, Status::Holds) };
        assert_eq!(spans(&[asserted, said(2020, Status::Denied)], &[]), [(Some(year(2020)), None, false)]);
    }

    #[test]
    fn a_vague_date_falls_after_what_was_said_within_it() {
        let later = year(2020) + TimeDelta::days(150);
        let moved =
            Statement { said: later, since: Some(year(2020)..year(2021)), ..said(2020, Status::Holds) };
        let earlier = Statement { said: later - TimeDelta::days(60), ..said(2020, Status::Holds) };
        assert_eq!(spans(std::slice::from_ref(&moved), &[&earlier]), [(Some(later), None, false)]);
        assert_eq!(
            spans(std::slice::from_ref(&earlier), &[&moved]),
            [(Some(earlier.said), Some(later), false)]
        );
    }

    #[test]
    fn news_of_a_recent_change_overrules_a_stale_statement_and_old_history_does_not() {
        let stated = said(2020, Status::Holds);
        let moved = |days_before| {
            let day = year(2020) - TimeDelta::days(days_before);
            Statement {
                said: year(2020) + TICK,
                since: Some(day..day + TimeDelta::days(1)),
                ..stated.clone()
            }
        };
        let own = std::slice::from_ref(&stated);
        assert_eq!(spans(own, &[&moved(10)]), [(Some(year(2020)), Some(year(2020) + TICK), false)]);
        assert_eq!(spans(own, &[&moved(1000)]), [(Some(year(2020)), None, false)]);
    }

    #[test]
    fn a_fact_outlasts_a_superseded_memory_only_with_other_support() {
        let superseded = Statement { withdrawn: Some(year(2022)), ..said(2020, Status::Holds) };
        assert_eq!(
            spans(std::slice::from_ref(&superseded), &[]),
            [(Some(year(2020)), Some(year(2022)), false)]
        );
        assert_eq!(spans(&[superseded, said(2021, Status::Holds)], &[]), [(Some(year(2020)), None, false)]);
    }
}
