//! Checks users' corrections against the graph, and records them in the ledger.

use chrono::NaiveDate;
use memlace_text::dates::find_dates;
use memlace_text::vocabulary::{
    CLAUSE, DATE, MENTIONED_WITH, NAME_TYPES, PREDICATES, Predicate, TECHNOLOGY, THING, VALUE,
};
use memlace_text::{ValueKind, canonical_technology, common_key, name_key};

use crate::core::Core;
use crate::correction::{Claim, Correction, Named};
use crate::index::{EntityId, Literal, Node, Period, form_key};
use crate::labels::{check_label, node_type};
use crate::memory::unknown_memory;
use crate::time::{self, Timezone};
use crate::{EntityChange, Error, FactChange, NamespaceIndex, Result};

/// Corrects an entity. Returns the id of the one that results: for a split, the new one.
pub(crate) fn change_entity(
    core: &Core,
    namespace: &str,
    entity: &str,
    change: &EntityChange,
) -> Result<String> {
    let key = correct(core, namespace, |index| entity_correction(index, index.find_entity(entity)?, change))?;
    core.indexes.with_index(namespace, |index| {
        let gone = || Error::not_found("the correction was recorded, but no memory mentions its result; check `memlace get-knowledge-graph`");
        Ok(index.graph().entity(index.node_of_key(&key).ok_or_else(gone)?).id.to_string())
    })
}

/// States that an entity exists, with this type. Returns false if that was stated already.
pub(crate) fn declare_entity(core: &Core, namespace: &str, name: &str, kind: &str) -> Result<bool> {
    let entity = Named::declared(name, kind)?;
    let mut writer = core.write(&[namespace])?;
    let is_known = |index: &NamespaceIndex| {
        Ok(index.node_of_key(&entity.key).is_some_and(|node| index.is_declared(node)))
    };
    if core.indexes.with_index(namespace, is_known)? {
        return Ok(false);
    }
    writer.add_correction(namespace, &Correction::Declare { entity })?;
    core.commit(writer, &[namespace]).map(|()| true)
}

/// States that a fact holds. Entities that are not known yet are made.
pub(crate) fn assert_fact(core: &Core, namespace: &str, fact: &FactChange) -> Result<Claim> {
    correct(core, namespace, |index| {
        claim(index, fact, true).map(|claim| (claim.clone(), Correction::Assert(claim)))
    })
}

/// Whether a fact holds now because a user asserted it.
pub(crate) fn is_asserted(core: &Core, namespace: &str, fact: &FactChange) -> Result<bool> {
    core.indexes.with_index(namespace, |index| {
        let edge = index.edge_of(&claim(index, fact, true)?);
        let period = edge.and_then(|edge| index.graph().edge(edge).holding_at(index.clock()));
        Ok(period.is_some_and(Period::is_asserted))
    })
}

/// States that a fact no longer holds, or that it never did.
pub(crate) fn retract_fact(core: &Core, namespace: &str, fact: &FactChange) -> Result<Claim> {
    correct(core, namespace, |index| {
        let claim = claim(index, fact, false)?;
        let Some(edge) = index.edge_of(&claim) else {
            let Claim { subject, predicate, object, .. } = claim;
            let problem = format!(
                "nothing states that {} {predicate} {}; `memlace facts --all` lists the facts",
                subject.name, object.name
            );
            return Err(Error::not_found(problem));
        };
        let claim = index.in_view_of(edge, claim);
        Ok((claim.clone(), Correction::Retract(claim)))
    })
}

/// Works out a correction and records it, with no other write in between.
fn correct<T>(
    core: &Core,
    namespace: &str,
    work_out: impl FnOnce(&NamespaceIndex) -> Result<(T, Correction)>,
) -> Result<T> {
    let mut writer = core.write(&[namespace])?;
    let (result, correction) = core.indexes.with_index(namespace, work_out)?;
    writer.add_correction(namespace, &correction)?;
    core.commit(writer, &[namespace]).map(|()| result)
}

fn named(index: &NamespaceIndex, node: Node) -> Named {
    let entity = index.graph().entity(node);
    Named { key: entity.key.clone(), name: entity.name.clone(), kind: entity.kind.clone() }
}

/// The key of the entity that results, and the correction.
fn entity_correction(
    index: &NamespaceIndex,
    node: Node,
    change: &EntityChange,
) -> Result<(String, Correction)> {
    let entity = named(index, node);
    let key = entity.key.clone();
    let free_name = |name: &str| {
        check_label("name", name)?;
        match index
            .bearer_of_name(name)
            .filter(|&other| other != node)
            .map(|other| index.graph().entity(other))
        {
            Some(other) => Err(Error::invalid(format!(
                "{name:?} already means {} ({}); if they are one thing, use `memlace entities merge`",
                other.name, other.id
            ))),
            None => Ok(name.trim().to_owned()),
        }
    };
    Ok(match change {
        EntityChange::MergeInto(other) => {
            let into = named(index, index.find_entity(other)?);
            if into.key == entity.key {
                return Err(Error::invalid(format!(
                    "both names mean {} already; name two entities",
                    entity.name
                )));
            }
            (into.key.clone(), Correction::Merge { entity, into })
        }
        EntityChange::DistinctFrom(other) => {
            let from = named(index, index.find_entity(other)?);
            if from.key == key {
                return Err(Error::invalid(format!(
                    "both names mean {}; use `memlace entities split` to part them",
                    entity.name
                )));
            }
            (key, Correction::Distinguish { entity, from })
        }
        EntityChange::Rename(name) => (key, Correction::Rename { name: free_name(name)?, entity }),
        EntityChange::Alias(alias) => (key, Correction::Alias { alias: free_name(alias)?, entity }),
        EntityChange::Retype(kind) => (key, Correction::Retype { to: node_type(kind)?, entity }),
        EntityChange::SplitAlias(alias) => {
            let Some(key) = index.form_to_split(node, alias) else {
                let problem = format!(
                    "{} is not written as {alias:?} in a way that can be split off; name the memories with --memory instead",
                    entity.name
                );
                return Err(Error::invalid(problem));
            };
            (key.clone(), Correction::Detach { key })
        }
        EntityChange::SplitMemories { ids, name } => {
            check_label("name", name)?;
            for id in ids {
                let slot = index.slot_of(id).ok_or_else(|| unknown_memory(index.namespace(), id))?;
                if !index.entry(slot).entities().contains(&node) {
                    return Err(Error::invalid(format!(
                        "the memory {id:?} does not mention {}; leave it out",
                        entity.name
                    )));
                }
            }
            let to = match index.bearer_of_name(name) {
                _ if ids.is_empty() => {
                    return Err(Error::invalid(
                        "no memories were given; name those that mean something else",
                    ));
                }
                Some(other) if other == node => {
                    return Err(Error::invalid(format!(
                        "{name:?} means {} itself; choose another name",
                        entity.name
                    )));
                }
                Some(other) => named(index, other),
                None => Named { key: name_key(name), name: name.trim().to_owned(), kind: entity.kind },
            };
            let keys = index.graph().entity(node).forms.keys().cloned().collect();
            (to.key.clone(), Correction::Reassign { keys, memories: ids.clone(), to })
        }
    })
}

pub(crate) fn claim(index: &NamespaceIndex, fact: &FactChange, may_create: bool) -> Result<Claim> {
    check_label("predicate", &fact.predicate)?;
    if fact.never && (may_create || fact.at.is_some()) {
        return Err(Error::invalid(
            "`never` is only for a retraction without `at`; leave out one or the other",
        ));
    }
    let source = fact
        .source
        .as_deref()
        .map(|source| check_label("source", source).map(|()| source.trim().to_owned()))
        .transpose()?;
    if source.is_some() && !may_create {
        return Err(Error::invalid(
            "a retraction takes no `source`; add the source's own sentence as a memory instead",
        ));
    }
    let words: Vec<_> =
        fact.predicate.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // "worksFor" and "schema:homeLocation" mean the vocabulary's predicates too.
    let is_meant = |known: &&Predicate| {
        known.name.replace('_', "").eq_ignore_ascii_case(&words.concat()) || known.property == fact.predicate
    };
    let predicate = PREDICATES
        .iter()
        .find(is_meant)
        .map_or_else(|| words.join("_").to_lowercase(), |known| known.name.to_owned());
    if predicate.is_empty() || predicate == MENTIONED_WITH {
        return Err(Error::invalid(format!(
            "{:?} is not a predicate; use one such as works_for, or any verb",
            fact.predicate
        )));
    }
    let (stored_at, rules) = (time::now(), Predicate::named(&predicate));
    let (at, timezone) = (fact.at.unwrap_or(stored_at), fact.timezone.unwrap_or_else(Timezone::machine));
    if !time::is_writable(at) {
        return Err(Error::invalid("the time is outside the years 1 to 9999; correct it"));
    }
    let end = |name: &str, types: &[&str]| {
        check_label("name", name)?;
        match types {
            [DATE] => date(name, timezone.day(at)),
            _ if !may_create || EntityId::parse(name).is_some() || !index.candidates(name).is_empty() => {
                Ok(named(index, index.find_entity(name)?))
            }
            _ => Ok(new_entity(name.trim(), types)),
        }
    };
    let subject = end(&fact.subject, rules.map_or(&NAME_TYPES, |rules| rules.subjects))?;
    let objects = rules.map_or(&NAME_TYPES[..], |rules| rules.objects);
    let object = match literal(index, fact, &subject, &predicate, timezone.day(at), may_create)? {
        Some(literal) => literal,
        None => end(&fact.object, objects)?,
    };
    if subject.key == object.key {
        return Err(Error::invalid(format!("both ends mean {}; a fact links two things", subject.name)));
    }
    Ok(Claim { subject, predicate, object, at, timezone, stored_at, never: fact.never, known: None, source })
}

/// The object as a clause or a value, if it is one. Words that could be a name are a value only if the user says
/// so, or the subject has had that attribute.
fn literal(
    index: &NamespaceIndex,
    fact: &FactChange,
    subject: &Named,
    predicate: &str,
    said_on: NaiveDate,
    may_create: bool,
) -> Result<Option<Named>> {
    let kind = match Predicate::named(predicate) {
        Some(Predicate { objects: [CLAUSE], .. }) => CLAUSE,
        Some(Predicate { objects: [DATE], .. }) => return Ok(None),
        _ => VALUE,
    };
    let node = index.node_of_key(&subject.key);
    let stated =
        node.filter(|_| !may_create).and_then(|node| index.literal_written(node, predicate, &fact.object));
    if stated.is_some() {
        return Ok(stated);
    }
    let Some(read) = Literal::read(predicate, &fact.object, kind, said_on) else { return Ok(None) };
    if kind == VALUE && Predicate::named(predicate).is_some() {
        // Its objects are entities, and those may be called "1984" or "example.org".
        let is_day = read.value.kind == ValueKind::Date
            && fact.object.trim().len() > "2023".len()
            && fact.object.contains(|c: char| c.is_ascii_digit());
        let is_figure = is_day || matches!(read.value.kind, ValueKind::Money | ValueKind::Percentage);
        return (is_figure && index.candidates(&fact.object).is_empty())
            .then(|| check_label(kind, &fact.object).map(|()| read.named))
            .transpose();
    }
    let could_be_name = matches!(read.value.kind, ValueKind::Text | ValueKind::Identifier)
        && fact.object.contains(char::is_alphabetic);
    let is_literal = kind == CLAUSE
        || fact.literal
        || node.is_some_and(|node| index.literals_of(node, predicate).next().is_some())
        || (!could_be_name && index.candidates(&fact.object).is_empty());
    is_literal.then(|| check_label(kind, &fact.object).map(|()| read.named)).transpose()
}

/// An entity that is not known yet. It gets the first type that the predicate allows, or `thing` if it allows
/// any.
fn new_entity(name: &str, types: &[&str]) -> Named {
    let (name, kind) = match canonical_technology(name) {
        Some(usual) if types == [TECHNOLOGY] => (usual, TECHNOLOGY),
        _ if types.len() == NAME_TYPES.len() => (name, THING),
        _ => (name, types[0]),
    };
    let entity = Named { key: form_key(name, kind, 1.0), name: name.to_owned(), kind: kind.to_owned() };
    if entity.is_common() { Named { key: common_key(name), ..entity } } else { entity }
}

fn date(text: &str, said_on: NaiveDate) -> Result<Named> {
    // The preposition makes a bare year read as one.
    match find_dates(&format!("in {text}"), said_on).as_slice() {
        [date] => Ok(Named {
            key: form_key(&date.period.iso(), DATE, 1.0),
            name: date.period.iso(),
            kind: DATE.to_owned(),
        }),
        _ => Err(Error::invalid(format!("{text:?} is not a date; write 1990-05-17, 1990-05 or 1990"))),
    }
}
