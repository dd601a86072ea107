//! Everything that serves a store to other processes: the daemon and its socket, HTTP with Mem0's routes
//! and the explorer, and MCP. HTTP and MCP reach the store only through `Caller`, which enforces a token's scope.
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

pub mod arguments;
mod caller;
pub mod daemon;
pub mod http;
mod logging;
pub mod mcp;
pub mod socket;

/// Runs a property test on the same inputs every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
