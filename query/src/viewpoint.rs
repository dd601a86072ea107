//! What can be seen from one time and one project: which sentences, and which facts.

use std::ops::Range;

use memlace_engine::Memory;
use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Entry, Period, ProjectId};
use memlace_engine::time::Time;

use crate::spans::{joined, overlap, sentences_in};

/// When and where a question is asked.
#[derive(Debug, Clone, Copy)]
pub struct Viewpoint {
    /// What was said later is hidden.
    pub now: Time,
    /// Without one, every project is in view.
    pub project: Option<ProjectId>,
}

impl From<Time> for Viewpoint {
    fn from(now: Time) -> Self {
        Self { now, project: None }
    }
}

impl Viewpoint {
    pub(crate) fn new(now: Time, project: Option<&str>) -> Self {
        Self { now, project: project.map(ProjectId::of) }
    }

    /// Whether a memory is of another project.
    pub(crate) fn is_foreign(&self, entry: &Entry) -> bool {
        self.project.zip(entry.project).is_some_and(|(own, its)| own != its)
    }

    /// Whether a memory may have sentences that are out of view.
    pub(crate) fn hides_part_of(&self, entry: &Entry) -> bool {
        self.is_foreign(entry)
            || (entry.memory.has_sentence_times()
                && (entry.first_said()..entry.last_said()).contains(&self.now))
    }

    /// Whether one sentence of a memory is in view.
    pub(crate) fn shows(&self, entry: &Entry, sentence: &Range<usize>) -> bool {
        match self.is_foreign(entry) {
            true => overlap(&entry.personal, sentence),
            false => !self.hides_part_of(entry) || entry.memory.time_of(sentence) <= self.now,
        }
    }

    /// A memory with only the text that can be seen from here.
    pub(crate) fn visible(self, entry: &Entry) -> Memory {
        let mut memory = entry.memory.clone();
        if self.hides_part_of(entry) {
            memory.content = self.excerpt(entry, 0..memory.content.len());
        }
        memory
    }

    /// The sentences in view among some bytes of a memory, as they are written.
    pub(crate) fn excerpt(&self, entry: &Entry, bytes: Range<usize>) -> String {
        let sentences = sentences_in(&entry.memory.content, bytes);
        joined(&entry.memory.content, sentences.iter().filter(|sentence| self.shows(entry, sentence)))
    }

    /// A fact's periods. Of another project's facts about people, only the speaker's own are in view.
    pub(crate) fn periods(self, index: &NamespaceIndex, edge: EdgeId) -> impl Iterator<Item = &Period> {
        let ends = <[_; 2]>::from(index.graph().ends(edge));
        let is_heard = move |entry: &Entry| {
            !self.is_foreign(entry)
                || entry.speaker.or_else(|| index.user()).is_some_and(|it| ends.contains(&it))
        };
        index.graph().edge(edge).periods_in(self.project).iter().filter(move |period| {
            self.project.is_none()
                || period.sources().any(|origin| origin.slot().is_none_or(|slot| is_heard(index.entry(slot))))
        })
    }

    /// The period in which a fact holds.
    pub(crate) fn holding(self, index: &NamespaceIndex, edge: EdgeId) -> Option<&Period> {
        self.periods(index, edge).find(|period| period.holds_at(self.now))
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    #[test]
    fn another_project_and_an_earlier_time_each_see_part_of_a_memory() {
        let told = Fixture::default()
            .fact(year(2020), ("user", "lives_in", "Oslo"))
            .with(|memory| memory.project = Some("a".to_owned()))
            .fact(year(2021), ("API:project", "port", "8080:value"))
            .appended()
            .fact(year(2022), ("Ada", "lives_in", "Rome"))
            .appended();
        let index = told.build();
        let seen = |now, project| {
            let (viewpoint, entry) = (Viewpoint::new(year(now), project), index.entry(0));
            let facts = index.graph().facts().filter_map(|edge| viewpoint.holding(&index, edge));
            (viewpoint.excerpt(entry, 0..entry.memory.content.len()), facts.count())
        };
        assert_eq!(seen(2025, Some("b")), ("user lives in Oslo.".to_owned(), 1));
        assert_eq!(seen(2021, Some("a")), ("user lives in Oslo.\nAPI port 8080.".to_owned(), 2));
        assert_eq!(seen(2025, None), (index.entry(0).memory.content.clone(), 3));
    }
}
