use std::ops::Range;

use memlace_models::Precision;
use memlace_models::folder::{CONFIG, ModelFolder};
use rust_bert::roberta::{RobertaConfig, RobertaForQuestionAnswering};
use tch::{Device, Tensor, nn};

use super::batches::padded;
use super::int8::Int8Encoder;
use super::tokenizer::Tokenizer;
use super::torch::device;
use super::weights;
use crate::Result;

const QUESTION_PIECES: usize = 64;
const PASSAGE_PIECES: usize = 256;
const LONGEST_ANSWER: usize = 24;

enum Scorer {
    Int8 { encoder: Int8Encoder, ends: nn::Linear },
    Roberta(Box<RobertaForQuestionAnswering>),
}

/// A model that picks the words of a passage that answer a question.
pub(crate) struct SpanReader {
    scorer: Scorer,
    tokenizer: Tokenizer,
}

impl SpanReader {
    pub fn load(folder: &ModelFolder, precision: Precision) -> Result<Self> {
        let scorer = match Int8Encoder::load(folder, precision, |weights| weights.linear("qa_outputs"))? {
            Some((encoder, ends)) => Scorer::Int8 { encoder, ends },
            None => {
                let config: RobertaConfig = folder.json(CONFIG)?;
                let model = weights::load(folder, device(), |root| {
                    Ok(RobertaForQuestionAnswering::new(root, &config))
                });
                Scorer::Roberta(Box::new(model?))
            }
        };
        Ok(Self { scorer, tokenizer: Tokenizer::load(folder)? })
    }

    /// Each passage's best span, with the log odds of that against there being no answer.
    pub fn read(&self, question: &str, passages: &[String]) -> Result<Vec<(Range<usize>, f32)>> {
        let Tokenizer { start, separator, .. } = self.tokenizer;
        let mut head = vec![start];
        head.extend(self.tokenizer.ids(question).into_iter().take(QUESTION_PIECES));
        head.extend([separator; 2]);
        let (ids, places): (Vec<Vec<_>>, Vec<Vec<_>>) =
            passages.iter().map(|passage| self.pieces(passage).unzip()).unzip();
        let rows: Vec<_> = ids.iter().map(|ids| [&head, ids.as_slice(), &[separator]].concat()).collect();
        let logits = match &self.scorer {
            Scorer::Int8 { encoder, ends } => {
                encoder.states(&rows, None)?.iter().map(|it| it.apply(ends).tr()).collect()
            }
            Scorer::Roberta(model) => {
                let (ids, mask) = padded(&rows);
                let output = model.forward_t(Some(&ids), Some(&mask), None, None, None, false);
                Tensor::stack(&[output.start_logits, output.end_logits], 1).to(Device::Cpu).unbind(0)
            }
        };
        let spans = logits.iter().zip(places).map(|(logits, places)| {
            let [starts, ends] = [0, 1].map(|row| Vec::<f32>::try_from(logits.get(row).contiguous()));
            let (starts, ends) = (starts?, ends?);
            let pairs = (0..places.len()).flat_map(|first| {
                (first..places.len().min(first + LONGEST_ANSWER)).map(move |last| (first, last))
            });
            let scored = pairs.map(|(first, last)| {
                let odds = starts[head.len() + first] + ends[head.len() + last] - starts[0] - ends[0];
                (places[first].start..places[last].end, odds)
            });
            Ok(scored.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0..0, f32::MIN)))
        });
        spans.collect()
    }

    /// A passage's pieces, each with the bytes of its whole word, so that no answer ends within one.
    fn pieces<'a>(&'a self, passage: &'a str) -> impl Iterator<Item = (i64, Range<usize>)> {
        let pieces = passage.split_whitespace().flat_map(move |word| {
            let start = word.as_ptr().addr() - passage.as_ptr().addr();
            self.tokenizer.ids(&format!(" {word}")).into_iter().map(move |id| (id, start..start + word.len()))
        });
        pieces.take(PASSAGE_PIECES)
    }
}
