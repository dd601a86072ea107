//! The store's methods for running it: settings, checks, the embedder, tokens, backups and teams.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memlace_models::Models;

use super::Store;
use crate::backup::{StagedBackup, restore, staging};
use crate::core::Embedding;
use crate::maintenance::{CacheStats, Health, Pending, Reindexed, Stats, cache, health, reindexing};
use crate::records::tokens::{Scope, Token};
use crate::replica::{membership, url_in};
use crate::{Config, Result, Setting, check_namespace, folder};

impl Store {
    /// Whether this caller uses no model.
    pub fn is_basic(&self) -> bool {
        self.parts.core.settings.is_basic(self.mode)
    }

    /// Whether the models are reading memories in the background.
    pub fn is_reading(&self) -> bool {
        self.parts.core.unread.is_busy()
    }

    /// A model that this reading lacks, and that this process does not download by itself.
    pub fn missing_model(&self) -> Option<String> {
        self.parts.core.unread.missing_model()
    }

    /// Says where a model has been downloaded to.
    pub fn locate_model(&self, model: &str, folder: &Path) {
        self.models().locator().locate(model, folder);
        self.parts.core.unread.retry();
    }

    /// Gives the API key that the embedder needs.
    pub fn supply_key(&self, variable: &str, key: &str) {
        self.models().supply_key(variable, key);
        self.parts.core.unread.retry();
    }

    /// The settings.
    pub fn config(&self) -> Arc<Config> {
        self.parts.core.settings.get()
    }

    /// The models that the store runs.
    pub fn models(&self) -> &dyn Models {
        &*self.parts.core.models
    }

    /// Changes a setting. `me` is set for `namespace` alone.
    pub fn configure(&self, namespace: &str, setting: Setting) -> Result<()> {
        check_namespace(namespace)?;
        self.parts.core.settings.commit_change(self.parts.core.ledger.write()?, namespace, setting)
    }

    /// Makes the store's folder, which only its user may read, and returns its real path.
    pub fn prepare_folder(folder: &Path) -> Result<PathBuf> {
        folder::prepare_folder(folder)
    }

    /// Whether a process holds the store in `folder`.
    pub fn is_owned(folder: &Path) -> bool {
        folder::is_owned(folder)
    }

    /// Whether the ledger that was opened is still the one in the store's folder.
    pub fn is_in_place(&self) -> bool {
        self.parts.core.folder.is_in_place()
    }

    /// What a namespace holds.
    pub fn stats(&self, namespace: &str) -> Result<Stats> {
        health::stats(&self.parts.core, self.mode, namespace)
    }

    /// Checks the ledger, and compares both views with what it gives when read from scratch.
    /// Writes wait meanwhile.
    pub fn check(&self) -> Result<Health> {
        health::check(&self.parts.core, self.mode)
    }

    /// What is held for a namespace. This loads nothing.
    pub fn cache_stats(&self, namespace: &str) -> Result<CacheStats> {
        cache::cache_stats(&self.parts.core, namespace)
    }

    /// Loads a namespace, anew if `refresh`, and the models that a search and a write need.
    pub fn warm(&self, namespace: &str, refresh: bool) -> Result<CacheStats> {
        cache::warm(&self.parts.core, self.mode, namespace, refresh)
    }

    /// Builds both views again from the ledger, with no model.
    pub fn rebuild_views(&self) -> Result<()> {
        self.parts.core.views.rebuild(&self.parts.core.views.lock_rebuilds())
    }

    /// Builds the views again if they were deleted while the store was open.
    pub fn restore_deleted_views(&self) {
        self.parts.core.views.rebuild_if_deleted()
    }

    /// Says which embedder the caller expects. An empty store adopts it, and any other store must have it
    /// already.
    pub fn use_embedder(&self, embedding: &Embedding) -> Result<()> {
        reindexing::use_embedder(&self.parts.core, embedding).map(|()| self.parts.core.unread.retry())
    }

    /// Embeds every memory again, by default with the present embedder. Returns how many there are.
    pub fn rebuild_index(&self, embedding: Option<&Embedding>) -> Result<usize> {
        reindexing::rebuild_index(&self.parts.core, embedding)
    }

    /// The step of [`Self::rebuild_index`] that follows `last`.
    pub fn reindex(&self, embedding: Option<&Embedding>, last: Option<Reindexed>) -> Result<Reindexed> {
        reindexing::reindex(&self.parts.core, embedding, last)
    }

    /// Makes a token, and returns it with its secret, which cannot be had again.
    pub fn create_token(&self, name: Option<String>, scope: Scope) -> Result<(Token, String)> {
        self.parts.tokens.create(name, scope)
    }

    /// The tokens, the oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.parts.tokens.list()
    }

    /// The token that has this secret.
    pub fn authenticate(&self, secret: &str) -> Result<Option<Token>> {
        self.parts.tokens.authenticate(secret)
    }

    /// Ends the token that has this name or this secret.
    pub fn revoke_token(&self, name_or_secret: &str) -> Result<Token> {
        self.parts.tokens.revoke(name_or_secret)
    }

    /// Whether callers over HTTP need a token. They do from the first one on, until the store is reopened.
    pub fn requires_token(&self) -> Result<bool> {
        self.parts.tokens.requires_token()
    }

    /// Lets a store whose tokens are all revoked be served without one. Returns whether it was closed.
    pub fn reopen_without_tokens(&self) -> Result<bool> {
        self.parts.tokens.reopen_without_tokens()
    }

    /// Writes a consistent copy for a new or empty folder, while writes go on.
    pub fn stage_backup(&self, folder: &Path, with_views: bool) -> Result<StagedBackup> {
        staging::stage_backup(&self.parts.core, folder, with_views)
    }

    /// The ledger that a backup holds.
    pub fn check_backup(backup: &Path) -> Result<PathBuf> {
        restore::check_backup(backup)
    }

    /// Makes the closed store in `folder` what a backup holds, and returns its memories. Unless
    /// `replace`, the store must be new or empty. A replica passes it on to its whole team.
    /// Tokens that the store has revoked stay revoked.
    pub fn restore(backup: &Path, folder: &Path, replace: bool) -> Result<usize> {
        restore::restore(backup, folder, replace)
    }

    /// Whether the replica in `folder` has no copy of its ledger yet.
    pub fn awaits_seed(folder: &Path) -> Result<bool> {
        restore::awaits_seed(folder)
    }

    /// Starts a new replica from a backup of its team's ledger, and returns the backup's memories.
    pub fn seed(backup: &Path, folder: &Path) -> Result<usize> {
        restore::seed(backup, folder)
    }

    /// Whether the store in `folder` is a replica of the ledger at this very URL.
    pub fn is_attached(folder: &Path, url: &str) -> bool {
        membership::is_attached(folder, url)
    }

    /// Whether the store in `folder` is a replica of any ledger.
    pub fn is_shared(folder: &Path) -> bool {
        url_in(folder).is_ok_and(|url| url.is_some())
    }

    /// Makes a closed store a replica of the ledger at `url`. It must be new, empty, or one already.
    pub fn attach(folder: &Path, url: &str) -> Result<()> {
        membership::attach(folder, url)
    }

    /// Moves a closed store's ledger to PostgreSQL, or with no URL into its own folder, and returns its
    /// memories. `force` replaces a ledger that is there, and settles for a copy that cannot be updated.
    pub fn migrate(folder: &Path, url: Option<&str>, force: bool) -> Result<usize> {
        membership::migrate(folder, url, force)
    }

    /// Whether the ledger is a team's.
    pub fn is_replica(&self) -> bool {
        self.parts.core.ledger.is_shared()
    }

    /// The number of the last change that reads see.
    pub fn sequence(&self) -> Result<u64> {
        self.parts.follower.sequence()
    }

    /// The work that the store has put off.
    pub fn pending(&self) -> Result<Pending> {
        health::pending(&self.parts.core, self.mode)
    }

    /// Returns once reads see the change with this number.
    pub fn await_sequence(&self, wanted: u64) -> Result<()> {
        self.parts.follower.await_sequence(wanted)
    }

    /// Returns once reads see all that the other replicas have written, if there are any.
    pub fn catch_up_with_team(&self) -> Result<()> {
        self.parts.follower.catch_up_with_team()
    }
}
