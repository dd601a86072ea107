//! A value that is in memory, in a file, or in both.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::file::{Extent, Page, unless_damaged};

/// A value that is read from its file when it is first used, and saved again only if it has been changed. A `DENSE`
/// one is plain numbers that searches scan, and is among the last to be let go.
pub(crate) struct Paged<T, const DENSE: bool = false> {
    value: OnceLock<Box<T>>,
    /// Set while a file has the value as it is now.
    page: OnceLock<Page>,
}

impl<T, const DENSE: bool> Paged<T, DENSE> {
    pub fn new(value: T) -> Self {
        Self { value: OnceLock::from(Box::new(value)), page: OnceLock::new() }
    }

    /// Frees the value's memory, if it is saved.
    pub fn release(&mut self) {
        if self.page.get().is_some_and(|page| !page.is_kept(DENSE)) {
            self.value.take();
        }
    }

    /// The value if it is in memory, for releasing the pages within it. It does not count as changed.
    pub(super) fn loaded(&mut self) -> Option<&mut T> {
        self.value.get_mut().map(|value| &mut **value)
    }

    fn page(&self) -> &Page {
        self.page.get().expect("a value that is not in memory is in a file")
    }
}

/// Whether every page of a structure can be read. None of them stays in memory.
pub(crate) fn read_every_page(root: &impl Serialize) -> bool {
    unless_damaged(|| postcard::experimental::serialized_size(root)).is_some()
}

impl<T: Default, const DENSE: bool> Default for Paged<T, DENSE> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: DeserializeOwned, const DENSE: bool> Deref for Paged<T, DENSE> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new(self.page().page_in(DENSE)))
    }
}

impl<T: DeserializeOwned, const DENSE: bool> DerefMut for Paged<T, DENSE> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(page) = self.page.take() {
            self.value.get_or_init(|| Box::new(page.page_in(DENSE)));
            page.discard();
        }
        self.value.get_mut().expect("a value that is in no file is in memory")
    }
}

impl<T: Serialize + DeserializeOwned, const DENSE: bool> Serialize for Paged<T, DENSE> {
    /// While a file is saved, this is the place of its page there. Otherwise it is the value itself.
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if let Some(page) = self.page.get().filter(|page| page.is_appended()) {
            return page.extent.serialize(output);
        }
        let read;
        let value: &T = match self.value.get() {
            Some(value) => value,
            None => {
                read = self.page().read();
                &read
            }
        };
        if !Page::can_append() {
            return value.serialize(output);
        }
        let page = Page::append(value).map_err(serde::ser::Error::custom)?;
        let extent = page.extent;
        // A value that was copied from another file goes on being read from there.
        let _ = self.page.set(page);
        extent.serialize(output)
    }
}

impl<'de, T, const DENSE: bool> Deserialize<'de> for Paged<T, DENSE> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let page = Page::at(Extent::deserialize(input)?);
        let page = page.ok_or_else(|| serde::de::Error::custom("no file of pages is being read"))?;
        Ok(Self { value: OnceLock::new(), page: page.into() })
    }
}

impl<T: fmt::Debug, const DENSE: bool> fmt::Debug for Paged<T, DENSE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
