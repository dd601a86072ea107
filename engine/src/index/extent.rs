//! How much of the graph's history a reader wants.

use serde::{Deserialize, Serialize};

use super::{EdgeId, NamespaceIndex, Node, Period, Slot};
use crate::time::Time;

/// Which edges count. By default, the facts that hold now.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// In place of now.
    pub as_of: Option<Time>,
    /// Also what had ended by then.
    pub ever: bool,
    /// Also entities that are only named in one sentence.
    pub mentions: bool,
}

impl NamespaceIndex {
    /// The periods of a fact that count, in order.
    pub fn periods_within(&self, edge: EdgeId, extent: Extent) -> impl DoubleEndedIterator<Item = &Period> {
        let time = extent.as_of.unwrap_or(self.clock);
        let counts = move |period: &&Period| {
            if extent.ever { period.has_begun_by(time) } else { period.holds_at(time) }
        };
        self.graph.edge(edge).periods.iter().filter(counts)
    }

    /// The memories that count among those that name both ends of a `mentioned_with` edge.
    pub fn co_mentions(&self, edge: EdgeId, extent: Extent) -> impl Iterator<Item = Slot> {
        let time = extent.as_of.unwrap_or(self.clock);
        let mentions = if extent.mentions { &self.graph.edge(edge).mentions[..] } else { &[] };
        mentions.iter().copied().filter(move |&slot| self.entry(slot).first_said() <= time)
    }

    /// Whether anything had been said of an entity, or was true of it.
    pub fn is_known_within(&self, node: Node, extent: Extent) -> bool {
        let (Some(time), memories) = (extent.as_of, &self.graph.entity(node).memories) else { return true };
        memories.is_empty()
            || memories.iter().any(|&slot| self.entry(slot).first_said() <= time)
            || self.graph.facts_of(node).any(|(edge, _)| self.periods_within(edge, extent).next().is_some())
    }
}
