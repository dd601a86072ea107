//! Every plain operation on a namespace. One entry makes its blocking method, its async method,
//! and the message that asks the store's owner for it.

use memlace_query as query;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::{Namespace, blocking, unblock};
use crate::{
    Added, Connections, Context, ContextRequest, Edit, Entity, EntityChange, Error, Event, Extraction, Fact,
    FactChange, FactsRequest, Forget, GraphRequest, Hit, KnowledgeGraph, Link, Memory, NewMemory, Result,
    Search, Setting, Sparql, SparqlAnswer, Stats, Time, Utterance, Version,
};

/// Arguments before `;` take anything that converts into their type.
macro_rules! operations {
    ($(
        $(#[$doc:meta])+
        $variant:ident = fn $name:ident($this:ident $(, $loose:ident: $loose_type:ty)* $(; $($exact:ident: $exact_type:ty),+)?) -> $reply:ty $body:block
    )+) => {
        impl blocking::Namespace {$(
            $(#[$doc])+
            pub fn $name(&self $(, $loose: impl Into<$loose_type>)* $($(, $exact: $exact_type)+)?) -> Result<$reply> {
                let $this = self;
                $(let $loose: $loose_type = $loose.into();)*
                $body
            }
        )+}

        impl Namespace {$(
            $(#[$doc])+
            pub async fn $name(&self $(, $loose: impl Into<$loose_type>)* $($(, $exact: $exact_type)+)?) -> Result<$reply> {
                let namespace = self.0.clone();
                $(let $loose: $loose_type = $loose.into();)*
                unblock(move || namespace.$name($($loose,)* $($($exact),+)?)).await
            }
        )+}

        /// An operation with its arguments.
        #[derive(Debug, Serialize, Deserialize)]
        pub(crate) enum Operation {
            $($variant { $($loose: $loose_type,)* $($($exact: $exact_type),+)? },)+
        }

        impl Operation {
            /// Carries it out, and gives its reply as JSON.
            pub(crate) fn run(self, namespace: &blocking::Namespace) -> Result<Box<RawValue>> {
                let reply = match self {$(
                    Self::$variant { $($loose,)* $($($exact),+)? } => to_raw_value(&namespace.$name($($loose,)* $($($exact),+)?)?),
                )+};
                reply.map_err(Error::output)
            }
        }
    };
}

operations! {
    /// Stores a memory, and returns once it is on disk. The same text again counts as said again.
    Add = fn add(this, memory: NewMemory) -> Added {
        this.store.add(&this.name, memory)
    }

    /// The memories that best answer a query.
    Search = fn search(this, search: Search) -> Vec<Hit> {
        query::search(&this.store, &this.name, &search, this.reranker.as_deref().filter(|_| search.rerank))
    }

    /// The best memory, or `None` if none qualifies.
    Find = fn find(this, search: Search) -> Option<Hit> {
        let mut search = search;
        search.top_k = 1;
        Ok(this.search(search)?.pop())
    }

    /// A block for a prompt: facts and passages for a question, or by default a briefing.
    Context = fn context(this, request: ContextRequest) -> Context {
        query::context(&this.store, &this.name, &request, this.reranker.as_deref())
    }

    /// The names, dates and relations in a text. Nothing is stored.
    Extract = fn extract(this, utterance: Utterance) -> Extraction {
        Ok(this.store.extract(&[utterance])?.pop().unwrap_or_default())
    }

    /// The same for many texts, which is quicker than one at a time.
    ExtractBatch = fn extract_batch(this; utterances: Vec<Utterance>) -> Vec<Extraction> {
        this.store.extract(&utterances)
    }

    /// One memory. This counts as an access.
    Get = fn get(this, id: String) -> Memory {
        this.store.get(&this.name, &id)
    }

    /// Up to `limit` memories, the latest said first, after skipping `offset`.
    List = fn list(this; offset: usize, limit: usize) -> Vec<Memory> {
        this.store.list(&this.name, offset, limit)
    }

    /// Every version of a memory, the present one last.
    History = fn history(this, id: String) -> Vec<Version> {
        this.store.history(&this.name, &id)
    }

    /// Changes a memory. It keeps its id and time, and gains a version.
    Edit = fn edit(this, id: String; edit: Edit) -> Memory {
        this.store.edit(&this.name, &id, &edit)
    }

    /// Deletes memories, and with them the facts that nothing else supports. Returns how many.
    Forget = fn forget(this; which: Forget) -> usize {
        this.store.forget(&this.name, &which)
    }

    /// Facts with their periods and sources.
    Facts = fn facts(this; request: FactsRequest) -> Vec<Fact> {
        this.store.with_space(&this.name, |space| query::facts(space, &request))
    }

    /// What was said of an entity, and how its facts changed, the earliest first.
    Timeline = fn timeline(this, entity: String; since: Option<Time>) -> Vec<Event> {
        this.store.with_space(&this.name, |space| query::timeline(space, &entity, since))
    }

    /// The entity with this name or id.
    Entity = fn entity(this, name: String) -> Entity {
        this.store.with_space(&this.name, |space| query::entity(space, &name))
    }

    /// Entities, and the facts that hold of them now.
    KnowledgeGraph = fn knowledge_graph(this; request: GraphRequest) -> KnowledgeGraph {
        this.store.with_space(&this.name, |space| Ok(query::knowledge_graph(space, &request)))
    }

    /// The best paths between entities, the fewest hops first.
    FindConnections = fn find_connections(this; request: Connections) -> Vec<Vec<Link>> {
        this.store.with_space(&this.name, |space| query::find_connections(space, &this.store.config().limits, &request))
    }

    /// Runs a read-only SPARQL 1.1 query.
    Sparql = fn sparql(this, query: Sparql) -> SparqlAnswer {
        query::sparql(&this.store, &this.name, &query)
    }

    /// Corrects an entity, lastingly. Returns the one that results: for a split, the new one.
    ChangeEntity = fn change_entity(this, entity: String; change: EntityChange) -> Entity {
        this.entity(this.store.change_entity(&this.name, &entity, &change)?)
    }

    /// States that a fact holds, making any entity that is new. Returns the fact's periods.
    AssertFact = fn assert_fact(this; fact: FactChange) -> Vec<Fact> {
        let ends = this.store.assert_fact(&this.name, &fact)?;
        this.store.with_space(&this.name, |space| Ok(query::periods_of(space, &ends)))
    }

    /// States that a fact does not hold from a time on. Returns the fact's periods.
    RetractFact = fn retract_fact(this; fact: FactChange) -> Vec<Fact> {
        let ends = this.store.retract_fact(&this.name, &fact)?;
        this.store.with_space(&this.name, |space| Ok(query::periods_of(space, &ends)))
    }

    /// What the namespace holds.
    Stats = fn stats(this) -> Stats {
        this.store.stats(&this.name)
    }

    /// The store's settings, with this namespace's `me`.
    Config = fn config(this) -> Value {
        Ok(this.store.config().seen_from(&this.name))
    }

    /// Changes a setting, and returns them all. Only `me` is the namespace's own.
    Configure = fn configure(this; setting: Setting) -> Value {
        this.store.configure(&this.name, setting)?;
        this.config()
    }
}
