//! Reads single sentences with the models. `assembly` then joins them into one text's analysis.

use memlace_text::gazetteer::Gazetteer;
use memlace_text::vocabulary::{PERSON, THING, VALUE};
use memlace_text::{Word, words};
use tch::Tensor;

use crate::arguments::{Argument, Referent, arguments, dates};
use crate::inference::ner::NerModel;
use crate::links::{Link, Verdict};
use crate::mentions::{Name, overlap, with_known_names};
use crate::network::Network;
use crate::network::input::Input;
use crate::network::pairs::{Pairs, Role, candidates};
use crate::network::tags::{CLAUSE_TAGS, MARK_TAGS, MARKS, Tagged, spans, tagged};
use crate::page_links::with_pages;
use crate::passage::Passage;
use crate::reading::Reading;
use crate::{Result, calibration, literals};

/// The tagger's first three types are the ones that any NER model knows.
const CONLL_TYPES: usize = 3;

pub(crate) struct SentenceReader<'a> {
    pub ner: &'a NerModel,
    pub network: &'a Network,
    /// The user's own NER model. It finds people, organizations and places in the tagger's stead.
    pub chosen: Option<&'a NerModel>,
    pub own_names: &'a Gazetteer,
}

impl SentenceReader<'_> {
    pub fn read(&self, batch: &[Passage]) -> Result<Vec<Reading>> {
        let sentences: Vec<_> = batch.iter().map(|passage| words(&passage.text)).collect();
        let inputs = batch.iter().zip(&sentences).zip(self.ner.encode(&sentences)?);
        let inputs = inputs.map(|((passage, words), encoded)| {
            Input::new(&self.network.lexicon, self.ner, (&passage.text, words), passage.context, encoded)
        });
        let pass = self.network.forward(&inputs.collect::<Result<Vec<_>>>()?, false)?;
        let mut marks = tagged::<MARK_TAGS>(&pass.marks, sentences.iter().map(Vec::len))?;
        let clauses = tagged::<CLAUSE_TAGS>(&pass.clauses, sentences.iter().map(Vec::len))?;
        if let Some(chosen) = self.chosen {
            for (marks, encoded) in marks.iter_mut().zip(chosen.encode(&sentences)?) {
                marks.retain(|mark| mark.kind >= CONLL_TYPES);
                let mut found = conll_names(&encoded.labels)?;
                found.retain(|name| marks.iter().all(|kept| !overlap(&kept.words, &name.words)));
                marks.extend(found);
            }
        }

        let found: Vec<_> = (0..batch.len())
            .map(|at| self.arguments(&batch[at], &sentences[at], &marks[at], &clauses[at]))
            .collect();
        let pairs: Vec<_> =
            (0..batch.len()).map(|at| pairs(&found[at], &sentences[at], &batch[at])).collect();
        let scores = self.network.pairs.forward(&pass.states, &pairs, false);
        let mut verdicts = scores.as_ref().map(Verdict::all).transpose()?.into_iter().flatten();
        let pretence = Vec::<f32>::try_from(pass.pretence)?;
        let readings = found.into_iter().enumerate().map(|(at, arguments)| {
            let judged = pairs[at].pairs.iter().zip(verdicts.by_ref());
            let links = judged.flat_map(|(&pair, verdict)| verdict.links(&sentences[at], &arguments, pair));
            let links = links.map(|link| Link {
                confidence: calibration::confidence(&link, &arguments, &batch[at]),
                ..link
            });
            let reading = Reading { links: links.collect(), arguments, pretends: pretence[at] > 0.0 };
            without_context(reading, &batch[at])
        });
        Ok(readings.collect())
    }

    fn arguments(
        &self,
        passage: &Passage,
        words: &[Word],
        marks: &[Tagged],
        clauses: &[Tagged],
    ) -> Vec<Argument> {
        let text = passage.text.as_str();
        let (values, names): (Vec<_>, Vec<_>) =
            marks.iter().cloned().partition(|mark| MARKS[mark.kind] == VALUE);
        let mut names: Vec<_> = names.iter().filter_map(|name| Name::tagged(text, words, name)).collect();
        for name in &mut names {
            name.common |= self.is_common_in_spite_of_its_capital(name, words, passage.context);
            if passage.is_title && self.is_unusual_full_name(name, words) {
                *name = name.clone().retyped(PERSON);
            }
            name.distinctive = self.is_distinctive(name, &words[name.words.clone()]);
        }
        let names = with_known_names(text, words, names, self.own_names);
        let names = with_pages((text, words), names, &passage.links, self.own_names);
        let mut found = arguments(words, names, dates(text, words, passage.said_on));
        let is_free = |at: usize| marks.iter().all(|mark| !mark.words.contains(&at));
        let values: Vec<_> = literals::with_ranges_joined(words, values)
            .iter()
            .filter_map(|value| literals::value(text, words, value, is_free))
            .collect();
        // "Grafana" and "us" are no arguments in "grafana.example/us".
        found.retain(|argument| {
            let is_part = |value: &Argument| {
                overlap(&value.words, &argument.words) && value.words.len() > argument.words.len()
            };
            let is_in_context = argument.role() == Role::Pronoun && argument.words.start < passage.context;
            let is_linked = argument.name().is_some_and(|name| name.is_linked);
            !is_in_context && (argument.is_date() || is_linked || !values.iter().any(is_part))
        });
        found.extend(values);
        found.extend(clauses.iter().filter_map(|clause| literals::clause(text, words, clause)));
        found.sort_by_key(|argument| (argument.words.start, argument.words.end));
        found
    }

    /// "Staging database", where it opens the sentence.
    fn is_common_in_spite_of_its_capital(&self, name: &Name, words: &[Word], context: usize) -> bool {
        let before = words.get(context..name.words.start).unwrap_or(&words[..name.words.start]);
        let rest = &words[name.words.start + 1..name.words.end];
        name.kind == THING
            && !before.iter().any(Word::is_alphanumeric)
            && self.ner.is_ordinary(words[name.words.start].text)
            && !rest.is_empty()
            && !rest.iter().any(|word| word.is_capitalised() && word.text.contains(char::is_lowercase))
    }

    /// With no sentence around them, the tagger takes two rare words such as "Zebulon Quarrystone" for a thing.
    fn is_unusual_full_name(&self, name: &Name, words: &[Word]) -> bool {
        let is_rare_name = |word: &Word| {
            word.is_capitalised()
                && word.text.chars().all(char::is_alphabetic)
                && !self.ner.is_ordinary(word.text)
        };
        name.kind == THING && name.words == (0..2) && words.len() == 2 && words.iter().all(is_rare_name)
    }

    fn is_distinctive(&self, name: &Name, words: &[Word]) -> bool {
        let has_rare_word = words.iter().any(|word| word.text.len() > 2 && !self.ner.is_ordinary(word.text));
        let is_title = words.len() > 1 && words.iter().filter(|word| word.is_capitalised()).count() > 1;
        name.confidence > 0.7 && !name.common && (has_rare_word || is_title)
    }
}

fn pairs(arguments: &[Argument], words: &[Word], passage: &Passage) -> Pairs {
    let spans: Vec<_> = arguments.iter().map(Argument::span).collect();
    // A date is judged as the value that holds it, if there is one.
    let is_value = |argument: &&Argument| argument.role() == Role::Value && !argument.is_date();
    let is_held = |date: &Argument| {
        date.is_date() && arguments.iter().filter(is_value).any(|value| overlap(&value.words, &date.words))
    };
    let mut pairs = if passage.is_title { Vec::new() } else { candidates(&spans) };
    pairs.retain(|&(_, object)| !is_held(&arguments[object]));
    Pairs { words: words.len(), spans, pairs }
}

/// Counts words from the start of the sentence proper, and drops what only its context states.
fn without_context(mut reading: Reading, passage: &Passage) -> Reading {
    for argument in &mut reading.arguments {
        let [start, end] = [argument.words.start, argument.words.end]
            .map(|at| at.saturating_sub(passage.context) + passage.label);
        argument.words = if argument.words.is_empty() || argument.words.start < passage.context {
            0..0
        } else {
            start..end
        };
        if let Referent::Name(name) = &mut argument.referent {
            name.words = argument.words.clone();
        }
    }
    // A plain "yes" states what the question asked.
    if !passage.is_reply {
        reading.links.retain(|link| link.ends().iter().any(|&end| !reading.arguments[end].words.is_empty()));
    }
    reading
}

/// The people, organizations and places among a plain NER model's labels.
pub(crate) fn conll_names(labels: &Tensor) -> Result<Vec<Tagged>> {
    let words = Vec::<Vec<f32>>::try_from(labels)?;
    // Its labels line up with the tagger's; "miscellaneous" lands on a type that is then dropped.
    let scores: Vec<[f32; MARK_TAGS]> = words
        .iter()
        .map(|odds| std::array::from_fn(|tag| odds.get(tag).map_or(-30.0, |p| p.max(1e-9).ln())))
        .collect();
    Ok(spans(&scores).into_iter().filter(|name| name.kind < CONLL_TYPES).collect())
}
