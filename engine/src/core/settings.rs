//! The store's settings in memory, and a caller's overrides of them.

use std::sync::Arc;

use memlace_models::{Models, Precision};
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};

use crate::ledger::{Ledger, Reader, SETTINGS, Writer};
use crate::{Config, Error, ErrorKind, Intelligence, Result, Setting};

/// One caller's choices about the models. A field that is `None` is left to the store's settings.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Mode {
    /// Whether models are used.
    pub intelligence: Option<Intelligence>,
    /// The numeric precision in which the named-entity model runs.
    pub precision: Option<Precision>,
    /// New memories are stored at once, and the models read them afterwards.
    #[serde(default)]
    pub defer: bool,
}

impl Mode {
    /// These choices, with those of `other` where they leave one open.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            intelligence: self.intelligence.or(other.intelligence),
            precision: self.precision.or(other.precision),
            defer: self.defer || other.defer,
        }
    }
}

/// A copy of the settings that the ledger holds.
pub(crate) struct Settings {
    config: RwLock<Arc<Config>>,
    /// Told whenever the folder of models changes.
    models: Arc<dyn Models>,
}

impl Settings {
    pub fn new(config: Config, models: Arc<dyn Models>) -> Self {
        models.locator().look_in(config.models.clone());
        Self { config: RwLock::new(Arc::new(config)), models }
    }

    pub fn get(&self) -> Arc<Config> {
        self.config.read().clone()
    }

    /// Whether a caller in this mode uses no model.
    pub fn is_basic(&self, mode: Mode) -> bool {
        mode.intelligence.unwrap_or(self.get().intelligence) == Intelligence::Basic
    }

    /// Whether a caller in this mode leaves its writes to be read later. With no model there is nothing to wait for.
    pub fn defers(&self, mode: Mode) -> bool {
        mode.defer && !self.is_basic(mode)
    }

    /// Commits a transaction with one more change in it, to a setting.
    pub fn commit_change(
        &self,
        mut writer: Box<dyn Writer + '_>,
        namespace: &str,
        setting: Setting,
    ) -> Result<()> {
        let before = read_config(&*writer)?;
        let mut config = before.clone();
        config.change(namespace, setting)?;
        writer.set_meta("config", &serde_json::json!(config).to_string())?;
        if config.names != before.names || config.predicates != before.predicates {
            writer.note_change(SETTINGS)?;
        }
        if config.me != before.me {
            writer.note_change(namespace)?;
        }
        let mut current = self.config.write();
        writer.commit()?;
        self.models.locator().look_in(config.models.clone());
        *current = Arc::new(config);
        Ok(())
    }

    /// Reads the settings from the ledger again, after another replica has changed them.
    pub fn reload(&self, ledger: &dyn Ledger) -> Result<()> {
        let mut config = self.config.write();
        *config = Arc::new(read_config(&*ledger.read()?)?);
        self.models.locator().look_in(config.models.clone());
        Ok(())
    }
}

pub(crate) fn read_config(reader: &dyn Reader) -> Result<Config> {
    let damaged = |error| {
        Error::new(
            ErrorKind::Storage,
            format!("the store's settings are damaged ({error}); bring back a backup with `memlace restore`"),
        )
    };
    reader
        .meta("config")?
        .map_or_else(|| Ok(Config::default()), |json| serde_json::from_str(&json).map_err(damaged))
}
