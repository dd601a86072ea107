//! The parts of the benchmark. Each opens its own stores, measures, and prints its rows.

pub mod analysis;
pub mod connections;
pub mod growth;
pub mod import;
pub mod large;
pub mod process;
pub mod search;
pub mod serving;
pub mod writes;
