//! What format 1 recorded of forgotten and redacted text, in the present form.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::files::SyncedFile;
use super::forgotten::ForgottenSection;
use super::mask::Secret;
use crate::digest::digest;
use crate::ledger::{Record, Writer};
use crate::{Memory, Result};

#[derive(Serialize, Deserialize)]
struct Rule {
    id: String,
    /// `None` once its file had lost the text.
    path: Option<String>,
    what: What,
}

#[derive(Serialize, Deserialize)]
enum What {
    Lines { digests: BTreeSet<u64>, telling: usize },
    Text { digest: u64, bytes: usize },
}

impl Record for Rule {
    const KIND: &str = "withheld text";

    fn name(&self) -> String {
        self.id.clone()
    }
}

/// A redacted text's digest. Only its file can tell where the text stood, so it is kept until the next
/// sync of that file puts a mask in its place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DigestedSecret {
    id: String,
    pub path: String,
    digest: u64,
    bytes: usize,
}

impl Record for DigestedSecret {
    const KIND: &str = "redacted digest";

    fn name(&self) -> String {
        self.id.clone()
    }
}

impl DigestedSecret {
    /// The text, if the section holds it.
    pub fn found_in(&self, section: &Memory) -> Option<Secret> {
        let mut found = None;
        section.clone().rewrite(&mut |text| {
            let mut windows = text.char_indices().filter_map(|(at, _)| text.get(at..at + self.bytes));
            found = found
                .take()
                .or_else(|| windows.find(|window| digest(&[window]) == self.digest).map(Secret::literal));
        });
        found
    }
}

/// Converts the records of every namespace.
pub(crate) fn upgrade_withheld_text(writer: &mut dyn Writer) -> Result<()> {
    for (key, Rule { id, path, what }) in Rule::keyed(writer)? {
        writer.remove_meta(&key)?;
        match (what, path) {
            (What::Lines { digests: lines, telling }, path) => {
                let path = path.unwrap_or_default();
                ForgottenSection { id, path, lines, telling, ..ForgottenSection::default() }
                    .put_beside(writer, &key)?;
            }
            (What::Text { digest, bytes }, Some(path)) => {
                SyncedFile { path: path.clone(), stamp: None }.put_beside(writer, &key)?;
                DigestedSecret { id, path, digest, bytes }.put_beside(writer, &key)?;
            }
            (What::Text { .. }, None) => {}
        }
    }
    Ok(())
}
