//! Recall Bench: its gRPC service ([`serve`]), a [`Harness`] that drives any memory system through a
//! [`Persona`], and a generator of personas ([`generate()`]).
//!
//! This is an internal crate of `memlace`, whose API is the stable one.

mod day_numbers;
mod generate;
mod harness;
mod heatmap;
mod judge;
mod overlap;
mod persona;
mod protocol;
mod question;
mod remote;
mod report;
mod schedule;
mod scratch;
mod server;
mod system;
mod wording;

pub use self::generate::{Generated, MOST_DAYS, generate};
pub use self::harness::Harness;
pub use self::heatmap::{Cell, Grid, grids, svg};
pub use self::judge::Judges;
pub use self::persona::Persona;
pub use self::remote::Adapter;
pub use self::report::Report;
pub use self::schedule::parse_range;
pub use self::scratch::Scratch;
pub use self::server::serve;

/// Runs a property test on the same inputs every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
