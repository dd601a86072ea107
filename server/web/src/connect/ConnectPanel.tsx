import { useState } from "preact/hooks";
import { EntityPicker } from "../widgets/EntityPicker";
import { ends } from "./ends";
import { Paths } from "./Paths";

const HOPS = [1, 2, 3, 4, 5, 6];

function choose(end: typeof ends.value) {
  ends.value = { ...ends.value, ...end };
}

export function ConnectPanel({ hidden }: { hidden: boolean }) {
  const [hops, setHops] = useState(4);
  const [ever, setEver] = useState(false);
  const { from, to } = ends.value;
  return (
    <section class="tool" aria-label="Connect" hidden={hidden}>
      <div class="stack">
        <EntityPicker
          label="From"
          placeholder="From…"
          chosen={from?.name}
          excludedId={to?.id}
          onPick={(from) => choose({ from })}
          onClear={() => choose({ from: undefined })}
        />
        <EntityPicker
          label="To"
          placeholder="To…"
          chosen={to?.name}
          excludedId={from?.id}
          onPick={(to) => choose({ to })}
          onClear={() => choose({ to: undefined })}
        />
        <label class="field">
          <span>Most hops</span>
          <select value={hops} onChange={(event) => setHops(Number(event.currentTarget.value))}>
            {HOPS.map((option) => (
              <option key={option}>{option}</option>
            ))}
          </select>
        </label>
        <label class="choice">
          <input type="checkbox" onChange={(event) => setEver(event.currentTarget.checked)} />
          Also past links
        </label>
      </div>
      <div class="scrolls">
        {from && to && !hidden ? (
          <Paths key={from.id + to.id} from={from} to={to} hops={hops} ever={ever} />
        ) : (
          <p class="hint">Pick two entities to see how they are connected.</p>
        )}
      </div>
    </section>
  );
}
