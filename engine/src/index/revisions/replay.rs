//! Goes through sayings in order of time, and matches each with the facts that are open by then.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use memlace_text::vocabulary::{COMMITTED_TO, DECIDED};
use serde::{Deserialize, Serialize};

use super::saying::{Act, Saying, Triple, USES};
use super::wording::{ALTERNATIVE_CLAUSE, ALTERNATIVE_THING};
use crate::index::voices::Voice;

/// A saying is compared with at most this many open facts, those that share its rarest terms.
const MOST_COMPARED: usize = 48;
/// A replacement looks at this many of its subject's latest facts.
const MOST_ALTERNATIVES: usize = 256;
/// An ending that fits a second clause within this much of the best is ambiguous, and ends neither.
const CLEAR_LEAD: f32 = 0.1;

/// What a saying does to facts that are worded differently.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::index) struct Effect {
    /// The fact that it restates or ends, and then it makes none of its own.
    pub about: Option<Triple>,
    /// The facts whose place it takes.
    pub replaces: Vec<Triple>,
}

/// A predicate, a subject or anyone, and a term or any.
type Heading = (String, Option<String>, Option<String>);

#[derive(Default)]
pub(super) struct Replay {
    /// The sayings that opened a fact, by number.
    opened: Vec<Arc<Saying>>,
    /// The open ones. A fact is open once for each voice that has stated it.
    open: HashMap<(Triple, Voice), usize>,
    listed: HashMap<Heading, BTreeSet<usize>>,
}

impl Replay {
    pub fn play(&mut self, saying: &Arc<Saying>) -> Effect {
        let same = self.open.get(&(saying.fact.clone(), saying.voice)).copied();
        let (mut about, mut replaced) = (None, Vec::new());
        match saying.order.act {
            Act::States | Act::Replaces if same.is_some() => {}
            Act::States | Act::Replaces => {
                about = self.restated(saying);
                if about.is_none() {
                    replaced.extend(self.replaced(saying));
                    self.open(saying);
                }
            }
            Act::Ends | Act::Does => {
                let ended = same.or_else(|| self.ended(saying));
                if let Some(number) = ended {
                    self.close(number);
                }
                about = ended.filter(|_| same.is_none() || saying.fact.is_clause);
            }
        }
        if saying.fact.predicate == USES {
            let dropped = replaced.first().map(|&number| &self.opened[number].fact);
            let dropped = dropped.or((saying.order.act == Act::Ends).then_some(&saying.fact));
            replaced.extend(
                dropped.map(|dropped| self.decisions_for(&dropped.object, saying)).unwrap_or_default(),
            );
        }
        replaced.iter().for_each(|&number| self.close(number));
        let fact = |number: usize| self.opened[number].fact.clone();
        Effect { about: about.map(fact), replaces: replaced.into_iter().map(fact).collect() }
    }

    fn open(&mut self, saying: &Arc<Saying>) {
        for heading in headings(saying) {
            self.listed.entry(heading).or_default().insert(self.opened.len());
        }
        self.open.insert((saying.fact.clone(), saying.voice), self.opened.len());
        self.opened.push(saying.clone());
    }

    fn close(&mut self, number: usize) {
        for heading in headings(&self.opened[number]) {
            self.listed.entry(heading).or_default().remove(&number);
        }
        self.open.remove(&(self.opened[number].fact.clone(), self.opened[number].voice));
    }

    /// Those of the listed facts that a saying has a say in, the latest first.
    fn revisable(&self, list: &BTreeSet<usize>, saying: &Saying) -> impl Iterator<Item = usize> {
        list.iter().rev().copied().filter(|&number| saying.voice.may_revise(self.opened[number].voice))
    }

    /// The open facts of a subject, or of anyone, that share a term with a saying. One text does not revise
    /// itself: "sent the draft, will send the final draft" leaves a commitment.
    fn sharing(&self, saying: &Saying, subject: Option<&String>) -> impl Iterator<Item = (usize, &Saying)> {
        let heading = |term: &String| (saying.fact.predicate.clone(), subject.cloned(), Some(term.clone()));
        let mut lists: Vec<_> =
            saying.wording.terms.iter().filter_map(|term| self.listed.get(&heading(term))).collect();
        lists.sort_by_key(|list| list.len());
        let numbers: BTreeSet<_> =
            lists.into_iter().flat_map(|list| self.revisable(list, saying)).take(MOST_COMPARED).collect();
        let own = (saying.order.slot, saying.order.said);
        let open = numbers.into_iter().map(|number| (number, &*self.opened[number]));
        open.filter(move |(_, open)| (open.order.slot, open.order.said) != own)
    }

    /// The open facts with this predicate that a saying's subject had before it, the latest first.
    fn earlier(&self, saying: &Saying, predicate: &str) -> impl Iterator<Item = (usize, &Saying)> {
        let list = self.listed.get(&(predicate.to_owned(), Some(saying.fact.subject.clone()), None));
        let numbers = list.into_iter().flat_map(|list| self.revisable(list, saying)).take(MOST_ALTERNATIVES);
        let said = saying.order.said;
        let open = numbers.map(|number| (number, &*self.opened[number]));
        open.filter(move |(_, open)| open.order.said < said && open.fact != saying.fact)
    }

    fn restated(&self, saying: &Saying) -> Option<usize> {
        let own = saying.fact.is_clause.then(|| self.sharing(saying, Some(&saying.fact.subject)))?;
        own.filter(|(_, open)| saying.wording.restates(&open.wording)).map(|(number, _)| number).max()
    }

    fn ended(&self, saying: &Saying) -> Option<usize> {
        let subject = Some(&saying.fact.subject).filter(|_| !saying.is_anyones);
        let fit = |open: &Saying| match saying.fact.is_clause {
            true => saying.wording.fit(&open.wording, saying.order.act == Act::Does),
            false => (saying.is_common && saying.wording.abridges(&open.wording)).then_some(1.0),
        };
        // One fact in two voices is no ambiguity.
        let mut facts = HashSet::new();
        let open = self.sharing(saying, subject).filter(|(_, open)| facts.insert(&open.fact));
        clearly_best(open.filter_map(|(number, open)| Some((fit(open)?, number))))
    }

    fn replaced(&self, saying: &Saying) -> Option<usize> {
        let Saying { fact, wording, .. } = Some(saying).filter(|it| it.order.act == Act::Replaces)?;
        if fact.predicate == COMMITTED_TO {
            // A task that is taken over ends for whoever had it.
            let others = self.sharing(saying, None).filter(|(_, open)| open.fact.subject != fact.subject);
            return clearly_best(
                others.filter_map(|(number, open)| Some((wording.fit(&open.wording, false)?, number))),
            );
        }
        let least = if fact.is_clause { ALTERNATIVE_CLAUSE } else { ALTERNATIVE_THING };
        let scored = self
            .earlier(saying, &fact.predicate)
            .map(|(number, open)| (wording.similarity(&open.wording), number));
        let closest = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        closest.filter(|(similarity, _)| *similarity >= least).map(|(_, number)| number)
    }

    fn decisions_for(&self, technology: &str, saying: &Saying) -> Vec<usize> {
        let decisions = self.earlier(saying, DECIDED).filter(|(_, open)| open.choices.contains(technology));
        decisions.map(|(number, _)| number).collect()
    }
}

fn headings(Saying { fact, wording, .. }: &Saying) -> Vec<Heading> {
    let heading = |is_own: bool, term: Option<&String>| {
        (fact.predicate.clone(), is_own.then(|| fact.subject.clone()), term.cloned())
    };
    let own = wording.terms.iter().map(Some).chain([None]).map(|term| heading(true, term));
    own.chain(wording.terms.iter().filter(|_| fact.is_clause).map(|term| heading(false, Some(term))))
        .collect()
}

fn clearly_best(scored: impl Iterator<Item = (f32, usize)>) -> Option<usize> {
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let &(best, number) = scored.first()?;
    scored.get(1).is_none_or(|(second, _)| best - second >= CLEAR_LEAD).then_some(number)
}
