//! Finds the earlier fact that a statement revises in other words: the promise that "sent the plan" keeps, or
//! the taste that "actually I prefer spaces" replaces.
//!
//! That depends on what was open when it was said, so the sayings are replayed in order of time. One that is
//! later than all the others only carries the replay on.

mod replay;
mod saying;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) use self::replay::Effect;
use self::replay::Replay;
pub(super) use self::saying::Triple;
use self::saying::{Order, Saying, Scope};
use super::literals::node_key;
use super::{EdgeId, EntityId, NamespaceIndex, Origin, Slot};
use crate::paging::{Paged, PagedMap};
use crate::time::Time;

/// The sayings of one scope.
#[derive(Default, Serialize, Deserialize)]
struct Story {
    sayings: BTreeMap<Order, Arc<Saying>>,
    #[serde(skip)]
    replay: Replay,
    /// The last saying that `replay` has seen.
    #[serde(skip)]
    played: Option<Order>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Revisions {
    stories: PagedMap<Scope, Paged<Story>>,
    by_slot: PagedMap<Slot, Vec<Arc<Saying>>>,
    /// By memory, relation and time. Most sayings have none.
    effects: PagedMap<(Slot, usize, Time), Effect>,
    changed: BTreeSet<Scope>,
}

impl Revisions {
    pub fn effect(&self, slot: Slot, relation: usize, said: Time) -> Option<&Effect> {
        self.effects.get(&(slot, relation, said))
    }

    /// The stories stay, as their replays are not saved.
    pub fn release(&mut self) {
        self.by_slot.release();
        self.effects.release();
    }

    pub fn remove(&mut self, slot: Slot) {
        for saying in self.by_slot.remove(&slot).unwrap_or_default() {
            self.effects.remove(&(slot, saying.order.relation, saying.order.said));
            self.rewound(&saying).sayings.remove(&saying.order);
        }
    }

    fn set(&mut self, slot: Slot, sayings: Vec<Saying>) {
        if self.by_slot.get(&slot).into_iter().flatten().map(Arc::as_ref).eq(&sayings) {
            return;
        }
        self.remove(slot);
        for saying in sayings.into_iter().map(Arc::new) {
            self.rewound(&saying).sayings.insert(saying.order, saying.clone());
            self.by_slot.entry(slot).or_default().push(saying);
        }
    }

    /// The story of a saying, with its replay begun anew if it had reached that saying.
    fn rewound(&mut self, saying: &Saying) -> &mut Story {
        self.changed.insert(saying.scope());
        let story: &mut Story = self.stories.entry(saying.scope()).or_default();
        if story.played.is_some_and(|played| saying.order <= played) {
            (story.replay, story.played) = Default::default();
        }
        story
    }

    /// Plays what has changed. Returns the memories that now have another effect.
    fn play(&mut self) -> BTreeSet<Slot> {
        let mut affected = BTreeSet::new();
        for scope in std::mem::take(&mut self.changed) {
            let Some(mut paged) = self.stories.remove(&scope).filter(|it| !it.sayings.is_empty()) else {
                continue;
            };
            let story = &mut *paged;
            let start = story.played.map_or(Bound::Unbounded, Bound::Excluded);
            for (order, saying) in story.sayings.range((start, Bound::Unbounded)) {
                let key = (order.slot, order.relation, order.said);
                let effect = Some(story.replay.play(saying)).filter(|effect| *effect != Effect::default());
                if self.effects.remove(&key) != effect {
                    affected.insert(order.slot);
                }
                effect.into_iter().for_each(|effect| self.effects.insert(key, effect));
                story.played = Some(*order);
            }
            self.stories.insert(scope, paged);
        }
        affected
    }
}

impl NamespaceIndex {
    /// The keys of the nodes at the ends of a fact.
    pub(super) fn node_keys(&self, fact: &Triple) -> [String; 2] {
        let clause =
            fact.is_clause.then(|| node_key(EntityId::of(&self.namespace, &fact.subject), &fact.object));
        [fact.subject.clone(), clause.unwrap_or_else(|| fact.object.clone())]
    }

    pub(super) fn edge_of_triple(&self, fact: &Triple) -> Option<EdgeId> {
        let [subject, object] = self.node_keys(fact).map(|key| self.node_of_entity_key(&key));
        self.graph.find_edge(subject?, &fact.predicate, object?)
    }

    /// Takes in the memories among `origins`, and adds to those the memories whose effects this changes.
    pub(super) fn revise(&mut self, origins: &mut BTreeSet<Origin>) {
        for slot in origins.iter().filter_map(|origin| origin.slot()) {
            let sayings = self.sayings(slot);
            self.revisions.set(slot, sayings);
        }
        origins.extend(self.revisions.play().into_iter().map(Origin::Memory));
    }
}
