//! Joins the readings of a text's sentences into one analysis, in which pronouns have their names.

use std::collections::HashMap;

use memlace_text::vocabulary::{DATE, NAME_TYPES, ORGANIZATION, PERSON, PROJECT, Predicate, USER};
use memlace_text::{Analysis, Document, Mention, Relation, Word, chunks, fold, name_key, words};

use crate::arguments::{Argument, Referent};
use crate::full_names::complete_names;
use crate::links::Link;
use crate::mentions::Name;
use crate::network::outputs::LinkKind;
use crate::network::pairs::Role;
use crate::pronouns::{Candidate, Discourse, Pronoun};
use crate::prose::Prose;
use crate::qualifiers;
use crate::quotations::Quotations;
use crate::reading::Reading;
use crate::structure::{Subjects, overrule};
use crate::topic::Topic;

/// Resolving "she" is a second guess on top of the link's own.
const PRONOUN_CONFIDENCE: f32 = 0.9;

/// A reading, and whether its context was an earlier turn's.
#[derive(Default)]
pub(crate) struct Sentence {
    pub reading: Reading,
    pub context_is_borrowed: bool,
}

/// `sentences` has one for each segment of `prose`, which is that of the document's text. `earlier` are the last
/// sentences of the turns before it.
pub(crate) fn assemble(
    document: &Document,
    prose: &Prose,
    subjects: &Subjects,
    mut sentences: Vec<Sentence>,
    earlier: &[Reading],
) -> Analysis {
    for (segment, sentence) in prose.segments.iter().zip(&mut sentences) {
        qualifiers::keep_birthday_as_written(
            &prose.plain.as_str()[segment.bytes.clone()],
            &mut sentence.reading,
        );
        overrule(prose, subjects, segment, &mut sentence.reading);
    }
    complete_names(sentences.iter_mut().map(|sentence| &mut sentence.reading).collect());
    let chunks = chunks(&document.text, &prose.outline);
    let ranges = prose.segments.iter().map(|segment| segment.bytes.clone()).collect();
    let mut assembly = Assembly {
        document,
        prose,
        subjects,
        quotations: Quotations::of(&document.text, prose, sentences.iter().map(|it| it.reading.pretends)),
        analysis: Analysis { chunks, sentences: ranges, ..Analysis::default() },
        discourse: Discourse::default(),
        earlier_sentences: earlier.len(),
        topic: Topic::default(),
    };
    for (number, reading) in earlier.iter().enumerate() {
        for name in reading.arguments.iter().filter_map(Argument::name).filter(|name| !name.common) {
            assembly.note(Candidate::new(&name.name, &name.kind, number));
        }
    }
    if let Some(first) = prose.segments.first() {
        let place =
            Mention { bytes: first.bytes.start..first.bytes.start, is_subject: true, ..Mention::default() };
        for subject in subjects.of_titles() {
            assembly.add_mention(named(subject, place.clone()));
            assembly.note(Candidate::new(&subject.name, &subject.kind, earlier.len()));
        }
    }
    for (number, sentence) in sentences.iter().enumerate() {
        assembly.add_sentence(number, sentence);
    }
    assembly.drop_loose_ends();
    prose.restore_offsets(&mut assembly.analysis);
    assembly.analysis
}

struct Assembly<'a> {
    document: &'a Document,
    prose: &'a Prose<'a>,
    subjects: &'a Subjects,
    quotations: Quotations,
    /// Its sentences and mentions have the plain text's offsets until all are added.
    analysis: Analysis,
    /// It numbers sentences from the first of the earlier turns'.
    discourse: Discourse,
    earlier_sentences: usize,
    topic: Topic,
}

/// The mentions that one sentence's arguments stand for.
#[derive(Default)]
struct Referents {
    named: HashMap<usize, usize>,
    /// By link and argument, since what a pronoun can mean depends on the link.
    referred: HashMap<(usize, usize), Vec<usize>>,
    first_name: Option<(usize, Candidate)>,
}

impl Assembly<'_> {
    fn add_sentence(&mut self, number: usize, sentence: &Sentence) {
        let (segment, reading) = (&self.prose.segments[number], &sentence.reading);
        let words = words(&self.prose.plain.as_str()[segment.bytes.clone()]);
        self.topic.enter(segment);
        let subject = self.subjects.around(segment.line).next();
        let is_label = self.subjects.named_by(segment.line).is_some();
        if is_label {
            self.topic = Topic::default();
        }
        let supplied = subject.is_none().then(|| self.topic.supply_subjects(reading));
        let reading = supplied.as_ref().unwrap_or(reading);
        let mut referents = Referents::default();
        for (index, argument) in reading.arguments.iter().enumerate() {
            let start = segment.bytes.start;
            let bytes = match &words[argument.words.clone()] {
                written @ [.., last] => start + written[0].bytes.start..start + last.bytes.end,
                [] => start..start,
            };
            let borrowed = argument.is_in_context() && sentence.context_is_borrowed;
            let place = Mention { bytes, sentence: number, confidence: 1.0, borrowed, ..Mention::default() };
            self.add_argument(&words, reading, index, place, &mut referents);
        }
        for (index, link) in reading.links.iter().enumerate() {
            let ends = |argument: usize| match referents.referred.get(&(index, argument)) {
                Some(mentions) => mentions.clone(),
                None => Vec::from_iter(referents.named.get(&argument).copied()),
            };
            let dates = qualifiers::dates(&words, reading, link, self.document.said_on);
            let [since, until, due] =
                [dates.since, dates.until, dates.due].map(|date| referents.named.get(&date?).copied());
            let is_guess = |end: &usize| {
                !matches!(
                    reading.arguments[*end].pronoun(),
                    None | Some(Pronoun::Speaker | Pronoun::User | Pronoun::Unstated)
                )
            };
            let certainty = if link.ends().iter().any(is_guess) { PRONOUN_CONFIDENCE } else { 1.0 };
            let leans_on_turn = sentence.context_is_borrowed && needs_context(&words, reading, link);
            for subject in ends(link.subject) {
                for object in ends(link.object) {
                    let is_borrowed = |end: usize| self.analysis.mentions[end].borrowed;
                    self.add_relation(Relation {
                        subject,
                        predicate: link.predicate.clone(),
                        object,
                        status: link.status,
                        confidence: rounded(link.confidence * certainty),
                        sentence: number,
                        since,
                        until,
                        due,
                        also: qualifiers::says_also(&words),
                        replaces: link.replaces,
                        borrowed: leans_on_turn || is_borrowed(subject) || is_borrowed(object),
                    });
                }
            }
        }
        self.name_relatives(number);
        if !is_label {
            self.topic.leave(segment, &words, reading, referents.first_name);
        }
        // "She" in a person's note is that person, unless the sentence before has named another.
        if let Some(person) = subject.filter(|subject| subject.kind == PERSON) {
            self.note(Candidate::new(&person.name, PERSON, self.earlier_sentences + number));
        }
    }

    fn add_argument(
        &mut self,
        words: &[Word],
        reading: &Reading,
        index: usize,
        place: Mention,
        referents: &mut Referents,
    ) {
        let argument = &reading.arguments[index];
        let links = reading.links.iter().enumerate().filter(|(_, link)| link.far_end(index).is_some());
        let is_linked = links.clone().next().is_some();
        let mention = match &argument.referent {
            Referent::Name(name) if !name.aliases.is_empty() && argument.is_in_context() => {
                Mention { is_subject: true, ..named(name, place) }
            }
            _ if argument.is_in_context() && !is_linked => return,
            Referent::Date(value) => Mention { name: value.clone(), kind: DATE.to_owned(), ..place },
            Referent::Literal(literal) if is_linked => Mention {
                name: literal.text.clone(),
                kind: literal.kind.to_owned(),
                confidence: literal.certainty,
                ..place
            },
            Referent::Name(name) if is_linked || !name.common => {
                Mention { distinctive: name.distinctive && !argument.is_in_context(), ..named(name, place) }
            }
            Referent::Pronoun(pronoun) => {
                for (number, link) in links {
                    let mentions = self.refer(*pronoun, reading, link, index, &place);
                    referents.referred.insert((number, index), mentions);
                }
                return;
            }
            _ => return,
        };
        if argument.name().is_some() && !argument.is_in_context() {
            let candidate = Candidate {
                mention: Some(self.analysis.mentions.len()),
                possessor: words.get(argument.words.end).is_some_and(|word| word.is_any(&["'", "’"])),
                joined: words[..argument.words.start].last().is_some_and(|word| word.is_any(&["and", "&"])),
                ..Candidate::new(&mention.name, &mention.kind, self.earlier_sentences + mention.sentence)
            };
            referents.first_name.get_or_insert_with(|| (index, candidate.clone()));
            self.note(candidate);
        }
        referents.named.insert(index, self.add_mention(mention));
    }

    /// Lets later pronouns refer to a name. Those who are talking do not call each other "he" or "she".
    fn note(&mut self, candidate: Candidate) {
        let Document { speaker, earlier, .. } = self.document;
        let mut talkers = earlier.iter().map(|turn| &turn.speaker).chain([speaker]).flatten();
        if earlier.is_empty() || !talkers.any(|talker| name_key(talker) == candidate.key) {
            self.discourse.push(candidate);
        }
    }

    /// Everyone's uncle is not one person, so facts about an unnamed relative are about "Ola's uncle".
    fn name_relatives(&mut self, sentence: usize) {
        let Analysis { mentions, relations, .. } = &self.analysis;
        let own = relations.partition_point(|relation| relation.sentence < sentence);
        let kinships =
            relations[own..].iter().filter(|it| it.predicate == "has_relative" && mentions[it.object].common);
        let kinships: Vec<_> = kinships.map(|kinship| (kinship.subject, kinship.object)).collect();
        for (owner, relative) in kinships {
            let Analysis { mentions, relations, .. } = &mut self.analysis;
            let person = Mention {
                name: format!("{}'s {}", mentions[owner].name, mentions[relative].name),
                kind: PERSON.to_owned(),
                bytes: mentions[relative].bytes.start..mentions[relative].bytes.start,
                common: false,
                borrowed: mentions[owner].borrowed || mentions[relative].borrowed,
                ..mentions[relative].clone()
            };
            let mut index = None;
            for relation in relations[own..].iter_mut().filter(|relation| relation.subject == relative) {
                relation.subject = *index.get_or_insert(mentions.len());
                relation.borrowed |= person.borrowed;
            }
            let candidate = Candidate::new(&person.name, PERSON, self.earlier_sentences + person.sentence);
            if index.is_some() || !person.borrowed {
                self.discourse.push(Candidate { mention: index, ..candidate });
            }
            mentions.extend(index.map(|_| person));
        }
    }

    /// The mentions that a pronoun at `place` stands for, as the argument `index` of a link.
    fn refer(
        &mut self,
        pronoun: Pronoun,
        reading: &Reading,
        link: &Link,
        index: usize,
        place: &Mention,
    ) -> Vec<usize> {
        let types = types_at(link, index);
        let far_end = link.far_end(index).map(|end| &reading.arguments[end]);
        let other = far_end.and_then(Argument::name).map(|name| name_key(&name.name));
        let other = other.as_deref();
        // What is decided or promised under a person's name is seldom theirs unless the line says so.
        let topics = if far_end.is_some_and(|end| end.role() == Role::Clause) { &[PROJECT] } else { types };
        let topic = self.topic.candidate();
        let topic =
            topic.filter(|topic| topics.contains(&topic.kind.as_str()) && Some(topic.key.as_str()) != other);
        let Document { speaker, earlier, .. } = self.document;
        let subjects = self.subjects.around(self.prose.segments[place.sentence].line);
        let subject =
            self.topic.subject(subjects, topics).filter(|it| Some(name_key(&it.name).as_str()) != other);
        let (name, borrowed) = match (pronoun, topic) {
            (Pronoun::Unstated, Some(topic)) => return Vec::from_iter(topic.mention),
            (Pronoun::Unstated, None) if let Some(subject) = subject => {
                return vec![self.add_mention(named(&subject, place.clone()))];
            }
            // An organization's note says nothing of its writer without "I".
            (Pronoun::Unstated, None)
                if !types.contains(&PERSON)
                    || self.subjects.of_titles().any(|it| it.kind == ORGANIZATION) =>
            {
                return Vec::new();
            }
            (Pronoun::Speaker | Pronoun::Unstated | Pronoun::You, _)
                if self.quotations.contain(place.bytes.start) =>
            {
                return Vec::new();
            }
            (Pronoun::Speaker | Pronoun::Unstated, _) => (speaker.as_deref(), false),
            (Pronoun::User, _) => (None, false),
            (Pronoun::You, _) => match earlier.iter().rfind(|turn| turn.speaker != *speaker) {
                Some(turn) => (turn.speaker.as_deref(), true),
                None => return Vec::new(),
            },
            _ => {
                let sentence = self.earlier_sentences + place.sentence;
                let found = self.discourse.resolve(pronoun, types, sentence, other);
                return found.into_iter().map(|candidate| self.recall(candidate, pronoun, place)).collect();
            }
        };
        let name = name.unwrap_or(USER).to_owned();
        let mention = Mention { name, kind: PERSON.to_owned(), borrowed, ..place.clone() };
        let latest = self.analysis.mentions.iter().enumerate().rev();
        let mut this_sentence = latest.take_while(|(_, known)| known.sentence == place.sentence);
        let known = this_sentence.find(|(_, known)| **known == mention).map(|(index, _)| index);
        vec![known.unwrap_or_else(|| self.add_mention(mention))]
    }

    /// The mention of the name that a pronoun was found to mean, which now counts as said again.
    fn recall(&mut self, candidate: Candidate, pronoun: Pronoun, place: &Mention) -> usize {
        let mention = candidate.mention.unwrap_or_else(|| {
            self.add_mention(Mention {
                name: candidate.name.clone(),
                kind: candidate.kind.clone(),
                bytes: place.bytes.start..place.bytes.start,
                borrowed: candidate.sentence < self.earlier_sentences,
                ..place.clone()
            })
        });
        self.discourse.note_gender(&candidate, pronoun);
        let sentence = self.earlier_sentences + place.sentence;
        self.discourse.push(Candidate { mention: Some(mention), sentence, possessor: false, ..candidate });
        mention
    }

    /// What "the parents" or "a friend" does is about nobody who could be found again, and a value whose subject
    /// could not be resolved is of nothing.
    fn drop_loose_ends(&mut self) {
        let Analysis { mentions, relations, .. } = &mut self.analysis;
        relations.retain(|relation| {
            let is_personal = Predicate::named(&relation.predicate)
                .is_some_and(|it| !it.subjects.contains(&PROJECT) && it.subjects.contains(&PERSON));
            !(is_personal && mentions[relation.subject].common)
        });
        self.analysis.retain_mentions(|_| true);
    }

    fn add_mention(&mut self, mention: Mention) -> usize {
        self.analysis.mentions.push(Mention { confidence: rounded(mention.confidence), ..mention });
        self.analysis.mentions.len() - 1
    }

    /// Keeps the surest of the relations that a sentence states twice, by a name and by a pronoun.
    fn add_relation(&mut self, relation: Relation) {
        let Analysis { mentions, relations, .. } = &mut self.analysis;
        let symmetric = Predicate::named(&relation.predicate).is_some_and(|predicate| predicate.symmetric);
        let ends = |relation: &Relation| {
            let mut ends = [relation.subject, relation.object].map(|end| name_key(&mentions[end].name));
            if symmetric {
                ends.sort();
            }
            ends
        };
        let new_ends = ends(&relation);
        let mut this_sentence =
            relations.iter_mut().rev().take_while(|known| known.sentence == relation.sentence);
        match this_sentence.find(|known| {
            known.predicate == relation.predicate
                && known.status == relation.status
                && ends(known) == new_ends
        }) {
            Some(known) => known.confidence = known.confidence.max(relation.confidence),
            None if new_ends[0] != new_ends[1] => relations.push(relation),
            None => {}
        }
    }
}

fn named(name: &Name, place: Mention) -> Mention {
    let Name { name, kind, confidence, distinctive, common, aliases, .. } = name.clone();
    Mention { name, kind, confidence, distinctive, common, aliases, ..place }
}

/// "My rent is 900" stands without the question before it, and neither "900" nor "Mine is 900" does.
fn needs_context(words: &[Word], reading: &Reading, link: &Link) -> bool {
    let is_written = |part: &str| words.iter().any(|word| fold(word.text) == part);
    reading.arguments[link.subject].words.is_empty()
        || (LinkKind::named(&link.predicate).is_none() && !link.predicate.split('_').all(is_written))
}

/// The types that the predicate allows at one end of a link.
fn types_at(link: &Link, argument: usize) -> &'static [&'static str] {
    match Predicate::named(&link.predicate) {
        Some(predicate) if link.subject == argument => predicate.subjects,
        Some(predicate) => predicate.objects,
        None => &NAME_TYPES,
    }
}

fn rounded(confidence: f32) -> f32 {
    (confidence * 1000.0).round() / 1000.0
}
