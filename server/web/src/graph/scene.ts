import { isGone } from "../api/request";
import { fetchEntity, fetchGraph } from "../api/routes";
import type { Edge, Entity } from "../api/types";
import { type Filters, MOST_DRAWN, type Spotlight } from "../state/exploration";

export interface SceneRequest {
  filters: Filters;
  limit: number;
  expansions: [id: string, neighbours: number][];
  spotlight?: Spotlight;
}

/** The part of the graph to draw. */
export interface Scene {
  entities: Entity[];
  edges: Edge[];
  spotlight?: Spotlight;
  /** How many entities pass the filters, but were left out of the overview. */
  omitted: number;
}

export const edgeId = (edge: Edge) => `${edge.from_id} ${edge.type} ${edge.to_id}`;

/** An entity that was forgotten is simply not drawn. */
const unlessGone = <T>(loading: Promise<T>): Promise<T[]> =>
  loading.then(
    (value) => [value],
    (error) => (isGone(error) ? [] : Promise.reject(error)),
  );

/** Joins the overview, the expanded neighbourhoods and whatever the spotlight needs. */
export async function loadScene(request: SceneRequest, signal: AbortSignal): Promise<Scene> {
  const { filters, limit, expansions, spotlight } = request;
  const edgeFilters = { relationship_type: filters.predicate, mentions: filters.mentions };
  const [overview, ...neighbourhoods] = await Promise.all([
    fetchGraph({ ...edgeFilters, limit, entity_name: filters.name, entity_type: filters.type }, signal),
    ...expansions.map(([around, neighbours]) =>
      unlessGone(fetchGraph({ ...edgeFilters, around, limit: neighbours + 1 }, signal)),
    ),
  ]);
  // The newest expansion comes first, so that it is not the one to be cut.
  const parts = [...neighbourhoods.flat().reverse(), overview];
  const loaded = new Map(parts.flatMap(({ nodes }) => nodes).map((entity) => [entity.id, entity]));
  const lit = await Promise.all(
    (spotlight?.ids ?? []).map((id) => loaded.get(id) ?? unlessGone(fetchEntity(id, signal))),
  );

  const entities = [...new Set([...lit.flat(), ...loaded.values()])].slice(0, MOST_DRAWN);
  const ids = new Set(entities.map(({ id }) => id));
  const edges = [...parts.flatMap((part) => part.edges), ...(spotlight?.edges ?? [])].filter(
    (edge) => ids.has(edge.from_id) && ids.has(edge.to_id),
  );
  return {
    entities,
    edges: [...new Map(edges.map((edge) => [edgeId(edge), edge])).values()],
    spotlight,
    omitted: overview.total_nodes - overview.nodes.length,
  };
}
