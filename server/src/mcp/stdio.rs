//! The MCP server on standard input and output.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use memlace_api::{Error, Operation, Request, Result};
use memlace_engine::{Limits, Mode, Scope};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio_util::sync::CancellationToken;

use super::{Server, Toolset, message};
use crate::caller::{Backend, Caller};
use crate::socket::client::Client;
use crate::socket::protocol;

/// This only bounds memory. The store has a lower limit, and its refusal names that setting.
const LONGEST_LINE: usize = 256 << 20;

/// Reaches the store in this folder through its daemon. It connects for each request, since the daemon may
/// restart.
struct DaemonBackend(PathBuf, Mode);

impl Backend for DaemonBackend {
    fn answer(
        &self,
        request: Request,
        out: &mut dyn Write,
        cancellation: &CancellationToken,
    ) -> Result<Box<RawValue>> {
        let mut client = Client::new(&self.0)?;
        (client.cancellation, client.mode) = (cancellation.clone(), self.1);
        client.ask(request, out)
    }

    fn limits(&self) -> Result<Limits> {
        Client::new(&self.0)?.limits()
    }
}

/// Serves until standard input ends. Nothing but JSON-RPC goes to standard output.
pub fn over_stdio(client: &Client, namespace: &str, is_pinned: bool, toolset: Toolset) -> Result<()> {
    let scope = if is_pinned { Scope::FULL.pinned_to(namespace) } else { Scope::FULL };
    let mut caller =
        Caller::new(Arc::new(DaemonBackend(client.store().to_owned(), client.mode)), scope, namespace, "mcp");
    caller.is_local = true;
    let server = Server::new(toolset, Some(caller.clone()));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::output)?;
    let transport = Stdio::start().map_err(Error::output)?;
    let outcome = runtime.block_on(async {
        let running = match server.serve(transport).await {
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
        tokio::spawn(caller.unblock(|caller| caller.call(Operation::warm(false))));
        running.waiting().await.map(drop).map_err(Error::output)
    });
    runtime.shutdown_background();
    outcome
}

/// One message a line, each way.
struct Stdio(UnboundedReceiver<ClientJsonRpcMessage>);

impl Stdio {
    fn start() -> io::Result<Self> {
        let (sender, receiver) = mpsc::unbounded_channel();
        std::thread::Builder::new().name("stdin".to_owned()).spawn(move || read_lines(&sender))?;
        Ok(Self(receiver))
    }
}

/// Passes on each message of standard input, and answers those that cannot be read.
fn read_lines(server: &UnboundedSender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let read = match input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line)? {
            0 => return Ok(()),
            LONGEST_LINE if !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                let problem = format_args!("it is over {LONGEST_LINE} bytes long");
                Err(message::refusal(&line, ErrorCode::INVALID_REQUEST, problem))
            }
            _ if line.trim_ascii().is_empty() => continue,
            _ => message::read(&line),
        };
        match read {
            Ok(Some(message)) => server.send(message).map_err(|_| io::ErrorKind::BrokenPipe)?,
            Ok(None) => {}
            Err(refusal) => write_line(&refusal)?,
        }
    }
}

fn write_line(message: &impl Serialize) -> io::Result<()> {
    let mut out = io::stdout().lock();
    protocol::send(&mut out, message).and_then(|()| out.flush())
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
