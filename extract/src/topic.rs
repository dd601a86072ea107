//! Whom or what a fragment without a subject is about: "Prefers tea", or "Policy number is 81".

use memlace_text::vocabulary::{PERSON, THING, VALUE};
use memlace_text::{Word, name_words};

use crate::arguments::{Argument, Referent};
use crate::mentions::Name;
use crate::network::outputs::{LinkKind, NOUNS};
use crate::network::pairs::Role;
use crate::pronouns::{Candidate, Pronoun};
use crate::prose::Segment;
use crate::reading::Reading;

/// These qualify an attribute, and have none of their own.
const QUALIFIERS: [&str; 16] = [
    "max", "maximum", "min", "minimum", "default", "total", "new", "old", "current", "target", "hourly",
    "day", "daily", "weekly", "monthly", "annual",
];

#[derive(Default)]
pub(crate) struct Topic {
    candidate: Option<Candidate>,
    /// A heading or a lead-in governs the lines below it; a plain sentence, only its own line.
    spans_lines: bool,
    /// The line has turned to its speaker.
    is_speaker: bool,
}

impl Topic {
    pub fn candidate(&self) -> Option<&Candidate> {
        self.candidate.as_ref()
    }

    /// Without a candidate, the nearest of a note's subjects that may be of one of `types`.
    pub fn subject<'a>(&self, subjects: impl Iterator<Item = &'a Name>, types: &[&str]) -> Option<Name> {
        subjects.filter(|_| !self.is_speaker).find_map(|subject| {
            if types.contains(&subject.kind.as_str()) {
                return Some(subject.clone());
            }
            // The tagger takes an unusual full name for a thing's.
            let is_full_name =
                subject.kind == THING && !subject.common && name_words(&subject.name).len() == 2;
            (is_full_name && types == [PERSON]).then(|| subject.clone().retyped(PERSON))
        })
    }

    pub fn enter(&mut self, segment: &Segment) {
        if segment.starts_line && !self.spans_lines {
            *self = Self::default();
        }
    }

    /// `first_name` is the sentence's first name, with its index among the arguments.
    pub fn leave(
        &mut self,
        segment: &Segment,
        words: &[Word],
        reading: &Reading,
        first_name: Option<(usize, Candidate)>,
    ) {
        let is_lead_in =
            words.iter().rev().take_while(|word| !word.is_alphanumeric()).any(|word| word.text == ":");
        let Some((index, candidate)) = first_name else {
            let is_speaker =
                |argument: &Argument| matches!(argument.pronoun(), Some(Pronoun::Speaker | Pronoun::User));
            let is_speaker = !segment.opens_heading && reading.arguments.iter().any(is_speaker);
            if segment.opens_heading || is_lead_in || is_speaker {
                *self = Self { is_speaker, ..Self::default() };
            }
            return;
        };
        let place = &reading.arguments[index].words;
        let roles = || {
            reading
                .links
                .iter()
                .filter(|link| link.subject == index)
                .map(|link| reading.arguments[link.object].role())
        };
        let is_subject = roles().next().is_some()
            || words[..place.start].iter().all(|word| !word.is_alphanumeric())
            || words[..place.start].last().is_some_and(|word| word.is_any(&[":", "met"]));
        if segment.opens_heading || is_lead_in {
            *self = Self { candidate: Some(candidate), spans_lines: true, is_speaker: false };
        } else if is_subject && !self.spans_lines {
            // Whoever takes a task is not thereby what the rest of the line describes.
            self.candidate = roles().all(|role| role != Role::Clause).then_some(candidate);
        }
    }

    /// Without a topic, "upload limit: 5 MB" is the limit of uploads, as the network reads it half of the time.
    pub fn supply_subjects(&self, reading: &Reading) -> Reading {
        let mut reading = reading.clone();
        let Reading { arguments, links, .. } = &mut reading;
        for link in links.iter_mut().filter(|_| self.candidate.is_none()) {
            let is_attribute =
                matches!(&arguments[link.object].referent, Referent::Literal(it) if it.kind == VALUE);
            if let Some((owner, noun)) = link.predicate.clone().rsplit_once('_')
                && is_attribute
                && arguments[link.subject].role() == Role::Unstated
                && LinkKind::named(noun).is_none()
                && !NOUNS.contains(&link.predicate.as_str())
                && !owner.split('_').all(|word| QUALIFIERS.contains(&word))
            {
                (link.subject, link.predicate) = (arguments.len(), noun.to_owned());
                arguments.push(Argument {
                    words: 0..0,
                    referent: Referent::Name(Name::common(owner.replace('_', " "))),
                });
            }
        }
        reading
    }
}
