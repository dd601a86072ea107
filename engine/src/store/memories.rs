//! The store's methods for memories and the graph.

use memlace_models::{EmbedderChoice, FACT_ENCODER, PATTERNS, Purpose};

use oxigraph::store::Transaction;
use parking_lot::RwLockReadGuard;

use super::Store;
use crate::core::{ActiveEmbedder, Similarity};
use crate::erasure::Corrected;
use crate::erasure::{Forget, Forgotten, Redacted};
use crate::index::Extent;
use crate::index::Slot;
use crate::memories::{Added, NamespaceSummary, Reextracted, corrections, editing, reading};
use crate::records::bound_ids::IdLocation;
use crate::time::Time;
use crate::{
    Claim, Edit, EntityChange, Extraction, FactChange, Memory, NamespaceIndex, NewMemory, Result, Utterance,
    Version,
};

impl Store {
    /// Stores one memory, or counts it as said again.
    pub fn add(&self, namespace: &str, memory: NewMemory) -> Result<Added> {
        self.ingester().add(namespace, memory)
    }

    /// Stores all the memories or, if any is at fault, none.
    pub fn add_batch(&self, namespace: &str, memories: Vec<NewMemory>) -> Result<Vec<Added>> {
        self.ingester().add_batch(namespace, memories)
    }

    /// Stores all the memories or none, each under a new UUID, so that none is ever merged with a duplicate.
    pub fn add_unmerged(&self, namespace: &str, memories: Vec<NewMemory>) -> Result<Vec<Added>> {
        self.ingester().add_unmerged(namespace, memories)
    }

    /// Stores the captured turns that wait in the inbox, without waiting for the models.
    pub fn collect_inbox(&self) -> Result<()> {
        self.parts.inbox.collect()
    }

    /// What the models find in each text. Nothing is stored.
    pub fn extract(&self, utterances: &[Utterance]) -> Result<Vec<Extraction>> {
        self.parts.core.extractor.extract(self.mode, utterances)
    }

    /// One live memory.
    pub fn get(&self, namespace: &str, id: &str, counts_as_access: bool) -> Result<Memory> {
        reading::get(&self.parts.core, namespace, id, counts_as_access)
    }

    /// The live memories, the latest said first.
    pub fn list(&self, namespace: &str, offset: usize, limit: usize) -> Result<Vec<Memory>> {
        reading::list(&self.parts.core, namespace, offset, limit)
    }

    /// Calls `look` with the live memories that `is_wanted` accepts for at least one of the times they were
    /// said, newest first.
    pub fn with_matching<T>(
        &self,
        namespace: &str,
        is_wanted: impl Fn(&Memory) -> bool,
        look: impl FnOnce(Vec<&Memory>) -> T,
    ) -> Result<T> {
        reading::with_matching(&self.parts.core, namespace, is_wanted, look)
    }

    /// How many captured turns each project has, by name.
    pub fn turns_by_project(&self, namespace: &str) -> Result<Vec<(Option<String>, usize)>> {
        reading::turns_by_project(&self.parts.core, namespace)
    }

    /// Gives the memories of one project to another, and returns how many there were.
    pub fn move_project(&self, namespace: &str, from: &str, to: &str) -> Result<usize> {
        editing::move_project(&self.parts.core, namespace, from, to)
    }

    /// Every version of a memory, the present one last.
    pub fn history(&self, namespace: &str, id: &str) -> Result<Vec<Version>> {
        reading::history(&self.parts.core, namespace, id)
    }

    /// The namespaces that hold a memory or a correction, by name.
    pub fn namespaces(&self) -> Result<Vec<NamespaceSummary>> {
        reading::namespaces(&self.parts.core)
    }

    /// The namespaces in which a memory has this id, as a caller in `own` namespace sees them.
    pub fn locate_id(&self, id: &str, own: &str) -> Result<Vec<IdLocation>> {
        reading::locate_id(&self.parts.core, id, own)
    }

    /// Changes a memory, and keeps what it was as a version.
    pub fn edit(&self, namespace: &str, id: &str, edit: &Edit) -> Result<Memory> {
        editing::edit(&self.parts.core, &self.parts.pages, self.mode, namespace, id, edit)
    }

    /// Merges duplicates into `kept`, as if it had been said each time. Their texts become earlier versions
    /// of it. Returns those that were merged. One that has changed since it was read, or is another agent's,
    /// is left alone.
    pub fn fold(&self, kept: &Memory, others: Vec<Memory>) -> Result<Vec<Memory>> {
        editing::fold(&self.parts.core, kept, others)
    }

    /// Extracts the next batch of memories again, if another model or other settings extracted them.
    pub fn reextract(&self, namespace: &str, after: i64) -> Result<Reextracted> {
        editing::reextract(&self.parts.core, self.mode, namespace, after)
    }

    /// Corrects an entity. Returns the id of the one that results: for a split, the new one.
    pub fn change_entity(&self, namespace: &str, entity: &str, change: &EntityChange) -> Result<String> {
        corrections::change_entity(&self.parts.core, namespace, entity, change)
    }

    /// States that an entity exists, with this type. Returns false if that was stated already.
    pub fn declare_entity(&self, namespace: &str, name: &str, kind: &str) -> Result<bool> {
        corrections::declare_entity(&self.parts.core, namespace, name, kind)
    }

    /// States that a fact holds. Entities that are not known yet are made.
    pub fn assert_fact(&self, namespace: &str, fact: &FactChange) -> Result<Claim> {
        corrections::assert_fact(&self.parts.core, namespace, fact)
    }

    /// Whether a fact holds now because a user asserted it.
    pub fn is_asserted(&self, namespace: &str, fact: &FactChange) -> Result<bool> {
        corrections::is_asserted(&self.parts.core, namespace, fact)
    }

    /// States that a fact no longer holds, or that it never did.
    pub fn retract_fact(&self, namespace: &str, fact: &FactChange) -> Result<Claim> {
        corrections::retract_fact(&self.parts.core, namespace, fact)
    }

    /// Deletes memories with their versions. Which of them mention an entity is known only once all are read.
    pub fn forget(&self, namespace: &str, which: &Forget) -> Result<Forgotten> {
        // A turn that stayed in the inbox would come back afterwards. Its faults are not this caller's.
        let _ = self.collect_inbox();
        if which.entity.is_some() {
            self.parts.core.read_backlog(self.mode, namespace)?;
        }
        self.eraser().forget(namespace, which)
    }

    /// Deletes each time that a memory was said which `goes` accepts, and returns how many memories lost one.
    /// A memory is deleted with the last of its times.
    pub fn forget_where(&self, namespace: &str, goes: impl Fn(&Memory) -> bool) -> Result<usize> {
        self.eraser().forget_where(namespace, goes)
    }

    /// Deletes these entities' declarations and asserted facts. Their other corrections stay for as long
    /// as they correct what memories say.
    pub fn withdraw_entities(&self, namespace: &str, names: &[String]) -> Result<()> {
        self.eraser().withdraw_entities(namespace, names)
    }

    /// The latest corrections, the latest first.
    pub fn corrections(&self, namespace: &str, limit: usize) -> Result<Vec<Corrected>> {
        self.eraser().corrections(namespace, limit)
    }

    /// Takes a correction back.
    pub fn undo(&self, namespace: &str, id: &str) -> Result<Corrected> {
        self.eraser().undo(namespace, id)
    }

    /// Removes every literal match from a memory and its versions, and erases it from the files.
    pub fn redact(&self, namespace: &str, id: &str, text: &str) -> Result<Redacted> {
        self.eraser().redact(self.mode, namespace, id, text)
    }

    /// Deletes a namespace's memories that have expired or outlived `retention_days`, and returns how many.
    pub fn prune(&self, namespace: &str) -> Result<usize> {
        Ok(self.eraser().prune(namespace)? + self.eraser().prune_old_turns(Some(namespace))?)
    }

    /// Deletes the memories that have expired in every namespace, and returns how many.
    pub fn prune_everywhere(&self) -> Result<usize> {
        self.eraser().prune_everywhere()
    }

    /// Erases whatever has been deleted, has expired or is in the trash from every file, while reads and
    /// writes go on.
    pub fn vacuum(&self) -> Result<()> {
        self.eraser().vacuum()
    }

    /// Runs `read` on a namespace's index, once that has every acknowledged write and every expiry that is
    /// due. The index is locked meanwhile, so `read` must not ask for it again or start a write.
    pub fn with_index<T>(
        &self,
        namespace: &str,
        read: impl FnOnce(&NamespaceIndex) -> Result<T>,
    ) -> Result<T> {
        self.parts.core.indexes.with_index(namespace, read)
    }

    /// Counts one use of a memory. The ledger gets the counts in batches.
    pub fn note_access(&self, index: &NamespaceIndex, slot: Slot) {
        self.parts.core.accesses.note(index, slot)
    }

    /// Runs `read` on a snapshot of the RDF view, in which the namespace's graph is up to date.
    /// With `as_of`, its plain triples are those that were true then.
    pub fn with_rdf<T>(
        &self,
        namespace: &str,
        as_of: Option<Time>,
        read: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        self.parts.core.views.with_rdf(namespace, Extent { as_of, ..Extent::default() }, read)
    }

    /// Runs `read`. If it finds a view damaged, the views are built again and it runs once more.
    /// If they cannot be built, as on a full disk, it runs without them.
    pub fn with_view_repair<T>(&self, read: impl FnMut() -> Result<T>) -> Result<T> {
        self.parts.core.views.with_repair(read)
    }

    /// The store's embedder, which cannot be replaced until the guard is dropped. A thread must not hold two
    /// such guards.
    pub fn embedder(&self) -> RwLockReadGuard<'_, ActiveEmbedder> {
        self.parts.core.embeddings.active()
    }

    /// One unit vector a text. With no models, they are all zeros.
    pub fn embed(
        &self,
        embedder: &ActiveEmbedder,
        purpose: Purpose,
        texts: Vec<String>,
    ) -> Result<Vec<Vec<f32>>> {
        self.parts.core.embeddings.embed(self.mode, embedder, purpose, texts)
    }

    /// A query's vector. The latest are kept, for the namespace that asked.
    pub fn embed_query(&self, embedder: &ActiveEmbedder, namespace: &str, query: &str) -> Result<Vec<f32>> {
        self.parts.core.embeddings.embed_query(self.mode, embedder, namespace, query)
    }

    /// A unit vector for each phrase, by the extractor's own encoder. There are none if the store runs no extractor.
    pub fn embed_phrases(&self, phrases: Vec<String>) -> Result<Vec<Vec<f32>>> {
        if self.is_basic() || self.config().ner == PATTERNS {
            return Ok(Vec::new());
        }
        let encoder = EmbedderChoice::parse(None, Some(FACT_ENCODER), None, |_| None)?;
        Ok(self.models().embed(&encoder, Purpose::Query, phrases)?)
    }

    /// Compares the unit vector `query` with the passages of `index`.
    pub fn similarity<'a>(&'a self, index: &'a NamespaceIndex, query: Vec<f32>) -> Similarity<'a> {
        Similarity::new(&self.parts.core, index, &query)
    }
}
