//! Flags and value parsers that have no command module of their own, or that several commands share.
//! Doc comments on their fields are the help text.

mod agent;
mod graph;
mod memories;
mod tools;
mod values;

pub(super) use self::agent::AgentFlags;
pub(super) use self::graph::{
    Edges, EntityCommand, Export, Extract, FactCommand, Facts, Graph, Paths, SparqlFlags, Timeline, Triple,
    When,
};
pub(super) use self::memories::{Add, EditFlags, ForgetFlags, SearchFlags};
pub(super) use self::tools::Tools;
pub(super) use self::values::{free_text, listen_address, namespace, positive, share};
