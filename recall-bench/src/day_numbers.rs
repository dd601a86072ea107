//! The benchmark's questions say "day 12" and "days 15 to 21", counting from a story's first log. memlace knows dates.

use chrono::NaiveDate;
use memlace_text::{Word, words};

use crate::system::days_after;

/// A question with dates in place of its day numbers, given that day `number` was on `date`.
pub(super) fn with_dates(question: &str, (number, date): (u32, NaiveDate)) -> String {
    let date_of =
        |word: &Word| days_after(date, i64::from(word.text.parse::<u16>().ok()?) - i64::from(number));
    let words = words(question);
    let (mut dated, mut done) = (String::new(), 0);
    for (at, word) in words.iter().enumerate().filter(|(_, word)| word.is_any(&["day", "days"])) {
        let Some(first) = words.get(at + 1).and_then(date_of) else { continue };
        let is_range =
            words.get(at + 2).is_some_and(|it| it.is_any(&["-", "–", "—", "to", "through", "and"]));
        let last = words.get(at + 3).filter(|_| is_range).and_then(date_of);
        let end = at + if last.is_some() { 3 } else { 1 };
        // "Day 2 of the conference" has another origin.
        if words.get(end + 1).is_none_or(|next| !next.is_any(&["of"])) {
            let until = last.map(|last| format!(" to {last}")).unwrap_or_default();
            dated += &format!("{}{first}{until}", &question[done..word.bytes.start]);
            done = words[end].bytes.end;
        }
    }
    dated + &question[done..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::DEFAULT_EPOCH;

    #[test]
    fn numbered_days_become_dates() {
        for (question, expected) in [
            ("Who called on day 12?", "Who called on 2024-01-11?"),
            ("In days 2–3, or on Day 5", "In 2024-01-01 to 2024-01-02, or on 2024-01-04"),
            ("Who spoke on day 2 of the fair, all day?", "Who spoke on day 2 of the fair, all day?"),
        ] {
            assert_eq!(with_dates(question, (2, DEFAULT_EPOCH)), expected);
        }
    }
}
