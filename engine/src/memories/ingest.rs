//! From text to the ledger: the models first, then one transaction that settles ids and duplicates.

use std::collections::HashSet;
use std::sync::Arc;

use memlace_text::Turn;

use super::outcome::{Added, Outcome, stored};
use super::repeats::{Repeats, repeat_key};
use crate::capture::holds_secret;
use crate::core::{Core, Mode, Verdict, earlier_turns};
use crate::erasure::{Reason, delete};
use crate::ids::{MEMORY_ID, random_id};
use crate::import::Conflict;
use crate::ledger::{Derived, Reader, Row, UnreadKeys, Writer};
use crate::memory::unknown_memory;
use crate::records::bound_ids::note_chosen_id;
use crate::time::{self, Time};
use crate::{Error, ErrorKind, Memory, NewMemory, Result, check_namespace};

/// The most words in a turn that means little without the question before it.
const LONGEST_REPLY: usize = 16;

/// A checked memory on its way in. Its id is empty unless the caller gave one.
#[derive(Clone)]
pub(crate) struct Draft {
    pub memory: Memory,
    /// Its earlier versions, each with the time it was replaced.
    pub history: Vec<(Memory, Time)>,
}

/// Runs on each draft once all are stored, in their transaction. If it fails, none is stored.
type Finish = fn(&mut dyn Writer, &Draft, &Outcome) -> Result<()>;

/// Drafts that are stored together, each with the turns before it.
struct Batch {
    drafts: Vec<Draft>,
    earlier: Vec<Vec<Turn>>,
    conflict: Conflict,
    finish: Finish,
}

enum Attempt {
    Stored(Vec<Outcome>, UnreadKeys),
    NeedsModels(Vec<usize>),
}

enum Action {
    /// Any row that has the id is no longer live, and is deleted first.
    Insert(Option<Row>),
    Overwrite(Row),
    Repeat(Row),
    Skip,
}

/// Stores new memories for one caller.
pub(crate) struct Ingester<'a> {
    pub core: &'a Core,
    pub mode: Mode,
}

impl Ingester<'_> {
    /// Stores one memory, or counts it as said again.
    pub fn add(&self, namespace: &str, memory: NewMemory) -> Result<Added> {
        let added = self.add_drafts(vec![self.draft(namespace, memory)?], claim_chosen_id)?.pop();
        added.ok_or_else(|| Error::new(ErrorKind::Storage, "the memory was not stored; try again"))
    }

    /// Stores all the memories or, if any is at fault, none.
    pub fn add_batch(&self, namespace: &str, memories: Vec<NewMemory>) -> Result<Vec<Added>> {
        self.add_drafts(self.drafts(namespace, memories)?, claim_chosen_id)
    }

    /// Stores all the memories or none, each under a new UUID, so that none is ever merged with a duplicate.
    pub fn add_unmerged(&self, namespace: &str, mut memories: Vec<NewMemory>) -> Result<Vec<Added>> {
        memories.iter_mut().for_each(|memory| memory.id = Some(uuid::Uuid::new_v4().to_string()));
        self.add_drafts(self.drafts(namespace, memories)?, refuse_taken_id)
    }

    fn drafts(&self, namespace: &str, memories: Vec<NewMemory>) -> Result<Vec<Draft>> {
        let drafts = (1..).zip(memories).map(|(number, memory)| {
            self.draft(namespace, memory).map_err(|error| error.at(format_args!("memory {number}")))
        });
        drafts.collect()
    }

    fn draft(&self, namespace: &str, memory: NewMemory) -> Result<Draft> {
        check_namespace(namespace)?;
        let memory = memory.into_memory(namespace, &self.core.settings.get().limits)?;
        for id in &memory.supersedes {
            self.core
                .ledger
                .read()?
                .find_live(namespace, id)?
                .ok_or_else(|| unknown_memory(namespace, id))?;
        }
        Ok(Draft { memory, history: Vec::new() })
    }

    fn add_drafts(&self, drafts: Vec<Draft>, finish: Finish) -> Result<Vec<Added>> {
        let secrets: Vec<_> = drafts.iter().map(|draft| holds_secret(&draft.memory.content)).collect();
        let outcomes = self.ingest_then(drafts, Conflict::Skip, finish)?.into_iter();
        let mut added: Vec<_> = outcomes
            .filter_map(|outcome| if let Outcome::Stored(added) = outcome { Some(added) } else { None })
            .collect();
        for (added, _) in added.iter_mut().zip(secrets).filter(|(_, has_secret)| *has_secret) {
            added.warning = Some(format!(
                "{} seems to hold a secret, and was stored as it is. To erase that, redact it, or forget the memory with purge.",
                added.id
            ));
        }
        Ok(added)
    }

    /// Stores all the drafts in one transaction.
    pub fn ingest(&self, drafts: Vec<Draft>, conflict: Conflict) -> Result<Vec<Outcome>> {
        self.ingest_then(drafts, conflict, |_, _, _| Ok(()))
    }

    fn ingest_then(&self, drafts: Vec<Draft>, conflict: Conflict, finish: Finish) -> Result<Vec<Outcome>> {
        let mut derived = Arc::new(vec![None; drafts.len()]);
        let embedder = self.core.embeddings.active();
        let reader = self.core.ledger.read()?;
        let earlier = earlier_turns(&*reader, &drafts.iter().map(|draft| &draft.memory).collect::<Vec<_>>())?;
        // The models run before the transaction, so which drafts need them is a guess. If the transaction
        // finds that more do, it is rolled back and tried again.
        let mut unanalysed = likely_new(&*reader, &drafts, &earlier, conflict)?;
        drop(reader);
        let batch = Arc::new(Batch { drafts, earlier, conflict, finish });
        let mut namespaces: Vec<_> =
            batch.drafts.iter().map(|draft| draft.memory.namespace.as_str()).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        loop {
            let (memories, turns): (Vec<_>, _) = unanalysed
                .iter()
                .map(|&index| (&batch.drafts[index].memory, batch.earlier[index].clone()))
                .unzip();
            let results = self.core.derive_after(self.mode, &embedder, &memories, turns)?;
            for (index, result) in unanalysed.into_iter().zip(results) {
                Arc::make_mut(&mut derived)[index] = Some(result);
            }
            let (batch, derived) = (batch.clone(), derived.clone());
            match self
                .core
                .write_in_group(&namespaces, move |core, writer| batch.store(core, writer, &derived))?
            {
                Attempt::NeedsModels(more) => unanalysed = more,
                Attempt::Stored(outcomes, unread) => {
                    self.core.read_or_defer(unread, self.mode, &embedder);
                    return Ok(outcomes);
                }
            }
        }
    }
}

impl Batch {
    /// Returns the outcomes, or else the drafts that turn out to need the models.
    fn store(
        &self,
        core: &Core,
        writer: &mut dyn Writer,
        derived: &[Option<Derived>],
    ) -> Result<Verdict<Attempt>> {
        let (mut outcomes, mut unanalysed, mut repeats) = (Vec::new(), Vec::new(), Repeats::default());
        for (index, (draft, derived)) in self.drafts.iter().zip(derived).enumerate() {
            let question = answered(&draft.memory, &self.earlier[index]);
            match store(core, writer, &mut repeats, draft, question, derived.as_ref(), self.conflict)? {
                Some(outcome) => outcomes.push(outcome),
                None => unanalysed.push(index),
            }
        }
        if !unanalysed.is_empty() {
            return Ok(Verdict::RollBack(Attempt::NeedsModels(unanalysed)));
        }
        repeats.save(writer)?;
        self.drafts
            .iter()
            .zip(&outcomes)
            .try_for_each(|(draft, outcome)| (self.finish)(writer, draft, outcome))?;
        Ok(Verdict::Commit(Attempt::Stored(outcomes, writer.repair_turns()?)))
    }
}

fn refuse_taken_id(_: &mut dyn Writer, draft: &Draft, outcome: &Outcome) -> Result<()> {
    match outcome {
        Outcome::Stored(_) => Ok(()),
        Outcome::Skipped => Err(Error::invalid(format!(
            "a memory with the id {:?} exists already; edit it, or choose another id",
            draft.memory.id
        ))),
    }
}

fn claim_chosen_id(writer: &mut dyn Writer, draft: &Draft, outcome: &Outcome) -> Result<()> {
    note_chosen_id(writer, &draft.memory).and(refuse_taken_id(writer, draft, outcome))
}

/// `None` if the draft turns out to need the models after all.
fn store(
    core: &Core,
    writer: &mut dyn Writer,
    repeats: &mut Repeats,
    draft: &Draft,
    question: Option<&str>,
    derived: Option<&Derived>,
    conflict: Conflict,
) -> Result<Option<Outcome>> {
    let mut memory = draft.memory.clone();
    if let Some(outcome) = repeats.add_if_known(&memory, question) {
        return Ok(Some(outcome));
    }
    if !memory.id.is_empty() {
        repeats.save(writer)?;
    }
    Ok(match (decide(writer, &memory, question, conflict)?, derived) {
        (Action::Skip, _) => Some(Outcome::Skipped),
        (Action::Repeat(row), _) => Some(repeats.begin(row, &memory, question)),
        (Action::Overwrite(row), Some(derived)) => {
            writer.keep_version(row.key, &row.memory, time::now())?;
            writer.update(row.key, &memory, Some(derived))?;
            Some(stored(&memory, &derived.analysis, &derived.extractor, false))
        }
        (Action::Insert(holder), Some(derived)) => {
            if let Some(row) = holder {
                delete(core, writer, &memory.namespace, &[row], Reason::Replaced)?;
            }
            if memory.id.is_empty() || writer.find(&memory.namespace, &memory.id)?.is_some() {
                memory.id = new_id(writer, &memory)?;
            }
            let key = writer.insert(&memory, derived)?;
            for (version, replaced_at) in &draft.history {
                let version =
                    Memory { id: memory.id.clone(), namespace: memory.namespace.clone(), ..version.clone() };
                writer.keep_version(key, &version, *replaced_at)?;
            }
            Some(stored(&memory, &derived.analysis, &derived.extractor, false))
        }
        (_, None) => None,
    })
}

/// The drafts that would be stored as things stand.
fn likely_new(
    reader: &dyn Reader,
    drafts: &[Draft],
    earlier: &[Vec<Turn>],
    conflict: Conflict,
) -> Result<Vec<usize>> {
    let (mut texts, mut new) = (HashSet::new(), Vec::new());
    for (index, Draft { memory, .. }) in drafts.iter().enumerate() {
        let question = answered(memory, &earlier[index]);
        let is_first = repeat_key(memory, question).is_none_or(|key| texts.insert(key));
        if is_first
            && matches!(decide(reader, memory, question, conflict)?, Action::Insert(_) | Action::Overwrite(_))
        {
            new.push(index);
        }
    }
    Ok(new)
}

/// The question in the turn before a short reply. The same words are passed over, as a reply may be sent twice.
fn answered<'a>(memory: &Memory, earlier: &'a [Turn]) -> Option<&'a str> {
    let previous =
        earlier.iter().map(|turn| turn.text.trim()).rfind(|text| *text != memory.content.trim())?;
    let is_short = memory.content.split_whitespace().nth(LONGEST_REPLY).is_none();
    (is_short && previous.contains('?')).then_some(previous)
}

/// `question` is the one that the memory answers. "Yes" to another question is another memory.
fn decide(
    reader: &dyn Reader,
    memory: &Memory,
    question: Option<&str>,
    conflict: Conflict,
) -> Result<Action> {
    let now = time::now();
    // A stored row that is no longer live is replaced by a live memory.
    let stands = |row: &Row| row.memory.is_live(now) || !memory.is_live(now);
    if !memory.id.is_empty() {
        return Ok(match (reader.find(&memory.namespace, &memory.id)?, conflict) {
            (Some(row), _) if !stands(&row) => Action::Insert(Some(row)),
            (Some(_), Conflict::Skip) => Action::Skip,
            (Some(row), Conflict::Overwrite) => Action::Overwrite(row),
            _ => Action::Insert(None),
        });
    }
    let Some((namespace, print, ..)) = repeat_key(memory, question) else { return Ok(Action::Insert(None)) };
    for twin in reader.with_fingerprint(&namespace, &print)?.into_iter().filter(stands) {
        if question.map_or(Ok(true), |question| is_same_answer(reader, &twin, question, memory.created_at))? {
            return Ok(Action::Repeat(twin));
        }
    }
    Ok(Action::Insert(None))
}

/// Whether a stored reply answered this question at the time `said`, or else is the latest answer to it.
fn is_same_answer(reader: &dyn Reader, reply: &Row, question: &str, said: Time) -> Result<bool> {
    let Row { key, memory: reply, .. } = reply;
    let (positions, earlier): (Vec<_>, Vec<_>) =
        reader.turns_before(reply, (reply.created_at, *key))?.into_iter().unzip();
    let asking = earlier.iter().rposition(|turn| turn.text.trim() == question);
    let asking = asking.filter(|_| answered(reply, &earlier) == Some(question));
    let Some(asked) = asking.map_or(Ok(None), |place| reader.row(positions[place].1))? else {
        return Ok(false);
    };
    // The latest asking is the one that is being answered now.
    Ok(reply.said_at.contains(&said) || asked.memory.said_at.iter().rev().nth(1) <= reply.said_at.last())
}

fn new_id(reader: &dyn Reader, memory: &Memory) -> Result<String> {
    loop {
        let id = random_id(MEMORY_ID, memory);
        if reader.namespaces_with_id(&id)?.is_empty() {
            return Ok(id);
        }
    }
}
