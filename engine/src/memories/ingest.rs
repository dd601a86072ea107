//! From text to the ledger: the models first, then one transaction that settles ids and duplicates.

use std::collections::{BTreeMap, HashMap, HashSet};

use memlace_text::{Analysis, Turn};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capture::holds_secret;
use crate::core::{Core, Mode, earlier_turns};
use crate::erasure::{Reason, delete};
use crate::ids::{MEMORY_ID, fingerprint, random_id};
use crate::import::Conflict;
use crate::ledger::{Derived, Key, Reader, Row, STALE, Writer};
use crate::memory::unknown_memory;
use crate::records::bound_ids::note_chosen_id;
use crate::time::{self, Time};
use crate::{Error, ErrorKind, Extraction, Memory, NewMemory, Result, check_namespace};

/// The most words in a turn that means little without the question before it.
const LONGEST_REPLY: usize = 16;

/// The result of storing a memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Added {
    /// Its id.
    pub id: String,
    /// The same text was stored already, and now counts as said again.
    pub duplicate: bool,
    /// The models will read it in the background, so nothing is listed as found in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deferred: bool,
    /// It seems to hold a secret, and was stored as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// What was found in it.
    #[serde(flatten)]
    pub extraction: Extraction,
}

/// A checked memory on its way in. Its id is empty unless the caller gave one.
pub(crate) struct Draft {
    pub memory: Memory,
    /// Its earlier versions, each with the time it was replaced.
    pub history: Vec<(Memory, Time)>,
}

pub(crate) enum Outcome {
    Stored(Added),
    /// Its id is taken.
    Skipped,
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
        let added = self.add_drafts(&[self.draft(namespace, memory)?], true)?.pop();
        added.ok_or_else(|| Error::new(ErrorKind::Storage, "the memory was not stored; try again"))
    }

    /// Stores all the memories or, if any is at fault, none.
    pub fn add_batch(&self, namespace: &str, memories: Vec<NewMemory>) -> Result<Vec<Added>> {
        self.add_drafts(&self.drafts(namespace, memories)?, true)
    }

    /// Stores all the memories or none, each under a new UUID, so that none is ever merged with a duplicate.
    pub fn add_unmerged(&self, namespace: &str, mut memories: Vec<NewMemory>) -> Result<Vec<Added>> {
        memories.iter_mut().for_each(|memory| memory.id = Some(uuid::Uuid::new_v4().to_string()));
        self.add_drafts(&self.drafts(namespace, memories)?, false)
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

    fn add_drafts(&self, drafts: &[Draft], has_users_ids: bool) -> Result<Vec<Added>> {
        let mut added: Vec<_> = self.ingest_then(drafts, Conflict::Skip, |writer, outcomes| {
            if has_users_ids {
                drafts.iter().try_for_each(|draft| note_chosen_id(writer, &draft.memory))?;
            }
            let added = outcomes.into_iter().zip(drafts).map(|(outcome, draft)| match outcome {
                Outcome::Stored(added) => Ok(added),
                _ => Err(Error::invalid(format!(
                    "a memory with the id {:?} exists already; edit it, or choose another id",
                    draft.memory.id
                ))),
            });
            added.collect()
        })?;
        for (added, _) in
            added.iter_mut().zip(drafts).filter(|(_, draft)| holds_secret(&draft.memory.content))
        {
            added.warning = Some(format!(
                "{} seems to hold a secret, and was stored as it is. To erase that, redact it, or forget the memory with purge.",
                added.id
            ));
        }
        Ok(added)
    }

    /// Stores all the drafts in one transaction.
    pub fn ingest(&self, drafts: &[Draft], conflict: Conflict) -> Result<Vec<Outcome>> {
        self.ingest_then(drafts, conflict, |_, outcomes| Ok(outcomes))
    }

    /// Stores all the drafts, and runs `finish` in the same transaction. If that fails, nothing is stored.
    fn ingest_then<T>(
        &self,
        drafts: &[Draft],
        conflict: Conflict,
        finish: impl FnOnce(&mut dyn Writer, Vec<Outcome>) -> Result<T>,
    ) -> Result<T> {
        let mut namespaces: Vec<_> = drafts.iter().map(|draft| draft.memory.namespace.as_str()).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        let mut derived: Vec<Option<Derived>> = vec![None; drafts.len()];
        let embedder = self.core.embeddings.active();
        let reader = self.core.ledger.read()?;
        let earlier = earlier_turns(&*reader, &drafts.iter().map(|draft| &draft.memory).collect::<Vec<_>>())?;
        // The models run before the transaction, so which drafts need them is a guess. If the transaction
        // finds that more do, it is rolled back and tried again.
        let mut unanalysed = likely_new(&*reader, drafts, &earlier, conflict)?;
        drop(reader);
        loop {
            let (memories, turns): (Vec<_>, _) =
                unanalysed.iter().map(|&index| (&drafts[index].memory, earlier[index].clone())).unzip();
            let results = self.core.derive_after(self.mode, &embedder, &memories, turns)?;
            for (index, result) in unanalysed.drain(..).zip(results) {
                derived[index] = Some(result);
            }
            let mut writer = self.core.write(&namespaces)?;
            let (mut outcomes, mut repeats) = (Vec::new(), Repeats::default());
            for (index, (draft, derived)) in drafts.iter().zip(&derived).enumerate() {
                let question = answered(&draft.memory, &earlier[index]);
                match self.store(&mut *writer, &mut repeats, draft, question, derived.as_ref(), conflict)? {
                    Some(outcome) => outcomes.push(outcome),
                    None => unanalysed.push(index),
                }
            }
            if unanalysed.is_empty() {
                repeats.save(&mut *writer)?;
                let judged = finish(&mut *writer, outcomes)?;
                self.core.commit_and_read(writer, &namespaces, self.mode, &embedder)?;
                return Ok(judged);
            }
        }
    }

    /// `None` if the draft turns out to need the models after all.
    fn store(
        &self,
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
                    delete(self.core, writer, &memory.namespace, &[row], Reason::Replaced)?;
                }
                if memory.id.is_empty() || writer.find(&memory.namespace, &memory.id)?.is_some() {
                    memory.id = new_id(writer, &memory)?;
                }
                let key = writer.insert(&memory, derived)?;
                for (version, replaced_at) in &draft.history {
                    let version = Memory {
                        id: memory.id.clone(),
                        namespace: memory.namespace.clone(),
                        ..version.clone()
                    };
                    writer.keep_version(key, &version, *replaced_at)?;
                }
                Some(stored(&memory, &derived.analysis, &derived.extractor, false))
            }
            (_, None) => None,
        })
    }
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

/// A namespace, a fingerprint, the question that is answered, and whether the memory is live.
type RepeatKey = (String, Vec<u8>, Option<String>, bool);

/// The key that duplicate drafts share. A draft with a caller's id or a source has none.
fn repeat_key(memory: &Memory, question: Option<&str>) -> Option<RepeatKey> {
    let print = fingerprint(memory).filter(|_| memory.id.is_empty() && memory.source.is_none())?;
    Some((memory.namespace.clone(), print, question.map(str::to_owned), memory.is_live(time::now())))
}

/// The memories that a transaction has found said again. Each is written once, however often that was.
#[derive(Default)]
struct Repeats {
    keys: HashMap<RepeatKey, Key>,
    /// Each row as it is stored, and its memory as it will be.
    rows: BTreeMap<Key, (Row, Memory)>,
}

impl Repeats {
    fn begin(&mut self, row: Row, again: &Memory, question: Option<&str>) -> Outcome {
        self.keys.extend(repeat_key(again, question).map(|repeated| (repeated, row.key)));
        let (row, memory) = self.rows.entry(row.key).or_insert_with(|| (row.clone(), row.memory));
        memory.repeat(again);
        stored(memory, &row.analysis, &row.extractor, true)
    }

    /// Records a repeat of one of these memories. Returns `None` if it is a repeat of none.
    fn add_if_known(&mut self, again: &Memory, question: Option<&str>) -> Option<Outcome> {
        let (row, memory) = self.rows.get_mut(self.keys.get(&repeat_key(again, question)?)?)?;
        memory.repeat(again);
        Some(stored(memory, &row.analysis, &row.extractor, true))
    }

    fn save(&mut self, writer: &mut dyn Writer) -> Result<()> {
        let mut changed =
            std::mem::take(self).rows.into_values().filter(|(row, memory)| row.memory != *memory);
        changed.try_for_each(|(row, memory)| writer.update(row.key, &memory, None))
    }
}

fn stored(memory: &Memory, analysis: &Analysis, extractor: &str, duplicate: bool) -> Outcome {
    let deferred = extractor.starts_with(STALE);
    let extraction = if deferred {
        Extraction::default()
    } else {
        Extraction::of(&memory.content, analysis, memory.day())
    };
    Outcome::Stored(Added { id: memory.id.clone(), duplicate, deferred, warning: None, extraction })
}

fn new_id(reader: &dyn Reader, memory: &Memory) -> Result<String> {
    loop {
        let id = random_id(MEMORY_ID, memory);
        if reader.namespaces_with_id(&id)?.is_empty() {
            return Ok(id);
        }
    }
}
