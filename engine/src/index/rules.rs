//! What the store's config and users' corrections say about names.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use memlace_text::vocabulary::{NAME_TYPES, PERSON, THING, USER};
use memlace_text::{KnownName, name_key};
use serde::{Deserialize, Serialize};

use super::form_keys::plain_key;
use crate::correction::{Correction, Named};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Rules {
    /// Whom "the user" means.
    pub me: Option<String>,
    /// Keys that lead to another key's entity.
    pub redirects: HashMap<String, String>,
    /// Keys that no automatic rule may join to another.
    pub apart: HashSet<String>,
    /// The pairs of keys that a user has said are two things, both ways round.
    pub distinct: HashSet<(String, String)>,
    /// The names that users gave, by key.
    pub labels: HashMap<String, String>,
    /// The types that users gave, by key.
    pub kinds: HashMap<String, String>,
    /// For a key with a type of the user's own, the type of the vocabulary that it had before, and still has.
    pub former_kinds: HashMap<String, String>,
    /// Spellings that users gave, by their own keys. They are found wherever they are written.
    pub spellings: BTreeMap<String, BTreeSet<String>>,
    /// The name and type to use for an entity that memories mention only by an alias.
    pub fallbacks: HashMap<String, Named>,
    /// By memory id and key: what that spelling means in that memory.
    pub reassigned: HashMap<String, HashMap<String, Named>>,
}

impl Rules {
    pub fn new(me: Option<&String>, known: &[KnownName]) -> Self {
        let mut rules = Self { me: me.cloned(), ..Self::default() };
        if let Some(me) = me {
            rules.redirect(USER, &Named { key: name_key(me), name: me.clone(), kind: PERSON.to_owned() });
        }
        for KnownName { name, kind, aliases } in known {
            let entity = Named { key: name_key(name), name: name.clone(), kind: kind.clone() };
            aliases.iter().for_each(|alias| rules.alias(&entity, alias));
            rules.rename(&entity, name);
            rules.kinds.insert(entity.key, entity.kind);
        }
        rules
    }

    pub fn apply(&mut self, correction: &Correction) {
        match correction {
            Correction::Merge { entity, into } => self.redirect(&entity.key, into),
            Correction::Detach { key } => {
                self.redirects.remove(key);
                self.apart.insert(key.clone());
            }
            Correction::Reassign { keys, memories, to } => {
                for memory in memories {
                    let meanings = self.reassigned.entry(memory.clone()).or_default();
                    meanings
                        .values_mut()
                        .filter(|meant| keys.contains(&meant.key))
                        .for_each(|meant| *meant = to.clone());
                    meanings.extend(keys.iter().map(|key| (key.clone(), to.clone())));
                }
            }
            Correction::Rename { entity, name } => {
                self.alias(entity, &entity.name);
                self.rename(entity, name);
            }
            Correction::Retype { entity, to } => {
                if NAME_TYPES.contains(&to.as_str()) {
                    self.former_kinds.remove(&entity.key);
                } else if NAME_TYPES.contains(&entity.kind.as_str()) && entity.kind != THING {
                    self.former_kinds.insert(entity.key.clone(), entity.kind.clone());
                }
                self.kinds.insert(entity.key.clone(), to.clone());
            }
            Correction::Alias { entity, alias } => self.alias(entity, alias),
            Correction::Distinguish { entity, from } => {
                self.distinct
                    .extend([(entity, from), (from, entity)].map(|(a, b)| (a.key.clone(), b.key.clone())));
            }
            Correction::Declare { .. } | Correction::Assert(_) | Correction::Retract(_) => {}
        }
    }

    fn redirect(&mut self, key: &str, entity: &Named) {
        self.fallbacks.insert(entity.key.clone(), entity.clone());
        if self.chain(&entity.key).all(|step| step != key) {
            self.redirects.insert(key.to_owned(), entity.key.clone());
        }
    }

    fn alias(&mut self, entity: &Named, alias: &str) {
        // A place that shares a person's name has a key of its own, which its name must not undo.
        if name_key(alias) != plain_key(&entity.key) || name_key(alias) == entity.key {
            self.redirect(&name_key(alias), entity);
            self.spellings.entry(name_key(alias)).or_default().insert(alias.to_owned());
        }
    }

    fn rename(&mut self, entity: &Named, name: &str) {
        self.alias(entity, name);
        self.apart.insert(entity.key.clone());
        self.labels.insert(entity.key.clone(), name.to_owned());
    }

    /// A key, and each that its redirects lead through. `redirect` refuses to close a cycle.
    fn chain<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(key), |key| self.redirects.get(*key).map(String::as_str))
    }

    /// Where the redirects from a key end.
    pub fn follow<'a>(&'a self, key: &'a str) -> &'a str {
        self.chain(key).last().unwrap_or(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_never_form_a_cycle() {
        let named = |key: &str| Named { key: key.to_owned(), name: key.to_owned(), kind: PERSON.to_owned() };
        let merges = [("a", "b"), ("b", "c"), ("b", "a")]
            .map(|(from, into)| Correction::Merge { entity: named(from), into: named(into) });
        let mut rules = Rules::default();
        merges.iter().for_each(|merge| rules.apply(merge));
        assert_eq!(rules.follow("a"), "c");
    }
}
