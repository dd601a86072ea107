//! REST and SPARQL on a private socket, for the program that started this process. The Python and TypeScript packages
//! reach a local store this way, so that they leave starting the daemon and fetching models to the command.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware;
use memlace_api::{Error, Result};
use memlace_engine::{Limits, Mode, Scope};
use parking_lot::Mutex;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::request::{HttpError, namespace_in};
use super::{rest, routes, sparql};
use crate::caller::{Backend, Caller};
use crate::socket::address::{Address, file_error};
use crate::socket::{Client, protocol};

/// Connections to the daemon, which are kept since making one would cost as much as the rest of a call.
struct Pool {
    store: PathBuf,
    mode: Mode,
    idle: Mutex<Vec<Client>>,
}

impl Backend for Pool {
    fn answer(
        &self,
        request: memlace_api::Request,
        out: &mut dyn Write,
        cancellation: &CancellationToken,
    ) -> Result<Box<RawValue>> {
        let idle = self.idle.lock().pop();
        let mut client = idle.map_or_else(|| Client::new(&self.store), Ok)?;
        (client.cancellation, client.mode) = (cancellation.clone(), self.mode);
        // After a failure it is dropped, so that the next call learns of any limit that was raised.
        client.ask(request, out).inspect(|_| self.idle.lock().push(client))
    }

    /// The store's own limit is checked when a request is passed on.
    fn limits(&self) -> Result<Limits> {
        Ok(Limits { request_bytes: usize::MAX, ..Limits::default() })
    }
}

/// Prints where the socket and the store are as a line of JSON, and serves until standard input ends.
pub fn serve_parent(client: &Client, namespace: &str) -> Result<()> {
    let pool = Pool { store: client.store().to_owned(), mode: client.mode, idle: Mutex::default() };
    let caller = Caller::new(Arc::new(pool), Scope::FULL, namespace, "sdk");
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
