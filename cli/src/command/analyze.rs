//! The `analyze` command.

use std::io::{self, Write};

use clap::{Args, Subcommand, ValueEnum};
use memlace_api::{Operation, Result, Time};
use memlace_engine::time;
use memlace_query::analysis::{
    Central, CentralRequest, Changes, ChangesRequest, Clusters, Measure, NetworkRequest,
};

use crate::arguments::{Edges, When, positive};
use crate::render::{counted, say};
use crate::render_graph;
use crate::session::Session;
use crate::terminal::{ACCENT, FAINT, PLAIN, STRONG, Terminal};

const BAR_WIDTH: f64 = 30.0;
/// How many members of a cluster are named.
const NAMED_MEMBERS: usize = 12;
const NO_LINKS: &str = "No entities are linked. --ever and --mentions count more edges.";

#[derive(Debug, Subcommand)]
pub(crate) enum Analyze {
    /// Rank the entities by how central they are
    Central {
        /// The measure
        #[arg(long, value_name = "MEASURE", default_value = "pagerank", ignore_case = true)]
        by: By,
        #[command(flatten)]
        network: Network,
    },
    /// Find groups that are linked more to each other than to the rest
    Clusters(Network),
    /// List the facts that began, ended or were denied between two times, and the new entities
    Changes {
        /// The start [default: the beginning]
        #[arg(long, value_name = "TIME", value_parser = time::parse)]
        from: Option<Time>,
        /// The end [default: now]
        #[arg(long, value_name = "TIME", value_parser = time::parse_until)]
        to: Option<Time>,
        /// The most to list of each kind [default: 50]
        #[arg(long, value_name = "N", value_parser = positive)]
        limit: Option<usize>,
    },
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum By {
    /// Linked to those that are well linked themselves
    Pagerank,
    /// Linked to many
    Degree,
    /// On many of the shortest paths between others
    Betweenness,
}

#[derive(Debug, Args)]
pub(crate) struct Network {
    /// List only entities of this type
    #[arg(long, value_name = "TYPE")]
    entity_type: Option<String>,
    /// The most to list [default: 20]
    #[arg(long, value_name = "N", value_parser = positive)]
    limit: Option<usize>,
    #[command(flatten)]
    when: When,
    #[command(flatten)]
    edges: Edges,
    /// Also link entities that are named in one sentence
    #[arg(long)]
    mentions: bool,
}

impl From<Network> for NetworkRequest {
    fn from(Network { entity_type, limit, when, edges, mentions }: Network) -> Self {
        let (When { as_of, ever }, Edges { predicates, min_confidence }) = (when, edges);
        Self { as_of, ever, mentions, predicates, min_confidence, entity_type, limit }
    }
}

impl Session {
    pub(super) fn analyze(&mut self, command: Analyze) -> Result<()> {
        match command {
            Analyze::Central { by, network } => {
                let by = match by {
                    By::Pagerank => Measure::PageRank,
                    By::Degree => Measure::Degree,
                    By::Betweenness => Measure::Betweenness,
                };
                self.show(Operation::central(CentralRequest { by, network: network.into() }), None, central)
            }
            Analyze::Clusters(network) => self.show(Operation::clusters(network.into()), None, clusters),
            Analyze::Changes { from, to, limit } => {
                self.show(Operation::changes(ChangesRequest { from, to, limit }), None, changes)
            }
        }
    }
}

fn central(out: &mut Terminal, found: &Central) -> io::Result<()> {
    let Some(first) = found.entities.first() else {
        return say(out, if found.total_nodes == 0 { NO_LINKS } else { "No linked entity has that type." });
    };
    let rows = found.entities.iter().map(|it| {
        let bar = "█".repeat((it.score / first.score * BAR_WIDTH).round() as usize);
        vec![
            it.entity.name.clone(),
            it.entity.entity_type.clone(),
            counted(it.degree, "link", "links"),
            format!("{:.4}", it.score),
            bar,
        ]
    });
    out.table(0, &[STRONG, FAINT, FAINT, PLAIN, ACCENT], rows)?;
    if found.estimated { say(out, "The network is large, so these are estimates.") } else { Ok(()) }
}

fn clusters(out: &mut Terminal, found: &Clusters) -> io::Result<()> {
    if found.clusters.is_empty() {
        return say(out, NO_LINKS);
    }
    for cluster in &found.clusters {
        let names = cluster.entities.iter().take(NAMED_MEMBERS).map(|it| it.name.as_str());
        let names = Vec::from_iter(names.chain((cluster.size > NAMED_MEMBERS).then_some("…"))).join(", ");
        out.line(0, &[(STRONG, &counted(cluster.size, "entity", "entities")), (PLAIN, &names)])?;
    }
    let total = counted(found.total_clusters, "cluster", "clusters");
    out.line(0, &[(FAINT, &format!("{total}, with a modularity of {:.2}.", found.modularity))])
}

fn changes(out: &mut Terminal, found: &Changes) -> io::Result<()> {
    let mut is_first = true;
    let mut heading = |out: &mut Terminal, title: &str, shown: usize, total: usize| {
        if !std::mem::take(&mut is_first) {
            writeln!(out)?;
        }
        let count =
            if shown < total { format!("{shown} of {total}; --limit shows more") } else { total.to_string() };
        out.line(0, &[(STRONG, title), (FAINT, &count)])
    };
    let lists = [
        ("Began", &found.began, found.total_began),
        ("Ended", &found.ended, found.total_ended),
        ("Denied", &found.denied, found.total_denied),
    ];
    for (title, facts, total) in lists.into_iter().filter(|(.., total)| *total > 0) {
        heading(out, title, facts.len(), total)?;
        render_graph::facts(out, facts)?;
    }
    if found.total_new_entities > 0 {
        heading(out, "New entities", found.new_entities.len(), found.total_new_entities)?;
        render_graph::entities(out, &found.new_entities)?;
    }
    if is_first { say(out, "Nothing changed in that time.") } else { Ok(()) }
}
