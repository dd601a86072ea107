//! A retrieval set, with the store that holds its memories.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;
use memlace_engine::import::{ImportOptions, Rows};
use memlace_engine::time::Time;
use memlace_engine::{Memory, OpenStore};
use memlace_extract::BertModels;
use memlace_models::Downloads;
use memlace_query::Search;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Result;

#[derive(Deserialize)]
pub struct Question {
    pub question: String,
    /// The [`label`] of each memory that answers it.
    pub evidence: BTreeSet<String>,
    #[serde(default)]
    pub category: String,
    #[serde(default = "default_namespace")]
    pub namespace: String,
    /// The time from which it is asked.
    pub as_of: Option<Time>,
}

impl Question {
    pub fn search(&self) -> Search {
        let mut search = Search::new(&self.question);
        (search.as_of, search.counts_as_access) = (self.as_of, false);
        search
    }
}

/// What evidence calls a memory: by its file's name if it is from a journal, and otherwise by its id.
pub fn label(memory: &Memory) -> String {
    let file = memory.source.as_ref().and_then(|source| Path::new(&source.path).file_stem());
    file.map_or_else(|| memory.id.clone(), |name| name.to_string_lossy().into_owned())
}

fn default_namespace() -> String {
    "default".to_owned()
}

pub struct Set {
    pub name: String,
    pub store: OpenStore,
    pub questions: Vec<Question>,
}

fn open(path: &Path) -> Result<File> {
    Ok(File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
}

pub fn rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let lines = (1..).zip(BufReader::new(open(path)?).lines());
    lines
        .map(|(number, line)| {
            Ok(serde_json::from_str(&line?)
                .map_err(|error| format!("{}, line {number}: {error}", path.display()))?)
        })
        .collect()
}

fn import(store: &OpenStore, path: &Path) -> Result<()> {
    let memories = open(path)?;
    let bar = ProgressBar::new(memories.metadata()?.len());
    let mut batches =
        Rows::from_reader(bar.wrap_read(memories), ImportOptions::default(), store.config().limits.clone())?;
    while let Some(lines) = batches.read()? {
        let report = store.import(&default_namespace(), &lines, ImportOptions::default(), None)?;
        if let Some(error) = report.errors.first() {
            return Err(format!("{}, {error}", path.display()).into());
        }
    }
    bar.finish_and_clear();
    Ok(())
}

impl Set {
    /// Imports whatever the set's store does not hold yet, and reads again what is out of date.
    pub fn open(folder: &Path, stores: &Path) -> Result<Self> {
        let mut questions: Vec<Question> = rows(&folder.join("questions.jsonl"))?;
        questions.retain(|question| !question.evidence.is_empty());
        let name = folder.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let store = OpenStore::open(&stores.join(&name), Arc::new(BertModels::new(Downloads::Fetch)))?;
        match folder.join("memory") {
            journal if journal.is_dir() => drop(store.sync(&default_namespace(), &journal, false)?),
            _ => import(&store, &folder.join("memories.jsonl"))?,
        }
        let set = Self { name, store, questions };
        for namespace in set.namespaces() {
            let mut next = Some(0);
            while let Some(after) = next {
                next = set.store.reextract(namespace, after)?.next;
            }
        }
        Ok(set)
    }

    pub fn namespaces(&self) -> Vec<&str> {
        self.questions
            .iter()
            .map(|question| question.namespace.as_str())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// A namespace other than the question's own, if the set has one. Each gets its turn.
    pub fn wrong_namespace(&self, question: usize) -> Option<&str> {
        let mut others = self.namespaces();
        others.retain(|other| *other != self.questions[question].namespace);
        others.get(question % others.len().max(1)).copied()
    }
}
