//! Checks a line of our JSONL, which is a memory, a correction or a fact.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::correction::Correction;
use crate::import::{Fields, ImportOptions, Line, from_fields};
use crate::memories::Draft;
use crate::time::{self, Time};
use crate::{Error, FactChange, Limits, Memory, NewMemory, Result, check_namespace};

pub enum Parsed {
    Memory(Box<MemoryRow>),
    Correction(Box<CorrectionRow>),
    Fact(FactRow),
}

pub struct MemoryRow {
    pub draft: Draft,
    /// The row has a time of its own. Otherwise it gets the clock's, which differs on each run.
    pub is_dated: bool,
    /// Its expiry is counted from the clock, so it also differs on each run.
    pub has_ttl: bool,
    /// For a section of a file or a turn of a transcript, how many times its text has come, this one included.
    pub occurrence: Option<usize>,
}

pub struct CorrectionRow {
    pub namespace: String,
    pub correction: Correction,
    /// How many times the input has had this very correction, this one included.
    pub occurrence: u64,
}

pub struct FactRow {
    pub namespace: String,
    pub fact: FactChange,
    pub is_retracted: bool,
}

pub fn line(
    line: &Line,
    namespace: &str,
    options: ImportOptions,
    written_by: Option<&str>,
    limits: &Limits,
) -> Result<Parsed> {
    let mut fields = line.object()?;
    let namespace = match fields.get("namespace").filter(|_| !options.ignore_row_namespaces) {
        None | Some(Value::Null) => namespace.to_owned(),
        Some(Value::String(own)) => own.clone(),
        Some(_) => return Err(Error::invalid("`namespace` is not text; put it in quotes")),
    };
    check_namespace(&namespace)?;
    if fields.contains_key("content") {
        fields.entry("written_by").or_insert(written_by.into());
        return memory(&fields, &namespace, limits).map(|row| Parsed::Memory(Box::new(row)));
    }
    if let Some(correction) = fields.get("correction") {
        let correction = exported("correction", correction)?;
        if let Correction::Assert(claim) | Correction::Retract(claim) = &correction {
            [claim.at, claim.stored_at].into_iter().try_for_each(check_time)?;
        }
        let occurrence = fields.get("occurrence").and_then(Value::as_u64).unwrap_or(1);
        return Ok(Parsed::Correction(Box::new(CorrectionRow { namespace, correction, occurrence })));
    }
    let fact = fields.get("fact").and_then(Value::as_object).cloned();
    let mut fact =
        fact.ok_or_else(|| Error::invalid("it has no `content`; give each row its text under that name"))?;
    time::keep_timezone(&mut fact);
    let wrong = |error| Error::invalid(format!("the fact is wrong: {error}"));
    Ok(Parsed::Fact(FactRow {
        namespace,
        fact: serde_json::from_value(fact.into()).map_err(wrong)?,
        is_retracted: fields.get("retracted").is_some_and(|flag| flag == true),
    }))
}

fn memory(fields: &Fields, namespace: &str, limits: &Limits) -> Result<MemoryRow> {
    let versions: Option<Vec<Fields>> = exported("history", fields.get("history").unwrap_or(&Value::Null))?;
    let history = versions.iter().flatten().filter_map(|fields| {
        version(fields, namespace, limits).map_err(|error| error.at("in its history")).transpose()
    });
    let memory: NewMemory = from_fields(fields)?;
    Ok(MemoryRow {
        is_dated: memory.created_at.is_some(),
        has_ttl: memory.expires_at.is_none() && memory.ttl_days.is_some_and(|days| days > 0),
        occurrence: fields
            .get("occurrence")
            .or_else(|| fields.get("source")?.get("occurrence"))
            .and_then(|count| count.as_u64()?.try_into().ok()),
        draft: Draft {
            memory: memory.into_memory(namespace, limits)?,
            history: history.collect::<Result<_>>()?,
        },
    })
}

/// `None` for the present version, which the row itself is.
fn version(fields: &Fields, namespace: &str, limits: &Limits) -> Result<Option<(Memory, Time)>> {
    let replaced_at: Option<Time> =
        exported("replaced_at", fields.get("replaced_at").unwrap_or(&Value::Null))?;
    let Some(replaced_at) = replaced_at else { return Ok(None) };
    check_time(replaced_at)?;
    Ok(Some((from_fields::<NewMemory>(fields)?.into_memory(namespace, limits)?, replaced_at)))
}

fn exported<T: DeserializeOwned>(name: &str, value: &Value) -> Result<T> {
    T::deserialize(value).map_err(|error| {
        Error::invalid(format!("`{name}` is not as memlace exports it ({error}); export it again"))
    })
}

fn check_time(at: Time) -> Result<()> {
    let impossible = || Error::invalid("a time is outside the years 1 to 9999; correct it");
    time::is_writable(at).then_some(()).ok_or_else(impossible)
}
