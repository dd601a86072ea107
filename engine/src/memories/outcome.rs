//! What became of a memory that was to be stored.

use memlace_text::Analysis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ledger::STALE;
use crate::{Extraction, Memory};

/// The result of storing a memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Added {
    /// Its id.
    pub id: String,
    /// The same text was stored already, and now counts as said again.
    pub duplicate: bool,
    /// The models will read it in the background, so nothing is listed as found in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deferred: bool,
    /// It seems to hold a secret, and was stored as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// What was found in it.
    #[serde(flatten)]
    pub extraction: Extraction,
}

pub(crate) enum Outcome {
    Stored(Added),
    /// Its id is taken.
    Skipped,
}

pub(super) fn stored(memory: &Memory, analysis: &Analysis, extractor: &str, duplicate: bool) -> Outcome {
    let deferred = extractor.starts_with(STALE);
    let extraction = if deferred {
        Extraction::default()
    } else {
        Extraction::of(&memory.content, analysis, memory.day())
    };
    Outcome::Stored(Added { id: memory.id.clone(), duplicate, deferred, warning: None, extraction })
}
