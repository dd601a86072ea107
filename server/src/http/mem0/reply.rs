//! Memories and their versions in Mem0's form.

use memlace_api::condition::Field;
use memlace_api::{Memory, Version};
use serde_json::{Map, Value, json};

use super::ids::IdKind;

pub(super) fn memory(memory: &Memory) -> Value {
    let mut metadata: Map<_, _> = memory.metadata.clone();
    let [agent, app] = IdKind::IN_METADATA.map(|kind| metadata.remove(kind.argument()));
    json!({
        "id": memory.id,
        "memory": memory.content,
        "user_id": Field::User.text(memory),
        "agent_id": agent,
        "app_id": app,
        "run_id": memory.session,
        // The service gives the run under this name in a list, and under the other in a search.
        "session_id": memory.session,
        "actor_id": memory.speaker,
        "role": memory.role,
        "metadata": metadata,
        "categories": memory.tags,
        "created_at": memory.created_at,
        "updated_at": memory.stored_at,
        "expiration_date": memory.expires_at.map(memlace_engine::time::day),
    })
}

/// Only the id, the score and these fields, if any are named.
pub(super) fn with_only_fields(mut memory: Value, fields: &[String]) -> Value {
    if let Some(all) = memory.as_object_mut().filter(|_| !fields.is_empty()) {
        all.retain(|name, _| name == "id" || name == "score" || fields.contains(name));
    }
    memory
}

/// The changes that made the versions, the earliest first.
pub(super) fn history(versions: &[Version]) -> Value {
    let earlier = [None].into_iter().chain(versions.iter().map(Some));
    let changes = versions.iter().zip(earlier).map(|(Version { version, memory, .. }, before)| {
        let now = self::memory(memory);
        let at = before.and_then(|before| before.replaced_at).unwrap_or(memory.stored_at);
        json!({
            "id": format!("{}.{version}", memory.id),
            "memory_id": memory.id,
            "event": if before.is_some() { "UPDATE" } else { "ADD" },
            "old_memory": before.map(|before| &before.memory.content),
            "new_memory": memory.content,
            "input": [],
            "user_id": Field::User.text(memory),
            "metadata": now["metadata"],
            "categories": memory.tags,
            "created_at": at,
            "updated_at": at,
        })
    });
    changes.collect()
}
