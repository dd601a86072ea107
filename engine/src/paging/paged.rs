//! A value that is in memory, in a file, or in both.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::file::{Extent, Page, unless_damaged};

/// A value that is read from its file when it is first used, and saved again only if it has been changed.
pub(crate) struct Paged<T> {
    value: OnceLock<Box<T>>,
    /// Set while a file has the value as it is now.
    page: OnceLock<Page>,
}

impl<T> Paged<T> {
    pub fn new(value: T) -> Self {
        Self { value: OnceLock::from(Box::new(value)), page: OnceLock::new() }
    }

    /// Frees the value's memory, if it is saved.
    pub fn release(&mut self) {
        if self.page.get().is_some() {
            self.value.take();
        }
    }

    fn page(&self) -> &Page {
        self.page.get().expect("a value that is not in memory is in a file")
    }
}

/// Whether every page of a structure can be read. None of them stays in memory.
pub(crate) fn read_every_page(root: &impl Serialize) -> bool {
    unless_damaged(|| postcard::experimental::serialized_size(root)).is_some()
}

impl<T: Default> Default for Paged<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: DeserializeOwned> Deref for Paged<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new(self.page().page_in()))
    }
}

impl<T: DeserializeOwned> DerefMut for Paged<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(page) = self.page.take() {
            self.value.get_or_init(|| Box::new(page.page_in()));
            page.discard();
        }
        self.value.get_mut().expect("a value that is in no file is in memory")
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Paged<T> {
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

impl<'de, T> Deserialize<'de> for Paged<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let page = Page::at(Extent::deserialize(input)?);
        let page = page.ok_or_else(|| serde::de::Error::custom("no file of pages is being read"))?;
        Ok(Self { value: OnceLock::new(), page: page.into() })
    }
}

impl<T: fmt::Debug> fmt::Debug for Paged<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
