//! REST and SPARQL on a private socket, for the program that started this process. The Python and TypeScript packages
//! reach a local store this way, so that they leave starting the daemon and fetching models to the command.

use std::io;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware;
use memlace_api::{Error, Result};
use memlace_engine::Scope;
use serde_json::json;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use super::request::{HttpError, namespace_in};
use super::{rest, routes, sparql};
use crate::caller::Caller;
use crate::daemon_backend::DaemonBackend;
use crate::socket::address::{Address, file_error};
use crate::socket::{Client, protocol};

/// Prints where the socket and the store are as a line of JSON, and serves until standard input ends.
pub fn serve_parent(client: &Client, namespace: &str) -> Result<()> {
    let caller = Caller::new(Arc::new(DaemonBackend::like(client)), Scope::FULL, namespace, "sdk");
    let router = (rest::router(routes::routes()).merge(sparql::router()))
        .fallback(async || HttpError::no_such_route())
        .layer(middleware::map_request_with_state(caller, identify));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::output)?;
    let path = Address::of(client.store())?.socket().with_extension(format!("{}.http", std::process::id()));
    // An earlier process with this id may have been killed.
    let _ = std::fs::remove_file(&path);
    let outcome = runtime.block_on(async {
        // Ctrl-C reaches the whole process group, and the parent may want to go on.
        let (_ignored, mut terminated) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        tokio::spawn(axum::serve(UnixListener::bind(&path)?, router).into_future());
        protocol::send(
            io::stdout(),
            &json!({ "socket": path.to_string_lossy(), "store": client.store().to_string_lossy() }),
        )?;
        let (mut input, mut nowhere) = (tokio::io::stdin(), tokio::io::sink());
        tokio::select! {
            _ = terminated.recv() => Ok(()),
            read = tokio::io::copy(&mut input, &mut nowhere) => read.map(drop),
        }
    });
    let _ = std::fs::remove_file(&path);
    runtime.shutdown_background();
    outcome.map_err(|error| file_error(&path, error))
}

async fn identify(
    State(caller): State<Caller>,
    mut request: Request,
) -> std::result::Result<Request, HttpError> {
    let caller = caller.within(namespace_in(request.uri())?);
    request.extensions_mut().insert(caller);
    Ok(request)
}
