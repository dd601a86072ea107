//! Every plain operation on a namespace.

use std::collections::HashSet;

use memlace_engine::{CacheStats, Corrected, Reextracted};
use memlace_journal::wiki::{Review, review};
use memlace_query as query;
use memlace_query::analysis::{
    self, Central, CentralRequest, Changes, ChangesRequest, Clusters, NetworkRequest,
};
use memlace_query::observations::{Observed, Selection, observed};
use memlace_query::staleness::{Staleness, staleness, wholly_outdated};
use memlace_query::{Listed, Paths, Timeline, TimelineRequest};
use serde_json::Value;

use super::Operation;
use super::definition::operations;
use crate::condition::{Condition, Field, Group, Listing};
use crate::{
    Added, Connections, Context, ContextRequest, DuplicateGroup, Edit, Entity, EntityChange, Event,
    Extraction, Fact, FactChange, FactsRequest, Forget, Forgotten, GraphRequest, Hit, KnowledgeGraph, Link,
    Memory, NewMemory, Redacted, Result, Search, Setting, Sparql, SparqlAnswer, Stats, Time, Utterance,
    Version,
};

operations! {
    Operation on Namespace, sent as Call::Memory(MemoryCall):

    /// Stores a memory, and returns once it is on disk. The same text again counts as said again.
    public Writes fn add(this, memory: NewMemory) -> Added {
        this.store.add(&this.name, memory)
    }

    /// Stores all the memories or, if any is at fault, none.
    public Writes fn add_batch(this; memories: Vec<NewMemory>) -> Vec<Added> {
        this.store.add_batch(&this.name, memories)
    }

    /// Like `add_batch`, but no memory is merged with a duplicate.
    internal Writes fn add_unmerged(this; memories: Vec<NewMemory>) -> Vec<Added> {
        this.store.add_unmerged(&this.name, memories)
    }

    /// The memories that best answer a query.
    public Reads fn search(this, search: Search) -> Vec<Hit> {
        let reranker = this.reranker.as_deref().filter(|_| search.rerank);
        this.store.with_view_repair(|| query::search(&this.store, &this.name, &search, reranker))
    }

    /// Like `search`, among the memories that meet a condition, and of which something still holds if `is_current`.
    internal Reads fn search_where(this; search: Search, condition: Condition, is_current: bool) -> Vec<Hit> {
        let outdated = if is_current { this.wholly_outdated(search.as_of)? } else { HashSet::new() };
        let is_wanted = |memory: &Memory| condition.holds(memory) && !outdated.contains(&memory.id);
        this.store.with_view_repair(|| query::search_among(&this.store, &this.name, &search, None, Some(&is_wanted)))
    }

    /// The best memory, or `None` if none qualifies.
    public Reads fn find(this, search: Search) -> Option<Hit> {
        let mut search = search;
        search.top_k = 1;
        Ok(this.search(search)?.pop())
    }

    /// A block for a prompt: facts and passages for a question, or by default a briefing.
    public Reads fn context(this, request: ContextRequest) -> Context {
        this.store.with_view_repair(|| query::context(&this.store, &this.name, &request, this.reranker.as_deref()))
    }

    /// The names, dates and relations in a text. Nothing is stored.
    public Reads fn extract(this, utterance: Utterance) -> Extraction {
        Ok(this.store.extract(&[utterance])?.pop().unwrap_or_default())
    }

    /// Like `extract` for many texts, which is quicker than one at a time.
    public Reads fn extract_batch(this; utterances: Vec<Utterance>) -> Vec<Extraction> {
        this.store.extract(&utterances)
    }

    /// One memory. This counts as an access.
    public Reads fn get(this, id: String) -> Memory {
        this.store.get(&this.name, &id, true)
    }

    /// Like `get`, but it does not count as an access.
    internal Reads fn peek(this, id: String) -> Memory {
        this.store.get(&this.name, &id, false)
    }

    /// Up to `limit` memories, the latest said first, after skipping `offset`.
    public Reads fn list(this; offset: usize, limit: usize) -> Vec<Memory> {
        this.store.list(&this.name, offset, limit)
    }

    /// A page of the memories that meet a condition, the newest first.
    internal Reads fn list_where(this; listing: Listing) -> Listed {
        let outdated = if listing.is_current { this.wholly_outdated(None)? } else { HashSet::new() };
        let is_wanted = |memory: &Memory| listing.condition.holds(memory) && !outdated.contains(&memory.id);
        this.store.with_matching(&this.name, is_wanted, |found| listing.page_of(&found))
    }

    /// A page of the memories that pass a search's filters, the newest first.
    internal Reads fn list_filtered(this; filters: Search, offset: usize, limit: usize) -> Listed {
        this.store.with_view_repair(|| query::list(&this.store, &this.name, &filters, offset, limit))
    }

    /// What has become of each of these memories, if it is outdated.
    internal Reads fn staleness(this; ids: Vec<String>, as_of: Option<Time>) -> Vec<Option<Staleness>> {
        this.store.with_index(&this.name, |index| Ok(ids.iter().map(|id| staleness(index, index.slot_of(id)?, as_of)).collect()))
    }

    /// Groups the memories that meet a condition by their value in each of the fields.
    internal Reads fn groups(this; fields: Vec<Field>, condition: Condition) -> Vec<Vec<Group>> {
        let is_wanted = |memory: &Memory| condition.holds(memory);
        this.store.with_matching(&this.name, is_wanted, |all| fields.iter().map(|field| field.groups(&all)).collect())
    }

    /// How many captured turns each project has, by name.
    internal Reads fn turns_by_project(this) -> Vec<(Option<String>, usize)> {
        this.store.turns_by_project(&this.name)
    }

    /// Gives the memories of one project to another, and returns how many there were.
    internal Writes fn move_project(this, from: String, to: String) -> usize {
        this.store.move_project(&this.name, &from, &to)
    }

    /// Every version of a memory, the present one last.
    public Reads fn history(this, id: String) -> Vec<Version> {
        this.store.history(&this.name, &id)
    }

    /// Changes a memory. It keeps its id and time, and gains a version.
    public Writes fn edit(this, id: String; edit: Edit) -> Memory {
        this.store.edit(&this.name, &id, &edit)
    }

    /// Deletes memories, and with them the facts that nothing else supports.
    public Writes fn forget(this; which: Forget) -> Forgotten {
        this.store.forget(&this.name, &which)
    }

    /// Deletes the memories that meet a condition. Returns how many.
    internal Writes fn forget_where(this; condition: Condition) -> usize {
        this.store.forget_where(&this.name, |memory| condition.holds(memory))
    }

    /// Removes every literal match of `text` from a memory and its versions, and returns once it is
    /// erased from the store's files.
    public Writes fn redact(this, id: String, text: String) -> Redacted {
        this.store.redact(&this.name, &id, &text)
    }

    /// Deletes the memories that have expired. Returns how many.
    public Writes fn prune(this) -> usize {
        this.store.prune(&this.name)
    }

    /// The groups of memories that say the same, and whose cosine is at least `threshold`.
    public Reads fn find_duplicates(this; threshold: f32) -> Vec<DuplicateGroup> {
        query::duplicates(&this.store, &this.name, threshold)
    }

    /// Merges each group of duplicates into one memory, whose history keeps the other texts.
    public Writes fn merge_duplicates(this; threshold: f32) -> Vec<DuplicateGroup> {
        let mut groups = this.find_duplicates(threshold)?;
        for group in &mut groups {
            group.duplicates = this.store.fold(&group.kept, std::mem::take(&mut group.duplicates))?;
        }
        groups.retain(|group| !group.duplicates.is_empty());
        Ok(groups)
    }

    /// Facts with their periods and sources.
    public Reads fn facts(this; request: FactsRequest) -> Vec<Fact> {
        this.store.with_index(&this.name, |index| query::facts(index, &request))
    }

    /// What was said of an entity, and how its facts changed, the earliest first.
    public Reads fn timeline(this, entity: String; since: Option<Time>) -> Vec<Event> {
        Ok(this.events(TimelineRequest { entity: Some(entity), since, ..TimelineRequest::default() })?.events)
    }

    /// The same for an entity or for the whole namespace, within limits.
    internal Reads fn events(this; request: TimelineRequest) -> Timeline {
        this.store.with_index(&this.name, |index| query::timeline(index, &request))
    }

    /// The most central entities.
    internal Reads fn central(this; request: CentralRequest) -> Central {
        this.store.with_index(&this.name, |index| analysis::central(index, &request))
    }

    /// The groups that the entities form.
    internal Reads fn clusters(this; request: NetworkRequest) -> Clusters {
        this.store.with_index(&this.name, |index| analysis::clusters(index, &request))
    }

    /// What began, ended and appeared within a span of time.
    internal Reads fn changes(this; request: ChangesRequest) -> Changes {
        this.store.with_index(&this.name, |index| analysis::changes(index, &request))
    }

    /// The entity with this name or id.
    public Reads fn entity(this, name: String) -> Entity {
        this.store.with_index(&this.name, |index| query::entity(index, &name))
    }

    /// Entities, and the facts that hold of them now.
    public Reads fn knowledge_graph(this; request: GraphRequest) -> KnowledgeGraph {
        this.store.with_index(&this.name, |index| query::knowledge_graph(index, &request))
    }

    /// The best paths between entities, the fewest hops first.
    public Reads fn find_connections(this; request: Connections) -> Vec<Vec<Link>> {
        this.store.with_index(&this.name, |index| query::find_connections(index, &this.store.config().limits, &request))
    }

    /// The same, with a note where only past paths exist.
    internal Reads fn paths(this; request: Connections) -> Paths {
        this.store.with_index(&this.name, |index| query::paths(index, &this.store.config().limits, &request))
    }

    /// Runs a read-only SPARQL 1.1 query.
    public Reads fn sparql(this, query: Sparql) -> SparqlAnswer {
        this.store.with_view_repair(|| query::sparql(&this.store, &this.name, &query))
    }

    /// Corrects an entity, lastingly. Returns the one that results: for a split, the new one.
    public Writes fn change_entity(this, entity: String; change: EntityChange) -> Entity {
        this.entity(this.store.change_entity(&this.name, &entity, &change)?)
    }

    /// States that a fact holds, making any entity that is new. Returns the fact's periods.
    public Writes fn assert_fact(this; fact: FactChange) -> Vec<Fact> {
        let ends = this.store.assert_fact(&this.name, &fact)?;
        this.store.with_index(&this.name, |index| Ok(query::periods_of(index, &ends)))
    }

    /// States that a fact does not hold from a time on, or never did. Returns the fact's periods. One
    /// that outlasts the retraction says why in `still_holds`.
    public Writes fn retract_fact(this; fact: FactChange) -> Vec<Fact> {
        let retraction = this.store.retract_fact(&this.name, &fact)?;
        this.store.with_index(&this.name, |index| Ok(query::periods_after(index, &retraction)))
    }

    /// The latest corrections, the latest first.
    internal Reads fn corrections(this; limit: usize) -> Vec<Corrected> {
        this.store.corrections(&this.name, limit)
    }

    /// Takes a correction back.
    internal Writes fn undo(this, id: String) -> Corrected {
        this.store.undo(&this.name, &id)
    }

    /// The unsure facts and the likely duplicates.
    internal Reads fn review(this; limit: usize) -> Review {
        this.store.with_index(&this.name, |index| review(index, limit))
    }

    /// A text that changes whenever the namespace does.
    internal Reads fn revision(this) -> String {
        this.store.with_index(&this.name, |index| Ok(format!("{:016x}", index.revision())))
    }

    /// States that an entity exists, with this type. Returns false if that was stated already.
    internal Writes fn declare_entity(this, name: String, kind: String) -> bool {
        this.store.declare_entity(&this.name, &name, &kind)
    }

    /// Whether a fact holds now because a user asserted it.
    internal Reads fn is_asserted(this; fact: FactChange) -> bool {
        this.store.is_asserted(&this.name, &fact)
    }

    /// Deletes these entities' declarations and asserted facts.
    internal Writes fn withdraw_entities(this; names: Vec<String>) -> () {
        this.store.withdraw_entities(&this.name, &names)
    }

    /// Entities with their observations and relations.
    internal Reads fn observed(this; selection: Selection) -> Vec<Observed> {
        this.store.with_index(&this.name, |index| Ok(observed(index, &selection)))
    }

    /// One step of `reextract`, from the row after `after`, so that a command can show progress.
    internal Writes fn reextract_step(this; after: i64) -> Reextracted {
        this.store.reextract(&this.name, after)
    }

    /// What is held in memory for the namespace.
    internal Reads fn cache_stats(this) -> CacheStats {
        this.store.cache_stats(&this.name)
    }

    /// Loads the namespace and the models.
    internal Reads fn warm(this; refresh: bool) -> CacheStats {
        this.store.warm(&this.name, refresh)
    }

    /// What the namespace holds.
    public Reads fn stats(this) -> Stats {
        this.store.stats(&this.name)
    }

    /// The store's settings, with this namespace's `me`.
    public Reads fn config(this) -> Value {
        Ok(this.store.config().seen_from(&this.name))
    }

    /// Changes a setting, and returns them all. Only `me` is the namespace's own.
    public Writes fn configure(this; setting: Setting) -> Value {
        this.store.configure(&this.name, setting)?;
        this.config()
    }
}

impl crate::blocking::Namespace {
    fn wholly_outdated(&self, as_of: Option<Time>) -> Result<HashSet<String>> {
        self.store.with_index(&self.name, |index| Ok(wholly_outdated(index, as_of)))
    }
}

impl Operation<Vec<DuplicateGroup>> {
    /// Finds near-duplicates or merges them, by default at r3's threshold.
    pub fn deduplicate(threshold: Option<f32>, merges: bool) -> Self {
        let threshold = threshold.unwrap_or(0.85);
        if merges { Self::merge_duplicates(threshold) } else { Self::find_duplicates(threshold) }
    }
}
