//! Within a session, a lone first name or surname is the only person there who has it in their full name.

use std::collections::{BTreeMap, BTreeSet};

use memlace_text::vocabulary::PERSON;
use memlace_text::{name_key, name_words};
use serde::{Deserialize, Serialize};

use super::linking::Pending;
use super::tally::count;
use super::{NamespaceIndex, Node, Origin, Slot};
use crate::paging::PagedMap;

/// A session's number, and one word of a name.
type Word = (u32, String);

/// Who is called by one word in one session.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Uses {
    /// The keys of the people who have it as a first name or a surname. A speaker with no other name is one too.
    bearers: BTreeMap<String, i64>,
    /// The memories that have it alone.
    lone: BTreeMap<Slot, i64>,
    /// The bearer that those memories are linked to.
    meant: Option<String>,
}

/// The people of every session, by the words of their names.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Namesakes {
    uses: PagedMap<Word, Uses>,
    touched: BTreeSet<Word>,
    /// For each word, the keys that it stands for, and in how many sessions.
    meanings: PagedMap<String, BTreeMap<String, i64>>,
}

impl Namesakes {
    fn touch(&mut self, word: Word) -> &mut Uses {
        self.touched.insert(word.clone());
        self.uses.entry(word).or_default()
    }

    pub fn release(&mut self) {
        self.uses.release();
    }

    /// The keys of the people that a lone name stands for in any session.
    pub fn meanings(&self, key: &str) -> impl Iterator<Item = &String> {
        self.meanings.get(key).into_iter().flat_map(BTreeMap::keys)
    }
}

impl NamespaceIndex {
    /// Adds a memory's people to those of its session, or takes them out.
    pub(super) fn count_namesakes(&mut self, slot: Slot, is_added: bool) {
        let Some(session) = self.turns.session(slot) else { return };
        let (entry, by) = (self.entry(slot), if is_added { 1 } else { -1 });
        let speaker = entry.memory.speaker.as_deref().map(name_key);
        // "Ola's son" is no full name.
        let people = self.usages(entry).into_iter().flatten();
        for person in people.filter(|usage| usage.kind == PERSON && !usage.name.contains("'s ")) {
            let bearer = self.names.rules.follow(&person.key);
            let parts = match name_words(&person.name).as_slice() {
                [first, .., last] => vec![first.clone(), last.clone()],
                _ if speaker.as_ref() == Some(&person.key) => vec![person.key.clone()],
                _ => {
                    count(&mut self.namesakes.touch((session, person.key.clone())).lone, slot, by);
                    continue;
                }
            };
            for part in parts {
                count(&mut self.namesakes.touch((session, part)).bearers, bearer.to_owned(), by);
            }
        }
    }

    /// Settles whom the lone names mean, and has the memories relinked in which that changes. It must run before
    /// the names are resolved.
    pub(super) fn settle_namesakes(&mut self, pending: &mut Pending) {
        let Namesakes { uses: all, touched, meanings } = &mut self.namesakes;
        for word in std::mem::take(touched) {
            let Some(uses) = all.get_mut(&word) else { continue };
            let is_open = uses.bearers.len() == 1 && !uses.lone.is_empty() && !self.names.is_ruled(&word.1);
            let meant = uses.bearers.keys().next().filter(|bearer| is_open && **bearer != word.1).cloned();
            let before = std::mem::replace(&mut uses.meant, meant.clone());
            if before != meant {
                pending.origins.extend(uses.lone.keys().map(|&slot| Origin::Memory(slot)));
                let tally = meanings.entry(word.1.clone()).or_default();
                before.into_iter().for_each(|key| count(tally, key, -1));
                meant.into_iter().for_each(|key| count(tally, key, 1));
            }
            if uses.bearers.is_empty() && uses.lone.is_empty() {
                all.remove(&word);
            }
        }
        // An entity's aliases and type depend on every use of the forms that lead to it.
        let people = self.names.touched().flat_map(|key| self.namesakes.meanings(key));
        pending.nodes.extend(people.filter_map(|key| self.node_of_key(key)));
    }

    /// The key of the entity that a form leads to in one memory.
    pub(super) fn resolve_in(&self, slot: Slot, key: &str) -> String {
        let uses =
            self.turns.session(slot).and_then(|session| self.namesakes.uses.get(&(session, key.to_owned())));
        let meant = uses.filter(|uses| uses.lone.contains_key(&slot)).and_then(|uses| uses.meant.as_deref());
        self.names.resolve(meant.unwrap_or(key))
    }

    /// The entity that a form leads to in one memory.
    pub(super) fn node_in(&self, slot: Slot, key: &str) -> Option<Node> {
        self.node_of_entity_key(&self.resolve_in(slot, key))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::super::fixture::{Fixture, year};
    use super::super::{Codes, Update};
    use super::*;
    use crate::correction::Correction;
    use crate::testing::seeded;

    /// One memory for each session and person.
    fn talking(turns: &[(&str, &str)]) -> Fixture {
        turns.iter().fold(Fixture::default(), |told, (session, name)| {
            let told = told.naming(year(2020), name, &[&format!("{name}:person")]);
            told.with(|memory| memory.session = Some((*session).to_owned()))
        })
    }

    /// Each entity's name, aliases and number of memories.
    fn entities(index: &NamespaceIndex) -> BTreeSet<String> {
        let entities = index.graph().entities();
        entities
            .map(|(_, it)| format!("{} ({}) {}", it.name, it.aliases.join(" "), it.memories.len()))
            .collect()
    }

    fn assert_entities<const N: usize>(fixture: &Fixture, expected: [&str; N]) {
        assert_eq!(entities(&fixture.build()), BTreeSet::from(expected.map(str::to_owned)));
    }

    #[test]
    fn a_lone_name_is_the_person_of_its_own_session() {
        let told =
            talking(&[("a", "Ola Berg"), ("a", "Berg"), ("b", "Ola Lund"), ("b", "Ola"), ("c", "Berg")]);
        assert_entities(&told, ["Ola Berg (Berg) 2", "Ola Lund (Ola) 2", "Berg () 1"]);
        let index = talking(&[("a", "Ola Berg"), ("a", "Berg")]).build();
        assert_eq!(
            index.find_entity("Berg").ok(),
            Some(index.find_entity("Ola Berg").expect("a known name"))
        );
    }

    #[test]
    fn a_second_bearer_a_speaker_or_a_correction_keeps_a_lone_name_apart() {
        let two = talking(&[("a", "Ola Berg"), ("a", "Liv Berg"), ("a", "Berg")]);
        assert_entities(&two, ["Ola Berg () 1", "Liv Berg () 1", "Berg () 1"]);
        let mut one = talking(&[("a", "Ola Berg"), ("a", "Berg")]);
        let apart = ["Ola Berg () 1", "Berg () 1"];
        assert_entities(&one.clone().with(|memory| memory.speaker = Some("Berg".to_owned())), apart);
        one.corrections.push(Correction::Detach { key: "berg".to_owned() });
        assert_entities(&one, apart);
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn updating_in_place_gives_what_a_rebuild_gives(
            turns in prop::collection::vec(
                (select(vec!["a", "b"]), select(vec!["Ola", "Berg", "BERG", "Ola Berg", "Ola Lund", "Liv Berg"])),
                1..10,
            ),
            removed in prop::collection::vec(0..10_i64, 0..6),
        ) {
            let (mut fixture, mut index) = (talking(&turns), Fixture::default().build());
            for row in &fixture.rows {
                index.apply(Update { rows: vec![(row.clone(), Codes::default())], ..Update::default() }, year(2025));
            }
            prop_assert_eq!(entities(&index), entities(&fixture.build()));
            for key in removed {
                index.apply(Update { removed: vec![key], ..Update::default() }, year(2025));
                fixture.rows.retain(|row| row.key != key);
                prop_assert_eq!(entities(&index), entities(&fixture.build()));
            }
        }
    }
}
