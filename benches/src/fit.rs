//! Fits one weight for each signal, the same for every set, and the model of whether there is an answer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use memlace_engine::Weights;
use memlace_query::Search;
use memlace_query::rank::{Fitted, SIGNALS, Signal, Signals, measurements};

use crate::Result;
use crate::logistic::{dot, minimise, regression};
use crate::retrieval::scores;
use crate::sets::{Set, label};

/// Signals that cannot be fitted, because the sets have no edits and no access counts. Each gets this share
/// of the total weight of the others.
const FIXED: [(Signal, f32); 5] = [
    (Signal::HeldThen, 0.10),
    (Signal::Order, 0.08),
    (Signal::Current, 0.02),
    (Signal::Age, 0.001),
    (Signal::Uses, 0.005),
];
/// The least that a signal may weigh, where short notes need it more than these sets show.
const FLOORS: [(Signal, f32); 5] = [
    (Signal::Meaning, 0.04),
    (Signal::CloseMeaning, 0.01),
    (Signal::Words, 0.01),
    (Signal::Fact, 0.04),
    (Signal::Overlap, 0.01),
];
/// L2 regularisation, which also spreads weight over correlated signals.
const PENALTY: f32 = 0.002;
const STRENGTH_PENALTY: f32 = 0.002;
const FOLDS: usize = 5;

struct Example {
    set: usize,
    /// Examples of one conversation stay in one fold.
    fold: usize,
    /// A large set counts for more than a small one, but not in proportion.
    weight: f32,
    candidates: Vec<(String, Signals)>,
    is_evidence: Vec<bool>,
    evidence: BTreeSet<String>,
}

pub fn run(folders: &[PathBuf], stores: &Path, checkout: Option<&Path>) -> Result<()> {
    let (mut examples, mut answerable, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (number, folder) in folders.iter().enumerate() {
        let set = Set::open(folder, stores)?;
        let namespaces = set.namespaces();
        for (index, question) in set.questions.iter().enumerate() {
            let measured = measurements(&set.store, &question.namespace, &question.search(), label)?;
            // Another namespace may have nothing at the time from which a question is asked.
            if let Some(wrong) = set.wrong_namespace(index).filter(|_| question.as_of.is_none()) {
                let disguised =
                    crate::misses::with_names_of(&set, &question.namespace, wrong, &question.question)?;
                let asked = if index % 2 == 0 { &question.question } else { &disguised };
                answerable.push((measured.evidence.to_vec(), true));
                let missed = measurements(&set.store, wrong, &Search::new(asked), label)?;
                answerable.push((missed.evidence.to_vec(), false));
            }
            let conversation = namespaces
                .iter()
                .position(|namespace| *namespace == question.namespace)
                .filter(|_| namespaces.len() >= FOLDS);
            examples.push(Example {
                set: number,
                fold: conversation.unwrap_or(index) % FOLDS,
                weight: 1.0 / (set.questions.len() as f32).sqrt(),
                is_evidence: measured
                    .candidates
                    .iter()
                    .map(|(id, _)| question.evidence.contains(id))
                    .collect(),
                candidates: measured.candidates,
                evidence: question.evidence.clone(),
            });
        }
        names.push(set.name.clone());
    }

    let weights = fit(&examples.iter().collect::<Vec<_>>());
    let unseen: Vec<_> = (0..FOLDS)
        .map(|fold| fit(&examples.iter().filter(|example| example.fold != fold).collect::<Vec<_>>()))
        .collect();
    println!(
        "| Set | Recall@5, fitted | held out | Recall@10, fitted | held out | Among the candidates |\n|---|---|---|---|---|---|"
    );
    for (number, name) in names.iter().enumerate() {
        let own: Vec<_> = examples.iter().filter(|example| example.set == number).collect();
        let mean = |k: usize, is_held_out: bool| {
            own.iter()
                .map(|example| recall(example, if is_held_out { &unseen[example.fold] } else { &weights }, k))
                .sum::<f64>()
                / own.len() as f64
        };
        println!(
            "| {name} | {:.3} | {:.3} | {:.3} | {:.3} | {:.3} |",
            mean(5, false),
            mean(5, true),
            mean(10, false),
            mean(10, true),
            mean(usize::MAX, false)
        );
    }
    let strength = match answerable.is_empty() {
        true => Fitted::shipped().strength,
        false => regression(&answerable, STRENGTH_PENALTY)
            .iter()
            .map(|&weight| rounded(weight))
            .collect::<Vec<_>>()[..]
            .try_into()?,
    };
    write(&weights, strength, checkout)
}

fn recall(example: &Example, weights: &[f32], k: usize) -> f64 {
    let mut ranked: Vec<_> =
        example.candidates.iter().map(|(id, signals)| (dot(weights, &signals.0), id)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    scores(ranked.into_iter().map(|(_, id)| id), &example.evidence, k)[0]
}

/// Each evidence memory's best passage should win a softmax against all the other passages.
fn fit(examples: &[&Example]) -> Vec<f32> {
    let total: f32 = examples.iter().map(|example| example.weight).sum();
    let gradient = |weights: &[f32]| {
        let mut gradient: Vec<_> = weights.iter().map(|weight| PENALTY * weight).collect();
        for example in examples {
            add_gradient(example, weights, example.weight / total, &mut gradient);
        }
        gradient
    };
    minimise(vec![0.5; SIGNALS.len()], 0.15, gradient, |weights| {
        weights.iter_mut().for_each(|weight| *weight = weight.max(0.0));
        let free = weights.iter().sum::<f32>()
            - FIXED.iter().map(|(signal, _)| weights[*signal as usize]).sum::<f32>();
        FIXED.iter().for_each(|(signal, share)| weights[*signal as usize] = share * free);
        FLOORS.iter().for_each(|(signal, share)| {
            weights[*signal as usize] = weights[*signal as usize].max(share * free)
        });
    })
}

fn add_gradient(example: &Example, weights: &[f32], importance: f32, gradient: &mut [f32]) {
    let (mut others, mut others_mass) = ([0.0; SIGNALS.len()], 0.0);
    let mut best: BTreeMap<&str, (f32, &Signals)> = BTreeMap::new();
    for ((id, signals), is_evidence) in example.candidates.iter().zip(&example.is_evidence) {
        let mass = dot(weights, &signals.0).exp();
        if !is_evidence {
            others.iter_mut().zip(signals.0).for_each(|(sum, value)| *sum += mass * value);
            others_mass += mass;
        } else if best.get(id.as_str()).is_none_or(|(known, _)| *known < mass) {
            best.insert(id, (mass, signals));
        }
    }
    for (mass, signals) in best.values() {
        for (at, slope) in gradient.iter_mut().enumerate() {
            let expected = (others[at] + mass * signals.0[at]) / (others_mass + mass);
            *slope += importance * (expected - signals.0[at]) / example.evidence.len() as f32;
        }
    }
}

fn rounded(value: f32) -> f32 {
    (value * 10_000.0).round() / 10_000.0
}

fn write(
    weights: &[f32],
    strength: [f32; memlace_query::rank::EVIDENCE + 1],
    checkout: Option<&Path>,
) -> Result<()> {
    let of_factor = |factor: &str| {
        SIGNALS
            .iter()
            .zip(weights)
            .filter(|((.., own), _)| *own == factor)
            .map(|(_, weight)| weight)
            .sum::<f32>()
    };
    let shares = SIGNALS.iter().zip(weights).map(|((_, name, factor), weight)| {
        ((*name).to_owned(), rounded(weight / of_factor(factor).max(f32::EPSILON)))
    });
    let fitted = serde_json::to_string_pretty(&Fitted::new(shares.collect(), strength))? + "\n";
    let total: f32 = weights.iter().sum();
    let defaults =
        Weights::NAMES.map(|factor| format!("{factor}={:.2}", 100.0 * of_factor(factor) / total)).join(",")
            + "\n";
    print!("\n{defaults}");
    let Some(checkout) = checkout else {
        print!("{fitted}");
        return Ok(());
    };
    std::fs::write(checkout.join("query/data/fitted.json"), fitted)?;
    Ok(std::fs::write(checkout.join("engine/data/default-weights.txt"), defaults)?)
}
