//! The flags that read, correct and export the graph.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};
use memlace_api::Time;
use memlace_engine::time::{self, WrittenTime};

use super::values::{free_text, positive, share};

#[derive(Debug, Args)]
pub(crate) struct Extract {
    /// The text [default: standard input]
    #[arg(allow_hyphen_values = true, value_parser = free_text)]
    pub text: Option<String>,
    /// When it was said, for relative dates [default: now]
    #[arg(long, value_name = "TIME")]
    pub at: Option<WrittenTime>,
    /// Who said it
    #[arg(long, value_name = "NAME")]
    pub speaker: Option<String>,
    /// Answer each line of {"text"} in FILE with a line of JSON
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    pub batch: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(disable_help_subcommand = true)]
pub(crate) struct Facts {
    #[command(subcommand)]
    pub change: Option<FactCommand>,
    /// Only facts about this name or id
    pub entity: Option<String>,
    /// What was true then [default: now]
    #[arg(long, value_name = "TIME", value_parser = time::parse_until)]
    pub as_of: Option<Time>,
    /// Also what has ended, or is denied
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum FactCommand {
    /// State that a fact holds
    Assert {
        #[command(flatten)]
        triple: Triple,
        /// On whose word, such as an outlet or a URL [default: your own]
        #[arg(long, value_name = "TEXT")]
        source: Option<String>,
    },
    /// State that a fact has ended, or was never true
    Retract {
        #[command(flatten)]
        triple: Triple,
        /// It was never true: all that has been said of it so far counts for nothing
        #[arg(long, conflicts_with = "at")]
        never: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct Triple {
    /// A name or an id
    pub subject: String,
    /// Such as works_for, or any verb
    pub predicate: String,
    /// A name, an id, a date or an amount
    pub object: String,
    /// From when [default: now]
    #[arg(long, value_name = "TIME")]
    pub at: Option<WrittenTime>,
}

#[derive(Debug, Args)]
pub(crate) struct Graph {
    /// Only entities of this type
    #[arg(long, value_name = "TYPE")]
    pub entity_type: Option<String>,
    /// Only entities with this in their name
    #[arg(long, value_name = "TEXT")]
    pub entity_name: Option<String>,
    /// Only facts with this predicate
    #[arg(long, value_name = "PREDICATE")]
    pub relationship_type: Option<String>,
    /// Only this entity and its neighbours
    #[arg(long, value_name = "ENTITY")]
    pub around: Option<String>,
    #[command(flatten)]
    pub when: When,
    /// Also link entities that are named in one sentence
    #[arg(long)]
    pub mentions: bool,
    /// The most entities; the most mentioned come first
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub limit: usize,
}

#[derive(Debug, Args)]
pub(crate) struct Paths {
    /// A name or an id
    #[arg(long, value_name = "ENTITY")]
    pub from: String,
    /// A name or an id [default: whatever is near]
    #[arg(long, value_name = "ENTITY")]
    pub to: Option<String>,
    /// The most hops in a path [default: 4]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub max_depth: Option<usize>,
    /// The most paths [default: 5, or 20 without --to]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub limit: Option<usize>,
    #[command(flatten)]
    pub when: When,
    #[command(flatten)]
    pub edges: Edges,
    /// Do not pass through this entity; may be repeated
    #[arg(long, value_name = "ENTITY")]
    pub avoid: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct When {
    /// Use the facts that were true then
    #[arg(long, value_name = "TIME", value_parser = time::parse_until)]
    pub as_of: Option<Time>,
    /// Also use the facts that have ended
    #[arg(long)]
    pub ever: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Edges {
    /// Use only these predicates, such as works_for,owns
    #[arg(long = "predicate", value_name = "PREDICATE", value_delimiter = ',')]
    pub predicates: Vec<String>,
    /// Use only edges that are at least this sure; being named in one sentence counts as 0.3
    #[arg(long, value_name = "0..1", value_parser = share)]
    pub min_confidence: Option<f32>,
}

#[derive(Debug, Args)]
pub(crate) struct Timeline {
    /// A name or an id [default: the whole namespace]
    pub entity: Option<String>,
    /// Leave out what happened before
    #[arg(long, visible_alias = "from", value_name = "TIME", value_parser = time::parse)]
    pub since: Option<Time>,
    /// Leave out what happened after
    #[arg(long, visible_alias = "to", value_name = "TIME", value_parser = time::parse_until)]
    pub until: Option<Time>,
    /// Only the latest N events [default: all of an entity's, or 200]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub limit: Option<usize>,
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("input").required(true).args(["query", "file"])))]
pub(crate) struct SparqlFlags {
    /// The query; rdf:, rdfs:, xsd:, skos:, prov:, schema:, ml:, mlx: and meta: are declared already
    pub query: Option<String>,
    /// Read the query from FILE; - is standard input
    #[arg(long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// json, xml, csv or tsv; for CONSTRUCT and DESCRIBE, an RDF format of `export`
    #[arg(long, value_name = "F")]
    pub format: Option<String>,
    /// Plain triples are those that were true then
    #[arg(long, value_name = "TIME", value_parser = time::parse_until)]
    pub as_of: Option<Time>,
}

#[derive(Debug, Args)]
pub(crate) struct Export {
    /// jsonl, turtle, ntriples, nquads, trig, rdfxml, jsonld, graphml, dot, nodes-csv or edges-csv
    /// [default: by FILE's extension, else jsonl]
    #[arg(long, value_name = "F")]
    pub format: Option<memlace_api::ExportFormat>,
    /// A file, or an s3:// URL [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// With jsonl: also old versions
    #[arg(long)]
    pub include_history: bool,
    #[command(flatten)]
    pub when: When,
    /// Also link entities that are named in one sentence
    #[arg(long)]
    pub mentions: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum EntityCommand {
    /// Make two entities one
    Merge {
        /// The entity that goes, leaving its name as an alias
        entity: String,
        /// The entity that stays
        into: String,
    },
    /// Make one entity two
    Split {
        /// A name or an id
        entity: String,
        /// The alias that is really something else; with --memory, the new entity's name
        name: String,
        /// A memory that means the new entity; may be repeated
        #[arg(long = "memory", value_name = "ID")]
        memories: Vec<String>,
    },
    /// Give an entity another name, keeping the old one as an alias
    Rename {
        /// A name or an id
        entity: String,
        /// The new name
        name: String,
    },
    /// Give an entity another type
    Retype {
        /// A name or an id
        entity: String,
        /// person, organization, place, project, technology, thing, or your own
        #[arg(value_name = "TYPE")]
        entity_type: String,
    },
    /// Give an entity one more name
    Alias {
        /// A name or an id
        entity: String,
        /// The other name
        alias: String,
    },
}
