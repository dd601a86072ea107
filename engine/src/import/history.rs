//! Finds the transcripts that agents have left on this machine.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::read::{Client, decoded, with_head};

/// The transcripts of one agent.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct History {
    /// The agent's name, for people.
    pub agent: &'static str,
    /// The folder that it keeps its files in.
    pub folder: PathBuf,
    /// A file for each session, in the order of their paths.
    pub files: Vec<PathBuf>,
}

/// What each agent has, even if that is nothing.
pub fn local_history() -> Vec<History> {
    let chosen = |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let home = dirs::home_dir().unwrap_or_default();
    vec![
        history("Claude Code", chosen("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")), &["projects"], 2),
        history(
            "Codex",
            chosen("CODEX_HOME").unwrap_or(home.join(".codex")),
            &["archived_sessions", "sessions"],
            4,
        ),
        history("Gemini CLI", chosen("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"), &["tmp"], 3),
    ]
}

/// Below `depth` are only the sessions of subagents.
fn history(agent: &'static str, folder: PathBuf, places: &[&str], depth: usize) -> History {
    let walk =
        |place| WalkDir::new(folder.join(place)).max_depth(depth).follow_links(true).sort_by_file_name();
    let paths = places.iter().flat_map(walk).flatten().map(|entry| entry.into_path());
    History { agent, files: paths.filter(|path| is_transcript(path)).collect(), folder }
}

/// A file that cannot be opened counts, so that the import reports it.
fn is_transcript(path: &Path) -> bool {
    let is_json = path.extension().is_some_and(|extension| extension == "jsonl" || extension == "json");
    let head = || with_head(decoded(File::open(path).ok()?)).ok().map(|(head, _)| head);
    is_json && path.is_file() && head().is_none_or(|head| Client::of(&head).is_some())
}
