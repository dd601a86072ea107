//! The `hook` command, which agents run. A failure ends with status 1, which blocks no prompt.

use std::io;
use std::path::{Path, PathBuf};

use memlace_api::{
    ContextRequest, Error, Intelligence, Operation, Result, Role, Search, StoreOperation, Timezone,
};
use memlace_engine::capture::{FRAME, Turn, former_project_of, project_of, typed};
use memlace_engine::{Heard, HeldTurns, Limits, json, time};
use serde::Deserialize;

use crate::hindrance::Hindrance;
use crate::session::Session;
use crate::setup::agent::{Agent, Moment, spelling};
use crate::terminal;

const BRIEFING_TOKENS: usize = 1000;
/// This budget is smaller, because it is spent on every prompt.
const RECALL_TOKENS: usize = 500;
/// See "Nothing relevant" in docs/reference/search.md.
const MIN_SCORE: f32 = 0.35;
/// What Gemini reports as the reply of a turn that had none.
const NO_REPLY: &str = "[no response text]";

#[derive(Debug, clap::Args)]
pub(super) struct Flags {
    /// The agent that runs the hook
    client: Agent,
    /// The start of a session, a prompt, or a final reply
    moment: Moment,
    /// Store the prompt or the reply
    #[arg(long)]
    capture: bool,
}

/// What the agents give their hooks. Each gives only some of these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    prompt: Option<String>,
    #[serde(alias = "last_assistant_message", alias = "prompt_response", alias = "text")]
    reply: Option<String>,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    /// Set within a subagent, whose prompts are not the user's.
    agent_id: Option<String>,
    // The rest is Cursor's.
    conversation_id: Option<String>,
    workspace_roots: Vec<PathBuf>,
    cursor_version: Option<String>,
}

impl Input {
    fn folder(&self) -> Option<&Path> {
        self.cwd.iter().chain(&self.workspace_roots).map(PathBuf::as_path).find(|folder| folder.is_absolute())
    }

    /// The turns to store. Gemini gives the prompt again with the reply, and the inbox keeps it once.
    fn turns(&self, client: Agent) -> impl Iterator<Item = Turn> {
        // Cursor runs Claude Code's hooks too, and is recorded only by its own.
        let is_borrowed = client != Agent::Cursor && self.cursor_version.is_some();
        let reply = self.reply.clone().filter(|reply| reply != NO_REPLY);
        let said = [(Role::User, self.prompt.clone()), (Role::Assistant, reply)];
        said.into_iter().filter(move |_| !is_borrowed && self.agent_id.is_none()).filter_map(
            move |(role, text)| {
                Some(Turn {
                    text: text?,
                    role,
                    session: self.conversation_id.clone().or(self.session_id.clone()),
                    at: Some(time::now()),
                    client: spelling(client),
                    cwd: self.folder().map(Path::to_owned),
                })
            },
        )
    }
}

impl Session {
    pub(super) fn hook(&mut self, Flags { client, moment, capture }: Flags) -> Result<()> {
        let event = client.event(moment).ok_or_else(|| {
            Error::invalid(format!("{} has no such hook; remove it from its settings", spelling(client)))
        })?;
        let input = read_input()?;
        let held = if capture { self.hold(client, &input)? } else { None };
        // The prompt is held back meanwhile, so that it cannot be recalled to itself.
        let recalled = match client.takes_context(moment) {
            true => self.recall(moment, &input),
            false => Ok(String::new()),
        };
        if let Some(held) = held
            && let Err(cause) = held.release(|| self.call(StoreOperation::collect_inbox()))?
        {
            terminal::note(&format!("memlace keeps this turn, and will store it when it can: {cause}"));
        }
        match recalled? {
            text if text.is_empty() => Ok(()),
            text => self.out.json(&client.hook_reply(event, &format!("{FRAME}\n\n{text}")), None),
        }
    }

    fn hold(&self, client: Agent, input: &Input) -> Result<Option<HeldTurns>> {
        let heard = if Hindrance::find(self.client.store(), input.folder()).is_some() {
            let turn = input.turns(client).next();
            turn.and_then(|turn| Some(Heard::OffTheRecord { session: turn.session?, at: turn.at? }))
        } else {
            let mut turns: Vec<_> =
                input.turns(client).filter_map(|turn| turn.into_memory(&Limits::default())).collect();
            // The daemon may have been started in another time zone.
            turns.iter_mut().for_each(|turn| turn.timezone = Some(Timezone::machine()));
            (!turns.is_empty()).then_some(Heard::Turns(turns))
        };
        heard
            .map(|heard| HeldTurns::put(self.client.store(), &self.namespace, self.client.mode, heard))
            .transpose()
    }

    /// The briefing, or the memories that bear on the prompt.
    fn recall(&mut self, moment: Moment, input: &Input) -> Result<String> {
        let mut request = ContextRequest::default();
        (request.project, request.max_tokens) = (input.folder().and_then(project_of), BRIEFING_TOKENS);
        if moment == Moment::Prompt {
            // `gemini -p` puts the briefing in front of the prompt, and a search for it would find it again.
            let query = typed(input.prompt.as_ref().ok_or_else(|| bad_input("it has no `prompt`"))?);
            if query.is_empty() {
                return Ok(String::new());
            }
            let mut search =
                Search::from(&query[..query.floor_char_boundary(self.client.limits()?.query_bytes)]);
            search.min_score = MIN_SCORE;
            (request.search, request.max_tokens) = (Some(search), RECALL_TOKENS);
        } else if let Some((former, name)) =
            input.folder().and_then(former_project_of).zip(request.project.clone())
            && let Err(cause) = self.call(Operation::move_project(former, name))
        {
            terminal::note(&format!(
                "memlace cannot join this repository's earlier memories to its remote: {cause}"
            ));
        }
        // The daemon fetches a missing model by itself. Until it has, a prompt is not kept waiting.
        self.client.downloads = false;
        let context = match self.call(Operation::context(request.clone())) {
            Err(error) if error.missing_model().is_some() => {
                self.client.mode.intelligence = Some(Intelligence::Basic);
                self.call(Operation::context(request))
            }
            outcome => outcome,
        };
        Ok(context?.text)
    }
}

fn read_input() -> Result<Input> {
    let text = io::read_to_string(io::stdin()).map_err(bad_input)?;
    match text.trim_start_matches('\u{FEFF}').trim() {
        "" => Ok(Input::default()),
        text => json::parse(text).map_err(bad_input),
    }
}

fn bad_input(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "memlace cannot read the hook's input ({cause}); run `memlace setup` again, with --hooks"
    ))
}
