//! The async form of the API. Each method runs the blocking method of the same name on another thread.

use std::io::Write;
use std::sync::Arc;

use crate::{Error, ErrorKind, ExportRequest, Reranker, Result, blocking};

/// An open store. Clones share it, and it closes when the last clone or [`Namespace`] is dropped.
#[derive(Debug, Clone)]
pub struct StoreHandle(pub(crate) blocking::StoreHandle);

/// One namespace of a store: a user's, an agent's or a project's memories.
#[derive(Debug, Clone)]
pub struct Namespace(pub(crate) blocking::Namespace);

/// Runs work that blocks, off the async runtime. Dropping the future does not stop it.
pub async fn unblock<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let stopped = || Error::new(ErrorKind::Storage, "the operation's thread stopped; try again");
    let (reply, answer) = tokio::sync::oneshot::channel();
    let job = move || drop(reply.send(work()));
    match tokio::runtime::Handle::try_current() {
        Ok(runtime) => drop(runtime.spawn_blocking(job)),
        Err(_) => drop(std::thread::Builder::new().spawn(job).map_err(|_| stopped())?),
    }
    answer.await.map_err(|_| stopped())?
}

impl From<blocking::StoreHandle> for StoreHandle {
    fn from(handle: blocking::StoreHandle) -> Self {
        Self(handle)
    }
}

impl StoreHandle {
    /// The same store, with `mode` overriding its settings for intelligence and precision.
    #[doc(hidden)]
    pub fn in_mode(&self, mode: memlace_engine::Mode) -> Self {
        Self(self.0.in_mode(mode))
    }

    /// A namespace, by any non-empty name. It exists once it has a memory.
    pub fn namespace(&self, name: impl Into<String>) -> Namespace {
        Namespace(self.0.namespace(name))
    }
}

impl Namespace {
    /// The same namespace, with `reranker` in the cross-encoder's place for searches that rerank.
    pub fn with_reranker(self, reranker: Arc<dyn Reranker>) -> Self {
        Self(self.0.with_reranker(reranker))
    }

    /// Streams the namespace to `out`, and gives `out` back. A format alone is a request too.
    pub async fn export<W: Write + Send + 'static>(
        &self,
        request: impl Into<ExportRequest>,
        out: W,
    ) -> Result<W> {
        let (namespace, request) = (self.0.clone(), request.into());
        unblock(move || namespace.export(request, out)).await
    }

    /// Reads old memories again with the present model and names. Returns how many it read.
    pub async fn reextract(&self) -> Result<usize> {
        let namespace = self.0.clone();
        unblock(move || namespace.reextract()).await
    }
}
