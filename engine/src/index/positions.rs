//! The numbers by which the parts of an index refer to its memories, passages, edges and assertions. They are
//! valid only within the index that gave them out, and change when it is rebuilt.

use petgraph::stable_graph::EdgeIndex;
use serde::{Deserialize, Serialize};

/// A memory's position in its index.
pub type Slot = u32;
/// A passage's position in its index.
pub type PassageId = u32;
/// An edge's position in its index's graph.
pub type EdgeId = EdgeIndex;

/// What a name or a statement comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// A memory.
    Memory(Slot),
    /// A user's assertion, by its number in the index.
    Assertion(usize),
    /// A user's retraction.
    Retraction,
}

impl Origin {
    /// The memory's slot, if it is one.
    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Memory(slot) => Some(slot),
            _ => None,
        }
    }
}
