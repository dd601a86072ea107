//! The ids that memlace gives to memories, and the fingerprints by which it knows a text again.
//!
//! An id is random, because it survives a redaction and must not give the removed text away. A fingerprint is
//! computed again at every change.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Memory;

/// What the ids of files' sections start with.
pub(crate) const SECTION_ID: &str = "t_";
/// What other ids start with.
pub(crate) const MEMORY_ID: &str = "m_";
const DIGITS: usize = 12;
/// Longer than any id that format 1 made from a source's text, which tells the two apart.
const DIGITS_WITH_SOURCE: usize = 18;
const DIGITS_OF_HASHED_SECTION: usize = 16;
const DIGITS_OF_MEM0_AGENT: usize = 16;

/// A new id for a memory.
pub(crate) fn random_id(prefix: &str, memory: &Memory) -> String {
    let digits = if memory.source.is_some() { DIGITS_WITH_SOURCE } else { DIGITS };
    format!("{prefix}{}", &uuid::Uuid::new_v4().simple().to_string()[..digits])
}

fn has_form(id: &str, prefix: &str, length: usize) -> bool {
    let digits = id.strip_prefix(prefix);
    digits
        .is_some_and(|digits| digits.len() == length && digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// The prefix of an id that format 1 may have made from the memory's text, and that could confirm a guess at it.
pub(crate) fn hashed_id_prefix(memory: &Memory) -> Option<&'static str> {
    let forms = [(SECTION_ID, DIGITS_OF_HASHED_SECTION), (MEMORY_ID, DIGITS)];
    let form = forms.into_iter().find(|(prefix, length)| has_form(&memory.id, prefix, *length));
    form.filter(|_| memory.source.is_some()).map(|(prefix, _)| prefix)
}

/// Whether the id has the form that format 1 gave only to what a Mem0 client stored for an agent or an app.
pub(crate) fn is_of_mem0_agent(id: &str) -> bool {
    has_form(id, MEMORY_ID, DIGITS_OF_MEM0_AGENT)
}

/// A hash by which a duplicate is found: the same text said again, or the same piece of a file read again. A
/// memory with a caller's own id and no source is never a duplicate, so it has none.
pub(crate) fn fingerprint(memory: &Memory) -> Option<Vec<u8>> {
    let parts = match &memory.source {
        Some(source) => vec![json!(source.path), json!(memory.content)],
        None if memory.id.is_empty()
            || has_form(&memory.id, MEMORY_ID, DIGITS)
            || is_of_mem0_agent(&memory.id) =>
        {
            let metadata = (!memory.metadata.is_empty()).then(|| json!(memory.metadata));
            let said = [json!(memory.speaker), json!(memory.session), json!(memory.content.trim())];
            let owner = memory.mem0_owner.map(|owner| json!(owner));
            // A turn is known by its session, in which a hook and a transcript may give it different folders.
            let is_turn = memory.role.is_some() && memory.session.is_some();
            let project = memory.project.as_ref().filter(|_| !is_turn).map(|project| json!([project]));
            said.into_iter().chain(metadata).chain(owner).chain(project).collect()
        }
        None => return None,
    };
    let mut parts = Value::from(parts);
    parts.sort_all_objects();
    Some(Sha256::digest(parts.to_string()).to_vec())
}

/// The file that a memory mirrors a section of.
pub(crate) fn mirrored_path(memory: &Memory) -> Option<&str> {
    memory.source.as_ref().filter(|_| memory.id.starts_with(SECTION_ID)).map(|source| source.path.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::memory;

    #[test]
    fn a_fingerprint_ignores_outer_spaces_but_not_the_speaker_or_the_project() {
        let plain = fingerprint(&memory("Tea."));
        assert!(plain.is_some() && plain == fingerprint(&memory(" Tea.\n")));
        assert_ne!(plain, fingerprint(&Memory { speaker: Some("Ada".into()), ..memory("Tea.") }));
        assert_ne!(plain, fingerprint(&Memory { project: Some("kite".into()), ..memory("Tea.") }));
    }

    #[test]
    fn a_generated_id_keeps_the_fingerprint_and_a_chosen_one_has_none() {
        let tea = memory("Tea.");
        assert_eq!(fingerprint(&Memory { id: random_id(MEMORY_ID, &tea), ..tea.clone() }), fingerprint(&tea));
        assert_eq!(fingerprint(&Memory { id: "mine".into(), ..tea }), None);
    }
}
