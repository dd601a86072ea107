//! Reading and writing points in time.

use chrono::{
    DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, SubsecRound, TimeDelta, Utc,
};
use serde::{Deserialize, Deserializer};

use crate::{Error, Result};

/// A point in time.
pub type Time = DateTime<Utc>;

/// The smallest step between two times.
pub const TICK: TimeDelta = TimeDelta::microseconds(1);

/// The present, to the microsecond.
pub fn now() -> Time {
    Utc::now().trunc_subsecs(6)
}

/// The start of a day.
pub fn midnight(day: NaiveDate) -> Time {
    day.and_time(NaiveTime::MIN).and_utc()
}

/// RFC 3339 in UTC.
pub fn format(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Reads RFC 3339, a plain date, or Unix seconds. A time without a zone is UTC.
pub fn parse(text: &str) -> Result<Time> {
    let text = text.trim();
    if text.len() == 4 && text.parse().is_ok_and(|year| (1900..=2100).contains(&year)) {
        return Err(Error::invalid(format!(
            "{text:?} could be a year or Unix seconds; write a whole date, such as {text}-01-01"
        )));
    }
    let zoneless = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"];
    let time = (DateTime::parse_from_rfc3339(text).ok().map(|time| time.to_utc()))
        .or_else(|| plain_date(text).map(midnight))
        .or_else(|| {
            zoneless
                .iter()
                .find_map(|form| NaiveDateTime::parse_from_str(text, form).ok())
                .map(|time| time.and_utc())
        })
        .or_else(|| {
            let seconds = text.parse::<f64>().ok().filter(|seconds| seconds.is_finite())?;
            DateTime::from_timestamp_micros((seconds * 1e6).round() as i64)
        });
    time.filter(|time| is_writable(*time)).map(|time| time.trunc_subsecs(6)).ok_or_else(|| {
        Error::invalid(format!(
            "{text:?} is not a time; write 2025-03-14, 2025-03-14T09:30:00Z or Unix seconds"
        ))
    })
}

/// Like [`parse`], for the end of a range: a plain date includes that whole day.
pub fn parse_until(text: &str) -> Result<Time> {
    let time = parse(text)?;
    Ok(if plain_date(text.trim()).is_some() { time + TimeDelta::days(1) - TICK } else { time })
}

fn plain_date(text: &str) -> Option<NaiveDate> {
    // chrono would read 03-04-25 as the year 3.
    NaiveDate::parse_from_str(text, "%Y-%m-%d").ok().filter(|_| text.find('-') == Some(4))
}

/// Whether RFC 3339 can express it.
pub(crate) fn is_writable(time: Time) -> bool {
    (1..=9999).contains(&time.year())
}

fn from_json<E: serde::de::Error>(
    value: &serde_json::Value,
    parse: fn(&str) -> Result<Time>,
) -> std::result::Result<Time, E> {
    value.as_str().map_or_else(|| parse(&value.to_string()), parse).map_err(E::custom)
}

/// Deserializes an optional time in any form that [`parse`] reads.
pub fn optional<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Option<Time>, D::Error> {
    Option::deserialize(input)?.map(|value| from_json(&value, parse)).transpose()
}

/// Deserializes an optional time in any form that [`parse_until`] reads.
pub fn optional_until<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Option<Time>, D::Error> {
    Option::deserialize(input)?.map(|value| from_json(&value, parse_until)).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_as_utc() -> Result<()> {
        for text in
            ["2025-03-14", "2025-03-14T01:00:00+01:00", "2025-03-14 00:00", "1741910400", "1741910400.0"]
        {
            assert_eq!(format(parse(text)?), "2025-03-14T00:00:00Z");
        }
        assert_eq!(format(parse_until("2025-03-14")?), "2025-03-14T23:59:59.999999Z");
        Ok(())
    }

    #[test]
    fn doubtful_and_impossible_times_are_refused() {
        for text in ["", "2024", "03-04-25", "03/04/2025", "2025-02-30", "1741910400000", "1e300", "NaN"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
