//! A section that is added to the end of a Markdown text, and that stands alone: nothing before it runs
//! on into it, and nothing in it runs on into what comes later.

use memlace_text::markdown::viewer::shows_heading_after;
use memlace_text::markdown::{FrontMatter, Section, Splitter};

use super::page_file::is_marker;
use super::sections::split;

/// A heading that is tried after a text, to see whether it would begin a section.
const PROBE: &str = "## probe";
/// What ends each kind of comment and HTML that a blank line does not end.
const HTML_ENDS: [&str; 9] =
    ["%%", "-->", "?>", "]]>", ">", "</pre>", "</script>", "</style>", "</textarea>"];
/// Ends front matter, or gives a last heading a body, without which it would join the next section.
const RULE: &str = "---";

/// What to append to a text.
#[derive(Debug)]
pub struct Entry {
    /// Closes what the text has left open, and leaves a blank line.
    pub gap: String,
    /// The heading and the body, with a newline at the end.
    pub section: String,
}

impl Entry {
    /// A section for the end of `before`, whose title is the heading `page_title` if it has that.
    pub fn after(before: &str, page_title: &str, heading: &str, body: &str) -> Self {
        let mut gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" }.to_owned();
        if has_open_front_matter(&format!("{before}{gap}")) {
            gap += &format!("{RULE}\n");
        }
        gap += &closing(&format!("{before}{gap}"));
        // Only another first-level heading ends one such as `# session: NAME`.
        let outline = probed(&format!("{before}{gap}")).map(|section| section.headings).unwrap_or_default();
        let is_under_heading = matches!(&outline[..], [outer, _] if outer != page_title);
        gap += if before.is_empty() { "" } else { "\n" };

        let body = body.replace("\r\n", "\n").replace('\r', "\n");
        let escape_marker =
            |line| if is_marker(line) { line.replacen('<', "\\<", 1) } else { line.to_owned() };
        let body = body
            .trim_start_matches('\n')
            .trim_end()
            .lines()
            .map(escape_marker)
            .collect::<Vec<_>>()
            .join("\n");
        let section = format!("{} {heading}\n\n{body}\n", if is_under_heading { "#" } else { "##" });
        Self { gap, section: section.clone() + &closing(&section) }
    }
}

/// Whether a later rule would turn the text into front matter.
fn has_open_front_matter(text: &str) -> bool {
    FrontMatter::of(text).is_none() && FrontMatter::of(&format!("{text}name: value\n{RULE}")).is_some()
}

/// The line that closes the code block, HTML or heading that `text` ends in, if it needs one.
fn closing(text: &str) -> String {
    let text = &text[text
        .split_inclusive('\n')
        .take(FrontMatter::of(text).unwrap_or_default().lines)
        .map(str::len)
        .sum()..];
    let splitter = splitter_after(text);
    let ends = splitter.closing_fence().into_iter().chain(HTML_ENDS).map(|end| format!("{end}\n"));
    let candidates = [String::new(), format!("\n{RULE}\n")].into_iter().chain(ends);
    let mut working = candidates.filter(|end| probed(&format!("{text}{end}")).is_some()).peekable();
    // A viewer and a sync differ on a few odd fences. If no line suits both, the sync comes first.
    let first = working.peek().cloned();
    working.find(|end| shows_heading_after(&format!("{text}{end}"))).or(first).unwrap_or_default()
}

/// A splitter that has read `text` as a sync would.
fn splitter_after(text: &str) -> Splitter {
    split(text, FrontMatter::of(text).unwrap_or_default().lines).1
}

/// The section that a sync would find for a heading after `text`, if it begins at that heading.
fn probed(text: &str) -> Option<Section> {
    splitter_after(&format!("{text}\n{PROBE}")).finish().filter(|section| section.text == PROBE)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::markdown::sections;
    use crate::testing::seeded;

    const LINES: [&str; 23] = [
        "%%",
        "",
        "Plain words.",
        "name: value",
        "---",
        "...",
        "```",
        "````rust",
        "~~~",
        "  ```",
        "- item",
        "# session: alpha",
        "## session: beta",
        "# 2020-01-01",
        "### Deep",
        "<!--",
        "-->",
        "<script>",
        "<!-- memlace:generated -->",
        "<!-- memlace:generated v2 00000000 -->",
        "<!-- /memlace:generated -->",
        "a\r# session: gamma",
        "===",
    ];

    fn text() -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(&LINES[..]), 0..6).prop_map(|lines| lines.join("\n"))
    }

    fn appended(before: &str, body: &str) -> String {
        let entry = Entry::after(before, "Title", "09:00", body);
        format!("{before}{}{}", entry.gap, entry.section)
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn an_entry_is_one_memory_whatever_came_before(typed in text(), logged in text()) {
            let typed = typed.replace('\r', "\n");
            for before in [appended(&typed, &logged), typed] {
                let file = appended(&before, "note: the end\n---");
                let memories = sections::memories(Path::new("/notes/log.md"), &file);
                let last = memories.into_iter().flatten().last().unwrap_or_default();
                prop_assert_eq!(last.content.trim_start_matches('#'), " 09:00\n\nnote: the end\n---", "{}", file);
                prop_assert_eq!((last.tags, last.created_at), (Vec::new(), None), "{}", file);
            }
        }
    }

    #[test]
    fn a_viewer_shows_the_next_entry() {
        for body in ["```\ncode", "- item\n  ~~~~\n  code", "<!-- aside", "<script>\nrun()", "<?php"] {
            let file = appended("", body);
            assert!(
                file.starts_with(&format!("## 09:00\n\n{body}\n")) && shows_heading_after(&file),
                "{file}"
            );
        }
    }

    #[test]
    fn an_ordinary_entry_is_written_as_it_is() {
        let before = "# Title\n\n## 08:00\n\n```\ncode\n```\n";
        assert_eq!(appended(before, "### Kiln\nLit."), format!("{before}\n## 09:00\n\n### Kiln\nLit.\n"));
    }
}
