//! Leaves out the memories that an earlier run stored, and settles the ids of the others.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::parse::MemoryRow;
use crate::digest::digest;
use crate::ids::{MEMORY_ID, SECTION_ID, fingerprint, random_id};
use crate::import::{Conflict, ImportOptions};
use crate::ledger::{Key, Reader, Record};
use crate::memories::Draft;
use crate::records::sections::{Edits, Redactions};
use crate::records::sessions::{HOOK_DELAY, sealed_until};
use crate::{Memory, Result, Role, time};

/// How many alternatives a taken id has. They are derived from the id alone, so that links to it can be
/// followed.
const ALTERNATIVE_IDS: usize = 16;

/// A namespace, and an id or a fingerprint in it.
type Scoped<T> = (String, T);

pub struct Placement<'a> {
    reader: &'a dyn Reader,
    conflict: Conflict,
    readmit: bool,
    /// How many turns were left out because their session is sealed.
    pub withheld: usize,
    /// This batch's memories, which the ledger does not have yet.
    by_id: HashMap<Scoped<String>, Memory>,
    /// The memories with each fingerprint that has come up, in the ledger or in this batch.
    twins: HashMap<Scoped<Vec<u8>>, Vec<Memory>>,
    /// By namespace, what has been changed in the memories that came from files.
    changes: HashMap<String, Changes>,
    /// Where each id of this batch has gone.
    moves: HashMap<Scoped<String>, String>,
}

struct Changes {
    redactions: Redactions,
    /// The memories whose text was edited, by the fingerprint of what their file says.
    edited: HashMap<Vec<u8>, Vec<Memory>>,
}

impl Changes {
    fn of(reader: &dyn Reader, namespace: &str) -> Result<Self> {
        let mut edited: HashMap<_, Vec<_>> = HashMap::new();
        for edits in Edits::all(reader, namespace)? {
            let Some(memory) = reader.find(namespace, &edits.id)?.map(|row| row.memory) else { continue };
            let in_file =
                Memory { content: Edits::file_text(Some(&edits), &memory).to_owned(), ..memory.clone() };
            if let Some(print) = fingerprint(&in_file).filter(|_| in_file.content != memory.content) {
                edited.entry(print).or_default().push(memory);
            }
        }
        Ok(Self { redactions: Redactions::of(reader, namespace)?, edited })
    }
}

impl<'a> Placement<'a> {
    pub fn new(reader: &'a dyn Reader, options: ImportOptions) -> Self {
        Self {
            reader,
            conflict: options.conflict,
            readmit: options.readmit,
            withheld: 0,
            by_id: HashMap::new(),
            twins: HashMap::new(),
            changes: HashMap::new(),
            moves: HashMap::new(),
        }
    }

    pub fn drafts(&mut self, rows: Vec<MemoryRow>) -> Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        for mut row in rows {
            let is_wanted = self.place(&mut row)?;
            drafts.extend(is_wanted.then_some(row.draft));
        }
        for Draft { memory, .. } in &mut drafts {
            self.follow(&memory.namespace, &mut memory.supersedes)?;
            memory.supersedes.sort();
        }
        Ok(drafts)
    }

    /// Points links at the new ids of the rows that they mean.
    pub fn follow(&self, namespace: &str, links: &mut [String]) -> Result<()> {
        for link in links.iter_mut().filter(|_| self.conflict == Conflict::New) {
            if let Some(moved) = self.moves.get(&(namespace.to_owned(), link.clone())) {
                link.clone_from(moved);
                continue;
            }
            // Its row was in an earlier batch, and took the last alternative id if it took any.
            for id in alternative_ids(namespace, link) {
                if self.reader.find(namespace, &id)?.is_none() {
                    break;
                }
                *link = id;
            }
        }
        Ok(())
    }

    /// Whether the row has anything to store.
    fn place(&mut self, row: &mut MemoryRow) -> Result<bool> {
        match &row.draft.memory {
            memory if !memory.id.is_empty() => self.place_named(row),
            memory if memory.source.is_some() => self.place_sourced(row),
            memory if memory.role.is_some() && row.occurrence.is_some() => self.place_turn(row),
            _ => self.place_unnamed(row),
        }
    }

    /// The memories with this one's fingerprint, less those that this batch has overwritten with another text.
    fn twins_of(&mut self, memory: &Memory) -> Result<&mut Vec<Memory>> {
        let (namespace, print) = (&memory.namespace, fingerprint(memory).unwrap_or_default());
        let twins = match self.twins.entry((namespace.clone(), print.clone())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let stored =
                    self.reader.with_fingerprint(namespace, &print)?.into_iter().map(|row| row.memory);
                let edited = self.changes.get(namespace).and_then(|changes| changes.edited.get(&print));
                let twins = stored.chain(edited.into_iter().flatten().cloned());
                place.insert(twins.filter(|twin| twin.removed_at.is_none()).collect())
            }
        };
        if memory.source.is_none() {
            let replacement = |twin: &Memory| self.by_id.get(&(namespace.clone(), twin.id.clone()));
            twins
                .retain(|twin| replacement(twin).is_none_or(|now| fingerprint(now).as_ref() == Some(&print)));
        }
        Ok(twins)
    }

    /// A row without an id is recognised by its text. If it has no time either, a match is a second import
    /// and no repeat.
    fn place_unnamed(&mut self, row: &mut MemoryRow) -> Result<bool> {
        let twins = self.twins_of(&row.draft.memory)?;
        if twins.iter().any(|twin| row.seen_as(twin) == *twin) {
            return Ok(false);
        }
        match twins.iter().find(|twin| twin.is_live(time::now())) {
            Some(twin) => row.draft.memory = row.with_times_of(twin),
            None if twins.is_empty() => twins.push(row.draft.memory.clone()),
            None => {}
        }
        Ok(true)
    }

    /// A turn of a transcript is new if its session has its text more often than the store does. Times cannot
    /// tell, since a hook's differs from the transcript's.
    fn place_turn(&mut self, row: &MemoryRow) -> Result<bool> {
        let memory = &row.draft.memory;
        let sayings: usize = self.twins_of(memory)?.iter().map(|twin| twin.said_at.len()).sum();
        if Some(sayings) >= row.occurrence || self.ends_captured_reply(memory)? {
            return Ok(false);
        }
        let is_withheld = self.is_sealed(row)?;
        self.withheld += usize::from(is_withheld);
        if !is_withheld {
            self.twins_of(memory)?.push(memory.clone());
        }
        Ok(!is_withheld)
    }

    fn is_sealed(&self, row: &MemoryRow) -> Result<bool> {
        let Memory { namespace, session, created_at, .. } = &row.draft.memory;
        let Some(session) = session.as_ref().filter(|_| !self.readmit) else { return Ok(false) };
        let until = sealed_until(self.reader, namespace, session)?;
        Ok(until.is_some_and(|until| !row.is_dated || *created_at <= until))
    }

    /// A client may give its hook all that the model wrote in a turn, of which the reply is the end.
    fn ends_captured_reply(&self, reply: &Memory) -> Result<bool> {
        if reply.role != Some(Role::Assistant) {
            return Ok(false);
        }
        let nearby = self.reader.turns_before(reply, (reply.created_at + HOOK_DELAY, Key::MAX))?;
        Ok(nearby.iter().any(|((said, _), turn)| {
            *said >= reply.created_at
                && turn.speaker == reply.speaker
                && turn.text.strip_suffix(&reply.content).is_some_and(|notes| !notes.is_empty())
        }))
    }

    /// A row from a file takes the id of the memory that an earlier import or a sync made of it.
    fn place_sourced(&mut self, row: &mut MemoryRow) -> Result<bool> {
        let changes = match self.changes.entry(row.draft.memory.namespace.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Changes::of(self.reader, &row.draft.memory.namespace)?),
        };
        row.draft.memory = changes.redactions.applied_to(&row.draft.memory);
        let (twins, memory) = (self.twins_of(&row.draft.memory)?, &row.draft.memory);
        let is_same_row = |twin: &&Memory| {
            (&twin.source, &twin.speaker, &twin.session) == (&memory.source, &memory.speaker, &memory.session)
                && (!row.is_dated || twin.created_at == memory.created_at)
        };
        let (twin, prefix) = match row.occurrence {
            Some(occurrence) => (twins.get(occurrence.saturating_sub(1)), SECTION_ID),
            None => (twins.iter().find(is_same_row), MEMORY_ID),
        };
        match twin {
            Some(twin) => row.draft.memory.id.clone_from(&twin.id),
            None => {
                row.draft.memory.id = random_id(prefix, memory);
                twins.push(row.draft.memory.clone());
            }
        }
        self.place_named(row)
    }

    fn place_named(&mut self, row: &mut MemoryRow) -> Result<bool> {
        let Memory { namespace, id: own, .. } = row.draft.memory.clone();
        let mut ids = vec![own.clone()];
        match self.conflict {
            Conflict::Skip => return Ok(true),
            Conflict::Overwrite => {}
            Conflict::New => ids.extend(alternative_ids(&namespace, &own)),
        }
        let (mut is_stored, mut is_free) = (false, false);
        for id in ids {
            let holder = match self.by_id.get(&(namespace.clone(), id.clone())) {
                Some(memory) => Some(memory.clone()),
                None => self.reader.find(&namespace, &id)?.map(|stored| stored.memory),
            };
            row.draft.memory.id = id;
            is_free = holder.is_none();
            let Some(holder) = holder else { break };
            let mut seen = row.seen_as(&holder);
            if self.conflict == Conflict::New {
                // The stored links may have followed their rows.
                seen.supersedes.clone_from(&holder.supersedes);
            }
            is_stored = seen == holder;
            if is_stored {
                break;
            }
        }
        if self.conflict == Conflict::New && !is_stored && !is_free {
            // With every alternative id taken, it is known by its text.
            row.draft.memory.id.clear();
            return self.place_unnamed(row);
        }
        let memory = &row.draft.memory;
        self.moves.insert((namespace.clone(), own), memory.id.clone());
        self.by_id.insert((namespace, memory.id.clone()), memory.clone());
        Ok(!is_stored)
    }
}

impl MemoryRow {
    /// Its memory, with the times of `stored` where it has only the clock's.
    fn with_times_of(&self, stored: &Memory) -> Memory {
        let mut memory = self.draft.memory.clone();
        if !self.is_dated {
            (memory.created_at, memory.said_at) = (stored.created_at, stored.said_at.clone());
            if memory.content == stored.content {
                memory.sentence_times.clone_from(&stored.sentence_times);
            }
        }
        if self.has_ttl && stored.expires_at.is_some() {
            memory.expires_at = stored.expires_at;
        }
        memory
    }

    /// What `stored` would be, had it come from this row.
    fn seen_as(&self, stored: &Memory) -> Memory {
        let (id, written_by) = (stored.id.clone(), stored.written_by.clone());
        Memory {
            id,
            stored_at: stored.stored_at,
            timezone: stored.timezone,
            written_by,
            ..self.with_times_of(stored)
        }
    }
}

fn alternative_ids(namespace: &str, id: &str) -> impl Iterator<Item = String> + use<> {
    let (namespace, id) = (namespace.to_owned(), id.to_owned());
    // They have the form of generated ids.
    (1..=ALTERNATIVE_IDS).map(move |number| {
        format!("{MEMORY_ID}{:012x}", digest(&[&namespace, &id, &number.to_string()]) >> 16)
    })
}
