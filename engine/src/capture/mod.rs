//! Turns of conversations with agents, whether a hook hands them over or a transcript holds them.
//!
//! Both go through [`Turn::into_memory`], so a turn that was captured is known again when it is imported.

mod injected;
mod project;
mod secrets;

use std::path::PathBuf;

pub use self::injected::{FRAME, typed};
pub(crate) use self::project::project_of_remote;
pub use self::project::{OPT_OUT, former_project_of, opted_out, project_of};
pub use self::secrets::{holds_secret, without_secrets};
use crate::time::Time;
use crate::{Limits, NewMemory, Role};

/// What stands for the middle of a turn that is too long.
const CUT: &str = "\n[…]\n";

/// A prompt or a final reply, as its client gives it.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    /// The text, with whatever the client added to it.
    pub text: String,
    /// Who said it.
    pub role: Role,
    /// The client's id for the conversation.
    pub session: Option<String>,
    /// When it was said; now by default.
    pub at: Option<Time>,
    /// The agent, such as `claude-code`.
    pub client: String,
    /// The folder that the agent worked in.
    pub cwd: Option<PathBuf>,
}

impl Turn {
    /// The memory to store, without injected text or secrets. There is none if nothing else is left, or if the
    /// turn's folder has opted out.
    pub fn into_memory(self, limits: &Limits) -> Option<NewMemory> {
        let text = typed(&self.text);
        if text.is_empty() || is_command(&text) || self.cwd.as_deref().and_then(opted_out).is_some() {
            return None;
        }
        Some(NewMemory {
            created_at: self.at,
            // Without a speaker, "I" is the user.
            speaker: (self.role == Role::Assistant).then(|| "assistant".to_owned()),
            session: self.session.filter(|session| !session.trim().is_empty()),
            role: Some(self.role),
            project: self.cwd.as_deref().and_then(project_of),
            written_by: Some(self.client),
            content: shortened(without_secrets(&text), limits.memory_bytes),
            ..NewMemory::default()
        })
    }
}

/// Whether the text is only a command to the client, such as `/clear`.
fn is_command(text: &str) -> bool {
    text.strip_prefix('/').is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c)))
}

/// Keeps both ends, since people write their request before or after what they paste.
fn shortened(text: String, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text;
    }
    let half = most_bytes.saturating_sub(CUT.len()) / 2;
    [&text[..text.floor_char_boundary(half)], &text[text.ceil_char_boundary(text.len() - half)..]].join(CUT)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(text: &str, role: Role, memory_bytes: usize) -> Option<NewMemory> {
        let (text, session, client) = (text.to_owned(), Some("s1".to_owned()), "codex".to_owned());
        let turn = Turn { text, role, session, at: None, client, cwd: Some("/no/such/orchard".into()) };
        turn.into_memory(&Limits { memory_bytes, ..Limits::default() })
    }

    #[test]
    fn only_a_reply_has_a_speaker() {
        let [prompt, reply] = [Role::User, Role::Assistant]
            .map(|role| stored(" Use DB_PASSWORD=hunter2\n", role, 99).expect("it has text"));
        assert_eq!((prompt.speaker, reply.speaker.as_deref()), (None, Some("assistant")));
        assert_eq!(prompt.content, "Use DB_PASSWORD=[secret]");
        assert_eq!(prompt.project.as_deref(), Some("/no/such/orchard"));
        assert_eq!((prompt.written_by.as_deref(), prompt.role), (Some("codex"), Some(Role::User)));
    }

    #[test]
    fn a_command_or_injected_text_alone_is_no_memory() {
        for text in [" ", "/clear", "<system-reminder>Be brief.</system-reminder>"] {
            assert!(stored(text, Role::User, 99).is_none(), "{text}");
        }
        assert!(stored("/health returns 500", Role::User, 99).is_some());
    }

    #[test]
    fn a_long_turn_keeps_both_ends() {
        let text = format!("Why this? {} Fix it.", "é".repeat(500));
        for limit in 40..44 {
            let content = stored(&text, Role::User, limit).expect("it has text").content;
            assert!(
                content.len() <= limit && content.starts_with("Why this?") && content.ends_with("Fix it.")
            );
        }
    }
}
