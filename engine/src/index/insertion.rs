//! Adds a memory to each of an index's lookup structures, and removes it from them again.

use memlace_text::{terms, words};

use super::entry::without_comments;
use super::graph::Links;
use super::linking::Pending;
use super::reading::day_of;
use super::substance::is_idle;
use super::voices::personal_sentences;
use super::{Codes, Due, Entry, NamespaceIndex, Origin, Passage, PassageId, ProjectId, REMOVED, Slot};
use crate::ledger::{Key, Row, STALE};
use crate::paging::Paged;
use crate::time::Timezone;

impl NamespaceIndex {
    pub(super) fn insert_entry(&mut self, row: Row, vectors: &Codes, pending: &mut Pending) {
        let Row { key, revision, memory, analysis, extractor } = row;
        let slot = self.entries.len() as Slot;
        let first = self.passages.len() as PassageId;
        for chunk in &analysis.chunks {
            let mentions = analysis
                .mentions
                .iter()
                .enumerate()
                .filter(|(_, mention)| chunk.bytes.contains(&mention.bytes.start));
            let periods = mentions.filter_map(|(index, mention)| {
                analysis.period(&memory.content, index, day_of(&memory, &analysis, mention.sentence))
            });
            let midnight = |day| Timezone::UTC.midnight(day);
            let dates = periods.map(|period| midnight(period.start)..midnight(period.end)).collect();
            let text = memory.content.get(chunk.bytes.clone()).unwrap_or_default();
            let (length, asks, is_question) = (text.len() as u32, text.contains('?'), text.ends_with('?'));
            let first_persons =
                words(text).iter().filter(|word| word.is_any(&["i", "my", "we", "our"])).count();
            let first_persons = first_persons.try_into().unwrap_or(u8::MAX);
            self.passages.push(Passage {
                entities: Vec::new(),
                dates,
                length,
                first_persons,
                asks,
                is_question,
            });
            self.slots.push(slot);
        }
        self.vectors.append(vectors);
        for replaced in &memory.supersedes {
            self.superseders.entry(replaced.clone()).or_default().insert(slot);
            pending.origins.extend(self.slot_of(replaced).map(Origin::Memory));
        }
        self.due.extend(memory.expires_at.map(|expiry| (expiry, Due::Expiry(key))));
        self.by_time.extend(memory.times().map(|said| (said, slot)));
        self.by_creation.insert((memory.created_at, key), slot);
        self.storage.get_mut().note_insertion(&memory);
        self.count += 1;
        self.by_key.insert(key, slot);
        self.by_id.insert(memory.id.clone(), slot);
        let passages = first..self.passages.len() as PassageId;
        self.turns.insert(passages.clone(), memory.session.as_ref(), (memory.created_at, key));
        let entry = Entry {
            said: [memory.times().min(), memory.times().max()].map(|said| said.unwrap_or(memory.created_at)),
            is_idle: is_idle(&memory, &analysis),
            project: memory.project.as_deref().map(ProjectId::of),
            personal: personal_sentences(&memory, &analysis),
            uncommented: without_comments(&memory.content),
            subject: analysis.mentions.iter().position(|it| it.is_subject && it.bytes.is_empty()),
            memory,
            passages,
            speaker: None,
            is_read_by_patterns: extractor.trim_start_matches(STALE).starts_with(memlace_models::PATTERNS),
            key,
            revision,
            analysis,
            links: Links::default(),
        };
        for passage in entry.passages.clone() {
            self.keywords.insert(passage, terms(&entry.text_with_headings(passage)));
        }
        self.index_titles(&entry, true);
        self.entries.push(Some(Paged::new(entry)));
        self.insert_axioms(slot);
        self.count_names(Origin::Memory(slot), true);
        pending.origins.insert(Origin::Memory(slot));
    }

    pub(super) fn remove_entry(&mut self, key: Key, pending: &mut Pending) {
        let Some(slot) = self.slot_of_key(key) else { return };
        self.unlink(Origin::Memory(slot), pending);
        self.count_names(Origin::Memory(slot), false);
        pending.origins.remove(&Origin::Memory(slot));
        self.revisions.remove(slot);
        self.remove_axioms(slot);
        let Some(entry) = self.entries[slot as usize].take() else { return };
        self.index_titles(&entry, false);
        for passage in entry.passages.clone() {
            self.keywords.remove(passage, terms(&entry.text_with_headings(passage)));
            (self.passages[passage as usize], self.slots[passage as usize]) = (Passage::default(), REMOVED);
        }
        let memory = &entry.memory;
        self.by_key.remove(&key);
        self.by_id.remove(&memory.id);
        self.turns.remove(slot, (memory.created_at, key));
        for replaced in &memory.supersedes {
            self.superseders.entry(replaced.clone()).or_default().remove(&slot);
            pending.origins.extend(self.slot_of(replaced).map(Origin::Memory));
        }
        if let Some(expiry) = memory.expires_at {
            self.due.remove(&(expiry, Due::Expiry(key)));
        }
        for said in memory.times() {
            self.by_time.remove(&(said, slot));
        }
        self.by_creation.remove(&(memory.created_at, key));
        self.count -= 1;
        self.storage.get_mut().unsaved += 1;
        self.unsynced.get_mut().memories.insert(memory.id.clone());
    }
}
