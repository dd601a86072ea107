//! Updating and deleting memories.

use std::collections::{BTreeMap, BTreeSet};

use memlace_api::condition::{Condition, Field, Listing, Test};
use memlace_api::{Edit, Error, ErrorKind, Forget, Memory, Operation, Result, Time};
use memlace_engine::time;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::ids::IdKind;
use super::read::current_version;
use super::request::{Mem0Request, typed};
use super::scope::Scope;
use super::{MOST_ITEMS, event, reply};
use crate::arguments::take_text;
use crate::caller::Caller;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Update {
    text: Option<String>,
    metadata: Option<Map<String, Value>>,
    #[serde(deserialize_with = "time::optional_until")]
    expiration_date: Option<Time>,
}

/// A checked update, and the caller in the namespace that it is for.
fn prepared(
    caller: &Caller,
    id: String,
    mut arguments: Map<String, Value>,
) -> Result<(Caller, Operation<Memory>)> {
    if arguments.remove("timestamp").is_some_and(|time| !time.is_null()) {
        return Err(Error::invalid(
            "a memory keeps the time at which it was said; delete it, and add it with the new `timestamp`",
        ));
    }
    let mut edit = Edit::default();
    edit.ttl_days = arguments.get("expiration_date").is_some_and(Value::is_null).then_some(0);
    Update { text: edit.content, metadata: edit.metadata, expiration_date: edit.expires_at } =
        typed(arguments)?;
    if edit.content.is_none()
        && edit.metadata.is_none()
        && edit.ttl_days.is_none()
        && edit.expires_at.is_none()
    {
        return Err(Error::invalid("nothing is to change; give `text`, `metadata` or `expiration_date`"));
    }
    let (caller, limits) = (caller.in_namespace_of(&id)?, caller.limits()?);
    edit.content.iter().try_for_each(|text| limits.check_memory(text))?;
    let memory = current_version(&caller, &id)?;
    if let Some(metadata) = &mut edit.metadata {
        for name in IdKind::IN_METADATA.map(IdKind::argument) {
            let held = memory.metadata.get(name);
            if metadata.remove(name).is_some_and(|given| given != *held.unwrap_or(&Value::Null)) {
                return Err(Error::invalid(format!(
                    "a memory keeps its {name}; leave that out of `metadata`"
                )));
            }
            metadata.extend(held.map(|id| (name.to_owned(), id.clone())));
        }
    }
    Ok((caller, Operation::edit(id, edit)))
}

pub(super) fn update(request: Mem0Request) -> Result<Value> {
    let (caller, edit) = prepared(&request.caller, request.path_value, request.arguments)?;
    let memory = caller.call(edit)?;
    let mut reply = reply::memory(&memory);
    reply["text"] = memory.content.into();
    Ok(reply)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Delete {
    /// Also delete the memories that it supersedes, directly or not.
    delete_linked: bool,
}

pub(super) fn delete(mut request: Mem0Request) -> Result<Value> {
    let Delete { delete_linked } = request.remaining_arguments()?;
    let caller = request.caller.in_namespace_of(&request.path_value)?;
    if delete_linked {
        let mut pending = current_version(&caller, &request.path_value)?.supersedes;
        let mut ids = BTreeSet::from([request.path_value]);
        while let Some(id) = pending.pop() {
            match current_version(&caller, &id) {
                Ok(older) if ids.insert(id) => pending.extend(older.supersedes),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        forget_ids(&caller, ids)?;
    } else {
        caller.call(Operation::forget(Forget::id(request.path_value)))?;
    }
    Ok(json!({ "message": "Memory deleted successfully!" }))
}

fn forget_ids(caller: &Caller, ids: BTreeSet<String>) -> Result<usize> {
    let condition = Condition::Has(Field::Id, Test::OneOf(ids.into_iter().map(Value::from).collect()));
    caller.call(Operation::forget_where(condition))
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

pub(super) fn delete_all(mut request: Mem0Request) -> Result<Value> {
    let scope = Scope::take(&mut request)?;
    let Nothing {} = request.remaining_arguments()?;
    forget(scope)
}

/// Deletes only the memories that Mem0's clients wrote. Those from commands, agents and files stay.
pub(super) fn forget(Scope { condition, callers }: Scope) -> Result<Value> {
    callers.iter().try_for_each(Caller::may_write)?;
    let theirs = Condition::All(vec![Condition::written_by_mem0(), condition.clone()]);
    let (mut deleted, mut kept) = (0, 0);
    for caller in callers {
        deleted += caller.call(Operation::forget_where(theirs.clone()))?;
        let listing = Listing { condition: condition.clone(), is_current: false, offset: 0, limit: 0 };
        kept += caller.call(Operation::list_where(listing))?.total;
    }
    let mut message = format!("Successfully deleted {deleted} memories");
    if kept > 0 {
        message += &format!("; kept {kept} that no Mem0 client wrote, which `memlace forget` deletes");
    }
    Ok(json!({ "message": message, "event_id": event::DELETION }))
}

#[derive(Deserialize, JsonSchema)]
struct Batch {
    memories: Vec<Map<String, Value>>,
}

/// Checks every item of a batch, so that a fault in one leaves all as they were.
fn checked<T>(
    request: &mut Mem0Request,
    check: impl Fn(&Caller, String, Map<String, Value>) -> Result<T>,
) -> Result<Vec<T>> {
    let Batch { memories } = request.remaining_arguments()?;
    if memories.len() > MOST_ITEMS {
        return Err(Error::invalid(format!("the batch has over {MOST_ITEMS} memories; send it in parts")));
    }
    let one = |mut item: Map<String, Value>| {
        let id = take_text(&mut item, "memory_id")?;
        check(&request.caller, id.ok_or_else(|| Error::invalid("it has no `memory_id`; give one"))?, item)
    };
    let numbered = (1..).zip(memories);
    numbered
        .map(|(number, item)| one(item).map_err(|error| error.at(format_args!("memory {number}"))))
        .collect()
}

pub(super) fn update_batch(mut request: Mem0Request) -> Result<Value> {
    let edits = checked(&mut request, prepared)?;
    let message = format!("Successfully updated {} memories", edits.len());
    edits.into_iter().try_for_each(|(caller, edit)| caller.call(edit).map(drop))?;
    Ok(json!({ "message": message }))
}

pub(super) fn delete_batch(mut request: Mem0Request) -> Result<Value> {
    let mut by_namespace = BTreeMap::<_, BTreeSet<_>>::new();
    for memory in checked(&mut request, |caller, id, _| current_version(&caller.in_namespace_of(&id)?, &id))?
    {
        by_namespace.entry(memory.namespace).or_default().insert(memory.id);
    }
    let forget = |(namespace, ids)| forget_ids(&request.caller.clone().within(Some(namespace)), ids);
    let deleted = by_namespace.into_iter().map(forget).sum::<Result<usize>>()?;
    Ok(json!({ "message": format!("Successfully deleted {deleted} memories") }))
}
