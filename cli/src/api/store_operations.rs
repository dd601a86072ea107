//! Every plain operation on a whole store.

use memlace_engine::{Scope, Token};

use super::definition::operations;
use crate::{Health, NamespaceSummary, Result};

operations! {
    Memlace, StoreOperation:

    /// The namespaces that hold something, by name.
    Namespaces Reads = pub fn namespaces(this) -> Vec<NamespaceSummary> {
        this.store.namespaces()
    }

    /// Checks the ledger, and compares both views with it.
    Check Reads = pub fn check(this) -> Health {
        this.store.check()
    }

    /// Builds both views again from the ledger, with no model.
    Repair Writes = pub fn repair(this) -> () {
        this.store.rebuild_views()
    }

    /// The namespaces in which a memory has this id.
    HoldersOf Reads = pub(crate) fn holders_of(this, id: String) -> Vec<String> {
        this.store.holders_of(&id)
    }

    /// Makes a token, and returns it with its secret.
    CreateToken Writes = pub(crate) fn create_token(this; name: Option<String>, scope: Scope) -> (Token, String) {
        this.store.create_token(name, scope)
    }

    /// The tokens, less their secrets.
    Tokens Reads = pub(crate) fn tokens(this) -> Vec<Token> {
        this.store.tokens()
    }

    /// Ends a token.
    RevokeToken Writes = pub(crate) fn revoke_token(this, name: String) -> Token {
        this.store.revoke_token(&name)
    }
}
