//! The text of a subject's page, of a redirect, and of the index.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::NaiveDate;
use memlace_engine::index::{EdgeId, Period};
use memlace_engine::pages::{Page, PageKind};
use memlace_query::reliability::is_reliable;
use memlace_text::markdown::escaped;
use memlace_text::vocabulary::Predicate;
use serde_json::json;

use super::WikiPage;
use super::catalogue::Catalogue;
use super::draft::{Draft, capitalised};
use super::folder::{ENTITY, REDIRECT, own_field};
use super::slug::INDEX;
use super::subject::Subject;

/// The most related pages that one lists.
const RELATED: usize = 8;

impl Catalogue<'_> {
    /// A subject's line in a list.
    pub fn summary(&self, subject: &Subject) -> WikiPage {
        let file = self.folder.files.get(&subject.slug);
        let kind = subject.node.map_or("topic", |node| &self.index.graph().entity(node).kind);
        let described = || match (subject.memories.len(), self.span(subject)) {
            (_, None) => format!("{}, in no memory yet", capitalised(kind)),
            (1, Some((first, _))) => format!("{}, in 1 memory of {first}", capitalised(kind)),
            (count, Some((first, last))) => {
                format!("{}, in {count} memories from {first} to {last}", capitalised(kind))
            }
        };
        WikiPage {
            slug: subject.slug.clone(),
            name: subject.name.clone(),
            category: subject.category.clone(),
            description: file.and_then(|file| own_field(file, "description")).unwrap_or_else(described),
            path: file.and(self.folder.path_of(&subject.slug)),
            text: None,
        }
    }

    fn span(&self, subject: &Subject) -> Option<(NaiveDate, NaiveDate)> {
        let entries = || subject.memories.iter().map(|&slot| self.index.entry(slot));
        let first = entries().map(|entry| entry.memory.timezone.day(entry.first_said())).min();
        first.zip(entries().map(|entry| entry.memory.timezone.day(entry.last_said())).max())
    }

    pub fn page(&self, subject: &Subject, is_rebuild: bool) -> Page {
        let mut draft = Draft::new(self, self.folder.path_of(&subject.slug), is_rebuild);
        let description = self.summary(subject).description;
        subject.names().for_each(|name| draft.named(subject, name));
        draft.paragraph(&format!("# {}", escaped(&subject.name)));
        draft.paragraph(&format!("*{}*", escaped(&description)));
        let facts = self.periods(subject);
        draft.figures(&facts);
        draft.facts(&facts);
        let supersedes = draft.superseded(&facts);
        draft.mentions(subject, &facts);
        let related: Vec<_> = self.related(subject).into_iter().map(|other| draft.link(other)).collect();
        draft.section("Related", &related, 0);
        let span = self.span(subject);
        let fields = json!({
            "name": subject.name,
            "description": description,
            "slug": subject.slug,
            "category": subject.category,
            "aliases": subject.aliases,
            ENTITY: subject.node.map(|_| subject.identity(self.index)),
            "created": span.map(|(first, _)| first),
            "updated": span.map(|(_, last)| last),
            "sources": draft.citations,
            "related": draft.linked,
            "supersedes": supersedes,
        });
        draft.finish(PageKind::Wiki, fields)
    }

    pub fn redirect(&self, slug: &str, target: &Subject) -> Page {
        let mut draft = Draft::new(self, self.folder.path_of(slug), true);
        target.names().for_each(|name| draft.named(target, name));
        let link = draft.link(target);
        draft.paragraph(&format!("Moved to {link}."));
        let entity = target.node.map(|_| target.identity(self.index));
        draft.finish(PageKind::Wiki, json!({"slug": slug, REDIRECT: target.slug, ENTITY: entity}))
    }

    pub fn index(&self) -> Page {
        let mut draft = Draft::new(self, self.folder.path_of(INDEX), true);
        draft.paragraph("# Wiki");
        let mut categories: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for subject in self.by_slug() {
            let line = format!("{}: {}", draft.link(subject), escaped(&self.summary(subject).description));
            categories.entry(&subject.category).or_default().push(line);
        }
        for (category, lines) in categories {
            draft.section(&escaped(&capitalised(category)), &lines, 0);
        }
        draft.finish(PageKind::Wiki, json!({"name": "Wiki", "description": "Every page", "slug": INDEX}))
    }

    pub fn by_slug(&self) -> Vec<&Subject> {
        let mut subjects: Vec<_> = self.subjects.iter().collect();
        subjects.sort_by_key(|subject| &subject.slug);
        subjects
    }

    /// The periods of a subject's facts: the vocabulary's before a sentence's own verb, the best supported first.
    fn periods(&self, subject: &Subject) -> Vec<(EdgeId, &Period)> {
        let graph = self.index.graph();
        let edges = subject.node.into_iter().flat_map(|node| graph.facts_of(node));
        // An object need not be a name, but a word that was only taken for one is left out.
        let is_taste = |edge| graph.edge(edge).predicate.ends_with("likes");
        let is_nameless = |edge, far| graph.entity(far).is_literal() || graph.edge(edge).has_common_object;
        let edges = edges.filter(|&(edge, far)| {
            is_taste(edge) || is_nameless(edge, far) || self.is_proper(far) || self.place_of(far).is_some()
        });
        let mut periods: Vec<_> = edges
            .flat_map(|(edge, _)| graph.edge(edge).periods.iter().map(move |period| (edge, period)))
            .collect();
        periods.retain(|(_, period)| !period.is_denial && is_reliable(self.index, period));
        periods.sort_by_cached_key(|&(edge, period)| {
            let ((from, to), predicate) = (graph.ends(edge), &graph.edge(edge).predicate);
            let is_verb = Predicate::named(predicate).is_none();
            (
                is_verb,
                Reverse(period.supports.len()),
                predicate,
                graph.entity(from).id,
                graph.entity(to).id,
                period.from,
            )
        });
        periods
    }

    /// The subjects that share most of their memories with this one.
    fn related(&self, subject: &Subject) -> Vec<&Subject> {
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        for &other in subject.memories.iter().filter_map(|slot| self.spoken_of.get(slot)).flatten() {
            *shared.entry(other).or_default() += 1;
        }
        let mut others: Vec<_> =
            shared.into_iter().map(|(other, count)| (&self.subjects[other], count)).collect();
        others.retain(|(other, _)| other.slug != subject.slug);
        others.sort_by_key(|(other, count)| {
            (Reverse(1000 * count / (subject.memories.len() + other.memories.len())), &other.slug)
        });
        others.into_iter().take(RELATED).map(|(other, _)| other).collect()
    }
}
