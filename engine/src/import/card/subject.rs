//! Whom or what a card is about.

use memlace_text::bare;
use memlace_text::fields::type_named;
use memlace_text::vocabulary::{ORGANIZATION, PERSON};

use super::Cells;
use crate::{Error, Result};

const WHOLE: &[&str] = &["name", "fullname", "displayname"];
const FIRST: &[&str] = &["firstname", "givenname", "forename"];
const MIDDLE: &[&str] = &["middlename", "additionalname"];
const LAST: &[&str] = &["lastname", "familyname", "surname"];
/// An address book may know no more of someone than one of these.
const STAND_INS: &[&str] = &["nickname", "email", "phone", "mobilephone"];
const HONORIFICS: &[&str] = &["mr", "mrs", "ms", "miss", "mx", "dr", "prof", "sir", "dame", "rev"];

/// Whether a key is that of a name, or of a part of one.
pub fn is_name(key: &str) -> bool {
    [WHOLE, FIRST, LAST].concat().contains(&bare(key).as_str())
}

/// Whether a key can say what a row is about, as `Name`, `Project` and `Customer name` can.
pub fn names_subject(key: &str) -> bool {
    is_name(key) || type_named(key).is_some() || qualifier(key).is_some()
}

/// "Customer" in `Customer name`.
fn qualifier(key: &str) -> Option<&str> {
    let (first, rest) = key.split_once([' ', '_', '-'])?;
    (bare(rest) == "name" && !first.ends_with("'s")).then_some(first)
}

pub struct Subject {
    pub name: String,
    pub kind: Option<&'static str>,
}

impl Subject {
    /// Takes the cells of the name and the type. Further names are left as aliases.
    pub fn take(cells: &mut Cells) -> Result<Self> {
        for (key, _) in cells.iter_mut().filter(|(key, value)| bare(key) == "title" && is_honorific(value)) {
            *key = "Honorific".to_owned();
        }
        let stated = cells.iter().position(|(key, value)| bare(key) == "type" && type_named(value).is_some());
        let stated = stated.and_then(|place| type_named(&cells.remove(place).1));
        let mut subject = Self::named(cells)
            .or_else(|| Self::of_other_cell(cells))
            .ok_or_else(|| Error::invalid("it has no name; fill that in, or delete the row"))?;
        let is_company = |key: &str| type_named(key) == Some(ORGANIZATION);
        let has = |word: &str| cells.iter().any(|(key, _)| bare(key).contains(word));
        let is_employed =
            cells.iter().any(|(key, _)| is_company(key)) && ["email", "phone", "title"].into_iter().any(has);
        subject.kind = stated.or(subject.kind).or((is_employed || has("birthday")).then_some(PERSON));
        // An address book has a company under its own name.
        if cells.extract_if(.., |(key, value)| is_company(key) && *value == subject.name).count() > 0 {
            subject.kind = Some(ORGANIZATION);
        }
        Ok(subject)
    }

    fn named(cells: &mut Cells) -> Option<Self> {
        let [mut names, first, middle, last] = [WHOLE, FIRST, MIDDLE, LAST].map(|keys| {
            let taken = cells.extract_if(.., |(key, _)| keys.contains(&bare(key).as_str()));
            Vec::from_iter(taken.map(|(_, value)| value.trim().to_owned()))
        });
        let joined = |parts: &[&Vec<String>]| {
            Vec::from_iter(parts.iter().filter_map(|it| it.first().cloned())).join(" ")
        };
        let (long, short) = (joined(&[&first, &middle, &last]), joined(&[&first, &last]));
        match names.first_mut() {
            // The columns are `Name` and `Surname`.
            Some(name) if first.is_empty() && !name.contains(&long) => *name = format!("{name} {long}"),
            Some(_) if first.is_empty() || last.is_empty() => {}
            // "Voss, Ada" and "Dr Ada Voss" are not what others call her.
            Some(name) if name.contains(',') || name.split(' ').next().is_some_and(is_honorific) => {
                *name = long.clone();
                names.push(short);
            }
            Some(_) => names.push(short),
            None => names.extend([long.clone(), short].into_iter().filter(|name| !name.is_empty())),
        }
        let (name, others) = names.split_first()?;
        let aliases = others.iter().filter(|other| *other != name);
        cells.splice(..0, aliases.map(|alias| ("Aliases".to_owned(), alias.clone())));
        Some(Self { name: name.clone(), kind: (!long.is_empty()).then_some(PERSON) })
    }

    fn of_other_cell(cells: &mut Cells) -> Option<Self> {
        if let Some(place) = cells.iter().position(|(key, _)| names_subject(key)) {
            let (key, name) = cells.remove(place);
            return Some(Self { name, kind: type_named(qualifier(&key).unwrap_or(&key)) });
        }
        let (_, name) =
            STAND_INS.iter().find_map(|wanted| cells.iter().find(|(key, _)| bare(key) == *wanted))?;
        Some(Self { name: name.split(" (").next()?.to_owned(), kind: None })
    }
}

fn is_honorific(word: &str) -> bool {
    HONORIFICS.contains(&bare(word).as_str())
}
