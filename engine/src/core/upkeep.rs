//! The background thread that feeds the views, and saves indexes and access counts, a batch at a time.

use std::time::{Duration, Instant};

use super::Core;
use crate::index::Extent;

/// The least time between two repairs, so that a lasting fault such as a full disk does not cause endless
/// rebuilds.
const BETWEEN_REPAIRS: Duration = Duration::from_secs(60);

/// Runs until the store closes. A failure loses nothing, as the next round or read starts from the ledger
/// again.
pub(crate) fn run_upkeep(core: &Core) {
    core.backlog.wake(None);
    let mut repaired_at: Option<Instant> = None;
    loop {
        let round = core.backlog.next();
        // Feeding the views of a store that was deleted would make its folder again.
        if core.ledger.is_read_only() || !core.folder.is_in_place() {
            if round.is_closing { return } else { continue }
        }
        let feed = || {
            core.views.current()?;
            for namespace in &round.namespaces {
                // Each batch of an RDF import would have the graph compared anew, so that waits for a reader.
                if !core.indexes.with_index(namespace, |index| Ok(index.unsynced.lock().is_whole))? {
                    core.views.with_rdf(namespace, Extent::default(), |_| Ok(()))?;
                }
            }
            core.views.update_vectors()?;
            if round.is_closing { Ok(()) } else { core.views.current()?.vectors.train_index() }
        };
        let mut fed = feed();
        if fed.is_err()
            && !round.is_closing
            && repaired_at.is_none_or(|time| time.elapsed() > BETWEEN_REPAIRS)
        {
            (fed, repaired_at) = (core.views.with_repair(feed), Some(Instant::now()));
        }
        if let Err(error) = fed {
            tracing::warn!(error = %error.for_log(), "the views could not be updated; no memory is lost");
        }
        // An erasure waits for whoever holds the views, so no index is saved to a place that it has cleared.
        let views = core.views.current();
        core.indexes.tend(round.is_closing);
        drop(views);
        if let Err(error) = core.accesses.save() {
            tracing::warn!(error = %error.for_log(), "the access counts could not be saved");
        }
        if round.is_closing {
            return;
        }
    }
}
