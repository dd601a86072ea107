//! The ledger in PostgreSQL, shared by replicas.
//!
//! Each replica keeps a whole copy in SQLite and reads only that, so reads cost what they do alone and
//! outlast an outage. A write locks PostgreSQL's head, brings the copy up to date, runs against it, and
//! sends the rows that it touched. PostgreSQL commits first, and that is what makes the write count.

mod certificate;
mod commits;
mod session;
mod tables;
mod tls;

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::time::Instant;

use parking_lot::{Mutex, MutexGuard};
use rusqlite::Connection;

use self::commits::{Head, Position, Touched, foreign, prepare};
use self::session::Session;
use self::tables::{TABLES, unreadable};
pub(crate) use self::tls::with_absolute_paths;
use super::queries::{Committing, writer_on};
use super::sqlite::SqliteLedger;
use super::token_history::{STATUS, TOKEN, TokenHistory};
use super::{Ledger, Reader, Writer};
use crate::failpoint::failpoint;
use crate::{Error, Result};

/// A replica that hangs in mid-write loses the lock, and a server set to lose commits does not lose these.
const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '60s';
    SET LOCAL idle_in_transaction_session_timeout = '120s'; SET LOCAL synchronous_commit = on";
const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub(crate) struct TeamLedger {
    copy: SqliteLedger,
    /// Locked after the copy's writer, by whoever needs both.
    session: Mutex<Session>,
}

/// A transaction in PostgreSQL. Dropping it rolls it back.
struct Open<S: DerefMut<Target = Session>> {
    session: S,
    is_over: bool,
}

impl<S: DerefMut<Target = Session>> Open<S> {
    fn begin(session: S, asked_at: Instant, statements: &str) -> Result<Self> {
        let mut open = Self { session, is_over: false };
        open.session.start(asked_at, statements).map(|()| open)
    }

    fn commit(&mut self) -> Result<()> {
        self.is_over = true;
        self.session.run("COMMIT").map_err(|error| error.at("the write may or may not have been made"))
    }
}

impl<S: DerefMut<Target = Session>> Drop for Open<S> {
    fn drop(&mut self) {
        if !self.is_over {
            self.session.roll_back();
        }
    }
}

impl TeamLedger {
    /// Joins the ledger at `url`, making it if there is none, and brings `copy` up to date.
    pub fn open(mut copy: SqliteLedger, url: &str) -> Result<Self> {
        let session = Mutex::new(join(Some(&copy), url)?);
        let triggers: String = TABLES.iter().map(|table| table.triggers()).collect();
        // What a power cut takes from the copy is fetched again, so its commits need not wait for the disk.
        copy.set_preamble(format!(
            "PRAGMA synchronous = NORMAL; CREATE TEMP TABLE touched (name TEXT, key TEXT); {triggers}"
        ))?;
        let ledger = Self { copy, session };
        ledger.catch_up().map(|()| ledger)
    }

    /// Whether `open` would take this URL, for this copy or a new one.
    pub fn check(copy: Option<&SqliteLedger>, url: &str) -> Result<()> {
        join(copy, url).map(drop)
    }

    /// Makes the ledger at `url` what `copy` holds. Unless `replace`, it must be new or empty.
    /// Tokens that were revoked there stay revoked.
    pub fn publish(copy: &SqliteLedger, url: &str, replace: bool) -> Result<()> {
        let mut session = Session::new(url)?;
        let mut open = Open::begin(&mut session, Instant::now(), BEGIN_WRITE)?;
        prepare(open.session, true)?;
        let head = Head::lock(open.session)?;
        let contents =
            "(SELECT 1 FROM memlace.memories LIMIT 1) UNION (SELECT 1 FROM memlace.corrections LIMIT 1)";
        if !replace && !open.session.query(contents, Vec::new())?.is_empty() {
            return Err(Error::invalid(format!(
                "the ledger at {} is not empty; use another database, or add --force to replace all that it holds, for every replica",
                open.session.place
            )));
        }
        let mut writer = copy.write()?;
        token_history(open.session)?.apply(&mut *writer)?;
        writer.commit()?;
        let local = copy.connection();
        let transaction = local.unchecked_transaction()?;
        head.replace(&local, open.session)?;
        open.commit()?;
        Ok(transaction.commit()?)
    }
}

fn token_history(shared: &mut Session) -> Result<TokenHistory> {
    let select = "SELECT name, value FROM memlace.meta WHERE starts_with(name, $1) OR starts_with(name, $2)";
    let rows = shared.query(select, vec![TOKEN.into(), STATUS.into()])?;
    let values = rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?)));
    let values: std::result::Result<Vec<_>, tokio_postgres::Error> = values.collect();
    values.map(TokenHistory::from_values).map_err(unreadable)
}

fn join(copy: Option<&SqliteLedger>, url: &str) -> Result<Session> {
    let own = copy.map(|copy| Position::of(&copy.connection())).transpose()?.flatten();
    let mut session = Session::new(url)?;
    let mut open = Open::begin(&mut session, Instant::now(), BEGIN_WRITE)?;
    if !prepare(open.session, own.is_none())? {
        return Err(foreign(open.session));
    }
    Head::read(open.session)?.check_team(own.as_ref(), open.session)?;
    open.commit()?;
    drop(open);
    Ok(session)
}

impl Ledger for TeamLedger {
    fn read(&self) -> Result<Box<dyn Reader + '_>> {
        self.copy.read()
    }

    fn write(&self) -> Result<Box<dyn Writer + '_>> {
        let asked_at = Instant::now();
        // The local connection is locked first, so that the team never waits for this replica's own
        // background work.
        let local = self.copy.connection();
        let mut open = Open::begin(self.session.lock(), asked_at, BEGIN_WRITE)?;
        let head = Head::lock(&mut open.session)?;
        head.pull(&local, &mut open.session)?;
        local.execute_batch("DELETE FROM touched")?;
        writer_on(SharedWrite { local, open, head })
    }

    fn write_locally(&self) -> Result<Box<dyn Writer + '_>> {
        self.copy.write()
    }

    fn is_read_only(&self) -> bool {
        self.copy.is_read_only()
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn catch_up(&self) -> Result<()> {
        let asked_at = Instant::now();
        let local = self.copy.connection();
        // The snapshot is taken under the copy's lock, so it is never older than the copy.
        let mut open = Open::begin(self.session.lock(), asked_at, BEGIN_READ)?;
        Head::read(&mut open.session)?.pull(&local, &mut open.session)?;
        Ok(local.execute_batch("DELETE FROM touched")?)
    }

    fn damage(&self) -> Result<Vec<String>> {
        self.copy.damage()
    }

    fn scrub(&self, rewrites: bool) -> Result<()> {
        self.copy.scrub(rewrites)
    }

    fn copy_to(&self, path: &Path) -> Result<()> {
        self.copy.copy_to(path)
    }
}

/// A write to the copy, under PostgreSQL's lock.
struct SharedWrite<'a> {
    open: Open<MutexGuard<'a, Session>>,
    local: MutexGuard<'a, Connection>,
    head: Head,
}

impl Deref for SharedWrite<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.local
    }
}

impl Committing for SharedWrite<'_> {
    fn commit(&mut self) -> Result<()> {
        let mut touched = Touched::new();
        for row in self.local.prepare_cached("SELECT * FROM touched")?.query_map([], |row| row.try_into())? {
            let (table, key) = row?;
            touched.entry(table).or_default().insert(key);
        }
        if !touched.is_empty() {
            self.head.push(&self.local, &mut self.open.session, &touched)?;
            self.open.commit()?;
            failpoint("after-postgres");
        }
        let is_made = "the write is made in PostgreSQL, but this replica has yet to copy it";
        self.local.execute_batch("COMMIT").map_err(|error| Error::from(error).at(is_made))
    }
}
