import { fetchMemoryGraph } from "../api/routes";
import { ToGraph } from "../graph/ToGraph";
import { useSpotlight } from "../graph/useSpotlight";
import { EntityLink } from "../widgets/EntityLink";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";

/** Links to a memory's entities, which stand out in the graph with its facts while this is shown. */
export function MentionedEntities({ memoryId }: { memoryId: string }) {
  const found = useResource((signal) => fetchMemoryGraph(memoryId, signal), [memoryId]);
  const { nodes = [], edges = [] } = found.value ?? {};
  useSpotlight(nodes.length > 0 ? { ids: nodes.map(({ id }) => id), edges } : undefined);
  return (
    <Loaded resource={found}>
      {() => (
        <div class="chips">
          {nodes.map(({ id, name }) => (
            <span key={id} class="chip">
              <EntityLink id={id} name={name} />
            </span>
          ))}
          {nodes.length === 0 ? <p class="hint">It mentions no entity.</p> : <ToGraph />}
        </div>
      )}
    </Loaded>
  );
}
