//! Reranking: a second model reads the best results with the query, and its score is blended into theirs.

use memlace_engine::index::PassageId;
use memlace_engine::{Error, ErrorKind, NamespaceIndex, Result, Store};

use crate::Hit;
use crate::reliability::ASSISTANTS_CREDIT;

/// How many bytes of the previous turn a reranker reads with each result.
const RERANKER_CONTEXT: usize = 140;
/// The reranker's share of a result's merit.
const RERANKER_SHARE: f32 = 0.3;
/// The cross-encoder's logits are divided by this, so that its scores do not all sit at 0 or 1.
const TEMPERATURE: f32 = 4.0;

/// Reads a query and passages together, and says how well each answers it.
pub trait Reranker: Send + Sync {
    /// One score for each passage, from 0 to 1.
    fn score(
        &self,
        query: &str,
        passages: &[String],
    ) -> std::result::Result<Vec<f32>, Box<dyn std::error::Error + Send + Sync>>;
}

/// The built-in reranker.
pub(crate) struct CrossEncoder<'a>(pub &'a Store);

impl Reranker for CrossEncoder<'_> {
    fn score(
        &self,
        query: &str,
        passages: &[String],
    ) -> std::result::Result<Vec<f32>, Box<dyn std::error::Error + Send + Sync>> {
        let logits = self.0.models().rerank(query, passages.to_vec()).map_err(Error::from)?;
        Ok(logits.into_iter().map(|logit| 1.0 / (1.0 + (-logit / TEMPERATURE).exp())).collect())
    }
}

/// What a reranker reads for a passage. It starts with the end of the previous turn, without which a turn
/// often makes no sense.
pub(crate) fn reranker_text(index: &NamespaceIndex, passage: PassageId) -> String {
    let slot = index.slot_of_passage(passage);
    let [mut before, _] = index.turns().around(slot);
    let own = index.entry(slot).text_with_headings(passage);
    let Some(turn) = before.next().map(|turn| index.entry(turn).memory.content.as_str()) else {
        return own;
    };
    let tail = &turn[turn.ceil_char_boundary(turn.len().saturating_sub(RERANKER_CONTEXT))..];
    let whole_words = tail.split_once(' ').filter(|_| tail.len() < turn.len()).map_or(tail, |(_, rest)| rest);
    format!("{whole_words}\n{own}")
}

/// Runs a reranker, and checks that it gave one score from 0 to 1 for each text.
pub(crate) fn scores_of(reranker: &dyn Reranker, query: &str, texts: &[String]) -> Result<Vec<f32>> {
    let failed = |cause: String| Error::new(ErrorKind::Model, format!("the reranker failed: {cause}"));
    let scores = reranker
        .score(query, texts)
        .map_err(|error| error.downcast().map_or_else(|other| failed(other.to_string()), |ours| *ours))?;
    if scores.len() != texts.len() || !scores.iter().all(|score| (0.0..=1.0).contains(score)) {
        return Err(failed(format!("it must give each of {} passages one score from 0 to 1", texts.len())));
    }
    Ok(scores)
}

/// Rescores and sorts `hits`, which must not be empty. Each comes with its [`reranker_text`].
pub(crate) fn rerank(reranker: &dyn Reranker, query: &str, hits: &mut [(Hit, String)]) -> Result<()> {
    let texts: Vec<_> = hits.iter_mut().map(|(_, text)| std::mem::take(text)).collect();
    let mut scores = scores_of(reranker, query, &texts)?;
    for (_, score) in hits.iter().zip(&mut scores).filter(|((hit, _), _)| hit.memory.is_assistants()) {
        *score *= ASSISTANTS_CREDIT;
    }
    // A reranker knows nothing of time, so a replacement that led what it replaced keeps that lead.
    for old in (0..hits.len()).rev() {
        for newer in (0..old).filter(|&newer| hits[old].0.replaced_by.contains(&hits[newer].0.memory.id)) {
            scores[newer] = scores[newer].max(scores[old]);
        }
    }
    let scale = hits[0].0.merit / scores.iter().copied().fold(f32::EPSILON, f32::max);
    for ((hit, _), score) in hits.iter_mut().zip(scores) {
        hit.merit += RERANKER_SHARE * (score * scale - hit.merit);
        hit.explanation.iter_mut().for_each(|explanation| explanation.rerank = Some(score));
    }
    hits.sort_by(|a, b| b.0.merit.total_cmp(&a.0.merit));
    Ok(())
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;
    use crate::rank::Question;

    struct Fixed(Vec<f32>);

    impl Reranker for Fixed {
        fn score(
            &self,
            _: &str,
            _: &[String],
        ) -> std::result::Result<Vec<f32>, Box<dyn std::error::Error + Send + Sync>> {
            Ok(self.0.clone())
        }
    }

    #[test]
    fn a_reranker_must_give_each_text_one_score_from_zero_to_one() {
        let is_accepted =
            |scores: &[f32]| scores_of(&Fixed(scores.to_vec()), "kiln", &[String::new()]).is_ok();
        assert!(is_accepted(&[0.5]));
        assert!(!is_accepted(&[]) && !is_accepted(&[1.5]) && !is_accepted(&[f32::NAN]));
    }

    #[test]
    fn a_reranker_reorders_hits_but_never_lifts_one_over_its_replacement() -> Result<()> {
        let first_after = |newer| -> Result<String> {
            let index = Fixture::default()
                .fact(year(2020), ("Ola", "lives_in", "Oslo"))
                .fact(year(2021), newer)
                .build();
            let mut hits = [(1, 0.8), (0, 0.7)].map(|(passage, merit)| {
                (
                    Hit { merit, ..crate::hit::hit(&index, passage, &Question::new(&index, "home", None)) },
                    String::new(),
                )
            });
            rerank(&Fixed(vec![0.0, 1.0]), "home", &mut hits)?;
            Ok(hits[0].0.memory.id.clone())
        };
        assert_eq!(first_after(("Ola", "knows", "Kari"))?, "m0");
        assert_eq!(first_after(("Ola", "lives_in", "Rome"))?, "m1");
        Ok(())
    }
}
