//! The pretrained models: where they come from, and the threads that they run on.

mod cross_encoder;
pub(crate) mod folder;
pub(crate) mod hub;
pub(crate) mod ner;
mod thread;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDate;
use parking_lot::Mutex;

use self::cross_encoder::CrossEncoder;
use self::folder::in_batches;
use self::ner::NerModel;
use self::thread::ModelThread;
use crate::assembly::assemble;
use crate::embedding::{LocalEmbedder, RemoteEmbedders};
use crate::extractor::{Reading, SentenceReader, segments};
use crate::gazetteer::Gazetteer;
use crate::heads::Heads;
use crate::{Analysis, Document, EmbedderChoice, Error, KnownName, Provider, Purpose, Result, patterns};

/// The NER model whose hidden states the heads were trained on.
pub const DEFAULT_NER: &str = "dslim/distilbert-NER";
/// In place of a NER model: extract by patterns alone.
pub const PATTERNS: &str = "patterns";
/// The embedding model, unless another is chosen.
pub const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";
const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";

/// What to do about a model that is not on this machine, or a key that was not supplied.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Downloads {
    /// Download the model, with progress on stderr. Read keys from the environment.
    Fetch,
    /// Fail with [`Error::ModelMissing`] or [`Error::KeyMissing`], for a caller with a terminal and
    /// the user's environment to mend it.
    Report,
}

/// The choices that change what is extracted.
#[derive(Debug, Clone)]
pub struct ExtractorSettings {
    /// The model that finds people, organizations and places: a hub name, an absolute folder, or
    /// [`PATTERNS`].
    pub ner: String,
    /// The user's own names.
    pub names: Vec<KnownName>,
}

/// Where models are found.
struct Locator {
    downloads: Downloads,
    folders: Mutex<HashMap<String, PathBuf>>,
    shelf: Mutex<Option<PathBuf>>,
    in_memory: Mutex<BTreeSet<String>>,
}

impl Locator {
    fn folder(&self, model: &str) -> Result<PathBuf> {
        let named = self.folders.lock().get(model).cloned();
        let short_name = model.rsplit('/').next().unwrap_or(model);
        let shelved = self
            .shelf
            .lock()
            .iter()
            .flat_map(|shelf| [shelf.join(model), shelf.join(short_name)])
            .find(|folder| folder.is_dir());
        match shelved.or(named).or_else(|| hub::find_model(model)) {
            Some(folder) => Ok(folder),
            None if self.downloads == Downloads::Fetch => hub::download_model(model),
            None => Err(Error::ModelMissing(model.to_owned())),
        }
    }

    /// The model in `slot`, loaded first unless it is the one named.
    fn loaded<'a, M>(
        &self,
        slot: &'a mut Option<(String, M)>,
        model: &str,
        load: impl FnOnce(&Path) -> Result<M>,
    ) -> Result<&'a M> {
        let loaded = match slot.take() {
            Some(loaded) if loaded.0 == model => loaded,
            other => {
                other.map(|(replaced, _)| self.in_memory.lock().remove(&replaced));
                let loaded = load(&self.folder(model)?)?;
                self.in_memory.lock().insert(model.to_owned());
                (model.to_owned(), loaded)
            }
        };
        Ok(&slot.insert(loaded).1)
    }
}

#[derive(Default)]
struct Extraction {
    encoder: Option<(String, (NerModel, Heads))>,
    chosen: Option<(String, NerModel)>,
}

/// The latest used comes first. There are two, since searches use the old embedder while an index
/// is rebuilt with a new one.
type LocalEmbedders = [Option<(String, LocalEmbedder)>; 2];

/// The extractor, the embedder and the reranker. Each loads on first use, on its own thread.
pub struct Models {
    locator: Arc<Locator>,
    extraction: ModelThread<Extraction>,
    embedder: ModelThread<LocalEmbedders>,
    remote: RemoteEmbedders,
    reranker: ModelThread<Option<(String, CrossEncoder)>>,
}

impl Models {
    /// Loads nothing yet.
    pub fn new(downloads: Downloads) -> Self {
        Self {
            locator: Arc::new(Locator {
                downloads,
                folders: Mutex::default(),
                shelf: Mutex::default(),
                in_memory: Mutex::default(),
            }),
            extraction: ModelThread::spawn("extractor"),
            embedder: ModelThread::spawn("embedder"),
            remote: RemoteEmbedders::new(downloads == Downloads::Fetch),
            reranker: ModelThread::spawn("reranker"),
        }
    }

    /// The names of the models that are in memory.
    pub fn loaded(&self) -> Vec<String> {
        self.locator.in_memory.lock().iter().cloned().collect()
    }

    /// Says that the files of the hub model `model` are in `folder`.
    pub fn locate(&self, model: &str, folder: &Path) {
        self.locator.folders.lock().insert(model.to_owned(), folder.to_owned());
    }

    /// Says where to look first: a folder with a subfolder for each model, named as on the hub.
    pub fn look_in(&self, shelf: Option<PathBuf>) {
        *self.locator.shelf.lock() = shelf;
    }

    /// Gives the key that [`Error::KeyMissing`] asked for. It is kept in memory until it is refused.
    pub fn supply_key(&self, variable: &str, key: &str) {
        self.remote.keys.supply(variable, key);
    }

    /// Chunks, names, dates and relations of each document, whatever else is in the batch.
    pub fn analyse(&self, documents: &[Document], settings: &ExtractorSettings) -> Result<Vec<Analysis>> {
        let own_names = Arc::new(Gazetteer::of(&settings.names));
        let cut: Vec<_> = documents.iter().map(|document| segments(&document.text)).collect();
        let sentences = documents.iter().zip(&cut).flat_map(|(document, ranges)| {
            ranges.iter().map(|range| (document.text[range.clone()].to_owned(), document.said_on))
        });
        let readings = match settings.ner.as_str() {
            PATTERNS => sentences.map(|(text, said_on)| patterns::read(&text, said_on, &own_names)).collect(),
            ner => self.read(sentences.collect(), ner, &own_names)?,
        };
        let mut readings = readings.into_iter();
        let analyses = documents.iter().zip(cut).map(|(document, ranges)| {
            let readings = readings.by_ref().take(ranges.len()).collect();
            assemble(document, ranges, readings)
        });
        Ok(analyses.collect())
    }

    fn read(
        &self,
        sentences: Vec<(String, NaiveDate)>,
        ner: &str,
        own_names: &Arc<Gazetteer>,
    ) -> Result<Vec<Reading>> {
        in_batches(
            sentences,
            |(text, _)| estimated_pieces(text),
            |batch| {
                let (locator, own_names, ner) = (self.locator.clone(), own_names.clone(), ner.to_owned());
                self.extraction.run(move |models| {
                    let (encoder, heads) = locator.loaded(&mut models.encoder, DEFAULT_NER, |folder| {
                        Ok((NerModel::load(folder, true)?, Heads::shipped()?))
                    })?;
                    let chosen = (ner != DEFAULT_NER)
                        .then(|| {
                            locator.loaded(&mut models.chosen, &ner, |folder| NerModel::load(folder, false))
                        })
                        .transpose()?;
                    SentenceReader { encoder, heads, chosen, own_names: &own_names }.read(&batch)
                })
            },
        )
    }

    /// One unit vector a text, in order and all of one length.
    pub fn embed(
        &self,
        choice: &EmbedderChoice,
        purpose: Purpose,
        texts: Vec<String>,
    ) -> Result<Vec<Vec<f32>>> {
        if choice.provider() != Provider::Local && !texts.is_empty() {
            return self.remote.embed(choice, purpose, &texts);
        }
        in_batches(
            texts,
            |text| estimated_pieces(text),
            |batch| {
                let (locator, model) = (self.locator.clone(), choice.model().to_owned());
                self.embedder.run(move |slots| {
                    if slots[0].as_ref().is_some_and(|(latest, _)| *latest != model) {
                        slots.swap(0, 1);
                    }
                    let load = |folder: &Path| LocalEmbedder::load(folder, &model);
                    locator.loaded(&mut slots[0], &model, load)?.embed(purpose, &batch)
                })
            },
        )
    }

    /// The cross-encoder's logit for each passage as an answer to `query`.
    pub fn rerank(&self, query: &str, passages: Vec<String>) -> Result<Vec<f32>> {
        in_batches(
            passages,
            |text| estimated_pieces(text) + estimated_pieces(query),
            |batch| {
                let (locator, query) = (self.locator.clone(), query.to_owned());
                self.reranker.run(move |slot| {
                    locator.loaded(slot, RERANKER, CrossEncoder::load)?.score(&query, &batch)
                })
            },
        )
    }
}

/// Close enough to sort by, without a tokenizer: long and capitalised words split more.
pub(crate) fn estimated_pieces(text: &str) -> usize {
    let sixths = |word: &crate::text::Word| match word.is_capitalised() {
        true => 4 + word.text.len(),
        false => 6.max(word.text.len()),
    };
    2 + crate::text::words(text).iter().map(sixths).sum::<usize>() / 6
}
