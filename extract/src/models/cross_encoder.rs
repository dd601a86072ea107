use std::path::Path;

use rust_bert::bert::{BertConfig, BertForSequenceClassification};

use super::folder::{ModelFolder, Pieces, padded};
use crate::Result;

const QUERY_PIECES: usize = 96;
const PASSAGE_PIECES: usize = 320;

/// A model that reads a query and a passage together, and says how well one answers the other.
pub(crate) struct CrossEncoder {
    model: BertForSequenceClassification,
    pieces: Pieces,
}

impl CrossEncoder {
    pub fn load(folder: &Path) -> Result<Self> {
        let folder = ModelFolder::new(folder);
        let config: BertConfig = folder.json("config.json")?;
        let model = folder.load(|root| Ok(BertForSequenceClassification::new(root, &config)?))?;
        Ok(Self { model, pieces: folder.pieces()? })
    }

    /// One logit a passage.
    pub fn score(&self, query: &str, passages: &[String]) -> Result<Vec<f32>> {
        let mut head = vec![self.pieces.start()];
        head.extend(self.pieces.of(query).into_iter().take(QUERY_PIECES));
        head.push(self.pieces.separator());
        let mut rows = Vec::new();
        let mut segments = Vec::new();
        for passage in passages {
            let mut row = head.clone();
            row.extend(self.pieces.of(passage).into_iter().take(PASSAGE_PIECES));
            row.push(self.pieces.separator());
            segments.push((0..row.len()).map(|at| i64::from(at >= head.len())).collect());
            rows.push(row);
        }
        let (ids, mask) = padded(&rows);
        let (segments, _) = padded(&segments);
        let output = self.model.forward_t(Some(&ids), Some(&mask), Some(&segments), None, None, false);
        Ok(Vec::<f32>::try_from(output.logits.select(1, 0).contiguous())?)
    }
}
