import { useState } from "preact/hooks";
import type { Memory } from "../api/types";
import { dayOf, shorten } from "../format";

const PREVIEW_LENGTH = 320;

/** A memory's text. A long one starts as its passage, or its opening. */
export function MemoryText({ content, passage }: { content: string; passage?: string | null }) {
  const [isWhole, setWhole] = useState(false);
  const preview = shorten(passage ?? content, PREVIEW_LENGTH);
  return (
    <p class="memory-text" dir="auto">
      {isWhole ? content : preview}
      {preview !== content && (
        <button type="button" class="link" onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show less" : "Show all"}
        </button>
      )}
    </p>
  );
}

export function MemoryDetails({ memory }: { memory: Memory }) {
  const said = memory.speaker ?? memory.role;
  return (
    <p class="details">
      <time dateTime={memory.created_at} title={memory.id}>
        {dayOf(memory)}
      </time>
      {said && <span>{said}</span>}
      {memory.project && <span>in {memory.project}</span>}
      {memory.tags.map((tag) => (
        <span key={tag} class="tag">
          {tag}
        </span>
      ))}
    </p>
  );
}
