//! A store for unit tests, whose extractor shows which turns it was given.

use std::sync::Arc;

use memlace_models::{Downloads, EmbedderChoice, ExtractorSettings, Locator, Models, Purpose};
use memlace_text::vocabulary::THING;
use memlace_text::{Analysis, Chunk, Document, Mention, Relation};
use tempfile::TempDir;

use super::Store;
use crate::ledger::DEFAULT_DIMENSION;
use crate::{Intelligence, Mode, Result};

/// Each text is one chunk and one name. It `follows` each earlier turn, whose name it borrows.
fn analyse(document: &Document) -> Analysis {
    let whole = 0..document.text.len();
    let thing = |name: &String| Mention { name: name.clone(), kind: THING.to_owned(), ..Mention::default() };
    let own = Mention { bytes: whole.clone(), ..thing(&document.text) };
    let borrowed = document.earlier.iter().map(|turn| Mention { borrowed: true, ..thing(&turn.text) });
    let follows = |object| Relation {
        predicate: "follows".to_owned(),
        object,
        confidence: 1.0,
        borrowed: true,
        ..Relation::default()
    };
    Analysis {
        chunks: vec![Chunk { bytes: whole.clone(), headings: Vec::new() }],
        sentences: vec![whole],
        mentions: [own].into_iter().chain(borrowed).collect(),
        relations: (1..=document.earlier.len()).map(follows).collect(),
    }
}

/// The embedder refuses this text.
pub(super) const REFUSED: &str = "refused";

/// All texts have the same vector.
struct NoModels(Locator);

impl Models for NoModels {
    fn analyse(
        &self,
        documents: &[Document],
        _: &ExtractorSettings,
    ) -> memlace_models::Result<Vec<Analysis>> {
        Ok(documents.iter().map(analyse).collect())
    }

    fn embed(
        &self,
        _: &EmbedderChoice,
        _: Purpose,
        texts: Vec<String>,
    ) -> memlace_models::Result<Vec<Vec<f32>>> {
        if texts.iter().any(|text| text == REFUSED) {
            return Err(memlace_models::Error::Inference(REFUSED.to_owned()));
        }
        Ok(vec![vec![(DEFAULT_DIMENSION as f32).sqrt().recip(); DEFAULT_DIMENSION]; texts.len()])
    }

    fn rerank(&self, _: &str, _: Vec<String>) -> memlace_models::Result<Vec<f32>> {
        Ok(Vec::new())
    }

    fn read(&self, _: &str, _: Vec<String>) -> memlace_models::Result<Vec<(std::ops::Range<usize>, f32)>> {
        Ok(Vec::new())
    }

    fn extractor_version(&self) -> &'static str {
        "none"
    }

    fn loaded(&self) -> Vec<String> {
        Vec::new()
    }

    fn locator(&self) -> &Locator {
        &self.0
    }

    fn supply_key(&self, _: &str, _: &str) {}

    fn try_kernels(&self) -> memlace_models::Result<bool> {
        Ok(false)
    }
}

/// A store in basic mode with no background threads, in the folder `store` of a temporary one.
pub(super) fn open() -> Result<(TempDir, Store)> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let store =
        Store::open(&folder.path().join("store"), Arc::new(NoModels(Locator::new(Downloads::Report))))?;
    Ok((folder, store.in_mode(Mode { intelligence: Some(Intelligence::Basic), ..Mode::default() })))
}
