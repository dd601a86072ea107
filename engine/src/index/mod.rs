//! One namespace in memory: its memories, their vectors and keyword index, and the graph of the entities and
//! facts that they state.
//!
//! An index is a function of the namespace's live rows and corrections, and of nothing else. `storage` saves it, and
//! reads its parts back as they are used. A write updates
//! it in place, and only where it has an effect, in three steps:
//!
//! 1. `insertion` adds or removes the memory itself.
//!
//! 2. `names` resolves the names that changed, `revisions` finds the facts that are spoken of in other words,
//!    and `linking` connects the affected memories to the graph.
//!
//! 3. `periods` recomputes when the affected facts were true, with `attributes`, `ordering` and `timeline`.
//!    `voices` and `projects` decide whose statements count where, and `disputes` which contradict each other.
//!
//! `ontology` joins imported RDF to the graph.

mod aliases;
mod attributes;
mod contribution;
mod disputes;
mod entry;
mod evidence;
mod extent;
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
mod ontology;
mod ordering;
mod periods;
mod phrases;
mod positions;
mod projects;
mod reading;
mod renaming;
mod retractions;
mod revisions;
mod rules;
mod storage;
mod substance;
mod tally;
#[cfg(test)]
mod tests;
mod timeline;
mod titles;
mod turns;
mod vectors;
mod voices;
mod witness;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use parking_lot::{Mutex, RwLock};
use serde::{Deserialize, Serialize};

pub(crate) use self::contribution::due;
pub use self::entry::{Entry, Passage};
pub use self::evidence::{Evidence, Side};
pub use self::extent::Extent;
pub(crate) use self::form_keys::{form_key, plain_key};
pub use self::graph::{Dated, Edge, Entity, EntityId, Graph, Node};
pub use self::keywords::Keywords;
pub(crate) use self::literals::Literal;
pub use self::lookup::NameInText;
pub(crate) use self::lookup::keys_in;
use self::names::Names;
use self::phrases::Phrases;
pub use self::positions::{EdgeId, Origin, PassageId, Slot};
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
use crate::paging::{Paged, PagedMap, json};
use crate::time::Time;
use crate::triples::KEPT_TRIPLES;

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
    /// Imported triples have changed, or the entities that they are about, which can bear on any triple.
    pub is_whole: bool,
}

/// A change that takes effect at a set time: a memory expires, or a period of a fact begins or ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Due {
    Expiry(Key),
    Boundary(EdgeId),
}

/// The ledger's changes to one namespace, up to `position`.
#[derive(Default)]
pub(crate) struct Update {
    pub position: Sequence,
    pub removed: Vec<Key>,
    /// New rows and new versions of old ones, with their vectors.
    pub rows: Vec<(Row, Codes)>,
    pub corrections: Vec<Correction>,
}

/// One namespace in memory.
#[derive(Serialize, Deserialize)]
pub struct NamespaceIndex {
    namespace: String,
    position: Sequence,
    /// The time up to which expiries and dated facts have been applied.
    clock: Time,
    entries: Vec<Option<Paged<Entry>>>,
    /// How many of them are live.
    count: usize,
    by_key: PagedMap<Key, Slot>,
    by_id: PagedMap<String, Slot>,
    by_creation: Paged<BTreeMap<(Time, Key), Slot>>,
    passages: Vec<Passage>,
    /// Each passage's slot, or [`REMOVED`]. This is kept outside [`Passage`] so that a scan over all passages
    /// reads little memory.
    slots: Vec<Slot>,
    vectors: Vectors,
    keywords: Keywords,
    titles: Phrases<PassageId>,
    /// Every time that a memory was said.
    by_time: Paged<BTreeSet<(Time, Slot)>>,
    turns: Turns,
    /// For a memory's id, the memories that say they replace it.
    superseders: PagedMap<String, BTreeSet<Slot>>,
    names: Names,
    namesakes: namesakes::Namesakes,
    /// Whether each of the user's own predicates holds one value at a time.
    own_predicates: HashMap<String, bool>,
    revisions: revisions::Revisions,
    topics: attributes::Topics,
    axioms: Paged<ontology::Axioms>,
    assertions: Paged<Vec<Assertion>>,
    #[serde(with = "json")]
    retractions: Vec<Claim>,
    graph: Graph,
    due: BTreeSet<(Time, Due)>,
    /// The ledger keeps these outside its list of changes, so they are read from there each time.
    #[serde(skip)]
    accesses: RwLock<HashMap<Key, u32>>,
    #[serde(skip)]
    storage: Mutex<storage::Storage>,
    #[serde(skip)]
    pub(crate) unsynced: Mutex<Delta>,
}

/// What a user states: a fact about its subject, or only that the subject exists.
#[derive(Serialize, Deserialize)]
struct Assertion {
    subject: Named,
    #[serde(with = "json")]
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
        now: Time,
    ) -> Self {
        let mut index = Self {
            namespace: namespace.to_owned(),
            position: 0,
            clock: now,
            entries: Vec::new(),
            count: 0,
            by_key: PagedMap::default(),
            by_id: PagedMap::default(),
            by_creation: Paged::default(),
            passages: Vec::new(),
            slots: Vec::new(),
            by_time: Paged::default(),
            vectors: Vectors::new(dimension),
            keywords: Keywords::default(),
            titles: Phrases::default(),
            turns: Turns::default(),
            namesakes: Default::default(),
            superseders: PagedMap::default(),
            names: Names::new(namespace, Rules::new(config.me.get(namespace), &config.names)),
            own_predicates: config.predicates.iter().map(|own| (own.name.clone(), own.single)).collect(),
            revisions: revisions::Revisions::default(),
            topics: PagedMap::default(),
            axioms: Paged::default(),
            assertions: Paged::default(),
            retractions: Vec::new(),
            graph: Graph::default(),
            due: BTreeSet::new(),
            accesses: RwLock::default(),
            storage: Mutex::default(),
            unsynced: Mutex::default(),
        };
        index.apply(contents, now);
        index.take_delta();
        index
    }

    /// Applies the ledger's changes, and those whose time has come by `now`.
    pub(crate) fn apply(&mut self, update: Update, now: Time) {
        self.clock = self.clock.max(now);
        self.position = update.position;
        let mut pending = linking::Pending::new(self.count == 0 && self.assertions.is_empty());
        self.apply_rules(&update.corrections, &mut pending);
        let has_triples = update.rows.iter().any(|(row, _)| row.memory.metadata.contains_key(KEPT_TRIPLES));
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
        if has_triples {
            self.merge_identities();
        }
    }

    pub(crate) fn stamp(&self) -> Stamp {
        Stamp { position: self.position, due: self.due.first().map(|(time, _)| *time) }
    }

    /// A number that changes whenever the index does.
    pub fn revision(&self) -> u64 {
        digest(&[&self.namespace, &format!("{:?}", self.stamp())])
    }

    /// What has changed since the last call.
    pub(crate) fn take_delta(&self) -> Delta {
        std::mem::replace(&mut self.unsynced.lock(), Delta { since: self.stamp(), ..Delta::default() })
    }

    /// Whether so much was removed that building it anew is worth the time.
    pub(crate) fn is_sparse(&self) -> bool {
        self.entries.len() > 2 * self.count + SPARE_SLOTS
    }

    pub(crate) fn vectors(&self) -> &Vectors {
        &self.vectors
    }

    /// How alike two memories are: the least cosine between their passages, taken in order.
    pub fn likeness(&self, a: Slot, b: Slot) -> f32 {
        let [ours, theirs] = [a, b].map(|slot| self.turns.passages(slot));
        let pairs = (ours.len() == theirs.len()).then(|| ours.zip(theirs)).into_iter().flatten();
        pairs
            .map(|(a, b)| self.vectors.cosine_between(a as usize, b as usize))
            .reduce(f32::min)
            .unwrap_or(0.0)
    }

    pub(crate) fn slot_of_key(&self, key: Key) -> Option<Slot> {
        self.by_key.get(&key).copied()
    }

    pub(crate) fn add_accesses(&self, key: Key, count: u32) {
        *self.accesses.write().entry(key).or_default() += count;
    }

    /// How often a memory was fetched, or came first in a search.
    pub fn accesses(&self, slot: Slot) -> u32 {
        let key = self.entry(slot).key;
        self.accesses.read().get(&key).copied().unwrap_or(0)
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
        self.count
    }

    /// The live memories, in no useful order.
    pub fn entries(&self) -> impl Iterator<Item = (Slot, &Entry)> {
        self.entries.iter().enumerate().filter_map(|(slot, entry)| Some((slot as Slot, entry.as_deref()?)))
    }

    /// The live memories in the reverse of [`Entry::order`].
    pub fn newest_first(&self) -> impl Iterator<Item = Slot> {
        self.by_creation.values().rev().copied()
    }

    /// The memory in a slot that this index gave out.
    #[inline]
    pub fn entry(&self, slot: Slot) -> &Entry {
        self.entries[slot as usize].as_deref().expect("no link outlives its entry")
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
