//! Memories and corrections as JSON Lines, in the form that `import` reads.

use std::io::Write;

use serde_json::json;

use crate::correction::Correction;
use crate::ledger::Reader;
use crate::time::{self, Time};
use crate::{Error, Result, Version};

pub(super) fn write(
    reader: &dyn Reader,
    namespace: &str,
    with_history: bool,
    as_of: Option<Time>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut line = |value: serde_json::Value| writeln!(out, "{value}").map_err(Error::output);
    let (now, as_of) = (time::now(), as_of.unwrap_or(Time::MAX_UTC));
    reader.each_row(namespace, &mut |row| {
        let mut fields = json!(row.memory);
        if with_history {
            fields["history"] = json!(Version::earlier(reader.versions(row.key)?));
        }
        if row.memory.is_live(now) && row.memory.times().any(|said| said <= as_of) {
            line(fields)
        } else {
            Ok(())
        }
    })?;
    reader
        .corrections(namespace, 0)?
        .into_iter()
        .filter(|it| !matches!(it, Correction::Assert(claim) | Correction::Retract(claim) if claim.at > as_of && !claim.never))
        .try_for_each(|correction| line(json!({ "namespace": namespace, "correction": correction })))
}
