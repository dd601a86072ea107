//! A file of pages. They are only ever appended, and the header, which names the root, is written last.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const HEADER_BYTES: usize = 128;
const BUFFER_BYTES: usize = 1 << 20;
/// Roughly how many bytes of memory a byte of a page takes once it is read.
const EXPANSION: usize = 3;
/// A page this large is about something common, and so is soon needed again.
const HOT_BYTES: u32 = 16 << 10;
/// A file is worth copying once this many bytes, and a third of all, are no longer in use.
const LEAST_GARBAGE: u64 = 4 << 20;

// Serde passes no state to the types that it visits.
thread_local! {
    static READING: RefCell<Option<Arc<PageFile>>> = const { RefCell::new(None) };
    static WRITING: RefCell<Option<Appender>> = const { RefCell::new(None) };
}

/// Where a page lies.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Extent {
    offset: u64,
    length: u32,
    checksum: u32,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// Only the code that wrote a file can read it.
    version: String,
    root: Extent,
    garbage: u64,
}

/// A page of an open file.
pub(super) struct Page {
    file: Arc<PageFile>,
    pub extent: Extent,
}

/// An open file of pages.
pub(crate) struct PageFile {
    file: File,
    garbage: AtomicU64,
    /// The memory taken by the pages that were read. The hot ones are those that most searches need.
    cold: AtomicUsize,
    hot: AtomicUsize,
    keeps_hot: AtomicBool,
}

/// What a thread unwinds with when a page cannot be read, as `Deref` can return no error.
struct Damaged;

/// Runs `work`, or returns `None` as soon as it meets a page that cannot be read.
pub(crate) fn unless_damaged<T>(work: impl FnOnce() -> T) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Err(cause) if !cause.is::<Damaged>() => resume_unwind(cause),
        outcome => outcome.ok(),
    }
}

impl PageFile {
    /// `file` must be open for reading and writing.
    pub fn new(file: File) -> Arc<Self> {
        Arc::new(Self { file, garbage: 0.into(), cold: 0.into(), hot: 0.into(), keeps_hot: false.into() })
    }

    /// What was saved last, unless that is damaged or of another version.
    pub fn root<T: DeserializeOwned>(self: &Arc<Self>, version: &str) -> Option<T> {
        let mut bytes = [0; HEADER_BYTES];
        self.file.read_exact_at(&mut bytes, 0).ok()?;
        let header = postcard::from_bytes(&bytes).ok().filter(|it: &Header| it.version == version)?;
        if header.root.offset.checked_add(header.root.length.into())? > self.file.metadata().ok()?.len() {
            return None;
        }
        self.garbage.store(header.garbage, Relaxed);
        Page { file: self.clone(), extent: header.root }.try_read()
    }

    /// Appends the pages of `root` that this file lacks. After a failure, no page of it may be released.
    pub fn save(self: &Arc<Self>, version: &str, root: &impl Serialize) -> io::Result<()> {
        let start = self.file.metadata()?.len().max(HEADER_BYTES as u64);
        WRITING.set(Some(Appender { file: self.clone(), start, buffer: Vec::new(), outcome: Ok(()) }));
        let root = unless_damaged(|| Page::append(root));
        let flushed = WRITING.take().map(|mut appender| {
            appender.flush();
            appender.outcome
        });
        flushed.transpose()?;
        let root = root.ok_or(io::ErrorKind::InvalidData)?.map_err(io::Error::other)?;
        // The next save writes another root.
        root.discard();
        let header =
            Header { version: version.into(), root: root.extent, garbage: self.garbage.load(Relaxed) };
        let mut bytes = [0; HEADER_BYTES];
        postcard::to_slice(&header, &mut bytes).map_err(io::Error::other)?;
        self.file.write_all_at(&bytes, 0)
    }

    /// Whether so much of it is no longer in use that the next save should go to a new file.
    pub fn is_wasteful(&self) -> bool {
        let garbage = self.garbage.load(Relaxed);
        garbage > LEAST_GARBAGE && self.file.metadata().is_ok_and(|file| 3 * garbage > file.len())
    }

    /// An estimate of the memory that a release would free.
    pub fn releasable(&self, keeps_hot: bool) -> usize {
        self.cold.load(Relaxed) + if keeps_hot { 0 } else { self.hot.load(Relaxed) }
    }

    /// Says which pages the calls to `release` that follow let go of.
    pub fn begin_release(&self, keeps_hot: bool) {
        self.keeps_hot.store(keeps_hot, Relaxed);
        self.cold.store(0, Relaxed);
        if !keeps_hot {
            self.hot.store(0, Relaxed);
        }
    }
}

struct Appender {
    file: Arc<PageFile>,
    /// Where `buffer` goes.
    start: u64,
    buffer: Vec<u8>,
    outcome: io::Result<()>,
}

impl Appender {
    fn flush(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = self.file.file.write_all_at(&self.buffer, self.start);
        }
        self.start += self.buffer.len() as u64;
        self.buffer.clear();
    }

    fn append(&mut self, bytes: &[u8]) -> Option<Page> {
        let (offset, length) = (self.start + self.buffer.len() as u64, bytes.len().try_into().ok()?);
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
        let extent = Extent { offset, length, checksum: crc32fast::hash(bytes) };
        self.outcome.is_ok().then(|| Page { file: self.file.clone(), extent })
    }
}

impl Page {
    /// Whether this thread is saving.
    pub fn can_append() -> bool {
        WRITING.with_borrow(Option::is_some)
    }

    /// Adds a page to the file that this thread is saving.
    pub fn append(value: &impl Serialize) -> postcard::Result<Self> {
        let bytes = postcard::to_stdvec(value)?;
        let page = WRITING.with_borrow_mut(|appender| appender.as_mut()?.append(&bytes));
        page.ok_or(postcard::Error::SerializeBufferFull)
    }

    /// Whether it is in the file that this thread is saving.
    pub fn is_appended(&self) -> bool {
        WRITING.with_borrow(|appender| appender.as_ref().is_some_and(|it| Arc::ptr_eq(&it.file, &self.file)))
    }

    /// A page of the file that this thread is reading.
    pub fn at(extent: Extent) -> Option<Self> {
        Some(Self { file: READING.with_borrow(Clone::clone)?, extent })
    }

    /// Unwinds to [`unless_damaged`] if it cannot be read.
    pub fn read<T: DeserializeOwned>(&self) -> T {
        self.try_read().unwrap_or_else(|| resume_unwind(Box::new(Damaged)))
    }

    /// Reads a value that will stay in memory. A dense one takes no more there than in the file.
    pub fn page_in<T: DeserializeOwned>(&self, is_dense: bool) -> T {
        let bytes = size_of::<T>() + self.extent.length as usize * if is_dense { 1 } else { EXPANSION };
        if self.is_hot(is_dense) { &self.file.hot } else { &self.file.cold }.fetch_add(bytes, Relaxed);
        self.read()
    }

    fn is_hot(&self, is_dense: bool) -> bool {
        is_dense || self.extent.length >= HOT_BYTES
    }

    /// Whether the present release leaves it in memory.
    pub fn is_kept(&self, is_dense: bool) -> bool {
        self.is_hot(is_dense) && self.file.keeps_hot.load(Relaxed)
    }

    fn try_read<T: DeserializeOwned>(&self) -> Option<T> {
        let mut bytes = vec![0; self.extent.length as usize];
        self.file.file.read_exact_at(&mut bytes, self.extent.offset).ok()?;
        if crc32fast::hash(&bytes) != self.extent.checksum {
            return None;
        }
        READING.set(Some(self.file.clone()));
        let value = postcard::from_bytes(&bytes).ok();
        READING.set(None);
        value
    }

    /// Counts it as no longer in use.
    pub fn discard(&self) {
        self.file.garbage.fetch_add(self.extent.length.into(), Relaxed);
    }
}
