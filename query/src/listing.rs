//! Memories in the order of time, under a search's filters.

use memlace_engine::{Memory, Result, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Search;
use crate::filter::Filter;
use crate::sparql::bound_by;

/// One page of a list.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    /// How many memories match, on all pages together.
    pub total: usize,
    /// The memories on this page.
    pub memories: Vec<Memory>,
}

/// The memories that a search with these filters could find, the latest said first.
pub fn list(store: &Store, namespace: &str, filters: &Search, offset: usize, limit: usize) -> Result<Listed> {
    let bound = bound_by(store, namespace, ("pattern", &filters.pattern), filters.as_of)?;
    store.with_index(namespace, |index| {
        let filter = Filter::new(index, filters, bound.as_deref())?;
        let allowed = || index.newest_first().filter(|&slot| filter.allows(slot));
        let page =
            allowed().skip(offset).take(limit).map(|slot| filter.viewpoint().visible(index.entry(slot)));
        Ok(Listed { memories: page.collect(), total: allowed().count() })
    })
}
