//! Memories as JSON Lines, in the form that `import` reads.

use std::io::Write;

use serde_json::json;

use crate::ledger::Reader;
use crate::{Error, Result, Version, time};

const PAGE: usize = 500;

pub(super) fn write(
    reader: &dyn Reader,
    namespace: &str,
    with_history: bool,
    out: &mut dyn Write,
) -> Result<()> {
    let mut line = |value: serde_json::Value| writeln!(out, "{value}").map_err(Error::output);
    let (mut after, now) = (0, time::now());
    loop {
        let rows = reader.rows(namespace, after, PAGE)?;
        let Some(last) = rows.last() else { break };
        after = last.key;
        for row in rows.into_iter().filter(|row| with_history || row.memory.is_live(now)) {
            let mut fields = json!(row.memory);
            if with_history {
                let versions = (1..).zip(reader.versions(row.key)?);
                let versions = versions.map(|(version, (memory, replaced_at))| Version {
                    version,
                    replaced_at: Some(replaced_at),
                    memory,
                });
                fields["history"] = json!(versions.collect::<Vec<_>>());
            }
            line(fields)?;
        }
    }
    let corrections = if with_history { reader.corrections(namespace, 0)? } else { Vec::new() };
    corrections
        .into_iter()
        .try_for_each(|correction| line(json!({ "namespace": namespace, "correction": correction })))
}
