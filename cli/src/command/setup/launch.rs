//! The command lines with which an agent starts memlace.

use std::path::Path;

use memlace_api::{Error, Result};

use super::agent::{Agent, Moment, spelling};

pub(super) struct Launch {
    pub agent: Agent,
    pub program: String,
    /// Whether the hooks store turns.
    pub captures: bool,
    /// The flags that choose the store and the namespace.
    scope: Vec<String>,
    tools: Option<String>,
}

impl Launch {
    pub fn new(agent: Agent, store: &Path, namespace: Option<&str>, tools: Option<String>) -> Result<Self> {
        let program = std::env::current_exe().map_err(|error| {
            Error::invalid(format!("cannot find the running program: {error}; install memlace again"))
        })?;
        let mut scope = vec!["--path".to_owned(), text(store)?];
        scope.extend(namespace.into_iter().flat_map(|name| ["--namespace", name]).map(str::to_owned));
        Ok(Self { agent, program: text(&program)?, captures: false, scope, tools })
    }

    /// Refuses a path or namespace that would not reach memlace as it was written.
    pub fn check(&self) -> Result<()> {
        let expanded = self.scope.iter().chain([&self.program]).find(|word| self.agent.expands(word));
        expanded.map_or(Ok(()), |word| {
            Err(Error::invalid(format!(
                "{} would read the $ in {word:?} as the start of a variable; use a name without it",
                spelling(self.agent)
            )))
        })
    }

    pub fn server_arguments(&self) -> Vec<&str> {
        let tools = self.tools.iter().flat_map(|tools| ["--tools", tools]);
        ["mcp"].into_iter().chain(self.scope.iter().map(String::as_str)).chain(tools).collect()
    }

    pub fn hook_command(&self, moment: Moment) -> Result<String> {
        let capture = (self.captures && moment != Moment::Start).then_some("--capture");
        let (agent, moment) = (spelling(self.agent), spelling(moment));
        let words = [&self.program, "hook", &agent, &moment];
        let line =
            shlex::try_join(words.into_iter().chain(capture).chain(self.scope.iter().map(String::as_str)))
                .map_err(|error| Error::invalid(format!("{error}; use another path or namespace")))?;
        // Only 1 is harmless everywhere. Wrong usage gives 2, which blocks the prompt, and Gemini
        // also blocks on the 127 of a program that has been removed.
        Ok(format!("{line} || exit 1"))
    }

    /// Whether `command` is a hook of ours, perhaps from another place or for another store.
    pub fn is_hook(&self, command: &str) -> bool {
        matches!(
            shlex::split(command).as_deref(),
            Some([program, verb, agent, ..])
                if (*program == self.program || Path::new(program).ends_with("memlace"))
                    && verb == "hook"
                    && *agent == spelling(self.agent)
        )
    }

    /// Text that every hook of ours has in it.
    pub fn hook_mark(&self) -> String {
        format!(" hook {} ", spelling(self.agent))
    }
}

fn text(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Error::invalid(format!("{} is not valid UTF-8, which settings must be; rename it", path.display()))
    })
}
