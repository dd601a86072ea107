//! Writes that wait for the ledger at the same time share one transaction, and so one sync, or one turn at a team's lock.

use std::sync::mpsc::{self, SyncSender, TryRecvError};

use parking_lot::{Condvar, Mutex};

use super::Core;
use crate::failpoint::failpoint;
use crate::ledger::Writer;
use crate::{Error, ErrorKind, Result};

/// Hands a write's outcome to its caller, once that is committed.
type Report = Box<dyn FnOnce()>;

trait Waiting: Send {
    /// `None` if the write has withdrawn, and the transaction must be rolled back.
    fn write(&self, core: &Core, writer: &mut dyn Writer) -> Result<Option<Report>>;
    fn fail(&self, error: Error);
}

struct Request<W, T> {
    write: W,
    reply: SyncSender<Result<T>>,
}

/// What a write decided.
pub(crate) enum Verdict<T> {
    Commit(T),
    RollBack(T),
}

impl<T: Send + 'static, W: Fn(&Core, &mut dyn Writer) -> Result<Verdict<T>> + Send> Waiting
    for Request<W, T>
{
    fn write(&self, core: &Core, writer: &mut dyn Writer) -> Result<Option<Report>> {
        let reply = self.reply.clone();
        Ok(match (self.write)(core, writer)? {
            Verdict::Commit(outcome) => Some(Box::new(move || drop(reply.send(Ok(outcome))))),
            Verdict::RollBack(outcome) => {
                drop(reply.send(Ok(outcome)));
                None
            }
        })
    }

    fn fail(&self, error: Error) {
        drop(self.reply.send(Err(error)));
    }
}

#[derive(Default)]
pub(super) struct WriteQueue {
    state: Mutex<Queue>,
    turn_ended: Condvar,
}

#[derive(Default)]
struct Queue {
    waiting: Vec<Box<dyn Waiting>>,
    has_leader: bool,
}

/// One caller's turn to commit for all.
struct Turn<'a>(&'a WriteQueue);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.state.lock().has_leader = false;
        self.0.turn_ended.notify_all();
    }
}

impl Core {
    /// Runs `write` in a transaction that other callers may share, and returns once that is on disk. If one of them
    /// fails, it is run again without that one. It must not rely on the indexes to show the others' changes.
    pub fn write_in_group<T: Send + 'static>(
        &self,
        namespaces: &[&str],
        write: impl Fn(&Core, &mut dyn Writer) -> Result<Verdict<T>> + Send + 'static,
    ) -> Result<T> {
        self.load(namespaces)?;
        let ((reply, replies), queue) = (mpsc::sync_channel(1), &self.write_queue);
        let mut state = queue.state.lock();
        state.waiting.push(Box::new(Request { write, reply }));
        loop {
            match replies.try_recv() {
                Ok(outcome) => {
                    drop(state);
                    namespaces.iter().for_each(|namespace| self.backlog.wake(Some(namespace)));
                    return outcome;
                }
                Err(TryRecvError::Disconnected) => {
                    return Err(Error::new(ErrorKind::Storage, "the write was cut short; try again"));
                }
                Err(TryRecvError::Empty) if state.has_leader => queue.turn_ended.wait(&mut state),
                Err(TryRecvError::Empty) => {
                    state.has_leader = true;
                    drop(state);
                    let turn = Turn(queue);
                    // More arrive while the ledger is waited for.
                    let writer = self.write(&[]);
                    let group = std::mem::take(&mut queue.state.lock().waiting);
                    self.commit_group(writer, group);
                    drop(turn);
                    state = queue.state.lock();
                }
            }
        }
    }

    fn commit_group(&self, writer: Result<Box<dyn Writer + '_>>, mut group: Vec<Box<dyn Waiting>>) {
        let mut writer = match writer {
            Ok(writer) => writer,
            Err(error) => return group.iter().for_each(|request| request.fail(error.clone())),
        };
        let mut reports = Vec::new();
        for (place, request) in group.iter().enumerate() {
            match request.write(self, &mut *writer).map_err(|error| request.fail(error)) {
                Ok(Some(report)) => reports.push(report),
                _ => {
                    drop(writer);
                    group.remove(place);
                    if !group.is_empty() {
                        self.commit_group(self.write(&[]), group);
                    }
                    return;
                }
            }
        }
        failpoint("before-ledger");
        match writer.commit() {
            Ok(()) => {
                failpoint("after-ledger");
                reports.into_iter().for_each(|report| report());
            }
            // PostgreSQL has refused somebody's row, and does not say whose.
            Err(error) if error.kind() == ErrorKind::InvalidInput && group.len() > 1 => {
                group.into_iter().for_each(|request| self.commit_group(self.write(&[]), vec![request]));
            }
            Err(error) => group.iter().for_each(|request| request.fail(error.clone())),
        }
    }
}

#[cfg(test)]
impl Core {
    /// How many writes have yet to join a transaction.
    pub fn waiting_writes(&self) -> usize {
        self.write_queue.state.lock().waiting.len()
    }
}
