//! Writing a namespace out, as memories, as RDF or as a property graph.

mod jsonl;
mod property_graph;
mod rdf;
mod tables;

use std::io::Write;
use std::str::FromStr;

use oxigraph::io::{JsonLdProfileSet, RdfFormat};
use serde::{Deserialize, Serialize};

pub use self::property_graph::cell as spreadsheet_cell;
pub use self::rdf::{rdf_serializer, xml_safe};
use self::tables::Tables;
use crate::core::Core;
use crate::index::Extent;
use crate::time::Time;
use crate::{Error, Result, format_names};

/// What an export writes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ExportFormat {
    /// The memories and then the corrections, one JSON object a line.
    #[default]
    Jsonl,
    /// JSON Lines with each memory's earlier versions.
    JsonlWithHistory,
    /// RDF as Turtle.
    Turtle,
    /// RDF as N-Triples.
    NTriples,
    /// RDF as N-Quads, in the namespace's named graph.
    NQuads,
    /// RDF as TriG, in the namespace's named graph.
    TriG,
    /// RDF as RDF/XML.
    RdfXml,
    /// RDF as JSON-LD.
    JsonLd,
    /// Entities and the facts that hold, as GraphML.
    GraphMl,
    /// Entities and the facts that hold, for Graphviz.
    Dot,
    /// Entities, for Neo4j's importer.
    NodesCsv,
    /// The facts that hold, for Neo4j's importer.
    EdgesCsv,
}

impl ExportFormat {
    /// Each format's name, and the file extensions that also mean it.
    #[doc(hidden)]
    pub const NAMES: [(Self, &str, &[&str]); 11] = [
        (Self::Jsonl, "jsonl", &["ndjson"]),
        (Self::Turtle, "turtle", &["ttl"]),
        (Self::NTriples, "ntriples", &["nt"]),
        (Self::NQuads, "nquads", &["nq"]),
        (Self::TriG, "trig", &[]),
        (Self::RdfXml, "rdfxml", &["rdf", "xml"]),
        (Self::JsonLd, "jsonld", &[]),
        (Self::GraphMl, "graphml", &[]),
        (Self::Dot, "dot", &["gv"]),
        (Self::NodesCsv, "nodes-csv", &[]),
        (Self::EdgesCsv, "edges-csv", &[]),
    ];

    #[doc(hidden)]
    pub fn media_type(self) -> &'static str {
        match self {
            _ if let Some(syntax) = self.rdf() => syntax.media_type(),
            Self::GraphMl => "application/graphml+xml",
            Self::Dot => "text/vnd.graphviz; charset=utf-8",
            Self::NodesCsv | Self::EdgesCsv => "text/csv; charset=utf-8",
            _ => "application/x-ndjson",
        }
    }

    #[doc(hidden)]
    pub fn with_history(self, is_wanted: bool) -> Result<Self> {
        match self {
            _ if !is_wanted => Ok(self),
            Self::Jsonl | Self::JsonlWithHistory => Ok(Self::JsonlWithHistory),
            _ => Err(Error::invalid("only jsonl holds history; leave out the history or the format")),
        }
    }

    #[doc(hidden)]
    pub fn rdf(self) -> Option<RdfFormat> {
        match self {
            Self::Turtle => Some(RdfFormat::Turtle),
            Self::NTriples => Some(RdfFormat::NTriples),
            Self::NQuads => Some(RdfFormat::NQuads),
            Self::TriG => Some(RdfFormat::TriG),
            Self::RdfXml => Some(RdfFormat::RdfXml),
            Self::JsonLd => Some(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() }),
            _ => None,
        }
    }
}

impl FromStr for ExportFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        format_names::find(&Self::NAMES, text)
            .map_err(|names| Error::invalid(format!("{text:?} is not a format; use one of {names}")))
    }
}

/// What to export.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExportRequest {
    /// The format.
    pub format: ExportFormat,
    /// The graph as it stood then, or in JSON Lines what had been said by then.
    pub as_of: Option<Time>,
    /// Also the facts that have ended.
    pub ever: bool,
    /// Also `mentioned_with` edges.
    pub mentions: bool,
}

impl From<ExportFormat> for ExportRequest {
    fn from(format: ExportFormat) -> Self {
        Self { format, ..Self::default() }
    }
}

/// Streams a namespace to `out`.
pub(crate) fn export(
    core: &Core,
    namespace: &str,
    request: ExportRequest,
    out: &mut dyn Write,
) -> Result<()> {
    core.indexes.check_existing_namespace(namespace)?;
    let ExportRequest { format, as_of, ever, mentions } = request;
    let extent = Extent { as_of, ever, mentions };
    match (format, format.rdf()) {
        (_, Some(syntax)) => {
            // The graph is read once first, because a damaged view cannot be repaired after bytes have gone
            // out.
            core.views.with_repair(|| {
                core.views
                    .with_rdf(namespace, Extent::default(), |snapshot| rdf::read_through(snapshot, namespace))
            })?;
            core.views.with_rdf(namespace, extent, |snapshot| rdf::write(snapshot, namespace, syntax, out))?
        }
        (ExportFormat::Jsonl | ExportFormat::JsonlWithHistory, _) => jsonl::write(
            &*core.ledger.read()?,
            namespace,
            format == ExportFormat::JsonlWithHistory,
            as_of,
            out,
        )?,
        _ => {
            // The lists are copied first, so that a slow reader does not hold up the namespace.
            let tables = core.indexes.with_index(namespace, |index| Ok(Tables::of(index, extent)))?;
            property_graph::write(&tables, format, out).map_err(Error::output)?
        }
    }
    out.flush().map_err(Error::output)
}
