//! Looking after an open store: its statistics and checks, its caches, and changing its embedder.

pub(crate) mod cache;
pub(crate) mod health;
pub(crate) mod reindexing;

pub use self::cache::CacheStats;
pub(crate) use self::health::refuse_lost_changes;
pub use self::health::{Health, Pending, Stats};
pub use self::reindexing::Reindexed;
