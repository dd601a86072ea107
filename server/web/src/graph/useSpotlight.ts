import { useEffect } from "preact/hooks";
import type { Edge } from "../api/types";
import { type Spotlight, spotlight } from "../state/exploration";

export const spotlightOf = (edges: Edge[]): Spotlight => ({
  ids: [...new Set(edges.flatMap((edge) => [edge.from_id, edge.to_id]))],
  edges,
});

/** Makes part of the graph stand out, until the component unmounts or something else takes the spotlight. */
export function useSpotlight(wanted: Spotlight | undefined) {
  // Compared by content, so that reloading the same thing does not take the spotlight back.
  useEffect(() => {
    if (!wanted) return;
    spotlight.value = wanted;
    return () => {
      if (spotlight.peek() === wanted) spotlight.value = undefined;
    };
  }, [JSON.stringify(wanted)]);
}
