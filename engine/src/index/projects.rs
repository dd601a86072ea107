//! A fact's periods as each project sees them, and as they are seen across all.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::ByProject;
use super::ordering::Starts;
use super::timeline::{Period, Statement};
use super::voices::ProjectId;
use super::{EdgeId, NamespaceIndex};
use crate::time::Time;

/// Works out periods from some statements, and from the rivals of the projects that the test accepts. What is of no
/// project always counts.
pub(super) type Timeline<'a, 'b> = &'b dyn Fn(Vec<&'a Statement>, &dyn Fn(ProjectId) -> bool) -> Vec<Period>;

impl NamespaceIndex {
    /// The names of the projects that a fact is for, in order. There are none if it is for all.
    pub fn projects_of(&self, edge: EdgeId, period: &Period) -> Vec<&str> {
        let Some(all) = self.graph.edge(edge).by_project.as_ref().filter(|all| all.elsewhere.is_empty())
        else {
            return Vec::new();
        };
        // One that has ended the fact sooner than the others no longer has it.
        let keeps = |name: &&str| {
            all.periods(ProjectId::of(name)).iter().any(|own| own.to == period.to && !own.is_denial)
        };
        let memories = period.stating().iter().filter_map(|origin| Some(&self.entry(origin.slot()?).memory));
        BTreeSet::from_iter(memories.filter_map(|memory| memory.project.as_deref()))
            .into_iter()
            .filter(keeps)
            .collect()
    }
}

/// The periods across all projects, and those within each if any project has a say.
pub(super) fn periods<'a>(
    statements: Vec<&'a Statement>,
    contests: &[&Starts],
    timeline: Timeline<'a, '_>,
) -> (Vec<Period>, Option<Box<ByProject>>) {
    let mut projects: BTreeSet<_> = statements.iter().filter_map(|it| it.voice.project).collect();
    if statements.iter().any(|it| it.voice.project.is_none()) {
        projects.extend(contests.iter().flat_map(|starts| &starts.projects));
    }
    if projects.is_empty() {
        return (timeline(statements, &|_| false), None);
    }
    let within = |project: Option<ProjectId>| {
        let heard =
            statements.iter().copied().filter(|it| it.voice.project.is_none() || it.voice.project == project);
        timeline(heard.collect(), &|other| Some(other) == project)
    };
    let own: BTreeMap<_, _> = projects.into_iter().map(|project| (project, within(Some(project)))).collect();

    // Across projects a fact lasts while any that stated it keeps it, so only the last to give it up can end it.
    let stating: BTreeSet<_> = statements.iter().filter_map(|it| it.hold().and(it.voice.project)).collect();
    let end = |project: &ProjectId| {
        own[project].iter().rfind(|period| !period.is_denial).map(|period| period.to.unwrap_or(Time::MAX_UTC))
    };
    let last = stating.into_iter().max_by_key(end);
    let may_end = |project: ProjectId| last.is_none_or(|last| last == project);
    let heard =
        statements.iter().copied().filter(|it| it.only_holds() || it.voice.project.is_none_or(may_end));
    (timeline(heard.collect(), &may_end), Some(Box::new(ByProject { own, elsewhere: within(None) })))
}
