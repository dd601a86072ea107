//! Dates given by their distance from the anchor.

use chrono::{Datelike, NaiveDate};

use super::cursor::Cursor;
use super::period::{Occurrence, Period, Precision, add_days, add_months, monday_of};
use super::tokens::Tense;
use super::words;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Day,
    Week,
    Weekend,
    Month,
    Quarter,
    Year,
}

impl Unit {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "day" => Self::Day,
            "week" => Self::Week,
            "weekend" => Self::Weekend,
            "month" => Self::Month,
            "quarter" => Self::Quarter,
            "year" => Self::Year,
            _ => return None,
        })
    }

    fn advance(self, day: NaiveDate, count: i64) -> Option<NaiveDate> {
        match self {
            Self::Day => add_days(day, count),
            Self::Week | Self::Weekend => add_days(day, count.checked_mul(7)?),
            Self::Month => add_months(day, count),
            Self::Quarter => add_months(day, count.checked_mul(3)?),
            Self::Year => add_months(day, count.checked_mul(12)?),
        }
    }

    /// The whole calendar unit that lies `count` of them from the anchor's.
    fn period(self, anchor: NaiveDate, count: i64) -> Option<Period> {
        let day = self.advance(anchor, count)?;
        match self {
            Self::Day => Period::day(day),
            Self::Week => Period::week_from(monday_of(day)?),
            Self::Weekend => {
                let saturday = add_days(monday_of(day)?, 5)?;
                Period::new(saturday, add_days(saturday, 2)?, Precision::Week)
            }
            Self::Month => Period::from_month(day.year(), day.month(), Precision::Month),
            Self::Quarter => Period::from_month(day.year(), day.month0() / 3 * 3 + 1, Precision::Quarter),
            Self::Year => Period::from_month(day.year(), 1, Precision::Year),
        }
    }
}

/// "Today", "last night", "day before yesterday" and their kin.
pub(super) fn named_day(cursor: &mut Cursor<'_>) -> Option<Period> {
    let (length, days) = match (cursor.ahead(0), cursor.ahead(1), cursor.ahead(2)) {
        ("today" | "tonight", ..) => (1, 0),
        ("yesterday", ..) => (1, -1),
        ("tomorrow", ..) => (1, 1),
        ("this", "morning" | "afternoon" | "evening", _) => (2, 0),
        ("last", "night", _) if !words::is_determiner(cursor.behind(1)) => (2, -1),
        ("day", "before", "yesterday") => (3, -2),
        ("day", "after", "tomorrow") => (3, 2),
        _ => return None,
    };
    *cursor = cursor.skipping(length);
    Unit::Day.period(cursor.anchor, days)
}

/// "Last Friday", "next Tues", "Friday last week" and the day of "on Friday".
pub(super) fn weekday(cursor: &mut Cursor<'_>) -> Option<Period> {
    let start = *cursor;
    let shift = cursor.read(words::shift);
    let name = *cursor;
    let weekday = cursor.read(words::weekday)?;
    let in_week = |weeks: i64| {
        let monday = monday_of(start.anchor)?;
        Period::day(add_days(monday, weeks * 7 + weekday)?)
    };
    let before = start.behind(1);
    let spelled_out = name.ahead(0).ends_with("day");
    if shift.is_none() && spelled_out {
        let weeks = cursor.attempt(|cursor| {
            cursor.one_of(&["of"]);
            let weeks = cursor.read(words::shift)?;
            cursor.one_of(&["week"]).map(|_| weeks)
        });
        if let Some(weeks) = weeks {
            return in_week(weeks);
        }
    }
    let is_date = if shift.is_some() {
        // "When we last sat down" names no day.
        let is_plain_word = matches!(name.ahead(0), "sat" | "sun" | "wed") && !name.capitalized(0);
        !is_plain_word && !words::is_determiner(before)
    } else {
        spelled_out && matches!(before, "on" | "by" | "due" | "since" | "until" | "till" | "before")
    };
    if !is_date {
        return None;
    }
    let today = i64::from(start.anchor.weekday().num_days_from_monday());
    in_week(match start.occurrence(shift) {
        Occurrence::Last if weekday >= today => -1,
        Occurrence::Recent if weekday > today => -1,
        Occurrence::Upcoming | Occurrence::Soon if weekday < today => 1,
        // Said on a Friday, "will ship on Friday" is a week away, but "due by Friday" may not be.
        Occurrence::Upcoming if weekday == today && shift.is_none() && before == "on" => 1,
        Occurrence::Next if weekday <= today => 1,
        _ => 0,
    })
}

/// "Last week", "this weekend", "next year", and "in the past month", which runs up to the anchor.
pub(super) fn shifted_unit(cursor: &mut Cursor<'_>) -> Option<Period> {
    let start = *cursor;
    let is_rolling = start.behind(1) == "the"
        && matches!(start.behind(2), "in" | "over" | "during" | "for" | "within" | "from")
        && cursor.one_of(&["last", "past"]).is_some();
    let shift = if is_rolling { -1 } else { cursor.read(words::shift)? };
    let unit = cursor.read(Unit::named).filter(|unit| *unit != Unit::Day)?;
    let period = unit.period(cursor.anchor, shift)?;
    // "My last year at school" and "the last week of the trip" do not count from now.
    if is_rolling && cursor.ahead(0) != "of" {
        if unit == Unit::Weekend {
            return Some(period);
        }
        let first = unit.advance(cursor.anchor, -1)?;
        return Period::new(first, cursor.anchor.succ_opt()?, period.precision);
    }
    (!words::is_determiner(start.behind(1))).then_some(period)
}

/// "Three days ago" and "in a couple of weeks".
pub(super) fn counted_units(cursor: &mut Cursor<'_>) -> Option<Period> {
    let start = *cursor;
    let forward = cursor.one_of(&["in"]).is_some();
    let count = i64::from(count(cursor)?);
    let unit = cursor.read(|word| Unit::named(word.strip_suffix('s').unwrap_or(word)))?;
    if matches!(start.behind(1), "half" | "hundred" | "thousand") {
        return None;
    }
    if cursor.one_of(&["ago"]).is_some() {
        return if forward { None } else { unit.period(cursor.anchor, -count) };
    }
    let from_now = cursor.attempt(|cursor| {
        cursor.one_of(&["from"])?;
        cursor.one_of(&["now", "today"])
    });
    // "Built it in three days" is a duration.
    if from_now.is_some() || (forward && start.tense() != Tense::Past) {
        unit.period(cursor.anchor, count)
    } else {
        None
    }
}

fn count(cursor: &mut Cursor<'_>) -> Option<u32> {
    let has_article = cursor.one_of(&["a"]).is_some();
    if cursor.one_of(&["couple"]).is_some() {
        cursor.one_of(&["of"]);
        return Some(2);
    }
    if cursor.one_of(&["few"]).is_some() {
        return Some(3);
    }
    if has_article {
        return Some(1);
    }
    cursor.number(1..=6).or_else(|| spelled_number(cursor))
}

/// One to ninety-nine.
fn spelled_number(cursor: &mut Cursor<'_>) -> Option<u32> {
    let number = cursor.read(words::cardinal)?;
    let ones = cursor.attempt(|cursor| {
        cursor.joiner(&["-"]);
        cursor.read(words::cardinal).filter(|ones| number >= 20 && *ones < 10)
    });
    Some(number + ones.unwrap_or(0))
}
