//! Collects the turns of one conversation that were not withdrawn, and makes memories of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chrono::DateTime;
use serde_json::{Value, json};

use crate::Role;
use crate::capture::{Turn, project_of_remote};
use crate::digest::digest;
use crate::import::input::Input;
use crate::import::record::{Record, fields_of};
use crate::time::{self, Time, Timezone};

/// Its public fields say where the next turn is said.
#[derive(Default)]
pub struct Conversation {
    pub line: usize,
    pub item: Option<usize>,
    pub session: Option<String>,
    pub cwd: Option<PathBuf>,
    /// The repository's remote, if the client recorded it.
    pub remote: Option<String>,
    client: &'static str,
    /// The latest time so far, for a turn that has none.
    at: Option<Time>,
    /// Each with its line.
    turns: Vec<(usize, Turn)>,
    /// What the model has written since it last used a tool, with its line. It is the reply if no tool follows.
    draft: Option<(usize, Turn)>,
}

impl Conversation {
    pub fn new(client: &'static str) -> Self {
        Self { client, ..Self::default() }
    }

    /// Takes a time in RFC 3339 or in Unix seconds, and ignores anything else.
    pub fn set_time(&mut self, written: &Value) {
        let at = match written.as_f64() {
            Some(seconds) => DateTime::from_timestamp_micros((seconds * 1e6).round() as i64),
            None => written.as_str().and_then(|text| time::parse(text).ok()),
        };
        self.at = at.filter(|at| time::is_writable(*at)).or(self.at);
    }

    /// Returns the place of the prompt, for [`Self::rewind_to`].
    pub fn prompt(&mut self, text: String) -> usize {
        self.end_turn();
        self.turns.push(self.turn(Role::User, text));
        self.turns.len() - 1
    }

    /// Adds to what the model has written.
    pub fn write(&mut self, text: String) {
        match &mut self.draft {
            _ if text.trim().is_empty() => {}
            Some((_, draft)) => draft.text.extend(["\n", &text]),
            None => self.draft = Some(self.turn(Role::Assistant, text)),
        }
    }

    /// What the model has written so far was a note on its progress.
    pub fn drop_draft(&mut self) {
        self.draft = None;
    }

    /// What the model has written is its reply.
    pub fn end_turn(&mut self) {
        self.turns.extend(self.draft.take());
    }

    /// Withdraws a prompt and all that follows it.
    pub fn rewind_to(&mut self, place: usize) {
        self.drop_draft();
        self.turns.truncate(place);
    }

    fn turn(&self, role: Role, text: String) -> (usize, Turn) {
        let (session, cwd, client) = (self.session.clone(), self.cwd.clone(), self.client.to_owned());
        (self.line, Turn { text, role, session, at: self.at, client, cwd })
    }

    pub fn into_records(mut self, input: &Input) -> impl Iterator<Item = Record> {
        self.end_turn();
        let (mut counts, timezone) = (HashMap::<_, usize>::new(), Timezone::machine());
        let of_remote = self.remote.as_deref().and_then(project_of_remote);
        self.turns.into_iter().filter_map(move |(line, mut turn)| {
            let foreign = turn.cwd.take_if(|_| !input.is_local).map(|cwd| cwd.display().to_string());
            let is_here = turn.cwd.as_deref().is_some_and(Path::exists);
            let mut memory = turn.into_memory(&input.limits)?;
            memory.project = of_remote.clone().filter(|_| !is_here).or(memory.project).or(foreign);
            memory.timezone = Some(timezone);
            // By this count the store tells a text that was said again from one that it holds already.
            let labels = [&memory.session, &memory.speaker].map(|label| label.as_deref().unwrap_or_default());
            let count = counts.entry(digest(&[labels[0], labels[1], &memory.content])).or_default();
            *count += 1;
            let mut fields = fields_of(json!(memory));
            fields.insert("occurrence".into(), (*count).into());
            Some(Record { line, item: self.item, fields: Ok(fields) })
        })
    }
}
