//! Arguments that a tool does not have. Some clients add their own to every call, and those must not
//! fail it. But a mistyped filter or namespace must never be ignored.

use memlace_text::bare;
use serde_json::{Map, Value};

/// What Gemini CLI, Cursor and n8n add to a call for their own use.
const ADDED_BY_CLIENTS: [&str; 5] =
    ["wait_for_previous", "random_string", "toolCallId", "chatInput", "sessionId"];
/// Words that narrow or redirect a call, here or in other memory tools, under whichever name.
const MEANINGFUL: [&str; 22] = [
    "namespace",
    "user",
    "agent",
    "app",
    "run",
    "project",
    "filter",
    "tag",
    "category",
    "metadata",
    "entity",
    "session",
    "speaker",
    "since",
    "until",
    "after",
    "before",
    "date",
    "expir",
    "limit",
    "topk",
    "threshold",
];
const LONGEST_NAME: usize = 64;

/// Takes out the arguments that only the client has a use for.
pub(super) fn remove_clients_own(arguments: &mut Map<String, Value>) {
    arguments.retain(|name, _| !ADDED_BY_CLIENTS.contains(&name.as_str()));
}

/// Takes out the arguments that resemble none of the tool's, and returns their names.
pub(super) fn remove_unrelated(schema: &Value, arguments: &mut Map<String, Value>) -> Vec<String> {
    let own = schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let real: Vec<_> = own.chain(MEANINGFUL).map(bare).collect();
    let is_unrelated =
        |name: &&String| name.len() <= LONGEST_NAME && !real.iter().any(|real| resembles(&bare(name), real));
    let unrelated: Vec<_> = arguments.keys().filter(is_unrelated).cloned().collect();
    for name in &unrelated {
        arguments.remove(name);
    }
    unrelated
}

fn resembles(name: &str, real: &str) -> bool {
    let slips = if real.len() > 4 { 2 } else { 1 };
    name.contains(real) || real.contains(name) || strsim::osa_distance(name, real) <= slips
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_resembles_no_real_argument_is_removed() {
        let schema = json!({ "properties": { "query": {}, "tags": {}, "min_score": {}, "user_id": {} } });
        let kept =
            ["query", "qeury", "tagz", "tag", "minScore", "score", "userId", "namespace", "filters", "top_k"];
        let removed = ["explanation", "task_progress", "_trace"];
        let mut arguments = kept.iter().chain(&removed).map(|name| ((*name).to_owned(), json!(1))).collect();
        assert_eq!(remove_unrelated(&schema, &mut arguments), removed);
        assert!(arguments.len() == kept.len() && kept.iter().all(|name| arguments.contains_key(*name)));
    }
}
