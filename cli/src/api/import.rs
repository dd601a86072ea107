//! Importing, in both forms of the API.

use std::io::BufRead;

use memlace_engine::import::Batches;

use super::{Namespace, blocking, unblock};
use crate::{ImportOptions, Imported, Result};

impl blocking::Namespace {
    /// Reads memories from JSON Lines. Good rows are kept, and bad ones are reported by line.
    pub fn import(&self, input: impl BufRead, options: ImportOptions) -> Result<Imported> {
        let mut batches = Batches::new(input, self.store.config().limits.clone());
        let mut total = Imported::default();
        while let Some(lines) = batches.read()? {
            total.absorb(self.store.import(&self.name, &lines, options)?);
        }
        Ok(total)
    }
}

impl Namespace {
    /// Reads memories from JSON Lines. Good rows are kept, and bad ones are reported by line.
    pub async fn import(
        &self,
        input: impl BufRead + Send + 'static,
        options: ImportOptions,
    ) -> Result<Imported> {
        let namespace = self.0.clone();
        unblock(move || namespace.import(input, options)).await
    }
}
