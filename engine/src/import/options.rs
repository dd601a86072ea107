//! What a caller can choose about an import.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, format_names};

/// How to import.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// What to do with a row whose id is taken.
    pub conflict: Conflict,
    /// Put every row in the chosen namespace, even one that names its own.
    pub ignore_row_namespaces: bool,
    /// The input's format; detected by default.
    pub format: Option<ImportFormat>,
    /// How to read a date such as 03/04/2025. Without it, a row with such a date is rejected.
    pub date_order: Option<DateOrder>,
    /// Also store the turns of conversations that were forgotten or changed, or were said while capture was off.
    pub readmit: bool,
}

/// What to do with a row whose id is taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Conflict {
    /// Keep the stored memory.
    #[default]
    Skip,
    /// Replace it, keeping it as a version.
    Overwrite,
    /// Store the row under a new id, unless the stored memory is the same.
    New,
}

/// Which comes first in a date that is all numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DateOrder {
    /// 03/04/2025 is 3 April.
    Dmy,
    /// 03/04/2025 is 4 March.
    Mdy,
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "dmy" => Ok(Self::Dmy),
            "mdy" => Ok(Self::Mdy),
            _ => Err(Error::invalid(format!("{text:?} is not a date order; use dmy or mdy"))),
        }
    }
}

/// Another name for a column of a table, written as `HEADER=NAME`. Without a name, the column is left out.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub(super) header: String,
    pub(super) name: String,
}

impl FromStr for Column {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (header, name) = text.rsplit_once('=').ok_or_else(|| {
            Error::invalid(format!("{text:?} gives no new name; write HEADER=NAME, as in Firma=company"))
        })?;
        Ok(Self { header: header.trim().to_owned(), name: name.trim().to_owned() })
    }
}

/// An input's syntax. Which tool wrote a row is told from the row's own fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ImportFormat {
    /// One JSON object a line: ours, Python recall's or the reference memory server's.
    Jsonl,
    /// A JSON list, bare or under `results`, `memories` or `items`: Mem0's or r3's.
    Json,
    /// A table with a header, separated by commas, semicolons, tabs or bars.
    Csv,
    /// Plain text, a memory for each paragraph.
    Text,
    /// Markdown, a memory for each section.
    Markdown,
    /// Python recall's SQLite database. It can only be read from a file.
    Sqlite,
    /// RDF as Turtle.
    Turtle,
    /// RDF as N-Triples.
    NTriples,
    /// RDF as N-Quads.
    NQuads,
    /// RDF as TriG.
    TriG,
    /// RDF as RDF/XML.
    RdfXml,
    /// RDF as JSON-LD.
    JsonLd,
    /// Contacts as vCard 2.1, 3.0 or 4.0.
    VCard,
    /// A session of Claude Code, Codex or Gemini CLI, or the conversations of ChatGPT or claude.ai.
    Transcript,
    /// An export of ChatGPT or claude.ai, as it was downloaded. It can only be read from a file.
    Zip,
}

impl ImportFormat {
    /// Each format's name, and the file extensions that also mean it.
    const NAMES: [(Self, &str, &[&str]); 15] = [
        (Self::Jsonl, "jsonl", &["ndjson"]),
        (Self::Json, "json", &[]),
        (Self::Csv, "csv", &["tsv", "tab"]),
        (Self::Text, "text", &["txt"]),
        (Self::Markdown, "markdown", &["md"]),
        (Self::Sqlite, "sqlite", &["sqlite3", "db"]),
        (Self::Turtle, "turtle", &["ttl"]),
        (Self::NTriples, "ntriples", &["nt"]),
        (Self::NQuads, "nquads", &["nq"]),
        (Self::TriG, "trig", &[]),
        (Self::RdfXml, "rdfxml", &["rdf", "xml"]),
        (Self::JsonLd, "jsonld", &[]),
        (Self::VCard, "vcard", &["vcf"]),
        (Self::Transcript, "transcript", &[]),
        (Self::Zip, "zip", &[]),
    ];
}

impl FromStr for ImportFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        format_names::find(&Self::NAMES, text).map_err(|names| {
            Error::invalid(format!("{text:?} is not a format that can be imported; use one of {names}"))
        })
    }
}
