//! Tells an input's format from its name and its first lines.

use memlace_text::markdown::section_heading;
use oxigraph::io::{RdfFormat, RdfParser};
use serde_json::Value;

use super::ImportFormat::{
    self, Csv, Json, JsonLd, Jsonl, Markdown, NQuads, RdfXml, Sqlite, Text, Transcript, TriG, VCard, Zip,
};
use super::convert::is_content;
use super::input::Input;
use super::read::{Client, Header, LISTS, field_names, is_vcard};
use crate::{Error, Result};

pub(super) fn format(head: &str, input: &Input) -> Result<ImportFormat> {
    if head.starts_with("SQLite format 3\0") {
        return Ok(Sqlite);
    }
    if head.starts_with("PK\x03\x04") {
        return Ok(Zip);
    }
    let named = input.name.as_ref().and_then(|path| path.extension()?.to_str()?.parse().ok());
    let start = head.trim_start();
    match named {
        // Files of JSON and of JSON Lines often have each other's extension.
        Some(format @ (Json | Jsonl)) => Ok(json(start).unwrap_or(format)),
        Some(Text | Markdown | Sqlite) | None if is_binary(head) => Err(Error::invalid(
            "it is not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252; unpack it, or save it as CSV, JSON or text",
        )),
        Some(Text) => Ok(structured(head, input).unwrap_or(Text)),
        Some(Sqlite) | None => {
            Ok(structured(head, input).unwrap_or(if is_markdown(start) { Markdown } else { Text }))
        }
        Some(format) => Ok(format),
    }
}

fn is_binary(head: &str) -> bool {
    head.starts_with("%PDF-") || head.matches('\0').count() > 1 + head.len() / 1000
}

fn structured(head: &str, input: &Input) -> Option<ImportFormat> {
    let start = head.trim_start();
    // One bad line at the top must not turn a whole file of rows into prose.
    let has_rows = || start.lines().skip(1).take(3).filter(|line| line.starts_with("{\"")).count() > 1;
    json(start)
        .or_else(|| rdf(start))
        .or_else(|| is_vcard(start).then_some(VCard))
        .or_else(|| has_rows().then_some(Jsonl))
        .or_else(|| {
            Header::find(head, &input.columns).filter(|header| header.is_convincing(head)).map(|_| Csv)
        })
}

fn json(start: &str) -> Option<ImportFormat> {
    let opening: String = start.chars().filter(|c| !c.is_whitespace()).take(4).collect();
    let opens_with = |signs: &[&str]| signs.iter().any(|sign| opening.starts_with(sign));
    if opens_with(&["{\"@", "[{\"@"]) && ["\"@id\"", "\"@context\""].iter().any(|key| start.contains(key)) {
        return Some(JsonLd);
    }
    if field_names(start.trim_start_matches('[')).iter().any(|name| name == "@context") {
        return Some(JsonLd);
    }
    if Client::of(start).is_some() {
        return Some(Transcript);
    }
    if opens_with(&["[{", "[\""]) || opening == "[]" {
        return Some(Json);
    }
    if !opens_with(&["{\"", "{}"]) {
        return None;
    }
    let mut lines = start.lines().filter(|line| !line.trim().is_empty());
    let first = lines.next()?;
    let is_document = match crate::json::parse(first) {
        Ok(Value::Object(fields)) => {
            !fields.keys().any(|name| is_content(name))
                && LISTS.iter().any(|list| fields.get(*list).is_some_and(Value::is_array))
        }
        // The line is longer than the head, or the object goes on below, or it is a broken row.
        _ => match lines.next() {
            Some(second) => !second.starts_with('{'),
            None => LISTS.iter().any(|list| first.contains(&format!("\"{list}\""))),
        },
    };
    Some(if is_document { Json } else { Jsonl })
}

/// TriG's parser reads Turtle too, and N-Quads' reads N-Triples.
fn rdf(start: &str) -> Option<ImportFormat> {
    let first = start.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    let opens_with = |signs: &[&str]| signs.iter().any(|sign| first.starts_with(sign));
    if opens_with(&["<?xml", "<rdf:RDF"]) {
        return Some(RdfXml);
    }
    if RdfParser::from_format(RdfFormat::NQuads).for_slice(first).all(|quad| quad.is_ok()) {
        return Some(NQuads);
    }
    (opens_with(&["@prefix ", "@base ", "PREFIX ", "BASE ", "<urn:"]) && first.contains('<')).then_some(TriG)
}

fn is_markdown(start: &str) -> bool {
    start.starts_with("---\n") || start.lines().filter_map(section_heading).any(|heading| heading.level <= 2)
}
