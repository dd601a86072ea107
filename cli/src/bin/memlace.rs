//! The `memlace` command. It loads no model and opens no store, so it starts in milliseconds.

fn main() -> std::process::ExitCode {
    memlace::command::main()
}
