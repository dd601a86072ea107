//! Links the owner to libtorch, and keeps the command free of it.

#[path = "../scripts/link_native.rs"]
mod link_native;

fn main() -> std::io::Result<()> {
    link_native::main();
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // A copy, because clones share this script's output and any of them may be deleted.
        let script = std::env::var("OUT_DIR").unwrap_or_default() + "/without_libtorch.ld";
        std::fs::write(&script, include_str!("without_libtorch.ld"))?;
        println!("cargo:rustc-link-arg-bin=memlace=-T{script}");
    }
    Ok(())
}
