//! Chooses a predicate for each phrase of a reading, among those that the graph has facts for. Every word must be
//! accounted for, so that a question about anything finer gets no path.

use std::collections::BTreeSet;

use memlace_text::ValueKind;
use memlace_text::fields::type_named;
use memlace_text::vocabulary::{
    DID, NAME_TYPES, ORGANIZATION, PERSON, PLACE, PROJECT, Predicate, TECHNOLOGY, THING, VALUE,
};

use super::grammar::{Joint, Phrase, ends_in_verb};
use super::reading::{Reading, Tense, Wish};
use super::walk::{Step, Trail, Walker};
use super::wordings::{WORDINGS, Wording};

const MOST_HOPS: usize = 3;
/// How many of an entity's latest facts are looked through for its own predicates.
const OWN_FACTS: usize = 500;
/// One of these may stand for another, but "live with" is not "live in".
const PLAIN_PREPOSITIONS: &[&str] = &["in", "at", "on", "to", "for", "of", "by"];

pub(super) struct Planner<'a> {
    pub walker: Walker<'a>,
    pub reading: &'a Reading,
}

impl<'a> Planner<'a> {
    pub fn plan(&self) -> Option<Vec<Step>> {
        self.extend(&self.walker.start(self.reading.start), 0, Vec::new())
    }

    /// The first whole path that goes on from `steps`, which have used up so many phrases.
    fn extend(&self, trails: &[Trail<'a>], used: usize, steps: Vec<Step>) -> Option<Vec<Step>> {
        let (before, rest) = self.reading.phrases.split_at(used);
        let Some(phrase) = rest.first() else {
            return (!steps.is_empty() && self.satisfies(trails)).then_some(steps);
        };
        // "The Kiln project", and "which city" after "live".
        let is_apposition =
            steps.is_empty() && phrase.joint != Joint::Noun && phrase.preposition.is_none() && rest.len() > 1;
        if (is_apposition || ends_in_verb(before))
            && self.describes(phrase, trails, is_apposition)
            && let Some(whole) = self.extend(trails, used + 1, steps.clone())
        {
            return Some(whole);
        }
        if steps.len() == MOST_HOPS
            || (phrase.joint == Joint::Head && ends_in_verb(before) && !steps.is_empty())
        {
            return None;
        }
        let own = self.own_predicates(trails);
        let attribute = attribute(rest, &own).map(|step| (step, rest.len()));
        let mut choices = attribute.into_iter().chain(senses(phrase, &own).into_iter().map(|step| (step, 1)));
        choices.find_map(|((predicate, is_inverse), length)| {
            let is_last = rest[length..].iter().all(|phrase| phrase.joint == Joint::Head);
            let tense = match &self.reading.tense {
                _ if rest[..length].iter().any(|phrase| phrase.is_former) => Tense::Before(None),
                Tense::Before(_) | Tense::After(_) if !is_last => Tense::Past,
                tense => tense.clone(),
            };
            let step = Step { predicate, is_inverse, tense };
            let further = Some(self.walker.advance(trails, &step)).filter(|trails| !trails.is_empty())?;
            self.extend(&further, used + length, [steps.as_slice(), &[step]].concat())
        })
    }

    /// Whether the ends are the kind of thing that is asked for.
    fn satisfies(&self, trails: &[Trail]) -> bool {
        let graph = self.walker.index.graph();
        trails.iter().all(|trail| {
            let end = graph.entity(trail.end);
            let is_own_type = !NAME_TYPES.contains(&end.kind.as_str()) && !end.is_literal();
            match self.reading.wish {
                Wish::Who => [PERSON, ORGANIZATION].contains(&end.kind.as_str()) || is_own_type,
                Wish::Where => {
                    [PLACE, ORGANIZATION, THING, VALUE].contains(&end.kind.as_str()) || is_own_type
                }
                Wish::When => {
                    end.is_date()
                        || end.value().is_some_and(|it| [ValueKind::Date, ValueKind::Time].contains(&it.kind))
                }
                Wish::Amount => end.kind == VALUE,
                // "Two cats" is one object.
                Wish::Count => !graph.is_generic(trail.end),
                Wish::What | Wish::Whether(_) => true,
            }
        })
    }

    /// Whether a phrase only says what type the ends have.
    fn describes(&self, phrase: &Phrase, trails: &[Trail], is_apposition: bool) -> bool {
        let examples =
            WORDINGS.iter().filter(|it| !it.is_verb && Some(it.stems.as_slice()) == phrase.example);
        let types: Vec<_> = examples
            .flat_map(|it| match Predicate::named(&it.meaning) {
                Some(predicate) if phrase.joint == Joint::Head && !is_apposition => {
                    if it.is_inverse { predicate.subjects } else { predicate.objects }.to_vec()
                }
                _ => Vec::from_iter(type_named(&it.meaning)),
            })
            .collect();
        // The tagger often takes one of these for another.
        let is_made = |kind: &str| [PROJECT, TECHNOLOGY, THING].contains(&kind);
        trails.iter().all(|trail| {
            let kind = self.walker.index.graph().entity(trail.end).kind.as_str();
            // "The Kiln database" is not Kiln.
            let is_near =
                |known: &str| is_made(kind) && if is_apposition { known == PROJECT } else { is_made(known) };
            types.iter().any(|known| *known == kind || is_near(known))
        })
    }

    /// The attributes and own verbs of the ends, each as a wording of itself. An attribute is a noun.
    fn own_predicates(&self, trails: &[Trail]) -> Vec<Wording> {
        let graph = self.walker.index.graph();
        let facts = trails.iter().flat_map(|trail| graph.facts_of(trail.end).rev()).take(OWN_FACTS);
        let own = facts.map(|(edge, far)| (&graph.edge(edge).predicate, graph.entity(far).kind != VALUE));
        let own: BTreeSet<_> =
            own.filter(|(name, _)| Predicate::named(name).is_none() && *name != DID).collect();
        own.into_iter().map(|(name, is_verb)| Wording::new(name, &name.replace('_', " "), is_verb)).collect()
    }
}

/// The predicates that a phrase may stand for, each with whether it runs backwards, the likeliest first.
fn senses(phrase: &Phrase, own: &[Wording]) -> Vec<(String, bool)> {
    let listed = WORDINGS.iter().filter(|it| Some(it.stems.as_slice()) == phrase.example);
    let same: Vec<_> = own
        .iter()
        .filter(|it| it.is_verb && !it.stems.is_empty() && it.stems == phrase.stems)
        .chain(listed)
        .collect();
    let is_passive = phrase.preposition.as_deref() == Some("by");
    let is_plain = phrase.preposition.as_deref().is_none_or(|it| PLAIN_PREPOSITIONS.contains(&it));
    let has_exact = same.iter().any(|it| it.is_verb && it.preposition == phrase.preposition);
    let verbs = same
        .iter()
        .filter(|it| it.is_verb && (it.preposition == phrase.preposition || (!has_exact && is_plain)));
    // "Employed by" is "employ" turned round, and not "employed at".
    let verbs = verbs.filter(|it| !is_passive || it.preposition.as_deref().is_none_or(|it| it == "by"));
    let verbs = verbs.map(|it| {
        let is_turned = is_passive && it.preposition.is_none();
        (it.meaning.clone(), it.is_inverse ^ is_turned ^ (phrase.joint == Joint::BeforeObject))
    });
    // A field such as "Mentor: Ola" gives an own predicate that is a noun.
    let is_noun = |it: &&&Wording| !it.is_verb || own.iter().any(|own| std::ptr::eq(own, **it));
    let nouns = same.iter().filter(is_noun).map(|it| (it.meaning.clone(), it.is_inverse));
    match phrase.joint {
        Joint::Noun | Joint::Head => nouns.collect(),
        _ if same.iter().any(|it| it.is_verb) => verbs.collect(),
        _ => nouns.collect(),
    }
}

/// The one attribute that all the remaining phrases name. A verb such as "run on" may be left over.
fn attribute(phrases: &[Phrase], own: &[Wording]) -> Option<(String, bool)> {
    let is_named =
        |phrase: &Phrase, attribute: &Wording| phrase.stems.iter().all(|stem| attribute.stems.contains(stem));
    let has_head = phrases.iter().any(|phrase| phrase.joint == Joint::Head);
    let fitting = own.iter().filter(|it| !it.is_verb).filter_map(|attribute| {
        let (named, others): (Vec<_>, Vec<_>) =
            phrases.iter().partition(|phrase| is_named(phrase, attribute));
        let is_spare = match others[..] {
            [] => true,
            // "What port does it run on?", and "phone number" for a phone.
            [other] => {
                (has_head && other.joint == Joint::AfterSubject)
                    || ["number", "address"].contains(&other.stems[0].as_str())
            }
            _ => false,
        };
        let unnamed =
            attribute.stems.len().saturating_sub(named.iter().map(|phrase| phrase.stems.len()).sum());
        let has_noun =
            named.iter().any(|phrase| attribute.stems.last().is_some_and(|noun| phrase.stems.contains(noun)));
        (is_spare && has_noun).then_some((unnamed + others.len(), attribute))
    });
    let fitting: Vec<_> = fitting.collect();
    let least = fitting.iter().map(|(misfit, _)| *misfit).min()?;
    match Vec::from_iter(fitting.into_iter().filter(|(misfit, _)| *misfit == least))[..] {
        [(_, only)] => Some((only.meaning.clone(), false)),
        _ => None,
    }
}
