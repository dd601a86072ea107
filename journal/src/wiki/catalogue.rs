//! Which subjects have a page, and under which slug. A file keeps its subject from run to run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use memlace_engine::index::{NameInText, Node, Slot};
use memlace_engine::pages::PageFile;
use memlace_engine::{NamespaceIndex, Result};
use memlace_query::reliability::is_reliable;
use memlace_query::wording::is_attribute;
use memlace_text::name_key;

use super::capitals::Capitals;
use super::folder::{ENTITY, Folder, REDIRECT, field, notes, own_field};
use super::modifiers::is_modifier;
use super::slug::{free_slug, links, marked_slug, slug};
use super::subject::{Subject, mentions, topics};

/// A subject is notable once this many memories mention it, or they were retrieved this often.
const NOTABLE: usize = 3;
/// Beyond this many pages, only a page that a person asked for is made.
const MOST_PAGES: usize = 500;

pub(super) struct Catalogue<'a> {
    pub index: &'a NamespaceIndex,
    pub folder: &'a Folder,
    capitals: Capitals,
    pub subjects: Vec<Subject>,
    /// The generated redirects: each slug, with its subject's place.
    pub redirects: BTreeMap<String, usize>,
    /// For each memory, the places of the subjects that it speaks of.
    pub spoken_of: HashMap<Slot, Vec<usize>>,
}

impl<'a> Catalogue<'a> {
    pub fn new(index: &'a NamespaceIndex, folder: &'a Folder) -> Self {
        let mut catalogue = Self {
            index,
            folder,
            capitals: Capitals::of(index),
            subjects: Vec::new(),
            redirects: BTreeMap::new(),
            spoken_of: HashMap::new(),
        };
        let topics = topics(index, folder);
        let mut notable = catalogue.notable(&topics);
        catalogue.claim_files(&notable, &topics);
        let taken: HashSet<_> = catalogue.subjects.iter().flat_map(|subject| subject.keys.clone()).collect();
        notable.retain(|subject| match subject.node {
            Some(node) => catalogue.place_of(node).is_none(),
            None => !taken.contains(&name_key(&subject.name)),
        });
        for subject in notable {
            catalogue.add(subject);
        }
        catalogue.restore_redirects();
        catalogue.gather(&topics);
        catalogue
    }

    /// Whether an entity is more than a common word that was taken for a name.
    pub fn is_proper(&self, node: Node) -> bool {
        let entity = self.index.graph().entity(node);
        self.index.is_declared(node)
            || (!self.index.graph().is_generic(node) && self.capitals.is_proper(entity))
    }

    pub fn place_of(&self, node: Node) -> Option<usize> {
        self.subjects.iter().position(|subject| subject.node == Some(node))
    }

    /// The place of the subject that a slug, a name, an alias or an entity's id means. An entity
    /// that has no page is given one.
    pub fn find(&mut self, name: &str) -> Result<usize> {
        let slug = self.folder.linked(name.trim()).filter(|_| !name.contains('/'));
        let slug = slug.and_then(|slug| self.folder.destination(slug)).unwrap_or(name);
        let (key, subjects) = (name_key(name), || self.subjects.iter());
        let is_topic = |subject: &Subject| subject.node.is_none() && subject.keys.contains(&key);
        let page =
            subjects().position(|subject| subject.slug == slug).or_else(|| subjects().position(is_topic));
        if let Some(place) = page {
            return Ok(place);
        }
        match self.index.find_entity(name) {
            Ok(node) => {
                Ok(self.place_of(node).unwrap_or_else(|| self.add(Subject::entity(self.index, node))))
            }
            Err(error) => {
                let minor = topics(self.index, self.folder).remove(&key).map(|topic| self.add(topic));
                let aliased = || self.subjects.iter().position(|subject| subject.keys.contains(&key));
                minor
                    .or_else(|| aliased().filter(|_| error.kind() == memlace_engine::ErrorKind::NotFound))
                    .ok_or(error)
            }
        }
    }

    /// Gives a subject a slug that no other has.
    pub fn add(&mut self, subject: Subject) -> usize {
        let slug = self.free_slug(&subject.name, &subject.identity(self.index));
        self.subjects.push(Subject { slug, ..subject });
        self.subjects.len() - 1
    }

    pub fn free_slug(&self, name: &str, identity: &str) -> String {
        free_slug(name, identity, |slug| {
            self.folder.linked(slug).is_some() || self.subjects.iter().any(|other| other.slug == slug)
        })
    }

    /// The subjects with the most mentions come first.
    fn notable(&self, topics: &BTreeMap<String, Subject>) -> Vec<Subject> {
        let index = self.index;
        let graph = index.graph();
        let is_heading =
            |name: &str| topics.get(&name_key(name)).is_some_and(|topic| topic.memories.len() >= NOTABLE);
        // A common noun gets a page for what is said of it, and none for being the object of a fact.
        let has_value = |node| graph.facts_of(node).any(|(edge, _)| is_attribute(index, edge));
        let is_noun = |node, entity| {
            index.is_declared(node) || !(self.capitals.is_plain(entity) && is_modifier(index, entity))
        };
        let entities = graph.entities().filter(|&(node, entity)| {
            is_heading(&entity.name) || ((self.is_proper(node) || has_value(node)) && is_noun(node, entity))
        });
        let entities = entities.map(|(node, _)| Subject::entity(index, node));
        let names_entity = |name: &str| {
            let is_name = |found: &NameInText| {
                name[found.bytes.clone()].contains(char::is_uppercase)
                    && found.nodes.iter().any(|&node| self.is_proper(node))
            };
            index.bearer_of_name(name).is_some() || index.names_in(name).iter().any(is_name)
        };
        let topics = topics.values().filter(|topic| !names_entity(&topic.name));

        let has_history = |node| {
            let mut periods = graph.facts_of(node).flat_map(|(edge, _)| &graph.edge(edge).periods);
            periods.any(|period| !period.replacements.is_empty() && is_reliable(index, period))
                && index.graph().entity(node).memories.len() > 1
        };
        let weighed = entities.chain(topics.cloned()).filter_map(|subject| {
            let asked: usize = subject.memories.iter().map(|&slot| index.accesses(slot) as usize).sum();
            let is_revised = subject.node.is_some_and(has_history);
            let weight = subject.memories.len().max(asked) + NOTABLE * usize::from(is_revised);
            (weight >= NOTABLE).then(|| (Reverse(weight), subject.identity(index), subject))
        });
        let mut weighed: Vec<_> = weighed.collect();
        weighed.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        weighed.into_iter().take(MOST_PAGES).map(|(.., subject)| subject).collect()
    }

    /// The entity of a file: by its id, by its name, or, if an erasure left only notes, by its slug.
    fn entity_of(&self, stem: &str, file: &PageFile) -> Option<Node> {
        let by_id = field(file, ENTITY).and_then(|id| self.index.find_entity(&id).ok());
        by_id.or_else(|| match field(file, "name") {
            Some(name) => self.index.bearer_of_name(&name),
            None => {
                let entities = || self.index.graph().entities();
                let marked =
                    entities().find(|(_, entity)| marked_slug(&entity.name, &entity.id.to_string()) == stem);
                let plain = || entities().filter(|(_, entity)| slug(&entity.name) == stem);
                let unmarked = || {
                    plain().find(|(_, entity)| {
                        !self.folder.files.contains_key(&marked_slug(&entity.name, &entity.id.to_string()))
                    })
                };
                marked.or_else(unmarked).map(|(node, _)| node).or_else(|| self.index.bearer_of_name(stem))
            }
        })
    }

    /// A file stays a page while its subject is notable, a person wrote in it, or a redirect leads to it.
    fn claim_files(&mut self, notable: &[Subject], topics: &BTreeMap<String, Subject>) {
        let (index, folder) = (self.index, self.folder);
        let (moved, mut pages): (Vec<_>, Vec<_>) =
            folder.files.iter().partition(|(_, file)| field(file, REDIRECT).is_some());
        let targets: HashSet<_> = moved.iter().filter_map(|(stem, _)| folder.destination(stem)).collect();
        // Of two entities that were merged, the one that stayed keeps its page.
        pages.sort_by_cached_key(|(_, file)| {
            let is_present = |id: String| {
                index.find_entity(&id).is_ok_and(|node| index.graph().entity(node).id.to_string() == id)
            };
            Reverse(field(file, ENTITY).map(is_present))
        });
        for (stem, file) in pages {
            let mut node = self.entity_of(stem, file);
            if let Some(first) = node.and_then(|node| self.place_of(node)) {
                if file.generated.is_some() && !(file.has_own_text() && field(file, ENTITY).is_none()) {
                    self.redirects.insert(stem.clone(), first);
                    continue;
                }
                node = None;
            }
            let name = field(file, "name").unwrap_or_else(|| stem.clone());
            let topic = || match topics.get(&name_key(&name)) {
                Some(topic) if own_field(file, "name").is_none() => topic.clone(),
                _ => Subject::named(own_field(file, "name").as_ref().unwrap_or(stem), "concept"),
            };
            let mut subject = node.map_or_else(topic, |node| Subject::entity(index, node));
            subject.category = own_field(file, "category").unwrap_or(subject.category);
            let is_notable = notable.iter().any(|other| (other.node, &other.name) == (node, &subject.name));
            if is_notable
                || file.has_own_text()
                || file.generated.is_none()
                || targets.contains(stem.as_str())
            {
                self.subjects.push(Subject { slug: stem.clone(), ..subject });
            }
        }
        for (stem, file) in moved {
            let target = folder
                .destination(stem)
                .and_then(|end| self.subjects.iter().position(|page| page.slug == end));
            match own_field(file, REDIRECT) {
                Some(_) => target.into_iter().for_each(|target| {
                    self.subjects[target].add_alias(&field(file, "name").unwrap_or_else(|| stem.clone()));
                }),
                None => {
                    let target = self.entity_of(stem, file).and_then(|node| self.place_of(node)).or(target);
                    self.redirects.extend(target.map(|target| (stem.clone(), target)));
                }
            }
        }
    }

    /// An erasure withdraws redirects too. One that a note links to comes back while its name is an alias.
    fn restore_redirects(&mut self) {
        let written: Vec<_> = self.folder.files.values().chain(&self.folder.index).map(notes).collect();
        let wanted: BTreeSet<_> = written.iter().flat_map(|text| links(text)).collect();
        for target in wanted.into_iter().filter(|target| self.folder.linked(target).is_none()) {
            let is_free = self.free_slug(target, "") == target;
            let bearer =
                self.subjects.iter().position(|page| page.aliases.iter().any(|alias| slug(alias) == target));
            self.redirects.extend(bearer.filter(|_| is_free).map(|bearer| (target.to_owned(), bearer)));
        }
    }

    /// Gives each subject the memories of its topics, less its own notes.
    fn gather(&mut self, topics: &BTreeMap<String, Subject>) {
        let (index, folder) = (self.index, self.folder);
        for (place, subject) in self.subjects.iter_mut().enumerate() {
            let mut found: BTreeSet<_> = subject
                .keys
                .iter()
                .filter_map(|key| topics.get(key))
                .flat_map(|topic| topic.memories.clone())
                .collect();
            if subject.node.is_none() {
                found.extend(subject.names().flat_map(|name| mentions(index, name)));
            }
            subject.memories.extend(found);
            subject.memories.retain(|&slot| folder.page_of(&index.entry(slot).memory) != Some(&subject.slug));
            subject.memories.iter().for_each(|&slot| self.spoken_of.entry(slot).or_default().push(place));
        }
    }
}
