//! The memories that are summarised, copied out of the index so that it is not locked meanwhile.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use chrono::NaiveDate;
use memlace_engine::index::{Entry, Slot};
use memlace_engine::time::Time;
use memlace_engine::{Memory, NamespaceIndex};
use memlace_query::outdated::{lapsed_sentences, overlap};
use memlace_text::vocabulary::{CLAUSE, DATE, Predicate, USER, VALUE};
use memlace_text::{Mention, Status};

/// A note's place among all of them, which are in the order they were said.
pub(super) type NoteId = usize;

/// What a memory said on one day, with what the graph knows of it. Only a note that has grown has several days.
pub(super) struct Note {
    pub memory: Memory,
    /// Its whole text, without comments.
    pub text: String,
    said: Time,
    /// Whom or what a sentence is about, and lastly whom or what the whole note is about.
    subjects: Vec<(Range<usize>, String)>,
    /// Where it names an entity.
    pub names: Vec<Range<usize>>,
    /// Where it names a time.
    pub dates: Vec<Range<usize>>,
    /// The sentences that state a fact of the vocabulary, or a value.
    pub statements: Vec<Range<usize>>,
    /// What no longer holds: the sentences whose facts have ended, or all of a memory that was superseded.
    pub lapsed: Vec<Range<usize>>,
}

impl Note {
    pub fn new(index: &NamespaceIndex, slot: Slot, said: Time) -> Self {
        let entry = index.entry(slot);
        let analysis = entry.analysis();
        let mentions = |is_wanted: fn(&Mention) -> bool| {
            analysis.mentions.iter().filter(|it| is_wanted(it)).map(|it| it.bytes.clone()).collect()
        };
        let holding = analysis.relations.iter().filter(|relation| {
            let is_value = analysis.mentions.get(relation.object).is_some_and(|object| object.kind == VALUE);
            relation.status == Status::Holds && (is_value || Predicate::named(&relation.predicate).is_some())
        });
        let subjects = analysis.relations.iter().filter_map(|relation| {
            Some((
                analysis.sentences.get(relation.sentence)?.clone(),
                analysis.mentions.get(relation.subject)?.name.clone(),
            ))
        });
        let whole = entry.subject().map(|name| (0..entry.memory.content.len(), name.clone()));
        Self {
            memory: entry.memory.clone(),
            text: entry.quotable().to_owned(),
            said,
            subjects: subjects.chain(whole).collect(),
            names: mentions(|it| !it.common && ![DATE, VALUE, CLAUSE].contains(&it.kind.as_str())),
            dates: mentions(|it| it.kind == DATE),
            statements: holding.filter_map(|said| analysis.sentences.get(said.sentence).cloned()).collect(),
            lapsed: lapsed_sentences(index, slot, index.clock()),
        }
    }

    pub fn day(&self) -> NaiveDate {
        self.memory.timezone.day(self.said)
    }

    /// Whether these bytes of its memory were written on its day.
    pub fn has(&self, bytes: &Range<usize>) -> bool {
        self.memory.day_of(bytes) == self.day()
    }

    /// The name of whom or what these bytes are about, unless that is whoever speaks.
    pub fn subject_of(&self, bytes: &Range<usize>) -> Option<&str> {
        let (_, name) = self.subjects.iter().find(|(sentence, _)| overlap(from_ref(sentence), bytes))?;
        (name != USER && Some(name) != self.memory.speaker.as_ref()).then_some(name)
    }

    pub fn file(&self) -> Option<&Path> {
        file_of(&self.memory)
    }
}

/// A relative path cannot be linked to, since the folder that it starts from is unknown.
fn file_of(memory: &Memory) -> Option<&Path> {
    memory.source.as_ref().map(|source| Path::new(&source.path)).filter(|path| path.is_absolute())
}

/// The namespace's memories in order, each with a time for every day on which part of it was written. What says
/// nothing is left out, and so is what people wrote in the places that we write to.
pub(super) fn in_order<'a>(
    index: &'a NamespaceIndex,
    our_places: &[PathBuf],
) -> Vec<(Slot, &'a Entry, Time)> {
    let is_ours = |file: &Path| our_places.iter().any(|place| file.starts_with(place));
    let mut notes = Vec::new();
    for (slot, entry @ Entry { memory, .. }) in index.entries() {
        if entry.is_idle || file_of(memory).is_some_and(is_ours) {
            continue;
        }
        let mut times =
            if memory.has_sentence_times() { memory.times().collect() } else { vec![memory.created_at] };
        times.sort();
        times.dedup_by_key(|time| memory.timezone.day(*time));
        notes.extend(times.into_iter().map(|said| (slot, entry, said)));
    }
    notes.sort_by_key(|&(_, Entry { memory, .. }, said)| {
        let place = memory.source.as_ref().map(|source| (&source.path, source.start_line));
        (said, place, memory.stored_at, &memory.id)
    });
    notes
}
