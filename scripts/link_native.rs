//! Build script of every crate that links libtorch or RocksDB: bakes the library folder into its binaries,
//! so that nobody sets `LD_LIBRARY_PATH`. `RUSTFLAGS` would do the same, but recompiles Lance.

pub(crate) fn main() {
    println!("cargo:rerun-if-env-changed=LIBTORCH");
    // Where `scripts/install` puts its own copy, which outlasts the cache.
    let is_apples = std::env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple");
    let origin = if is_apples { "@loader_path" } else { "$ORIGIN" };
    println!("cargo:rustc-link-arg=-Wl,-rpath,{origin}/../lib/memlace");
    // Rust links with LLD there, which can merge the many functions that generics make alike.
    if std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo:rustc-link-arg=-Wl,--icf=all");
    }
    if let Ok(libtorch) = std::env::var("LIBTORCH") {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{libtorch}/lib");
    }
}
