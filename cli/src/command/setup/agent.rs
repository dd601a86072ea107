//! What differs between the agents: their files, their events and their replies.

use std::path::PathBuf;

use clap::ValueEnum;
use memlace_api::{Error, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::environment::variable;

/// A hook's timeout, which is long enough to start the daemon on a busy machine.
const HOOK_SECONDS: u32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Agent {
    ClaudeCode,
    ClaudeDesktop,
    Gemini,
    Codex,
    Cursor,
}

/// When a hook runs.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Moment {
    Start,
    Prompt,
    Reply,
}

/// An enum's value as the command line spells it.
pub(crate) fn spelling(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Agent {
    pub(super) fn server_file(self) -> Result<PathBuf> {
        match self {
            Self::ClaudeCode => Ok(folder("CLAUDE_CONFIG_DIR", "")?.join(".claude.json")),
            Self::ClaudeDesktop => {
                Ok(dirs::config_dir().ok_or_else(no_home_folder)?.join("Claude/claude_desktop_config.json"))
            }
            Self::Gemini => Ok(folder("GEMINI_CLI_HOME", "")?.join(".gemini/settings.json")),
            Self::Codex => Ok(folder("CODEX_HOME", ".codex")?.join("config.toml")),
            Self::Cursor => Ok(home()?.join(".cursor/mcp.json")),
        }
    }

    pub(super) fn hook_file(self) -> Result<Option<PathBuf>> {
        Ok(match self {
            Self::ClaudeCode => Some(folder("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json")),
            Self::ClaudeDesktop => None,
            Self::Gemini => Some(self.server_file()?),
            Self::Codex | Self::Cursor => Some(self.server_file()?.with_file_name("hooks.json")),
        })
    }

    /// The agent's name for a moment, if it has hooks.
    pub fn event(self, moment: Moment) -> Option<&'static str> {
        match (self, moment) {
            (Self::ClaudeCode | Self::Codex | Self::Gemini, Moment::Start) => Some("SessionStart"),
            (Self::ClaudeCode | Self::Codex, Moment::Prompt) => Some("UserPromptSubmit"),
            (Self::ClaudeCode | Self::Codex, Moment::Reply) => Some("Stop"),
            (Self::Gemini, Moment::Prompt) => Some("BeforeAgent"),
            (Self::Gemini, Moment::Reply) => Some("AfterAgent"),
            (Self::Cursor, Moment::Start) => Some("sessionStart"),
            (Self::Cursor, Moment::Prompt) => Some("beforeSubmitPrompt"),
            (Self::Cursor, Moment::Reply) => Some("afterAgentResponse"),
            (Self::ClaudeDesktop, _) => None,
        }
    }

    /// Whether a hook can put text before the model at this moment.
    pub fn takes_context(self, moment: Moment) -> bool {
        moment == Moment::Start || (moment == Moment::Prompt && self != Self::Cursor)
    }

    /// An item of an event's list that runs `command`.
    pub(super) fn hook_item(self, command: &str) -> Value {
        match self {
            Self::Cursor => json!({"command": command, "timeout": HOOK_SECONDS}),
            Self::Gemini => {
                json!({"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS * 1000}]})
            }
            _ => json!({"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]}),
        }
    }

    /// What a hook prints to put `context` before the model.
    pub fn hook_reply(self, event: &str, context: &str) -> Value {
        match self {
            Self::Cursor => json!({"additional_context": context}),
            _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}),
        }
    }

    /// Whether the agent would take part of `text` for a variable. None has a way to escape one.
    pub(super) fn expands(self, text: &str) -> bool {
        match self {
            Self::ClaudeCode | Self::Cursor => text.contains("${"),
            Self::Gemini => text
                .split('$')
                .skip(1)
                .any(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '{'))),
            Self::ClaudeDesktop | Self::Codex => false,
        }
    }

    /// What the user should know after installing hooks.
    pub(super) fn hook_note(self) -> Option<&'static str> {
        match self {
            Self::Codex => {
                Some("Codex skips a new or changed hook until you trust it: type /hooks in Codex.")
            }
            Self::Cursor => {
                Some("Cursor gets the briefing only: its prompt hook has no documented way to add context.")
            }
            _ => None,
        }
    }
}

/// The folder that a variable names, or else one in the home folder.
fn folder(name: &str, otherwise: &str) -> Result<PathBuf> {
    variable(name).map_or_else(|| Ok(home()?.join(otherwise)), |folder| Ok(folder.into()))
}

fn home() -> Result<PathBuf> {
    dirs::home_dir().ok_or_else(no_home_folder)
}

fn no_home_folder() -> Error {
    Error::invalid("there is no home folder to find the client's settings in; set HOME")
}
