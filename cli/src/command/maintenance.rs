//! The commands that look after a whole store, and the flags that choose its models.

use std::path::Path;

use clap::{Args, Subcommand};
use memlace_api::{Embedding, Error, ErrorKind, Intelligence, Operation, Precision, Result, StoreOperation};
use memlace_engine::Mode;
use memlace_models::Provider;

use crate::render;
use crate::session::Session;
use crate::terminal::{PLAIN, WARNING, progress};

pub(super) const STUCK_BACKLOG: &str = "The models cannot read the backlog. `memlace reextract` reads it now, and \
                                        first fetches a missing model or passes on an API key.";

#[derive(Debug, Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct ModelFlags {
    /// local, openai, cohere, voyage, an OpenAI-compatible URL, or auto to choose by API key
    /// [default: the store's own; for a new store, local]
    #[arg(long, global = true, value_name = "NAME")]
    embedder: Option<String>,
    /// The embedder's model; for local, a name or a folder
    #[arg(long, global = true, value_name = "NAME")]
    model: Option<String>,
    /// Another address for the embedder's service
    #[arg(long, global = true, value_name = "URL")]
    embedder_url: Option<String>,
    /// full, or basic to use no model at all [default: the store's setting]
    #[arg(long, global = true, value_name = "LEVEL", env = "MEMLACE_INTELLIGENCE", hide_env = true)]
    intelligence: Option<Intelligence>,
    /// The arithmetic in which names and facts are found; f32 is slower and nearly the same [default: int8]
    #[arg(long, global = true, value_parser = ["f32", "int8"], env = "MEMLACE_PRECISION", hide_env = true)]
    precision: Option<String>,
}

impl ModelFlags {
    /// Python recall's `hash-N` is its way to run with no model.
    fn is_hashing(&self) -> bool {
        self.model
            .as_ref()
            .is_some_and(|model| model.strip_prefix("hash-").is_some_and(|size| size.parse::<u32>().is_ok()))
    }

    pub fn mode(&self) -> Mode {
        let intelligence = if self.is_hashing() { Some(Intelligence::Basic) } else { self.intelligence };
        let precision =
            self.precision.as_ref().map(|name| if name == "int8" { Precision::Int8 } else { Precision::F32 });
        Mode { intelligence, precision, defer: false }
    }

    pub fn embedding(&self) -> Result<Option<Embedding>> {
        // A folder is made absolute, because the daemon has another working folder.
        let folder = self
            .model
            .as_ref()
            .and_then(|model| Path::new(model).canonicalize().ok())
            .filter(|path| path.is_dir());
        let model = folder.map(|folder| folder.display().to_string()).or(self.model.clone());
        let is_given =
            (self.embedder.is_some() || model.is_some() || self.embedder_url.is_some()) && !self.is_hashing();
        is_given
            .then(|| {
                Embedding::from_flags(
                    self.embedder.as_deref(),
                    model.as_deref(),
                    self.embedder_url.as_deref(),
                )
            })
            .transpose()
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Compare the views with the ledger; exit 1 on damage
    Check {
        /// Build both views again first
        #[arg(long)]
        repair: bool,
    },
    /// Erase all that was forgotten from the store's files, and give back the space
    Vacuum,
    /// Embed every memory again; with --embedder or --model, change the store's embedder
    RebuildIndex,
    /// Read old memories again with the present models, names and predicates
    Reextract,
}

impl Session {
    pub(super) fn maintenance(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Check { repair } => self.check(repair),
            Command::Vacuum => {
                self.call(StoreOperation::vacuum())?;
                self.out.reply(&true, Some("erased"), |out, _| {
                    out.line(0, &[(PLAIN, "All that was forgotten is erased.")])
                })
            }
            Command::RebuildIndex => self.rebuild_index(),
            Command::Reextract => self.reextract(),
        }
    }

    pub(super) fn stats(&mut self) -> Result<()> {
        self.show(Operation::stats(), None, |out, stats| {
            render::fields(out, &serde_json::json!(stats))?;
            let outdated = (stats.outdated > 0).then(|| {
                format!(
                    "An older extractor read {} of these memories. Run `memlace reextract` in this namespace, which keeps every correction.",
                    stats.outdated
                )
            });
            let stuck = stats.backlog_error.as_ref().map(|_| STUCK_BACKLOG.to_owned());
            outdated.iter().chain(&stuck).try_for_each(|warning| out.line(0, &[(WARNING, warning)]))
        })
    }

    fn rebuild_index(&mut self) -> Result<()> {
        let (bar, mut last) = (progress(Some(1)), None);
        loop {
            let step = self.call(StoreOperation::reindex(self.embedding.clone(), last))?;
            bar.set_length(step.total as u64);
            bar.inc(step.embedded as u64);
            if step.next.is_none() {
                bar.finish_and_clear();
                return self.out.reply(&step.total, Some("rebuilt"), |out, count| {
                    render::count(out, "Rebuilt the vectors of", *count)
                });
            }
            last = Some(step);
        }
    }

    fn reextract(&mut self) -> Result<()> {
        let stats = self.call(Operation::stats())?;
        let bar = progress(Some(stats.total as u64));
        let (mut next, mut updated) = (Some(0), 0);
        while let Some(after) = next {
            let step = self.call(Operation::reextract_step(after))?;
            (next, updated) = (step.next, updated + step.updated);
            bar.inc(step.seen as u64);
        }
        bar.finish_and_clear();
        self.out.reply(&updated, Some("updated"), |out, count| render::count(out, "Updated", *count))
    }

    fn check(&mut self, repair: bool) -> Result<()> {
        if repair {
            self.call(StoreOperation::repair())?;
        }
        self.supply_embedder_key();
        let health = self.call(StoreOperation::check())?;
        self.out.reply(&health, None, render::health)?;
        let remedy = match repair {
            _ if health.embedder_changed => "`memlace rebuild-index` makes its vectors again",
            true => "the ledger itself is at fault, so bring back a backup with `memlace restore`",
            false => "`memlace check --repair` builds the views again",
        };
        health
            .ok
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Storage, format!("the store is damaged; {remedy}")))
    }

    /// `check` skips the embedder if the daemon lacks its key, and never asks for one, so the key is sent
    /// beforehand.
    fn supply_embedder_key(&mut self) -> Option<()> {
        let stats = self.call(Operation::stats()).ok()?;
        let provider: Provider = serde_json::from_value(stats.embedder.provider.into()).ok()?;
        let variable = provider.key_variable()?.to_owned();
        let key = std::env::var(&variable).ok()?;
        self.call(StoreOperation::supply_key(variable, key)).ok()
    }
}
