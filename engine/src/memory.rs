//! A memory, and the requests that make and change one.

mod attribution;
mod sentence_times;

use chrono::{NaiveDate, TimeDelta};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use self::sentence_times::SentenceTime;
pub(crate) use self::sentence_times::{Dating, Earlier};
use crate::labels::check_label;
use crate::time::{self, Time, Timezone};
use crate::{Error, Limits, Result};

/// One stored text, with what is known about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Memory {
    /// Unique within its namespace.
    pub id: String,
    /// The namespace that holds it.
    pub namespace: String,
    /// The text.
    pub content: String,
    /// When it was said.
    pub created_at: Time,
    /// The speaker's time zone, in which its days are counted. JSON leaves out UTC.
    #[serde(default, skip_serializing_if = "Timezone::is_utc")]
    pub timezone: Timezone,
    /// Sorted, without repeats.
    pub tags: Vec<String>,
    /// Who said it, and so whom "I" means.
    pub speaker: Option<String>,
    /// The conversation that it is a turn of.
    pub session: Option<String>,
    /// Which side of a conversation with an agent it was captured from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The project in which it was said. Without one it belongs to all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// How much it matters in a briefing.
    pub priority: Priority,
    /// When it leaves search and the graph.
    pub expires_at: Option<Time>,
    /// The caller's own data.
    pub metadata: Map<String, Value>,
    /// The file that it came from.
    pub source: Option<Source>,
    /// The client that stored it.
    pub written_by: Option<String>,
    /// Whose it is in Mem0's terms, if one of Mem0's clients wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mem0_owner: Option<Mem0Owner>,
    /// Every time that it was said, in order.
    pub said_at: Vec<Time>,
    /// When each run of its sentences was written, if it is a note that has grown over time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sentence_times: Vec<SentenceTime>,
    /// When this text was stored.
    pub stored_at: Time,
    /// The ids of the memories that it replaces.
    pub supersedes: Vec<String>,
    /// When its section left its file. It is in the trash from then on, and so in no reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub(crate) removed_at: Option<Time>,
}

impl Memory {
    /// The day on which it was said, for its speaker.
    pub fn day(&self) -> NaiveDate {
        self.timezone.day(self.created_at)
    }

    /// Whether it is an agent's reply.
    pub fn is_assistants(&self) -> bool {
        self.role == Some(Role::Assistant)
    }

    pub(crate) fn is_live(&self, now: Time) -> bool {
        self.removed_at.is_none() && self.expires_at.is_none_or(|expiry| now < expiry)
    }

    /// The path of its source, which is empty if it has none.
    pub(crate) fn file(&self) -> &str {
        self.source.as_ref().map_or("", |source| &source.path)
    }

    /// The times at which it was said that `is_meant` accepts. For each time, `is_meant` is shown the memory
    /// as if it had been said only then.
    #[doc(hidden)]
    pub fn sayings_where(&self, is_meant: impl Fn(&Self) -> bool) -> Vec<Time> {
        if self.said_at.len() < 2 {
            return is_meant(self).then_some(self.created_at).into_iter().collect();
        }
        let mut saying = self.clone();
        let is_meant = |time: &Time| {
            let is_repeat = *time != self.created_at;
            saying.stored_at = if is_repeat { self.stored_at.max(*time) } else { self.stored_at };
            (saying.created_at, saying.said_at) = (*time, vec![*time]);
            is_meant(&saying)
        };
        self.said_at.iter().copied().filter(is_meant).collect()
    }

    /// Passes each of its texts to `rewrite`: content, metadata, source path, tags, speaker, session and project.
    pub(crate) fn rewrite(&mut self, rewrite: &mut dyn FnMut(&mut String)) {
        let before = self.has_sentence_times().then(|| self.content.clone());
        rewrite(&mut self.content);
        if let Some(before) = before.filter(|before| *before != self.content) {
            self.follow_correction(&before);
        }
        rewrite_fields(&mut self.metadata, rewrite);
        self.source.iter_mut().for_each(|source| rewrite(&mut source.path));
        self.tags.iter_mut().for_each(&mut *rewrite);
        self.tags.retain(|tag| !tag.trim().is_empty());
        self.tags = sorted(std::mem::take(&mut self.tags));
        for label in [&mut self.speaker, &mut self.session, &mut self.project] {
            label.iter_mut().for_each(&mut *rewrite);
            label.take_if(|label| label.trim().is_empty());
        }
    }

    /// Whether both have one owner, one agent and one app, as Mem0's clients name them, or none.
    pub(crate) fn shares_agent_with(&self, other: &Self) -> bool {
        self.mem0_owner == other.mem0_owner
            && ["agent_id", "app_id"]
                .iter()
                .all(|field| self.metadata.get(*field) == other.metadata.get(*field))
    }

    /// Records that the same text was said again. Metadata fields that it already has keep their values.
    pub(crate) fn repeat(&mut self, again: &Self) {
        for time in &again.said_at {
            if let Err(place) = self.said_at.binary_search(time) {
                self.said_at.insert(place, *time);
            }
        }
        self.tags = sorted([self.tags.as_slice(), &again.tags].concat());
        self.supersedes = sorted([self.supersedes.as_slice(), &again.supersedes].concat());
        self.supersedes.retain(|id| *id != self.id);
        self.expires_at = self.expires_at.zip(again.expires_at).map(|(a, b)| a.max(b));
        self.priority = self.priority.max(again.priority);
        for (name, value) in &again.metadata {
            self.metadata.entry(name).or_insert_with(|| value.clone());
        }
    }

    pub(crate) fn check(&self, limits: &Limits) -> Result<()> {
        limits.check_memory(&self.content)?;
        let labels = [
            ("speaker", &self.speaker),
            ("session", &self.session),
            ("project", &self.project),
            ("client name", &self.written_by),
        ];
        let labels = labels.into_iter().filter_map(|(what, label)| Some((what, label.as_ref()?)));
        for (what, label) in labels.chain(self.tags.iter().map(|tag| ("tag", tag))) {
            check_label(what, label)?;
        }
        if !self.sentence_times.is_sorted_by_key(|run| run.start) {
            return Err(Error::invalid(
                "`sentence_times` is not in the order of the text; sort it or leave it out",
            ));
        }
        let runs = self.sentence_times.iter().flat_map(|run| run.open_since.iter().chain([&run.said_at]));
        if !self.said_at.iter().chain(&self.expires_at).chain(runs).all(|time| time::is_writable(*time)) {
            return Err(Error::invalid("a time is outside the years 1 to 9999; correct it"));
        }
        limits.check_nesting("the metadata", 1 + self.metadata.values().map(depth).max().unwrap_or(0))
    }
}

/// Passes every name, text and number in `fields` to `rewrite`. A number that it changes becomes text.
pub(crate) fn rewrite_fields(fields: &mut Map<String, Value>, rewrite: &mut dyn FnMut(&mut String)) {
    fn rewrite_value(value: &mut Value, rewrite: &mut dyn FnMut(&mut String)) {
        match value {
            Value::String(text) => rewrite(text),
            Value::Number(number) => {
                let mut text = number.to_string();
                rewrite(&mut text);
                if text != number.to_string() {
                    *value = text.into();
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| rewrite_value(item, rewrite)),
            Value::Object(fields) => rewrite_fields(fields, rewrite),
            _ => {}
        }
    }
    for (mut name, mut value) in std::mem::take(fields) {
        rewrite(&mut name);
        rewrite_value(&mut value, rewrite);
        fields.insert(name, value);
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

/// How much a memory matters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Priority {
    /// Left out of briefings.
    Low,
    /// The default.
    #[default]
    Medium,
    /// Part of every briefing.
    High,
}

/// A side of a conversation between a user and an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// A prompt.
    User,
    /// A reply. It counts for less than the user's words, and overrules none of them.
    Assistant,
}

/// Whom a memory that one of Mem0's clients wrote belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mem0Owner {
    /// The user whom its namespace is named after.
    User,
    /// Only its agent, app or run: it was written without a user.
    Agent,
}

/// Where in a file a memory came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Source {
    /// The file.
    pub path: String,
    /// Its first line, counted from 1.
    pub start_line: Option<u64>,
    /// Its last line.
    pub end_line: Option<u64>,
}

/// A memory to store. Only `content` is required.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct NewMemory {
    /// The text.
    pub content: String,
    /// The caller's own id. A memory with one is never merged with another.
    #[serde(deserialize_with = "text_or_number")]
    pub id: Option<String>,
    /// When it was said; now by default.
    #[serde(deserialize_with = "time::optional")]
    pub created_at: Option<Time>,
    /// The speaker's time zone, for words such as "yesterday". By default it is the offset written in
    /// `created_at`, or else the machine's.
    pub timezone: Option<Timezone>,
    /// Labels to filter by.
    #[serde(deserialize_with = "null_as_default")]
    pub tags: Vec<String>,
    /// Who said it.
    pub speaker: Option<String>,
    /// The conversation that it is a turn of.
    #[serde(deserialize_with = "text_or_number")]
    pub session: Option<String>,
    /// Which side of a conversation with an agent it was captured from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The project in which it was said. Without one it belongs to all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// How much it matters in a briefing.
    #[serde(deserialize_with = "null_as_default")]
    pub priority: Priority,
    /// When it leaves search and the graph.
    #[serde(deserialize_with = "time::optional_until")]
    pub expires_at: Option<Time>,
    /// The expiry, in days from now.
    pub ttl_days: Option<u32>,
    /// The caller's own data.
    #[serde(deserialize_with = "null_as_default")]
    pub metadata: Map<String, Value>,
    /// The file that it came from.
    pub source: Option<Source>,
    /// The client that stores it.
    pub written_by: Option<String>,
    /// Whose it is in Mem0's terms. Mem0's clients delete in bulk only the memories that have this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mem0_owner: Option<Mem0Owner>,
    /// Other times that it was said.
    #[serde(deserialize_with = "null_as_default")]
    pub said_at: Vec<Time>,
    /// When each run of its sentences was written, for a note that comes from an export.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "null_as_default")]
    pub(crate) sentence_times: Vec<SentenceTime>,
    /// When it was first stored, for a memory that comes from an export.
    #[serde(deserialize_with = "time::optional")]
    pub stored_at: Option<Time>,
    /// The ids of the memories that it replaces.
    #[serde(deserialize_with = "null_as_default")]
    pub supersedes: Vec<String>,
}

impl NewMemory {
    /// A memory said now.
    pub fn new(content: impl Into<String>) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    /// The memory as it will be stored. Its id is empty until the ledger allots one.
    pub(crate) fn into_memory(self, namespace: &str, limits: &Limits) -> Result<Memory> {
        if let Some(id) = &self.id {
            check_label("id", id)?;
        }
        let now = time::now();
        let created_at = self.created_at.unwrap_or(now);
        // Only exports have `stored_at`, and they name every zone but UTC.
        let timezone = self.timezone.or(self.stored_at.map(|_| Timezone::UTC));
        let memory = Memory {
            id: self.id.unwrap_or_default(),
            namespace: namespace.to_owned(),
            content: self.content,
            created_at,
            timezone: timezone.unwrap_or_else(Timezone::machine),
            tags: sorted(self.tags),
            speaker: self.speaker,
            session: self.session,
            role: self.role,
            project: self.project,
            priority: self.priority,
            expires_at: self.expires_at.or(expiry(self.ttl_days.unwrap_or(0))?),
            metadata: self.metadata,
            source: self.source,
            written_by: self.written_by,
            mem0_owner: self.mem0_owner,
            said_at: sorted([self.said_at, vec![created_at]].concat()),
            sentence_times: self.sentence_times,
            stored_at: self.stored_at.unwrap_or(now),
            supersedes: sorted(self.supersedes),
            removed_at: None,
        };
        memory.check(limits).map(|()| memory)
    }
}

impl<T: AsRef<str>> From<T> for NewMemory {
    fn from(content: T) -> Self {
        Self::new(content.as_ref())
    }
}

/// Zero days means no expiry.
fn expiry(ttl_days: u32) -> Result<Option<Time>> {
    let expiry = time::now()
        .checked_add_signed(TimeDelta::days(ttl_days.into()))
        .filter(|time| time::is_writable(*time));
    let expiry = expiry.ok_or_else(|| {
        Error::invalid(format!("{ttl_days} days is too long; use 0 to keep a memory for ever"))
    })?;
    Ok((ttl_days > 0).then_some(expiry))
}

fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> std::result::Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

fn text_or_number<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(serde::de::Error::custom("an id must be text or a number")),
    }
}

/// Changes to a memory. What is `None` stays as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Edit {
    /// The new text.
    pub content: Option<String>,
    /// The tags, in place of the present ones.
    pub tags: Option<Vec<String>>,
    /// Days from now until it expires; 0 keeps it for ever.
    pub ttl_days: Option<u32>,
    /// When it expires, in place of `ttl_days`.
    #[serde(deserialize_with = "time::optional_until")]
    pub expires_at: Option<Time>,
    /// The new priority.
    pub priority: Option<Priority>,
    /// The metadata, in place of the present one.
    pub metadata: Option<Map<String, Value>>,
}

impl Edit {
    pub(crate) fn applied_to(&self, memory: &Memory) -> Result<Memory> {
        let mut edited = memory.clone();
        if let Some(content) = self.content.as_ref().filter(|content| **content != memory.content) {
            edited.content.clone_from(content);
            edited.follow_correction(&memory.content);
            edited.stored_at = time::now();
        }
        edited.tags = self.tags.clone().map_or(edited.tags, sorted);
        edited.expires_at = self.expires_at.or(self.ttl_days.map_or(Ok(edited.expires_at), expiry)?);
        edited.priority = self.priority.unwrap_or(edited.priority);
        edited.metadata = self.metadata.clone().unwrap_or(edited.metadata);
        Ok(edited)
    }
}

/// A memory as it stood between two edits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Version {
    /// Counted from 1.
    pub version: u32,
    /// When an edit replaced it; `None` for the present version.
    pub replaced_at: Option<Time>,
    /// The memory.
    #[serde(flatten)]
    pub memory: Memory,
}

impl Version {
    /// Numbers a memory's earlier versions, each given with the time it was replaced.
    pub(crate) fn earlier(kept: Vec<(Memory, Time)>) -> Vec<Self> {
        (1..)
            .zip(kept)
            .map(|(version, (memory, until))| Self { version, replaced_at: Some(until), memory })
            .collect()
    }
}

pub(crate) fn unknown_memory(namespace: &str, id: &str) -> Error {
    Error::not_found(format!(
        "no memory has the id {id:?} in the namespace {namespace:?}; `memlace list` shows the ids"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::memory;

    #[test]
    fn a_repeat_merges_tags_and_keeps_the_longer_life() {
        let mut first = Memory { tags: vec!["b".into()], expires_at: Some(time::now()), ..memory("Tea.") };
        let earlier = vec![Time::UNIX_EPOCH];
        first.repeat(&Memory { tags: vec!["a".into(), "b".into()], said_at: earlier, ..memory("Tea.") });
        assert_eq!(first.tags, ["a", "b"]);
        assert_eq!((first.expires_at, first.said_at), (None, vec![Time::UNIX_EPOCH, first.created_at]));
    }

    #[test]
    fn a_rewrite_reaches_nested_names_and_numbers() {
        let metadata = serde_json::json!({"pin4471": [{"code": 4471, "floor": 2}]});
        let mut door = Memory { tags: vec!["4471".into()], ..memory("PIN 4471") };
        door.metadata = metadata.as_object().cloned().unwrap_or_default();
        door.rewrite(&mut |text| *text = text.replace("4471", ""));
        assert!(door.tags.is_empty() && door.content == "PIN ");
        assert_eq!(Value::from(door.metadata), serde_json::json!({"pin": [{"code": "", "floor": 2}]}));
    }

    #[test]
    fn a_time_to_live_that_no_date_can_hold_is_refused() {
        assert!(expiry(u32::MAX).is_err() && expiry(0).is_ok_and(|time| time.is_none()));
    }
}
