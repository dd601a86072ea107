//! An open store: its ledger, views and models, and the namespaces that are in memory.

mod cache;
mod corrections;
mod forgetting;
mod health;
mod ingest;
mod lifecycle;
mod similarity;
mod spaces;
mod tokens;
mod upkeep;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::ops::Deref;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use memlace_extract::{DEFAULT_EMBEDDER, Downloads, Models};
use oxigraph::store::Transaction;
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};

pub use self::cache::CacheStats;
pub(crate) use self::corrections::claim;
pub use self::forgetting::Forget;
pub use self::health::{Health, Stats};
pub use self::ingest::Added;
pub(crate) use self::ingest::{Draft, Outcome, fingerprint};
pub use self::lifecycle::{NamespaceSummary, Reextracted};
pub use self::similarity::Similarity;
use self::spaces::Spaces;
pub use self::tokens::{Scope, Token};
use self::upkeep::Backlog;
use crate::ledger::{Key, Ledger, Reader, SETTINGS, SqliteLedger};
use crate::time::Time;
use crate::views::Views;
use crate::{Config, Error, ErrorKind, Result, Setting};

const LEDGER: &str = "ledger.sqlite3";
const VIEWS: &str = "views";
const LOCK: &str = "owner.lock";
/// The length of the embedder's vectors.
const DIMENSION: usize = 384;

/// A store that this process owns.
pub struct Store {
    folder: PathBuf,
    epoch: String,
    ledger_file: Option<(u64, u64)>,
    pub(crate) ledger: Box<dyn Ledger>,
    /// `None` only while they are being replaced, or if that failed.
    views: RwLock<Option<Views>>,
    models: Models,
    config: RwLock<Arc<Config>>,
    spaces: Spaces,
    /// Held while a batch of an import is compared with the ledger and stored.
    pub(crate) importing: Mutex<()>,
    /// Accesses that the ledger does not have yet.
    accesses: Mutex<HashMap<Key, u32>>,
    backlog: Backlog,
    // Last, so that ownership ends only once everything else is closed.
    _lock: File,
}

/// A [`Store`] with its background thread. Dropping it brings the views up to date and closes them.
pub struct OpenStore {
    store: Arc<Store>,
    upkeep: Option<JoinHandle<()>>,
}

impl OpenStore {
    /// Opens the store in `folder`, making it if there is none.
    pub fn open(folder: &Path, downloads: Downloads) -> Result<Self> {
        let store = Arc::new(Store::open(folder, downloads)?);
        let shared = store.clone();
        let upkeep = std::thread::Builder::new().name("upkeep".to_owned()).spawn(move || shared.keep_up());
        Ok(Self { upkeep: Some(upkeep.map_err(|error| Error::file(folder, error))?), store })
    }
}

impl Deref for OpenStore {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Drop for OpenStore {
    fn drop(&mut self) {
        self.backlog.close();
        // Views that fail to close stay marked as open, which is safe.
        let _ = self.upkeep.take().map(JoinHandle::join);
        let _ = self.store.views.write().take().filter(|_| self.is_in_place()).map(Views::close);
    }
}

/// Refuses a namespace that has no name, or an endless one.
pub fn check_namespace(namespace: &str) -> Result<()> {
    if namespace.is_empty() || namespace.len() > 1024 {
        return Err(Error::invalid("a namespace's name must have 1 to 1024 bytes; choose another"));
    }
    Ok(())
}

impl Store {
    /// Makes the store's folder, which only its user may read, and returns its real path.
    pub fn prepare_folder(folder: &Path) -> Result<PathBuf> {
        if folder.is_file() {
            return Err(Error::invalid(format!(
                "{} is a file, and a store is a folder; give another path",
                folder.display()
            )));
        }
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
        made.and_then(|()| folder.canonicalize()).map_err(|error| Error::file(folder, error))
    }

    /// Whether a process holds the store in `folder`.
    pub fn is_owned(folder: &Path) -> bool {
        File::open(folder.join(LOCK))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn open(folder: &Path, downloads: Downloads) -> Result<Self> {
        let folder = Self::prepare_folder(folder)?;
        if !folder.join(LEDGER).exists() && folder.join(VIEWS).exists() {
            let problem = format!(
                "{} has a `{VIEWS}` folder but no {LEDGER}; put the ledger back, or choose another folder",
                folder.display()
            );
            return Err(Error::new(ErrorKind::Incompatible, problem));
        }
        let lock = take_ownership(&folder)?;
        let ledger = SqliteLedger::open(&folder.join(LEDGER))?;
        let epoch = identify(&ledger)?;
        let config = read_config(&*ledger.read()?)?;
        let models = Models::new(downloads);
        models.look_in(config.models.clone());
        Ok(Self {
            views: RwLock::new(Some(Views::open(&folder.join(VIEWS), &epoch, DIMENSION)?)),
            ledger_file: file_identity(&folder.join(LEDGER)),
            folder,
            epoch,
            ledger: Box::new(ledger),
            models,
            config: RwLock::new(Arc::new(config)),
            spaces: Spaces::default(),
            importing: Mutex::default(),
            accesses: Mutex::default(),
            backlog: Backlog::default(),
            _lock: lock,
        })
    }

    /// The models.
    pub fn models(&self) -> &Models {
        &self.models
    }

    /// The settings.
    pub fn config(&self) -> Arc<Config> {
        self.config.read().clone()
    }

    /// Changes a setting. `me` is set for `namespace` alone.
    pub fn configure(&self, namespace: &str, setting: Setting) -> Result<()> {
        check_namespace(namespace)?;
        let mut writer = self.ledger.write()?;
        let before = read_config(&*writer)?;
        let mut config = before.clone();
        config.change(namespace, setting)?;
        writer.set_meta("config", &serde_json::json!(config).to_string())?;
        if config.names != before.names {
            writer.note_change(SETTINGS)?;
        }
        if config.me != before.me {
            writer.note_change(namespace)?;
        }
        let mut current = self.config.write();
        writer.commit()?;
        self.models.look_in(config.models.clone());
        *current = Arc::new(config);
        Ok(())
    }

    fn views(&self) -> Result<MappedRwLockReadGuard<'_, Views>> {
        RwLockReadGuard::try_map(self.views.read_recursive(), Option::as_ref)
            .map_err(|_| Error::view("graph", "it could not be opened"))
    }

    /// Runs `read` on a snapshot of the RDF view, in which the namespace's graph is up to date.
    /// With `as_of`, its plain triples are those that were true then.
    pub fn with_rdf<T>(
        &self,
        namespace: &str,
        as_of: Option<Time>,
        read: impl FnOnce(&Transaction) -> Result<T>,
    ) -> Result<T> {
        let views = self.views()?;
        let writer = views.graph.writer();
        let plan = self.with_space(namespace, |space| writer.plan(space, as_of))?;
        // Searches and writes to the namespace go on while oxigraph works.
        read(&writer.carry_out(plan)?)
    }
}

fn file_identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

fn take_ownership(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK);
    let lock =
        File::options().create(true).append(true).open(&path).map_err(|error| Error::file(&path, error))?;
    // `is_owned` holds the lock for an instant.
    for _ in 0..5 {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => std::thread::sleep(std::time::Duration::from_millis(10)),
            Err(TryLockError::Error(error)) => return Err(Error::file(&path, error)),
        }
    }
    let folder = folder.display();
    let problem = format!(
        "the store {folder} is open elsewhere; close the program that has it, or run `memlace stop --path {folder}`"
    );
    Err(Error::new(ErrorKind::StoreInUse, problem))
}

/// Gives a new ledger its epoch and embedder, refuses another embedder, and returns the epoch.
fn identify(ledger: &dyn Ledger) -> Result<String> {
    let mut writer = ledger.write()?;
    if let Some(embedder) = writer.meta("embedder")?.filter(|embedder| embedder != DEFAULT_EMBEDDER) {
        let problem = format!(
            "the store's vectors come from {embedder}, and this memlace embeds with {DEFAULT_EMBEDDER}; open it with the memlace that wrote it"
        );
        return Err(Error::new(ErrorKind::Incompatible, problem));
    }
    if let Some(epoch) = writer.meta("epoch")? {
        return Ok(epoch);
    }
    let epoch = uuid::Uuid::new_v4().to_string();
    writer.set_meta("epoch", &epoch)?;
    writer.set_meta("embedder", DEFAULT_EMBEDDER)?;
    writer.commit().map(|()| epoch)
}

fn read_config(reader: &dyn Reader) -> Result<Config> {
    let damaged = |error| {
        Error::new(
            ErrorKind::Storage,
            format!("the store's settings are damaged ({error}); put back a copy of {LEDGER}"),
        )
    };
    reader
        .meta("config")?
        .map_or_else(|| Ok(Config::default()), |json| serde_json::from_str(&json).map_err(damaged))
}
