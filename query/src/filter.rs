//! Which memories a search may return. Filters apply before anything is ranked or cut.

use memlace_engine::index::{Entry, Slot};
use memlace_engine::time::Time;
use memlace_engine::{Error, Memory, NamespaceIndex, Result};
use memlace_text::vocabulary::{DATE, NAME_TYPES, entity_type};
use serde_json::{Map, Value};

use crate::{Search, Viewpoint};

/// A bit set of the memories of one index.
pub(crate) struct SlotSet(Vec<u64>);

impl SlotSet {
    pub fn contains(&self, slot: Slot) -> bool {
        self.0.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }
}

impl FromIterator<Slot> for SlotSet {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let mut words = Vec::new();
        for slot in slots {
            words.resize(words.len().max(slot as usize / 64 + 1), 0);
            words[slot as usize / 64] |= 1 << (slot % 64);
        }
        Self(words)
    }
}

pub(crate) struct Filter<'a> {
    index: &'a NamespaceIndex,
    search: &'a Search,
    /// The memories allowed by each entity, by the graph pattern and by the times. A memory must be in all of
    /// these sets.
    sets: Vec<SlotSet>,
    kind: Option<String>,
    viewpoint: Viewpoint,
    /// Some filter must look at the memory itself: its tags, session, writer, metadata or entity types.
    has_labels: bool,
}

impl<'a> Filter<'a> {
    /// `bound` holds the IRIs that the search's graph pattern binds, if it has one.
    pub fn new(index: &'a NamespaceIndex, search: &'a Search, bound: Option<&[String]>) -> Result<Self> {
        let mentioning = |name: &String| {
            Ok(index.graph().entity(index.find_entity(name)?).memories.iter().copied().collect())
        };
        let mut sets = search.entities.iter().map(mentioning).collect::<Result<Vec<SlotSet>>>()?;
        let kind = search.entity_type.as_deref().map(entity_type);
        let is_known = |kind: &str| {
            kind == DATE
                || NAME_TYPES.contains(&kind)
                || index.graph().entities().any(|(node, _)| index.is_a(node, kind))
        };
        if let Some(kind) = kind.as_ref().filter(|kind| !is_known(kind)) {
            return Err(Error::invalid(format!(
                "no entity has the type {kind:?}; use one of {}, {DATE}",
                NAME_TYPES.join(", ")
            )));
        }
        sets.extend(bound.map(|bound| bound.iter().flat_map(|iri| index.memories_reached_by(iri)).collect()));
        let end = search.until.into_iter().chain(search.as_of).min();
        if search.since.or(end).is_some() {
            let span = search.since.unwrap_or(Time::MIN_UTC)..=end.unwrap_or(Time::MAX_UTC);
            sets.push(index.said_within(span).map(|(_, slot)| slot).collect());
        }
        let has_labels = kind.is_some()
            || !search.tags.is_empty()
            || !search.sessions.is_empty()
            || search.written_by.is_some()
            || !search.metadata.is_empty();
        let viewpoint = Viewpoint::new(search.as_of.unwrap_or(Time::MAX_UTC), search.project.as_deref());
        Ok(Self { index, search, sets, kind, viewpoint, has_labels })
    }

    /// Narrows the filter by a caller's own test, if there is one.
    pub fn among(mut self, is_wanted: Option<&dyn Fn(&Memory) -> bool>) -> Self {
        self.sets.extend(is_wanted.map(|is_wanted| {
            self.index
                .entries()
                .filter(|(_, entry)| !entry.memory.sayings_where(is_wanted).is_empty())
                .map(|(slot, _)| slot)
                .collect()
        }));
        self
    }

    pub fn viewpoint(&self) -> Viewpoint {
        self.viewpoint
    }

    pub fn allows(&self, slot: Slot) -> bool {
        self.sets.iter().all(|set| set.contains(slot))
            && (!self.is_foreign(slot) || !self.index.entry(slot).personal.is_empty())
            && !self.is_excluded(slot)
            && (!self.has_labels || self.fits(self.index.entry(slot)))
    }

    /// An asserted fact has no tags, writer or metadata, and no pattern reaches it.
    pub fn allows_assertions(&self) -> bool {
        !self.has_labels && self.search.pattern.is_none()
    }

    /// Whether a memory had been said at the search's time and in its project, and so may lend its context to others.
    pub fn is_visible(&self, slot: Slot) -> bool {
        self.search.as_of.is_none_or(|as_of| self.index.entry(slot).first_said() <= as_of)
            && !self.is_foreign(slot)
            && !self.is_excluded(slot)
    }

    fn is_excluded(&self, slot: Slot) -> bool {
        let Search { exclude_tags, exclude_sessions, .. } = self.search;
        !(exclude_tags.is_empty() && exclude_sessions.is_empty())
            && self.search.excludes(&self.index.entry(slot).memory)
    }

    fn is_foreign(&self, slot: Slot) -> bool {
        self.viewpoint.project.is_some() && self.viewpoint.is_foreign(self.index.entry(slot))
    }

    fn fits(&self, entry: &Entry) -> bool {
        let Search { tags, sessions, written_by, metadata, .. } = self.search;
        let has_kind = |kind: &String| match kind.as_str() {
            DATE => entry
                .passages
                .clone()
                .any(|passage| !self.index.passages()[passage as usize].dates.is_empty()),
            kind => entry.entities().iter().any(|&node| self.index.is_a(node, kind)),
        };
        (tags.is_empty() || tags.iter().any(|tag| entry.memory.tags.contains(tag)))
            && (sessions.is_empty() || entry.memory.session.as_ref().is_some_and(|it| sessions.contains(it)))
            && (written_by.is_none() || *written_by == entry.memory.written_by)
            && metadata.iter().all(|(field, wanted)| has_value(&entry.memory.metadata, field, wanted))
            && self.kind.as_ref().is_none_or(has_kind)
    }
}

/// Whether a metadata field has a value. A dot in `field` leads into an object, and a list matches by any
/// item. `3` matches `"3"`, because a command line gives only text.
fn has_value(fields: &Map<String, Value>, field: &str, wanted: &Value) -> bool {
    fn matches(held: &Value, wanted: &Value) -> bool {
        match (held, wanted) {
            _ if held == wanted => true,
            (Value::Array(items), _) => items.iter().any(|item| matches(item, wanted)),
            (Value::String(_), Value::String(_)) => false,
            (Value::String(text), other) | (other, Value::String(text)) => {
                serde_json::from_str(text).is_ok_and(|parsed: Value| parsed == *other)
            }
            _ => held.is_number() && held.as_f64() == wanted.as_f64() && (held.is_f64() || wanted.is_f64()),
        }
    }
    let nested = || {
        let (outer, rest) = field.split_once('.')?;
        Some(has_value(fields.get(outer)?.as_object()?, rest, wanted))
    };
    fields.get(field).map(|held| matches(held, wanted)).or_else(nested).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn allowed(request: Value) -> Result<Vec<Slot>> {
        let index = Fixture::default()
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .with(|memory| memory.tags = vec!["home".to_owned()])
            .fact(year(2021), ("Ola", "knows", "Kari"))
            .with(|memory| memory.session = Some("chat".to_owned()))
            .note(year(2022), "It snowed.")
            .with(|memory| memory.said_at.push(year(2024)))
            .build();
        let search = serde_json::from_value(request).expect("a search");
        let filter = Filter::new(&index, &search, None)?;
        Ok((0..3).filter(|&slot| filter.allows(slot)).collect())
    }

    #[test]
    fn a_memory_needs_every_entity_but_only_one_of_the_tags() -> Result<()> {
        assert_eq!(allowed(json!({}))?, [0, 1, 2]);
        assert_eq!(allowed(json!({"entities": ["Ola", "Kari"]}))?, [1]);
        assert_eq!(allowed(json!({"tags": ["home", "work"]}))?, [0]);
        assert_eq!(allowed(json!({"exclude_tags": ["home"], "exclude_sessions": ["chat"]}))?, [2]);
        assert_eq!(allowed(json!({"sessions": ["chat", "other"]}))?, [1]);
        assert_eq!(allowed(json!({"entity_type": "Places"}))?, [0]);
        assert!(
            allowed(json!({"entity_type": "planet"})).is_err()
                && allowed(json!({"entities": ["Zed"]})).is_err()
        );
        Ok(())
    }

    #[test]
    fn times_are_inclusive_and_any_repetition_counts() -> Result<()> {
        assert_eq!(allowed(json!({"since": year(2021), "until": year(2021)}))?, [1]);
        assert_eq!(allowed(json!({"since": year(2023)}))?, [2]);
        assert_eq!(allowed(json!({"until": year(2022), "as_of": year(2020)}))?, [0]);
        assert!(allowed(json!({"since": year(2022), "until": year(2020)}))?.is_empty());
        Ok(())
    }

    #[test]
    fn metadata_matches_through_objects_lists_and_text() {
        let fields = json!({"kiln": {"cone": 6}, "a.b": true, "sizes": [1, "2"], "code": "007"});
        let has =
            |field: &str, wanted: Value| has_value(fields.as_object().expect("an object"), field, &wanted);
        assert!(has("kiln.cone", json!("6")) && has("kiln.cone", json!(6.0)) && has("a.b", json!("true")));
        assert!(has("sizes", json!(1)) && has("sizes", json!(2)) && !has("sizes", json!(3)));
        assert!(!has("code", json!("7")) && !has("absent", Value::Null));
    }

    proptest! {
        #![proptest_config(crate::seeded(50))]

        #[test]
        fn a_bit_set_holds_just_its_slots(slots in prop::collection::vec(0..200_u32, 0..20)) {
            let set: SlotSet = slots.iter().copied().collect();
            prop_assert!((0..300).all(|slot| set.contains(slot) == slots.contains(&slot)));
        }
    }
}
