//! The tool that looks at the graph as a whole.

use memlace_api::{Operation, Result, Time};
use memlace_engine::time;
use memlace_query::TimelineRequest;
use memlace_query::analysis::{CentralRequest, ChangesRequest, Measure, NetworkRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::{compact, fill_page};
use super::tool::{Effect, Tool};
use crate::caller::Caller;

/// A reply goes into a model's context.
const MOST_ITEMS: usize = 20;

/// Look at the whole graph: its `central` entities, its `clusters`, the `changes` between two times, or a `timeline`
/// of the latest events, of one entity or of all.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AnalyzeGraph {
    analysis: Analysis,
    /// For `central`.
    by: Option<Measure>,
    /// For `central` and `clusters`: list only these, such as people.
    entity_type: Option<String>,
    /// For `central` and `clusters`: also use the facts that have ended.
    #[serde(default)]
    ever: bool,
    /// For `timeline`: a name or an id.
    entity: Option<String>,
    /// For `changes` and `timeline`, such as 2025-03-14.
    #[serde(default, deserialize_with = "time::optional")]
    from: Option<Time>,
    /// Up to then; now by default.
    #[serde(default, deserialize_with = "time::optional_until")]
    to: Option<Time>,
    /// 10 by default, and 20 at most.
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Analysis {
    Central,
    Clusters,
    Changes,
    Timeline,
}

impl Tool for AnalyzeGraph {
    const NAME: &str = "analyze_graph";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let Self { analysis, by, entity_type, ever, entity, from, to, limit } = self;
        let limit = Some(limit.unwrap_or(MOST_ITEMS / 2).min(MOST_ITEMS));
        let network = NetworkRequest { as_of: to, ever, entity_type, limit, ..NetworkRequest::default() };
        Ok(match analysis {
            Analysis::Central => compact(
                caller.call(Operation::central(CentralRequest { by: by.unwrap_or_default(), network }))?,
            ),
            Analysis::Clusters => {
                let found = caller.call(Operation::clusters(network))?;
                let clusters = found.clusters.iter().map(|cluster| {
                    json!({ "size": cluster.size, "entities": Vec::from_iter(cluster.entities.iter().map(|it| &it.name)) })
                });
                compact(
                    json!({ "clusters": Vec::from_iter(clusters), "total_clusters": found.total_clusters, "modularity": found.modularity }),
                )
            }
            Analysis::Changes => {
                compact(caller.call(Operation::changes(ChangesRequest { from, to, limit }))?)
            }
            Analysis::Timeline => {
                let found = caller.call(Operation::events(TimelineRequest {
                    entity,
                    since: from,
                    until: to,
                    limit,
                }))?;
                let (mut events, _) = fill_page(found.events.iter().rev().map(compact), 0, MOST_ITEMS);
                events.reverse();
                json!({ "events": events, "total": found.total })
            }
        })
    }
}
