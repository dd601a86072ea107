//! For each common English term, the terms that are closest in meaning. `scripts/bench thesaurus` makes the table.

use std::sync::LazyLock;

/// How many related terms each term has.
pub const RELATED_TERMS: usize = 32;

/// In order, one to a line.
static TERMS: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("../../data/thesaurus/terms.txt").lines().collect());
/// For each term, three bytes for each related one: its line as a little-endian number, and their closeness.
static RELATED: &[u8] = include_bytes!("../../data/thesaurus/related.bin");

/// The terms that are related to one, the closest first, each with a cosine in 255ths.
pub(super) fn related(term: &str) -> impl Iterator<Item = (&'static str, u8)> + use<> {
    let row = TERMS
        .binary_search(&term)
        .ok()
        .and_then(|line| RELATED.as_chunks().0.chunks(RELATED_TERMS).nth(line));
    let cells = row.unwrap_or_default().iter();
    cells.map(|&[low, high, closeness]| (TERMS[usize::from(u16::from_le_bytes([low, high]))], closeness))
}

#[cfg(test)]
mod tests {
    use memlace_text::terms;

    use super::*;

    #[test]
    fn the_table_is_whole_and_in_order() {
        assert!(TERMS.is_sorted() && RELATED.len() == 3 * RELATED_TERMS * TERMS.len());
        assert!(TERMS.iter().all(|term| related(term).all(|(other, _)| other != *term)));
    }

    #[test]
    fn a_term_is_related_to_its_synonym_and_an_unknown_one_to_nothing() {
        for [word, synonym] in [["doctor", "physician"], ["bought", "purchase"], ["kids", "children"]] {
            assert!(related(&terms(word)[0]).take(8).any(|(term, _)| term == terms(synonym)[0]), "{word}");
        }
        assert_eq!(related("zzyzx").count(), 0);
    }
}
