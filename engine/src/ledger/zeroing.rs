//! SQLite's usual file layer, with the unused middle of each page zeroed as it is written.
//!
//! `secure_delete` misses the copies of rows that balancing a tree leaves there. Without them, deleted text can only
//! be in the write-ahead log, so erasing it needs no `VACUUM`.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::Once;

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

const NAME: &CStr = c"memlace";
const PLAIN: &CStr = c"unix";
/// A file with more pages is left alone. Pages that are not a tree's start with a page number, and from twice this
/// one its first byte could pass for a tree page's.
pub(super) const MOST_PAGES: i64 = 1 << 24;
const FILE_HEADER: usize = 100;
const SMALLEST_PAGE: usize = 512;

/// Lies behind the plain layer's own state of a file.
#[repr(C)]
struct Hook {
    methods: sqlite3_io_methods,
    plain: *const sqlite3_io_methods,
}

/// The name to open a database with.
pub(super) fn vfs() -> &'static CStr {
    static REGISTERED: Once = Once::new();
    // SAFETY: the copy is never freed. If it is not registered, opening a file fails.
    REGISTERED.call_once(|| unsafe {
        if let Some(plain) = ffi::sqlite3_vfs_find(PLAIN.as_ptr()).as_ref() {
            let size = (hook_offset(plain) + size_of::<Hook>()) as c_int;
            let own = sqlite3_vfs { zName: NAME.as_ptr(), szOsFile: size, xOpen: Some(open), ..*plain };
            ffi::sqlite3_vfs_register(Box::leak(Box::new(own)), 0);
        }
    });
    NAME
}

fn hook_offset(plain: &sqlite3_vfs) -> usize {
    (plain.szOsFile as usize).next_multiple_of(align_of::<Hook>())
}

unsafe extern "C" fn open(
    _: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `file` has the size that `vfs` asked for, and the plain layer has set its methods if it succeeded.
    unsafe {
        let plain = ffi::sqlite3_vfs_find(PLAIN.as_ptr());
        let code =
            (*plain).xOpen.map_or(ffi::SQLITE_CANTOPEN, |open| open(plain, name, file, flags, granted));
        if code == ffi::SQLITE_OK && flags & ffi::SQLITE_OPEN_MAIN_DB != 0 {
            let (hook, methods) = (file.byte_add(hook_offset(&*plain)).cast::<Hook>(), (*file).pMethods);
            hook.write(Hook {
                methods: sqlite3_io_methods { xWrite: Some(write), ..*methods },
                plain: methods,
            });
            (*file).pMethods = hook.cast();
        }
        code
    }
}

unsafe extern "C" fn write(
    file: *mut sqlite3_file,
    bytes: *const c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: only `open` installs this, in a `Hook`. SQLite passes `length` readable bytes.
    unsafe {
        let plain = &*(*(*file).pMethods.cast::<Hook>()).plain;
        let (page, mut size) = (std::slice::from_raw_parts(bytes.cast::<u8>(), length as usize), 0);
        let Some((write, measure)) = plain.xWrite.zip(plain.xFileSize) else {
            return ffi::SQLITE_IOERR_WRITE;
        };
        let Some(unused) =
            unused(page, offset).filter(|unused| page[unused.clone()].iter().any(|byte| *byte != 0))
        else {
            return write(file, bytes, length, offset);
        };
        let (mut zeroed, code) = (page.to_vec(), measure(file, &mut size));
        if size / i64::from(length) < MOST_PAGES {
            zeroed[unused].fill(0);
        }
        if code == ffi::SQLITE_OK { write(file, zeroed.as_ptr().cast(), length, offset) } else { code }
    }
}

/// What lies between a tree page's cell pointers and its cells, by SQLite's documented file format.
fn unused(page: &[u8], offset: i64) -> Option<Range<usize>> {
    if page.len() < SMALLEST_PAGE || !page.len().is_power_of_two() || offset % page.len() as i64 != 0 {
        return None;
    }
    let header = if offset == 0 { FILE_HEADER } else { 0 };
    let number = |at: usize| usize::from(u16::from_be_bytes([page[header + at], page[header + at + 1]]));
    let pointers = match page[header] {
        2 | 5 => header + 12,
        10 | 13 => header + 8,
        _ => return None,
    };
    let (start, end) = (pointers + 2 * number(3), if number(5) == 0 { 1 << 16 } else { number(5) });
    (start <= end && end <= page.len()).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::error::Error;

    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};
    use rusqlite::{Connection, OpenFlags};

    use super::*;

    /// Writes and deletes at random, and returns how many deleted texts the file still holds.
    fn residue(vfs: &CStr, seed: u64) -> Result<usize, Box<dyn Error>> {
        let (folder, mut random) = (tempfile::tempdir()?, StdRng::seed_from_u64(seed));
        let path = folder.path().join("notes");
        let database = Connection::open_with_flags_and_vfs(&path, OpenFlags::default(), vfs)?;
        let setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
            CREATE TABLE notes (key INTEGER PRIMARY KEY, name TEXT UNIQUE, body TEXT)";
        database.execute_batch(setup)?;
        let mut held = BTreeMap::new();
        for _ in 0..3000 {
            let (key, name) =
                (random.random_range(0..600), format!("<{:012x}>", random.random::<u64>() >> 16));
            let body = name.repeat(random.random_range(1..40) * if key % 50 == 0 { 30 } else { 1 });
            database.execute("REPLACE INTO notes VALUES (?, ?, ?)", (key, &name, &body))?;
            held.insert(key, body);
        }
        database.execute_batch("DELETE FROM notes WHERE key % 2 = 1; PRAGMA wal_checkpoint(TRUNCATE)")?;
        held.retain(|key, _| key % 2 == 0);
        drop(database);

        let database = Connection::open(&path)?;
        assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
        let mut rows = database.prepare("SELECT key, body FROM notes")?;
        let rows = rows.query_map([], |row| row.try_into())?;
        assert_eq!(rows.collect::<Result<BTreeMap<i64, String>, _>>()?, held);
        let (bytes, live) = (std::fs::read(&path)?, Vec::from_iter(held.values().map(|body| &body[..14])));
        let names = bytes
            .windows(14)
            .filter(|it| it[0] == b'<' && it[13] == b'>' && it[1..13].iter().all(u8::is_ascii_hexdigit));
        Ok(names.filter(|name| !live.iter().any(|live| live.as_bytes() == *name)).count())
    }

    #[test]
    fn no_deleted_text_stays_in_the_file_as_it_does_with_secure_delete_alone() -> Result<(), Box<dyn Error>> {
        let total = |vfs| (0..4).map(|seed| residue(vfs, seed)).sum::<Result<usize, _>>();
        assert_eq!(total(vfs())?, 0);
        assert!(total(PLAIN)? > 0);
        Ok(())
    }
}
