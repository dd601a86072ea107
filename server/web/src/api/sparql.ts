import { Parser, type Term as RdfTerm } from "n3";
import { asOfTime } from "../state/scope";
import { request } from "./request";

export interface Term {
  type: string;
  value: string;
}

export interface Table {
  columns: string[];
  rows: Record<string, Term | undefined>[];
}

/** Answers ASK with a boolean, and any other query with a table. */
export async function runSparql(query: string, signal: AbortSignal): Promise<Table | boolean> {
  const headers = {
    "Content-Type": "application/sparql-query",
    Accept: "application/sparql-results+json, text/turtle",
  };
  const response = await request(
    "sparql",
    { as_of: asOfTime.peek() },
    { method: "POST", headers, body: query, signal },
  );
  if (response.headers.get("Content-Type")?.includes("turtle")) return tableOfTriples(await response.text());
  const reply = await response.json();
  return reply.boolean ?? { columns: reply.head.vars, rows: reply.results.bindings };
}

const TERM_TYPES: Record<string, string> = { NamedNode: "uri", BlankNode: "bnode" };

function tableOfTriples(turtle: string): Table {
  const term = ({ termType, value }: RdfTerm): Term => ({ type: TERM_TYPES[termType] ?? "literal", value });
  const rows = new Parser().parse(turtle).map((triple) => ({
    subject: term(triple.subject),
    predicate: term(triple.predicate),
    object: term(triple.object),
  }));
  return { columns: ["subject", "predicate", "object"], rows };
}

/** The values of a SELECT's rows. */
async function select(query: string, signal: AbortSignal): Promise<Record<string, string>[]> {
  const { columns, rows } = (await runSparql(query, signal)) as Table;
  return rows.map((row) => Object.fromEntries(columns.map((name) => [name, row[name]?.value ?? ""])));
}

/** What an entity's IRI is looked up by: its id, or an imported IRI itself. */
export const entityIdOf = (iri: string) => /^urn:memlace:ns:[^:]+:entity:(\w+)$/.exec(iri)?.[1] ?? iri;

/** The names of those IRIs that are entities. */
export async function fetchNames(iris: string[], signal: AbortSignal): Promise<Map<string, string>> {
  const values = iris.filter((iri) => !/[\s<>"{}|^`\\]/.test(iri)).map((iri) => `<${iri}>`);
  const query = `SELECT ?entity ?name { VALUES ?entity { ${values.join(" ")} } ?entity rdfs:label ?name
    FILTER (CONTAINS(STR(?entity), ":entity:") || EXISTS { [] schema:mentions ?entity }) }`;
  const rows = values.length > 0 ? await select(query, signal) : [];
  return new Map(rows.map(({ entity = "", name = "" }) => [entity, name]));
}

/** The projects or the sessions, each with its number of memories, the latest first. */
export async function fetchFacet(facet: "project" | "session", signal: AbortSignal) {
  const query = `SELECT ?name (COUNT(*) AS ?memories) (MAX(?said) AS ?last) {
    [] ml:${facet} ?name ; schema:dateCreated ?said } GROUP BY ?name ORDER BY DESC(?last) LIMIT 200`;
  const rows = await select(query, signal);
  return rows.map(({ name = "", memories, last = "" }) => ({ name, memories: Number(memories), last }));
}

/** How many memories were said in each hour that has any, in order. */
export async function fetchGrowth(signal: AbortSignal) {
  const query = `SELECT ?hour (COUNT(*) AS ?memories) { [] a ml:Memory ; schema:dateCreated ?said }
    GROUP BY (SUBSTR(STR(?said), 1, 13) AS ?hour) ORDER BY ?hour`;
  const rows = await select(query, signal);
  return rows.map(({ hour, memories }) => ({ time: Date.parse(`${hour}:00Z`), memories: Number(memories) }));
}
