//! What the features keep in the ledger beside the memories.
//!
//! These records may quote a memory or hold a digest of it, so the transaction that deletes a memory must
//! update them too. That is why they are here, below both the features and `erasure`, and need nothing but
//! a ledger transaction.

pub(crate) mod bound_ids;
pub(crate) mod erasure;
pub(crate) mod mem0;
pub(crate) mod pages;
pub(crate) mod questions;
pub(crate) mod sections;
pub(crate) mod sessions;
pub(crate) mod tokens;
pub(crate) mod upgrade;
