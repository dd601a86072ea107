import { useState } from "preact/hooks";
import { fetchConnections } from "../api/routes";
import type { Edge, Named } from "../api/types";
import { count, period, words } from "../format";
import { ToGraph } from "../graph/ToGraph";
import { spotlightOf, useSpotlight } from "../graph/useSpotlight";
import { spotlight } from "../state/exploration";
import { EntityLink } from "../widgets/EntityLink";
import { Dispute, Quotations } from "../widgets/Evidence";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";

/** The paths between two entities, of which one is drawn. */
export function Paths({ from, to, hops, ever }: { from: Named; to: Named; hops: number; ever: boolean }) {
  const found = useResource(
    (signal) => fetchConnections({ from: from.id, to: to.id, max_depth: hops, ever }, signal),
    [hops, ever],
  );
  const [chosen, setChosen] = useState(0);
  const drawn = found.value?.paths[chosen] ?? found.value?.paths[0];
  useSpotlight(drawn && spotlightOf(drawn));

  function draw(path: Edge[], index: number) {
    setChosen(index);
    // The same path may be asked for again, after the spotlight was cleared.
    if (path === drawn && !spotlight.value) spotlight.value = spotlightOf(path);
  }

  return (
    <Loaded resource={found}>
      {({ paths, note }) => (
        <>
          {paths.length === 0 && <p class="hint">No connection within {count(hops, "hop")}.</p>}
          {note && <p class="hint">There was one before. Tick “Also past links” to see it.</p>}
          <ul class="cards" aria-label="Paths">
            {paths.map((path, index) => (
              <li key={JSON.stringify(path)} class={path === drawn ? "card open" : "card"}>
                <div class="row">
                  <h3>{count(path.length, "hop")}</h3>
                  <button
                    type="button"
                    class="link opener"
                    aria-pressed={path === drawn}
                    onClick={() => draw(path, index)}
                  >
                    Draw
                  </button>
                </div>
                <div class="steps">
                  {path.map((edge) => (
                    <div key={edge.from_id + edge.to_id}>
                      <p>
                        <EntityLink id={edge.from_id} name={edge.from} />{" "}
                        <span class="predicate">{words(edge.type)}</span>{" "}
                        <EntityLink id={edge.to_id} name={edge.to} />{" "}
                        {edge.status === "ended" && <span class="tag warning">{period(edge)}</span>}
                      </p>
                      {path === drawn && !edge.disputed && <Quotations evidence={edge.evidence} />}
                      <Dispute sides={edge.disputed} />
                    </div>
                  ))}
                </div>
                {path === drawn && <ToGraph />}
              </li>
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}
