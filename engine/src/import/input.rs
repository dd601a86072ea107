//! What the readers know of an input, besides its text.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Column, ImportOptions};
use crate::Limits;

#[derive(Clone, Default)]
pub(super) struct Input {
    /// Its whole path, if it is a file.
    pub path: Option<PathBuf>,
    /// What it is called: its path, or a name that came with a stream and is never opened.
    pub name: Option<PathBuf>,
    /// It is from this machine's user, so the folders that it names may be looked at.
    pub is_local: bool,
    pub options: ImportOptions,
    pub limits: Limits,
    pub columns: Vec<Column>,
    pub meter: Arc<Meter>,
}

/// How much of an input has been read.
#[derive(Default)]
pub(super) struct Meter {
    read: AtomicU64,
    /// Zero if it is not known.
    size: AtomicU64,
}

impl Meter {
    pub fn start(&self, size: u64) {
        self.read.store(0, Relaxed);
        self.size.store(size, Relaxed);
    }

    /// From 0 to 1.
    pub fn share(&self) -> Option<f64> {
        let size = Some(self.size.load(Relaxed)).filter(|size| *size > 0)?;
        Some(self.read.load(Relaxed).min(size) as f64 / size as f64)
    }
}

pub(super) struct Metered<R>(pub R, pub Arc<Meter>);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
