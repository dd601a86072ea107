//! Conversations whose transcripts hold turns that must stay out of the store: those that were forgotten, redacted
//! or edited, and those that were said while capture was off.
//!
//! Only a time is kept for each, so nothing here can confirm a guess at a text.

use std::collections::HashMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::digest::digest;
use crate::ledger::{Reader, Record, Writer};
use crate::time::Time;
use crate::{Memory, Result};

/// How far the time that a hook gives a turn may be from the one in the transcript.
pub(crate) const HOOK_DELAY: TimeDelta = TimeDelta::seconds(30);

/// An import adds no turn of this session that was said by `until`.
#[derive(Serialize, Deserialize)]
struct SealedSession {
    digest: u64,
    until: Time,
}

impl Record for SealedSession {
    const KIND: &str = "sealed session";

    fn name(&self) -> String {
        self.digest.to_string()
    }
}

/// The time up to which a session is sealed.
pub(crate) fn sealed_until(reader: &dyn Reader, namespace: &str, session: &str) -> Result<Option<Time>> {
    Ok(SealedSession::get(reader, namespace, &digest(&[session]).to_string())?.map(|sealed| sealed.until))
}

pub(crate) fn seal(writer: &mut dyn Writer, namespace: &str, session: &str, until: Time) -> Result<()> {
    if sealed_until(writer, namespace, session)? >= Some(until) {
        return Ok(());
    }
    SealedSession { digest: digest(&[session]), until }.put(writer, namespace)
}

/// Keeps imports from bringing back the turns among these memories, whose text is about to go or to change.
pub(crate) fn seal_turns<'a>(
    writer: &mut dyn Writer,
    memories: impl IntoIterator<Item = &'a Memory>,
) -> Result<()> {
    let mut sessions = HashMap::new();
    for turn in memories.into_iter().filter(|memory| memory.role.is_some() && memory.mem0_owner.is_none()) {
        let Some(session) = &turn.session else { continue };
        let said = turn.said_at.last().copied().unwrap_or(turn.created_at);
        // A turn that was stored long after it was said was imported, and so has its transcript's own time.
        let until = if turn.stored_at - said > HOOK_DELAY { said } else { said + HOOK_DELAY };
        let latest = sessions.entry((&turn.namespace, session)).or_insert(until);
        *latest = until.max(*latest);
    }
    sessions.into_iter().try_for_each(|((namespace, session), until)| seal(writer, namespace, session, until))
}
