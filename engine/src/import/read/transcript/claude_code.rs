//! Claude Code's transcripts. A record is a prompt, a tool's result, or one block of a response.

use std::collections::HashSet;

use serde_json::Value;

use super::{Conversation, Log, items, owned, text_of};

const INTERRUPTED: &str = "[Request interrupted by user";

#[derive(Default)]
pub struct Transcript {
    /// A record may be written twice.
    seen: HashSet<String>,
    /// The parent and the place of each prompt. A second prompt with one parent takes the place of the first.
    prompts: Vec<(String, usize)>,
}

impl Log for Transcript {
    fn read(&mut self, record: &Value, conversation: &mut Conversation) {
        let is = |flag: &str| record[flag] == true;
        if is("isSidechain") || owned(&record["uuid"]).is_some_and(|id| !self.seen.insert(id)) {
            return;
        }
        (conversation.session, conversation.cwd) =
            (owned(&record["sessionId"]), record["cwd"].as_str().map(Into::into));
        conversation.set_time(&record["timestamp"]);
        let content = &record["message"]["content"];
        match record["type"].as_str() {
            Some("user") if is("isMeta") || is("isCompactSummary") => conversation.end_turn(),
            Some("user") => self.read_prompt(text_of(content), owned(&record["parentUuid"]), conversation),
            // The client writes its own errors as responses of this model.
            Some("assistant") if record["message"]["model"] == "<synthetic>" || is("isApiErrorMessage") => {}
            Some("assistant") => read_response(content, conversation),
            _ => {}
        }
    }
}

impl Transcript {
    fn read_prompt(&mut self, text: String, parent: Option<String>, conversation: &mut Conversation) {
        if text.is_empty() || text.starts_with(INTERRUPTED) {
            return conversation.drop_draft();
        }
        if let Some(edited) = self.prompts.iter().rposition(|(own, _)| Some(own) == parent.as_ref()) {
            conversation.rewind_to(self.prompts[edited].1);
            self.prompts.truncate(edited);
        }
        let place = conversation.prompt(text);
        self.prompts.extend(parent.map(|parent| (parent, place)));
    }
}

/// claude.ai's responses have the same blocks.
pub fn read_response(content: &Value, conversation: &mut Conversation) {
    for block in if content.is_array() { items(content) } else { std::slice::from_ref(content) } {
        match block["type"].as_str() {
            Some(kind) if kind.ends_with("tool_use") => conversation.drop_draft(),
            _ => conversation.write(text_of(block)),
        }
    }
}
