//! Stores a batch of lines. Nothing is remembered between batches, or between runs: each row is compared
//! with the ledger, so a run that is repeated takes up where the last one stopped.

mod graph;
mod memories;
mod parse;

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use self::graph::{import_corrections, import_facts};
use self::memories::Placement;
use self::parse::Parsed;
use crate::core::{Core, Mode};
use crate::import::{ImportOptions, Imported, Line};
use crate::memories::{Ingester, Outcome};
use crate::{Result, check_namespace};

/// Stores what the module `import` has read.
pub(crate) struct Importer {
    core: Arc<Core>,
    /// Held while a batch of an import, or a step of a sync, is compared with the ledger and stored.
    importing: Mutex<()>,
}

impl Importer {
    pub fn new(core: Arc<Core>) -> Self {
        Self { core, importing: Mutex::default() }
    }

    /// Waits for the batch that is being stored, and holds off the next.
    pub fn lock(&self) -> MutexGuard<'_, ()> {
        self.importing.lock()
    }

    /// Stores the good lines of a batch, and reports the others. `written_by` is for rows without that field.
    pub fn import(
        &self,
        mode: Mode,
        namespace: &str,
        lines: &[Line],
        options: ImportOptions,
        written_by: Option<&str>,
    ) -> Result<Imported> {
        check_namespace(namespace)?;
        let (config, mut result) = (self.core.settings.get(), Imported::default());
        let (mut memories, mut corrections, mut facts, mut errors) = (vec![], vec![], vec![], vec![]);
        for line in lines {
            match parse::line(line, namespace, options, written_by, &config.limits) {
                Ok(Parsed::Memory(row)) => memories.push(*row),
                Ok(Parsed::Correction(row)) => corrections.push(*row),
                Ok(Parsed::Fact(row)) => facts.push((line, row)),
                Err(error) => errors.push((line, error)),
            }
        }

        // An interrupted command's last batch may still be under way when the command is run again.
        let _guard = self.lock();
        let (reader, rows) = (self.core.ledger.read()?, memories.len());
        let mut placement = Placement::new(&*reader, options);
        let drafts = placement.drafts(memories)?;
        for row in &mut corrections {
            row.correction.change_memory_ids(|ids| placement.follow(&row.namespace, ids))?;
        }
        result.withheld = placement.withheld;
        drop(reader);
        let is_new = |outcome: &&Outcome| matches!(outcome, Outcome::Stored(added) if !added.duplicate);
        let ingester = Ingester { core: &self.core, mode };
        result.imported = ingester.ingest(drafts, options.conflict)?.iter().filter(is_new).count();
        result.skipped = rows - result.imported - result.withheld;

        // Facts come last, as they name the entities that the other rows make.
        for group in corrections.chunk_by(|a, b| a.namespace == b.namespace) {
            result.corrections += import_corrections(&self.core, &group[0].namespace, group)?;
        }
        for group in facts.chunk_by(|a, b| a.1.namespace == b.1.namespace) {
            let outcomes = import_facts(&self.core, &group[0].1.namespace, group.iter().map(|(_, row)| row))?;
            for ((line, _), outcome) in group.iter().zip(outcomes) {
                match outcome {
                    Ok(is_new) => result.corrections += usize::from(is_new),
                    Err(error) => errors.push((line, error)),
                }
            }
        }
        errors.sort_by_key(|(line, _)| line.number);
        result.rejected = errors.len();
        result.errors = errors.into_iter().map(|(line, error)| line.blame(error).to_string()).collect();
        Ok(result)
    }
}
