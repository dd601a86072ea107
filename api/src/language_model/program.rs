//! A language model behind a command line: the prompt goes to stdin, and the reply comes from stdout.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process_group, set_parent_process_death_signal, waitid,
};

use super::{Failure, LARGEST_REPLY, LanguageModel, one_line, too_large, too_slow};
use crate::{Error, Result};

/// How much of the end of a failed program's output is quoted in the error.
const STDERR_TAIL_BYTES: usize = 400;

/// The arguments that make each agent read stdin and use no tool, since a memory may hold a prompt injection.
/// Hooks are off too: ours would put other memories into the prompt.
const AGENTS: [(&str, &str); 3] = [
    (
        "claude",
        r#"--print --tools "" --strict-mcp-config --no-session-persistence
           --settings '{"disableAllHooks":true}'"#,
    ),
    (
        "codex",
        r#"exec --sandbox read-only --skip-git-repo-check --ephemeral --ignore-user-config --color never
           -c features.shell_tool=false -c features.apps=false -c 'web_search="disabled"'
           -c features.hooks=false -c features.plugins=false -c features.view_image=false
           -c features.image_generation=false -c features.multi_agent=false -c agents.enabled=false
           -c features.goals=false -c features.sleep_tool=false
           -c tools.experimental_request_user_input.enabled=false"#,
    ),
    // An empty list of tools would mean all of them, so it names one that does not exist.
    (
        "copilot",
        "--silent --no-ask-user --no-custom-instructions --disable-builtin-mcps --available-tools=none
         --deny-tool=shell --deny-tool=write --deny-tool=url",
    ),
];

/// A command line that is run once for each reply, without a shell.
pub struct Program {
    name: String,
    arguments: Vec<String>,
    /// An agent runs in an empty folder. Any other command runs in the working folder, since it may name files
    /// there.
    is_agent: bool,
    timeout: Duration,
}

/// What a running child reports, in any order.
enum Event {
    Reply(io::Result<Vec<u8>>),
    Stderr(Vec<u8>),
    Exited,
}

impl Program {
    /// `line` is an agent's name or a whole command line. Only an agent can be told its `model`.
    pub fn parse(line: &str, model: Option<&str>, timeout: Duration) -> Result<Self> {
        let unclosed = || Error::invalid("the agent's command line has an open quote; close it");
        let mut arguments = shlex::split(line).ok_or_else(unclosed)?;
        if arguments.is_empty() {
            return Err(Error::invalid("the agent's command line is empty; name an agent or a program"));
        }
        let name = arguments.remove(0);
        let agent = AGENTS.iter().find(|(agent, _)| *agent == name && arguments.is_empty());
        if let Some((_, flags)) = agent {
            arguments.extend(shlex::Shlex::new(flags).chain(model.map(|model| format!("--model={model}"))));
        } else if model.is_some() {
            return Err(Error::invalid(
                "only claude, codex, copilot and a URL take `--agent-model`; name the model in the command line",
            ));
        }
        Ok(Self { name, arguments, is_agent: agent.is_some(), timeout })
    }

    /// Its stdout and the end of its stderr, once it has exited. It is left for the caller to reap.
    fn outputs(&self, child: &mut Child, prompt: String) -> std::result::Result<(Vec<u8>, Vec<u8>), Failure> {
        let (started, events) = (Instant::now(), watch_child(child, prompt)?);
        let (mut reply, mut stderr) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            let event = events.recv_timeout(self.timeout.saturating_sub(started.elapsed()));
            match event.map_err(|_| too_slow(self.timeout))? {
                Event::Reply(Ok(bytes)) if bytes.len() > LARGEST_REPLY => return Err(too_large()),
                Event::Reply(bytes) => reply = bytes?,
                Event::Stderr(bytes) => stderr = bytes,
                // Any process that it left running would keep the pipes open.
                Event::Exited => kill_group(child),
            }
        }
        Ok((reply, stderr))
    }
}

impl LanguageModel for Program {
    fn complete(&self, instructions: &str, input: &str) -> std::result::Result<String, Failure> {
        let name = &self.name;
        let folder = self.is_agent.then(tempfile::tempdir).transpose()?;
        let mut command = Command::new(name);
        command.args(&self.arguments).process_group(0);
        // The prompt is made of memories, which an agent's hooks must not store again.
        command.env(super::CAPTURE_VARIABLE, "off");
        terminate_with_parent(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &folder {
            command.current_dir(folder);
        }
        let mut child = command
            .spawn()
            .map_err(|error| format!("cannot run {name:?}: {error}. Install it, or give its whole path"))?;
        let outputs = self.outputs(&mut child, format!("{instructions}\n\n{input}\n"));
        kill_group(&child);
        // The child may have moved to another process group.
        let _ = child.kill();
        let status = child.wait()?;
        let (reply, stderr) = outputs?;
        if !status.success() {
            // Some agents say on stdout that nobody is logged in.
            let said = if stderr.trim_ascii().is_empty() { tail(&reply) } else { &stderr };
            let said = one_line(&String::from_utf8_lossy(said));
            let said = if said.is_empty() { said } else { format!(", saying \"{said}\"") };
            return Err(format!("{name:?} ended with {status}{said}. Check that it works by itself").into());
        }
        String::from_utf8(reply)
            .map_err(|_| format!("{name:?} did not reply in UTF-8. Check its locale").into())
    }
}

/// Ctrl-C does not reach a child in its own process group, and an agent that is left running goes on costing
/// money.
#[expect(unsafe_code, reason = "only the child can ask for a signal at its parent's death")]
fn terminate_with_parent(command: &mut Command) {
    // SAFETY: between fork and exec this makes one system call, and allocates nothing.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
}

/// Gives each pipe a thread, so that none blocks another, and nothing blocks the timeout.
fn watch_child(child: &mut Child, prompt: String) -> io::Result<Receiver<Event>> {
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, events) = mpsc::channel();
    let report = |wait: Box<dyn FnOnce() -> Event + Send>| {
        let sender = sender.clone();
        std::thread::Builder::new().spawn(move || drop(sender.send(wait())))
    };
    // A child may answer without reading.
    std::thread::Builder::new().spawn(move || drop(stdin.write_all(prompt.as_bytes())))?;
    report(Box::new(move || {
        let mut reply = Vec::new();
        Event::Reply(stdout.take(LARGEST_REPLY as u64 + 1).read_to_end(&mut reply).map(|_| reply))
    }))?;
    report(Box::new(move || Event::Stderr(read_tail(stderr))))?;
    let id = Pid::from_child(child);
    report(Box::new(move || {
        // The child is not reaped here, so its id cannot be reused before its group is killed.
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(id), unreaped));
        Event::Exited
    }))?;
    Ok(events)
}

fn kill_group(child: &Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

fn tail(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.len().saturating_sub(STDERR_TAIL_BYTES)..]
}

fn read_tail(mut pipe: impl Read) -> Vec<u8> {
    let mut kept = Vec::new();
    while let Ok(1..) = pipe.by_ref().take(1 << 16).read_to_end(&mut kept) {
        kept = tail(&kept).to_vec();
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_agents_name_gets_our_flags_and_a_model() {
        let parse = |line, model| Program::parse(line, model, Duration::ZERO);
        let agent = parse("claude", Some("small")).expect("an agent");
        assert!(agent.is_agent && agent.arguments.ends_with(&["--model=small".to_owned()]));
        let own = parse("claude -p 'a b'", None).expect("a command line");
        assert!(!own.is_agent && own.arguments == ["-p", "a b"]);
        assert!(
            parse("claude -p", Some("small")).is_err()
                && parse("'open", None).is_err()
                && parse(" ", None).is_err()
        );
    }
}
