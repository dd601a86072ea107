//! The `import` command.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use memlace_engine::import::Batches;

use super::files::{open, unreadable};
use super::{Session, render, terminal};
use crate::owner::protocol::Call;
use crate::{Conflict, Error, ImportOptions, Imported, Result};

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("input").required(true).multiple(true).args(["files", "more_files"])))]
pub(super) struct Flags {
    /// Files with one memory a line, such as {"content": "…"}; - is standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Another way to name a file
    #[arg(long = "in", value_name = "FILE")]
    pub more_files: Vec<PathBuf>,
    /// What to do with a row whose id is taken
    #[arg(long, default_value = "skip")]
    pub conflict: OnConflict,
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
        let paths = [flags.files, flags.more_files].concat();
        // A mistyped name should stop the import before it starts, not half-way.
        if let Some(missing) = paths.iter().find(|path| !path.exists() && *path != Path::new("-")) {
            return Err(unreadable(missing, "there is no such file"));
        }
        let mut total = Imported::default();
        for path in &paths {
            let (input, bar) = open(path)?;
            let mut batches = Batches::new(input, self.client.limits()?);
            while let Some(lines) = batches.read()? {
                let mut done: Imported =
                    self.client.call(&self.namespace, Call::Import { lines, options })?;
                done.errors.iter_mut().for_each(|error| *error = format!("{}, {error}", path.display()));
                let reported = total.errors.len();
                total.absorb(done);
                bar.suspend(|| total.errors[reported..].iter().for_each(|error| terminal::note(error)));
            }
            bar.finish_and_clear();
        }
        self.out.reply(&total, None, render::imported)?;
        match total.rejected {
            0 => Ok(()),
            1 => Err(Error::invalid(
                "1 line was rejected, and the others were kept; correct it, and import it again",
            )),
            count => Err(Error::invalid(format!(
                "{count} lines were rejected, and the others were kept; correct them, and import them again"
            ))),
        }
    }
}
