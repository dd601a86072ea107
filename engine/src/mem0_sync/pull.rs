//! Brings back what the account has and the namespace lacks.

use super::client::Attempt;
use super::run::SyncRun;
use super::wire::RemoteMemory;
use crate::failpoint::failpoint;
use crate::import::{Conflict, Imported};
use crate::ledger::Row;
use crate::memories::{Draft, Ingester, Outcome};
use crate::records::mem0::{PushRecord, stamp};
use crate::records::sections::Edits;
use crate::{Memory, Result, time};

impl SyncRun<'_> {
    /// Brings in the account's new and edited memories. Nothing is pushed meanwhile, so a forgotten memory
    /// still has its record, which keeps it from coming back.
    pub fn pull(&self) -> Attempt<Imported> {
        self.reconcile_if_needed()?;
        // If the pull stops between storing a memory and recording its copy, the next reconciliation pairs
        // the two.
        let surveyed_in = self.transact(|_, state| {
            state.cursor = None;
            Ok(state.surveyed_in.take())
        })?;
        let mut total = Imported::default();
        self.list(None, |page| self.pull_page(page).map(|pulled| total.absorb(pulled)))?;
        self.transact(|_, state| {
            state.surveyed_in = surveyed_in;
            state.note_success();
            Ok(total)
        })
    }

    fn pull_page(&self, page: Vec<RemoteMemory>) -> Attempt<Imported> {
        let (mut result, count) = (Imported::default(), page.len());
        let (mut origins, mut drafts) = (Vec::new(), Vec::new());
        for RemoteMemory { id, mark, memory, .. } in page {
            let memory = match memory {
                Ok(memory) => memory,
                Err(error) => {
                    result.errors.push(error.at(format_args!("Mem0's memory {id}")).to_string());
                    continue;
                }
            };
            let reader = self.core.ledger.read()?;
            let (pushed, row) =
                (PushRecord::of(&*reader, self.namespace, &mark)?, reader.find(self.namespace, &memory.id)?);
            drop(reader);
            match row {
                Some(row) if row.memory.removed_at.is_some() => {}
                Some(row) => result.imported += usize::from(self.take_edit(pushed, &row, &id, &memory)?),
                None if pushed.is_blank() => {
                    origins.push((pushed, id));
                    drafts.push(Draft { memory, history: Vec::new() });
                }
                None => {}
            }
        }
        if !drafts.is_empty() {
            let outcomes =
                Ingester { core: self.core, mode: self.mode }.ingest(drafts.clone(), Conflict::Skip)?;
            failpoint("cloud-pulled");
            result.imported += self.transact(|writer, _| {
                let mut stored = 0;
                for (((mut pushed, id), draft), outcome) in origins.into_iter().zip(&drafts).zip(outcomes) {
                    if matches!(outcome, Outcome::Stored(_)) {
                        pushed.key = writer.find(self.namespace, &draft.memory.id)?.map_or(0, |row| row.key);
                        pushed.note_copy(id, stamp(&draft.memory));
                        pushed.save(writer, self.namespace)?;
                        stored += 1;
                    }
                }
                Ok(stored)
            })?;
        }
        result.rejected = result.errors.len();
        result.skipped = count - result.imported - result.rejected;
        Ok(result)
    }

    /// Takes the account's version of a memory that has changed there and not here. Says whether it did.
    fn take_edit(&self, mut pushed: PushRecord, row: &Row, id: &str, theirs: &Memory) -> Result<bool> {
        let (ours, new) = (stamp(&row.memory), stamp(theirs));
        let Some(twin) = pushed.twin.as_mut().filter(|twin| twin.whole == Some(ours.whole) && new != ours)
        else {
            return Ok(false);
        };
        // Another copy of the memory comes from an add that arrived late, and holds an older text.
        if twin.id != id {
            return Ok(false);
        }
        (twin.whole, twin.session) = (Some(new.whole), new.session);
        twin.wordings.push(new.wording);
        let embedder = self.core.embeddings.active();
        let derived = self.core.derive(self.mode, &embedder, &[theirs])?.pop();
        let mut writer = self.core.write(&[self.namespace])?;
        if writer.row(row.key)?.is_none_or(|current| current.revision != row.revision) {
            return Ok(false);
        }
        writer.keep_version(row.key, &row.memory, time::now())?;
        writer.update(row.key, theirs, derived.as_ref())?;
        Edits::record(&mut *writer, &row.memory, theirs)?;
        pushed.save(&mut *writer, self.namespace)?;
        self.core.commit_and_read(writer, &[self.namespace], self.mode, &embedder)?;
        self.pages.mark_stale(self.namespace).map(|()| true)
    }
}
