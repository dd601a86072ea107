//! Keeps the triples of an RDF file in memories, so that they are exported, erased and forgotten as any other.

use oxigraph::model::Triple;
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
pub fn records<'a>(triples: impl Iterator<Item = (&'a Subject, &'a Triple)>) -> Vec<Record> {
    let mut groups: Vec<(usize, usize, Vec<&Triple>)> = Vec::new();
    for (subject, triple) in triples {
        let length = triple.to_string().len();
        match groups.last_mut().filter(|(_, bytes, _)| bytes + length <= GROUP_BYTES) {
            Some((_, bytes, group)) => {
                *bytes += length;
                group.push(triple);
            }
            None => groups.push((subject.line, length, vec![triple])),
        }
    }
    let records = groups.into_iter().map(|(line, _, triples)| {
        let content = format!("```ntriples\n{}```", written(triples.iter().copied()));
        Record::new(line, Ok(keeping(fields_of(json!({ "content": content })), &triples)))
    });
    records.collect()
}
