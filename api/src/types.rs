//! The types that the public operations take and return. Package `memlace` exports all of them.

pub use memlace_engine::export::{ExportFormat, ExportRequest};
pub use memlace_engine::import::{Conflict, DateOrder, ImportFormat, ImportOptions, Imported};
pub use memlace_engine::index::{Evidence, Side};
pub use memlace_engine::mirror::Synced;
pub use memlace_engine::time::{Time, Timezone, parse as parse_time, parse_until as parse_as_of};
pub use memlace_engine::{
    Added, Edit, Embedder, EmbedderInfo, Embedding, EntityChange, Error, ErrorKind, ExtractedEntity,
    ExtractedRelation, Extraction, FactChange, Forget, Forgotten, Health, Intelligence, Mem0Owner, Memory,
    NamespaceSummary, NewMemory, Priority, Redacted, Result, Role, Setting, Source, Stats, Utterance,
    Version, Weights,
};
pub use memlace_journal::summaries::{Compacted, Compaction, Summary, SummaryLevel, SummaryState};
pub use memlace_journal::wiki::{DreamRequest, Dreamed, Rebuilt, WikiPage};
pub use memlace_models::Precision;
pub use memlace_query::{
    Answer, Citation, Connections, Context, ContextRequest, DuplicateGroup, Entity, Event, Explanation, Fact,
    FactsRequest, GraphRequest, Hit, KnowledgeGraph, Link, Reranker, Search, Sparql, SparqlAnswer,
};
pub use memlace_text::{Status, Value, ValueKind};
