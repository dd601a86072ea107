//! Captured turns on their way into the ledger.
//!
//! A hook writes its turns to a file in the store's folder before it calls the daemon. So none is lost if the
//! store cannot be opened just then, or if the agent kills the hook.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Ingester;
use crate::core::{Core, Mode};
use crate::folder::sync_with_parents;
use crate::ledger::{Key, as_turn};
use crate::records::sessions::{HOOK_DELAY, seal};
use crate::time::{self, Time};
use crate::{Error, ErrorKind, NewMemory, Result};

const INBOX: &str = "inbox";
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// A file that is still incomplete after this long was left by a hook that died while writing it.
const LONGEST_WRITE: Duration = Duration::from_secs(60);

/// What a hook has heard.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Heard {
    /// Turns to store.
    Turns(Vec<NewMemory>),
    /// Something was said in a session while capture was off, and no import of its transcript may store it.
    OffTheRecord {
        /// The client's id for the conversation.
        session: String,
        /// When it was said.
        at: Time,
    },
}

#[derive(Serialize, Deserialize)]
struct Contents {
    namespace: String,
    mode: Mode,
    #[serde(flatten)]
    heard: Heard,
}

/// A file of turns in a store's inbox. The store leaves it there until it is released or dropped.
#[derive(Debug)]
pub struct HeldTurns {
    file: File,
    path: PathBuf,
}

impl HeldTurns {
    /// Writes turns into the inbox of the store in `folder`, which need not be open.
    pub fn put(folder: &Path, namespace: &str, mode: Mode, heard: Heard) -> Result<Self> {
        let inbox = folder.join(INBOX);
        // Names sort by time.
        let path =
            inbox.join(format!("{}-{}", time::now().timestamp_micros(), uuid::Uuid::new_v4().simple()));
        let write = || -> io::Result<File> {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&inbox)?;
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
            file.lock()?;
            file.write_all(&serde_json::to_vec(&Contents { namespace: namespace.to_owned(), mode, heard })?)?;
            Ok(file)
        };
        Ok(Self { file: write().map_err(|error| Error::file(&path, error))?, path })
    }

    /// Releases the turns, and runs `collect` to have them stored. If the store cannot take them just now, they
    /// are put safely on disk to wait, and the error is the inner one.
    pub fn release(self, collect: impl FnOnce() -> Result<()>) -> Result<Result<()>> {
        let failed = |error| Error::file(&self.path, error);
        self.file.unlock().map_err(failed)?;
        let cause = match collect() {
            Err(cause) if !is_refusal(&cause) => cause,
            outcome => return outcome.map(Ok),
        };
        // A program that has the store open may have taken the file by now.
        self.file
            .sync_all()
            .and_then(|()| sync_with_parents(self.path.parent().unwrap_or(&self.path)))
            .map_err(failed)?;
        Ok(Err(cause))
    }
}

/// Whether a turn itself is at fault, so that no later try would store it.
fn is_refusal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::OverLimit)
}

/// Moves turns from the inbox into the ledger.
pub(crate) struct Inbox {
    core: Arc<Core>,
    /// Held while collecting, so that a caller returns only once its own turns are stored.
    collecting: Mutex<()>,
}

impl Inbox {
    pub fn new(core: Arc<Core>) -> Self {
        Self { core, collecting: Mutex::default() }
    }

    /// Stores the turns that no hook holds, the oldest first, without waiting for the models.
    pub fn collect(&self) -> Result<()> {
        let _collecting = self.collecting.lock();
        let entries = fs::read_dir(self.core.folder.path.join(INBOX)).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        let mut refusal = Ok(());
        for path in paths {
            let failed = |error| Error::file(&path, error);
            let Some(file) = File::open(&path).ok().filter(|file| file.try_lock().is_ok()) else { continue };
            let age = file.metadata().and_then(|file| file.modified()).map_err(failed)?.elapsed();
            match serde_json::from_reader(io::BufReader::new(&file)).map(|contents| self.store(contents)) {
                Ok(Err(error)) if is_refusal(&error) => refusal = Err(error),
                Ok(outcome) => outcome?,
                Err(error) if error.is_io() || age.unwrap_or_default() < LONGEST_WRITE => continue,
                Err(_) => {}
            }
            fs::remove_file(&path).map_err(failed)?;
        }
        refusal
    }

    fn store(&self, Contents { namespace, mode, heard }: Contents) -> Result<()> {
        let turns = match heard {
            Heard::Turns(turns) => turns,
            Heard::OffTheRecord { session, at } => {
                let mut writer = self.core.ledger.write()?;
                return seal(&mut *writer, &namespace, &session, at + HOOK_DELAY)
                    .and_then(|()| writer.commit());
            }
        };
        let limits = &self.core.settings.get().limits;
        for mut turn in turns {
            // The hook could not know this store's limit.
            turn.content.truncate(turn.content.floor_char_boundary(limits.memory_bytes));
            // A turn that two hooks report was said once.
            let memory = turn.clone().into_memory(&namespace, limits)?;
            let earlier = self.core.ledger.read()?.turns_before(&memory, (memory.created_at, Key::MAX))?;
            if earlier.last().is_none_or(|(_, last)| *last != as_turn(&memory)) {
                Ingester { core: &self.core, mode: Mode { defer: true, ..mode } }.add(&namespace, turn)?;
            }
        }
        Ok(())
    }

    /// Runs until the store closes, and stores the turns whose hooks could not wait for that.
    pub fn keep_collecting(&self) {
        let mut is_failing = false;
        while !self.core.backlog.is_closing_within(POLL_INTERVAL) && self.core.folder.is_in_place() {
            let outcome = self.collect();
            if let Some(error) = outcome.as_ref().err().filter(|_| !is_failing) {
                tracing::warn!(error = %error.for_log(), "a captured turn could not be stored");
            }
            is_failing = outcome.is_err();
        }
    }
}
