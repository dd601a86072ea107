//! A table's row, a contact or an RDF subject, as a memory whose text is a Markdown card:
//!
//! ```text
//! # Ada Voss
//! - Type: person
//! - Company: Fernwick Labs
//!
//! Notes, as prose.
//! ```
//!
//! Facts come from a card as they do from any note, so no key is given a predicate here.

mod address_books;
mod subject;

use std::collections::HashSet;

use chrono::{Datelike, NaiveDate};
use memlace_text::bare;
use memlace_text::fields::Key;
use memlace_text::markdown::escaped_with_wiki_links;
use serde_json::json;

pub(super) use self::address_books::{address, labelled, plain_cells, plain_header};
use self::subject::Subject;
pub(super) use self::subject::{is_name, names_subject};
use super::DateOrder;
use super::convert::dates;
use super::line::Fields;
use super::record::fields_of;
use crate::Result;
use crate::time::{self, Timezone};

/// Keys with their values, in order. A key may repeat.
pub(super) type Cells = Vec<(String, String)>;

const PROSE: &[&str] = &["note", "notes", "comment", "comments", "remarks", "description", "bio"];
const TAGS: &[&str] = &["tags", "categories", "labels"];
/// These describe the memory, and not its subject.
const OF_MEMORY: &[&str] = &["namespace", "created_at"];
/// A key with one of these words may have a date for its value.
const OF_DATES: &[&str] =
    &["date", "birthday", "birthdate", "bday", "dob", "born", "died", "founded", "anniversary"];

pub(super) fn card(mut cells: Cells, order: Option<DateOrder>) -> Result<Fields> {
    cells.retain(|(_, value)| !value.trim().is_empty());
    let Subject { name, kind } = Subject::take(&mut cells)?;
    let mut lines = vec![format!("# {}", as_text(&name))];
    lines.extend(kind.map(|kind| format!("- Type: {kind}")));
    let (mut notes, mut tags, mut own) = (Vec::new(), Vec::new(), Fields::new());
    for (key, value) in &cells {
        match bare(key).as_str() {
            word if PROSE.contains(&word) => notes.push(value.trim()),
            word if TAGS.contains(&word) => tags.extend(value.split([',', ';', '|']).map(str::trim)),
            _ if OF_MEMORY.contains(&key.as_str()) => drop(own.insert(key.clone(), value.as_str().into())),
            _ => {
                let is_of_date = Key::read(key).noun.split('_').any(|word| OF_DATES.contains(&word));
                let date = is_of_date.then(|| day(value, order)).flatten();
                let parts: Vec<_> = value.lines().map(str::trim).filter(|part| !part.is_empty()).collect();
                let line = format!("{}: {}", sentence_case(key), date.unwrap_or_else(|| parts.join(", ")));
                lines.push(format!("- {}", as_text(&line)));
            }
        }
    }
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    notes.dedup();
    let content = notes.iter().fold(lines.join("\n"), |text, note| text + "\n\n" + note);
    own.extend(fields_of(json!({"content": content, "tags": tags})));
    Ok(own)
}

/// "Mobile Phone" would look like a name. Words such as "ID" and "GitHub" keep their capitals.
fn sentence_case(key: &str) -> String {
    let words = key.split([' ', ':']).filter(|word| !word.is_empty()).map(|word| {
        if word.chars().skip(1).any(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() }
    });
    let key = words.collect::<Vec<_>>().join(" ");
    let (first, rest) = key.split_at(key.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// Escapes only a text that could be taken for markup, since a backslash would be in the way in an address.
fn as_text(text: &str) -> String {
    let has_pair = ["*", "`", "~", "__", "%%", "=="].iter().any(|sign| text.matches(sign).count() > 1);
    if has_pair || text.contains(['<', '\n']) || text.contains("](") {
        escaped_with_wiki_links(text)
    } else {
        text.to_owned()
    }
}

/// A date in one spelling. `None` if it could be two days, or is no day at all, and so stays as it was written.
fn day(text: &str, order: Option<DateOrder>) -> Option<String> {
    let text = text.trim();
    // Apple gives a birthday without a year the year 1604, which has a 29 February.
    if let Some(rest) = text.strip_prefix("--").or(text.strip_prefix("1604-")) {
        let day = NaiveDate::parse_from_str(&format!("1604{}", rest.replace('-', "")), "%Y%m%d").ok()?;
        return Some(day.format("%-d %B").to_string());
    }
    let written = dates::parse(text, order, Some(Timezone::UTC)).ok()?;
    let day = written.timezone.unwrap_or(Timezone::UTC).day(written.time);
    let has_clock = text.contains(':') && !text.contains("00:00:00");
    // Two digits do not tell 1965 from 2065.
    let is_guess = day > time::day(time::now()) && !text.contains(&day.year().to_string());
    (!has_clock && !is_guess).then(|| day.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_respelt_only_if_it_is_sure() {
        let read = |text| day(text, None).unwrap_or_default();
        assert_eq!(
            ["19900402", "4/23/1965", "2 Apr 1990"].map(read),
            ["1990-04-02", "1965-04-23", "1990-04-02"]
        );
        assert_eq!(["--0229", "--04-02", "1604-04-02"].map(read), ["29 February", "2 April", "2 April"]);
        assert_eq!(["4/2/1990", "23-Apr-65", "1990", "2025-03-14 09:30"].map(read), ["", "", "", ""]);
        assert_eq!(day("4/2/1990", Some(DateOrder::Mdy)).as_deref(), Some("1990-04-02"));
    }

    #[test]
    fn a_number_is_a_date_only_under_a_key_for_dates() -> Result<()> {
        let cells = [("Name", "Ada"), ("Candidate", "45730"), ("Start date", "45730")];
        let card = card(cells.map(|(key, value)| (key.to_owned(), value.to_owned())).into(), None)?;
        assert_eq!(card["content"], "# Ada\n- Candidate: 45730\n- Start date: 2025-03-14");
        Ok(())
    }
}
