//! The command line, as clap reads it. Doc comments here are the help text.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{ArgGroup, CommandFactory, Parser, Subcommand};
use memlace_api::Result;
use memlace_engine::Limits;

use crate::analyze::Analyze;
use crate::arguments::{
    Add, EditFlags, EntityCommand, Export, Extract, Facts, ForgetFlags, Graph, Paths, SearchFlags,
    SparqlFlags, Timeline, Tools, listen_address, namespace, positive, share,
};
use crate::{
    backup, bench, capture, compact, doctor, files, hook, import, journal, maintenance, mem0_sync, setup,
    team, token, watch, wiki,
};

/// Memory for AI agents, kept as a knowledge graph.
#[derive(Debug, Parser)]
#[command(
    name = "memlace",
    version,
    after_help = "Start with `memlace demo` for a tour, `memlace setup claude-code --capture` to give an agent a memory, or\n`memlace sync DIR` and `memlace ask QUESTION` for your notes. Times are 2025-03-14, RFC 3339 or Unix seconds."
)]
pub(super) struct Arguments {
    /// The store's folder [default: $MEMLACE_PATH, else in your data folder]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    pub path: Option<PathBuf>,
    /// Whose memories [default: $MEMLACE_NAMESPACE, else "default"]
    #[arg(long, global = true, value_name = "NS", aliases = ["user-id", "userId"], value_parser = namespace, allow_hyphen_values = true, help_heading = "Global options")]
    pub namespace: Option<String>,
    /// Reply in JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    #[command(flatten)]
    pub team: team::Flags,
    #[command(flatten)]
    pub models: maintenance::ModelFlags,
    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    /// Takes a query from standard input if it is `-`, or if a search has none and is fed by a pipe.
    pub fn with_piped_query(mut self) -> Result<Self> {
        let (query, is_required) = match &mut self.command {
            Command::Search { search, batch: None } | Command::Find(search) => (&mut search.query, true),
            Command::Context { search, .. } => (&mut search.query, false),
            _ => return Ok(self),
        };
        if query.as_ref().map_or(is_required && !io::stdin().is_terminal(), |text| text == "-") {
            let text = files::read_text(Path::new("-"), &Limits::default())?;
            *query = Some(text).filter(|text| !text.trim().is_empty());
        }
        if is_required && query.is_none() {
            let problem = "there is no QUERY; give one as an argument, or on standard input";
            Self::command().error(ErrorKind::MissingRequiredArgument, problem).exit();
        }
        Ok(self)
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Store a memory
    Add(Add),
    /// Store memories from files: ours, other memory tools', CSV, Markdown or RDF
    Import(import::Flags),
    /// List the memories that best answer a query
    Search {
        #[command(flatten)]
        search: SearchFlags,
        /// Answer each line of {"query", "namespace"} in FILE with a line of JSON
        #[arg(long, value_name = "FILE", conflicts_with = "query")]
        batch: Option<PathBuf>,
    },
    /// Show the one best memory, if any qualifies
    Find(SearchFlags),
    /// Print facts and passages for a prompt; without a query, a briefing
    #[command(group(ArgGroup::new("filters").multiple(true).requires("query").args([
        "entities", "entity_type", "pattern", "boost", "tags", "exclude_tags", "sessions", "exclude_sessions", "written_by", "metadata", "since", "until", "as_of", "min_score", "weights", "rerank", "coarse",
    ])))]
    #[command(mut_arg("top_k", |flag| flag.hide(true)), mut_arg("explain", |flag| flag.hide(true)))]
    Context {
        #[command(flatten)]
        search: SearchFlags,
        /// The budget
        #[arg(long, value_name = "N", default_value_t = 1000, value_parser = positive)]
        max_tokens: usize,
    },
    /// Show the names, dates and relations in a text, and store nothing
    ExtractEntities(Extract),
    /// List facts, or assert or retract one
    Facts(Facts),
    /// Tell one entity's story in order, or the whole namespace's
    Timeline(Timeline),
    /// List entities and the facts between them
    GetKnowledgeGraph(Graph),
    /// Find the best paths between two entities, or out from one
    FindConnections(Paths),
    /// Find the central entities, the clusters, or what has changed
    #[command(subcommand)]
    Analyze(Analyze),
    /// Run a SPARQL 1.1 query
    Sparql(SparqlFlags),
    /// Write out the memories or the graph
    Export(Export),
    /// Correct the graph's entities
    #[command(subcommand)]
    Entities(EntityCommand),
    /// List the corrections to the graph, the latest first, or undo one
    Corrections {
        /// Take back the correction with this id
        #[arg(long, value_name = "ID")]
        undo: Option<String>,
        /// The most to list
        #[arg(long, value_name = "N", default_value_t = 50, conflicts_with = "undo")]
        limit: usize,
    },
    /// Show one memory; without --id, list the latest 20, or into a pipe all of them
    Get {
        /// The memory's id
        #[arg(long)]
        id: Option<String>,
    },
    /// List memories, the latest first
    List {
        /// The most to list
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
        /// How many to skip
        #[arg(long, value_name = "N", default_value_t = 0)]
        offset: usize,
    },
    /// Show every version of a memory
    History {
        /// The memory's id
        #[arg(long)]
        id: String,
    },
    /// Change a memory, keeping the old version
    Edit(EditFlags),
    /// Delete memories, and the facts that only they support
    Forget(ForgetFlags),
    /// Remove a piece of text from a memory and its versions, and erase it from the files
    Redact {
        /// The memory's id
        #[arg(long)]
        id: String,
        /// The text, exactly as it is written
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        remove: String,
    },
    /// Delete the memories that have expired, in every namespace unless --namespace names one
    Prune,
    /// Find memories that say the same in other words
    Deduplicate {
        /// The least cosine between two duplicates [default: 0.85]
        #[arg(long, value_name = "S", value_parser = share)]
        threshold: Option<f32>,
        /// Fold each group into one memory, whose history keeps the other texts
        #[arg(long)]
        merge: bool,
    },
    /// Roll days into weekly and monthly summaries, and WISDOM.md
    Compact(compact::Flags),
    #[command(flatten)]
    Wiki(wiki::Command),
    /// Run, serve or generate Recall Bench
    #[command(subcommand)]
    Bench(bench::Command),
    #[command(flatten)]
    Journal(journal::Command),
    /// Keep mirroring a folder as it changes
    Watch(watch::Flags),
    /// Show or change the store's settings
    Config {
        #[command(subcommand)]
        change: Option<ConfigCommand>,
    },
    /// List the namespaces
    Namespaces,
    /// Count what the namespace holds
    Stats,
    #[command(flatten)]
    Maintenance(maintenance::Command),
    /// Keep a copy of a namespace in a Mem0 account
    #[command(subcommand)]
    Cloud(mem0_sync::Command),
    /// Check the libraries, the models and the store
    Doctor(doctor::Flags),
    #[command(flatten)]
    Backups(backup::Command),
    /// Move the ledger between SQLite and PostgreSQL
    Migrate(team::Migrate),
    /// Serve the explorer, REST, SPARQL and MCP over HTTP; --namespace pins it to one namespace
    Serve {
        /// An address and a port; any but loopback needs a token
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878", value_parser = listen_address)]
        listen: SocketAddr,
        /// The MCP tools to offer
        #[arg(long, default_value = "memlace")]
        tools: Tools,
    },
    /// Serve MCP on standard input and output; --namespace pins it to one namespace
    Mcp {
        /// The tools to offer
        #[arg(long, default_value = "memlace")]
        tools: Tools,
    },
    /// Serve REST to the Python or TypeScript package that runs this
    #[command(hide = true)]
    ServeParent,
    /// Make, list or revoke the tokens that `serve` asks for
    #[command(subcommand)]
    Token(token::Command),
    /// Register the MCP server with an agent, and with --hooks --capture record its conversations
    Setup(setup::Flags),
    /// See, pause or resume the recording of agents' conversations
    #[command(subcommand)]
    Capture(capture::Command),
    /// Answer an agent's hook with a briefing or with recalled memories
    #[command(hide = true)]
    Hook(hook::Flags),
    /// End the background process that holds the store
    Stop,
    /// Take a short tour in a scratch store
    Demo,
    /// Print a completion script for your shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Subcommand)]
pub(super) enum ConfigCommand {
    /// Give a setting a value
    Set {
        /// Such as me, ner, weights or limits.hops
        key: String,
        /// Its value
        value: String,
    },
    /// Give a setting its default again
    Unset {
        /// Its name
        key: String,
    },
    /// Add a name to find wherever it is written
    AddName {
        /// Its canonical form
        name: String,
        /// person, organization, place, project, technology, thing, or your own
        #[arg(long = "type", value_name = "TYPE")]
        entity_type: String,
        /// Another way to write it; may be repeated
        #[arg(long = "alias", value_name = "NAME")]
        aliases: Vec<String>,
    },
    /// Remove a name that add-name added
    RemoveName {
        /// Its canonical form
        name: String,
    },
    /// Add a predicate of your own, for later text to be read with
    AddPredicate {
        /// Its name in snake case, such as on_call_for
        name: String,
        /// A sentence that states it between two names, the subject first; may be repeated
        #[arg(long = "example", value_name = "SENTENCE", required = true, num_args = 1..)]
        examples: Vec<String>,
        /// It holds one value at a time, so a newer one ends the older
        #[arg(long)]
        single: bool,
    },
    /// Remove a predicate that add-predicate added
    RemovePredicate {
        /// Its name
        name: String,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_toolsets_have_their_documented_names() {
        for words in
            [&["memlace", "mcp"][..], &["memlace", "serve"], &["memlace", "mcp", "--tools", "reference"]]
        {
            assert!(Arguments::try_parse_from(words).is_ok(), "{words:?}");
        }
    }
}
