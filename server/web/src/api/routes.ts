import { asOfTime, endOf, startOf } from "../state/scope";
import { get, post, type Query, request } from "./request";
import type {
  Answer,
  Changes,
  Correction,
  Edge,
  Entity,
  Fact,
  Graph,
  Memory,
  Namespaces,
  Review,
  SearchResult,
  Stats,
  TimelineEvent,
} from "./types";

export const entityPath = (id: string) => `api/entities/${encodeURIComponent(id)}`;
export const memoryPath = (id: string) => `api/memories/${encodeURIComponent(id)}`;

/** Which memories to browse or search. Each is empty unless it narrows them. */
export interface Narrowing {
  entities: string[];
  project: string;
  session: string;
  since: string;
  until: string;
}

function filtersOf({ entities, project, session, since, until }: Narrowing) {
  return {
    entities,
    // A search's own `project` would also give the memories that belong to none.
    pattern: project ? `?memory ml:project ${JSON.stringify(project)}` : undefined,
    sessions: session ? [session] : [],
    since: since ? startOf(since) : undefined,
    until: until ? endOf(until) : undefined,
    as_of: asOfTime.peek() || undefined,
  };
}

// This is sent without a namespace, since the list is what shows whether the current one is allowed.
export const fetchNamespaces = (signal: AbortSignal) =>
  get<Namespaces>("api/namespaces", { namespace: undefined }, signal);

export const fetchStats = (signal: AbortSignal) => get<Stats>("api/stats", {}, signal);

export const fetchRevision = async (signal: AbortSignal) =>
  (await get<{ revision: string }>("api/revision", {}, signal)).revision;

export const fetchEntity = (id: string, signal: AbortSignal) => get<Entity>(entityPath(id), {}, signal);

export const fetchGraph = (query: Query, signal?: AbortSignal) =>
  get<Graph>("api/graph", { as_of: asOfTime.peek(), ...query }, signal);

/** A memory's entities, and the facts between them that it states, whether or not they still hold. */
export async function fetchMemoryGraph(memory: string, signal: AbortSignal) {
  const { nodes, edges } = await fetchGraph({ memory, ever: true, limit: 40, as_of: undefined }, signal);
  return { nodes, edges: edges.filter((edge) => edge.memories.includes(memory)) };
}

// Browsing must not count as an access, here or in a search, since that would raise a memory's rank.
export const fetchMemory = (id: string, signal?: AbortSignal) =>
  get<Memory>(memoryPath(id), { counts_as_access: "false" }, signal);

const question = (query: string, narrowing: Narrowing) => ({
  query,
  ...filtersOf(narrowing),
  explain: true,
  counts_as_access: false,
});

export async function search(query: string, narrowing: Narrowing, count: number, signal: AbortSignal) {
  const body = { ...question(query, narrowing), top_k: count };
  return (await post<{ results: SearchResult[] }>("api/search", body, signal)).results;
}

export const ask = (query: string, narrowing: Narrowing, signal: AbortSignal) =>
  post<Answer>("api/ask", { ...question(query, narrowing), top_k: 4 }, signal);

export const fetchMemories = (narrowing: Narrowing, limit: number, signal: AbortSignal) =>
  get<{ memories: Memory[]; total: number }>("api/memories", { ...filtersOf(narrowing), limit }, signal);

export const fetchFacts = async (query: Query, signal: AbortSignal) =>
  (await get<{ facts: Fact[] }>("api/facts", { ...query, as_of: asOfTime.peek() }, signal)).facts;

export async function fetchTimeline(entity: string, signal: AbortSignal) {
  const query = { entity, until: asOfTime.peek() };
  return (await get<{ events: TimelineEvent[] }>("api/timeline", query, signal)).events;
}

export const fetchConnections = (query: Query, signal: AbortSignal) =>
  get<{ paths: Edge[][]; note?: string }>(
    "api/connections",
    { ...query, limit: 5, as_of: asOfTime.peek() },
    signal,
  );

export async function fetchCentral(signal: AbortSignal) {
  const query = { by: "degree", limit: 10, as_of: asOfTime.peek() };
  type Ranked = Entity & { score: number; degree: number };
  return (await get<{ entities: Ranked[] }>("api/analyze/central", query, signal)).entities;
}

export async function fetchClusters(signal: AbortSignal) {
  const query = { limit: 6, as_of: asOfTime.peek() };
  return (
    await get<{ clusters: { size: number; entities: Entity[] }[] }>("api/analyze/clusters", query, signal)
  ).clusters;
}

export const fetchChanges = (from: string, signal: AbortSignal) =>
  get<Changes>("api/analyze/changes", { from, to: asOfTime.peek(), limit: 10 }, signal);

export const fetchReview = (limit: number, signal: AbortSignal) =>
  get<Review>("api/review", { limit }, signal);

export const fetchCorrections = async (limit: number, signal?: AbortSignal) =>
  (await get<{ corrections: Correction[] }>("api/corrections", { limit }, signal)).corrections;

export const fetchExport = async (query: Query) =>
  (await request("api/export", { ...query, as_of: asOfTime.peek() }, {})).blob();
