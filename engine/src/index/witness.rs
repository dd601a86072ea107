//! On whose word a statement rests.

use memlace_text::vocabulary::USER;
use memlace_text::{Analysis, Relation, name_key};
use serde::{Deserialize, Serialize};

use crate::Memory;
use crate::digest::digest;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Witness {
    /// `None` for the user's own word.
    pub source: Option<u64>,
    /// The source has a name or an address, and so speaks for a whole day.
    pub is_published: bool,
    pub session: Option<u64>,
}

impl Witness {
    pub fn of(memory: &Memory, analysis: &Analysis, relation: &Relation) -> Self {
        let session = memory.session.as_deref().map(|session| digest(&[session]));
        let subject = analysis.mentions.get(relation.subject).map(|mention| mention.name.as_str());
        // People are one source on themselves, in whichever file they write.
        let is_own = subject == Some(memory.speaker.as_deref().unwrap_or(USER));
        let file = Some(memory.file()).filter(|file| !is_own && !file.is_empty());
        let unpublished =
            Self { source: memory.speaker.as_deref().or(file).map(|it| digest(&[it])), ..Self::default() };
        Self { session, ..memory.publisher().or(memory.url()).map_or(unpublished, Self::published) }
    }

    pub fn published(name: &str) -> Self {
        Self { source: Some(digest(&[&name_key(name)])), is_published: true, session: None }
    }
}
