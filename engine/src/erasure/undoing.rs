//! Listing users' corrections, and taking one back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Eraser;
use crate::correction::Correction;
use crate::digest::digest;
use crate::records::erasure::note_erasure;
use crate::{Error, Result};

/// A correction that can be undone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Corrected {
    /// A digest of it, so it lasts while others come and go.
    pub id: String,
    /// What it did.
    pub description: String,
}

impl Corrected {
    fn of(correction: &Correction) -> Self {
        let id = format!("c_{:016x}", digest(&[&serde_json::json!(correction).to_string()]));
        Self { id, description: correction.in_words() }
    }
}

impl Eraser<'_> {
    /// The latest corrections, the latest first.
    pub fn corrections(&self, namespace: &str, limit: usize) -> Result<Vec<Corrected>> {
        Ok(self
            .core
            .ledger
            .read()?
            .corrections(namespace, 0)?
            .iter()
            .rev()
            .take(limit)
            .map(Corrected::of)
            .collect())
    }

    /// Deletes a correction, or of equal ones the latest. The graph is then as if it had never been made.
    pub fn undo(&self, namespace: &str, id: &str) -> Result<Corrected> {
        let mut writer = self.core.write(&[namespace])?;
        let mut corrections = writer.corrections(namespace, 0)?;
        let unknown =
            || Error::not_found(format!("no correction has the id {id:?}; `memlace corrections` lists them"));
        let place = corrections.iter().rposition(|it| Corrected::of(it).id == id).ok_or_else(unknown)?;
        let undone = Corrected::of(&corrections.remove(place));
        writer.clear_corrections(namespace)?;
        corrections.iter().try_for_each(|correction| writer.add_correction(namespace, correction))?;
        note_erasure(&mut *writer, namespace, false)?;
        self.core.commit(writer, &[namespace]).map(|()| undone)
    }
}
