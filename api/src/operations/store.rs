//! Every plain operation on a whole store.

use std::path::PathBuf;

use memlace_engine::{IdLocation, Reindexed, Scope, StagedBackup, Token};

use super::definition::operations;
use crate::{Embedding, Health, NamespaceSummary, Result};

operations! {
    StoreOperation on StoreHandle, sent as Call::Store(StoreCall):

    /// The namespaces that hold something, by name.
    public Reads fn namespaces(this) -> Vec<NamespaceSummary> {
        this.store.namespaces()
    }

    /// The number of the last change that reads see. After a write, it is at least that write's.
    public Reads fn sequence(this) -> u64 {
        this.store.sequence()
    }

    /// Returns once reads see the change with this number, which another replica may have made.
    public Reads fn await_sequence(this; sequence: u64) -> () {
        this.store.await_sequence(sequence)
    }

    /// The work that the store has put off.
    internal Reads fn pending(this) -> memlace_engine::Pending {
        this.store.pending()
    }

    /// Checks the ledger, and compares both views with it.
    public Reads fn check(this) -> Health {
        this.store.check()
    }

    /// Builds both views again from the ledger, with no model.
    public Writes fn repair(this) -> () {
        this.store.rebuild_views()
    }

    /// Deletes the memories that have expired, in every namespace. Returns how many.
    public Writes fn prune(this) -> usize {
        this.store.prune_everywhere()
    }

    /// Erases whatever has been forgotten or has expired from every file, while reads and writes go on.
    public Writes fn vacuum(this) -> () {
        this.store.vacuum()
    }

    /// Writes a consistent copy into a new or empty folder. Returns how many memories it has.
    public Writes fn backup(this, folder: PathBuf) -> usize {
        this.store.stage_backup(&folder, false)?.finish()
    }

    /// Writes a backup that the caller then finishes. With `views`, a new replica can start from it at once.
    internal Writes fn stage_backup(this; folder: PathBuf, views: bool) -> StagedBackup {
        this.store.stage_backup(&folder, views)
    }

    /// Says which embedder to use. An empty store takes it on; any other must have it already.
    public Writes fn use_embedder(this; embedding: Embedding) -> () {
        this.store.use_embedder(&embedding)
    }

    /// Embeds every memory again, with another embedder or the present one, and returns how many.
    /// Until it has finished, the old vectors serve.
    public Writes fn rebuild_index(this; embedding: Option<Embedding>) -> usize {
        this.store.rebuild_index(embedding.as_ref())
    }

    /// One step of `rebuild_index`, so that a command can show progress.
    internal Writes fn reindex(this; embedding: Option<Embedding>, last: Option<Reindexed>) -> Reindexed {
        this.store.reindex(embedding.as_ref(), last)
    }

    /// The namespaces in which a memory has this id, as a caller in its `own` namespace sees them.
    internal Reads fn holders_of(this, id: String, own: String) -> Vec<IdLocation> {
        this.store.locate_id(&id, &own)
    }

    /// Stores the captured turns that wait in the store's inbox.
    internal Writes fn collect_inbox(this) -> () {
        this.store.collect_inbox()
    }

    /// Says that the caller has downloaded a model into its own cache.
    internal Writes fn locate_model(this; model: String, folder: PathBuf) -> () {
        this.store.locate_model(&model, &folder);
        Ok(())
    }

    /// Gives the API key that the embedder needs, from the caller's environment.
    internal Writes fn supply_key(this; variable: String, key: String) -> () {
        this.store.supply_key(&variable, &key);
        Ok(())
    }

    /// Makes a token, and returns it with its secret.
    internal Writes fn create_token(this; name: Option<String>, scope: Scope) -> (Token, String) {
        this.store.create_token(name, scope)
    }

    /// The tokens, without their secrets.
    internal Reads fn tokens(this) -> Vec<Token> {
        this.store.tokens()
    }

    /// Revokes a token.
    internal Writes fn revoke_token(this, name: String) -> Token {
        this.store.revoke_token(&name)
    }

    /// Lets a store whose tokens are all revoked be served without one. Returns whether it was closed.
    internal Writes fn reopen_without_tokens(this) -> bool {
        this.store.reopen_without_tokens()
    }
}
