//! `import_memories`: from a file, or from a Mem0 account.

use std::path::PathBuf;

use memlace_api::{Conflict, Error, ErrorKind, ImportOptions, Imported, Priority, Result};
use memlace_engine::import::{Line, Rows};
use memlace_engine::mem0_sync::{DEFAULT_URL, Mem0, importable};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::compact;
use super::tool::{Effect, Tool};
use crate::caller::Caller;

/// Import memories from a file on this machine (an export of Mem0, r3 or memlace, CSV, vCard, Markdown and
/// more), or from the Mem0 account's user `user_id`. Running it again goes on where it stopped.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ImportMemories {
    source: Origin,
    /// For json_file: the file's whole path.
    file_path: Option<PathBuf>,
    /// For mem0_api: the account's key.
    api_key: Option<String>,
    /// For mem0_api: memories a request; 50 by default.
    batch_size: Option<usize>,
    /// A priority for all of them, in place of their own.
    priority: Option<Priority>,
    /// Leave out what is stored already; true by default.
    skip_duplicates: Option<bool>,
    /// Store at once, and let the models read in the background.
    defer: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Origin {
    Mem0Api,
    JsonFile,
}

impl Tool for ImportMemories {
    const NAME: &str = "import_memories";
    const EFFECT: Effect = Effect::Adds;
    const CALLS_OUT: bool = true;

    fn run(self, caller: Caller) -> Result<Value> {
        caller.may_write()?;
        let caller = caller.deferring(self.defer == Some(true));
        let mut options = ImportOptions::default();
        options.conflict = if self.skip_duplicates == Some(false) { Conflict::New } else { Conflict::Skip };
        let imported = match (&self.source, &self.file_path) {
            (Origin::Mem0Api, _) => self.pull(&caller, options)?,
            _ if !caller.is_local => {
                let problem = "over HTTP no file on the server can be named; send the file to /api/import";
                return Err(Error::new(ErrorKind::Forbidden, problem));
            }
            (_, Some(path)) => {
                self.store(&caller, Rows::from_file(path, options, caller.limits()?)?, options)?
            }
            (_, None) => return Err(Error::invalid("json_file needs a file; give `file_path`")),
        };
        Ok(compact(imported))
    }
}

impl ImportMemories {
    fn store(&self, caller: &Caller, mut rows: Rows, options: ImportOptions) -> Result<Imported> {
        let prioritised = |mut line: Line| {
            if let (Some(priority), Ok(mut fields)) = (self.priority, line.object()) {
                fields.insert("priority".to_owned(), json!(priority));
                line.text = Ok(Value::Object(fields).to_string());
            }
            line
        };
        caller.import(options, || Ok(rows.read()?.map(|lines| lines.into_iter().map(prioritised).collect())))
    }

    fn pull(&self, caller: &Caller, options: ImportOptions) -> Result<Imported> {
        // The server's own key is not for its remote callers.
        let own_key = || std::env::var("MEM0_API_KEY").ok().filter(|_| caller.is_local);
        let key = self
            .api_key
            .clone()
            .or_else(own_key)
            .ok_or_else(|| Error::invalid("mem0_api needs a key; give `api_key`"))?;
        let url = std::env::var("MEM0_BASE_URL").unwrap_or_else(|_| DEFAULT_URL.to_owned());
        let mut total = Imported::default();
        Mem0::new(&url, &key)?.each_page(caller.namespace(), self.batch_size.unwrap_or(50), |page| {
            let list = Value::from_iter(page.into_iter().map(importable)).to_string();
            let rows = Rows::from_reader(list.as_bytes(), options, caller.limits()?)?;
            self.store(caller, rows, options).map(|imported| total.absorb(imported))
        })?;
        Ok(total)
    }
}
