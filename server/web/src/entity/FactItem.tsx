import { useState } from "preact/hooks";
import { fetchMemory } from "../api/routes";
import type { Fact } from "../api/types";
import { count, period } from "../format";
import { mayWrite } from "../state/scope";
import { Dispute } from "../widgets/Evidence";
import { Loaded } from "../widgets/Loaded";
import { LongList } from "../widgets/LongList";
import { MemoryDetails, MemoryText } from "../widgets/MemoryText";
import { useResource } from "../widgets/useResource";
import { FactSentence } from "./FactSentence";
import { RetractDialog } from "./RetractDialog";

function Source({ id }: { id: string }) {
  const found = useResource((signal) => fetchMemory(id, signal), [id]);
  return (
    <li>
      <Loaded resource={found}>
        {(memory) => (
          <>
            <MemoryText content={memory.content} />
            <MemoryDetails memory={memory} />
          </>
        )}
      </Loaded>
    </li>
  );
}

export function FactItem({ fact, entityId }: { fact: Fact; entityId: string }) {
  const [showsSources, setShowsSources] = useState(false);
  const [isRetracting, setRetracting] = useState(false);
  return (
    <li>
      <FactSentence fact={fact} entityId={entityId} />
      <p class="details">
        <span>{period(fact)}</span>
        {fact.due && <span class="tag">due {fact.due}</span>}
        {fact.asserted ? (
          <span class="tag">{fact.asserted_by?.join(", ") ?? "asserted"}</span>
        ) : (
          <span title="Confidence">{Math.round(fact.confidence * 100)}%</span>
        )}
        {fact.memories.length > 0 && (
          <button
            type="button"
            class="link"
            aria-expanded={showsSources}
            onClick={() => setShowsSources(!showsSources)}
          >
            {count(fact.memories.length, "source")}
          </button>
        )}
        {fact.status === "holds" && mayWrite.value && (
          <button type="button" class="link retract" onClick={() => setRetracting(true)}>
            Retract…
          </button>
        )}
      </p>
      <Dispute sides={fact.disputed} />
      {showsSources && (
        <LongList label="Sources" class="sources" items={fact.memories} step={5}>
          {(id) => <Source key={id} id={id} />}
        </LongList>
      )}
      {isRetracting && <RetractDialog fact={fact} onClose={() => setRetracting(false)} />}
    </li>
  );
}
