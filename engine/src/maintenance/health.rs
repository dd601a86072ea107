//! Counting what a store holds, and comparing its views with its ledger.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::core::{Core, EmbedderInfo, Mode};
use crate::folder::{LEDGER, VIEWS};
use crate::index::Extent;
use crate::ledger::{FORMAT_VERSION, STALE};
use crate::records::erasure::{pending_erasure, pending_reach};
use crate::{Error, ErrorKind, Result, time};

/// What a namespace holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stats {
    /// Its name.
    pub namespace: String,
    /// Live memories.
    pub memories: usize,
    /// The live memories again, under the name that Python recall uses.
    pub active: usize,
    /// Memories that have expired, and that `prune` would delete.
    pub expired: usize,
    /// Live and expired memories.
    pub total: usize,
    /// The passages that they are searched by.
    pub chunks: usize,
    /// Entities.
    pub entities: usize,
    /// Facts that hold now.
    pub facts: usize,
    /// The store's folder.
    pub path: String,
    /// The version of the store's format.
    pub format_version: u32,
    /// The model behind its vectors.
    pub embedder: EmbedderInfo,
    /// Where they are indexed.
    pub vector_backend: String,
    /// The model that finds people, organizations and places in new memories.
    pub ner: String,
    /// Memories that an older extractor read, or one with other settings. `reextract` reads them again.
    #[serde(default)]
    pub outdated: usize,
    /// Memories that the models have yet to read in the background. Keywords find them already.
    #[serde(default)]
    pub backlog: usize,
    /// Why the models could not read one of those. They try again by themselves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backlog_error: Option<String>,
    /// Text that was forgotten here may still be in the store's files, until the next erasure.
    #[serde(default)]
    pub erasure_due: bool,
}

/// What a check of the whole store found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// Whether there are no problems.
    pub ok: bool,
    /// The namespaces that were checked.
    pub namespaces: usize,
    /// The memories that were checked.
    pub memories: usize,
    /// Forgotten text may still be in the files, until the next `vacuum`.
    pub erasure_due: bool,
    /// One line for each thing that is wrong.
    pub problems: Vec<String>,
    /// One of the problems is that the embedder no longer gives the vectors that the store holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub embedder_changed: bool,
    /// Why the embedder could not be called to find that out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub embedder_unchecked: Option<String>,
}

/// What a namespace holds.
pub(crate) fn stats(core: &Core, mode: Mode, namespace: &str) -> Result<Stats> {
    let expired =
        core.ledger.read()?.expired(time::now())?.iter().filter(|(holder, _)| holder == namespace).count();
    let erasure_due = core
        .ledger
        .read()
        .and_then(|it| Ok(pending_erasure(&*it)?.is_some() && pending_reach(&*it)?.covers(namespace)))?;
    let embedder = core.embeddings.active().info();
    let (backlog, outdated) = core.count_unread_and_outdated(mode, namespace)?;
    core.indexes.with_index(namespace, |index| {
        let graph = index.graph();
        Ok(Stats {
            namespace: namespace.to_owned(),
            memories: index.memory_count(),
            active: index.memory_count(),
            expired,
            total: index.memory_count() + expired,
            chunks: index.keywords().passage_count(),
            entities: graph.entities().count(),
            facts: graph.facts().filter(|&edge| graph.edge(edge).holding_at(index.clock()).is_some()).count(),
            path: core.folder.path.display().to_string(),
            format_version: FORMAT_VERSION,
            embedder,
            vector_backend: "lancedb".to_owned(),
            ner: core.settings.get().ner.clone(),
            outdated,
            backlog,
            erasure_due,
            backlog_error: core.unread.failure(namespace).filter(|_| backlog > 0),
        })
    })
}

/// The work that the whole store has put off.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pending {
    /// Memories that the models have yet to read.
    pub backlog: usize,
    /// For how long deleted text has waited to be erased from the files, if any does.
    pub erasure_seconds: Option<i64>,
}

pub(crate) fn pending(core: &Core, mode: Mode) -> Result<Pending> {
    let reader = core.ledger.read()?;
    let (erasure, waiting) = (pending_erasure(&*reader)?, reader.first_by_extractor(STALE)?);
    drop(reader);
    let unread = waiting.iter().map(|(namespace, _)| Ok(core.count_unread_and_outdated(mode, namespace)?.0));
    Ok(Pending {
        backlog: unread.sum::<Result<_>>()?,
        erasure_seconds: erasure.map(|due| (time::now() - due.since).num_seconds()),
    })
}

/// Checks the ledger, and compares both views with what it gives when read from scratch.
/// Writes wait meanwhile.
pub(crate) fn check(core: &Core, mode: Mode) -> Result<Health> {
    let unreachable = core.ledger.catch_up().err().map(|error| error.to_string());
    // The embedder may be a slow service, so it is checked before writes are blocked.
    let embedder = core.embeddings.check_drift(mode);
    let rebuild_guard = core.views.lock_rebuilds();
    if core.views.current().is_err() {
        core.views.rebuild(&rebuild_guard)?;
    }
    let writer = core.ledger.write_locally()?;
    let damage = core.ledger.damage()?.into_iter().map(|finding| format!("the ledger is damaged: {finding}"));
    let mut health = Health {
        problems: damage.chain(unreachable).collect(),
        erasure_due: pending_erasure(&*core.ledger.read()?)?.is_some(),
        ..Health::default()
    };
    match embedder {
        Err(error) if error.kind() == ErrorKind::Incompatible => {
            health.embedder_changed = true;
            health.problems.push(error.to_string());
        }
        outcome => health.embedder_unchecked = outcome.err().map(|error| error.to_string()),
    }
    health.problems.extend(core.views.update_vectors().err().map(|error| error.to_string()));
    for namespace in writer.namespaces()? {
        health.namespaces += 1;
        let findings = [
            check_index(core, &namespace),
            check_graph(core, &namespace),
            check_vectors(core, &namespace, &mut health.memories),
        ];
        let problems = findings
            .into_iter()
            .filter_map(|finding| finding.unwrap_or_else(|error| Some(error.to_string())));
        health.problems.extend(problems.map(|problem| format!("namespace {namespace:?}: {problem}")));
    }
    Ok(Health { ok: health.problems.is_empty(), ..health })
}

fn check_index(core: &Core, namespace: &str) -> Result<Option<String>> {
    let is_readable = core.indexes.with_index(namespace, |index| Ok(index.is_readable()))?;
    Ok((!is_readable).then(|| "the saved index is damaged".to_owned()))
}

fn check_graph(core: &Core, namespace: &str) -> Result<Option<String>> {
    let views = core.views.current()?;
    let graph = core.indexes.with_index(namespace, |index| views.graph(index))?;
    let writer = graph.writer();
    let (plan, clock) = core
        .indexes
        .with_index(namespace, |index| Ok((writer.plan(index, Extent::default())?, index.clock())))?;
    let snapshot = writer.carry_out(plan)?;
    let (missing, surplus) = crate::views::compare(&snapshot, &core.indexes.build(namespace, clock)?)?;
    Ok((missing + surplus > 0)
        .then(|| format!("the graph view lacks {missing} triples, and has {surplus} too many")))
}

fn check_vectors(core: &Core, namespace: &str, memories: &mut usize) -> Result<Option<String>> {
    let reader = core.ledger.read()?;
    let mut held = core.views.current()?.vectors.all_of(namespace)?;
    let mut wrong = 0;
    for row in reader.rows(namespace, 0, usize::MAX)? {
        *memories += 1;
        wrong += usize::from(held.remove(&row.key) != reader.vectors(row.key)?);
    }
    wrong += held.len();
    Ok((wrong > 0).then(|| format!("the vector view is wrong about {wrong} memories")))
}

/// Fails if the views are ahead of the ledger. The ledger has then lost changes, and the views may be all
/// that is left of them.
pub(crate) fn refuse_lost_changes(core: &Core) -> Result<()> {
    let (head, seen) =
        (core.ledger.read()?.head()?, core.views.current().map_or(0, |views| views.vectors.position()));
    if seen <= head {
        return Ok(());
    }
    core.views.close()?;
    let problem = format!(
        "{} is damaged, or is an older copy: it ends at change {head}, and the store had reached {seen}. Nothing was deleted. Bring back a backup with `memlace restore --force`, or delete {} to go on from this ledger",
        core.folder.path.join(LEDGER).display(),
        core.folder.path.join(VIEWS).display()
    );
    Err(Error::new(ErrorKind::Storage, problem))
}
