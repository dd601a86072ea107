import { useEffect } from "preact/hooks";
import { fetchStats } from "../api/routes";
import { ConnectPanel } from "../connect/ConnectPanel";
import { EntityPanel } from "../entity/EntityPanel";
import { count, number } from "../format";
import { GraphPane } from "../graph/GraphPane";
import { Overview } from "../overview/Overview";
import { ReviewView } from "../review/ReviewView";
import { SearchPanel } from "../search/SearchPanel";
import { SparqlView } from "../sparql/SparqlView";
import { correctPlace } from "../state/address";
import { selectedId, spotlight, switchNamespace, tool, view } from "../state/exploration";
import { mayWrite } from "../state/scope";
import { Switcher } from "../widgets/Switcher";
import { useResource } from "../widgets/useResource";
import { EmptyNamespace } from "./EmptyNamespace";
import { Failure } from "./Failure";

function switchTool(chosen: typeof tool.value) {
  if (chosen !== tool.value) spotlight.value = undefined;
  tool.value = chosen;
}

/** One namespace's views. Explore and SPARQL are only hidden when not in use, so that they keep their state. */
export function Workspace() {
  const { value: stats, error, status } = useResource(fetchStats, []);
  // After a change of token, the address may still name a namespace that is out of its reach.
  useEffect(() => {
    if (status === 403) correctPlace(() => switchNamespace(""));
  }, [status]);
  const shown = view.value === "Review" && !mayWrite.value ? "Explore" : view.value;
  if (error) return <Failure message={error} />;
  if (!stats)
    return (
      <p class="notice hint" aria-busy>
        Loading…
      </p>
    );
  if (stats.memories + stats.entities === 0) return <EmptyNamespace />;
  return (
    <>
      <main class="explore" hidden={shown !== "Explore"}>
        <aside class="tools" aria-label="Tools">
          <Switcher label="Tool" options={["Search", "Connect"]} value={tool.value} onChange={switchTool} />
          <SearchPanel hidden={tool.value !== "Search"} />
          <ConnectPanel hidden={tool.value !== "Connect"} />
          <footer>
            {count(stats.memories, "memory", "memories")} · {count(stats.entities, "entity", "entities")} ·{" "}
            {count(stats.facts, "fact")}
            {stats.backlog > 0 && ` · ${number(stats.backlog)} still being read`}
          </footer>
        </aside>
        <GraphPane entityCount={stats.entities} />
        {selectedId.value && <EntityPanel key={selectedId.value} id={selectedId.value} />}
      </main>
      {shown === "Overview" && <Overview stats={stats} />}
      {shown === "Review" && <ReviewView />}
      <SparqlView hidden={shown !== "SPARQL"} />
    </>
  );
}
