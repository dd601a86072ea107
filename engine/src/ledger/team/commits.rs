//! The order of a team's commits. PostgreSQL lists the keys that each one wrote, never the text, and a
//! replica copies the present rows of those keys.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use tokio_postgres::Row;

use super::session::Session;
use super::tables::{TABLES, unreadable};
use crate::ledger::{COPY, ERASED, FORMAT_VERSION, POSITION, Sequence};
use crate::{Error, ErrorKind, Result};

/// A replica that is further behind than this copies the whole ledger again.
const KEPT_COMMITS: i64 = 1_000_000;
const COMMITS_AT_ONCE: i64 = 4096;
/// Keeps two first replicas from both making the tables: "mlce".
const CREATION_LOCK: i64 = 0x6d6c_6365;

/// Keys, by the name of their table.
pub(super) type Touched = BTreeMap<String, BTreeSet<String>>;

/// The last commit that a ledger has.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    /// Tells one team's ledger from another's.
    team: String,
    number: i64,
    /// Tells this commit from another with its number, after PostgreSQL itself has been restored.
    nonce: String,
}

/// PostgreSQL's one row that says how far the ledger is. Whoever locks it is the one writer.
pub(super) struct Head {
    pub position: Position,
    sequence: Sequence,
}

fn random() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

impl Position {
    pub fn of(local: &Connection) -> Result<Option<Self>> {
        let mut select = local.prepare_cached("SELECT value FROM meta WHERE name = ?")?;
        let json: Option<String> = select.query_row([POSITION], |row| row.get(0)).optional()?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub fn record(&self, local: &Connection) -> Result<()> {
        set_local(local, POSITION, &serde_json::json!(self).to_string())
    }
}

fn set_local(local: &Connection, name: &str, value: &str) -> Result<()> {
    Ok(local.prepare_cached("INSERT OR REPLACE INTO meta VALUES (?, ?)")?.execute([name, value]).map(drop)?)
}

/// A copy may be all that is left of a ledger, so it is never given up for another team's, or for none.
pub(super) fn foreign(shared: &Session) -> Error {
    let problem = format!(
        "this store is a replica of another ledger than the one at {}; correct --ledger, use a new folder, or put this copy there with `memlace migrate --to URL --force`",
        shared.place
    );
    Error::new(ErrorKind::Incompatible, problem)
}

/// Makes the tables if there are none and `may_create`, or upgrades them. Returns whether they exist now.
pub(super) fn prepare(shared: &mut Session, may_create: bool) -> Result<bool> {
    shared.run(&format!("SELECT pg_advisory_xact_lock({CREATION_LOCK})"))?;
    let found = shared
        .query("SELECT 1 FROM pg_tables WHERE schemaname = 'memlace' AND tablename = 'head'", Vec::new())?;
    if found.is_empty() && may_create {
        let tables: String = TABLES.iter().map(|table| table.definition()).collect();
        let (team, nonce) = (random(), random());
        // An administrator may have made the schema for a user who could not.
        if shared.query("SELECT 1 FROM pg_namespace WHERE nspname = 'memlace'", Vec::new())?.is_empty() {
            shared.run("CREATE SCHEMA memlace")?;
        }
        shared.run(&format!(
            "{tables}
             CREATE TABLE memlace.commits (number bigint PRIMARY KEY, nonce text NOT NULL, touched text NOT NULL);
             CREATE TABLE memlace.head (format bigint, team text, number bigint, nonce text, sequence bigint);
             INSERT INTO memlace.commits VALUES (0, '{nonce}', '{{}}');
             INSERT INTO memlace.head VALUES ({FORMAT_VERSION}, '{team}', 0, '{nonce}', 0);"
        ))?;
    }
    if !found.is_empty() {
        // From here on, an older replica refuses to write. Format 1 listed versions by their memory alone,
        // so a replica that is behind copies the whole ledger.
        shared.run(&format!(
            "WITH older AS (UPDATE memlace.head SET format = {FORMAT_VERSION} WHERE format < {FORMAT_VERSION} RETURNING number)
             DELETE FROM memlace.commits WHERE number < (SELECT number FROM older)"
        ))?;
    }
    Ok(may_create || !found.is_empty())
}

impl Head {
    pub fn read(shared: &mut Session) -> Result<Self> {
        Self::select(shared, "")
    }

    /// Reads the head and locks it, waiting for any other writer.
    pub fn lock(shared: &mut Session) -> Result<Self> {
        Self::select(shared, "FOR UPDATE")
    }

    fn select(shared: &mut Session, locking: &str) -> Result<Self> {
        let rows = shared.query(
            format!("SELECT format, team, number, nonce, sequence FROM memlace.head {locking}"),
            Vec::new(),
        )?;
        let row = rows.first().ok_or_else(|| unreadable("memlace.head is empty"))?;
        let read = || {
            let position =
                Position { team: row.try_get(1)?, number: row.try_get(2)?, nonce: row.try_get(3)? };
            Ok((row.try_get::<_, i64>(0)?, Self { position, sequence: row.try_get(4)? }))
        };
        let (format, head) = read().map_err(|error: tokio_postgres::Error| unreadable(error))?;
        if format > FORMAT_VERSION.into() {
            let problem = format!(
                "the ledger at {} has format {format}, and this memlace reads up to {FORMAT_VERSION}; upgrade memlace",
                shared.place
            );
            return Err(Error::new(ErrorKind::Incompatible, problem));
        }
        Ok(head)
    }

    pub fn check_team(&self, own: Option<&Position>, shared: &Session) -> Result<()> {
        if own.is_some_and(|own| own.team != self.position.team) { Err(foreign(shared)) } else { Ok(()) }
    }

    /// Brings the local copy up to this head, in one transaction of its own.
    pub fn pull(&self, local: &Connection, shared: &mut Session) -> Result<()> {
        let own = Position::of(local)?;
        if own.as_ref() == Some(&self.position) {
            return Ok(());
        }
        self.check_team(own.as_ref(), shared)?;
        let touched = own.map(|own| touched_since(shared, &own)).transpose()?.flatten();
        let transaction = local.unchecked_transaction()?;
        for table in &TABLES {
            let keys = match &touched {
                Some(touched) => touched.get(table.name).cloned().unwrap_or_default(),
                None => table.local_keys(local)?.into_iter().chain(table.shared_keys(shared)?).collect(),
            };
            table.pull(local, shared, &Vec::from_iter(keys))?;
        }
        if touched.is_none() {
            // Whatever was built from the earlier copy, or erased from it, says nothing of this one.
            set_local(local, COPY, &random())?;
            local.execute("DELETE FROM meta WHERE name = ?", [ERASED])?;
        }
        local.execute("UPDATE counter SET sequence = ?", [self.sequence])?;
        self.position.record(local)?;
        Ok(transaction.commit()?)
    }

    /// Sends these keys' rows, and records the next commit in both databases. Neither is committed yet.
    pub fn push(&self, local: &Connection, shared: &mut Session, touched: &Touched) -> Result<()> {
        for table in &TABLES {
            table.push(
                local,
                shared,
                &Vec::from_iter(touched.get(table.name).cloned().unwrap_or_default()),
            )?;
        }
        self.advance(local, shared, touched)
    }

    /// Sends the whole ledger. The list of commits is emptied, so every replica copies it anew.
    pub fn replace(&self, local: &Connection, shared: &mut Session) -> Result<()> {
        for table in &TABLES {
            shared.queue(format!("DELETE FROM memlace.{}", table.name), Vec::new());
            table.push(local, shared, &table.local_keys(local)?)?;
        }
        shared.queue("DELETE FROM memlace.commits", Vec::new());
        self.advance(local, shared, &Touched::new())
    }

    fn advance(&self, local: &Connection, shared: &mut Session, touched: &Touched) -> Result<()> {
        let next = Position { number: self.position.number + 1, nonce: random(), ..self.position.clone() };
        let sequence: Sequence = local.query_row("SELECT sequence FROM counter", [], |row| row.get(0))?;
        let listed = serde_json::json!(touched).to_string();
        shared.query(
            "WITH listed AS (INSERT INTO memlace.commits VALUES ($1, $2, $3)),
                  dropped AS (DELETE FROM memlace.commits WHERE number = $1 - $5)
             UPDATE memlace.head SET number = $1, nonce = $2, sequence = $4",
            vec![
                next.number.into(),
                next.nonce.as_str().into(),
                listed.as_str().into(),
                sequence.into(),
                KEPT_COMMITS.into(),
            ],
        )?;
        next.record(local)
    }
}

/// `None` if PostgreSQL no longer has that commit, or never had it.
fn touched_since(shared: &mut Session, own: &Position) -> Result<Option<Touched>> {
    let page = "SELECT touched, nonce FROM memlace.commits WHERE number >= $1 ORDER BY number LIMIT $2";
    let (mut touched, mut first) = (Touched::new(), own.number);
    loop {
        let commits = shared.query(page, vec![first.into(), COMMITS_AT_ONCE.into()])?;
        let is_own = |commit: &Row| commit.try_get(1).is_ok_and(|nonce: &str| nonce == own.nonce);
        if first == own.number && !commits.first().is_some_and(is_own) {
            return Ok(None);
        }
        for commit in commits.iter().filter(|commit| !is_own(commit)) {
            let listed: Touched =
                serde_json::from_str(commit.try_get(0).map_err(unreadable)?).map_err(unreadable)?;
            listed.into_iter().for_each(|(table, keys)| touched.entry(table).or_default().extend(keys));
        }
        if (commits.len() as i64) < COMMITS_AT_ONCE {
            return Ok(Some(touched));
        }
        first += COMMITS_AT_ONCE;
    }
}
