//! The views of the ledger: the graph, the vectors, and the saved indexes. None syncs its commits, so they are trusted only if they were
//! closed in order, or if the machine has not restarted since they were last open.
//!
//! Each set of views is a generation, in a folder of its own, so that the next can be built while
//! the present one is in use. The stamp says which is the present one. An erasure renews only some
//! parts of a generation.

mod describer;
mod graph;
mod layout;
mod open_graphs;
mod vectors;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use self::graph::{GraphView, compare};
pub(crate) use self::layout::Layout;
use self::open_graphs::OpenGraphs;
pub(crate) use self::vectors::VectorView;
use crate::folder::sync;
use crate::ledger::{COPY, EPOCH, Reader, dimension};
use crate::reach::Group;
use crate::{Error, NamespaceIndex, Result};

/// Raised whenever the same ledger would give other views, so that old ones are rebuilt.
const VIEW_VERSION: u32 = 4;
const STAMP: &str = "stamp.json";
const VECTORS: &str = "vectors";
/// A namespace with this many passages, entities and edges gets a database of its own. A smaller one's graph is
/// built in a fraction of a second.
const OWN_GRAPH_FROM: usize = 8192;

#[derive(Serialize, Deserialize)]
struct Stamp {
    version: u32,
    epoch: String,
    generation: String,
    /// The boot in which the views were opened, until they are closed.
    open_in: Option<String>,
}

/// What views must have in common with their ledger.
pub(crate) struct LedgerIdentity {
    pub epoch: String,
    pub dimension: usize,
}

impl LedgerIdentity {
    pub fn of(reader: &dyn Reader) -> Result<Self> {
        let epoch = [reader.meta(EPOCH)?, reader.meta(COPY)?].into_iter().flatten().collect();
        Ok(Self { epoch, dimension: dimension(reader)? })
    }
}

#[derive(Clone)]
pub(crate) struct Views {
    pub layout: Layout,
    graphs: Arc<OpenGraphs>,
    pub vectors: Arc<VectorView>,
    home: PathBuf,
    generation: String,
    epoch: String,
}

impl Views {
    /// Whether a store has had views here. The last process of a deleted store may leave stray files, but no
    /// stamp.
    pub fn exist(home: &Path) -> bool {
        home.join(STAMP).exists()
    }

    /// Opens the present views, starting afresh if they are foreign, doubtful or damaged.
    pub fn open(home: &Path, identity: &LedgerIdentity) -> Result<Self> {
        let stamp =
            fs::read(home.join(STAMP)).ok().and_then(|bytes| serde_json::from_slice::<Stamp>(&bytes).ok());
        let trusted = stamp.filter(|stamp| {
            let is_whole = stamp.open_in.is_none() || stamp.open_in == boot_id();
            stamp.version == VIEW_VERSION
                && stamp.epoch == identity.epoch
                && is_whole
                && uuid::Uuid::try_parse(&stamp.generation).is_ok()
        });
        // Marked as open before anything is written to them.
        let reopened = trusted.and_then(|stamp| {
            write_stamp(home, &stamp.epoch, &stamp.generation, true)
                .and_then(|()| Self::load(home, stamp.generation, identity))
                .ok()
        });
        sweep(home, reopened.as_ref())?;
        reopened.iter().try_for_each(Self::delete_strays)?;
        reopened
            .map_or_else(|| Self::fresh(home, identity).and_then(|views| views.adopt().map(|()| views)), Ok)
    }

    /// An empty generation, which nothing trusts until it is adopted.
    pub fn fresh(home: &Path, identity: &LedgerIdentity) -> Result<Self> {
        Self::load(home, uuid::Uuid::new_v4().simple().to_string(), identity)
    }

    fn load(home: &Path, generation: String, identity: &LedgerIdentity) -> Result<Self> {
        let folder = home.join(&generation);
        Ok(Self {
            layout: Layout::open(&folder).map_err(|error| Error::view("graph", error))?,
            graphs: Arc::default(),
            vectors: Arc::new(VectorView::open(&folder.join(VECTORS), identity.dimension)?),
            home: home.to_owned(),
            generation,
            epoch: identity.epoch.clone(),
        })
    }

    /// Makes this the generation that is used when the store is next opened.
    pub fn adopt(&self) -> Result<()> {
        write_stamp(&self.home, &self.epoch, &self.generation, true)
    }

    /// The same generation, with nothing yet in the indexes and graphs of these groups.
    pub fn renewed(&self, groups: impl Iterator<Item = Group>) -> Self {
        Self { layout: self.layout.renewed(groups), ..self.clone() }
    }

    /// The database that has the graph of an index's namespace.
    pub fn graph(&self, index: &NamespaceIndex) -> Result<GraphView> {
        let own = self.layout.own_graph(index.namespace());
        let is_large = index.passages().len() + index.graph().size() >= OWN_GRAPH_FROM || own.exists();
        self.graphs.get(&if is_large { own } else { self.layout.shared_graph() })
    }

    /// Deletes the indexes and graphs that a renewal has replaced, or has left half built.
    pub fn delete_strays(&self) -> Result<()> {
        let delete_all = || -> io::Result<()> {
            for stray in self.layout.strays()? {
                self.graphs.close(&stray);
                delete(&stray)?;
            }
            self.layout.folders().iter().try_for_each(|folder| sync(folder))
        };
        if self.are_in_place() {
            delete_all().map_err(|error| Error::file(&self.home, error))
        } else {
            Ok(())
        }
    }

    pub fn are_in_place(&self) -> bool {
        let vectors = self.home.join(&self.generation).join(VECTORS);
        vectors.exists() && self.layout.folders().iter().all(|folder| folder.exists())
    }

    /// Puts the views on disk, then marks them as whole.
    pub fn close(self) -> Result<()> {
        let Self { graphs, vectors, home, generation, epoch, .. } = self;
        graphs.flush()?;
        drop((graphs, vectors));
        sync_tree(&home).map_err(|error| Error::file(&home, error))?;
        write_stamp(&home, &epoch, &generation, false)
    }
}

/// Deletes everything in `home` but the generation `kept` and its stamp.
pub(crate) fn sweep(home: &Path, kept: Option<&Views>) -> Result<()> {
    let sweep = || -> io::Result<()> {
        fs::create_dir_all(home)?;
        if kept.is_none() && home.join(STAMP).exists() {
            // First, so that a half-deleted generation is not mistaken for a whole one.
            fs::remove_file(home.join(STAMP))?;
        }
        for entry in fs::read_dir(home)? {
            let path = entry?.path();
            if !kept.is_some_and(|views| path.ends_with(STAMP) || path.ends_with(&views.generation)) {
                delete(&path)?;
            }
        }
        sync(home)
    };
    sweep().map_err(|error| Error::file(home, error))
}

fn delete(path: &Path) -> io::Result<()> {
    // A query may still have a graph open, and it can add no file to a folder that has moved.
    let doomed = path.with_extension("deleted");
    fs::rename(path, &doomed)?;
    if doomed.is_dir() { fs::remove_dir_all(doomed) } else { fs::remove_file(doomed) }
}

/// Copies closed views, if there are any. Their stamp comes last, so that half a copy is not trusted.
pub(crate) fn copy_views(from: &Path, home: &Path) -> Result<()> {
    if !from.join(STAMP).is_file() {
        return Ok(());
    }
    // Not `fs::copy`, which would keep a read-only backup's permissions.
    let copy = |part: &Path| {
        io::copy(&mut fs::File::open(from.join(part))?, &mut fs::File::create(home.join(part))?)
    };
    let copy_all = || -> io::Result<()> {
        for entry in walkdir::WalkDir::new(from) {
            let entry = entry?;
            match entry.path().strip_prefix(from).map_err(io::Error::other)? {
                part if entry.file_type().is_dir() => fs::create_dir_all(home.join(part))?,
                part if part != Path::new(STAMP) => drop(copy(part)?),
                _ => {}
            }
        }
        sync_tree(home)?;
        copy(Path::new(STAMP)).map(drop)
    };
    copy_all().map_err(|error| Error::file(home, error))
}

fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().to_owned())
}

fn write_stamp(home: &Path, epoch: &str, generation: &str, is_open: bool) -> Result<()> {
    let (path, open_in) = (home.join(STAMP), is_open.then(|| boot_id().unwrap_or_default()));
    let stamp =
        Stamp { version: VIEW_VERSION, epoch: epoch.to_owned(), generation: generation.to_owned(), open_in };
    let write = || -> io::Result<()> {
        let file = fs::File::create(&path)?;
        serde_json::to_writer(&file, &stamp)?;
        file.sync_all()
    };
    write().map_err(|error| Error::file(&path, error))
}

fn sync_tree(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync_tree(&entry?.path()))?;
    }
    sync(path)
}
