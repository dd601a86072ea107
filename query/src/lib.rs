//! Everything that reads: the ranker, paths, facts, SPARQL and prompt context.
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

pub mod analysis;
mod answer;
mod asserted;
mod context;
mod duplicates;
mod facts;
mod filter;
mod graph;
mod hit;
mod links;
mod listing;
pub mod observations;
pub mod outdated;
mod paths;
mod property_path;
pub mod rank;
mod relevance;
pub mod reliability;
mod request;
mod rerank;
mod search;
mod spans;
mod sparql;
pub mod staleness;
mod timeline;
mod viewpoint;
pub mod wording;

pub use answer::{Answer, Citation, answer, still_unanswered};
pub use context::{Context, ContextRequest, context};
pub use duplicates::{DuplicateGroup, duplicates};
pub use facts::{Fact, FactsRequest, facts, periods_after, periods_of};
pub use graph::{Entity, GraphRequest, KnowledgeGraph, entity, knowledge_graph};
pub use hit::{Explanation, Hit};
pub use links::Link;
pub use listing::{Listed, list};
pub use paths::{Connections, Paths, find_connections, paths};
pub use request::Search;
pub use rerank::Reranker;
pub use search::{search, search_among};
pub use sparql::{CountingAllocator, Sparql, SparqlAnswer, sparql, while_wanted};
pub use timeline::{Event, Timeline, TimelineRequest, timeline};
pub use viewpoint::Viewpoint;

/// Settings that make a property test try the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
