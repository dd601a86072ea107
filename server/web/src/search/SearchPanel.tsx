import { useState } from "preact/hooks";
import { fetchMemories, search } from "../api/routes";
import type { Entity, Memory, SearchResult } from "../api/types";
import { hasHappened } from "../state/scope";
import { TypeDot } from "../widgets/EntityLink";
import { EntityPicker } from "../widgets/EntityPicker";
import { IconButton } from "../widgets/IconButton";
import { Loaded } from "../widgets/Loaded";
import { useResource } from "../widgets/useResource";
import { MemoryCard } from "./MemoryCard";
import { PathQuery } from "./PathQuery";

const PAGE = 10;

/** Searches memories. Until there is a question, it lists them. */
export function SearchPanel({ hidden }: { hidden: boolean }) {
  const [draft, setDraft] = useState("");
  const [question, setQuestion] = useState({ text: "", submissions: 0 });
  const [entities, setEntities] = useState<Entity[]>([]);
  const [limit, setLimit] = useState(PAGE);
  const [openId, setOpenId] = useState<string>();
  const ids = entities.map(({ id }) => id);
  // With a filter alone, its names stand in for the question.
  const query = question.text || entities.map(({ name }) => name).join(" ");
  const found = useResource<(Memory | SearchResult)[]>(
    (signal) => (query ? search(query, ids, limit, signal) : fetchMemories(limit, signal)),
    [question, ids, limit],
  );

  function ask(text: string) {
    setQuestion({ text, submissions: question.submissions + 1 });
    setLimit(PAGE);
    setOpenId(undefined);
  }

  function submit(event: Event) {
    event.preventDefault();
    ask(draft.trim());
  }

  function edit(text: string) {
    setDraft(text);
    if (!text) ask("");
  }

  const without = (removed: Entity) => entities.filter(({ id }) => id !== removed.id);

  return (
    <section class="tool" aria-label="Search" hidden={hidden}>
      <form class="stack" onSubmit={submit}>
        <div class="search-box">
          <input
            type="search"
            aria-label="Search memories"
            placeholder="Ask about anything remembered"
            onInput={(event) => edit(event.currentTarget.value)}
          />
          <IconButton icon="search" type="submit" label="Run the search" />
        </div>
        <EntityPicker
          label="Only memories about"
          placeholder="Only memories about…"
          onPick={(entity) => setEntities([...without(entity), entity])}
        />
        {entities.length > 0 && (
          <div class="chips">
            {entities.map((entity) => (
              <span key={entity.id} class="chip">
                <TypeDot type={entity.type} />
                <span class="clipped">{entity.name}</span>
                <IconButton
                  icon="close"
                  label={`Remove ${entity.name}`}
                  onClick={() => setEntities(without(entity))}
                />
              </span>
            ))}
          </div>
        )}
      </form>
      <div key={question.submissions} class="scrolls">
        <Loaded resource={found}>
          {(memories) => {
            const shown = query ? memories : memories.filter(({ created_at }) => hasHappened(created_at));
            const first = memories[0];
            const pathQuery = first && "explanation" in first ? first.explanation.query : undefined;
            return (
              <>
                {pathQuery && <PathQuery query={pathQuery} />}
                <h3>{query ? "Best matches" : "Memories"}</h3>
                {memories.length === 0 && <p class="hint">{query ? "No memory matches." : "None yet."}</p>}
                {shown.length < memories.length && (
                  <p class="hint">Leaving out {memories.length - shown.length} said after the as-of date.</p>
                )}
                <ul class="cards" aria-label={query ? "Results" : "Memories"}>
                  {shown.map((memory) => (
                    <MemoryCard
                      key={memory.id}
                      memory={memory}
                      isOpen={memory.id === openId}
                      onToggle={() => setOpenId(memory.id === openId ? undefined : memory.id)}
                    />
                  ))}
                </ul>
                {memories.length === limit && (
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
      </div>
    </section>
  );
}
