//! Adding, reading and changing memories, and users' corrections to the graph. `erasure` deletes them.

pub(crate) mod corrections;
pub(crate) mod editing;
mod inbox;
mod ingest;
mod outcome;
pub(crate) mod preloading;
pub(crate) mod reading;
mod repeats;

pub use self::editing::Reextracted;
pub(crate) use self::inbox::Inbox;
pub use self::inbox::{Heard, HeldTurns};
pub(crate) use self::ingest::{Draft, Ingester};
pub use self::outcome::Added;
pub(crate) use self::outcome::Outcome;
pub use self::reading::NamespaceSummary;
