//! Embedding with a sentence-transformers model on this machine.

use memlace_models::Precision;
use memlace_models::embedding::Purpose;
use memlace_models::folder::{Architecture, CONFIG, ModelFolder};
use memlace_models::recipe::{Pooling, Recipe};
use rust_bert::bert::{BertConfig, BertEmbeddings, BertModel};
use rust_bert::distilbert::{DistilBertConfig, DistilBertModel};
use rust_bert::roberta::RobertaEmbeddings;
use tch::{Kind, Tensor};

use super::dense::Dense;
use crate::inference::batches::{padded, unpadded};
use crate::inference::int8::Int8Encoder;
use crate::inference::tokenizer::Tokenizer;
use crate::inference::torch::device;
use crate::inference::weights;
use crate::{Error, Result};

/// Windows in one forward pass, which bounds the memory that one long text takes.
const WINDOWS_AT_ONCE: usize = 8;

enum Encoder {
    Int8(Int8Encoder),
    Bert(BertModel<BertEmbeddings>),
    Roberta(BertModel<RobertaEmbeddings>),
    DistilBert(DistilBertModel),
}

impl Encoder {
    /// The encoder, and how many positions it has.
    fn load(folder: &ModelFolder, architecture: Architecture, precision: Precision) -> Result<(Self, i64)> {
        // Stores hold RoBERTa's vectors as `f32` made them.
        let precision =
            if matches!(architecture, Architecture::Roberta) { Precision::F32 } else { precision };
        if let Some((encoder, ())) = Int8Encoder::load(folder, precision, |_| Ok(()))? {
            let positions = encoder.positions();
            return Ok((Self::Int8(encoder), positions));
        }
        weights::load(folder, device(), |root| match architecture {
            Architecture::Bert => {
                let config: BertConfig = folder.json(CONFIG)?;
                let model = BertModel::new_with_optional_pooler(root, &config, false);
                Ok((Self::Bert(model), config.max_position_embeddings))
            }
            Architecture::Roberta => {
                let config: BertConfig = folder.json(CONFIG)?;
                let model = BertModel::new_with_optional_pooler(root, &config, false);
                // It counts positions from 2.
                Ok((Self::Roberta(model), config.max_position_embeddings - 2))
            }
            Architecture::DistilBert => {
                let config: DistilBertConfig = folder.json(CONFIG)?;
                Ok((Self::DistilBert(DistilBertModel::new(root, &config)), config.max_position_embeddings))
            }
        })
    }

    /// Each row's states, a row a piece.
    fn states(&self, rows: &[Vec<i64>]) -> Result<Vec<Tensor>> {
        let (ids, mask) = padded(rows);
        let (ids, mask) = (Some(&ids), Some(&mask));
        let states = match self {
            Self::Int8(encoder) => return encoder.states(rows, None),
            Self::Bert(model) => {
                model.forward_t(ids, mask, None, None, None, None, None, false)?.hidden_state
            }
            Self::Roberta(model) => {
                model.forward_t(ids, mask, None, None, None, None, None, false)?.hidden_state
            }
            Self::DistilBert(model) => model.forward_t(ids, mask, None, false)?.hidden_state,
        };
        Ok(unpadded(&states, rows))
    }
}

pub(crate) struct LocalEmbedder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    dense: Vec<Dense>,
    recipe: Recipe,
}

impl LocalEmbedder {
    pub fn load(folder: &ModelFolder, model: &str, precision: Precision) -> Result<Self> {
        let architecture = folder.architecture(model)?;
        let mut recipe = Recipe::read(folder, model)?;
        let dense = recipe.dense.iter().map(|layer| Dense::load(&ModelFolder::new(&folder.file(layer))));
        let dense = dense.collect::<Result<_>>()?;
        let tokenizer = Tokenizer::load(folder)?;
        let (encoder, positions) = Encoder::load(folder, architecture, precision)?;
        recipe.length = recipe.length.min(positions as usize);
        Ok(Self { encoder, tokenizer, dense, recipe })
    }

    /// One unit vector a text. A text longer than the model's window is averaged over several.
    pub fn embed(&self, purpose: Purpose, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut rows = Vec::new();
        let mut owners = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            rows.extend(self.windows(self.recipe.prompts.get(purpose), text));
            owners.resize(rows.len(), index as i64);
        }
        let pooled = rows.chunks(WINDOWS_AT_ONCE.max(texts.len())).map(|rows| self.pool(rows));
        let (sums, counts): (Vec<_>, Vec<_>) = pooled.collect::<Result<_>>()?;
        let by_text = |windows: Tensor| {
            let totals = Tensor::zeros([texts.len() as i64, windows.size()[1]], tch::kind::FLOAT_CPU);
            totals.index_add(0, &Tensor::from_slice(&owners), &windows)
        };
        let mut vectors = by_text(Tensor::cat(&sums, 0));
        // Without a projection only the direction counts, and a sum has that of the mean.
        if !self.dense.is_empty() {
            let means = vectors / by_text(Tensor::cat(&counts, 0));
            vectors = self.dense.iter().try_fold(means, |vectors, layer| layer.apply(&vectors))?;
        }
        vectors = vectors.slice(1, 0, self.recipe.kept_dimensions, 1);
        let lengths = vectors.norm_scalaropt_dim(2, [1], true).clamp_min(1e-12);
        let vectors = (vectors / lengths)
            .unbind(0)
            .iter()
            .map(Vec::try_from)
            .collect::<std::result::Result<Vec<Vec<f32>>, _>>()?;
        match vectors.iter().flatten().all(|value| value.is_finite()) {
            true => Ok(vectors),
            false => Err(Error::inference("the embedder's output is not finite".to_owned())),
        }
    }

    /// The inputs that cover `text`, each with the prompt.
    fn windows(&self, prompt: &str, text: &str) -> Vec<Vec<i64>> {
        let ids = |text: &str| match self.recipe.lower_case {
            true => self.tokenizer.ids(&text.trim().to_lowercase()),
            false => self.tokenizer.ids(text.trim()),
        };
        // Read together, because the prompt's last space belongs to the text's first piece.
        let pieces = ids(&format!("{prompt}{text}"));
        let (prompt, pieces) = pieces.split_at(ids(prompt).len().min(pieces.len()));
        let room = self.recipe.length.saturating_sub(2 + prompt.len()).max(1);
        let (start, end) = (self.tokenizer.start, self.tokenizer.separator);
        let windows = pieces.chunks(room).chain(pieces.is_empty().then_some(&[][..]));
        windows.map(|window| [&[start], prompt, window, &[end]].concat()).collect()
    }

    /// For each row, the sum of the states that the pooling reads, and their number.
    fn pool(&self, rows: &[Vec<i64>]) -> Result<(Tensor, Tensor)> {
        let pooled = self.encoder.states(rows)?.into_iter().zip(rows).map(|(states, row)| {
            let read = if self.recipe.pooling == Pooling::FirstToken { 1 } else { row.len() };
            (states.narrow(0, 0, read as i64).sum_dim_intlist(0, false, Kind::Float), read as f32)
        });
        let (sums, counts): (Vec<_>, Vec<_>) = pooled.unzip();
        Ok((Tensor::stack(&sums, 0), Tensor::from_slice(&counts).unsqueeze(1)))
    }
}
