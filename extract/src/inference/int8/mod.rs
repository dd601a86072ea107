//! BERT's forward pass with int8 matrix products. rust-bert is its reference, and its fallback.

mod fbgemm;
mod layer;
mod layout;
mod linear;
mod matrix;

use memlace_models::Precision;
use memlace_models::folder::{CONFIG, ModelFolder};
use tch::{Device, Kind, Tensor};

use self::layer::Layer;
use self::layout::Layout;
use super::torch::device;
use super::weights::Weights;
use crate::Result;
use crate::inference::weights;

/// A GPU is faster in `f32` than the CPU in int8.
pub(crate) fn is_supported() -> bool {
    device() == Device::Cpu && *fbgemm::IS_AVAILABLE
}

struct Norm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f64,
}

impl Norm {
    fn load(weights: &Weights, layout: &Layout, name: &str) -> Result<Self> {
        let (weight, bias) = weights.with_bias(name)?;
        Ok(Self { weight, bias, epsilon: layout.epsilon })
    }

    fn of_sum(&self, mut sum: Tensor, other: &Tensor) -> Tensor {
        sum += other;
        sum.layer_norm(self.weight.size(), Some(&self.weight), Some(&self.bias), self.epsilon, false)
    }
}

/// An encoder without its embeddings.
pub(crate) struct Int8Layers(Vec<Layer>);

impl Int8Layers {
    /// The layers of the folder's architecture, filled with `weights`. `None` where [`Int8Encoder::load`] gives it.
    pub fn load(folder: &ModelFolder, weights: &Weights, precision: Precision) -> Result<Option<Self>> {
        usable_layout(folder, precision)?.map(|layout| Self::new(weights, &layout)).transpose()
    }

    fn new(weights: &Weights, layout: &Layout) -> Result<Self> {
        (0..layout.layers).map(|index| Layer::load(weights, layout, index)).collect::<Result<_>>().map(Self)
    }

    /// The states after each layer. `input` has a row a piece, with texts of these `lengths` end to end.
    pub fn apply(&self, input: &Tensor, lengths: &[i64]) -> Result<Vec<Tensor>> {
        let mut states = Vec::with_capacity(self.0.len());
        for layer in &self.0 {
            states.push(layer.apply(states.last().unwrap_or(input), lengths)?);
        }
        Ok(states)
    }
}

fn usable_layout(folder: &ModelFolder, precision: Precision) -> Result<Option<Layout>> {
    Ok(Layout::of(&folder.json(CONFIG)?).filter(|_| precision == Precision::Int8 && is_supported()))
}

pub(crate) struct Int8Encoder {
    /// In half precision, since it is larger than all the layers together.
    pieces: Tensor,
    positions: Tensor,
    segments: Option<Tensor>,
    norm: Norm,
    layers: Int8Layers,
}

impl Int8Encoder {
    /// The encoder and whatever `head` takes from the same weights.
    /// `None` unless `precision` asks for int8 and both the model and the machine allow it.
    pub fn load<H>(
        folder: &ModelFolder,
        precision: Precision,
        head: impl FnOnce(&Weights) -> Result<H>,
    ) -> Result<Option<(Self, H)>> {
        let Some(layout) = usable_layout(folder, precision)? else { return Ok(None) };
        let loaded = weights::with_weights(folder, |weights| {
            let encoder = Self {
                pieces: weights.get("embeddings.word_embeddings.weight")?.f_to_kind(Kind::Half)?,
                positions: weights.get("embeddings.position_embeddings.weight")?.f_slice(
                    0,
                    layout.first_position,
                    None,
                    1,
                )?,
                segments: layout.names.segments.map(|name| weights.get(name)).transpose()?,
                norm: Norm::load(weights, &layout, "embeddings.LayerNorm")?,
                layers: Int8Layers::new(weights, &layout)?,
            };
            Ok((encoder, head(weights)?))
        });
        loaded.map(Some)
    }

    pub fn positions(&self) -> i64 {
        self.positions.size()[0]
    }

    /// The states after each layer, a row a piece, with the texts end to end. Each text's second
    /// segment, if it has one, starts at `second_segment`.
    pub fn layers(&self, texts: &[Vec<i64>], second_segment: Option<i64>) -> Result<Vec<Tensor>> {
        let lengths = lengths(texts);
        let places: Vec<_> = lengths.iter().flat_map(|&length| 0..length).collect();
        let rows = |table: &Tensor, ids: &[i64]| table.f_index_select(0, &Tensor::from_slice(ids));
        let mut context = rows(&self.positions, &places)?;
        if let Some(segments) = &self.segments {
            let is_second = |&place: &i64| i64::from(second_segment.is_some_and(|start| place >= start));
            context += rows(segments, &places.iter().map(is_second).collect::<Vec<_>>())?;
        }
        let input = self.norm.of_sum(rows(&self.pieces, &texts.concat())?.to_kind(Kind::Float), &context);
        self.layers.apply(&input, &lengths)
    }

    /// Each text's states after the last layer.
    pub fn states(&self, texts: &[Vec<i64>], second_segment: Option<i64>) -> Result<Vec<Tensor>> {
        Ok(by_text(&self.layers(texts, second_segment)?.pop().unwrap_or_default(), texts))
    }
}

/// Cuts rows that lie end to end into those of each text.
pub(crate) fn by_text(rows: &Tensor, texts: &[Vec<i64>]) -> Vec<Tensor> {
    rows.split_with_sizes(lengths(texts), 0)
}

fn lengths(texts: &[Vec<i64>]) -> Vec<i64> {
    texts.iter().map(|text| text.len() as i64).collect()
}
