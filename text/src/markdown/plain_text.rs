//! A text without its markup, as the extraction models read it.

use std::borrow::Cow;
use std::ops::Range;

use super::outline::Outline;

/// A text without its fenced code, its comments, and the marks of its emphasis, links and inline code.
///
/// Bytes are only ever left out, so every offset has its place in the original. The marks of headings,
/// lists and tables stay, since they show where a sentence begins.
///
/// ```
/// use memlace_text::markdown::{Outline, PlainText};
///
/// let note = "[[Tova]] likes **tea**";
/// let plain = PlainText::new(note, &Outline::of(note));
/// assert_eq!(plain.as_str(), "Tova likes tea");
/// assert_eq!(plain.source(0..4), 2..6);
/// ```
#[derive(Debug)]
pub struct PlainText<'a> {
    text: Cow<'a, str>,
    /// In order.
    gaps: Vec<Gap>,
}

/// Bytes of the original that were left out.
#[derive(Debug)]
struct Gap {
    /// Where they would stand in the plain text.
    at: usize,
    source: Range<usize>,
    kind: GapKind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum GapKind {
    OpeningMark,
    ClosingMark,
    CodeOrComment,
}

impl<'a> PlainText<'a> {
    /// `outline` must be that of `original`.
    pub fn new(original: &'a str, outline: &Outline) -> Self {
        let code = outline.code_blocks.iter().filter(|block| block.is_closed).map(|block| &block.bytes);
        let mut cuts: Vec<_> =
            code.chain(&outline.comments).map(|bytes| (bytes.clone(), GapKind::CodeOrComment)).collect();
        for span in outline.spans.iter().filter(|span| span.is_markup(original)) {
            cuts.push((span.bytes.start..span.words.start, GapKind::OpeningMark));
            cuts.push((span.words.end..span.bytes.end, GapKind::ClosingMark));
        }
        if cuts.is_empty() {
            return Self { text: original.into(), gaps: Vec::new() };
        }
        cuts.sort_by_key(|(bytes, _)| bytes.start);
        let (mut text, mut gaps, mut done) = (String::new(), Vec::new(), 0);
        for (bytes, kind) in cuts {
            // One cut may lie in another, as a code block does in a comment.
            let source = bytes.start.max(done)..bytes.end;
            if !source.is_empty() {
                text += &original[done..source.start];
                done = source.end;
                gaps.push(Gap { at: text.len(), source, kind });
            }
        }
        Self { text: (text + &original[done..]).into(), gaps }
    }

    /// The text that is left.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Where some bytes of the plain text lie in the original, without any marks around them.
    pub fn source(&self, bytes: Range<usize>) -> Range<usize> {
        let shifted = |at: usize, gaps_before: usize| {
            self.gaps[..gaps_before].last().map_or(at, |gap| gap.source.end + (at - gap.at))
        };
        let start = shifted(bytes.start, self.gaps.partition_point(|gap| gap.at <= bytes.start));
        let end = shifted(bytes.end, self.gaps.partition_point(|gap| gap.at < bytes.end));
        start..end.max(start)
    }

    /// Where what is left of some bytes of the original lies in the plain text.
    pub fn place(&self, source: Range<usize>) -> Range<usize> {
        let shifted = |at: usize| {
            let before = &self.gaps[..self.gaps.partition_point(|gap| gap.source.start <= at)];
            before.last().map_or(at, |gap| gap.at + at.saturating_sub(gap.source.end))
        };
        shifted(source.start)..shifted(source.end)
    }

    /// Like [`Self::source`], with the marks that open and close right there, so that it can be quoted.
    pub fn source_with_marks(&self, bytes: Range<usize>) -> Range<usize> {
        let before = self.gaps[..self.gaps.partition_point(|gap| gap.at <= bytes.start)].iter().rev();
        let after = self.gaps[self.gaps.partition_point(|gap| gap.at < bytes.end)..].iter();
        let opening =
            before.take_while(|gap| (gap.at, gap.kind) == (bytes.start, GapKind::OpeningMark)).last();
        let closing = after.take_while(|gap| (gap.at, gap.kind) == (bytes.end, GapKind::ClosingMark)).last();
        let bare = self.source(bytes);
        opening.map_or(bare.start, |gap| gap.source.start)..closing.map_or(bare.end, |gap| gap.source.end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{seeded, sentences};

    fn plain(text: &str) -> PlainText<'_> {
        PlainText::new(text, &Outline::of(text))
    }

    #[test]
    fn markup_goes_and_its_words_stay() {
        for (text, expected) in [
            ("[[Tova Lindqvist]] works at [[Fernwick Labs]].", "Tova Lindqvist works at Fernwick Labs."),
            ("[[People/Ola Berg.md#Work]], [[C#]], [[#Kiln]]", "Ola Berg, C#, #Kiln"),
            ("[[tova-lindqvist|Tova]] and [[Ola|]]", "Tova and Ola"),
            ("[the *new* kiln](https://a.example/b_(c) \"Title\") ![door](d.png)", "the new kiln door"),
            ("**Ada** _Roe_ ***left*** **[[Orrery]]**", "Ada Roe left Orrery"),
            ("`billing-api` uses ``Redis``", "billing-api uses Redis"),
            ("## *Kiln*\n- **hot\n  today**", "## Kiln\n- hot\n  today"),
            ("Intro\n\n    **Ada** is here\n\t[[Ola]] too", "Intro\n\n    Ada is here\n\tOla too"),
            ("<div>\n**東京**に", "<div>\n東京に"),
            ("a\n```sql\nSELECT 1\n```\nb <!-- c --> d %%e%%", "a\n\nb  d "),
        ] {
            assert_eq!(plain(text).as_str(), expected);
        }
    }

    #[test]
    fn prose_that_only_looks_like_markup_is_untouched() {
        for text in [
            "Write to <ada@example.com> about Vec<String>.",
            "Ada moved\n---\nOla stayed\n===",
            "Notes:\n\n    Ada lives in Oslo.",
            "2*3*4, snake_case_name, src/*.rs, lib/*.py, f[0](x), C:\\temp\\*",
            "Both ``Roman'' and ``Greek'' are used.",
            "I don`t know and I won`t ask.",
            "[Ada]: hello\n\n[Ada] left [1] &amp; ~~so~~ on",
            "~~~~~~~~\nAda lives in Oslo. <!-- and",
        ] {
            assert_eq!(plain(text).as_str(), text);
        }
    }

    #[test]
    fn a_sentence_keeps_its_marks_but_not_the_comments_beside_it() {
        let text = "%%a%%**[[Ada]]** met [Ola](o.md)<!-- b -->\n`x`";
        let plain = plain(text);
        let found = sentences(plain.as_str()).into_iter().map(|bytes| &text[plain.source_with_marks(bytes)]);
        assert_eq!(found.collect::<Vec<_>>(), ["**[[Ada]]** met [Ola](o.md)", "`x`"]);
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn every_character_and_sentence_has_its_place_in_the_original(
            text in r"([-*_`#>!|<()\[\]\\. \n\t\raé。]|\[\[|\]\]|\]\(|```|%%|<!--|-->|    ){0,30}",
        ) {
            let plain = plain(&text);
            for (at, c) in plain.as_str().char_indices() {
                prop_assert_eq!(&text[plain.source(at..at + c.len_utf8())], c.to_string());
                prop_assert_eq!(plain.place(plain.source(at..at + c.len_utf8())), at..at + c.len_utf8());
            }
            let mut last_end = 0;
            for sentence in sentences(plain.as_str()) {
                let bytes = plain.source_with_marks(sentence);
                prop_assert!(last_end <= bytes.start && text.get(bytes.clone()).is_some());
                last_end = bytes.end;
            }
        }
    }
}
