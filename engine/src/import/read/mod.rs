//! Cuts each syntax into records: named values, with no meaning given to the names yet.

mod archive;
mod decode;
mod document;
mod json;
mod lines;
mod rdf;
mod rdf_cards;
mod rdf_rest;
mod sqlite;
mod table;
mod transcript;
mod triples;
mod vcard;

use std::io::{self, BufRead, Read};
use std::path::Path;

use oxigraph::io::{JsonLdProfileSet, RdfFormat};
use serde_json::json;

pub(crate) use self::decode::read_document;
pub use self::decode::{decoded, is_utf_16};
pub(crate) use self::document::{day_in, day_in_name, section_memory, shared_fields};
pub(super) use self::json::LISTS;
pub(super) use self::lines::Lines;
pub(super) use self::table::Header;
pub(super) use self::transcript::{Client, field_names};
pub(super) use self::vcard::is_vcard;
use super::ImportFormat;
use super::input::Input;
use super::record::{Record, fields_of};
use crate::{Error, Limits, Result};

/// An error here is the input's as a whole, and ends the import.
pub(super) type Records<'a> = Box<dyn Iterator<Item = Result<Record>> + 'a>;

/// How much of an input decides its format.
const HEAD_BYTES: u64 = 64 << 10;

/// A copy of the start of a text, and the whole text.
pub(super) fn with_head(mut text: impl BufRead) -> Result<(String, impl BufRead)> {
    let mut bytes = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok((String::from_utf8_lossy(&bytes).into_owned(), io::Cursor::new(bytes).chain(text)))
}

/// `head` is a copy of the start of `text`.
pub(super) fn records<'a>(
    format: ImportFormat,
    head: &str,
    text: impl BufRead + 'a,
    input: &Input,
) -> Result<Records<'a>> {
    let (path, limits) = (input.name.as_deref(), &input.limits);
    let syntax = match format {
        ImportFormat::Sqlite => return sqlite::records(input.path.as_deref()),
        ImportFormat::Json => return Ok(json::records(text, longest_row(limits))),
        ImportFormat::Jsonl => return Ok(lines::records(Lines::new(text, limits))),
        ImportFormat::Csv => return table::records(head, Lines::new(text, limits), input),
        ImportFormat::VCard => return vcard::records(head, Lines::new(text, limits), input),
        ImportFormat::Transcript => return Ok(transcript::records(Client::required(head)?, text, input)),
        ImportFormat::Zip => return archive::records(input),
        ImportFormat::Text => return Ok(document::paragraphs(Lines::new(text, limits), path)),
        ImportFormat::Markdown => return Ok(document::sections(head, Lines::new(text, limits), path)),
        ImportFormat::Turtle => RdfFormat::Turtle,
        ImportFormat::NTriples => RdfFormat::NTriples,
        ImportFormat::NQuads => RdfFormat::NQuads,
        ImportFormat::TriG => RdfFormat::TriG,
        ImportFormat::RdfXml => RdfFormat::RdfXml,
        ImportFormat::JsonLd => RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() },
    };
    let mut graph = triples::Graph::read(text, syntax)?;
    let mut records = std::mem::take(&mut graph.errors);
    records.extend(if graph.is_export() { rdf::records(&graph) } else { rdf_cards::records(&graph) });
    // A file's memories can be forgotten together. Those of an export have sources of their own.
    let rows = records.iter_mut().filter_map(|record| record.fields.as_mut().ok());
    for (row, path) in
        rows.filter(|row| !row.contains_key("id")).zip(path.and_then(Path::to_str).into_iter().cycle())
    {
        row.extend(row.contains_key("content").then(|| ("source".to_owned(), json!({ "path": path }))));
    }
    Ok(Box::new(records.into_iter().map(Ok)))
}

/// Quoting a row for a request can double it, and the batch before it needs room too.
pub(super) fn longest_row(limits: &Limits) -> usize {
    limits.request_bytes / 3
}

pub(super) fn too_long(longest: usize) -> Error {
    Limits::exceeded(&format!("it is over {longest} bytes long"), "split it", "request_bytes")
}

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::invalid(format!("cannot read the input: {error}; check that it is a readable file"))
}
