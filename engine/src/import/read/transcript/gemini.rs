//! Gemini CLI's sessions. A later record with a message's id replaces that message.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Conversation, Log, items, owned, text_of};

#[derive(Default)]
pub struct Session {
    cwd: Option<PathBuf>,
    is_of_subagent: bool,
    messages: Vec<Message>,
    /// By id, the place of each message.
    places: HashMap<String, usize>,
}

struct Message {
    line: usize,
    at: Value,
    is_prompt: bool,
    /// It calls a tool, or is a tool's result.
    is_work: bool,
    text: String,
}

impl Session {
    /// A session does not name its folder, but a file beside `chats` does.
    pub fn at(file: Option<&Path>) -> Self {
        let root = file
            .and_then(|file| std::fs::read_to_string(file.parent()?.with_file_name(".project_root")).ok());
        Self { cwd: root.map(|root| root.trim().into()), ..Self::default() }
    }

    fn put(&mut self, message: &Value, line: usize) {
        let (Some(id), Some(kind)) = (owned(&message["id"]), message["type"].as_str()) else { return };
        let is_result = items(&message["content"]).iter().any(|part| part.get("functionResponse").is_some());
        // `content` also has the files that `@` pulled in.
        let content =
            message.get("displayContent").filter(|typed| !typed.is_null()).unwrap_or(&message["content"]);
        let message = Message {
            line,
            at: message["timestamp"].clone(),
            is_prompt: kind == "user",
            is_work: is_result || !items(&message["toolCalls"]).is_empty(),
            text: if ["user", "gemini"].contains(&kind) { text_of(content) } else { String::new() },
        };
        let place = *self.places.entry(id).or_insert(self.messages.len());
        match self.messages.get_mut(place) {
            Some(earlier) => *earlier = message,
            None => self.messages.push(message),
        }
    }
}

impl Log for Session {
    fn read(&mut self, record: &Value, conversation: &mut Conversation) {
        let fields = record.get("$set").unwrap_or(record);
        conversation.session = owned(&fields["sessionId"]).or(conversation.session.take());
        self.is_of_subagent |= fields["kind"] == "subagent";
        if let Some(&first) = record["$rewindTo"].as_str().and_then(|id| self.places.get(id)) {
            self.messages.truncate(first);
            self.places.retain(|_, place| *place < first);
        }
        items(&fields["messages"])
            .iter()
            .chain([record])
            .for_each(|message| self.put(message, conversation.line));
    }

    fn finish(&mut self, conversation: &mut Conversation) {
        conversation.cwd = self.cwd.take();
        for message in self.messages.drain(..).filter(|_| !self.is_of_subagent) {
            conversation.line = message.line;
            conversation.set_time(&message.at);
            match message {
                Message { is_work: true, .. } => conversation.drop_draft(),
                Message { is_prompt: true, text, .. } => drop(conversation.prompt(text)),
                Message { text, .. } => conversation.write(text),
            }
        }
    }
}
