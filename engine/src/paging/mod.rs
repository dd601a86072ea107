//! Demand paging for a data structure: its parts stay in a file until they are used.
//!
//! A part is a [`Paged`] value. Saving the structure appends the parts that have changed, and then a root that says
//! where each one lies, so opening it reads little more than the root. Every page has a checksum.

mod file;
pub(crate) mod json;
mod map;
mod paged;
#[cfg(test)]
mod tests;

pub(crate) use self::file::{PageFile, unless_damaged};
pub(crate) use self::map::PagedMap;
pub(crate) use self::paged::{Paged, read_every_page};
