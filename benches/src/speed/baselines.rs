//! Runs the Python programs of baselines/. Each reads its task as JSON, and replies in JSON.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::copies::Copies;
use super::timing::{Queries, Times};
use crate::Result;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/baselines");

/// Without a Python, every measurement is `None`.
pub struct Baselines {
    python: Option<PathBuf>,
    folder: PathBuf,
}

impl Baselines {
    pub fn new(python: Option<PathBuf>, folder: PathBuf) -> Self {
        Self { python, folder }
    }

    pub fn onnx_embedding(&self, queries: Queries) -> Result<Option<Times>> {
        self.run("onnx_embedding.py", json!(queries))
    }

    pub fn lancedb_search(&self, copies: &Copies, size: usize, queries: Queries) -> Result<Option<Times>> {
        let folder = self.folder.join(format!("{size}.lancedb"));
        let mark = folder.join("indexed");
        if self.python.is_some() && !mark.exists() {
            write_chunks(copies, size, &folder)?;
            self.run::<Value>("lancedb_index.py", json!({ "folder": folder }))?;
            fs::write(mark, "")?;
        }
        self.run("lancedb_search.py", json!({ "folder": folder, "queries": queries }))
    }

    /// The milliseconds that the NER model takes over the sentences, and the embedder over the chunks.
    pub fn pytorch_models(&self, sentences: &[String], chunks: &[String]) -> Result<Option<f64>> {
        self.run("pytorch_models.py", json!({ "sentences": sentences, "chunks": chunks }))
    }

    fn run<T: DeserializeOwned>(&self, program: &str, task: Value) -> Result<Option<T>> {
        let Some(python) = &self.python else { return Ok(None) };
        let mut child = Command::new(python)
            .arg(Path::new(PROGRAMS).join(program))
            // LanceDB would log a warning with each search, and be timed doing it.
            .envs([("LANCEDB_LOG", "error"), ("HF_HUB_DISABLE_PROGRESS_BARS", "1")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {}: {error}", python.display()))?;
        let sent = child.stdin.take().map(|mut input| input.write_all(task.to_string().as_bytes()));
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Err(format!("the baseline {program} failed ({})", output.status).into());
        }
        sent.transpose()?;
        Ok(Some(serde_json::from_slice(&output.stdout)?))
    }
}

fn write_chunks(copies: &Copies, size: usize, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut texts = BufWriter::new(File::create(folder.join("texts.jsonl"))?);
    let mut numbers = BufWriter::new(File::create(folder.join("vectors.f32"))?);
    for (memory, analysis, vectors) in (0..size).map(|index| copies.get(index)) {
        for chunk in &analysis.chunks {
            writeln!(texts, "{}", json!(chunk.with_headings(&memory.content)))?;
        }
        vectors.iter().try_for_each(|value| numbers.write_all(&value.to_le_bytes()))?;
    }
    Ok(texts.flush().and(numbers.flush())?)
}
