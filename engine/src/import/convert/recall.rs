//! Python recall keeps a row for each version. Here each lineage becomes one memory with a history.
//!
//! Times do not order versions: two in one second come out either way, and the earlier may hold a secret.
//! Any later row may replace an earlier one, so all of them wait for the end of the input.

use std::collections::{HashMap, HashSet};

use memlace_text::bare;
use serde_json::Value;

use super::fields::{text_of, tidied};
use crate::import::DateOrder;
use crate::import::line::Fields;
use crate::import::record::Record;
use crate::{Error, time};

/// How far the text after a removed piece may begin as the piece does.
const LONGEST_OVERLAP: usize = 32;

pub fn is_version(row: &Fields) -> bool {
    let has = |wanted: &str| row.keys().any(|name| bare(name) == wanted);
    has("text") && (has("iscurrent") || has("replacesid"))
}

struct Version {
    record: Record,
    id: Option<String>,
    replaces: Option<String>,
    is_current: bool,
}

#[derive(Default)]
pub struct Lineages(Vec<Version>);

impl Lineages {
    pub fn add(&mut self, line: usize, item: Option<usize>, mut row: Fields, order: Option<DateOrder>) {
        let field = |wanted: &str| {
            let found = row.iter().find(|(name, value)| bare(name) == wanted && !value.is_null());
            found.map(|(_, value)| text_of(value))
        };
        let namespace = field("namespace").unwrap_or_default();
        let [id, replaces] = ["id", "replacesid"].map(|name| Some(format!("{namespace}\0{}", field(name)?)));
        let is_current =
            field("iscurrent").is_none_or(|flag| ["true", "1", "10", "yes"].contains(&&*bare(&flag)));
        row.retain(|name, _| !["iscurrent", "replacesid", "rootid"].contains(&&*bare(name)));
        self.0.push(Version {
            record: Record { line, item, fields: tidied(row, order) },
            id,
            replaces,
            is_current,
        });
    }

    /// A version that another replaces is never live, even if recall's own import has marked it current.
    pub fn memories(self) -> Vec<Record> {
        let all = || self.0.iter().enumerate();
        let places: HashMap<_, _> =
            all().filter_map(|(at, version)| Some((version.id.clone()?, at))).collect();
        let replaced: HashSet<_> = self.0.iter().filter_map(|version| version.replaces.as_ref()).collect();
        let mut newest: Vec<_> = all()
            .filter(|(_, version)| version.id.as_ref().is_none_or(|id| !replaced.contains(id)))
            .map(|(at, version)| (!version.is_current, at))
            .collect();
        newest.sort_unstable();
        let (mut unused, mut records): (Vec<_>, _) = (self.0.into_iter().map(Some).collect(), Vec::new());
        for (_, at) in newest {
            let (mut lineage, mut next) = (Vec::new(), Some(at));
            while let Some(version) = next.and_then(|at| unused[at].take()) {
                next = version.replaces.as_ref().and_then(|id| places.get(id)).copied();
                lineage.push(version);
            }
            records.extend(memory(lineage));
        }
        records.extend(unused.into_iter().flatten().map(|version| not_current(version.record)));
        records.sort_by_key(|record| (record.line, record.item));
        records
    }
}

fn not_current(record: Record) -> Record {
    let problem = "it is an old version, and the current one is not in the file; export from recall again";
    Record { fields: record.fields.and(Err(Error::invalid(problem))), ..record }
}

/// The newest version comes first. Versions that cannot be read are returned too, to be reported.
fn memory(lineage: Vec<Version>) -> Vec<Record> {
    let is_live = lineage.iter().any(|version| version.is_current);
    let mut records: Vec<_> = lineage.into_iter().map(|version| version.record).collect();
    let mut history = Vec::new();
    for pair in records.windows(2) {
        let (Ok(later), Ok(earlier)) = (&pair[0].fields, &pair[1].fields) else { break };
        let [before, after] = [earlier, later].map(|row| row.get("content").map(text_of).unwrap_or_default());
        // What was redacted may be in every earlier version too.
        if is_redaction(&before, &after) {
            break;
        }
        let replaced_at =
            later.get("created_at").cloned().unwrap_or_else(|| time::format(time::now()).into());
        history.push(earlier.clone().into_iter().chain([("replaced_at".to_owned(), replaced_at)]).collect());
    }
    let unreadable: Vec<_> = records.extract_if(1.., |record| record.fields.is_err()).collect();
    let newest = records.into_iter().take(1).map(|mut record| {
        if let Ok(fields) = &mut record.fields {
            fields.insert("history".into(), Value::Array(history.drain(..).rev().collect()));
        }
        if is_live { record } else { not_current(record) }
    });
    newest.chain(unreadable).collect()
}

/// Whether `after` is `before` less one piece of text, wherever it occurs. recall also closes the gaps.
fn is_redaction(before: &str, after: &str) -> bool {
    let [before, after] = [before, after].map(|text| text.split_whitespace().collect::<String>());
    let removed = before.len().saturating_sub(after.len());
    let common = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
    let is_one_cut = removed > 0 && before.as_bytes().ends_with(&after.as_bytes()[common..]);
    let lengths = (1..removed).filter(|length| removed.is_multiple_of(*length));
    let mut pieces = lengths.flat_map(|length| {
        (common.saturating_sub(LONGEST_OVERLAP)..=common).map(move |start| start..start + length)
    });
    is_one_cut
        || pieces.any(|piece| before.get(piece).is_some_and(|piece| before.replace(piece, "") == after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redaction_is_told_from_an_edit() {
        assert!(is_redaction("PIN 4471, again 4471.", "PIN , again ."));
        assert!(is_redaction("The PIN is 4471 now.", "The PIN is now."));
        assert!(!is_redaction("The PIN is 4471.", "The code is 9.") && !is_redaction("Tea.", "Tea."));
    }
}
