//! Importing files of every format. Only `stores` needs a store; the rest test the reading side.

mod cards;
mod dates;
mod documents;
mod json;
mod properties;
mod rdf;
mod recall;
mod shared_samples;
mod stores;
mod tables;
mod transcripts;

use std::path::Path;

use memlace::ImportOptions;
use memlace_engine::Limits;
use memlace_engine::import::Rows;
use serde_json::Value;

use crate::support::column;

/// An input's good rows as a JSON list, and the messages for its bad ones.
#[derive(Debug, PartialEq)]
struct Reading {
    rows: Value,
    errors: Vec<String>,
}

impl Reading {
    fn of(mut input: Rows) -> Self {
        let (mut rows, mut errors) = (Vec::new(), Vec::new());
        while let Some(lines) = input.read().unwrap() {
            for line in lines {
                match line.object() {
                    Ok(row) => rows.push(row),
                    Err(error) => errors.push(line.blame(error).to_string()),
                }
            }
        }
        Self { rows: rows.into(), errors }
    }

    fn texts(&self) -> Vec<String> {
        column(&self.rows, "content")
    }

    /// Where each bad row is.
    fn places(&self) -> Vec<&str> {
        self.errors.iter().map(|error| error.split(':').next().unwrap()).collect()
    }
}

fn read(input: impl AsRef<[u8]>) -> Reading {
    read_with(input, ImportOptions::default())
}

fn read_with(input: impl AsRef<[u8]>, options: ImportOptions) -> Reading {
    Reading::of(Rows::from_reader(input.as_ref(), options, Limits::default()).unwrap())
}

fn read_file(path: &Path) -> Reading {
    Reading::of(Rows::from_file(path, ImportOptions::default(), Limits::default()).unwrap())
}

fn read_named(name: &str, contents: impl AsRef<[u8]>) -> Reading {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    read_file(&folder.path().join(name))
}

/// Why an input is refused as a whole.
fn refusal(input: impl AsRef<[u8]>, options: ImportOptions) -> String {
    Rows::from_reader(input.as_ref(), options, Limits::default()).err().unwrap().to_string()
}

fn in_format(name: &str) -> ImportOptions {
    let mut options = ImportOptions::default();
    options.format = Some(name.parse().unwrap());
    options
}
