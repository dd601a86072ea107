//! SPARQL 1.1 queries on one namespace, within limits.
//!
//! Parsing and planning cannot be stopped, so `parsing` and `planning` refuse what would make them slow.
//! Evaluation is stopped by its `budget`.

mod budget;
mod diagnosis;
mod growth;
mod metered;
mod parsing;
mod planning;
mod results;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use memlace_engine::rdf::{Iris, PREFIXES};
use memlace_engine::time::{self, Time};
use memlace_engine::{Error, ErrorKind, Limits, Result, Store};
use oxigraph::model::{NamedNode, Term};
use oxigraph::sparql::{PreparedSparqlQuery, QueryEvaluationError, QueryResults};
use serde::{Deserialize, Serialize};
use spargebra::algebra::GraphPattern;
use spargebra::{Query, SparqlParser};

pub use self::budget::CountingAllocator;
use self::budget::Overrun;
use self::metered::MeteredGraph;

/// The stack of a query's thread. The parser and the evaluator recurse on every operator of a chain, and
/// unused stack costs no memory.
const STACK_BYTES: usize = 1 << 30;
/// How often a running query is checked for its deadline and for a caller that has left.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

thread_local! {
    static IS_WANTED: RefCell<Option<Box<dyn Fn() -> bool>>> = const { RefCell::new(None) };
}

/// Runs `work`, and stops any SPARQL query within it once `is_wanted` says that its caller has left.
pub fn while_wanted<T>(is_wanted: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    IS_WANTED.set(Some(Box::new(is_wanted)));
    let result = work();
    IS_WANTED.set(None);
    result
}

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
    #[serde(deserialize_with = "time::optional_until")]
    pub as_of: Option<Time>,
    /// What relative IRIs resolve against.
    pub base_iri: Option<String>,
    /// In place of the query's `FROM`. Any graph but the namespace's own is empty.
    pub default_graphs: Vec<String>,
    /// In place of its `FROM NAMED`.
    pub named_graphs: Vec<String>,
}

impl Sparql {
    /// The error for a SPARQL update.
    #[doc(hidden)]
    pub fn update_refused() -> Error {
        Error::invalid(
            "SPARQL updates are refused, as the graph follows the memories; use `memlace facts assert` or `facts retract`",
        )
    }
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
    let formats = request.formats.clone();
    run(store, namespace, request.clone(), move |results, limits| results::write(results, &formats, limits))
}

/// The IRIs that a graph pattern binds to `?entity` and `?memory`, if there is one. It comes with its flag's name.
pub(crate) fn bound_by(
    store: &Store,
    namespace: &str,
    (flag, pattern): (&str, &Option<String>),
    as_of: Option<Time>,
) -> Result<Option<Vec<String>>> {
    let Some(pattern) = pattern else { return Ok(None) };
    // Where both are bound, `?memory` is the narrower.
    let used = parsing::variables(pattern);
    let unbound = || {
        Error::invalid(
            "the pattern binds neither ?entity nor ?memory; use one of them, as in `?entity a schema:Person`",
        )
    };
    let variable = ["memory", "entity"].into_iter().find(|name| used.contains(name)).ok_or_else(unbound)?;
    let iris = run(
        store,
        namespace,
        Sparql { as_of, ..format!("SELECT DISTINCT ?memory ?entity {{ {pattern}\n}}").into() },
        move |results, limits| {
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
    iris.map(Some).map_err(|error| {
        if error.kind() == ErrorKind::InvalidInput {
            error.at(format_args!("in the {flag} pattern"))
        } else {
            error
        }
    })
}

/// Runs a query on a thread of its own. The caller's thread keeps the time, and so answers within the limit
/// whatever the query is doing.
fn run<T: Send + 'static>(
    store: &Store,
    namespace: &str,
    request: Sparql,
    read: impl FnOnce(QueryResults, &Limits) -> Result<T> + Send + 'static,
) -> Result<T> {
    let config = store.config();
    parsing::check(&request.query, request.base_iri.as_deref().unwrap_or_default(), &config.limits)?;
    // Bringing the graph up to date is not the query's work, and does not count against its time.
    store.with_rdf(namespace, None, |_| Ok(()))?;
    let (is_cancelled, (running, ending)) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>());
    let evaluate = {
        let (store, namespace) = (store.clone(), namespace.to_owned());
        let (config, is_cancelled) = (config.clone(), is_cancelled.clone());
        move || {
            let (_running, name) = (running, Iris::of(&namespace).graph());
            let prepared = prepare(&request, &name, &config.limits)?;
            store.with_rdf(&namespace, request.as_of, |snapshot| {
                budget::open(&config.limits, is_cancelled);
                let results = prepared.on_queryable_dataset(MeteredGraph { snapshot, name }).execute();
                read(results.map_err(failed)?, &config.limits)
            })
        }
    };
    let stopped = |cause: String| {
        Error::new(ErrorKind::Storage, format!("the query could not run: {cause}; try a simpler one"))
    };
    let thread = query_thread().spawn(evaluate).map_err(|error| stopped(error.to_string()))?;
    if let Some(overrun) = wait(&ending, &config.limits) {
        is_cancelled.store(true, Ordering::Relaxed);
        // The thread usually ends at once and releases the store. If not, it is left to end at its next
        // check.
        if ending.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Timeout) {
            drop(thread.join());
        }
        return Err(overrun.error(&config.limits));
    }
    thread.join().map_err(|cause| match cause.downcast_ref::<Overrun>() {
        Some(overrun) => overrun.error(&config.limits),
        None => stopped("its thread stopped".to_owned()),
    })?
}

fn query_thread() -> std::thread::Builder {
    std::thread::Builder::new().name("sparql".to_owned()).stack_size(STACK_BYTES)
}

/// Waits for a query to end. Returns the reason if it must be stopped instead.
fn wait(ending: &mpsc::Receiver<()>, limits: &Limits) -> Option<Overrun> {
    let deadline = Instant::now() + Duration::from_secs(limits.sparql_seconds as u64);
    while ending.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        if IS_WANTED.with_borrow(|is_wanted| is_wanted.as_ref().is_some_and(|is_wanted| !is_wanted())) {
            return Some(Overrun::Cancelled);
        }
        if deadline <= Instant::now() {
            return Some(Overrun::Time);
        }
    }
    None
}

/// Whatever dataset is chosen here, [`MeteredGraph`] holds nothing but the graph `own`.
fn prepare(request: &Sparql, own: &NamedNode, limits: &Limits) -> Result<PreparedSparqlQuery> {
    let mut query = parse(&request.query, request.base_iri.as_deref())?;
    let pattern = pattern_of(&mut query);
    planning::check(pattern, limits)?;
    growth::watch(pattern);
    let mut prepared = growth::evaluator().for_query(query);
    let dataset = prepared.dataset_mut();
    if !request.default_graphs.is_empty() || !request.named_graphs.is_empty() {
        dataset.set_default_graph(graphs(&request.default_graphs)?);
        dataset.set_available_named_graphs(graphs(&request.named_graphs)?);
    } else if dataset.is_default_dataset() {
        dataset.set_default_graph(vec![own.clone().into()]);
    }
    Ok(prepared)
}

fn pattern_of(query: &mut Query) -> &mut GraphPattern {
    let (Query::Select { pattern, .. }
    | Query::Construct { pattern, .. }
    | Query::Describe { pattern, .. }
    | Query::Ask { pattern, .. }) = query;
    pattern
}

fn graphs<T: From<NamedNode>>(iris: &[String]) -> Result<Vec<T>> {
    iris.iter().map(|iri| NamedNode::new(iri).map(T::from).map_err(|error| not_an_iri(iri, error))).collect()
}

fn not_an_iri(text: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{text:?} is not an IRI ({cause}); correct it"))
}

fn parser() -> SparqlParser {
    PREFIXES.iter().fold(SparqlParser::new(), |parser, (prefix, iri)| {
        parser.clone().with_prefix(*prefix, *iri).unwrap_or(parser)
    })
}

fn parse(text: &str, base: Option<&str>) -> Result<Query> {
    let parser = base
        .map_or(Ok(parser()), |base| parser().with_base_iri(base).map_err(|error| not_an_iri(base, error)))?;
    parser.clone().parse_query(text).map_err(|error| {
        if parser.clone().parse_update(text).is_ok_and(|update| !update.operations.is_empty()) {
            return Sparql::update_refused();
        }
        let error_in = |text: &str| parser.clone().parse_query(text).err().map(|error| error.to_string());
        Error::invalid(diagnosis::syntax_message(text, &error.to_string(), error_in))
    })
}

fn failed(error: QueryEvaluationError) -> Error {
    match error {
        QueryEvaluationError::UnsupportedService(_) | QueryEvaluationError::UnboundService => Error::invalid(
            "SERVICE is refused, as queries never call out; export the graph to join it with other data",
        ),
        QueryEvaluationError::Dataset(cause) => Error::view("graph", cause),
        other => Error::invalid(format!("the query failed: {other}; correct it, and try again")),
    }
}

#[cfg(test)]
mod tests {
    use oxigraph::model::QuadRef;

    use super::*;

    /// Runs a query in the graph `urn:own`, which has one triple. Another graph has a second one.
    fn rows(query: &str) -> std::thread::Result<Result<usize>> {
        let request = Sparql::from(query);
        let evaluate = move || {
            let store = oxigraph::store::Store::new().expect("a store in memory");
            let [name, other] = ["urn:own", "urn:other"].map(NamedNode::new_unchecked);
            for graph in [&name, &other] {
                store.insert(QuadRef::new(graph, graph, graph, graph)).expect("room for a triple");
            }
            let (limits, snapshot) =
                (Limits { sparql_mb: 1, ..Limits::default() }, store.start_transaction());
            let snapshot = &snapshot.expect("a transaction");
            let prepared = prepare(&request, &name, &limits)?;
            budget::open(&limits, Arc::default());
            let results = prepared.on_queryable_dataset(MeteredGraph { snapshot, name }).execute();
            let answer = results::write(results.map_err(failed)?, &[], &limits)?;
            Ok(answer.rows().map_or(0, |rows| rows.len()))
        };
        query_thread().spawn(evaluate).expect("a thread").join()
    }

    #[test]
    fn no_query_reaches_another_namespaces_graph() {
        for (query, expected) in [
            ("SELECT * { ?s ?p ?o }", 1),
            ("SELECT * { GRAPH ?g { ?s ?p ?o } }", 1),
            ("SELECT * { GRAPH <urn:other> { ?s ?p ?o } }", 0),
            ("SELECT * FROM <urn:other> { ?s ?p ?o }", 0),
        ] {
            assert!(matches!(rows(query), Ok(Ok(count)) if count == expected), "{query}");
        }
    }

    #[test]
    fn a_text_that_would_outgrow_the_budget_stops_the_query() {
        let grown = |times: usize| {
            let text = (0..times).fold("STR(?s)".to_owned(), |text, _| {
                format!("REPLACE({text}, '.', '{}')", "x".repeat(1000))
            });
            rows(&format!("SELECT (STRLEN({text}) AS ?length) {{ ?s ?p ?o }}"))
        };
        assert!(matches!(grown(1), Ok(Ok(1))));
        assert!(grown(2).is_err_and(|cause| matches!(cause.downcast_ref(), Some(Overrun::Memory))));
    }

    #[test]
    fn an_update_and_an_unknown_prefix_are_each_named_as_such() {
        let message = |text: &str| parse(text, None).expect_err("not a query").to_string();
        assert!(message("DELETE WHERE { ?s ?p ?o }").contains("updates are refused"));
        assert!(message("ASK { ?s nope:p ?o }").contains("a prefix is unknown"));
    }
}
