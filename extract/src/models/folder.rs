//! Reading a model's files, and batching its input.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use rust_tokenizers::tokenizer::{BertTokenizer, Tokenizer};
use rust_tokenizers::vocab::Vocab;
use serde::de::DeserializeOwned;
use tch::{Device, Tensor, nn};

use crate::{Error, Result};

/// Word pieces in one forward pass: enough to keep the cores busy, few enough to share them.
const BATCH_PIECES: usize = 768;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const TOKENIZER_SETTINGS: &str = "tokenizer_config.json";
pub(crate) const WORD_PIECES: &str = "vocab.txt";
pub(crate) const SENTENCE_PIECES: &str = "sentencepiece.bpe.model";
pub(crate) const BYTE_PAIRS: [&str; 2] = ["vocab.json", "merges.txt"];

#[derive(Clone, Copy)]
pub(crate) enum Architecture {
    Bert,
    DistilBert,
    Roberta,
}

pub(crate) struct ModelFolder(PathBuf);

impl ModelFolder {
    pub fn new(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn error(&self, cause: impl Display) -> Error {
        let cause = cause.to_string().lines().next().unwrap_or_default().to_owned();
        Error::Load { folder: self.0.clone(), cause }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.file(name).exists()
    }

    pub fn architecture(&self, model: &str) -> Result<Architecture> {
        let config: serde_json::Value = self.json(CONFIG)?;
        let unsupported = |cause| Err(Error::Unsupported { model: model.to_owned(), cause });
        if let Some(kind) = config["position_embedding_type"].as_str().filter(|kind| *kind != "absolute") {
            return unsupported(format!("its positions are {kind}"));
        }
        match config["model_type"].as_str() {
            Some("bert") | None => Ok(Architecture::Bert),
            Some("distilbert") => Ok(Architecture::DistilBert),
            Some("roberta" | "xlm-roberta") => Ok(Architecture::Roberta),
            Some(other) => unsupported(format!("its architecture is {other}")),
        }
    }

    /// A file that may be absent, but not damaged.
    pub fn optional_json<T: DeserializeOwned + Default>(&self, file: &str) -> Result<T> {
        if self.has(file) { self.json(file) } else { Ok(T::default()) }
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        let bytes = std::fs::read(self.0.join(file)).map_err(|e| self.error(format!("{file}: {e}")))?;
        serde_json::from_slice(&bytes).map_err(|e| self.error(format!("{file}: {e}")))
    }

    pub fn pieces(&self) -> Result<Pieces> {
        let settings: serde_json::Value = self.json(TOKENIZER_SETTINGS).unwrap_or_default();
        let uncased = settings["do_lower_case"].as_bool().unwrap_or(false);
        let unaccented = settings["strip_accents"].as_bool().unwrap_or(uncased);
        let tokenizer = BertTokenizer::from_file(self.file(WORD_PIECES), uncased, unaccented);
        Ok(Pieces(tokenizer.map_err(|e| self.error(e))?))
    }

    /// Builds a model and fills it with the folder's weights.
    pub fn load<M>(&self, build: impl FnOnce(nn::Path) -> Result<M>) -> Result<M> {
        let mut weights = nn::VarStore::new(Device::Cpu);
        let model = build(weights.root()).map_err(|error| match error {
            Error::Load { .. } => error,
            other => self.error(other),
        })?;
        weights.freeze();
        let saved = Tensor::read_safetensors(self.file(WEIGHTS)).map_err(|e| self.error(e))?;
        let saved: HashMap<_, _> =
            saved.into_iter().map(|(name, tensor)| (plain_name(&name), tensor)).collect();
        for (name, mut variable) in weights.variables() {
            let tensor =
                saved.get(&plain_name(&name)).ok_or_else(|| self.error(format!("it lacks {name}")))?;
            variable.f_copy_(tensor).map_err(|e| self.error(format!("{name}: {e}")))?;
        }
        Ok(model)
    }
}

/// A weight's name, whether it was saved with a task's head or without, and in whichever year.
fn plain_name(name: &str) -> String {
    let bare = ["bert.", "distilbert.", "roberta."].iter().find_map(|prefix| name.strip_prefix(prefix));
    bare.unwrap_or(name).replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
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
