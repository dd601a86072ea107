//! When the loaded indexes are saved, and when they let go of what they have read from their files.

use std::path::Path;
use std::sync::Arc;

use memlace_models::release_freed_memory;
use parking_lot::RwLockUpgradableReadGuard;

use super::index_cache::Cell;
use crate::{Error, NamespaceIndex};

/// An index may keep this much whatever the budget, as a few searches would read it all again.
const LEAST_RELEASED: usize = 32 << 20;

/// `cells` start with the least recently used. Searches go on while an index is saved.
pub(super) fn tend(cells: &[Arc<Cell>], budget: usize, is_closing: bool) {
    let bytes = |cell: &Arc<Cell>| Some(cell.index.try_read()?.as_ref()?.bytes());
    let mut total: usize = cells.iter().filter_map(bytes).sum();
    for cell in cells {
        let guard = cell.index.upgradable_read();
        let Some((index, path)) = guard.as_ref().zip(cell.path.as_ref()) else { continue };
        let keeps_hot = total.saturating_sub(index.releasable_bytes(true)) + LEAST_RELEASED <= budget;
        let releasable = index.releasable_bytes(keeps_hot);
        let releases = !is_closing && total > budget && index.releasable_bytes(false) >= LEAST_RELEASED;
        let successor = index.is_worth_saving(is_closing || releases).then(|| save(index, path)).flatten();
        if releases || successor.is_some() {
            let mut exclusive = RwLockUpgradableReadGuard::upgrade(guard);
            let Some(index) = exclusive.as_mut() else { continue };
            match successor {
                Some(successor) => {
                    let earlier = std::mem::replace(index, successor);
                    index.succeed(earlier);
                }
                None => index.release(keeps_hot),
            }
            total = total.saturating_sub(releasable);
            drop(exclusive);
            release_freed_memory();
        }
    }
}

/// Saves an index, and returns any that should succeed it. A failure loses nothing.
pub(super) fn save(index: &NamespaceIndex, path: &Path) -> Option<NamespaceIndex> {
    index.save(path).unwrap_or_else(|error| {
        let error = Error::file(path, error);
        tracing::warn!(error = %error.for_log(), "an index could not be saved; it stays in memory");
        None
    })
}
