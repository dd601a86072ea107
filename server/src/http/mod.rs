//! `memlace serve`: REST, SPARQL, MCP and the explorer, over HTTP.

mod access;
mod connection;
mod explorer;
mod mcp;
mod mem0;
mod metrics;
mod openapi;
mod peer;
mod private;
mod request;
mod rest;
mod routes;
mod sequence;
mod sparql;

use std::io::Write;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::get;
use axum::{Json, Router, middleware};
use memlace_api::blocking::StoreHandle;
use memlace_api::{Embedding, Error, Request, Result};
use memlace_engine::{Limits, Mode};
use memlace_query::while_wanted;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use self::access::Authenticator;
use self::metrics::Metrics;
pub use self::private::serve_parent;
use self::request::HttpError;
use crate::caller::Backend;
use crate::logging;
use crate::mcp::Toolset;

/// How long requests in flight may take once the server is stopping.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(30);

/// The settings of `memlace serve`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Options {
    /// The address and port.
    pub listen: SocketAddr,
    /// The namespace of requests that name none.
    pub namespace: String,
    /// Whether that is the only namespace to be served.
    pub is_pinned: bool,
    /// The MCP tools to offer.
    pub tools: Toolset,
    /// How the models are used.
    pub mode: Mode,
    /// The embedder that the store must have, if the flags name one.
    pub embedding: Option<Embedding>,
}

impl Backend for StoreHandle {
    fn answer(
        &self,
        request: Request,
        out: &mut dyn Write,
        cancellation: &CancellationToken,
    ) -> Result<Box<RawValue>> {
        let cancellation = cancellation.clone();
        while_wanted(move || !cancellation.is_cancelled(), || logging::run_logged(request, self, out))
    }

    fn limits(&self) -> Result<Limits> {
        Ok(self.engine().config().limits.clone())
    }
}

pub(super) struct Server {
    closing: CancellationToken,
    task: JoinHandle<()>,
}

impl Server {
    /// Starts serving on the present runtime.
    pub fn start(store: StoreHandle, folder: &Path, options: Options) -> Result<Self> {
        let store = store.in_mode(options.mode);
        options.embedding.iter().try_for_each(|embedding| store.use_embedder(embedding.clone()))?;
        let (listen, closing) = (options.listen, CancellationToken::new());
        let mcp = mcp::router(options.tools);
        let (engine, name) = (store.engine().clone(), options.namespace.clone());
        let usual = store.namespace(&options.namespace);
        // The default namespace and the models are loaded ahead. If that fails, the first request reports the
        // error.
        tokio::task::spawn_blocking(move || {
            (usual.stats().is_ok_and(|stats| stats.memories > 0)).then(|| engine.warm(&name, false))
        });
        let authenticator = Arc::new(Authenticator::new(store.clone(), options)?);
        let metrics = Arc::new(Metrics::new().map_err(Error::output)?);
        let guarded = Router::new()
            .merge(rest::router(routes::routes()))
            .merge(sparql::router())
            .merge(mem0::router())
            .merge(mcp)
            .route("/metrics", get(metrics::report).with_state(metrics.clone()))
            .layer(middleware::from_fn_with_state(store.clone(), sequence::track))
            .layer(middleware::from_fn_with_state(authenticator.clone(), access::identify));
        let router = guarded
            .merge(explorer::router())
            .route("/health", get(async || Json(json!({ "status": "ok" }))))
            .route("/openapi.json", get(async || Json(openapi::document())))
            .method_not_allowed_fallback(async || HttpError::no_such_method())
            .fallback(async || HttpError::no_such_route())
            .layer(middleware::from_fn_with_state(authenticator, access::refuse_web_pages))
            .layer(middleware::from_fn_with_state(metrics, metrics::count));

        let bind = || {
            let listener = TcpListener::bind(listen)?;
            listener.set_nonblocking(true)?;
            // This is for the user, whatever the log's level. `eprintln!` would panic on a full disk.
            let line = format!("Serving {} at http://{}/\n", folder.display(), listener.local_addr()?);
            let _ = std::io::stderr().write_all(line.as_bytes());
            tokio::net::TcpListener::from_std(listener)
        };
        let listener = bind().map_err(|error| {
            Error::invalid(format!("cannot listen on {listen}: {error}; choose another port with --listen"))
        })?;
        let longest_stall = move || Duration::from_secs(store.engine().config().limits.stall_seconds as u64);
        let task = tokio::spawn(connection::serve(listener, router, longest_stall, closing.clone()));
        Ok(Self { closing, task })
    }

    /// Takes no more requests, and answers those in flight.
    pub async fn close(self) {
        self.closing.cancel();
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, self.task).await;
    }
}
