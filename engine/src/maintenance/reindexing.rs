//! Changing a store's embedder. New vectors are set aside in the ledger, a batch at a time, and one
//! transaction swaps them all in. Until then the old ones serve, and a second run goes on from there.

use serde::{Deserialize, Serialize};

use crate::core::{ActiveEmbedder, Core, Embedding, Mode};
use crate::failpoint::failpoint;
use crate::ledger::{Key, Row, Vectors, Writer};
use crate::{Error, ErrorKind, Intelligence, Result};

/// Names the embedder that the staged vectors come from.
const STAGING: &str = "staging";
const BATCH: usize = 128;

/// How far one step of `rebuild-index` came.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Reindexed {
    /// Memories that it embedded.
    pub embedded: usize,
    /// Where the next step starts; `None` once the new vectors are in use.
    pub next: Option<i64>,
    /// The length of the new vectors, for the next step.
    pub dimension: usize,
    /// The memories in the store.
    pub total: usize,
}

/// Says which embedder the caller expects. An empty store adopts it, and any other store must have it
/// already.
pub(crate) fn use_embedder(core: &Core, embedding: &Embedding) -> Result<()> {
    let (wanted, present) = (embedding.name(), core.embeddings.active().name.clone());
    if wanted == present {
        if !embedding.is_built_in() {
            core.embeddings.active_mut().embedding = Some(embedding.clone());
        }
        return Ok(());
    }
    if memory_count(core)? > 0 {
        let problem = format!(
            "the store's vectors come from {present}, not {wanted}; leave the embedder out, or change it for the whole store with `memlace rebuild-index` and the same flags"
        );
        return Err(Error::new(ErrorKind::Incompatible, problem));
    }
    rebuild_index(core, Some(embedding)).map(drop)
}

/// Embeds every memory again, by default with the present embedder. Returns how many there are.
pub(crate) fn rebuild_index(core: &Core, embedding: Option<&Embedding>) -> Result<usize> {
    let mut step = reindex(core, embedding, None)?;
    while step.next.is_some() {
        step = reindex(core, embedding, Some(step))?;
    }
    Ok(step.total)
}

/// The step of `rebuild_index` that follows `last`.
pub(crate) fn reindex(
    core: &Core,
    embedding: Option<&Embedding>,
    last: Option<Reindexed>,
) -> Result<Reindexed> {
    let absent = || Error::invalid("the store's embedder is another program's own; name one with --embedder");
    let embedding =
        embedding.cloned().or_else(|| core.embeddings.active().embedding.clone()).ok_or_else(absent)?;
    let (embedder, total) = match last {
        Some(last) => (ActiveEmbedder::candidate(embedding, last.dimension), last.total),
        None => (ActiveEmbedder::probed(&embedding, &*core.models)?, memory_count(core)?),
    };
    if last.is_none() {
        let mut writer = core.ledger.write()?;
        if writer.meta(STAGING)? != Some(staging_name(&embedder)) {
            writer.clear_staged()?;
            writer.set_meta(STAGING, &staging_name(&embedder))?;
        }
        writer.commit()?;
    }
    let rows = stage(core, &embedder, last.and_then(|last| last.next).unwrap_or(0))?;
    let step = Reindexed {
        embedded: rows.len(),
        next: rows.last().map(|row| row.key),
        dimension: embedder.dimension,
        total,
    };
    if step.next.is_none() {
        switch_to(core, embedder)?;
    }
    Ok(step)
}

fn memory_count(core: &Core) -> Result<usize> {
    Ok(core.ledger.read()?.memory_counts()?.into_iter().map(|(_, count)| count).sum())
}

/// Stages the next batch of rows, and returns them.
fn stage(core: &Core, embedder: &ActiveEmbedder, after: Key) -> Result<Vec<Row>> {
    let rows = core.ledger.read()?.unstaged(after, BATCH)?;
    let with_models = Mode { intelligence: Some(Intelligence::Full), ..Mode::default() };
    let vectors = core.embeddings.embed_chunks(
        with_models,
        embedder,
        rows.iter().map(|row| (&row.memory, &row.analysis)),
    )?;
    let mut writer = staging(core, embedder)?;
    for (row, values) in rows.iter().zip(vectors) {
        writer.stage(&Vectors { key: row.key, revision: row.revision, values })?;
    }
    writer.commit()?;
    failpoint("index-half-staged");
    Ok(rows)
}

fn staging<'a>(core: &'a Core, embedder: &ActiveEmbedder) -> Result<Box<dyn Writer + 'a>> {
    let writer = core.ledger.write()?;
    if writer.meta(STAGING)? != Some(staging_name(embedder)) {
        return Err(Error::new(
            ErrorKind::StoreInUse,
            "another rebuild of the index has taken over; let it end, and check `memlace stats`",
        ));
    }
    Ok(writer)
}

fn switch_to(core: &Core, embedder: ActiveEmbedder) -> Result<()> {
    // The memories written meanwhile are staged first while writes go on, and the last few while writes wait.
    while stage(core, &embedder, 0)?.len() == BATCH {}
    let guard = core.views.lock_rebuilds();
    let present = core.embeddings.active_mut();
    // Other replicas' writes wait only for the transaction.
    let mut writer = loop {
        while !stage(core, &embedder, 0)?.is_empty() {}
        let writer = staging(core, &embedder)?;
        if writer.unstaged(0, 1)?.is_empty() {
            break writer;
        }
    };
    writer.adopt_staged()?;
    writer.remove_meta(STAGING)?;
    embedder.record(&mut *writer)?;
    writer.commit()?;
    failpoint("index-switched");
    core.enter_new_epoch(&guard, present, embedder)
}

fn staging_name(embedder: &ActiveEmbedder) -> String {
    format!("{} {}", embedder.name, embedder.dimension)
}
