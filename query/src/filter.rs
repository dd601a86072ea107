//! Which memories a search may return. Filters apply before anything is ranked or cut.

use std::collections::HashSet;

use memlace_engine::rdf::Iris;
use memlace_engine::space::{Entry, Node, Slot};
use memlace_engine::{Error, Result, Space};
use memlace_extract::vocabulary::{DATE, NAME_TYPES, entity_type};
use serde_json::{Map, Value};

use crate::Search;

pub(crate) struct Filter<'a> {
    space: &'a Space,
    search: &'a Search,
    entities: Vec<Node>,
    kind: Option<String>,
    /// What `--where` reaches.
    reached: Option<HashSet<Slot>>,
    is_open: bool,
}

impl<'a> Filter<'a> {
    /// `bound` holds the IRIs that the search's graph pattern binds, if it has one.
    pub fn new(space: &'a Space, search: &'a Search, bound: Option<&[String]>) -> Result<Self> {
        let entities =
            search.entities.iter().map(|name| space.find_entity(name)).collect::<Result<Vec<_>>>()?;
        let kind = search.entity_type.as_deref().map(entity_type);
        let is_known = |kind: &str| {
            kind == DATE
                || NAME_TYPES.contains(&kind)
                || space.graph().entities().any(|(_, entity)| entity.kind == kind)
        };
        if let Some(kind) = kind.as_ref().filter(|kind| !is_known(kind)) {
            return Err(Error::invalid(format!(
                "no entity has the type {kind:?}; use one of {}, {DATE}",
                NAME_TYPES.join(", ")
            )));
        }
        let iris = Iris::of(space.namespace());
        let reached = bound.map(|bound| bound.iter().flat_map(|iri| iris.memories(space, iri)).collect());
        let has_time = search.since.or(search.until).or(search.as_of).is_some();
        let has_labels =
            !search.tags.is_empty() || search.written_by.is_some() || !search.metadata.is_empty();
        let is_open = entities.is_empty() && kind.is_none() && reached.is_none() && !has_labels && !has_time;
        Ok(Self { space, search, entities, kind, reached, is_open })
    }

    pub fn allows(&self, slot: Slot) -> bool {
        self.is_open
            || (self.reached.as_ref().is_none_or(|reached| reached.contains(&slot))
                && self.fits(self.space.entry(slot)))
    }

    /// Whether a memory had been said at the search's time, and so may lend its context to others.
    pub fn is_visible(&self, slot: Slot) -> bool {
        self.search.as_of.is_none_or(|as_of| self.space.entry(slot).first_said() <= as_of)
    }

    fn fits(&self, entry: &Entry) -> bool {
        let Search { tags, written_by, metadata, since, until, as_of, .. } = self.search;
        let is_in_time = |said| {
            since.is_none_or(|since| since <= said)
                && [until, as_of].into_iter().flatten().all(|end| said <= *end)
        };
        let has_kind = |kind: &String| match kind.as_str() {
            DATE => entry
                .passages
                .clone()
                .any(|passage| !self.space.passages()[passage as usize].dates.is_empty()),
            kind => entry.entities().iter().any(|&node| self.space.graph().entity(node).kind == kind),
        };
        self.entities.iter().all(|node| entry.entities().contains(node))
            && (tags.is_empty() || tags.iter().any(|tag| entry.memory.tags.contains(tag)))
            && (written_by.is_none() || *written_by == entry.memory.written_by)
            && metadata.iter().all(|(field, wanted)| has_value(&entry.memory.metadata, field, wanted))
            && entry.memory.said_at.iter().copied().any(is_in_time)
            && self.kind.as_ref().is_none_or(has_kind)
    }
}

/// A dot leads into an object, a list matches by any item, and `3` matches `"3"`, as a flag is text.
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
