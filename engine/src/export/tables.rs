//! Entities and the edges between them as rows, for tools that want those rather than triples.

use std::collections::{BTreeMap, BTreeSet};

use crate::index::{Edge, EdgeId, Evidence, Extent, Node, Origin, Period, Slot};
use crate::{NamespaceIndex, time};

/// Facts whose object is a date are properties of their subject.
pub(super) const DATE_PROPERTIES: [&str; 3] = ["born_on", "died_on", "founded_on"];
/// The properties of an edge, each with its type in Neo4j's importer.
pub(super) const EDGE_PROPERTIES: [(&str, &str); 10] = [
    ("confidence", "float"),
    ("valid_from", "datetime"),
    ("memories", "string[]"),
    ("valid_to", "datetime"),
    ("status", "string"),
    ("sentences", "string"),
    ("dates", "string"),
    ("sources", "string"),
    ("disputed", "boolean"),
    ("dispute", "string"),
];
/// Stands between the statements of an edge, in each of the properties that list them.
const BETWEEN: &str = " | ";

pub(super) struct NodeRow {
    pub id: String,
    pub name: String,
    /// Its type comes first.
    pub kinds: Vec<String>,
    pub aliases: Vec<String>,
    pub dates: BTreeMap<String, String>,
    /// Its attributes and clauses, each as `predicate: object`.
    values: BTreeSet<String>,
}

impl NodeRow {
    fn of(index: &NamespaceIndex, node: Node) -> Self {
        let entity = index.graph().entity(node);
        Self {
            id: entity.id.to_string(),
            name: entity.name.clone(),
            kinds: index.kinds(node).map(str::to_owned).collect(),
            aliases: entity.aliases.clone(),
            dates: BTreeMap::new(),
            values: BTreeSet::new(),
        }
    }

    pub fn values(&self) -> String {
        Vec::from_iter(self.values.iter().map(String::as_str)).join("; ")
    }
}

pub(super) struct EdgeRow {
    pub from: String,
    pub to: String,
    pub predicate: String,
    /// The days of its period in words, if it has ended.
    pub past: Option<String>,
    /// In the order of [`EDGE_PROPERTIES`].
    pub properties: [String; 10],
}

impl EdgeRow {
    /// A `mentioned_with` edge has no period.
    fn of(index: &NamespaceIndex, edge: EdgeId, period: Option<&Period>, extent: Extent) -> Self {
        let (graph, now) = (index.graph(), extent.as_of.unwrap_or(index.clock()));
        let [from, to] = <[_; 2]>::from(graph.ends(edge)).map(|end| graph.entity(end).id.to_string());
        let evidence =
            period.map_or_else(|| index.evidence_of_mentions(edge, extent), |it| index.evidence(edge, it));
        let listed = |part: fn(&Evidence) -> Option<String>| {
            let parts = Vec::from_iter(evidence.iter().map(|it| part(it).unwrap_or_default()));
            if parts.iter().all(String::is_empty) { String::new() } else { parts.join(BETWEEN) }
        };
        let slots = period
            .into_iter()
            .flat_map(Period::sources)
            .filter_map(Origin::slot)
            .chain(index.co_mentions(edge, extent));
        let memories: BTreeSet<_> = slots.map(|slot: Slot| index.entry(slot).memory.id.as_str()).collect();
        let opposition = period.map(|it| index.opposition(edge, it)).unwrap_or_default();
        let opposition = opposition.iter().map(|side| match &side.evidence.sentence {
            Some(sentence) => format!("{side}: {sentence}"),
            None => side.to_string(),
        });
        let properties = [
            period.map_or(Edge::WEAK_CONFIDENCE, |it| it.confidence).to_string(),
            period.and_then(|it| it.from).map(time::format).unwrap_or_default(),
            Vec::from_iter(memories).join(";"),
            period.and_then(|it| it.to).map(time::format).unwrap_or_default(),
            period.map_or("holds", |it| it.status_at(now).as_str()).to_owned(),
            listed(|it| it.sentence.clone()),
            listed(|it| Some(it.day.to_string())),
            listed(|it| it.source.clone()),
            period.is_some_and(Period::is_disputed).to_string(),
            Vec::from_iter(opposition).join(BETWEEN),
        ];
        let past = period.filter(|it| !it.holds_at(now)).and_then(in_days);
        Self { from, to, predicate: graph.edge(edge).predicate.clone(), past, properties }
    }

    pub fn is_disputed(&self) -> bool {
        !self.properties[9].is_empty()
    }
}

fn in_days(period: &Period) -> Option<String> {
    let to = period.to_day?;
    Some(period.from_day.map_or_else(|| format!("until {to}"), |from| format!("{from} to {to}")))
}

pub(super) struct Tables {
    pub nodes: Vec<NodeRow>,
    pub edges: Vec<EdgeRow>,
}

impl Tables {
    pub fn of(index: &NamespaceIndex, extent: Extent) -> Self {
        let (graph, now) = (index.graph(), extent.as_of.unwrap_or(index.clock()));
        let known = graph.entities().filter(|(node, _)| index.is_known_within(*node, extent));
        let mut nodes: BTreeMap<_, _> = known.map(|(node, _)| (node, NodeRow::of(index, node))).collect();
        let mut edges = Vec::new();
        for edge in graph.edges() {
            let ((subject, object), predicate) = (graph.ends(edge), &graph.edge(edge).predicate);
            let (Some(row), object) = (nodes.get_mut(&subject), graph.entity(object)) else { continue };
            edges.extend(
                index.co_mentions(edge, extent).next().map(|_| EdgeRow::of(index, edge, None, extent)),
            );
            for period in index.periods_within(edge, extent) {
                let past = in_days(period).filter(|_| !period.holds_at(now));
                if !object.is_literal() {
                    edges.push(EdgeRow::of(index, edge, Some(period), extent));
                    continue;
                }
                if object.is_date() && past.is_none() {
                    let date = row.dates.entry(predicate.clone()).or_default();
                    *date = object.name.clone().max(date.clone());
                }
                if !object.is_date() || past.is_some() || period.is_disputed() {
                    let notes = Vec::from_iter(
                        past.into_iter().chain(period.is_disputed().then(|| "disputed".to_owned())),
                    );
                    let notes =
                        if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
                    row.values.insert(format!("{predicate}: {}{notes}", object.name));
                }
            }
        }
        let mut nodes: Vec<_> = nodes.into_values().collect();
        nodes.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        edges.sort_by(|a, b| (&a.from, &a.predicate, &a.to).cmp(&(&b.from, &b.predicate, &b.to)));
        Self { nodes, edges }
    }
}
