//! The statements that may answer, and how well each does.

use std::collections::HashSet;
use std::ops::Range;
use std::slice::from_ref;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{EdgeId, Period, Slot};
use memlace_text::terms;

use super::citations::{Citation, cited, cited_assertion, line_ends};
use super::passage::Passage;
use super::standing::{Standing, Standings, states_other_facts};
use super::statements::statements;
use super::voices::Subject;
use super::wanted::Wanted;
use crate::asserted::asserted;
use crate::outdated::overlap;
use crate::rank::Question;
use crate::spans::sentences_in;
use crate::wording::is_attribute;
use crate::{Hit, Search};

/// How many statements the cross-encoder reads.
const MOST_CANDIDATES: usize = 40;
/// The weight of a term that is only in a statement's setting (its heading or the introduction to its list),
/// and of one that is only among its memory's names.
const IN_SETTING: f32 = 0.8;
const IN_MEMORY: f32 = 0.4;
/// The weights of `relevance`, `coverage` and `memory_score` in a statement's score.
const SHARES: [f32; 3] = [0.5, 0.25, 0.25];
/// A statement answers if its relevance and its coverage, weighed so, reach `LEAST_SUPPORT`.
const RELEVANCE_SHARE: f32 = 0.65;
const LEAST_SUPPORT: f32 = 0.42;
/// What a statement loses for each defect: it lacks a name or the kind of value that is asked for, it only asks, it is an
/// assistant's, or it is outdated and the question is about the present.
const PENALTY: f32 = 0.2;
/// What it gains by stating the value that holds, over one that only mentions a value, as a proposal does.
const VALUE_BONUS: f32 = 0.1;
/// The log odds at which the reader is as sure as it gets. Its verdict then adds this much to a score, and to support.
const SUREST_READING: f32 = 12.0;
const READING_SHARE: f32 = 0.25;
const READING_SUPPORT: f32 = 0.18;
/// The reader is as sure of an answer about another day or thing, so the search counts for this much more beside it.
const SEARCH_SHARE: f32 = 0.5;
/// The reader often sees no answer where there is one, so its doubt counts only beyond this.
const USUAL_DOUBT: f32 = 0.5;

pub(super) struct Candidate {
    citation: Citation,
    /// Its memory and its bytes there, unless it is an asserted fact.
    place: Option<(Slot, Range<usize>)>,
    is_assistants: bool,
    /// It is about someone else than the question, or says something else of them.
    pub is_about_other: bool,
    /// If it is what another speaker says of themselves, the name of the one who is asked about. It is scored as if
    /// that one had said it, to see whether the question has the two mixed up.
    pub stand_in: Option<String>,
    /// What the reader reads. Only the likeliest have one.
    pub passage: Passage,
    /// From -1 if the reader is sure that it has no answer, to 1 if it is sure that it has.
    reading: Option<f32>,
    pub short_answer: Option<String>,
    /// The share of the question's words that it has.
    pub coverage: f32,
    /// Its memory's score, as a share of the best.
    memory_score: f32,
    pub relevance: f32,
    /// How many defects it has, apart from being outdated.
    defects: f32,
    standing: Standing,
    /// Being outdated counts against it.
    wants_present: bool,
}

impl Candidate {
    pub fn speaker(&self) -> Option<String> {
        self.citation.speaker.clone()
    }

    /// The best statements of the hits, for the cross-encoder to score. Until then, their `relevance` is
    /// their `coverage`.
    pub fn likeliest(
        index: &NamespaceIndex,
        question: &Question,
        wanted: &Wanted,
        hits: &[Hit],
    ) -> Vec<Self> {
        let held = hits.iter().filter_map(|hit| Some((hit, index.slot_of(&hit.memory.id)?)));
        let (wants_present, viewpoint) = (question.wants_present(), question.viewpoint());
        let subject = Subject::of(index, question, held.clone().map(|(_, slot)| index.entry(slot)));
        let mut candidates = Vec::new();
        for (hit, slot) in held.filter(|&(_, slot)| !index.entry(slot).is_idle) {
            let (memory, entry) = (&hit.memory, index.entry(slot));
            if question.span.as_ref().is_some_and(|span| wanted.is_open && span.fit(entry) < 1.0) {
                continue;
            }
            // A statement with "she" or "I" can answer a question that names that person.
            let names = entry.analysis().mentions.iter().map(|mention| mention.name.as_str());
            let entities = entry
                .entities()
                .iter()
                .filter(|&&node| question.names(node))
                .map(|&node| index.graph().entity(node));
            let aliases =
                entities.flat_map(|entity| entity.aliases.iter().chain([&entity.name])).map(String::as_str);
            let named: HashSet<_> =
                names.chain(aliases).chain(memory.speaker.as_deref()).flat_map(terms).collect();
            let standings = Standings::new(index, question, wanted, slot);
            let lines = line_ends(entry);
            for statement in statements(entry.quotable()) {
                let bytes = statement.bytes.clone();
                let standing = standings.of(&bytes);
                let is_hidden = viewpoint.hides_part_of(entry)
                    && !sentences_in(entry.quotable(), bytes.clone())
                        .iter()
                        .all(|it| viewpoint.shows(entry, it));
                if standing.is_overruled || is_hidden {
                    continue;
                }
                let citation = cited(entry, &lines, &statement, standing.is_outdated);
                let text = &entry.quotable()[bytes.clone()];
                let (own, around) = (terms(text), terms(citation.context.as_deref().unwrap_or_default()));
                let stand_in =
                    subject.as_ref().filter(|it| it.is_absent_from(entry, text)).map(|it| it.name.clone());
                let voice = terms(stand_in.as_deref().or(memory.speaker.as_deref()).unwrap_or_default());
                let presence = |term: &String| match term {
                    _ if own.contains(term) || voice.contains(term) => 1.0,
                    _ if around.contains(term) => IN_SETTING,
                    _ => IN_MEMORY * f32::from(named.contains(term)),
                };
                let coverage = wanted.coverage(presence);
                let names_lacking = wanted.names_lacking(presence);
                let is_off_topic = wanted.is_only_supposed_by(text)
                    || (wanted.shares_only_name(presence) && states_other_facts(entry, &bytes, question));
                let parts = [text, citation.context.as_deref().unwrap_or_default()];
                let lacks_associate =
                    wanted.associate.as_ref().is_some_and(|it| !parts.iter().any(|part| it.is_in(part)));
                candidates.push(Self {
                    coverage,
                    memory_score: hit.merit / hits[0].merit.max(f32::EPSILON),
                    relevance: coverage,
                    defects: f32::from(!wanted.is_offered_by(text))
                        + names_lacking
                        + f32::from(text.ends_with('?')) / 2.0,
                    standing,
                    wants_present,
                    citation,
                    place: Some((slot, bytes)),
                    is_assistants: memory.is_assistants(),
                    is_about_other: names_lacking == 1.0 || lacks_associate || is_off_topic,
                    stand_in,
                    passage: Passage::default(),
                    reading: None,
                    short_answer: None,
                });
            }
        }
        Self::credit_revisions(&mut candidates);
        candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));
        candidates.truncate(MOST_CANDIDATES);
        for Self { place, passage, citation, .. } in &mut candidates {
            if let Some((slot, bytes)) = place {
                *passage = Passage::around(index, viewpoint, (*slot, bytes.clone()), citation);
            }
        }
        candidates
    }

    /// Lets a revision match at least as well as what it replaced, since it seldom repeats all of its words.
    pub fn credit_revisions(candidates: &mut [Self]) {
        for old in 0..candidates.len() {
            let Self { coverage, memory_score, relevance, defects, is_about_other, reading, .. } =
                candidates[old];
            for (newer, sentence) in candidates[old].standing.revisions.clone() {
                let is_revision = |candidate: &&mut Self| candidate.is_at(newer, &sentence);
                let revisions = candidates.iter_mut().filter(is_revision);
                if let Some(new) = revisions.min_by_key(|candidate| candidate.text().len()) {
                    new.coverage = new.coverage.max(coverage);
                    new.memory_score = new.memory_score.max(memory_score);
                    new.relevance = new.relevance.max(relevance);
                    new.defects = new.defects.min(defects);
                    new.is_about_other &= is_about_other;
                    new.reading = new.reading.into_iter().chain(reading).reduce(f32::max);
                }
            }
        }
    }

    /// The facts that users asserted and that the question asks for. No search finds them, as they have no
    /// text.
    pub fn asserted(
        index: &NamespaceIndex,
        question: &Question,
        wanted: &Wanted,
        request: &Search,
    ) -> Vec<Self> {
        let graph = index.graph();
        let candidate = |(edge, period): (EdgeId, &Period)| {
            let ends = <[_; 2]>::from(graph.ends(edge)).map(|end| graph.entity(end));
            let names = ends.iter().flat_map(|entity| entity.aliases.iter().chain([&entity.name]));
            let named: HashSet<_> = names.flat_map(|name| terms(name)).collect();
            let predicate = &graph.edge(edge).predicate;
            if !question.cues.ask_for(predicate) && !wanted.is_within(&named) {
                return None;
            }
            let is_outdated = !period.holds_at(question.now);
            let gives_value =
                !is_outdated && question.wants_present() && wanted.is_figure() && is_attribute(index, edge);
            let citation = cited_assertion(index, question, (edge, period));
            let own = terms(&citation.text);
            let presence = |term: &String| f32::from(own.contains(term) || named.contains(term));
            let coverage = wanted.coverage(presence);
            Some(Self {
                place: None,
                is_assistants: false,
                coverage,
                memory_score: 1.0,
                relevance: coverage,
                defects: f32::from(!wanted.is_offered_by(&citation.text)) + wanted.names_lacking(presence),
                is_about_other: false,
                stand_in: None,
                standing: Standing { is_outdated, gives_value, ..Standing::default() },
                wants_present: question.wants_present(),
                passage: Passage::whole(&citation.text),
                reading: None,
                short_answer: None,
                citation,
            })
        };
        let mut candidates: Vec<_> =
            asserted(index, question, request).into_iter().filter_map(candidate).collect();
        candidates.sort_by(|a, b| b.score().total_cmp(&a.score()).then_with(|| a.text().cmp(b.text())));
        candidates.truncate(MOST_CANDIDATES);
        candidates
    }

    pub fn is_asserted(&self) -> bool {
        self.citation.asserted
    }

    pub fn text(&self) -> &str {
        &self.citation.text
    }

    /// Its text, where it stands without its citation.
    pub fn answer(&self) -> String {
        format!("{}{}", if self.is_assistants { "The assistant said: " } else { "" }, self.text())
    }

    /// Its score without regard to whether it still holds.
    pub fn timeless_score(&self) -> f32 {
        SHARES[0] * self.relevance + SHARES[1] * self.coverage + SHARES[2] * self.memory_score
            - PENALTY * (self.defects + f32::from(self.is_assistants))
    }

    pub fn score(&self) -> f32 {
        self.timeless_score() + VALUE_BONUS * f32::from(self.standing.gives_value)
            - PENALTY * f32::from(self.standing.is_outdated && self.wants_present)
    }

    /// Its score once the reader has had its say. One that was not read counts as having no answer.
    pub fn final_score(&self) -> f32 {
        self.score() + SEARCH_SHARE * self.memory_score + READING_SHARE * self.reading.unwrap_or(-1.0)
    }

    pub fn is_support(&self) -> bool {
        let support = RELEVANCE_SHARE * self.relevance + (1.0 - RELEVANCE_SHARE) * self.coverage;
        let read = self.reading.map_or(0.0, |reading| READING_SUPPORT * (reading + USUAL_DOUBT));
        !self.is_about_other && support + read - PENALTY / 2.0 * self.defects >= LEAST_SUPPORT
    }

    /// Orders statements by when they were said, and within a file by position.
    pub fn when(&self) -> impl Ord + use<> {
        let line = self.citation.source.as_ref().map(|source| source.start_line);
        (self.citation.said_at, line, self.place.as_ref().map(|(_, bytes)| bytes.start))
    }

    fn is_at(&self, slot: Slot, bytes: &Range<usize>) -> bool {
        self.place.as_ref().is_some_and(|(own, its)| *own == slot && overlap(from_ref(its), bytes))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        other.place.as_ref().is_some_and(|(slot, bytes)| self.is_at(*slot, bytes))
    }

    /// What the cross-encoder reads.
    pub fn reranker_text(&self) -> String {
        let Citation { speaker, context, text, .. } = &self.citation;
        let label = |name: &String| format!("{name}: ");
        let text = speaker.as_ref().and_then(|name| text.strip_prefix(&label(name))).unwrap_or(text);
        let speaker = self.stand_in.as_ref().or(speaker.as_ref()).map(label).unwrap_or_default();
        format!("{}{speaker}{} {text}", self.passage.replies_to, context.as_deref().unwrap_or_default())
    }

    /// Notes the reader's answer, which lies at `span` of the passage, and its log odds.
    pub fn note_reading(&mut self, short_answer: Option<String>, span: &Range<usize>, odds: f32) {
        self.reading = Some(odds.clamp(-SUREST_READING, SUREST_READING) / SUREST_READING);
        self.short_answer = short_answer.filter(|_| odds > -SUREST_READING);
        // What is cited must hold the answer.
        if self.short_answer.is_some() && !self.is_asserted() {
            self.citation.text = self.passage.widened(&self.citation.text, span);
        }
    }

    pub fn citation(&self) -> &Citation {
        &self.citation
    }
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    /// The best statement among all the memories, by its words alone.
    fn best(told: &Fixture, text: &str) -> String {
        let index = told.build();
        let question = Question::new(&index, text, None);
        let found = |(slot, _)| Hit { merit: 1.0, ..crate::hit::hit(&index, slot, &question) };
        let hits = Vec::from_iter(index.entries().map(found));
        let wanted = Wanted::new(&index, text, &question);
        Candidate::likeliest(&index, &question, &wanted, &hits)[0].answer()
    }

    #[test]
    fn a_revision_answers_in_place_of_an_old_value_that_has_more_of_the_questions_words() {
        let told = Fixture::default()
            .fact(year(2020), ("Atlas:project", "budget", "$40:value"))
            .with(|memory| memory.content = "Atlas budget $40 for yearly travel".to_owned())
            .fact(year(2021), ("Atlas:project", "budget", "$55:value"));
        assert_eq!(best(&told, "What is the yearly travel budget of Atlas?"), "Atlas budget $55.");
        assert!(best(&told, "What was the previous travel budget of Atlas?").contains("$40"));
    }

    #[test]
    fn a_comment_is_no_answer_and_an_assistants_comes_last_and_is_marked() {
        let commented = Fixture::default().note(year(2020), "The kiln %% door code is 7. Hush %% is hot.");
        assert_eq!(best(&commented, "What is the kiln door code?"), "The kiln is hot.");
        let replied = Fixture::default()
            .note(year(2021), "The kiln door code is 8.")
            .with(|memory| memory.role = Some(memlace_engine::Role::Assistant));
        assert_eq!(
            best(&replied, "What is the kiln door code?"),
            "The assistant said: The kiln door code is 8."
        );
        assert_eq!(
            best(&replied.note(year(2020), "The kiln door code is 7."), "What is the kiln door code?"),
            "The kiln door code is 7."
        );
    }

    #[test]
    fn the_value_that_holds_outranks_one_that_is_only_mentioned() {
        let told = Fixture::default()
            .note(year(2021), "Should the Atlas budget be $75?")
            .fact(year(2020), ("Atlas:project", "budget", "$50:value"));
        assert_eq!(best(&told, "What is the Atlas budget?"), "Atlas budget $50.");
    }
}
