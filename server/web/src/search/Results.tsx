import { useState } from "preact/hooks";
import { fetchMemories, type Narrowing, search } from "../api/routes";
import type { Memory, SearchResult } from "../api/types";
import { count } from "../format";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";
import { MemoryCard } from "./MemoryCard";
import { PathQuery } from "./PathQuery";

const PAGE = 10;
/** Nonsense scores up to about 0.1. */
const FITTING_SCORE = 0.15;

const fits = (memory: Memory | SearchResult) => !("score" in memory) || memory.score >= FITTING_SCORE;

/** The memories that fit a text, or without one the latest. */
export function Results({ text, narrowing }: { text: string; narrowing: Narrowing }) {
  const [limit, setLimit] = useState(PAGE);
  const [showsWeak, setShowsWeak] = useState(false);
  const [openId, setOpenId] = useState<string>();
  const found = useResource<{ memories: (Memory | SearchResult)[]; total?: number }>(
    async (signal) =>
      text
        ? { memories: await search(text, narrowing, limit, signal) }
        : fetchMemories(narrowing, limit, signal),
    [narrowing, limit],
  );
  return (
    <Loaded resource={found}>
      {({ memories, total }) => {
        const first = memories[0];
        const pathQuery = first && "explanation" in first ? first.explanation.query : undefined;
        const shown = showsWeak ? memories : memories.filter(fits);
        const hasMore = shown.length === limit && total !== limit;
        return (
          <>
            {pathQuery && <PathQuery query={pathQuery} />}
            {memories.some(fits) ? (
              <h3>{total === undefined ? "Best matches" : count(total, "memory", "memories")}</h3>
            ) : (
              <p class="hint">
                {text ? "Nothing that is remembered fits that." : "There are no such memories."}
              </p>
            )}
            <ul class="cards" aria-label={text ? "Results" : "Memories"}>
              {shown.map((memory) => (
                <MemoryCard
                  key={memory.id}
                  memory={memory}
                  isOpen={memory.id === openId}
                  onToggle={() => setOpenId(memory.id === openId ? undefined : memory.id)}
                />
              ))}
            </ul>
            {shown.length < memories.length && (
              <p class="more">
                <button type="button" class="link" onClick={() => setShowsWeak(true)}>
                  Show weak matches
                </button>
              </p>
            )}
            {hasMore && (
              <p class="more">
                <button type="button" class="link" onClick={() => setLimit(limit + PAGE)}>
                  Show more
                </button>
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
