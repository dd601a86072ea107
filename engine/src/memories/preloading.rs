//! For the benchmarks alone: copying memories, with what the models made of them, from one store to another.

use memlace_text::Analysis;

use crate::core::{Core, Mode};
use crate::index::Extent;
use crate::ledger::{Derived, Writer};
use crate::{Memory, Result};

/// A memory, its analysis, and its chunks' vectors end to end.
pub(crate) type Precomputed = (Memory, Analysis, Vec<f32>);

/// Visits a namespace's memories in the order in which they were stored.
pub(crate) fn each_precomputed(
    core: &Core,
    namespace: &str,
    mut visit: impl FnMut(Precomputed),
) -> Result<()> {
    let reader = core.ledger.read()?;
    reader.each_row(namespace, &mut |row| {
        let vectors = reader.vectors(row.key)?.map(|vectors| vectors.values).unwrap_or_default();
        visit((row.memory, row.analysis, vectors));
        Ok(())
    })
}

/// Writes to the ledger alone, in one transaction and with no checks.
pub(crate) fn preload(core: &Core, mode: Mode, rows: impl IntoIterator<Item = Precomputed>) -> Result<()> {
    let mut writer = core.ledger.write()?;
    insert_precomputed(core, mode, &mut *writer, rows)?;
    writer.commit()
}

/// The write that `add` makes once its models have run.
pub(crate) fn add_precomputed(core: &Core, mode: Mode, row: Precomputed) -> Result<()> {
    let namespace = row.0.namespace.clone();
    let mut writer = core.write(&[&namespace])?;
    insert_precomputed(core, mode, &mut *writer, [row])?;
    core.commit(writer, &[&namespace])
}

/// Brings both views up to date without waiting for the upkeep.
pub(crate) fn feed_views_now(core: &Core, namespace: &str) -> Result<()> {
    core.views.update_vectors()?;
    core.views.current()?.vectors.train_index()?;
    core.views.with_rdf(namespace, Extent::default(), |_| Ok(()))
}

fn insert_precomputed(
    core: &Core,
    mode: Mode,
    writer: &mut dyn Writer,
    rows: impl IntoIterator<Item = Precomputed>,
) -> Result<()> {
    let extractor = core.extractor.name(mode);
    for (memory, analysis, vectors) in rows {
        let derived = Derived { analysis, extractor: extractor.clone(), vectors, earlier: None };
        writer.insert(&memory, &derived)?;
    }
    Ok(())
}
