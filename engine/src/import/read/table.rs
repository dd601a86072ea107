//! CSV and TSV.
//!
//! The `csv` crate lets a stray quote swallow the rows below it in silence. Here it costs one row, which
//! is reported.

use std::collections::{HashSet, VecDeque};

use memlace_text::bare;
use serde_json::Value;

use super::{Lines, Record, Records, longest_row};
use crate::import::card::{Cells, card, is_name, names_subject, plain_cells, plain_header};
use crate::import::convert::{is_content, is_known};
use crate::import::input::Input;
use crate::import::line::Fields;
use crate::import::{Column, DateOrder, Line};
use crate::{Error, Result};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// Titles and notes may come first.
const LAST_HEADER_LINE: usize = 30;

/// The line that names the columns.
pub struct Header {
    line: usize,
    separator: char,
    written: Vec<String>,
    /// What each column is called, if it is not left out.
    names: Vec<Option<String>>,
}

impl Header {
    /// Of the lines that name a column for a text or a name, the one that names the most columns.
    pub fn find(head: &str, columns: &[Column]) -> Option<Self> {
        let readings = (1..=LAST_HEADER_LINE).zip(head.lines()).flat_map(|(line, text)| {
            SEPARATORS.into_iter().filter_map(move |separator| {
                let written = cells(text, separator, || None)?;
                let names = written.iter().map(|header| match columns.iter().find(|it| it.is_for(header)) {
                    Some(column) => Some(column.name.clone()).filter(|name| !name.is_empty()),
                    None => Some(header.clone()),
                });
                // In a table of one column, a comma is part of the text.
                let separator = if written.len() == 1 { '\n' } else { separator };
                Some(Self { line, separator, names: names.collect(), written })
            })
        });
        readings.filter(|header| header.has(is_content) || header.has(names_subject)).max_by_key(|header| {
            let named = header.written.iter().filter(|name| !name.is_empty()).count();
            let known = header.known() + usize::from(header.has(is_name));
            (known, named, std::cmp::Reverse(header.line), header.written.len())
        })
    }

    /// Whether it makes a table of an input that could as well be prose.
    pub fn is_convincing(&self, head: &str) -> bool {
        let (width, most_words) = (self.written.len(), if self.has(is_content) { 2 } else { 6 });
        let is_label =
            |name: &String| name.split_whitespace().count() <= most_words && !name.ends_with(['.', '!', ':']);
        let mut below = head.lines().skip(self.line).skip_while(|line| line.is_empty()).map(str::to_owned);
        let first_row = below.next().and_then(|line| cells(&line, self.separator, || below.next()));
        self.written.iter().all(is_label)
            && match self.has(is_content) {
                true => self.known() > 1 || (self.line == 1 && (width > 1 || self.written == ["content"])),
                false => self.has(is_name) && width > 1 && first_row.is_some_and(|row| row.len() == width),
            }
    }

    fn has(&self, is_wanted: fn(&str) -> bool) -> bool {
        self.names.iter().flatten().any(|name| is_wanted(plain_header(name)))
    }

    fn known(&self) -> usize {
        self.names.iter().flatten().filter(|name| is_known(name)).count()
    }

    /// A blank row, a rule of dashes, a code fence, or the header again.
    fn is_decoration(&self, cells: &[String]) -> bool {
        cells == self.written || cells.iter().all(|cell| cell.chars().all(|c| "-=`".contains(c)))
    }

    /// The cells that are not empty, each with the name of its column.
    fn name(&self, cells: Vec<String>, keeps_repeats: bool) -> Result<Cells> {
        let (mut named, mut seen) = (Cells::new(), HashSet::new());
        for (column, cell) in cells.into_iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let name = match self.names.get(column) {
                Some(None) => continue,
                Some(Some(name)) if !name.is_empty() && (keeps_repeats || seen.insert(name)) => name.clone(),
                Some(_) => format!("column {}", column + 1),
                None => {
                    return Err(Error::invalid(format!(
                        "it has more cells than the header's {}; put quotes around a text that holds {:?}",
                        self.names.len(),
                        self.separator
                    )));
                }
            };
            named.push((name, cell));
        }
        Ok(named)
    }
}

impl Column {
    fn is_for(&self, header: &str) -> bool {
        bare(&self.header) == bare(header)
    }
}

pub fn records<'a>(head: &str, lines: Lines<'a>, input: &Input) -> Result<Records<'a>> {
    let Some(header) = Header::find(head, &input.columns) else {
        if head.trim().is_empty() {
            return Ok(Box::new(std::iter::empty()));
        }
        return Err(Error::invalid(
            "no header names a column of texts or of names; call one `content` or `name`, in the file or with --map HEADER=name",
        ));
    };
    if let Some(unknown) = input.columns.iter().find(|it| !header.written.iter().any(|name| it.is_for(name)))
    {
        let (name, known) = (&unknown.header, header.written.join(", "));
        return Err(Error::invalid(format!("--map names {name:?}, which is no column; use one of {known}")));
    }
    let mut table = Table {
        is_of_cards: !header.has(is_content),
        header,
        lines,
        put_back: VecDeque::new(),
        longest: longest_row(&input.limits),
        order: input.options.date_order,
    };
    Ok(Box::new(std::iter::from_fn(move || table.record().transpose())))
}

struct Table<'a> {
    header: Header,
    /// It has no column of texts, so each row is about its name.
    is_of_cards: bool,
    order: Option<DateOrder>,
    lines: Lines<'a>,
    put_back: VecDeque<Result<Line>>,
    longest: usize,
}

impl Table<'_> {
    fn record(&mut self) -> Result<Option<Record>> {
        while let Some(line) = self.line().transpose()? {
            if line.number <= self.header.line {
                continue;
            }
            match line.text.and_then(|text| self.row(&text)) {
                Ok(cells) if self.header.is_decoration(&cells) => {}
                cells => {
                    return Ok(Some(Record::new(line.number, cells.and_then(|cells| self.fields(cells)))));
                }
            }
        }
        Ok(None)
    }

    fn fields(&self, cells: Vec<String>) -> Result<Fields> {
        let cells = self.header.name(cells, self.is_of_cards)?;
        match self.is_of_cards {
            true => card(plain_cells(&cells), self.order),
            false => Ok(cells.into_iter().map(|(name, cell)| (name, Value::String(cell))).collect()),
        }
    }

    fn line(&mut self) -> Option<Result<Line>> {
        self.put_back.pop_front().or_else(|| self.lines.next())
    }

    fn row(&mut self, first: &str) -> Result<Vec<String>> {
        let (mut taken, mut size) = (Vec::new(), 0);
        let found = cells(first, self.header.separator, || {
            taken.push(self.line()?);
            let text = taken.last()?.as_ref().ok()?.text.clone().ok()?;
            size += text.len() + 1;
            (size <= self.longest).then_some(text)
        });
        found.ok_or_else(|| {
            taken.into_iter().rev().for_each(|line| self.put_back.push_front(line));
            Error::invalid(
                "a quote opens a cell and nothing closes it; close it, and double the quotes inside",
            )
        })
    }
}

/// A row's cells, trimmed. `more` gives the next line while a quote is open. `None` if it stays open.
fn cells(first: &str, separator: char, mut more: impl FnMut() -> Option<String>) -> Option<Vec<String>> {
    let (mut text, mut at, mut cells) = (first.to_owned(), 0, Vec::new());
    loop {
        let start = text.len() - text[at..].trim_start_matches(' ').len();
        let mut quoted = None;
        if text[start..].starts_with('"') {
            let close = closing_quote(&mut text, start + 1, &mut more)?;
            let after = text[close + 1..].trim_start_matches(' ');
            if after.is_empty() || after.starts_with(separator) {
                quoted = Some((text[start + 1..close].replace("\"\"", "\""), text.len() - after.len()));
            } else if text[start..close].contains('\n') {
                return None;
            }
        }
        // A cell that merely begins with a quotation keeps its quotes.
        let (cell, end) = quoted.unwrap_or_else(|| {
            let end = text[start..].find(separator).map_or(text.len(), |length| start + length);
            (text[start..end].to_owned(), end)
        });
        cells.push(cell.trim().to_owned());
        if end == text.len() {
            return Some(cells);
        }
        at = end + separator.len_utf8();
    }
}

fn closing_quote(
    text: &mut String,
    mut from: usize,
    mut more: impl FnMut() -> Option<String>,
) -> Option<usize> {
    loop {
        match text[from..].find('"').map(|offset| from + offset) {
            Some(quote) if text[quote + 1..].starts_with('"') => from = quote + 2,
            Some(quote) => return Some(quote),
            None => {
                from = text.len();
                text.extend(["\n", &more()?]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_stray_quote_costs_one_row() -> Result<()> {
        let text = "id,content\n1,\"open\n2,fine\n";
        let rows = records(text, Lines::new(text.as_bytes(), &Default::default()), &Input::default())?;
        let rows = rows.map(|row| row.map(|row| (row.line, row.fields.is_ok())));
        assert_eq!(rows.collect::<Result<Vec<_>>>()?, [(2, false), (3, true)]);
        Ok(())
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn quoted_cells_are_read_back(row in prop::collection::vec("x[aé,\" \n]{0,6}x", 1..4)) {
            let quoted = Vec::from_iter(row.iter().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))));
            let text = quoted.join(",");
            let mut lines = text.lines().map(str::to_owned);
            let first = lines.next().unwrap_or_default();
            prop_assert_eq!(cells(&first, ',', || lines.next()), Some(row));
        }
    }
}
