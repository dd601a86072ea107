//! A namespace's RDF in any of oxigraph's syntaxes.

use std::borrow::Cow;
use std::io::Write;

use oxigraph::io::{RdfFormat, RdfSerializer};
use oxigraph::model::vocab::xsd;
use oxigraph::model::{GraphName, Literal, Term};
use oxigraph::store::Transaction;

use crate::rdf::{Iris, PREFIXES};
use crate::{Error, Result};

/// A serializer that knows the vocabulary's prefixes.
pub fn rdf_serializer(syntax: RdfFormat) -> RdfSerializer {
    let plain = RdfSerializer::from_format(syntax);
    PREFIXES.iter().fold(plain, |serializer, (prefix, iri)| {
        serializer.clone().with_prefix(*prefix, *iri).unwrap_or(serializer)
    })
}

/// XML has no way to write most control characters, so each becomes U+FFFD.
pub(super) fn xml_text(text: &str) -> Cow<'_, str> {
    let is_forbidden =
        |c: char| (c < ' ' && !matches!(c, '\t' | '\n' | '\r')) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    if text.contains(is_forbidden) { text.replace(is_forbidden, "\u{FFFD}").into() } else { text.into() }
}

/// The term, with nothing in it that XML cannot hold.
pub fn xml_safe(term: Term) -> Term {
    match &term {
        Term::Literal(literal) if literal.datatype() == xsd::STRING => {
            Literal::new_simple_literal(xml_text(literal.value())).into()
        }
        _ => term,
    }
}

pub(super) fn read_through(snapshot: &Transaction, namespace: &str) -> Result<()> {
    let graph = Iris::of(namespace).graph();
    Ok(snapshot
        .quads_for_pattern(None, None, None, Some((&graph).into()))
        .try_for_each(|quad| quad.map(drop))?)
}

pub(super) fn write(
    snapshot: &Transaction,
    namespace: &str,
    syntax: RdfFormat,
    out: &mut dyn Write,
) -> Result<()> {
    let graph = Iris::of(namespace).graph();
    let mut serializer = rdf_serializer(syntax).for_writer(out);
    for quad in snapshot.quads_for_pattern(None, None, None, Some((&graph).into())) {
        let mut quad = quad?;
        if !matches!(syntax, RdfFormat::NQuads | RdfFormat::TriG) {
            quad.graph_name = GraphName::DefaultGraph;
        }
        if syntax == RdfFormat::RdfXml {
            quad.object = xml_safe(quad.object);
        }
        serializer.serialize_quad(&quad).map_err(Error::output)?;
    }
    serializer.finish().map(drop).map_err(Error::output)
}
