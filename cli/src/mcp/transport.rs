//! The two ways to reach the MCP server.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use memlace_engine::{CacheStats, Limits, Mode, Scope};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use super::{Server, Toolset};
use crate::api::operations::Operation;
use crate::door::{Backend, Caller};
use crate::owner::client::Client;
use crate::owner::protocol::Request;
use crate::{Error, Result};

/// Agents sit idle for hours, and not all of them open a new session when theirs has gone.
const IDLE_SESSION: Duration = Duration::from_secs(24 * 60 * 60);

/// The store in this folder, through whichever process owns it at the time.
struct Owned(PathBuf, Mode);

impl Backend for Owned {
    fn answer(
        &self,
        request: Request,
        out: &mut dyn Write,
        departure: &CancellationToken,
    ) -> Result<Box<RawValue>> {
        let mut client = Client::new(&self.0)?;
        (client.departure, client.mode) = (departure.clone(), self.1);
        client.ask(request, out)
    }

    fn limits(&self) -> Result<Limits> {
        Client::new(&self.0)?.limits()
    }
}

/// Serves until standard input ends. Nothing but JSON-RPC goes to standard output.
pub(crate) fn over_stdio(client: &Client, namespace: &str, is_pinned: bool, toolset: Toolset) -> Result<()> {
    let scope = if is_pinned { Scope::FULL.pinned_to(namespace) } else { Scope::FULL };
    let mut caller =
        Caller::new(Arc::new(Owned(client.store().to_owned(), client.mode)), scope, namespace, "mcp");
    caller.is_local = true;
    let server = Server::new(toolset, Some(caller.clone()));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::output)?;
    let outcome = runtime.block_on(async {
        let running = match server.serve(rmcp::transport::stdio()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => {
                return Err(Error::invalid(format!(
                    "no MCP client is talking ({error}); `memlace setup` registers this server with one"
                )));
            }
            Ok(running) => running,
        };
        // Clients give a call only seconds, so models are fetched and loaded ahead of the first.
        // If that fails, the first call says why.
        tokio::spawn(caller.unblock(|caller| caller.call::<CacheStats>(Operation::Warm { refresh: false })));
        running.waiting().await.map(drop).map_err(Error::output)
    });
    runtime.shutdown_background();
    outcome
}

/// The service for `/mcp`. The router around it checks hosts, origins and tokens.
pub(crate) fn over_http(
    toolset: Toolset,
    limits: &Limits,
    closing: CancellationToken,
) -> StreamableHttpService<Server, LocalSessionManager> {
    let server = Server::new(toolset, None);
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(IDLE_SESSION);
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .disable_allowed_origins()
        .with_max_request_body_bytes(limits.request_bytes)
        .with_cancellation_token(closing);
    StreamableHttpService::new(move || Ok(server.clone()), Arc::new(sessions), config)
}
