//! The steps from documents to their analyses, whichever threads and models carry them out.

use memlace_text::gazetteer::Gazetteer;
use memlace_text::vocabulary::{CLAUSE, OwnPredicate};
use memlace_text::{Analysis, Document, Meaning, Turn};

use crate::assembly::{Sentence, assemble};
use crate::context::passages;
use crate::links::{keep_sure, prefer_named_subjects, settle_types};
use crate::own_predicates::{Prototype, Wording, adopt};
use crate::passage::Passage;
use crate::pronouns::{MEMORY_SPAN, Pronoun};
use crate::prose::Prose;
use crate::reading::Reading;
use crate::structure::{Subjects, labels};
use crate::{Result, patterns};

/// The predicates whose object a later "actually" or "instead" may replace without naming it.
const REVISABLE: [&str; 5] = ["likes", "dislikes", "uses", "practices", "has_trait"];

/// The models, as these steps need them. Both give one result for each input, in order.
pub(crate) trait Runner {
    fn read(&self, passages: Vec<Passage>) -> Result<Vec<Reading>>;
    fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>>;
}

/// With no model.
pub(crate) fn analyse_by_patterns(document: &Document, own_names: &Gazetteer) -> Analysis {
    let prose = Prose::of_document(document);
    let labels =
        labels(document, &prose).into_iter().map(|label| (label.clone(), patterns::read(&label, own_names)));
    let subjects = Subjects::of(document, &prose, labels);
    let sentences = prose.segments.iter().zip(prose.texts()).map(|(segment, text)| {
        let passage =
            Passage::new("", text, document.said_on).with_links(text, prose.links_in(&segment.bytes));
        Sentence { reading: patterns::read(&passage, own_names), ..Sentence::default() }
    });
    assemble(document, &prose, &subjects, sentences.collect(), &[])
}

pub(crate) fn analyse(
    documents: &[Document],
    prototypes: &[Prototype],
    models: &impl Runner,
) -> Result<Vec<Analysis>> {
    let texts: Vec<_> = documents.iter().map(Prose::of_document).collect();
    let subjects = subjects(documents, &texts, models)?;
    let passages: Vec<_> =
        (0..documents.len()).flat_map(|at| passages(&documents[at], &texts[at], &subjects[at])).collect();
    let mut readings = models.read(passages.clone())?;
    if !prototypes.is_empty() {
        apply_own_predicates(texts.iter().flat_map(Prose::texts), &mut readings, prototypes, models)?;
    }
    let mut sentences = readings.into_iter().zip(passages).map(|(reading, passage)| Sentence {
        reading: settled(reading),
        context_is_borrowed: passage.is_borrowed,
    });
    let sentences: Vec<Vec<_>> =
        texts.iter().map(|prose| sentences.by_ref().take(prose.segments.len()).collect()).collect();

    let earlier: Vec<_> =
        documents.iter().zip(&sentences).map(|(document, own)| earlier_passages(document, own)).collect();
    let mut earlier_readings = models.read(earlier.concat())?.into_iter().map(settled);
    let analyses = sentences.into_iter().enumerate().map(|(at, sentences)| {
        let earlier: Vec<_> = earlier_readings.by_ref().take(earlier[at].len()).collect();
        assemble(&documents[at], &texts[at], &subjects[at], sentences, &earlier)
    });
    with_meanings(analyses.collect(), models)
}

/// The labels are read first, since a line is read after its subject.
fn subjects(documents: &[Document], texts: &[Prose], models: &impl Runner) -> Result<Vec<Subjects>> {
    let labels: Vec<_> =
        documents.iter().zip(texts).map(|(document, prose)| labels(document, prose)).collect();
    let has_words = |label: &Passage| !label.text.is_empty();
    let mut readings =
        models.read(labels.iter().flatten().filter(|it| has_words(it)).cloned().collect())?.into_iter();
    let subjects = labels.into_iter().enumerate().map(|(at, labels)| {
        let read = labels.into_iter().map(|label| {
            let reading = has_words(&label).then(|| readings.next()).flatten();
            (label, reading.map(settled).unwrap_or_default())
        });
        Subjects::of(&documents[at], &texts[at], read)
    });
    Ok(subjects.collect())
}

fn settled(mut reading: Reading) -> Reading {
    keep_sure(&mut reading.links);
    prefer_named_subjects(&reading.arguments, &mut reading.links);
    settle_types(&mut reading.arguments, &reading.links);
    reading
}

/// The last sentences of the earlier turns, if a fact may need a name from them. Few do.
fn earlier_passages(document: &Document, own: &[Sentence]) -> Vec<Passage> {
    let mut ends = own.iter().take(MEMORY_SPAN).flat_map(|Sentence { reading, .. }| {
        reading.links.iter().flat_map(|link| link.ends()).map(|end| &reading.arguments[end])
    });
    if !ends.any(|end| end.pronoun().is_some_and(Pronoun::is_third_person)) {
        return Vec::new();
    }
    let turns = &document.earlier[document.earlier.len().saturating_sub(Turn::REACH)..];
    let mut passages = Vec::new();
    for turn in turns {
        passages.extend(Prose::of(&turn.text).texts().map(|text| Passage::new("", text, document.said_on)));
    }
    passages.split_off(passages.len().saturating_sub(MEMORY_SPAN))
}

fn with_meanings(mut analyses: Vec<Analysis>, models: &impl Runner) -> Result<Vec<Analysis>> {
    let mut wanted = Vec::new();
    for Analysis { mentions, relations, .. } in &mut analyses {
        let mut is_revisable = vec![false; mentions.len()];
        for relation in relations.iter().filter(|relation| REVISABLE.contains(&relation.predicate.as_str())) {
            is_revisable[relation.object] = true;
        }
        let objects = mentions
            .iter_mut()
            .zip(is_revisable)
            .filter(|(mention, is_revisable)| *is_revisable || mention.kind == CLAUSE);
        wanted.extend(objects.map(|(mention, _)| mention));
    }
    let vectors = models.embed(wanted.iter().map(|mention| mention.name.clone()).collect())?;
    for (mention, vector) in wanted.into_iter().zip(vectors) {
        mention.meaning = Some(Meaning::of(&vector));
    }
    Ok(analyses)
}

/// The wordings of the user's predicates.
pub(crate) fn prototypes(predicates: &[OwnPredicate], models: &impl Runner) -> Result<Vec<Prototype>> {
    let mut worded = Vec::new();
    for predicate in predicates {
        let examples: Vec<_> = predicate.examples.iter().map(|example| Prose::of(example)).collect();
        let sentences: Vec<_> = examples.iter().flat_map(Prose::texts).collect();
        let readings =
            models.read(sentences.iter().map(|text| Passage::new("", text, Default::default())).collect())?;
        let wordings =
            sentences.iter().zip(&readings).filter_map(|(text, reading)| Wording::of_example(text, reading));
        worded
            .extend(wordings.chain([Wording::of_name(predicate)]).map(|wording| (&predicate.name, wording)));
    }
    let vectors = models.embed(worded.iter().map(|(_, wording)| wording.text.clone()).collect())?;
    let prototypes = worded.into_iter().zip(vectors);
    Ok(prototypes
        .map(|((name, wording), vector)| Prototype { predicate: name.clone(), wording, vector })
        .collect())
}

fn apply_own_predicates<'a>(
    sentences: impl Iterator<Item = &'a str>,
    readings: &mut [Reading],
    prototypes: &[Prototype],
    models: &impl Runner,
) -> Result<()> {
    let mut worded = Vec::new();
    for (sentence, reading) in sentences.zip(readings) {
        let wordings = Wording::of_links(sentence, reading);
        worded.extend(
            reading.links.iter_mut().zip(wordings).filter_map(|(link, wording)| Some((link, wording?))),
        );
    }
    let vectors = models.embed(worded.iter().map(|(_, wording)| wording.text.clone()).collect())?;
    for ((link, wording), vector) in worded.into_iter().zip(vectors) {
        adopt(link, &wording, &vector, prototypes);
    }
    Ok(())
}
