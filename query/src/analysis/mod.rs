//! Questions about the graph as a whole: who is central, which groups there are, and what has changed.

mod central;
mod changes;
mod clusters;
mod network;

pub use self::central::{Central, CentralRequest, Measure, central};
pub use self::changes::{Changes, ChangesRequest, changes};
pub use self::clusters::{Clusters, clusters};
pub use self::network::NetworkRequest;
