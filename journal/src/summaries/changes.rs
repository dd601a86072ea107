//! The facts that began or ended, each with the sentence that says so.

use std::collections::HashMap;
use std::ops::Range;

use chrono::NaiveDate;
use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Node, Origin, Period, Slot, digest};
use memlace_query::outdated::successor;
use memlace_query::reliability::{SURE, is_assistants};
use memlace_query::wording::{in_words, is_attribute};
use memlace_text::vocabulary::Predicate;

use super::notes::NoteId;

pub(super) struct Change {
    pub day: NaiveDate,
    pub has_ended: bool,
    /// It ends a fact or revises a value, which is rarer than a beginning.
    pub undoes: bool,
    /// As in "Maren Holt works for Quillon".
    pub fact: String,
    /// The memory that says so, and where.
    pub note: NoteId,
    pub sentence: Range<usize>,
    /// The memories that spell its names and values as they are written here.
    pub spellings: Vec<NoteId>,
    /// Identifies the change, and stays the same when its entities are renamed.
    pub identity: u64,
    /// How many memories state the fact.
    pub support: usize,
}

/// A namespace's facts, and the memories that may be cited for them.
struct Facts<'a> {
    index: &'a NamespaceIndex,
    notes: &'a HashMap<Slot, NoteId>,
}

/// Every change, the earliest first. `notes` has the memories that may be cited.
pub(super) fn changes(index: &NamespaceIndex, notes: &HashMap<Slot, NoteId>) -> Vec<Change> {
    let (graph, facts, mut changes) = (index.graph(), Facts { index, notes }, Vec::new());
    for edge in graph.facts() {
        for period in graph.edge(edge).periods.iter().filter(|period| is_sure(index, period)) {
            if is_attribute(index, edge) {
                changes.extend(facts.revision(edge, period));
            } else if Predicate::named(&graph.edge(edge).predicate).is_some() {
                changes.extend(facts.beginning(edge, period).into_iter().chain(facts.ending(edge, period)));
            }
        }
    }
    changes.sort_by_key(|change| (change.day, !change.has_ended, change.note, change.identity));
    changes.dedup_by_key(|change| change.identity);
    changes
}

/// A summary states changes in its own voice, so it leaves out what only a pattern found or an assistant said.
fn is_sure(index: &NamespaceIndex, period: &Period) -> bool {
    !period.is_denial && period.confidence >= SURE && !is_assistants(index, period)
}

impl Facts<'_> {
    fn beginning(&self, edge: EdgeId, period: &Period) -> Option<Change> {
        let slot = self.first_of(&period.supports)?;
        let memory = &self.index.entry(slot).memory;
        let said = memory.created_at.min(self.index.last_stated(slot, edge));
        let day = period.from_day.unwrap_or(memory.timezone.day(said));
        let has_held = period.to.is_none_or(|end| period.from.unwrap_or(said) < end);
        has_held.then(|| self.change((edge, period), day, false, (slot, edge)))
    }

    fn ending(&self, edge: EdgeId, period: &Period) -> Option<Change> {
        let replacement = || {
            let (next, _) =
                successor(self.index, edge, period).filter(|(_, next)| is_sure(self.index, next))?;
            Some((self.first_of(&period.replacements)?, next))
        };
        let source = self.first_of(&period.endings).map(|slot| (slot, edge)).or_else(replacement)?;
        Some(self.change((edge, period), period.to_day?, true, source))
    }

    /// A value's first statement changes nothing, and its end is told together with its successor.
    fn revision(&self, edge: EdgeId, period: &Period) -> Option<Change> {
        let Some((next, its_period)) =
            successor(self.index, edge, period).filter(|(_, next)| is_sure(self.index, next))
        else {
            return self.ending(edge, period);
        };
        let old = self.index.graph().ends(edge).1;
        let source = (self.first_of(&period.replacements)?, next);
        let mut change = self.change((next, its_period), period.to_day?, false, source);
        change.fact += &format!(", in place of {}", self.index.graph().entity(old).name);
        change.spellings.extend(self.spelling(old, period));
        let identity = digest(&[&format!("{} {}", change.identity, self.index.graph().entity(old).id)]);
        Some(Change { undoes: true, identity, ..change })
    }

    /// `source` is the memory that says so, and the fact that it says it with.
    fn change(
        &self,
        (edge, period): (EdgeId, &Period),
        day: NaiveDate,
        has_ended: bool,
        (slot, stated): (Slot, EdgeId),
    ) -> Change {
        let graph = self.index.graph();
        let (ends, predicate) = (<[Node; 2]>::from(graph.ends(edge)), &graph.edge(edge).predicate);
        let [subject, object] = ends.map(|end| graph.entity(end).id);
        let sentence = self.index.sentences_stating(slot, stated).into_iter().next();
        // An attribute's noun is a memory's own word too.
        let stating = self.first_of(&period.supports).map(|slot| self.notes[&slot]);
        Change {
            day,
            has_ended,
            undoes: has_ended,
            fact: in_words(self.index, edge),
            note: self.notes[&slot],
            sentence: sentence.unwrap_or(0..self.index.entry(slot).memory.content.trim_end().len()),
            spellings: ends.into_iter().filter_map(|end| self.spelling(end, period)).chain(stating).collect(),
            identity: digest(&[&format!("{subject} {predicate} {object} {day} {has_ended}")]),
            support: period.supports.len(),
        }
    }

    /// The first of these memories that may be cited.
    fn first_of(&self, origins: &[Origin]) -> Option<Slot> {
        let slots = origins.iter().filter_map(|origin| origin.slot());
        slots.filter_map(|slot| Some((self.notes.get(&slot)?, slot))).min().map(|(_, slot)| slot)
    }

    /// A memory that holds a node's name as it is shown; if possible, one of the period's own.
    fn spelling(&self, node: Node, period: &Period) -> Option<NoteId> {
        let entity = self.index.graph().entity(node);
        let slots = period.sources().filter_map(Origin::slot).chain(entity.memories.iter().copied());
        let mut spelling = slots.filter(|&slot| self.index.entry(slot).memory.content.contains(&entity.name));
        spelling.find_map(|slot| self.notes.get(&slot).copied())
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    fn listed(told: Fixture) -> Vec<String> {
        let index = told.build();
        let notes = index.entries().map(|(slot, _)| (slot, slot as NoteId)).collect();
        let line = |it: Change| format!("{} {} {} m{}", it.day, it.has_ended, it.fact, it.note);
        changes(&index, &notes).into_iter().map(line).collect()
    }

    #[test]
    fn a_revised_value_is_one_change() {
        let told = Fixture::default()
            .fact(year(2020), ("Atlas:project", "budget", "$40:value"))
            .fact(year(2021), ("Atlas:project", "budget", "$55:value"));
        assert_eq!(listed(told), ["2021-01-01 false Atlas: budget $55, in place of $40 m1"]);
    }

    #[test]
    fn an_unsure_fact_neither_begins_nor_ends_another() {
        let told = Fixture::default()
            .fact(year(2020), ("Ola", "lives_in", "Oslo"))
            .fact(year(2021), ("Ola", "lives_in", "Rome"));
        assert_eq!(listed(told.clone())[1], "2021-01-01 true Ola lives in Oslo m1");
        assert_eq!(listed(told.read_by("model", 0.6)), ["2020-01-01 false Ola lives in Oslo m0"]);
    }
}
