//! The ledger in one SQLite file: its one writing connection, and a pool of reading ones.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::file::{self, BUSY_WAIT, ReadOnly};
use super::queries::{Transaction, writer_on};
use crate::ledger::{Ledger, Reader, Writer};
use crate::{Error, ErrorKind, Result};

/// For how long the writer keeps waiting for readers.
const LONGEST_READ: Duration = Duration::from_secs(300);

pub(crate) struct SqliteLedger {
    path: PathBuf,
    // Dropped before the writer, so that the writer is last to close and folds the log into the file.
    readers: Mutex<Readers>,
    writer: Mutex<Connection>,
    /// What a new writing connection runs first.
    preamble: String,
}

#[derive(Default)]
struct Readers {
    idle: Vec<Connection>,
    lent: usize,
    read_only: Option<ReadOnly>,
}

impl SqliteLedger {
    /// Writes an empty ledger.
    pub fn create(path: &Path) -> Result<()> {
        file::create(path)
    }

    /// Opens a ledger that exists: for reading alone, until it can be written.
    pub fn open(path: &Path) -> Result<Self> {
        let (writer, read_only) = file::open(path)?;
        let readers = Mutex::new(Readers { read_only, ..Readers::default() });
        Ok(Self { path: path.to_owned(), readers, writer: Mutex::new(writer), preamble: String::new() })
    }

    /// Runs `statements` on the writing connection, and on any that replaces it.
    pub(super) fn set_preamble(&mut self, statements: String) -> Result<()> {
        self.writer.get_mut().execute_batch(&statements)?;
        self.preamble = statements;
        Ok(())
    }

    /// The one connection that writes.
    pub(super) fn connection(&self) -> MutexGuard<'_, Connection> {
        let mut writer = self.writer.lock();
        // Readers of a read-only ledger take no locks, so it is opened again only while there are none.
        for _ in 0..100 {
            let mut readers = self.readers.lock();
            if readers.read_only.as_ref().is_none_or(|read_only| read_only.is_copy) {
                break;
            }
            if readers.lent == 0 {
                // If this fails, the ledger stays read-only, and the write says why.
                let _ = self.reopen(&mut writer, &mut readers);
                break;
            }
            drop(readers);
            std::thread::sleep(BUSY_WAIT / 10);
        }
        writer
    }

    fn reopen(&self, writer: &mut Connection, readers: &mut Readers) -> Result<()> {
        // The old connections close first, since closing one would release the new one's locks.
        readers.idle.clear();
        *writer = Connection::open_in_memory()?;
        let (connection, read_only) = file::open(&self.path)?;
        connection.execute_batch(&self.preamble)?;
        (*writer, readers.read_only) = (connection, read_only);
        Ok(())
    }

    /// Makes a closed ledger one plain file again, as a backup's is.
    pub fn seal(path: &Path) -> Result<()> {
        Ok(file::connect(path)?.pragma_update(None, "journal_mode", "DELETE")?)
    }

    /// The memories in a copy, which stays one plain file that can be read on a read-only disk.
    pub fn count_memories(path: &Path) -> Result<usize> {
        let copy = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Ok(copy.query_row("SELECT count(*) FROM memories", [], |row| row.get::<_, i64>(0))? as usize)
    }

    /// Copies a ledger that is not open here, with whatever its log holds, and changes nothing in it.
    pub fn copy(from: &Path, to: &Path) -> rusqlite::Result<()> {
        Connection::open_with_flags(from, OpenFlags::SQLITE_OPEN_READ_ONLY)?.backup(
            rusqlite::MAIN_DB,
            to,
            None::<fn(_)>,
        )
    }
}

impl Ledger for SqliteLedger {
    fn read(&self) -> Result<Box<dyn Reader + '_>> {
        Ok(Box::new(Transaction::begin(self.reader()?, "BEGIN")?))
    }

    fn write(&self) -> Result<Box<dyn Writer + '_>> {
        let connection = self.connection();
        let refusal = self.readers.lock().read_only.as_ref().map(|read_only| read_only.cause.clone());
        refusal.map_or_else(|| writer_on(connection), Err)
    }

    fn is_read_only(&self) -> bool {
        self.readers.lock().read_only.is_some()
    }

    fn damage(&self) -> Result<Vec<String>> {
        let findings: Vec<String> =
            Transaction::on(self.reader()?).all("PRAGMA integrity_check", [], |row| row.get(0))?;
        Ok(findings.into_iter().filter(|finding| finding != "ok").collect())
    }

    fn scrub(&self, rewrites: bool) -> Result<()> {
        if rewrites {
            self.connection().execute_batch("VACUUM")?;
        }
        let is_busy = || self.connection().query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        let started = Instant::now();
        // The log can be emptied only once no reader needs it. Writes go on between tries.
        while is_busy()? {
            if started.elapsed() > LONGEST_READ {
                let problem = "the ledger's log is still being read, so it is not erased yet; end any export or backup, and run `memlace vacuum`";
                return Err(Error::new(ErrorKind::StoreInUse, problem));
            }
            std::thread::sleep(BUSY_WAIT);
        }
        Ok(())
    }

    fn copy_to(&self, path: &Path) -> Result<()> {
        // Left to itself, SQLite would write the copy in the way that a read-only ledger is read.
        let name = file::uri(path, "vfs=unix");
        self.reader()?.execute("VACUUM INTO ?", [name]).map(drop).map_err(|error| Error::file(path, error))
    }
}

/// A reading connection that goes back to the pool.
struct Pooled<'a>(Option<Connection>, &'a Mutex<Readers>);

impl SqliteLedger {
    fn reader(&self) -> Result<Pooled<'_>> {
        let mut readers = self.readers.lock();
        let connection = match (readers.idle.pop(), &readers.read_only) {
            (Some(idle), _) => idle,
            (None, Some(read_only)) => file::connect_read_only(&read_only.uri)?,
            (None, None) => file::connect(&self.path)?,
        };
        readers.lent += 1;
        Ok(Pooled(Some(connection), &self.readers))
    }
}

impl Deref for Pooled<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.0.as_ref().expect("only drop takes the connection")
    }
}

impl Drop for Pooled<'_> {
    fn drop(&mut self) {
        let mut readers = self.1.lock();
        readers.idle.extend(self.0.take());
        readers.lent -= 1;
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let remedy = match (&error, error.sqlite_error_code()) {
            (_, Some(ErrorCode::DiskFull)) => "Nothing was changed; free some space, and try again",
            (rusqlite::Error::FromSqlConversionFailure(..), _)
            | (_, Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) => {
                "The file ledger.sqlite3 is damaged; bring back a backup with `memlace restore --force`"
            }
            _ => "Nothing was changed; check the store's permissions and the free space",
        };
        let code = error
            .sqlite_error_code()
            .map_or_else(|| "a row cannot be read".to_owned(), |code| format!("{code:?}"));
        Self::new(ErrorKind::Storage, format!("the ledger failed: {error}. {remedy}"))
            .with_safe_cause(format!("SQLite: {code}"))
    }
}
