//! Turns each command into a call, and its reply into JSON or text.

use std::path::Path;

use memlace_api::{
    Connections, ContextRequest, Edit, Entity, EntityChange, Error, Fact, FactChange, FactsRequest, Forget,
    GraphRequest, KnowledgeGraph, Memory, NewMemory, Operation, Result, Search, Sparql, StoreOperation,
    Utterance,
};
use memlace_engine::import::Batches;
use memlace_engine::time::{self, Time, Timezone, WrittenTime};
use memlace_query::{Paths, TimelineRequest};
use memlace_server::arguments::{flat_schema, read};

use memlace_server::{daemon, http, mcp};

use crate::arguments::{self, EntityCommand, FactCommand, Triple};
use crate::command_line::Command;
use crate::session::Session;
use crate::terminal;
use crate::{files, render, render_graph, setup};

impl Session {
    pub(super) fn dispatch(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Add(flags) => self.add(flags),
            Command::Import(flags) => self.import(flags),
            Command::Search { search, batch: Some(file) } => self.search_batch(&file, &search.into()),
            Command::Search { search, .. } => {
                self.show(Operation::search(search.into()), Some("results"), |out, hits| {
                    render::hits(out, hits)
                })
            }
            Command::Find(search) => self.show(Operation::find(search.into()), Some("result"), |out, hit| {
                render::hits(out, hit.as_slice())
            }),
            Command::Context { search, max_tokens } => {
                let mut request = ContextRequest::default();
                request.project.clone_from(&search.project);
                (request.search, request.max_tokens) =
                    (search.query.is_some().then(|| Search::from(search)), max_tokens);
                self.show(Operation::context(request), None, render::context)
            }
            Command::ExtractEntities(flags) => self.extract(flags),
            Command::Facts(flags @ arguments::Facts { change: Some(FactCommand::Retract { .. }), .. }) => {
                self.show(facts(flags), Some("facts"), |out, facts| render_graph::retracted(out, facts))
            }
            Command::Facts(flags) => {
                self.show(facts(flags), Some("facts"), |out, facts| render_graph::facts(out, facts))
            }
            Command::Timeline(arguments::Timeline { entity, since, until, limit }) => self.show(
                Operation::events(TimelineRequest { entity, since, until, limit }),
                None,
                render_graph::timeline,
            ),
            Command::GetKnowledgeGraph(flags) => self.show(graph(flags), None, render_graph::graph),
            Command::FindConnections(flags) => self.show(paths(flags), None, render_graph::paths),
            Command::Analyze(command) => self.analyze(command),
            Command::Sparql(flags) => self.sparql(flags),
            Command::Export(flags) => self.export(flags),
            Command::Entities(change) => self.show(entity_change(change), None, render_graph::entity),
            Command::Corrections { undo: Some(id), .. } => {
                self.show(Operation::undo(id), None, |out, undone| {
                    render::say(out, &format!("Undone: {}", undone.description))
                })
            }
            Command::Corrections { limit, .. } => {
                self.show(Operation::corrections(limit), Some("corrections"), |out, listed| {
                    render_graph::corrections(out, listed)
                })
            }
            Command::Get { id: Some(id) } => self.show(Operation::get(id), None, render::memory),
            Command::Get { id: None } => {
                let limit = if terminal::is_piped() { usize::MAX } else { 20 };
                self.dispatch(Command::List { limit, offset: 0 })
            }
            Command::List { limit, offset } => {
                self.show(Operation::list(offset, limit), Some("memories"), |out, memories| {
                    render::memories(out, memories)
                })
            }
            Command::History { id } => {
                self.show(Operation::history(id), Some("versions"), |out, versions| {
                    render::versions(out, versions)
                })
            }
            Command::Edit(flags) => self.show(edit(flags), None, render::memory),
            Command::Forget(flags) => {
                let mut which = Forget::default();
                (which.id, which.tag, which.entity) = (flags.id, flags.tag, flags.entity);
                (which.written_by, which.all, which.purge) = (flags.written_by, flags.all, flags.purge);
                (which.session, which.project) = (flags.session, flags.project);
                let unknown =
                    |error| Error::invalid(format!("the file's path cannot be used: {error}; give another"));
                let file = flags.file.as_deref().map(files::resolved).transpose().map_err(unknown)?;
                which.file = file.map(|path| path.to_string_lossy().into_owned());
                self.show(Operation::forget(which), None, render::forgotten)
            }
            Command::Deduplicate { threshold, merge } => {
                self.show(Operation::deduplicate(threshold, merge), Some("groups"), |out, groups| {
                    render::duplicates(out, groups)
                })
            }
            Command::Namespaces => {
                self.show(StoreOperation::namespaces(), Some("namespaces"), |out, found| {
                    render::namespaces(out, found)
                })
            }
            Command::Mcp { tools } => {
                mcp::over_stdio(&self.client, &self.namespace, self.is_namespace_forced, tools.into())
            }
            Command::ServeParent => http::serve_parent(&self.client, &self.namespace),
            Command::Token(command) => self.token(command),
            Command::Redact { id, remove } => {
                self.show(Operation::redact(id, remove), None, render::redacted)
            }
            Command::Prune => {
                let prune = match self.is_namespace_forced {
                    true => Operation::prune(),
                    false => StoreOperation::prune().into(),
                };
                self.show(prune, Some("deleted"), |out, count| render::count(out, "Pruned", *count))
            }
            Command::Config { change } => self.config(change),
            Command::Stats => self.stats(),
            Command::Compact(given) => self.compact(given),
            Command::Wiki(given) => self.wiki(given),
            Command::Journal(given) => self.journal(given),
            Command::Watch(flags) => self.watch(flags),
            Command::Cloud(given) => self.mem0_sync(given),
            Command::Doctor(given) => self.doctor(given),
            Command::Backups(given) => self.backup(given),
            Command::Migrate(flags) => self.migrate(flags),
            Command::Maintenance(command) => self.maintenance(command),
            Command::Serve { listen, tools } => {
                let options = http::Options {
                    listen,
                    tools: tools.into(),
                    mode: self.client.mode,
                    embedding: self.embedding.take(),
                    namespace: self.namespace.clone(),
                    is_pinned: self.is_namespace_forced,
                };
                daemon::exec_server(self.client.store(), &options)
            }
            Command::Setup(flags) => {
                let namespace = self.is_namespace_forced.then_some(self.namespace.as_str());
                setup::run(flags, self.client.store(), namespace, &mut self.out)
            }
            Command::Capture(command) => self.capture(command),
            Command::Hook(flags) => self.hook(flags),
            Command::Stop => self.out.reply(&self.client.stop()?, Some("stopped"), render::stopped),
            // These need no store, so they never get here.
            Command::Bench(_) | Command::Demo | Command::Completions { .. } => Ok(()),
        }
    }

    fn add(&mut self, flags: arguments::Add) -> Result<()> {
        self.client.mode.defer = flags.defer;
        let mut memory = NewMemory::default();
        memory.metadata = flags.metadata.into_iter().flatten().collect();
        (memory.id, memory.speaker, memory.session) = (flags.id, flags.speaker, flags.session);
        (memory.created_at, memory.timezone) = with_timezone(flags.at);
        (memory.tags, memory.ttl_days, memory.supersedes) = (flags.tags, flags.ttl_days, flags.supersedes);
        memory.priority = flags.priority.map(Into::into).unwrap_or_default();
        (memory.written_by, memory.project) = (Some("cli".to_owned()), flags.project);
        if let Some(file) = flags.batch {
            return self.add_batch(&file, &memory);
        }
        memory.content = self.text_or_input(flags.text)?;
        self.show(Operation::add(memory), None, render::added)
    }

    fn add_batch(&mut self, file: &Path, defaults: &NewMemory) -> Result<()> {
        let (mut batches, mut memories) =
            (Batches::new(files::open(file)?.0, self.client.limits()?), Vec::new());
        let (schema, defaults) = (flat_schema::<NewMemory>(), serde_json::json!(defaults));
        while let Some(lines) = batches.read()? {
            for line in lines {
                let with_defaults = |mut own| {
                    time::keep_timezone(&mut own);
                    defaults
                        .as_object()
                        .cloned()
                        .into_iter()
                        .flatten()
                        .chain::<serde_json::Map<_, _>>(own)
                        .collect()
                };
                memories.push(
                    line.object()
                        .and_then(|own| read(&schema, with_defaults(own)))
                        .map_err(|error| line.blame(error))?,
                );
            }
        }
        self.show(Operation::add_batch(memories), Some("added"), |out, added| {
            added.iter().try_for_each(|added| render::added(out, added))
        })
    }

    fn extract(&mut self, flags: arguments::Extract) -> Result<()> {
        let mut utterance = Utterance::default();
        (utterance.at, utterance.timezone) = with_timezone(flags.at);
        utterance.speaker = flags.speaker;
        if let Some(file) = flags.batch {
            return self.extract_batch(&file, &utterance);
        }
        utterance.text = self.text_or_input(flags.text)?;
        self.show(Operation::extract(utterance), None, render::extraction)
    }

    fn sparql(&mut self, flags: arguments::SparqlFlags) -> Result<()> {
        let mut query = Sparql::default();
        query.query = flags.file.map_or(Ok(flags.query.unwrap_or_default()), |file| {
            files::read_text(&file, &self.client.limits()?)
        })?;
        let format = flags.format.map(|format| format.to_lowercase());
        query.formats = format.or(self.out.is_json().then(|| "json".to_owned())).into_iter().collect();
        query.as_of = flags.as_of;
        let is_for_people = query.formats.is_empty();
        let answer = self.call(Operation::sparql(query))?;
        render::sparql(&mut self.out, &answer, is_for_people).map_err(Error::output)
    }
}

/// The time zone is chosen here, because the daemon may have been started in another.
fn with_timezone(at: Option<WrittenTime>) -> (Option<Time>, Option<Timezone>) {
    (at.map(|at| at.time), at.and_then(|at| at.timezone).or_else(|| Some(Timezone::machine())))
}

fn facts(flags: arguments::Facts) -> Operation<Vec<Fact>> {
    let change = |Triple { subject, predicate, object, at }| {
        let mut fact = FactChange::new(subject, predicate, object);
        (fact.at, fact.timezone) = with_timezone(at);
        fact
    };
    match flags.change {
        Some(FactCommand::Assert { triple, source }) => {
            let mut fact = change(triple);
            fact.source = source;
            Operation::assert_fact(fact)
        }
        Some(FactCommand::Retract { triple, never }) => {
            let mut fact = change(triple);
            fact.never = never;
            Operation::retract_fact(fact)
        }
        None => {
            let mut request = FactsRequest::default();
            (request.entity, request.as_of, request.all) = (flags.entity, flags.as_of, flags.all);
            Operation::facts(request)
        }
    }
}

fn graph(flags: arguments::Graph) -> Operation<KnowledgeGraph> {
    let mut request = GraphRequest::default();
    (request.entity_type, request.entity_name) = (flags.entity_type, flags.entity_name);
    (request.relationship_type, request.limit) = (flags.relationship_type, flags.limit);
    (request.around, request.mentions) = (flags.around, flags.mentions);
    (request.as_of, request.ever) = (flags.when.as_of, flags.when.ever);
    Operation::knowledge_graph(request)
}

fn paths(flags: arguments::Paths) -> Operation<Paths> {
    let mut request = Connections::around(flags.from);
    (request.to, request.max_depth, request.limit) = (flags.to, flags.max_depth, flags.limit);
    (request.as_of, request.ever, request.avoid) = (flags.when.as_of, flags.when.ever, flags.avoid);
    (request.predicates, request.min_confidence) = (flags.edges.predicates, flags.edges.min_confidence);
    Operation::paths(request)
}

fn entity_change(command: EntityCommand) -> Operation<Entity> {
    let (entity, change) = match command {
        EntityCommand::Merge { entity, into } => (entity, EntityChange::MergeInto(into)),
        EntityCommand::Split { entity, name, memories } if memories.is_empty() => {
            (entity, EntityChange::SplitAlias(name))
        }
        EntityCommand::Split { entity, name, memories } => {
            (entity, EntityChange::SplitMemories { ids: memories, name })
        }
        EntityCommand::Rename { entity, name } => (entity, EntityChange::Rename(name)),
        EntityCommand::Retype { entity, entity_type } => (entity, EntityChange::Retype(entity_type)),
        EntityCommand::Alias { entity, alias } => (entity, EntityChange::Alias(alias)),
    };
    Operation::change_entity(entity, change)
}

fn edit(flags: arguments::EditFlags) -> Operation<Memory> {
    let mut edit = Edit::default();
    edit.content = flags.text;
    edit.tags = (flags.clear_tags || !flags.tags.is_empty()).then_some(flags.tags);
    edit.ttl_days = flags.ttl_days.or(flags.clear_ttl.then_some(0));
    edit.metadata = (!flags.metadata.is_empty()).then(|| flags.metadata.into_iter().flatten().collect());
    edit.priority = flags.priority.map(Into::into);
    Operation::edit(flags.id, edit)
}
