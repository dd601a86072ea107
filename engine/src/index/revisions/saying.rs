//! The statements that may revise a fact that is worded differently, or be revised by one.

use std::collections::BTreeSet;

use memlace_text::vocabulary::{CLAUSE, COMMITTED_TO, DECIDED, DID};
use memlace_text::{Relation, Status};
use serde::{Deserialize, Serialize};

use super::wording::{Wording, choices};
use crate::digest::digest;
use crate::index::voices::Voice;
use crate::index::{NamespaceIndex, Slot};
use crate::time::Time;

pub(super) const USES: &str = "uses";
/// Many of these hold at once, so only their meanings tell which one is replaced.
const REPLACEABLE: [&str; 7] = ["likes", USES, "practices", "has_trait", DECIDED, "requires", COMMITTED_TO];

/// A fact, by the keys of its ends.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::index) struct Triple {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    pub is_clause: bool,
}

/// At one moment, they take effect in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Act {
    /// It states a fact in place of one that it does not name.
    Replaces,
    States,
    Ends,
    /// It tells of finished work, which may or may not have been promised.
    Does,
}

/// Orders sayings by their time and content, so that the order of arrival does not count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Order {
    pub said: Time,
    pub act: Act,
    content: u64,
    pub relation: usize,
    pub slot: Slot,
}

/// One relation of a memory, on one of the times that the memory was said.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Saying {
    pub order: Order,
    pub fact: Triple,
    pub voice: Voice,
    /// It names no subject, or only says "we".
    pub is_anyones: bool,
    pub is_common: bool,
    pub wording: Wording,
    /// For a decision, the technologies that it may choose.
    pub choices: BTreeSet<String>,
}

/// Sayings can only revise those of the same scope: a predicate, and for most of them a subject.
pub(super) type Scope = (String, Option<String>);

impl Saying {
    pub fn scope(&self) -> Scope {
        match &self.fact {
            // Giving up a technology ends the decision for it.
            Triple { predicate, .. } if predicate == USES => (DECIDED.to_owned(), None),
            Triple { predicate, subject, is_clause, .. } => {
                (predicate.clone(), (!is_clause).then(|| subject.clone()))
            }
        }
    }
}

impl NamespaceIndex {
    pub(super) fn sayings(&self, slot: Slot) -> Vec<Saying> {
        let entry = self.entry(slot);
        let relations = entry.analysis.relations.iter().enumerate();
        let said = relations.flat_map(|(number, it)| entry.times_stating(it).map(move |said| (number, said)));
        said.filter_map(|(number, said)| self.saying(slot, number, said)).collect()
    }

    fn saying(&self, slot: Slot, number: usize, said: Time) -> Option<Saying> {
        let entry = self.entry(slot);
        let (analysis, content) = (&entry.analysis, &entry.memory.content);
        let relation = analysis.relations.get(number)?;
        let (subject, object) =
            (analysis.mentions.get(relation.subject)?, analysis.mentions.get(relation.object)?);
        let (is_clause, is_deed) = (object.kind == CLAUSE, relation.predicate == DID);
        let is_replaceable = REPLACEABLE.contains(&relation.predicate.as_str());
        if !(is_clause || object.common || is_replaceable) || (is_deed && relation.status != Status::Holds) {
            return None;
        }
        let key = |mention| self.resolve_in(slot, &self.usage(entry, mention).key);
        let fact = Triple {
            subject: key(subject),
            predicate: if is_deed { COMMITTED_TO } else { &relation.predicate }.to_owned(),
            object: match entry.literal(relation) {
                Some(literal) if is_clause => literal.named.key,
                Some(_) => return None,
                None => key(object),
            },
            is_clause,
        };
        let names_the_old = |other: &Relation| {
            let is_dislike = relation.predicate == "likes" && other.predicate == "dislikes";
            (is_dislike || (other.predicate == relation.predicate && other.status != Status::Holds))
                && analysis.mentions.get(other.subject).is_some_and(|other| other.name == subject.name)
        };
        let act = match relation.status {
            _ if is_deed => Act::Does,
            Status::Holds => {
                let replaces = relation.replaces
                    && is_replaceable
                    && !analysis.relations.iter().any(names_the_old)
                    && !self.was_never_true(
                        [&fact.subject, &fact.predicate, &fact.object],
                        &self.statement(slot, relation, said),
                    );
                if replaces { Act::Replaces } else { Act::States }
            }
            _ => Act::Ends,
        };
        let written = content.get(subject.bytes.clone()).unwrap_or_default().to_lowercase();
        Some(Saying {
            order: Order {
                said,
                act,
                content: digest(&[&object.name, &fact.subject, &fact.predicate, &written]),
                relation: number,
                slot,
            },
            voice: Voice::of(&entry.memory, analysis, relation),
            is_anyones: is_clause && !subject.borrowed && ["", "we", "us", "our"].contains(&written.as_str()),
            is_common: object.common,
            wording: Wording::of(object),
            choices: if fact.predicate == DECIDED { choices(&object.name) } else { BTreeSet::new() },
            fact,
        })
    }
}
