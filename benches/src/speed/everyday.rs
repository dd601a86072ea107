//! What agents and note-takers wait for: a hook, an import of past conversations, and a sync of one note.
//!
//! These run the built command on new stores, so they need no filled store and no Python.

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta};
use clap::{Args, ValueEnum};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use super::daemon::Daemon;
use super::machine;
use super::table::{self, Bar, Figure, grouped};
use super::timing::{Times, milliseconds};
use crate::{Result, sets};

const TURNS: usize = 10_000;
/// How many turns the baseline imports. All of them would take it minutes.
const WAITED_TURNS: usize = 300;
const SESSION_TURNS: usize = 50;
const HOOKS: usize = 60;
const NOTES: usize = 5000;
const FEW_NOTES: usize = 50;
const EDITS: usize = 9;
/// A word that only the last turn has.
const LAST_WORD: &str = "zyzzyva";

#[derive(Args)]
pub struct Options {
    /// Its memories are the texts of the turns and the notes
    set: PathBuf,
    /// Run only this part
    #[arg(long, value_name = "PART")]
    only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Capture,
    Vault,
}

#[derive(Deserialize)]
struct Text {
    content: String,
}

struct Bench {
    texts: Vec<Text>,
    scratch: TempDir,
}

pub fn run(Options { set, only }: Options, stores: &Path) -> Result<()> {
    let texts: Vec<Text> = sets::rows(&set.join("memories.jsonl"))?;
    if texts.is_empty() {
        return Err(format!("{} has no memories; give another set", set.display()).into());
    }
    // The system's temporary folder may be in memory, where a write costs less.
    fs::create_dir_all(stores)?;
    let bench = Bench { texts, scratch: TempDir::with_prefix_in("scratch-", stores.canonicalize()?)? };
    println!("{}\n", machine::describe()?);
    table::print_heading();
    if only != Some(Part::Vault) {
        bench.capture()?;
    }
    if only != Some(Part::Capture) {
        let (few, many) = (bench.sync_one_note(FEW_NOTES)?, bench.sync_one_note(NOTES)?);
        let work = format!("`sync` of one changed note among {}", grouped(NOTES));
        table::print(&work, &many, &format!("among {FEW_NOTES}"), Some(&few), Bar::AtMost(1000.0));
    }
    Ok(())
}

impl Bench {
    fn text(&self, number: usize) -> &str {
        &self.texts[number % self.texts.len()].content
    }

    fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.scratch.path().join(name);
        Ok(fs::create_dir(&folder).map(|()| folder)?)
    }

    /// A daemon on a new store, with its models loaded.
    fn daemon(&self, name: &str) -> Result<Daemon> {
        let daemon = Daemon::start(&self.folder(name)?)?;
        daemon.run(&["add", "Ada Voss lives in Porto."])?;
        daemon.search("Ada").map(|()| daemon)
    }

    fn capture(&self) -> Result<()> {
        let daemon = self.daemon("waiting")?;
        let waiting =
            self.seconds_until_found(&daemon, WAITED_TURNS, &[])? * (TURNS as f64 / WAITED_TURNS as f64);
        let add = |number| milliseconds(|| daemon.run(&["add", "--", self.text(number)]));
        let adds: Times = (0..HOOKS).map(add).collect::<Result<_>>()?;
        let print_reply = |daemon, circumstance: &str| -> Result<()> {
            let ours = self.time_hook(daemon, &["reply", "--capture"], "last_assistant_message", 0)?;
            let work = format!("Capturing a reply, {circumstance}");
            table::print(&work, &ours, "`add`, which waits for the models", Some(&adds), Bar::AtMost(50.0));
            Ok(())
        };
        print_reply(&daemon, &format!("at {WAITED_TURNS} turns"))?;
        machine::wait_until_quiet(daemon.id())?;
        let recall = self.time_hook(&daemon, &["prompt"], "prompt", HOOKS)?;
        let both = self.time_hook(&daemon, &["prompt", "--capture"], "prompt", 2 * HOOKS)?;
        table::print(
            "Capturing a prompt, with recall",
            &both,
            "recall alone",
            Some(&recall),
            Bar::MillisecondsMore(50.0),
        );
        machine::wait_until_quiet(daemon.id())?;

        let daemon = self.daemon("deferring")?;
        let ours = self.seconds_until_found(&daemon, TURNS, &["--defer"])?;
        table::print(
            &format!("`import --defer` of {} turns, until the last is found", grouped(TURNS)),
            Figure::new(ours, "s"),
            &format!("without `--defer`, scaled up from {WAITED_TURNS}"),
            Some(Figure::new(waiting, "s")),
            Bar::AtMost(10.0),
        );
        print_reply(&daemon, "while the models read those")
    }

    /// Imports a transcript of Claude Code's, and searches for its last turn.
    fn seconds_until_found(&self, daemon: &Daemon, turns: usize, flags: &[&str]) -> Result<f64> {
        let line = |number: usize| {
            let role = if number.is_multiple_of(2) { "user" } else { "assistant" };
            let text = format!("{} {}", self.text(number), if number == turns - 1 { LAST_WORD } else { "" });
            let turn = json!({
                "type": role,
                "uuid": format!("turn-{number}"),
                "sessionId": format!("session-{}", number / SESSION_TURNS),
                "cwd": self.scratch.path(),
                "timestamp": DateTime::UNIX_EPOCH + TimeDelta::days(20_000) + TimeDelta::minutes(number as i64),
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            });
            format!("{turn}\n")
        };
        let file = self.scratch.path().join("transcript.jsonl");
        fs::write(&file, (0..turns).map(line).collect::<String>())?;
        let elapsed = milliseconds(|| {
            daemon.run(&[&["import", &file.to_string_lossy()], flags].concat())?;
            let is_found = daemon.output(&["search", LAST_WORD], "")?.contains(LAST_WORD);
            Ok(is_found.then_some(()).ok_or("the last turn was not found")?)
        });
        Ok(elapsed? / 1000.0)
    }

    /// Each hook gets another text, from the one numbered `first` on, so that no cache answers for it.
    fn time_hook(&self, daemon: &Daemon, arguments: &[&str], field: &str, first: usize) -> Result<Times> {
        let hook = |number| {
            let input = json!({"session_id": "live", "cwd": self.scratch.path(), field: self.text(number)})
                .to_string();
            milliseconds(|| daemon.output(&[&["hook", "claude-code"], arguments].concat(), &input))
        };
        (first..first + HOOKS).map(hook).collect()
    }

    /// The vault is first read with no model, to be quick. The models read the changed notes.
    fn sync_one_note(&self, notes: usize) -> Result<Times> {
        let (daemon, vault) =
            (self.daemon(&format!("store-{notes}"))?, self.folder(&format!("vault-{notes}"))?);
        let write = |number: usize, addition: &str| {
            let [first, second, link] =
                [self.text(2 * number), self.text(2 * number + 1), &format!("Note {}", number / 2)];
            let text = format!(
                "---\ntags: [bench]\n---\n# Note {number}\n\n{first}\n\n{second} See [[{link}]].\n{addition}"
            );
            fs::write(vault.join(format!("Note {number}.md")), text)
        };
        (0..notes).try_for_each(|number| write(number, ""))?;
        let path = vault.to_string_lossy();
        daemon.run(&["sync", &path, "--intelligence", "basic"])?;
        machine::wait_until_quiet(daemon.id())?;
        let edit = |number: usize| {
            write(number * notes / EDITS, "\nThe budget is now $4,000.\n")?;
            milliseconds(|| {
                let is_updated = daemon.output(&["--json", "sync", &path], "")?.contains(r#""updated":1,"#);
                Ok(is_updated.then_some(()).ok_or("the sync did not update the note")?)
            })
        };
        (0..EDITS).map(edit).collect()
    }
}
