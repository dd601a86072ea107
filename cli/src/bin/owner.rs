//! The process that owns a store. `memlace` starts it; nobody else needs to.

fn main() -> std::process::ExitCode {
    memlace::owner::main()
}
