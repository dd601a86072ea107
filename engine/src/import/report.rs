//! What an import reports.

use serde::{Deserialize, Serialize};

/// The errors that a result keeps. The rest are only counted.
const KEPT_ERRORS: usize = 100;

/// What an import did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Imported {
    /// Memories that were stored.
    pub imported: usize,
    /// Memories whose id was taken, or that were stored already.
    pub skipped: usize,
    /// Turns of conversations that were left out because they had been forgotten or changed, or were said while
    /// capture was off.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub withheld: usize,
    /// Rows that could not be read.
    pub rejected: usize,
    /// Entities, facts and other corrections to the graph that were recorded.
    pub corrections: usize,
    /// Why rows were rejected, for the first hundred of them, each with its line.
    pub errors: Vec<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Imported {
    #[doc(hidden)]
    pub fn absorb(&mut self, more: Self) {
        self.imported += more.imported;
        self.skipped += more.skipped;
        self.withheld += more.withheld;
        self.rejected += more.rejected;
        self.corrections += more.corrections;
        self.errors.extend(more.errors.into_iter().take(KEPT_ERRORS.saturating_sub(self.errors.len())));
    }
}
