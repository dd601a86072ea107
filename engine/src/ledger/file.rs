//! Opening a ledger's file. A damaged one is refused untouched, and one that cannot be written is still read.

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rustix::fs::{Access, access};

use super::schema::{self, APPLICATION_ID, FORMAT_VERSION};
use crate::{Error, ErrorKind, Result};

/// How long the writer waits for readers at a time.
pub(super) const BUSY_WAIT: Duration = Duration::from_millis(100);
/// The files that SQLite keeps beside a database, by the ending of their names.
pub(crate) const LOGS: [&str; 3] = ["-wal", "-shm", "-journal"];
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/');

/// How to read a ledger that cannot be written, as on a full or read-only disk.
pub(super) struct ReadOnly {
    pub uri: String,
    /// Why it cannot be written.
    pub cause: Error,
    /// The file has an older format, so what is read is a migrated copy in memory.
    pub is_copy: bool,
}

pub(crate) fn log_of(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

fn has_log(path: &Path, ending: &str) -> bool {
    log_of(path, ending).metadata().is_ok_and(|log| log.len() > 0)
}

pub(super) fn uri(path: &Path, parameters: &str) -> String {
    format!("file:{}?{parameters}", percent_encode(path.as_os_str().as_bytes(), ESCAPED))
}

/// The error for a ledger that has lost some of what it held.
pub(crate) fn damaged(path: &Path, finding: &str) -> Error {
    let problem = format!(
        "{} is damaged: {finding}. Nothing was deleted. Bring back a backup with `memlace restore --force`, or start a replica again in a new folder",
        path.display()
    );
    Error::new(ErrorKind::Storage, problem)
}

/// Writes an empty ledger, and closes it.
pub(super) fn create(path: &Path) -> Result<()> {
    let mut connection = Connection::open(path).map_err(|error| Error::file(path, error))?;
    // A short memory with its vector is over half of the usual page, and would have one to itself.
    connection.pragma_update(None, "page_size", 8192)?;
    schema::migrate(&mut connection, path)
}

/// Connects to a file that exists. It never makes one, as the store may have been deleted meanwhile.
pub(super) fn connect(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
    let connection = Connection::open_with_flags(path, flags).map_err(|error| Error::file(path, error))?;
    connection
        .execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

/// The connection that writes, or else one that only reads, with the way to make more of those.
pub(super) fn open(path: &Path) -> Result<(Connection, Option<ReadOnly>)> {
    if let Some(finding) = inspect(path)? {
        return Err(damaged(path, finding));
    }
    match open_for_writing(path) {
        // A rollback journal means that the file is half-written, and only a writer can mend that.
        Err(cause) if cause.kind() == ErrorKind::Storage && !has_log(path, "-journal") => {
            open_for_reading(path, cause).map(|(connection, read_only)| (connection, Some(read_only)))
        }
        writer => Ok((writer?, None)),
    }
}

fn open_for_writing(path: &Path) -> Result<Connection> {
    // SQLite would settle for reading, and leave read-only logs beside the file.
    access(path, Access::WRITE_OK).map_err(|error| Error::file(path, error))?;
    let mut writer = connect(path)?;
    schema::migrate(&mut writer, path)?;
    writer.pragma_update(None, "journal_mode", "WAL")?;
    writer.execute_batch("BEGIN IMMEDIATE; ROLLBACK")?;
    writer.busy_timeout(BUSY_WAIT)?;
    Ok(writer)
}

/// The URI for reading the file in place. It takes no SQLite locks, since only the process that has the store
/// opens it.
fn uri_in_place(path: &Path) -> String {
    uri(path, if has_log(path, "-wal") { "vfs=unix-none" } else { "immutable=1" })
}

pub(super) fn connect_read_only(uri: &str) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(uri, flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // In this mode SQLite indexes the write-ahead log in memory, and needs no `-shm` file.
    connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(connection)
}

fn open_for_reading(path: &Path, cause: Error) -> Result<(Connection, ReadOnly)> {
    let cause = cause.at("the store can only be read just now");
    let file = ReadOnly { uri: uri_in_place(path), cause, is_copy: false };
    let mut connection = connect_read_only(&file.uri)?;
    if connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? >= FORMAT_VERSION {
        // This only refuses a newer format.
        return schema::migrate(&mut connection, path).map(|()| (connection, file));
    }
    let uri = format!("file:/{}?vfs=memdb", uuid::Uuid::new_v4());
    let mut copy = Connection::open(&uri)?;
    connection.execute("VACUUM INTO ?", [&uri])?;
    schema::migrate(&mut copy, path)?;
    let cause = Error::new(ErrorKind::Storage, format!("{}, then run `memlace stop`", file.cause));
    // The copy lasts for as long as any connection to it.
    Ok((connect_read_only(&uri)?, ReadOnly { uri, cause, is_copy: true }))
}

/// What is plainly wrong with a file. SQLite would take an empty one for a new database, and delete its log.
pub(crate) fn inspect(path: &Path) -> Result<Option<&'static str>> {
    let (mut header, unreadable) = (Vec::new(), |error| Error::file(path, error));
    let length = path.metadata().map_err(unreadable)?.len();
    File::open(path).and_then(|file| file.take(100).read_to_end(&mut header)).map_err(unreadable)?;
    if header.len() < 100 || !header.starts_with(b"SQLite format 3\0") {
        return Ok(Some(if length == 0 { "it is empty" } else { "it is not a database" }));
    }
    let number = |start: usize, size: usize| {
        header[start..][..size].iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
    };
    if number(68, 4) != APPLICATION_ID as u64 {
        return Ok(Some("it is an empty database, or another program's"));
    }
    let (page_size, pages) = (number(16, 2), number(28, 4));
    if length >= page_size * pages || has_log(path, "-journal") {
        return Ok(None);
    }
    // After an interrupted checkpoint, the pages that the file lacks are still in its log.
    let is_whole = || -> Result<bool> {
        let reader = connect_read_only(&uri_in_place(path))?;
        Ok(reader.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))? == "ok")
    };
    Ok((!has_log(path, "-wal") || !is_whole().unwrap_or(false)).then_some("it has been cut short"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::error::Error;

    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::{Connection, File, connect};

    /// Writes and deletes at random, and returns how many deleted texts the file still holds.
    fn residue(seed: u64, setting: &str) -> Result<usize, Box<dyn Error>> {
        let (folder, mut random) = (tempfile::tempdir()?, StdRng::seed_from_u64(seed));
        let path = folder.path().join("notes");
        File::create(&path)?;
        let database = connect(&path)?;
        database.execute_batch(setting)?;
        let setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE notes (key INTEGER PRIMARY KEY, name TEXT UNIQUE, body TEXT)";
        database.execute_batch(setup)?;
        let mut held = BTreeMap::new();
        for _ in 0..3000 {
            let (key, name) =
                (random.random_range(0..3000), format!("<{:012x}>", random.random::<u64>() >> 16));
            let body = name.repeat(random.random_range(1..40) * if key % 50 == 0 { 30 } else { 1 });
            database.execute("REPLACE INTO notes VALUES (?, ?, ?)", (key, &name, &body))?;
            held.insert(key, body);
        }
        database.execute_batch("DELETE FROM notes WHERE key % 2 = 1; PRAGMA wal_checkpoint(TRUNCATE)")?;
        held.retain(|key, _| key % 2 == 0);
        drop(database);

        let database = Connection::open(&path)?;
        assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
        let mut rows = database.prepare("SELECT key, body FROM notes")?;
        let rows = rows.query_map([], |row| row.try_into())?;
        assert_eq!(rows.collect::<Result<BTreeMap<i64, String>, _>>()?, held);
        let (bytes, live) = (std::fs::read(&path)?, Vec::from_iter(held.values().map(|body| &body[..14])));
        let names = bytes
            .windows(14)
            .filter(|it| it[0] == b'<' && it[13] == b'>' && it[1..13].iter().all(u8::is_ascii_hexdigit));
        Ok(names.filter(|name| !live.iter().any(|live| live.as_bytes() == *name)).count())
    }

    /// Erasure relies on this. Older releases of SQLite left copies of rows behind when they balanced a tree.
    #[test]
    fn no_deleted_text_stays_in_the_file() -> Result<(), Box<dyn Error>> {
        for seed in 0..4 {
            assert_eq!(residue(seed, "")?, 0);
        }
        assert!(residue(0, "PRAGMA secure_delete = OFF")? > 0);
        Ok(())
    }
}
