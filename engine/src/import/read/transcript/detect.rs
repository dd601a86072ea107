//! Tells which client wrote a transcript, from the names of its first records' fields.

use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use crate::import::convert::is_content;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Client {
    ChatGpt,
    ClaudeAi,
    ClaudeCode,
    Codex,
    /// Older versions wrote a session as one JSON object.
    Gemini {
        is_one_object: bool,
    },
}

impl Client {
    /// `head` is the start of the input.
    pub fn of(head: &str) -> Option<Self> {
        let start = head.trim_start();
        let first = field_names(start.strip_prefix('[').unwrap_or(start));
        let has = |wanted: &str| first.iter().any(|name| name == wanted);
        let is_linked = |line| field_names(line).iter().any(|name| name == "parentUuid");
        let is_geminis = |line: &str| {
            crate::json::parse::<serde_json::Value>(line).is_ok_and(|row| row["type"] == "gemini")
        };
        Some(match () {
            // Claude Code logs a prompt that has to wait with its `content`.
            _ if has("operation") && has("sessionId") => Self::ClaudeCode,
            _ if first.iter().any(|name| is_content(name)) => return None,
            _ if has("mapping") => Self::ChatGpt,
            _ if has("chat_messages") => Self::ClaudeAi,
            _ if has("projectHash") => Self::Gemini { is_one_object: has("messages") },
            _ if has("payload") && start.contains("\"session_meta\"") => Self::Codex,
            _ if start.starts_with('{')
                && has("type")
                && ["leafUuid", "sessionId", "snapshot"].into_iter().any(has) =>
            {
                Self::ClaudeCode
            }
            // These tell a log whose first line is damaged. As plain rows, it would keep its secrets.
            _ if start.lines().any(is_linked) => Self::ClaudeCode,
            _ if start.lines().any(is_geminis) => Self::Gemini { is_one_object: false },
            _ => return None,
        })
    }

    pub fn required(head: &str) -> Result<Self> {
        Self::of(head).ok_or_else(|| {
            Error::invalid(
                "it is no transcript of Claude Code, Codex or Gemini CLI, and no export of ChatGPT or claude.ai; import it in another format",
            )
        })
    }
}

/// The names of an object's own fields, as far as the text goes.
pub fn field_names(object: &str) -> Vec<String> {
    struct Names<'a>(&'a mut Vec<String>);

    impl<'de> Visitor<'de> for Names<'_> {
        type Value = ();

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<(), A::Error> {
            while let Some(name) = fields.next_key()? {
                self.0.push(name);
                fields.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut names = Vec::new();
    // The text may end in the middle of the object.
    serde_json::Deserializer::from_str(object).deserialize_map(Names(&mut names)).ok();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_records_own_fields_tell_its_client() {
        assert_eq!(Client::of("[\n{\"title\": \"A\", \"mapping\": {\"cut"), Some(Client::ChatGpt));
        assert_eq!(
            Client::of("{\"type\": \"new\"}\n{\"parentUuid\": null, \"mess"),
            Some(Client::ClaudeCode)
        );
        let damaged = "ons\": 1}\n{\"id\": \"a\", \"type\": \"gemini\", \"content\": \"A\"}";
        assert_eq!(Client::of(damaged), Some(Client::Gemini { is_one_object: false }));
        for other in [r#"{"metadata": {"mapping": 1}}"#, r#"{"content": "A", "mapping": 1}"#, "mapping"] {
            assert_eq!(Client::of(other), None, "{other}");
        }
    }
}
