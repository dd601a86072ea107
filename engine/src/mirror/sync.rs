//! Mirroring Markdown files. Each step compares the changed files with the store afresh and commits a
//! part of the difference, so a sync that is cut short is simply run again.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::dating::recognise_sentences;
use super::plan::{EARLIEST_ZONE, Exclusions, FileSection, Plan, ScannedFiles, StoredSection};
use super::report::{Synced, Syncing};
use super::revision::{Revision, next_revisions, revise};
use super::scan::{ChangedFile, FolderScan};
use crate::core::{Core, Mode};
use crate::erasure::{Eraser, Reason, delete};
use crate::ids::mirrored_path;
use crate::import::read_document;
use crate::importer::Importer;
use crate::ledger::{Record, Row, Writer};
use crate::markdown::sections;
use crate::pages::{JournalFolder, Pages, real_path};
use crate::records::erasure::note_erasure;
use crate::records::pages::move_pages;
use crate::records::sections::{Edits, Redactions, SyncedFile};
use crate::{Error, Memory, NewMemory, Result, check_namespace, time};

/// Keeps namespaces in line with folders of Markdown.
pub(crate) struct Mirror {
    core: Arc<Core>,
    pages: Arc<Pages>,
    /// An import may store the same sections, so a sync holds its lock.
    importer: Arc<Importer>,
}

impl Mirror {
    pub fn new(core: Arc<Core>, pages: Arc<Pages>, importer: Arc<Importer>) -> Self {
        Self { core, pages, importer }
    }

    /// Mirrors a folder of Markdown, or one file. Unless `is_forced`, it refuses to remove most of a folder.
    pub fn sync(&self, mode: Mode, namespace: &str, path: &Path, is_forced: bool) -> Result<Synced> {
        let mut state = self.sync_step(mode, namespace, path, Syncing { is_forced, ..Syncing::default() })?;
        while state.bytes_left.is_some() {
            state = self.sync_step(mode, namespace, path, state)?;
        }
        Ok(state.done)
    }

    /// Lets forgotten and redacted text under `path` back in at the next sync.
    pub fn readmit(&self, namespace: &str, path: &Path) -> Result<()> {
        let (root, mut writer) = (real_path(path)?, self.core.ledger.write()?);
        let is_within = |path: &str| Path::new(path).starts_with(&root);
        // Text whose file is gone can only be in a copy, and that may be here.
        let is_meant = |path: &str| is_within(path) || !Path::new(path).exists();
        let Exclusions { forgotten, redacted, digested } = Exclusions::of(&*writer, namespace)?;
        for rule in forgotten.iter().filter(|rule| is_meant(&rule.path)) {
            rule.remove(&mut *writer, namespace)?;
        }
        for (masks, _) in redacted.0.values().filter(|(_, file)| is_meant(file)) {
            masks.remove(&mut *writer, namespace)?;
        }
        for digest in digested.iter().filter(|digest| is_meant(&digest.path)) {
            digest.remove(&mut *writer, namespace)?;
        }
        for file in SyncedFile::all(&*writer, namespace)?.into_iter().filter(|file| is_within(&file.path)) {
            SyncedFile { stamp: None, ..file }.put(&mut *writer, namespace)?;
        }
        writer.commit()
    }

    /// Does one step of a sync, so that a command can show progress.
    pub fn sync_step(&self, mode: Mode, namespace: &str, path: &Path, mut state: Syncing) -> Result<Syncing> {
        check_namespace(namespace)?;
        let (root, _guard) = (real_path(path)?, self.importer.lock());
        // Once it is deleted, an expired section is withheld like a forgotten one.
        let eraser = Eraser { core: &self.core, pages: &self.pages };
        eraser.prune(namespace)?;
        let reader = self.core.ledger.read()?;
        let (known, exclusions) =
            (SyncedFile::all(&*reader, namespace)?, Exclusions::of(&*reader, namespace)?);
        drop(reader);
        let mut scan = FolderScan::of(&root, known, state.is_forced)?;
        let plan = self.plan(namespace, &root, &mut scan, &exclusions)?;
        let is_within = |path: &str| {
            [&root].into_iter().chain(&plan.former_root).any(|root| Path::new(path).starts_with(root))
        };
        let unclaimed = plan.unclaimed.iter().filter(|held| !held.is_in_trash()).map(|held| &held.memory);
        let (removals, missing_elsewhere): (Vec<_>, Vec<_>) =
            unclaimed.partition(|memory| is_within(memory.file()));
        if !state.is_forced && root.is_dir() && !removals.is_empty() {
            let held = self.core.indexes.with_index(namespace, |index| {
                Ok(index
                    .entries()
                    .filter(|(_, entry)| mirrored_path(&entry.memory).is_some_and(is_within))
                    .count())
            })?;
            refuse_mass_removal(&root, &scan, &plan, &removals, held)?;
        }
        let (revisions, unfinished, bytes_left) = next_revisions(&*self.core.ledger.read()?, &plan.wanted)?;

        let embedder = self.core.embeddings.active();
        let unread: Vec<_> =
            revisions.iter().filter(|step| step.needs_models()).map(|step| &step.memory).collect();
        let derived =
            if unread.is_empty() { Vec::new() } else { self.core.derive(mode, &embedder, &unread)? };
        let mut writer = self.core.write(&[namespace])?;
        let held = revisions.iter().filter_map(Revision::held).chain(removals.iter().copied());
        let is_overtaken = Exclusions::of(&*writer, namespace)? != exclusions
            || writer.expired(time::now())?.iter().any(|(holder, _)| holder == namespace);
        let Some(mut rows) = unchanged_rows(&*writer, held)?.filter(|_| !is_overtaken) else {
            return Ok(Syncing { bytes_left: Some(bytes_left), ..state });
        };
        let removed = rows.split_off(rows.len() - removals.len());
        state.done.removed += removed.len();
        if !removed.is_empty() {
            delete(&self.core, &mut *writer, namespace, &removed, Reason::LeftFile)?;
        }
        revise(&mut *writer, &revisions, rows, derived, &mut state.done)?;
        record_exclusions(&mut *writer, namespace, &plan, &exclusions)?;
        let unfinished =
            unfinished.into_iter().chain(missing_elsewhere.iter().map(|memory| memory.file())).collect();
        record_files(&mut *writer, namespace, &scan, &unfinished)?;
        if let Some(former) = &plan.former_root {
            move_pages(&mut *writer, namespace, former, &root)?;
        }
        if root.is_dir() {
            JournalFolder::adopt(&mut *writer, namespace, &root)?;
        }
        self.core.commit(writer, &[namespace])?;
        drop(embedder);

        state.bytes_read += unread.iter().map(|memory| memory.content.len()).sum::<usize>();
        (state.done.withheld, state.done.errors) =
            (state.done.withheld.max(plan.withheld), scan.problems.clone());
        state.bytes_left = (bytes_left > 0).then_some(bytes_left);
        if state.bytes_left.is_none()
            && (state.done.updated + state.done.removed > 0 || !plan.used_digests.is_empty())
        {
            eraser.finish_deletion(Reason::LeftFile, state.done.removed)?;
            self.pages.mark_stale(namespace)?;
        }
        Ok(state)
    }

    /// Reads the changed files. One that cannot be read is dropped from the scan, so its memories stay as
    /// they are.
    fn plan(
        &self,
        namespace: &str,
        root: &Path,
        scan: &mut FolderScan,
        exclusions: &Exclusions,
    ) -> Result<Plan> {
        let mut wanted = Vec::new();
        scan.changed.retain_mut(|changed| {
            let (path, known_problems) = (Path::new(&changed.file.path), scan.problems.len());
            let text = match read_document(path) {
                Ok(text) => text,
                Err(error) => {
                    scan.problems.push(Error::file(path, error).to_string());
                    return false;
                }
            };
            for section in sections::memories(path, &text) {
                match section.and_then(|section| self.wanted(namespace, section, changed)) {
                    Ok(section) => wanted.push(section),
                    Err(error) => scan.problems.push(error.at(path.display()).to_string()),
                }
            }
            // It is reported at every sync until it is mended.
            changed.file.stamp.take_if(|_| scan.problems.len() > known_problems);
            true
        });
        let files = ScannedFiles {
            root,
            siblings: self.siblings(namespace, &exclusions.redacted)?,
            changed: scan.changed.iter().map(|changed| changed.file.path.as_str()).collect(),
            missing: scan.gone.iter().chain(&scan.missing_elsewhere).map(|file| file.path.as_str()).collect(),
        };
        let is_idle = files.changed.is_empty() && files.missing.is_empty();
        let held = if is_idle { Vec::new() } else { self.held(namespace, &files)? };
        let mut plan = Plan::new(wanted, held, exclusions, &files);
        recognise_sentences(&mut plan.wanted, &plan.unclaimed);
        Ok(plan)
    }

    /// For each redacted memory's id, the texts of the other sections of its file.
    fn siblings(&self, namespace: &str, redacted: &Redactions) -> Result<HashMap<String, Vec<String>>> {
        let mut by_file: HashMap<&str, Vec<_>> =
            redacted.0.values().map(|(_, file)| (file.as_str(), Vec::new())).collect();
        self.core.indexes.with_index(namespace, |index| {
            for (_, entry) in index.entries().take_while(|_| !redacted.0.is_empty()) {
                by_file
                    .get_mut(entry.memory.file())
                    .into_iter()
                    .for_each(|sections| sections.push(entry.memory.clone()));
            }
            Ok(())
        })?;
        let others = |id: &String, file: &str| {
            by_file[file]
                .iter()
                .filter(|memory| memory.id != *id)
                .map(|memory| memory.content.clone())
                .collect()
        };
        Ok(redacted.0.iter().map(|(id, (_, file))| (id.clone(), others(id, file))).collect())
    }

    /// The memories of these files, and the trash, whose text may come back in any file.
    fn held(&self, namespace: &str, files: &ScannedFiles) -> Result<Vec<StoredSection>> {
        let is_concerned = |path: &str| files.changed.contains(path) || files.missing.contains(path);
        let mut memories: Vec<_> = self.core.indexes.with_index(namespace, |index| {
            let memories = index.entries().map(|(_, entry)| &entry.memory);
            Ok(memories.filter(|memory| mirrored_path(memory).is_some_and(is_concerned)).cloned().collect())
        })?;
        let reader = self.core.ledger.read()?;
        let trash = reader.rows_in(namespace, reader.removed(time::now())?)?;
        memories.extend(trash.into_iter().map(|row| row.memory));
        let mut edits: HashMap<_, _> =
            Edits::all(&*reader, namespace)?.into_iter().map(|edits| (edits.id.clone(), edits)).collect();
        Ok(memories
            .into_iter()
            .map(|memory| StoredSection { edits: edits.remove(&memory.id), memory })
            .collect())
    }

    fn wanted(&self, namespace: &str, mut section: NewMemory, file: &ChangedFile) -> Result<FileSection> {
        let (day, line) = (section.created_at, section.source.as_ref().and_then(|source| source.start_line));
        // East of Greenwich, today's log is begun before its day has come in UTC.
        let is_early =
            |day: &_| (file.modified..file.modified + EARLIEST_ZONE).contains(day) && *day > time::now();
        section.created_at = day.filter(|day| !is_early(day)).or(Some(file.modified));
        section.written_by = Some("sync".to_owned());
        let memory = section.into_memory(namespace, &self.core.settings.get().limits);
        let memory = memory.map_err(|error| error.at(format_args!("line {}", line.unwrap_or(1))))?;
        Ok(FileSection::new(memory, day, file.modified))
    }
}

/// A folder that has lost most of its files is more likely unmounted, or half copied, than emptied.
fn refuse_mass_removal(
    root: &Path,
    scan: &FolderScan,
    plan: &Plan,
    removals: &[&Memory],
    held: usize,
) -> Result<()> {
    let filled: HashSet<_> = plan.wanted.iter().map(FileSection::path).collect();
    let lost: HashSet<_> =
        removals.iter().map(|memory| memory.file()).filter(|file| !filled.contains(file)).collect();
    if removals.len() * 2 <= held || (lost.len() < 2 && scan.present > 0) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{} has lost {} of its {held} sections, so nothing was changed; check that it is mounted and whole, or run `memlace sync --force` to remove them",
        root.display(),
        removals.len()
    )))
}

/// The memories' rows, or `None` if another write has changed one of them.
fn unchanged_rows<'a>(
    writer: &dyn Writer,
    memories: impl Iterator<Item = &'a Memory>,
) -> Result<Option<Vec<Row>>> {
    memories
        .map(|memory| Ok(writer.find(&memory.namespace, &memory.id)?.filter(|row| row.memory == *memory)))
        .collect()
}

fn record_exclusions(
    writer: &mut dyn Writer,
    namespace: &str,
    plan: &Plan,
    before: &Exclusions,
) -> Result<()> {
    for (index, rule) in plan.forgotten.iter().enumerate() {
        if before.forgotten.get(index) != Some(rule) {
            rule.put(writer, namespace)?;
        }
    }
    for digest in &plan.used_digests {
        digest.remove(writer, namespace)?;
        note_erasure(writer, namespace, true)?;
    }
    Ok(())
}

fn record_files(
    writer: &mut dyn Writer,
    namespace: &str,
    scan: &FolderScan,
    unfinished: &HashSet<&str>,
) -> Result<()> {
    for ChangedFile { file, .. } in &scan.changed {
        let stamp = file.stamp.filter(|_| !unfinished.contains(file.path.as_str()));
        SyncedFile { stamp, path: file.path.clone() }.put(writer, namespace)?;
    }
    for file in scan.gone.iter().chain(&scan.missing_elsewhere) {
        if unfinished.contains(file.path.as_str()) {
            // Should it come back, some of its sections may have gone to other files.
            SyncedFile { stamp: None, ..file.clone() }.put(writer, namespace)?;
        } else {
            file.remove(writer, namespace)?;
        }
    }
    Ok(())
}
