//! The two views of the ledger. Neither syncs its commits, so they are trusted only if they were
//! closed in order, or if the machine has not restarted since they were last open.

mod graph;
pub mod rdf;
mod vectors;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use self::graph::{GraphView, compare};
pub(crate) use self::vectors::VectorView;
use crate::{Error, Result};

/// Raised whenever the same ledger would give other views, so that old ones are rebuilt.
const VIEW_VERSION: u32 = 1;
const STAMP: &str = "stamp.json";
const GRAPH: &str = "graph";
const VECTORS: &str = "vectors";

#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    version: u32,
    epoch: String,
    /// The boot in which the views were opened, until they are closed.
    open_in: Option<String>,
}

pub(crate) struct Views {
    pub graph: GraphView,
    pub vectors: VectorView,
    folder: PathBuf,
    epoch: String,
}

impl Views {
    /// Opens the views, starting afresh if they are foreign, doubtful or damaged.
    pub fn open(folder: &Path, epoch: &str, dimension: usize) -> Result<Self> {
        let stamp =
            fs::read(folder.join(STAMP)).ok().and_then(|bytes| serde_json::from_slice::<Stamp>(&bytes).ok());
        let is_trusted = stamp.is_some_and(|stamp| {
            let is_whole = stamp.open_in.is_none() || stamp.open_in == boot_id();
            stamp.version == VIEW_VERSION && stamp.epoch == epoch && is_whole
        });
        match is_trusted.then(|| Self::load(folder, epoch, dimension)) {
            Some(Ok(views)) => Ok(views),
            _ => Self::fresh(folder, epoch, dimension),
        }
    }

    /// Empty views, in place of whatever is in the folder.
    pub fn fresh(folder: &Path, epoch: &str, dimension: usize) -> Result<Self> {
        let absent = |error: io::Error| {
            if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(Error::file(folder, error)) }
        };
        // Without its stamp, a half-deleted folder is not mistaken for views.
        fs::remove_file(folder.join(STAMP)).or_else(absent)?;
        fs::remove_dir_all(folder).or_else(absent)?;
        fs::create_dir_all(folder).map_err(|error| Error::file(folder, error))?;
        Self::load(folder, epoch, dimension)
    }

    fn load(folder: &Path, epoch: &str, dimension: usize) -> Result<Self> {
        write_stamp(folder, epoch, Some(boot_id().unwrap_or_default()))?;
        Ok(Self {
            graph: GraphView::open(&folder.join(GRAPH))?,
            vectors: VectorView::open(&folder.join(VECTORS), dimension)?,
            folder: folder.to_owned(),
            epoch: epoch.to_owned(),
        })
    }

    pub fn are_in_place(&self) -> bool {
        [STAMP, GRAPH, VECTORS].iter().all(|part| self.folder.join(part).exists())
    }

    /// Puts both views on disk, then marks them as whole.
    pub fn close(self) -> Result<()> {
        let Self { graph, vectors, folder, epoch } = self;
        graph.flush()?;
        drop((graph, vectors));
        sync_tree(&folder).map_err(|error| Error::file(&folder, error))?;
        write_stamp(&folder, &epoch, None)
    }
}

fn boot_id() -> Option<String> {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").ok().map(|id| id.trim().to_owned())
}

fn write_stamp(folder: &Path, epoch: &str, open_in: Option<String>) -> Result<()> {
    let path = folder.join(STAMP);
    let write = || -> io::Result<()> {
        let file = fs::File::create(&path)?;
        serde_json::to_writer(&file, &Stamp { version: VIEW_VERSION, epoch: epoch.to_owned(), open_in })?;
        file.sync_all()
    };
    write().map_err(|error| Error::file(&path, error))
}

fn sync_tree(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync_tree(&entry?.path()))?;
    }
    fs::File::open(path)?.sync_all()
}
