//! Sentences as ranges of a memory's bytes.

use std::ops::Range;

use memlace_text::sentences;

/// The sentences of a part of a text, by their places in the whole.
pub(crate) fn sentences_in(text: &str, bytes: Range<usize>) -> Vec<Range<usize>> {
    let found = sentences(text.get(bytes.clone()).unwrap_or_default()).into_iter();
    found.map(|sentence| bytes.start + sentence.start..bytes.start + sentence.end).collect()
}

/// Some sentences of a text, in order. Those that were neighbours keep what stood between them.
pub(crate) fn joined<'a>(text: &str, sentences: impl IntoIterator<Item = &'a Range<usize>>) -> String {
    let (mut joined, mut end) = (String::new(), None);
    for sentence in sentences {
        let gap = end.map_or("", |end| &text[end..sentence.start]);
        joined.extend([if gap.trim().is_empty() { gap } else { "\n" }, &text[sentence.clone()]]);
        end = Some(sentence.end);
    }
    joined
}

/// Whether any of these sentences shares a byte with `bytes`.
pub fn overlap(sentences: &[Range<usize>], bytes: &Range<usize>) -> bool {
    sentences.iter().any(|sentence| sentence.start < bytes.end && bytes.start < sentence.end)
}
