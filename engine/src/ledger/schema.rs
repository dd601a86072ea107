//! The SQLite ledger's tables, and the steps from each format version to the next.

use std::path::Path;

use rusqlite::Connection;

use crate::{Error, ErrorKind, Result};

/// Marks a SQLite file as a memlace ledger: "mlce".
pub(super) const APPLICATION_ID: i32 = 0x6d6c_6365;

/// Step `n` turns format `n` into format `n + 1`. A released step is never edited, and one that
/// changes a table needs its counterpart in `team/tables.rs`. Rows are upgraded in `records/upgrade.rs`.
const MIGRATIONS: [&str; 2] = ["
    CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
    CREATE TABLE counter (sequence INTEGER NOT NULL) STRICT;
    INSERT INTO counter VALUES (0);
    CREATE TABLE changes (sequence INTEGER PRIMARY KEY, namespace TEXT NOT NULL, key INTEGER) STRICT;
    CREATE INDEX changes_by_namespace ON changes (namespace, sequence);
    CREATE TABLE memories (
        key INTEGER PRIMARY KEY,
        revision INTEGER NOT NULL,
        namespace TEXT NOT NULL,
        id TEXT NOT NULL,
        fingerprint BLOB,
        accesses INTEGER NOT NULL DEFAULT 0,
        extractor TEXT NOT NULL,
        memory TEXT NOT NULL,
        analysis TEXT NOT NULL,
        vectors BLOB NOT NULL,
        UNIQUE (id, namespace)
    ) STRICT;
    CREATE INDEX memories_by_namespace ON memories (namespace, key);
    CREATE INDEX memories_by_fingerprint ON memories (namespace, fingerprint) WHERE fingerprint IS NOT NULL;
    CREATE INDEX memories_by_expiry ON memories (memory ->> 'expires_at', namespace)
        WHERE memory ->> 'expires_at' > '';
    CREATE TABLE versions (
        key INTEGER NOT NULL,
        version INTEGER NOT NULL,
        replaced_at TEXT NOT NULL,
        memory TEXT NOT NULL,
        PRIMARY KEY (key, version)
    ) STRICT;
    CREATE TABLE staged (key INTEGER PRIMARY KEY, revision INTEGER NOT NULL, vectors BLOB NOT NULL) STRICT;
    CREATE TABLE corrections (sequence INTEGER PRIMARY KEY, namespace TEXT NOT NULL, correction TEXT NOT NULL) STRICT;
    CREATE INDEX corrections_by_namespace ON corrections (namespace, sequence);
", "
    CREATE INDEX memories_by_removal ON memories (memory ->> 'removed_at', namespace)
        WHERE memory ->> 'removed_at' > '';
    CREATE INDEX memories_by_use ON memories (namespace, accesses) WHERE accesses > 0;
    CREATE INDEX memories_by_extractor ON memories (namespace, extractor);
    CREATE INDEX memories_by_turn ON memories (namespace, memory ->> 'session', rtrim(memory ->> 'created_at', 'Z'))
        WHERE memory ->> 'session' > '';
    CREATE INDEX memories_by_repeat
        ON memories (namespace, memory ->> 'session', rtrim(memory ->> '$.said_at[#-1]', 'Z'))
        WHERE memory ->> 'session' > '' AND memory ->> '$.said_at[1]' > '';
"];

/// The format that this build writes.
pub(crate) const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

/// Brings a new or older ledger to the present format, in one transaction.
pub(super) fn migrate(connection: &mut Connection, path: &Path) -> Result<()> {
    let transaction = connection.transaction()?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let application: i32 = transaction.pragma_query_value(None, "application_id", |row| row.get(0))?;
    let tables: u32 = transaction.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))?;
    let refuse =
        |problem: String| Err(Error::new(ErrorKind::Incompatible, format!("{} {problem}", path.display())));
    if tables > 0 && application != APPLICATION_ID {
        return refuse("is another program's database; choose another folder for the store".to_owned());
    }
    if version > FORMAT_VERSION {
        return refuse(format!(
            "has format {version}, and this memlace reads up to {FORMAT_VERSION}; upgrade memlace"
        ));
    }
    if version < FORMAT_VERSION {
        for step in &MIGRATIONS[version as usize..] {
            transaction.execute_batch(step)?;
        }
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    Ok(transaction.commit()?)
}
