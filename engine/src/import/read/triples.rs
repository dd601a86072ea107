//! An RDF file's triples by subject. They may come in any order, so the whole file is held.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, Read};

use oxigraph::io::{JsonLdProfileSet, LoadedDocument, RdfFormat, RdfParseError, RdfParser};
use oxigraph::model::{BlankNode, NamedOrBlankNode, Term, Triple};
use serde_json::Value;

use super::{Record, unreadable};
use crate::digest::digest;
use crate::rdf::prefixed;
use crate::{Error, Result};

/// Each term of a JSON-LD context may be defined by the next, and then takes a frame of the stack.
const MOST_TERMS: usize = 256;
/// All that schema.org's context says about names. The rest of it gives values their types.
const SCHEMA_CONTEXT: &str = r#"{"@context": {"@vocab": "https://schema.org/", "schema": "https://schema.org/", "id": "@id", "type": "@type"}}"#;

#[derive(Default)]
pub struct Graph {
    /// In the order of the file.
    pub subjects: Vec<Subject>,
    /// What relative IRIs were resolved against. FOAF files all name their people `#me`, so each file has its own.
    pub base: String,
    places: HashMap<Term, usize>,
    /// The statements that could not be parsed.
    pub errors: Vec<Record>,
}

pub struct Subject {
    pub node: Term,
    /// About where its first triple is.
    pub line: usize,
    /// Each property with its value. One of a known vocabulary is a prefixed name, and any other an IRI.
    pub pairs: Vec<(String, Term)>,
    /// The same, as they were written.
    pub triples: Vec<Triple>,
}

impl Graph {
    pub fn read(mut input: impl Read, syntax: RdfFormat) -> Result<Self> {
        let mut text = String::new();
        input.read_to_string(&mut text).map_err(unreadable)?;
        if matches!(syntax, RdfFormat::JsonLd { .. }) {
            let mut bytes = text.into_bytes();
            crate::json::replace_lone_surrogates(&mut bytes);
            text = String::from_utf8_lossy(&bytes).into_owned();
        }
        check_bounds(&text, syntax)?;
        let print = format!("{:016x}", digest(&[&text.replace(char::is_whitespace, "")]));
        let (mut graph, lines) =
            (Self { base: format!("file:///{print}/"), ..Self::default() }, Cell::new(0));
        let parser = RdfParser::from_format(syntax).with_base_iri(&graph.base).expect("the base is an IRI");
        // The parser's labels are random, and importing a file again must give the same memories.
        let mut blanks = HashMap::new();
        let mut relabel = |node: &mut BlankNode| {
            let next = blanks.len();
            *node =
                BlankNode::new_unchecked(format!("b{print}n{}", blanks.entry(node.clone()).or_insert(next)));
        };
        let by_line = ByLine { rest: text.as_bytes(), lines: &lines, is_mid_line: false };
        for quad in parser.for_reader(by_line).with_document_loader(context) {
            match quad {
                Ok(mut quad) => {
                    if let NamedOrBlankNode::BlankNode(node) = &mut quad.subject {
                        relabel(node);
                    }
                    if let Term::BlankNode(node) = &mut quad.object {
                        relabel(node);
                    }
                    graph.add(quad.into(), lines.get());
                }
                Err(RdfParseError::Io(error)) => return Err(unreadable(error)),
                Err(RdfParseError::Syntax(error)) => {
                    let line = error.location().map_or(lines.get(), |place| place.start.line as usize + 1);
                    let can_go_on = !matches!(syntax, RdfFormat::RdfXml | RdfFormat::JsonLd { .. });
                    let outcome = if can_go_on { "" } else { ", so reading stopped here" };
                    let problem = format!("it is not valid {} ({error}){outcome}; correct it", syntax.name());
                    if graph.errors.last().is_none_or(|last| last.line != line) {
                        graph.errors.push(Record::new(line, Err(Error::invalid(problem))));
                    }
                    if !can_go_on {
                        break;
                    }
                }
            }
        }
        Ok(graph)
    }

    fn add(&mut self, triple: Triple, line: usize) {
        let (node, property) = (Term::from(triple.subject.clone()), triple.predicate.as_str());
        let place = *self.places.entry(node.clone()).or_insert(self.subjects.len());
        if place == self.subjects.len() {
            self.subjects.push(Subject { node, line, pairs: Vec::new(), triples: Vec::new() });
        }
        let subject = &mut self.subjects[place];
        subject
            .pairs
            .push((prefixed(property).unwrap_or_else(|| property.to_owned()), triple.object.clone()));
        subject.triples.push(triple);
    }

    /// Whether it has memories, facts or entities as memlace exports them.
    pub fn is_export(&self) -> bool {
        self.subjects.iter().any(|subject| {
            let is_own = iri(&subject.node).is_some_and(|iri| iri.starts_with("urn:memlace:ns:"));
            subject.is_a("ml:Memory")
                || subject.is_a("ml:Fact")
                || (is_own && subject.value("rdfs:label").is_some())
        })
    }

    pub fn subject(&self, node: &Term) -> Option<&Subject> {
        self.subjects.get(*self.places.get(node)?)
    }
}

impl Subject {
    pub fn values(&self, property: &str) -> impl Iterator<Item = &Term> {
        self.pairs.iter().filter(move |(name, _)| name == property).map(|(_, value)| value)
    }

    pub fn value(&self, property: &str) -> Option<&Term> {
        self.values(property).next()
    }

    pub fn texts(&self, property: &str) -> impl Iterator<Item = &str> {
        self.values(property).filter_map(literal)
    }

    pub fn text(&self, property: &str) -> Option<&str> {
        self.texts(property).next()
    }

    pub fn classes(&self) -> impl Iterator<Item = String> {
        self.values("rdf:type").filter_map(|class| prefixed(iri(class)?))
    }

    pub fn is_a(&self, class: &str) -> bool {
        self.classes().any(|own| own == class)
    }
}

/// Nothing is fetched, so the only remote JSON-LD context is schema.org's.
fn context(url: &str) -> std::result::Result<LoadedDocument, Box<dyn std::error::Error + Send + Sync>> {
    if !matches!(url.split('/').nth(2), Some("schema.org" | "www.schema.org")) {
        return Err("no context is fetched, so write it into the file".into());
    }
    let format = RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() };
    Ok(LoadedDocument { url: url.to_owned(), content: SCHEMA_CONTEXT.into(), format })
}

/// oxigraph expands XML entities, and recurses through JSON-LD, with no bound of its own.
fn check_bounds(text: &str, syntax: RdfFormat) -> Result<()> {
    let problem = match syntax {
        RdfFormat::RdfXml if text.contains("<!ENTITY") => "it declares XML entities".to_owned(),
        // serde_json refuses deep nesting.
        RdfFormat::JsonLd { .. } => match serde_json::from_str(text) {
            Ok(document) if has_long_context(&document, false) => {
                format!("its context has over {MOST_TERMS} terms")
            }
            Ok(_) => return Ok(()),
            Err(error) => format!("it cannot be read as JSON ({error})"),
        },
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{problem}; correct that, or convert it to Turtle")))
}

fn has_long_context(value: &Value, is_context: bool) -> bool {
    match value {
        Value::Object(fields) if is_context && fields.len() > MOST_TERMS => true,
        Value::Object(fields) => {
            fields.iter().any(|(name, value)| has_long_context(value, name == "@context"))
        }
        Value::Array(items) => items.iter().any(|item| has_long_context(item, is_context)),
        _ => false,
    }
}

pub fn literal(term: &Term) -> Option<&str> {
    if let Term::Literal(literal) = term { Some(literal.value()) } else { None }
}

pub fn iri(term: &Term) -> Option<&str> {
    if let Term::NamedNode(node) = term { Some(node.as_str()) } else { None }
}

/// Gives the parser one line at a time, since it tells the line of an error but not of a triple.
struct ByLine<'a> {
    rest: &'a [u8],
    lines: &'a Cell<usize>,
    is_mid_line: bool,
}

impl Read for ByLine<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let line_end = self.rest.iter().take(buffer.len()).position(|byte| *byte == b'\n');
        let length = line_end.map_or(buffer.len(), |end| end + 1);
        let count = self.rest.read(&mut buffer[..length])?;
        self.lines.update(|lines| lines + usize::from(count > 0 && !self.is_mid_line));
        self.is_mid_line = line_end.is_none();
        Ok(count)
    }
}
