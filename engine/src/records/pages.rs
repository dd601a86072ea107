//! The record of each generated page. It lists the page's sources, so that the page goes stale when they
//! change, and loses its generated text when one of them is erased.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::{NaiveDate, Weekday};
use serde::{Deserialize, Serialize};

use super::questions::Unanswered;
use crate::digest::digest;
use crate::ids::mirrored_path;
use crate::ledger::{Record, Row, Writer};
use crate::{Memory, NamespaceIndex, Result};

/// What a page is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PageKind {
    /// A week's summary.
    Weekly,
    /// A month's.
    Monthly,
    /// `WISDOM.md`.
    Wisdom,
    /// A page of the wiki, or its index.
    Wiki,
    /// `DREAMS.md`.
    Dreams,
}

/// A memory as it was when a page was generated from it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cited {
    /// Its id.
    pub id: String,
    /// A digest of its text and its file's path.
    pub digest: u64,
}

impl Cited {
    /// The memory as it is now.
    pub fn of(memory: &Memory) -> Self {
        let path = memory.source.as_ref().map_or("", |source| &source.path);
        Self { id: memory.id.clone(), digest: digest(&[&memory.content, path]) }
    }

    fn is_current(&self, index: &NamespaceIndex) -> bool {
        index.slot_of(&self.id).is_some_and(|slot| Self::of(&index.entry(slot).memory) == *self)
    }
}

/// The ledger's record of a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Generated {
    pub(crate) namespace: String,
    /// The file.
    pub path: PathBuf,
    /// What it is.
    pub kind: PageKind,
    /// Every memory that any of its words or names came from.
    pub sources: Vec<Cited>,
    /// The generator's own note of what it made the page from.
    pub fingerprint: String,
    /// A summary's text, which a coarse search matches against.
    pub gist: String,
    pub(crate) has_other_sources: bool,
    /// A source was erased, and the file has yet to lose its generated text.
    #[serde(rename = "is_condemned")]
    pub(crate) awaits_withdrawal: bool,
}

impl Record for Generated {
    const KIND: &str = "page";

    fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }
}

impl Generated {
    /// Whether a source has changed, moved or gone.
    pub fn is_stale(&self, index: &NamespaceIndex) -> bool {
        !self.sources.iter().all(|source| source.is_current(index))
    }

    /// Marks the record, and drops all in it that could confirm a guess at the erased text. In a team it can
    /// wait for long, since only the replica that has the file can withdraw it.
    pub(crate) fn await_withdrawal(&mut self) {
        self.awaits_withdrawal = true;
        (self.sources, self.gist, self.fingerprint) = Default::default();
    }

    /// Whether it is a summary of a time that includes this day.
    fn summarises(&self, day: NaiveDate) -> bool {
        let is_named = |period: String| self.path.file_stem().is_some_and(|name| *name == *period);
        match self.kind {
            PageKind::Weekly => is_named(day.format("%G-W%V").to_string()),
            PageKind::Monthly => {
                let thursday =
                    day.week(Weekday::Mon).checked_first_day().and_then(|day| day.iter_days().nth(3));
                thursday.is_some_and(|day| is_named(day.format("%Y-%m").to_string()))
            }
            PageKind::Wisdom => true,
            PageKind::Wiki | PageKind::Dreams => false,
        }
    }
}

/// Marks the pages that drew on these memories for withdrawal, and drops the unanswered questions. It runs in
/// the transaction that deletes or redacts the memories.
pub(crate) fn mark_for_withdrawal(writer: &mut dyn Writer, namespace: &str, rows: &[Row]) -> Result<()> {
    Unanswered::clear(writer, namespace)?;
    erase_fingerprints(writer, namespace, rows)?;
    let (pages, mut ids) = (Generated::all(writer, namespace)?, HashSet::new());
    for row in rows.iter().filter(|_| !pages.is_empty()) {
        // A memory that was merged into this one is among its versions, and pages still cite its id.
        ids.extend(writer.versions(row.key)?.into_iter().map(|(version, _)| version.id));
        ids.insert(row.memory.id.clone());
        // A page may have one of its names from the facts of a later turn.
        ids.extend(writer.turns_after(row)?.into_iter().map(|later| later.memory.id));
    }
    for mut page in pages {
        // Format 1 left the sources in a record that was already marked.
        let is_due = page.awaits_withdrawal || page.has_other_sources;
        if is_due || page.sources.iter().any(|source| ids.contains(&source.id)) {
            page.await_withdrawal();
            page.put(writer, namespace)?;
        }
    }
    Ok(())
}

/// A summary's fingerprint is made from every memory of its period, quoted or not, and would confirm a
/// guess at what is erased from one. Such a summary is due again anyway.
fn erase_fingerprints(writer: &mut dyn Writer, namespace: &str, rows: &[Row]) -> Result<()> {
    let pages = Generated::all(writer, namespace)?;
    let paths: HashSet<_> = pages.iter().filter_map(|page| page.path.to_str()).collect();
    // What people write on a generated page is not summarised.
    let memories = rows.iter().map(|row| &row.memory);
    let summarised = memories.filter(|memory| mirrored_path(memory).is_none_or(|path| !paths.contains(path)));
    let days: HashSet<_> =
        summarised.flat_map(|memory| memory.times().map(|time| memory.timezone.day(time))).collect();
    for page in pages.iter().filter(|page| days.iter().any(|day| page.summarises(*day))) {
        Generated { fingerprint: String::new(), ..page.clone() }.put(writer, namespace)?;
    }
    Ok(())
}

/// Updates the paths of the pages in a folder that was moved, so that an erasure still finds them.
pub(crate) fn move_pages(writer: &mut dyn Writer, namespace: &str, from: &Path, to: &Path) -> Result<()> {
    for page in Generated::all(writer, namespace)? {
        if let Ok(within) = page.path.strip_prefix(from) {
            page.remove(writer, namespace)?;
            Generated { path: to.join(within), ..page.clone() }.put(writer, namespace)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_belongs_to_the_month_of_its_weeks_thursday() {
        let page = |kind, name: &str| Generated {
            namespace: String::new(),
            path: format!("/journal/{name}.md").into(),
            kind,
            sources: Vec::new(),
            fingerprint: String::new(),
            gist: String::new(),
            has_other_sources: false,
            awaits_withdrawal: false,
        };
        let monday = NaiveDate::from_ymd_opt(2025, 12, 29).expect("it is a day");
        assert!(page(PageKind::Weekly, "2026-W01").summarises(monday));
        assert!(page(PageKind::Monthly, "2026-01").summarises(monday));
        assert!(!page(PageKind::Monthly, "2025-12").summarises(monday));
    }
}
