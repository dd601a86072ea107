//! Importing, in both forms of the API.

use std::io::Read;
use std::path::Path;

use memlace_engine::import::Rows;

use crate::asynchronous::unblock;
use crate::{ImportOptions, Imported, Namespace, Result, blocking};

impl blocking::Namespace {
    /// Reads memories from a stream in any [`ImportFormat`](crate::ImportFormat) but SQLite and ZIP. Good rows
    /// are kept, and bad ones are reported by line. A second run stores only what the first did not.
    pub fn import(&self, input: impl Read, options: ImportOptions) -> Result<Imported> {
        self.import_rows(Rows::from_reader(input, options, self.store.config().limits.clone())?, options)
    }

    /// Like [`import`](Self::import), from a file. It is the `source` of a text's memories.
    pub fn import_file(&self, path: impl AsRef<Path>, options: ImportOptions) -> Result<Imported> {
        self.import_rows(
            Rows::from_file(path.as_ref(), options, self.store.config().limits.clone())?,
            options,
        )
    }

    fn import_rows(&self, mut rows: Rows, options: ImportOptions) -> Result<Imported> {
        let mut total = Imported::default();
        while let Some(lines) = rows.read()? {
            total.absorb(self.store.import(&self.name, &lines, options, None)?);
        }
        Ok(total)
    }
}

impl Namespace {
    /// Reads memories from a stream in any [`ImportFormat`](crate::ImportFormat) but SQLite and ZIP. Good rows
    /// are kept, and bad ones are reported by line. A second run stores only what the first did not.
    pub async fn import(
        &self,
        input: impl Read + Send + 'static,
        options: ImportOptions,
    ) -> Result<Imported> {
        let namespace = self.0.clone();
        unblock(move || namespace.import(input, options)).await
    }

    /// Like [`import`](Self::import), from a file. It is the `source` of a text's memories.
    pub async fn import_file(&self, path: impl AsRef<Path>, options: ImportOptions) -> Result<Imported> {
        let (namespace, path) = (self.0.clone(), path.as_ref().to_owned());
        unblock(move || namespace.import_file(path, options)).await
    }
}
