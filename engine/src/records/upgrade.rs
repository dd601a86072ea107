//! Bringing what an earlier format stored up to the present one, on either kind of ledger.

use super::erasure::{note_erasure, note_erasure_everywhere};
use super::tokens::token_entries;
use crate::ids::{fingerprint, hashed_id_prefix, is_of_mem0_agent, random_id};
use crate::ledger::{Derived, FORMAT_VERSION, Ledger, Reader, Record, Row, Writer};
use crate::records::sections::{Edits, Masks, upgrade_withheld_text};
use crate::{Mem0Owner, Memory, Result};

/// The format that the rows are in. The tables have a number of their own, as a team's rows are
/// upgraded once and each replica's tables apart.
const ROW_FORMAT: &str = "row format";
const PAGE: usize = 500;
const CLIENT_WITHOUT_TOKEN: &str = "http";
const USUAL_NAMESPACE: &str = "default";

fn is_current(reader: &dyn Reader) -> Result<bool> {
    Ok(reader.meta(ROW_FORMAT)?.is_some_and(|format| format == FORMAT_VERSION.to_string()))
}

/// Upgrades the rows in one transaction, unless that has been done.
pub(crate) fn upgrade_rows(ledger: &dyn Ledger) -> Result<()> {
    if is_current(&*ledger.read()?)? {
        return Ok(());
    }
    let mut writer = ledger.write()?;
    // Another replica may have come first.
    if !is_current(&*writer)? {
        upgrade_memories(&mut *writer)?;
        upgrade_withheld_text(&mut *writer)?;
        // Format 1 left copies of rows in the unused parts of its pages.
        if writer.head()? > 0 {
            note_erasure_everywhere(&mut *writer)?;
        }
        writer.set_meta(ROW_FORMAT, &FORMAT_VERSION.to_string())?;
    }
    writer.commit()
}

/// Format 1 left metadata out of a fingerprint, gave none to a memory with a source, and did not record
/// which memories Mem0's clients wrote.
fn upgrade_memories(writer: &mut dyn Writer) -> Result<()> {
    let mut http_clients: Vec<_> = token_entries(writer)?.into_iter().map(|(_, token)| token.name).collect();
    http_clients.push(CLIENT_WITHOUT_TOKEN.to_owned());
    for (namespace, _) in writer.memory_counts()? {
        let mut page = writer.rows(&namespace, 0, PAGE)?;
        while let Some(last) = page.last().map(|row| row.key) {
            for Row { key, memory, .. } in page {
                match likely_mem0_owner(&memory, &http_clients) {
                    None => writer.set_fingerprint(key, fingerprint(&memory).as_deref())?,
                    mem0_owner => writer.update(key, &Memory { mem0_owner, ..memory }, None)?,
                }
            }
            page = writer.rows(&namespace, last, PAGE)?;
        }
    }
    Ok(())
}

/// Format 1 cannot tell Mem0's routes from REST. What either stored for a user, an agent or a run counts as
/// Mem0's, or else an app that deletes a user would leave their older memories behind.
fn likely_mem0_owner(memory: &Memory, http_clients: &[String]) -> Option<Mem0Owner> {
    let came_over_http = memory.written_by.as_ref().is_some_and(|client| http_clients.contains(client));
    let has_agent = is_of_mem0_agent(&memory.id);
    match memory.namespace.as_str() {
        _ if memory.source.is_some() || !(came_over_http || has_agent) => None,
        USUAL_NAMESPACE => (has_agent || memory.session.is_some()).then_some(Mem0Owner::Agent),
        _ => Some(Mem0Owner::User),
    }
}

/// Gives a redacted memory a random id, if format 1 may have made its id from its text. Whatever names
/// the memory follows. Returns the id that it has now.
pub(crate) fn replace_hashed_id(writer: &mut dyn Writer, memory: &Memory) -> Result<String> {
    let (namespace, old) = (memory.namespace.as_str(), memory.id.as_str());
    let Some((prefix, row)) = hashed_id_prefix(memory).zip(writer.find(namespace, old)?) else {
        return Ok(old.to_owned());
    };
    let new = random_id(prefix, memory);
    let follow =
        |ids: &mut [String]| ids.iter_mut().filter(|id| *id == old).for_each(|id| id.clone_from(&new));
    let renamed = |mut memory: Memory| {
        follow(std::slice::from_mut(&mut memory.id));
        follow(&mut memory.supersedes);
        memory.supersedes.sort();
        memory
    };

    // A new row, so that a copy in Mem0 is deleted and sent again under the new id.
    let (versions, accesses) = (writer.versions(row.key)?, writer.accesses(namespace)?);
    let vectors = writer.vectors(row.key)?.map(|vectors| vectors.values).unwrap_or_default();
    writer.delete(namespace, row.key)?;
    let key = writer.insert(
        &renamed(row.memory),
        &Derived { analysis: row.analysis, extractor: row.extractor, vectors, earlier: Some(Vec::new()) },
    )?;
    versions
        .into_iter()
        .try_for_each(|(version, until)| writer.keep_version(key, &renamed(version), until))?;
    let own = accesses.into_iter().find(|(counted, _)| *counted == row.key);
    own.map_or(Ok(()), |(_, count)| writer.add_accesses(key, count))?;
    move_section_records(writer, namespace, old, &new)?;

    let mut successors = Vec::new();
    writer.each_row(namespace, &mut |row| {
        successors.extend(row.memory.supersedes.iter().any(|id| id == old).then_some(row));
        Ok(())
    })?;
    for Row { key, memory, .. } in successors {
        let versions = writer.versions(key)?;
        writer.clear_versions(key)?;
        versions
            .into_iter()
            .try_for_each(|(version, until)| writer.keep_version(key, &renamed(version), until))?;
        writer.update(key, &renamed(memory), None)?;
    }

    let before = writer.corrections(namespace, 0)?;
    let mut corrections = before.clone();
    for correction in &mut corrections {
        correction.change_memory_ids(|ids| {
            follow(ids);
            Ok(())
        })?;
    }
    if corrections != before {
        writer.clear_corrections(namespace)?;
        corrections.iter().try_for_each(|correction| writer.add_correction(namespace, correction))?;
    }
    note_erasure(writer, namespace, false).map(|()| new)
}

/// Moves a section's masks and edits to its new id.
fn move_section_records(writer: &mut dyn Writer, namespace: &str, old: &str, new: &str) -> Result<()> {
    if let Some(mut masks) = Masks::get(writer, namespace, old)? {
        masks.remove(writer, namespace)?;
        new.clone_into(&mut masks.id);
        masks.put(writer, namespace)?;
    }
    let Some(mut edits) = Edits::get(writer, namespace, old)? else { return Ok(()) };
    edits.remove(writer, namespace)?;
    new.clone_into(&mut edits.id);
    edits.put(writer, namespace)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::memory;

    #[test]
    fn what_came_over_http_for_a_user_or_a_run_counts_as_mem0s() {
        let owner = |namespace: &str, client: &str, session: Option<&str>| {
            let written = Memory {
                namespace: namespace.to_owned(),
                written_by: Some(client.to_owned()),
                session: session.map(str::to_owned),
                ..memory("I like tea.")
            };
            likely_mem0_owner(&written, &["http".to_owned(), "app".to_owned()])
        };
        assert_eq!(owner("ann", "http", None), Some(Mem0Owner::User));
        assert_eq!(owner("ann", "app", None), Some(Mem0Owner::User));
        assert_eq!(owner("default", "app", Some("r1")), Some(Mem0Owner::Agent));
        assert_eq!(owner("default", "app", None), None);
        assert_eq!(owner("ann", "cli", Some("r1")), None);
    }
}
