//! Turns records into lines of our JSONL. Each record's own fields tell which tool wrote it.

pub(super) mod dates;
mod fields;
mod mem0;
mod r3;
mod recall;
mod reference;

use std::collections::HashMap;

use serde_json::Value;

pub(super) use self::fields::{canonical_name, is_content, is_known, tidied};
use super::line::Fields;
use super::record::Record;
use super::{ImportFormat, ImportOptions, Line};
use crate::Result;
use crate::digest::digest;

pub(super) struct Converter {
    options: ImportOptions,
    lineages: recall::Lineages,
    /// How often each correction has occurred.
    corrections: HashMap<u64, usize>,
}

impl Converter {
    pub fn new(options: ImportOptions) -> Self {
        Self { options, lineages: recall::Lineages::default(), corrections: HashMap::new() }
    }

    pub fn convert(&mut self, Record { line, item, fields }: Record) -> Vec<Line> {
        let order = self.options.date_order;
        let rows: Vec<Result<Fields>> = match fields {
            Err(error) => vec![Err(error)],
            // Turns are in our form already.
            Ok(row) if matches!(self.options.format, Some(ImportFormat::Transcript | ImportFormat::Zip)) => {
                vec![Ok(row)]
            }
            Ok(row) if recall::is_version(&row) => {
                self.lineages.add(line, item, row, order);
                Vec::new()
            }
            Ok(row) if row.keys().any(|name| is_content(name)) => {
                vec![fields::tidied(mem0::with_date(mem0::with_owner(row), order), order)]
            }
            Ok(row) if row.contains_key("correction") => vec![Ok(self.counted(row))],
            Ok(row) if reference::is_entity(&row) => reference::entity(row),
            Ok(row) if reference::is_relation(&row) => vec![reference::relation(row)],
            Ok(row) if r3::is_item(&row) => vec![fields::tidied(r3::flattened(row), order)],
            Ok(row) => vec![Ok(row)],
        };
        rows.into_iter().map(|fields| Record { line, item, fields }.into_line()).collect()
    }

    /// The lines that had to wait for the end of the input.
    pub fn finish(&mut self) -> impl Iterator<Item = Line> + use<> {
        std::mem::take(&mut self.lineages).memories().into_iter().map(Record::into_line)
    }

    /// Numbers the repeats of a correction, so that the store can tell "merge, split, merge" from a second
    /// import.
    fn counted(&mut self, mut row: Fields) -> Fields {
        let part = |name| row.get(name).map(Value::to_string).unwrap_or_default();
        let namespace = if self.options.ignore_row_namespaces { String::new() } else { part("namespace") };
        let count = self.corrections.entry(digest(&[&namespace, &part("correction")])).or_default();
        *count += 1;
        row.insert("occurrence".into(), (*count).into());
        row
    }
}
