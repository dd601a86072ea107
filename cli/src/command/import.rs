//! The `import` command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use indicatif::ProgressBar;
use memlace_api::{
    Conflict, DateOrder, Error, ImportFormat, ImportOptions, Imported, Operation, Result, StoreOperation,
};
use memlace_engine::import::{Column, Rows, local_history};

use crate::files::unreadable;
use crate::session::Session;
use crate::{render, terminal};

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("input").required(true).multiple(true).args(["files", "more_files", "history"])))]
pub(super) struct Flags {
    /// Exports of memlace and other memories, agents' transcripts, ChatGPT or Claude exports, CSV, vCard, text, Markdown or RDF; - is standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Another way to name a file
    #[arg(long = "in", value_name = "FILE")]
    pub more_files: Vec<PathBuf>,
    /// Find and import this machine's sessions of Claude Code, Codex and Gemini CLI
    #[arg(long, conflicts_with = "format")]
    pub history: bool,
    /// Store everything at once, and let the models read it in the background
    #[arg(long)]
    pub defer: bool,
    /// Also store the turns that were forgotten, redacted or edited, or were said while capture was off
    #[arg(long)]
    pub readmit: bool,
    /// Give a table's column another name, as in Firma=company, or none to leave it out (repeatable)
    #[arg(long, value_name = "HEADER=NAME", value_delimiter = ',')]
    pub map: Vec<Column>,
    /// What to do with a row whose id is taken
    #[arg(long, default_value = "skip")]
    pub conflict: OnConflict,
    /// jsonl, json, csv, vcard, transcript, zip, text, markdown, sqlite, turtle, ntriples, nquads, trig, rdfxml or jsonld [default: detected]
    #[arg(long)]
    pub format: Option<ImportFormat>,
    /// Whether 03/04/2025 is 3 April (dmy) or 4 March (mdy)
    #[arg(long, value_name = "dmy|mdy")]
    pub date_order: Option<DateOrder>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum OnConflict {
    Skip,
    Overwrite,
    New,
}

impl From<OnConflict> for Conflict {
    fn from(choice: OnConflict) -> Self {
        match choice {
            OnConflict::Skip => Self::Skip,
            OnConflict::Overwrite => Self::Overwrite,
            OnConflict::New => Self::New,
        }
    }
}

impl Session {
    pub(super) fn import(&mut self, flags: Flags) -> Result<()> {
        let mut options = ImportOptions::default();
        (options.conflict, options.ignore_row_namespaces) = (flags.conflict.into(), self.is_namespace_forced);
        (options.format, options.date_order, options.readmit) =
            (flags.format, flags.date_order, flags.readmit);
        self.client.mode.defer = flags.defer;
        let mut paths = [flags.files, flags.more_files].concat();
        // A mistyped name should stop the import before it starts, not half-way.
        if let Some(missing) = paths.iter().find(|path| !path.exists() && *path != Path::new("-")) {
            return Err(unreadable(missing, "there is no such file"));
        }
        if flags.history {
            paths.extend(found_history());
        }
        let sizes: Vec<_> = paths.iter().map(|path| path.metadata().map_or(0, |about| about.len())).collect();
        let bar = terminal::progress(Some(sizes.iter().sum()).filter(|size| *size > 0));
        bar.tick();
        let before = self.other_namespaces()?;
        let (mut total, mut unread, limits) = (Imported::default(), 0, self.client.limits()?);
        for (path, size) in paths.iter().zip(sizes) {
            let start = bar.position();
            match Rows::from_argument(path, options, limits.clone(), &flags.map) {
                Ok(rows) => self.import_rows(path, rows, options, &mut total, &bar, size)?,
                Err(error) if paths.len() == 1 => return Err(error),
                Err(error) => {
                    bar.suspend(|| terminal::note(&error.to_string()));
                    unread += 1;
                }
            }
            bar.set_position(start + size);
        }
        drop(bar);
        self.out.reply(&total, None, render::imported)?;
        note_growth(&before, &self.other_namespaces()?);
        match total.rejected {
            _ if unread > 0 => Err(Error::invalid(format!(
                "{unread} of the {} files could not be read, and the others were kept; correct that, and run the import again",
                paths.len()
            ))),
            0 => Ok(()),
            1 => Err(Error::invalid(
                "1 line was rejected, and the others were kept; correct it, and run the import again",
            )),
            count => Err(Error::invalid(format!(
                "{count} lines were rejected, and the others were kept; correct them, and run the import again"
            ))),
        }
    }

    /// How many memories each namespace has that a row could name instead of the session's.
    fn other_namespaces(&mut self) -> Result<BTreeMap<String, usize>> {
        if self.is_namespace_forced {
            return Ok(BTreeMap::new());
        }
        let others =
            self.call(StoreOperation::namespaces())?.into_iter().filter(|it| it.name != self.namespace);
        Ok(others.map(|it| (it.name, it.memories)).collect())
    }

    fn import_rows(
        &mut self,
        path: &Path,
        mut rows: Rows,
        options: ImportOptions,
        total: &mut Imported,
        bar: &ProgressBar,
        size: u64,
    ) -> Result<()> {
        let start = bar.position();
        while let Some(lines) = rows.read().map_err(|error| error.at(path.display()))? {
            let mut done = self.call(Operation::import(lines, options))?;
            done.errors.iter_mut().for_each(|error| *error = format!("{}, {error}", path.display()));
            let reported = total.errors.len();
            total.absorb(done);
            bar.suspend(|| total.errors[reported..].iter().for_each(|error| terminal::note(error)));
            bar.set_position(start + (rows.progress().unwrap_or(0.0) * size as f64) as u64);
        }
        Ok(())
    }
}

/// Rows that name their own user are otherwise hard to find again.
fn note_growth(before: &BTreeMap<String, usize>, after: &BTreeMap<String, usize>) {
    let mut grown =
        after.iter().filter(|(name, count)| before.get(*name) < Some(count)).map(|(name, _)| name);
    let Some(first) = grown.next() else { return };
    terminal::note(&match grown.count() {
        0 => {
            format!("Rows named their own namespace, {first:?}. Pass that as --namespace to work with them.")
        }
        more => format!("Rows named {} namespaces of their own. `memlace namespaces` lists them.", more + 1),
    });
}

/// The transcripts on this machine. Says what each agent has.
fn found_history() -> impl Iterator<Item = PathBuf> {
    local_history().into_iter().flat_map(|history| {
        let sessions = render::counted(history.files.len(), "session", "sessions");
        terminal::note(&format!("Found {sessions} of {} in {}.", history.agent, history.folder.display()));
        history.files
    })
}
