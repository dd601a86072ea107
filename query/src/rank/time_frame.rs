//! The time that a question asks about: a span of days, the past in general, or the first or latest of
//! something.

use std::ops::Range;

use chrono::{Datelike, Months, NaiveDate, TimeDelta};
use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Entry, Period, Slot};
use memlace_engine::time::{self, TICK, Time, Timezone};
use memlace_text::dates::find_dates;
use memlace_text::{Word, terms, words};

use crate::filter::SlotSet;

/// Events are reported in the days after them, and announced more rarely in the days before.
const DAYS_AFTER: f32 = 6.0;
const DAYS_BEFORE: f32 = 2.0;
/// The fit just after a span, and just before it.
const PEAK_AFTER: f32 = 0.9;
const PEAK_BEFORE: f32 = 0.7;
const RELATIVE: &[&str] =
    &["last", "this", "next", "ago", "past", "today", "yesterday", "tomorrow", "tonight"];
/// No clock is further from UTC than this.
const WIDEST_OFFSET: TimeDelta = TimeDelta::hours(24);

fn midnight(day: NaiveDate) -> Time {
    Timezone::UTC.midnight(day)
}

/// The time that a question names. It is a span of calendar days, held as if in UTC, and each memory is
/// compared with it by its own speaker's clock.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    time: Range<Time>,
    /// When it begins on this machine.
    start: Time,
    /// "In March" is any year's March.
    recurs: bool,
    /// "Before" a date, or "yesterday": what is said just outside does not fit.
    is_strict: bool,
}

impl Span {
    fn new(time: Range<Time>) -> Self {
        let start = Timezone::machine().time_of(time.start.naive_utc());
        Self { time, start, recurs: false, is_strict: false }
    }

    pub fn in_question(text: &str, now: Time) -> Option<Self> {
        let dates = find_dates(text, time::day(now));
        let first = dates.first()?;
        let (start, end) = (
            dates.iter().map(|date| date.period.start).min()?,
            dates.iter().map(|date| date.period.end).max()?,
        );
        let (start, end) = (midnight(start), midnight(end));
        let leading = words(&text[..first.bytes.start]);
        let mut leading = leading.iter().rev().filter(|word| !word.is_any(&["the", "to"]));
        let (cue, unit) = (leading.next(), leading.next());
        let follows = |cues: &[&str]| cue.is_some_and(|word| word.is_any(cues));
        let lapse = unit.and_then(|unit| match terms(unit.text).first()?.as_str() {
            "day" | "night" => Some(TimeDelta::days(2)),
            "week" | "weekend" | "friday" | "saturday" | "sunday" => Some(TimeDelta::days(7)),
            "month" => Some(TimeDelta::days(31)),
            _ => None,
        });
        let time = match lapse {
            _ if dates.len() > 1 => start..end,
            Some(lapse) if follows(&["before"]) => start - lapse..end,
            Some(lapse) if follows(&["after"]) => start..end + lapse,
            _ if follows(&["before", "prior"]) => Time::MIN_UTC..start,
            _ if follows(&["until", "by"]) => Time::MIN_UTC..end,
            _ if follows(&["after"]) => end..Time::MAX_UTC,
            _ if follows(&["since"]) => start..Time::MAX_UTC,
            _ => start..end,
        };
        let is_open = time.start == Time::MIN_UTC || time.end == Time::MAX_UTC;
        let is_relative = words(&text[first.bytes.clone()])
            .iter()
            .any(|word| word.is_any(RELATIVE) || word.text.ends_with("day"));
        Some(Self {
            recurs: !is_open && !is_relative && dates.iter().all(|date| !date.period.year_stated),
            is_strict: is_open || (is_relative && lapse.is_none()),
            ..Self::new(time)
        })
    }

    fn is_past(&self, now: Time) -> bool {
        self.time.end <= Timezone::machine().clock_at(now).and_utc()
    }

    /// Whether a fact held when the span began, or began within it.
    pub fn meets(&self, period: &Period) -> bool {
        period.holds_at(self.start) || period.from_day.is_some_and(|day| self.time.contains(&midnight(day)))
    }

    /// The span itself, or for one that recurs, its occurrence in the year of `time`.
    fn near(&self, time: Time) -> Range<Time> {
        let years = if self.recurs { time.year() - self.time.start.year() } else { 0 };
        let months = Months::new(12 * years.unsigned_abs());
        let shift = |end: Time| {
            if years < 0 { end.checked_sub_months(months) } else { end.checked_add_months(months) }
                .unwrap_or(end)
        };
        shift(self.time.start)..shift(self.time.end)
    }

    /// The memories whose [`fit`](Self::fit) is over a half.
    pub fn said_around(&self, index: &NamespaceIndex) -> SlotSet {
        let margin = |peak: f32, days: f32| {
            TimeDelta::seconds(if self.is_strict { 0.0 } else { (2.0 * peak).ln() * days * 86_400.0 } as i64)
        };
        let around = |span: Range<Time>| {
            let start = span.start.checked_sub_signed(margin(PEAK_BEFORE, DAYS_BEFORE)).unwrap_or(span.start);
            let end = span.end.checked_add_signed(margin(PEAK_AFTER, DAYS_AFTER) - TICK).unwrap_or(span.end);
            let first = start.checked_sub_signed(WIDEST_OFFSET).unwrap_or(start);
            let near = index.said_within(first..=end.checked_add_signed(WIDEST_OFFSET).unwrap_or(end));
            // The speaker's time zone matters only within a day of either end.
            let is_within = move |&(said, slot): &(Time, Slot)| {
                (said - start).min(end - said) >= WIDEST_OFFSET
                    || (start..=end).contains(&index.entry(slot).memory.timezone.clock_at(said).and_utc())
            };
            near.filter(is_within).map(|(_, slot)| slot)
        };
        // A span that recurs is taken once for each year in which anything was said.
        let first_from = |time: Time| index.said_within(time..=Time::MAX_UTC).next().map(|(said, _)| said);
        let next_year = |said: &Time| {
            first_from(midnight(NaiveDate::from_yo_opt(said.year() + 1, 1).filter(|_| self.recurs)?))
        };
        std::iter::successors(first_from(Time::MIN_UTC), next_year)
            .flat_map(|said| around(self.near(said)))
            .collect()
    }

    /// 1 for a memory said within the span, falling off around it.
    pub fn fit(&self, entry: &Entry) -> f32 {
        let days = |lapse: TimeDelta| lapse.num_seconds() as f32 / 86_400.0;
        let fit = |said: Time| match self.near(said) {
            span if span.contains(&said) => 1.0,
            _ if self.is_strict => 0.0,
            span if said < span.start => PEAK_BEFORE * (-days(span.start - said) / DAYS_BEFORE).exp(),
            span => PEAK_AFTER * (-days(said - span.end) / DAYS_AFTER).exp(),
        };
        let on_clock = |said: Time| entry.memory.timezone.clock_at(said).and_utc();
        entry.memory.times().map(on_clock).map(fit).fold(0.0, f32::max)
    }

    /// The share of a named time that lies within the span, softened so that a week around a day counts.
    pub fn overlap(&self, named: &Range<Time>) -> f32 {
        let span = self.near(named.start);
        let shared = (named.end.min(span.end) - named.start.max(span.start)).num_seconds().max(0) as f32;
        (shared / (named.end - named.start).num_seconds().max(1) as f32).powf(0.3)
    }
}

/// Whether, and how, a question asks about the past.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Past {
    /// It asks how things were, so a memory that has since been replaced may be the answer.
    pub is_asked_about: bool,
    /// It asks outright for a value that has been replaced, as in "my previous address".
    pub wants_earlier_value: bool,
}

impl Past {
    const GENERAL: &[&str] = &["was", "were", "did", "ever", "history", "original", "originally"];
    const EARLIER_VALUE: &[&str] = &["previous", "previously", "former", "formerly", "earlier", "before"];
    /// These do not set `is_asked_about`, because the ranker's weights were fitted without them.
    const EARLIER_VALUE_ONLY: &[&str] = &["old", "prior", "superseded"];
    const PRESENT: &[&str] = &["now", "currently", "current", "today", "nowadays", "still", "latest"];

    /// Reads a question's words. `span` is the time that it names, if any.
    pub fn in_question(words: &[Word], span: Option<&Span>, now: Time) -> Self {
        let has = |list: &[&str]| words.iter().any(|word| word.is_any(list));
        let has_cue = has(Self::GENERAL)
            || has(Self::EARLIER_VALUE)
            || words.windows(2).any(|two| two[0].is_any(&["used"]) && two[1].is_any(&["to"]));
        // "How old" and "six years old" speak of an age.
        let is_earlier = |(at, word): (usize, &Word)| {
            let follows = |list: &[&str]| words[..at].last().is_some_and(|before| before.is_any(list));
            let is_habit = word.is_any(&["use", "used"])
                && words[at + 1..].iter().map(|word| word.text).take(2).eq(["to", "be"]);
            is_habit || (word.is_any(Self::EARLIER_VALUE_ONLY) && !follows(&["how", "year", "years", "-"]))
        };
        Self {
            is_asked_about: !has(Self::PRESENT) && (has_cue || span.is_some_and(|span| span.is_past(now))),
            wants_earlier_value: has(Self::EARLIER_VALUE) || words.iter().enumerate().any(is_earlier),
        }
    }
}

/// Which end of time a question wants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Latest,
    /// "Last" and "recently", which are not always about when a memory was said.
    Last,
    /// "Now" and "currently": the latest, more mildly.
    Present,
    First,
    /// Just before or after the memory that describes an event.
    Around {
        event: Slot,
        is_before: bool,
    },
}

impl Order {
    pub fn in_question(index: &NamespaceIndex, text: &str, words: &[Word]) -> Option<Self> {
        let has = |list: &[&str]| words.iter().any(|word| word.is_any(list));
        let dates = find_dates(text, time::day(index.clock()));
        let is_last = |word: &Word| {
            word.is_any(&["last"]) && dates.iter().all(|date| !date.bytes.contains(&word.bytes.start))
        };
        if let Some(pivot) = words.iter().find(|word| word.is_any(&["before", "after"])) {
            let event = describing(index, &text[pivot.bytes.end..]);
            return event.map(|event| Self::Around { event, is_before: pivot.is_any(&["before"]) });
        }
        let orders = [
            (has(&["latest", "newest"]), Self::Latest),
            (has(&["recent", "recently", "lately"]) || words.iter().any(is_last), Self::Last),
            (has(&["first", "earliest", "originally", "original", "initially", "initial"]), Self::First),
            (has(&["now", "currently", "current", "nowadays"]), Self::Present),
        ];
        orders.into_iter().find_map(|(is_asked, order)| is_asked.then_some(order))
    }
}

/// The earliest memory that holds the two rarest known terms of `event`, or else the rarest.
fn describing(index: &NamespaceIndex, event: &str) -> Option<Slot> {
    let keywords = index.keywords();
    let mut terms = terms(event);
    terms.retain(|term| !keywords.postings(term).is_empty());
    terms.sort_by_key(|term| keywords.postings(term).len());
    let holders = (1..=terms.len().min(2))
        .rev()
        .map(|count| keywords.with_all(&terms[..count]))
        .find(|holders| !holders.is_empty())?;
    holders
        .into_iter()
        .map(|passage| index.slot_of_passage(passage))
        .min_by_key(|&slot| index.entry(slot).order())
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};
    use proptest::prelude::*;

    use super::*;

    fn span(text: &str) -> Span {
        Span::in_question(text, year(2025)).expect("a date")
    }

    #[test]
    fn the_word_before_a_date_opens_its_span() {
        assert_eq!(span("in 2020").time, year(2020)..year(2021));
        assert_eq!(span("before 2020").time, Time::MIN_UTC..year(2020));
        assert_eq!(span("until 2020").time, Time::MIN_UTC..year(2021));
        assert_eq!(span("since 2020").time, year(2020)..Time::MAX_UTC);
        assert_eq!(span("after 2020").time, year(2021)..Time::MAX_UTC);
    }

    #[test]
    fn a_month_without_a_year_is_that_month_of_any_year() {
        let index = Fixture::default().note(year(2019) + TimeDelta::days(70), "It snowed.").build();
        assert_eq!(span("in March").fit(index.entry(0)), 1.0);
        assert!(span("in March 2024").fit(index.entry(0)) < 0.01);
    }

    #[test]
    fn last_asks_for_an_order_unless_it_is_part_of_a_date() {
        let index = Fixture::default().note(year(2020), "The kiln cracked.").build();
        let order = |text: &str| Order::in_question(&index, text, &words(text));
        assert_eq!(order("When did we last fire?"), Some(Order::Last));
        assert_eq!(order("What broke last week?"), None);
        assert_eq!(
            order("What happened before the kiln cracked?"),
            Some(Order::Around { event: 0, is_before: true })
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn the_memories_said_around_a_span_are_those_that_fit_it(
            hours in prop::collection::vec(-200..1000_i64, 1..8),
            asked in "in January 2020|on 3 January 2020|before 2020|since 5 January 2020",
        ) {
            let said = hours.iter().map(|&hours| year(2020) + TimeDelta::hours(hours));
            let index = said.fold(Fixture::default(), |told, said| told.note(said, "It snowed.")).build();
            let (span, around) = (span(&asked), span(&asked).said_around(&index));
            prop_assert!(
                index.entries().all(|(slot, entry)| around.contains(slot) == (span.fit(entry) > 0.5))
            );
        }
    }
}
