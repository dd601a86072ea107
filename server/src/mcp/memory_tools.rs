//! The tools that store, read, change and delete memories.

use memlace_api::{Edit, Error, Forget, Memory, NewMemory, Operation, Priority, Result, Time};
use memlace_engine::time;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::reply::{self, Cursor, PAGE_BYTES, compact, fill_page, page};
use super::tool::{Effect, RegisteredTool, Tool};
use crate::caller::Caller;

const MOST_LISTED: usize = 500;

pub(super) fn all() -> Vec<RegisteredTool> {
    vec![
        RegisteredTool::of::<AddMemory>(),
        RegisteredTool::of::<GetMemory>(),
        RegisteredTool::of::<GetAllMemories>(),
        RegisteredTool::of::<UpdateMemory>(),
        RegisteredTool::of::<RedactMemory>(),
        RegisteredTool::of::<DeleteMemory>(),
        RegisteredTool::of::<PruneMemories>(),
        RegisteredTool::of::<ForgetMemories>(),
        RegisteredTool::of::<DeduplicateMemories>(),
    ]
}

/// Store something worth remembering, and get its id and the facts found in it. Write whole
/// sentences with full names; "I" means the user. Give `content`, or `messages` to store several
/// memories, all or none.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct AddMemory {
    /// The text.
    content: Option<String>,
    /// A conversation. Each turn becomes a memory.
    messages: Option<Vec<Message>>,
    /// Any data of your own.
    metadata: Option<Map<String, Value>>,
    /// High-priority memories are part of every briefing.
    priority: Priority,
    /// Labels to filter by.
    tags: Option<Vec<String>>,
    /// When it was said, such as 2025-03-14; now by default.
    #[serde(deserialize_with = "time::optional")]
    created_at: Option<Time>,
    /// The speaker's time zone, such as Europe/Oslo, if it is not the machine's.
    timezone: Option<memlace_api::Timezone>,
    /// Who said it, if not the user.
    speaker: Option<String>,
    /// The conversation that it is part of.
    session: Option<String>,
    /// The folder or name of the only project that it is true of.
    project: Option<String>,
    /// Let it expire after this many days.
    ttl_days: Option<u32>,
    /// The ids of memories that it replaces.
    supersedes: Option<Vec<String>>,
    /// Store it even if the same text is stored already.
    skip_duplicate_check: bool,
    /// Reply at once, without the facts, which are found in the background.
    defer: bool,
    /// Has no effect: the reply always comes once the memory is on disk.
    #[serde(rename = "async")]
    _async: Option<bool>,
}

#[derive(Deserialize, JsonSchema, serde::Serialize)]
struct Message {
    /// user or assistant.
    role: Option<String>,
    content: String,
}

impl AddMemory {
    fn memory(&self, text: &str, role: Option<&String>, turns: &[Message]) -> NewMemory {
        let mut memory = NewMemory::new(text);
        memory.speaker =
            role.filter(|role| !role.eq_ignore_ascii_case("user")).or(self.speaker.as_ref()).cloned();
        // The session's id is a hash of the turns, so that the same conversation sent again is a duplicate.
        let conversation = || format!("c_{:.12x}", Sha256::digest(json!(turns).to_string()));
        memory.session = self.session.clone().or_else(|| (turns.len() > 1).then(conversation));
        (memory.priority, memory.created_at, memory.ttl_days) =
            (self.priority, self.created_at, self.ttl_days);
        (memory.timezone, memory.project) = (self.timezone, self.project.clone());
        memory.metadata = self.metadata.clone().unwrap_or_default();
        memory.tags = self.tags.clone().unwrap_or_default();
        memory.supersedes = self.supersedes.clone().unwrap_or_default();
        memory
    }
}

impl Tool for AddMemory {
    const NAME: &str = "add_memory";
    const EFFECT: Effect = Effect::Adds;

    fn run(mut self, caller: Caller) -> Result<Value> {
        self.project = caller.project(self.project)?;
        let turns = self.messages.as_deref().unwrap_or_default();
        let said = turns
            .iter()
            .filter(|turn| !turn.content.trim().is_empty())
            .map(|turn| self.memory(&turn.content, turn.role.as_ref(), turns));
        let alone = self
            .content
            .iter()
            .filter(|text| !text.trim().is_empty())
            .map(|text| self.memory(text, None, &[]));
        let memories: Vec<_> = alone.chain(said).map(|memory| caller.attributed(memory)).collect();
        let added = caller.deferring(self.defer).call(if self.skip_duplicate_check {
            Operation::add_unmerged(memories)
        } else {
            Operation::add_batch(memories)
        })?;
        let first =
            added.first().ok_or_else(|| Error::invalid("there is no text; give `content` or `messages`"))?;
        let relations = added.iter().flat_map(|added| &added.extraction.relations);
        let relations =
            relations.map(|found| json!([found.subject, found.predicate, found.object, found.status]));
        let is_new = added.iter().any(|added| !added.duplicate);
        let mut reply = json!({
            "status": if is_new { "Saved" } else { "Already saved" },
            "id": first.id,
            "ids": added.iter().take(MOST_LISTED).map(|added| &added.id).collect::<Vec<_>>(),
            "duplicate": !is_new,
            "facts": compact(relations.collect::<Vec<_>>()),
        });
        if let Some(warning) = added.iter().find_map(|added| added.warning.clone()) {
            reply["warning"] = warning.into();
        }
        Ok(reply)
    }
}

/// Read one memory in full, or its earlier versions.
#[derive(Deserialize, JsonSchema)]
struct GetMemory {
    memory_id: String,
    /// List its versions instead, the present one last.
    #[serde(default)]
    history: bool,
    #[serde(default)]
    cursor: Cursor,
}

impl Tool for GetMemory {
    const NAME: &str = "get_memory";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let (caller, id) = (caller.in_namespace_of(&self.memory_id)?, self.memory_id);
        if self.history {
            return page("versions", caller.call(Operation::history(id))?, &self.cursor, usize::MAX);
        }
        let memory = caller.call(Operation::get(id))?;
        let start = memory.content.floor_char_boundary(self.cursor.offset()?);
        let end = memory.content.floor_char_boundary(start + PAGE_BYTES);
        let mut reply = compact(&memory);
        reply["content"] = memory.content[start..end].into();
        reply["next_cursor"] = json!((end < memory.content.len()).then(|| end.to_string()));
        Ok(reply)
    }
}

/// List memories, the latest first, a page at a time. To find something, use search_memory.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct GetAllMemories {
    /// The most to list: 100 by default, and at most 500.
    limit: Option<usize>,
    /// How many to skip.
    offset: usize,
    cursor: Cursor,
    /// Also say what is held in memory; true by default.
    include_cache_stats: Option<bool>,
    /// Has no effect: the cache is never stale.
    #[serde(rename = "prefer_cache")]
    _prefer_cache: Option<bool>,
}

impl Tool for GetAllMemories {
    const NAME: &str = "get_all_memories";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let (offset, limit) =
            (self.cursor.offset()?.max(self.offset), self.limit.unwrap_or(100).clamp(1, MOST_LISTED));
        let listed = caller.call(Operation::list(offset, limit + 1))?;
        let (memories, next_cursor) = fill_page(listed.iter().map(reply::memory).map(compact), offset, limit);
        let total = caller.call(Operation::stats())?.memories;
        let mut reply = json!({ "memories": memories, "total": total, "next_cursor": next_cursor });
        if self.include_cache_stats != Some(false) {
            reply["cache"] = json!(caller.call(Operation::cache_stats())?);
        }
        Ok(reply)
    }
}

/// Correct a memory. It keeps its id and its old version, and the graph follows. For news of a
/// change, use add_memory instead.
#[derive(Deserialize, JsonSchema)]
struct UpdateMemory {
    memory_id: String,
    /// The new text.
    content: Option<String>,
    /// The tags, in place of the present ones.
    tags: Option<Vec<String>>,
    /// The metadata, in place of the present one.
    metadata: Option<Map<String, Value>>,
    priority: Option<Priority>,
    /// Days from now until it expires; 0 keeps it for ever.
    ttl_days: Option<u32>,
}

impl Tool for UpdateMemory {
    const NAME: &str = "update_memory";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut edit = Edit::default();
        (edit.content, edit.tags, edit.metadata) = (self.content, self.tags, self.metadata);
        (edit.priority, edit.ttl_days) = (self.priority, self.ttl_days);
        caller.in_namespace_of(&self.memory_id)?.call(Operation::edit(self.memory_id, edit)).map(compact)
    }
}

/// Remove a secret from a memory and all its versions, and erase it from the store's files. The
/// reply's `also_in` lists other memories that hold it.
#[derive(Deserialize, JsonSchema)]
struct RedactMemory {
    memory_id: String,
    /// The text to remove, exactly as it is written.
    remove: String,
}

impl Tool for RedactMemory {
    const NAME: &str = "redact_memory";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        caller
            .in_namespace_of(&self.memory_id)?
            .call(Operation::redact(self.memory_id, self.remove))
            .map(compact)
    }
}

/// Delete the memories that have expired, in every namespace unless one is named. They are in no result already.
#[derive(Deserialize, JsonSchema)]
struct PruneMemories {}

impl Tool for PruneMemories {
    const NAME: &str = "prune_memories";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        Ok(json!({ "deleted": caller.prune()? }))
    }
}

/// Delete one memory with its versions, and the facts that only it supports.
#[derive(Deserialize, JsonSchema)]
struct DeleteMemory {
    memory_id: String,
    /// Erase it from the store's files before replying, which is slower.
    #[serde(default)]
    purge: bool,
}

impl Tool for DeleteMemory {
    const NAME: &str = "delete_memory";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut which = Forget::id(&self.memory_id);
        which.purge = self.purge;
        let mut reply = json!(caller.in_namespace_of(&self.memory_id)?.call(Operation::forget(which))?);
        (reply["status"], reply["id"]) = ("Deleted".into(), self.memory_id.into());
        Ok(reply)
    }
}

/// Delete every memory that meets all the conditions given. This cannot be undone.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
struct ForgetMemories(Forget);

impl Tool for ForgetMemories {
    const NAME: &str = "forget_memories";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut which = self.0;
        // An empty project must not widen what is forgotten.
        which.project = caller.project(which.project.clone())?.or(which.project);
        Ok(json!(caller.call(Operation::forget(which))?))
    }
}

/// Find memories that say the same in other words and, unless it is a dry run, fold each group
/// into its fullest memory, whose history keeps the other texts. A statement is never grouped with
/// its denial, or with one that has other names, dates or figures.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct DeduplicateMemories {
    /// The least cosine between two duplicates; 0.85 by default.
    similarity_threshold: Option<f32>,
    /// Only report; true by default.
    dry_run: Option<bool>,
    cursor: Cursor,
}

impl Tool for DeduplicateMemories {
    const NAME: &str = "deduplicate_memories";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        let merges = self.dry_run == Some(false);
        let groups = caller.call(Operation::deduplicate(self.similarity_threshold, merges))?;
        let brief = |memory: &Memory| json!({ "id": memory.id, "content": memory.content.chars().take(200).collect::<String>() });
        let listed = groups.iter().map(|group| json!({ "kept": brief(&group.kept), "duplicates": group.duplicates.iter().map(brief).collect::<Vec<_>>() }));
        let mut reply = page("groups", listed, &self.cursor, usize::MAX)?;
        reply["duplicates"] = groups.iter().map(|group| group.duplicates.len()).sum::<usize>().into();
        reply["merged"] = merges.into();
        // Merged groups are gone, so there is no next page of them.
        if merges {
            reply["next_cursor"] = Value::Null;
        }
        Ok(reply)
    }
}
