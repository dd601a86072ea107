//! Deleting memories, and getting their text out of the store's files.
//!
//! `forgetting` and `expiry` choose rows. `deletion` deletes them, and is the one place that decides what else
//! must go. `redaction` takes a piece of text out of a memory that stays. `vacuum` then rewrites the files.

mod deletion;
mod expiry;
mod forgetting;
mod headings;
mod redaction;
mod undoing;
mod vacuum;

pub(crate) use self::deletion::{Reason, delete};
pub use self::forgetting::{Forget, Forgotten};
pub use self::redaction::Redacted;
pub use self::undoing::Corrected;
use crate::core::Core;
use crate::pages::Pages;

/// Deletes and erases. It needs the pages, because generated text must go when its sources do.
pub(crate) struct Eraser<'a> {
    pub core: &'a Core,
    pub pages: &'a Pages,
}
