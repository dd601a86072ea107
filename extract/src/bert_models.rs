//! The [`Models`] interface on rust-bert: which models are in memory, and which threads run them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use memlace_models::{
    DEFAULT_NER, Downloads, EmbedderChoice, ExtractorSettings, FACT_ENCODER, Locator, Models, PATTERNS,
    Precision, Provider, Purpose, READER, RERANKER, RemoteEmbedders,
};
use memlace_text::gazetteer::Gazetteer;
use memlace_text::vocabulary::OwnPredicate;
use memlace_text::{Analysis, Document};
use parking_lot::Mutex;

use crate::documents::{self, Runner};
use crate::inference::batches::estimated_pieces;
use crate::inference::cross_encoder::CrossEncoder;
use crate::inference::embedder::LocalEmbedder;
use crate::inference::ner::NerModel;
use crate::inference::resident::{Resident, Shared};
use crate::inference::span_reader::SpanReader;
use crate::inference::workers::{Urgency, Workers};
use crate::inference::{int8, torch};
use crate::network::Network;
use crate::own_predicates::Prototype;
use crate::passage::Passage;
use crate::reader::SentenceReader;
use crate::reading::Reading;
use crate::{EXTRACTOR_VERSION, Result};

#[derive(Default)]
struct Extraction {
    default: Resident<(NerModel, Network)>,
    chosen: Resident<NerModel>,
}

/// The loaded models, which the worker threads share.
struct Library {
    locator: Locator,
    /// The precision of the embedders and the reranker.
    precision: Precision,
    /// One for each precision, so that callers who choose different ones reload nothing.
    extraction: [Extraction; 2],
    /// Searches use the old embedder while an index is rebuilt with a new one, and the extractor has its own.
    embedders: Resident<LocalEmbedder, 3>,
    reranker: Resident<CrossEncoder>,
    reader: Resident<SpanReader>,
}

type Extractors = (Arc<Shared<(NerModel, Network)>>, Option<Arc<Shared<NerModel>>>);

impl Library {
    /// The default NER model with the fact model, and the model `ner` if it is not the default one.
    fn extractors(&self, ner: &str, precision: Precision) -> Result<Extractors> {
        let precision =
            if precision == Precision::Int8 && int8::is_supported() { precision } else { Precision::F32 };
        let Extraction { default, chosen } = &self.extraction[precision as usize];
        let load = |model, with_states| NerModel::load(&self.locator.folder(model)?, with_states, precision);
        let default = default.get_or_load(DEFAULT_NER, || {
            let ner = load(DEFAULT_NER, true)?;
            Ok((ner, Network::shipped(&self.locator.folder(FACT_ENCODER)?, precision)?))
        })?;
        let chosen = (ner != DEFAULT_NER).then(|| chosen.get_or_load(ner, || load(ner, false)));
        Ok((default, chosen.transpose()?))
    }

    fn embedder(&self, model: &str) -> Result<Arc<Shared<LocalEmbedder>>> {
        let load = || LocalEmbedder::load(&self.locator.folder(model)?, model, self.precision);
        self.embedders.get_or_load(model, load)
    }

    fn reranker(&self) -> Result<Arc<Shared<CrossEncoder>>> {
        let load = || CrossEncoder::load(&self.locator.folder(RERANKER)?, self.precision);
        self.reranker.get_or_load(RERANKER, load)
    }

    fn reader(&self) -> Result<Arc<Shared<SpanReader>>> {
        self.reader.get_or_load(READER, || SpanReader::load(&self.locator.folder(READER)?, self.precision))
    }
}

/// The extractor, the embedder and the reranker. Each loads on first use. Searches have threads of
/// their own, so they never queue behind a write.
pub struct BertModels {
    workers: Workers,
    library: Arc<Library>,
    remote: RemoteEmbedders,
    /// The user's predicates as they were last given, so that their examples are read once.
    prototypes: Mutex<(Vec<OwnPredicate>, Arc<Vec<Prototype>>)>,
}

impl BertModels {
    /// Loads nothing yet.
    pub fn new(downloads: Downloads) -> Self {
        Self::with_precision(downloads, Precision::Int8)
    }

    /// Embeds and reranks with rust-bert in `f32`, to compare with.
    #[doc(hidden)]
    pub fn reference(downloads: Downloads) -> Self {
        Self::with_precision(downloads, Precision::F32)
    }

    fn with_precision(downloads: Downloads, precision: Precision) -> Self {
        let library = Library {
            locator: Locator::new(downloads),
            precision,
            extraction: Default::default(),
            embedders: Resident::default(),
            reranker: Resident::default(),
            reader: Resident::default(),
        };
        Self {
            workers: Workers::new(),
            library: Arc::new(library),
            remote: RemoteEmbedders::new(downloads == Downloads::Fetch),
            prototypes: Mutex::default(),
        }
    }

    fn prototypes(&self, run: &Run) -> Result<Arc<Vec<Prototype>>> {
        let (predicates, mut known) = (&run.settings.predicates, self.prototypes.lock());
        if known.0 != *predicates {
            *known = (predicates.clone(), Arc::new(documents::prototypes(predicates, run)?));
        }
        Ok(known.1.clone())
    }

    fn embed_locally(&self, model: &str, purpose: Purpose, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let (library, model) = (self.library.clone(), model.to_owned());
        let urgency = if purpose == Purpose::Query { Urgency::Search } else { Urgency::Write };
        self.workers.in_batches(
            urgency,
            texts,
            |text| estimated_pieces(text),
            move |batch| library.embedder(&model)?.embed(purpose, batch),
        )
    }
}

/// The models with one caller's settings.
struct Run<'a> {
    models: &'a BertModels,
    settings: &'a ExtractorSettings,
    own_names: Arc<Gazetteer>,
}

impl Runner for Run<'_> {
    fn read(&self, passages: Vec<Passage>) -> Result<Vec<Reading>> {
        if passages.is_empty() {
            return Ok(Vec::new());
        }
        let BertModels { workers, library, .. } = self.models;
        let (library, ner, precision) = (library.clone(), self.settings.ner.clone(), self.settings.precision);
        let (models, chosen) = workers.run(move || library.extractors(&ner, precision))?;
        let (measure, own_names) = (models.clone(), self.own_names.clone());
        workers.in_batches(
            Urgency::Write,
            passages,
            |passage| measure.0.length(&passage.text),
            move |batch| {
                let ((ner, network), chosen) = (&**models, chosen.as_ref().map(|chosen| &***chosen));
                SentenceReader { ner, network, chosen, own_names: &own_names }.read(batch)
            },
        )
    }

    fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        self.models.embed_locally(FACT_ENCODER, Purpose::Document, texts)
    }
}

impl Models for BertModels {
    fn loaded(&self) -> Vec<String> {
        let Library { extraction, embedders, reranker, reader, .. } = &*self.library;
        let extractors = extraction.iter().flat_map(|models| [models.default.names(), models.chosen.names()]);
        let names = extractors.chain([embedders.names(), reranker.names(), reader.names()]).flatten();
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn analyse(
        &self,
        documents: &[Document],
        settings: &ExtractorSettings,
    ) -> memlace_models::Result<Vec<Analysis>> {
        let own_names = Arc::new(Gazetteer::of(&settings.names));
        if settings.ner == PATTERNS {
            return Ok(documents.iter().map(|it| documents::analyse_by_patterns(it, &own_names)).collect());
        }
        let run = Run { models: self, settings, own_names };
        Ok(documents::analyse(documents, &self.prototypes(&run)?, &run)?)
    }

    fn embed(
        &self,
        choice: &EmbedderChoice,
        purpose: Purpose,
        texts: Vec<String>,
    ) -> memlace_models::Result<Vec<Vec<f32>>> {
        if choice.provider() != Provider::Local && !texts.is_empty() {
            return self.remote.embed(choice, purpose, &texts);
        }
        Ok(self.embed_locally(choice.model(), purpose, texts)?)
    }

    fn rerank(&self, query: &str, passages: Vec<String>) -> memlace_models::Result<Vec<f32>> {
        let (library, query, query_pieces) =
            (self.library.clone(), query.to_owned(), estimated_pieces(query));
        let pieces = |passage: &String| query_pieces + estimated_pieces(passage);
        Ok(self.workers.in_batches(Urgency::Search, passages, pieces, move |batch| {
            library.reranker()?.score(&query, batch)
        })?)
    }

    fn read(
        &self,
        question: &str,
        passages: Vec<String>,
    ) -> memlace_models::Result<Vec<(Range<usize>, f32)>> {
        let (library, question, question_pieces) =
            (self.library.clone(), question.to_owned(), estimated_pieces(question));
        let pieces = |passage: &String| question_pieces + estimated_pieces(passage);
        Ok(self.workers.in_batches(Urgency::Search, passages, pieces, move |batch| {
            library.reader()?.read(&question, batch)
        })?)
    }

    fn extractor_version(&self) -> &'static str {
        EXTRACTOR_VERSION
    }

    fn locator(&self) -> &Locator {
        &self.library.locator
    }

    fn supply_key(&self, variable: &str, key: &str) {
        self.remote.keys.supply(variable, key);
    }

    fn try_kernels(&self) -> memlace_models::Result<bool> {
        torch::load_kernels()?;
        Ok(int8::is_supported())
    }
}
