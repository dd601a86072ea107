//! Records the corrections and facts that the ledger does not have yet.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::parse::{CorrectionRow, FactRow};
use crate::core::Core;
use crate::correction::{Claim, Correction, Named};
use crate::memories::corrections::claim;
use crate::time::{self, Time};
use crate::{FactChange, NamespaceIndex, Result};

/// Returns how many were new.
pub(super) fn import_corrections(core: &Core, namespace: &str, rows: &[CorrectionRow]) -> Result<usize> {
    let mut writer = core.write(&[namespace])?;
    let (mut counts, mut added) = (HashMap::<_, u64>::new(), 0);
    for known in writer.corrections(namespace, 0)? {
        *counts.entry(json!(known).to_string()).or_default() += 1;
    }
    for row in rows {
        let count = counts.entry(json!(row.correction).to_string()).or_default();
        if *count < row.occurrence {
            writer.add_correction(namespace, &row.correction)?;
            *count += 1;
            added += 1;
        }
    }
    core.commit(writer, &[namespace]).map(|()| added)
}

/// For each row, whether it was new, or what is wrong with it.
pub(super) fn import_facts<'a>(
    core: &Core,
    namespace: &str,
    rows: impl Iterator<Item = &'a FactRow>,
) -> Result<Vec<Result<bool>>> {
    let mut writer = core.write(&[namespace])?;
    let corrections = writer.corrections(namespace, 0)?;
    // One time for all, so that a file's order does not make one employer end another.
    let now = time::now();
    let outcomes: Vec<Result<Option<Correction>>> = core.indexes.with_index(namespace, |index| {
        let mut stated = Stated { index, known: HashSet::new() };
        for correction in &corrections {
            if let Correction::Assert(claim) | Correction::Retract(claim) = correction {
                stated.insert(claim, matches!(correction, Correction::Retract(_)), None);
            }
        }
        let outcomes = rows.map(|FactRow { fact, is_retracted, .. }| {
            let claim = claim(index, &FactChange { at: fact.at.or(Some(now)), ..fact.clone() }, true)?;
            let is_new = stated.insert(&claim, *is_retracted, fact.at);
            Ok(is_new.then_some(if *is_retracted {
                Correction::Retract(claim)
            } else {
                Correction::Assert(claim)
            }))
        });
        Ok(outcomes.collect())
    })?;
    for correction in outcomes.iter().flatten().flatten() {
        writer.add_correction(namespace, correction)?;
    }
    core.commit(writer, &[namespace])?;
    Ok(outcomes.into_iter().map(|outcome| outcome.map(|new| new.is_some())).collect())
}

/// The facts that users have stated. Each is listed with its time and without, for rows that have none.
struct Stated<'a> {
    index: &'a NamespaceIndex,
    known: HashSet<([String; 4], bool, Option<Time>)>,
}

impl Stated<'_> {
    /// Returns whether it had not been stated at `at`, or without that, ever.
    fn insert(&mut self, claim: &Claim, is_retracted: bool, at: Option<Time>) -> bool {
        let key = |end: &Named| {
            let entity = self.index.node_of_key(&end.key).map(|node| self.index.graph().entity(node));
            entity.map_or(&end.key, |entity| &entity.key).clone()
        };
        let fact = [
            key(&claim.subject),
            claim.predicate.clone(),
            key(&claim.object),
            claim.source.clone().unwrap_or_default(),
        ];
        let is_new = !self.known.contains(&(fact.clone(), is_retracted, at));
        self.known.extend([None, Some(claim.at)].map(|at| (fact.clone(), is_retracted, at)));
        is_new
    }
}
