//! A page for each notable entity or topic, generated from the memories, beside what people wrote on it.
//!
//! Pages are a function of the index and of the existing files, so a second run changes nothing.

mod capitals;
mod catalogue;
mod doubts;
mod draft;
mod dream;
mod edit;
mod folder;
mod lint;
mod modifiers;
mod nicknames;
mod page;
mod rebuild;
mod review;
pub(crate) mod rubrics;
mod sections;
mod slug;
mod subject;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use memlace_engine::pages::{Layout, joined};
use memlace_engine::{ErrorKind, Result, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::catalogue::Catalogue;
pub use self::dream::{DreamRequest, Dreamed, dream};
use self::folder::Folder;
pub use self::lint::Problem;
pub use self::rebuild::Rebuilt;
pub use self::review::{Review, review};
pub use self::subject::CATEGORIES;

/// A page of the wiki.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WikiPage {
    /// Its file's name without `.md`, which links use.
    pub slug: String,
    /// The name of its entity or topic.
    pub name: String,
    /// `entity`, `concept`, `project`, `reference` or `theme`.
    pub category: String,
    /// A description in one line.
    pub description: String,
    /// Its file, if that has been written.
    pub path: Option<PathBuf>,
    /// Its Markdown as of now, with what people wrote on it. A list leaves this out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// One namespace's wiki, in `folder` or else in its journal.
pub struct Wiki<'a> {
    store: &'a Store,
    namespace: &'a str,
    folder: Option<PathBuf>,
}

/// An edit reads a file and writes it back, so two at once could lose a note.
fn lock_files() -> MutexGuard<'static, ()> {
    static FILES: Mutex<()> = Mutex::new(());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Wiki<'a> {
    /// Opens the wiki without reading any file yet.
    pub fn new(store: &'a Store, namespace: &'a str, folder: Option<PathBuf>) -> Self {
        Self { store, namespace, folder }
    }

    /// The pages that a rebuild would leave, by slug.
    pub fn pages(&self) -> Result<Vec<WikiPage>> {
        let list =
            |wiki: &mut Catalogue| Ok(wiki.by_slug().into_iter().map(|page| wiki.summary(page)).collect());
        self.with_catalogue(&self.files()?, list)
    }

    /// The page that a slug, name or alias means, as of now, whether or not it has a file.
    pub fn page(&self, name: &str) -> Result<WikiPage> {
        self.with_catalogue(&self.files()?, |wiki| {
            let place = wiki.find(name).map_err(edit::no_page)?;
            let subject = &wiki.subjects[place];
            let file = wiki.folder.files.get(&subject.slug).cloned().unwrap_or_default();
            let text = joined(&[&file.above, &wiki.page(subject, false).text, &file.below]);
            Ok(WikiPage { text: Some(text), ..wiki.summary(subject) })
        })
    }

    fn layout(&self) -> Result<Layout> {
        self.store.layout(self.namespace, self.folder.as_deref())
    }

    /// The layout to write in. The first folder that is written in becomes the journal.
    fn adopted_layout(&self) -> Result<Layout> {
        let layout = self.layout()?;
        Folder::read(&layout, self.namespace)?;
        self.store.adopt_journal(self.namespace, &layout.root).map(|()| layout)
    }

    /// The wiki's files. A namespace without a journal has none, and its pages can still be shown.
    fn files(&self) -> Result<Folder> {
        match self.layout() {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Folder::default()),
            layout => Folder::read(&layout?, self.namespace),
        }
    }

    fn with_catalogue<T>(
        &self,
        folder: &Folder,
        read: impl FnOnce(&mut Catalogue) -> Result<T>,
    ) -> Result<T> {
        self.store.with_index(self.namespace, |index| read(&mut Catalogue::new(index, folder)))
    }
}
