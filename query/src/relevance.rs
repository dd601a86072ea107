//! Turns the ranker's weighted sums into scores that mean the same in every search.

use crate::Hit;

/// A result's odds fall with this power of its share of the best result's merit.
const FALLOFF: i32 = 5;
/// The estimate that there is an answer is never taken for a certainty, or no result could fall below it.
const SUREST: f32 = 0.99;

/// The relevance of a result with this share of the best merit, if the best result's relevance is `best`.
pub(crate) fn relevance(best: f32, share: f32) -> f32 {
    let best = best.min(SUREST);
    let odds = best / (1.0 - best) * share.min(1.0).powi(FALLOFF);
    odds / (1.0 + odds)
}

/// Scores results that are in order of merit.
pub(crate) fn calibrate(hits: &mut [Hit], best: f32) {
    let top = hits.first().map_or(0.0, |hit| hit.merit).max(f32::MIN_POSITIVE);
    for hit in hits {
        hit.score = relevance(best, hit.merit / top);
        hit.explanation.iter_mut().for_each(|explanation| explanation.merit = hit.merit);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn relevance_keeps_the_order_of_merit_and_starts_at_the_best(best in 0.0..=1.0_f32, a in 0.0..=1.0_f32, b in 0.0..=1.0_f32) {
            let [low, high] = [a.min(b), a.max(b)].map(|share| relevance(best, share));
            prop_assert!(0.0 <= low && low <= high + 1e-6 && high <= 1.0);
            prop_assert!((relevance(best, 1.0) - best.min(SUREST)).abs() < 1e-5);
        }
    }
}
