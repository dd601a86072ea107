//! Tries the native libraries or one model in a process of its own, which may crash or never start.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use memlace_api::{Error, ErrorKind, Result};
use memlace_models::{EmbedderChoice, ExtractorSettings, Models, Precision, Purpose};
use memlace_text::Document;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::socket::client::{daemon_binary, daemon_command};
use crate::socket::protocol::{receive, send};

pub(super) const FLAG: &str = "--probe";
const SAMPLE: &str = "Ingrid Solheim lives in Bergen.";

/// What to try.
#[derive(Serialize, Deserialize)]
enum Probe {
    Libraries,
    Model { job: Job, models_folder: Option<PathBuf> },
}

/// A model, by what it is for.
#[derive(Clone, Serialize, Deserialize)]
pub enum Job {
    /// Find the names in a sentence.
    Extract {
        /// A name or a folder.
        model: String,
        /// The arithmetic to run it in.
        precision: Precision,
    },
    /// Embed a sentence.
    Embed {
        /// A name or a folder.
        model: String,
    },
    /// Score a passage with the cross-encoder.
    Rerank,
    /// Pick an answer out of a passage.
    Read,
}

/// What the daemon's program says of itself.
#[derive(Serialize, Deserialize)]
pub struct Libraries {
    /// The version of memlace that it is.
    pub version: String,
    /// The folder that libtorch was loaded from.
    pub libtorch: Option<String>,
    /// Whether the processor runs the int8 kernels.
    pub has_int8: bool,
}

/// The outcome of a [`Job`].
#[derive(Serialize, Deserialize)]
pub struct ModelRun {
    /// The models that were loaded for it.
    pub models: Vec<String>,
    /// The length of an embedder's vectors.
    pub dimension: Option<usize>,
}

/// Checks that the daemon's program starts, and that libtorch computes.
pub fn libraries() -> Result<Libraries> {
    Probe::Libraries.ask()
}

/// Runs one model on a sample sentence. `models_folder` is the store's setting `models`.
pub fn model(job: Job, models_folder: Option<PathBuf>) -> Result<ModelRun> {
    Probe::Model { job, models_folder }.ask()
}

impl Probe {
    /// Has `memlace-owner` carry it out.
    fn ask<T: DeserializeOwned>(&self) -> Result<T> {
        let binary = daemon_binary()?;
        let failed = |cause: &str| {
            Error::new(ErrorKind::Storage, format!("{} does not run: {cause}", binary.display()))
        };
        let mut daemon = daemon_command(&binary);
        let output = daemon.arg(FLAG).arg(json!(self).to_string()).stdin(Stdio::null()).output();
        let output = output.map_err(|error| failed(&error.to_string()))?;
        receive(&mut output.stdout.as_slice()).unwrap_or_else(|_| {
            // MKL complains on standard output.
            let said = [output.stderr, output.stdout].concat();
            let (said, status) = (String::from_utf8_lossy(&said), output.status.to_string());
            let cause = said.lines().find(|line| !line.trim().is_empty()).unwrap_or(&status);
            Err(failed(cause.trim_start_matches(&format!("{}: ", binary.display()))))
        })
    }

    fn carry_out(self, models: &dyn Models) -> Result<Value> {
        Ok(match self {
            Self::Libraries => json!(Libraries {
                version: env!("CARGO_PKG_VERSION").to_owned(),
                libtorch: libtorch_folder(),
                has_int8: models.try_kernels()?,
            }),
            Self::Model { job, models_folder } => json!(run(models, job, models_folder)?),
        })
    }
}

/// The daemon's side of [`Probe::ask`].
pub(super) fn answer(probe: &OsStr, models: &dyn Models) -> Result<()> {
    let probe: Probe = serde_json::from_slice(probe.as_encoded_bytes())
        .map_err(|_| Error::invalid("this memlace-owner is of another version than the command"))?;
    send(io::stdout(), &probe.carry_out(models)).map_err(Error::output)
}

fn libtorch_folder() -> Option<String> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let line = maps.lines().find(|line| line.ends_with("/libtorch_cpu.so"))?;
    Some(Path::new(&line[line.find('/')?..]).parent()?.display().to_string())
}

fn run(models: &dyn Models, job: Job, models_folder: Option<PathBuf>) -> Result<ModelRun> {
    models.locator().look_in(models_folder);
    let mut dimension = None;
    match job {
        Job::Extract { model, precision } => {
            let document = Document { text: SAMPLE.to_owned(), ..Document::default() };
            models
                .analyse(&[document], &ExtractorSettings { ner: model, precision, ..Default::default() })?;
        }
        Job::Embed { model } => {
            let choice = EmbedderChoice::parse(None, Some(&model), None, |_| None)?;
            dimension = models.embed(&choice, Purpose::Query, vec![SAMPLE.to_owned()])?.first().map(Vec::len);
        }
        Job::Read => drop(models.read(SAMPLE, vec![SAMPLE.to_owned()])?),
        Job::Rerank => drop(models.rerank(SAMPLE, vec![SAMPLE.to_owned()])?),
    }
    Ok(ModelRun { models: models.loaded(), dimension })
}
