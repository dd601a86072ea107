//! Mirroring a folder of Markdown: each section that a person wrote is a memory, and follows its file.
//!
//! `scan` finds the files that changed. `plan` pairs their sections with the stored ones, and leaves out what
//! was forgotten or redacted. `dating` finds the sentences that keep their times. `revision` turns the pairs into
//! writes, and `sync` commits those in steps.

mod dating;
mod moves;
mod originals;
mod plan;
mod report;
mod revision;
mod scan;
mod sync;

pub use self::report::{Synced, Syncing};
pub use self::scan::is_markdown;
pub(crate) use self::sync::Mirror;
