//! Codex's rollouts. Only their events count: the other records repeat those, and add injected text.

use serde_json::Value;

use super::{Conversation, Log, owned, text_of};

#[derive(Default)]
pub struct Rollout {
    /// Its prompts come from another agent.
    is_of_subagent: bool,
    /// The place of each prompt.
    prompts: Vec<usize>,
}

impl Log for Rollout {
    fn read(&mut self, record: &Value, conversation: &mut Conversation) {
        let payload = &record["payload"];
        conversation.set_time(&record["timestamp"]);
        match record["type"].as_str() {
            _ if self.is_of_subagent => {}
            // A fork goes on with its parent's first record.
            Some("session_meta") if conversation.session.is_none() => {
                conversation.session = owned(&payload["id"]);
                conversation.cwd = payload["cwd"].as_str().map(Into::into);
                conversation.remote = owned(&payload["git"]["repository_url"]);
                self.is_of_subagent = payload["source"].get("subagent").is_some();
            }
            Some("turn_context") if payload["cwd"].is_string() => {
                conversation.cwd = payload["cwd"].as_str().map(Into::into);
            }
            Some("response_item") if payload["type"].as_str().is_some_and(|kind| kind.ends_with("_call")) => {
                conversation.drop_draft();
            }
            // The newer layout wraps each message as an item.
            Some("event_msg") if payload["type"] == "item_completed" => {
                self.read_event(&payload["item"], "content", conversation);
            }
            Some("event_msg") => self.read_event(payload, "message", conversation),
            _ => {}
        }
    }
}

impl Rollout {
    /// `field` is the one that has a message's text.
    fn read_event(&mut self, event: &Value, field: &str, conversation: &mut Conversation) {
        match event["type"].as_str() {
            Some("user_message" | "UserMessage") => {
                self.prompts.push(conversation.prompt(text_of(&event[field])))
            }
            // Some models give no phase, and then the last message of a turn is the reply.
            Some("agent_message" | "AgentMessage") => {
                conversation.drop_draft();
                if event["phase"] != "commentary" {
                    conversation.write(text_of(&event[field]));
                }
                if event["phase"] == "final_answer" {
                    conversation.end_turn();
                }
            }
            Some("task_complete") => conversation.end_turn(),
            Some("turn_aborted") => conversation.drop_draft(),
            Some("thread_rolled_back") => {
                let kept =
                    self.prompts.len().saturating_sub(event["num_turns"].as_u64().unwrap_or(0) as usize);
                if let Some(first) = self.prompts.drain(kept..).next() {
                    conversation.rewind_to(first);
                }
            }
            _ => {}
        }
    }
}
