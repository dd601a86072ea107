//! Runs the built daemon and the built command as processes.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::NAMESPACE;
use crate::Result;

/// A running daemon, which is stopped when this is dropped.
pub struct Daemon {
    process: Child,
    command: PathBuf,
    store: PathBuf,
}

impl Daemon {
    /// Started here rather than by the command, so that its process id is known.
    pub fn start(store: &Path) -> Result<Self> {
        let (own, store) = (std::env::current_exe()?, store.canonicalize()?);
        let process = Command::new(own.with_file_name("memlace-owner"))
            .arg(&store)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run the memlace-owner beside {}: {error}", own.display()))?;
        let mut daemon = Self { process, command: own.with_file_name("memlace"), store };
        // It writes one line once it listens.
        let mut outcome = String::new();
        if let Some(output) = daemon.process.stdout.take() {
            BufReader::new(output).read_line(&mut outcome)?;
        }
        match outcome.starts_with(r#"{"Ok""#) {
            true => Ok(daemon),
            false => Err(format!("the daemon did not start: {outcome}").into()),
        }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn run(&self, arguments: &[&str]) -> Result<()> {
        self.output(arguments, "").map(drop)
    }

    /// What the command prints when it is given `input`.
    pub fn output(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut command = Command::new(&self.command);
        command.arg("--path").arg(&self.store).args(["--namespace", NAMESPACE]).args(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes())).transpose()?;
        let output = child.wait_with_output()?;
        match output.status.success() {
            true => Ok(String::from_utf8(output.stdout)?),
            false => {
                Err(format!("memlace {}: {}", arguments[0], String::from_utf8_lossy(&output.stderr)).into())
            }
        }
    }

    pub fn search(&self, query: &str) -> Result<()> {
        self.run(&["search", "--", query])
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if self.run(&["stop"]).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
