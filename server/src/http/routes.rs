//! The REST routes. Replies are those of the commands with `--json`.

use axum::http::Method;
use memlace_api::{
    Conflict, ContextRequest, DateOrder, Error, ExportFormat, ExportRequest, Forget, ImportFormat,
    ImportOptions, Imported, NamespaceSummary, NewMemory, Operation, Result, Search, Time,
};
use memlace_engine::import::Rows;
use memlace_engine::time;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rest::{Endpoint, Route, RouteRequest};

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

/// The fields of a search that only order its results.
const RANKING: [&str; 9] =
    ["query", "top_k", "boost", "min_score", "weights", "rerank", "coarse", "explain", "counts_as_access"];

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = without_ranking)]
struct Page {
    /// How many to skip.
    #[serde(default)]
    offset: usize,
    /// The most to list; 20 by default.
    limit: Option<usize>,
    #[serde(flatten)]
    filters: Search,
}

fn without_ranking(schema: &mut Schema) {
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.retain(|name, _| !RANKING.contains(&name.as_str()));
    }
}

#[derive(Deserialize, JsonSchema)]
struct Prompt {
    /// The budget; 1000 by default.
    max_tokens: Option<usize>,
    /// Another place for the query and its filters.
    search: Option<Search>,
    #[serde(flatten)]
    beside: Search,
}

impl Prompt {
    fn into_request(self) -> Result<ContextRequest> {
        let (mut request, mut beside) = (ContextRequest::default(), self.beside);
        (request.project, request.max_tokens) =
            (beside.project.take(), self.max_tokens.unwrap_or(request.max_tokens));
        request.search = match self.search {
            nested if json!(beside) == json!(Search::default()) => nested,
            None if !beside.query.trim().is_empty() => Some(beside),
            None => {
                return Err(Error::invalid("a briefing takes no filter but `project`; give a `query` too"));
            }
            Some(_) => {
                return Err(Error::invalid("there is a search both in `search` and beside it; give one"));
            }
        };
        Ok(request)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Batch {
    memories: Vec<NewMemory>,
}

#[derive(Deserialize, JsonSchema)]
struct Redact {
    /// The text to remove, exactly as it is written.
    remove: String,
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// Erase it from the store's files before replying.
    #[serde(default)]
    purge: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Fetch {
    /// Whether this counts as a use of the memory; true by default.
    counts_as_access: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Deduplicate {
    /// The least cosine between two duplicates; 0.85 by default.
    threshold: Option<f32>,
    /// Fold each group into one memory, whose history keeps the other texts.
    #[serde(default)]
    merge: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Limit {
    /// The most to list; 50 by default.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Since {
    /// Leave out what happened before.
    #[serde(default, deserialize_with = "time::optional")]
    since: Option<Time>,
}

#[derive(Deserialize, JsonSchema)]
struct Export {
    /// jsonl (the default), turtle, ntriples, nquads, trig, rdfxml, jsonld, graphml, dot, nodes-csv or edges-csv.
    format: Option<String>,
    /// With jsonl: also old versions.
    #[serde(default)]
    include_history: bool,
    /// The graph as it stood then, or with jsonl what had been said by then.
    #[serde(default, deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
    /// Also the facts that have ended.
    #[serde(default)]
    ever: bool,
    /// Also `mentioned_with` edges.
    #[serde(default)]
    mentions: bool,
}

impl Export {
    fn into_request(self) -> Result<ExportRequest> {
        let format = self.format.map_or(Ok(ExportFormat::default()), |name| name.parse())?;
        let mut request = ExportRequest::from(format.with_history(self.include_history)?);
        (request.as_of, request.ever, request.mentions) = (self.as_of, self.ever, self.mentions);
        Ok(request)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Import {
    /// What to do with a row whose id is taken.
    #[serde(default)]
    conflict: Conflict,
    /// The file's name. It helps to tell the format, a note's subject and its date, and is kept as the source.
    name: Option<String>,
    /// In place of the format that is detected.
    format: Option<ImportFormat>,
    /// Whether 03/04/2025 is 3 April or 4 March.
    date_order: Option<DateOrder>,
}

#[derive(Serialize, JsonSchema)]
struct Namespaces {
    namespaces: Vec<NamespaceSummary>,
    /// The namespace of requests that name none.
    default: String,
    /// Whether the caller may change them.
    may_write: bool,
}

pub(super) fn routes() -> Vec<Route> {
    [memories(), searches(), graph(), analyses(), corrections(), store()].into_iter().flatten().collect()
}

fn memories() -> Vec<Route> {
    vec![
        Endpoint(Method::POST, "/api/memories", "add", "Store a memory")
            .json("", |RouteRequest { caller, input, .. }| {
                caller.call(Operation::add(caller.attributed(input)))
            })
            .deferrable(),
        Endpoint(Method::POST, "/api/batch", "add_batch", "Store all of several memories, or none")
            .json("added", |RouteRequest::<Batch> { caller, input, .. }| {
                let memories = input.memories.into_iter().map(|memory| caller.attributed(memory)).collect();
                caller.call(Operation::add_batch(memories))
            })
            .deferrable(),
        Endpoint(Method::GET, "/api/memories", "list", "List memories, the latest first").json(
            "",
            |RouteRequest::<Page> { caller, input, .. }| {
                caller.call(Operation::list_filtered(input.filters, input.offset, input.limit.unwrap_or(20)))
            },
        ),
        Endpoint(Method::GET, "/api/memories/{id}", "get", "One memory").json(
            "",
            |RouteRequest::<Fetch> { caller, path_value: id, input, .. }| {
                let caller = caller.in_namespace_of(&id)?;
                caller.call(if input.counts_as_access == Some(false) {
                    Operation::peek(id)
                } else {
                    Operation::get(id)
                })
            },
        ),
        Endpoint(Method::PATCH, "/api/memories/{id}", "edit", "Change a memory, keeping the old version")
            .json("", |RouteRequest { caller, path_value: id, input: edit, .. }| {
                caller.in_namespace_of(&id)?.call(Operation::edit(id, edit))
            }),
        Endpoint(Method::DELETE, "/api/memories/{id}", "delete", "Forget one memory").json(
            "",
            |RouteRequest::<Delete> { caller, path_value: id, input, .. }| {
                let which = if input.purge { Forget::id(&id).purged() } else { Forget::id(&id) };
                caller.in_namespace_of(&id)?.call(Operation::forget(which))
            },
        ),
        Endpoint(Method::GET, "/api/memories/{id}/history", "history", "Every version of a memory").json(
            "versions",
            |RouteRequest::<Nothing> { caller, path_value: id, .. }| {
                caller.in_namespace_of(&id)?.call(Operation::history(id))
            },
        ),
        Endpoint(
            Method::POST,
            "/api/memories/{id}/redact",
            "redact",
            "Erase a piece of text from a memory and its versions",
        )
        .json("", |RouteRequest::<Redact> { caller, path_value: id, input, .. }| {
            caller.in_namespace_of(&id)?.call(Operation::redact(id, input.remove))
        }),
        Endpoint(Method::POST, "/api/prune", "prune", "Delete the memories that have expired")
            .json("deleted", |RouteRequest::<Nothing> { caller, .. }| caller.prune()),
        Endpoint(Method::POST, "/api/forget", "forget", "Forget the memories that meet every condition")
            .json("", |RouteRequest { caller, input: which, .. }| caller.call(Operation::forget(which))),
        Endpoint(Method::POST, "/api/deduplicate", "deduplicate", "Find or merge near-duplicates").json(
            "groups",
            |RouteRequest::<Deduplicate> { caller, input, .. }| {
                caller.call(Operation::deduplicate(input.threshold, input.merge))
            },
        ),
    ]
}

fn searches() -> Vec<Route> {
    vec![
        Endpoint(Method::POST, "/api/search", "search", "The memories that best answer a query")
            .json("results", |RouteRequest { caller, input: search, .. }| {
                caller.call(Operation::search(search))
            }),
        Endpoint(Method::POST, "/api/find", "find", "The one best memory, if any qualifies")
            .json("result", |RouteRequest { caller, input: search, .. }| {
                caller.call(Operation::find(search))
            }),
        Endpoint(
            Method::POST,
            "/api/ask",
            "ask",
            "The sentences that answer a question, if there is a record",
        )
        .json("", |RouteRequest { caller, input: question, .. }| caller.call(Operation::ask(question))),
        Endpoint(
            Method::POST,
            "/api/context",
            "context",
            "Facts and passages for a prompt; without a query, a briefing",
        )
        .json("", |RouteRequest::<Prompt> { caller, input, .. }| {
            caller.call(Operation::context(input.into_request()?))
        }),
        Endpoint(
            Method::POST,
            "/api/extract",
            "extract",
            "The names, dates and relations in a text; nothing is stored",
        )
        .json("", |RouteRequest { caller, input: utterance, .. }| caller.call(Operation::extract(utterance))),
    ]
}

fn graph() -> Vec<Route> {
    vec![
        Endpoint(Method::GET, "/api/facts", "facts", "Facts with their periods and sources")
            .json("facts", |RouteRequest { caller, input: request, .. }| {
                caller.call(Operation::facts(request))
            }),
        Endpoint(Method::POST, "/api/facts/assert", "assert_fact", "State that a fact holds")
            .json("facts", |RouteRequest { caller, input: fact, .. }| {
                caller.call(Operation::assert_fact(fact))
            }),
        Endpoint(
            Method::POST,
            "/api/facts/retract",
            "retract_fact",
            "State that a fact has ended, or was never true",
        )
        .json("facts", |RouteRequest { caller, input: fact, .. }| caller.call(Operation::retract_fact(fact))),
        Endpoint(Method::GET, "/api/graph", "knowledge_graph", "Entities and the facts between them")
            .json("", |RouteRequest { caller, input: request, .. }| {
                caller.call(Operation::knowledge_graph(request))
            }),
        Endpoint(
            Method::GET,
            "/api/connections",
            "find_connections",
            "The best paths between two entities, or out from one",
        )
        .json("", |RouteRequest { caller, input: request, .. }| caller.call(Operation::paths(request))),
        Endpoint(Method::GET, "/api/entities/{entity}", "entity", "One entity, by name or id")
            .json("", |RouteRequest::<Nothing> { caller, path_value: name, .. }| {
                caller.call(Operation::entity(name))
            }),
        Endpoint(Method::GET, "/api/entities/{entity}/timeline", "timeline", "An entity's story in order")
            .json("events", |RouteRequest::<Since> { caller, path_value: entity, input, .. }| {
                caller.call(Operation::timeline(entity, input.since))
            }),
        Endpoint(
            Method::POST,
            "/api/entities/{entity}/changes",
            "change_entity",
            "Merge, split, rename, retype or alias an entity",
        )
        .json("", |RouteRequest { caller, path_value: entity, input: change, .. }| {
            caller.call(Operation::change_entity(entity, change))
        }),
    ]
}

fn analyses() -> Vec<Route> {
    vec![
        Endpoint(Method::GET, "/api/timeline", "events", "What was said and how facts changed, in order")
            .json("", |RouteRequest { caller, input, .. }| caller.call(Operation::events(input))),
        Endpoint(Method::GET, "/api/analyze/central", "central", "The most central entities")
            .json("", |RouteRequest { caller, input, .. }| caller.call(Operation::central(input))),
        Endpoint(Method::GET, "/api/analyze/clusters", "clusters", "The groups that the entities form")
            .json("", |RouteRequest { caller, input, .. }| caller.call(Operation::clusters(input))),
        Endpoint(
            Method::GET,
            "/api/analyze/changes",
            "changes",
            "What began, ended and appeared between two times",
        )
        .json("", |RouteRequest { caller, input, .. }| caller.call(Operation::changes(input))),
    ]
}

fn corrections() -> Vec<Route> {
    vec![
        Endpoint(Method::GET, "/api/review", "review", "Unsure facts, and entities that may be one").json(
            "",
            |RouteRequest::<Limit> { caller, input, .. }| {
                caller.call(Operation::review(input.limit.unwrap_or(50)))
            },
        ),
        Endpoint(Method::GET, "/api/corrections", "corrections", "The corrections, the latest first").json(
            "corrections",
            |RouteRequest::<Limit> { caller, input, .. }| {
                caller.call(Operation::corrections(input.limit.unwrap_or(50)))
            },
        ),
        Endpoint(Method::DELETE, "/api/corrections/{id}", "undo", "Take a correction back")
            .json("", |RouteRequest::<Nothing> { caller, path_value: id, .. }| {
                caller.call(Operation::undo(id))
            }),
    ]
}

fn store() -> Vec<Route> {
    vec![
        Endpoint(Method::GET, "/api/namespaces", "namespaces", "The namespaces within reach").json(
            "",
            |RouteRequest::<Nothing> { caller, .. }| {
                Ok(Namespaces {
                    namespaces: caller.namespaces()?,
                    default: caller.namespace().to_owned(),
                    may_write: caller.may_write().is_ok(),
                })
            },
        ),
        Endpoint(Method::GET, "/api/stats", "stats", "What the namespace holds")
            .json("", |RouteRequest::<Nothing> { caller, .. }| caller.call(Operation::stats())),
        Endpoint(Method::GET, "/api/revision", "revision", "A text that changes whenever the namespace does")
            .json("revision", |RouteRequest::<Nothing> { caller, .. }| caller.call(Operation::revision())),
        Endpoint(Method::GET, "/api/cache", "cache_stats", "What is held in memory for the namespace")
            .json("", |RouteRequest::<Nothing> { caller, .. }| caller.call(Operation::cache_stats())),
        Endpoint(Method::POST, "/api/cache/warm", "warm", "Load the namespace and the models")
            .json("", |RouteRequest::<Nothing> { caller, .. }| caller.call(Operation::warm(false))),
        Endpoint(Method::GET, "/api/export", "export", "The memories or the graph, as a file")
            .export(Export::into_request),
        Endpoint(Method::POST, "/api/import", "import", "Store the memories in a file")
            .json("", import)
            .taking_a_file()
            .deferrable(),
    ]
}

fn import(RouteRequest { caller, input, file, .. }: RouteRequest<Import>) -> Result<Imported> {
    let mut options = ImportOptions::default();
    (options.conflict, options.format, options.date_order) = (input.conflict, input.format, input.date_order);
    let mut rows = Rows::from_upload(&file, input.name.as_deref(), options, caller.limits()?)?;
    caller.import(options, || rows.read())
}
