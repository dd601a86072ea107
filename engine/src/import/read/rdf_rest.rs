//! Keeps the triples of an RDF file in memories, so that they are exported, erased and forgotten as any other.

use std::collections::HashMap;

use oxigraph::model::{Term, Triple};
use serde_json::json;

use super::triples::Subject;
use super::{Record, fields_of};
use crate::import::line::Fields;
use crate::triples::{KEPT_TRIPLES, written};

/// A memory is filled to about this many bytes of triples.
const GROUP_BYTES: usize = 4000;

pub fn keeping(mut fields: Fields, triples: &[&Triple]) -> Fields {
    fields.insert("metadata".into(), json!({ KEPT_TRIPLES: written(triples.iter().copied()) }));
    fields
}

/// Memories for the triples that are part of no card. As code, they are found by search but state no facts.
///
/// A memory has one subject, with the blank nodes below it, since it is forgotten with any entity that it refers to.
pub fn records<'a>(triples: impl Iterator<Item = (&'a Subject, &'a Triple)>) -> Vec<Record> {
    let triples: Vec<_> = triples.collect();
    let below = triples.iter().filter(|(_, triple)| triple.object.is_blank_node());
    let mut parents: HashMap<_, _> = below.map(|(subject, triple)| (&triple.object, &subject.node)).collect();
    let (mut groups, mut open) = (Vec::<(usize, usize, Vec<&Triple>)>::new(), HashMap::new());
    for (subject, triple) in triples.iter().copied() {
        let (root, length) = (root_of(&subject.node, &mut parents), triple.to_string().len());
        let has_room = |&place: &usize| groups[place].1 + length <= GROUP_BYTES;
        let place = open.get(root).copied().filter(has_room).unwrap_or_else(|| {
            groups.push((subject.line, 0, Vec::new()));
            groups.len() - 1
        });
        open.insert(root, place);
        groups[place].1 += length;
        groups[place].2.push(triple);
    }
    let records = groups.into_iter().map(|(line, _, triples)| {
        let content = format!("```ntriples\n{}```", written(triples.iter().copied()));
        Record::new(line, Ok(keeping(fields_of(json!({ "content": content })), &triples)))
    });
    records.collect()
}

/// The topmost subject above a node. The way there is shortened for next time, and a circle is broken.
fn root_of<'a>(mut node: &'a Term, parents: &mut HashMap<&'a Term, &'a Term>) -> &'a Term {
    let mut passed = Vec::new();
    while let Some(parent) = parents.remove(node) {
        passed.push(std::mem::replace(&mut node, parent));
    }
    parents.extend(passed.into_iter().filter(|below| *below != node).map(|below| (below, node)));
    node
}
