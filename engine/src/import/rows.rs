//! From an input of any format to batches of lines.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::convert::Converter;
use super::input::{Input, Meter, Metered};
use super::read::{self, Lines, Records, decoded, with_head};
use super::{Column, ImportOptions, Line, detect};
use crate::{Error, Limits, Result};

const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 128 << 10;

/// An input of any format, as batches of lines for [`Store::import`](crate::Store::import).
pub struct Rows<'a> {
    /// `None` after the last one.
    records: Option<Records<'a>>,
    converter: Converter,
    ready: VecDeque<Line>,
    limits: Limits,
    lines_given: usize,
    meter: Arc<Meter>,
}

impl<'a> Rows<'a> {
    /// Reads a file. Its name helps to tell the format, and is the source of a text's memories.
    pub fn from_file(path: &Path, options: ImportOptions, limits: Limits) -> Result<Self> {
        Self::open_file(path, Input { options, limits, is_local: true, ..Input::default() })
    }

    /// Reads a stream, and touches no file.
    pub fn from_reader(stream: impl Read + 'a, options: ImportOptions, limits: Limits) -> Result<Self> {
        Self::open(stream, Input { options, limits, ..Input::default() })
    }

    /// Reads a file's bytes, which come with its name, and touches no file.
    pub fn from_upload(
        bytes: &'a [u8],
        name: Option<&str>,
        options: ImportOptions,
        limits: Limits,
    ) -> Result<Self> {
        let name = name.and_then(|name| Path::new(name).file_name()).map(Into::into);
        Self::open(bytes, Input { options, limits, name, ..Input::default() })
    }

    /// Reads what a command names, which is a file or `-` for standard input, with other names for a table's columns.
    pub fn from_argument(
        path: &Path,
        options: ImportOptions,
        limits: Limits,
        columns: &[Column],
    ) -> Result<Self> {
        let input = Input { options, limits, is_local: true, columns: columns.to_vec(), ..Input::default() };
        if path == Path::new("-") {
            Self::open(io::stdin().lock(), input)
        } else {
            Self::open_file(path, input)
        }
    }

    fn open_file(path: &Path, mut input: Input) -> Result<Self> {
        let failed =
            |error| Error::invalid(format!("cannot read {}: {error}; check the path", path.display()));
        let file = File::open(path).map_err(failed)?;
        let about = file.metadata().map_err(failed)?;
        if about.is_dir() {
            return Err(Error::invalid(format!("{} is a folder; name the files in it", path.display())));
        }
        // A pipe's name says nothing of what flows through it.
        input.path = about.is_file().then(|| path.canonicalize()).transpose().map_err(failed)?;
        input.name.clone_from(&input.path);
        input.meter.start(about.len());
        Self::open(file, input).map_err(|error| error.at(path.display()))
    }

    fn open(stream: impl Read + 'a, input: Input) -> Result<Self> {
        let (head, text) = with_head(decoded(Metered(stream, input.meter.clone())))?;
        let format = input.options.format.map_or_else(|| detect::format(&head, &input), Ok)?;
        Ok(Self {
            records: Some(read::records(format, &head, text, &input)?),
            converter: Converter::new(ImportOptions { format: Some(format), ..input.options }),
            ready: VecDeque::new(),
            limits: input.limits,
            lines_given: 0,
            meter: input.meter,
        })
    }

    /// The next batch, or `None` at the end. A bad row is a line with an error, and fails nothing here.
    pub fn read(&mut self) -> Result<Option<Vec<Line>>> {
        let limits = self.limits.clone();
        batch(&limits, || self.next_line())
    }

    /// Roughly how much of a file has been given out, from 0 to 1. `None` for a stream.
    pub fn progress(&self) -> Option<f64> {
        let waiting = self.ready.len() + self.records.as_ref().map_or(0, |records| records.size_hint().0);
        Some(self.meter.share()? * self.lines_given as f64 / (self.lines_given + waiting).max(1) as f64)
    }

    fn next_line(&mut self) -> Result<Option<Line>> {
        while let (true, Some(records)) = (self.ready.is_empty(), &mut self.records) {
            match records.next().transpose()? {
                Some(record) => self.ready.extend(self.converter.convert(record)),
                None => {
                    self.records = None;
                    self.ready.extend(self.converter.finish());
                }
            }
        }
        let Some(mut line) = self.ready.pop_front() else { return Ok(None) };
        self.lines_given += 1;
        let longest = read::longest_row(&self.limits);
        if line.size() > longest {
            line.text = Err(read::too_long(longest));
        }
        Ok(Some(line))
    }
}

/// Cuts a stream into batches of its non-blank lines as they are, holding no more than one batch.
pub struct Batches<'a> {
    lines: Lines<'a>,
    limits: Limits,
}

impl<'a> Batches<'a> {
    /// Batches of the lines of `input`.
    pub fn new(input: impl Read + 'a, limits: Limits) -> Self {
        Self { lines: Lines::new(decoded(input), &limits), limits }
    }

    /// The next batch, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<Vec<Line>>> {
        batch(&self.limits, || self.lines.find(|line| !line.as_ref().is_ok_and(Line::is_blank)).transpose())
    }
}

fn batch(limits: &Limits, mut next: impl FnMut() -> Result<Option<Line>>) -> Result<Option<Vec<Line>>> {
    let (mut lines, mut size) = (Vec::new(), 0);
    while lines.len() < BATCH_LINES && size < BATCH_BYTES.min(limits.request_bytes / 8) {
        let Some(line) = next()? else { break };
        size += line.size();
        lines.push(line);
    }
    Ok((!lines.is_empty()).then_some(lines))
}
