//! A forgotten section takes its headings out of the sections below it, which would otherwise go on naming them.

use std::collections::{HashMap, HashSet};

use memlace_text::name_key;

use crate::core::Core;
use crate::ledger::{Derived, Row, Writer};
use crate::note::{inherited_headings, own_headings, without_headings};
use crate::{Memory, Result};

pub(super) fn disinherit(core: &Core, writer: &mut dyn Writer, namespace: &str, rows: &[Row]) -> Result<()> {
    let mut gone: HashMap<&str, HashSet<&str>> = HashMap::new();
    for Row { memory, .. } in rows.iter().filter(|row| row.memory.source.is_some()) {
        gone.entry(memory.file()).or_default().extend(own_headings(memory));
    }
    if gone.values().all(HashSet::is_empty) {
        return Ok(());
    }
    let heirs: Vec<_> = core.indexes.with_index(namespace, |index| {
        let heirs = index.entries().filter_map(|(_, entry)| {
            let gone = gone.get(entry.memory.file())?;
            inherited_headings(&entry.memory).iter().any(|title| gone.contains(title)).then_some(entry.key)
        });
        Ok(heirs.collect())
    })?;
    let going: HashSet<_> = rows.iter().map(|row| row.key).collect();
    for key in heirs.into_iter().filter(|key| !going.contains(key)) {
        let Some((Row { memory, mut analysis, extractor, .. }, vectors)) =
            writer.row(key)?.zip(writer.vectors(key)?)
        else {
            continue;
        };
        let Some(titles) = gone.get(memory.file()) else { continue };
        // The file's own name may give the same subject.
        let file = name_key(memory.file().rsplit('/').next().unwrap_or_default());
        let is_inherited =
            |name: &str| titles.iter().any(|title| name_key(title).contains(name)) && !file.contains(name);
        analysis
            .retain_mentions(|mention| !mention.bytes.is_empty() || !is_inherited(&name_key(&mention.name)));
        let derived = Derived { analysis, extractor, vectors: vectors.values, earlier: None };
        let disinherited = |memory: &Memory| without_headings(memory, |title| titles.contains(title));
        let versions = writer.versions(key)?;
        writer.clear_versions(key)?;
        versions
            .iter()
            .try_for_each(|(version, until)| writer.keep_version(key, &disinherited(version), *until))?;
        writer.update(key, &disinherited(&memory), Some(&derived))?;
    }
    Ok(())
}
