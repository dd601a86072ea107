//! Paths between entities, in a graph with hubs.

use std::cmp::Reverse;

use memlace_engine::NamespaceIndex;
use memlace_query::{Connections, find_connections};

use crate::Result;
use crate::speed::copies::hash;
use crate::speed::table::{self, Bar, grouped};
use crate::speed::timing::{Times, milliseconds};
use crate::speed::{Bench, NAMESPACE, stores};

const HOPS: usize = 4;
/// This many of the most mentioned entities count as hubs.
const HUBS: usize = 20;

pub fn four_hops(bench: &Bench) -> Result<()> {
    let store = stores::open(&bench.stores.filled(bench.large())?)?;
    let searches = bench.queries()[0].time_search(&store)?;
    let entities = store.with_index(NAMESPACE, |index| Ok(linked_entities(index)))?;
    if entities.len() <= HUBS {
        return Err("the store has too few entities for paths; choose a larger size".into());
    }
    let (hubs, others) = entities.split_at(HUBS);
    let (mut ours, mut joined) = (Times::default(), 0);
    for pair in 0..bench.scaled(300) {
        // A third each: neither end is a hub, the start is, the goal is.
        let [from, to] = [1, 2].map(|end| {
            let among = if pair % 3 == end { hubs } else { others };
            &among[hash((pair, end)) % among.len()].1
        });
        if from == to {
            continue;
        }
        let mut request = Connections::between(from, to);
        request.max_depth = Some(HOPS);
        ours.0.push(milliseconds(|| {
            let limits = &store.config().limits;
            let paths = store.with_index(NAMESPACE, |index| find_connections(index, limits, &request))?;
            joined += usize::from(!paths.is_empty());
            Ok(paths)
        })?);
    }
    let work = format!(
        "`find-connections`, {HOPS} hops at {} ({joined} of {} pairs joined; the largest hub is in {} memories)",
        grouped(bench.large()),
        ours.0.len(),
        grouped(hubs[0].0.0),
    );
    table::print(&work, &ours, "one search", Some(&searches), Bar::RatioAtMost(1.0));
    Ok(())
}

/// The ids of the entities that have an edge, the most mentioned first.
pub(super) fn linked_entities(index: &NamespaceIndex) -> Vec<(Reverse<usize>, String)> {
    let graph = index.graph();
    let linked = graph.entities().filter(|(node, _)| graph.around(*node).next().is_some());
    let mut found: Vec<_> =
        linked.map(|(_, entity)| (Reverse(entity.memories.len()), entity.id.to_string())).collect();
    found.sort();
    found
}
