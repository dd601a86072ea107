use std::path::Path;

use rust_bert::bert::{BertConfig, BertEmbeddings, BertModel};
use tch::{Kind, Tensor};

use super::folder::{ModelFolder, Pieces, padded};
use crate::Result;

/// The longest input that MiniLM was trained on, less its two markers.
const WINDOW: usize = 254;

/// A sentence-transformers model with mean pooling.
pub(crate) struct Embedder {
    model: BertModel<BertEmbeddings>,
    pieces: Pieces,
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self> {
        let folder = ModelFolder::new(folder);
        let config: BertConfig = folder.json("config.json")?;
        let model = folder.load(|root| Ok(BertModel::new_with_optional_pooler(root, &config, false)))?;
        Ok(Self { model, pieces: folder.pieces()? })
    }

    /// One unit vector a text. A text longer than the model's window is averaged over several.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut rows = Vec::new();
        let mut owners = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            let pieces = self.pieces.of(text);
            for window in pieces.chunks(WINDOW).chain(pieces.is_empty().then_some(&[][..])) {
                rows.push([&[self.pieces.start()], window, &[self.pieces.separator()]].concat());
                owners.push(index as i64);
            }
        }
        let (ids, mask) = padded(&rows);
        let output = self.model.forward_t(Some(&ids), Some(&mask), None, None, None, None, None, false)?;
        let windows = (output.hidden_state * mask.unsqueeze(-1)).sum_dim_intlist(1, false, Kind::Float);
        let sums = Tensor::zeros([texts.len() as i64, windows.size()[1]], tch::kind::FLOAT_CPU).index_add(
            0,
            &Tensor::from_slice(&owners),
            &windows,
        );
        let lengths = sums.norm_scalaropt_dim(2, [1], true).clamp_min(1e-12);
        Ok(Vec::<Vec<f32>>::try_from(sums / lengths)?)
    }
}
