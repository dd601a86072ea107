//! The flags that store, find, change and delete memories.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use memlace_api::{Priority, Search, Time, Weights};
use memlace_engine::time::{self, WrittenTime};
use memlace_server::arguments::project_name;
use serde_json::{Map, Value};

use super::values::{free_text, metadata, positive, share};

#[derive(Debug, Args)]
pub(crate) struct Add {
    /// What to remember [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = free_text)]
    pub text: Option<String>,
    /// A label to filter by; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    /// Expire it after this many days
    #[arg(long, value_name = "N")]
    pub ttl_days: Option<u32>,
    /// When it was said [default: now]
    #[arg(long, value_name = "TIME")]
    pub at: Option<WrittenTime>,
    /// Who said it, and so whom "I" means
    #[arg(long, value_name = "NAME")]
    pub speaker: Option<String>,
    /// The conversation that it is a turn of
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// The only project that it is true of: a folder, or a name
    #[arg(long, value_name = "DIR|NAME", value_parser = project_name)]
    pub project: Option<String>,
    /// High-priority memories are part of every briefing
    #[arg(long, value_name = "P")]
    pub priority: Option<Level>,
    /// A memory that this one replaces; may be repeated
    #[arg(long, value_name = "ID")]
    pub supersedes: Vec<String>,
    /// Your own id for it
    #[arg(long)]
    pub id: Option<String>,
    /// Your own data: one field, or a JSON object; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = metadata)]
    pub metadata: Vec<Map<String, Value>>,
    /// Store every line of {"content", …} in FILE, or none; the other flags fill in what a line leaves out
    #[arg(long, value_name = "FILE", conflicts_with_all = ["text", "id"])]
    pub batch: Option<PathBuf>,
    /// Return once it is on disk, and let the models read it in the background
    #[arg(long)]
    pub defer: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum Level {
    High,
    Medium,
    Low,
}

impl From<Level> for Priority {
    fn from(level: Level) -> Self {
        match level {
            Level::High => Self::High,
            Level::Medium => Self::Medium,
            Level::Low => Self::Low,
        }
    }
}

#[derive(Debug, Args)]
pub(crate) struct SearchFlags {
    /// A question, or keywords; - is standard input
    #[arg(allow_hyphen_values = true, value_parser = free_text)]
    pub query: Option<String>,
    /// The most results
    #[arg(long, short = 'k', visible_alias = "limit", value_name = "N", default_value_t = 10, value_parser = positive)]
    top_k: usize,
    /// Only memories that mention this entity; if repeated, all of them
    #[arg(long = "entity", value_name = "NAME")]
    entities: Vec<String>,
    /// Only memories that mention an entity of this type
    #[arg(long, value_name = "TYPE")]
    entity_type: Option<String>,
    /// Only memories reached by a SPARQL pattern that binds ?entity or ?memory
    #[arg(long = "where", value_name = "PATTERN")]
    pattern: Option<String>,
    /// Favour the memories that such a pattern reaches
    #[arg(long, value_name = "PATTERN")]
    boost: Option<String>,
    /// Only memories with this tag; if repeated, any of them
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// No memory with this tag; it may be repeated
    #[arg(long = "exclude-tag", value_name = "TAG")]
    exclude_tags: Vec<String>,
    /// Only turns of this session; if repeated, of any of them
    #[arg(long = "session", value_name = "SESSION")]
    sessions: Vec<String>,
    /// No turn of this session; it may be repeated
    #[arg(long = "exclude-session", value_name = "SESSION")]
    exclude_sessions: Vec<String>,
    /// Only memories that this client stored
    #[arg(long, value_name = "CLIENT")]
    written_by: Option<String>,
    /// Ask from within this project, a folder or a name [default: across all projects]
    #[arg(long, value_name = "DIR|NAME", value_parser = project_name)]
    pub project: Option<String>,
    /// Only memories whose metadata has this value; if repeated, all of them
    #[arg(long, value_name = "KEY=VALUE", value_parser = metadata)]
    metadata: Vec<Map<String, Value>>,
    /// Only what was said then or later
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    since: Option<Time>,
    /// Only what was said then or earlier; a plain date includes that day
    #[arg(long, value_name = "TIME", value_parser = time::parse_until)]
    until: Option<Time>,
    /// Ask as if it were then
    #[arg(long, value_name = "TIME", value_parser = time::parse_until)]
    as_of: Option<Time>,
    /// Only results that score at least this, from 0 to 1; 0.5 drops most that are unrelated
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = share)]
    min_score: f32,
    /// A profile (default, r3, timeless), name=value,… or both
    #[arg(long, value_name = "W")]
    weights: Option<Weights>,
    /// Blend in a cross-encoder: slower, and more accurate
    #[arg(long)]
    rerank: bool,
    /// Python recall's way to say --rerank
    #[arg(long, value_parser = ["local"], hide = true)]
    reranker: Option<String>,
    /// Go through the summaries of `compact` first, and favour their sources
    #[arg(long)]
    coarse: bool,
    /// Show how each score came about
    #[arg(long)]
    explain: bool,
}

impl From<SearchFlags> for Search {
    fn from(flags: SearchFlags) -> Self {
        let mut search = Self::new(flags.query.unwrap_or_default());
        (search.entities, search.entity_type, search.pattern, search.tags) =
            (flags.entities, flags.entity_type, flags.pattern, flags.tags);
        (search.written_by, search.metadata) =
            (flags.written_by, flags.metadata.into_iter().flatten().collect());
        (search.since, search.until, search.as_of) = (flags.since, flags.until, flags.as_of);
        (search.top_k, search.min_score, search.weights) = (flags.top_k, flags.min_score, flags.weights);
        (search.rerank, search.explain) = (flags.rerank || flags.reranker.is_some(), flags.explain);
        search.sessions = flags.sessions;
        (search.exclude_tags, search.exclude_sessions) = (flags.exclude_tags, flags.exclude_sessions);
        (search.coarse, search.project, search.boost) = (flags.coarse, flags.project, flags.boost);
        search
    }
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("changes").required(true).multiple(true).args(["text", "tags", "clear_tags", "ttl_days", "clear_ttl", "priority", "metadata"])))]
pub(crate) struct EditFlags {
    /// The memory's id
    #[arg(long)]
    pub id: String,
    /// The new text
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A tag, in place of the present ones; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    /// Remove all tags
    #[arg(long, conflicts_with = "tags")]
    pub clear_tags: bool,
    /// Expire it this many days from now; 0 means never
    #[arg(long, value_name = "N")]
    pub ttl_days: Option<u32>,
    /// Keep it for ever
    #[arg(long, conflicts_with = "ttl_days")]
    pub clear_ttl: bool,
    /// The metadata, in place of the present one: a field, or a JSON object; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = metadata)]
    pub metadata: Vec<Map<String, Value>>,
    /// The new priority
    #[arg(long, value_name = "P")]
    pub priority: Option<Level>,
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("which").required(true).multiple(true).args(["id", "tag", "entity", "written_by", "session", "project", "file", "all"])))]
pub(crate) struct ForgetFlags {
    /// The memory with this id
    #[arg(long)]
    pub id: Option<String>,
    /// Every memory with this tag
    #[arg(long)]
    pub tag: Option<String>,
    /// Every memory that mentions this entity, or that it said
    #[arg(long, value_name = "NAME")]
    pub entity: Option<String>,
    /// Every memory that this client stored
    #[arg(long, value_name = "CLIENT")]
    pub written_by: Option<String>,
    /// Every turn of this conversation
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Every memory of this project: a folder, or a name
    #[arg(long, value_name = "DIR|NAME", value_parser = project_name)]
    pub project: Option<String>,
    /// Every memory that was imported or synced from this file, or from a file in this folder
    #[arg(long, value_name = "PATH")]
    pub file: Option<PathBuf>,
    /// The whole namespace, with its corrections
    #[arg(long, conflicts_with_all = ["id", "tag", "entity", "written_by", "session", "project", "file"])]
    pub all: bool,
    /// Erase them from the store's files now, not a few minutes later
    #[arg(long)]
    pub purge: bool,
}
