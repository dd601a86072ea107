//! One transformer layer, over the tokens of several texts laid end to end.

use tch::Tensor;

use super::linear::Int8Linear;
use super::matrix::{Matrix, with_wide_vectors};
use super::{Layout, Norm};
use crate::Result;
use crate::inference::weights::Weights;

pub(super) struct Layer {
    /// Queries, keys and values in one product.
    projections: Int8Linear,
    attended: Int8Linear,
    attended_norm: Norm,
    widen: Int8Linear,
    narrow: Int8Linear,
    output_norm: Norm,
    heads: i64,
}

impl Layer {
    pub fn load(weights: &Weights, layout: &Layout, index: i64) -> Result<Self> {
        let name = |part: &str| format!("{}.{index}.{part}", layout.names.layers);
        let linear = |parts: &[&str]| {
            let parts = parts.iter().map(|part| weights.with_bias(&name(part)));
            let (matrices, biases): (Vec<_>, Vec<_>) = parts.collect::<Result<_>>()?;
            Int8Linear::new(&Tensor::f_cat(&matrices, 0)?, &Tensor::f_cat(&biases, 0)?)
        };
        Ok(Self {
            projections: linear(&layout.names.projections)?,
            attended: linear(&[layout.names.attended])?,
            attended_norm: Norm::load(weights, layout, &name(layout.names.attended_norm))?,
            widen: linear(&[layout.names.widen])?,
            narrow: linear(&[layout.names.narrow])?,
            output_norm: Norm::load(weights, layout, &name(layout.names.output_norm))?,
            heads: layout.heads,
        })
    }

    pub fn apply(&self, states: &Tensor, lengths: &[i64]) -> Result<Tensor> {
        let projected = self.projections.apply(Matrix::new(states.copy()))?.into_tensor();
        let attended = self.attended.apply(self.attend(&projected, lengths))?.into_tensor();
        let states = self.attended_norm.of_sum(attended, states);
        let mut wide = self.widen.apply(Matrix::new(states.copy()))?;
        for row in wide.rows() {
            with_wide_vectors(|| row.iter_mut().for_each(|value| *value = gelu(*value)));
        }
        Ok(self.output_norm.of_sum(self.narrow.apply(wide)?.into_tensor(), &states))
    }

    /// Each text attends to itself alone, so nothing is padded.
    fn attend(&self, projected: &Tensor, lengths: &[i64]) -> Matrix {
        let texts = projected.split_with_sizes(lengths, 0).into_iter().zip(lengths).map(|(text, &length)| {
            let parts = text.view([1, length, 3, self.heads, -1]).permute([2, 0, 3, 1, 4]);
            let [queries, keys, values] = [0, 1, 2].map(|part| parts.get(part));
            // libtorch refuses the way that tch passes no mask.
            let open = Tensor::zeros([length, length], tch::kind::FLOAT_CPU);
            Tensor::scaled_dot_product_attention(&queries, &keys, &values, Some(open), 0.0, false, None)
                .transpose(1, 2)
                .reshape([length, -1])
        });
        Matrix::new(Tensor::cat(&texts.collect::<Vec<_>>(), 0))
    }
}

/// By Abramowitz and Stegun's formula 7.1.28. libtorch's compiles a kernel for every new shape.
#[inline(always)]
fn gelu(value: f32) -> f32 {
    const TERMS: [f32; 7] = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 0.04228201, 0.07052308, 1.0];
    let x = value.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let root = TERMS[1..].iter().fold(TERMS[0], |sum, term| sum * x + term);
    let power = (0..4).fold(root, |power, _| power * power);
    0.5 * (value + value.abs() - value.abs() / power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_libtorchs() {
        let values: Vec<_> = (-400..400).map(|step| step as f32 / 20.0).chain([-1e9, 1e9]).collect();
        let found = Tensor::from_slice(&values.iter().copied().map(gelu).collect::<Vec<_>>());
        assert!(found.allclose(&Tensor::from_slice(&values).gelu("none"), 1e-5, 1e-5, false));
    }
}
