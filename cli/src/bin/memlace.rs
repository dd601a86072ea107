//! The `memlace` command. It loads no model and opens no store, so it starts in milliseconds.

fn main() -> std::process::ExitCode {
    memlace::command::main()
}

/// tch calls this at start-up, from its C++ half, which `build.rs` leaves out of this program.
#[expect(unsafe_code, reason = "the symbol has no other definition here, and does nothing in tch either")]
#[unsafe(no_mangle)]
extern "C" fn dummy_cuda_dependency() {}
