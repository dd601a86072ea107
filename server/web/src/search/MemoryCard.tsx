import type { Memory, SearchResult } from "../api/types";
import { words } from "../format";
import { MemoryActions } from "../memories/MemoryActions";
import { mayWrite } from "../state/scope";
import { MemoryDetails, MemoryText } from "../widgets/MemoryText";
import { FactorBars } from "./FactorBars";
import { MentionedEntities } from "./MentionedEntities";

interface Props {
  memory: Memory | SearchResult;
  isOpen: boolean;
  onToggle: () => void;
}

export function MemoryCard({ memory, isOpen, onToggle }: Props) {
  const result = "score" in memory ? memory : undefined;
  return (
    <li class={isOpen ? "card open" : "card"}>
      <div class="row">
        <MemoryText content={memory.content} passage={result?.passage} />
        {result && (
          <b class="score" title="Score">
            {result.score.toFixed(2)}
          </b>
        )}
      </div>
      {result && <FactorBars factors={result.factors} weights={result.explanation.weights} />}
      <div class="row">
        <MemoryDetails memory={memory} />
        {!!result?.replaced_by.length && <span class="tag warning">outdated</span>}
        <button type="button" class="link opener" aria-expanded={isOpen} onClick={onToggle}>
          Show in graph
        </button>
      </div>
      {isOpen && <MentionedEntities memoryId={memory.id} />}
      {isOpen && !!result?.explanation.path.length && (
        <p class="hint">Found because {result.explanation.path.map(words).join(" → ")}</p>
      )}
      {isOpen && mayWrite.value && <MemoryActions memory={memory} />}
    </li>
  );
}
