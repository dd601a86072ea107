//! What MCP and HTTP share: a caller, the namespaces that it may use, and its arguments.

use std::io::{self, Write};
use std::sync::Arc;

use memlace_api::{
    Access, Call, Error, ErrorKind, ExportRequest, ImportOptions, Imported, NamespaceSummary, NewMemory,
    Operation, Request, Result, StoreOperation,
};
use memlace_engine::import::Line;
use memlace_engine::{EVERY_NAMESPACE, Limits, Mode, Pending, Scope};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use crate::arguments::project_name;

/// Where requests go: to a store in this process, or to the daemon through its socket.
pub(crate) trait Backend: Send + Sync {
    /// Carries out a request. A long query is stopped once `cancellation` is cancelled.
    fn answer(
        &self,
        request: Request,
        out: &mut dyn Write,
        cancellation: &CancellationToken,
    ) -> Result<Box<RawValue>>;
    fn limits(&self) -> Result<Limits>;
}

/// A client of HTTP or MCP. All of its operations go through this type, which enforces its scope.
#[derive(Clone)]
pub(crate) struct Caller {
    backend: Arc<dyn Backend>,
    scope: Scope,
    namespace: String,
    /// Whether the caller named the namespace, rather than leaving it to the server.
    has_chosen: bool,
    /// The `written_by` of the memories that it stores.
    pub name: String,
    /// Whether it started this process. Only such a caller may name files on this machine.
    pub is_local: bool,
    mode: Mode,
    cancellation: CancellationToken,
}

impl Caller {
    /// If the scope does not include `default_namespace`, the scope's first namespace takes its place.
    pub fn new(backend: Arc<dyn Backend>, scope: Scope, default_namespace: &str, name: &str) -> Self {
        let first = scope.namespaces.iter().flatten().next().filter(|_| !scope.reaches(default_namespace));
        Self {
            namespace: first.map_or(default_namespace, String::as_str).to_owned(),
            backend,
            scope,
            has_chosen: false,
            name: name.to_owned(),
            is_local: false,
            mode: Mode::default(),
            cancellation: CancellationToken::new(),
        }
    }

    /// The same caller in the namespace that it names, if it names one.
    pub fn within(self, namespace: Option<String>) -> Self {
        match namespace {
            Some(namespace) => Self { namespace, has_chosen: true, ..self },
            None => self,
        }
    }

    /// The same caller, which with `defer` does not wait for the models to read what it writes.
    pub fn deferring(self, defer: bool) -> Self {
        Self { mode: Mode { defer, ..self.mode }, ..self }
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn may_write(&self) -> Result<()> {
        self.scope.check(&self.namespace, true)
    }

    pub fn limits(&self) -> Result<Limits> {
        self.backend.limits()
    }

    /// Runs `work` off the async runtime. Dropping the future stops any SPARQL query in it.
    pub async fn unblock<T: Send + 'static>(
        mut self,
        work: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.cancellation = CancellationToken::new();
        let _cancel_on_drop = self.cancellation.clone().drop_guard();
        let stopped = |_| Error::new(ErrorKind::Storage, "the operation's thread stopped; try again");
        tokio::task::spawn_blocking(|| work(self)).await.map_err(stopped)?
    }

    pub fn call<T: DeserializeOwned>(&self, operation: impl Into<Operation<T>>) -> Result<T> {
        self.in_scope(operation.into(), &mut io::sink())
    }

    /// The name of the project that the caller gives. Only a local caller may give a folder instead.
    pub fn project(&self, given: Option<String>) -> Result<Option<String>> {
        // Models write an empty text for what they mean to leave out.
        given
            .filter(|given| !given.is_empty())
            .map(|given| if self.is_local { project_name(&given) } else { Ok(given) })
            .transpose()
    }

    /// Marks a memory with this caller's name, unless it has one.
    pub fn attributed(&self, mut memory: NewMemory) -> NewMemory {
        memory.written_by.get_or_insert_with(|| self.name.clone());
        memory
    }

    pub fn export(&self, request: ExportRequest, out: &mut dyn Write) -> Result<()> {
        self.in_scope(Operation::export(request), out)
    }

    /// Rows keep their own namespaces only for a caller that named none and may use all.
    pub fn import(
        &self,
        mut options: ImportOptions,
        mut next: impl FnMut() -> Result<Option<Vec<Line>>>,
    ) -> Result<Imported> {
        self.may_write()?;
        options.ignore_row_namespaces = self.has_chosen || self.scope.namespaces.is_some();
        let mut total = Imported::default();
        while let Some(lines) = next()? {
            total.absorb(self.call(Operation::import(lines, options))?);
        }
        Ok(total)
    }

    pub fn namespaces(&self) -> Result<Vec<NamespaceSummary>> {
        let mut found = self.unchecked(StoreOperation::namespaces())?;
        found.retain(|namespace| self.scope.reaches(&namespace.name));
        Ok(found)
    }

    /// This tells of every namespace, so it is only for a caller that reaches them all.
    pub fn pending(&self) -> Result<Pending> {
        self.unchecked(StoreOperation::pending())
    }

    /// The caller in each namespace that it reaches, or only in the one that it named.
    pub fn in_each_namespace(&self) -> Result<Vec<Self>> {
        if self.has_chosen && self.namespace != EVERY_NAMESPACE {
            return Ok(vec![self.clone()]);
        }
        Ok(self.namespaces()?.into_iter().map(|found| self.clone().within(Some(found.name))).collect())
    }

    /// Deletes what has expired in [each namespace](Self::in_each_namespace), and returns how many memories
    /// that was.
    pub fn prune(&self) -> Result<usize> {
        self.in_each_namespace()?.iter().map(|caller| caller.call(Operation::prune())).sum()
    }

    /// The same caller in the namespace that holds a memory, if it left the choice open and memlace
    /// generated the id.
    pub fn in_namespace_of(&self, id: &str) -> Result<Self> {
        if self.has_chosen {
            return Ok(self.clone());
        }
        let own = &self.namespace;
        let question = StoreOperation::holders_of(id.to_owned(), own.clone());
        let mut holders = self.unchecked(question)?;
        holders.retain(|holder| self.scope.reaches(&holder.namespace));
        if holders.is_empty() || holders.iter().any(|holder| holder.namespace == *own) {
            return Ok(self.clone());
        }
        holders.retain(|holder| holder.is_addressable);
        match holders.len() {
            0 => Err(Error::not_found(format!(
                "no memory has the id {id:?} in the namespace {own:?}, and that id is not unique across namespaces; name one to look in"
            ))),
            1 => Ok(self.clone().within(holders.pop().map(|holder| holder.namespace))),
            count => Err(Error::invalid(format!(
                "{count} namespaces have a memory with the id {id:?}; name one of them"
            ))),
        }
    }

    /// Runs an operation on the whole store, with no check of the scope. The reply must be filtered by the
    /// scope.
    fn unchecked<T: DeserializeOwned>(&self, operation: StoreOperation<T>) -> Result<T> {
        Operation::from(operation).send(|call| self.deliver(call, &mut io::sink()))
    }

    fn in_scope<T: DeserializeOwned>(&self, operation: Operation<T>, out: &mut dyn Write) -> Result<T> {
        operation.send(|mut call| {
            self.scope.check(&self.namespace, call.access() == Access::Writes)?;
            if !self.scope.write {
                call.keep_no_text();
            }
            self.deliver(call, out)
        })
    }

    fn deliver(&self, call: Call, out: &mut dyn Write) -> Result<Box<RawValue>> {
        let (namespace, client) = (self.namespace.clone(), Some(self.name.clone()));
        self.backend.answer(Request { namespace, call, client, mode: self.mode }, out, &self.cancellation)
    }
}

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;

    use super::*;

    /// Records the namespace of each request, and replies with a count of 0.
    #[derive(Default)]
    struct Recorder(Mutex<Vec<String>>);

    impl Backend for Recorder {
        fn answer(
            &self,
            request: Request,
            _: &mut dyn Write,
            _: &CancellationToken,
        ) -> Result<Box<RawValue>> {
            self.0.lock().push(request.namespace);
            serde_json::value::to_raw_value(&0).map_err(Error::output)
        }

        fn limits(&self) -> Result<Limits> {
            Ok(Limits::default())
        }
    }

    #[test]
    fn nothing_outside_the_scope_reaches_the_store() {
        let store = Arc::new(Recorder::default());
        let caller = |write| {
            Caller::new(
                store.clone(),
                Scope { namespaces: Some(vec!["ann".to_owned()]), write },
                "default",
                "test",
            )
        };
        let prune = |caller: Caller| caller.call(Operation::prune()).map_err(|error| error.kind());
        assert_eq!(prune(caller(true)), Ok(0));
        assert_eq!(prune(caller(false)), Err(ErrorKind::Forbidden));
        assert_eq!(prune(caller(true).within(Some("bob".to_owned()))), Err(ErrorKind::Forbidden));
        assert_eq!(*store.0.lock(), ["ann"]);
    }
}
