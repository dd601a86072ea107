//! The tools that read and correct the graph.

use std::collections::{BTreeSet, HashMap};

use memlace_api::{
    Connections, EntityChange, Error, FactChange, FactsRequest, GraphRequest, Operation, Result, Sparql,
    Status, Time,
};
use memlace_engine::time;
use memlace_text::{fold, is_stop_word, words};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::analysis_tool::AnalyzeGraph;
use super::reply::{Cursor, compact, fill_page, page};
use super::tool::{Effect, RegisteredTool, Tool};
use crate::caller::Caller;

const MOST_KEYWORDS: usize = 10;
const MOST_PATHS: usize = 100;
/// The edges that are listed for one entity. `get_facts` pages through the rest.
const MOST_EDGES: usize = 20;

pub(super) fn all() -> Vec<RegisteredTool> {
    vec![
        RegisteredTool::of::<GetFacts>(),
        RegisteredTool::of::<GetKnowledgeGraph>(),
        RegisteredTool::of::<FindConnections>(),
        RegisteredTool::of::<AnalyzeGraph>(),
        RegisteredTool::of::<SparqlQuery>(),
        RegisteredTool::of::<CorrectGraph>(),
        RegisteredTool::of::<ExtractEntities>(),
    ]
}

/// List what is known of an entity as dated facts, each with the ids of the memories behind it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct GetFacts {
    /// A name or an id; leave out for all facts.
    entity: Option<String>,
    /// What was true then, such as 2025-03-14; now by default.
    #[serde(deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
    /// Also what has ended, or is denied.
    all: bool,
    cursor: Cursor,
}

impl Tool for GetFacts {
    const NAME: &str = "get_facts";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut request = FactsRequest::default();
        (request.entity, request.as_of, request.all) = (self.entity, self.as_of, self.all);
        page("facts", caller.call(Operation::facts(request))?, &self.cursor, usize::MAX)
    }
}

/// List entities, the most mentioned first, and the facts that hold between them.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct GetKnowledgeGraph {
    /// Only people, organizations, places, projects or technologies.
    entity_type: Option<String>,
    /// Only entities with this in their name.
    entity_name: Option<String>,
    /// Only facts with this predicate, such as works_for.
    relationship_type: Option<String>,
    /// The graph as it stood then.
    #[serde(deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
    /// Also what has ended.
    ever: bool,
    /// The most entities; 20 by default.
    limit: Option<usize>,
    cursor: Cursor,
}

impl Tool for GetKnowledgeGraph {
    const NAME: &str = "get_knowledge_graph";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let (offset, limit) = (self.cursor.offset()?, self.limit.unwrap_or(20).clamp(1, 1000));
        let mut request = GraphRequest::default();
        (request.entity_type, request.entity_name) = (self.entity_type, self.entity_name);
        (request.relationship_type, request.limit) = (self.relationship_type, offset + limit);
        (request.as_of, request.ever) = (self.as_of, self.ever);
        let mut graph = caller.call(Operation::knowledge_graph(request))?;
        // The sentences would fill the page. `find_connections` gives them.
        graph.edges.iter_mut().for_each(|edge| edge.evidence.clear());
        // An edge goes on the page of whichever of its nodes comes later, so that each edge is on exactly one
        // page.
        let places: HashMap<_, _> =
            graph.nodes.iter().enumerate().map(|(place, node)| (&node.id, place)).collect();
        let mut edges = vec![Vec::new(); graph.nodes.len()];
        for edge in &graph.edges {
            places
                .get(&edge.from_id)
                .max(places.get(&edge.to_id))
                .into_iter()
                .for_each(|&place| edges[place].push(edge));
        }
        let items = graph.nodes.iter().zip(edges).skip(offset).map(|(node, edges)| {
            let mut node = compact(node);
            if edges.len() > MOST_EDGES {
                node["edges_left_out"] = (edges.len() - MOST_EDGES).into();
            }
            json!([node, edges.into_iter().take(MOST_EDGES).map(compact).collect::<Vec<_>>()])
        });
        let (items, _) = fill_page(items, offset, limit);
        let shown = offset + items.len();
        Ok(json!({
            "nodes": items.iter().map(|item| &item[0]).collect::<Vec<_>>(),
            "edges": items.iter().filter_map(|item| item[1].as_array()).flatten().collect::<Vec<_>>(),
            "total_nodes": graph.total_nodes,
            "next_cursor": (shown < graph.total_nodes).then(|| shown.to_string()),
        }))
    }
}

/// Find how two entities are connected, or what one is connected to. The shortest paths come
/// first. Edges are walked either way, and reported as they were stated, with their evidence.
#[derive(Deserialize, JsonSchema)]
struct FindConnections {
    /// A name or an id.
    from_entity: String,
    /// A name or an id; leave out for whatever is near.
    to_entity: Option<String>,
    /// The most hops; 2 by default. If nothing is found, try 4.
    max_depth: Option<usize>,
    /// Use the facts that were true then.
    #[serde(default, deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
    /// Also use the facts that have ended.
    #[serde(default)]
    ever: bool,
    /// Use only these, such as works_for.
    #[serde(default)]
    predicates: Vec<String>,
    /// From 0 to 1.
    min_confidence: Option<f32>,
    /// Entities not to pass through.
    #[serde(default)]
    avoid: Vec<String>,
    #[serde(default)]
    cursor: Cursor,
}

impl Tool for FindConnections {
    const NAME: &str = "find_connections";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let (depth, to) =
            (self.max_depth.unwrap_or(2), self.to_entity.filter(|name| !name.is_empty() && name != "any"));
        let limit = if to.is_some() { 5 } else { 20 };
        let mut request = Connections::around(&self.from_entity);
        (request.to, request.max_depth, request.as_of) = (to.clone(), Some(depth), self.as_of);
        request.limit = Some((self.cursor.offset()? + limit + 1).min(MOST_PATHS));
        (request.ever, request.predicates) = (self.ever, self.predicates);
        (request.min_confidence, request.avoid) = (self.min_confidence, self.avoid);
        let found = caller.call(Operation::paths(request))?;
        let mut reply = page("paths", found.paths, &self.cursor, limit)?;
        if let Some(note) = found.note {
            reply["note"] = note.into();
        }
        reply["paths_found"] = reply["paths"].as_array().map_or(0, Vec::len).into();
        (reply["from"], reply["to"], reply["max_depth"]) =
            (self.from_entity.into(), to.as_deref().unwrap_or("any").into(), depth.into());
        Ok(reply)
    }
}

/// Run a read-only SPARQL 1.1 query, to count, join or follow chains. The prefixes rdf, rdfs, xsd,
/// skos, prov, schema, ml and mlx are declared.
/// Entities have one rdfs:label, skos:altLabel aliases, and a class: schema:Person,
/// schema:Organization, schema:Place, schema:Project, ml:Technology or schema:Thing.
/// Facts that hold now are plain triples: schema:worksFor, schema:memberOf, ml:worksOn, ml:leads,
/// ml:reportsTo, ml:founded, schema:owns, ml:uses, ml:dependsOn, schema:isPartOf, schema:location,
/// schema:homeLocation, schema:birthPlace, schema:alumniOf, schema:spouse, schema:parent,
/// schema:sibling, schema:knows, ml:likes, ml:dislikes, schema:birthDate, schema:deathDate,
/// schema:foundingDate, schema:jobTitle, schema:relatedTo, ml:hasTrait, ml:allergicTo, ml:practices,
/// and any other verb as mlx:verb. ml:decided, ml:committedTo and ml:requires lead to text, and an
/// attribute such as mlx:budget to a number, date or text.
/// Every fact, past or present, is also an ml:Fact with rdf:subject, rdf:predicate, rdf:object,
/// ml:status ("holds", "ended", "denied"), ml:confidence, ml:validFrom, ml:validTo, ml:unit,
/// ml:due, ml:sentence, ml:disputed and prov:wasDerivedFrom its memories.
/// An ml:Memory has schema:identifier, schema:text, schema:dateCreated, schema:keywords,
/// schema:mentions, ml:speaker, ml:writtenBy and its metadata, as meta:field.
/// Example: SELECT ?name { ?p rdfs:label ?name ; ml:reportsTo+/rdfs:label "Ada Okafor" }
#[derive(Deserialize, JsonSchema)]
struct SparqlQuery {
    query: String,
    /// Plain triples are those that were true then.
    #[serde(default, deserialize_with = "time::optional_until")]
    as_of: Option<Time>,
    #[serde(default)]
    cursor: Cursor,
}

impl Tool for SparqlQuery {
    const NAME: &str = "sparql_query";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let mut query = Sparql::from(self.query);
        query.formats = ["srj", "ntriples"].map(str::to_owned).into();
        query.as_of = self.as_of;
        let answer = caller.call(Operation::sparql(query))?;
        match (answer.rows(), answer.boolean()) {
            (Some(rows), _) => page("rows", rows, &self.cursor, usize::MAX),
            (_, Some(answer)) => Ok(json!({ "boolean": answer })),
            _ => page("triples", answer.body.lines(), &self.cursor, usize::MAX),
        }
    }
}

/// Correct the graph, lastingly. `assert` states that subject, predicate and object hold; `retract`
/// that they do not; `merge` that the subject is the same thing as the object, whose name stays.
/// If a retracted fact still holds, `still_holds` in the reply says why.
#[derive(Deserialize, JsonSchema)]
struct CorrectGraph {
    action: Action,
    /// A name or an id.
    subject: String,
    /// Such as works_for, lives_in, reports_to, uses or decided, a noun such as budget, or any verb. Not for `merge`.
    predicate: Option<String>,
    /// A name, an id, a date, a value or a clause.
    object: String,
    /// From when; now by default.
    #[serde(default, deserialize_with = "time::optional")]
    at: Option<Time>,
    /// The time zone of `at`, such as Europe/Oslo, if it is not the machine's.
    timezone: Option<memlace_api::Timezone>,
    /// With `retract`, in place of `at`: it was never true, rather than ended.
    #[serde(default)]
    never: bool,
    /// With `assert`: on whose word, such as an outlet or a URL.
    source: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Assert,
    Retract,
    Merge,
}

impl Tool for CorrectGraph {
    const NAME: &str = "correct_graph";
    const EFFECT: Effect = Effect::Destroys;

    fn run(self, caller: Caller) -> Result<Value> {
        let fact = || {
            let predicate = self
                .predicate
                .as_ref()
                .ok_or_else(|| Error::invalid("a fact needs a `predicate`; give one such as works_for"))?;
            let mut fact = FactChange::new(&self.subject, predicate, &self.object);
            (fact.at, fact.timezone, fact.never) = (self.at, self.timezone, self.never);
            fact.source.clone_from(&self.source);
            Ok::<_, Error>(fact)
        };
        let operation = match self.action {
            Action::Assert => Operation::assert_fact(fact()?),
            Action::Retract => Operation::retract_fact(fact()?),
            Action::Merge => {
                let merge = Operation::change_entity(self.subject, EntityChange::MergeInto(self.object));
                return Ok(json!({ "entity": compact(caller.call(merge)?) }));
            }
        };
        Ok(json!({ "facts": compact(caller.call(operation)?) }))
    }
}

/// Show the names, relations and keywords in a text. Nothing is stored.
#[derive(Deserialize, JsonSchema)]
struct ExtractEntities {
    text: String,
}

impl Tool for ExtractEntities {
    const NAME: &str = "extract_entities";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, caller: Caller) -> Result<Value> {
        let found = caller.call(Operation::extract((&self.text).into()))?;
        let lists = [
            ("people", "person"),
            ("organizations", "organization"),
            ("technologies", "technology"),
            ("projects", "project"),
            ("places", "place"),
            ("dates", "date"),
            ("things", "thing"),
        ];
        let mut reply = json!({});
        for (list, kind) in lists {
            let names =
                found.entities.iter().filter(|entity| entity.entity_type == kind).map(|entity| &entity.name);
            reply[list] = compact(names.collect::<BTreeSet<_>>());
        }
        let arrows = found.relations.iter().map(|relation| {
            let status = if relation.status == Status::Holds {
                String::new()
            } else {
                format!(" ({})", relation.status.as_str())
            };
            format!(
                "{} --[{}]--> {}{status}",
                relation.subject,
                relation.predicate.to_uppercase(),
                relation.object
            )
        });
        (reply["relationships"], reply["keywords"]) =
            (compact(arrows.collect::<Vec<_>>()), compact(keywords(&self.text)));
        Ok(reply)
    }
}

/// The commonest words that are not stop words; among equals, the earliest.
fn keywords(text: &str) -> Vec<String> {
    let mut counts = HashMap::new();
    let folded = words(text).into_iter().filter(|word| word.is_alphanumeric()).map(|word| fold(word.text));
    for (place, word) in folded.filter(|word| word.len() > 2 && !is_stop_word(word)).enumerate() {
        counts.entry(word).or_insert((0_i64, place)).0 -= 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|(_, rank)| *rank);
    ranked.into_iter().take(MOST_KEYWORDS).map(|(word, _)| word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_are_the_commonest_words_and_then_the_earliest() {
        assert_eq!(keywords("The harbour, a ferry, and the Ferry bell."), ["ferry", "harbour", "bell"]);
    }
}
