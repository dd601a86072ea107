//! Every operation, each defined once for the library, the command, HTTP and MCP.

mod call;
mod definition;
mod journal;
mod mem0_sync;
mod memories;
mod store;
mod summaries;
mod wiki;

use std::marker::PhantomData;

use memlace_engine::import::Line;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

pub use self::call::{Call, Request, version_mismatch};
pub use self::summaries::Compactor;
use crate::{Error, ExportRequest, ImportOptions, Imported, Result};

/// What an operation does to the store. A token's scope is checked against it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// It changes no memory.
    Reads,
    /// It may change something.
    Writes,
}

/// An operation on a namespace, ready to be sent. It can only be made with the type of its own reply:
///
/// ```
/// let get: memlace_api::Operation<memlace_api::Memory> = memlace_api::Operation::get("an id".into());
/// ```
///
/// ```compile_fail
/// let get: memlace_api::Operation<memlace_api::Stats> = memlace_api::Operation::get("an id".into());
/// ```
#[derive(Debug)]
pub struct Operation<Reply> {
    call: Call,
    reply: PhantomData<fn() -> Reply>,
}

/// An operation on the whole store. It is sent like any other.
#[derive(Debug)]
pub struct StoreOperation<Reply>(Operation<Reply>);

impl<Reply> Operation<Reply> {
    fn new(call: Call) -> Self {
        Self { call, reply: PhantomData }
    }
}

impl<Reply: DeserializeOwned> Operation<Reply> {
    /// Hands the message to `deliver`, and reads the JSON that comes back as this operation's reply. This is the
    /// only way to get at the message, so no caller chooses a reply's type.
    pub fn send(self, deliver: impl FnOnce(Call) -> Result<Box<RawValue>>) -> Result<Reply> {
        serde_json::from_str(deliver(self.call)?.get()).map_err(version_mismatch)
    }
}

impl Operation<()> {
    /// Exports the namespace. The bytes are streamed ahead of the reply, to the writer that the sender gives.
    pub fn export(request: ExportRequest) -> Self {
        Self::new(Call::Export(request))
    }
}

impl Operation<Imported> {
    /// Stores one batch of an import's rows.
    pub fn import(lines: Vec<Line>, options: ImportOptions) -> Self {
        Self::new(Call::Import { lines, options })
    }
}

impl<Reply> StoreOperation<Reply> {
    fn new(call: Call) -> Self {
        Self(Operation::new(call))
    }
}

impl<Reply> From<StoreOperation<Reply>> for Operation<Reply> {
    fn from(operation: StoreOperation<Reply>) -> Self {
        operation.0
    }
}

fn json(reply: impl Serialize) -> Result<Box<RawValue>> {
    to_raw_value(&reply).map_err(Error::output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_has_a_name_an_access_and_a_reply_of_its_own() {
        let pruned = Operation::prune().send(|call| {
            assert_eq!((call.name(), call.access()), ("prune", Access::Writes));
            json(3)
        });
        assert_eq!(pruned.ok(), Some(3));
    }

    #[test]
    fn a_reply_of_another_type_means_another_version() {
        let error = Operation::prune().send(|_| json("three")).expect_err("it is no count");
        assert_eq!(error.kind(), crate::ErrorKind::Incompatible);
    }

    #[test]
    fn the_request_to_stop_keeps_its_form() {
        let request: Request =
            serde_json::from_str(r#"{"namespace": "", "call": "Stop"}"#).expect("a request");
        assert!(matches!(request.call, Call::Stop));
    }
}
