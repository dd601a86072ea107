import { useState } from "preact/hooks";
import { retractFact } from "../api/routes";
import type { Fact } from "../api/types";
import { day, sentence } from "../format";
import { asOf, refresh } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";

export function RetractDialog({ fact, onClose }: { fact: Fact; onClose: () => void }) {
  const [endedOn, setEndedOn] = useState(asOf.value);
  const [wasNeverTrue, setNeverTrue] = useState(false);

  async function retract() {
    // A fact that ends when it began never held.
    await retractFact(fact, (wasNeverTrue ? fact.valid_from : endedOn) || undefined);
    refresh();
  }

  return (
    <ActionDialog title="Retract this fact?" verb="Retract" action={retract} onClose={onClose}>
      <blockquote>{sentence(fact)}</blockquote>
      <label class="field">
        <span>Ended on</span>
        <input
          type="date"
          min={fact.valid_from ? day(fact.valid_from) : undefined}
          value={endedOn}
          disabled={wasNeverTrue}
          onInput={(event) => setEndedOn(event.currentTarget.value)}
        />
      </label>
      {fact.valid_from && (
        <label class="choice">
          <input type="checkbox" onChange={(event) => setNeverTrue(event.currentTarget.checked)} />
          It was never true
        </label>
      )}
      <p class="hint">Without a date it ends now. Its source memories are kept.</p>
    </ActionDialog>
  );
}
