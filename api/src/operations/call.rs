//! An operation as a message to the daemon, and what the daemon does with it.

use std::io::{BufWriter, Write};

use memlace_engine::Mode;
use memlace_engine::import::Line;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::journal::JournalCall;
use super::mem0_sync::Mem0SyncCall;
use super::memories::MemoryCall;
use super::store::StoreCall;
use super::summaries::SummaryCall;
use super::wiki::WikiCall;
use super::{Access, json};
use crate::blocking::StoreHandle;
use crate::{Error, ErrorKind, ExportRequest, ImportOptions, Result};

const EXPORT_BUFFER: usize = 64 << 10;

/// A call, with its namespace and its caller.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    /// The namespace to work in. Operations on the whole store ignore it.
    pub namespace: String,
    /// What to do.
    pub call: Call,
    /// The caller's name, which becomes the `written_by` of imported rows that have none.
    #[serde(default)]
    pub client: Option<String>,
    /// How the caller wants the models used.
    #[serde(default)]
    pub mode: Mode,
}

/// Any operation with its arguments. [`Operation`](super::Operation) makes these, and knows their replies.
#[derive(Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is documented at its constructor")]
pub enum Call {
    Memory(Box<MemoryCall>),
    Store(Box<StoreCall>),
    Mem0Sync(Box<Mem0SyncCall>),
    Journal(Box<JournalCall>),
    Wiki(Box<WikiCall>),
    Summary(Box<SummaryCall>),
    Import {
        lines: Vec<Line>,
        options: ImportOptions,
    },
    Export(ExportRequest),
    /// Asks the daemon to shut down. Every version of it must be able to read this.
    Stop,
}

impl Call {
    /// Keeps a read from storing its caller's text. Only `ask` does that: it records unanswered questions for
    /// `dream`.
    pub fn keep_no_text(&mut self) {
        if let Self::Journal(call) = self
            && let JournalCall::ask { question } = &mut **call
        {
            question.counts_as_access = false;
        }
    }

    /// The operation's name, without any of its arguments.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Memory(call) => call.name(),
            Self::Store(call) => call.name(),
            Self::Mem0Sync(call) => call.name(),
            Self::Journal(call) => call.name(),
            Self::Wiki(call) => call.name(),
            Self::Summary(call) => call.name(),
            Self::Import { .. } => "import",
            Self::Export(_) => "export",
            Self::Stop => "stop",
        }
    }

    /// Whether it reads or writes.
    pub fn access(&self) -> Access {
        match self {
            Self::Memory(call) => call.access(),
            Self::Store(call) => call.access(),
            Self::Mem0Sync(call) => call.access(),
            Self::Journal(call) => call.access(),
            Self::Wiki(call) => call.access(),
            Self::Summary(call) => call.access(),
            Self::Export(_) => Access::Reads,
            Self::Import { .. } | Self::Stop => Access::Writes,
        }
    }
}

impl Request {
    /// A request from the `memlace` command.
    pub fn new(namespace: &str, call: Call) -> Self {
        Self { namespace: namespace.to_owned(), call, client: Some("cli".to_owned()), mode: Mode::default() }
    }

    /// Carries it out, and gives the reply as JSON. An export's bytes go to `out`.
    pub fn run(self, handle: &StoreHandle, out: &mut dyn Write) -> Result<Box<RawValue>> {
        let Self { namespace, call, client, mode } = self;
        let handle = &handle.in_mode(mode);
        let store = &handle.store;
        if !matches!(call, Call::Stop) {
            store.restore_deleted_views();
        }
        match call {
            Call::Memory(call) => call.run(&handle.namespace(namespace)),
            Call::Store(call) => call.run(handle),
            Call::Mem0Sync(call) => call.run(&handle.namespace(namespace)),
            Call::Journal(call) => call.run(&handle.namespace(namespace)),
            Call::Wiki(call) => call.run(&handle.namespace(namespace)),
            Call::Summary(call) => call.run(&handle.namespace(namespace)),
            Call::Import { lines, options } => {
                json(store.import(&namespace, &lines, options, client.as_deref())?)
            }
            Call::Export(request) => {
                json(store.export(&namespace, request, &mut BufWriter::with_capacity(EXPORT_BUFFER, out))?)
            }
            Call::Stop => json(true),
        }
    }
}

/// The error for a message that cannot be parsed. One version can always read its own messages.
pub fn version_mismatch(cause: serde_json::Error) -> Error {
    let problem =
        format!("the daemon is another version of memlace ({cause}); run `memlace stop`, and try again");
    Error::new(ErrorKind::Incompatible, problem)
}
