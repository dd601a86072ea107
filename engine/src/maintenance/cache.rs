//! What is held in memory for a namespace, and loading it ahead of need.

use memlace_models::Purpose;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::{Core, Mode, is_searched_in_view};
use crate::index::Extent;
use crate::{NamespaceIndex, Result, Utterance, check_namespace};

/// What is held in memory for a namespace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CacheStats {
    /// Whether the namespace is loaded.
    pub loaded: bool,
    /// The memories that are loaded.
    pub memories: usize,
    /// Roughly what they take up, with their index and graph.
    pub bytes: usize,
    /// False if the vectors are too many, and are searched on disk.
    pub vectors_in_memory: bool,
    /// Whether the vectors on disk have an index. One is built once they are searched there.
    pub vectors_indexed: bool,
    /// The recent queries whose vectors are kept.
    pub queries: usize,
    /// The budget for all namespaces.
    pub budget_bytes: usize,
    /// The models that are loaded.
    pub models: Vec<String>,
    /// Writes that are on disk and searchable, but not yet in the vector view.
    pub pending_changes: usize,
}

/// What is held for a namespace. This loads nothing.
pub(crate) fn cache_stats(core: &Core, namespace: &str) -> Result<CacheStats> {
    check_namespace(namespace)?;
    let position = core.views.current().map_or(0, |views| views.vectors.position());
    let mut stats = CacheStats {
        budget_bytes: core.indexes.budget(),
        vectors_indexed: core.views.current().is_ok_and(|views| views.vectors.is_indexed()),
        queries: core.embeddings.cached_queries(namespace),
        models: core.models.loaded(),
        pending_changes: core.ledger.read()?.changes(Some(namespace), position, usize::MAX)?.len(),
        ..CacheStats::default()
    };
    if core.indexes.is_loaded(namespace) {
        (stats.loaded, stats.memories, stats.bytes, stats.vectors_in_memory) =
            core.indexes.with_index(namespace, |index| {
                Ok((true, index.memory_count(), index.bytes(), !is_searched_in_view(core, index)))
            })?;
    }
    Ok(stats)
}

/// Loads a namespace, anew if `refresh`, and the models that a search and a write need.
pub(crate) fn warm(core: &Core, mode: Mode, namespace: &str, refresh: bool) -> Result<CacheStats> {
    const TRIAL: &str = "Is all ready?";
    core.views.with_repair(|| core.views.with_rdf(namespace, Extent::default(), |_| Ok(())))?;
    if refresh {
        core.indexes.evict(namespace);
    }
    let read_ahead = |index: &NamespaceIndex| {
        index.read_ahead(core.indexes.budget() / 2);
        Ok(())
    };
    core.views.with_repair(|| core.indexes.with_index(namespace, read_ahead))?;
    let embedder = core.embeddings.active().clone();
    // A service has nothing to load, and may charge for the call.
    if embedder.info().provider == "local" {
        core.embeddings.embed(mode, &embedder, Purpose::Query, vec![TRIAL.to_owned()])?;
    }
    core.extractor.extract(mode, &[Utterance::from(TRIAL)])?;
    cache_stats(core, namespace)
}
