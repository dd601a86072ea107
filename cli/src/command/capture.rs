//! The `capture` command.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use memlace_api::{Error, Operation, Result};
use memlace_engine::capture::{OPT_OUT, project_of};
use serde::Serialize;

use crate::hindrance::{Hindrance, PAUSED};
use crate::render::{counted, say};
use crate::session::Session;
use crate::setup::agent::{Agent, spelling};
use crate::terminal::{FAINT, PLAIN, STRONG, Terminal, WARNING};
use crate::{files, setup};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Say whether turns are recorded here, from which agents, and how many are stored
    Status,
    /// Stop recording until `resume`
    Pause {
        /// Only in this folder and those below it
        folder: Option<PathBuf>,
    },
    /// Record again
    Resume {
        /// Only lift this folder's own pause
        folder: Option<PathBuf>,
    },
}

/// Whether an agent that works in one folder is recorded.
#[derive(Serialize)]
struct State {
    capturing: bool,
    paused: bool,
    /// Why it is not.
    reason: Option<String>,
    /// The agents whose hooks record into this store.
    clients: Vec<Agent>,
}

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    state: State,
    path: String,
    namespace: String,
    project: Option<String>,
    retention_days: u64,
    backlog: usize,
    backlog_error: Option<String>,
    turns: usize,
    projects: Vec<Project>,
}

#[derive(Serialize)]
struct Project {
    name: Option<String>,
    turns: usize,
}

impl Session {
    pub(super) fn capture(&mut self, command: Command) -> Result<()> {
        let here = files::absolute(Path::new("."))?;
        let (folder, pauses) = match command {
            Command::Status => return self.capture_status(&here),
            Command::Pause { folder } => (folder, true),
            Command::Resume { folder } => (folder, false),
        };
        let folder = folder
            .map(|folder| folder.canonicalize().map_err(|error| files::unreadable(&folder, error)))
            .transpose()?;
        let switch =
            folder.as_ref().map_or_else(|| self.client.store().join(PAUSED), |folder| folder.join(OPT_OUT));
        let outcome = match pauses {
            true => File::options().create(true).append(true).open(&switch).and_then(|file| file.sync_all()),
            false if switch.exists() => fs::remove_file(&switch),
            false => Ok(()),
        };
        outcome.map_err(|error| Error::file(&switch, error))?;
        self.out.reply(&self.capture_state(&folder.unwrap_or(here)), None, state)
    }

    fn capture_state(&self, folder: &Path) -> State {
        let store = self.client.store();
        let (clients, hindrance) = (setup::capturing_agents(store), Hindrance::find(store, Some(folder)));
        let not_set_up =
            "No agent records into this store. `memlace setup CLIENT --hooks --capture` sets one up.";
        let paused = matches!(hindrance, Some(Hindrance::Paused));
        let reason = hindrance.map(|it| it.to_string()).or(clients.is_empty().then(|| not_set_up.to_owned()));
        State { capturing: reason.is_none(), paused, reason, clients }
    }

    fn capture_status(&mut self, here: &Path) -> Result<()> {
        let (stats, counts) = (self.call(Operation::stats())?, self.call(Operation::turns_by_project())?);
        let found = Status {
            state: self.capture_state(here),
            path: stats.path,
            namespace: stats.namespace,
            project: project_of(here),
            retention_days: self.call(Operation::config())?["retention_days"].as_u64().unwrap_or_default(),
            backlog: stats.backlog,
            backlog_error: stats.backlog_error,
            turns: counts.iter().map(|(_, turns)| turns).sum(),
            projects: counts.into_iter().map(|(name, turns)| Project { name, turns }).collect(),
        };
        self.out.reply(&found, None, status)
    }
}

fn state(out: &mut Terminal, state: &State) -> io::Result<()> {
    match &state.reason {
        Some(reason) => out.line(0, &[(WARNING, reason)]),
        None => say(out, "Capture is on."),
    }
}

fn status(out: &mut Terminal, status: &Status) -> io::Result<()> {
    state(out, &status.state)?;
    let clients: Vec<_> = status.state.clients.iter().copied().map(spelling).collect();
    let kept = match status.retention_days {
        0 => "until they are forgotten".to_owned(),
        days => format!("for {}", counted(days as usize, "day", "days")),
    };
    let rows = [
        ("agents", Some(clients.join(", ")).filter(|_| !clients.is_empty())),
        ("store", Some(status.path.clone())),
        ("namespace", Some(status.namespace.clone())),
        ("this project", status.project.clone()),
        ("turns", Some(format!("{}, kept {kept}", status.turns))),
        ("backlog", Some(status.backlog.to_string())),
        ("backlog error", status.backlog_error.clone()),
    ];
    out.table(
        0,
        &[FAINT, PLAIN],
        rows.into_iter().filter_map(|(name, value)| Some(vec![name.to_owned(), value?])),
    )?;
    let row = |Project { name, turns }: &Project| {
        vec![name.as_deref().unwrap_or("(no project)").to_owned(), counted(*turns, "turn", "turns")]
    };
    out.table(2, &[STRONG, PLAIN], status.projects.iter().map(row))
}
