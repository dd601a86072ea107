//! Reading stored memories again: those that another extractor read, and those that are marked as unread.

use memlace_models::PATTERNS;

use super::{ActiveEmbedder, Core, Mode};
use crate::Result;
use crate::ledger::{Row, STALE};

/// How many memories are extracted again in one transaction.
pub(crate) const REEXTRACT_BATCH: usize = 128;

impl Core {
    /// How the name of an extractor must start for this caller to replace its work. With no models, what the
    /// models made of a memory is left as it is.
    pub(super) fn replaceable(&self, mode: Mode) -> &'static str {
        if self.settings.is_basic(mode) { PATTERNS } else { "" }
    }

    /// Tells from the name of a row's extractor whether `reextract` would read it again.
    pub fn outdated_test(&self, mode: Mode) -> impl Fn(&str) -> bool {
        let (present, replaceable) = (self.extractor.name(mode), self.replaceable(mode));
        move |extractor| extractor != present && extractor.trim_start_matches(STALE).starts_with(replaceable)
    }

    /// How many of a namespace's memories wait for the models, and how many others `reextract` would read again.
    pub fn count_unread_and_outdated(&self, mode: Mode, namespace: &str) -> Result<(usize, usize)> {
        let others = self.ledger.read()?.other_extractors(namespace, &self.extractor.name(mode))?;
        let (mark, is_outdated) = (self.unread_mark(), self.outdated_test(mode));
        let (unread, mut read): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|(name, _)| name.starts_with(&mark));
        read.retain(|(name, _)| is_outdated(name));
        let total = |counts: Vec<(String, usize)>| counts.into_iter().map(|(_, count)| count).sum();
        Ok((total(unread), total(read)))
    }

    /// Reads these rows again, but for those whose words change meanwhile. Returns how many it read.
    pub fn read_again(
        &self,
        mode: Mode,
        embedder: &ActiveEmbedder,
        namespace: &str,
        rows: &[Row],
    ) -> Result<usize> {
        if rows.is_empty() {
            return Ok(0);
        }
        let mode = Mode { defer: false, ..mode };
        let derived = self.derive(mode, embedder, &rows.iter().map(|row| &row.memory).collect::<Vec<_>>())?;
        let (mut writer, mut updated) = (self.write(&[namespace])?, 0);
        for (Row { key, memory: read, .. }, derived) in rows.iter().zip(&derived) {
            let Some(Row { memory, .. }) = writer.row(*key)? else { continue };
            if (&memory.content, &memory.speaker, &memory.session)
                == (&read.content, &read.speaker, &read.session)
            {
                writer.update(*key, &memory, Some(derived))?;
                updated += 1;
            }
        }
        self.commit(writer, &[namespace]).map(|()| updated)
    }
}
