//! Searching, listing and getting memories.

use std::cmp::Reverse;

use memlace_api::condition::Listing;
use memlace_api::{Error, Memory, Operation, Result, Search, Time};
use memlace_engine::time;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::{Mem0Request, Page};
use super::scope::Scope;
use super::{MOST_ITEMS, reply};
use crate::caller::Caller;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Find {
    query: String,
    top_k: Option<usize>,
    limit: Option<usize>,
    /// By default no result is dropped, since a paraphrase can be the answer and still score very low.
    threshold: f32,
    rerank: bool,
    latest_only: bool,
    fields: Vec<String>,
    #[serde(deserialize_with = "time::optional_until")]
    reference_date: Option<Time>,
}

pub(super) fn search(mut request: Mem0Request) -> Result<Value> {
    let Scope { condition, callers } = Scope::take_for_reading(&mut request)?;
    let find: Find = request.remaining_arguments()?;
    let mut search = Search::new(find.query);
    search.top_k = find.top_k.or(find.limit).unwrap_or(search.top_k);
    (search.rerank, search.as_of) = (find.rerank, find.reference_date);
    // A search counts its best result as accessed, and across several namespaces it would count one in each.
    search.counts_as_access = callers.len() == 1;
    if !(1..=MOST_ITEMS).contains(&search.top_k) {
        return Err(Error::invalid(format!("`top_k` is {}; give 1 to {MOST_ITEMS}", search.top_k)));
    }
    if !(0.0..=1.0).contains(&find.threshold) {
        return Err(Error::invalid(format!("`threshold` is {}; give one from 0 to 1", find.threshold)));
    }
    search.min_score = find.threshold;
    let mut hits = Vec::new();
    for caller in callers {
        let operation = Operation::search_where(search.clone(), condition.clone(), find.latest_only);
        let (scores, memories): (Vec<_>, Vec<_>) =
            caller.call(operation)?.into_iter().map(|hit| (hit.score, hit.memory)).unzip();
        hits.extend(scores.into_iter().zip(judged(&caller, &memories, search.as_of, find.latest_only)?));
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        hits.truncate(search.top_k);
    }
    let results = hits.into_iter().map(|(score, mut result)| {
        result["score"] = score.into();
        reply::with_only_fields(result, &find.fields)
    });
    Ok(request.in_expected_form(json!({ "results": Vec::from_iter(results) })))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct List {
    page: Option<usize>,
    page_size: Option<usize>,
    top_k: Option<usize>,
    limit: Option<usize>,
    latest_only: bool,
    fields: Vec<String>,
}

pub(super) fn list(mut request: Mem0Request) -> Result<Value> {
    // r3 searches through this route.
    if !request.is_v3 && request.arguments.contains_key("query") {
        return search(request);
    }
    let Scope { condition, callers } = Scope::take_for_reading(&mut request)?;
    let list: List = request.remaining_arguments()?;
    let is_paged = request.is_v3 || list.page.is_some();
    let size = list.page_size.or(list.top_k).or(list.limit);
    let page = if is_paged || size.is_some() { Page::new(list.page, size)? } else { Page::WHOLE };
    // Several namespaces are merged before any memory is skipped.
    let skipped_here = if callers.len() > 1 { page.offset() } else { 0 };
    let (offset, limit) = (page.offset() - skipped_here, skipped_here.saturating_add(page.size));
    let (mut count, mut memories) = (0, Vec::new());
    for caller in callers {
        let listing = Listing { condition: condition.clone(), is_current: list.latest_only, offset, limit };
        let listed = caller.call(Operation::list_where(listing))?;
        count += listed.total;
        let times = listed.memories.iter().map(|memory| memory.created_at);
        memories.extend(times.zip(judged(&caller, &listed.memories, None, list.latest_only)?));
        memories.sort_by_key(|(time, _)| Reverse(*time));
        memories.truncate(limit);
    }
    let shown = memories.into_iter().skip(skipped_here);
    let results = shown.map(|(_, memory)| reply::with_only_fields(memory, &list.fields)).collect();
    let reply = request.paged(page, count, results);
    Ok(if is_paged { reply } else { request.in_expected_form(reply) })
}

pub(super) fn get(Mem0Request { caller, path_value: id, .. }: Mem0Request) -> Result<Value> {
    let caller = caller.in_namespace_of(&id)?;
    Ok(judged(&caller, &[caller.call(Operation::get(id))?], None, false)?.pop().unwrap_or_default())
}

/// Memories in Mem0's form, each saying whether it is outdated. With `latest_only`, they lose the sentences that are.
fn judged(
    caller: &Caller,
    memories: &[Memory],
    as_of: Option<Time>,
    latest_only: bool,
) -> Result<Vec<Value>> {
    let ids = memories.iter().map(|memory| memory.id.clone()).collect();
    let shown =
        memories.iter().zip(caller.call(Operation::staleness(ids, as_of))?).map(|(memory, mut stale)| {
            let mut shown = reply::memory(memory);
            if let Some(stale) = stale.take_if(|stale| latest_only && !stale.remainder.is_empty()) {
                shown["memory"] = stale.remainder.into();
            }
            shown["outdated"] = stale.is_some().into();
            shown["replaced_by"] = stale.and_then(|stale| stale.replaced_by).into();
            shown
        });
    Ok(shown.collect())
}

pub(super) fn history(Mem0Request { caller, path_value: id, .. }: Mem0Request) -> Result<Value> {
    Ok(reply::history(&caller.in_namespace_of(&id)?.call(Operation::history(id))?))
}

/// A memory of the caller's namespace, without counting an access.
pub(super) fn current_version(caller: &Caller, id: &str) -> Result<Memory> {
    let last = caller.call(Operation::history(id.to_owned()))?.pop();
    last.map(|version| version.memory).ok_or_else(|| Error::not_found(format!("no memory has the id {id:?}")))
}
