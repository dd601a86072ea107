import { batch } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { fetchEntity } from "../api/routes";
import type { Entity } from "../api/types";
import { ends } from "../connect/ends";
import { count } from "../format";
import { correctPlace } from "../state/address";
import { collapse, expand, expansions, reveal, selectedId, tool } from "../state/exploration";
import { mayWrite } from "../state/scope";
import { TypeDot } from "../widgets/EntityLink";
import { IconButton } from "../widgets/IconButton";
import { Loaded } from "../widgets/Loaded";
import { Switcher } from "../widgets/Switcher";
import { useResource } from "../widgets/useResource";
import { AssertDialog } from "./AssertDialog";
import { AliasDialog, RenameDialog, RetypeDialog } from "./ChangeDialog";
import { FactList } from "./FactList";
import { MergeDialog } from "./MergeDialog";
import { SplitDialog } from "./SplitDialog";
import { Timeline } from "./Timeline";

/** Makes the entity the end of a connection that has only a start, or else a new start. */
function connect(entity: Entity) {
  const { from, to } = ends.value;
  batch(() => {
    ends.value = from && !to && from.id !== entity.id ? { from, to: entity } : { from: entity };
    tool.value = "Connect";
  });
}

function close() {
  selectedId.value = "";
}

const CORRECTIONS = {
  "Add a fact…": AssertDialog,
  "Rename…": RenameDialog,
  "Retype…": RetypeDialog,
  "Alias…": AliasDialog,
  "Merge…": MergeDialog,
  "Split…": SplitDialog,
};
type CorrectionName = keyof typeof CORRECTIONS;

export function EntityPanel({ id }: { id: string }) {
  const found = useResource((signal) => fetchEntity(id, signal), [id]);
  const [tab, setTab] = useState<"Facts" | "Timeline">("Facts");
  const [correction, setCorrection] = useState<CorrectionName>();
  const Dialog = correction && CORRECTIONS[correction];
  // It may have been opened by an imported IRI or by an id from before a merge, or be gone.
  const actual = found.status === 404 ? "" : (found.value?.id ?? id);
  useEffect(() => {
    if (actual === id) return;
    correctPlace(() => {
      collapse(id);
      if (actual) reveal(actual);
      else close();
    });
  }, [actual, id]);
  const isExpanded = expansions.value.has(id);
  return (
    <aside class="entity" aria-label="Entity">
      <IconButton icon="close" label="Close" onClick={close} />
      <Loaded resource={found}>
        {(entity) => (
          <div class="stack">
            <header>
              <p class="details">
                <TypeDot type={entity.type} />
                {entity.type} · {count(entity.mentions, "mention")}
              </p>
              <h2 dir="auto">{entity.name}</h2>
              {entity.aliases.length > 0 && <p class="hint">Also called {entity.aliases.join(", ")}</p>}
            </header>
            <div class="buttons">
              <button type="button" onClick={() => expand(id)}>
                {isExpanded ? "Expand more" : "Expand"}
              </button>
              {isExpanded && (
                <button type="button" onClick={() => collapse(id)}>
                  Collapse
                </button>
              )}
              <button type="button" onClick={() => connect(entity)}>
                Connect
              </button>
            </div>
            {mayWrite.value && (
              <div class="buttons">
                {(Object.keys(CORRECTIONS) as CorrectionName[]).map((name) => (
                  <button key={name} type="button" class="link" onClick={() => setCorrection(name)}>
                    {name}
                  </button>
                ))}
              </div>
            )}
            <Switcher label="Details" options={["Facts", "Timeline"]} value={tab} onChange={setTab} />
            {tab === "Facts" ? <FactList entityId={entity.id} /> : <Timeline entityId={entity.id} />}
            {Dialog && <Dialog entity={entity} onClose={() => setCorrection(undefined)} />}
          </div>
        )}
      </Loaded>
    </aside>
  );
}
