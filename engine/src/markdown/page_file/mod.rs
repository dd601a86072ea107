//! A Markdown file in which generated lines stand beside what people wrote.
//!
//! The opening marker lists a short digest of each generated line, and the front matter one of each
//! generated field. So the file alone shows who wrote each line, even after someone has typed in the
//! middle. A digest is written and removed together with its text.

mod code_pages;
mod encoding;
mod fields;
mod marks;
#[cfg(test)]
mod tests;
mod version_1;

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::LazyLock;

use lru::LruCache;
use memlace_text::markdown::FrontMatter;
use parking_lot::Mutex;
use serde_json::{Map, Value};

use self::encoding::Encoding;
pub(super) use self::fields::own_front_matter;
use self::marks::Version;
pub(super) use self::marks::{Author, authors, is_marker};
use super::Audience;
use crate::folder::{sync, sync_with_parents};
use crate::{Error, Result};

const REMEMBERED_PAGES: NonZeroUsize = NonZeroUsize::new(1024).expect("it is not zero");
const LONGEST_REMEMBERED: usize = 32 << 10;

/// A page, taken apart.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PageFile {
    /// The generated fields of the front matter.
    pub fields: Map<String, Value>,
    /// The generated text; `None` if there is none.
    pub generated: Option<String>,
    /// What people wrote above the generated text.
    pub above: String,
    /// What they wrote within it and below it. In a file with no generated text, all of it.
    pub below: String,
    /// The other fields of the front matter: each name, with its lines as they are written.
    pub own_fields: Vec<(String, String)>,
    version: Version,
    encoding: Encoding,
}

/// The parts that are not empty, with a blank line between each two.
pub fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

impl PageFile {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        match fs::read(path).and_then(Self::parse_once) {
            Ok(page) => Ok(Some(page)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::file(path, error)),
        }
    }

    /// Every call to the wiki reads all its pages, and few have changed since the last.
    fn parse_once(bytes: Vec<u8>) -> io::Result<Self> {
        static PARSED: LazyLock<Mutex<LruCache<Vec<u8>, PageFile>>> =
            LazyLock::new(|| Mutex::new(LruCache::new(REMEMBERED_PAGES)));
        if bytes.len() > LONGEST_REMEMBERED {
            return Self::parse(&bytes);
        }
        PARSED.lock().try_get_or_insert_ref(bytes.as_slice(), || Self::parse(&bytes)).cloned()
    }

    fn parse(bytes: &[u8]) -> io::Result<Self> {
        let (encoding, text) = Encoding::decode(bytes)?;
        let front = FrontMatter::of(&text).unwrap_or_default();
        let (fields, own_fields) = fields::split(&text, &front);
        let version = text.lines().find_map(marks::opening).map(|(version, _)| version).unwrap_or_default();
        let mut page = Self { fields, own_fields, version, encoding, ..Self::default() };
        for (author, line) in authors(text.lines().skip(front.lines)) {
            match author {
                Author::Marker => drop(page.generated.get_or_insert_default()),
                Author::Generator => page.generated.get_or_insert_default().extend([line, "\n"]),
                Author::Person if page.generated.is_none() => page.above.extend([line, "\n"]),
                Author::Person => page.below.extend([line, "\n"]),
            }
        }
        if page.generated.is_none() {
            page.below = std::mem::take(&mut page.above);
        }
        for part in [&mut page.above, &mut page.below].into_iter().chain(&mut page.generated) {
            *part = part.trim_matches('\n').trim_end().to_owned();
        }
        let own = page.own_fields.iter().map(|(_, lines)| lines).chain([&page.above, &page.below]);
        page.encoding.keep_only(own.flat_map(|text| text.lines()));
        page.keep_edited_description();
        Ok(page)
    }

    /// Whether a person has written anything on it.
    pub fn has_own_text(&self) -> bool {
        !(self.above.is_empty() && self.below.is_empty() && self.own_fields.is_empty())
    }

    /// The same page with other generated fields and text.
    pub fn regenerated(&self, fields: Map<String, Value>, text: String) -> Self {
        let mut page = self.clone();
        page.keep_edited_aliases(&fields);
        Self { fields, generated: Some(text), version: Version::Two, ..page }
    }

    /// Moves what people wrote below the front matter of `other` to the end of this page.
    pub fn take_notes(&mut self, other: &mut Self) {
        let (above, below) = (std::mem::take(&mut other.above), std::mem::take(&mut other.below));
        self.below = joined(&[&self.below, &above, &below]);
        self.encoding.absorb(&other.encoding);
    }

    /// The whole file. A field that a person has set stays theirs.
    pub fn render(&self) -> String {
        let is_free = |(name, _): &(&String, &Value)| !self.own_fields.iter().any(|(own, _)| own == *name);
        let ours: Vec<_> = self.fields.iter().filter(is_free).collect();
        let mut front = self.encoding.json(&fields::render(&ours, self.version));
        front.extend(self.own_fields.iter().map(|(_, lines)| lines.as_str()));
        let front = if front.is_empty() { front } else { format!("---\n{front}---") };
        let generated = self.generated.as_ref().map(|text| self.encoding.markdown(&text.replace('\r', "")));
        let generated = generated.map(|text| self.version.enclose(&text)).unwrap_or_default();
        joined(&[&front, &self.above, &generated, &self.below]) + "\n"
    }

    /// Writes the file whole or not at all, making its folder. Only `audience` can read them.
    pub fn save(&self, path: &Path, audience: Audience) -> Result<()> {
        if self.below.contains('\0') {
            return Err(Error::invalid(format!(
                "{} is in an encoding that cannot be told, so it is left as it is; save it as UTF-8",
                path.display()
            )));
        }
        let write = || {
            let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
            let is_folder_new = !folder.exists();
            audience.create_folder(folder)?;
            let mode = path.metadata().map_or(0o644, |file| file.permissions().mode());
            let mode = Permissions::from_mode(audience.mode_in(folder, mode)?);
            let mut draft = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
            draft.write_all(&self.encoding.encode(&self.render()))?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            // Until then a power cut would bring back the old page, with any text that was erased from it.
            if is_folder_new { sync_with_parents(folder) } else { sync(folder) }
        };
        write().map_err(|error| Error::file(path, error))
    }
}
