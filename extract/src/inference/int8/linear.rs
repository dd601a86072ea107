//! A linear layer with a scale for each output's weights and for each token's values.
//!
//! fbgemm has one scale for all of either. So the rows are stretched to the same range before it
//! sees them, which also makes a token's result independent of the rest of the batch.

use tch::{Kind, Tensor};

use super::fbgemm::PackedWeights;
use super::matrix::{Matrix, with_wide_vectors};
use crate::Result;

const STEPS: f32 = 255.0;
/// Without VNNI, two neighbouring products are added in 16 bits, where 255 times 128 just fits.
/// One less leaves room for rounding.
const GREATEST_PAIR: f64 = 127.0;

pub(super) struct Int8Linear {
    weights: PackedWeights,
    scales: Vec<f32>,
    /// What each output gains when every input rises by one.
    sums: Vec<f32>,
    bias: Vec<f32>,
}

impl Int8Linear {
    pub fn new(weights: &Tensor, bias: &Tensor) -> Result<Self> {
        let (left, right) = (weights.f_slice(1, 0, None, 2)?, weights.f_slice(1, 1, None, 2)?);
        let pairs = left.f_add(&right)?.abs().amax(1, true);
        let scales = pairs.maximum(&weights.abs().amax(1, true)).clamp_min(1e-12) / GREATEST_PAIR;
        let rounded = (weights / &scales).round_();
        let sums = rounded.sum_dim_intlist(1, true, Kind::Float) * &scales;
        Ok(Self {
            weights: PackedWeights::new(&rounded)?,
            scales: scales.flatten(0, 1).try_into()?,
            sums: sums.flatten(0, 1).try_into()?,
            bias: bias.try_into()?,
        })
    }

    pub fn apply(&self, mut input: Matrix) -> Result<Matrix> {
        let ranges: Vec<_> = input.rows().map(|row| with_wide_vectors(|| stretch(row))).collect();
        let mut output = Matrix::new(self.weights.multiply(&input.into_tensor())?);
        for (row, (least, step)) in output.rows().zip(ranges) {
            let columns = self.scales.iter().zip(&self.sums).zip(&self.bias);
            with_wide_vectors(|| {
                for (value, ((scale, sum), bias)) in row.iter_mut().zip(columns) {
                    *value = *value * step * scale + least * sum + bias;
                }
            });
        }
        Ok(output)
    }
}

/// Maps `row` onto exactly 0 to [`STEPS`], and returns what 0 and one step stand for.
#[inline(always)]
fn stretch(row: &mut [f32]) -> (f32, f32) {
    let least = extreme(row, |a, b| if a < b { a } else { b });
    let range = (extreme(row, |a, b| if a > b { a } else { b }) - least).max(1e-12);
    row.iter_mut().for_each(|value| *value = (*value - least) / range * STEPS);
    (least, range / STEPS)
}

/// Works on several values at a time, so that the compiler can use vector instructions.
#[inline(always)]
fn extreme(row: &[f32], better: impl Fn(f32, f32) -> f32) -> f32 {
    let first = row.first().copied().unwrap_or_default();
    let (blocks, rest) = row.as_chunks::<16>();
    let mut lanes = [first; 16];
    for block in blocks {
        lanes.iter_mut().zip(block).for_each(|(lane, value)| *lane = better(*lane, *value));
    }
    lanes.iter().chain(rest).copied().fold(first, better)
}

#[cfg(test)]
mod tests {
    use tch::kind::FLOAT_CPU;

    use super::*;

    #[test]
    fn the_greatest_values_and_weights_do_not_saturate() -> Result<()> {
        if !super::super::is_supported() {
            return Ok(());
        }
        let weights = Tensor::from_slice(&[3_f32, -0.01]).view([2, 1]).repeat([1, 64]);
        let bias = Tensor::ones([2], FLOAT_CPU);
        let rows = Tensor::from_slice(&[900_f32, 0.002]).view([2, 1]).repeat([1, 64]);
        let _ = rows.narrow(1, 0, 1).neg_();
        let layer = Int8Linear::new(&weights, &bias)?;
        let found = layer.apply(Matrix::new(rows.copy()))?.into_tensor();
        assert!(found.allclose(&rows.linear(&weights, Some(&bias)), 0.01, 0.0, false), "{found}");
        Ok(())
    }
}
