//! Reading memories from JSON Lines, a batch at a time.

use std::io::{BufRead, Read};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::correction::Correction;
use crate::store::{Draft, Outcome};
use crate::{Error, Limits, NewMemory, Result, Store, Version, check_namespace};

const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 128 << 10;
/// The errors that a result keeps. The rest are only counted.
const KEPT_ERRORS: usize = 100;

/// What to do with a row whose id is taken.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Conflict {
    /// Keep the stored memory.
    #[default]
    Skip,
    /// Replace it, keeping it as a version.
    Overwrite,
    /// Store the row under a new id.
    New,
}

/// How to import.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// What to do with a row whose id is taken.
    pub conflict: Conflict,
    /// Put every row in the chosen namespace, even one that names its own.
    pub ignore_row_namespaces: bool,
}

/// What an import did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Imported {
    /// Rows that were stored.
    pub imported: usize,
    /// Rows whose id was taken, or whose text was stored already.
    pub skipped: usize,
    /// Rows that could not be read.
    pub rejected: usize,
    /// Why, for the first hundred of them, each with its line.
    pub errors: Vec<String>,
}

impl Imported {
    #[doc(hidden)]
    pub fn absorb(&mut self, more: Self) {
        self.imported += more.imported;
        self.skipped += more.skipped;
        self.rejected += more.rejected;
        self.errors.extend(more.errors.into_iter().take(KEPT_ERRORS.saturating_sub(self.errors.len())));
    }
}

/// One line of a file: its text, or why it has none.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Its text.
    pub text: Result<String>,
}

/// Cuts a stream into batches of its non-blank lines, holding no more than one batch.
pub struct Batches<R> {
    input: R,
    limits: Limits,
    lines_read: usize,
}

impl<R: BufRead> Batches<R> {
    /// Batches of the lines of `input`.
    pub fn new(input: R, limits: Limits) -> Self {
        Self { input, limits, lines_read: 0 }
    }

    /// The next batch, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<Vec<Line>>> {
        let (mut lines, mut size) = (Vec::new(), 0);
        while lines.len() < BATCH_LINES && size < BATCH_BYTES.min(self.limits.request_bytes / 8) {
            let unreadable = |error| {
                Error::invalid(format!("cannot read the input: {error}; check that it is a readable file"))
            };
            let Some(text) = self.line().map_err(unreadable)? else { break };
            size += text.as_ref().map_or(0, String::len);
            if !text.as_ref().is_ok_and(|text| text.trim().is_empty()) {
                lines.push(Line { number: self.lines_read, text });
            }
        }
        Ok((!lines.is_empty()).then_some(lines))
    }

    fn line(&mut self) -> std::io::Result<Option<Result<String>>> {
        // Quoting a line for a request can double it, and the batch before it needs room too.
        let longest = self.limits.request_bytes / 3;
        let mut bytes = Vec::new();
        if self.input.by_ref().take(longest as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        self.lines_read += 1;
        if bytes.len() == longest && bytes.last() != Some(&b'\n') {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Err(Limits::exceeded(
                &format!("it is over {longest} bytes long"),
                "put one object on each line",
                "request_bytes",
            ))));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| Error::invalid("it is not valid UTF-8; save the file as UTF-8"));
        Ok(Some(text.map(|text| text.trim_start_matches('\u{FEFF}').to_owned())))
    }
}

impl Line {
    /// The line's JSON object.
    pub fn object(&self) -> Result<Map<String, Value>> {
        match serde_json::from_str(self.text.as_ref().map_err(Error::clone)?) {
            Ok(Value::Object(fields)) => Ok(fields),
            Ok(_) => Err(Error::invalid("it is not a JSON object; put one {…} on each line")),
            Err(error) => {
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                let column =
                    if error.is_eof() { String::new() } else { format!(" at column {}", error.column()) };
                Err(Error::invalid(format!(
                    "it is not valid JSON ({cause}{column}); put one whole object on each line"
                )))
            }
        }
    }

    /// An error about this line.
    pub fn blame(&self, error: Error) -> Error {
        error.at(format_args!("line {}", self.number))
    }
}

/// Reads an object whose fields all have defaults. An error names the field at fault.
pub fn from_fields<T: serde::de::DeserializeOwned>(fields: &Map<String, Value>) -> Result<T> {
    T::deserialize(fields).map_err(|error| {
        let fails_alone = |(name, value): &(&String, &Value)| {
            T::deserialize(&Map::from_iter([((*name).clone(), (*value).clone())])).is_err()
        };
        let field = fields.iter().find(fails_alone).map_or("a field", |(name, _)| name);
        Error::invalid(format!("`{field}` is wrong: {error}"))
    })
}

enum Parsed {
    Memory(Box<Draft>),
    Correction(String, Box<Correction>),
}

fn parse(line: &Line, namespace: &str, options: ImportOptions, limits: &Limits) -> Result<Parsed> {
    let mut fields = line.object()?;
    let namespace = match fields.remove("namespace").filter(|_| !options.ignore_row_namespaces) {
        None | Some(Value::Null) => namespace.to_owned(),
        Some(Value::String(own)) => own,
        Some(_) => return Err(Error::invalid("`namespace` is not text; put it in quotes")),
    };
    check_namespace(&namespace)?;
    let exported = |what: &str, error| {
        Error::invalid(format!("`{what}` is not as memlace exports it ({error}); export it again"))
    };
    if !fields.contains_key("content") {
        let correction = fields
            .remove("correction")
            .ok_or_else(|| Error::invalid("it has no `content`; give each row its text under that name"))?;
        return Ok(Parsed::Correction(
            namespace,
            serde_json::from_value(correction).map_err(|error| exported("correction", error))?,
        ));
    }
    let history = fields
        .remove("history")
        .map(serde_json::from_value::<Vec<Version>>)
        .transpose()
        .map_err(|error| exported("history", error))?;
    let history =
        history.into_iter().flatten().filter_map(|version| Some((version.memory, version.replaced_at?)));
    let mut memory: NewMemory = from_fields(&fields)?;
    let known = serde_json::json!(NewMemory::default());
    for (name, value) in fields.into_iter().filter(|(name, _)| known.get(name).is_none()) {
        memory.metadata.entry(name).or_insert(value);
    }
    Ok(Parsed::Memory(Box::new(Draft {
        memory: memory.into_memory(&namespace, limits)?,
        history: history.collect(),
    })))
}

impl Store {
    /// Stores the good lines of a batch, and reports the others.
    pub fn import(&self, namespace: &str, lines: &[Line], options: ImportOptions) -> Result<Imported> {
        check_namespace(namespace)?;
        let config = self.config();
        let (mut result, mut drafts, mut corrections) = (Imported::default(), Vec::new(), Vec::new());
        for line in lines {
            match parse(line, namespace, options, &config.limits) {
                Ok(Parsed::Memory(draft)) => drafts.push(*draft),
                Ok(Parsed::Correction(namespace, correction)) => corrections.push((namespace, correction)),
                Err(error) => result.errors.push(line.blame(error).to_string()),
            }
        }
        result.rejected = result.errors.len();
        for outcome in self.ingest(&drafts, options.conflict)? {
            match outcome {
                Outcome::Stored(added) if !added.duplicate => result.imported += 1,
                _ => result.skipped += 1,
            }
        }
        for group in corrections.chunk_by(|a, b| a.0 == b.0) {
            let namespace = group[0].0.as_str();
            let mut writer = self.write(&[namespace])?;
            let known = writer.corrections(namespace, 0)?;
            for (_, correction) in group.iter().filter(|(_, correction)| !known.contains(correction)) {
                writer.add_correction(namespace, correction)?;
            }
            self.commit(writer, &[namespace])?;
        }
        Ok(result)
    }
}
