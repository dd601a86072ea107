//! The record of a store. Everything else can be rebuilt from it without running a model.

mod borrowing;
mod epoch;
mod file;
mod queries;
mod records;
mod schema;
mod sqlite;
mod team;
mod token_history;
mod turns;

use std::collections::BTreeMap;
use std::path::Path;

use memlace_text::{Analysis, Turn};

pub(crate) use self::borrowing::{STALE, without_borrowed};
pub(crate) use self::epoch::{DEFAULT_DIMENSION, DIMENSION, EPOCH, dimension, renew_epoch};
pub(crate) use self::file::{LOGS, damaged, inspect, log_of};
pub(crate) use self::records::Record;
pub(crate) use self::schema::FORMAT_VERSION;
pub(crate) use self::sqlite::SqliteLedger;
pub(crate) use self::team::{TeamLedger, with_absolute_paths};
pub(crate) use self::token_history::{TOKEN, TokenHistory};
pub(crate) use self::turns::{Position, as_turn};
use crate::correction::Correction;
use crate::time::Time;
use crate::{Memory, Result};

/// The number of a change. Numbers follow the order of commits.
pub(crate) type Sequence = i64;
/// Names a memory within the ledger: the number of the change that made it.
pub(crate) type Key = i64;
/// For each namespace, the rows that a transaction has marked as [`STALE`].
pub(crate) type UnreadKeys = BTreeMap<String, Vec<Key>>;
/// Stands for the settings in the change list. No namespace is empty.
pub(crate) const SETTINGS: &str = "";
/// Starts the names of the values that are about these files, and that replicas therefore do not share.
const LOCAL: &str = "local ";
/// The last of the team's commits that a replica has.
pub(crate) const POSITION: &str = "local position";
/// A random value that changes whenever a replica copies the whole ledger anew.
pub(crate) const COPY: &str = "local copy";
/// The last erasure that these files have had.
pub(crate) const ERASED: &str = "local erased";
const PAGE: usize = 500;

/// A memory as the ledger holds it, without its vectors.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    pub key: Key,
    /// The change that last wrote it.
    pub revision: Sequence,
    pub memory: Memory,
    pub analysis: Analysis,
    /// Identifies the model and settings behind `analysis`.
    pub extractor: String,
}

/// What the models made of a memory's text.
#[derive(Debug, Clone)]
pub(crate) struct Derived {
    pub analysis: Analysis,
    pub extractor: String,
    /// The chunks' vectors, end to end.
    pub vectors: Vec<f32>,
    /// The turns that the text was read with. It is `None` for a copy of a row, which is taken as it is.
    pub earlier: Option<Vec<Turn>>,
}

/// One memory's vectors, end to end.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Vectors {
    pub key: Key,
    pub revision: Sequence,
    pub values: Vec<f32>,
}

/// An entry of the change list. It holds no text.
#[derive(Debug, Clone)]
pub(crate) struct Change {
    pub sequence: Sequence,
    pub namespace: String,
    /// The memory that was written or deleted; `None` for a correction or a setting.
    pub key: Option<Key>,
}

/// A durable, transactional record.
pub(crate) trait Ledger: Send + Sync {
    /// A consistent snapshot, which does not block writers.
    fn read(&self) -> Result<Box<dyn Reader + '_>>;
    /// The one write transaction. Dropping it rolls it back.
    fn write(&self) -> Result<Box<dyn Writer + '_>>;
    /// A write transaction for the values that replicas do not share, or for blocking writes. It needs no
    /// other machine.
    fn write_locally(&self) -> Result<Box<dyn Writer + '_>> {
        self.write()
    }
    /// Whether its file could not be written when that was last tried. Every write tries again.
    fn is_read_only(&self) -> bool;
    /// Whether other processes write to it too.
    fn is_shared(&self) -> bool {
        false
    }
    /// Returns once reads see all that the others have committed so far.
    fn catch_up(&self) -> Result<()> {
        Ok(())
    }
    /// What the database's own checks find wrong.
    fn damage(&self) -> Result<Vec<String>>;
    /// Leaves nothing that was deleted in its files. If it `rewrites` them, that gives back their free space, and
    /// covers what format 1 left in it.
    fn scrub(&self, rewrites: bool) -> Result<()>;
    /// Writes a consistent copy of itself, as a SQLite file, while writes go on.
    fn copy_to(&self, path: &Path) -> Result<()>;
}

pub(crate) trait Reader {
    /// One of the store's own values, such as its epoch.
    fn meta(&self, name: &str) -> Result<Option<String>>;
    /// The values whose names start with `prefix`, with those names.
    fn metas(&self, prefix: &str) -> Result<Vec<(String, String)>>;
    /// The last change of all.
    fn head(&self) -> Result<Sequence>;
    /// The last change to a namespace.
    fn position(&self, namespace: &str) -> Result<Sequence>;
    /// The changes after `after`, in order, in one namespace or in all.
    fn changes(&self, namespace: Option<&str>, after: Sequence, limit: usize) -> Result<Vec<Change>>;
    /// Every namespace that has had a change.
    fn namespaces(&self) -> Result<Vec<String>>;
    /// Every namespace that holds a memory or a correction, with how many memories, live or not.
    fn memory_counts(&self) -> Result<Vec<(String, usize)>>;
    /// The namespace and key of each memory that has expired by `now`.
    fn expired(&self, now: Time) -> Result<Vec<(String, Key)>>;
    /// The namespace and key of each section that went to the trash by `time`.
    fn removed(&self, time: Time) -> Result<Vec<(String, Key)>>;
    /// The namespace and key of each captured turn that was last said before `time`, unless its priority is high.
    fn old_turns(&self, time: Time) -> Result<Vec<(String, Key)>>;
    fn row(&self, key: Key) -> Result<Option<Row>>;
    /// A namespace's rows after `after`, in the order of their keys.
    fn rows(&self, namespace: &str, after: Key, limit: usize) -> Result<Vec<Row>>;
    fn find(&self, namespace: &str, id: &str) -> Result<Option<Row>>;
    /// The namespaces in which a memory has this id.
    fn namespaces_with_id(&self, id: &str) -> Result<Vec<String>>;
    fn with_fingerprint(&self, namespace: &str, fingerprint: &[u8]) -> Result<Vec<Row>>;
    /// The live ones among the [`Turn::REACH`] turns of a memory's session before `position`, the latest last.
    fn turns_before(&self, memory: &Memory, position: Position) -> Result<Vec<(Position, Turn)>>;
    /// The rows that may have borrowed from this one.
    fn turns_after(&self, row: &Row) -> Result<Vec<Row>>;
    /// The extractors other than `present` that read a namespace's rows, each with how many it read.
    fn other_extractors(&self, namespace: &str, present: &str) -> Result<Vec<(String, usize)>>;
    /// The first keys of a namespace's rows whose extractor's name starts with `prefix`, by that name and then
    /// in order.
    fn keys_by_extractor(&self, namespace: &str, prefix: &str, limit: usize) -> Result<Vec<Key>>;
    /// Each namespace that has such rows, with the key of the oldest.
    fn first_by_extractor(&self, prefix: &str) -> Result<Vec<(String, Key)>>;
    fn vectors(&self, key: Key) -> Result<Option<Vectors>>;
    /// A memory's earlier versions, each with the time it was replaced.
    fn versions(&self, key: Key) -> Result<Vec<(Memory, Time)>>;
    /// A namespace's corrections after `after`, in order.
    fn corrections(&self, namespace: &str, after: Sequence) -> Result<Vec<Correction>>;
    /// The rows after `after`, in any namespace, whose present revision has no staged vectors.
    fn unstaged(&self, after: Key, limit: usize) -> Result<Vec<Row>>;
    fn accesses(&self, namespace: &str) -> Result<Vec<(Key, u32)>>;

    /// The row with this id, unless it has expired or is in the trash.
    fn find_live(&self, namespace: &str, id: &str) -> Result<Option<Row>> {
        Ok(self.find(namespace, id)?.filter(|row| row.memory.is_live(crate::time::now())))
    }

    /// The rows of those `keys` that are in `namespace`, as listed by `expired` or `removed`.
    fn rows_in(&self, namespace: &str, keys: Vec<(String, Key)>) -> Result<Vec<Row>> {
        let own = keys.into_iter().filter(|(other, _)| other == namespace);
        own.filter_map(|(_, key)| self.row(key).transpose()).collect()
    }

    /// Visits a namespace's rows in the order of their keys, holding only a page of them at a time.
    fn each_row(&self, namespace: &str, visit: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let mut page = self.rows(namespace, 0, PAGE)?;
        while let Some(last) = page.last().map(|row| row.key) {
            page.into_iter().try_for_each(&mut *visit)?;
            page = self.rows(namespace, last, PAGE)?;
        }
        Ok(())
    }
}

pub(crate) trait Writer: Reader {
    fn set_meta(&mut self, name: &str, value: &str) -> Result<()>;
    fn remove_meta(&mut self, name: &str) -> Result<()>;
    /// Adds an entry with no memory to the change list.
    fn note_change(&mut self, namespace: &str) -> Result<Sequence>;
    fn insert(&mut self, memory: &Memory, derived: &Derived) -> Result<Key>;
    fn update(&mut self, key: Key, memory: &Memory, derived: Option<&Derived>) -> Result<()>;
    /// Sets a fingerprint. No view holds it, so nothing enters the change list.
    fn set_fingerprint(&mut self, key: Key, fingerprint: Option<&[u8]>) -> Result<()>;
    fn keep_version(&mut self, key: Key, memory: &Memory, replaced_at: Time) -> Result<()>;
    /// Deletes a memory's earlier versions.
    fn clear_versions(&mut self, key: Key) -> Result<()>;
    /// Deletes a memory with its versions and counts.
    fn delete(&mut self, namespace: &str, key: Key) -> Result<()>;
    fn add_correction(&mut self, namespace: &str, correction: &Correction) -> Result<()>;
    /// Deletes a namespace's corrections.
    fn clear_corrections(&mut self, namespace: &str) -> Result<()>;
    /// Takes the name of a namespace that holds nothing out of the change list.
    fn clear_changes(&mut self, namespace: &str) -> Result<()>;
    /// Sets another embedder's vectors aside, until all memories have them.
    fn stage(&mut self, vectors: &Vectors) -> Result<()>;
    /// Gives every memory its staged vectors.
    fn adopt_staged(&mut self) -> Result<()>;
    fn clear_staged(&mut self) -> Result<()>;
    /// Adds to a memory's access count. No view holds it, so nothing enters the change list.
    fn add_accesses(&mut self, key: Key, count: u32) -> Result<()>;
    /// Takes back what was borrowed from the turns that have changed so far. Returns the rows that this
    /// transaction leaves for the models to read.
    fn repair_turns(&mut self) -> Result<UnreadKeys>;
    /// Repairs the turns, and returns once the transaction is on disk.
    fn commit(self: Box<Self>) -> Result<()>;
}
