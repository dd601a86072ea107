//! Entity resolution: which spellings are one thing, and what that thing is called.
//!
//! Spellings with one key are one *form*. A form leads to its own entity, unless a correction
//! redirects it, a note gives it as an alias, or it is a first name that only one person bears. `namesakes` refines
//! that within a session.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use memlace_text::vocabulary::{PERSON, THING, UNTYPED, USER};
use memlace_text::{fold, name_key, name_words};
use serde::{Deserialize, Serialize};

use super::aliases::Aliases;
use super::form_keys::{CONFIDENT, DATE_SUFFIX, place_key, plain_key};
use super::phrases::{Phrases, Strength, phrase};
use super::rules::Rules;
use super::tally::{count, most};
use super::{EntityId, Origin};
use crate::paging::{Paged, PagedMap};

/// How many mentions one declaration by a user counts as.
const DECLARATION_WEIGHT: i64 = 1 << 30;

/// One use of a name.
#[derive(Debug, Clone, Default)]
pub(super) struct Usage {
    pub key: String,
    pub name: String,
    pub kind: String,
    pub confidence: f32,
    pub distinctive: bool,
    /// A user gave its name and type, which outweighs any number of mentions.
    pub is_declared: bool,
    /// The words as written, where they are another name: "Postgres" for PostgreSQL.
    pub written: Option<String>,
    /// The other names that the text gives it.
    pub aliases: Vec<String>,
    /// It is the subject of a note, and so no one else's alias.
    pub has_note: bool,
}

/// The spellings that share one key, with tallies of their uses.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Form {
    spellings: BTreeMap<String, i64>,
    written: BTreeMap<String, i64>,
    /// Confidence in thousandths, so that the sum does not depend on the order of arrival.
    kinds: BTreeMap<String, i64>,
    sure_people: i64,
    distinctive: i64,
    declarations: i64,
    notes: i64,
    origins: BTreeMap<Origin, i64>,
    /// This and the fields below are derived from the tallies by `resolve_touched`.
    parts: Option<[String; 2]>,
    phrases: BTreeMap<String, Strength>,
    entity: Option<String>,
}

impl Form {
    fn is_person(&self) -> bool {
        most(&self.kinds) == Some(PERSON)
    }

    /// The first and the last word of a person's full name.
    fn name_parts(&self) -> Option<[String; 2]> {
        let words = self.label().filter(|_| self.is_person()).map(name_words)?;
        let [first, .., last] = words.as_slice() else { return None };
        Some([first.clone(), last.clone()])
    }

    /// The spelling with the most words, then the most used, then the one with accents.
    fn label(&self) -> Option<&str> {
        let merit = |(name, uses): &(&String, &i64)| {
            (
                **uses >= DECLARATION_WEIGHT,
                name_words(name).len(),
                name.contains(char::is_uppercase),
                **uses,
                !name.is_ascii(),
                std::cmp::Reverse(name.len()),
            )
        };
        self.spellings.iter().max_by_key(merit).map(|(name, _)| name.as_str())
    }
}

/// What must be relinked after a batch of changes to the forms.
#[derive(Debug, Default)]
pub(super) struct Consequences {
    /// The memories and assertions that use a name which now resolves to another entity.
    pub origins: Vec<Origin>,
    /// Texts that hold these phrases may gain or lose an entity.
    pub phrases: BTreeSet<String>,
    /// The keys of entities whose name or type may have changed.
    pub entities: HashSet<String>,
}

pub(super) struct Description {
    pub name: String,
    pub kind: String,
    pub aliases: Vec<String>,
}

/// Every form in a namespace, and the entity that each resolves to.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Names {
    pub rules: Rules,
    pub phrases: Phrases<String>,
    forms: PagedMap<String, Paged<Form>>,
    aliases: Aliases,
    /// For a first name, the keys of the full names that start with it.
    bearers: PagedMap<String, BTreeSet<String>>,
    /// The id that each key's own entity has or would have, so that a merged id keeps resolving.
    ids: PagedMap<EntityId, String>,
    touched: BTreeSet<String>,
    namespace: String,
}

impl Names {
    pub fn new(namespace: &str, rules: Rules) -> Self {
        let ruled: Vec<_> = rules.spellings.keys().chain(rules.redirects.keys()).cloned().collect();
        let mut names = Self {
            rules,
            phrases: Phrases::default(),
            forms: PagedMap::default(),
            aliases: Aliases::default(),
            bearers: PagedMap::default(),
            ids: PagedMap::default(),
            touched: BTreeSet::new(),
            namespace: namespace.to_owned(),
        };
        ruled.into_iter().for_each(|key| names.touch(key));
        names
    }

    /// Has a form resolved again, although its uses have not changed.
    pub fn touch(&mut self, key: String) {
        self.forms.entry(key.clone()).or_default();
        self.touched.insert(key);
    }

    pub fn release(&mut self) {
        self.phrases.release();
        self.forms.release();
        self.bearers.release();
        self.ids.release();
    }

    /// Adds a use to the tallies, or takes it out. Nothing resolves differently until `resolve_touched` runs.
    pub fn count(&mut self, usage: Usage, origin: Origin, is_added: bool) {
        let by = if is_added { 1 } else { -1 };
        for key in usage.aliases.iter().filter_map(|alias| self.aliases.count(&usage.key, alias, by)) {
            count(&mut self.forms.entry(key.clone()).or_default().origins, origin, by);
            self.touched.insert(key);
        }
        let form = self.forms.entry(usage.key.clone()).or_default();
        form.notes += by * i64::from(usage.has_note);
        form.sure_people += by * i64::from(usage.kind == PERSON && usage.confidence >= CONFIDENT);
        form.distinctive += by * i64::from(usage.distinctive);
        form.declarations += by * i64::from(usage.is_declared);
        let weight = if usage.is_declared { by * DECLARATION_WEIGHT } else { by };
        count(&mut form.spellings, usage.name, weight);
        let is_typed = usage.kind != THING || usage.confidence > UNTYPED;
        let sureness = if is_typed { (usage.confidence * 1000.0) as i64 } else { 0 };
        count(&mut form.kinds, usage.kind, weight * (1 + sureness));
        count(&mut form.origins, origin, by);
        if let Some(written) = usage.written {
            count(&mut form.written, written, by);
        }
        self.touched.insert(usage.key);
    }

    /// Resolves again the forms that were touched, and those that depend on them.
    pub fn resolve_touched(&mut self) -> Consequences {
        let mut consequences = Consequences::default();
        let touched = std::mem::take(&mut self.touched);
        let mut affected = BTreeSet::new();
        for key in &touched {
            let first_names = self.reindex_first_name(key);
            for related in first_names.iter().flatten().chain([key]) {
                affected.extend([related.clone(), plain_key(related).to_owned(), place_key(related)]);
            }
        }
        affected.extend(
            self.rules
                .redirects
                .keys()
                .filter(|_| !touched.is_empty())
                .flat_map(|key| [key.clone(), place_key(key)]),
        );
        let aliases: Vec<_> = affected.iter().flat_map(|key| self.aliases.of(key)).cloned().collect();
        affected.extend(aliases.into_iter().flat_map(|key| [place_key(&key), key]));
        for key in affected {
            if touched.contains(&key) || self.aliases.sole_owner(&key).is_some() {
                self.reindex_phrases(&key, &mut consequences);
            }
            let entity = self.resolve(&key);
            let is_ruled = self.rules.spellings.contains_key(&key) || self.rules.redirects.contains_key(&key);
            let Some(form) = self.forms.get_mut(&key) else { continue };
            let before = form.entity.replace(entity.clone());
            if before.as_ref() != Some(&entity) {
                consequences.origins.extend(form.origins.keys());
                consequences.phrases.extend(distinctive(&form.phrases).cloned());
            } else if !touched.contains(&key) {
                continue;
            }
            consequences.entities.extend(before.into_iter().chain([entity]));
            let id = EntityId::of(&self.namespace, &key);
            if form.origins.is_empty() && !is_ruled {
                self.forms.remove(&key);
                self.ids.remove(&id);
            } else {
                self.ids.insert(id, key);
            }
        }
        consequences
    }

    /// Brings a form's first name up to date. Returns the old and the new one.
    fn reindex_first_name(&mut self, key: &String) -> [Option<String>; 2] {
        let Some(form) = self.forms.get_mut(key) else { return [None, None] };
        let parts = form.name_parts();
        let [before, after] = [std::mem::replace(&mut form.parts, parts.clone()), parts]
            .map(|parts| parts.map(|[first, _]| first));
        if let Some(bearers) = before.as_ref().and_then(|name| self.bearers.get_mut(name)) {
            bearers.remove(key);
        }
        if let Some(name) = &after {
            self.bearers.entry(name.clone()).or_default().insert(key.to_owned());
        }
        [before, after]
    }

    /// Brings up to date the phrases by which a form is found in a text.
    fn reindex_phrases(&mut self, key: &String, consequences: &mut Consequences) {
        let is_alias = self.owner(key).is_some();
        let Some(form) = self.forms.get_mut(key) else { return };
        let noted = self.aliases.spellings(key).filter(|_| is_alias);
        let given: Vec<_> = self.rules.spellings.get(key).into_iter().flatten().chain(noted).collect();
        let parts = form.parts.iter().flatten().filter(|part| part.len() > 1);
        let mut phrases: BTreeMap<_, _> = parts.map(|part| (part.clone(), Strength::Part)).collect();
        let strength =
            if form.distinctive > 0 || !given.is_empty() { Strength::Distinctive } else { Strength::Whole };
        let spellings = form.spellings.keys().chain(form.written.keys()).chain(given);
        for spelling in spellings.filter(|_| !key.ends_with(DATE_SUFFIX) && key != USER) {
            let variants = [phrase(spelling), phrase(&name_words(spelling).join(" ")), name_key(spelling)];
            phrases.extend(
                variants.into_iter().filter(|variant| !variant.is_empty()).map(|variant| (variant, strength)),
            );
        }
        if phrases != form.phrases {
            form.phrases.keys().for_each(|phrase| self.phrases.remove(phrase, key));
            phrases.iter().for_each(|(phrase, strength)| self.phrases.insert(phrase, key, *strength));
            let whole = |phrases: &BTreeMap<String, Strength>| -> BTreeSet<(String, Strength)> {
                phrases.clone().into_iter().filter(|(_, strength)| *strength >= Strength::Whole).collect()
            };
            let (before, after) = (whole(&form.phrases), whole(&phrases));
            let changed = before.symmetric_difference(&after);
            let matters = |(phrase, strength): &&(String, Strength)| {
                *strength == Strength::Distinctive || self.phrases.is_distinctive(phrase)
            };
            consequences.phrases.extend(changed.filter(matters).map(|(phrase, _)| phrase.clone()));
            form.phrases = phrases;
        }
    }

    /// The key of the entity that a form leads to.
    pub fn resolve(&self, key: &str) -> String {
        let key = self.rules.follow(key);
        let plain = plain_key(key);
        let key = match self.owner(plain) {
            // `[[Summer trip|Oslo]]` does not make the city a trip.
            Some(owner) if key != plain && owner == plain_key(owner) => return key.to_owned(),
            Some(owner) => self.rules.follow(owner),
            None => key,
        };
        let plain = plain_key(key);
        let is_a_person_too = || {
            self.forms.get(plain).is_some_and(|form| form.sure_people > 0)
                || self.only_bearer(plain).is_some()
        };
        let is_kept_apart =
            self.rules.apart.contains(key) || (is_a_person_too() && !self.rules.kinds.contains_key(plain));
        let key = if key == plain || is_kept_apart { key } else { self.rules.follow(plain) };
        self.only_bearer(key).unwrap_or(key).to_owned()
    }

    /// The key of the form that `key` is an alias of, if nothing says that it is someone else's name.
    fn owner(&self, key: &str) -> Option<&str> {
        let (owner, form) = (self.aliases.sole_owner(key)?, self.forms.get(key)?);
        // "Bob Okafor" may be Robert Okafor, but "Ada Voss" is not.
        let is_stranger = (form.parts.as_ref()).is_some_and(|[first, last]| {
            !owner.starts_with(first.as_str()) && !owner.ends_with(last.as_str())
        });
        let is_shared = self.bearers.get(key).into_iter().flatten().any(|bearer| bearer != owner);
        let has_aliases = self.aliases.of(key).chain(self.aliases.of(&place_key(key))).next().is_some();
        let is_own_name = form.notes > 0 || form.declarations > 0 || has_aliases || self.is_ruled(key);
        (!is_stranger && !is_shared && !is_own_name).then_some(owner)
    }

    /// Whether these words may be the name with this key. An alias such as "Mark" is also an ordinary word.
    pub fn may_be_written(&self, key: &str, written: &str) -> bool {
        self.owner(key).is_none()
            || written.contains(char::is_uppercase)
            || self.aliases.spellings(key).any(|spelling| spelling == written)
    }

    /// If `key` is a bare first name that exactly one person has, the key of that person's full name.
    fn only_bearer(&self, key: &str) -> Option<&str> {
        let is_free =
            !self.rules.apart.contains(key) && self.rules.kinds.get(key).is_none_or(|kind| kind == PERSON);
        let is_first_name = self
            .forms
            .get(key)
            .is_some_and(|form| form.is_person() && form.parts.is_none() && form.declarations == 0);
        let bearers = self.bearers_of(key);
        bearers.first().copied().filter(|_| is_free && is_first_name && bearers.len() == 1)
    }

    /// The keys of the people whose full names start with a first name.
    pub fn bearers_of(&self, first_name: &str) -> BTreeSet<&str> {
        let bearers = self.bearers.get(first_name).into_iter().flatten();
        bearers.map(|key| self.rules.follow(self.owner(key).unwrap_or(key))).collect()
    }

    /// The memories and assertions that use the name with this key, as a place or as anything else.
    pub fn users_of(&self, key: &str) -> impl Iterator<Item = Origin> {
        [key.to_owned(), place_key(key)]
            .into_iter()
            .filter_map(|key| self.forms.get(&key))
            .flat_map(|form| form.origins.keys().copied())
    }

    /// The keys of the forms whose uses have changed since they were last resolved.
    pub fn touched(&self) -> impl Iterator<Item = &String> {
        self.touched.iter()
    }

    /// Whether a user has said who or what the name with this key is.
    pub fn is_ruled(&self, key: &str) -> bool {
        let Rules { apart, redirects, kinds, fallbacks, .. } = &self.rules;
        apart.contains(key)
            || redirects.contains_key(key)
            || kinds.contains_key(key)
            || fallbacks.contains_key(key)
    }

    pub fn is_declared(&self, key: &str) -> bool {
        self.forms.get(key).is_some_and(|form| form.declarations > 0)
    }

    pub fn key_of_id(&self, id: EntityId) -> Option<&str> {
        self.ids.get(&id).map(String::as_str)
    }

    /// The name, type and aliases of the entity `key`, which is written in the forms `written`.
    pub fn describe<'a>(&'a self, key: &'a str, written: impl Iterator<Item = &'a String>) -> Description {
        let written: BTreeSet<&str> = written.map(String::as_str).collect();
        let forms = || written.iter().filter_map(|key| Some((*key, self.forms.get(*key)?)));
        let fallback = self.rules.fallbacks.get(key);
        let own = forms()
            .filter(|(form_key, _)| plain_key(form_key) == plain_key(key))
            .find_map(|(_, form)| form.label());
        let name = (self.rules.labels.get(key).map(String::as_str))
            .or(own)
            .or(fallback.map(|named| named.name.as_str()))
            .or_else(|| forms().find_map(|(_, form)| form.label()))
            .unwrap_or(key);
        let mut votes = BTreeMap::new();
        for (kind, weight) in forms().flat_map(|(_, form)| &form.kinds) {
            count(&mut votes, kind.clone(), *weight);
        }
        let kind = (self.rules.kinds.get(key).map(String::as_str))
            .or(most(&votes))
            .or(fallback.map(|named| named.kind.as_str()));

        let given = self
            .rules
            .spellings
            .iter()
            .filter(|(given, _)| self.resolve(given) == key)
            .flat_map(|(_, spellings)| spellings);
        let noted = written.iter().flat_map(|form| self.aliases.of(form));
        let noted = noted.filter(|alias| self.resolve(alias) == key);
        let seen = (forms().flat_map(|(_, form)| form.spellings.keys().chain(form.written.keys())))
            .chain(noted.flat_map(|alias| self.aliases.spellings(alias)));
        let mut aliases: Vec<_> =
            given.chain(seen).filter(|alias| alias.to_lowercase() != name.to_lowercase()).cloned().collect();
        aliases.sort_by_cached_key(|alias| (fold(alias), alias.clone()));
        aliases.dedup_by_key(|alias| alias.to_lowercase());
        Description { name: name.to_owned(), kind: kind.unwrap_or(THING).to_owned(), aliases }
    }
}

fn distinctive(phrases: &BTreeMap<String, Strength>) -> impl Iterator<Item = &String> {
    phrases.iter().filter(|(_, strength)| **strength == Strength::Distinctive).map(|(phrase, _)| phrase)
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{Fixture, named, year};
    use crate::correction::Correction;

    /// One memory for each name.
    fn mentioning(names: &[&str]) -> Fixture {
        names.iter().fold(Fixture::default(), |told, name| told.naming(year(2020), name, &[name]))
    }

    /// Each entity's name, type and number of memories.
    fn entities(fixture: &Fixture) -> Vec<String> {
        let index = fixture.build();
        let described =
            index.graph().entities().map(|(_, it)| format!("{}:{} {}", it.name, it.kind, it.memories.len()));
        let mut described: Vec<_> = described.collect();
        described.sort();
        described
    }

    #[test]
    fn case_accents_and_legal_suffixes_do_not_make_another_entity() {
        assert_eq!(
            entities(&mentioning(&["Zoe Lind:person", "Zoë Lind:person", "zoe lind:person"])),
            ["Zoë Lind:person 3"]
        );
        assert_eq!(
            entities(&mentioning(&["Acme Inc:organization", "Acme:organization"])),
            ["Acme:organization 2"]
        );
    }

    #[test]
    fn a_first_name_joins_a_full_name_only_while_there_is_just_one() {
        let names = ["Ola:person", "Ola Berg:person", "Ola Lund:person"];
        assert_eq!(entities(&mentioning(&names[..2])), ["Ola Berg:person 2"]);
        assert_eq!(entities(&mentioning(&names)), ["Ola Berg:person 1", "Ola Lund:person 1", "Ola:person 1"]);
    }

    #[test]
    fn links_of_unknown_type_do_not_outvote_one_typed_mention() {
        let linked = (0..5).fold(mentioning(&["Ada Voss:person", "Ada:person"]), |told, _| {
            let told = told.naming(year(2020), "Ada Voss", &["Ada Voss:thing"]);
            told.with_analysis(|analysis| analysis.mentions[0].confidence = 0.5)
        });
        assert_eq!(entities(&linked), ["Ada Voss:person 7"]);
    }

    #[test]
    fn a_place_and_a_person_of_one_name_stay_apart() {
        assert_eq!(
            entities(&mentioning(&["Sydney:person", "Sydney:place"])),
            ["Sydney:person 1", "Sydney:place 1"]
        );
    }

    #[test]
    fn a_users_corrections_overrule_the_automatic_rules() {
        let mut fixture = mentioning(&["Ola:person", "Ola Berg:person", "Skipper:thing"]);
        fixture.corrections = vec![
            Correction::Detach { key: "ola".to_owned() },
            Correction::Merge { entity: named("Skipper", &[]), into: named("Ola Berg:person", &[]) },
            Correction::Retype { entity: named("Ola Berg:person", &[]), to: "captain".to_owned() },
        ];
        assert_eq!(entities(&fixture), ["Ola Berg:captain 2", "Ola:person 1"]);
    }

    #[test]
    fn an_id_outlasts_a_rename() {
        let mut fixture = mentioning(&["Atlas:project"]);
        let id_of = |fixture: &Fixture, name: &str| {
            let index = fixture.build();
            index.graph().entity(index.find_entity(name).expect("a known name")).id
        };
        let id = id_of(&fixture, "Atlas");
        fixture
            .corrections
            .push(Correction::Rename { entity: named("Atlas:project", &[]), name: "Borealis".to_owned() });
        assert_eq!(entities(&fixture), ["Borealis:project 1"]);
        assert_eq!([id_of(&fixture, "Atlas"), id_of(&fixture, "Borealis")], [id, id]);
    }
}
