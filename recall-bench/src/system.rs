//! What the harness needs of a memory system, and how an answer names its sources.

use chrono::{Datelike, NaiveDate, TimeDelta};
use memlace_api::Result;

/// The date of day 1 where nothing gives another, as in the benchmark.
pub(super) const DEFAULT_EPOCH: NaiveDate = NaiveDate::from_ymd_opt(2024, 1, 1).expect("a real date");
const SOURCES: &str = "Sources:";

/// One day's log.
pub(crate) struct Day {
    pub number: u32,
    pub date: NaiveDate,
    pub content: String,
    pub persona: String,
    pub arcs: Vec<String>,
}

/// A memory system under test.
pub(crate) trait System {
    fn name(&self) -> String;
    /// Forgets everything.
    fn setup(&mut self) -> Result<()>;
    fn ingest(&mut self, day: &Day) -> Result<()>;
    fn finalize(&mut self) -> Result<()>;
    /// `hidden` names the sessions that the asker may not learn from. The service cannot pass those on.
    fn query(&mut self, question: &str, hidden: &[&str]) -> Result<String>;
    fn teardown(&mut self) -> Result<()>;
}

/// The date so many days on, if its year has four digits.
pub(super) fn days_after(date: NaiveDate, days: i64) -> Option<NaiveDate> {
    date.checked_add_signed(TimeDelta::try_days(days)?).filter(|date| (1..=9999).contains(&date.year()))
}

/// The service's reply is only text, so the days cited go on its last line.
pub(super) fn with_sources(answer: &str, dates: impl IntoIterator<Item = NaiveDate>) -> String {
    let dates: Vec<_> = distinct(dates).iter().map(NaiveDate::to_string).collect();
    if dates.is_empty() { answer.to_owned() } else { format!("{answer}\n\n{SOURCES} {}", dates.join(", ")) }
}

/// An answer without its line of sources, and the days on that line.
pub(super) fn split_sources(reply: &str) -> (&str, Vec<NaiveDate>) {
    let reply = reply.trim();
    let (answer, last) = reply.rsplit_once('\n').unwrap_or(("", reply));
    let listed = last.trim().strip_prefix(SOURCES).unwrap_or_default();
    let words = listed.split(|c: char| !c.is_ascii_digit() && c != '-');
    let dates = distinct(words.filter_map(|word| word.parse().ok()));
    (if dates.is_empty() { reply } else { answer.trim_end() }, dates)
}

fn distinct(dates: impl IntoIterator<Item = NaiveDate>) -> Vec<NaiveDate> {
    let mut seen = std::collections::HashSet::new();
    dates.into_iter().filter(|date| seen.insert(*date)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn sources_come_back_from_a_reply(answer in "[a-z]{1,8}(\n[a-z]{1,8})?", days in prop::collection::vec(0..5_i64, 0..6)) {
            let dates: Vec<_> = days.iter().filter_map(|days| days_after(DEFAULT_EPOCH, *days)).collect();
            let reply = with_sources(&answer, dates.clone());
            prop_assert_eq!(split_sources(&reply), (answer.as_str(), distinct(dates)));
        }
    }
}
