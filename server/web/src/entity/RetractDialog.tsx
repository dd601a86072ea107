import { useState } from "preact/hooks";
import type { Fact } from "../api/types";
import { retractFact } from "../api/writes";
import { sentence } from "../format";
import { asOf } from "../state/scope";
import { ActionDialog } from "../widgets/ActionDialog";
import { DateField } from "../widgets/DateField";

export function RetractDialog({ fact, onClose }: { fact: Fact; onClose: () => void }) {
  const [endedOn, setEndedOn] = useState(asOf.value);
  const [wasNeverTrue, setNeverTrue] = useState(false);

  async function retract() {
    const periods = await retractFact(fact, wasNeverTrue ? { never: true } : { at: endedOn || undefined });
    return periods.flatMap((period) => period.still_holds ?? []).join(" ");
  }

  return (
    <ActionDialog title="Retract this fact?" verb="Retract" action={retract} onClose={onClose}>
      <blockquote>{sentence(fact)}</blockquote>
      <DateField
        label="Ended on"
        min={fact.from_day ?? undefined}
        value={endedOn}
        disabled={wasNeverTrue}
        onChange={setEndedOn}
      />
      <label class="choice">
        <input type="checkbox" onChange={(event) => setNeverTrue(event.currentTarget.checked)} />
        It was never true
      </label>
      <p class="hint">
        {wasNeverTrue
          ? "All that has been said of it so far will count for nothing."
          : "Without a date it ends now."}{" "}
        Its source memories are kept.
      </p>
    </ActionDialog>
  );
}
