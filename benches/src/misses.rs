//! How well a minimum score tells a question that has an answer from one that has none.

use memlace_query::{Search, search};

use crate::Result;
use crate::sets::Set;

const THRESHOLDS: [f32; 6] = [0.2, 0.35, 0.5, 0.65, 0.8, 0.9];

fn best_score(set: &Set, namespace: &str, question: &str) -> Result<f32> {
    let mut request = Search::new(question);
    (request.top_k, request.counts_as_access) = (1, false);
    Ok(search(&set.store, namespace, &request, None)?.first().map_or(0.0, |hit| hit.score))
}

/// The question as it would be asked about the people of `wrong`. That leaves only its subject
/// matter to tell that it has no answer there.
pub fn with_names_of(set: &Set, own: &str, wrong: &str, question: &str) -> Result<String> {
    let speakers = |namespace| {
        set.store.with_index(namespace, |index| {
            Ok(index
                .entries()
                .filter_map(|(_, entry)| entry.memory.speaker.clone())
                .collect::<std::collections::BTreeSet<_>>())
        })
    };
    let pairs = speakers(own)?.into_iter().zip(speakers(wrong)?);
    Ok(pairs.fold(question.to_owned(), |question, (own, wrong)| question.replace(&own, &wrong)))
}

pub fn report(set: &Set) -> Result<()> {
    let mut scores = Vec::new();
    for (index, question) in set.questions.iter().enumerate() {
        let wrong =
            set.wrong_namespace(index).ok_or("the set has one namespace, and this needs two or more")?;
        let disguised = with_names_of(set, &question.namespace, wrong, &question.question)?;
        let asked = [
            (question.namespace.as_str(), &question.question),
            (wrong, &question.question),
            (wrong, &disguised),
        ];
        scores.push(
            asked
                .into_iter()
                .map(|(namespace, text)| best_score(set, namespace, text))
                .collect::<Result<Vec<_>>>()?,
        );
    }
    println!(
        "| `--min-score` | Right namespace, nothing returned | Wrong namespace, something returned | The same, with its speakers' names put in |"
    );
    println!("|---|---|---|---|");
    for threshold in THRESHOLDS {
        let passing = |column: usize| {
            100.0 * scores.iter().filter(|row| row[column] >= threshold).count() as f64 / scores.len() as f64
        };
        println!("| {threshold} | {:.1}% | {:.1}% | {:.1}% |", 100.0 - passing(0), passing(1), passing(2));
    }
    Ok(())
}
