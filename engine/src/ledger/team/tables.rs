//! The ledger's tables in PostgreSQL, and the copying of their rows to and from SQLite.

use rusqlite::types::{FromSql, Value};
use rusqlite::{Connection, params_from_iter};
use tokio_postgres::types::Type as Postgres;

use super::session::{Parameter, Session};
use crate::ledger::LOCAL;
use crate::{Error, ErrorKind, Result};

/// Keys in one request. A row can be over a megabyte.
const PAGE: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Integer,
    Text,
    Bytes,
}

use Type::{Bytes, Integer, Text};

/// A table as `schema.rs` makes it. Rows are copied by their key, which is their first column or, with
/// a space between them, their first two.
pub(super) struct Table {
    pub name: &'static str,
    columns: &'static [(&'static str, Type)],
}

pub(super) const TABLES: [Table; 6] = [
    Table { name: "meta", columns: &[("name", Text), ("value", Text)] },
    Table { name: "changes", columns: &[("sequence", Integer), ("namespace", Text), ("key", Integer)] },
    Table {
        name: "memories",
        columns: &[
            ("key", Integer),
            ("revision", Integer),
            ("namespace", Text),
            ("id", Text),
            ("fingerprint", Bytes),
            ("accesses", Integer),
            ("extractor", Text),
            ("memory", Text),
            ("analysis", Text),
            ("vectors", Bytes),
        ],
    },
    Table {
        name: "versions",
        columns: &[("key", Integer), ("version", Integer), ("replaced_at", Text), ("memory", Text)],
    },
    Table { name: "staged", columns: &[("key", Integer), ("revision", Integer), ("vectors", Bytes)] },
    Table {
        name: "corrections",
        columns: &[("sequence", Integer), ("namespace", Text), ("correction", Text)],
    },
];

impl Type {
    fn in_postgres(self) -> &'static str {
        match self {
            Integer => "bigint",
            Text => "text",
            Bytes => "bytea",
        }
    }

    /// One column of some rows, as an array for PostgreSQL.
    fn array(self, rows: &[Vec<Value>], column: usize) -> Result<Parameter> {
        fn all<T: FromSql>(rows: &[Vec<Value>], column: usize) -> Result<Vec<Option<T>>> {
            rows.iter().map(|row| Option::column_result((&row[column]).into()).map_err(unreadable)).collect()
        }
        Ok(match self {
            Integer => Parameter::new(all::<i64>(rows, column)?, Postgres::INT8_ARRAY),
            Text => Parameter::new(all::<String>(rows, column)?, Postgres::TEXT_ARRAY),
            Bytes => Parameter::new(all::<Vec<u8>>(rows, column)?, Postgres::BYTEA_ARRAY),
        })
    }

    fn cell(self, row: &tokio_postgres::Row, column: usize) -> Result<Value> {
        let cell = match self {
            Integer => row.try_get::<_, Option<i64>>(column).map(Value::from),
            Text => row.try_get::<_, Option<String>>(column).map(Value::from),
            Bytes => row.try_get::<_, Option<Vec<u8>>>(column).map(Value::from),
        };
        cell.map_err(unreadable)
    }
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    let problem =
        format!("the shared ledger is damaged ({cause}); bring back a backup with `memlace restore`");
    Error::new(ErrorKind::Storage, problem)
}

impl Table {
    fn key_columns(&self) -> &'static [(&'static str, Type)] {
        &self.columns[..if self.name == "versions" { 2 } else { 1 }]
    }

    fn key_names(&self) -> String {
        self.key_columns().iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
    }

    /// A row's key as text, in either database.
    fn key(&self, row: &str) -> String {
        let parts = self.key_columns().iter().map(|(name, _)| format!("CAST({row}{name} AS TEXT)"));
        parts.collect::<Vec<_>>().join(" || ' ' || ")
    }

    fn key_parts<'a>(&self, key: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        key.splitn(self.key_columns().len(), ' ')
    }

    /// For SQLite, which reads each part as its column's type.
    fn has_key(&self) -> String {
        self.key_columns().iter().map(|(name, _)| format!("{name} = ?")).collect::<Vec<_>>().join(" AND ")
    }

    fn names(&self) -> String {
        self.columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
    }

    /// For PostgreSQL, which gets the keys as one array of text.
    fn among_keys(&self) -> String {
        match self.key_columns() {
            [(name, kind)] => format!("{name} = ANY($1::text[]::{}[])", kind.in_postgres()),
            _ => format!(
                "({}) IN (SELECT split_part(k, ' ', 1)::bigint, split_part(k, ' ', 2)::bigint FROM unnest($1::text[]) k)",
                self.key_names()
            ),
        }
    }

    /// What a replica keeps for itself is never shared, nor replaced.
    fn is_shared(&self, row: &str) -> String {
        format!("{row}{} NOT GLOB '{LOCAL}*'", self.columns[0].0)
    }

    pub fn definition(&self) -> String {
        let columns: Vec<_> =
            self.columns.iter().map(|(name, kind)| format!("{name} {}", kind.in_postgres())).collect();
        let primary = self.key_names();
        format!("CREATE TABLE memlace.{} ({}, PRIMARY KEY ({primary}));", self.name, columns.join(", "))
    }

    /// Has SQLite list the key of every row that is written in `temp.touched`.
    pub fn triggers(&self) -> String {
        let name = self.name;
        let trigger = |(event, row): (&str, &str)| {
            format!(
                "CREATE TEMP TRIGGER {name}_{event} AFTER {event} ON main.{name} WHEN {}
                 BEGIN INSERT INTO touched VALUES ('{name}', {}); END;",
                self.is_shared(row),
                self.key(row)
            )
        };
        [("INSERT", "NEW."), ("UPDATE", "NEW."), ("DELETE", "OLD.")].map(trigger).concat()
    }

    pub fn local_keys(&self, local: &Connection) -> Result<Vec<String>> {
        let sql = format!("SELECT {} FROM {} WHERE {}", self.key(""), self.name, self.is_shared(""));
        Ok(local.prepare(&sql)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn shared_keys(&self, shared: &mut Session) -> Result<Vec<String>> {
        let rows = shared.query(format!("SELECT {} FROM memlace.{}", self.key(""), self.name), Vec::new())?;
        rows.iter().map(|row| row.try_get(0).map_err(unreadable)).collect()
    }

    /// Makes PostgreSQL's rows with these keys what SQLite's are. The last of the statements are only queued.
    pub fn push(&self, local: &Connection, shared: &mut Session, keys: &[String]) -> Result<()> {
        let (name, names) = (self.name, self.names());
        let mut select =
            local.prepare_cached(&format!("SELECT {names} FROM {name} WHERE {}", self.has_key()))?;
        let arrays = (1..=self.columns.len()).map(|place| format!("${place}"));
        let insert = format!(
            "INSERT INTO memlace.{name} SELECT * FROM unnest({})",
            arrays.collect::<Vec<_>>().join(", ")
        );
        for keys in keys.chunks(PAGE) {
            shared
                .queue(format!("DELETE FROM memlace.{name} WHERE {}", self.among_keys()), vec![keys.into()]);
            let mut rows = Vec::new();
            for key in keys {
                let cells =
                    |row: &rusqlite::Row| (0..self.columns.len()).map(|column| row.get(column)).collect();
                rows.extend(
                    select
                        .query_map(params_from_iter(self.key_parts(key)), cells)?
                        .collect::<rusqlite::Result<Vec<Vec<Value>>>>()?,
                );
            }
            if !rows.is_empty() {
                let arrays =
                    self.columns.iter().enumerate().map(|(column, (_, kind))| kind.array(&rows, column));
                shared.queue(&insert, arrays.collect::<Result<_>>()?);
            }
            if keys.len() == PAGE {
                shared.flush()?;
            }
        }
        Ok(())
    }

    /// Makes SQLite's rows with these keys what PostgreSQL's are.
    pub fn pull(&self, local: &Connection, shared: &mut Session, keys: &[String]) -> Result<()> {
        let (name, names) = (self.name, self.names());
        // All go first, as an id that one row has given up may be another's by now.
        let mut delete = local.prepare_cached(&format!("DELETE FROM {name} WHERE {}", self.has_key()))?;
        keys.iter().try_for_each(|key| delete.execute(params_from_iter(self.key_parts(key))).map(drop))?;
        let places = vec!["?"; self.columns.len()].join(", ");
        let mut insert = local.prepare_cached(&format!("INSERT INTO {name} ({names}) VALUES ({places})"))?;
        for keys in keys.chunks(PAGE) {
            for row in shared.query(
                format!("SELECT {names} FROM memlace.{name} WHERE {}", self.among_keys()),
                vec![keys.into()],
            )? {
                let cells =
                    self.columns.iter().enumerate().map(|(column, (_, kind))| kind.cell(&row, column));
                insert.execute(params_from_iter(cells.collect::<Result<Vec<_>>>()?))?;
            }
        }
        Ok(())
    }
}
