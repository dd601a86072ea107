//! The commands `log`, `sync` and `ask`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Subcommand};
use memlace_api::{Answer, Error, ErrorKind, Operation, Result, Search, Synced, answers};
use memlace_engine::mirror::Syncing;
use memlace_engine::pages::Layout;

use crate::arguments::{AgentFlags, SearchFlags, free_text};
use crate::files::absolute;
use crate::render::{self, counted, place, preview, say};
use crate::render_graph;
use crate::session::Session;
use crate::terminal::{self, ACCENT, FAINT, PLAIN, Terminal, WARNING};

/// The folder of a namespace's first journal. Recall keeps its daily logs there too.
const FIRST_JOURNAL: &str = "memory";

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Answer a question with the sentences that support it, or say that there is no record
    #[command(group(ArgGroup::new("input").required(true).args(["query"])))]
    #[command(mut_arg("top_k", |flag| flag.default_value("5").help("The most sentences")))]
    #[command(mut_arg("explain", |flag| flag.help("Show the SPARQL query that the question was read as")), mut_arg("rerank", |flag| flag.hide(true)))]
    Ask {
        #[command(flatten)]
        search: Box<SearchFlags>,
        #[command(flatten)]
        agent: AgentFlags,
    },
    /// Append to today's YYYY-MM-DD.md in the journal, and store it
    Log {
        /// What happened [default: standard input]
        #[arg(allow_hyphen_values = true, value_parser = free_text)]
        text: Option<String>,
        /// The journal's folder [default: the namespace's journal, else ./memory]
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
    /// Mirror a folder of Markdown, section by section
    Sync {
        /// A folder, or one file [default: the namespace's journal]
        dir: Option<PathBuf>,
        /// Store the text that was forgotten or redacted from these files after all
        #[arg(long)]
        readmit: bool,
        /// Go on even if that removes most of the folder, or all of a missing one
        #[arg(long)]
        force: bool,
    },
}

impl Session {
    pub(super) fn journal(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Ask { search, agent } => self.ask((*search).into(), &agent),
            Command::Log { text, dir } => self.log(text, dir),
            Command::Sync { dir, readmit, force } => {
                let path = self.folder_to_mirror(dir)?;
                if readmit {
                    self.call(Operation::readmit(path.clone()))?;
                }
                let done = self.sync_from(&path, Syncing { is_forced: force, ..Syncing::default() })?;
                self.out.reply(&done, None, synced)?;
                match done.errors.len() {
                    0 => Ok(()),
                    count => Err(Error::invalid(format!(
                        "{} could not be read, and the rest is mirrored; correct that, and sync again",
                        counted(count, "file or section", "files or sections")
                    ))),
                }
            }
        }
    }

    fn layout(&mut self, folder: Option<&Path>) -> Result<Layout> {
        let folder = folder.map(absolute).transpose()?;
        self.call(Operation::layout(folder))
    }

    pub(super) fn folder_to_mirror(&mut self, given: Option<PathBuf>) -> Result<PathBuf> {
        given.map_or_else(|| Ok(self.layout(None)?.root), |path| absolute(&path))
    }

    /// Syncs with a progress bar, and says what could not be read.
    pub(super) fn sync(&mut self, path: &Path) -> Result<Synced> {
        self.sync_from(path, Syncing::default())
    }

    fn sync_from(&mut self, path: &Path, mut state: Syncing) -> Result<Synced> {
        let mut bar = None;
        loop {
            state = self.call(Operation::sync_step(path.to_owned(), state))?;
            let Some(left) = state.bytes_left else { break };
            let total = (state.bytes_read + left) as u64;
            bar.get_or_insert_with(|| terminal::progress(Some(total))).set_position(state.bytes_read as u64);
        }
        drop(bar);
        state.done.errors.iter().for_each(|error| terminal::note(error));
        Ok(state.done)
    }

    /// The file is written here and not in the daemon, where a request may be sent twice.
    fn log(&mut self, text: Option<String>, folder: Option<PathBuf>) -> Result<()> {
        let text = self.text_or_input(text)?;
        self.client.limits()?.check_memory(&text)?;
        let layout = match self.layout(folder.as_deref()) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.layout(Some(Path::new(FIRST_JOURNAL))),
            known => known,
        }?;
        let source = layout.log(&text)?;
        self.call(Operation::adopt_journal(layout.root))?;
        self.sync(Path::new(&source.path)).map_err(|error| {
            error.at(format_args!("the text is in {}, and the next sync will store it", place(&source)))
        })?;
        self.out.reply(&source, None, |out, source| say(out, &format!("Logged in {}", place(source))))
    }

    fn ask(&mut self, question: Search, agent: &AgentFlags) -> Result<()> {
        let (model, text) = (agent.model()?, question.query.clone());
        let mut found = self.call(Operation::ask(question))?;
        if let Some(model) = model {
            found = answers::written(&*model, &text, found)?;
        }
        self.out.reply(&found, None, answer)
    }
}

pub(super) fn synced(out: &mut Terminal, done: &Synced) -> io::Result<()> {
    let added = counted(done.added, "section", "sections");
    say(out, &format!("Added {added}; updated {}; removed {}.", done.updated, done.removed))?;
    if done.withheld > 0 {
        let sections = counted(done.withheld, "section", "sections");
        out.line(0, &[(WARNING, &format!("Left forgotten text out of {sections}; --readmit stores it."))])?;
    }
    Ok(())
}

fn answer(out: &mut Terminal, found: &Answer) -> io::Result<()> {
    let Some(text) = &found.answer else { return say(out, "I have no record of that.") };
    let is_quoted = found.citations.first().is_some_and(|first| first.text == *text);
    if let Some(lead) = if is_quoted { found.short_answer.as_ref() } else { Some(text) } {
        say(out, &format!("{lead}\n"))?;
    }
    for (number, citation) in (1..).zip(&found.citations) {
        out.line(0, &[(ACCENT, &format!("[{number}]")), (PLAIN, &citation.text)])?;
        let source = citation.source.as_ref().map(place).unwrap_or_default();
        let (day, speaker) = (citation.day.to_string(), citation.speaker.as_deref().unwrap_or_default());
        let (context, outdated) = (
            preview(citation.context.as_deref().unwrap_or_default()),
            if citation.outdated { "outdated" } else { "" },
        );
        out.line(
            5,
            &[
                (FAINT, &day),
                (FAINT, if citation.asserted { "asserted" } else { &citation.memory }),
                (FAINT, &source),
                (FAINT, speaker),
                (FAINT, citation.project.as_deref().unwrap_or_default()),
                (FAINT, &context),
                (WARNING, outdated),
            ],
        )?;
    }
    if !found.disputed.is_empty() {
        out.line(0, &[(WARNING, "This is disputed.")])?;
        render_graph::sides(out, 2, &found.disputed)?;
    }
    render::query(out, found.query.as_deref())
}
