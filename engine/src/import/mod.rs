//! The reading half of an import, which needs no store and no model, and so can run in the command.
//!
//! [`Rows`] finds an input's format (`detect`), cuts it into records (`read`) and turns those into [`Line`]s
//! of our own JSONL (`convert`). [`Store::import`] then takes a batch of such lines, and stores those that it
//! does not hold yet.
//!
//! [`Store::import`]: crate::Store::import

mod card;
mod convert;
mod detect;
mod history;
mod input;
mod line;
mod options;
mod read;
mod record;
mod report;
mod rows;

pub use self::history::{History, local_history};
pub(crate) use self::line::Fields;
pub use self::line::{Line, from_fields};
pub use self::options::{Column, Conflict, DateOrder, ImportFormat, ImportOptions};
pub(crate) use self::read::{day_in, day_in_name, read_document, section_memory, shared_fields};
pub use self::read::{decoded, is_utf_16};
pub use self::report::Imported;
pub use self::rows::{Batches, Rows};
