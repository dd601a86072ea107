//! The backend of a server that does not hold the store itself.

use std::io::Write;
use std::path::PathBuf;

use memlace_api::{Request, Result};
use memlace_engine::{Limits, Mode};
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use crate::caller::Backend;
use crate::socket::Client;

/// Reaches the store in this folder through its daemon. It connects for each request, since the daemon may
/// restart.
pub(crate) struct DaemonBackend(PathBuf, Mode);

impl DaemonBackend {
    pub fn like(client: &Client) -> Self {
        Self(client.store().to_owned(), client.mode)
    }
}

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
