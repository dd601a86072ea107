//! Conditions on a memory's fields, for filters that are richer than a search's own.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use memlace_query::Listed;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Mem0Owner, Memory, Time};

/// A boolean expression over the fields of a memory.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Condition {
    /// Every part holds. With no parts, it always holds.
    All(Vec<Self>),
    /// Some part holds. With no parts, it never holds.
    Any(Vec<Self>),
    /// The part does not hold.
    Not(Box<Self>),
    /// The field passes the test.
    Has(Field, Test),
    /// A Mem0 client wrote the memory, for a user or for an agent.
    OwnedBy(Mem0Owner),
}

/// A field of a memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Field {
    /// The namespace.
    Namespace,
    /// The namespace, unless a Mem0 client wrote the memory without a user.
    User,
    /// The id.
    Id,
    /// The text.
    Content,
    /// The conversation.
    Session,
    /// The tags.
    Tags,
    /// When it was said.
    CreatedAt,
    /// When it was last stored.
    StoredAt,
    /// When it expires.
    ExpiresAt,
    /// A key of the metadata. A dot in it selects a key of a nested object.
    Metadata(String),
}

/// A test of a field's value. A field that is absent or null passes no test. A list passes if any item does.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Test {
    /// Any value at all.
    Present,
    /// Equal to one of these.
    OneOf(Vec<Value>),
    /// Greater than this. Numbers compare with numbers, and texts with texts.
    Above(Value),
    /// Less than this, compared in the same way.
    Below(Value),
    /// A text that contains this one.
    Contains(String),
    /// A text that contains this one in any letter case. It must be given in lower case.
    ContainsInAnyCase(String),
    /// A time in this range, including both ends.
    Within(Option<Time>, Option<Time>),
}

impl Condition {
    /// Matches the memories whose field equals `value`.
    pub fn is(field: Field, value: impl Into<Value>) -> Self {
        Self::Has(field, Test::OneOf(vec![value.into()]))
    }

    /// Matches the memories that one of Mem0's clients wrote.
    pub fn written_by_mem0() -> Self {
        Self::Any(vec![Self::OwnedBy(Mem0Owner::User), Self::OwnedBy(Mem0Owner::Agent)])
    }

    /// The opposite condition.
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Whether a memory matches.
    pub fn holds(&self, memory: &Memory) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(memory)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(memory)),
            Self::Not(part) => !part.holds(memory),
            Self::OwnedBy(owner) => memory.mem0_owner == Some(*owner),
            Self::Has(Field::Tags, test) => memory.tags.iter().any(|tag| test.passes_text(tag)),
            Self::Has(Field::CreatedAt, test) => test.passes_time(memory.created_at),
            Self::Has(Field::StoredAt, test) => test.passes_time(memory.stored_at),
            Self::Has(Field::ExpiresAt, test) => memory.expires_at.is_some_and(|at| test.passes_time(at)),
            Self::Has(Field::Metadata(path), test) => {
                value_at(&memory.metadata, path).is_some_and(|value| test.passes(value))
            }
            Self::Has(field, test) => field.text(memory).is_some_and(|text| test.passes_text(text)),
        }
    }

    /// Whether the memories of a namespace match, if its name alone decides that. `None` means that each memory
    /// must be tested.
    pub fn verdict_in(&self, namespace: &str) -> Option<bool> {
        let settled_by = |parts: &[Self], decisive: bool| {
            let verdicts: Vec<_> = parts.iter().map(|part| part.verdict_in(namespace)).collect();
            let otherwise = (!verdicts.contains(&None)).then_some(!decisive);
            verdicts.contains(&Some(decisive)).then_some(decisive).or(otherwise)
        };
        match self {
            Self::All(parts) => settled_by(parts, false),
            Self::Any(parts) => settled_by(parts, true),
            Self::Not(part) => part.verdict_in(namespace).map(|verdict| !verdict),
            Self::Has(Field::Namespace, test) => Some(test.passes_text(namespace)),
            Self::Has(Field::User, test) if !test.passes_text(namespace) => Some(false),
            Self::Has(..) | Self::OwnedBy(_) => None,
        }
    }
}

impl Test {
    fn passes(&self, value: &Value) -> bool {
        let order = |other: &Value| value.as_f64()?.partial_cmp(&other.as_f64()?);
        // 3 equals 3.0, but two integers are compared exactly, since large ones lose digits as floats.
        let equals = |other: &Value| {
            value == other || ((value.is_f64() || other.is_f64()) && order(other) == Some(Ordering::Equal))
        };
        match (self, value) {
            (_, Value::Null) => false,
            (Self::Present, _) => true,
            (Self::OneOf(wanted), _) if wanted.iter().any(equals) => true,
            (_, Value::String(text)) => self.passes_text(text),
            (_, Value::Array(items)) => items.iter().any(|item| self.passes(item)),
            (Self::Above(bound), _) => order(bound) == Some(Ordering::Greater),
            (Self::Below(bound), _) => order(bound) == Some(Ordering::Less),
            _ => false,
        }
    }

    fn passes_text(&self, text: &str) -> bool {
        match self {
            Self::Present => true,
            Self::OneOf(wanted) => wanted.iter().any(|value| value == text),
            Self::Above(bound) => bound.as_str().is_some_and(|bound| text > bound),
            Self::Below(bound) => bound.as_str().is_some_and(|bound| text < bound),
            Self::Contains(part) => text.contains(part),
            Self::ContainsInAnyCase(part) => text.to_lowercase().contains(part),
            Self::Within(..) => false,
        }
    }

    fn passes_time(&self, time: Time) -> bool {
        match *self {
            Self::Within(from, to) => from.is_none_or(|from| from <= time) && to.is_none_or(|to| time <= to),
            _ => matches!(self, Self::Present),
        }
    }
}

fn value_at<'a>(fields: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
    fields.get(path).or_else(|| {
        let (outer, rest) = path.split_once('.')?;
        value_at(fields.get(outer)?.as_object()?, rest)
    })
}

/// A summary of the memories that share one value in a field.
#[derive(Debug, Serialize, Deserialize)]
pub struct Group {
    /// The value that they share.
    pub name: String,
    /// How many they are.
    pub memories: usize,
    /// When the earliest was said.
    pub first_said: Time,
    /// When the latest was stored.
    pub last_stored: Time,
}

impl Group {
    /// Combines the groups that have the same name, and sorts them by name.
    pub fn merged(groups: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut by_name = BTreeMap::<String, Self>::new();
        for group in groups {
            if let Some(kept) = by_name.get_mut(&group.name) {
                kept.memories += group.memories;
                kept.first_said = kept.first_said.min(group.first_said);
                kept.last_stored = kept.last_stored.max(group.last_stored);
            } else {
                by_name.insert(group.name.clone(), group);
            }
        }
        by_name.into_values().collect()
    }
}

impl Field {
    /// The field's value in a memory, if that is a single text.
    pub fn text<'a>(&self, memory: &'a Memory) -> Option<&'a str> {
        match self {
            Self::Namespace => Some(&memory.namespace),
            Self::User => (memory.mem0_owner != Some(Mem0Owner::Agent)).then_some(&memory.namespace),
            Self::Id => Some(&memory.id),
            Self::Content => Some(&memory.content),
            Self::Session => memory.session.as_deref(),
            Self::Metadata(path) => value_at(&memory.metadata, path)?.as_str(),
            Self::Tags | Self::CreatedAt | Self::StoredAt | Self::ExpiresAt => None,
        }
    }

    pub(crate) fn groups(&self, memories: &[&Memory]) -> Vec<Group> {
        Group::merged(memories.iter().filter_map(|memory| {
            let name = self.text(memory)?.to_owned();
            Some(Group { name, memories: 1, first_said: memory.created_at, last_stored: memory.stored_at })
        }))
    }
}

/// Which memories to list.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    /// What the memories must match.
    pub condition: Condition,
    /// Leave out the memories of which nothing holds any longer.
    pub is_current: bool,
    /// How many to skip.
    pub offset: usize,
    /// The most to list.
    pub limit: usize,
}

impl Listing {
    pub(crate) fn page_of(&self, found: &[&Memory]) -> Listed {
        let page = found.iter().skip(self.offset).take(self.limit);
        Listed { total: found.len(), memories: page.map(|&memory| memory.clone()).collect() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_lists_and_nulls_are_tested_as_documented() {
        let is = |value| Test::OneOf(vec![value]);
        assert!(is(json!(3)).passes(&json!(3.0)));
        assert!(!is(json!(9_007_199_254_740_993_u64)).passes(&json!(9_007_199_254_740_992_u64)));
        assert!(is(json!("b")).passes(&json!(["a", "b"])));
        assert!(!Test::Present.passes(&Value::Null));
        assert!(Test::Above(json!(2)).passes(&json!(10)));
        assert!(!Test::Above(json!("2")).passes(&json!("10")) && !Test::Above(json!(2)).passes(&json!("10")));
    }

    #[test]
    fn a_key_with_a_dot_comes_before_a_nested_one() {
        let fields = json!({ "a.b": 1, "a": { "b": 2, "c": 3 } });
        let at = |path| value_at(fields.as_object().expect("an object"), path).cloned();
        assert_eq!([at("a.b"), at("a.c"), at("a.c.d")], [Some(json!(1)), Some(json!(3)), None]);
    }

    fn conditions() -> impl Strategy<Value = Condition> {
        let field = prop::sample::select(vec![Field::Namespace, Field::User, Field::Session]);
        let leaf = (field, "[ab]").prop_map(|(field, value)| Condition::is(field, value));
        leaf.prop_recursive(3, 12, 3, |part| {
            prop_oneof![
                prop::collection::vec(part.clone(), 0..3).prop_map(Condition::All),
                prop::collection::vec(part.clone(), 0..3).prop_map(Condition::Any),
                part.prop_map(Condition::negated),
            ]
        })
    }

    /// Whether a memory of the namespace "a" matches, given whether it has a user and its session.
    fn holds_in_a(condition: &Condition, has_user: bool, session: &str) -> bool {
        let holds = |part| holds_in_a(part, has_user, session);
        match condition {
            Condition::All(parts) => parts.iter().all(holds),
            Condition::Any(parts) => parts.iter().any(holds),
            Condition::Not(part) => !holds(part),
            Condition::Has(Field::Session, test) => test.passes_text(session),
            Condition::Has(field, test) => (has_user || *field == Field::Namespace) && test.passes_text("a"),
            Condition::OwnedBy(_) => false,
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_verdict_on_a_namespace_is_true_of_all_its_memories(
            condition in conditions(),
            has_user in any::<bool>(),
            session in "[ab]",
        ) {
            if let Some(verdict) = condition.verdict_in("a") {
                prop_assert_eq!(verdict, holds_in_a(&condition, has_user, &session));
            }
        }
    }
}
