//! REST and SPARQL on a private socket, for the program that started this process. The Python and TypeScript packages
//! reach a local store this way, so that they leave starting the daemon and fetching models to the command.

use std::io;
use std::sync::Arc;

use axum::Extension;
use memlace_api::{Error, Result};
use memlace_engine::Scope;
use serde_json::json;
use tokio::net::UnixListener;

use super::request::HttpError;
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
        .layer(Extension(caller));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::output)?;
    let path = Address::of(client.store())?.socket().with_extension(format!("{}.http", std::process::id()));
    // An earlier process with this id may have been killed.
    let _ = std::fs::remove_file(&path);
    let outcome = runtime.block_on(async {
        // Ctrl-C reaches the whole process group, and the parent may want to go on.
        let _ignored = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
        tokio::spawn(axum::serve(UnixListener::bind(&path)?, router).into_future());
        protocol::send(
            io::stdout(),
            &json!({ "socket": path.to_string_lossy(), "store": client.store().to_string_lossy() }),
        )?;
        tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await
    });
    let _ = std::fs::remove_file(&path);
    runtime.shutdown_background();
    outcome.map(drop).map_err(|error| file_error(&path, error))
}
