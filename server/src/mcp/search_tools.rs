//! The tools that find memories.

use memlace_api::{ContextRequest, Operation, Result, Search, Time};
use memlace_engine::capture::project_of;
use memlace_engine::time;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::reply::{self, Cursor, page};
use super::tool::{Effect, RegisteredTool, Tool};
use crate::caller::Caller;

const MOST_RESULTS: usize = 100;
const MOST_CITATIONS: usize = 5;
const MOST_TOKENS: usize = 5000;

pub(super) fn all() -> Vec<RegisteredTool> {
    vec![
        RegisteredTool::of::<SearchMemory>(),
        RegisteredTool::of::<AskMemory>(),
        RegisteredTool::of::<GetContext>(),
    ]
}

/// Find the memories that best answer a question, by meaning, keywords, entities, graph paths and
/// time. Scores run from 0 to 1, and one under 0.3 is seldom relevant. A result with `replaced_by`
/// is out of date, and so are the sentences in `outdated`. Times are written as 2025-03-14 or in RFC 3339.
#[derive(Deserialize, JsonSchema)]
struct SearchMemory {
    /// A question, or keywords.
    query: String,
    /// The most results; 10 by default.
    limit: Option<usize>,
    /// Only memories that mention all of these entities.
    entities: Option<Vec<String>>,
    /// Only memories that mention a person, organization, place, project or technology.
    entity_type: Option<String>,
    /// Only memories reached by a SPARQL pattern that binds ?entity or ?memory.
    #[serde(rename = "where")]
    pattern: Option<String>,
    /// Only memories with any of these tags.
    tags: Option<Vec<String>>,
    /// No memory with any of these tags.
    exclude_tags: Option<Vec<String>>,
    /// Only turns of these sessions.
    sessions: Option<Vec<String>>,
    /// No turn of these sessions.
    exclude_sessions: Option<Vec<String>>,
    /// Only memories whose metadata has these values.
    metadata: Option<Map<String, Value>>,
    /// Only memories that this client stored.
    written_by: Option<String>,
    /// Ask from within this project, given by folder or name; all of them by default.
    project: Option<String>,
    /// Only what was said then or later.
    #[serde(default, deserialize_with = "time::optional")]
    since: Option<Time>,
    /// Only what was said then or earlier.
    #[serde(default, deserialize_with = "time::optional_until")]
    until: Option<Time>,
    /// Ask as if it were then.
    #[serde(default, deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
    /// Only results that score at least this.
    min_score: Option<f32>,
    /// Slower, and a little more accurate.
    #[serde(default)]
    rerank: bool,
    #[serde(default)]
    cursor: Cursor,
    /// Has no effect: the cache is never stale.
    #[serde(rename = "prefer_cache")]
    _prefer_cache: Option<bool>,
}

impl Tool for SearchMemory {
    const NAME: &str = "search_memory";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let (offset, limit) = (self.cursor.offset()?, self.limit.unwrap_or(10).clamp(1, MOST_RESULTS));
        let mut search = Search::new(self.query);
        (search.entities, search.tags) = (self.entities.unwrap_or_default(), self.tags.unwrap_or_default());
        (search.entity_type, search.pattern, search.written_by) =
            (self.entity_type, self.pattern, self.written_by);
        (search.since, search.until, search.as_of) = (self.since, self.until, self.as_of);
        (search.metadata, search.min_score) =
            (self.metadata.unwrap_or_default(), self.min_score.unwrap_or_default());
        (search.top_k, search.rerank, search.counts_as_access) =
            (offset + limit + 1, self.rerank, offset == 0);
        (search.exclude_tags, search.exclude_sessions) =
            (self.exclude_tags.unwrap_or_default(), self.exclude_sessions.unwrap_or_default());
        (search.sessions, search.project) =
            (self.sessions.unwrap_or_default(), caller.project(self.project)?);
        let results = caller.call(Operation::search(search))?.into_iter().map(|hit| {
            let mut result = reply::memory(&hit.memory);
            (result["score"], result["replaced_by"]) = (json!(hit.score), json!(hit.replaced_by));
            result["outdated"] = json!(hit.outdated);
            if let Some(passage) = hit.passage {
                (result["content"], result["is_excerpt"]) = (passage.into(), true.into());
            }
            result
        });
        page("results", results, &self.cursor, limit)
    }
}

/// Get a factual question's short answer and the sentences behind it, with their dates and sources. A null
/// `answer` means that there is no record: say so rather than guess.
#[derive(Deserialize, JsonSchema)]
struct AskMemory {
    /// A whole question.
    question: String,
    /// Ask from within this project, given by folder or name; all of them by default.
    project: Option<String>,
    /// Ask as if it were then.
    #[serde(default, deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
}

impl Tool for AskMemory {
    const NAME: &str = "ask_memory";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut question = Search::new(self.question);
        (question.as_of, question.top_k) = (self.as_of, MOST_CITATIONS);
        question.project = caller.project(self.project)?;
        caller.call(Operation::ask(question)).map(reply::compact)
    }
}

/// Get the current facts and the best passages for a question, as one block within a token budget.
/// Without a query, get a briefing: the user's preferences, what is important, and what changed
/// lately. Call it at the start of a task.
#[derive(Deserialize, JsonSchema)]
struct GetContext {
    /// The question or the task.
    query: Option<String>,
    /// The budget: 1000 by default, and at most 5000.
    max_tokens: Option<usize>,
    /// The project to ask from, by folder or name; by default the one being worked in.
    project: Option<String>,
    /// With a query: ask as if it were then.
    #[serde(default, deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
}

impl Tool for GetContext {
    const NAME: &str = "get_context";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut request =
            self.query.filter(|query| !query.trim().is_empty()).map(ContextRequest::from).unwrap_or_default();
        request.search.iter_mut().for_each(|search| search.as_of = self.as_of);
        request.max_tokens = self.max_tokens.unwrap_or(request.max_tokens).min(MOST_TOKENS);
        // An agent starts its server in the folder that it works in.
        let own = || project_of(&std::env::current_dir().ok().filter(|_| caller.is_local)?);
        request.project = caller.project(self.project)?.or_else(own);
        Ok(json!(caller.call(Operation::context(request))?))
    }

    fn text(reply: &Value) -> String {
        reply["text"].as_str().filter(|text| !text.is_empty()).unwrap_or("No memories found.").to_owned()
    }
}
