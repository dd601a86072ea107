//! SPARQL 1.1 queries on one namespace, within limits.

mod guard;
mod metered;
mod results;

use std::collections::BTreeMap;
use std::time::Duration;

use memlace_engine::rdf::{Iris, PREFIXES};
use memlace_engine::time::{self, Time};
use memlace_engine::{Error, ErrorKind, Limits, Result, Store};
use oxigraph::model::Term;
use oxigraph::sparql::{QueryEvaluationError, QueryResults, SparqlEvaluator};
use serde::{Deserialize, Serialize};
use spargebra::{Query, SparqlParser};

use self::metered::{MOST_BYTES, MeteredGraph, Overrun};

/// The parser and the evaluator recurse on every operator of a chain. Only what is used is mapped.
const STACK_BYTES: usize = 1 << 30;

/// A SPARQL query.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Sparql {
    /// Its text. The vocabulary's prefixes are declared already.
    pub query: String,
    /// Formats by name or media type; the first that suits the query is used. By default, the W3C
    /// JSON format for `SELECT` and `ASK`, and Turtle for `CONSTRUCT` and `DESCRIBE`.
    pub formats: Vec<String>,
    /// Plain triples are those that were true then.
    #[serde(deserialize_with = "time::optional")]
    pub as_of: Option<Time>,
}

impl<T: AsRef<str>> From<T> for Sparql {
    fn from(query: T) -> Self {
        Self { query: query.as_ref().to_owned(), ..Self::default() }
    }
}

/// A query's result, written out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SparqlAnswer {
    /// The format of `body`.
    pub media_type: String,
    /// The result.
    pub body: String,
}

impl SparqlAnswer {
    /// For a `SELECT` in the JSON format, each row's values by variable.
    pub fn rows(&self) -> Option<Vec<BTreeMap<String, String>>> {
        let json: serde_json::Value = serde_json::from_str(&self.body).ok()?;
        let row = |row: &serde_json::Value| {
            let cells = row.as_object().into_iter().flatten();
            cells
                .filter_map(|(variable, term)| Some((variable.clone(), term["value"].as_str()?.to_owned())))
                .collect()
        };
        Some(json["results"]["bindings"].as_array()?.iter().map(row).collect())
    }

    /// For an `ASK` in the JSON format, its answer.
    pub fn boolean(&self) -> Option<bool> {
        serde_json::from_str::<serde_json::Value>(&self.body).ok()?["boolean"].as_bool()
    }
}

/// Runs a read-only query on one namespace.
pub fn sparql(store: &Store, namespace: &str, request: &Sparql) -> Result<SparqlAnswer> {
    let limits = &store.config().limits;
    run(store, namespace, &request.query, request.as_of, |results| {
        results::write(results, &request.formats, limits)
    })
}

/// The IRIs that a graph pattern binds to `?entity` and `?memory`.
pub(crate) fn bound_by(
    store: &Store,
    namespace: &str,
    pattern: &str,
    as_of: Option<Time>,
) -> Result<Vec<String>> {
    // Where both are bound, `?memory` is the narrower.
    let is_used =
        |name: &&str| ["?", "$"].iter().any(|sigil| guard::has_variable(pattern, &format!("{sigil}{name}")));
    let unbound = || {
        Error::invalid(
            "the pattern binds neither ?entity nor ?memory; use one of them, as in `?entity a schema:Person`",
        )
    };
    let variable = ["memory", "entity"].into_iter().find(is_used).ok_or_else(unbound)?;
    let limits = &store.config().limits;
    let iris = run(
        store,
        namespace,
        &format!("SELECT DISTINCT ?memory ?entity {{ {pattern}\n}}"),
        as_of,
        |results| {
            let QueryResults::Solutions(solutions) = results else { return Ok(Vec::new()) };
            let mut iris = Vec::new();
            for solution in results::limited(solutions, limits) {
                let solution = solution?;
                if let Some(Term::NamedNode(node)) = solution.get(variable).or(solution.get("entity")) {
                    iris.push(node.as_str().to_owned());
                }
            }
            Ok(iris)
        },
    );
    iris.map_err(|error| {
        if error.kind() == ErrorKind::InvalidInput { error.at("in the --where pattern") } else { error }
    })
}

fn run<T: Send>(
    store: &Store,
    namespace: &str,
    text: &str,
    as_of: Option<Time>,
    read: impl FnOnce(QueryResults) -> Result<T> + Send,
) -> Result<T> {
    let limits = &store.config().limits;
    guard::check_text(text, limits)?;
    let evaluate = move || {
        let query = parse(text)?;
        guard::check_query(&query, limits)?;
        let mut prepared = SparqlEvaluator::new().for_query(query);
        let graph = Iris::of(namespace).graph();
        if prepared.dataset().is_default_dataset() {
            prepared.dataset_mut().set_default_graph(vec![graph.clone().into()]);
        }
        store.with_rdf(namespace, as_of, |snapshot| {
            let graph = MeteredGraph::new(snapshot, graph, Duration::from_secs(limits.sparql_seconds as u64));
            read(prepared.on_queryable_dataset(graph).execute().map_err(failed)?)
        })
    };
    std::thread::scope(|scope| {
        let stopped = |cause: String| {
            Error::new(ErrorKind::Storage, format!("the query could not run: {cause}; try a simpler one"))
        };
        let thread = std::thread::Builder::new()
            .name("sparql".to_owned())
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, evaluate);
        thread.map_err(|error| stopped(error.to_string()))?.join().map_err(|cause| {
            match cause.downcast_ref() {
                Some(Overrun::Time) => Limits::exceeded(
                    &format!("the query was stopped after {} s", limits.sparql_seconds),
                    "narrow it",
                    "sparql_seconds",
                ),
                Some(Overrun::Memory) => Error::new(
                    ErrorKind::OverLimit,
                    format!("the query was stopped for holding over {} MiB; narrow it", MOST_BYTES >> 20),
                ),
                None => stopped("its thread stopped".to_owned()),
            }
        })?
    })
}

fn parser() -> SparqlParser {
    PREFIXES.iter().fold(SparqlParser::new(), |parser, (prefix, iri)| {
        parser.clone().with_prefix(*prefix, *iri).unwrap_or(parser)
    })
}

fn parse(text: &str) -> Result<Query> {
    parser().parse_query(text).map_err(|error| {
        if parser().parse_update(text).is_ok_and(|update| !update.operations.is_empty()) {
            return Error::invalid("SPARQL updates are refused, as the graph follows the memories; use `memlace facts assert` or `facts retract`");
        }
        Error::invalid(guard::syntax_message(text, &error.to_string()))
    })
}

fn failed(error: QueryEvaluationError) -> Error {
    match error {
        QueryEvaluationError::UnsupportedService(_) | QueryEvaluationError::UnboundService => Error::invalid(
            "SERVICE is refused, as queries never call out; export the graph to join it with other data",
        ),
        QueryEvaluationError::Dataset(cause) => Error::new(
            ErrorKind::Storage,
            format!("the graph view failed: {cause}; run `memlace check --repair`"),
        ),
        other => Error::invalid(format!("the query failed: {other}; correct it, and try again")),
    }
}
