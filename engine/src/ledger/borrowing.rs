//! What a turn has borrowed from the turns before it lasts only while those stay as they were.
//!
//! A transaction notes each turn that it inserts, changes or deletes, and repairs the later turns as it commits.
//! So no way of writing can leave a name behind, and none needs a model.

use std::collections::BTreeMap;

use memlace_text::{Analysis, Turn};

use super::turns::{Position, Saying, as_turn, sayings};
use super::{Derived, Key, Reader};
use crate::{Memory, Result};

/// Goes before the extractor's name in a row that waits for the models: its write was deferred, or the turns
/// before it have changed.
pub(crate) const STALE: &str = "stale ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Repair {
    /// An earlier turn is gone. Reading again could take a reply for the answer to another question.
    Strip,
    /// An earlier turn is new or has changed, so the row is stripped and marked as [`STALE`].
    ReadAgain,
}

/// What one transaction has done to turns.
#[derive(Default)]
pub(super) struct ChangedTurns {
    /// Each with what the turns after it need.
    sayings: BTreeMap<Saying, Repair>,
    /// The rows that have a new analysis or a new place, each with the turns that it was read with, if known.
    read_with: BTreeMap<Key, Option<Vec<Turn>>>,
}

impl ChangedTurns {
    /// Notes one write of a row. `before` is `None` if the row is new or had no session.
    pub fn note(
        &mut self,
        key: Key,
        before: Option<&Memory>,
        after: Option<&Memory>,
        derived: Option<&Derived>,
    ) {
        let standing = |memory: Option<&Memory>| {
            let memory = memory.filter(|memory| memory.removed_at.is_none());
            memory.map(|memory| sayings(memory, key)).unwrap_or_default()
        };
        let (old, new) = (standing(before), standing(after));
        let is_reworded = !new.is_empty() && before.map(as_turn) != after.map(as_turn);
        let gone = old.difference(&new).map(|saying| (saying, Repair::Strip));
        let changed = new.iter().filter(|saying| is_reworded || !old.contains(saying));
        for (saying, repair) in gone.chain(changed.map(|saying| (saying, Repair::ReadAgain))) {
            require(&mut self.sayings, saying.clone(), repair);
        }
        let Some(after) = after.filter(|after| after.session.is_some()) else { return };
        if derived.is_some() || before.is_some_and(|before| before.created_at != after.created_at) {
            self.read_with.insert(key, derived.and_then(|derived| derived.earlier.clone()));
        }
    }

    /// The rows to repair, now that the transaction has made all its changes.
    pub fn repairs(
        self,
        reader: &dyn Reader,
        following: impl Fn(&Saying) -> Result<Vec<Position>>,
    ) -> Result<BTreeMap<Key, Repair>> {
        let mut repairs = BTreeMap::new();
        for (saying, repair) in &self.sayings {
            following(saying)?.into_iter().for_each(|(_, key)| require(&mut repairs, key, *repair));
        }
        // The models ran before the transaction began, and another write may have come between.
        for (key, read_with) in self.read_with {
            let Some(row) = reader.row(key)? else { continue };
            let earlier = reader.turns_before(&row.memory, (row.memory.created_at, key))?;
            if read_with == Some(earlier.into_iter().map(|(_, turn)| turn).collect()) {
                repairs.remove(&key);
            } else {
                repairs.insert(key, Repair::ReadAgain);
            }
        }
        Ok(repairs)
    }
}

fn require<K: Ord>(repairs: &mut BTreeMap<K, Repair>, key: K, repair: Repair) {
    let required = repairs.entry(key).or_insert(repair);
    *required = repair.max(*required);
}

/// The analysis less all that it owes to earlier turns, or `None` if it owes them nothing.
pub(crate) fn without_borrowed(analysis: &Analysis) -> Option<Analysis> {
    let Analysis { mentions, relations, .. } = analysis;
    (mentions.iter().any(|it| it.borrowed) || relations.iter().any(|it| it.borrowed)).then(|| {
        let mut own = analysis.clone();
        own.relations.retain(|relation| !relation.borrowed);
        own.retain_mentions(|mention| !mention.borrowed);
        own
    })
}

#[cfg(test)]
mod tests {
    use memlace_text::vocabulary::VALUE;
    use memlace_text::{Mention, Relation};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn analysis() -> impl Strategy<Value = Analysis> {
        let borrowed = || prop::bool::weighted(0.25);
        let relation = (0..6_usize, 0..6_usize, prop::option::of(0..6_usize), borrowed()).prop_map(
            |(subject, object, since, borrowed)| Relation {
                subject,
                object,
                since,
                borrowed,
                ..Relation::default()
            },
        );
        let mentions = prop::collection::vec(borrowed(), 6).prop_map(|marks| {
            let mention = |(number, borrowed): (usize, bool)| Mention {
                name: number.to_string(),
                bytes: number..number + 1,
                borrowed,
                ..Mention::default()
            };
            marks.into_iter().enumerate().map(mention).collect()
        });
        (mentions, prop::collection::vec(relation, 0..6)).prop_map(|(mentions, relations)| Analysis {
            mentions,
            relations,
            ..Analysis::default()
        })
    }

    /// The names in each relation that owes nothing to another turn.
    fn own_relations(analysis: &Analysis) -> Vec<(&str, &str, Option<&str>)> {
        let own =
            |mention: usize| Some(&analysis.mentions[mention]).filter(|it| !it.borrowed).map(|it| &*it.name);
        let relations = analysis.relations.iter().filter(|relation| !relation.borrowed);
        relations.filter_map(|it| Some((own(it.subject)?, own(it.object)?, it.since.and_then(own)))).collect()
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn stripping_leaves_just_what_is_a_turns_own(analysis in analysis()) {
            let stripped = without_borrowed(&analysis).unwrap_or_else(|| analysis.clone());
            prop_assert_eq!(own_relations(&stripped), own_relations(&analysis));
            prop_assert_eq!(stripped.relations.len(), own_relations(&analysis).len());
            prop_assert_eq!(stripped.mentions.len(), analysis.mentions.iter().filter(|it| !it.borrowed).count());
            prop_assert_eq!(without_borrowed(&stripped), None);
        }
    }

    #[test]
    fn a_value_goes_with_its_only_relation() {
        let mention = |kind: &str| Mention { kind: kind.to_owned(), bytes: 0..1, ..Mention::default() };
        let relation = Relation { subject: 0, object: 1, borrowed: true, ..Relation::default() };
        let mentions = vec![mention("person"), mention(VALUE)];
        let analysis = Analysis { mentions, relations: vec![relation], ..Analysis::default() };
        assert_eq!(without_borrowed(&analysis).map(|left| left.mentions), Some(vec![mention("person")]));
    }
}
