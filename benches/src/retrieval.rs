//! Recall, MRR and nDCG, by category and with each factor switched off in turn.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use memlace_engine::Weights;
use memlace_query::search;

use crate::Result;
use crate::sets::{Set, label};

/// Recall, reciprocal rank and nDCG of one ranking, cut at `k` distinct labels.
pub fn scores<'a>(
    ranking: impl Iterator<Item = &'a String>,
    evidence: &BTreeSet<String>,
    k: usize,
) -> [f64; 3] {
    let mut seen = HashSet::new();
    let distinct = ranking.filter(|id| seen.insert(*id)).take(k);
    let ranks: Vec<_> =
        distinct.enumerate().filter(|(_, id)| evidence.contains(*id)).map(|(rank, _)| rank).collect();
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    [
        ranks.len() as f64 / evidence.len() as f64,
        ranks.first().map_or(0.0, |first| 1.0 / (*first as f64 + 1.0)),
        ranks.iter().copied().map(gain).sum::<f64>() / (0..evidence.len().min(k)).map(gain).sum::<f64>(),
    ]
}

pub fn report(set: &Set, k: usize, rerank: bool) -> Result<()> {
    let mut variants = vec![("default".to_owned(), "default".to_owned(), false)];
    variants.extend(rerank.then(|| ("with `--rerank`".to_owned(), "default".to_owned(), true)));
    variants.extend(
        Weights::NAMES.map(|factor| (format!("without {factor}"), format!("default,{factor}=0"), false)),
    );
    variants.push(("without entity and path".to_owned(), "default,entity=0,path=0".to_owned(), false));
    variants.push(("profile `r3`".to_owned(), "r3".to_owned(), false));

    let mut categories: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, question) in set.questions.iter().enumerate() {
        categories.entry(&question.category).or_default().push(index);
    }
    let headings: String =
        categories.iter().map(|(name, members)| format!(" {name} ({}) |", members.len())).collect();
    println!("| {} | Recall@{k} | MRR | nDCG |{headings}", set.name);
    println!("|---|---|---|---|{}", "---|".repeat(categories.len()));
    for (name, weights, rerank) in variants {
        let mut measured = Vec::new();
        for question in &set.questions {
            let mut request = question.search();
            (request.top_k, request.weights, request.rerank) = (k, Some(weights.parse()?), rerank);
            let hits = search(&set.store, &question.namespace, &request, None)?;
            let labels: Vec<_> = hits.iter().map(|hit| label(&hit.memory)).collect();
            measured.push(scores(labels.iter(), &question.evidence, k));
        }
        let mean = |members: &[usize], metric: usize| {
            format!(
                " {:.3} |",
                members.iter().map(|&index| measured[index][metric]).sum::<f64>() / members.len() as f64
            )
        };
        let everyone: Vec<_> = (0..measured.len()).collect();
        let cells: String = (0..3)
            .map(|metric| mean(&everyone, metric))
            .chain(categories.values().map(|members| mean(members, 0)))
            .collect();
        println!("| {name} |{cells}");
    }
    Ok(())
}
