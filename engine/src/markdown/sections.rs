//! The memories that a Markdown file stands for.

use std::path::Path;

use chrono::NaiveDate;
use memlace_text::markdown::{FrontMatter, Section, Splitter};

use super::page_file::{Author, authors, own_front_matter};
use crate::import::{day_in, section_memory, shared_fields};
use crate::note::front_matter_section;
use crate::time::midnight;
use crate::{NewMemory, Result};

/// Recall Bench's logs start each conversation with a heading that has this prefix.
const SESSION_HEADING: &str = "session:";

/// Whether Recall's language model wrote the whole file.
fn is_recalls_own(path: &Path, front: &FrontMatter, text: &str) -> bool {
    let is_summary =
        matches!(front.field("type"), Some("weekly" | "monthly")) && front.field("pointers").is_some();
    let is_in_recall = || path.ancestors().skip(1).take(3).any(|folder| folder.join(".index").is_dir());
    let is_digest = ["WISDOM.md", "DREAMS.md", "wiki/index.md"].iter().any(|name| path.ends_with(name));
    let has_our_part = || authors(text.lines()).any(|(author, _)| author == Author::Marker);
    (is_summary && !has_our_part()) || (is_digest && is_in_recall())
}

/// Splits what people wrote after the first `skipped` lines. The last section is still open in the splitter.
pub(super) fn split(text: &str, skipped: usize) -> (Vec<Section>, Splitter) {
    let (mut splitter, mut sections) = (Splitter::by_section(), Vec::new());
    for (number, (author, line)) in (skipped + 1..).zip(authors(text.lines().skip(skipped))) {
        sections.extend(if author == Author::Person {
            splitter.push(number, line)
        } else {
            splitter.finish()
        });
    }
    (sections, splitter)
}

/// The sections that people wrote. Those of an undated file have no time.
pub(crate) fn memories(path: &Path, text: &str) -> Vec<Result<NewMemory>> {
    let front = FrontMatter::of(text).unwrap_or_default();
    if is_recalls_own(path, &front, text) {
        return Vec::new();
    }
    let (all_fields, front) = (front.fields.len(), own_front_matter(text, front));
    // A generated page's front matter has our fields among the user's.
    let fields = front_matter_section(path, text, &front).filter(|_| front.fields.len() == all_fields);
    let (ended, mut splitter) = split(text, front.lines);
    let sections: Vec<_> = fields.into_iter().chain(ended).chain(splitter.finish()).collect();
    let shared = shared_fields(front, Some(path));
    let memory = |section: Section| {
        let day: Option<NaiveDate> = section.headings.iter().rev().find_map(|heading| day_in(heading));
        let session = section.headings.iter().find_map(|heading| heading.strip_prefix(SESSION_HEADING));
        let tag = session.map(|name| format!("{SESSION_HEADING}{}", name.trim()));
        let mut memory = section_memory(shared.clone(), section, path)?;
        memory.created_at = memory.created_at.or(day.map(midnight));
        memory.tags.extend(tag);
        Ok(memory)
    };
    sections.into_iter().map(memory).collect()
}
