//! The process that owns a store. `memlace` starts it; nobody else needs to.

/// Lets a SPARQL query be stopped by what its thread has really allocated.
#[global_allocator]
static ALLOCATOR: memlace_query::CountingAllocator = memlace_query::CountingAllocator;

fn main() -> std::process::ExitCode {
    memlace::owner::main()
}
