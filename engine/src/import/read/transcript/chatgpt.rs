//! A conversation in an export of ChatGPT. It is a tree, of which the user last saw one branch.

use serde_json::Value;

use super::{Conversation, branch, items, owned};

/// Characters for private use, between which ChatGPT writes a citation or a widget.
const MARKUP: [char; 2] = ['\u{E200}', '\u{E201}'];

pub fn read(chat: &Value, conversation: &mut Conversation) {
    conversation.session = owned(&chat["conversation_id"]).or(owned(&chat["id"]));
    conversation.set_time(&chat["create_time"]);
    let node = |id: &Value| chat["mapping"].get(id.as_str()?);
    let newest = || {
        let time = |node: &&Value| node["message"]["create_time"].as_f64().unwrap_or_default();
        chat["mapping"].as_object()?.values().max_by(|a, b| time(a).total_cmp(&time(b)))
    };
    for node in branch(node(&chat["current_node"]).or_else(newest), |child| node(&child["parent"])) {
        let message = &node["message"];
        if message["metadata"]["is_visually_hidden_from_conversation"] == true {
            continue;
        }
        conversation.set_time(&message["create_time"]);
        let is_for_tool = message["recipient"].as_str().is_some_and(|recipient| recipient != "all");
        match message["author"]["role"].as_str() {
            Some("user") if !is_for_tool => drop(conversation.prompt(text(&message["content"]))),
            Some("assistant") if is_for_tool || message["channel"] == "commentary" => {
                conversation.drop_draft()
            }
            Some("assistant") => conversation.write(text(&message["content"])),
            _ => {}
        }
        if message["end_turn"] == true {
            conversation.end_turn();
        }
    }
}

/// What was typed or, in a voice chat, spoken.
fn text(content: &Value) -> String {
    let is_text = content["content_type"] == "text" || content["content_type"] == "multimodal_text";
    let parts = items(&content["parts"]).iter().filter(|_| is_text).filter_map(|part| {
        part.as_str().or(part["text"].as_str().filter(|_| part["content_type"] == "audio_transcription"))
    });
    let text = parts.collect::<Vec<_>>().join("\n");
    let pieces = text.split(MARKUP[0]).map(|piece| match piece.split_once(MARKUP[1]) {
        Some((markup, after)) => entity_name(markup).unwrap_or_default() + after,
        None => piece.to_owned(),
    });
    pieces.collect()
}

/// A name in a reply may be a widget, with its type before it and a description after it.
fn entity_name(markup: &str) -> Option<String> {
    owned(&crate::json::parse::<Value>(markup.strip_prefix("entity\u{E202}")?).ok()?[1])
}
