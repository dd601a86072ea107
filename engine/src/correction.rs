//! What users say about the graph: as they ask for it, and as the ledger keeps it.

use std::collections::BTreeSet;

use memlace_text::name_key;
use memlace_text::vocabulary::{CLAUSE, THING, VALUE};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::labels::{check_label, node_type};
use crate::time::{self, Time, Timezone};

/// A correction to one entity. Other entities are given by name or id.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntityChange {
    /// It is the same thing as this entity, which keeps its name and id.
    MergeInto(String),
    /// This one of its aliases is something else, and becomes an entity of its own.
    SplitAlias(String),
    /// In these memories it is something else.
    SplitMemories {
        /// The memories' ids.
        ids: Vec<String>,
        /// The name of what they mention instead.
        name: String,
    },
    /// It gets this name, and keeps the old one as an alias.
    Rename(String),
    /// It gets this type.
    Retype(String),
    /// This is another name for it.
    Alias(String),
    /// It is not the same as this entity, so the two are no longer proposed as duplicates.
    DistinctFrom(String),
}

/// A fact that a user asserts or retracts.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactChange {
    /// A name or an id.
    pub subject: String,
    /// A predicate of the vocabulary, an attribute's noun, or any verb.
    pub predicate: String,
    /// A name, an id, a value, a clause, or for `born_on` and its like a date.
    pub object: String,
    /// The object is a value, although it could be a name, as "dark" could.
    #[serde(default)]
    pub literal: bool,
    /// From when; now by default.
    #[serde(default, deserialize_with = "time::optional")]
    pub at: Option<Time>,
    /// The time zone of `at`. By default it is the offset written there, or else the machine's.
    #[serde(default)]
    pub timezone: Option<Timezone>,
    /// For a retraction, in place of `at`: it was never true, so what has been said of it so far counts
    /// for nothing.
    #[serde(default)]
    pub never: bool,
    /// For an assertion: on whose word, such as an outlet or a URL.
    #[serde(default)]
    pub source: Option<String>,
}

impl FactChange {
    /// The fact, as of now.
    pub fn new(subject: impl Into<String>, predicate: impl Into<String>, object: impl Into<String>) -> Self {
        Self {
            subject: subject.into(),
            predicate: predicate.into(),
            object: object.into(),
            literal: false,
            at: None,
            timezone: None,
            never: false,
            source: None,
        }
    }
}

/// An entity as a correction names it. The key finds the entity. The name and type are used if no memory
/// mentions it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Named {
    pub key: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

impl Named {
    /// An entity that a user names and types.
    pub fn declared(name: &str, kind: &str) -> Result<Self> {
        check_label("name", name)?;
        let kind = if kind.trim().is_empty() { THING.to_owned() } else { node_type(kind)? };
        Ok(Self { key: name_key(name), name: name.trim().to_owned(), kind })
    }

    /// Whether it is a value or a clause. The key decides, because format 1 allowed entity types of those names.
    pub fn is_literal(&self) -> bool {
        self.key.rsplit_once(' ').is_some_and(|(_, kind)| [VALUE, CLAUSE].contains(&kind))
    }

    /// Whether it looks like a common noun phrase. No model reads a correction, so its letter case decides.
    pub fn is_common(&self) -> bool {
        self.kind == THING && self.name.starts_with(char::is_lowercase)
    }
}

/// A user's dated statement.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub(crate) subject: Named,
    pub(crate) predicate: String,
    pub(crate) object: Named,
    /// From when it applies.
    pub at: Time,
    /// The zone in which `at` has its day.
    #[serde(default, skip_serializing_if = "Timezone::is_utc")]
    pub timezone: Timezone,
    pub(crate) stored_at: Time,
    /// It retracts the fact as never true, and not from `at` on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) never: bool,
    /// For a retraction, the evidence for the fact at that moment. Format 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) known: Option<Known>,
    /// On whose word it is asserted, if not the user's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<String>,
}

/// The memories that spoke of a fact when it was retracted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Known {
    /// Their ids.
    pub memories: BTreeSet<String>,
    /// Every time that they had been said.
    pub said_at: BTreeSet<Time>,
}

/// A correction in the ledger. Later ones overrule earlier ones.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Correction {
    Merge {
        entity: Named,
        into: Named,
    },
    /// The spelling with this key joins no other entity.
    Detach {
        key: String,
    },
    /// In these memories, the spellings with these keys mean `to`.
    Reassign {
        keys: Vec<String>,
        memories: Vec<String>,
        to: Named,
    },
    Rename {
        entity: Named,
        name: String,
    },
    Retype {
        entity: Named,
        to: String,
    },
    Alias {
        entity: Named,
        alias: String,
    },
    Distinguish {
        entity: Named,
        from: Named,
    },
    /// It exists, with this type, whether or not anything is said of it.
    Declare {
        entity: Named,
    },
    Assert(Claim),
    Retract(Claim),
}

impl Correction {
    /// The keys of the names that it is about.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let keys: Vec<&String> = match self {
            Self::Merge { entity, into } | Self::Distinguish { entity, from: into } => {
                vec![&entity.key, &into.key]
            }
            Self::Detach { key } => vec![key],
            Self::Reassign { keys, to, .. } => keys.iter().chain([&to.key]).collect(),
            Self::Rename { entity, .. }
            | Self::Retype { entity, .. }
            | Self::Alias { entity, .. }
            | Self::Declare { entity } => vec![&entity.key],
            Self::Assert(claim) | Self::Retract(claim) => vec![&claim.subject.key, &claim.object.key],
        };
        keys.into_iter().map(String::as_str)
    }

    /// The names that it spells out.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names: Vec<&String> = match self {
            Self::Merge { entity, into } | Self::Distinguish { entity, from: into } => {
                vec![&entity.name, &into.name]
            }
            Self::Detach { .. } => Vec::new(),
            Self::Reassign { to: entity, .. } | Self::Retype { entity, .. } | Self::Declare { entity } => {
                vec![&entity.name]
            }
            Self::Rename { entity, name } | Self::Alias { entity, alias: name } => vec![&entity.name, name],
            Self::Assert(claim) | Self::Retract(claim) => {
                [&claim.subject.name, &claim.object.name].into_iter().chain(&claim.source).collect()
            }
        };
        names.into_iter().map(String::as_str)
    }

    /// The value or clause that it spells out.
    pub fn literal(&self) -> Option<&Named> {
        let (Self::Assert(claim) | Self::Retract(claim)) = self else { return None };
        Some(&claim.object).filter(|object| object.is_literal())
    }

    /// Lets `change` replace the ids of the memories that it names.
    pub fn change_memory_ids(&mut self, change: impl FnOnce(&mut [String]) -> Result<()>) -> Result<()> {
        match self {
            Self::Reassign { memories, .. } => change(memories),
            Self::Retract(Claim { known: Some(known), .. }) => {
                let mut ids = Vec::from_iter(known.memories.clone());
                change(&mut ids).map(|()| known.memories = ids.into_iter().collect())
            }
            _ => Ok(()),
        }
    }

    /// What it did, as a sentence.
    pub fn in_words(&self) -> String {
        let fact = |Claim { subject, predicate, object, .. }: &Claim| {
            format!("{} {} {}", subject.name, predicate.replace('_', " "), object.name)
        };
        match self {
            Self::Merge { entity, into } => format!("Merged {} into {}.", entity.name, into.name),
            Self::Detach { key } => format!("Split off the name “{key}”."),
            Self::Reassign { memories, to, .. } => {
                format!("Split off {}, in {} of the memories.", to.name, memories.len())
            }
            Self::Rename { entity, name } => format!("Renamed {} to {name}.", entity.name),
            Self::Retype { entity, to } => format!("Gave {} the type {to}.", entity.name),
            Self::Alias { entity, alias } => format!("Gave {} the alias {alias}.", entity.name),
            Self::Distinguish { entity, from } => format!("Said that {} is not {}.", entity.name, from.name),
            Self::Declare { entity } => format!("Declared {}, of the type {}.", entity.name, entity.kind),
            Self::Assert(claim) => {
                format!("Asserted that {}, from {}.", fact(claim), claim.timezone.day(claim.at))
            }
            Self::Retract(claim) if claim.never => format!("Retracted that {}, as never true.", fact(claim)),
            Self::Retract(claim) => {
                format!("Retracted that {}, from {}.", fact(claim), claim.timezone.day(claim.at))
            }
        }
    }

    /// Whether it changes how names resolve.
    pub fn is_rule(&self) -> bool {
        !matches!(self, Self::Declare { .. } | Self::Assert(_) | Self::Retract(_))
    }
}
