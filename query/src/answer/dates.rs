//! The answer to "when": a date in words that needs no other to be understood.

use std::ops::Range;

use chrono::{Datelike, NaiveDate};
use memlace_text::dates::{Period, Precision, find_dates};

pub(super) fn day_in_words(day: NaiveDate) -> String {
    day.format("%-d %B %Y").to_string()
}

/// The date of a passage that is nearest to some bytes of it, provided that it is within `reach`.
pub(super) fn nearest(
    text: &str,
    said_on: NaiveDate,
    bytes: &Range<usize>,
    reach: &Range<usize>,
) -> Option<String> {
    let dates = find_dates(text, said_on).into_iter().filter(|date| reach.contains(&date.bytes.start));
    let distance =
        |date: &Range<usize>| date.start.saturating_sub(bytes.end).max(bytes.start.saturating_sub(date.end));
    let date = dates.min_by_key(|date| distance(&date.bytes))?;
    Some(in_words(&text[date.bytes], date.period, said_on))
}

fn in_words(
    written: &str,
    Period { start, end, precision, year_stated }: Period,
    said_on: NaiveDate,
) -> String {
    let days = (end - start).num_days();
    match precision {
        Precision::Day if days == 1 => day_in_words(start),
        Precision::Day | Precision::Week => {
            let unit = if days == 2 && precision == Precision::Week { "weekend" } else { "week" };
            // "Last week" is vague, so it is told from the day on which it was said.
            match ((said_on - end).num_days(), (start - said_on).num_days()) {
                _ if precision == Precision::Day => {
                    format!("{} to {}", day_in_words(start), day_in_words(end.pred_opt().unwrap_or(end)))
                }
                (0..7, _) => format!("the {unit} before {}", day_in_words(said_on)),
                (_, 1..=7) => format!("the {unit} after {}", day_in_words(said_on)),
                _ => format!("the {unit} of {}", day_in_words(start)),
            }
        }
        Precision::Month => start.format("%B %Y").to_string(),
        Precision::Year => start.year().to_string(),
        _ if year_stated && written.contains(char::is_numeric) => written.to_owned(),
        _ => format!("{} to {}", start.format("%B %Y"), end.pred_opt().unwrap_or(end).format("%B %Y")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_date_is_told_from_the_day_that_it_was_said() {
        let said_on = "2023-05-08".parse().expect("a day");
        for (text, expected) in [
            ("I went yesterday", "7 May 2023"),
            ("I went last week", "the week before 8 May 2023"),
            ("I go next month", "June 2023"),
            ("I went two years ago", "2021"),
            ("I went in the 1990s", "1990s"),
        ] {
            assert_eq!(nearest(text, said_on, &(0..1), &(0..text.len())).as_deref(), Some(expected));
        }
    }
}
