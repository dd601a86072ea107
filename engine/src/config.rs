//! A store's settings. They live in the ledger, so every process sees the same ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use memlace_models::{DEFAULT_NER, PATTERNS};
use memlace_text::vocabulary::OwnPredicate;
use memlace_text::{KnownName, name_key};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::labels::{check_label, node_type};
use crate::own_predicates::{MOST_PREDICATES, own_predicate, predicate_name};
use crate::{Error, Limits, Result, Weights};

/// A store's settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    /// For each namespace, whom "I" and "the user" mean when a memory has no speaker.
    pub me: BTreeMap<String, String>,
    /// The model that finds people, organizations and places: a hub name, or a folder.
    pub ner: String,
    /// Whether models are used at all.
    pub intelligence: Intelligence,
    /// A folder of model folders, looked in before the download cache.
    pub models: Option<PathBuf>,
    /// The ranker's weights, as [`Weights`] parses them.
    pub weights: String,
    /// The size of the in-memory tier, in MiB.
    pub cache_mb: usize,
    /// How long a daemon that was started on demand keeps running without work.
    pub idle_seconds: usize,
    /// How long forgotten text may stay in the files before it is erased by itself.
    pub vacuum_seconds: usize,
    /// After how many days a captured turn is deleted; 0 keeps it.
    pub retention_days: usize,
    /// Names to find wherever they are written.
    pub names: Vec<KnownName>,
    /// The user's own predicates, in the order of their names.
    pub predicates: Vec<OwnPredicate>,
    /// What is refused as too large.
    pub limits: Limits,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            me: BTreeMap::new(),
            ner: DEFAULT_NER.to_owned(),
            intelligence: Intelligence::Full,
            models: None,
            weights: "default".to_owned(),
            cache_mb: 1024,
            idle_seconds: 600,
            vacuum_seconds: 300,
            retention_days: 0,
            names: Vec::new(),
            predicates: Vec::new(),
            limits: Limits::default(),
        }
    }
}

/// Whether models are used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Intelligence {
    /// Models find names and relations, and search by meaning.
    #[default]
    Full,
    /// No model: patterns find names and relations, and search goes by keywords and the graph.
    Basic,
}

impl FromStr for Intelligence {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "basic" => Ok(Self::Basic),
            // "enhanced" is what r3 calls it.
            "full" | "enhanced" => Ok(Self::Full),
            _ => Err(Error::invalid(format!("{text:?} is no level of intelligence; use full or basic"))),
        }
    }
}

/// One change to a store's settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Setting {
    /// Gives a setting a value.
    Set {
        /// Its name, such as `me` or `limits.hops`.
        key: String,
        /// Its value, as it would be typed.
        value: String,
    },
    /// Gives a setting its default again.
    Unset {
        /// Its name.
        key: String,
    },
    /// Adds a name to find wherever it is written.
    AddName {
        /// The canonical form.
        name: String,
        /// One of the vocabulary's types, or a new one.
        entity_type: String,
        /// Other ways to write it.
        aliases: Vec<String>,
    },
    /// Removes a name that `AddName` added.
    RemoveName {
        /// The canonical form.
        name: String,
    },
    /// Adds a predicate for later text to be read with, or replaces the one of that name.
    AddPredicate {
        /// Its name, which is put in snake case.
        name: String,
        /// Sentences that state it, each with its subject before its object.
        examples: Vec<String>,
        /// A newer value ends an older one.
        single: bool,
    },
    /// Removes a predicate that `AddPredicate` added.
    RemovePredicate {
        /// Its name.
        name: String,
    },
}

impl Config {
    /// The settings as one namespace sees them: it learns nothing of the others.
    pub fn seen_from(&self, namespace: &str) -> Value {
        let mut settings = serde_json::json!(self);
        settings["me"] = serde_json::json!(self.me.get(namespace));
        settings
    }

    pub(crate) fn change(&mut self, namespace: &str, setting: Setting) -> Result<()> {
        match setting {
            Setting::Set { key, value } => self.set(namespace, &key, Some(&value))?,
            Setting::Unset { key } => self.set(namespace, &key, None)?,
            Setting::AddName { name, entity_type, aliases } => {
                aliases.iter().chain([&name]).try_for_each(|name| check_label("name", name))?;
                self.names.retain(|known| name_key(&known.name) != name_key(&name));
                self.names.push(KnownName { name, kind: node_type(&entity_type)?, aliases });
            }
            Setting::RemoveName { name } => {
                let known = self.names.iter().position(|known| name_key(&known.name) == name_key(&name));
                let missing = || {
                    Error::not_found(format!(
                        "{name:?} is not among the store's names; `memlace config` lists them"
                    ))
                };
                self.names.remove(known.ok_or_else(missing)?);
            }
            Setting::AddPredicate { name, examples, single } => {
                let added = own_predicate(&name, &examples, single)?;
                match self.predicates.binary_search_by(|own| own.name.cmp(&added.name)) {
                    Ok(place) => self.predicates[place] = added,
                    Err(place) if self.predicates.len() < MOST_PREDICATES => {
                        self.predicates.insert(place, added)
                    }
                    Err(_) => {
                        return Err(Error::invalid(format!(
                            "the store has {MOST_PREDICATES} predicates of its own already; remove one with `memlace config remove-predicate`"
                        )));
                    }
                }
            }
            Setting::RemovePredicate { name } => {
                let known = self.predicates.iter().position(|own| own.name == predicate_name(&name));
                let missing = || {
                    Error::not_found(format!(
                        "{name:?} is not among the store's own predicates; `memlace config` lists them"
                    ))
                };
                self.predicates.remove(known.ok_or_else(missing)?);
            }
        }
        Ok(())
    }

    fn set(&mut self, namespace: &str, key: &str, value: Option<&str>) -> Result<()> {
        value.map(|value| check_label("value", value)).transpose()?;
        let defaults = Self::default();
        let number = |default: usize, allowed: std::ops::RangeInclusive<usize>| match value {
            None => Ok(default),
            Some(text) => text.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
                Error::invalid(format!(
                    "{key} takes a whole number from {} to {}, not {text:?}",
                    allowed.start(),
                    allowed.end()
                ))
            }),
        };
        match (key, value) {
            ("me", Some(name)) => drop(self.me.insert(namespace.to_owned(), name.trim().to_owned())),
            ("me", None) => drop(self.me.remove(namespace)),
            ("ner", _) => self.ner = value.map_or(Ok(defaults.ner), model_name)?,
            ("intelligence", _) => self.intelligence = value.map_or(Ok(defaults.intelligence), str::parse)?,
            ("vacuum_seconds", _) => self.vacuum_seconds = number(defaults.vacuum_seconds, 1..=1 << 30)?,
            ("retention_days", _) => self.retention_days = number(defaults.retention_days, 0..=36_500)?,
            ("models", _) => self.models = value.map(folder).transpose()?,
            ("weights", _) => {
                value.map(str::parse::<Weights>).transpose()?;
                self.weights = value.map_or(defaults.weights, str::to_owned);
            }
            ("cache_mb", _) => self.cache_mb = number(defaults.cache_mb, 0..=1 << 24)?,
            ("idle_seconds", _) => self.idle_seconds = number(defaults.idle_seconds, 1..=1 << 30)?,
            ("limits.memory_bytes", _) => {
                self.limits.memory_bytes = number(defaults.limits.memory_bytes, 1..=1 << 29)?
            }
            ("limits.query_bytes", _) => {
                self.limits.query_bytes = number(defaults.limits.query_bytes, 1..=1 << 24)?
            }
            ("limits.request_bytes", _) => {
                self.limits.request_bytes = number(defaults.limits.request_bytes, 1 << 16..=1 << 30)?
            }
            // The JSON parser stops at 128 levels, and a stored memory adds a few to its metadata.
            ("limits.nesting", _) => self.limits.nesting = number(defaults.limits.nesting, 1..=120)?,
            ("limits.hops", _) => self.limits.hops = number(defaults.limits.hops, 1..=64)?,
            ("limits.stall_seconds", _) => {
                self.limits.stall_seconds = number(defaults.limits.stall_seconds, 1..=86_400)?
            }
            ("limits.sparql_seconds", _) => {
                self.limits.sparql_seconds = number(defaults.limits.sparql_seconds, 1..=86_400)?
            }
            ("limits.sparql_rows", _) => {
                self.limits.sparql_rows = number(defaults.limits.sparql_rows, 1..=1 << 30)?
            }
            ("limits.sparql_mb", _) => {
                self.limits.sparql_mb = number(defaults.limits.sparql_mb, 1..=1 << 20)?
            }
            _ => {
                return Err(Error::invalid(format!(
                    "{key:?} is not a setting that can be set; `memlace config` lists them"
                )));
            }
        }
        Ok(())
    }
}

fn folder(path: &str) -> Result<PathBuf> {
    if Path::new(path).is_absolute() && Path::new(path).is_dir() {
        return Ok(path.into());
    }
    Err(Error::invalid(format!("{path} is not a folder; give the whole path of one that exists")))
}

fn model_name(name: &str) -> Result<String> {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match name.split_once('/') {
        None if name == PATTERNS => Ok(name.to_owned()),
        // The two models that the manual names come from one publisher.
        None if ["bert-base-NER", "distilbert-NER"].contains(&name) => Ok(format!("dslim/{name}")),
        Some((publisher, model)) if is_part(publisher) && is_part(model) => Ok(name.to_owned()),
        _ => folder(name).map(|_| name.to_owned()).map_err(|_| {
            Error::invalid(format!(
                "{name:?} is neither a folder nor a model's name, such as dslim/bert-base-NER"
            ))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_checked_and_can_be_unset() -> Result<()> {
        let mut config = Config::default();
        config.set("default", "limits.hops", Some("3"))?;
        assert_eq!(config.limits.hops, 3);
        for wrong in ["0", "65", "-1", "three", "99999999999999999999"] {
            assert!(config.set("default", "limits.hops", Some(wrong)).is_err(), "{wrong}");
        }
        config.set("default", "limits.hops", None)?;
        assert_eq!(config, Config::default());
        Ok(())
    }

    #[test]
    fn a_predicate_replaces_its_namesake_even_when_there_is_no_room_for_another() -> Result<()> {
        let mut config = Config::default();
        let mut add = |number: usize, single: bool| {
            let (name, examples) = (format!("Link {number}"), vec!["Ada mentors Bo.".to_owned()]);
            config.change("default", Setting::AddPredicate { name, examples, single })
        };
        (0..MOST_PREDICATES).try_for_each(|number| add(number, false))?;
        assert!(add(MOST_PREDICATES, false).is_err() && add(0, true).is_ok());
        assert!(config.predicates[0].single);
        let mut remove = || config.change("default", Setting::RemovePredicate { name: "link 0".to_owned() });
        assert!(remove().is_ok() && remove().is_err());
        Ok(())
    }

    #[test]
    fn a_namespace_sees_only_its_own_me() -> Result<()> {
        let mut config = Config::default();
        config.set("alice", "me", Some(" Alice Berg "))?;
        assert_eq!(config.seen_from("alice")["me"], "Alice Berg");
        assert!(!config.seen_from("bob").to_string().contains("Alice"));
        Ok(())
    }
}
