//! The `setup` command.

pub(super) mod agent;
mod file;
mod hooks;
mod json;
mod launch;
mod report;
mod scope;
mod server;
mod step;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use memlace_api::language_model::CAPTURE_VARIABLE;
use memlace_api::{Error, Result};
use memlace_engine::Store;

use self::agent::{Agent, spelling};
use self::file::SettingsFile;
use self::launch::Launch;
use self::report::Report;
use self::scope::Scope;
use self::step::Step;
use crate::hindrance::Hindrance;
use crate::terminal::Terminal;

#[derive(Debug, clap::Args)]
pub(super) struct Flags {
    /// Whose settings to change
    client: Agent,
    /// Also add a briefing at the start of a session, and recall on each prompt
    #[arg(long, default_value_if("capture", "true", "true"))]
    hooks: bool,
    /// Also record each prompt and each final reply in the store; implies --hooks
    #[arg(long)]
    capture: bool,
    /// Offer the reference memory server's tools instead of memlace's
    #[arg(long, value_name = "SET", value_parser = ["reference"])]
    tools: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Remove the server and the hooks
    #[arg(long)]
    undo: bool,
}

impl Flags {
    /// The store that the client is set up with, unless it has been moved away.
    pub fn installed_store(&self) -> Option<PathBuf> {
        self.installed_scope().store.filter(|store| store.is_absolute() && store.is_dir())
    }

    /// The flags in the installed entry. A file that cannot be read counts as having none, and the step that
    /// edits it reports the error.
    fn installed_scope(&self) -> Scope {
        let file = self.client.server_file().and_then(|path| SettingsFile::open(&path)).ok();
        Scope::of(&file.and_then(|file| server::arguments(&file.text, self.client)).unwrap_or_default())
    }

    fn steps(&self) -> Result<Vec<(Step, PathBuf)>> {
        let (server, hooks) = match (self.undo, self.hooks) {
            (true, _) => (Step::RemoveServer, Step::RemoveHooks),
            (false, true) => (Step::AddServer, Step::AddHooks),
            (false, false) => (Step::AddServer, Step::RefreshHooks),
        };
        let mut steps = vec![(server, self.client.server_file()?)];
        match self.client.hook_file()? {
            Some(file) => steps.push((hooks, file)),
            None if self.hooks => {
                return Err(Error::invalid(format!(
                    "{} has no hooks; leave out --hooks and --capture",
                    spelling(self.client)
                )));
            }
            None => {}
        }
        Ok(steps)
    }
}

/// The agents whose hooks record into this store.
pub(super) fn capturing_agents(store: &Path) -> Vec<Agent> {
    let store_of =
        |agent| installed_capture(&Launch::new(agent, store, None, None).ok()?)?.store?.canonicalize().ok();
    Agent::value_variants()
        .iter()
        .copied()
        .filter(|&agent| store_of(agent).as_deref() == Some(store))
        .collect()
}

fn installed_capture(launch: &Launch) -> Option<Scope> {
    hooks::capturing(&SettingsFile::open(&launch.agent.hook_file().ok()??).ok()?.text, launch)
}

/// What will be recorded, where, and how to stop it.
fn capture_notes(agent: Agent, store: &Path, namespace: Option<&str>) -> Vec<String> {
    let namespace = namespace.map(|name| format!(", in the namespace {name:?}")).unwrap_or_default();
    let team = if Store::is_shared(store) {
        " That is a team's store, so its other members can read them."
    } else {
        ""
    };
    let mut notes = vec![
        format!(
            "Each prompt and each final reply in {} will be recorded in {}{namespace}, with its session, time and project.{team}",
            spelling(agent),
            store.display()
        ),
        "Secrets that memlace recognises are replaced first. Tool calls and their output are not recorded."
            .to_owned(),
        format!(
            "To stop, run `memlace capture pause`, with a folder to stop only there, or set {CAPTURE_VARIABLE}=off."
        ),
    ];
    notes.extend(Hindrance::find(store, None).map(|hindrance| hindrance.to_string()));
    notes
}

pub(super) fn run(flags: Flags, store: &Path, namespace: Option<&str>, out: &mut Terminal) -> Result<()> {
    let installed = flags.installed_scope();
    let kept_pin = installed.namespace.as_deref().filter(|_| namespace.is_none() && !flags.undo);
    let tools = flags.tools.clone().or(installed.tools);
    let mut launch = Launch::new(flags.client, store, namespace.or(kept_pin), tools)?;
    let was_capturing = installed_capture(&launch).is_some();
    launch.captures = !flags.undo && (flags.capture || (was_capturing && !flags.hooks));
    if !flags.undo {
        launch.check()?;
    }
    // Gemini keeps servers and hooks in one file.
    let (mut files, mut changes) = (BTreeMap::new(), Vec::new());
    for (step, path) in flags.steps()? {
        let file = match files.entry(path.clone()) {
            Entry::Occupied(opened) => opened.into_mut(),
            Entry::Vacant(place) => place.insert(SettingsFile::open(&path)?),
        };
        changes.extend(step.apply(file, &launch)?);
    }
    let pin_note =
        |name| format!("It stays pinned to the namespace {name:?}. To lift that, use --undo first.");
    let mut notes = Vec::from_iter(kept_pin.map(pin_note));
    if !flags.undo && (flags.hooks || changes.iter().any(|change| change.part == "hooks")) {
        notes.extend(flags.client.hook_note().map(str::to_owned));
    }
    if launch.captures {
        notes.extend(capture_notes(flags.client, store, namespace.or(kept_pin)));
    } else if was_capturing {
        notes.push(format!(
            "This stops recording {}. The turns that are stored stay.",
            spelling(flags.client)
        ));
    }
    if !flags.dry_run && !changes.is_empty() {
        file::save(&files.values().filter(|file| file.is_changed()).collect::<Vec<_>>())?;
        notes.push(format!("Restart {} for this to take effect.", spelling(flags.client)));
    }
    let report = Report { client: flags.client, dry_run: flags.dry_run, undo: flags.undo, changes, notes };
    out.reply(&report, None, report::render)
}
