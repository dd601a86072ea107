import { useState } from "preact/hooks";
import { fetchCorrections } from "../api/routes";
import type { Correction } from "../api/types";
import { undoCorrection } from "../api/writes";
import { AssertDialog } from "../entity/AssertDialog";
import { ActionDialog } from "../widgets/ActionDialog";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";
import { Queue } from "./Queue";

const PAGE = 20;

function Corrections() {
  const [limit, setLimit] = useState(PAGE);
  const [chosen, setChosen] = useState<Correction>();
  const found = useResource((signal) => fetchCorrections(limit, signal), [limit]);
  return (
    <Loaded resource={found}>
      {(corrections) => (
        <>
          {corrections.length === 0 && <p class="hint">None have been made.</p>}
          <ul class="facts corrections" aria-label="Corrections">
            {corrections.map((correction) => (
              <li key={correction}>
                <span>{correction.description}</span>
                <button type="button" class="link" onClick={() => setChosen(correction)}>
                  Undo…
                </button>
              </li>
            ))}
          </ul>
          {corrections.length === limit && (
            <p class="more">
              <button type="button" class="link" onClick={() => setLimit(limit * 2)}>
                Show more
              </button>
            </p>
          )}
          {chosen && (
            <ActionDialog
              title="Undo this correction?"
              verb="Undo"
              action={() => undoCorrection(chosen.id)}
              onClose={() => setChosen(undefined)}
            >
              <blockquote>{chosen.description}</blockquote>
            </ActionDialog>
          )}
        </>
      )}
    </Loaded>
  );
}

export function ReviewView() {
  const [isAsserting, setAsserting] = useState(false);
  return (
    <main class="page review">
      <section class="panel stack" aria-label="Queue">
        <h3>Likely duplicates and unsure facts</h3>
        <Queue />
      </section>
      <section class="panel stack">
        <div class="heading">
          <h3>Corrections so far</h3>
          <button type="button" class="link" onClick={() => setAsserting(true)}>
            Add a fact…
          </button>
        </div>
        <Corrections />
      </section>
      {isAsserting && <AssertDialog onClose={() => setAsserting(false)} />}
    </main>
  );
}
