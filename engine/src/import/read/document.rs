//! The memories of a text or Markdown file: where each came from, and when it was written.

use std::collections::HashMap;
use std::path::Path;

use chrono::NaiveDate;
use memlace_text::markdown::{FrontMatter, Section, Splitter};
use serde_json::json;

use super::{Lines, Record, Records};
use crate::import::convert::{canonical_name, tidied};
use crate::import::line::{Fields, from_fields};
use crate::index::digest;
use crate::note::front_matter_section;
use crate::{NewMemory, Result};

pub fn paragraphs<'a>(lines: Lines<'a>, path: Option<&Path>) -> Records<'a> {
    records(lines, Splitter::by_paragraph(), FrontMatter::default(), None, path)
}

pub fn sections<'a>(head: &str, lines: Lines<'a>, path: Option<&Path>) -> Records<'a> {
    let front = FrontMatter::of(head).unwrap_or_default();
    let first = path.and_then(|path| front_matter_section(path, head, &front));
    records(lines, Splitter::by_section(), front, first, path)
}

fn records<'a>(
    lines: Lines<'a>,
    splitter: Splitter,
    front: FrontMatter,
    first: Option<Section>,
    path: Option<&Path>,
) -> Records<'a> {
    let mut document = Document {
        lines,
        splitter,
        first_line: front.lines + 1,
        shared: shared_fields(front, path),
        path: path.map(|path| path.to_string_lossy().into_owned()),
        repeats: HashMap::new(),
    };
    let first = first.map(|section| Ok(document.memory(section)));
    Box::new(first.into_iter().chain(std::iter::from_fn(move || document.record().transpose())))
}

struct Document<'a> {
    lines: Lines<'a>,
    splitter: Splitter,
    first_line: usize,
    shared: Fields,
    path: Option<String>,
    /// How often each text has occurred.
    repeats: HashMap<u64, usize>,
}

impl Document<'_> {
    fn record(&mut self) -> Result<Option<Record>> {
        while let Some(line) = self.lines.next().transpose()? {
            match line.text {
                _ if line.number < self.first_line => {}
                Err(error) => return Ok(Some(Record::new(line.number, Err(error)))),
                Ok(text) => {
                    if let Some(section) = self.splitter.push(line.number, &text) {
                        return Ok(Some(self.memory(section)));
                    }
                }
            }
        }
        Ok(self.splitter.finish().map(|section| self.memory(section)))
    }

    fn memory(&mut self, section: Section) -> Record {
        let repeat = self.repeats.entry(digest(&[&section.text])).or_default();
        *repeat += 1;
        let (line, mut fields) =
            (section.start_line, section_fields(self.shared.clone(), section, self.path.as_deref()));
        // A section is identified by its text and this count, not by its lines, so moving it does not store it again.
        if let Some(source) = fields.get_mut("source") {
            source["occurrence"] = (*repeat).into();
        }
        Record::new(line, Ok(fields))
    }
}

fn section_fields(mut fields: Fields, section: Section, path: Option<&str>) -> Fields {
    let Section { text, start_line, end_line, headings } = section;
    if let Some(path) = path {
        fields.insert("source".into(), json!({"path": path, "start_line": start_line, "end_line": end_line}));
    }
    if !headings.is_empty() {
        fields["metadata"]["headings"] = headings.into();
    }
    fields.insert("content".into(), text.into());
    fields
}

/// A section as an import would store it, except that an invalid date, as in a template, is ignored.
pub fn section_memory(shared: Fields, section: Section, path: &Path) -> Result<NewMemory> {
    let mut fields = section_fields(shared, section, path.to_str());
    let tidy = tidied(fields.clone(), None).or_else(|_| {
        fields.insert("created_at".into(), day_in_name(path).map(|day| day.to_string()).into());
        tidied(fields, None)
    });
    from_fields(&tidy?)
}

/// The fields that every memory of the file gets. A page's own `id` or `namespace` becomes metadata.
pub fn shared_fields(front: FrontMatter, path: Option<&Path>) -> Fields {
    let (mut fields, mut metadata) = (Fields::new(), Fields::new());
    for (name, value) in front.fields.into_iter().filter(|(_, value)| !value.is_empty()) {
        match canonical_name(&name) {
            Some(known @ ("created_at" | "tags" | "speaker" | "session")) if !fields.contains_key(known) => {
                fields.insert(known.into(), value.into())
            }
            _ => metadata.insert(name, value.into()),
        };
    }
    if let Some(day) = path.and_then(day_in_name) {
        fields.entry("created_at").or_insert(day.to_string().into());
    }
    fields.insert("metadata".into(), metadata.into());
    fields
}

/// The day in a file's name, or spread over its folders as in `2025/03/14.md`.
pub fn day_in_name(path: &Path) -> Option<NaiveDate> {
    let name = path.file_stem()?.to_str()?;
    let nested = || {
        let month = path.parent()?;
        day_in(&format!("{}/{}/{name}", month.parent()?.file_name()?.to_str()?, month.file_name()?.to_str()?))
    };
    day_in(name).or_else(|| nested().filter(|_| name.len() == 2))
}

/// The first day that is written year first: `2025-03-14`, `2025_03_14` or `20250314`.
pub fn day_in(name: &str) -> Option<NaiveDate> {
    let numbers: Vec<_> = name.split(|c: char| !c.is_ascii_digit()).collect();
    let apart = numbers.windows(3).find_map(|parts| match parts {
        [year, month, day] if (year.len(), month.len(), day.len()) == (4, 2, 2) => {
            NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
        }
        _ => None,
    });
    // A Zettelkasten adds the hour and minute, and perhaps the second.
    let is_stamp = |number: &&&str| [8, 12, 14].contains(&number.len()) && number.starts_with("20");
    apart.or_else(|| {
        numbers
            .iter()
            .filter(is_stamp)
            .find_map(|number| NaiveDate::parse_from_str(&number[..8], "%Y%m%d").ok())
    })
}
