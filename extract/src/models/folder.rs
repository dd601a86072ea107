//! Reading a model's files, and batching its input.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rust_tokenizers::tokenizer::{BertTokenizer, Tokenizer};
use rust_tokenizers::vocab::Vocab;
use serde::de::DeserializeOwned;
use tch::{Device, Tensor, nn};

use crate::{Error, Result};

/// Word pieces in one forward pass: enough to keep the cores busy, few enough to share them.
const BATCH_PIECES: usize = 768;

pub(crate) struct ModelFolder(PathBuf);

impl ModelFolder {
    pub fn new(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn error(&self, cause: impl Display) -> Error {
        let cause = cause.to_string().lines().next().unwrap_or_default().to_owned();
        Error::Load { folder: self.0.clone(), cause }
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        let bytes = std::fs::read(self.0.join(file)).map_err(|e| self.error(format!("{file}: {e}")))?;
        serde_json::from_slice(&bytes).map_err(|e| self.error(format!("{file}: {e}")))
    }

    pub fn pieces(&self) -> Result<Pieces> {
        let settings: serde_json::Value = self.json("tokenizer_config.json").unwrap_or_default();
        let uncased = settings["do_lower_case"].as_bool().unwrap_or(false);
        let tokenizer = BertTokenizer::from_file(self.0.join("vocab.txt"), uncased, uncased);
        Ok(Pieces(tokenizer.map_err(|e| self.error(e))?))
    }

    /// Builds a model and fills it with the folder's weights.
    pub fn load<M>(&self, build: impl FnOnce(nn::Path) -> Result<M>) -> Result<M> {
        let mut weights = nn::VarStore::new(Device::Cpu);
        let model = build(weights.root()).map_err(|e| self.error(e))?;
        weights.load(self.0.join("model.safetensors")).map_err(|e| self.error(e))?;
        weights.freeze();
        Ok(model)
    }
}

/// A model's WordPiece vocabulary.
pub(crate) struct Pieces(BertTokenizer);

impl Pieces {
    pub fn of(&self, text: &str) -> Vec<i64> {
        self.0.convert_tokens_to_ids(&self.0.tokenize(text))
    }

    /// The id of a whole word. BERT numbers its vocabulary from the commonest word down.
    pub fn rank(&self, word: &str) -> Option<i64> {
        self.0.vocab().values().get(word).copied()
    }

    pub fn start(&self) -> i64 {
        self.0.vocab().token_to_id("[CLS]")
    }

    pub fn separator(&self) -> i64 {
        self.0.vocab().token_to_id("[SEP]")
    }

    pub fn unknown(&self) -> i64 {
        self.0.vocab().token_to_id("[UNK]")
    }
}

/// Rows padded with zeros to one length, and the mask of their real positions.
pub(crate) fn padded(rows: &[Vec<i64>]) -> (Tensor, Tensor) {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut values = vec![0; rows.len() * width];
    let mut mask = vec![0_i64; rows.len() * width];
    for (index, row) in rows.iter().enumerate() {
        values[index * width..][..row.len()].copy_from_slice(row);
        mask[index * width..][..row.len()].fill(1);
    }
    let shape = [rows.len() as i64, width as i64];
    (Tensor::from_slice(&values).view(shape), Tensor::from_slice(&mask).view(shape))
}

/// Runs `run` on batches of items of like length, so that little is padding, and returns the
/// results in the items' order.
pub(crate) fn in_batches<T, R>(
    items: Vec<T>,
    pieces: impl Fn(&T) -> usize,
    mut run: impl FnMut(Vec<T>) -> Result<Vec<R>>,
) -> Result<Vec<R>> {
    let mut items: Vec<_> =
        items.into_iter().enumerate().map(|(at, item)| (pieces(&item), at, item)).collect();
    items.sort_by_key(|&(length, at, _)| (length, at));
    let mut results = Vec::with_capacity(items.len());
    while let Some(&(longest, ..)) = items.last() {
        let count = (BATCH_PIECES / longest.max(1)).clamp(1, items.len());
        let batch = items.drain(items.len() - count..).map(|(_, at, item)| (at, item));
        let (order, batch): (Vec<_>, Vec<_>) = batch.unzip();
        results.extend(order.into_iter().zip(run(batch)?));
    }
    results.sort_by_key(|(at, _)| *at);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
