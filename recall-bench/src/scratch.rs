//! memlace as the system under test, on a journal and a store that last only as long as the run.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use chrono::NaiveDate;
use memlace_api::{
    Answer, Embedding, Error, LanguageModel, Operation, Result, Search, StoreOperation, answers,
};
use memlace_engine::Mode;
use memlace_server::socket::Client;
use tempfile::TempDir;

use crate::day_numbers::with_dates;
use crate::system::{Day, System, with_sources};

const NAMESPACE: &str = "bench";
const NO_RECORD: &str = "I have no record of that.";

/// memlace on a temporary store, which is removed when this is dropped.
pub struct Scratch {
    mode: Mode,
    embedding: Option<Embedding>,
    /// Writes each answer from the sentences found.
    writer: Option<Box<dyn LanguageModel>>,
    /// The store is made on first use.
    store: Option<TemporaryStore>,
}

struct TemporaryStore {
    client: Client,
    folder: TempDir,
    /// A day that comes again replaces itself, and two days with one date share a file.
    logs: HashMap<NaiveDate, BTreeMap<u32, String>>,
}

impl Drop for TemporaryStore {
    fn drop(&mut self) {
        // If this fails, the daemon exits when it finds its folder gone.
        let _ = self.client.stop();
    }
}

impl Scratch {
    /// With a `writer`, a language model writes each answer from the sentences that were found.
    pub fn new(mode: Mode, embedding: Option<Embedding>, writer: Option<Box<dyn LanguageModel>>) -> Self {
        Self { mode, embedding, writer, store: None }
    }

    fn store(&mut self) -> Result<&mut TemporaryStore> {
        let store = self.store.take().map_or_else(|| self.new_store(), Ok)?;
        Ok(self.store.insert(store))
    }

    fn new_store(&self) -> Result<TemporaryStore> {
        let folder = tempfile::Builder::new().prefix("memlace-bench-").tempdir();
        let folder = folder.map_err(|error| Error::file(&std::env::temp_dir(), error))?;
        let mut store = TemporaryStore {
            client: Client::new(&folder.path().join("store"))?,
            folder,
            logs: HashMap::new(),
        };
        store.client.mode = self.mode;
        if let Some(embedding) = self.embedding.clone() {
            store.client.call(NAMESPACE, StoreOperation::use_embedder(embedding))?;
        }
        Ok(store)
    }
}

impl System for Scratch {
    fn name(&self) -> String {
        let help = if self.writer.is_some() { " with a language model" } else { "" };
        format!("memlace {}{help}", env!("CARGO_PKG_VERSION"))
    }

    fn setup(&mut self) -> Result<()> {
        self.teardown()?;
        self.store().map(drop)
    }

    fn ingest(&mut self, day: &Day) -> Result<()> {
        let TemporaryStore { client, folder, logs } = self.store()?;
        let parts = logs.entry(day.date).or_default();
        parts.insert(day.number, day.content.clone());
        let text = parts.values().map(String::as_str).collect::<Vec<_>>().join("\n\n");
        let days = folder.path().join("journal/memory");
        let path = days.join(format!("{}.md", day.date));
        let written = fs::create_dir_all(&days).and_then(|()| fs::write(&path, text));
        written.map_err(|error| Error::file(&path, error))?;
        client.call(NAMESPACE, Operation::sync(path)).map(drop)
    }

    /// A day can be searched as soon as it is synced.
    fn finalize(&mut self) -> Result<()> {
        Ok(())
    }

    fn query(&mut self, question: &str, hidden: &[&str]) -> Result<String> {
        let TemporaryStore { client, logs, .. } = self.store()?;
        let first =
            logs.iter().filter_map(|(date, parts)| Some((*parts.keys().find(|it| **it > 0)?, *date))).min();
        let question = &first.map_or_else(|| question.to_owned(), |first| with_dates(question, first));
        let mut search = Search::new(question);
        search.exclude_tags = hidden.iter().map(|session| format!("session:{session}")).collect();
        let mut found = client.call(NAMESPACE, Operation::ask(search))?;
        if let Some(writer) = &self.writer {
            found = answers::written(&**writer, question, found)?;
        }
        let Answer { answer, citations, .. } = found;
        let dates = citations.iter().map(|citation| citation.day);
        Ok(answer.map_or_else(|| NO_RECORD.to_owned(), |answer| with_sources(&answer, dates)))
    }

    fn teardown(&mut self) -> Result<()> {
        self.store = None;
        Ok(())
    }
}
