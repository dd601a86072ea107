//! The other names that notes give to an entity, by a link's label or a field. Unlike a user's correction, such an
//! alias lasts only while a memory gives it, and yields to whatever makes it doubtful.

use std::collections::BTreeMap;

use memlace_text::name_key;
use serde::{Deserialize, Serialize};

use super::form_keys::plain_key;
use super::tally::count;
use crate::paging::PagedMap;

/// Who is given one alias, and how it is spelt.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Claims {
    /// The keys of the forms that it is given to.
    owners: BTreeMap<String, i64>,
    spellings: BTreeMap<String, i64>,
}

/// Every alias that a live memory gives.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Aliases {
    by_key: PagedMap<String, Claims>,
    /// For the key of a form, the keys of its aliases.
    by_owner: PagedMap<String, BTreeMap<String, i64>>,
}

impl Aliases {
    /// Adds one giving of an alias, or takes it out. Returns the alias's key, unless that is its owner's own.
    pub fn count(&mut self, owner: &str, alias: &str, by: i64) -> Option<String> {
        let key = Some(name_key(alias)).filter(|key| key != plain_key(owner) && !key.is_empty())?;
        let claims = self.by_key.entry(key.clone()).or_default();
        count(&mut claims.owners, owner.to_owned(), by);
        count(&mut claims.spellings, alias.to_owned(), by);
        if claims.owners.is_empty() {
            self.by_key.remove(&key);
        }
        let given = self.by_owner.entry(owner.to_owned()).or_default();
        count(given, key.clone(), by);
        if given.is_empty() {
            self.by_owner.remove(owner);
        }
        Some(key)
    }

    /// The key of the form that an alias is given to, unless it is given to several names.
    pub fn sole_owner(&self, key: &str) -> Option<&str> {
        let mut owners = self.by_key.get(key)?.owners.keys();
        let last = owners.next_back()?;
        owners.all(|other| plain_key(other) == plain_key(last)).then_some(last)
    }

    /// The keys of the aliases of a form.
    pub fn of(&self, owner: &str) -> impl Iterator<Item = &String> {
        self.by_owner.get(owner).into_iter().flat_map(BTreeMap::keys)
    }

    /// How the alias with this key is spelt where it is given.
    pub fn spellings(&self, key: &str) -> impl Iterator<Item = &String> {
        self.by_key.get(key).into_iter().flat_map(|claims| claims.spellings.keys())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::sample::select;

    use super::super::fixture::{Fixture, year};
    use super::super::{Codes, NamespaceIndex, Update};
    use crate::correction::Correction;
    use crate::testing::seeded;

    /// One memory for each line: `Ada:person`, the same with `|Addy` for an alias, or a text in which nothing was found.
    fn told(lines: &[&str]) -> Fixture {
        lines.iter().fold(Fixture::default(), |told, line| {
            let (name, alias) =
                line.split_once('|').map_or((*line, None), |(name, alias)| (name, Some(alias)));
            let Some((text, _)) = name.split_once(':') else { return told.note(year(2020), line) };
            told.naming(year(2020), text, &[name])
                .with_analysis(|analysis| analysis.mentions[0].aliases.extend(alias.map(str::to_owned)))
        })
    }

    /// Each entity's name, aliases and number of memories.
    fn entities(index: &NamespaceIndex) -> Vec<String> {
        let entities = index.graph().entities();
        let described =
            entities.map(|(_, it)| format!("{} ({}) {}", it.name, it.aliases.join(" "), it.memories.len()));
        BTreeSet::from_iter(described).into_iter().collect()
    }

    fn assert_entities(lines: &[&str], expected: &[&str]) {
        assert_eq!(entities(&told(lines).build()), expected);
    }

    #[test]
    fn an_alias_is_its_entity_wherever_it_is_written_as_a_name() {
        assert_entities(&["Ada Voss:person|Addy"], &["Ada Voss (Addy) 1"]);
        assert_entities(&["Addy:thing", "Ada Voss:person|Addy", "Ask Addy."], &["Ada Voss (Addy) 3"]);
        assert_entities(&["Marcus Lund:person|Mark", "We mark the day."], &["Marcus Lund (Mark) 1"]);
        assert_entities(
            &["Ada Maria Voss:person|Ada Voss", "Ada Voss:person", "Ada:person"],
            &["Ada Maria Voss (Ada Ada Voss) 3"],
        );
    }

    #[test]
    fn a_doubtful_alias_merges_nothing() {
        assert_entities(
            &["Ada Voss:person|Addy", "Adam Lund:person|Addy", "Addy:person", "Ask Addy."],
            &["Ada Voss () 1", "Adam Lund () 1", "Addy () 1"],
        );
        assert_entities(
            &["Ada Voss:person|Ada", "Ada Lund:person", "Ada:person"],
            &["Ada () 1", "Ada Lund () 1", "Ada Voss () 1"],
        );
        assert_entities(
            &["Ada Voss:person|Bram Oko", "Bram Oko:person"],
            &["Ada Voss () 1", "Bram Oko () 1"],
        );
        assert_entities(&["Atlas:project|Kite", "Kite:project|K2"], &["Atlas () 1", "Kite (K2) 1"]);
        assert_entities(&["Trip:thing|Oslo", "Oslo:place"], &["Oslo () 1", "Trip (Oslo) 1"]);
    }

    #[test]
    fn a_note_keeps_its_subject_apart_and_so_can_a_user() {
        let noted = told(&["Atlas:project|Kite"]).note(year(2020), "It flies.").about("Kite:project");
        assert_eq!(entities(&noted.build()), ["Atlas () 1", "Kite () 1"]);
        let mut split = told(&["Ada Voss:person|Addy", "Addy:person"]);
        split.corrections.push(Correction::Detach { key: "addy".to_owned() });
        assert_eq!(entities(&split.build()), ["Ada Voss () 1", "Addy () 1"]);
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn updating_in_place_gives_what_a_rebuild_gives(
            lines in prop::collection::vec(select(vec![
                "Ada Voss:person|Addy", "Ada Voss:person|Ada", "Ada:person|Addy", "Ada Lund:person", "Ada:person",
                "Ada Maria Voss:person|Ada Voss", "Ada Voss:person", "Addy:person", "Addy:place", "Addy Lund:person",
                "Oslo:place|Addy", "Oslo:person", "Addy:thing|Oslo", "Ask Addy.", "Ask Ada Voss.", "Ask Ada.",
            ]), 1..8),
            removed in prop::collection::vec(0..8_i64, 0..6),
        ) {
            let (all, mut so_far) = (told(&lines), Fixture::default());
            let mut index = so_far.build();
            for row in all.rows {
                index.apply(Update { rows: vec![(row.clone(), Codes::default())], ..Update::default() }, year(2025));
                so_far.rows.push(row);
                prop_assert_eq!(entities(&index), entities(&so_far.build()));
            }
            for key in removed {
                index.apply(Update { removed: vec![key], ..Update::default() }, year(2025));
                so_far.rows.retain(|row| row.key != key);
                prop_assert_eq!(entities(&index), entities(&so_far.build()));
            }
        }
    }
}
