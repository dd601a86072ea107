//! From an input of any format to batches of lines.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use super::convert::Converter;
use super::read::{self, Lines, Records, decoded, unreadable};
use super::{ImportOptions, Line, detect};
use crate::{Error, Limits, Result};

const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 128 << 10;
/// How much of an input decides its format.
const HEAD_BYTES: u64 = 64 << 10;

/// An input of any format, as batches of lines for [`Store::import`](crate::Store::import).
pub struct Rows<'a> {
    /// `None` after the last one.
    records: Option<Records<'a>>,
    converter: Converter,
    ready: VecDeque<Line>,
    limits: Limits,
    lines_given: usize,
    bytes_read: Rc<Cell<u64>>,
    size: Option<u64>,
}

impl<'a> Rows<'a> {
    /// Reads a file. Its name helps to tell the format, and is the source of a text's memories.
    pub fn from_file(path: &Path, options: ImportOptions, limits: Limits) -> Result<Self> {
        let failed =
            |error| Error::invalid(format!("cannot read {}: {error}; check the path", path.display()));
        let file = File::open(path).map_err(failed)?;
        let about = file.metadata().map_err(failed)?;
        if about.is_dir() {
            return Err(Error::invalid(format!("{} is a folder; name the files in it", path.display())));
        }
        // A pipe's name says nothing of what flows through it.
        let whole_path = about.is_file().then(|| path.canonicalize()).transpose().map_err(failed)?;
        let rows = Self::open(file, whole_path.as_deref(), options, limits);
        Ok(Self { size: Some(about.len()), ..rows.map_err(|error| error.at(path.display()))? })
    }

    /// Reads a stream, and touches no file.
    pub fn from_reader(input: impl Read + 'a, options: ImportOptions, limits: Limits) -> Result<Self> {
        Self::open(input, None, options, limits)
    }

    fn open(
        input: impl Read + 'a,
        path: Option<&Path>,
        options: ImportOptions,
        limits: Limits,
    ) -> Result<Self> {
        let bytes_read = Rc::new(Cell::new(0));
        let (mut text, mut bytes) = (decoded(Counted(input, bytes_read.clone())), Vec::new());
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        let head = String::from_utf8_lossy(&bytes).into_owned();
        let format = options.format.map_or_else(|| detect::format(&head, path), Ok)?;
        let records = read::records(format, &head, io::Cursor::new(bytes).chain(text), path, &limits)?;
        Ok(Self {
            records: Some(records),
            converter: Converter::new(options),
            ready: VecDeque::new(),
            limits,
            lines_given: 0,
            bytes_read,
            size: None,
        })
    }

    /// The next batch, or `None` at the end. A bad row is a line with an error, and fails nothing here.
    pub fn read(&mut self) -> Result<Option<Vec<Line>>> {
        let limits = self.limits.clone();
        batch(&limits, || self.next_line())
    }

    /// Roughly how much of a file has been given out, from 0 to 1. `None` for a stream.
    pub fn progress(&self) -> Option<f64> {
        let read = self.bytes_read.get() as f64 / self.size.filter(|size| *size > 0)? as f64;
        let waiting = self.ready.len() + self.records.as_ref().map_or(0, |records| records.size_hint().0);
        Some(read.min(1.0) * self.lines_given as f64 / (self.lines_given + waiting).max(1) as f64)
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

struct Counted<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1.update(|total| total + *count as u64))
    }
}
