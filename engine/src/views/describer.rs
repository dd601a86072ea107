//! The triples that each part of an index stands for.

use std::collections::BTreeSet;

use memlace_text::Value;
use oxigraph::model::vocab::{rdf, xsd};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term, Triple};

use crate::NamespaceIndex;
use crate::index::{EdgeId, EntityId, Entry, Node, Origin, Slot};
use crate::rdf::{Iris, class, describing_properties, property, term};
use crate::time::{self, Time};
use crate::triples::snake_case;

fn moment(time: Time) -> Term {
    Literal::new_typed_literal(time::format(time), xsd::DATE_TIME).into()
}

fn text(value: &str) -> Term {
    Literal::new_simple_literal(value).into()
}

fn about(subject: &NamedNode, pairs: Vec<(NamedNode, Term)>) -> impl Iterator<Item = Triple> + use<> {
    let subject = subject.clone();
    pairs.into_iter().map(move |(property, value)| Triple::new(subject.clone(), property, value))
}

/// Turns parts of one index into triples.
pub(crate) struct Describer<'a> {
    pub index: &'a NamespaceIndex,
    pub iris: Iris,
}

impl<'a> Describer<'a> {
    pub fn new(index: &'a NamespaceIndex) -> Self {
        Self { index, iris: Iris::of(index.namespace()) }
    }

    pub fn everything(&self) -> impl Iterator<Item = Triple> {
        let graph = self.index.graph();
        (self.index.entries().flat_map(|(_, entry)| self.memory(entry)))
            .chain(graph.entities().flat_map(|(node, _)| self.entity(node)))
            .chain(self.index.holders_of_triples().flat_map(|slot| self.kept(slot)))
            .chain(graph.facts().flat_map(|edge| self.fact(edge)))
    }

    pub fn memory(&self, entry: &Entry) -> impl Iterator<Item = Triple> + use<> {
        let memory = &entry.memory;
        let mut pairs = vec![
            (rdf::TYPE.into(), term("ml:Memory").into()),
            (term("schema:identifier"), text(&memory.id)),
            (term("schema:text"), text(&memory.content)),
            (term("schema:dateCreated"), moment(memory.created_at)),
        ];
        pairs.extend(memory.tags.iter().map(|tag| (term("schema:keywords"), text(tag))));
        pairs.extend(entry.entities().iter().map(|&node| (term("schema:mentions"), self.node(node))));
        let role = memory.role.and_then(|role| Some(serde_json::json!(role).as_str()?.to_owned()));
        let known = [
            ("ml:speaker", memory.speaker.as_ref()),
            ("ml:session", memory.session.as_ref()),
            ("ml:role", role.as_ref()),
            ("ml:project", memory.project.as_ref()),
            ("ml:source", memory.source.as_ref().map(|source| &source.path)),
            ("ml:writtenBy", memory.written_by.as_ref()),
        ];
        pairs.extend(known.into_iter().filter_map(|(property, value)| Some((term(property), text(value?)))));
        pairs.extend(memory.supersedes.iter().map(|id| (term("ml:supersedes"), self.iris.memory(id).into())));
        memory.metadata.iter().for_each(|(name, value)| add_field(&mut pairs, &field_name(name), value));
        about(&self.iris.memory(&memory.id), pairs)
    }

    /// The imported triples that a memory keeps.
    fn kept(&self, slot: Slot) -> impl Iterator<Item = Triple> {
        self.index.kept_triples(slot).into_iter().flat_map(|triple| self.index.entailed(triple))
    }

    /// The IRIs of an entity, present or gone, and at least all the triples that have one of them for their subject.
    pub fn all_about(&self, id: EntityId) -> (Vec<NamedNode>, Vec<Triple>) {
        let (graph, now) = (self.index.graph(), self.index.clock());
        let node = graph.node(id).filter(|&node| !graph.entity(node).is_literal());
        let (iris, slots) = self
            .index
            .descriptions_of(&node.map_or_else(|| self.iris.entity(id), |node| self.index.iri(node)));
        let facts = node
            .into_iter()
            .flat_map(|node| graph.facts_of(node))
            .filter(|(edge, _)| graph.edge(*edge).holding_at(now).is_some());
        let triples = (node.into_iter().flat_map(|node| self.entity(node)))
            .chain(facts.flat_map(|(edge, _)| self.plain(edge)))
            .chain(slots.into_iter().flat_map(|slot| self.kept(slot)));
        (iris, triples.collect())
    }

    pub fn entity(&self, node: Node) -> impl Iterator<Item = Triple> {
        let ([kind, label, alias], entity) = (describing_properties(), self.index.graph().entity(node));
        let mut pairs: Vec<_> =
            self.index.kinds(node).map(|name| (kind.clone(), class(name).into())).collect();
        pairs.push((label, text(&entity.name)));
        pairs.extend(entity.aliases.iter().map(|name| (alias.clone(), text(name))));
        about(&self.index.iri(node), pairs).flat_map(|triple| self.index.entailed(triple))
    }

    /// An `ml:Fact` for each period, and the plain triples if it holds now.
    pub fn fact(&self, edge: EdgeId) -> Vec<Triple> {
        let (graph, now) = (self.index.graph(), self.index.clock());
        let (subject, object) = graph.ends(edge);
        let mut triples = graph.edge(edge).holding_at(now).map(|_| self.plain(edge)).unwrap_or_default();
        for (number, period) in graph.edge(edge).periods.iter().enumerate() {
            let confidence = Literal::new_typed_literal(format!("{:.3}", period.confidence), xsd::DECIMAL);
            let mut pairs = vec![
                (rdf::TYPE.into(), term("ml:Fact").into()),
                (rdf::SUBJECT.into(), self.node(subject)),
                (rdf::PREDICATE.into(), property(&graph.edge(edge).predicate).into()),
                (rdf::OBJECT.into(), self.node(object)),
                (term("ml:status"), text(period.status_at(now).as_str())),
                (term("ml:confidence"), confidence.into()),
                (term("prov:generatedAtTime"), moment(period.learned)),
            ];
            if let Some(value) = graph.entity(object).value() {
                pairs.push((term("ml:asWritten"), text(&graph.entity(object).name)));
                pairs.extend(value.unit.as_deref().map(|unit| (term("ml:unit"), text(unit))));
            }
            pairs.extend(period.due.map(|due| (term("ml:due"), date(&due.to_string()).into())));
            pairs.extend(period.from.map(|from| (term("ml:validFrom"), moment(from))));
            pairs.extend(period.to.map(|to| (term("ml:validTo"), moment(to))));
            let memories = |origins: BTreeSet<Origin>| {
                let slots = origins.into_iter().filter_map(Origin::slot);
                slots.map(|slot| Term::from(self.iris.memory(&self.index.entry(slot).memory.id)))
            };
            pairs.extend(
                memories(period.sources().collect()).map(|memory| (term("prov:wasDerivedFrom"), memory)),
            );
            let opponents = period.disputed_by.iter().map(|(_, origin)| *origin).collect();
            pairs.extend(memories(opponents).map(|memory| (term("ml:disputedBy"), memory)));
            pairs.extend(period.is_disputed().then(|| (term("ml:disputed"), Literal::from(true).into())));
            for evidence in self.index.evidence(edge, period) {
                pairs.extend(match evidence.sentence {
                    Some(sentence) => Some((term("ml:sentence"), text(&sentence))),
                    None => evidence.source.map(|source| (term("ml:assertedBy"), text(&source))),
                });
            }
            triples.extend(about(&self.iris.fact(&graph.fact_key(edge), number), pairs));
        }
        triples
    }

    /// The triples that say that a fact holds: two for a symmetric one.
    pub fn plain(&self, edge: EdgeId) -> Vec<Triple> {
        let graph = self.index.graph();
        let (subject, object) = graph.ends(edge);
        let directions =
            [Some((subject, object)), graph.edge(edge).is_symmetric().then_some((object, subject))];
        let property = property(&graph.edge(edge).predicate);
        let triple =
            |(from, to): (Node, Node)| Triple::new(self.index.iri(from), property.clone(), self.node(to));
        directions.into_iter().flatten().map(triple).flat_map(|triple| self.index.entailed(triple)).collect()
    }

    fn node(&self, node: Node) -> Term {
        let entity = self.index.graph().entity(node);
        match entity.value() {
            Some(value) => literal(value, &entity.name).into(),
            None if entity.is_date() => date(&entity.name).into(),
            None => self.index.iri(node).into(),
        }
    }
}

/// A metadata field's name, in a form that every RDF syntax and a query can write after `meta:`.
fn field_name(name: &str) -> String {
    let parts = name.split('.').map(|part| {
        let word = snake_case(part).replace(|sign: char| !sign.is_ascii_alphanumeric(), "_");
        if word.starts_with(|sign: char| sign.is_ascii_alphabetic() || sign == '_') {
            word
        } else {
            format!("_{word}")
        }
    });
    Vec::from_iter(parts).join(".")
}

fn add_field(pairs: &mut Vec<(NamedNode, Term)>, name: &str, value: &serde_json::Value) {
    let literal = match value {
        serde_json::Value::Null => return,
        serde_json::Value::Array(items) => return items.iter().for_each(|item| add_field(pairs, name, item)),
        serde_json::Value::Object(fields) => {
            return fields.iter().for_each(|(inner, value)| {
                add_field(pairs, &format!("{name}.{}", field_name(inner)), value)
            });
        }
        serde_json::Value::Bool(truth) => Literal::from(*truth),
        serde_json::Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Literal::from)
        }
        serde_json::Value::String(text) => text.as_str().into(),
    };
    pairs.push((term(&format!("meta:{name}")), literal.into()));
}

/// A number or a time is typed, so that queries can compare and add. Anything else is the text as written.
fn literal(value: &Value, written: &str) -> Literal {
    match (value.number, &value.iso) {
        (Some(number), _) if number.fract() == 0.0 => {
            Literal::new_typed_literal(number.to_string(), xsd::INTEGER)
        }
        (Some(number), _) => Literal::new_typed_literal(number.to_string(), xsd::DECIMAL),
        (_, Some(iso)) => date(iso),
        _ => Literal::new_simple_literal(written),
    }
}

/// XML Schema has types for times, days, months and years. Weeks and ranges stay text.
fn date(iso: &str) -> Literal {
    let datatype: NamedNodeRef = match iso.len() {
        _ if iso.contains(['W', '/']) => xsd::STRING,
        _ if iso.contains('T') => xsd::DATE_TIME,
        _ if iso.contains(':') => xsd::TIME,
        4 => xsd::G_YEAR,
        7 => xsd::G_YEAR_MONTH,
        _ => xsd::DATE,
    };
    Literal::new_typed_literal(iso, datatype)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_date_has_the_type_of_its_precision() {
        for (iso, datatype) in [
            ("1990", xsd::G_YEAR),
            ("1990-05", xsd::G_YEAR_MONTH),
            ("1990-05-17", xsd::DATE),
            ("1990-W05", xsd::STRING),
        ] {
            assert_eq!(date(iso).datatype(), datatype);
        }
    }

    #[test]
    fn an_amount_is_a_number_and_a_code_stays_text() {
        for (written, lexical, datatype) in [
            ("$55k", "55000", xsd::INTEGER),
            ("4.19%", "4.19", xsd::DECIMAL),
            ("3pm", "15:00:00", xsd::TIME),
            ("2 May 2025 at 3pm", "2025-05-02T15:00:00", xsd::DATE_TIME),
            ("2.8.1", "2.8.1", xsd::STRING),
        ] {
            let value = Value::read(written, chrono::NaiveDate::default());
            assert_eq!(literal(&value, written), Literal::new_typed_literal(lexical, datatype));
        }
    }

    #[test]
    fn metadata_has_names_that_a_query_can_write() {
        let mut pairs = Vec::new();
        add_field(&mut pairs, &field_name("Source URL"), &serde_json::json!({"2nd": [1, null, "a"]}));
        let pairs = Vec::from_iter(pairs.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let name = "urn:memlace:meta:source_url._2nd";
        assert_eq!(pairs, [(name, Literal::from(1_i64).into()), (name, text("a"))]);
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_namespace_and_id_make_a_valid_iri(namespace in ".{1,8}", id in ".{1,8}") {
            prop_assert!(NamedNode::new(Iris::of(&namespace).memory(&id).into_string()).is_ok());
        }
    }
}
