//! A conversation in an export of claude.ai.

use std::collections::HashMap;

use serde_json::Value;

use super::claude_code::read_response;
use super::{Conversation, branch, items, owned, text_of};

pub fn read(chat: &Value, conversation: &mut Conversation) {
    conversation.session = owned(&chat["uuid"]);
    conversation.set_time(&chat["created_at"]);
    for message in kept(items(&chat["chat_messages"])) {
        conversation.set_time(&message["created_at"]);
        // Where there are blocks, `text` also has the model's thinking.
        let content = &message[if items(&message["content"]).is_empty() { "text" } else { "content" }];
        match message["sender"].as_str() {
            Some("human") => drop(conversation.prompt(text_of(content))),
            Some("assistant") => read_response(content, conversation),
            _ => {}
        }
        conversation.end_turn();
    }
}

/// The branch of the newest message, or all of them in an export that does not link them.
fn kept(messages: &[Value]) -> Vec<&Value> {
    let by_id: HashMap<_, _> = messages.iter().filter_map(|it| Some((it["uuid"].as_str()?, it))).collect();
    let parent = |message: &Value| by_id.get(message["parent_message_uuid"].as_str()?).copied();
    if !messages.iter().any(|message| parent(message).is_some()) {
        return messages.iter().collect();
    }
    branch(messages.iter().max_by_key(|message| message["created_at"].as_str()), parent)
}
