//! What the key of a field or the header of a column means. The words are in `data/fields.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::vocabulary::{NAME_TYPES, ORGANIZATION, PERSON, PREDICATES, Predicate, entity_type};
use crate::{fold, words};

/// Before a key, these say that its value no longer holds.
const PAST: &[&str] = &["former", "formerly", "previous", "previously", "past", "ex", "old"];
const PRESENT: &[&str] = &["current", "currently", "present"];

/// The meanings of each key, as the file spells them.
static MEANINGS: LazyLock<HashMap<String, &'static str>> = LazyLock::new(|| {
    let own = PREDICATES.iter().flat_map(|predicate| {
        let property = predicate.property.rsplit(':').next().unwrap_or_default();
        [predicate.name, property].map(|key| (bare(key), predicate.name))
    });
    let lines = include_str!("../data/fields.txt").lines().filter(|line| !line.starts_with('#'));
    let listed = lines
        .filter_map(|line| line.split_once(" = "))
        .flat_map(|(meanings, keys)| keys.split(", ").map(move |key| (bare(key), meanings)));
    own.chain(listed).collect()
});

fn bare(key: &str) -> String {
    fold(key).chars().filter(|c| c.is_alphanumeric()).collect()
}

fn meanings(key: &str) -> &'static str {
    let key = bare(key);
    MEANINGS.get(&key).or_else(|| MEANINGS.get(key.strip_suffix('s')?)).copied().unwrap_or_default()
}

/// The entity type that a word such as "People" or "company" names.
pub fn type_named(word: &str) -> Option<&'static str> {
    let word = if bare(word) == "company" { ORGANIZATION.to_owned() } else { entity_type(word) };
    NAME_TYPES.into_iter().find(|kind| *kind == word || *kind == meanings(&word))
}

/// What a field is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It states a predicate of the vocabulary, if one of its senses fits.
    Relation,
    /// Its key is the noun of an attribute.
    Attribute,
    /// It gives other names of the subject.
    Aliases,
    /// It gives the subject's entity type.
    Type,
    /// It names the subject.
    Name,
    /// It completes the name.
    Surname,
    /// It is something to do.
    Task,
    /// It says who is to do that.
    Assignee,
    /// Its value is prose.
    Remark,
    /// It describes the file.
    Housekeeping,
}

/// One way to read a key as a predicate.
#[derive(Debug, Clone, Copy)]
pub struct Sense {
    /// The predicate.
    pub predicate: &'static Predicate,
    /// The field's value is the predicate's subject.
    pub is_reversed: bool,
}

impl Sense {
    /// The types that the field's subject may have, then those of its value.
    pub fn types(&self) -> [&'static [&'static str]; 2] {
        let Predicate { subjects, objects, .. } = self.predicate;
        if self.is_reversed { [objects, subjects] } else { [subjects, objects] }
    }
}

/// The key of a field, or the header of a column.
#[derive(Debug, Clone, PartialEq)]
pub struct Key {
    /// Its words in snake case.
    pub noun: String,
    /// It says that the value was once true, as "Previous company" does.
    pub has_ended: bool,
    meanings: &'static str,
}

impl Key {
    /// Reads a key in any spelling: `Job title`, `job_title` or `jobTitle`.
    pub fn read(written: &str) -> Self {
        let words: Vec<_> = words(written).into_iter().filter(|word| word.is_alphanumeric()).collect();
        let (tense, rest) = match &words[..] {
            [first, rest @ ..] if !rest.is_empty() && (first.is_any(PAST) || first.is_any(PRESENT)) => {
                (Some(first), rest)
            }
            all => (None, all),
        };
        let noun = rest.iter().map(|word| fold(&with_humps_apart(word.text))).collect::<Vec<_>>().join("_");
        Self { meanings: meanings(&noun), has_ended: tense.is_some_and(|word| word.is_any(PAST)), noun }
    }

    /// What its field is for.
    pub fn purpose(&self) -> Purpose {
        match self.meanings {
            "aliases" => Purpose::Aliases,
            "type" => Purpose::Type,
            "name" => Purpose::Name,
            "surname" => Purpose::Surname,
            "task" => Purpose::Task,
            "assignee" => Purpose::Assignee,
            "remark" => Purpose::Remark,
            "housekeeping" => Purpose::Housekeeping,
            _ if self.senses().next().is_some() => Purpose::Relation,
            _ => Purpose::Attribute,
        }
    }

    /// The predicates that it may stand for, the likeliest first.
    pub fn senses(&self) -> impl Iterator<Item = Sense> + use<> {
        self.meanings.split(' ').filter_map(|meaning| {
            let predicate = Predicate::named(meaning.trim_start_matches('<'))?;
            Some(Sense { predicate, is_reversed: meaning.starts_with('<') })
        })
    }

    /// Whether it is mostly used of people.
    pub fn suggests_person(&self) -> bool {
        self.senses().next().is_some_and(|sense| sense.types()[0] == [PERSON])
    }

    /// Whether it is used only of people.
    pub fn implies_person(&self) -> bool {
        self.suggests_person()
            && !self.meanings.ends_with("attribute")
            && self.senses().all(|sense| sense.types()[0] == [PERSON])
    }
}

/// "faxNumber" has two words, and "GitHub" and "iOS" have one.
fn with_humps_apart(word: &str) -> String {
    let is_camel_case = word.chars().take(2).all(char::is_lowercase);
    let mut apart = String::new();
    for c in word.chars() {
        if is_camel_case && c.is_uppercase() && apart.ends_with(char::is_lowercase) {
            apart.push('_');
        }
        apart.push(c);
    }
    apart
}

#[cfg(test)]
mod tests {
    use super::*;

    fn senses(key: &str) -> Vec<&'static str> {
        Key::read(key).senses().map(|sense| sense.predicate.name).collect()
    }

    #[test]
    fn a_key_means_the_same_in_any_spelling() {
        for key in ["Job title", "job_title", "jobTitle", "JOB-TITLE", "works as", "Current job titles"] {
            assert_eq!(senses(key), ["works_as"], "{key}");
        }
        assert_eq!(["faxNumber", "GitHub"].map(|key| Key::read(key).noun), ["fax_number", "github"]);
        assert!(Key::read("Previous company").has_ended && !Key::read("Past").has_ended);
    }

    #[test]
    fn every_meaning_in_the_file_is_known() {
        for (key, meanings) in MEANINGS.iter() {
            let is_predicate = |word: &str| Predicate::named(word.trim_start_matches('<')).is_some();
            let is_link = meanings.split(' ').all(|word| word == "attribute" || is_predicate(word));
            let is_other = ![Purpose::Attribute, Purpose::Relation].contains(&Key::read(key).purpose());
            assert!(is_link || is_other || type_named(key).is_some(), "{key}");
        }
    }

    #[test]
    fn only_some_keys_show_that_a_subject_is_a_person() {
        let implied = ["birthday", "role", "company", "port"].map(|key| Key::read(key).implies_person());
        assert_eq!(implied, [true, false, false, false]);
        assert_eq!(["People", "Company", "book"].map(type_named), [Some(PERSON), Some(ORGANIZATION), None]);
    }
}
