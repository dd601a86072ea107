//! The SQL behind [`Reader`] and [`Writer`]. A team's replicas run the same statements on their copies.

use std::collections::BTreeSet;
use std::ops::Deref;

use chrono::SubsecRound;
use memlace_text::{Analysis, Turn};
use parking_lot::MutexGuard;
use rusqlite::types::Type;
use rusqlite::{Connection, Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::borrowing::{ChangedTurns, Repair, STALE, without_borrowed};
use super::turns::{Position, Saying, Side, as_turn, sayings};
use super::{Change, Vectors};
use crate::correction::Correction;
use crate::ids::fingerprint;
use crate::ledger::{Derived, Key, Reader, Row, Sequence, UnreadKeys, Writer};
use crate::time::Time;
use crate::{Memory, Result};

const ROWS: &str = "SELECT key, revision, memory, analysis, extractor FROM memories";

/// An open transaction. Dropping it rolls it back.
pub(super) struct Transaction<C: Deref<Target = Connection>>(C, ChangedTurns, UnreadKeys);

impl<C: Deref<Target = Connection>> Transaction<C> {
    /// For a single statement, which needs no `BEGIN`.
    pub fn on(connection: C) -> Self {
        Self(connection, ChangedTurns::default(), UnreadKeys::new())
    }

    pub fn begin(connection: C, statement: &str) -> Result<Self> {
        connection.execute_batch(statement)?;
        Ok(Self::on(connection))
    }

    pub fn all<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(values, read)?.collect::<rusqlite::Result<_>>()?)
    }

    fn first<T: rusqlite::types::FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        Ok(self.all(sql, values, |row| row.get::<_, Option<T>>(0))?.pop().flatten())
    }

    fn rows_where(&self, condition: &str, values: impl Params) -> Result<Vec<Row>> {
        self.all(&format!("{ROWS} WHERE {condition}"), values, |row| {
            Ok(Row {
                key: row.get(0)?,
                revision: row.get(1)?,
                memory: json(row, 2)?,
                analysis: json(row, 3)?,
                extractor: row.get(4)?,
            })
        })
    }

    /// The memories in which this time is no later than `until`. Each such field has an index.
    fn reached(&self, field: &str, until: Time) -> Result<Vec<(String, Key)>> {
        let value = format!("memory ->> '{field}'");
        let sql = format!("SELECT namespace, key, {value} FROM memories WHERE {value} > '' AND {value} <= ?");
        // As text, a whole second sorts after every fraction of it.
        let second = crate::time::format(until.trunc_subsecs(0));
        let found = self.all(&sql, [second], |row| Ok((row.get(0)?, row.get(1)?, time(row, 2)?)))?;
        Ok(found.into_iter().filter(|(.., time)| *time <= until).map(|(name, key, _)| (name, key)).collect())
    }

    /// The memory with this key, if it is a turn of a session.
    fn turn(&self, key: Key) -> Result<Option<Memory>> {
        let sql = "SELECT memory FROM memories WHERE key = ? AND memory ->> 'session' > ''";
        Ok(self.all(sql, [key], |row| json(row, 0))?.pop())
    }

    /// The nearest turns on one side of a saying, live or not, the nearest first.
    fn nearest(&self, saying: &Saying, side: Side) -> Result<Vec<Position>> {
        let (Saying { namespace, session, position: (said, key) }, mut found) = (saying, Vec::new());
        let said = crate::time::format(*said);
        for sql in side.queries() {
            found.extend(
                self.all(sql, params![namespace, session, said, key], |row| {
                    Ok((time(row, 0)?, row.get(1)?))
                })?,
            );
        }
        Ok(side.nearest(found))
    }

    fn set_analysis(&self, row: &Row, analysis: &Analysis) -> Result<()> {
        let revision = self.change_again(&row.memory.namespace, row.key)?;
        let sql = "UPDATE memories SET revision = ?, analysis = ? WHERE key = ?";
        self.run(sql, params![revision, text(analysis)?, row.key])
    }

    fn note_if_unread(&mut self, key: Key, memory: &Memory, extractor: &str) {
        if extractor.starts_with(STALE) {
            self.2.entry(memory.namespace.clone()).or_default().push(key);
        }
    }

    fn run(&self, sql: &str, values: impl Params) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// Lists a change to a row in place of its last one. Whoever follows the list reads the row as it is now.
    fn change_again(&self, namespace: &str, key: Key) -> Result<Sequence> {
        self.run(
            "DELETE FROM changes WHERE sequence = (SELECT revision FROM memories WHERE key = ?)",
            [key],
        )?;
        self.change(namespace, |_| Some(key))
    }

    /// Takes the next number, and lists the change under it.
    fn change(&self, namespace: &str, key: impl FnOnce(Sequence) -> Option<Key>) -> Result<Sequence> {
        let mut count =
            self.0.prepare_cached("UPDATE counter SET sequence = sequence + 1 RETURNING sequence")?;
        let sequence = count.query_row([], |row| row.get(0))?;
        self.run("INSERT INTO changes VALUES (?, ?, ?)", params![sequence, namespace, key(sequence)])?;
        Ok(sequence)
    }
}

impl<C: Deref<Target = Connection>> Drop for Transaction<C> {
    fn drop(&mut self) {
        if !self.0.is_autocommit() {
            // If even this fails, the next BEGIN reports it.
            let _ = self.0.execute_batch("ROLLBACK");
        }
    }
}

impl<C: Deref<Target = Connection>> Reader for Transaction<C> {
    fn meta(&self, name: &str) -> Result<Option<String>> {
        self.first("SELECT value FROM meta WHERE name = ?", [name])
    }

    fn metas(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT name, value FROM meta WHERE name >= ?1 AND name < ?1 || char(1114111)";
        self.all(sql, [prefix], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    fn head(&self) -> Result<Sequence> {
        Ok(self.first("SELECT sequence FROM counter", [])?.unwrap_or(0))
    }

    fn position(&self, namespace: &str) -> Result<Sequence> {
        Ok(self.first("SELECT max(sequence) FROM changes WHERE namespace = ?", [namespace])?.unwrap_or(0))
    }

    fn changes(&self, namespace: Option<&str>, after: Sequence, limit: usize) -> Result<Vec<Change>> {
        let read = |row: &rusqlite::Row| {
            Ok(Change { sequence: row.get(0)?, namespace: row.get(1)?, key: row.get(2)? })
        };
        match namespace {
            Some(namespace) => self.all(
                "SELECT * FROM changes WHERE namespace = ? AND sequence > ? ORDER BY sequence LIMIT ?",
                params![namespace, after, at_most(limit)],
                read,
            ),
            None => self.all(
                "SELECT * FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?",
                [after, at_most(limit)],
                read,
            ),
        }
    }

    fn namespaces(&self) -> Result<Vec<String>> {
        // DISTINCT would read every change.
        let sql = "WITH RECURSIVE names (name) AS (
            SELECT '' UNION ALL
            SELECT (SELECT min(namespace) FROM changes WHERE namespace > name) FROM names WHERE name IS NOT NULL
        ) SELECT name FROM names WHERE name != ''";
        self.all(sql, [], |row| row.get(0))
    }

    fn memory_counts(&self) -> Result<Vec<(String, usize)>> {
        let sql = "SELECT namespace, max(held) FROM (
            SELECT namespace, count(*) AS held FROM memories GROUP BY namespace
            UNION ALL SELECT DISTINCT namespace, 0 FROM corrections
        ) GROUP BY namespace ORDER BY namespace";
        self.all(sql, [], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as usize)))
    }

    fn expired(&self, now: Time) -> Result<Vec<(String, Key)>> {
        self.reached("expires_at", now)
    }

    fn removed(&self, time: Time) -> Result<Vec<(String, Key)>> {
        self.reached("removed_at", time)
    }

    fn old_turns(&self, time: Time) -> Result<Vec<(String, Key)>> {
        // Without its `Z`, a time sorts as text.
        let sql = "SELECT namespace, key FROM memories WHERE memory ->> 'role' > '' AND memory ->> 'priority' != 'high'
            AND memory ->> 'mem0_owner' IS NULL AND rtrim(memory ->> '$.said_at[#-1]', 'Z') < rtrim(?, 'Z')";
        self.all(sql, [crate::time::format(time)], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    fn row(&self, key: Key) -> Result<Option<Row>> {
        Ok(self.rows_where("key = ?", [key])?.pop())
    }

    fn rows(&self, namespace: &str, after: Key, limit: usize) -> Result<Vec<Row>> {
        self.rows_where(
            "namespace = ? AND key > ? ORDER BY key LIMIT ?",
            params![namespace, after, at_most(limit)],
        )
    }

    fn find(&self, namespace: &str, id: &str) -> Result<Option<Row>> {
        Ok(self.rows_where("id = ? AND namespace = ?", [id, namespace])?.pop())
    }

    fn namespaces_with_id(&self, id: &str) -> Result<Vec<String>> {
        self.all("SELECT namespace FROM memories WHERE id = ? ORDER BY namespace", [id], |row| row.get(0))
    }

    fn with_fingerprint(&self, namespace: &str, fingerprint: &[u8]) -> Result<Vec<Row>> {
        self.rows_where("namespace = ? AND fingerprint = ?", params![namespace, fingerprint])
    }

    fn turns_before(&self, memory: &Memory, position: Position) -> Result<Vec<(Position, Turn)>> {
        let Some(saying) = Saying::of(memory, position) else { return Ok(Vec::new()) };
        let (mut turns, now) = (Vec::new(), crate::time::now());
        for position in self.nearest(&saying, Side::Before)?.into_iter().rev() {
            let live = self.turn(position.1)?.filter(|turn| turn.is_live(now));
            turns.extend(live.map(|turn| (position, as_turn(&turn))));
        }
        Ok(turns)
    }

    fn turns_after(&self, row: &Row) -> Result<Vec<Row>> {
        let mut keys = BTreeSet::new();
        for saying in sayings(&row.memory, row.key) {
            keys.extend(self.nearest(&saying, Side::After)?.into_iter().map(|(_, key)| key));
        }
        keys.into_iter().filter_map(|key| self.row(key).transpose()).collect()
    }

    fn other_extractors(&self, namespace: &str, present: &str) -> Result<Vec<(String, usize)>> {
        // Two ranges of the index, so that the rows that are up to date cost nothing.
        let sql = "SELECT extractor, count(*) FROM memories WHERE namespace = ?1 AND extractor < ?2 GROUP BY 1
            UNION ALL SELECT extractor, count(*) FROM memories WHERE namespace = ?1 AND extractor > ?2 GROUP BY 1";
        self.all(sql, [namespace, present], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as usize)))
    }

    fn keys_by_extractor(&self, namespace: &str, prefix: &str, limit: usize) -> Result<Vec<Key>> {
        let sql = "SELECT key FROM memories WHERE namespace = ?1 AND extractor >= ?2 AND extractor < ?2 || char(1114111)
            ORDER BY extractor, key LIMIT ?3";
        self.all(sql, params![namespace, prefix, at_most(limit)], |row| row.get(0))
    }

    fn first_by_extractor(&self, prefix: &str) -> Result<Vec<(String, Key)>> {
        let sql = "SELECT namespace, min(key) FROM memories INDEXED BY memories_by_extractor
            WHERE extractor >= ?1 AND extractor < ?1 || char(1114111) GROUP BY namespace";
        self.all(sql, [prefix], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    fn vectors(&self, key: Key) -> Result<Option<Vectors>> {
        let found = self.all("SELECT revision, vectors FROM memories WHERE key = ?", [key], |row| {
            let bytes: Vec<u8> = row.get(1)?;
            let values = bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect();
            Ok(Vectors { key, revision: row.get(0)?, values })
        });
        Ok(found?.pop())
    }

    fn versions(&self, key: Key) -> Result<Vec<(Memory, Time)>> {
        self.all("SELECT memory, replaced_at FROM versions WHERE key = ? ORDER BY version", [key], |row| {
            Ok((json(row, 0)?, time(row, 1)?))
        })
    }

    fn corrections(&self, namespace: &str, after: Sequence) -> Result<Vec<Correction>> {
        let sql = "SELECT correction FROM corrections WHERE namespace = ? AND sequence > ? ORDER BY sequence";
        self.all(sql, params![namespace, after], |row| json(row, 0))
    }

    fn unstaged(&self, after: Key, limit: usize) -> Result<Vec<Row>> {
        let condition = "key > ? AND revision IS NOT (SELECT revision FROM staged WHERE staged.key = memories.key) ORDER BY key LIMIT ?";
        self.rows_where(condition, [after, at_most(limit)])
    }

    fn accesses(&self, namespace: &str) -> Result<Vec<(Key, u32)>> {
        let sql = "SELECT key, accesses FROM memories WHERE namespace = ? AND accesses > 0";
        self.all(sql, [namespace], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}

/// The writing connection, with what it takes to commit on it.
pub(super) trait Committing: Deref<Target = Connection> {
    fn commit(&mut self) -> Result<()>;
}

impl Committing for MutexGuard<'_, Connection> {
    fn commit(&mut self) -> Result<()> {
        Ok(self.execute_batch("COMMIT")?)
    }
}

pub(super) fn writer_on<'a>(connection: impl Committing + 'a) -> Result<Box<dyn Writer + 'a>> {
    Ok(Box::new(Transaction::begin(connection, "BEGIN IMMEDIATE")?))
}

impl<C: Committing> Writer for Transaction<C> {
    fn set_meta(&mut self, name: &str, value: &str) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])
    }

    fn remove_meta(&mut self, name: &str) -> Result<()> {
        self.run("DELETE FROM meta WHERE name = ?", [name])
    }

    fn note_change(&mut self, namespace: &str) -> Result<Sequence> {
        self.change(namespace, |_| None)
    }

    fn insert(&mut self, memory: &Memory, derived: &Derived) -> Result<Key> {
        let key = self.change(&memory.namespace, Some)?;
        self.run(
            "INSERT INTO memories VALUES (?1, ?1, ?2, ?3, ?4, 0, ?5, ?6, ?7, ?8)",
            params![
                key,
                memory.namespace,
                memory.id,
                fingerprint(memory),
                derived.extractor,
                text(memory)?,
                text(&derived.analysis)?,
                blob(&derived.vectors)
            ],
        )?;
        self.note_if_unread(key, memory, &derived.extractor);
        if derived.earlier.is_some() {
            self.1.note(key, None, Some(memory), Some(derived));
        }
        Ok(key)
    }

    fn update(&mut self, key: Key, memory: &Memory, derived: Option<&Derived>) -> Result<()> {
        let before = self.turn(key)?;
        self.1.note(key, before.as_ref(), Some(memory), derived);
        let revision = self.change_again(&memory.namespace, key)?;
        let sql = "UPDATE memories SET revision = ?, fingerprint = ?, memory = ? WHERE key = ?";
        self.run(sql, params![revision, fingerprint(memory), text(memory)?, key])?;
        let Some(derived) = derived else { return Ok(()) };
        self.note_if_unread(key, memory, &derived.extractor);
        self.run("DELETE FROM staged WHERE key = ?", [key])?;
        let sql = "UPDATE memories SET extractor = ?, analysis = ?, vectors = ? WHERE key = ?";
        self.run(sql, params![derived.extractor, text(&derived.analysis)?, blob(&derived.vectors), key])
    }

    fn set_fingerprint(&mut self, key: Key, fingerprint: Option<&[u8]>) -> Result<()> {
        let sql = "UPDATE memories SET fingerprint = ?1 WHERE key = ?2 AND fingerprint IS NOT ?1";
        self.run(sql, params![fingerprint, key])
    }

    fn keep_version(&mut self, key: Key, memory: &Memory, replaced_at: Time) -> Result<()> {
        let sql = "INSERT INTO versions VALUES (?1, 1 + coalesce((SELECT max(version) FROM versions WHERE key = ?1), 0), ?2, ?3)";
        self.run(sql, params![key, crate::time::format(replaced_at), text(memory)?])
    }

    fn clear_versions(&mut self, key: Key) -> Result<()> {
        self.run("DELETE FROM versions WHERE key = ?", [key])
    }

    fn delete(&mut self, namespace: &str, key: Key) -> Result<()> {
        let before = self.turn(key)?;
        self.1.note(key, before.as_ref(), None, None);
        self.change_again(namespace, key)?;
        self.clear_versions(key)?;
        self.run("DELETE FROM staged WHERE key = ?", [key])?;
        self.run("DELETE FROM memories WHERE key = ?", [key])
    }

    fn add_correction(&mut self, namespace: &str, correction: &Correction) -> Result<()> {
        let sequence = self.note_change(namespace)?;
        self.run("INSERT INTO corrections VALUES (?, ?, ?)", params![sequence, namespace, text(correction)?])
    }

    fn clear_corrections(&mut self, namespace: &str) -> Result<()> {
        self.note_change(namespace)?;
        self.run("DELETE FROM corrections WHERE namespace = ?", [namespace])
    }

    fn clear_changes(&mut self, namespace: &str) -> Result<()> {
        self.run("DELETE FROM changes WHERE namespace = ?", [namespace])
    }

    fn stage(&mut self, vectors: &Vectors) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO staged SELECT key, revision, ? FROM memories WHERE key = ? AND revision = ?";
        self.run(sql, params![blob(&vectors.values), vectors.key, vectors.revision])
    }

    fn adopt_staged(&mut self) -> Result<()> {
        self.run(
            "UPDATE memories SET vectors = (SELECT vectors FROM staged WHERE staged.key = memories.key)",
            [],
        )?;
        self.clear_staged()
    }

    fn clear_staged(&mut self) -> Result<()> {
        self.run("DELETE FROM staged", [])
    }

    fn add_accesses(&mut self, key: Key, count: u32) -> Result<()> {
        self.run(
            "UPDATE memories SET accesses = min(accesses + ?, 1000000000) WHERE key = ?",
            params![count, key],
        )
    }

    fn repair_turns(&mut self) -> Result<UnreadKeys> {
        let changed = std::mem::take(&mut self.1);
        let repairs = changed.repairs(&*self, |saying| self.nearest(saying, Side::After))?;
        for (key, repair) in repairs {
            let Some(row) = self.row(key)? else { continue };
            if let Some(analysis) = without_borrowed(&row.analysis) {
                self.set_analysis(&row, &analysis)?;
            }
            if repair == Repair::ReadAgain && !row.extractor.starts_with(STALE) {
                let marked = format!("{STALE}{}", row.extractor);
                self.run("UPDATE memories SET extractor = ? WHERE key = ?", params![marked, key])?;
                self.note_if_unread(key, &row.memory, &marked);
            }
        }
        Ok(std::mem::take(&mut self.2))
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        self.repair_turns()?;
        self.0.commit()
    }
}

fn at_most(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}

fn text(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn blob(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn json<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| unreadable(column, error))
}

fn time(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Time> {
    row.get::<_, String>(column)?.parse().map_err(|error| unreadable(column, error))
}

fn unreadable(column: usize, error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
}
