//! What the words of a question stand for: by the examples in `data/wordings.txt`, or by the one that a word
//! embeds closest to.

use std::sync::{LazyLock, OnceLock};

use memlace_engine::{Result, Store};
use memlace_text::{fold, is_stop_word, terms, words};

/// The least cosine at which a word counts as an example.
const ALIKE: f32 = 0.55;
pub(super) const PREPOSITIONS: &[&str] =
    &["in", "at", "on", "to", "for", "of", "as", "with", "from", "under", "up", "about", "by"];

pub(super) static WORDINGS: LazyLock<Vec<Wording>> = LazyLock::new(|| {
    let lines = include_str!("../../data/wordings.txt").lines().filter(|line| !line.starts_with('#'));
    let mut wordings = Vec::new();
    for mut parts in lines.map(|line| line.split('|').map(str::trim)) {
        let meaning = parts.next().unwrap_or_default();
        for (examples, is_verb) in parts.zip([false, true]) {
            wordings.extend(examples.split_terminator(", ").map(|text| Wording::new(meaning, text, is_verb)));
        }
    }
    wordings
});

/// One way to word a relation or a type.
#[derive(Debug, Clone)]
pub(super) struct Wording {
    /// A predicate, an entity type, `filler` or `other`.
    pub meaning: String,
    /// It runs from the predicate's object to its subject.
    pub is_inverse: bool,
    pub is_verb: bool,
    pub stems: Vec<String>,
    /// What it ends with, as "report to" does.
    pub preposition: Option<String>,
    /// Its words without that.
    text: String,
}

impl Wording {
    pub fn new(meaning: &str, text: &str, is_verb: bool) -> Self {
        let (head, last) = text.rsplit_once(' ').filter(|(_, last)| PREPOSITIONS.contains(last)).unzip();
        Self {
            meaning: meaning.trim_start_matches('<').to_owned(),
            is_inverse: meaning.starts_with('<'),
            is_verb,
            stems: words(text).iter().filter_map(|word| stem(word.text)).collect(),
            preposition: last.map(str::to_owned),
            text: head.unwrap_or(text).to_owned(),
        }
    }
}

/// A word's stem, unless it only holds a sentence together.
pub(super) fn stem(word: &str) -> Option<String> {
    let folded = fold(word);
    match folded.as_str() {
        // Search passes over these, but they say what is asked.
        "own" | "not" | "t" | "no" | "most" | "more" | "both" | "or" | "and" => Some(folded),
        _ if is_stop_word(&folded) => None,
        _ => terms(word).into_iter().next(),
    }
}

/// For each word, the stems of the example that is closest in meaning, if any is close. Without a model there is none.
pub(super) fn closest(store: &Store, unknown: Vec<String>) -> Result<Vec<Option<&'static [String]>>> {
    static VECTORS: OnceLock<Vec<Vec<f32>>> = OnceLock::new();
    let vectors = store.embed_phrases(unknown)?;
    if VECTORS.get().is_none() && !vectors.is_empty() {
        let examples = store.embed_phrases(WORDINGS.iter().map(|wording| wording.text.clone()).collect())?;
        VECTORS.get_or_init(|| examples);
    }
    let closest = vectors.iter().map(|vector| {
        let cosines =
            VECTORS.get()?.iter().map(|example| example.iter().zip(vector).map(|(a, b)| a * b).sum::<f32>());
        let (wording, cosine) = WORDINGS.iter().zip(cosines).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (cosine >= ALIKE && wording.meaning != "filler").then_some(wording.stems.as_slice())
    });
    Ok(closest.collect())
}
