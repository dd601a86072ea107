//! Imported RDF, which a memory keeps in its metadata as N-Triples, and the words for a vocabulary's terms.

use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::Triple;
use percent_encoding::percent_decode_str;

use crate::Memory;

/// The metadata field that holds them.
pub(crate) const KEPT_TRIPLES: &str = "rdf_triples";

pub(crate) fn written<'a>(triples: impl IntoIterator<Item = &'a Triple>) -> String {
    triples.into_iter().map(|triple| format!("{triple} .\n")).collect()
}

/// A line that a redaction has broken is left out.
pub(crate) fn read(text: &str) -> Vec<Triple> {
    RdfParser::from_format(RdfFormat::NTriples)
        .for_slice(text)
        .filter_map(|quad| Some(quad.ok()?.into()))
        .collect()
}

pub(crate) fn kept_by(memory: &Memory) -> Vec<Triple> {
    memory.metadata.get(KEPT_TRIPLES).and_then(|text| text.as_str()).map(read).unwrap_or_default()
}

pub(crate) fn local_name(iri: &str) -> String {
    percent_decode_str(iri.rsplit(['#', '/', ':']).next().unwrap_or(iri)).decode_utf8_lossy().into_owned()
}

/// A term's name as types and predicates are spelt: `shell_company` for `ShellCompany`.
pub fn snake_case(name: &str) -> String {
    let mut spelt = String::new();
    for (before, sign) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spelt.extend((sign.is_uppercase() && before.is_lowercase()).then_some(' '));
        spelt.extend(sign.to_lowercase());
    }
    Vec::from_iter(spelt.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()))
        .join("_")
}
