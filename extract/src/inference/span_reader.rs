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
/// How many of the likeliest spans have a say in which is chosen.
const VOTING_SPANS: usize = 20;
/// The model is too sure of its first choice, so its logits are divided by this.
const TEMPERATURE: f32 = 2.0;
/// A piece that an answer lacks costs this many times as much as one too many.
const COST_OF_OMISSION: f32 = 2.0;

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
            let own = head.len()..head.len() + places.len();
            Ok(match best_span(&starts[own.clone()], &ends[own]) {
                Some((pieces, logit)) => {
                    (places[pieces.start].start..places[pieces.end - 1].end, logit - starts[0] - ends[0])
                }
                None => (0..0, f32::MIN),
            })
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

/// The span that overlaps most with the likely ones, and the logit of the likeliest. This is minimum Bayes risk
/// decoding: the likeliest span alone is often a fragment, such as "yoga" for "a beginner's yoga class".
fn best_span(starts: &[f32], ends: &[f32]) -> Option<(Range<usize>, f32)> {
    let from = |first: usize| (first..ends.len().min(first + LONGEST_ANSWER)).map(move |last| (first, last));
    let spans =
        (0..starts.len()).flat_map(from).map(|(first, last)| (first..last + 1, starts[first] + ends[last]));
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by(|a, b| b.1.total_cmp(&a.1));
    spans.truncate(VOTING_SPANS);
    let greatest = spans.first()?.1;
    let agreement = |span: &Range<usize>| -> f32 {
        let vote = |(other, logit): &(Range<usize>, f32)| {
            let shared = (span.start.max(other.start)..span.end.min(other.end)).len() as f32;
            let overlap = shared / (span.len() as f32 + COST_OF_OMISSION * other.len() as f32);
            overlap * ((logit - greatest) / TEMPERATURE).exp()
        };
        spans.iter().map(vote).sum()
    };
    let best = spans.iter().map(|(span, _)| span).max_by(|a, b| agreement(a).total_cmp(&agreement(b)))?;
    Some((best.clone(), greatest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sure_span_stays_as_it_is_and_a_doubtful_one_is_widened() {
        assert_eq!(best_span(&[-9.0, 9.0, -9.0], &[-9.0, 9.0, -9.0]), Some((1..2, 18.0)));
        assert_eq!(best_span(&[4.8, 5.0, -9.0], &[-9.0, 5.0, 4.8]), Some((0..3, 10.0)));
        assert_eq!(best_span(&[], &[]), None);
    }
}
