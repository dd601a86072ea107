//! Analyses of a whole namespace.

use memlace_engine::{NamespaceIndex, Result as Outcome};
use memlace_query::analysis::{
    CentralRequest, ChangesRequest, Measure, NetworkRequest, central, changes, clusters,
};
use memlace_query::{TimelineRequest, timeline};

use crate::Result;
use crate::speed::table::{self, Bar, grouped};
use crate::speed::timing::{Times, milliseconds};
use crate::speed::{Bench, NAMESPACE, stores};

const RUNS: usize = 3;

pub fn whole_namespace(bench: &Bench) -> Result<()> {
    let folder = bench.stores.filled(bench.large())?;
    let network = NetworkRequest { ever: true, ..NetworkRequest::default() };
    let ranked =
        |by, index: &NamespaceIndex| central(index, &CentralRequest { by, network: network.clone() });
    let size = stores::open(&folder)?.with_index(NAMESPACE, |index| ranked(Measure::Degree, index))?;
    let measure = |name: &str, analyse: &dyn Fn(&NamespaceIndex) -> Outcome<()>| -> Result<()> {
        let mut times = Times::default();
        for _ in 0..RUNS {
            // A store that has just been opened has yet to read the graph from its file.
            let store = stores::open(&folder)?;
            times.0.push(milliseconds(|| Ok(store.with_index(NAMESPACE, analyse)?))?);
        }
        table::print_alone(&format!("{name}, at {}", grouped(bench.large())), &times, Bar::AtMost(2000.0));
        Ok(())
    };
    let pagerank = format!(
        "`analyze central --ever` ({} entities, {} links)",
        grouped(size.total_nodes),
        grouped(size.total_edges)
    );
    measure(&pagerank, &|index| ranked(Measure::PageRank, index).map(drop))?;
    measure("The same `--by betweenness`", &|index| ranked(Measure::Betweenness, index).map(drop))?;
    measure("`analyze clusters --ever`", &|index| clusters(index, &network).map(drop))?;
    measure("`analyze changes`, over all time", &|index| {
        changes(index, &ChangesRequest::default()).map(drop)
    })?;
    measure("`timeline` of the namespace", &|index| timeline(index, &TimelineRequest::default()).map(drop))
}
