//! One namespace in memory: its memories, their vectors and keyword index, and the graph of the entities and
//! facts that they state.
//!
//! An index is a function of the namespace's live rows and corrections, and of nothing else. A write updates
//! it in place, and only where it has an effect, in three steps:
//!
//! 1. `insertion` adds or removes the memory itself.
//!
//! 2. `names` resolves the names that changed, `revisions` finds the facts that are spoken of in other words,
//!    and `linking` connects the affected memories to the graph.
//!
//! 3. `periods` recomputes when the affected facts were true, with `attributes`, `ordering` and `timeline`.
//!    `voices` and `projects` decide whose statements count where.

mod aliases;
mod attributes;
mod contribution;
mod entry;
#[doc(hidden)]
pub mod fixture;
mod form_keys;
mod graph;
mod insertion;
mod keywords;
mod linking;
mod literals;
mod lookup;
mod names;
mod namesakes;
mod ordering;
mod periods;
mod phrases;
mod positions;
mod projects;
mod reading;
mod retractions;
mod revisions;
mod rules;
mod substance;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod titles;
mod turns;
mod vectors;
mod voices;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering;

use parking_lot::Mutex;

pub(crate) use self::contribution::due;
pub use self::entry::{Entry, Passage};
pub(crate) use self::form_keys::{form_key, plain_key};
pub use self::graph::{Dated, Edge, EdgeId, Entity, EntityId, Graph, Node};
pub use self::keywords::Keywords;
pub(crate) use self::literals::Literal;
pub use self::lookup::NameInText;
pub(crate) use self::lookup::keys_in;
use self::names::Names;
use self::phrases::Phrases;
pub use self::positions::{Origin, PassageId, Slot};
use self::rules::Rules;
pub use self::timeline::Period;
pub use self::titles::TitleInText;
pub use self::turns::Turns;
pub(crate) use self::vectors::{Codes, Vectors};
pub use self::voices::ProjectId;
use crate::Config;
use crate::correction::{Claim, Correction, Named};
pub use crate::digest::digest;
use crate::ledger::{Key, Row, Sequence};
use crate::time::Time;

/// The size that is counted for an empty index, so that empty ones are evicted from the cache too.
const BASE_BYTES: usize = 8 << 10;
/// The slot of a passage whose memory was removed.
const REMOVED: Slot = Slot::MAX;
/// How many more empty slots than live ones an index may have before it is rebuilt.
const SPARE_SLOTS: usize = 1000;

/// Identifies one state of an index, by the last change that it has applied and by the next time at which a
/// memory expires or a dated fact begins or ends.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub position: Sequence,
    pub due: Option<Time>,
}

/// Identifies a fact by its subject, predicate and object. Unlike an [`EdgeId`], it stays valid after the
/// edge is removed.
pub(crate) type FactKey = (EntityId, String, EntityId);

/// What has changed since the state `since`, for the graph view to follow.
#[derive(Debug, Default)]
pub(crate) struct Delta {
    pub since: Stamp,
    pub memories: HashSet<String>,
    pub entities: HashSet<EntityId>,
    pub facts: HashSet<FactKey>,
}

/// A change that takes effect at a set time: a memory expires, or a period of a fact begins or ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    Expiry(Key),
    Boundary(EdgeId),
}

/// The ledger's changes to one namespace, up to `position`.
#[derive(Default)]
pub(crate) struct Update {
    pub position: Sequence,
    pub removed: Vec<Key>,
    /// New rows and new versions of old ones, with their vectors if the index holds those.
    pub rows: Vec<(Row, Codes)>,
    pub corrections: Vec<Correction>,
}

/// One namespace in memory.
pub struct NamespaceIndex {
    namespace: String,
    position: Sequence,
    /// The time up to which expiries and dated facts have been applied.
    clock: Time,
    entries: Vec<Option<Entry>>,
    by_key: HashMap<Key, Slot>,
    by_id: HashMap<String, Slot>,
    passages: Vec<Passage>,
    /// Each passage's slot, or [`REMOVED`]. This is kept outside [`Passage`] so that a scan over all passages
    /// reads little memory.
    slots: Vec<Slot>,
    /// The passages' vectors, unless they are too many to keep in memory.
    vectors: Option<Vectors>,
    dimension: usize,
    keywords: Keywords,
    titles: Phrases<PassageId>,
    /// Every time that a memory was said.
    by_time: BTreeSet<(Time, Slot)>,
    turns: Turns,
    /// For a memory's id, the memories that say they replace it.
    superseders: HashMap<String, BTreeSet<Slot>>,
    names: Names,
    namesakes: namesakes::Namesakes,
    /// Whether each of the user's own predicates holds one value at a time.
    own_predicates: HashMap<String, bool>,
    revisions: revisions::Revisions,
    topics: attributes::Topics,
    assertions: Vec<Assertion>,
    retractions: Vec<Claim>,
    graph: Graph,
    due: BTreeSet<(Time, Due)>,
    text_bytes: usize,
    pub(crate) unsynced: Mutex<Delta>,
}

/// What a user states: a fact about its subject, or only that the subject exists.
struct Assertion {
    subject: Named,
    claim: Option<Claim>,
    links: graph::Links,
}

impl NamespaceIndex {
    /// The index that holds exactly `contents`.
    pub(crate) fn build(
        namespace: &str,
        config: &Config,
        contents: Update,
        dimension: usize,
        holds_vectors: bool,
        now: Time,
    ) -> Self {
        let mut index = Self {
            namespace: namespace.to_owned(),
            position: 0,
            clock: now,
            entries: Vec::new(),
            by_key: HashMap::new(),
            by_id: HashMap::new(),
            passages: Vec::new(),
            slots: Vec::new(),
            by_time: BTreeSet::new(),
            vectors: holds_vectors.then(|| Vectors::new(dimension)),
            dimension,
            keywords: Keywords::default(),
            titles: Phrases::default(),
            turns: Turns::default(),
            namesakes: Default::default(),
            superseders: HashMap::new(),
            names: Names::new(
                namespace,
                Rules::new(config.me.get(namespace), &config.names, &contents.corrections),
            ),
            own_predicates: config.predicates.iter().map(|own| (own.name.clone(), own.single)).collect(),
            revisions: revisions::Revisions::default(),
            topics: HashMap::new(),
            assertions: Vec::new(),
            retractions: Vec::new(),
            graph: Graph::default(),
            due: BTreeSet::new(),
            text_bytes: 0,
            unsynced: Mutex::default(),
        };
        index.apply(contents, now);
        index.take_delta();
        index
    }

    /// Applies the ledger's changes, and those whose time has come by `now`. Corrections to entities are
    /// ignored here, because they need the index to be rebuilt.
    pub(crate) fn apply(&mut self, update: Update, now: Time) {
        self.clock = self.clock.max(now);
        self.position = update.position;
        let mut pending = linking::Pending::new(self.by_key.is_empty() && self.assertions.is_empty());
        let mut removed = update.removed;
        while let Some(&(time, due)) = self.due.first().filter(|(time, _)| *time <= self.clock) {
            self.due.remove(&(time, due));
            match due {
                Due::Expiry(key) => removed.push(key),
                Due::Boundary(edge) => drop(pending.edges.insert(edge)),
            }
        }
        for key in removed.into_iter().chain(update.rows.iter().map(|(row, _)| row.key)) {
            self.remove_entry(key, &mut pending);
        }
        for (row, vectors) in update.rows {
            if row.memory.is_live(self.clock) {
                self.insert_entry(row, &vectors, &mut pending);
            }
        }
        for correction in update.corrections {
            match correction {
                Correction::Declare { entity } => self.insert_assertion(entity, None, &mut pending),
                Correction::Assert(claim) => {
                    self.insert_assertion(claim.subject.clone(), Some(claim), &mut pending)
                }
                Correction::Retract(claim) => self.insert_retraction(claim, &mut pending),
                _ => {}
            }
        }
        self.relink(pending);
    }

    pub(crate) fn stamp(&self) -> Stamp {
        Stamp { position: self.position, due: self.due.first().map(|(time, _)| *time) }
    }

    /// What has changed since the last call.
    pub(crate) fn take_delta(&self) -> Delta {
        std::mem::replace(&mut self.unsynced.lock(), Delta { since: self.stamp(), ..Delta::default() })
    }

    /// Whether so much was removed that building it anew is worth the time.
    pub(crate) fn is_sparse(&self) -> bool {
        self.entries.len() > 2 * self.by_key.len() + SPARE_SLOTS
    }

    /// An estimate of the memory that it uses.
    pub(crate) fn bytes(&self) -> usize {
        BASE_BYTES
            + 6 * self.text_bytes
            + 1024 * self.entries.len()
            + self.graph.bytes()
            + self.vector_bytes()
    }

    pub(crate) fn vector_bytes(&self) -> usize {
        self.vectors().map_or(0, Vectors::bytes)
    }

    pub(crate) fn dimension(&self) -> usize {
        self.dimension
    }

    pub(crate) fn vectors(&self) -> Option<&Vectors> {
        self.vectors.as_ref()
    }

    pub(crate) fn release_vectors(&mut self) {
        self.vectors = None;
    }

    pub(crate) fn slot_of_key(&self, key: Key) -> Option<Slot> {
        self.by_key.get(&key).copied()
    }

    pub(crate) fn add_accesses(&self, key: Key, count: u32) {
        if let Some(slot) = self.slot_of_key(key) {
            self.entry(slot).accesses.fetch_add(count, Ordering::Relaxed);
        }
    }

    /// The time up to which expiries and dated facts have been applied. Queries treat it as the present.
    pub fn clock(&self) -> Time {
        self.clock
    }

    /// The namespace's name.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The number of live memories.
    pub fn memory_count(&self) -> usize {
        self.by_key.len()
    }

    /// The live memories, in no useful order.
    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Entry)> {
        self.entries.iter().enumerate().filter_map(|(slot, entry)| Some((slot as Slot, entry.as_ref()?)))
    }

    /// The memory in a slot that this index gave out.
    #[inline]
    pub fn entry(&self, slot: Slot) -> &Entry {
        self.entries[slot as usize].as_ref().expect("no link outlives its entry")
    }

    /// The slot of the live memory with this id.
    pub fn slot_of(&self, id: &str) -> Option<Slot> {
        self.by_id.get(id).copied()
    }

    /// Every passage, by id. Those of removed memories remain, emptied.
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// The slot of the memory that a live passage is part of.
    #[inline]
    pub fn slot_of_passage(&self, passage: PassageId) -> Slot {
        self.slots[passage as usize]
    }

    #[inline]
    pub(crate) fn live_slot(&self, passage: PassageId) -> Option<Slot> {
        Some(self.slot_of_passage(passage)).filter(|slot| *slot != REMOVED)
    }

    /// Every time within `span` at which a memory was said, with that memory, in order of time.
    pub fn said_within(&self, span: RangeInclusive<Time>) -> impl DoubleEndedIterator<Item = (Time, Slot)> {
        let sayings =
            (!span.is_empty()).then(|| self.by_time.range((*span.start(), 0)..=(*span.end(), REMOVED)));
        sayings.into_iter().flatten().copied()
    }

    /// The keyword index of the live passages.
    pub fn keywords(&self) -> &Keywords {
        &self.keywords
    }

    /// The entities and what links them.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The order of the sessions' turns.
    pub fn turns(&self) -> &Turns {
        &self.turns
    }

    /// The memory that explicitly replaced this one, unless this one was said again later.
    pub fn superseder(&self, slot: Slot) -> Option<Slot> {
        let replaced = &self.entry(slot).memory;
        let candidates = self.superseders.get(&replaced.id)?.iter().copied().filter(|&other| {
            other != slot && (replaced.is_assistants() || !self.entry(other).memory.is_assistants())
        });
        let repeated = replaced.said_at.get(1..).and_then(<[Time]>::last);
        let standing =
            candidates.filter(|&other| repeated.is_none_or(|again| *again <= self.entry(other).last_said()));
        standing.min_by_key(|&other| (self.entry(other).last_said(), self.entry(other).key))
    }
}
