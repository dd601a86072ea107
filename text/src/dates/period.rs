//! Spans of days, and the calendar arithmetic that builds them.

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta};

/// How exactly a date was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// A day, or a run of them such as "March 5-7".
    Day,
    /// A week or a weekend. Weeks start on Monday.
    Week,
    /// A calendar month.
    Month,
    /// A northern meteorological season. A year's winter starts in its December.
    Season,
    /// A calendar quarter.
    Quarter,
    /// A calendar year.
    Year,
    /// Ten years, such as the 1990s.
    Decade,
}

/// A half-open span of days.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Period {
    /// The first day.
    pub start: NaiveDate,
    /// The day after the last.
    pub end: NaiveDate,
    /// How exactly the date was given.
    pub precision: Precision,
    /// False when the year was inferred from the anchor.
    pub year_stated: bool,
}

impl Period {
    /// The ISO 8601 value: `2020-02-29`, `2020-W09`, `2020-02` or `2020`; `2020-04/2020-06` for a
    /// season or quarter; `1990/1999` for a decade.
    pub fn iso(&self) -> String {
        let month = |day: NaiveDate| format!("{:04}-{:02}", day.year(), day.month());
        let (first, last) = (self.start, self.end.pred_opt().unwrap_or(self.start));
        match self.precision {
            Precision::Day => format!("{}-{:02}", month(first), first.day()),
            Precision::Week => {
                // "The first week of May" can straddle two ISO weeks; its middle is in the main one.
                let half = self.end.signed_duration_since(first).num_days() / 2;
                let week = add_days(first, half).unwrap_or(first).iso_week();
                format!("{:04}-W{:02}", week.year(), week.week())
            }
            Precision::Month => month(first),
            Precision::Season | Precision::Quarter => format!("{}/{}", month(first), month(last)),
            Precision::Year => format!("{:04}", first.year()),
            Precision::Decade => format!("{:04}/{:04}", first.year(), last.year()),
        }
    }

    /// `None` unless the span has days and starts in a year that fits four digits.
    pub(super) fn new(start: NaiveDate, end: NaiveDate, precision: Precision) -> Option<Self> {
        (start < end && (1..=9999).contains(&start.year())).then_some(Self {
            start,
            end,
            precision,
            year_stated: false,
        })
    }

    pub(super) fn day(day: NaiveDate) -> Option<Self> {
        Self::new(day, day.succ_opt()?, Precision::Day)
    }

    pub(super) fn week_from(start: NaiveDate) -> Option<Self> {
        Self::new(start, add_days(start, 7)?, Precision::Week)
    }

    /// The month, season, quarter, year or decade that opens with the given month.
    pub(super) fn from_month(year: i32, month: u32, precision: Precision) -> Option<Self> {
        let length = match precision {
            Precision::Day | Precision::Week => return None,
            Precision::Month => 1,
            Precision::Season | Precision::Quarter => 3,
            Precision::Year => 12,
            Precision::Decade => 120,
        };
        let start = NaiveDate::from_ymd_opt(year, month, 1)?;
        Self::new(start, add_months(start, length)?, precision)
    }

    pub(super) fn stated(mut self) -> Self {
        self.year_stated = true;
        self
    }
}

/// Which occurrence of a recurring date is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Occurrence {
    /// The latest that is over.
    Last,
    /// The latest that has begun.
    Recent,
    /// The one under way, or else this year's.
    This,
    /// The first that is not over.
    Upcoming,
    /// The first that has not been over for a month.
    Soon,
    /// The first that has not begun.
    Next,
}

impl Occurrence {
    /// Chooses among the periods that `in_year` gives for the years around `anchor`.
    pub(super) fn pick(self, anchor: NaiveDate, in_year: impl Fn(i32) -> Option<Period>) -> Option<Period> {
        // Leap days can be eight years apart.
        let mut periods = (anchor.year() - 8..=anchor.year() + 8).filter_map(&in_year);
        match self {
            Self::Last => periods.rfind(|period| period.end <= anchor),
            Self::Recent => periods.rfind(|period| period.start <= anchor),
            Self::This => periods
                .find(|period| (period.start..period.end).contains(&anchor))
                .or_else(|| in_year(anchor.year())),
            Self::Upcoming => periods.find(|period| period.end > anchor),
            Self::Soon => periods.find(|period| add_months(period.end, 1) > Some(anchor)),
            Self::Next => periods.find(|period| period.start > anchor),
        }
    }
}

pub(super) fn add_days(day: NaiveDate, days: i64) -> Option<NaiveDate> {
    day.checked_add_signed(TimeDelta::try_days(days)?)
}

pub(super) fn add_months(day: NaiveDate, months: i64) -> Option<NaiveDate> {
    let distance = Months::new(u32::try_from(months.unsigned_abs()).ok()?);
    if months < 0 { day.checked_sub_months(distance) } else { day.checked_add_months(distance) }
}

pub(super) fn monday_of(day: NaiveDate) -> Option<NaiveDate> {
    day.checked_sub_days(Days::new(u64::from(day.weekday().num_days_from_monday())))
}
