//! Quantised vectors: one byte for each dimension and, in a large index, one sign bit as well.
//!
//! A scan is bound by memory bandwidth. Scalar quantisation to bytes makes it four times quicker than floats,
//! and moves a cosine by about 0.001. The Hamming distance between sign bits then picks a shortlist.

use lance_linalg::distance::dot_u8::dot_u8;
use lance_linalg::distance::hamming::hamming_batch_u64;
use serde::{Deserialize, Serialize};

use crate::paging::Paged;

/// The byte that stands for zero.
const ZERO: i64 = 128;
/// Up to this many vectors, a search compares every one.
const EXACT: usize = 4096;
/// How many vectors' signs are compared at a time, so that the counts stay in the L1 cache.
const BLOCK: usize = 1024;
/// The vectors of a page. They are few, as a shortlist is scattered over all pages.
const PAGE: usize = 8;

/// Unit vectors of one length, each rounded to bytes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Codes {
    dimension: usize,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    /// For each vector, what one step of a byte is worth, and the sum of its bytes.
    scales: Vec<(f32, u32)>,
}

impl Codes {
    /// `values` holds the vectors end to end.
    pub fn of(values: &[f32], dimension: usize) -> Self {
        let mut codes = Self { dimension, bytes: Vec::with_capacity(values.len()), scales: Vec::new() };
        for vector in values.chunks_exact(dimension) {
            let step = vector.iter().fold(0.0_f32, |most, value| most.max(value.abs())) / 127.0;
            let (start, per_step) = (codes.bytes.len(), 1.0 / step.max(f32::MIN_POSITIVE));
            codes.bytes.extend(vector.iter().map(|value| (value * per_step + (ZERO as f32 + 0.5)) as u8));
            codes.scales.push((step, codes.bytes[start..].iter().map(|&byte| u32::from(byte)).sum()));
        }
        codes
    }

    fn len(&self) -> usize {
        self.scales.len()
    }

    pub fn is_zero(&self) -> bool {
        self.scales.iter().all(|(step, _)| *step == 0.0)
    }

    fn row(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.dimension..][..self.dimension]
    }

    /// The cosine of one of these vectors with one of `other`.
    fn cosine(&self, index: usize, other: &Self, other_index: usize) -> f32 {
        let ((step, sum), (other_step, other_sum)) = (self.scales[index], other.scales[other_index]);
        let product = i64::from(dot_u8(self.row(index), other.row(other_index)));
        let centred =
            product - ZERO * (i64::from(sum) + i64::from(other_sum)) + ZERO * ZERO * self.dimension as i64;
        centred as f32 * step * other_step
    }

    pub fn values(&self, index: usize) -> impl Iterator<Item = f32> {
        let step = self.scales[index].0;
        self.row(index).iter().map(move |&byte| (f32::from(byte) - ZERO as f32) * step)
    }
}

/// An index's vectors, by passage.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Vectors {
    pub dimension: usize,
    pages: Vec<Paged<Codes, true>>,
    count: usize,
    /// The mean of the first vectors. Signs are taken relative to it, which separates vectors better than
    /// signs relative to zero.
    centre: Vec<f32>,
    /// For each 64 dimensions, every vector's signs. Empty while the vectors are few.
    sketches: Paged<Vec<Vec<u64>>, true>,
}

fn signs(values: impl Iterator<Item = bool>, dimension: usize) -> Vec<u64> {
    let mut words = vec![0; dimension.div_ceil(64)];
    values.enumerate().for_each(|(at, is_set)| words[at / 64] |= u64::from(is_set) << (at % 64));
    words
}

impl Vectors {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, pages: Vec::new(), count: 0, centre: Vec::new(), sketches: Paged::default() }
    }

    /// The memory that a search by sketches needs.
    pub fn sketch_bytes(&self) -> usize {
        self.count * self.dimension.div_ceil(8)
    }

    /// The cosine of a passage with the first vector of `query`.
    #[inline]
    pub fn cosine(&self, passage: usize, query: &Codes) -> f32 {
        self.pages[passage / PAGE].cosine(passage % PAGE, query, 0)
    }

    pub fn cosine_between(&self, one: usize, other: usize) -> f32 {
        self.pages[one / PAGE].cosine(one % PAGE, &self.pages[other / PAGE], other % PAGE)
    }

    pub fn append(&mut self, more: &Codes) {
        let Self { dimension, pages, count, centre, sketches } = self;
        for index in 0..more.len() {
            if count.is_multiple_of(PAGE) {
                pages.push(Paged::new(Codes::of(&[], *dimension)));
            }
            let page = &mut pages[*count / PAGE];
            page.bytes.extend_from_slice(more.row(index));
            page.scales.push(more.scales[index]);
            *count += 1;
        }
        if *count <= EXACT {
            return;
        }
        let values = |index: usize| pages[index / PAGE].values(index % PAGE);
        if centre.is_empty() {
            (*centre, **sketches) = (vec![0.0; *dimension], vec![Vec::new(); dimension.div_ceil(64)]);
            for index in 0..EXACT {
                centre.iter_mut().zip(values(index)).for_each(|(mean, value)| *mean += value / EXACT as f32);
            }
        }
        for index in sketches[0].len()..*count {
            let words = signs(values(index).zip(&*centre).map(|(value, mean)| value > *mean), *dimension);
            sketches.iter_mut().zip(words).for_each(|(lane, word)| lane.push(word));
        }
    }

    pub fn pages(&self) -> impl Iterator<Item = &Codes> {
        self.pages.iter().map(|page| &**page)
    }

    pub fn release(&mut self) {
        self.pages.iter_mut().for_each(Paged::release);
        self.sketches.release();
    }

    /// An approximate distance from `query` to each vector, or `None` while they are few enough to compare
    /// exactly. A differing sign weighs more in the dimensions where the query is large.
    pub fn distances(&self, query: &Codes) -> Option<Vec<u16>> {
        let count = self.sketches.first()?.len();
        let centred: Vec<_> = query.values(0).zip(&self.centre).map(|(value, mean)| value - mean).collect();
        let large = centred.iter().map(|value| value.abs()).sum::<f32>() / centred.len() as f32;
        // The query gets two bits a dimension: its sign, which counts twice, and the sign of the remainder.
        let coarse = signs(centred.iter().map(|value| *value > 0.0), centred.len());
        let fine = signs(centred.iter().map(|value| (*value > 0.0) == (value.abs() > large)), centred.len());
        let (mut distances, mut first, mut second) = (vec![0_u16; count], [0_u32; BLOCK], [0_u32; BLOCK]);
        for (start, sums) in (0..).step_by(BLOCK).zip(distances.chunks_mut(BLOCK)) {
            let (first, second) = (&mut first[..sums.len()], &mut second[..sums.len()]);
            for ((lane, coarse), fine) in self.sketches.iter().zip(&coarse).zip(&fine) {
                hamming_batch_u64(*coarse, &lane[start..][..sums.len()], first);
                hamming_batch_u64(*fine, &lane[start..][..sums.len()], second);
                for ((sum, first), second) in sums.iter_mut().zip(&*first).zip(&*second) {
                    // A count is at most 64. Overflow checks would keep this loop from being vectorised.
                    *sum = sum.saturating_add(first.wrapping_mul(2).wrapping_add(*second) as u16);
                }
            }
        }
        Some(distances)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn rounding_barely_moves_a_cosine() {
        let unit = |seed: f32| {
            let values: Vec<_> = (0..385).map(|at| (seed * at as f32).sin() + 0.3).collect();
            let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
            values.into_iter().map(|value| value / length).collect::<Vec<_>>()
        };
        for (a, b) in [
            (unit(1.0), unit(1.0)),
            (unit(1.0), unit(1.004)),
            (unit(2.0), unit(7.0)),
            (unit(1.0), vec![0.0; 385]),
        ] {
            let exact: f32 = a.iter().zip(&b).map(|(a, b)| a * b).sum();
            assert!((Codes::of(&a, 385).cosine(0, &Codes::of(&b, 385), 0) - exact).abs() < 0.002);
        }
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn each_value_is_kept_to_within_half_a_step(values in prop::collection::vec(-1.0_f32..1.0, 1..80)) {
            let step = values.iter().fold(0.0_f32, |most, value| most.max(value.abs())) / 127.0;
            let codes = Codes::of(&values, values.len());
            prop_assert!(
                codes.values(0).zip(&values).all(|(kept, value)| (kept - value).abs() <= 0.501 * step)
            );
        }
    }

    #[test]
    fn signs_are_compared_only_in_a_large_index_and_put_the_opposite_vector_last() {
        let vector = [0.5, -0.5, 0.5, 0.5];
        let (query, opposite) = (Codes::of(&vector, 4), Codes::of(&vector.map(|value| -value), 4));
        let mut vectors = Vectors::new(4);
        vectors.append(&Codes::of(&[0.5, 0.5, -0.5, -0.5, -0.5, -0.5, 0.5, 0.5].repeat(EXACT / 2), 4));
        assert_eq!(vectors.distances(&query), None);
        vectors.append(&query);
        vectors.append(&opposite);
        let distances = vectors.distances(&query).expect("a large index");
        let (near, far) = (distances[EXACT], distances[EXACT + 1]);
        assert!(distances[..EXACT].iter().all(|other| near < *other && *other < far));
    }
}
