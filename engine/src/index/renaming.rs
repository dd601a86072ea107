//! Applies users' merges, splits, renames and retypes. Only what speaks of the entities in them is linked again.

use std::collections::BTreeSet;

use memlace_text::name_key;
use memlace_text::vocabulary::USER;

use super::form_keys::{place_key, plain_key};
use super::linking::Pending;
use super::{NamespaceIndex, Origin};
use crate::correction::Correction;

impl NamespaceIndex {
    /// The key of the entity that "I" means. The topic of every attribute depends on it, so an index in which it
    /// has changed must be built anew.
    pub(crate) fn user_key(&self) -> &str {
        self.names.rules.follow(USER)
    }

    /// Applies those of `corrections` that change how names resolve.
    pub(super) fn apply_rules(&mut self, corrections: &[Correction], pending: &mut Pending) {
        let rules: Vec<_> = corrections.iter().filter(|correction| correction.is_rule()).collect();
        let named =
            rules.iter().flat_map(|rule| rule.keys().map(str::to_owned).chain(rule.names().map(name_key)));
        let mut keys: BTreeSet<_> =
            named.flat_map(|key| [plain_key(&key).to_owned(), place_key(&key)]).collect();
        let nodes =
            keys.iter().flat_map(|key| [self.node_of_key(key), self.node_of_entity_key(key)]).flatten();
        let mut origins = BTreeSet::new();
        for node in BTreeSet::from_iter(nodes) {
            let entity = self.graph.entity(node);
            keys.extend(entity.forms.keys().cloned());
            origins.extend(entity.memories.iter().copied().map(Origin::Memory));
        }
        origins.extend(keys.iter().flat_map(|key| self.names.users_of(key)));
        for rule in &rules {
            if let Correction::Reassign { memories, .. } = rule {
                origins.extend(memories.iter().filter_map(|id| self.slot_of(id)).map(Origin::Memory));
            }
        }

        // What a memory counts for depends on the rules, so it is taken out under the old ones.
        origins.iter().for_each(|&origin| self.count_names(origin, false));
        rules.into_iter().for_each(|rule| self.names.rules.apply(rule));
        origins.iter().for_each(|&origin| self.count_names(origin, true));
        keys.into_iter().for_each(|key| self.names.touch(key));
        pending.origins.extend(origins);
    }
}
