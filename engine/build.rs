//! Links RocksDB, and derives the version of a saved index from the code that makes one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

#[path = "../scripts/link_native.rs"]
mod link_native;

fn main() -> io::Result<()> {
    link_native::main();
    // An index spreads its keys by this hasher too, so the version also changes if a new Rust changes that.
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "../text/data", "../text/src"] {
        println!("cargo:rerun-if-changed={folder}");
        hash_files(Path::new(folder), &mut hasher)?;
    }
    println!("cargo:rustc-env=INDEX_VERSION={:016x}", hasher.finish());
    Ok(())
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_files(path, hasher))
}
