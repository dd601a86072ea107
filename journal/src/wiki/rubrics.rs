//! Headings that say what sort of note follows, and not what it is about.

use memlace_text::{fold, is_stop_word};

const RUBRICS: &str = "action actions background context daily decision decisions details general inbox item \
    items journal log meeting meetings misc next note notes overview progress project projects reminder review \
    status steps summary task tasks todo update updates weekly morning afternoon evening today monday tuesday \
    wednesday thursday friday saturday sunday";

/// True for "Notes" and "Next steps".
pub(crate) fn is_rubric(heading: &str) -> bool {
    let folded = fold(heading);
    let mut words = folded.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.all(|word| is_stop_word(word) || RUBRICS.split(' ').any(|rubric| rubric == word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rubric_names_no_subject() {
        assert!(is_rubric("Next steps") && is_rubric("Notes for Monday") && !is_rubric("Atlas review"));
    }
}
