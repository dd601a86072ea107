//! End-to-end tests of the built command and of the library, with the real models and stores.
//!
//! They are one program, because linking each would take longer than running it.
#![allow(clippy::unwrap_used)]

mod bad_input;
mod context;
mod corrections;
mod durability;
mod embedders;
mod encoder;
mod exports;
mod extraction;
mod history;
mod import;
mod library;
mod memories;
mod models;
mod owner;
mod paths;
mod patterns;
mod search;
mod serve;
mod setup;
mod sparql;
mod support;
