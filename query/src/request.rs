//! A search's query, filters and options.

use memlace_engine::time::{self, Time};
use memlace_engine::{Memory, Weights};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// What to search for.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Search {
    /// A question, or keywords.
    pub query: String,
    /// The most results; 10 by default.
    pub top_k: usize,
    /// Only memories that mention all of these, by name or id.
    pub entities: Vec<String>,
    /// Only memories that mention an entity of this type.
    pub entity_type: Option<String>,
    /// Only memories reached by this SPARQL graph pattern, which binds `?entity` or `?memory`.
    pub pattern: Option<String>,
    /// A pattern like that one, whose memories get the whole `path` factor.
    pub boost: Option<String>,
    /// Only memories with any of these tags.
    pub tags: Vec<String>,
    /// No memory with any of these tags.
    pub exclude_tags: Vec<String>,
    /// Only turns of any of these sessions.
    pub sessions: Vec<String>,
    /// No turn of these sessions.
    pub exclude_sessions: Vec<String>,
    /// Only memories that this client stored.
    pub written_by: Option<String>,
    /// Ask from within this project. Of other projects' memories, only the sentences that users said of themselves
    /// are found.
    pub project: Option<String>,
    /// Only memories whose metadata has all of these fields and values.
    pub metadata: Map<String, Value>,
    /// Only what was said at this time or later.
    #[serde(deserialize_with = "time::optional")]
    pub since: Option<Time>,
    /// Only what was said at this time or earlier.
    #[serde(deserialize_with = "time::optional_until")]
    pub until: Option<Time>,
    /// Ask as if it were then: later memories are hidden, and facts are those that held.
    #[serde(deserialize_with = "time::optional_until")]
    pub as_of: Option<Time>,
    /// Only results that score at least this.
    pub min_score: f32,
    /// In place of the store's weights.
    pub weights: Option<Weights>,
    /// Blend in the cross-encoder.
    pub rerank: bool,
    /// Go through the summaries first, and favour the memories that the best of them point to.
    pub coarse: bool,
    /// Say how each score came about.
    pub explain: bool,
    /// Whether the first result counts as used; true by default.
    pub counts_as_access: bool,
    /// The query may be a task, which needs whatever bears on it and not only an answer.
    #[serde(skip)]
    pub(crate) is_for_prompt: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self::new("")
    }
}

impl Search {
    /// Whether a memory must stay out of the reply, together with the facts that only it states.
    pub(crate) fn excludes(&self, memory: &Memory) -> bool {
        memory.tags.iter().any(|tag| self.exclude_tags.contains(tag))
            || memory.session.as_ref().is_some_and(|session| self.exclude_sessions.contains(session))
    }

    /// A search with no filters.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            top_k: 10,
            entities: Vec::new(),
            entity_type: None,
            pattern: None,
            boost: None,
            tags: Vec::new(),
            exclude_tags: Vec::new(),
            sessions: Vec::new(),
            exclude_sessions: Vec::new(),
            written_by: None,
            project: None,
            metadata: Map::new(),
            since: None,
            until: None,
            as_of: None,
            min_score: 0.0,
            weights: None,
            rerank: false,
            coarse: false,
            explain: false,
            counts_as_access: true,
            is_for_prompt: false,
        }
    }
}

impl<T: AsRef<str>> From<T> for Search {
    fn from(query: T) -> Self {
        Self::new(query.as_ref())
    }
}
