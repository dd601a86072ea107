//! Real text: the public sets, each of which labels only some types or predicates, and other people's documents.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memlace_text::gazetteer::TECHNOLOGIES;
use memlace_text::vocabulary::{
    DATE, NAME_TYPES, ORGANIZATION, PERSON, PLACE, PROJECT, TECHNOLOGY, THING, VALUE,
};
use memlace_text::{Document, Word, words};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use serde::Deserialize;
use tch::{Kind, Tensor};

use super::example::{Example, Fact, Target, words_in};
use super::labels::{OF_DEED, kinds};
use super::states::Encoder;
use super::{SEED, failed};
use crate::Result;
use crate::arguments::dates;
use crate::context::passages;
use crate::inference::ner::LONGEST_SEGMENT;
use crate::mentions::{overlap, written};
use crate::network::outputs::LinkKind;
use crate::network::pairs::{Role, Span};
use crate::network::tags::{MARKS, PHRASE};
use crate::prose::Prose;
use crate::reader::conll_names;
use crate::structure::Subjects;

/// KnowledgeNet's one label for these three.
const EMPLOYMENT: [&str; 3] = ["works_for", "member_of", "leads"];
/// What tweets, programmers' questions and READMEs state so seldom that they can serve as examples of its absence.
const SELDOM_STATED: [&str; 7] =
    ["decided", "committed_to", "requires", "works_as", "has_trait", "allergic_to", "practices"];
/// What documentation does state of its software.
const DOCUMENTED: [&str; 5] = ["uses", "depends_on", "part_of", "works_on", "owns"];
const DOCUMENT_SENTENCES: usize = 5000;

#[derive(Deserialize)]
struct Row {
    text: String,
    entities: Vec<Entity>,
    /// The predicates that the row was checked for.
    #[serde(default)]
    judged: Vec<String>,
    #[serde(default)]
    relations: Vec<Relation>,
}

#[derive(Deserialize)]
struct Entity {
    #[serde(rename = "type")]
    kind: String,
    start: usize,
    end: usize,
}

#[derive(Deserialize)]
struct Relation {
    predicate: String,
    subject_span: (usize, usize),
    object_span: (usize, usize),
}

impl Row {
    /// The words that a span of code points touches.
    fn words_in(&self, words: &[Word], (start, end): (usize, usize)) -> Range<usize> {
        let byte = |point: usize| self.text.char_indices().nth(point).map_or(self.text.len(), |(at, _)| at);
        words_in(words, &(byte(start)..byte(end)))
    }

    fn entities(&self, words: &[Word]) -> Vec<(Range<usize>, &str)> {
        let all = self.entities.iter().map(|it| (self.words_in(words, (it.start, it.end)), it.kind.as_str()));
        all.filter(|(range, _)| !range.is_empty()).collect()
    }
}

pub(super) fn examples(folder: &Path, documents: &[PathBuf], encoder: &Encoder) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    let mut add = |texts: &[&str], targets: Vec<Target>, frequency: f32| -> Result<()> {
        let inputs = encoder.inputs(&texts.iter().map(|text| (*text, 0)).collect::<Vec<_>>())?;
        examples.extend(inputs.into_iter().zip(targets).map(|(input, target)| Example {
            input,
            target,
            frequency,
        }));
        Ok(())
    };
    let tweets = read(folder, "wnut17")?;
    add(&texts(&tweets), tweets.iter().map(tweet).collect(), 0.5)?;
    let mut posts = read(folder, "stackoverflow")?;
    posts.retain(|row| !row.entities.is_empty() && words(&row.text).len() < 30);
    add(&texts(&posts), posts.iter().map(post).collect(), 0.3)?;
    let articles = read(folder, "knowledgenet")?;
    let taught = articles.iter().zip(encoder.teacher_labels(&texts(&articles))?);
    add(&texts(&articles), taught.map(|(row, teacher)| article(row, &teacher)).collect::<Result<_>>()?, 1.5)?;
    let passages = passages_of(documents)?;
    let inputs = encoder
        .inputs(&passages.iter().map(|(text, context)| (text.as_str(), *context)).collect::<Vec<_>>())?;
    let targets = passages.iter().map(|(text, context)| documentation(text, *context));
    examples.extend(inputs.into_iter().zip(targets).map(|(input, target)| Example {
        input,
        target,
        frequency: 0.3,
    }));
    Ok(examples)
}

/// The rows of one set that the encoder can take whole.
fn read(folder: &Path, set: &str) -> Result<Vec<Row>> {
    let file = folder.join(format!("{set}.jsonl"));
    let content = std::fs::read_to_string(&file).map_err(|error| {
        failed(&file, format!("{error}; datasets/README.md says how to lay out the public sets"))
    })?;
    let rows =
        content.lines().map(|line| serde_json::from_str::<Row>(line).map_err(|error| failed(&file, error)));
    let mut rows = rows.collect::<Result<Vec<_>>>()?;
    rows.retain(|row| (1..=LONGEST_SEGMENT).contains(&words(&row.text).len()));
    Ok(rows)
}

fn texts(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.text.as_str()).collect()
}

/// A sample of the documents' passages that are mostly words, with as many from a short file as from a long one.
/// Each comes with the number of its words that are context.
fn passages_of(documents: &[PathBuf]) -> Result<Vec<(String, usize)>> {
    let (mut found, mut random) = (BTreeSet::new(), StdRng::seed_from_u64(SEED));
    for file in documents {
        let content = std::fs::read_to_string(file).map_err(|error| failed(file, error))?;
        let prose = Prose::of(&content);
        let is_prose = |words: Vec<Word>| {
            (3..32).contains(&words.len())
                && 3 * words.iter().filter(|word| word.is_alphanumeric()).count() > 2 * words.len()
        };
        let mut passages = passages(&Document::default(), &prose, &Subjects::default());
        passages.retain(|passage| is_prose(words(&passage.text)));
        passages.shuffle(&mut random);
        found.extend(passages.into_iter().take(12).map(|passage| (passage.text, passage.context)));
    }
    let mut found = Vec::from_iter(found);
    found.shuffle(&mut random);
    found.truncate(DOCUMENT_SENTENCES);
    Ok(found)
}

/// Values and deeds may be anywhere, and names of these types wherever `unchecked` says so.
fn partly_labelled(words: &[Word], types: &[&str], unchecked: impl Fn(&Word) -> bool) -> Target {
    let mut target = Target::blank(words, 0);
    target.judged = SELDOM_STATED.into_iter().filter_map(LinkKind::named).collect();
    target.marks.allow(0..words.len(), &kinds(&[VALUE]));
    target.marks.allow((0..words.len()).filter(|&at| unchecked(&words[at])), &kinds(types));
    target.clauses.allow(0..words.len(), &[OF_DEED]);
    target
}

fn mark(target: &mut Target, words: Range<usize>, kind: &str) {
    kinds(&[kind]).into_iter().for_each(|kind| target.marks.mark(words.clone(), kind));
}

fn judge_attributes(target: &mut Target) {
    target.judged = target.judged.iter().copied().chain([LinkKind::Attribute]).collect();
}

/// WNUT-17 marks people, organizations and places.
fn tweet(row: &Row) -> Target {
    let words = words(&row.text);
    let mut target = partly_labelled(&words, &[TECHNOLOGY, THING], |word| {
        word.is_capitalised() || word.text.contains(char::is_numeric)
    });
    judge_attributes(&mut target);
    for (range, kind) in row.entities(&words) {
        mark(&mut target, range, kind);
    }
    // The set counts a technology as its maker or as nothing; the vocabulary does not.
    for (range, _) in TECHNOLOGIES.find(&row.text, &words).into_iter().filter(|(_, entry)| !entry.ambiguous) {
        target.marks.leave_open(range);
    }
    target
}

/// StackOverflowNER marks technologies, and with them generic words such as "browser".
fn post(row: &Row) -> Target {
    let words = words(&row.text);
    let mut target = partly_labelled(&words, &[PERSON, ORGANIZATION, PLACE, TECHNOLOGY, THING], |word| {
        word.is_capitalised()
    });
    judge_attributes(&mut target);
    for (range, _) in row.entities(&words) {
        let name = written(&row.text, &words, &range);
        if TECHNOLOGIES.get(name).is_some()
            || (name.contains(char::is_uppercase) && name.contains(char::is_lowercase))
        {
            mark(&mut target, range, TECHNOLOGY);
        } else {
            target.marks.leave_open(range);
        }
    }
    target
}

/// Nothing is labelled in a README, but its advice is none of the user's rules.
fn documentation(text: &str, context: usize) -> Target {
    let mut target = partly_labelled(&words(text), &NAME_TYPES, |_| true);
    target.spans.retain(|span| span.words.is_empty() || span.words.start >= context);
    target.judged = LinkKind::all()
        .filter(|kind| kind.predicate().is_some_and(|it| !DOCUMENTED.contains(&it.name)))
        .collect();
    target
}

/// KnowledgeNet marks only the names that its predicate needs, so the teacher marks the rest.
/// Where the two disagree, the words teach nothing.
fn article(row: &Row, teacher: &Tensor) -> Result<Target> {
    let words = words(&row.text);
    let mut target = partly_labelled(&words, &[PROJECT, TECHNOLOGY, THING], |word| word.is_capitalised());
    target.marks.allow(0..words.len(), &kinds(&[PHRASE]));
    let gold = row.entities(&words);
    let found = conll_names(&teacher.to_kind(Kind::Float))?;
    for name in &found {
        let kind = MARKS[name.kind];
        let exact = gold.iter().find(|(range, _)| *range == name.words);
        let is_disputed = gold.iter().any(|(range, other)| overlap(range, &name.words) && *other != kind);
        match exact {
            Some((_, kind)) if NAME_TYPES.contains(kind) => mark(&mut target, name.words.clone(), kind),
            _ if name.odds[name.kind] > 0.8 && !is_disputed => mark(&mut target, name.words.clone(), kind),
            _ => target.marks.leave_open(name.words.clone()),
        }
        target.add_span(Span { words: name.words.clone(), role: Role::Name });
    }
    for (range, _) in gold.iter().filter(|(_, kind)| *kind != DATE) {
        let is_missed =
            |at: &usize| words[*at].is_capitalised() && !found.iter().any(|name| name.words.contains(at));
        range.clone().filter(is_missed).for_each(|at| target.marks.leave_open(at..at + 1));
        if words[range.start].is_capitalised() && target.spans.iter().all(|span| !overlap(&span.words, range))
        {
            target.add_span(Span { words: range.clone(), role: Role::Name });
        }
    }
    for (date, _) in dates(&row.text, &words, Default::default()) {
        if target.spans.iter().all(|span| !overlap(&span.words, &date)) {
            mark(&mut target, date.clone(), VALUE);
            target.add_span(Span { words: date, role: Role::Value });
        }
    }
    add_relations(&mut target, row, &words);
    Ok(target)
}

fn add_relations(target: &mut Target, row: &Row, words: &[Word]) {
    let meant = |label: &str| -> Vec<LinkKind> {
        let names = if label == EMPLOYMENT[0] { &EMPLOYMENT[..] } else { &[label] };
        names.iter().filter_map(|name| LinkKind::named(name)).collect()
    };
    target.judged = row.judged.iter().flat_map(|label| meant(label)).collect::<Arc<_>>();
    target.judges_unstated = false;
    let spans = &target.spans;
    let inside = |span| {
        let range = row.words_in(words, span);
        spans.iter().filter(move |span| overlap(&span.words, &range))
    };
    for relation in &row.relations {
        let kinds = meant(&relation.predicate);
        let is_symmetric =
            kinds.iter().any(|kind| kind.predicate().is_some_and(|predicate| predicate.symmetric));
        for (a, b) in
            inside(relation.subject_span).flat_map(|a| inside(relation.object_span).map(move |b| (a, b)))
        {
            for (subject, object) in [(a, b)].into_iter().chain(is_symmetric.then_some((b, a))) {
                let (subject, object, kinds) = (subject.clone(), object.clone(), kinds.clone());
                target.facts.push(Fact {
                    subject,
                    object,
                    kinds,
                    status: None,
                    replaces: None,
                    naming: None,
                });
            }
        }
    }
}
