//! Counting what a store holds, and comparing its views with its ledger.

use memlace_extract::DEFAULT_EMBEDDER;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DIMENSION, LEDGER, Store, VIEWS, file_identity};
use crate::Result;
use crate::ledger::FORMAT_VERSION;
use crate::views::Views;

/// What a namespace holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stats {
    /// Its name.
    pub namespace: String,
    /// Live memories.
    pub memories: usize,
    /// The passages that they are searched by.
    pub chunks: usize,
    /// Entities.
    pub entities: usize,
    /// Facts that hold now.
    pub facts: usize,
    /// The store's folder.
    pub path: String,
    /// The version of the store's format.
    pub format_version: u32,
    /// The model behind its vectors.
    pub embedder: String,
    /// The model that finds people, organizations and places in new memories.
    pub ner: String,
}

/// What a check of the whole store found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Health {
    /// Whether there are no problems.
    pub ok: bool,
    /// The namespaces that were checked.
    pub namespaces: usize,
    /// The memories that were checked.
    pub memories: usize,
    /// One line for each thing that is wrong.
    pub problems: Vec<String>,
}

impl Store {
    /// What a namespace holds.
    pub fn stats(&self, namespace: &str) -> Result<Stats> {
        self.with_space(namespace, |space| {
            let graph = space.graph();
            Ok(Stats {
                namespace: namespace.to_owned(),
                memories: space.memory_count(),
                chunks: space.keywords().passage_count(),
                entities: graph.entities().count(),
                facts: graph
                    .facts()
                    .filter(|&edge| graph.edge(edge).holding_at(space.clock()).is_some())
                    .count(),
                path: self.folder.display().to_string(),
                format_version: FORMAT_VERSION,
                embedder: DEFAULT_EMBEDDER.to_owned(),
                ner: self.config().ner.clone(),
            })
        })
    }

    /// Checks the ledger, and compares both views with what it gives when read from scratch.
    /// Writes wait meanwhile.
    pub fn check(&self) -> Result<Health> {
        let standstill = self.ledger.write()?;
        let damage =
            self.ledger.damage()?.into_iter().map(|finding| format!("the ledger is damaged: {finding}"));
        let mut health = Health { problems: damage.collect(), ..Health::default() };
        health.problems.extend(self.update_vectors().err().map(|error| error.to_string()));
        for namespace in standstill.namespaces()? {
            health.namespaces += 1;
            let findings =
                [self.check_graph(&namespace), self.check_vectors(&namespace, &mut health.memories)];
            let problems = findings
                .into_iter()
                .filter_map(|finding| finding.unwrap_or_else(|error| Some(error.to_string())));
            health.problems.extend(problems.map(|problem| format!("namespace {namespace:?}: {problem}")));
        }
        Ok(Health { ok: health.problems.is_empty(), ..health })
    }

    fn check_graph(&self, namespace: &str) -> Result<Option<String>> {
        let views = self.views()?;
        let writer = views.graph.writer();
        let (plan, clock) =
            self.with_space(namespace, |space| Ok((writer.plan(space, None)?, space.clock())))?;
        let snapshot = writer.carry_out(plan)?;
        let (missing, surplus) = crate::views::compare(&snapshot, &self.load(namespace, Some(clock))?)?;
        Ok((missing + surplus > 0)
            .then(|| format!("the graph view lacks {missing} triples, and has {surplus} too many")))
    }

    fn check_vectors(&self, namespace: &str, memories: &mut usize) -> Result<Option<String>> {
        let reader = self.ledger.read()?;
        let mut held = self.views()?.vectors.all_of(namespace)?;
        let mut wrong = 0;
        for row in reader.rows(namespace, 0, usize::MAX)? {
            *memories += 1;
            wrong += usize::from(held.remove(&row.key) != reader.vectors(row.key)?);
        }
        wrong += held.len();
        Ok((wrong > 0).then(|| format!("the vector view is wrong about {wrong} memories")))
    }

    /// Whether the ledger that was opened is still the one in the store's folder.
    pub fn is_in_place(&self) -> bool {
        file_identity(&self.folder.join(LEDGER)) == self.ledger_file
    }

    /// Builds the views again if they were deleted while the store was open.
    pub fn restore_deleted_views(&self) -> Result<()> {
        if self.views().is_ok_and(|views| views.are_in_place()) { Ok(()) } else { self.rebuild_views() }
    }

    /// Deletes both views and builds them again from the ledger, with no model.
    pub fn rebuild_views(&self) -> Result<()> {
        let mut views = self.views.write();
        drop(views.take());
        *views = Some(Views::fresh(&self.folder.join(VIEWS), &self.epoch, DIMENSION)?);
        drop(views);
        let namespaces = self.ledger.read()?.namespaces()?;
        namespaces.iter().try_for_each(|namespace| self.with_rdf(namespace, None, |_| Ok(())))?;
        self.update_vectors()
    }
}
