//! What a question names and asks for, read with no model.

use std::collections::BTreeMap;
use std::ops::Range;

use memlace_engine::NamespaceIndex;
use memlace_engine::index::{Entry, Keywords, Node, PassageId, ProjectId, TitleInText};
use memlace_engine::time::Time;
use memlace_text::dates::find_dates;
use memlace_text::{Word, terms, words};

use super::bm25::inverse_frequency;
use super::cues::Cues;
use super::time_frame::{Order, Past, Span};
use crate::outdated::overlap;
use crate::spans::sentences_in;
use crate::{Search, Viewpoint};

/// The question's terms that a passage contains are kept as bits of a `u64`.
pub(super) const MOST_TERMS: usize = 64;
/// A first name that more people bear says nothing about which is meant.
const MOST_NAMESAKES: usize = 3;
/// Added to the number of passages when rarity is computed. In a small namespace, a name can be in most
/// passages without being common.
const SMALL_NAMESPACE: usize = 20;
const ORDER_WORDS: &[&str] = &[
    "first",
    "last",
    "latest",
    "earliest",
    "newest",
    "recent",
    "recently",
    "lately",
    "now",
    "current",
    "currently",
    "original",
    "originally",
];

/// An entity that the question names.
#[derive(Debug)]
pub(crate) struct Named {
    pub node: Node,
    /// Near 1 for a rare entity that is surely meant.
    pub weight: f32,
    /// 1 for the first person named, who is usually the subject; less for later ones.
    pub prominence: f32,
    /// It is surely meant, and is neither the user nor a common noun such as "nurse".
    pub is_topic: bool,
}

#[derive(Debug)]
pub(crate) struct Question {
    /// Its distinct terms, each with its inverse document frequency.
    pub terms: Vec<(String, f32)>,
    /// The hashes of its terms in order, repeats included.
    pub sequence: Vec<u32>,
    /// The terms of its capitalised words and of its entities' names.
    pub name_terms: Vec<String>,
    pub entities: Vec<Named>,
    /// The passages whose titles it names, each near 1 for a rare title that no other passage has.
    pub titled: BTreeMap<PassageId, f32>,
    /// The share of its capitalised words that the namespace has at all.
    pub known_names: f32,
    pub cues: Cues,
    /// The moment from which it is asked.
    pub now: Time,
    /// The project from which it is asked.
    project: Option<ProjectId>,
    /// The time that it names.
    pub span: Option<Span>,
    pub order: Option<Order>,
    /// It is a prompt that asks for something to be done.
    pub is_task: bool,
    pub asks_when: bool,
    pub past: Past,
}

/// From near 0 for an entity in every passage, to 1 for one in a single passage.
pub(super) fn rarity(index: &NamespaceIndex, node: Node) -> f32 {
    let all = index.keywords().passage_count() + SMALL_NAMESPACE;
    let entity = index.graph().entity(node);
    (inverse_frequency(entity.passages.len().max(entity.memories.len()), all) / inverse_frequency(1, all))
        .min(1.0)
}

/// How surely a title in `text` points at each of the passages that it heads.
pub(super) fn title_weight(index: &NamespaceIndex, text: &str, title: &TitleInText) -> f32 {
    let (keywords, written) = (index.keywords(), &text[title.bytes.clone()]);
    let all = keywords.passage_count() + SMALL_NAMESPACE;
    // A long title of common words is as distinctive as one rare word.
    let weights =
        terms(written).into_iter().map(|term| inverse_frequency(keywords.postings(&term).len(), all));
    let rarity = weights.sum::<f32>() / inverse_frequency(1, all) + 0.1 * written.matches(' ').count() as f32;
    rarity.min(1.0) * if title.is_part { 0.6 } else { 1.0 } / (title.passages.len() as f32).sqrt()
}

impl Question {
    pub fn of(index: &NamespaceIndex, search: &Search) -> Self {
        Self {
            project: search.project.as_deref().map(ProjectId::of),
            is_task: search.is_for_prompt && is_task(&search.query),
            ..Self::new(index, &search.query, search.as_of)
        }
    }

    pub fn new(index: &NamespaceIndex, text: &str, as_of: Option<Time>) -> Self {
        let (keywords, words, now) =
            (index.keywords(), words(text), as_of.unwrap_or_else(memlace_engine::time::now));
        let sequence = terms(text);
        // Words about time are answered by when things were said, so no memory need hold them.
        let dates = find_dates(text, memlace_engine::time::day(now));
        let is_about_time = |word: &Word| {
            word.is_any(ORDER_WORDS) || dates.iter().any(|date| date.bytes.contains(&word.bytes.start))
        };
        let (timely, others): (Vec<_>, Vec<_>) =
            words.iter().enumerate().partition(|(_, word)| is_about_time(word));
        let timely: Vec<_> = timely.into_iter().flat_map(|(_, word)| terms(word.text)).collect();
        let names: Vec<_> = others
            .into_iter()
            .filter(|(at, word)| *at > 0 && word.is_capitalised())
            .flat_map(|(_, word)| terms(word.text))
            .collect();
        let (entities, name_terms) = entities(index, text, &words);
        // A speaker, an alias or a note's subject may be in no text.
        let is_known: Vec<_> = names
            .iter()
            .map(|name| name_terms.contains(name) || !keywords.postings(name).is_empty())
            .collect();
        let mut distinct = sequence.clone();
        distinct.retain(|term| !timely.contains(term) || !keywords.postings(term).is_empty());
        distinct.sort();
        distinct.dedup();
        distinct.sort_by_key(|term| {
            Some(keywords.postings(term).len()).filter(|holders| *holders > 0).unwrap_or(usize::MAX)
        });
        let weighted = distinct.into_iter().take(MOST_TERMS).map(|term| {
            let weight =
                inverse_frequency(keywords.postings(&term).len(), keywords.passage_count() + SMALL_NAMESPACE);
            (term, weight)
        });
        let has = |list: &[&str]| words.iter().any(|word| word.is_any(list));
        let follow = |first: &[&str], second: &[&str]| {
            words.windows(2).any(|two| two[0].is_any(first) && two[1].is_any(second))
        };
        let span = Span::in_question(text, now);
        let titled = index.titles_in(text).into_iter().flat_map(|title| {
            let weight = title_weight(index, text, &title);
            title.passages.into_iter().map(move |passage| (passage, weight))
        });
        Self {
            terms: weighted.collect(),
            cues: Cues::new(sequence.iter().filter(|term| !name_terms.contains(term)).cloned().collect()),
            sequence: sequence.iter().map(|term| Keywords::term_hash(term)).collect(),
            name_terms: [name_terms, names].concat(),
            entities,
            titled: titled.collect(),
            known_names: 1.0
                - is_known.iter().filter(|is_known| !**is_known).count() as f32
                    / is_known.len().max(1) as f32,
            now,
            project: None,
            is_task: false,
            order: Order::in_question(index, text, &words)
                .filter(|order| span.is_none() || !matches!(order, Order::Around { .. })),
            asks_when: has(&["when"])
                || follow(&["what", "which"], &["date", "day", "month", "year"])
                || follow(&["how"], &["long"]),
            past: Past::in_question(&words, span.as_ref(), now),
            span,
        }
    }

    /// Whether it asks for the value that holds now, so that an outdated statement is a worse answer. The past
    /// tense alone does not change that: "What did the kiln cost?" wants the latest value.
    pub fn wants_present(&self) -> bool {
        self.span.is_none() && self.order != Some(Order::First) && !self.past.wants_earlier_value
    }

    /// Whether what replaced a fact answers it better than the fact. "Where did Ola live?" asks for an earlier
    /// home, but an earlier value must be asked for in other words or by its time.
    pub fn rejects_replaced(&self, is_value: bool) -> bool {
        match is_value && self.span.is_none() {
            true => self.wants_present(),
            false => !self.past.is_asked_about,
        }
    }

    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint { now: self.now, project: self.project }
    }

    /// The sentences of a passage, each with the weight of the question's terms that it holds.
    pub fn bearing(&self, entry: &Entry, passage: PassageId) -> Vec<(Range<usize>, f32)> {
        let weighed = |sentence: Range<usize>| {
            let own = terms(&entry.memory.content[sentence.clone()]);
            (
                sentence,
                self.terms.iter().filter(|(term, _)| own.contains(term)).map(|(_, weight)| weight).sum(),
            )
        };
        sentences_in(&entry.memory.content, entry.bytes_of(passage)).into_iter().map(weighed).collect()
    }

    /// The greatest of those weights among the sentences that `is_picked` accepts, and among the others.
    pub fn best_bearing(
        &self,
        entry: &Entry,
        passage: PassageId,
        is_picked: impl Fn(&Range<usize>) -> bool,
    ) -> [Option<f32>; 2] {
        let (picked, others): (Vec<_>, Vec<_>) =
            self.bearing(entry, passage).into_iter().partition(|(it, _)| is_picked(it));
        [picked, others].map(|sentences| sentences.into_iter().map(|(_, weight)| weight).reduce(f32::max))
    }

    /// Whether it is about another sentence of a passage than these.
    pub fn is_beside(&self, entry: &Entry, passage: PassageId, sentences: &[Range<usize>]) -> bool {
        let [these, others] = self.best_bearing(entry, passage, |sentence| overlap(sentences, sentence));
        others.unwrap_or(0.0) > these.unwrap_or(0.0)
    }

    /// Whether a passage has sentences in view, and does not match by its hidden ones alone.
    pub fn sees(&self, entry: &Entry, passage: PassageId) -> bool {
        let viewpoint = self.viewpoint();
        !viewpoint.hides_part_of(entry) || {
            let [shown, hidden] =
                self.best_bearing(entry, passage, |sentence| viewpoint.shows(entry, sentence));
            shown.is_some_and(|shown| shown > 0.0 || hidden.is_none_or(|hidden| hidden == 0.0))
        }
    }

    pub fn title_weight(&self, passage: PassageId) -> f32 {
        self.titled.get(&passage).copied().unwrap_or(0.0)
    }

    pub fn names(&self, node: Node) -> bool {
        self.entities.iter().any(|named| named.node == node)
    }
}

/// Whether a prompt is anything but one plain question. "Can you deploy it?" is a task, and so is a question about
/// something pasted.
fn is_task(prompt: &str) -> bool {
    let (prompt, words) = (prompt.trim(), words(prompt));
    let opens_with = |any: &[&str]| words.first().is_some_and(|word| word.is_any(any));
    let asks = prompt.ends_with('?') || opens_with(&["what", "which", "who", "where", "when", "why", "how"]);
    let requests = opens_with(&["can", "could", "would", "will"])
        && words.get(1).is_some_and(|it| it.is_any(&["you", "we"]));
    !asks || requests || prompt.contains('\n')
}

/// The entities that a question names, and the terms of their names.
fn entities(index: &NamespaceIndex, text: &str, words: &[Word]) -> (Vec<Named>, Vec<String>) {
    let is_cased = words.iter().skip(1).any(|word| word.is_capitalised() && word.text != "I");
    let (mut found, mut name_terms) = (Vec::new(), Vec::new());
    for name in index.names_in(text).into_iter().filter(|name| name.nodes.len() <= MOST_NAMESAKES) {
        let written = &text[name.bytes.clone()];
        let has_capital =
            written.contains(char::is_uppercase) && (name.bytes.start > 0 || written.contains(' '));
        let sureness = match (has_capital || name.is_distinctive, is_cased) {
            _ if terms(written).is_empty() => continue,
            (true, _) => 1.0,
            (false, false) => 0.7,
            (false, true) if name.is_part && name.bytes.start > 0 => continue,
            (false, true) => 0.3,
        };
        name_terms.extend(terms(written).into_iter().filter(|_| sureness > 0.5));
        found.extend(name.nodes.iter().map(|&node| (node, sureness / name.nodes.len() as f32)));
    }
    if words.iter().any(|word| word.is_any(&["i", "my", "me", "user"])) {
        found.extend(index.user().map(|node| (node, 1.0)));
    }
    let mut entities: Vec<Named> = Vec::new();
    for (node, sureness) in found {
        let is_person = |node: Node| index.graph().entity(node).kind == memlace_text::vocabulary::PERSON;
        let prominence = if entities.iter().any(|earlier| is_person(earlier.node)) { 0.7 } else { 1.0 };
        if entities.iter().all(|earlier| earlier.node != node) {
            let is_topic = sureness > 0.5 && index.user() != Some(node) && !index.graph().is_generic(node);
            entities.push(Named { node, weight: sureness * rarity(index, node), prominence, is_topic });
        }
    }
    (entities, name_terms)
}

#[cfg(test)]
mod tests {
    use memlace_engine::index::fixture::{Fixture, year};

    use super::*;

    fn ask(text: &str) -> (NamespaceIndex, Question) {
        let index = Fixture::default().fact(year(2020), ("Ola Berg", "knows", "Kari Moe")).build();
        let question = Question::new(&index, text, Some(year(2025)));
        (index, question)
    }

    #[test]
    fn the_first_person_named_is_the_most_prominent() {
        let (index, question) = ask("Does Kari know Ola Berg?");
        let named =
            question.entities.iter().map(|it| (index.graph().entity(it.node).name.as_str(), it.prominence));
        assert_eq!(Vec::from_iter(named), [("Kari Moe", 1.0), ("Ola Berg", 0.7)]);
    }

    #[test]
    fn a_prompt_is_a_task_unless_it_is_one_plain_question() {
        assert!(["Deploy it", "Could you deploy it?", "Why this?\nOSError: 98"].into_iter().all(is_task));
        assert!(!["Is it deployed?", "where does Ola live"].into_iter().any(is_task));
    }

    #[test]
    fn names_that_the_namespace_lacks_are_counted_but_months_are_not() {
        assert_eq!(ask("Does Kari know Zebulon?").1.known_names, 0.5);
        assert_eq!(ask("Whom did Kari meet in March 2020?").1.known_names, 1.0);
    }

    #[test]
    fn the_past_tense_admits_replaced_memories_but_only_some_words_ask_for_an_earlier_value() {
        for (text, is_about_past, wants_present) in [
            ("Where does Ola live?", false, true),
            ("What did the kiln cost?", true, true),
            ("What did Ola say is the current price?", false, true),
            ("What is her previous address?", true, false),
            ("What is her old address?", false, false),
            ("How old is Ola?", false, true),
            ("What did the rent use to be?", true, false),
            ("Which port is used to log in?", true, true),
            ("Who leads it in 2020?", true, false),
            ("Who leads it in 2030?", false, false),
        ] {
            let (_, question) = ask(text);
            assert_eq!(
                (question.past.is_asked_about, question.wants_present()),
                (is_about_past, wants_present),
                "{text}"
            );
        }
    }
}
