//! Counts that rise and fall as memories come and go.

use std::collections::BTreeMap;

/// Changes an item's count, and drops the item at zero.
pub(super) fn count<K: Ord>(tally: &mut BTreeMap<K, i64>, item: K, by: i64) {
    let total = tally.remove(&item).unwrap_or(0) + by;
    if total > 0 {
        tally.insert(item, total);
    }
}

/// The item with the highest count.
pub(super) fn most(tally: &BTreeMap<String, i64>) -> Option<&str> {
    tally.iter().max_by_key(|(_, total)| **total).map(|(item, _)| item.as_str())
}
