//! Which pages there should be, and which of them are due.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use memlace_engine::index::digest;
use memlace_engine::pages::{Cited, Generated, Layout, PageFile};
use memlace_engine::{Memory, Result, Store};
use serde::{Deserialize, Serialize};

use super::calendar::{Span, Week};
use super::changes::changes;
use super::corpus::Corpus;
use super::drafting::{Draft, Drafter};
use super::notes::{self, Note};
use super::{Compaction, Summary, SummaryLevel, SummaryState};

/// Ends the fingerprint of a page that a language model wrote.
const BY_MODEL: &str = " by model";

/// One page, and what is to be written there.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Planned {
    /// The page as it was found.
    pub summary: Summary,
    /// `None` unless it is due, and in a dry run.
    pub draft: Option<Draft>,
}

/// Every page of a compaction, weeks first. No text is written. `has_model` asks for prompts.
pub fn plan(store: &Store, namespace: &str, request: &Compaction, has_model: bool) -> Result<Vec<Planned>> {
    let layout = store.layout(namespace, request.out.as_deref())?;
    if !request.dry_run {
        // A page that is current is not written, but its sources may have been made private.
        store.restrict_pages(namespace)?;
    }
    let journal = store.layout(namespace, None).ok();
    let our_places: Vec<_> = journal.iter().chain([&layout]).flat_map(places).collect();
    let levels = || SummaryLevel::ALL.into_iter().filter(|level| *level <= request.level);
    let mut records: HashMap<_, _> =
        store.pages(namespace)?.into_iter().map(|page| (page.path.clone(), page)).collect();
    let (mut planned, mut due) = (Vec::new(), Vec::new());
    let (notes, changes) = store.with_index(namespace, |index| {
        let entries = notes::in_order(index, &our_places);
        let changes =
            changes(index, &entries.iter().enumerate().rev().map(|(id, (slot, ..))| (*slot, id)).collect());
        let marks: Vec<_> = entries
            .iter()
            .map(|(_, entry, said)| (entry.memory.timezone.day(*said), mark(&entry.memory)))
            .collect();
        let mut weeks: Vec<_> = marks.iter().map(|(day, _)| Week::of(*day)).collect();
        weeks.dedup();
        let marks = [marks, changes.iter().map(|change| (change.day, change.identity)).collect()].concat();
        for span in levels().flat_map(|level| Span::all(level, &weeks)) {
            let (path, days) = (span.path(&layout), span.days());
            let within = marks.iter().filter(|(day, _)| days.contains(day));
            let memories = format!("{:016x}", within.fold(0_u64, |sum, (_, mark)| sum.wrapping_add(*mark)));
            let by_model = format!("{memories}{BY_MODEL}");
            // A page that a language model wrote was costly, so a run without a model does not replace it.
            let is_current = |record: Generated| {
                (record.fingerprint == by_model || (!has_model && record.fingerprint == memories))
                    && !record.is_stale(index)
            };
            let is_current = records.remove(&path).is_some_and(is_current) && !request.force;
            let state = state_of(&path, span.level, namespace, is_current)?;
            let summary = Summary { path, level: span.level, state };
            if !request.dry_run && matches!(state, SummaryState::New | SummaryState::Stale) {
                due.push((planned.len(), span, if has_model { by_model } else { memories }));
            }
            planned.push(Planned { summary, draft: None });
        }
        let needed = entries.iter().take_while(|_| !due.is_empty());
        Ok((needed.map(|(slot, _, said)| Note::new(index, *slot, *said)).collect::<Vec<_>>(), changes))
    })?;

    let corpus = Corpus::new(&notes);
    let spans: Vec<_> = due.iter().map(|(_, span, _)| span).collect();
    let drafter = Drafter::new(&corpus, &changes, &spans, has_model);
    for (at, span, fingerprint) in due {
        planned[at].draft = Some(drafter.draft(&span, &layout, fingerprint));
    }
    for (path, record) in records {
        let level =
            levels().find(|level| level.kind() == record.kind && path.starts_with(level.place(&layout)));
        if let Some(level) = level
            && state_of(&path, level, namespace, false)? != SummaryState::Foreign
        {
            planned
                .push(Planned { summary: Summary { path, level, state: SummaryState::Empty }, draft: None });
        }
    }
    planned.sort_by(|a, b| (a.summary.level, &a.summary.path).cmp(&(b.summary.level, &b.summary.path)));
    Ok(planned)
}

/// Where pages are generated. What people add there belongs to no day, and moves with each rewriting.
fn places(layout: &Layout) -> impl Iterator<Item = PathBuf> {
    let summaries = SummaryLevel::ALL.into_iter().map(|level| level.place(layout));
    summaries.chain([layout.wiki(), layout.root.join("DREAMS.md")])
}

/// A digest of everything about a memory that can show on a page.
fn mark(memory: &Memory) -> u64 {
    let Memory { id, created_at, said_at, speaker, priority, source, expires_at, supersedes, .. } = memory;
    let lines = source.as_ref().map(|source| (source.start_line, source.end_line));
    let rest = (Cited::of(memory).digest, created_at, speaker, priority, lines, supersedes);
    let week = |said: &_| Week::of(memory.timezone.day(*said));
    let weeks_said = said_at.chunk_by(|a, b| week(a) == week(b)).count();
    digest(&[id, &serde_json::json!([rest, weeks_said > 1, expires_at.is_some()]).to_string()])
}

/// `is_current` is what the ledger's record says, which the file on disk may overrule.
fn state_of(path: &Path, level: SummaryLevel, namespace: &str, is_current: bool) -> Result<SummaryState> {
    let Some(file) = PageFile::read(path)? else { return Ok(SummaryState::New) };
    Ok(match file.generated {
        None if level == SummaryLevel::Wisdom || !file.has_own_text() => SummaryState::New,
        None => SummaryState::Foreign,
        Some(_) if file.fields.get("namespace").is_some_and(|owner| owner != namespace) => {
            SummaryState::Foreign
        }
        Some(_) if is_current && !file.fields.contains_key("stale") => SummaryState::Current,
        Some(_) => SummaryState::Stale,
    })
}
